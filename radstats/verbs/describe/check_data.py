"""One call that lists what is wrong with a table before anything is fitted to it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radstats.data.columns import (
    as_frame,
    check_levels,
    is_categorical,
    non_numeric_columns,
    require_columns,
)
from radstats.data.feature_names import is_export_metadata
from radstats.data.missing_codes import likely_code
from radstats.data.patients import ClusterChoice, find_patients
from radstats.errors import DataError, check_choice, listed
from radstats.notes import Note, Sentence, ask, names
from radstats.result import SIMULATED_COLUMN, Result, Source, tidy_frame
from radstats.stats.round_off import merge_round_off
from radstats.tables.cells import Count, Name
from radstats.tables.table import Row, Table

# The AUC, or rank correlation, from which a column all but equals the outcome.
LEAK = 0.97
# With fewer rows than this per class or level, chance alone gives such a value.
_LEAST_ROWS = 5
# Rows that agree in this many measurements are copies, whatever their ids say.
_LEAST_MEASUREMENTS = 5
_MOST_SHOWN = 10

_HEADINGS = {
    "equals_outcome": "Columns that all but equal the outcome",
    "repeated_rows": "Repeated rows",
    "infinite": "Infinite values",
    "missing_code": "Likely codes for missing",
    "stray_words": "Words among numbers",
    "similar_labels": "Labels that differ only in case or spaces",
    "constant": "Constant or empty columns",
    "duplicated": "Duplicated columns",
    "missing": "Missing values",
}

_LEAK = Sentence("check_leak", "The outcome can be read from {columns}.")
_ASK_KNOWN = Sentence("check_ask_known", "Was that known at the time of prediction?")
_COPIES = Sentence("check_copies", "Some rows are copies of others.")
_ASK_COPIES = Sentence("check_ask_copies", "Are they counted as different patients?")
_CAPTION = Sentence("check_caption", "Data check of {rows} rows and {columns} columns")
_CLEAN = Sentence("check_clean", "None found: {kinds:*; }.")
_METHODS_WITH_OUTCOME = Sentence(
    "check_methods_with_outcome",
    "The data were checked for constant and duplicated variables, missing and infinite values, "
    "repeated records, and variables that all but equalled the outcome (AUC or rank correlation "
    "of at least {leak:g}).",
)
_METHODS = Sentence(
    "check_methods",
    "The data were checked for constant and duplicated variables, missing and infinite values, "
    "and repeated records.",
)


@dataclass(frozen=True)
class _Finding:
    statistic: str
    term: str
    estimate: int
    detail: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DataCheck(Result):
    """What ``check_data`` found. In ``tidy()``, ``estimate`` is the number of rows concerned."""

    shape: tuple[int, int]
    outcomes: tuple[str, ...]

    def columns(self, *kinds: str) -> list[str]:
        """The columns with findings of these kinds, as in ``columns("constant", "duplicated")``."""
        for kind in kinds:
            check_choice("kind", kind, [name for name in _HEADINGS if name != "repeated_rows"])
        return self.estimates["term"][self.estimates["statistic"].isin(kinds)].unique().tolist()

    def concerns(self) -> list[str]:
        found: list[str] = []
        if leaks := self.columns("equals_outcome"):
            found.append(ask(_LEAK(columns=names(leaks)), _ASK_KNOWN()))
        if self.estimates["statistic"].eq("repeated_rows").any():
            found.append(ask(_COPIES(), _ASK_COPIES()))
        return found

    def _tables(self) -> dict[str, Table]:
        rows, clean = [], []
        for kind, heading in _HEADINGS.items():
            found = self.estimates[self.estimates["statistic"] == kind]
            if found.empty:
                if kind != "equals_outcome" or self.outcomes:
                    clean.append(heading.lower())
                continue
            rows.append(Row([heading], heading=True))
            rows += [
                Row([Name(term), Count(int(count)), detail], indent=1)
                for term, count, detail in found[["term", "estimate", "detail"]].to_numpy()[
                    :_MOST_SHOWN
                ]
            ]
            if len(found) > _MOST_SHOWN:
                rows.append(Row([f"and {len(found) - _MOST_SHOWN} more", None, None], indent=1))
        table = Table(
            _CAPTION(rows=self.shape[0], columns=self.shape[1]),
            ["Finding", "Rows", "Detail"],
            rows or [Row(["Nothing found", None, None])],
            notes=[_CLEAN(kinds=clean)] if clean else [],
        )
        return {"findings": table}

    def _methods(self) -> list[Note]:
        if self.outcomes:
            return [_METHODS_WITH_OUTCOME(leak=LEAK)]
        return [_METHODS()]


def check_data(
    data: pd.DataFrame, *, outcome: str | Sequence[str] | None = None, cluster: ClusterChoice = None
) -> DataCheck:
    """List the columns and rows that would spoil an analysis. Nothing is changed.

    It finds constant, duplicated, missing and infinite values, words among numbers, labels that
    differ only in case or spaces, repeated rows, and columns that all but equal the outcome.

    Parameters
    ----------
    outcome
        The outcome column, or several, such as a time and a status.
    cluster
        The patient id, which is ignored when rows are compared.

    Returns
    -------
    DataCheck
        One row per finding; ``columns`` lists the columns with findings of a kind.

    See Also
    --------
    table_one, screen

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"a": [1.5, 2.5, 4.0], "b": [1.5, 2.5, 4.0], "c": [0, 0, 0]})
    >>> check_data(data).columns("constant", "duplicated")
    ['c', 'b']
    """
    data = _with_hashable_cells(as_frame(data))
    patients = find_patients(data, cluster)
    cluster = patients.column
    outcomes = (outcome,) if isinstance(outcome, str) else tuple(() if outcome is None else outcome)
    require_columns(data, outcomes if cluster is None else [*outcomes, cluster])
    columns = {
        name: values
        for name, values in data.items()
        if name != SIMULATED_COLUMN and not is_export_metadata(str(name))
    }
    numbers = {name: _numbers(values) for name, values in columns.items()}
    predictors = {name: numbers[name] for name in columns if name not in (*outcomes, cluster)}
    findings = [
        *(found for name in outcomes for found in _leaks(data, name, predictors)),
        *_repeated_rows(data, predictors),
        *(found for name in columns for found in _faults(columns[name], numbers[name])),
        *_duplicated_columns(columns, numbers),
    ]
    findings.sort(key=lambda found: list(_HEADINGS).index(found.statistic))
    rows = pd.DataFrame(map(vars, findings), columns=["statistic", "term", "estimate", "detail"])
    return DataCheck(
        estimates=tidy_frame(rows),
        notes=patients.notes,
        source=Source.of(data),
        shape=data.shape,
        outcomes=outcomes,
    )


def _with_hashable_cells(data: pd.DataFrame) -> pd.DataFrame:
    """Lists and arrays, as in the diagnostics that pyradiomics returns, become their text."""
    nested = [
        name
        for name in non_numeric_columns(data)
        if data[name].dtype == object and not all(map(pd.api.types.is_hashable, data[name]))
    ]
    if nested:
        data = data.copy()
        for name in nested:
            data[name] = data[name].map(str, na_action="ignore")
    return data


def _numbers(values: pd.Series) -> np.ndarray | None:
    """A column as floats, with stray words missing; None for categories."""
    if is_categorical(values):
        return None
    numbers = pd.to_numeric(values, errors="coerce").to_numpy().real
    return merge_round_off(np.where(values.isna(), np.nan, numbers).astype(float))


def _faults(values: pd.Series, numbers: np.ndarray | None) -> Iterator[_Finding]:
    name, missing = str(values.name), values.isna().to_numpy()
    present = values[~missing]
    cells = numbers[~missing] if numbers is not None and values.dtype.kind == "f" else present
    if len(pd.unique(cells)) < 2:
        detail = "No values" if present.empty else f"Always {present.iloc[0]}"
        yield _Finding("constant", name, len(present) or len(values), detail)
    if missing.any() and not missing.all():
        yield _Finding("missing", name, missing.sum(), f"Rows {listed(values.index[missing])}")
    if numbers is None:
        try:
            check_levels(values)
        except DataError:
            folded = present.astype(str).str.replace(r"\s", "", regex=True).str.casefold()
            mixed = present[present.groupby(folded.to_numpy()).transform("nunique").to_numpy() > 1]
            yield _Finding("similar_labels", name, len(mixed), listed(mixed.unique()))
        return
    if (infinite := np.isinf(numbers)).any():
        yield _Finding("infinite", name, infinite.sum(), f"Rows {listed(values.index[infinite])}")
    if (words := np.isnan(numbers) & ~missing).any():
        yield _Finding("stray_words", name, words.sum(), listed(values[words].unique()))
    if (code := likely_code(values, numbers)) is not None:
        yield _Finding("missing_code", name, (numbers == code).sum(), f"{code:g}")


def _duplicated_columns(
    columns: Mapping[str, pd.Series], numbers: Mapping[str, np.ndarray | None]
) -> Iterator[_Finding]:
    first_with: dict[bytes, str] = {}
    for name, values in columns.items():
        cells = numbers[name]
        hashes = pd.util.hash_array(values.to_numpy(object) if cells is None else cells + 0.0)
        present = hashes[values.notna().to_numpy()]
        if (present != present[:1]).any():
            original = first_with.setdefault(hashlib.sha256(hashes).digest(), name)
            if original != name:
                yield _Finding("duplicated", str(name), len(values), f"Same as {original}")


def _repeated_rows(
    data: pd.DataFrame, predictors: Mapping[str, np.ndarray | None]
) -> Iterator[_Finding]:
    measurements = pd.DataFrame(
        {
            name: cells
            for name, cells in predictors.items()
            if cells is not None and (np.abs(cells - np.round(np.nan_to_num(cells))) > 0).any()
        },
        index=range(len(data)),
    )
    # A constant, or a setting with few values, does not tell patients apart.
    varied = measurements.loc[:, measurements.nunique() > len(data) / 4]
    keys = pd.util.hash_pandas_object(data, index=False).to_numpy()
    telling = (varied.notna().sum(axis=1) >= _LEAST_MEASUREMENTS).to_numpy()
    copies = defaultdict(list)
    loose = pd.util.hash_pandas_object(varied, index=False).to_numpy() if telling.any() else keys
    for position, key in enumerate(np.where(telling, loose, keys).tolist()):
        copies[key].append(position)
    for rows in copies.values():
        if len(rows) > 1:
            same = "Identical" if len(set(keys[rows])) == 1 else "The same measurements"
            yield _Finding("repeated_rows", f"Rows {listed(data.index[rows])}", len(rows), same)


def _leaks(
    data: pd.DataFrame, outcome: str, predictors: Mapping[str, np.ndarray | None]
) -> Iterator[_Finding]:
    for target, binary in _targets(data[outcome]):
        for name, numbers in predictors.items():
            views = {"": _level_means(data[name], target) if numbers is None else numbers}
            if binary and data[name].isna().any():
                views[", from whether it is missing"] = data[name].isna().to_numpy(float)
            for how, cells in views.items():
                known = ~np.isnan(cells) & ~np.isnan(target)
                strength = _association(cells[known], target[known], binary=binary)
                if strength >= LEAK:
                    measure = "AUC" if binary else "Rank correlation"
                    detail = f"{measure} {strength:.3f} with {outcome}{how}"
                    yield _Finding("equals_outcome", str(name), known.sum(), detail)


def _targets(values: pd.Series) -> list[tuple[np.ndarray, bool]]:
    """The outcome as numbers, and whether it is binary. Several classes are taken one by one."""
    codes, levels = pd.factorize(values)
    numbers = _numbers(values)
    if len(levels) > 2 and numbers is not None:
        return [(numbers, False)]
    classes = range(1 if len(levels) == 2 else len(levels))
    return [(np.where(codes < 0, np.nan, codes == level), True) for level in classes]


def _level_means(values: pd.Series, target: np.ndarray) -> np.ndarray:
    """Score each category by its mean outcome. Small ones, which fit anything, get the overall."""
    groups = pd.Series(target).groupby(values.to_numpy(object))
    small = groups.transform("count") < _LEAST_ROWS
    return groups.transform("mean").mask(small, np.nanmean(target)).to_numpy(float)


def _association(cells: np.ndarray, target: np.ndarray, *, binary: bool) -> float:
    """The AUC, or Spearman's correlation, in whichever direction is the stronger."""
    if len(cells) < 2 * _LEAST_ROWS or cells.min() == cells.max() or target.min() == target.max():
        return 0.0
    ranks = pd.Series(cells).rank().to_numpy()
    if not binary:
        return abs(np.corrcoef(ranks, pd.Series(target).rank())[0, 1])
    if min(target.sum(), (1 - target).sum()) < _LEAST_ROWS:
        return 0.0
    return 0.5 + abs(ranks[target == 1].mean() - ranks[target == 0].mean()) / len(cells)
