"""Open a table of any supported kind."""

from os import PathLike
from pathlib import Path

import pandas as pd


def read(path: str | PathLike[str]) -> pd.DataFrame:
    """Read a CSV or Excel file into a data frame."""
    file = Path(path)
    return pd.read_excel(file) if file.suffix == ".xlsx" else pd.read_csv(file)
