"""Keep the features that the LASSO selects in most resamples."""

import math
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import FitError, OptionError, check_choice, check_count, check_fraction
from radstats.notes import Note, Sentence
from radstats.runner.parallel import one_blas_thread
from radstats.stats.lasso.bounds import false_selection_bound, most_per_run
from radstats.stats.lasso.stability import Runs, any_in_group, near_copy_groups
from radstats.stats.lasso.tuning import RULES, tuned_fit
from radstats.stats.splits import child_seed
from radstats.steps.base import Step
from radstats.steps.lasso import Tuning, lasso_problem, tuning_phrase
from radstats.steps.stable_selection import Bound, StableSelection

_PAIRS = "complementary_pairs"
_MOST_UNTUNED = 0.1

_HALVES = Sentence("stability_lasso_halves", "both halves of {n} random splits of the patients")
_LIMITED = Sentence(
    "stability_lasso_limited",
    "The number of features per fit was limited so that, if selection frequencies are unimodal, "
    "the expected number of false selections was at most {most:g} ({@Shah and Samworth 2013}).",
)
_BOOTSTRAPS = Sentence("stability_lasso_bootstraps", "{n} bootstrap samples of the patients")
_ONCE = Sentence("stability_lasso_once", "once")
_IN_EACH = Sentence("stability_lasso_in_each", "in each bootstrap sample")
_PENALTY = Sentence(
    "stability_lasso_penalty",
    "The penalty was chosen {when} by {tuning}; no feature was kept if cross-validation of the "
    "whole sample preferred the model with none.",
)
_METHODS = Sentence(
    "stability_lasso_methods",
    "The LASSO ({@Tibshirani 1996}) was fitted to {resamples}, on standardised features and with "
    "any prespecified terms unpenalised, and the features selected in at least {percent:g}% of "
    "the fits were kept ({@Meinshausen and Bühlmann 2010}).",
)
_NEAR_COPIES = Sentence(
    "stability_lasso_near_copies",
    "Near-copies (absolute Pearson correlation of at least {r:g}) were counted as one group, "
    "represented by its most often selected member.",
    detail=True,
)
_STABILITY_UNTUNABLE = Sentence(
    "stability_untunable",
    "Over a tenth of the bootstraps had too few events to tune a LASSO. Use tune='once'.",
)
_STABILITY_NO_BOUND = Sentence(
    "stability_no_bound",
    "With {n} distinct features, complementary pairs cannot keep false selections under {most:g}. "
    "Raise max_false or threshold.",
)


@dataclass(frozen=True, kw_only=True)
class StabilityLasso(Step):
    """Keep the features that the LASSO selects in at least half of 1,000 bootstraps of patients.

    This is the selection of Peikert et al. (2018), a form of stability selection (Meinshausen and
    Bühlmann 2010). The LASSO is logistic, or Cox's for a ``Surv()`` outcome. Named terms are in it,
    unpenalised. If cross-validation prefers the LASSO with no features, none is kept.

    Parameters
    ----------
    method
        ``"bootstrap"``, or ``"complementary_pairs"``: pairs of disjoint halves, with a bound on
        the expected number of false selections (Shah and Samworth 2013).
    threshold
        The frequency that a feature must reach: 0.5, or 0.75 for complementary pairs.
    n_resamples
        LASSO fits: 1,000, or 100 (50 pairs) for complementary pairs.
    rule
        ``"1se"`` or ``"min"``, as for ``Lasso``. Bootstrap only.
    tune
        ``"once"`` chooses one penalty for all bootstraps; ``"each"`` cross-validates in every one.
    near_copies
        Features correlated at least this strongly share a frequency, and only the one selected
        most often is kept. None judges every feature alone, as the papers do.
    max_false
        The limit on expected false selections, 1 by default. Complementary pairs only.

    See Also
    --------
    Lasso, KeepFrequent

    References
    ----------
    Meinshausen N, Bühlmann P. Stability selection. J R Stat Soc Series B 2010;72:417–473.

    Shah RD, Samworth RJ. Variable selection with error control: another look at stability
    selection. J R Stat Soc Series B 2013;75:55–80.

    Examples
    --------
    >>> import radstats as rs
    >>> steps = [rs.StabilityLasso(n_resamples=100)]
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=steps, cluster="patient")
    >>> len(model.fit(rs.datasets.lidc()).selected) > 0
    True
    """

    title = Sentence("step_stability_lasso", "Stability selection")()
    method: str = "bootstrap"
    threshold: float | None = None
    n_resamples: int | None = None
    rule: str = "1se"
    tune: str = "once"
    near_copies: float | None = 0.9
    max_false: float | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, ("bootstrap", _PAIRS))
        check_choice("rule", self.rule, RULES)
        check_choice("tune", self.tune, ("once", "each"))
        check_fraction("threshold", self._threshold, allow_one=True)
        check_count("n_resamples", self._n_runs, least=2)
        if self.near_copies is not None:
            check_fraction("near_copies", self.near_copies)
        if self.method != _PAIRS:
            if self.max_false is not None:
                raise OptionError(f"max_false needs method={_PAIRS!r}; the bootstrap has no bound.")
            return
        if (self.rule, self.tune) != ("1se", "once"):
            raise OptionError(
                "Complementary pairs tune no penalty, so leave out rule and tune. "
                "max_false sets how many features each fit selects."
            )
        if self._threshold <= 0.5 or self._n_runs % 2:
            raise OptionError(
                "Complementary pairs need a threshold above 0.5 and an even n_resamples, "
                f"not {self._threshold} and {self._n_runs}."
            )
        if not isinstance(self._max_false, Real) or not 0 < self._max_false < math.inf:
            raise OptionError(f"max_false={self.max_false!r} must be a number above 0.")

    @property
    def bounds_errors(self) -> bool:
        return self.method == _PAIRS

    @property
    def _threshold(self) -> float:
        default = 0.75 if self.method == _PAIRS else 0.5
        return default if self.threshold is None else self.threshold

    @property
    def _n_runs(self) -> int:
        default = 100 if self.method == _PAIRS else 1000
        return default if self.n_resamples is None else self.n_resamples

    @property
    def _max_false(self) -> float:
        return 1.0 if self.max_false is None else self.max_false

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> StableSelection:
        problem, clusters = lasso_problem(sample).collapsed(sample.clusters)
        runs = Runs(problem, clusters, self._n_runs, child_seed(seed, "runs"), n_jobs)
        with one_blas_thread():
            if self.method == _PAIRS:
                return self._by_pairs(sample, runs)
            tuned = tuned_fit(problem, clusters, rule=self.rule, seed=seed, n_jobs=n_jobs)
            tuning, n_untuned = Tuning.of(tuned), 0
            # A bootstrap repeats its sample's chance patterns, so it cannot reject them itself.
            if tuned.chosen == 0:
                selected = np.zeros((0, len(sample.names)), dtype=bool)
            elif self.tune == "once":
                selected = runs.at_penalty(tuned)
            else:
                selected, n_untuned = runs.each_tuned(self.rule)
            if n_untuned > _MOST_UNTUNED * self._n_runs:
                raise FitError(_STABILITY_UNTUNABLE())
            counts = selected.sum(axis=0)
            by_frequency = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            learnt = self._tally(sample.names, selected, self._groups(sample, by_frequency))
        shared_penalty = self.tune == "once"
        return replace(learnt, tuning=tuning, shared_penalty=shared_penalty, n_untuned=n_untuned)

    def _by_pairs(self, sample: Sample, runs: Runs) -> StableSelection:
        # The bound needs groups that were formed without the outcome, and that could be selected.
        varying = np.flatnonzero(np.ptp(sample.block, axis=0) > 0)
        groups = self._groups(sample, varying)
        n_groups = len(np.unique(groups[varying]))
        setting = (n_groups, self._threshold, self._n_runs // 2)
        per_run = most_per_run(self._max_false, *setting)
        if per_run == 0:
            raise FitError(_STABILITY_NO_BOUND(n=n_groups, most=self._max_false))
        bound = Bound(per_run, n_groups, false_selection_bound(per_run, *setting))
        selected = runs.in_pairs(groups, per_run)
        return replace(self._tally(sample.names, selected, groups), bound=bound)

    def _groups(self, sample: Sample, order: np.ndarray) -> np.ndarray:
        if self.near_copies is None:
            return np.arange(len(sample.names))
        return near_copy_groups(sample.block, order, self.near_copies)

    def _tally(
        self, names: tuple[str, ...], selected: np.ndarray, groups: np.ndarray
    ) -> StableSelection:
        own = selected.sum(axis=0) / self._n_runs
        shared = any_in_group(selected, groups).sum(axis=0) / self._n_runs
        members: dict[int, list[str]] = {}
        for column in np.lexsort((-own, -shared[groups])):
            if own[column] > 0:
                members.setdefault(groups[column], []).append(names[column])
        by_leader = {each[0]: float(shared[group]) for group, each in members.items()}
        return StableSelection(
            tuple(name for name, frequency in by_leader.items() if frequency >= self._threshold),
            frequencies=dict(zip(names, own.tolist(), strict=True)) if len(selected) else {},
            threshold=self._threshold,
            n_runs=len(selected),
            correlation=self.near_copies,
            group_frequencies=by_leader,
            near_copies={each[0]: tuple(each[1:]) for each in members.values() if each[1:]},
        )

    def methods(self) -> list[Note]:
        if self.method == _PAIRS:
            resamples = _HALVES(n=self._n_runs // 2)
            penalty = _LIMITED(most=self._max_false)
        else:
            resamples = _BOOTSTRAPS(n=self._n_runs)
            once = self.tune == "once"
            when = _ONCE() if once else _IN_EACH()
            penalty = _PENALTY(when=when, tuning=tuning_phrase(self.rule, repeated=once))
        sentences = [_METHODS(resamples=resamples, percent=100 * self._threshold), penalty]
        if self.near_copies is not None:
            sentences.append(_NEAR_COPIES(r=self.near_copies))
        return sentences
