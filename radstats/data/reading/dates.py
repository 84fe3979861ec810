"""Dates, where the order of day and month is certain."""

import warnings

import pandas as pd
import pyarrow as pa

from radstats.data.reading.words import all_match, first_match
from radstats.errors import DataError, RadstatsWarning, listed

_YEAR = "(?:19|20)[0-9]{2}"
_SMALL = "[0-9]{1,2}"
_OVER_12 = "(?:1[3-9]|2[0-9]|3[01])"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_TIME = r"(?:[ T][0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?: [AP]M)?)?"
_YEAR_FIRST = f"{_YEAR}[-/.]{_SMALL}[-/.]{_SMALL}{_TIME}"
_NAMED_MONTH = f"(?:{_SMALL}[- ]?{_MONTH}[- ]?|{_MONTH} {_SMALL},? ){_YEAR}{_TIME}"
_YEAR_LAST = f"{_SMALL}[-/.]{_SMALL}[-/.]{_YEAR}{_TIME}"
_SHORT_YEAR = f"{_SMALL}[-/.](?:{_SMALL}|{_MONTH})[-/.][0-9]{{2}}{_TIME}"


def parse_dates(columns: dict[str, pa.ChunkedArray], dayfirst: bool | None) -> dict[str, pd.Series]:
    """Those of the text columns that hold nothing but dates, as dates."""
    any_date = f"{_YEAR_FIRST}|{_NAMED_MONTH}|{_YEAR_LAST}"
    dates = {name: cells for name, cells in columns.items() if all_match(cells, any_date)}
    if short := [name for name, cells in columns.items() if all_match(cells, _SHORT_YEAR)]:
        warnings.warn(
            f"The dates in {listed(short)} have no century, so they were kept as text. "
            "Convert them with pandas.to_datetime(column, format=...).",
            RadstatsWarning,
            stacklevel=5,
        )
    if dayfirst is None:
        dayfirst = _is_day_first(dates)
    return {name: _parsed(name, cells, dayfirst) for name, cells in dates.items()}


def _is_day_first(dates: dict[str, pa.ChunkedArray]) -> bool:
    day = first_match(dates, f"{_OVER_12}[-/.]{_SMALL}[-/.]{_YEAR}{_TIME}")
    month = first_match(dates, f"{_SMALL}[-/.]{_OVER_12}[-/.]{_YEAR}{_TIME}")
    if day and month:
        raise DataError(
            f"Some dates start with the day ({day}) and some with the month ({month}). "
            "Correct them, or keep such a column as it is with text=."
        )
    if not (day or month) and (unclear := first_match(dates, _YEAR_LAST)):
        raise DataError(
            f"{unclear} may start with the day or the month, and no other date settles it. "
            "Pass dayfirst=True or dayfirst=False."
        )
    return day is not None


def _parsed(name: str, cells: pa.ChunkedArray, dayfirst: bool) -> pd.Series:
    typed = cells.to_pandas()
    # With the year in front, pandas cannot swap day and month to make a wrong date fit.
    order = r"\3-\2-\1" if dayfirst else r"\3-\1-\2"
    ordered = typed.str.replace(f"^({_SMALL})[-/.]({_SMALL})[-/.]({_YEAR})", order, regex=True)
    dates = pd.to_datetime(ordered, format="mixed", errors="coerce")
    wrong = typed.notna() & (dates.isna() | ordered.str.match(f"{_YEAR}[-/.]{_OVER_12}", na=False))
    if wrong.any():
        raise DataError(
            f"The column {name!r} holds dates that do not exist: {listed(typed[wrong])}. "
            f"Correct them, check dayfirst=, or keep the column as it is with text=[{name!r}]."
        )
    return dates.dt.as_unit("us")
