"""The arrays of an outcome, and how a user's column becomes one."""

from dataclasses import dataclass, field
from typing import ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from radstats.data.columns import as_numbers, check_levels
from radstats.errors import DataError, did_you_mean, listed
from radstats.notes import Note, Sentence
from radstats.stats.round_off import tie_times
from radstats.stats.survival.censoring import Horizon

_CODING = Sentence("event_coding", "{column:term} = {event}")


@dataclass(frozen=True)
class EventCoding:
    """Which level of a column is the event. ``other`` is None if no row had another level."""

    column: str
    event: object
    other: object

    @classmethod
    def of(cls, values: pd.Series, event: object = None) -> "EventCoding":
        """Read the coding: 1 or True is the event, and any other coding needs ``event``."""
        name, levels = str(values.name), levels_of(values)
        if len(levels) > 2:
            raise DataError(
                f"The outcome {name!r} must have two levels, and has {len(levels)}: "
                f"{listed(levels)}. Recode it, or leave out the rows of the other levels. To model "
                "them all, use rs.Multinomial, rs.Ordinal or rs.Classifier, without event=."
            )
        if event is None:
            if not all(level in (0, 1) for level in levels):
                raise DataError(
                    f"The outcome {name!r} is coded {listed(levels)}, so the event is not known. "
                    f"Name it, as in event={levels[-1]!r}."
                )
            flags = any(isinstance(level, bool) for level in levels)
            return cls(name, True, False) if flags else cls(name, 1, 0)
        others = [level for level in levels if level != event]
        if len(others) == len(levels) > 1:
            raise DataError(
                f"event={event!r} is not a level of {name!r}, which holds {listed(levels)}."
                + did_you_mean(event, [level for level in levels if isinstance(level, str)])
            )
        return cls(name, event, others[0] if others else None)

    @property
    def meaning(self) -> tuple[object, ...]:
        """What two codings of a column must share for their risks to be of the same thing."""
        return (self.event,)

    def encode(self, values: pd.Series, remedy: str = "Recode it to those levels.") -> np.ndarray:
        """1.0 for the event and 0.0 otherwise. A level outside this coding is refused."""
        is_event = values.isin([self.event]).to_numpy()
        strange = values[~is_event & ~values.isin([self.other]).to_numpy()].unique()
        if len(strange) > (self.other is None):
            raise DataError(
                f"The outcome {self.column!r} holds {listed(strange)}, but the model knows "
                f"{self.event!r} (the event) and {self.other!r}. {remedy}"
            )
        return is_event.astype(float)

    def encode_status(self, status: pd.Series) -> np.ndarray:
        return self.encode(
            status,
            "If that level rules out the event, as death does, the model must be fitted with it "
            "in competing=. Otherwise recode it to those levels.",
        )

    def follow_up(self, status: pd.Series, time: pd.Series) -> "Survival":
        return Survival(self.encode_status(status), follow_up_times(time))

    def phrase(self) -> Note:
        """Such as ``status = dead``, for a note."""
        return _CODING(column=self.column, event=str(self.event))

    def counted_phrase(self, outcome: "Outcome") -> Note:
        """The ``phrase`` to follow a count of events, with that of any other kind of event."""
        return self.phrase()

    def __str__(self) -> str:
        return str(self.phrase())


class Outcome(Protocol):
    """The outcomes of some rows. Only their kind knows what else they hold."""

    @property
    def events(self) -> np.ndarray:
        """1.0 for each row that had the event, and 0.0 for the others."""

    def take(self, rows: np.ndarray) -> Self: ...


@dataclass(frozen=True, eq=False)
class Binary:
    """A yes-or-no outcome; ``events`` is 1.0 or 0.0 per row."""

    events: np.ndarray

    def take(self, rows: np.ndarray) -> "Binary":
        return Binary(self.events[rows])


@dataclass(frozen=True, eq=False)
class Survival:
    """A censored time; ``events`` is 1.0 where the event was seen at ``time``.

    ``competing`` is 1.0 where another event ruled it out. Here that is nowhere, so that one
    formula serves this class and ``Competing``.
    """

    # The ``competing=`` with which a statistic on arrays reads ``status``.
    competing_status: ClassVar[int | None] = None

    events: np.ndarray
    time: np.ndarray
    competing: np.ndarray = field(default_factory=lambda: np.empty(0))

    def __post_init__(self) -> None:
        if not len(self.competing):
            object.__setattr__(self, "competing", np.zeros(len(self.events)))

    @property
    def status(self) -> np.ndarray:
        """0 for censored, 1 for the event and 2 for a competing one."""
        return (self.events + 2 * self.competing).astype(int)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.events[rows], self.time[rows], self.competing[rows])

    def at(self, horizon: float) -> Horizon:
        """Each row's weight as a case and as a control."""
        return Horizon.at(self.time, self.events, horizon, self.competing)


def levels_of(values: pd.Series) -> list[object]:
    """The levels of an outcome's column, of which none may be spelled in two ways."""
    check_levels(values)
    return sorted(pd.Series(values.dropna().unique()).tolist(), key=str)


def follow_up_times(values: pd.Series) -> np.ndarray:
    """Times as floats, tied where they differ by round-off. A negative one is refused."""
    times = tie_times(as_numbers(values))
    if (times < 0).any():
        raise DataError(
            f"The time {str(values.name)!r} is negative in rows "
            f"{listed(values.index[times < 0])}. Count time from the start of follow-up."
        )
    return times
