"""A document's labels and number style, applied to notes and cells. Plain text stays as it is."""

import re
from dataclasses import dataclass, field

from radstats.errors import listed
from radstats.notes import Note, Words, Writer
from radstats.tables.cells import Cell, Count, Text
from radstats.tables.labels import Labels
from radstats.tables.layout import AnyTable
from radstats.tables.styles import Style, Written

_MANY_COLUMNS = re.compile(r"(?<=\bcols\()'[^']+'(?:, ?'[^']+'){12,}(?=\))")


@dataclass(frozen=True)
class Wording(Writer):
    """How one document writes names and numbers.

    Examples
    --------
    >>> from radstats.tables.cells import Name
    >>> from radstats.tables.styles import STYLES
    >>> wording = Wording(STYLES["jama"], Labels({"volume": "Volume (mL)"}))
    >>> wording.cell(Text("{} was known in {} rows", Name("volume"), Count(1032)))
    'Volume (mL) was known in 1032 rows'
    """

    style: Style
    labels: Labels
    vocabulary: Words = field(default_factory=Words)

    def cell(self, cell: Cell) -> str:
        return self.style.text(self._labelled_cell(cell))

    @property
    def p_symbol(self) -> str:
        return self.style.p_symbol

    @property
    def words(self) -> Words:
        return self.vocabulary

    def count(self, value: int) -> str:
        return self.style.text(Count(value))

    def numeral(self, digits: str) -> str:
        return digits.replace(".", self.style.decimal_mark)

    def name(self, name: str, *, quoted: bool) -> str:
        label = self.labels.term(name)
        return super().name(name, quoted=quoted) if label == name else label

    def in_prose(self, name: str) -> str:
        return self.labels.without_unit(name)

    def formula(self, formula: str) -> str:
        """As it was typed. Only a ``cols()`` that lists over a dozen names is cut short."""
        return _MANY_COLUMNS.sub(_first_columns, formula)

    def text(self, text: str) -> str:
        return self.cell(text.cell) if isinstance(text, Written) else text

    def _labelled_cell(self, cell: Cell) -> Cell:
        if isinstance(cell, Text):
            return Text(cell.template, *map(self._labelled_cell, cell.parts))
        return self.note(cell) if isinstance(cell, Note) else self.labels.cell(cell)

    def table(self, table: AnyTable) -> AnyTable:
        return table.map_cells(self._labelled_cell)

    def in_figure(self, text: str) -> str:
        """A label given for a level such as "1" must not rename a number on an axis."""
        return self.labels.phrase(text) if any(map(str.isalpha, text)) else text


def _first_columns(match: re.Match[str]) -> str:
    return listed(re.findall("'([^']+)'", match[0]), most=3)
