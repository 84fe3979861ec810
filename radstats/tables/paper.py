"""Fitting a table on paper: its orientation, type size and column widths, in points."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rich.cells import cell_len

from radstats.tables.grid import SIZE_OF_GROUP, Grid, Line

PADDING = 4.0
INDENT = 9.0
NO_BREAK = "\u00a0"

_LIMITS = re.compile(r"(?<=[\d%] )\(\S+(?: to|,) \S+\)$| × (?=10)")
_ONE_PIECE = re.compile(rf"{SIZE_OF_GROUP.pattern}|\([\d.·]+% CI\)")
_BRACKET = re.compile(r" (?=[(\[])")
_SIZES = (9, 8)
# In ems: text wraps willingly beyond the first, and a word is broken beyond the second.
_COMFORTABLE_TEXT = 13.0
_LONGEST_WORD = 18.0
_BOLD = 1.17
# A line of type, in ems; a row's padding; and what an A4 page holds below a caption and a header.
_LEADING, _ROW_PADDING = 1.17, 3.0
_UPRIGHT_HEIGHT, _TURNED_HEIGHT = 635.0, 390.0
_FEWEST_ROWS = 3


@dataclass(frozen=True)
class Fitted:
    """A table, or a run of its columns, and how to set it."""

    grid: Grid
    widths: Sequence[float]
    size: int
    landscape: bool

    @cached_property
    def is_short(self) -> bool:
        """Whether it fits one page with its notes, and so is moved there whole."""
        size, height = self.size, 0.0
        for line in self.grid.lines:
            widths = [sum(self.widths)] * len(self.widths) if line.is_banner else self.widths
            cells = zip(line.texts, widths, strict=True)
            depth = max(math.ceil(_ems(text) * size / width) for text, width in cells)
            height += max(depth, 1) * size * _LEADING + _ROW_PADDING
        for note in self.grid.notes:
            height += (_ems(note) * size / sum(self.widths) + 0.5) * size * _LEADING
        return height <= (_TURNED_HEIGHT if self.landscape else _UPRIGHT_HEIGHT)

    def keeps_with_next(self, position: int) -> bool:
        """Whether a page may not end after this row, which would strand a few rows or the notes."""
        lines = self.grid.lines
        is_near_an_end = not _FEWEST_ROWS - 1 <= position < len(lines) - _FEWEST_ROWS
        return self.is_short or lines[position].heading or is_near_an_end


def fit(grid: Grid, *, portrait: float, landscape: float) -> list[Fitted]:
    """Limits drop below their estimates before a page is turned. What fits none is split."""
    grid = replace(
        grid,
        header=[_ONE_PIECE.sub(_unbroken, text) for text in grid.header],
        bands=[replace(band, label=_ONE_PIECE.sub(_unbroken, band.label)) for band in grid.bands],
    )
    for is_folded, room in ((False, portrait), (True, portrait), (False, landscape)):
        shown = _folded(grid) if is_folded else grid
        for size in _SIZES[-1:] if is_folded else _SIZES:
            least, wanted = _needs(shown, size, is_folded=is_folded)
            # The widths are generous, so a table that is barely too wide still fits.
            if sum(least) <= room * (1.05 if is_folded else 1):
                widths = _shared(least, wanted, room)
                return [Fitted(_broken(shown, widths, size), widths, size, room > portrait)]
    size = _SIZES[-1]
    least, _ = _needs(grid, size)
    parts = grid.split(lambda columns: sum(least[column] for column in columns) <= landscape)
    return [Fitted(part, _shared(*_needs(part, size), landscape), size, True) for part in parts]


def _folded(grid: Grid) -> Grid:
    """Let limits such as (−0.2 to 0.1) drop below their estimate, in one piece."""
    lines = [
        replace(line, texts=[_LIMITS.sub(_unbroken, text) for text in line.texts])
        for line in grid.lines
    ]
    return replace(grid, lines=lines)


def _broken(grid: Grid, widths: Sequence[float], size: int) -> Grid:
    """A row that must wrap does so before its limits, where Word would break at their dash."""

    def broken(line: Line) -> Line:
        cells = list(zip(line.texts, widths, grid.numeric, strict=True))
        if not any(_ems(t) * size + 2 * PADDING > w + 0.01 for t, w, numeric in cells if numeric):
            return line
        texts = [_BRACKET.sub("\n", text, 1) if numeric else text for text, _, numeric in cells]
        return replace(line, texts=texts)

    return replace(grid, lines=list(map(broken, grid.lines)))


def _unbroken(match: re.Match[str]) -> str:
    return match[0].replace(" ", NO_BREAK)


def _needs(grid: Grid, size: int, *, is_folded: bool = False) -> tuple[list[float], list[float]]:
    """Each column's least width, and the width at which nothing in it wraps."""
    least, wanted = [], []
    comfortable = _COMFORTABLE_TEXT * (0.7 if is_folded else 1)
    lines = [line for line in grid.lines if not line.is_banner]
    for column, heading in enumerate(grid.header):
        narrow, wide = _longest_word(heading) * _BOLD, _ems(heading) * _BOLD
        for line in lines:
            text = line.texts[column]
            if grid.numeric[column] and is_folded:
                tight = _longest_word(text)
            elif grid.numeric[column]:
                tight = min(_ems(text), _LONGEST_WORD)
            else:
                tight = max(_longest_word(text), min(_ems(text), comfortable))
            weight = _BOLD if line.heading and column == 0 else 1
            indent = line.indent * INDENT / size if column == 0 else 0
            narrow = max(narrow, tight * weight + indent)
            wide = max(wide, _ems(text) * weight + indent)
        least.append(narrow * size + 2 * PADDING)
        wanted.append(wide * size + 2 * PADDING)
    for band in grid.bands:
        for widths, ems in ((least, _longest_word(band.label)), (wanted, _ems(band.label))):
            lack = ems * _BOLD * size + 2 * PADDING - sum(widths[c] for c in band.columns)
            for column in band.columns:
                widths[column] += max(0, lack) / len(band.columns)
    return least, [max(pair) for pair in zip(least, wanted, strict=True)]


def _shared(least: Sequence[float], wanted: Sequence[float], room: float) -> list[float]:
    if sum(wanted) <= room:
        return [width * room / sum(wanted) for width in wanted]
    if sum(least) >= room:
        return [width * room / sum(least) for width in least]
    share = (room - sum(least)) / (sum(wanted) - sum(least))
    return [low + share * (high - low) for low, high in zip(least, wanted, strict=True)]


def _longest_word(text: str) -> float:
    return min(max(map(_ems, text.split(" "))), _LONGEST_WORD)


def _ems(text: str) -> float:
    """A slightly generous width, since the reader's font is not known."""
    return sum(map(_character_ems, text))


def _character_ems(character: str) -> float:
    if character in f"{NO_BREAK} .,:;'()[]-·ijlft⁻⁰¹²³⁴⁵⁶⁷⁸⁹":
        return 0.36
    if character in "mwMW—":
        return 1.05
    if character.isupper() or character in "%<>=+−±×≥≤":
        return 0.82
    return 0.52 if character.isdecimal() else 0.55 * cell_len(character)
