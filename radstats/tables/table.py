"""The layout of a table, apart from any file format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from radstats.tables.cells import Cell
from radstats.tables.styles import style_named


@dataclass(frozen=True)
class Row:
    """One row. A ``heading`` opens a group of rows, and may hold its first cell alone."""

    cells: Sequence[Cell]
    indent: int = 0
    heading: bool = False


@dataclass(frozen=True)
class Span:
    """A header over the columns ``first`` to ``last``, counted from 0 and both included."""

    label: Cell
    first: int
    last: int


@dataclass(frozen=True, repr=False)
class Table:
    """A manuscript table. The first column labels the rows."""

    caption: Cell
    columns: Sequence[Cell]
    rows: Sequence[Row]
    spans: Sequence[Span] = ()
    notes: Sequence[Cell] = ()

    def with_notes(self, *notes: Cell) -> "Table":
        """The same table with more footnotes."""
        return replace(self, notes=(*self.notes, *notes))

    def __repr__(self) -> str:
        from radstats.tables.formats import terminal
        from radstats.tables.grid import Grid

        return terminal.render(Grid.of(self, style_named("plain")))

    def _repr_html_(self) -> str:
        import html

        return f"<pre>{html.escape(repr(self))}</pre>"
