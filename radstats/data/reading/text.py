"""Delimited text files, compressed or not."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import chardet
import clevercsv
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from radstats.data.reading import layout
from radstats.data.reading.limits import check_shape, unpacked_bytes
from radstats.data.reading.options import Options
from radstats.data.reading.values import typed_frame
from radstats.errors import DataError

# Given a second single-byte encoding to choose, the detector misreads Windows-1252 files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "gb18030", "cp932", "cp949"),
)
_SAMPLE_CHARACTERS = 2**14
_BLOCK_BYTES = 2**26


def read_text(file: Path, options: Options) -> pd.DataFrame:
    """Read a CSV or TSV file."""
    grid, delimiter = _grid(unpacked_bytes(file), options)
    return typed_frame(layout.tidy_grid(grid, options), options, semicolons=delimiter == ";")


def _grid(raw: bytes, options: Options) -> tuple[layout.Grid, str]:
    if not raw:
        raise DataError("The file is empty. Export the table again.")
    n_lines = raw.count(b"\n")
    check_shape(n_lines, 1)
    encoding = (
        options.encoding
        or chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=len(raw))["encoding"]
    )
    if encoding is None:
        raise DataError(
            "This is not a text file. Give it the extension of its format, such as .xlsx, "
            ".parquet, .sav, .dta or .csv.gz. If it is text, name its encoding=."
        )

    def lines() -> Iterator[str]:
        return (line.lstrip("\ufeff") for line in io.TextIOWrapper(io.BytesIO(raw), encoding))

    delimiter = options.delimiter or _delimiter(list(islice(lines(), layout.head_rows(options))))
    reader = csv.reader(lines(), delimiter=delimiter)
    records = [(row, reader.line_num) for row in islice(reader, layout.head_rows(options))]
    head = [row for row, _ in records]
    check_shape(n_lines, max(map(len, head), default=0))
    if options.header is None and layout.is_transposed(head):
        return layout.transposed_grid(list(csv.reader(lines(), delimiter=delimiter))), delimiter
    header = layout.find_header(head, options)
    if not any(map(any, head[header + 1 :])) and next(reader, None) is None:
        raise DataError("The file has column names but no data. Export the table again.")
    first_line = next(islice(lines(), records[header][1], None), "")
    has_row_names = first_line.startswith('"') or delimiter != ","
    names = _fitted_names(head[header], head[header + 1 :], has_row_names)
    reading = pyarrow.csv.ReadOptions(
        encoding=encoding,
        skip_rows=records[header][1],
        column_names=[str(position) for position in range(len(names))],
        block_size=_BLOCK_BYTES,
        use_threads=False,  # Threads lose count of the rows, which messages need.
    )
    columns, row_numbers = _body(raw, reading, delimiter, header + 2, options)
    return layout.Grid(names, columns, row_numbers), delimiter


def _delimiter(lines: Sequence[str]) -> str:
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', "".join(lines[:1])):
        return declared[1]
    sample = "".join(lines[: _sample_lines(lines)])
    dialect = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=list(",;\t|"))
    return (dialect and dialect.delimiter) or ","


def _sample_lines(lines: Sequence[str]) -> int:
    """Enough lines to get past any titles, and few enough to be quick in a wide file."""
    return int(np.searchsorted(np.cumsum([len(line) for line in lines]), _SAMPLE_CHARACTERS)) + 2


def _fitted_names(names: Sequence[str], rows: layout.Rows, has_row_names: bool) -> list[str]:
    """One name per field, where the header is shorter or longer than the rows for a known cause."""
    rows = [row for row in rows if any(cell.strip() for cell in row)]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else len(names)
    if not any(cell.strip() for row in [names, *rows] for cell in row[min(width, len(names)) :]):
        return [*names, *[""] * width][:width]  # Only delimiters at the ends of lines differ.
    if width == len(names) + 1 and has_row_names:
        return ["", *names]  # R's write.table gives its row names no header.
    return list(names)


def _body(
    raw: bytes, reading: pyarrow.csv.ReadOptions, delimiter: str, first_row: int, options: Options
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """The columns under the header as text, and the number of each row."""
    passed_over: list[int] = []
    faults: list[str] = []

    def on_uneven_row(row: pyarrow.csv.InvalidRow) -> str:
        number = row.number - reading.skip_rows - 1 + first_row
        if number in options.skip or not row.text.strip(f" \t\x1a{delimiter}"):
            passed_over.append(number)
            return "skip"
        faults.append(
            f"Row {number} has {row.actual_columns} fields where the header has "
            f"{row.expected_columns}: {row.text[:60]!r}. Look for a stray {delimiter!r} or "
            f"quotation mark, leave the row out with skip=[{number}], or set header= or delimiter=."
        )
        return "error"

    parsing = pyarrow.csv.ParseOptions(
        delimiter=delimiter,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=on_uneven_row,
    )
    as_text = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(reading.column_names, pa.string()),
        null_values=[""],
        strings_can_be_null=True,
    )
    try:
        table = pyarrow.csv.read_csv(pa.BufferReader(raw), reading, parsing, as_text)
    except pa.ArrowInvalid as error:
        if faults:
            raise DataError(faults[0]) from error
        raise
    numbers = first_row + np.arange(table.num_rows + len(passed_over))
    _refuse_open_quote(table.columns[-1], delimiter, table.num_columns)
    return table.columns, np.setdiff1d(numbers, passed_over)


def _refuse_open_quote(last_column: pa.ChunkedArray, delimiter: str, width: int) -> None:
    """An unclosed quotation mark in the last column swallows the rows below it without an error."""
    whole_row = f"[\\r\\n](?:[^\\r\\n]*{re.escape(delimiter)}){{{min(max(width - 1, 1), 50)}}}"
    last_cell = last_column[-1:]
    if pc.any(pc.match_substring_regex(last_cell, whole_row)).as_py():
        raise DataError(
            f"A quotation mark before {last_cell[0].as_py()[:40]!r} is never closed, so the rows "
            "below it became one cell. Remove or close it."
        )
