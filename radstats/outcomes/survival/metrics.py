"""The metrics of the whole follow-up. Those at a horizon are shared with every kind of outcome."""

import numpy as np

from radstats.errors import FitError
from radstats.notes import Sentence
from radstats.outcomes.metric import Limits, Metric, Scored, among, declare
from radstats.stats.calibration_curve import finite_log_odds
from radstats.stats.ranking import expected_auc_interval
from radstats.stats.regression.cox import CoxSolution, RiskSets, fit_cox
from radstats.stats.survival.discrimination import Linearised, linearised_c_index
from radstats.tables.statistics import STATISTICS, Statistic

_COX_SLOPE = Sentence(
    "survival_cox_slope",
    "The Cox calibration slope was the coefficient of the predicted log cumulative hazard, which "
    "for a Cox model is the linear predictor, in a Cox regression over the whole follow-up, with "
    "any strata of the model.",
    detail=True,
)


def _c_index_limits(at: Scored, estimate: float, level: float) -> Limits:
    events = int(at.outcome.events.sum())
    # At 0.5 this is the error of ranking each event among endlessly many other rows.
    se = np.sqrt(estimate * (1 - estimate) / (3 * events))
    return expected_auc_interval(estimate, se, events, len(at.score), level=level)


def _c_index(at: Scored) -> Linearised:
    time, events, competing = at.outcome.time, at.outcome.events, at.outcome.competing
    return linearised_c_index(
        time,
        events,
        at.score,
        method="harrell",
        until=np.inf,
        competing=competing,
        strata=at.prediction.strata,
    )


C_INDEX = declare(
    Metric(
        STATISTICS["c_index"],
        "score",
        lambda at: _c_index(at).value,
        better="higher",
        null=0.5,
        per_fold=True,
        interval="logit",
        linearised=_c_index,
        narrowest=_c_index_limits,
        compared=True,
        headline=True,
        meta_analysed=True,
        kinds=("survival", "competing"),
        per_target=False,
    )
)


def slope_regression(at: Scored) -> CoxSolution | None:
    """The Cox regression on the predicted log cumulative hazard, if it has a maximum.

    For a Cox model that is the linear predictor, on a scale that all its refits share. It is read
    at the earliest horizon, where the fewest risks have rounded to 1. With ``strata()``, the score
    is taken as it is, and the regression has the same strata.
    """
    varied, risks = at.prediction.informative, at.prediction.risk
    outcome, strata = at.outcome.take(varied), at.prediction.strata[varied]
    log_hazard, pooled = at.prediction.score[varied].astype(float), strata == 0
    known = [risk for risk in risks[varied][pooled].T if len(risk) and np.ptp(risk) > 0]
    if not outcome.events.any() or (pooled.any() and not known):
        return None
    if known:
        log_hazard[pooled] = np.log(np.logaddexp(0, finite_log_odds(min(known, key=np.mean))[0]))
    sets = RiskSets(outcome.time, outcome.events, strata)
    try:
        fit = fit_cox(log_hazard[:, None], sets)
    except FitError:
        return None
    return fit if fit.estimable[0] and not fit.monotone else None


def _cox_slope(at: Scored) -> Linearised:
    if not (fit := slope_regression(at)):
        return Linearised.undefined(len(at.score))
    influence = np.empty(len(fit.at.x))
    influence[fit.at.sets.order] = fit.at.score_residuals()[:, 0] / fit.at.information[0, 0]
    slope = Linearised(float(fit.coefficients[0]), influence / fit.scale[0])
    return among(at.prediction.informative, slope)


COX_SLOPE = declare(
    Metric(
        Statistic("cox_slope", "Cox calibration slope", digits=2),
        "risk",
        lambda at: _cox_slope(at).value,
        ideal=1,
        null=0.0,
        linearised=_cox_slope,
        headline=True,
        kinds=("survival",),
        per_target=False,
        methods=_COX_SLOPE(),
    )
)
