"""The intervals, tests and figures of fixed predictions of a yes-or-no outcome."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from radstats.inference.binary.auc import auc, roc_figure, variance_phrase
from radstats.inference.binary.calibration import Calibration, calibration
from radstats.inference.binary.confusion import confusion
from radstats.inference.binary.decision_curve import decision_curve
from radstats.inference.binary.delong import delong
from radstats.inference.binary.mcnemar import mcnemar
from radstats.inference.binary.risk_comparison import brier_row, compare_risks
from radstats.inference.binary.rows import BinaryRows
from radstats.notes import Sentence
from radstats.outcomes.findings import Findings, IntervalMethod, Request, TidyRow, undefined
from radstats.result import Plot
from radstats.stats.ranking import has_both_classes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AUC = Sentence("undefined_auc", "AUC")
_AUC_METHODS = Sentence("auc_methods_brief", "The AUC was estimated with {variance}.")
_CALIBRATION = Sentence("undefined_calibration", "calibration or net benefit")
_CURVES = Sentence(
    "calibration_curves_caption", "Calibration curves, with pointwise {percent:g}% confidence bands"
)


def _aucs(request: Request) -> Findings:
    y, scores = request.first.cases, request.each("score")
    if not has_both_classes(y):
        return undefined(_AUC())
    if len(scores) > 1:
        return Findings.of(delong(y, scores, **request.shared))
    ((name, score),) = scores.items()
    result = auc(y, pd.Series(score, name=name), **request.shared)
    return replace(
        Findings.of(result, model=name),
        methods=(_AUC_METHODS(variance=variance_phrase(result.clustered)),),
        plots={"roc": roc_figure({name: result.curve}, {name: result["auc"].estimate})},
    )


def _calibration(request: Request) -> Findings:
    y, risks = request.first.cases, request.each("risk")
    if not has_both_classes(y):
        data = BinaryRows.of(y, risks, request.clusters, None)
        rows = (brier_row(data, risk, request.level) | {"model": n} for n, risk in risks.items())
        return replace(undefined(_CALIBRATION()), rows=tuple(rows))
    results = {
        name: calibration(y, pd.Series(risk, name=name), **request.shared)
        for name, risk in risks.items()
    }
    parts = []
    for name, result in results.items():
        found = Findings.of(result, model=name)
        without_curve = replace(found, methods=result.methods_without_curve)
        parts.append(found if request.curves else without_curve)
    if len(risks) > 1:
        parts.append(Findings(plots={"calibration": _calibration_curves(results)}))
    return Findings.joined(parts)


def _risk_differences(request: Request) -> Findings:
    y, risks = request.first.cases, request.each("risk")
    if len(risks) == 1 or not has_both_classes(y):
        return Findings()
    paired = compare_risks(y, risks, thresholds=request.thresholds, **_weighted(request))
    return Findings.of(paired, _is_difference)


def _net_benefit(request: Request) -> Findings:
    y, risks = request.first.cases, request.each("risk")
    if not has_both_classes(y):
        return Findings()
    parts = []
    if request.thresholds:
        tabled = decision_curve(y, risks, thresholds=request.thresholds, **_weighted(request))
        parts.append(replace(Findings.of(tabled), plots={}))
    if request.curves:
        parts.append(replace(Findings.of(decision_curve(y, risks, **_weighted(request))), rows=()))
    return Findings.joined(parts)


def _classification(request: Request) -> Findings:
    y, calls, term = request.first.cases, request.each("positive"), request.first.term
    parts = [
        Findings.of(confusion(y, positive, **_weighted(request)), model=name, term=term)
        for name, positive in calls.items()
    ]
    if len(calls) > 1:
        parts.append(Findings.of(mcnemar(y, calls, **request.shared), _is_difference, term=term))
    return Findings.joined(parts)


INTERVALS: dict[IntervalMethod, tuple[str, ...]] = {
    _aucs: ("auc",),
    _calibration: (
        "calibration_intercept",
        "calibration_slope",
        "observed_expected_ratio",
        "brier",
        "ici",
        "e90",
        "emax",
    ),
    _risk_differences: ("brier", "net_benefit"),
    _net_benefit: ("net_benefit", "net_benefit_all"),
    _classification: (
        "sensitivity",
        "specificity",
        "ppv",
        "npv",
        "accuracy",
        "positive_likelihood_ratio",
        "negative_likelihood_ratio",
    ),
}


def _weighted(request: Request) -> dict[str, Any]:
    return request.shared | {"prevalence": request.prevalence}


def _is_difference(row: TidyRow) -> bool:
    return row["statistic"].endswith("_difference")


def _calibration_curves(results: Mapping[str, Calibration]) -> Plot:
    def draw() -> "Figure":
        from radstats.figures.calibration import calibration_plot

        curves = {name: result.curve.to_numpy().T for name, result in results.items()}
        return calibration_plot(
            {name: (curve[0], curve[1]) for name, curve in curves.items()},
            bands={name: curve[2:] for name, curve in curves.items()},
            risks={name: result.risks for name, result in results.items()},
        )

    level = next(iter(results.values())).level
    return Plot(_CURVES(percent=100 * level), draw)
