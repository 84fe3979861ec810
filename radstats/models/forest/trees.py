"""Survival trees, grown by scikit-survival on bags of patients and held as plain arrays."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from radstats.data.outcome import Survival
from radstats.errors import import_extra
from radstats.runner.parallel import run
from radstats.stats.round_off import latest_tie
from radstats.stats.splits import bootstrap_counts, child_seed

GRID_TIMES = 150
MOST_BINS = 64
_LEAF = -1
_DECIMALS = 6
_PAIRS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class Trees:
    """All trees' nodes in one sequence, each node followed by its left branch.

    Attributes
    ----------
    grid, cuts
        The event times at which curves step; and for each column, the values that part its bins.
    roots
        Each tree's first node.
    column, last_left_bin, to_right
        By node: the column that it splits (−1 in a leaf), where, and how many nodes further on
        its right branch starts.
    n_steps, step_at, step_size
        Each node's number of steps in its Kaplan–Meier risk; then, for all nodes in turn, each
        step's position in ``grid`` and its height.
    """

    grid: np.ndarray
    cuts: tuple[np.ndarray, ...]
    roots: np.ndarray
    column: np.ndarray
    last_left_bin: np.ndarray
    to_right: np.ndarray
    n_steps: np.ndarray
    step_at: np.ndarray
    step_size: np.ndarray

    def scores(self) -> np.ndarray:
        """By node, the mean risk over the grid, which means the same in forests of any size."""
        return self._by_node(1 - self.step_at / len(self.grid))

    def risks(self, time: float) -> np.ndarray:
        """By node, the risk of the event by ``time``."""
        return self._by_node(self.grid[self.step_at] <= latest_tie(time))

    def average(self, x: np.ndarray, by_node: list[np.ndarray]) -> np.ndarray:
        """Over all trees, the mean of each of ``by_node`` in each row's leaves, a column each."""
        bins, n_trees = binned(x, self.cuts), len(self.roots)
        means, size = np.empty((len(x), len(by_node))), max(_PAIRS_AT_ONCE // n_trees, 1)
        for start in range(0, len(x), size):
            rows = np.arange(start, min(start + size, len(x)))
            leaves = self.leaves(bins, np.repeat(rows, n_trees), np.tile(self.roots, len(rows)))
            for j, values in enumerate(by_node):
                means[rows, j] = values[leaves].reshape(-1, n_trees).mean(axis=1)
        return means

    def leaves(
        self,
        bins: np.ndarray,
        rows: np.ndarray,
        nodes: np.ndarray,
        swap: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> np.ndarray:
        """Drop each of ``rows`` from the matching one of ``nodes`` to a leaf.

        ``swap`` is a mask of columns and, for each of ``rows``, a row to read those from instead.
        """
        nodes = nodes.copy()
        moving = np.flatnonzero(self.column[nodes] != _LEAF)
        while len(moving):
            at, read = nodes[moving], rows[moving]
            column = self.column[at]
            if swap is not None:
                read = np.where(swap[0][column], swap[1][moving], read)
            at += np.where(bins[read, column] <= self.last_left_bin[at], 1, self.to_right[at])
            nodes[moving] = at
            moving = moving[self.column[at] != _LEAF]
        return nodes

    def _by_node(self, weights: np.ndarray) -> np.ndarray:
        nodes = np.repeat(np.arange(len(self.column)), self.n_steps)
        return np.bincount(nodes, self.step_size * weights, len(self.column)).clip(0, 1)


class _TreeData(NamedTuple):
    """What every tree grows from. ``reached`` counts the grid times that a row was at risk for."""

    bins: np.ndarray
    outcome: np.ndarray
    clusters: np.ndarray
    seed: int
    options: dict[str, Any]


def grow(
    x: np.ndarray,
    outcome: Survival,
    clusters: np.ndarray,
    *,
    n_trees: int,
    seed: int,
    n_jobs: int | None,
    **options: Any,
) -> Trees:
    """Grow log-rank trees with these ``SurvivalTree`` options, each on its ``bag``."""
    import_extra("sksurv.tree", "survival")
    grid = _spaced(outcome.time[outcome.events == 1], GRID_TIMES)
    # An event counts at the next grid time; a censored row is at risk up to the one before.
    reached = np.where(
        outcome.events == 1,
        np.searchsorted(grid, outcome.time) + 1,
        np.searchsorted(grid, outcome.time, side="right"),
    )
    cuts = tuple(_cuts(values) for values in x.T)
    # Trees split bin numbers, since their 32-bit floats would blur tiny or huge features.
    # With no column at all, a constant one makes each tree a single leaf.
    bins = binned(x, cuts) if cuts else np.zeros((len(x), 1))
    paired = np.rec.fromarrays(
        [outcome.events == 1, reached], dtype=[("event", bool), ("reached", int)]
    )
    data = _TreeData(bins.astype(np.float32), paired, clusters, seed, options)
    grown = run(_tree, data, range(n_trees), n_jobs=n_jobs, progress="Growing trees", threads=True)
    roots = np.cumsum([0, *(len(parts["column"]) for parts in grown[:-1])])
    joined = {name: np.concatenate([parts[name] for parts in grown]) for name in grown[0]}
    return Trees(grid, cuts, roots, **joined)


def bag(clusters: np.ndarray, seed: int, tree: int) -> np.ndarray:
    """How often each row is drawn for this tree, in a bootstrap of patients."""
    return next(bootstrap_counts(clusters, 1, np.random.default_rng(child_seed(seed, tree))))


def binned(x: np.ndarray, cuts: tuple[np.ndarray, ...]) -> np.ndarray:
    bins = np.empty(x.shape, dtype=np.uint8)
    for j, edges in enumerate(cuts):
        bins[:, j] = np.searchsorted(edges, x[:, j])
    return bins


def _tree(data: _TreeData, index: int) -> dict[str, np.ndarray]:
    from sksurv.tree import SurvivalTree

    counts = bag(data.clusters, data.seed, index)
    seed = child_seed(data.seed, "splits", index)
    tree = SurvivalTree(low_memory=True, random_state=seed, **data.options)
    nodes = tree.fit(data.bins, data.outcome, sample_weight=counts).tree_
    is_leaf = nodes.children_left < 0

    reached, width = data.outcome["reached"], data.outcome["reached"].max() + 1
    cells = (np.cumsum(is_leaf) - 1)[nodes.apply(data.bins)] * width + reached
    leaving, failing = (
        np.bincount(cells, weights, is_leaf.sum() * width).reshape(-1, width)
        for weights in (counts, counts * data.outcome["event"])
    )
    at_risk = leaving[:, ::-1].cumsum(axis=1)[:, ::-1]
    survival = np.cumprod(1 - failing / np.maximum(at_risk, 1), axis=1).round(_DECIMALS)
    steps = -np.diff(survival, axis=1)
    n_steps = np.zeros(len(is_leaf), dtype=np.int16)
    n_steps[is_leaf] = np.count_nonzero(steps, axis=1)
    return {
        "column": np.where(is_leaf, _LEAF, nodes.feature).astype(np.int32),
        "last_left_bin": np.where(is_leaf, 0, nodes.threshold).astype(np.uint8),
        "to_right": np.where(is_leaf, 0, nodes.children_right - np.arange(len(is_leaf))),
        "n_steps": n_steps,
        "step_at": np.nonzero(steps)[1].astype(np.uint8),
        "step_size": steps[steps != 0].round(_DECIMALS),
    }


def _spaced(values: np.ndarray, most: int) -> np.ndarray:
    """The distinct values or, if there are too many, ``most`` of them evenly spaced in rank."""
    distinct = np.unique(values)
    ranks = np.ceil(np.arange(1, most + 1) * len(distinct) / most).astype(int) - 1
    return distinct[np.unique(ranks)]


def _cuts(values: np.ndarray) -> np.ndarray:
    """Halfway from the top of each bin to the next value."""
    distinct, tops = np.unique(values), _spaced(values, MOST_BINS)[:-1]
    following = distinct[np.searchsorted(distinct, tops, side="right")]
    return np.minimum(tops / 2 + following / 2, np.nextafter(following, -np.inf))
