"""Size limits, and unpacking that stops as soon as a file is past them."""

import bz2
import gzip
import io
import lzma
import zipfile
from pathlib import Path
from typing import IO, Any

from radstats.errors import DataError, listed

MAX_BYTES = 16 * 10**9
MAX_ROWS = 5_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 10**9
# Fixed in calamine, which reads the workbooks.
MAX_SHEET_CELLS = 10**8
# Real tables shrink up to about 30-fold. Small files may shrink as much as they like.
MAX_EXPANSION = 200
ALWAYS_UNPACKED = 10**8

_BLOCK = 2**24


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise DataError(
            f"The table is too large (at least {rows:,} rows × {columns:,} columns). The limits "
            f"are {MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Keep only "
            "the part that you need, and clear any stray cells far from the table."
        )


def check_bytes(unpacked: int, on_disk: int) -> None:
    """Refuse a file that is too large, or that unpacks to far more than a table would."""
    if unpacked > MAX_BYTES:
        raise DataError(
            f"The file holds more than the limit of {MAX_BYTES / 10**9:g} GB. "
            "Keep only the rows and columns that you need."
        )
    if unpacked > max(ALWAYS_UNPACKED, MAX_EXPANSION * on_disk):
        raise DataError(
            f"The file unpacks to over {MAX_EXPANSION} times its size, which is past the limit. "
            "If it really is a table, save it as an uncompressed CSV file."
        )


def _open_only_member(file: Path) -> IO[bytes]:
    with zipfile.ZipFile(file) as archive:
        names = [n for n in archive.namelist() if not (n.endswith("/") or "__MACOSX/" in n)]
        if len(names) != 1:
            raise DataError(
                f"The archive should hold one table, but holds {listed(names) or 'nothing'}. "
                "Unpack it and read the file that you need."
            )
        return archive.open(names[0])


UNPACKERS: dict[str, Any] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_only_member,
}


def unpacked_bytes(file: Path) -> bytes:
    """The contents of a file, unpacked if its name ends as a compressed file's does."""
    if file.suffix.lower() not in UNPACKERS:
        return file.read_bytes()
    contents, on_disk = io.BytesIO(), file.stat().st_size
    with UNPACKERS[file.suffix.lower()](file) as stream:
        while block := stream.read(_BLOCK):
            contents.write(block)
            check_bytes(contents.tell(), on_disk)
    return contents.getvalue()
