"""Writing a feature table: numbers unrounded, and text that no spreadsheet will run."""

from pathlib import Path

import pandas as pd

from radstats.errors import DataError, OptionError
from radstats.tables.files import replacing
from radstats.tables.formats.csv import _inert

_EXCEL_COLUMNS = 16_384


def check_output(output: Path, manifest: Path) -> None:
    """Refuse, before any work, a place that the table cannot or must not go."""
    if output.suffix.lower() not in (".csv", ".xlsx") or output.is_dir():
        raise OptionError(f"The output {str(output)!r} must be a .csv or .xlsx file.")
    if output.exists() and manifest.exists() and output.samefile(manifest):
        raise OptionError("The output would replace the manifest. Give it another name.")


def save_table(table: pd.DataFrame, output: Path) -> None:
    with replacing(output) as draft:
        if output.suffix.lower() == ".csv":
            # Without the byte order mark, Excel does not read UTF-8.
            safe = table.astype(object).map(_as_text).rename(columns=_as_text)
            safe.to_csv(draft, index=False, encoding="utf-8-sig")
        else:
            _save_workbook(table, draft)


def _as_text(cell: object) -> object:
    return _inert(cell) if isinstance(cell, str) else cell


def _save_workbook(table: pd.DataFrame, path: Path) -> None:
    from openpyxl.utils.exceptions import IllegalCharacterError

    from radstats.tables.formats.excel import _put_text

    if table.shape[1] > _EXCEL_COLUMNS:
        raise DataError(f"Excel cannot hold {table.shape[1]} columns. Write a .csv file.")
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        try:
            table.to_excel(writer, sheet_name="Features", index=False)
        except IllegalCharacterError as error:
            raise DataError(
                f"Excel cannot hold control characters: {str(error)!r} Write a .csv file."
            ) from error
        for row in writer.sheets["Features"].iter_rows():
            for cell in row:
                if isinstance(cell.value, str):
                    _put_text(cell, cell.value)
