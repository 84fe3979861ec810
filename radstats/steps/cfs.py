"""Select a set of features that correlate with the outcome and not with each other."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import check_count
from radstats.notes import Note, Sentence
from radstats.outcomes.binary.kind import BINARY
from radstats.steps.base import Step
from radstats.steps.class_ranker import Ranking
from radstats.steps.information import mdl_bins

# The search ends after this many expansions in a row that gain less than _LEAST_GAIN.
_PATIENCE = 5
_LEAST_GAIN = 1e-5

# The columns of a subset, in their order of entry, with the merit that each brought it to.
Subset = dict[int, float]

_MERIT = Sentence("cfs_merit", "CFS merit once added")
_BEST_FIRST = Sentence("cfs_best_first", "a best-first search")
_FORWARD = Sentence("cfs_forward", "forward steps, up to {top}")
_METHODS = Sentence(
    "cfs_methods",
    "Features were discretised by minimum description length ({@Fayyad and Irani 1993}) and "
    "chosen by correlation-based feature selection ({@Hall 1999}), in {how}.",
)


@dataclass(frozen=True, kw_only=True)
class CFS(Step):
    """Correlation-based feature selection (Hall 1999).

    The merit of k features is Σr(feature, outcome) / √(k + 2·Σr(feature, feature)), where r is
    symmetric uncertainty after Fayyad and Irani's (1993) discretisation, with each patient counted
    once. A feature that the discretisation does not cut is never kept.

    Parameters
    ----------
    top
        Add the feature that gives the highest merit until there are so many. By default, a forward
        best-first search finds the subset, and its size.

    See Also
    --------
    MRMR, DropCorrelated

    References
    ----------
    Hall MA. Correlation-based feature selection for machine learning. PhD thesis, University of
    Waikato; 1999.

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=[rs.CFS(top=3)])
    >>> len(model.fit(rs.datasets.lidc()).selected)
    3
    """

    serves = (BINARY,)
    title = Sentence("step_cfs", "Correlation-based selection")()
    reads_terms = False
    top: int | None = None

    def __post_init__(self) -> None:
        if self.top is not None:
            check_count("top", self.top)

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Ranking:
        search = _Search(sample)
        subset = search.best_first() if self.top is None else search.greedy(self.top)
        kept = tuple(sample.names[j] for j in subset)
        return Ranking(kept, _MERIT(), tuple(subset.values()))

    def methods(self) -> Note:
        how = _BEST_FIRST() if self.top is None else _FORWARD(top=self.top)
        return _METHODS(how=how)


class _Search:
    def __init__(self, sample: Sample) -> None:
        bins = mdl_bins(sample)
        self._relevance = bins.uncertainty(sample.outcome.events)
        self._correlations = cache(lambda j: bins.uncertainty(bins.codes[:, j]))

    def greedy(self, top: int) -> Subset:
        subset: Subset = {}
        while len(subset) < top and (larger := self._extensions(subset, 1)):
            subset = larger[0]
        return subset

    def best_first(self) -> Subset:
        best: Subset = {}
        seen: set[frozenset[int]] = set()
        waiting, stale = [best], 0
        while waiting and stale < _PATIENCE:
            larger = self._extensions(waiting.pop(0), _PATIENCE)
            larger = [subset for subset in larger if frozenset(subset) not in seen]
            seen.update(map(frozenset, larger))
            stale += 1
            if larger and _merit(larger[0]) > _merit(best) + _LEAST_GAIN:
                best, stale = larger[0], 0
            waiting = sorted([*waiting, *larger], key=_merit, reverse=True)[:_PATIENCE]
        return best

    def _extensions(self, subset: Subset, most: int) -> list[Subset]:
        """The best subsets with one more feature, best first."""
        members = list(subset)
        with_members = sum(map(self._correlations, members), np.zeros(len(self._relevance)))
        # Each member's correlation of 1 with itself is in this sum, and each pair twice.
        overlap = with_members[members].sum() + 1 + 2 * with_members
        merits = (self._relevance[members].sum() + self._relevance) / np.sqrt(overlap)
        merits[members] = merits[self._relevance <= 0] = 0
        order = np.argsort(-merits, kind="stable")[:most]
        return [subset | {int(j): float(merits[j])} for j in order if merits[j] > 0]


def _merit(subset: Subset) -> float:
    return next(reversed(subset.values()), 0.0)
