"""One table of chosen statistics from several results."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from radstats.data.columns import label
from radstats.errors import OptionError, check_choice
from radstats.inference.binary.delong import NO_VARIANCE
from radstats.inference.binary.results import pair_cell, with_interval
from radstats.notes import LABELLED, Note, Sentence, the_models
from radstats.outcomes.kinds import chance_level
from radstats.outcomes.metric import Key
from radstats.report.statements import DIFFERENT, Statement, differences, measured, overall
from radstats.result import KEYS, Plot, Result, Source, tidy_frame
from radstats.tables.cells import Cell, Count, Name, PValue, Text
from radstats.tables.table import Row, Table
from radstats.verbs.compare.result import Comparison
from radstats.verbs.performance.rows import by_key, cell_of, label_of
from radstats.verbs.study.curves import CURVES, CurveRow, compared_curves, targets_in

CONFUSION = "confusion"
_TABLE = "table"
_MOST_TOLD = 2
_MOST_RECITED = 3
_RATES = {
    "sensitivity": ("True positive", "False negative"),
    "specificity": ("True negative", "False positive"),
}
_SETS = {
    "gains": ["auc", "auc_difference", "accuracy", "accuracy_difference"],
    "rates": list(_RATES),
    "calibration": ["calibration_intercept", "calibration_slope", "brier"],
}
_WITHIN = ("cohort", "group", "method")

_ADJUSTED = Sentence(
    "tabulate_adjusted",
    "The {p}-values are adjusted within each group of rows; the intervals are not.",
)()

_SIZE = Sentence("tabulate_size", "For {names:and}, there were {size}.")
_SIZE_OF_ALL = Sentence("tabulate_size_of_all", "There were {size}.")
_FOR = Sentence("tabulate_for", "For {name}, {clause:lower}")
_IN_SUBGROUP = Sentence("tabulate_in_subgroup", "In the subgroup {group:name}, {clause:lower}")
_NONE_WITHIN = Sentence(
    "tabulate_none_within",
    "No difference in {label} was shown by the {n} {n:comparison|comparisons} within subgroups",
)
_NO_OTHER = Sentence(
    "tabulate_no_other",
    "No difference was shown by the other {n} {n:comparison|comparisons} within subgroups",
)
_NONE_DIFFERED = Sentence(
    "tabulate_none_differed",
    "None of the {n} pairwise comparisons showed a difference in {label:* or in }",
)
_ALONE = Sentence("tabulate_alone", "{clause:capital}")
_ASSESSED = Sentence("tabulate_assessed", "performance was assessed {setting}")
_WITHIN_GROUPS = Sentence(
    "tabulate_within_groups", "Tests within subgroups are not adjusted for the number of subgroups."
)()

# Several columns can have the heading "p", so each goes by its statistic too.
_Column: TypeAlias = tuple[Key, str]
_Line: TypeAlias = dict[_Column, Cell]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tabulation(Result):
    """The chosen rows of several results, with each one's name as its ``cohort``.

    In a report it stands in for its ``results``, which give their Methods and questions.
    """

    _named: Sequence[tuple[str, Result]]
    _statistics: Sequence[str]
    _table: Table

    @property
    def results(self) -> list[Result]:
        return [result for _, result in self._named]

    @property
    def headings(self) -> dict[Result, str]:
        """What tells its results apart, if they have several names."""
        if len(dict(self._named)) == 1:
            return {}
        return {result: _capital(name) for name, result in self._named}

    def _tables(self) -> dict[str, Table]:
        return {_TABLE: self._table}

    def _plots(self) -> dict[str, Plot]:
        """A row of curves for each name, from its first comparison."""
        firsts: dict[str, Comparison] = {}
        for name, result in self._named:
            if isinstance(result, Comparison):
                firsts.setdefault(name, result)
        if not firsts:
            return {}
        rows = [
            CurveRow(self.headings.get(own, ""), _setting(name, own), own._plots())
            for name, own in firsts.items()
        ]
        models = dict.fromkeys(name for own in firsts.values() for name in own.names)
        targets = targets_in(next(iter(firsts.values())).estimates)
        plots = compared_curves(rows, targets, the_models(*models))
        shown = [CURVES] if chance_level(self._statistics[0]) else []
        return {name: Plot(plot.caption, plot.draw, name in shown) for name, plot in plots.items()}

    def _methods(self) -> list[str]:
        return []

    def _statements(self) -> list[list[Statement]]:
        """A paragraph for each name, and one on subgroups. Each cites the table once."""
        paragraphs = [list(self._paragraph(name)) for name in dict(self._named)]
        within = [
            clause
            for statistic in [*filter(_is_difference, self._statistics)][:1]
            for name, result in self._named
            for clause in _opened(name if self.headings else "", _of_subgroups(result, statistic))
        ]
        shown = [[_TABLE, CURVES]] * len(paragraphs) + [[_TABLE]]
        return [
            [Statement(each, names, cites=each is said[0]) for each in said]
            for said, names in zip([*paragraphs, within], shown, strict=True)
        ]

    def _paragraph(self, name: str) -> Iterator[Note]:
        """The first statistic, and every difference, gain or not."""
        results = [result for own, result in self._named if own == name]
        tidies, level = [_in_order(result) for result in results], _level(results[0])
        values = [each for each in self._statistics[:1] if not _is_difference(each)]
        rows = pd.concat(tidies)
        n_models = rows.loc[rows["statistic"].isin(values)].get("model", pd.Series()).nunique()
        if n_models > _MOST_RECITED and not any(map(_is_difference, self._statistics)):
            # With nothing to conclude, the text would only read the table aloud.
            values = []
        if _RATES.keys() & values:
            # Either rate alone would flatter a model.
            values = [each for each in self._statistics if each in _RATES]
        clauses = [each for one in values for each in _clauses(rows, one, level)]
        for statistic, tidy in product(filter(_is_difference, self._statistics), tidies):
            clauses += _clauses(tidy, statistic, level)
        return _opened(_told(name, results[0]), _with_no_differences_joined(clauses))


def tabulate(
    results: Result | Mapping[str, Result | Sequence[Result]],
    statistics: str | Sequence[str],
    *,
    caption: str,
) -> Tabulation:
    """Set several results in one table: a row for each model, and a column for each statistic.

    Parameters
    ----------
    results
        A result, such as that of ``compare``, ``evaluate`` or ``delong``; or several by name, where
        those that share a name go in a list. Each name, with any cohort or subgroup, heads a group
        of rows. It also opens a sentence, as in "For risk prediction, the AUC was", so write it as
        it stands there.
    statistics
        Names from their ``tidy()``. A difference, such as ``"auc_difference"``, has a row for each
        pair of models, and its p-value; it shares the column of its statistic. ``"confusion"``
        gives the four counts at the cutoff. Three names stand for several: ``"gains"`` for the AUC
        and accuracy with their differences, ``"rates"`` for sensitivity and specificity, and
        ``"calibration"`` for its intercept and slope and the Brier score.

    Returns
    -------
    Tabulation
        In a report it gives the results' Methods, the table, and sentences that cite it: on the
        first statistic and on every difference, which is called a gain only if its interval and
        its test both show one. Of comparisons, ``plot("curves")`` has a row for each name; a
        report shows it if the first statistic is one of discrimination.

    See Also
    --------
    Table.stack, Table.beside : Merge whole tables.

    Examples
    --------
    >>> import radstats as rs
    >>> vendors = rs.datasets.lidc().groupby("vendor")
    >>> aucs = {name: rs.auc(rows.malignant, rows.diameter) for name, rows in vendors}
    >>> tabulate(aucs, "auc", caption="Diameter, by vendor").table().to_frame().shape
    (4, 2)
    """
    named = _checked(results)
    known = dict.fromkeys(each for _, result in named for each in result.tidy()["statistic"])
    if all(rate in known for rate in _RATES):
        known[CONFUSION] = None
    asked = [statistics] if isinstance(statistics, str) else statistics
    wanted = [each for name in asked for each in _SETS.get(name, [name])]
    if not wanted:
        raise OptionError("Name at least one statistic, such as 'auc'.")
    for statistic in wanted:
        check_choice("statistics", statistic, known)
    groups: dict[Cell, dict[Cell, _Line]] = {}
    columns: dict[_Column, None] = {}
    used = []
    for (name, result), statistic in product(named, wanted):
        for row, cells in _cells(_in_order(result), statistic):
            line = groups.setdefault(_heading(_told(name, result), row), {}).setdefault(
                _model(row), {}
            )
            if line.keys() & cells.keys():
                raise OptionError(
                    f"{name!r} has several values of {statistic!r} for one model. Give each "
                    "result a name of its own."
                )
            line |= cells
            columns |= dict.fromkeys(cells)
            used.append((name, row))
    if not groups:
        raise OptionError("These results have no counts at a cutoff. Ask for 'sensitivity'.")
    notes = [*_sizes(named), *_remarks(named)]
    if "auc_difference" in wanted:
        others = [result for _, result in named if not isinstance(result, Comparison)]
        notes += NO_VARIANCE.within(note for result in others for note in result.notes)[:1]
    tests = [row for _, row in used if _is_difference(row.statistic)]
    if any(getattr(row, "p_adjusted", np.nan) > row.p_value for row in tests):
        notes.append(_ADJUSTED)
    if any(_has(row, "group") for row in tests):
        notes.append(_WITHIN_GROUPS)
    titled = caption if wanted == [CONFUSION] else with_interval(caption, _level(named[0][1]))
    keys = [key for key, _ in columns]
    ordered = sorted(columns, key=lambda column: (keys.index(column[0]), column[1] == "p"))
    headings = [
        "Difference" if all(map(_is_difference, wanted)) else "Model",
        *(heading for _, heading in ordered),
    ]
    rows = (row._asdict() | {"cohort": _cohort(name, row)} for name, row in used)
    return Tabulation(
        estimates=tidy_frame(rows).drop(columns="Index"),
        # Each result has its own fingerprint.
        source=replace(Source.joined(result.source for _, result in named), fingerprint=""),
        _named=named,
        _statistics=wanted,
        _table=Table(titled, headings, _rows(groups, ordered), notes=notes),
    )


def _opened(name: str, clauses: Iterable[Note]) -> Iterator[Note]:
    for k, clause in enumerate(clauses):
        yield _FOR(name=name, clause=clause) if name and k == 0 else _ALONE(clause=clause)


def _of_subgroups(result: Result, statistic: str) -> Iterator[Note]:
    """Each difference that is shown, and then how many comparisons showed none."""
    tidy = _in_order(result)
    if "group" not in tidy:
        return
    rows = tidy[(tidy["statistic"] == statistic) & tidy["group"].notna()].dropna(subset="estimate")
    told = [
        (group, clause)
        for group, own in rows.groupby("group", sort=False)
        for clause in _clauses(own.drop(columns="group"), statistic, _level(result))
    ]
    shown = [(group, clause) for group, clause in told if DIFFERENT.among([clause])]
    yield from (_IN_SUBGROUP(group=label(group), clause=clause) for group, clause in shown)
    if shown and len(shown) < len(rows):
        yield _NO_OTHER(n=len(rows) - len(shown))
    elif told and not shown:
        yield _NONE_WITHIN(n=len(rows), label=told[0][1].values["label"])


def _clauses(tidy: pd.DataFrame, statistic: str, level: float) -> list[Note]:
    """On all of the patients: at each horizon, but at no one cutoff of several."""
    rows = overall(tidy)
    if "term" in tidy and tidy.loc[tidy["statistic"] == statistic, "term"].nunique() == 1:
        rows = overall(tidy.drop(columns="term"))
    rows = rows[rows["statistic"] == statistic]
    # Without a word on which is which, several cohorts' or methods' values would mislead.
    if any(rows[each].nunique() > 1 for each in _WITHIN if each in rows):
        return []
    if _is_difference(statistic):
        return [note for key in by_key(rows) for note in _gaps(rows, key, level)]
    models = rows["model"].dropna().unique().tolist() if "model" in rows else []
    return [measured(rows, key, level, models) for key in by_key(rows)]


def _gaps(rows: pd.DataFrame, key: Key, level: float) -> list[Note]:
    """Many pairs, of which none differs, take one sentence. The table has their intervals."""
    told, n = list(differences(rows, key, level)), len(by_key(rows)[key])
    if n > _MOST_TOLD and not DIFFERENT.among(told):
        return [_NONE_DIFFERED(n=n, label=[told[0].values["label"]])]
    return told


def _with_no_differences_joined(clauses: Sequence[Note]) -> list[Note]:
    joined: list[Note] = []
    for clause in clauses:
        alike = _NONE_DIFFERED.among([*joined[-1:], clause])
        if len(alike) == 2 and alike[0].values["n"] == clause.values["n"]:
            labels = [*joined.pop().values["label"], *clause.values["label"]]
            clause = _NONE_DIFFERED(n=clause.values["n"], label=labels)
        joined.append(clause)
    return joined


def _checked(results: object) -> list[tuple[str, Result]]:
    if isinstance(results, Result):
        return [("", results)]
    by_name = results if isinstance(results, Mapping) else {}
    named = [
        (str(name), result)
        for name, own in by_name.items()
        for result in (own if isinstance(own, list | tuple) else [own])
    ]
    if not named or not all(isinstance(result, Result) for _, result in named):
        raise OptionError(
            "tabulate takes a result, or results by name, such as {'Centre B': comparison}."
        )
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
    notes = [_SIZE(names=list(own), size=size) for size, own in names.items()]
    if len(names) == 1 and all(isinstance(result, Comparison) for _, result in named):
        notes = [_SIZE_OF_ALL(size=next(iter(names)))]
    return notes


def _remarks(named: Sequence[tuple[str, Result]]) -> list[str]:
    """The comparisons' own notes, after their counts. One that is not true of all says of which."""
    owners: dict[str, dict[str, None]] = {}
    for name, result in named:
        for note in result.notes[1:] if isinstance(result, Comparison) else ():
            owners.setdefault(note, {})[_capital(name)] = None
    return [
        note if len(names) == len(dict(named)) else LABELLED(label=", ".join(names), text=note)
        for note, names in owners.items()
    ]


def _in_order(result: Result) -> pd.DataFrame:
    """A comparison's models as they were given, since its own rows end with the reference."""
    tidy = result.tidy()
    if not isinstance(result, Comparison):
        return tidy
    places = tidy["model"].map({name: k for k, name in enumerate(result.names)})
    keys = [key for key in ("statistic", *KEYS) if key in tidy and key != "model"]
    runs = tidy.groupby(keys, dropna=False, sort=False).ngroup()
    return tidy.iloc[np.lexsort((places.fillna(len(result.names)), runs))]


def _told(name: str, result: Result) -> str:
    """Cross-validated values are called so, beside those of frozen fits."""
    is_resampled = isinstance(result, Comparison) and not result.fits
    return f"{name}, cross-validated" if name and is_resampled else name


def _setting(name: str, result: Comparison) -> str:
    return _told(name, result) or _ASSESSED(setting=result.setting)


def _capital(name: str) -> str:
    """A name as a heading. One such as mRMR or p53 stays as it is."""
    name = name.removeprefix("the ")
    word = name.partition(" ")[0].replace("-", "")
    return name[0].upper() + name[1:] if word.isalpha() and word.islower() else name


def _cohort(name: str, row: Any) -> str | None:
    return ", ".join(filter(None, [name, row.cohort if _has(row, "cohort") else ""])) or None


def _is_difference(statistic: str) -> bool:
    return statistic.endswith("_difference")


def _has(row: Any, field: str) -> bool:
    return bool(pd.notna(getattr(row, field, None)))


def _heading(name: str, row: Any) -> Cell:
    parts: list[Cell] = [_capital(name)] if name else []
    parts += [Name(label(getattr(row, each))) for each in _WITHIN if _has(row, each)]
    if not parts:
        return "Overall"
    heading = Text(", ".join(["{}"] * len(parts)), *parts)
    if not (_has(row, "group") and _has(row, "n") and _has(row, "events")):
        return heading
    return Text("{} (n = {}; events, {})", heading, Count(int(row.n)), Count(int(row.events)))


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
        if list(groups) == ["Overall"] and None not in lines:
            return [Row([model, *map(line.get, columns)]) for model, line in lines.items()]
        if list(lines) == [None]:
            rows.append(Row([heading, *map(lines[None].get, columns)]))
            continue
        rows.append(Row([heading], heading=True))
        rows += [Row([model, *map(line.get, columns)], indent=1) for model, line in lines.items()]
    return rows
