"""The metrics that every kind of outcome has, in the order of their tables.

Each is written once, on weighted cases and controls: so it serves a binary outcome, the status at
a horizon, and one class against the rest. A kind's own metrics are in its folder.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from radstats.notes import Sentence
from radstats.outcomes.metric import Limits, Metric, Scored, among, declare, effective_size, ratio
from radstats.stats.proportions import wilson_interval
from radstats.stats.ranking import expected_auc_interval, hanley_mcneil_se
from radstats.stats.regression.logistic import fit_weighted_logistic
from radstats.stats.splines import sorted_quantiles
from radstats.stats.survival import accuracy
from radstats.stats.survival.accuracy import rate_weights
from radstats.stats.survival.discrimination import Linearised, linearised_auc, weighted_auc
from radstats.stats.wald import quantile
from radstats.tables.statistics import STATISTICS

# Discrimination

_CALIBRATION_CURVE = Sentence(
    "metric_calibration_curve",
    "The calibration curve came from a logistic regression on a restricted cubic spline of the "
    "predicted log odds ({@Austin and Steyerberg 2019}).",
)
_DECISION_CURVE = Sentence(
    "metric_decision_curve",
    "Net benefit was estimated by decision curve analysis ({@Vickers and Elkin 2006}).",
)


def _auc_limits(at: Scored, estimate: float, level: float) -> Limits:
    cases, controls = at.sizes
    se = hanley_mcneil_se(estimate, cases, controls)
    return expected_auc_interval(estimate, se, round(cases), round(controls), level=level)


AUC = declare(
    Metric(
        STATISTICS["auc"],
        "score",
        lambda at: weighted_auc(at.cases, at.controls, at.score),
        better="higher",
        null=0.5,
        per_fold=True,
        interval="logit",
        linearised=lambda at: linearised_auc(at.weighed, at.score),
        narrowest=_auc_limits,
        compared=True,
        headline=True,
        meta_analysed=True,
    )
)

# Overall accuracy and calibration


def _times_or_over(estimate: float, log_reach: float) -> Limits:
    return estimate * np.exp(-log_reach), estimate * np.exp(log_reach)


def _squared_error(cases: np.ndarray | float, controls: np.ndarray | float, at: Scored) -> float:
    return float((cases * (1 - at.risk) ** 2 + controls * at.risk**2).sum())


declare(
    Metric(
        STATISTICS["brier"],
        "risk",
        lambda at: ratio(_squared_error(at.cases, at.controls, at), at.total),
        better="lower",
        null=lambda at: _squared_error(at.prevalence, 1 - at.prevalence, at) / len(at.risk),
        interval="log",
        linearised=lambda at: accuracy.brier(at.weighed, at.risk),
        compared=True,
        headline=True,
    )
)


def _last_coefficient(at: Scored, x: np.ndarray, offset: np.ndarray | None = None) -> float:
    fit = fit_weighted_logistic(x, at.cases, at.controls, offset)
    return float(fit.coefficients[-1]) if fit.estimable[-1] else np.nan


declare(
    Metric(
        STATISTICS["calibration_intercept"],
        "risk",
        lambda at: _last_coefficient(at, np.empty((len(at.risk), 0)), at.log_odds),
        ideal=0,
        faults=("too high", "too low"),
        linearised=lambda at: accuracy.calibration_intercept(at.weighed, at.log_odds),
        headline=True,
        meta_analysed=True,
    )
)


def _calibration_slope(at: Scored) -> float:
    """The rows of an empty model say nothing of the slope."""
    varied = at.prediction.informative
    if not varied.any():
        return np.nan
    return _last_coefficient(at if varied.all() else at.take(varied), at.log_odds[varied, None])


def _linearised_slope(at: Scored) -> Linearised:
    varied = at.prediction.informative
    if not varied.any():
        return Linearised.undefined(len(varied))
    weighed = at.weighed if varied.all() else at.take(varied).weighed
    return among(varied, accuracy.calibration_slope(weighed, at.log_odds[varied]))


declare(
    Metric(
        STATISTICS["calibration_slope"],
        "risk",
        _calibration_slope,
        ideal=1,
        faults=("too extreme", "too close together"),
        null=0.0,
        linearised=_linearised_slope,
        headline=True,
        meta_analysed=True,
    )
)

declare(
    Metric(
        STATISTICS["observed_expected_ratio"],
        "risk",
        lambda at: ratio(at.prevalence * len(at.risk), at.risk.sum()),
        ideal=1,
        interval="log",
        linearised=lambda at: accuracy.observed_expected(at.weighed, at.risk),
        meta_analysed=True,
    )
)


def _calibration_error(name: str, summary: Callable[[np.ndarray], Any]) -> Metric:
    """Chance alone inflates a distance, so an interval around it would not hold the truth."""
    return Metric(
        STATISTICS[name],
        "risk",
        lambda at: float(summary(at.calibration_errors)),
        better="lower",
        interval=None,
        methods=_CALIBRATION_CURVE(),
    )


declare(_calibration_error("ici", lambda errors: errors.sum() / len(errors)))
declare(_calibration_error("e90", lambda errors: sorted_quantiles(errors, 0.9)))
declare(_calibration_error("emax", lambda errors: errors[-1]))

# Net benefit


def _threshold(at: Scored) -> float:
    assert at.threshold is not None
    return at.threshold


def _odds(at: Scored) -> float:
    return _threshold(at) / (1 - _threshold(at))


def _net_benefit(name: str, treated: Callable[[Scored], np.ndarray], *, of_model: bool) -> Metric:
    def gains(at: Scored) -> np.ndarray:
        return treated(at) * (at.cases - _odds(at) * at.controls)

    def value(at: Scored) -> float:
        rows = treated(at).astype(float)
        return ratio(at.cases.dot(rows) - _odds(at) * at.controls.dot(rows), at.total)

    def narrowest(at: Scored, estimate: float, level: float) -> Limits:
        """As in ``decision_curve``, with two more rows of each class than were seen."""
        residuals = gains(at) - value(at) * at.weights
        squares = residuals @ residuals + 2 * (1 + _odds(at) ** 2)
        reach = quantile(level) * np.sqrt(squares) / at.total
        return estimate - reach, estimate + reach

    return Metric(
        STATISTICS[name],
        "threshold",
        value,
        better="higher",
        null=lambda at: treated(at).mean() * (at.prevalence - _odds(at) * (1 - at.prevalence)),
        linearised=lambda at: accuracy.net_benefit(at.weighed, treated(at), _threshold(at)),
        narrowest=narrowest,
        compared=of_model,
        of_model=of_model,
        methods=_DECISION_CURVE(),
    )


NET_BENEFIT = declare(_net_benefit("net_benefit", lambda at: at.positive, of_model=True))
NET_BENEFIT_ALL = declare(
    _net_benefit("net_benefit_all", lambda at: np.ones_like(at.positive), of_model=False)
)

# Classification at a cutoff


def _rate(name: str, null: Callable[[Scored], float], **options: bool) -> Metric:
    def value(at: Scored) -> float:
        right, among = rate_weights(name, at.cases, at.controls, at.positive)
        return ratio(right.sum(), among.sum())

    def narrowest(at: Scored, estimate: float, level: float) -> Limits:
        size = effective_size(rate_weights(name, at.cases, at.controls, at.positive)[1])
        return wilson_interval(estimate, size, level=level) if size else (0.0, 1.0)

    return Metric(
        STATISTICS[name],
        "cutoff",
        value,
        better="higher",
        null=null,
        linearised=lambda at: accuracy.rate_at(at.weighed, name, at.positive),
        narrowest=narrowest,
        **options,  # type: ignore[arg-type]
    )


def _chance_accuracy(at: Scored) -> float:
    return float(np.where(at.positive, at.prevalence, 1 - at.prevalence).mean())


_OF_A_CLASS = {"compared": True, "headline": True, "meta_analysed": True}
declare(_rate("sensitivity", lambda at: at.positive.mean(), **_OF_A_CLASS))
declare(_rate("specificity", lambda at: (~at.positive).mean(), **_OF_A_CLASS))
declare(_rate("ppv", lambda at: at.prevalence))
declare(_rate("npv", lambda at: 1 - at.prevalence))
ACCURACY = declare(_rate("accuracy", _chance_accuracy, compared=True))


def _likelihood_ratio(name: str, *, positive: bool) -> Metric:
    def shares(at: Scored) -> list[float]:
        called = at.positive == positive
        return [ratio(side @ called, side.sum()) for side in (at.cases, at.controls)]

    def narrowest(at: Scored, estimate: float, level: float) -> Limits:
        """On the log scale, with half a row added to each cell, so that none is empty."""
        sizes = np.array(at.sizes)
        variance = (1 / (sizes * shares(at) + 0.5) - 1 / (sizes + 1)).sum()
        if estimate == 0:
            return 0.0, np.inf
        return _times_or_over(estimate, quantile(level) * np.sqrt(variance))

    return Metric(
        STATISTICS[name],
        "cutoff",
        lambda at: ratio(*shares(at)),
        better="higher" if positive else "lower",
        null=1.0,
        interval="log",
        linearised=lambda at: accuracy.likelihood_ratio(at.weighed, at.positive == positive),
        narrowest=narrowest,
    )


declare(_likelihood_ratio("positive_likelihood_ratio", positive=True))
declare(_likelihood_ratio("negative_likelihood_ratio", positive=False))
