"""The intervals of fixed predictions of classes: those of a yes-or-no outcome, class by class."""

from dataclasses import replace
from functools import partial

import numpy as np

from radstats.data.classes import Classes
from radstats.notes import LABELLED, QUESTION, Sentence, ask
from radstats.outcomes.binary import intervals as binary
from radstats.outcomes.classes.metrics import OF_CLASSES
from radstats.outcomes.findings import Findings, IntervalMethod, Request
from radstats.outcomes.jackknife import jackknife_rows
from radstats.outcomes.metric import Metric, Target
from radstats.stats.survival.censoring import Horizon
from radstats.tables.cells import Name, Text

_AGAINST_REST = Sentence("classes_against_rest", "{label} against the rest")
_JACKKNIFED = Sentence(
    "classes_jackknifed",
    "Measures of pairs of classes, and of all together, had intervals by a jackknife of patients.",
    detail=True,
)


def each_class(outcome: Classes) -> tuple[Target, ...]:
    return tuple(Target(level=label, column=k) for k, label in enumerate(outcome.labels))


def status(outcome: Classes, target: Target) -> tuple[np.ndarray, np.ndarray]:
    cases = outcome.events if target.column is None else 1.0 * (outcome.codes == target.column)
    return cases, 1 - cases if target.rival is None else 1.0 * (outcome.codes == target.rival)


def _asked(request: Request, target: Target) -> Request:
    """The same models and rows, of one class or one pair."""

    def weigh(outcome: Classes) -> Horizon:
        return Horizon(*status(outcome, target))

    models, weighed = {}, weigh(request.first.outcome)
    for name, at in request.models.items():
        risk = at.prediction.risk[:, target.column]
        models[name] = replace(
            at, target=target, weigh=weigh, weighed=weighed, score=risk, risk=risk
        )
    return replace(request, models=models)


def _of_one_class(method: IntervalMethod, request: Request) -> Findings:
    """What a binary method finds, with the class named in its rows, remarks and figures."""
    label, found = request.first.target.level, method(request)
    about = _AGAINST_REST(label=label)

    def labelled(remark: str) -> str:
        for asked in QUESTION.among([remark]):
            finding = LABELLED(label=about, text=asked.values["finding"])
            return ask(finding, asked.values["question"])
        return LABELLED(label=about, text=remark)

    return replace(
        found,
        rows=tuple(row | {"level": label} for row in found.rows),
        notes=tuple(map(labelled, found.notes)),
        concerns=tuple(map(labelled, found.concerns)),
        plots={
            name: replace(
                plot, caption=Text("{} against the rest. {}", Name(str(label)), plot.caption)
            )
            for name, plot in found.plots.items()
        },
    )


def _of_every_class(method: IntervalMethod, request: Request) -> Findings:
    """Rankings are asked for once, and risks class by class."""
    parts = []
    for target in each_class(request.first.outcome):
        found = _of_one_class(method, _asked(request, target))
        plots = {f"{name}_{target.level}": plot for name, plot in found.plots.items()}
        parts.append(replace(found, plots=plots))
    return Findings.joined(parts)


def _jackknifed(metric: Metric, request: Request) -> Findings:
    """The jackknife sees little variation in a model that is perfect, or that calls one class."""
    questions = [request]
    if metric.targets:
        questions = [_asked(request, target) for target in metric.targets(request.first.outcome)]
    rows = []
    for models in (question.models for question in questions):
        for row in jackknife_rows(metric, models, request.clusters, request.level):
            if metric.narrowest and row["statistic"] == metric.name and "se" in row:
                least, most = metric.narrowest(models[row["model"]], row["estimate"], request.level)
                if not row["upper"] - row["lower"] >= most - least:
                    limits = np.fmin(row["lower"], least), np.fmax(row["upper"], most)
                    row["lower"], row["upper"] = np.clip(limits, *metric.statistic.range)
            rows.append(row)
    return Findings(tuple(rows), tuple(filter(None, [metric.methods, _JACKKNIFED()])))


INTERVALS: dict[IntervalMethod, tuple[str, ...]] = {
    **{partial(_jackknifed, metric): (metric.name,) for metric in OF_CLASSES},
    **{
        partial(_of_every_class if "auc" in served else _of_one_class, method): served
        for method, served in binary.INTERVALS.items()
    },
}
