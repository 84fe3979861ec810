"""How well a risk or a cutoff foretells the status at a horizon, from clean float arrays.

Each function weighs rows by a ``Horizon`` and returns a ``Linearised``, whose ``value`` is NaN
where the rows leave the statistic undefined.
"""

import numpy as np
from scipy import special

from radstats.stats.calibration_curve import jackknife_influence
from radstats.stats.regression.logistic import separates, weighted_maximum
from radstats.stats.survival.censoring import Horizon
from radstats.stats.survival.discrimination import Linearised

RATES = ("sensitivity", "specificity", "ppv", "npv")


def rate_weights(
    rate: str, cases: np.ndarray, controls: np.ndarray, positive: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's part in the numerator and in the denominator of accuracy or one of ``RATES``."""
    if rate == "sensitivity":
        return cases * positive, cases
    if rate == "specificity":
        return controls * ~positive, controls
    if rate == "accuracy":
        return np.where(positive, cases, controls), cases + controls
    if rate == "ppv":
        return cases * positive, (cases + controls) * positive
    return controls * ~positive, (cases + controls) * ~positive


def rate_at(at: Horizon, rate: str, positive: np.ndarray) -> Linearised:
    """One of ``RATES``, for the boolean ``positive``, such as ``score >= cutoff``."""
    return _ratio(at, *rate_weights(rate, at.cases, at.controls, positive))


def likelihood_ratio(at: Horizon, called: np.ndarray) -> Linearised:
    """The share of the cases that are ``called``, over that of the controls."""
    true, false = (_ratio(at, side * called, side) for side in (at.cases, at.controls))
    if not false.value > 0:
        return Linearised.undefined(len(called))
    ratio = true.value / false.value
    return Linearised(ratio, (true.influence - ratio * false.influence) / false.value)


def observed_risk(at: Horizon) -> Linearised:
    """The share with the event by the horizon, as Kaplan–Meier or Aalen–Johansen give it."""
    return _ratio(at, at.cases, at.weights)


def brier(at: Horizon, risk: np.ndarray) -> Linearised:
    """The mean squared error of the risk (Graf et al. 1999)."""
    return _ratio(at, at.cases * (1 - risk) ** 2 + at.controls * risk**2, at.weights)


def net_benefit(at: Horizon, positive: np.ndarray, threshold: float) -> Linearised:
    """True positives per row, less the false ones at the odds of the threshold."""
    odds = threshold / (1 - threshold)
    return _ratio(at, positive * (at.cases - odds * at.controls), at.weights)


def observed_expected(at: Horizon, risk: np.ndarray) -> Linearised:
    """The observed risk over the mean predicted risk of all rows, censored or not."""
    observed, expected = observed_risk(at), risk.mean()
    if expected == 0:
        return Linearised.undefined(len(risk))
    ratio = float(observed.value / expected)
    through_expected = ratio * (risk - expected) / len(risk)
    return Linearised(ratio, (observed.influence - through_expected) / expected)


def calibration_intercept(
    at: Horizon, logits: np.ndarray, clusters: np.ndarray | None = None
) -> Linearised:
    """The intercept of a weighted logistic regression, with the risk's finite logits as offset.

    Given ``clusters``, the influence is that of a one-step jackknife of those patients.
    """
    if not (at.cases.any() and at.controls.any()):
        return Linearised.undefined(len(logits))
    start = special.logit(at.cases.sum() / at.weights.sum()) - logits.mean()
    return _last_coefficient(at, np.ones((len(logits), 1)), logits, np.array([start]), clusters)


def calibration_slope(
    at: Horizon, logits: np.ndarray, clusters: np.ndarray | None = None
) -> Linearised:
    """The slope of a weighted logistic regression on the risk's finite logits.

    It is undefined for a constant risk, and for one that separates cases from controls.
    """
    if not (at.cases.any() and at.controls.any()) or separates(logits, at.cases, at.controls):
        return Linearised.undefined(len(logits))
    spread = logits.std()
    design = np.column_stack([np.ones(len(logits)), (logits - logits.mean()) / spread])
    slope = _last_coefficient(at, design, np.zeros(len(logits)), np.zeros(2), clusters)
    return Linearised(float(slope.value / spread), slope.influence / spread)


def _ratio(at: Horizon, numerator: np.ndarray, denominator: np.ndarray) -> Linearised:
    total = denominator.sum()
    if total == 0:
        return Linearised.undefined(len(numerator))
    value = float(numerator.sum() / total)
    return Linearised(value, at.influence((numerator - value * denominator) / total))


def _last_coefficient(
    at: Horizon,
    design: np.ndarray,
    offset: np.ndarray,
    coefficients: np.ndarray,
    clusters: np.ndarray | None,
) -> Linearised:
    """Of a weighted logistic regression, climbed to from ``coefficients``."""
    found = weighted_maximum(design, at.cases, at.weights, offset, coefficients)
    if found is None:
        return Linearised.undefined(len(offset))
    fitted = special.expit(offset + design @ found)
    curvature, residuals = at.weights * fitted * (1 - fitted), at.cases - at.weights * fitted
    if clusters is None:
        inverse = np.linalg.inv(design.T * curvature @ design)
        return Linearised(float(found[-1]), at.influence(residuals * (design @ inverse[-1])))
    scores = np.column_stack([at.influence(residuals * column) for column in design.T])
    return Linearised(float(found[-1]), jackknife_influence(design, curvature, scores, clusters))
