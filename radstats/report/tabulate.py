"""One table of chosen statistics from several results."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from radstats.data.columns import label
from radstats.errors import OptionError, check_choice
from radstats.inference.binary.delong import NO_VARIANCE
from radstats.inference.binary.results import pair_cell, with_interval
from radstats.notes import Note, Sentence
from radstats.outcomes.metric import Key
from radstats.result import SIMULATED_NOTE, Result
from radstats.tables.cells import Cell, Count, Name, PValue, Text
from radstats.tables.table import Row, Table
from radstats.verbs.compare.result import Comparison
from radstats.verbs.performance.rows import by_key, cell_of, label_of

CONFUSION = "confusion"
_RATES = {
    "sensitivity": ("True positive", "False negative"),
    "specificity": ("True negative", "False positive"),
}
_WITHIN = ("cohort", "group", "method")

_ADJUSTED = Sentence(
    "tabulate_adjusted",
    "The {p}-values are adjusted within each group of rows; the intervals are not.",
)()

_SIZE = Sentence("tabulate_size", "{names:and}: {size}.")

# Several columns can have the heading "p", so each goes by its statistic too.
_Column: TypeAlias = tuple[Key, str]
_Line: TypeAlias = dict[_Column, Cell]


def tabulate(
    results: Mapping[str, Result | Sequence[Result]],
    statistics: str | Sequence[str],
    *,
    caption: str,
) -> Table:
    """Set several results in one table: a row for each model, and a column for each statistic.

    Parameters
    ----------
    results
        By name, results such as those of ``compare``, ``evaluate`` or ``delong``. Each name, with
        any cohort or subgroup, heads a group of rows. Results that share a name can go in a list.
    statistics
        Names from their ``tidy()``. A difference, such as ``"auc_difference"``, has a row for each
        pair of models, and its p-value. ``"confusion"`` gives the four counts at the cutoff.

    Returns
    -------
    Table
        In a report, pass the results as ``summarises=``, so that they give their Methods.

    See Also
    --------
    Table.stack, Table.beside : Merge whole tables.

    Examples
    --------
    >>> import radstats as rs
    >>> vendors = rs.datasets.lidc().groupby("vendor")
    >>> aucs = {name: rs.auc(rows.malignant, rows.diameter) for name, rows in vendors}
    >>> tabulate(aucs, "auc", caption="Diameter, by vendor").to_frame().shape
    (4, 2)
    """
    named = _checked(results)
    known = dict.fromkeys(each for _, result in named for each in result.tidy()["statistic"])
    if all(rate in known for rate in _RATES):
        known[CONFUSION] = None
    wanted = [statistics] if isinstance(statistics, str) else list(statistics)
    if not wanted:
        raise OptionError("Name at least one statistic, such as 'auc'.")
    for statistic in wanted:
        check_choice("statistics", statistic, known)
    groups: dict[Cell, dict[Cell, _Line]] = {}
    columns: dict[_Column, None] = {}
    is_adjusted = False
    for (name, result), statistic in product(named, wanted):
        for row, cells in _cells(result.tidy(), statistic):
            line = groups.setdefault(_heading(name, row), {}).setdefault(_model(row), {})
            if line.keys() & cells.keys():
                raise OptionError(
                    f"{name!r} has several values of {statistic!r} for one model. Give each "
                    "result a name of its own."
                )
            line |= cells
            columns |= dict.fromkeys(cells)
            is_adjusted |= getattr(row, "p_adjusted", np.nan) > row.p_value
    if not groups:
        raise OptionError("These results have no counts at a cutoff. Ask for 'sensitivity'.")
    notes = _sizes(named)
    if "auc_difference" in wanted:
        notes += NO_VARIANCE.within(note for _, result in named for note in result.notes)[:1]
    if is_adjusted:
        notes.append(_ADJUSTED)
    if any(result.source.simulated for _, result in named):
        notes.append(SIMULATED_NOTE)
    titled = caption if wanted == [CONFUSION] else with_interval(caption, _level(named[0][1]))
    headings = [
        "Difference" if all(map(_is_difference, wanted)) else "Model",
        *(heading for _, heading in columns),
    ]
    return Table(titled, headings, _rows(groups, [*columns]), notes=notes)


def _checked(results: object) -> list[tuple[str, Result]]:
    by_name = results if isinstance(results, Mapping) else {}
    named = [
        (str(name), result)
        for name, own in by_name.items()
        for result in (own if isinstance(own, list | tuple) else [own])
    ]
    if not named or not all(isinstance(result, Result) for _, result in named):
        raise OptionError("tabulate takes results by name, such as {'Centre B': comparison}.")
    if len({_level(result) for _, result in named}) > 1:
        raise OptionError("These results' intervals differ in level=. Give them all the same.")
    return named


def _level(result: Result) -> float:
    return getattr(result, "level", 0.95)


def _sizes(named: Sequence[tuple[str, Result]]) -> list[Note]:
    """Who is behind each comparison, said once for those that are alike."""
    names: dict[Note, dict[str, None]] = {}
    for name, result in named:
        if isinstance(result, Comparison):
            names.setdefault(result.counts.phrase(), {})[name] = None
    return [_SIZE(names=list(own), size=size) for size, own in names.items()]


def _is_difference(statistic: str) -> bool:
    return statistic.endswith("_difference")


def _has(row: Any, field: str) -> bool:
    return bool(pd.notna(getattr(row, field, None)))


def _heading(name: str, row: Any) -> Cell:
    parts = [Name(label(getattr(row, each))) for each in _WITHIN if _has(row, each)]
    return Text("{}" + ", {}" * len(parts), name, *parts) if parts else name


def _model(row: Any) -> Cell:
    if _has(row, "first"):
        return pair_cell(row)
    return Name(row.model) if _has(row, "model") else None


def _cells(tidy: pd.DataFrame, statistic: str) -> Iterator[tuple[Any, _Line]]:
    """Each tidy row of a statistic, with the cells that it fills."""
    names = list(_RATES) if statistic == CONFUSION else [statistic]
    for key, rows in by_key(tidy[tidy["statistic"].isin(names)]).items():
        for row in rows:
            if statistic == CONFUSION:
                if _has(row, "denominator"):
                    yield row, _counts(key, int(row.numerator), int(row.denominator))
            elif _is_difference(statistic):
                p_value = row.p_adjusted if _has(row, "p_adjusted") else row.p_value
                yield row, {(key, label_of(key)): cell_of(row), (key, "p"): PValue(p_value)}
            else:
                yield row, {(key, label_of(key)): cell_of(row)}


def _counts(key: Key, right: int, n: int) -> _Line:
    headings = _RATES[key.statistic]
    return {(key, headings[0]): Count(right), (key, headings[1]): Count(n - right)}


def _rows(groups: Mapping[Cell, Mapping[Cell, _Line]], columns: Sequence[_Column]) -> list[Row]:
    rows = []
    for heading, lines in groups.items():
        if list(lines) == [None]:
            rows.append(Row([heading, *map(lines[None].get, columns)]))
            continue
        rows.append(Row([heading], heading=True))
        rows += [Row([model, *map(line.get, columns)], indent=1) for model, line in lines.items()]
    return rows
