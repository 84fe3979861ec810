"""From bootstrap refits to an estimate of performance on new patients."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from radstats.outcomes.metric import Key
from radstats.resampling.estimand import (
    Corrected,
    Estimand,
    by_statistic,
    known,
    known_mean,
    standard_error,
)
from radstats.resampling.replay import Refit


def harrell(
    estimand: Estimand, refits: Sequence[Refit], apparent: Refit, level: float
) -> dict[Key, Corrected]:
    """The apparent value, less the mean gap between a resample and the original rows."""
    own = by_statistic(estimand.of_refit(refit, refit.split.train) for refit in refits)
    original = by_statistic(estimand.of_refit(refit) for refit in refits)
    # Here the out-of-bag rows serve the intervals alone.
    out_of_bag = _out_of_bag(replace(estimand, metrics=estimand.metrics.with_intervals()), refits)
    corrected = {}
    for key, value in estimand.of_refit(apparent).items():
        gaps = own[key] - original[key]
        corrected[key] = _around(
            value - known_mean(gaps), out_of_bag[key], standard_error(gaps), level
        )
    return corrected


def plus_632(
    estimand: Estimand, refits: Sequence[Refit], apparent: Refit, level: float
) -> dict[Key, Corrected]:
    """The .632+ rule of Efron and Tibshirani (1997)."""
    out_of_bag = _out_of_bag(estimand, refits)
    chance = estimand.null_values(apparent)
    corrected = {}
    for key, value in estimand.of_refit(apparent).items():
        held_out, error = known_mean(out_of_bag[key]), standard_error(out_of_bag[key])
        falling = estimand.metrics[key.statistic].better == "lower"
        lower, estimate, upper = (
            blend_632(value, held_out + shift, chance.get(key), lower_is_better=falling)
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


def _out_of_bag(estimand: Estimand, refits: Sequence[Refit]) -> dict[Key, np.ndarray]:
    return by_statistic(estimand.of_refit(refit, refit.split.test) for refit in refits)


def _around(estimate: float, out_of_bag: np.ndarray, mc_error: float, level: float) -> Corrected:
    """Percentiles of the out-of-bag values, moved to the estimate."""
    values = known(out_of_bag)
    if len(values) < 2:
        return Corrected(estimate, mc_error=mc_error)
    lower, upper = (
        np.quantile(values, [(1 - level) / 2, (1 + level) / 2]) - values.mean() + estimate
    )
    return Corrected(estimate, values.std(ddof=1), lower, upper, mc_error)
