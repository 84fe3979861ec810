"""The options of ``read``, for the commands that take a table of patients."""

from typing import Annotated, Any

from typer import Option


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
