"""Clauses of a Results section, from tidy rows. None claims more than its interval shows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from radstats.notes import Note, Sentence, the_models
from radstats.outcomes.metric import METRICS, Key
from radstats.tables.cells import Cell, Interval, PValue, Range, Text
from radstats.tables.statistics import cell_for
from radstats.tables.styles import Written
from radstats.verbs.performance.rows import by_key, label_of

_VALUE = Sentence("results_value", "{estimate} ({percent:g}% CI {limits})")
_FOR_MODEL = Sentence("results_for_model", "{value} for {model}")
_WAS = Sentence("results_was", "the {label} was {values:and}")
_LOWER = Sentence("results_lower", "{label:lower}")
_GAP = Sentence("results_gap", "difference {estimate}, {percent:g}% CI {limits}; {test}")
_UNTESTED_GAP = Sentence("results_untested_gap", "difference {estimate}")
_WITH_GAP = Sentence("results_with_gap", "{model} ({gap})")
DIFFERENT = Sentence(
    "results_different", "The {label} was {direction} for {first} than for {second} ({gap})"
)
_NOT_SHOWN = Sentence(
    "results_not_shown",
    "Compared with {second}, no difference in {label} was shown for {firsts:or}",
)
_NONE_SHOWN = Sentence("results_none_shown", "No difference in {label} was shown between any two")
_NO_OTHER_SHOWN = Sentence("results_no_other_shown", "No other difference in {label} was shown")
_INFORMATIVE = Sentence(
    "results_informative",
    "A global test found that the features of {model} held information on the outcome{beyond} "
    "({test}), which does not by itself show better prediction",
)
_UNINFORMATIVE = Sentence(
    "results_uninformative",
    "A global test did not show that the features of {model} held information on the "
    "outcome{beyond} ({test})",
)
_BEYOND = Sentence("results_beyond", " beyond its other terms")()


@dataclass(frozen=True)
class Statement:
    """A sentence that lacks its full stop, and the names of the exhibits that bear it out.

    One that ``follows`` has those exhibits as its subject.
    """

    clause: Note
    shown_in: Sequence[str]
    cites: bool = True
    follows: bool = False


def overall(estimates: pd.DataFrame) -> pd.DataFrame:
    """The rows that are of all patients, and of no one term or threshold."""
    keys = [key for key in ("group", "term", "threshold") if key in estimates]
    return estimates[estimates[keys].isna().all(axis=1) & estimates["estimate"].notna()]


def discrimination(rows: pd.DataFrame) -> list[Key]:
    """The measures of ranking that a text quotes: of the whole outcome, and at the last horizon."""
    names = [name for name, metric in METRICS.items() if metric.chance and metric.headline]
    keys = [key for key in by_key(rows[rows["statistic"].isin(names)]) if key.level is None]
    return list({key.statistic: key for key in sorted(keys, key=lambda k: k.time or 0)}.values())


def calibration(rows: pd.DataFrame) -> list[Key]:
    """A slope and an intercept: of the whole follow-up, or else at the last horizon."""
    ideals = {name: m.ideal for name, m in METRICS.items() if m.headline and m.ideal is not None}
    keys = [key for key in by_key(rows[rows["statistic"].isin(list(ideals))]) if key.level is None]
    ordered = sorted(keys, key=lambda key: math.inf if key.time is None else key.time)
    by_ideal = {ideals[key.statistic]: key for key in ordered}
    return [by_ideal[ideal] for ideal in sorted(by_ideal, reverse=True)]


def measured(rows: pd.DataFrame, key: Key, level: float, names: Sequence[str] = ()) -> Note:
    """Such as "the AUC was 0.71 (95% CI 0.63–0.79)", for each of the models with these names."""
    own = by_key(rows[rows["statistic"] == key.statistic])[key]
    values = [quoted(own[0], level)]
    if names:
        found = sorted(
            (row for row in own if row.model in names), key=lambda r: names.index(r.model)
        )
        values = [
            _FOR_MODEL(value=quoted(row, level), model=the_models(row.model)) for row in found
        ]
    return _WAS(label=in_prose(key), values=values)


def differences(rows: pd.DataFrame, key: Key, level: float) -> Iterator[Note]:
    """A model is higher or lower only if both its interval and its adjusted test say so."""
    pairs = by_key(rows[rows["statistic"] == f"{key.statistic}_difference"]).get(key, [])
    undecided: dict[str, list[Note]] = {}
    for row in pairs:
        first, gap = the_models(row.first), _gap(row, level, is_adjusted=len(pairs) > 1)
        if (row.lower > 0 or row.upper < 0) and _p_value(row) < 1 - level:
            direction = "higher" if row.lower > 0 else "lower"
            second = the_models(row.second)
            yield DIFFERENT(
                label=in_prose(key), direction=direction, first=first, second=second, gap=gap
            )
        else:
            undecided.setdefault(row.second, []).append(_WITH_GAP(model=first, gap=gap))
    # Of every pair of several models, the table has the numbers.
    if len(undecided) > 1:
        is_any_shown = sum(map(len, undecided.values())) < len(pairs)
        yield (_NO_OTHER_SHOWN if is_any_shown else _NONE_SHOWN)(label=in_prose(key))
        return
    for name, firsts in undecided.items():
        yield _NOT_SHOWN(label=in_prose(key), second=the_models(name), firsts=firsts)


def global_test(row: Any, model: Note, level: float, *, has_terms: bool) -> Note:
    sentence = _INFORMATIVE if _p_value(row) < 1 - level else _UNINFORMATIVE
    return sentence(model=model, beyond=_BEYOND if has_terms else "", test=_test(row))


def in_prose(key: Key) -> str:
    """Within a sentence, only a name or an abbreviation keeps its capital."""
    label = label_of(key)
    first = label.split()[0]
    return _LOWER(label=label) if first.istitle() and first not in ("C", "Cox", "Brier") else label


def _p_value(row: Any) -> float:
    adjusted = getattr(row, "p_adjusted", None)
    return float(row.p_value if adjusted is None or pd.isna(adjusted) else adjusted)


def _test(row: Any, *, is_adjusted: bool = False) -> Written:
    template = "adjusted p = {}" if is_adjusted or _p_value(row) > row.p_value else "p = {}"
    return Written.of(Text(template, PValue(_p_value(row))))


def parts_of(row: Any) -> tuple[Cell, Cell]:
    """The estimate and its limits, if it has any, as the tables round them."""
    cell = cell_for(row.statistic, row.estimate, row.lower, row.upper)
    if not isinstance(cell, Interval):
        return cell, None
    estimate = replace(cell, lower=math.nan, upper=math.nan)
    return estimate, Range(cell.lower, cell.upper, cell.digits, cell.percent)


def quoted(row: Any, level: float) -> str:
    estimate, limits = parts_of(row)
    if limits is None:
        return Written.of(estimate)
    return _VALUE(estimate=Written.of(estimate), percent=100 * level, limits=Written.of(limits))


def _gap(row: Any, level: float, *, is_adjusted: bool) -> Note:
    estimate, limits = parts_of(row)
    if limits is None:
        return _UNTESTED_GAP(estimate=Written.of(estimate))
    return _GAP(
        estimate=Written.of(estimate),
        percent=100 * level,
        limits=Written.of(limits),
        test=_test(row, is_adjusted=is_adjusted),
    )
