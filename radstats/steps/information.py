"""Discretise features and measure their shared information, with each patient counted once."""

import numpy as np
from scipy.special import entr

from radstats.data.sample import Sample


def patient_weights(sample: Sample) -> np.ndarray:
    """Weights that sum to 1 over each patient, so that copies of a row add no evidence."""
    _, codes, sizes = np.unique(sample.clusters, return_inverse=True, return_counts=True)
    return 1 / sizes[codes]


def entropy(counts: np.ndarray) -> np.ndarray:
    """In bits, of the counts along the last axis."""
    return entr(counts / counts.sum(axis=-1, keepdims=True)).sum(axis=-1) / np.log(2)


class Bins:
    """Rows by columns of bin numbers from 0, and the rows' weights."""

    def __init__(self, codes: np.ndarray, weights: np.ndarray) -> None:
        self.codes = codes.astype(np.intp)
        self._weights = weights
        self._cell_weights = np.repeat(weights, codes.shape[1])
        self._size = int(self.codes.max(initial=0)) + 1
        self._cells = self.codes + self._size * np.arange(codes.shape[1])
        self._entropies = self._joint_entropies(np.zeros(len(codes), dtype=np.intp))

    def information(self, other: np.ndarray) -> np.ndarray:
        """Each column's mutual information with another binned variable, in bits."""
        return self._information_and_total(other)[0].round(12)

    def uncertainty(self, other: np.ndarray) -> np.ndarray:
        """Each column's symmetric uncertainty with another binned variable, from 0 to 1."""
        shared, total = self._information_and_total(other)
        return (2 * shared / np.where(total > 0, total, np.inf)).round(12)

    def _information_and_total(self, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        other = other.astype(np.intp)
        total = self._entropies + entropy(np.bincount(other, self._weights))
        return total - self._joint_entropies(other), total

    def _joint_entropies(self, other: np.ndarray) -> np.ndarray:
        n_levels, n_columns = int(other.max()) + 1, self.codes.shape[1]
        cells = (self._cells * n_levels + other[:, None]).ravel()
        counts = np.bincount(cells, self._cell_weights, n_columns * self._size * n_levels)
        return entropy(counts.reshape(n_columns, self._size * n_levels))


def mdl_bins(sample: Sample) -> Bins:
    """Cut each feature where the outcome changes, while it pays (Fayyad and Irani 1993)."""
    weights, events = patient_weights(sample), sample.outcome.events
    by_class = np.column_stack([1 - events, events]) * weights[:, None]
    codes = np.empty(sample.block.shape, dtype=np.intp)
    for j, column in enumerate(sample.block.T):
        order = np.argsort(column, kind="stable")
        codes[:, j] = np.searchsorted(_mdl_cuts(column[order], by_class[order]), column)
    return Bins(codes, weights)


def _mdl_cuts(values: np.ndarray, by_class: np.ndarray) -> list[float]:
    """The greatest value of each bin but the last, from sorted values."""
    places = np.flatnonzero(values[1:] > values[:-1])
    running = by_class.cumsum(axis=0)
    whole = running[-1]
    if not len(places) or not whole.all():
        return []
    sides = np.stack([running[places], whole - running[places]])
    entropies = entropy(sides)
    remaining = (sides.sum(axis=2) * entropies).sum(axis=0)
    best = int(np.argmin(remaining.round(9)))
    before = entropy(whole)
    # The bits that a cut must save: those of its place, and of the classes on each side.
    classes = np.count_nonzero(sides[:, best], axis=1)
    cost = np.log2(len(places)) + np.log2(3**2 - 2) - 2 * before + classes @ entropies[:, best]
    if whole.sum() * before - remaining[best] <= cost:
        return []
    end = places[best] + 1
    return [
        *_mdl_cuts(values[:end], by_class[:end]),
        values[end - 1],
        *_mdl_cuts(values[end:], by_class[end:]),
    ]
