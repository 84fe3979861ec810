"""What the tables and figures of risk groups call the event and the time."""

from collections.abc import Mapping
from dataclasses import dataclass

from radstats.errors import OptionError, check_choice
from radstats.notes import Note, Sentence, check_time_unit, in_figure, time_unit_in

# What is not given here is left to the words of a report.
_THE_EVENT = Sentence("risk_groups_the_event", "{#event}")()
_IN_UNIT = Sentence("risk_groups_in_unit", "{#unit}")()
_AT_TIME = Sentence("risk_groups_at_time", "At {time:time}")
_AT_TIME_IN = Sentence("risk_groups_at_time_in", "At {time:g} {unit}")
_TIME = Sentence("risk_groups_time", "Time{unit}")
_TIME_TO = Sentence("risk_groups_time_to", "Time to {event}")
_WORD = Sentence("risk_groups_word", "{event}")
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
        unit = words.get("time") or time_unit_in(column)
        check_time_unit(unit, column)
        return cls(words.get("event") or _THE_EVENT, unit, column)

    @property
    def in_unit(self) -> str:
        """Such as ", months"."""
        return f", {self.unit}" if self.unit else _IN_UNIT

    def time_axis(self) -> str:
        label = in_figure(_TIME(unit=self.in_unit))
        return self.column if label == "Time" else label

    def share_axis(self, *, cumulative: bool) -> str:
        if cumulative:
            return in_figure(self.title(cumulative=True))
        event = in_figure(_WORD(event=self.event))
        named = {"death": "Survival", str(_THE_EVENT): "Event-free survival"}
        return named.get(event.lower(), f"Survival free of {event}")

    def at(self, time: float) -> Note:
        if not self.unit:
            return _AT_TIME(time=time)
        return _AT_TIME_IN(time=time, unit=self.unit.removesuffix("s") if time == 1 else self.unit)

    def title(self, *, cumulative: bool) -> Note:
        return (_INCIDENCE if cumulative else _TIME_TO)(event=self.event)
