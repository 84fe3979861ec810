"""What an interval method is asked about fixed predictions, and what it answers."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from radstats.inference.binary.rows import EVENT_COUNT, EVENT_COUNT_IN_CLUSTERS
from radstats.notes import Note, Sentence
from radstats.outcomes.metric import Scored
from radstats.result import Plot, Result, methods_of
from radstats.tables.table import Table

TidyRow = dict[str, Any]

_UNDEFINED = Sentence(
    "undefined_statistic", "There is no {what}, for lack of events or of non-events."
)


@dataclass(frozen=True, eq=False)
class Request:
    """Each model's predictions for the same rows and target, and the caller's options.

    ``curves`` is false where only the numbers are wanted, as in a subgroup.
    """

    models: Mapping[str, Scored]
    clusters: np.ndarray | None
    level: float
    times: tuple[float, ...]
    thresholds: tuple[float, ...]
    prevalence: float | None
    curves: bool

    @property
    def first(self) -> Scored:
        """Any one model, for the outcome and the target that all of them share."""
        return next(iter(self.models.values()))

    @property
    def shared(self) -> dict[str, Any]:
        """The options that every statistic on arrays takes."""
        return {"cluster": self.clusters, "level": self.level}

    def each(self, part: str) -> dict[str, np.ndarray]:
        """Every model's ``"score"``, ``"risk"`` or ``"positive"``."""
        return {name: getattr(scored, part) for name, scored in self.models.items()}


@dataclass(frozen=True, eq=False)
class Findings:
    """Tidy rows, each with its ``model``, and the words and figures that go with them."""

    rows: tuple[TidyRow, ...] = ()
    methods: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()
    plots: Mapping[str, Plot] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)

    @classmethod
    def of(
        cls, result: Result, keep: Callable[[TidyRow], bool] = lambda row: True, **keys: Any
    ) -> "Findings":
        """From a statistic on arrays, without its count of the rows, which the verb gives too."""
        rows: list[Any] = result.estimates.to_dict("records")
        counts = [*EVENT_COUNT.among(result.notes), *EVENT_COUNT_IN_CLUSTERS.among(result.notes)]
        return cls(
            tuple(row | keys for row in rows if keep(row)),
            tuple(methods_of(result)[1]),
            tuple(note for note in result.notes if note not in counts),
            tuple(result.concerns()),
            result.plots(),
        )

    @classmethod
    def joined(cls, parts: Iterable["Findings"]) -> "Findings":
        every = list(parts)
        words = {
            kind: tuple(dict.fromkeys(text for part in every for text in getattr(part, kind)))
            for kind in ("methods", "notes", "concerns")
        }
        rows = tuple(row for part in every for row in part.rows)
        plots = {name: plot for part in every for name, plot in part.plots.items()}
        tables = {name: table for part in every for name, table in part.tables.items()}
        return cls(rows, plots=plots, tables=tables, **words)


# Estimates with their intervals and, given several models, each pair's differences.
IntervalMethod: TypeAlias = Callable[[Request], Findings]


def undefined(what: Note) -> Findings:
    """Rows that leave a statistic undefined are a result, and a note says so."""
    return Findings(notes=(_UNDEFINED(what=what),))
