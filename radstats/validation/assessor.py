"""What the verbs ask of fixed predictions, whatever the kind of outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np

from radstats.data.outcome import Binary, Survival
from radstats.errors import FitError
from radstats.inference.metrics import Prediction
from radstats.result import Plot, Result

DEFAULT_THRESHOLDS = (0.1, 0.2, 0.5)

Kind = TypeVar("Kind", Binary, Survival)
TidyRow = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Findings:
    """Tidy rows, each with its ``model``, and the words and figures that go with them."""

    rows: tuple[TidyRow, ...] = ()
    methods: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()
    plots: Mapping[str, Plot] = field(default_factory=dict)

    @classmethod
    def of(
        cls, result: Result, keep: Callable[[TidyRow], bool] = lambda row: True, **keys: Any
    ) -> "Findings":
        """From a statistic on arrays. Its first note counts the rows, which the verb does too."""
        rows: list[Any] = result.estimates.to_dict("records")
        return cls(
            tuple(row | keys for row in rows if keep(row)),
            (result.methods(),),
            result.notes[1:],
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
        return cls(rows, plots=plots, **words)


@dataclass(frozen=True, eq=False)
class Calls:
    """Which rows each model calls positive at a cutoff. ``term`` names one cutoff of several."""

    positive: Mapping[str, np.ndarray]
    time: float | None = None
    term: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Assessor(ABC, Generic[Kind]):
    """The outcomes of some rows. Given several models, it adds each pair's differences.

    ``curves`` is false where only the numbers are wanted, as in a subgroup.
    """

    outcome: Kind
    clusters: np.ndarray | None
    level: float
    times: tuple[float, ...] = ()
    thresholds: tuple[float, ...] = ()
    prevalence: float | None = None
    curves: bool = True

    @abstractmethod
    def ranking(self, scores: Mapping[str, np.ndarray]) -> Findings:
        """Discrimination, which any score has."""

    @abstractmethod
    def risks(self, predictions: Mapping[str, Prediction]) -> Findings:
        """Calibration, the Brier score and net benefit."""

    @abstractmethod
    def classification(self, calls: Calls) -> Findings:
        """Sensitivity, specificity and what follows from them."""

    def within(self, rows: np.ndarray) -> Self:
        """The same questions, for a subgroup."""
        clusters = None if self.clusters is None else self.clusters[rows]
        return replace(self, outcome=self.outcome.take(rows), clusters=clusters, curves=False)

    @property
    def shared(self) -> dict[str, Any]:
        """The options that every statistic on arrays takes."""
        return {"cluster": self.clusters, "level": self.level}


def if_defined(what: str, find: Callable[[], Findings]) -> Findings:
    """Rows that leave a statistic undefined are a result, and a note says so."""
    try:
        return find()
    except FitError:
        return Findings(notes=(f"There is no {what}, for lack of events or of non-events.",))
