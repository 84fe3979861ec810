"""The one engine that scores predictions: which metrics apply, at which keys, and their values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from radstats.errors import OptionError, spelled
from radstats.inference.binary.rows import check_prevalence, risk_thresholds
from radstats.outcomes.kind import OutcomeKind, Times
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.metric import Key, Limits, Metric, Scored, Target, Values
from radstats.outcomes.prediction import FrozenCutoff, Prediction

DEFAULT_THRESHOLDS = (0.1, 0.2, 0.5)


@dataclass(frozen=True)
class MetricSet:
    """The metrics of one study. One that some rows leave undefined is NaN there.

    ``times`` are the horizons that are scored, and ``risk_times`` those to ask the models about.
    """

    kind: OutcomeKind[Any]
    metrics: tuple[Metric, ...]
    targets: tuple[Target, ...]
    times: tuple[float, ...]
    risk_times: tuple[float, ...]
    cutoffs: tuple[FrozenCutoff, ...]
    thresholds: tuple[float, ...]
    prevalence: float | None

    @classmethod
    def of(
        cls,
        outcome: object,
        times: Times = None,
        cutoffs: Iterable[FrozenCutoff] = (),
        thresholds: float | Sequence[float] = (),
        prevalence: float | None = None,
    ) -> "MetricSet":
        """Check a caller's options against the outcome, and take the metrics of its kind."""
        kind, cutoffs = kind_of(outcome), tuple(cutoffs)
        check_prevalence(prevalence)
        if prevalence is not None and not kind.takes_prevalence:
            raise OptionError(
                f"{spelled('prevalence')} needs a binary outcome, and this is {kind.described}."
            )
        horizons = kind.horizons(outcome, times, cutoffs)
        return cls(
            kind,
            kind.metrics(),
            kind.targets(outcome, horizons),
            horizons,
            kind.risk_times(outcome, horizons),
            cutoffs,
            tuple(risk_thresholds(thresholds)),
            prevalence,
        )

    def __getitem__(self, statistic: str) -> Metric:
        return {metric.name: metric for metric in self.metrics}[statistic]

    def only(self, metrics: Iterable[Metric]) -> "MetricSet":
        return replace(self, metrics=tuple(metrics))

    def per_fold(self) -> "MetricSet":
        """Those that rank rows, and so need every score to come from one fit."""
        return self.only(metric for metric in self.metrics if metric.per_fold)

    def pooled(self) -> "MetricSet":
        """Those that judge each row alone, and so may pool the folds."""
        return self.only(metric for metric in self.metrics if not metric.per_fold)

    def with_intervals(self) -> "MetricSet":
        return self.only(metric for metric in self.metrics if metric.interval)

    def values(self, outcome: object, prediction: Prediction) -> Values:
        return {
            at.key(metric.name): np.nan if _lacks_risks(metric, at) else metric.value(at)
            for metric, at in self.each(outcome, prediction)
        }

    def influences(self, outcome: object, prediction: Prediction) -> dict[Key, np.ndarray]:
        """Each row's influence on those metrics that declare one."""
        return {
            at.key(metric.name): metric.linearised(at).influence
            for metric, at in self.each(outcome, prediction)
            if metric.linearised and not _lacks_risks(metric, at)
        }

    def null_values(self, outcome: object, prediction: Prediction) -> Values:
        """What these predictions would score against unrelated outcomes, where that is known."""
        return {
            at.key(metric.name): metric.null(at) if callable(metric.null) else metric.null
            for metric, at in self.each(outcome, prediction)
            if metric.null is not None
        }

    def narrowest(
        self, outcome: object, prediction: Prediction, estimates: Values, level: float
    ) -> dict[Key, Limits]:
        """The intervals that the counts alone imply, around those estimates that have one."""
        return {
            key: metric.narrowest(at, estimates[key], level)
            for metric, at in self.each(outcome, prediction)
            if np.isfinite(estimates.get(key := at.key(metric.name), np.nan))
            and metric.narrowest
            and (all(at.sizes) or not metric.per_target or metric.needs == "cutoff")
        }

    def methods(self) -> list[str]:
        """Sentences on the metrics that these horizons, thresholds and cutoffs allow."""
        allowed = {"threshold": self.thresholds, "cutoff": self.cutoffs}
        sentences = [
            metric.methods
            for metric in self.metrics
            if allowed.get(metric.needs, True) and (self.targets or not metric.per_target)
        ]
        return list(dict.fromkeys(filter(None, sentences)))

    def each(self, outcome: object, prediction: Prediction) -> Iterator[tuple[Metric, Scored]]:
        """Every metric with everything that it is computed from, in the order of the results."""
        at_target: dict[Target, Scored] = {}

        def at(target: Target) -> Scored:
            if target not in at_target:
                at_target[target] = self.scored(outcome, prediction, target)
            return at_target[target]

        for metric, target in self._of_scores_and_risks:
            for each in metric.targets(outcome) if metric.targets else [target]:
                yield metric, at(each)
        if metrics := self.needing("threshold"):
            for target in self.targets:
                for treated in self.at_thresholds(at(target)):
                    yield from ((metric, treated) for metric in metrics)
        if metrics := self.needing("cutoff"):
            for cutoff, positive in zip(self.cutoffs, prediction.positive.T, strict=True):
                term = cutoff.label if len(self.cutoffs) > 1 else None
                for target in self.targets_at(cutoff.time):
                    called = at(target).calling(positive, term=term)
                    yield from ((metric, called) for metric in metrics)

    @cached_property
    def _of_scores_and_risks(self) -> list[tuple[Metric, Target]]:
        return [
            (metric, target or Target())
            for needs in ("score", "risk")
            for target in (None, *self.targets)
            for metric in self.needing(needs)
            if metric.per_target == (target is not None)
        ]

    def scored(self, outcome: object, prediction: Prediction, target: Target) -> Scored:
        """The predictions of one target, with no row positive as yet."""
        weigh = partial(self.kind.weigh, target=target)
        score, risk = self.kind.predicted(prediction, target)
        nobody = np.zeros(len(score), dtype=bool)
        return Scored(outcome, prediction, target, weigh, weigh(outcome), score, risk, nobody)

    def at_thresholds(self, at: Scored) -> list[Scored]:
        return [at.calling(at.risk >= t, threshold=t) for t in self.thresholds]

    def targets_at(self, time: float | None) -> tuple[Target, ...]:
        """A cutoff is judged at its own time or, if it has none, on every target."""
        return self.targets if time is None else (Target(time),)

    def needing(self, *needs: str) -> list[Metric]:
        return [metric for metric in self.metrics if metric.needs in needs]

    def suffix(self, target: Target) -> str:
        """What tells the figures of one target from those of the others."""
        if len(self.targets) == 1:
            return ""
        return f"_{target.level}" if target.time is None else f"_{target.time:g}"


def _lacks_risks(metric: Metric, at: Scored) -> bool:
    return metric.per_target and metric.needs in ("risk", "threshold") and at.lacks_risks
