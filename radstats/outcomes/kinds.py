"""Every kind of outcome, and the way to one from a response or from an outcome's arrays."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from radstats.data.competing import status_coding
from radstats.data.formula.parse import ResolvedFormula
from radstats.data.layout import Response
from radstats.errors import FormulaError, OptionError, RadstatsError
from radstats.outcomes.binary.kind import BINARY
from radstats.outcomes.classes.kind import CLASSES, ORDERED
from radstats.outcomes.competing.kind import COMPETING
from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.metric import METRICS, Metric
from radstats.outcomes.survival.kind import SURVIVAL, SurvivalKind

KINDS: list[OutcomeKind[Any]] = [BINARY, SURVIVAL, COMPETING, CLASSES, ORDERED]


def kind_of(outcome: object) -> OutcomeKind[Any]:
    """The kind of a ``Response``, or of the arrays that it reads. No kind is a fallback."""
    for kind in KINDS:
        if kind.owns(outcome) if isinstance(outcome, Response) else type(outcome) is kind.arrays:
            return kind
    raise TypeError(f"{type(outcome).__name__} is of no kind of outcome that KINDS lists.")


def response_of(
    formula: ResolvedFormula, data: pd.DataFrame, event: object, competing: object = None
) -> Response:
    """The outcome on the left of a formula, as read by the last of ``KINDS`` to claim it."""
    if formula.outcome is None:
        raise FormulaError("The formula needs an outcome on the left of ~.")
    if competing is not None:
        if formula.time is None:
            raise OptionError(
                "competing= needs a Surv(time, status) outcome, and this has no time."
            )
        return Response(status_coding(data[formula.outcome], event, competing), formula.time)
    kind = next(kind for kind in reversed(KINDS) if kind.claims(formula, data))
    return kind.response(formula, data, event)


def require_kind(
    who: str,
    serves: Collection[OutcomeKind[Any]],
    outcome: object,
    remedy: str = "",
    error: type[RadstatsError] = OptionError,
) -> None:
    """Refuse, by name, a kind of outcome that a step, model or verb does not serve."""
    kind = kind_of(outcome)
    if kind not in serves:
        needed = " or ".join(each.described for each in serves)
        raise error(f"{who} needs {needed}, and this is {kind.described}. {remedy}".strip())


def follow_up_kind(who: str, outcome: object, remedy: str = "") -> SurvivalKind:
    """The kind of an outcome that has curves of risk over time. Any other is refused by name."""
    kind = kind_of(outcome)
    if not isinstance(kind, SurvivalKind):
        raise OptionError(
            f"{who} needs {SURVIVAL.described}, and this is {kind.described}. {remedy}".strip()
        )
    return kind


def metric_named(statistic: str) -> Metric | None:
    """The metric, of whichever kind of outcome, behind a statistic or its difference."""
    return METRICS.get(statistic.removesuffix("_difference"))


def chance_level(statistic: str) -> float | None:
    """What a useless score gets, if the statistic measures discrimination."""
    metric = metric_named(statistic)
    return metric.chance if metric else None
