"""From the predictions of many refits to an estimate of performance on new patients."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from radstats.data.outcome import Outcome
from radstats.inference.metrics import Key, Metrics, Prediction, Values, bounds
from radstats.inference.wald import quantile
from radstats.models.held_out import Refit

# Selection from noise gives the largest error: about 2.5 times the variance of a test set.
_MOST_INSTABILITY = 1.5
_TINY = 1e-12


class Corrected(NamedTuple):
    """``mc_error`` is the standard error due to having only so many resamples."""

    estimate: float = np.nan
    se: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    mc_error: float = np.nan


@dataclass(frozen=True, eq=False)
class Scoring:
    """What is measured: these metrics, on the rows of a subgroup, with a variable left out."""

    metrics: Metrics
    outcome: Outcome
    included: np.ndarray
    without: str | None = None

    def rows(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Those of ``rows``, or of all rows, that are included."""
        return np.flatnonzero(self.included) if rows is None else rows[self.included[rows]]

    def ranked_together(self) -> list[np.ndarray]:
        """Masks of the rows that are compared with each other."""
        return [self.included]

    def prediction(self, refit: Refit) -> Prediction:
        return refit.prediction if self.without is None else refit.without[self.without]

    def on(
        self, measure: Callable[[Outcome, Prediction], Values], refit: Refit, rows: np.ndarray
    ) -> Values:
        if not len(rows):
            return {}
        return measure(self.outcome.take(rows), self.prediction(refit).take(rows))

    def measure(self, refit: Refit, rows: np.ndarray | None = None) -> Values:
        """Everything; or, with a variable left out, the ranking statistics alone."""
        measure = self.metrics.measure if self.without is None else self.metrics.ranking
        return self.on(measure, refit, self.rows(rows))


class Repeat(NamedTuple):
    """One round of cross-validation: its estimate, and each fold's contribution to it."""

    estimate: float
    folds: np.ndarray


class FoldSpread(NamedTuple):
    """The mean of the repeats, and the variance s² of the folds within one."""

    estimate: float
    variance: float
    n_folds: float
    n_repeats: int
    mc_error: float

    @classmethod
    def of(cls, repeats: Sequence[Repeat]) -> "FoldSpread":
        estimates = np.array([repeat.estimate for repeat in repeats])
        folds = [defined for repeat in repeats if len(defined := _defined(repeat.folds)) > 1]
        variance = _mean(np.array([values.var(ddof=1) for values in folds]))
        n_folds = _mean(np.array([len(values) for values in folds], dtype=float))
        return cls(_mean(estimates), variance, n_folds, len(folds), _standard_error(estimates))


def fold_values(scoring: Scoring, refits: Sequence[Refit], n_folds: int) -> dict[Key, list[Repeat]]:
    """Each statistic in each repeat.

    Scores of different fits are never ranked against each other, so a ranking statistic is the
    mean over folds. The others pool the folds, which contribute their jackknife pseudo-values.
    """
    by_repeat = defaultdict(list)
    for refit in refits:
        by_repeat[refit.index // n_folds].append(refit)
    repeats = defaultdict(list)
    for folds in by_repeat.values():
        tests = [scoring.rows(refit.split.test) for refit in folds]
        ranked = [
            scoring.on(scoring.metrics.ranking, refit, rows)
            for refit, rows in zip(folds, tests, strict=True)
        ]
        for key, values in _by_key(ranked).items():
            repeats[key].append(Repeat(_mean(values), values))
        if scoring.without is None:
            for key, repeat in _pooled(scoring, folds, tests).items():
                repeats[key].append(repeat)
    return repeats


def instability(scoring: Scoring, refits: Sequence[Refit], n_folds: int) -> float:
    """The variance that the training set adds to a row's held-out rank, over that between rows.

    Two repeats differ in 1/K of a row's training set, so K − 1 scales their variance to a whole
    new one, as in the grouped jackknife. One repeat cannot tell, and counts as wholly unstable.
    """
    scores = np.full((refits[-1].index // n_folds + 1, len(scoring.included)), np.nan)
    for refit in refits:
        test = refit.split.test
        scores[refit.index // n_folds, test] = scoring.prediction(refit).score[test]
    ranks = pd.concat(
        pd.DataFrame(scores[:, rows].T).rank(pct=True) for rows in scoring.ranked_together()
    )
    share = (n_folds - 1) * ranks.var(axis=1).mean() / max(ranks.var().mean(), _TINY)
    return float(np.fmin(share, _MOST_INSTABILITY))


def across_folds(key: Key, repeats: Sequence[Repeat], unstable: float, level: float) -> Corrected:
    """The mean of the repeats, with an interval for the performance of the fitted model.

    A model that hardly changes between folds has the error of a test set, s²/K. In one that does,
    each patient also sways the predictions of the others, and the variance grows by ``unstable``.
    """
    spread = FoldSpread.of(repeats)
    estimate, se = spread.estimate, np.sqrt(spread.variance / spread.n_folds * (1 + unstable))
    reach = quantile(level, spread.n_repeats * (spread.n_folds - 1)) * se * np.array([-1, 1])
    lower, upper = estimate + reach
    if key.statistic in ("auc", "c_index") and 0 < estimate < 1:
        lower, upper = expit(logit(estimate) + reach / (estimate * (1 - estimate)))
    return Corrected(estimate, se, lower, upper, spread.mc_error)


def harrell(
    scoring: Scoring, refits: Sequence[Refit], apparent: Refit, level: float
) -> dict[Key, Corrected]:
    """The apparent value, less the mean gap between a resample and the original rows."""
    own = _by_key(scoring.measure(refit, refit.split.train) for refit in refits)
    original = _by_key(scoring.measure(refit) for refit in refits)
    out_of_bag = _out_of_bag(scoring, refits)
    corrected = {}
    for key, value in scoring.measure(apparent).items():
        gaps = own[key] - original[key]
        corrected[key] = _around(value - _mean(gaps), out_of_bag[key], _standard_error(gaps), level)
    return corrected


def plus_632(
    scoring: Scoring, refits: Sequence[Refit], apparent: Refit, level: float
) -> dict[Key, Corrected]:
    """The .632+ rule of Efron and Tibshirani (1997)."""
    out_of_bag = _out_of_bag(scoring, refits)
    chance = scoring.on(scoring.metrics.no_information, apparent, scoring.rows())
    corrected = {}
    for key, value in scoring.measure(apparent).items():
        held_out, error = _mean(out_of_bag[key]), _standard_error(out_of_bag[key])
        lower, estimate, upper = (
            blend_632(
                value, held_out + shift, chance.get(key), lower_is_better=key.statistic == "brier"
            )
            for shift in (-error, 0, error)
        )
        corrected[key] = _around(estimate, out_of_bag[key], abs(upper - lower) / 2, level)
    return corrected


def blend_632(
    apparent: float, held_out: float, chance: float | None, *, lower_is_better: bool = False
) -> float:
    """Weigh the out-of-bag value more, the nearer overfitting takes it to ``chance``."""
    if lower_is_better:
        return -blend_632(-apparent, -held_out, None if chance is None else -chance)
    overfitting = 0.0
    if chance is not None:
        held_out = float(np.maximum(held_out, chance))
        overfitting = (apparent - held_out) / (apparent - chance) if apparent > held_out else 0.0
    weight = 0.632 / (1 - 0.368 * overfitting)
    return (1 - weight) * apparent + weight * held_out


def bounded(scoring: Scoring, key: Key, value: Corrected, level: float) -> dict[str, float]:
    """Keep the numbers possible, and the interval as wide as the counts alone demand."""
    if np.isnan(value.estimate):
        return Corrected()._asdict()
    estimate = float(np.clip(value.estimate, *bounds(key.statistic)))
    outcome = scoring.outcome.take(scoring.rows())
    least, most = scoring.metrics.narrowest_interval(key, estimate, outcome, level)
    limits = np.minimum(value.lower, least), np.maximum(value.upper, most)
    lower, upper = np.clip(limits, *bounds(key.statistic))
    return value._replace(estimate=estimate, lower=lower, upper=upper)._asdict()


def _pooled(
    scoring: Scoring, folds: Sequence[Refit], tests: Sequence[np.ndarray]
) -> dict[Key, Repeat]:
    rows = np.concatenate(tests)
    if not len(rows):
        return {}
    outcome = scoring.outcome.take(rows)
    parts = [refit.prediction.take(test) for refit, test in zip(folds, tests, strict=True)]
    prediction = Prediction.joined(parts)
    fold_of_row = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
    others = [np.flatnonzero(fold_of_row != k) for k in range(len(tests))]
    left_out = _by_key(
        scoring.metrics.pooled(outcome.take(rest), prediction.take(rest)) if len(rest) else {}
        for rest in others
    )
    k = len(tests)
    return {
        key: Repeat(value, k * value - (k - 1) * left_out[key])
        for key, value in scoring.metrics.pooled(outcome, prediction).items()
    }


def _out_of_bag(scoring: Scoring, refits: Sequence[Refit]) -> dict[Key, np.ndarray]:
    return _by_key(scoring.measure(refit, refit.split.test) for refit in refits)


def _around(estimate: float, out_of_bag: np.ndarray, mc_error: float, level: float) -> Corrected:
    """Percentiles of the out-of-bag values, moved to the estimate."""
    values = _defined(out_of_bag)
    if len(values) < 2:
        return Corrected(estimate)
    lower, upper = (
        np.quantile(values, [(1 - level) / 2, (1 + level) / 2]) - values.mean() + estimate
    )
    return Corrected(estimate, values.std(ddof=1), lower, upper, mc_error)


def _by_key(measured: Iterable[Values]) -> dict[Key, np.ndarray]:
    """One array per statistic, missing wherever it was not measured."""
    every = list(measured)
    keys = dict.fromkeys(key for values in every for key in values)
    arrays = {key: np.array([values.get(key, np.nan) for values in every]) for key in keys}
    return defaultdict(lambda: np.full(len(every), np.nan), arrays)


def _defined(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def _mean(values: np.ndarray) -> float:
    values = _defined(values)
    return float(values.mean()) if len(values) else np.nan


def _standard_error(values: np.ndarray) -> float:
    values = _defined(values)
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan
