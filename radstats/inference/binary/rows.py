"""The complete rows behind a statistic of a yes-or-no outcome, and what results say about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radstats.data.arrays import Aligned, align
from radstats.data.columns import as_numbers
from radstats.data.outcome import EventCoding
from radstats.errors import DataError, FitError, OptionError, check_fraction, listed
from radstats.notes import Note, Sentence
from radstats.result import Source
from radstats.stats.clusters import has_repeats
from radstats.stats.ranking import class_counts
from radstats.stats.survival.uncertainty import satterthwaite_df
from radstats.stats.wald import deviations

# One model's predictions, or those of several by name.
Predictions: TypeAlias = ArrayLike | Mapping[str, ArrayLike] | pd.DataFrame

EVENT_COUNT = Sentence("event_count", "The event is {event}: {events} of {rows} {#rows}.")
EVENT_COUNT_IN_CLUSTERS = Sentence(
    "event_count_in_clusters",
    "The event is {event}: {events} of {rows} {#rows} in {clusters} clusters.",
)


@dataclass(frozen=True, eq=False)
class BinaryRows:
    """``y`` is 1.0 or 0.0. ``clusters`` is None unless some patient has several rows."""

    y: np.ndarray
    predictions: Mapping[str, pd.Series]
    clusters: np.ndarray | None
    coding: EventCoding
    notes: tuple[str, ...]
    source: Source

    @classmethod
    def of(
        cls,
        y: ArrayLike,
        predictions: Mapping[str, ArrayLike],
        cluster: ArrayLike | None,
        event: object,
    ) -> "BinaryRows":
        """Line up the inputs and keep the rows that all of them have."""
        aligned, columns = align_predictions({"y": y}, predictions, cluster)
        events, coding = aligned.events("y", event)
        clusters = aligned.clusters()
        if not has_repeats(clusters):
            clusters = None
        notes = event_note(coding, events, clusters), *aligned.notes
        return cls(events, columns, clusters, coding, notes, aligned.source)

    def scores(self, name: str) -> np.ndarray:
        return as_numbers(self.predictions[name])

    def ranking(self, name: str) -> np.ndarray:
        """Scores whose order alone matters. Ordered categories count from 1, unless they rise as
        numbers already.
        """
        values = self.predictions[name]
        if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
            levels = values.cat.categories
            if not (pd.api.types.is_numeric_dtype(levels) and levels.is_monotonic_increasing):
                return values.cat.codes.to_numpy(dtype=float) + 1
        return self.scores(name)

    def risks(self, name: str) -> np.ndarray:
        """Predicted probabilities; anything outside 0 to 1 is refused."""
        risks = self.scores(name)
        outside = (risks < 0) | (risks > 1)
        if outside.any():
            raise DataError(
                f"{name!r} must hold risks from 0 to 1, and does not in rows "
                f"{listed(self.predictions[name].index[outside])}. Give predicted probabilities, "
                "not percentages or log odds."
            )
        return risks

    def calls(self, name: str, cutoff: float | None = None) -> np.ndarray:
        """Where a model calls the event: its predicted class, or a score of ``cutoff`` or more."""
        if cutoff is not None:
            if not isinstance(cutoff, int | float | np.number) or np.isnan(cutoff):
                raise OptionError(f"cutoff={cutoff!r} must be a number.")
            return self.scores(name) >= cutoff
        values, coding = self.predictions[name], self.coding
        are_flags = pd.api.types.infer_dtype(values) == "boolean"
        if are_flags and coding.event != 0:
            return values.to_numpy(dtype=bool)
        if are_flags and coding.event is not False:
            raise DataError(
                f"{name!r} holds True and False while the event is 0, so True could mean either "
                "class. Give the predicted classes as 0 and 1, coded as the outcome is."
            )
        is_event = values.isin([coding.event]).to_numpy()
        strange = values[~is_event & ~values.isin([coding.other]).to_numpy()].unique()
        if len(strange) > (coding.other is None):
            raise DataError(
                f"{name!r} must hold predicted classes, coded as the outcome is or as True for "
                f"{coding}, but has {listed(strange)}. Turn it into classes first, as in "
                "score >= 0.5."
            )
        return is_event

    def require_both_classes(self, purpose: str) -> None:
        if not 0 < self.y.sum() < len(self.y):
            raise FitError(
                f"{purpose} needs events and non-events, but {'every' if self.y[0] else 'no'} "
                f"row has {self.coding}. Check event=, or use rows with both outcomes."
            )

    @property
    def counts(self) -> tuple[int, int]:
        """Independent units with an event, and with a non-event."""
        return class_counts(self.y, self.clusters)

    def error_of(self, influence: np.ndarray) -> tuple[float, float]:
        """The standard error that follows from each row's influence, and its degrees of freedom."""
        by_patient = deviations(influence, self.clusters)
        return float(np.linalg.norm(by_patient)), satterthwaite_df(by_patient)

    def shared_fields(self, *notes: str) -> dict[str, Any]:
        """The fields of a ``BinaryResult`` that come from its rows, with further notes."""
        return {
            "notes": (*self.notes, *notes),
            "source": self.source,
            "counts": self.counts,
            "clustered": self.clusters is not None,
        }


def align_predictions(
    outcome: Mapping[str, ArrayLike],
    predictions: Mapping[str, ArrayLike],
    cluster: ArrayLike | None,
) -> tuple[Aligned, dict[str, pd.Series]]:
    """The rows that every input has, and each model's predictions for them."""
    # A model may be called "y", "time" or "cluster" too.
    keys = {name: f"{name} " if name in (*outcome, "cluster") else name for name in predictions}
    required = {**outcome, **{key: predictions[name] for name, key in keys.items()}}
    for name, values in required.items():
        if values is None:
            raise DataError(f"{name} is None. Give an array or Series with one value per row.")
    aligned = align({**required, "cluster": cluster})
    return aligned, {name: aligned.columns[key] for name, key in keys.items()}


def event_note(coding: EventCoding, events: np.ndarray, clusters: np.ndarray | None) -> Note:
    counts = {"event": coding.phrase(), "events": int(events.sum()), "rows": len(events)}
    if clusters is None:
        return EVENT_COUNT(**counts)
    return EVENT_COUNT_IN_CLUSTERS(**counts, clusters=clusters.max() + 1)


def named(predictions: Predictions, default: str) -> dict[str, ArrayLike]:
    """Predictions by model name. A lone Series keeps its own name."""
    if not isinstance(predictions, Mapping | pd.DataFrame):
        return {name_of(predictions, default): predictions}
    by_name = {str(name): values for name, values in predictions.items()}
    if not by_name or len(by_name) < len(predictions.keys()):
        raise DataError("Give at least one model, and each a name of its own.")
    return by_name


def rivals(a: Predictions, b: ArrayLike | None) -> dict[str, ArrayLike]:
    """The models of a comparison, given as ``a`` and ``b`` or all by name in ``a``."""
    if isinstance(a, Mapping | pd.DataFrame) == (b is None):
        if b is None and len(by_name := named(a, "a")) > 1:
            return by_name
        if b is not None:
            names = name_of(a, "a"), name_of(b, "b")
            first, second = names if names[0] != names[1] else "ab"
            return {first: a, second: b}  # type: ignore[dict-item]
    raise OptionError(
        "A comparison takes two sets of predictions, a and b, or one dict of two or more by name."
    )


def name_of(values: object, default: str) -> str:
    return (
        str(values.name) if isinstance(values, pd.Series) and values.name is not None else default
    )


def check_prevalence(prevalence: float | None) -> None:
    if prevalence is not None:
        check_fraction("prevalence", prevalence)


def risk_thresholds(thresholds: float | Sequence[float] | np.ndarray) -> list[float]:
    """Distinct thresholds between 0 and 1, in ascending order."""
    values = np.ravel(thresholds).tolist()
    for value in values:
        check_fraction("thresholds", value)
    # Rounded, so that a value from np.arange can be looked up as it is written.
    return sorted({round(value, 12) for value in values})
