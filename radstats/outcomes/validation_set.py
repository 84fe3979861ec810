"""A set of metrics on predictions that are fixed, for one model or several."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from radstats.errors import check_fraction
from radstats.notes import Sentence
from radstats.outcomes import jackknife
from radstats.outcomes.findings import Findings, Request
from radstats.outcomes.metric import Metric, Scored, Target
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.prediction import FrozenCutoff, Prediction

_BEYOND_TRAINING = Sentence(
    "horizon_beyond_training",
    "A model that was followed up for less than {time:time} has no risks to judge there.",
)
_NO_TARGET = Sentence(
    "horizon_no_target", "A cutoff with no time of its own is judged only at times=."
)


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """A model's predictions and the cutoffs behind their ``positive`` columns."""

    prediction: Prediction
    cutoffs: tuple[FrozenCutoff, ...]

    def take(self, rows: np.ndarray) -> "ModelOutput":
        return ModelOutput(self.prediction.take(rows), self.cutoffs)


@dataclass(frozen=True, eq=False)
class ValidationSet:
    """The outcomes of rows that the models did not learn from.

    ``curves`` is false where only the numbers with intervals are wanted, as in a subgroup.
    """

    metrics: MetricSet
    outcome: Any
    clusters: np.ndarray | None
    level: float
    curves: bool = True

    def __post_init__(self) -> None:
        check_fraction("level", self.level)

    def within(self, rows: np.ndarray) -> "ValidationSet":
        """The same questions, for a subgroup."""
        clusters = None if self.clusters is None else self.clusters[rows]
        outcome = self.outcome.take(rows)
        return ValidationSet(self.metrics.with_intervals(), outcome, clusters, self.level, False)

    def performance(self, entries: Mapping[str, ModelOutput | np.ndarray]) -> Findings:
        """Every metric, and each pair's differences. A plain array is only a ranking."""
        models = {name: each for name, each in entries.items() if isinstance(each, ModelOutput)}
        ranked = {
            name: each.prediction if isinstance(each, ModelOutput) else Prediction.of_score(each)
            for name, each in entries.items()
        }
        risks = {name: model.prediction for name, model in models.items()}
        whole = [each for each in self.metrics.needing("risk") if not each.per_target]
        every = {name: (np.arange(len(each.score)), each) for name, each in risks.items()}
        return Findings.joined(
            [
                Findings(tables=self.metrics.kind.tables(self.outcome, every)),
                self._estimate(self.metrics.needing("score"), self._scored(ranked, Target())),
                self._estimate(whole, self._scored(risks, Target())),
                *(self._of_risks(risks, target) for target in self.metrics.targets),
                *self._of_cutoffs(models),
            ]
        )

    def _of_risks(self, predictions: Mapping[str, Prediction], target: Target) -> Findings:
        scored = self._scored(predictions, target)
        known = {name: at for name, at in scored.items() if not np.isnan(at.risk).any()}
        metrics = [each for each in self.metrics.needing("risk", "threshold") if each.per_target]
        found = self._estimate(metrics, known)
        if len(known) < len(scored):
            found = replace(found, notes=(_BEYOND_TRAINING(time=target.time), *found.notes))
        suffix = self.metrics.suffix(target)
        return replace(found, plots={name + suffix: plot for name, plot in found.plots.items()})

    def _of_cutoffs(self, models: Mapping[str, ModelOutput]) -> Iterator[Findings]:
        """Lone cutoffs meet whatever each was chosen for. Among several, like meets like."""
        several = any(len(model.cutoffs) > 1 for model in models.values())
        matched: dict[tuple[float | None, str | None], dict[str, np.ndarray]] = defaultdict(dict)
        for name, model in models.items():
            for cutoff, positive in zip(model.cutoffs, model.prediction.positive.T, strict=True):
                matched[cutoff.time, cutoff.label if several else None][name] = positive
        for (time, term), calls in matched.items():
            targets = self.metrics.targets_at(time)
            if not targets:
                yield Findings(notes=(_NO_TARGET(),))
            for target in targets:
                scored = self._scored({name: models[name].prediction for name in calls}, target)
                called = {n: replace(at, positive=calls[n], term=term) for n, at in scored.items()}
                yield self._estimate(self.metrics.needing("cutoff"), called)

    def _estimate(self, metrics: list[Metric], models: Mapping[str, Scored]) -> Findings:
        """By the methods of the kind of outcome, and by the jackknife where it has none."""
        if not models:
            return Findings()
        own = self.metrics
        request = Request(
            models,
            self.clusters,
            self.level,
            own.times,
            own.thresholds,
            own.prevalence,
            self.curves,
        )
        names, parts = {metric.name for metric in metrics}, []
        for method, served in own.kind.intervals.items():
            if wanted := names.intersection(served):
                found = method(request)
                rows = (
                    r for r in found.rows if r["statistic"].removesuffix("_difference") in wanted
                )
                parts.append(replace(found, rows=tuple(rows)))
        others = names.difference(*own.kind.intervals.values())
        parts += [self._by_jackknife(each, models) for each in metrics if each.name in others]
        return Findings.joined(parts)

    def _by_jackknife(self, metric: Metric, models: Mapping[str, Scored]) -> Findings:
        questions = [models]
        if metric.needs == "threshold":
            by_model = map(self.metrics.at_thresholds, models.values())
            questions = [dict(zip(models, at, strict=True)) for at in zip(*by_model, strict=True)]
        elif metric.needs == "score" and metric.per_target:
            predictions = {name: at.prediction for name, at in models.items()}
            questions = [self._scored(predictions, target) for target in self.metrics.targets]
        rows = []
        for question in questions:
            asked = question if metric.of_model else dict([next(iter(question.items()))])
            rows += jackknife.jackknife_rows(metric, asked, self.clusters, self.level)
        if not rows:
            return Findings()
        methods = [metric.methods] if metric.methods else []
        if metric.interval:
            methods.append(jackknife.METHODS(statistic=metric.statistic.label))
        if not metric.of_model:
            rows = [row | {"model": None} for row in rows]
        return Findings(tuple(rows), tuple(methods))

    def _scored(self, predictions: Mapping[str, Prediction], target: Target) -> dict[str, Scored]:
        return {
            name: self.metrics.scored(self.outcome, prediction, target)
            for name, prediction in predictions.items()
        }
