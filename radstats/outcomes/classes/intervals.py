"""The intervals of fixed predictions of classes: those of a yes-or-no outcome, class by class."""

from dataclasses import replace
from functools import partial

import numpy as np

from radstats.data.classes import Classes
from radstats.notes import LABELLED, QUESTION, Sentence, ask
from radstats.outcomes.binary import intervals as binary
from radstats.outcomes.classes.metrics import PAIRWISE_AUC, pairs
from radstats.outcomes.findings import Findings, IntervalMethod, Request
from radstats.outcomes.jackknife import METHODS, jackknife_rows
from radstats.outcomes.metric import METRICS, Target
from radstats.tables.cells import Name, Text

_AGAINST_REST = Sentence("classes_against_rest", "{label} against the rest")


def each_class(outcome: Classes) -> tuple[Target, ...]:
    return tuple(Target(level=label, column=k) for k, label in enumerate(outcome.labels))


def status(outcome: Classes, target: Target) -> tuple[np.ndarray, np.ndarray]:
    cases = outcome.events if target.column is None else 1.0 * (outcome.codes == target.column)
    return cases, 1 - cases if target.rival is None else 1.0 * (outcome.codes == target.rival)


def _asked(request: Request, target: Target) -> Request:
    """The same models and rows, of one class or one pair."""
    cases, controls = status(request.first.outcome, target)
    shared = {"target": target, "status_of": partial(status, target=target)}
    models = {}
    for name, at in request.models.items():
        risk = at.prediction.risk[:, target.column]
        models[name] = replace(at, cases=cases, controls=controls, score=risk, risk=risk, **shared)  # type: ignore[arg-type]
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


def _of_pairs(request: Request) -> Findings:
    rows = (
        row
        for pair in pairs(request.first.outcome)
        for row in jackknife_rows(
            PAIRWISE_AUC, _asked(request, pair).models, request.clusters, request.level
        )
    )
    return Findings(tuple(rows), (METHODS(statistic=PAIRWISE_AUC.statistic.label),))


INTERVALS: dict[IntervalMethod, tuple[str, ...]] = {
    partial(
        _of_every_class if METRICS[served[0]].needs == "score" else _of_one_class, method
    ): served
    for method, served in binary.INTERVALS.items()
} | {_of_pairs: (PAIRWISE_AUC.name,)}
