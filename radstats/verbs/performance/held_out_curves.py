"""ROC, calibration and decision curves of one cohort, from the predictions of its refits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from radstats.data.sample import Sample
from radstats.inference.binary.decision_curve import DEFAULT_THRESHOLDS as CURVE_THRESHOLDS
from radstats.notes import Sentence
from radstats.outcomes.metric import Metric, Scored, Target
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.metrics import NET_BENEFIT, NET_BENEFIT_ALL
from radstats.outcomes.prediction import Prediction
from radstats.resampling.one_scale import Map, by_moments, by_quantiles, rescaled
from radstats.resampling.replay import Refit
from radstats.result import Plot
from radstats.stats.calibration_curve import smooth_curve
from radstats.stats.survival.discrimination import roc_points
from radstats.tables.cells import Cell, Text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Curve = tuple[np.ndarray, np.ndarray]

_AT_TIME = Sentence("target_time", " at {time:time}")
_FOR_CLASS = Sentence("target_class", " for {level}")


@dataclass(frozen=True, eq=False)
class RowPredictions:
    """Predictions for some ``rows`` of a sample: by one fit, or by ``refits`` of a ``model``."""

    rows: np.ndarray
    prediction: Prediction
    model: Prediction | None = None
    refits: Sequence[Refit] = ()

    @classmethod
    def held_out(cls, model: Refit, refits: Sequence[Refit]) -> "RowPredictions":
        """A row's scores stay apart: their mean is that of an ensemble, which is less extreme."""
        own = Prediction.joined([refit.prediction.take(refit.split.test) for refit in refits])
        rows = np.concatenate([refit.split.test for refit in refits])
        return cls(rows, own, model.prediction, refits)

    def on_one_scale(self, metrics: MetricSet, how: Map) -> Prediction:
        """That of the model which the refits stand in for."""
        if self.model is None:
            return self.prediction
        return Prediction.joined(
            [
                rescaled(metrics.kind, each.prediction, self.model, each.split.train, how).take(
                    each.split.test
                )
                for each in self.refits
            ]
        )

    def roc(self, metrics: MetricSet, sample: Sample) -> Curve | None:
        """For the last target: the false positive rates and sensitivities.

        The mean of the folds' own curves would be a staircase that starts far too high.
        """
        if not (metrics.targets and len(self.rows)):
            return None
        outcome, scores = sample.outcome.take(self.rows), self.on_one_scale(metrics, by_quantiles)
        at = metrics.scored(outcome, scores, metrics.targets[-1])
        if not (at.cases.any() and at.controls.any()):
            return None
        points = roc_points(at.cases, at.controls, at.score)
        return 1 - points.specificity, points.sensitivity

    def with_risks(
        self, metrics: MetricSet, sample: Sample, target: Target
    ) -> tuple[np.ndarray, Scored] | None:
        """The rows that have a risk of the target, and their predictions."""
        known = ~np.isnan(metrics.kind.predicted(self.prediction, target)[1])
        if not known.any():
            return None
        return self.rows[known], self._scored(metrics, sample, target, known)

    def _scored(
        self, metrics: MetricSet, sample: Sample, target: Target, part: np.ndarray
    ) -> Scored:
        outcome = sample.outcome.take(self.rows[part])
        return metrics.scored(outcome, self.prediction.take(part), target)


def risk_plots(
    metrics: MetricSet, sample: Sample, by_name: Mapping[str, RowPredictions], whose: Cell
) -> dict[str, Plot]:
    """Calibration and decision curves for each target. ``whose`` ends their captions.

    There are no bands, since a row that is held out again is no new evidence.
    """
    plots = {}
    figures = {
        "calibration": ("Calibration curves", _calibration_figure),
        "decision_curve": ("Decision curves", _decision_figure),
    }
    for target in metrics.targets:
        for name, (title, figure) in figures.items():
            draw = partial(figure, metrics, sample, target, by_name)
            caption = Text("{}{}{}", title, at_target(target), whose)
            plots[name + metrics.suffix(target)] = Plot(caption, draw)
    return plots


def roc_questions(metrics: MetricSet) -> dict[str, MetricSet]:
    """By the name of its figure: a set for each class, or else one for the last horizon."""
    classes = [target for target in metrics.targets if target.level is not None]
    each = {"roc" + metrics.suffix(own): replace(metrics, targets=(own,)) for own in classes}
    return each or {"roc": metrics}


def at_target(target: Target) -> str:
    """The words that place a figure at its horizon, or in its class."""
    if target.time is not None:
        return _AT_TIME(time=target.time)
    return "" if target.level is None else _FOR_CLASS(level=target.level)


def _calibration_figure(
    metrics: MetricSet, sample: Sample, target: Target, by_name: Mapping[str, RowPredictions]
) -> "Figure":
    from radstats.figures.calibration import calibration_plot

    cases, controls = (
        len(np.unique(sample.clusters[side > 0]))
        for side in metrics.kind.status(sample.outcome, target)
    )
    curves, risks = {}, {}
    for name, each in by_name.items():
        own = replace(each, prediction=each.on_one_scale(metrics, by_moments))
        if found := own.with_risks(metrics, sample, target):
            rows, at = found
            grid, observed = smooth_curve(at.cases, at.controls, at.risk, (cases, controls))
            # Short of the tails, where a few rows recur many times.
            shown = np.unique(grid.clip(*np.quantile(at.risk, [0.01, 0.99])))
            curves[name] = shown, np.interp(shown, grid, observed)
            risks[name] = at.risk[np.unique(rows, return_index=True)[1]]
    return calibration_plot(curves, risks=risks)


def _decision_figure(
    metrics: MetricSet, sample: Sample, target: Target, by_name: Mapping[str, RowPredictions]
) -> "Figure":
    from radstats.figures.decision_curve import decision_curve_plot

    def curve(metric: Metric, at: Scored) -> np.ndarray:
        along = replace(metrics, thresholds=CURVE_THRESHOLDS).at_thresholds(at)
        return np.array([metric.value(each) for each in along])

    curves = {
        name: curve(NET_BENEFIT, found[1])
        for name, each in by_name.items()
        if (found := each.with_risks(metrics, sample, target))
    }
    everyone = metrics.scored(sample.outcome, Prediction.of_score(np.zeros(len(sample))), target)
    treat_all = curve(NET_BENEFIT_ALL, everyone)
    return decision_curve_plot(np.array(CURVE_THRESHOLDS), curves, treat_all)
