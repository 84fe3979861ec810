"""What a forest's trees say of the patients that they did not see."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from radstats.data.sample import Sample
from radstats.models.forest.trees import Trees, bag, binned
from radstats.notes import Note, Sentence
from radstats.outcomes.kinds import kind_of
from radstats.result import Plot, Result
from radstats.runner.parallel import run
from radstats.stats.splits import child_seed
from radstats.tables.cells import Name, Number
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SHOWN = 20

_CORRELATED = Sentence(
    "importance_correlated",
    "Correlated terms stand in for each other, so each may look unimportant.",
)
_HIDDEN = Sentence("importance_hidden", "{n} less important terms are not shown.")
_METHODS = Sentence(
    "importance_methods",
    "A variable's importance was the fall in the out-of-bag C index when its values were shuffled "
    "among each tree's out-of-bag {#rows} ({@Breiman 2001}).",
)


class OutOfBag:
    """Every pair of a tree and a training row whose patient was not in its bag."""

    def __init__(self, trees: Trees, x: np.ndarray, sample: Sample, seed: int) -> None:
        self._trees, self._bins, self._sample = trees, binned(x, trees.cuts), sample
        self._seed, self._scores = seed, trees.scores()
        unseen = [bag(sample.clusters, seed, tree) == 0 for tree in range(len(trees.roots))]
        self._tree, self._rows = np.nonzero(unseen)
        self._leaves = trees.leaves(self._bins, self._rows, trees.roots[self._tree])

    def mean(self, by_node: np.ndarray, leaves: np.ndarray | None = None) -> np.ndarray:
        """Each row's mean over its out-of-bag leaves; missing if it was in every bag."""
        values, n = by_node[self._leaves if leaves is None else leaves], len(self._bins)
        with np.errstate(invalid="ignore"):
            return np.bincount(self._rows, values, n) / np.bincount(self._rows, minlength=n)

    def c_index(self, leaves: np.ndarray | None = None) -> float:
        score, outcome = self.mean(self._scores, leaves), self._sample.outcome
        known = ~np.isnan(score)
        if not known.any():
            return np.nan
        return float(kind_of(outcome).discrimination(outcome.take(known), score[known, None])[0])

    def importance(self, owners: list[str], *, n_jobs: int | None) -> dict[str, float]:
        """The fall in C when each term's columns are shuffled among each tree's unseen rows."""
        shuffle = np.random.default_rng(child_seed(self._seed, "shuffle")).random(len(self._rows))
        donors = self._rows[np.lexsort((shuffle, self._tree))]
        terms, names = list(dict.fromkeys(owners)), np.array(owners)
        swaps = [(names == term, donors) for term in terms]
        shuffled = run(
            OutOfBag._shuffled_c_index,
            self,
            swaps,
            n_jobs=n_jobs,
            progress="Shuffling",
            threads=True,
        )
        return dict(zip(terms, self.c_index() - np.array(shuffled), strict=True))

    def _shuffled_c_index(self, swap: tuple[np.ndarray, np.ndarray]) -> float:
        trees, (columns, donors) = self._trees, swap
        splits_on_it = np.isin(trees.column, np.flatnonzero(columns))
        pairs = np.logical_or.reduceat(splits_on_it, trees.roots)[self._tree]
        leaves = self._leaves.copy()
        leaves[pairs] = trees.leaves(
            self._bins, self._rows[pairs], trees.roots[self._tree[pairs]], (columns, donors[pairs])
        )
        return self.c_index(leaves)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Importance(Result):
    """The permutation ``importance`` of each ``term`` of a forest, the greatest first."""

    def _tables(self) -> dict[str, Table]:
        shown = self.estimates.head(_MOST_SHOWN)
        rows = [Row([Name(row.term), Number(row.estimate, 4)]) for row in shown.itertuples()]
        notes = [_CORRELATED()]
        if hidden := len(self.estimates) - len(shown):
            notes.append(_HIDDEN(n=hidden))
        columns = ["Term", "Fall in out-of-bag C index"]
        return {"importance": Table("Permutation importance", columns, rows, notes=notes)}

    def _plots(self) -> dict[str, Plot]:
        def draw() -> "Figure":
            from radstats.figures.importance import importance_plot

            shown = self.estimates.head(_MOST_SHOWN)
            return importance_plot(list(shown["term"]), shown["estimate"].to_numpy())

        return {"importance": Plot("Permutation importance in the survival forest.", draw)}

    def _methods(self) -> list[Note]:
        return [_METHODS()]
