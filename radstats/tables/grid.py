"""A table written out as text, which is all that most renderers need."""

from collections.abc import Sequence
from dataclasses import dataclass

from radstats.tables.cells import Cell, Name, Text
from radstats.tables.styles import Style
from radstats.tables.table import Table


@dataclass(frozen=True)
class Line:
    """A row with one text per column."""

    texts: Sequence[str]
    indent: int
    heading: bool

    @property
    def is_banner(self) -> bool:
        """Whether this is a heading alone, which may run across the table."""
        return self.heading and not any(self.texts[1:])


@dataclass(frozen=True)
class Band:
    """A stretch of the spanning header. One with no label covers a single column."""

    label: str
    columns: range


@dataclass(frozen=True)
class Grid:
    """``bands`` cover every column, or are empty if the table has no spanning header."""

    caption: str
    bands: Sequence[Band]
    header: Sequence[str]
    lines: Sequence[Line]
    notes: Sequence[str]
    numeric: Sequence[bool]

    @classmethod
    def of(cls, table: Table, style: Style) -> "Grid":
        width = len(table.columns)
        lines = [
            Line(
                [*map(style.text, row.cells), *[""] * (width - len(row.cells))],
                row.indent,
                row.heading,
            )
            for row in table.rows
        ]
        full_rows = [row.cells for row in table.rows if len(row.cells) == width]
        return cls(
            caption=style.text(table.caption),
            bands=_bands(table, style),
            header=[style.text(column) for column in table.columns],
            lines=lines,
            notes=[note for note in dict.fromkeys(map(style.text, table.notes)) if note],
            numeric=[
                column > 0 and any(_holds_number(cells[column]) for cells in full_rows)
                for column in range(width)
            ],
        )

    def flat_header(self) -> list[str]:
        """One heading per column, for formats that cannot span."""
        above = {column: band.label for band in self.bands for column in band.columns}
        return [
            ": ".join(filter(None, [above.get(column), heading]))
            for column, heading in enumerate(self.header)
        ]


def _bands(table: Table, style: Style) -> list[Band]:
    if not table.spans:
        return []
    bands = [Band(style.text(s.label), range(s.first, s.last + 1)) for s in table.spans]
    covered = {column for band in bands for column in band.columns}
    bands += [Band("", range(c, c + 1)) for c in range(len(table.columns)) if c not in covered]
    return sorted(bands, key=lambda band: band.columns.start)


def _holds_number(cell: Cell) -> bool:
    if isinstance(cell, Text):
        return any(map(_holds_number, cell.parts))
    return not isinstance(cell, str | Name | None)
