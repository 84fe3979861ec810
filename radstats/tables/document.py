"""A document as a list of blocks, apart from any file format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from radstats.tables.abbreviations import abbreviations_line
from radstats.tables.grid import Grid
from radstats.tables.layout import TableLayout
from radstats.tables.styles import Style


class Numbered(NamedTuple):
    """The number of a table or figure. Its ``series`` is "S" in a supplement."""

    series: str
    position: int

    def __str__(self) -> str:
        return f"{self.series}{self.position}"


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1
    new_page: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Exhibit:
    """A table as it is printed. One that is saved alone has no ``number``."""

    table: TableLayout
    style: Style
    grid: Grid
    number: Numbered | None

    @classmethod
    def of(cls, table: TableLayout, style: Style, number: Numbered | None = None) -> "Exhibit":
        grid = Grid.of(table, style)
        line = abbreviations_line(grid, table.abbreviations)
        return cls(table, style, replace(grid, notes=[*grid.notes, *filter(None, [line])]), number)

    @property
    def label(self) -> str:
        return f"Table {self.number}" if self.number else ""

    @property
    def title(self) -> str:
        return _titled(self.label, self.grid.caption)


@dataclass(frozen=True)
class Picture:
    """A drawn figure. Its size is in inches, and ``description`` is its alternative text."""

    png: bytes
    width: float
    height: float
    caption: str
    description: str
    number: Numbered
    simulated: bool = False

    @property
    def label(self) -> str:
        return f"Figure {self.number}"

    @property
    def title(self) -> str:
        return _titled(self.label, self.caption)

    def width_within(self, width: float, height: float) -> float:
        """The width at which it fits this space, never enlarged."""
        return self.width * min(1, width / self.width, height / self.height)


Block: TypeAlias = Heading | Paragraph | Bullets | Exhibit | Picture


@dataclass(frozen=True)
class Document:
    """``stem`` opens the names of the picture files that some formats keep beside them."""

    title: str
    blocks: Sequence[Block]
    stem: str = ""

    def file_of(self, picture: Picture) -> str:
        return f"{self.stem}-figure-{picture.number}.png"


def _titled(label: str, caption: str) -> str:
    return ". ".join(filter(None, [label, caption]))
