"""Where the table is among the rows and columns of a text file or a sheet."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from radstats.data.feature_names import is_export_metadata, is_radiomic_feature
from radstats.data.reading.options import Options
from radstats.data.reading.words import MISSING, trimmed
from radstats.errors import DataError, OptionError, RadstatsWarning, listed

# The header is looked for in this many rows.
HEAD_ROWS = 60
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'\s]*(?:[eE][-+]?\d+)?%?")
_SUMMARY = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|mean|average|median|sd|summe|gesamt)\W*(?:\(.*\))?", re.I
)

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True, eq=False)
class Grid:
    """Named columns of text or floats, with empty cells null, and each row's number in the file."""

    names: Sequence[str]
    columns: Sequence[pa.ChunkedArray]
    row_numbers: np.ndarray


def head_rows(options: Options) -> int:
    """How many rows ``find_header`` needs to see."""
    return (options.header or 0) + HEAD_ROWS


def find_header(head: Rows, options: Options) -> int:
    """The position of the column names among the first rows, below any titles."""
    filled = {k: _filled(row) for k, row in enumerate(head) if k + 1 not in options.skip}
    used = [k for k in filled if filled[k]]
    if not used:
        raise DataError("The file is empty. Export the table again.")
    if options.header is not None:
        if options.header - 1 not in used:
            raise OptionError(f"header={options.header} names a row that is empty or skipped.")
        return options.header - 1
    fullest = max(filled.values())
    used = used[next(n for n, k in enumerate(used) if filled[k] > 0.6 * fullest) :]
    while len(used) > 2 and _is_header_like(head[used[1]], [head[k] for k in used[2:]]):
        if filled[used[1]] <= filled[used[0]]:
            first, second = used[0] + 1, used[1] + 1
            raise DataError(
                f"Rows {first} and {second} both look like headers (row {second} holds "
                f"{listed(filter(None, head[used[1]]))}). If it holds units, pass skip=[{second}]; "
                f"if the column names, header={second}; if data, header={first}."
            )
        used = used[1:]
    names = [cell for cell in head[used[0]] if cell.strip()]
    numbers = [name for name in names if _is_number(name)]
    if 2 * len(numbers) >= len(names) or any(re.search("[.,]", name) for name in numbers):
        raise DataError(
            f"Row {used[0] + 1} should hold the column names, but holds numbers "
            f"({listed(numbers)}). Name every column in one row, or say which row with header=."
        )
    return used[0]


def is_transposed(head: Rows) -> bool:
    """Whether features run down the rows, as pyradiomics and 3D Slicer write one case."""
    labels = [row[0].strip() for row in _with_joined_labels(head) if any(row[1:])]
    known = [name for name in labels if is_radiomic_feature(name) or is_export_metadata(name)]
    return len(set(known)) == len(known) > max(1, len(labels) / 2)


def transposed_grid(rows: Rows) -> Grid:
    """Turn an export with one row per feature into one with a row per case."""
    rows = [row for row in _with_joined_labels(rows) if _filled(row)]
    width = max(map(len, rows))
    names = [row[0] for row in rows]
    if names[0].strip().casefold() in ("", "feature", "features", "name", "key"):
        names[0] = "case"
    cells = [[cell or None for cell in row[1:]] + [None] * (width - len(row)) for row in rows]
    columns = [pa.chunked_array([column], pa.string()) for column in cells]
    return Grid(names, columns, np.arange(2, width + 1))


def tidy_grid(grid: Grid, options: Options) -> Grid:
    """Drop what is not data (blank rows and columns, copies of the header), and settle names."""
    names = [" ".join(unicodedata.normalize("NFC", name).split()) for name in grid.names]
    used = [k for k, name in enumerate(names) if name or not _is_blank(grid.columns[k]).all()]
    names, columns = [names[k] for k in used], [grid.columns[k] for k in used]
    keep = ~np.isin(grid.row_numbers, list(options.skip))
    keep &= ~_blank_rows(columns) & ~_header_copies(names, columns)
    if not keep.any():
        raise DataError("The file has column names but no data. Export the table again.")
    if not keep.all():
        mask = pa.array(keep)
        columns = [column.filter(mask) for column in columns]
    for position, name in enumerate(names):
        names[position] = name or (
            "id" if position == 0 and "id" not in names else f"column_{position + 1}"
        )
    tidy = _with_distinct_names(Grid(names, columns, grid.row_numbers[keep]), options)
    if not options.data_to_end:
        _refuse_footer(tidy, grid.row_numbers[~keep])
    return tidy


def _filled(row: Sequence[str]) -> int:
    cells = [bool(cell.strip()) for cell in row]
    # The column of ids often has no name.
    return sum(cells) + (len(cells) > 1 and not cells[0] and all(cells[1:]))


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def _is_header_like(row: Sequence[str], below: Rows) -> bool:
    """Whether a row has no numbers, and words where the rows below it have numbers."""
    if any(map(_is_number, row)):
        return False
    numeric = wordy = 0
    for position, cell in enumerate(row):
        cells = [other[position] for other in below if position < len(other) and other[position]]
        if 2 * sum(map(_is_number, cells)) > len(cells):
            numeric += 1
            wordy += cell.strip().lower() not in MISSING and cell not in cells
    return wordy > 0 and (2 * wordy >= numeric or not row[0].strip())


def _with_joined_labels(rows: Rows) -> Rows:
    """3D Slicer spreads each feature's name over three columns."""
    slicer = ["image type", "feature class", "feature name"]
    if not rows or [cell.strip().casefold() for cell in rows[0][:3]] != slicer:
        return rows
    return [["", *rows[0][3:]], *(["_".join(row[:3]), *row[3:]] for row in rows[1:] if any(row))]


def _is_blank(column: pa.ChunkedArray) -> np.ndarray:
    return pc.is_null(trimmed(column) if column.type == pa.string() else column).to_numpy()


def _blank_rows(columns: Sequence[pa.ChunkedArray]) -> np.ndarray:
    blank = _is_blank(columns[0])
    for column in columns[1:]:
        if not blank.any():
            break
        blank[blank] = _is_blank(column.filter(pa.array(blank)))
    return blank


def _header_copies(names: Sequence[str], columns: Sequence[pa.ChunkedArray]) -> np.ndarray:
    """Files pasted one under another repeat their header."""
    copies = np.full(len(columns[0]), len(columns) > 1)
    for name, column in zip(names, columns, strict=True):
        if not copies.any() or column.type != pa.string():
            return np.zeros_like(copies)
        copies &= pc.equal(trimmed(column).fill_null(""), name).to_numpy()
    return copies


def _with_distinct_names(grid: Grid, options: Options) -> Grid:
    by_name: dict[str, pa.ChunkedArray] = {}
    copies, seen = [], Counter[str]()
    for position, (name, column) in enumerate(zip(grid.names, grid.columns, strict=True)):
        seen[name] += 1
        if name not in by_name:
            by_name[name] = column
        elif column.equals(by_name[name]):
            copies.append(name)
        elif options.repeated == "number" and f"{name}_{seen[name]}" not in grid.names:
            by_name[f"{name}_{seen[name]}"] = column
        else:
            raise DataError(
                f"Columns {grid.names.index(name) + 1} and {position + 1} are both named {name!r}, "
                f"and differ. Rename one, or pass repeated='number' to call it '{name}_2'."
            )
    if copies:
        message = f"Exact copies of the columns {listed(copies)} were left out."
        warnings.warn(message, RadstatsWarning, stacklevel=5)
    return Grid(list(by_name), list(by_name.values()), grid.row_numbers)


def _refuse_footer(grid: Grid, dropped_rows: np.ndarray) -> None:
    """Totals and footnotes under a table would otherwise become patients."""
    ends = zip(*(column[-5:].to_pylist() for column in grid.columns), strict=True)
    suspects: dict[int, str] = {}
    for number, row in zip(grid.row_numbers[-5:].tolist(), ends, strict=True):
        cells = [(k, str(cell).strip()) for k, cell in enumerate(row) if cell is not None]
        position, first = cells[0]
        set_apart = number - 1 in dropped_rows or len(first.split()) > 2 or bool(suspects)
        is_note = len(cells) == 1 < len(row) and set_apart and not _is_number(first)
        if _SUMMARY.fullmatch(first) or is_note:
            column = grid.columns[position]
            if column.type == pa.string() and pc.sum(pc.equal(trimmed(column), first)).as_py() == 1:
                suspects[number] = first
    if suspects:
        raise DataError(
            f"The table ends in what looks like totals or notes ({listed(suspects.values())}). "
            f"Leave them out with skip={list(suspects)}; if they are data, pass data_to_end=True."
        )
