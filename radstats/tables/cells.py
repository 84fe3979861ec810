"""What a table cell holds. Numbers stay unrounded until a style writes them."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Number:
    """A number with ``digits`` decimals, or three significant figures if that is None."""

    value: float
    digits: int | None = None


@dataclass(frozen=True)
class Count:
    """A whole number."""

    value: int


@dataclass(frozen=True)
class Percent:
    """A fraction, written as a percentage with its sign."""

    value: float
    digits: int = 1


@dataclass(frozen=True)
class PValue:
    value: float


@dataclass(frozen=True)
class Range:
    """Two limits, joined as the style joins those of a confidence interval."""

    lower: float
    upper: float
    digits: int | None = None
    percent: bool = False


@dataclass(frozen=True)
class Interval:
    """An estimate with its limits in brackets."""

    value: float
    lower: float
    upper: float
    digits: int | None = None
    percent: bool = False


@dataclass(frozen=True)
class Name:
    """The name of a column, which a report may replace with a label.

    ``default`` is what is written where the report has no label for it.
    """

    value: str
    default: str = ""


@dataclass(frozen=True, init=False)
class Text:
    """Cells set into the ``{}`` of a template, such as ``Text("{} ({})", mean, sd)``.

    The template is always ours. Users' text goes in as a part.
    """

    template: str
    parts: tuple["Cell", ...]

    def __init__(self, template: str, *parts: "Cell") -> None:
        object.__setattr__(self, "template", template)
        object.__setattr__(self, "parts", parts)


Cell: TypeAlias = str | Number | Count | Percent | PValue | Range | Interval | Name | Text | None
