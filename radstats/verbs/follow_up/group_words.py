"""What the tables and figures of risk groups call the event and the time."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from radstats.errors import OptionError, check_choice
from radstats.notes import Note, Sentence

_UNIT = re.compile(r"(?<![a-z])(?:hours|days|weeks|months|years)(?![a-z])")

_THE_EVENT = Sentence("risk_groups_the_event", "the event")()
_AT_TIME = Sentence("risk_groups_at_time", "At time {time:g}")
_AT_TIME_IN = Sentence("risk_groups_at_time_in", "At {time:g} {unit}")
_SURVIVAL = Sentence("risk_groups_survival", "Survival")()
_FREE_OF = Sentence("risk_groups_free_of", "Survival free of {event}")
_INCIDENCE = Sentence("risk_groups_incidence", "Cumulative incidence of {event}")


@dataclass(frozen=True)
class GroupWords:
    """``unit`` is empty if neither the user nor the name of the ``column`` of times gives one."""

    event: str
    unit: str
    column: str

    @classmethod
    def of(cls, words: object, column: str) -> "GroupWords":
        words = {} if words is None else words
        if not (isinstance(words, Mapping) and all(isinstance(w, str) for w in words.values())):
            raise OptionError("words must be a dict, such as {'event': 'death', 'time': 'months'}.")
        for key in words:
            check_choice("words", key, ("event", "time"))
        named = _UNIT.findall(column.lower())
        unit = words.get("time") or (named[0] if len(named) == 1 else "")
        return cls(words.get("event") or _THE_EVENT, unit, column)

    @property
    def axis(self) -> str:
        return f"Time ({self.unit})" if self.unit else self.column

    def at(self, time: float) -> Note:
        if not self.unit:
            return _AT_TIME(time=time)
        return _AT_TIME_IN(time=time, unit=self.unit.removesuffix("s") if time == 1 else self.unit)

    def curve(self, *, cumulative: bool) -> Note:
        if cumulative:
            return _INCIDENCE(event=self.event)
        return _SURVIVAL if self.event.lower() == "death" else _FREE_OF(event=self.event)
