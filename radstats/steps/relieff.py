"""Rank features by how well they tell each row from its nearest neighbours."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import check_count
from radstats.notes import Note, Sentence
from radstats.runner.parallel import run
from radstats.steps.class_ranker import ClassRanker

# Rows are taken in batches of about this many numbers, so that memory stays flat.
_BATCH_CELLS = 500_000
# So many candidates are compared with a row at once, from the processor's cache.
_TILE = 256

_CRITERION = Sentence(
    "relieff_criterion",
    "ReliefF weight ({@Kononenko 1994}), from {n} neighbours in other patients,",
)
_METHODS = Sentence("relieff_methods", "The {top} features with the highest {criterion} were kept.")


@dataclass(frozen=True, kw_only=True)
class ReliefF(ClassRanker):
    """Keep the features with the highest ReliefF weight (Kononenko 1994).

    A feature's weight is its mean difference from each row's nearest neighbours of the other
    class, less that from those of the same class. Features are scaled to their range, distances
    are Manhattan, and every row is used. A row's neighbours are always of other patients, and
    bootstrap copies of a row count once.

    Parameters
    ----------
    top
        Keep the best so many.
    neighbours
        The neighbours of each class, or as many as there are.

    See Also
    --------
    KeepPredictive, MRMR

    References
    ----------
    Kononenko I. Estimating attributes: analysis and extensions of RELIEF. In: Machine Learning:
    ECML-94. Springer; 1994:171–182.

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=[rs.ReliefF(top=3)])
    >>> len(model.fit(rs.datasets.lidc()).selected)
    3
    """

    title = Sentence("step_relieff", "ReliefF")()
    measure = Sentence("relieff_measure", "ReliefF weight")()

    neighbours: int = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("neighbours", self.neighbours)

    def scores(self, sample: Sample, *, seed: int) -> np.ndarray:
        sample = sample.take(np.unique(sample.rows, return_index=True)[1])
        spans = np.ptp(sample.block, axis=0)
        x = (sample.block - sample.block.min(axis=0)) / np.where(spans > 0, spans, 1)
        # The kernel takes features four at a time, and a constant adds nothing to a distance.
        x = np.ascontiguousarray(np.pad(x, [(0, 0), (0, -x.shape[1] % 4)]))
        events, patients = sample.outcome.events, sample.clusters.astype(np.int64)
        pools = [_Pool.of(x, patients, events == level) for level in np.unique(events)]
        k = min(self.neighbours, len(x))
        size = max(1, _BATCH_CELLS // (k * x.shape[1]))
        batches = [slice(start, start + size) for start in range(0, len(x), size)]
        parts = run(_weights, (x, patients, pools, k), batches, n_jobs=1, progress="ReliefF")
        return (np.sum(parts, axis=0)[: len(spans)] / len(x)).round(12)

    def criterion(self) -> Note:
        return _CRITERION(n=self.neighbours)

    def methods(self) -> Note:
        return _METHODS(top=self.top, criterion=self.criterion())


class _Pool(NamedTuple):
    """The rows of one class: a mask, their positions, the kernel's tiles, and their patients."""

    is_member: np.ndarray
    rows: np.ndarray
    tiles: np.ndarray
    patients: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray, patients: np.ndarray, is_member: np.ndarray) -> "_Pool":
        rows = np.flatnonzero(is_member)
        width = min(_TILE, len(rows))
        tiles = np.pad(x[rows], [(0, -len(rows) % width), (0, 0)]).reshape(-1, width, x.shape[1])
        return cls(is_member, rows, np.ascontiguousarray(tiles.swapaxes(1, 2)), patients[rows])


def _weights(shared: tuple[np.ndarray, np.ndarray, list[_Pool], int], rows: slice) -> np.ndarray:
    """What some rows add to each feature's weight."""
    from radstats.stats.neighbours_kernel import find_nearest

    x, patients, pools, k = shared
    weights, shape = np.zeros(x.shape[1]), (len(x[rows]), k)
    for pool in pools:
        nearest, distances = np.zeros(shape, dtype=np.int64), np.full(shape, np.inf)
        out = (nearest, distances, np.empty((2, _TILE)))
        find_nearest(x[rows], patients[rows], pool.tiles, pool.patients, out)
        found, sign = np.isfinite(distances), np.where(pool.is_member[rows], -1, 1)
        shares = found * (sign / found.sum(axis=1).clip(1))[:, None]
        weights += np.tensordot(shares, np.abs(x[rows, None] - x[pool.rows[nearest]]))
    return weights
