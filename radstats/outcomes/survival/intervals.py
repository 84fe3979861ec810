"""The intervals, tests and figures of fixed predictions of a censored time."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps

import numpy as np

from radstats.errors import FitError
from radstats.inference.binary.results import adjustment_phrase
from radstats.inference.binary.risk_comparison import ONE_FAMILY
from radstats.inference.survival.cohort import Cohort
from radstats.inference.survival.concordance import estimated_concordance
from radstats.inference.survival.curves import Curves
from radstats.inference.survival.horizons import checked_horizons
from radstats.inference.survival.time_auc import estimated_curves
from radstats.inference.survival.time_calibration import time_calibration
from radstats.inference.survival.time_decision_curve import time_decision_curve
from radstats.notes import Sentence
from radstats.outcomes.findings import Findings, IntervalMethod, Request, TidyRow, undefined
from radstats.outcomes.survival.metrics import COX_SLOPE, slope_regression
from radstats.result import Result
from radstats.stats.clusters import has_repeats
from radstats.stats.regression.cox_tests import patient_steps
from radstats.stats.regression.term_tests import left_out
from radstats.stats.survival.accuracy import RATES, likelihood_ratio, rate_at, rate_weights
from radstats.stats.survival.uncertainty import Uncertain, difference_rows

_RATES = (*RATES, "accuracy")
_LIKELIHOOD_RATIOS = {"positive_likelihood_ratio": True, "negative_likelihood_ratio": False}

WITHIN_STRATA = Sentence(
    "c_index_within_strata",
    "For a model with strata, the C index compared only {#rows} of the same stratum, and any "
    "time-dependent AUC ranked all {#rows} by their predicted risk at that time.",
)()
_C_INDEX = Sentence("undefined_c_index", "C index")
_AT_TIME = Sentence("undefined_at_time", "estimate at {time:time}")
_CAPTION_AT_TIME = Sentence("benefit_caption_at_time", "{caption}, at {time:time}")
_SLOPE_INTERVAL = Sentence(
    "cox_slope_interval",
    "The interval of the Cox calibration slope used a jackknife, with one Newton step after "
    "leaving out {whom} ({@Lipsitz et al. 1994}), and the t distribution with estimated degrees of "
    "freedom ({@Pan and Wall 2002}).",
    detail=True,
)
_WEIGHTED = Sentence(
    "rates_weighted",
    "Rates at a cutoff were weighted for censoring, with score intervals ({@Wilson 1927}) at the "
    "effective sample size.",
)
_CLUSTERED = Sentence(
    "rates_clustered",
    "Where patients had unequal numbers of {#rows}, the intervals of rates at a cutoff used t, "
    "with estimated degrees of freedom ({@Pan and Wall 2002}).",
    detail=True,
)
_COMPARED = Sentence(
    "rates_compared",
    "Those rates were compared by t tests of the paired differences, whose variance, by a rule of "
    "ours, allowed for one more discordant patient than was seen.",
)
_RATIO_INTERVALS = Sentence(
    "rates_likelihood_ratios", "Likelihood ratios had intervals on the log scale.", detail=True
)


def _c_indices(request: Request) -> Findings:
    strata = {name: scored.prediction.strata for name, scored in request.models.items()}
    try:
        result = estimated_concordance(_cohort(request), strata, request.level)
    except FitError:
        return undefined(_C_INDEX())
    stratified = (WITHIN_STRATA,) if any(codes.any() for codes in strata.values()) else ()
    return Findings.joined([Findings.of(result), Findings(methods=stratified, notes=stratified)])


def aucs(request: Request, *, always_by_risk: bool = False) -> Findings:
    """A score of a model with strata leaves out their baseline hazards, so its risks rank."""
    times = tuple(time for time in request.times if _reaches(request, time))
    if not times:
        return Findings()
    risks = {
        (name, time): risk
        for name, scored in request.models.items()
        if always_by_risk or scored.prediction.strata.any()
        # A bare ranking has no risks.
        for time, risk in zip(request.times, scored.prediction.risk.T, strict=False)
        if not np.isnan(risk).any()
    }
    curves = Curves(_cohort(request), times, at_horizon=risks)
    return Findings.of(estimated_curves(curves, request.level))


def _cox_slopes(request: Request) -> Findings:
    """The model's own error holds only if the score is right, which is what is in question."""
    rows = []
    clusters = _cohort(request).clusters
    n_patients = len(np.unique(clusters))
    n_events = len(np.unique(clusters[request.first.outcome.events == 1]))
    for name, scored in request.models.items():
        if fit := slope_regression(scored):
            steps = patient_steps(fit.at, clusters[scored.prediction.informative])[:, 0]
            slope = Uncertain(fit.coefficients[0], steps / fit.scale[0], n_events, n_patients)
            found = slope.with_estimated_df().plain(request.level)
            rows.append({"statistic": COX_SLOPE.name, "model": name} | found)
    interval = _SLOPE_INTERVAL(whom=left_out(n_patients))
    return Findings(tuple(rows), (COX_SLOPE.methods, interval) if rows else ())


def _at_horizon(method: Callable[[Request, float], Findings]) -> IntervalMethod:
    """Give a method its horizon, where that has cases and controls."""

    @wraps(method)
    def checked(request: Request) -> Findings:
        time = request.first.target.time
        assert time is not None
        if not _reaches(request, time):
            return undefined(_AT_TIME(time=time))
        return method(request, time)

    return checked


@_at_horizon
def _calibration(request: Request, time: float) -> Findings:
    risks = request.each("risk")
    return Findings.of(_on_rows(time_calibration, request)(risks, times=time))


@_at_horizon
def _net_benefit(request: Request, time: float) -> Findings:
    risks, parts = request.each("risk"), []
    curve = partial(_on_rows(time_decision_curve, request), risks, times=time)
    if request.thresholds:
        parts.append(replace(Findings.of(curve(thresholds=request.thresholds)), plots={}))
    if len(risks) > 1 and len(request.thresholds) > 1:
        parts.append(Findings(methods=(ONE_FAMILY(method=adjustment_phrase("holm")),)))
    if request.curves:
        whole = Findings.of(curve())
        plot = whole.plots["decision_curve"]
        plot = replace(plot, caption=_CAPTION_AT_TIME(caption=plot.caption, time=time))
        parts.append(replace(whole, rows=(), plots={"decision_curve": plot}))
    return Findings.joined(parts)


@_at_horizon
def _classification(request: Request, time: float) -> Findings:
    cohort = _cohort(request)
    at, counts = cohort.outcome.at(time), cohort.patient_counts(time)
    calls, level = request.each("positive"), request.level
    rows: list[TidyRow] = []
    rates: dict[str, dict[str, Uncertain]] = {rate: {} for rate in _RATES}
    for name, positive in calls.items():
        keys = {"model": name} | cohort.keys(time)
        for rate in _RATES:
            found = Uncertain.of(rate_at(at, rate, positive), cohort.clusters, counts)
            among = rate_weights(rate, at.cases, at.controls, positive)[1] > 0
            rows.append({"statistic": rate} | found.share(level, cohort.clusters[among]) | keys)
            rates[rate][name] = found
        for statistic, called in _LIKELIHOOD_RATIOS.items():
            found = Uncertain.of(likelihood_ratio(at, positive == called), cohort.clusters, counts)
            rows.append({"statistic": statistic} | found.positive(level) | keys)
    methods = [_WEIGHTED()]
    if has_repeats(request.clusters):
        methods.append(_CLUSTERED())
    if len(calls) > 1:
        sizes = {"sensitivity": counts[0], "specificity": counts[1], "accuracy": sum(counts)}
        for rate, patients in sizes.items():
            rows += difference_rows(rate, rates[rate], level, unseen=1 / patients**2)
        methods.append(_COMPARED())
    methods.append(_RATIO_INTERVALS())
    keyed = (row | {"time": time, "term": request.first.term} for row in rows)
    return Findings(tuple(keyed), tuple(methods))


INTERVALS: dict[IntervalMethod, tuple[str, ...]] = {
    _c_indices: ("c_index",),
    aucs: ("auc",),
    _cox_slopes: (COX_SLOPE.name,),
    _calibration: (
        "brier",
        "observed_expected_ratio",
        "calibration_intercept",
        "calibration_slope",
    ),
    _net_benefit: ("net_benefit", "net_benefit_all"),
    _classification: (*_RATES, *_LIKELIHOOD_RATIOS),
}


def _on_rows(statistic: Callable[..., Result], request: Request) -> Callable[..., Result]:
    """A statistic on arrays, given the request's outcomes, patients and level."""
    outcome = request.first.outcome
    options = request.shared | {"competing": outcome.competing_status}
    return partial(statistic, outcome.time, outcome.status, **options)


def _cohort(request: Request) -> Cohort:
    outcome, scores = request.first.outcome, request.each("score")
    return Cohort.of(
        outcome.time, outcome.status, scores, request.clusters, None, outcome.competing_status
    )


def _reaches(request: Request, time: float) -> bool:
    try:
        checked_horizons(request.first.outcome, time)
    except FitError:
        return False
    return True
