"""Tables as aligned text."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from radstats.tables.grid import Band, Grid, Line

_GAP = 2
_INDENT = "  "
_NARROWEST_NOTES = 72
_WIDEST_TEXT = 60


def render(grid: Grid) -> str:
    """Three rules and aligned columns. Columns that overflow the terminal continue below."""
    screen = shutil.get_terminal_size(fallback=(160, 24)).columns
    widths = _widths(grid)
    blocks = list(_blocks(grid, widths, screen))
    across = max(_extent(widths, columns) for columns in blocks)
    prose = min(max(across, _NARROWEST_NOTES), screen)
    lines = _wrapped(grid.caption, prose)
    for columns in blocks:
        lines += _block(grid, widths, columns)
    for note in grid.notes:
        lines += _wrapped(note, prose)
    return "\n".join(line.rstrip() for line in lines)


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)


def _cell_lines(line: Line, column: int) -> list[str]:
    indent = _INDENT * line.indent if column == 0 else ""
    return [indent + text for text in _wrapped(line.texts[column], _WIDEST_TEXT)]


def _widths(grid: Grid) -> list[int]:
    widths = [cell_len(heading) for heading in grid.header]
    for line in (line for line in grid.lines if not line.is_banner):
        for column, width in enumerate(widths):
            widths[column] = max([width, *map(cell_len, _cell_lines(line, column))])
    for band in grid.bands:
        widths[band.columns[0]] += max(0, cell_len(band.label) - _extent(widths, band.columns))
    return widths


def _extent(widths: Sequence[int], columns: Sequence[int]) -> int:
    return sum(widths[column] + _GAP for column in columns) - _GAP


def _blocks(grid: Grid, widths: Sequence[int], screen: int) -> Iterator[list[int]]:
    """Runs of columns that fit the screen, each led by the first. No span is split."""
    bands = grid.bands or [Band("", range(column, column + 1)) for column in range(len(widths))]
    lead = list(bands[0].columns)
    columns = lead
    for band in bands[1:]:
        if columns != lead and _extent(widths, [*columns, *band.columns]) > screen:
            yield columns
            columns = lead
        columns = [*columns, *band.columns]
    yield columns


def _block(grid: Grid, widths: Sequence[int], columns: Sequence[int]) -> list[str]:
    def joined(texts: Sequence[str]) -> str:
        return (" " * _GAP).join(
            _padded(text, widths[column], left=float(grid.numeric[column]))
            for column, text in zip(columns, texts, strict=True)
        )

    rule = "─" * _extent(widths, columns)
    lines = [rule]
    bands = [(b.label, _extent(widths, b.columns)) for b in grid.bands if b.columns[0] in columns]
    if any(label for label, _ in bands):
        lines.append((" " * _GAP).join(_padded(label, size, left=0.5) for label, size in bands))
        lines.append((" " * _GAP).join(("─" if label else " ") * size for label, size in bands))
    lines += [joined([grid.header[column] for column in columns]), rule]
    for line in grid.lines:
        if line.is_banner:
            lines.append(_INDENT * line.indent + line.texts[0])
            continue
        cells = [_cell_lines(line, column) for column in columns]
        for depth in range(max(1, *map(len, cells))):
            lines.append(joined(["".join(cell[depth : depth + 1]) for cell in cells]))
    return [*lines, rule]


def _padded(text: str, width: int, *, left: float) -> str:
    """Pad to a width on screen, with the share ``left`` of the spaces before the text."""
    spare = width - cell_len(text)
    before = int(spare * left)
    return " " * before + text + " " * (spare - before)
