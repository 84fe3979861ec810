"""A time to an event that other events may rule out, and how a user's status becomes one."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from radstats.data.outcome import EventCoding, Outcome, Survival, follow_up_times, levels_of
from radstats.errors import DataError, OptionError, did_you_mean, listed
from radstats.notes import Note, Sentence

_CODING = Sentence("competing_coding", "{event} (competing: {levels:*, }{censored})")
_COUNTED = Sentence(
    "competing_counted", "{event}; {n} competing, recorded as {levels:or}{censored}"
)
_RECORDED = Sentence("competing_recorded", "; censoring was recorded as {level}")
_CENSORED = Sentence("competing_censored", "; censored: {level}")


@dataclass(frozen=True, eq=False)
class Competing(Survival):
    """A censored time at which ``competing`` may be 1.0, even if it is so in none of these rows."""

    competing_status: ClassVar[int | None] = 2


@dataclass(frozen=True)
class CompetingCoding(EventCoding):
    """The ``competing`` levels count as one cause, and ``other`` is the level of censored rows."""

    competing: tuple[object, ...]

    @property
    def meaning(self) -> tuple[object, ...]:
        return self.event, frozenset(self.competing)

    def follow_up(self, status: pd.Series, time: pd.Series) -> Competing:
        competed = status.isin(self.competing).to_numpy()
        events = np.zeros(len(status))
        events[~competed] = self.encode_status(status[~competed])
        return Competing(events, follow_up_times(time), competed.astype(float))

    def phrase(self) -> Note:
        return _CODING(event=super().phrase(), **self._others(_CENSORED))

    def counted_phrase(self, outcome: Outcome) -> Note:
        assert isinstance(outcome, Competing)
        n = int(outcome.competing.sum())
        return _COUNTED(event=super().phrase(), n=n, column=self.column, **self._others(_RECORDED))

    def _others(self, sentence: Sentence) -> dict[str, object]:
        # The level that is left over might be another cause, so any but 0 is named.
        censored = "" if self.other in (None, 0) else sentence(level=str(self.other))
        return {"levels": [str(level) for level in self.competing], "censored": censored}


def status_coding(status: pd.Series, event: object, competing: object) -> EventCoding:
    """Read a status: the event, any ``competing`` levels, and one level for censoring."""
    name, levels = str(status.name), levels_of(status)
    if competing is None:
        if len(levels) > 2:
            raise DataError(_third_level(name, levels, event))
        return EventCoding.of(status, event)
    rivals = _as_levels(competing)
    left = [level for level in levels if level not in rivals]
    if event is None and (1 in rivals or not all(level in (0, 1) for level in left)):
        raise DataError(
            f"The status {name!r} is coded {listed(levels)}, so the event of interest is not "
            "known. Name it with event=, beside competing=."
        )
    event = 1 if event is None else event
    if event in rivals:
        raise OptionError(f"{event!r} is given both as event= and in competing=. Keep it in one.")
    censored = [level for level in left if level != event]
    # Some rows may lack a cause; but a misspelt level must not pass for the censored one.
    if censored not in ([], [0]):
        for option, level in (("event", event), *(("competing", each) for each in rivals)):
            if level not in levels:
                raise DataError(
                    f"{option}={level!r} is not a level of {name!r}, which holds {listed(levels)}."
                    + did_you_mean(level, [each for each in censored if isinstance(each, str)])
                )
    if len(censored) > 1:
        raise DataError(
            f"The status {name!r} holds {listed(censored)} beside the event and competing=, and "
            "only one level can mean censored. List every event that rules out the one of "
            "interest in competing=, and give all censored rows one level."
        )
    return CompetingCoding(name, event, censored[0] if censored else None, rivals)


def _as_levels(competing: object) -> tuple[object, ...]:
    given = list(competing) if pd.api.types.is_list_like(competing) else [competing]  # type: ignore[call-overload]
    if not given or not all(pd.api.types.is_scalar(each) and pd.notna(each) for each in given):
        raise OptionError(
            f"competing={competing!r} must be a level of the status, or a list of its levels."
        )
    plain = (each.item() if isinstance(each, np.generic) else each for each in given)
    return tuple(sorted(set(plain), key=str))


def _third_level(name: str, levels: list[object], event: object) -> str:
    others = [level for level in levels if level not in (0, 1 if event is None else event)]
    example = ""
    if 0 in levels and (event in levels or 1 in levels) and len(others) < 5:
        example = f", as in competing={others[0] if len(others) == 1 else others!r}"
    return (
        f"The status {name!r} has {len(levels)} levels: {listed(levels)}. Name those that rule "
        f"out the event of interest, as death does, with competing={example}. Counting them as "
        "censored, or leaving their rows out, overstates the risk. If several levels mean "
        "censored, give them one."
    )
