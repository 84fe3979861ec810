"""A report: results, tables, figures and text in order, saved as one document."""

import math
import os
import re
from collections.abc import Iterator
from typing import Self, TypeAlias

from matplotlib.figure import Figure

from radstats.errors import OptionError, check_choice
from radstats.report.methods import Placed, closing_sections, simulated_statement
from radstats.report.pictures import picture_of
from radstats.result import Estimate, Plot, Result
from radstats.tables import saving
from radstats.tables.cells import Cell, PValue, Text
from radstats.tables.document import Block, Bullets, Document, Exhibit, Heading, Paragraph, Picture
from radstats.tables.formats import html, terminal
from radstats.tables.labels import LabelMap, Labels
from radstats.tables.statistics import cell_for
from radstats.tables.styles import Style, plain, style_named
from radstats.tables.table import Table

Item: TypeAlias = Result | Table | Plot | Figure | str

_HEADING = re.compile(r"(#{1,3}) +(.+)")
_BULLET = "- "


class Report:
    """Numbered tables and figures, then the Methods, references and questions that they imply.

    Parameters
    ----------
    *items
        A result gives its tables and main figures. A table, a ``Plot`` or a matplotlib figure
        stands for itself. In a string, a line that opens with ``#``, ``##`` or ``###`` is a
        heading, one that opens with ``-`` is a bullet, and a blank line ends a paragraph.
    title
        The document's title.
    style
        How numbers are written: "plain", "radiology", "jama" or "lancet".
    labels
        A label, or a ``(label, unit)`` pair, for any column. It is used in every table and figure.

    Examples
    --------
    >>> cohorts = Table("Cohorts", ["Site", "Patients"], [["Leeds", 120]])
    >>> print(Report("# Results", cohorts))
    Results
    -------
    <BLANKLINE>
    Table 1. Cohorts
    ───────────────
    Site   Patients
    ───────────────
    Leeds       120
    ───────────────
    """

    def __init__(
        self,
        *items: Item,
        title: str = "",
        style: str | Style = "plain",
        labels: LabelMap | None = None,
    ) -> None:
        self._title = plain(title)
        self._style = style_named(style)
        self._labels = Labels(labels)
        self._items: list[Item] = []
        self.add(*items)

    def add(self, *items: Item) -> Self:
        """Append items, and return this report."""
        for position, item in enumerate(items, 1):
            if not isinstance(item, Result | Table | Plot | Figure | str):
                raise OptionError(
                    f"Item {position} is a {type(item).__name__}. A report takes results, tables, "
                    "figures and strings. Fit a model first, unpack a list with *, and make a "
                    "data frame into rs.Table(caption, list(frame), frame.values.tolist())."
                )
        self._items += items
        return self

    def quote(self, value: Estimate | Cell, *, part: str = "interval") -> str:
        """A result's row, such as ``result["auc"]``, as this report's tables write it.

        ``part`` is "interval" (the estimate with its limits), "estimate" or "p_value".
        """
        check_choice("part", part, ("interval", "estimate", "p_value"))
        if isinstance(value, Result):
            raise OptionError('Quote one row of the result, as in quote(result["auc"]).')
        if not isinstance(value, Estimate):
            return self._text(value)
        if part == "p_value":
            if math.isnan(value.p_value):
                raise OptionError(f"This {value.statistic!r} has no p-value to quote.")
            return self._text(Text("p = {}", PValue(value.p_value)))
        text = self._text(cell_for(value.statistic, value.estimate, value.lower, value.upper))
        return text if part == "interval" else text.partition(" (")[0]

    def save(
        self, path: str | os.PathLike[str], *, template: str | os.PathLike[str] | None = None
    ) -> None:
        """Write a .docx, .html, .tex, .md, .xlsx, .csv or .txt file.

        Markdown and LaTeX keep their figures beside them, as NAME-figure-1.png and so on.
        ``template`` is a Word file whose styles, margins, headers and footers are used.
        """
        saving.check_destination(path, template)
        saving.save(self._document(), path, template=template)

    def _document(self) -> Document:
        blocks: list[Block] = []
        placed = []
        for item in self._items:
            first = _count(blocks, Exhibit) + 1
            for piece in _pieces(item):
                blocks += self._blocks(piece, blocks)
            if isinstance(item, Result):
                placed.append(Placed(item, range(first, _count(blocks, Exhibit) + 1)))
        notes = (note for b in blocks if isinstance(b, Exhibit) for note in b.grid.notes)
        closing = closing_sections(placed, notes)
        return Document(self._title, [*simulated_statement(placed), *blocks, *closing])

    def _blocks(self, piece: Table | Plot | Figure | str, before: list[Block]) -> list[Block]:
        if isinstance(piece, str):
            return list(_prose(piece))
        if isinstance(piece, Table):
            table = piece.map_cells(self._labels.cell)
            return [Exhibit.of(table, self._style, _count(before, Exhibit) + 1)]
        figure, caption = (piece.draw(), piece.caption) if isinstance(piece, Plot) else (piece, "")
        return [picture_of(figure, self._text(caption), self._labels, _count(before, Picture) + 1)]

    def _text(self, cell: Cell) -> str:
        return self._style.text(self._labels.cell(cell))

    def __repr__(self) -> str:
        return terminal.text(self._document())

    def _repr_html_(self) -> str:
        return html.for_notebook(html.body(self._document()))


def _pieces(item: Item) -> list[Table | Plot | Figure | str]:
    if not isinstance(item, Result):
        return [item]
    return [*item.tables().values(), *(plot for plot in item.plots().values() if plot.in_report)]


def _count(blocks: list[Block], kind: type) -> int:
    return sum(isinstance(block, kind) for block in blocks)


def _prose(text: str) -> Iterator[Block]:
    """Headings, bullets and paragraphs. Nothing inside a line is markup."""
    lines = "\n".join(plain(line).strip() for line in text.splitlines())
    for chunk in re.split(r"\n\n+|^(#{1,3} .+)$", lines, flags=re.MULTILINE):
        chunk = (chunk or "").strip()
        if heading := _HEADING.fullmatch(chunk):
            yield Heading(heading[2], len(heading[1]))
            continue
        opening, *bullets = (
            " ".join(part.strip().splitlines())
            for part in re.split(f"^{_BULLET}", chunk, flags=re.MULTILINE)
        )
        if opening:
            yield Paragraph(opening)
        if bullets:
            yield Bullets(bullets)
