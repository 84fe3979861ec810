"""The arrays or Series given to a statistic, lined up row by row."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radstats.data.columns import as_numbers, blanks_as_missing, check_levels
from radstats.data.outcome import EventCoding
from radstats.errors import DataError, listed
from radstats.notes import Note, Sentence, first_of
from radstats.result import Source
from radstats.stats.round_off import merge_round_off

GAPS_IN_COLUMN = Sentence("missing_in_column", "{column:term}: {n:d}")
_GAPS_IN_MORE = Sentence("missing_in_more_columns", "{shown:*, }, and {n} more {n:column|columns}")
DROPPED_ROWS = Sentence(
    "missing_rows_dropped",
    "{n:d} of {total:d} {#rows} {n:was|were} dropped for missing values ({where}).",
)


@dataclass(frozen=True, eq=False)
class Aligned:
    """Complete rows of some inputs, by argument name, and a note on the rows that were not."""

    columns: Mapping[str, pd.Series]
    notes: tuple[str, ...]
    source: Source

    def numbers(self, name: str) -> np.ndarray:
        return as_numbers(self.columns[name])

    def events(self, name: str, event: object) -> tuple[np.ndarray, EventCoding]:
        """An outcome as 1.0 and 0.0, and its coding."""
        coding = EventCoding.of(self.columns[name], event)
        return coding.encode(self.columns[name]), coding

    def clusters(self, name: str = "cluster") -> np.ndarray | None:
        """Patient codes from 0, or None if that input was not given."""
        return cluster_codes(self.columns[name]) if name in self.columns else None


def align(inputs: Mapping[str, ArrayLike | None]) -> Aligned:
    """Pair Series by label and plain arrays by position, then keep the complete rows.

    Inputs that are None or False are left out. Values that differ only by round-off are made equal.
    """
    given = {
        name: values for name, values in inputs.items() if not (values is None or values is False)
    }
    index = _common_index(given)
    columns = {
        name: blanks_as_missing(_on_index(name, values, index)) for name, values in given.items()
    }
    # Two fits' predictions share a name, so their arguments tell them apart.
    uses = Counter(column.name for column in columns.values())
    missing = {
        str(column.name if uses[column.name] == 1 else name): column.isna().to_numpy()
        for name, column in columns.items()
    }
    incomplete = np.any([column.isna().to_numpy() for column in columns.values()], axis=0)
    notes = dropped_rows_note({name: int(gaps.sum()) for name, gaps in missing.items()}, incomplete)
    return Aligned(
        {name: _without_round_off(column[~incomplete]) for name, column in columns.items()},
        notes,
        Source.of_columns(columns.values()),
    )


def missing_counts(missing: Mapping[str, int], *, most: int = 5) -> Note:
    """The emptiest columns with their numbers of gaps, for a message."""
    worst = sorted((name for name in missing if missing[name]), key=lambda name: -missing[name])
    shown = [GAPS_IN_COLUMN(column=name, n=missing[name]) for name in worst[:most]]
    if len(worst) <= most:
        return first_of(shown, most=most)
    return _GAPS_IN_MORE(shown=shown, n=len(worst) - most)


def dropped_rows_note(missing: Mapping[str, int], incomplete: np.ndarray) -> tuple[Note, ...]:
    """State the rows lost to missing values, from the count per column. Losing all is refused."""
    if not incomplete.any():
        return ()
    where = missing_counts(missing)
    if incomplete.all():
        raise DataError(
            f"Every row has a missing value ({where}). Leave out the emptiest columns, "
            "or give the model an rs.Impute() step."
        )
    return (DROPPED_ROWS(n=incomplete.sum(), total=len(incomplete), where=where),)


def cluster_codes(ids: pd.Series) -> np.ndarray:
    """Number patients from 0 in the order of their ids, so that row order does not matter.

    An id that is spelled in two ways is refused: that patient would straddle the folds.
    """
    if not pd.api.types.is_numeric_dtype(ids):
        check_levels(ids)
    return pd.factorize(ids, sort=True)[0]


def _common_index(given: Mapping[str, ArrayLike]) -> pd.Index:
    for name, values in given.items():
        if np.ndim(values) != 1 or len(values) == 0:  # type: ignore[arg-type]
            raise DataError(
                f"{name} must be an array or Series with one value per row, such as data['column']."
            )
    labelled = {name: values for name, values in given.items() if isinstance(values, pd.Series)}
    lengths = {name: np.shape(values)[0] for name, values in given.items()}
    if len(labelled) < len(given) and len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise DataError(f"The inputs must have one value per row, but {sizes}.")
    if not labelled:
        return pd.RangeIndex(next(iter(lengths.values())))
    first, *rest = labelled
    index = labelled[first].index
    for name in rest:
        other = labelled[name].index
        if other.equals(index):
            continue
        unmatched = index.symmetric_difference(other, sort=False)
        if len(unmatched):
            raise DataError(
                f"{first} and {name} have different row labels ({listed(unmatched)} "
                "in only one). Take both from the same rows."
            )
        if index.has_duplicates or other.has_duplicates or len(labelled) < len(given):
            raise DataError(
                f"{first} and {name} are in different orders, and repeated labels or a plain "
                "array among the inputs leave the pairing unclear. Take all from one frame."
            )
        for numbered, reordered in ((first, name), (name, first)):
            if labelled[numbered].index.equals(pd.RangeIndex(len(index))):
                raise DataError(
                    f"{numbered} is labelled 0, 1, 2, ..., as any new Series is, and {reordered} "
                    "has those labels in another order, so they could pair by label or by "
                    f"position. To pair by position, give {numbered} as an array, with "
                    f".to_numpy(). To pair by label, call .sort_index() on {reordered}."
                )
    return index


def _without_round_off(column: pd.Series) -> pd.Series:
    if column.dtype.kind != "f":
        return column
    values = column.to_numpy(dtype=float)
    merged = merge_round_off(values)
    return column if merged is values else pd.Series(merged, column.index, name=column.name)


def _on_index(name: str, values: ArrayLike, index: pd.Index) -> pd.Series:
    if type(values).__module__.startswith("polars."):
        # It has no labels, so it pairs by position, as an array does.
        column = cast(Any, values).to_pandas()
        return column.set_axis(index).rename(column.name or name)
    if not isinstance(values, pd.Series):
        return pd.Series(values, index=index, name=name)
    column = values if values.index.equals(index) else values.reindex(index)
    return column.rename(name if values.name is None else values.name)
