"""A document's labels and number style, applied to notes and cells. Plain text stays as it is."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

from radstats.errors import listed
from radstats.notes import Note, Words, Writer
from radstats.tables.cells import Cell, Count, Name, Text
from radstats.tables.labels import Labels, in_mid_sentence
from radstats.tables.layout import AnyTable
from radstats.tables.styles import Style, Written

_MANY_COLUMNS = re.compile(r"(?<=\bcols\()'[^']+'(?:, ?'[^']+'){12,}(?=\))")
_ENDS_WITH_A_WORD = re.compile(r"[a-z] $")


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
    is_mid_sentence: bool = False

    def after(self, text: str) -> Self:
        if text.endswith(". ") or _ENDS_WITH_A_WORD.search(text):
            return replace(self, is_mid_sentence=not text.endswith(". "))
        return self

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
        return super().name(name, quoted=quoted) if label == name else self._cased(label)

    def in_prose(self, name: str) -> str:
        label = self.labels.without_unit(name)
        return name if self.labels.term(name) == name else self._cased(label)

    def _cased(self, label: str) -> str:
        return in_mid_sentence(label) if self.is_mid_sentence else label

    def formula(self, formula: str) -> str:
        """As it was typed. Only a ``cols()`` that lists over a dozen names is cut short."""
        return _MANY_COLUMNS.sub(_first_columns, formula)

    def text(self, text: str) -> str:
        return self.cell(text.cell) if isinstance(text, Written) else text

    def _labelled_cell(self, cell: Cell) -> Cell:
        if isinstance(cell, Text):
            parts, writer = [], self
            for before, part in zip(cell.template.split("{}"), cell.parts, strict=False):
                writer = writer.after(before)
                parts.append(writer._labelled_cell(part))
            return Text(cell.template, *parts)
        if isinstance(cell, Name) and isinstance(label := self.labels.cell(cell), str):
            return self._cased(label)
        return self.note(cell) if isinstance(cell, Note) else cell

    def table(self, table: AnyTable) -> AnyTable:
        return table.map_cells(self._labelled_cell)

    def in_figure(self, text: str) -> str:
        """A label given for a level such as "1" must not rename a number on an axis."""
        return self.labels.phrase(text) if any(map(str.isalpha, text)) else text


def _first_columns(match: re.Match[str]) -> str:
    return listed(re.findall("'([^']+)'", match[0]), most=3)
