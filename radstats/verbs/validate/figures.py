"""The figures of ``validate``."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.metrics import AUC
from radstats.result import Plot
from radstats.tables.cells import Text
from radstats.verbs.performance.held_out_curves import (
    Curve,
    at_target,
    risk_plots,
    roc_questions,
)
from radstats.verbs.validate.validated import METHOD_LABELS, Validated

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def validation_plots(result: Validated) -> dict[str, Plot]:
    held_out = "cross-validation folds" if result.fold_plan else "out-of-bag samples"
    horizon, plots = result._at_risk_time(), {}
    if len(result.metrics.times) > 1:
        percent = f"{100 * result.level:g}"
        caption = Text("AUC(t): apparent, and corrected with pointwise {}% CIs", percent)
        plots["auc"] = Plot(caption, partial(_draw_auc, result))
    sample = result.fit._require_training("validate").sample
    for name, metrics in roc_questions(result.metrics).items():
        if roc := result.apparent_predictions.roc(metrics, sample):
            target = at_target(metrics.targets[-1])
            caption = Text(
                "ROC curves{}: apparent, and of the pooled scores from the {}", target, held_out
            )
            plots[name] = Plot(caption, partial(_draw_roc, result, metrics, roc))
    risks = {"Apparent": result.apparent_predictions, "Held out": result.held_out_predictions}
    whose = f": apparent, and of the pooled risks from the {held_out}"
    plots |= risk_plots(result.metrics, sample, risks, whose)
    if result._selects():
        caption = Text("How often each feature reached the final fit, in {}", result._varied())
        plots["selection"] = Plot(caption, partial(_draw_selection, result))
    caption = Text("How far each predicted risk{} moved in {}", horizon, result._varied())
    return {
        **plots,
        **result.breakdown.plots,
        "instability": Plot(caption, partial(_draw_instability, result)),
    }


def _draw_roc(result: Validated, metrics: MetricSet, apparent: Curve) -> "Figure":
    from radstats.figures.roc import roc_plot

    sample = result.fit._require_training("validate").sample
    held_out = result.held_out_predictions.roc(metrics, sample)
    return roc_plot({"Apparent": apparent} | ({"Held out": held_out} if held_out else {}))


def _draw_auc(result: Validated) -> "Figure":
    from radstats.figures.time_auc import AucCurve, time_auc_plot

    times, curves = np.array(result.metrics.times), {}
    for name in result.method_names:
        found = [result.get(AUC.name, time=time, method=name) for time in result.metrics.times]
        parts = np.array([[row.estimate, row.lower, row.upper, row.apparent] for row in found])
        curves[METHOD_LABELS[name]] = AucCurve(times, *parts.T[:3])
    curves["Apparent"] = AucCurve(times, *[parts[:, 3]] * 3)
    return time_auc_plot(curves, time_label=f"Time ({result.fit._layout.response.time})")


def _draw_selection(result: Validated) -> "Figure":
    from radstats.figures.selection import selection_frequency_plot

    rows = result._rows_of("selection_frequency")
    return selection_frequency_plot(list(rows["term"]), rows["estimate"])


def _draw_instability(result: Validated) -> "Figure":
    from radstats.figures.instability import instability_plot

    spread = result.instability
    return instability_plot(spread.apparent, spread.lower, spread.upper)
