"""From repeated cross-validation to an estimate of performance on new patients."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from radstats.outcomes.metric import METRICS, Key, Metric
from radstats.resampling.estimand import (
    Corrected,
    Estimand,
    by_statistic,
    known_mean,
    standard_error,
)
from radstats.resampling.replay import Refit, Refits
from radstats.resampling.rounds import Round, at_cutoffs, stand_ins
from radstats.stats import wald

# More rounds than these steady the estimate, and add little to what is known of its error.
_MOST_ROUNDS = 10
_MOST_JACKKNIFED_ROUNDS = 2
_FEWEST_LOGIT_DF = 9
_NO_VARIANCE = 1e-20


class Error(NamedTuple):
    """A standard error, and the degrees of freedom of its t distribution."""

    se: float = np.nan
    df: float = np.nan


@dataclass(frozen=True, eq=False)
class Repeated:
    """One statistic, or a difference between two models, in each round.

    Attributes
    ----------
    deviations
        Rounds by patients: each patient's part in the error of a round's value.
    by_seed
        How the first round's deviations change when a random learner is given another seed.
    chose
        Whether the refits picked among features, or among models.
    reach
        What scales the variance between rounds to that between whole training sets.
    """

    values: np.ndarray
    deviations: np.ndarray
    by_seed: np.ndarray
    n_folds: int
    chose: bool
    reach: float

    def __sub__(self, other: "Repeated") -> "Repeated":
        return Repeated(
            self.values - other.values,
            self.deviations - other.deviations,
            self.by_seed - other.by_seed,
            self.n_folds,
            self.chose or other.chose,
            self.reach,
        )

    def corrected(self, level: float, scale: str | None, *, widest: bool = False) -> Corrected:
        """The mean of the rounds, with an interval for the performance of the fitted model."""
        estimate, error = known_mean(self.values), self.error(widest=widest)
        # Near an AUC of 1 a few patients hold the variance, which the logit already allows for.
        df = max(error.df, _FEWEST_LOGIT_DF) if scale == "logit" else error.df
        limits = wald.scaled_limits(estimate, wald.quantile(level, df) * error.se, scale)
        return Corrected(estimate, error.se, *limits, standard_error(self.values))

    def test(self, level: float) -> dict[str, float]:
        """The tidy fields of a difference, and of the test that it is 0."""
        error = self.error()
        found = wald.wald_test(known_mean(self.values), error.se, level, error.df)
        return found | {"mc_error": standard_error(self.values)}

    def error(self, *, widest: bool = False) -> Error:
        """The variance of a test set (LeDell et al. 2015), times 1 + u.

        Each patient also sways the predictions for the others, which adds about as much variance
        as a whole new training set would give the deviations. What a learner's seed moves averages
        out instead. A lucky feature can win in every fold and so look stable, so a choice counts
        double. Nadeau and Bengio's (2003) correction is the ``widest``, and serves where one
        round cannot tell.
        """
        deviations = self.deviations[np.isfinite(self.deviations).all(axis=1)]
        if not deviations.size:
            return Error()
        squares, k = (deviations**2).mean(axis=0), self.n_folds
        if not squares.sum() > _NO_VARIANCE:
            return Error(0.0, np.inf)
        variance, most = squares.sum(), k / (k - 1)
        u = most if self.reach else 0.0
        if len(deviations) > 1:
            between = deviations.var(axis=0, ddof=1).sum()
            by_seed = min(self.by_seed @ self.by_seed / 2, between)
            variance -= by_seed * (1 - 1 / len(self.values))
            if not widest:
                u = min(
                    (2 if self.chose else 1) * self.reach * (between - by_seed) / variance, most
                )
        df = _satterthwaite(squares)
        if self.chose and u == most:
            df = min(df, k - 1)
        return Error(float(np.sqrt(variance * (1 + u))), df)


def cross_validated(
    estimand: Estimand, clusters: np.ndarray, refits: Refits, n_folds: int, apparent: Refit
) -> dict[Key, Repeated]:
    """Every statistic of one model, which ``apparent`` is, and of which ``refits`` are replays."""
    rounds = Round.every(estimand, clusters, refits.done, n_folds, apparent)
    values = by_statistic(map(Round.values, rounds, stand_ins(rounds))) | at_cutoffs(rounds)
    deviations = [
        each.deviations(jackknife=k < _MOST_JACKKNIFED_ROUNDS)
        for k, each in enumerate(rounds[:_MOST_ROUNDS])
    ]
    reseeded = _reseeded(rounds[0], refits.done, estimand) or deviations[0]
    found = {}
    for key, each in values.items():
        own = np.array([parts[key] for parts in deviations if key in parts], ndmin=2)
        by_seed = np.nan_to_num(reseeded.get(key, own[0]) - own[0])
        reach = _reach(estimand.metrics[key.statistic], n_folds)
        found[key] = Repeated(each, own, by_seed, n_folds, refits.chose, reach)
    return found


def estimates(found: dict[Key, Repeated], level: float) -> dict[Key, Corrected]:
    """However stable it looks, a choice beats chance only by Nadeau and Bengio's interval."""
    corrected = {}
    for key, each in found.items():
        metric = METRICS[key.statistic]
        corrected[key] = each.corrected(level, metric.interval)
        if each.chose and metric.chance is not None:
            widest = each.corrected(level, metric.interval, widest=True)
            if widest.lower <= metric.chance:
                corrected[key] = widest
    return corrected


def _reach(metric: Metric, n_folds: int) -> float:
    """Two rounds differ in 1/K of a training set, so it is K − 1, as in a grouped jackknife.

    A yes-or-no call flips in proportion to a score's shift, not to its square. A metric with no
    null value, such as O/E, does not ask who got which prediction, so no patient sways it.
    """
    if metric.null is None:
        return 0.0
    return np.sqrt(n_folds - 1) if metric.needs in ("cutoff", "threshold") else n_folds - 1


def _satterthwaite(squares: np.ndarray) -> float:
    """The degrees of freedom of their sum, which are few if a few patients make up most of it."""
    scatter = len(squares) * squares.var()
    return float(min(2 * squares.sum() ** 2 / scatter if scatter else np.inf, len(squares) - 1))


def _reseeded(first: Round, refits: Sequence[Refit], estimand: Estimand) -> dict[Key, np.ndarray]:
    """The deviations of the first round, where its learner was fitted with a second seed."""
    folds = refits[: len(first.splits)]
    is_refitted = estimand.without is None and first.model.informative.any()
    if not is_refitted or all(refit.reseeded is None for refit in folds):
        return {}
    twins = [refit.reseeded or refit.prediction for refit in folds]
    return replace(first, predictions=twins).deviations(jackknife=True)
