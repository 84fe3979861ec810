"""The options of ``read``, for the commands that take a table of patients."""

import inspect
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option, echo

if TYPE_CHECKING:
    import pandas as pd


def patients(path: Path, context: Context) -> "pd.DataFrame":
    """Read under the options that the command was given. Rows count from 1, for messages."""
    from radstats.data.reading.read import read

    given = {name: context.params.get(name) for name in inspect.signature(read).parameters}
    rows = read(path, **{name: value for name, value in given.items() if value is not None})
    rows.index += 1
    return rows


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show warnings without the line of Python that raised them."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: echo(f"Warning: {message}", err=True)
        yield


def _option(words: str, *flags: str) -> Any:
    return Option(*flags, help=words, rich_help_panel="If the table is ambiguous")


Sheet = Annotated[str | None, _option("The name of the sheet.")]
Header = Annotated[int | None, _option("The row with the column names, counted from 1.")]
Skip = Annotated[list[int] | None, _option("A row to leave out. Repeatable.")]
DataToEnd = Annotated[bool, _option("The last rows are data, not totals.", "--data-to-end")]
Delimiter = Annotated[str | None, _option("The character between fields.")]
Decimal = Annotated[str | None, _option("The decimal mark, . or ,")]
DayFirst = Annotated[bool | None, _option("Whether 01/02/2024 is in February.")]
Encoding = Annotated[str | None, _option("Such as cp1250 or gbk.")]
Missing = Annotated[list[str] | None, _option("A further code for missing. Repeatable.")]
Text = Annotated[list[str] | None, _option("A column to keep as it is written. Repeatable.")]
Repeated = Annotated[str, _option("refuse columns that share a name, or number them.")]
