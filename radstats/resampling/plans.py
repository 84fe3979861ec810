"""The splits that a verb replays a model on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import check_count
from radstats.notes import Note, Sentence
from radstats.outcomes.kinds import kind_of
from radstats.stats.splits import Split, bootstrap_splits, child_seed, fold_splits

DEFAULT_FOLDS = 10
DEFAULT_FOLD_REFITS = 100
DEFAULT_BOOTSTRAPS = 200

_ONCE = Sentence("fold_plan_once", "{folds}-fold cross-validation")
_PLAN = Sentence("fold_plan", "{repeats} × {folds}-fold cross-validation")


@dataclass(frozen=True, eq=False)
class FoldPlan:
    """Repeated cross-validation: ``n_folds`` splits in a row make one repeat."""

    splits: list[Split]
    n_folds: int

    @property
    def n_repeats(self) -> int:
        return len(self.splits) // self.n_folds

    def phrase(self) -> Note:
        return (_ONCE if self.n_repeats == 1 else _PLAN)(repeats=self.n_repeats, folds=self.n_folds)


def fold_plan(
    sample: Sample, n_folds: int, n_resamples: int | None, seed: int, times: Sequence[float] = ()
) -> FoldPlan:
    """Whole repeats of grouped, stratified folds, enough for ``n_resamples`` refits.

    The folds share out the cases and the controls at each of ``times``.
    """
    check_count("n_folds", n_folds, least=2)
    n_refits = DEFAULT_FOLD_REFITS if n_resamples is None else n_resamples
    check_count("n_resamples", n_refits, least=2)
    clusters = sample.clusters
    # Thin folds are noisy, which repeats average out; fewer folds would train on less, a bias.
    strata, n_folds = kind_of(sample.outcome).fold_strata(
        sample.outcome, clusters, min(n_folds, n_refits), times, per_fold=1
    )
    splits = []
    for repeat in range(math.ceil(n_refits / n_folds)):
        rng = np.random.default_rng(child_seed(seed, "folds", repeat))
        splits += fold_splits(clusters, strata, n_folds, rng)
    return FoldPlan(splits, n_folds)


def bootstrap_plan(sample: Sample, n_resamples: int | None, seed: int) -> list[Split]:
    """Bootstraps of patients. Asking for more leaves the first ones as they were."""
    n_resamples = DEFAULT_BOOTSTRAPS if n_resamples is None else n_resamples
    check_count("n_resamples", n_resamples, least=2)
    rng = np.random.default_rng(child_seed(seed, "bootstrap"))
    return bootstrap_splits(sample.clusters, n_resamples, rng)
