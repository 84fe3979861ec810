"""Clauses of a Results section on odds and hazard ratios: of variables, and of risk groups."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from radstats.notes import Note, Sentence
from radstats.report.formulas import IN_PROSE
from radstats.report.statements import parts_of
from radstats.tables.cells import Cell, Name, PValue, Text
from radstats.tables.statistics import label_for
from radstats.tables.styles import Written
from radstats.verbs.associations.analyses import (
    COMPLETE_CASES,
    UNIVARIABLE,
    WITHOUT_FEATURES,
    WITHOUT_SMOTE,
    Analysis,
)
from radstats.verbs.associations.lines import Line
from radstats.verbs.associations.result import Associations
from radstats.verbs.follow_up.risk_groups_result import RiskGroups

_MOST_QUOTED = 6

_RATIO = Sentence("results_ratio", "{ratio:lower} {estimate}, {percent:g}% CI {limits}")
_WITH_RATIO = Sentence("results_with_ratio", "{term} ({ratio})")
_PER = Sentence("results_per", "{unit}: {ratio}")
_ASSOCIATED = Sentence(
    "results_associated", "In {analysis}, {#outcome} was associated with {terms:and}"
)
_SEVERAL = Sentence("results_several_terms", "{n} of the terms")
_NONE_ASSOCIATED = Sentence(
    "results_none_associated", "In {analysis}, no association with {#outcome} was shown"
)
_MULTIVARIABLE = Sentence("results_multivariable", "multivariable analysis")()
_ANALYSES = {
    UNIVARIABLE: Sentence("results_univariable", "univariable analysis")(),
    WITHOUT_FEATURES: Sentence(
        "results_without_features", "multivariable analysis without the features"
    )(),
    WITHOUT_SMOTE: Sentence(
        "results_without_smote", "multivariable analysis without oversampling"
    )(),
    COMPLETE_CASES: Sentence(
        "results_complete_cases", "multivariable analysis of complete cases"
    )(),
}
_DIFFERED = Sentence(
    "results_groups_differed", "The incidence of {#event} differed between {groups}"
)
_NOT_SHOWN = Sentence(
    "results_groups_not_shown",
    "No difference in the incidence of {#event} was shown between {groups}",
)
_DISCORDANT = Sentence(
    "results_groups_discordant",
    "The test and the interval disagreed on whether the incidence of {#event} differed between "
    "{groups}",
)
_OF_MODEL = Sentence("results_groups_of_model", "the risk groups of {model}")
_CROSS_VALIDATED = Sentence(
    "results_groups_cross_validated", "the cross-validated risk groups of {model}"
)
_OF_COLUMN = Sentence("results_groups_of_column", "the groups by {column:prose}")
_TESTED = Sentence("results_groups_tested", "{finding} ({figures:*; })")
_AGAINST = Sentence("results_groups_against", "{group} against {reference}: {ratio}")


def associated(result: Associations) -> Iterator[Note]:
    """From the fullest analysis whose tests hold."""
    for analysis in [each for each in result.analyses if result._is_tested(each)][-1:]:
        which = _ANALYSES.get(analysis.name, _MULTIVARIABLE)
        terms = [
            _with_ratio(result, analysis, line)
            for line in result.lines
            if _is_shown(result, analysis, line)
        ]
        # A spline, or a category whose every level is in doubt, has no ratio to quote.
        quoted = {line.parent for line in result.lines if _is_shown(result, analysis, line)}
        whole = [
            Written.of(line.label)
            for line in result.lines
            if line.is_heading and line.term not in quoted and _is_low(result, analysis, line)
        ]
        if found := [*terms, *whole]:
            few = found if len(found) <= _MOST_QUOTED else [_SEVERAL(n=len(found))]
            yield _ASSOCIATED(analysis=which, terms=few)
        else:
            yield _NONE_ASSOCIATED(analysis=which)


def _is_low(result: Associations, analysis: Analysis, line: Line) -> bool:
    cell = result._p_cell(analysis, line)
    return isinstance(cell, PValue) and cell.value < 1 - result.fit._level


def _is_shown(result: Associations, analysis: Analysis, line: Line) -> bool:
    """A level counts only if the test of its whole variable, where there is one, agrees."""
    row = result._ratio(analysis, line)
    if row is None or not (row.lower > 1 or row.upper < 1):
        return False
    headings = [each for each in result.lines if each.is_heading and each.term == line.parent]
    tested = [each for each in (line, *headings) if result._p_cell(analysis, each)]
    return all(_is_low(result, analysis, each) for each in tested)


def _with_ratio(result: Associations, analysis: Analysis, line: Line) -> Note:
    """A level is quoted against its reference, which is the first under their heading."""
    ratio = _ratio(result._ratio(analysis, line), result.fit._ratio, result.fit._level)
    match line.label:
        case Text("{}, per {}", (Name(name), unit)) if not line.context:
            ratio = _PER(unit=Written.of(Text("per {}", unit)), ratio=ratio)
            return _WITH_RATIO(term=IN_PROSE(name=name), ratio=ratio)
    if not (line.parent and isinstance(line.label, str)):
        return _WITH_RATIO(term=Written.of(_label(line)), ratio=ratio)
    levels = (each for each in result.lines if each.parent == line.parent)
    reference = next(levels).label
    if isinstance(reference, str) and reference != line.label:
        ratio = _AGAINST(group=line.label, reference=reference, ratio=ratio)
        return _WITH_RATIO(term=Written.of(Name(line.parent)), ratio=ratio)
    return _WITH_RATIO(term=Written.of(Text("{}: {}", Name(line.parent), line.label)), ratio=ratio)


def _label(line: Line) -> Cell:
    return Text("{}{}", line.context, line.label) if line.context else line.label


def _ratio(row: Any, statistic: str, level: float) -> Note:
    estimate, limits = map(Written.of, parts_of(row))
    return _RATIO(ratio=label_for(statistic), estimate=estimate, percent=100 * level, limits=limits)


def separated(result: RiskGroups, model: Note) -> Iterator[Note]:
    """Nothing is said of groups that have no valid test."""
    if result._p_value is None or pd.isna(result._p_value):
        return
    groups = (_CROSS_VALIDATED if result.n_folds else _OF_MODEL)(model=model)
    if result.fit is None:
        groups = _OF_COLUMN(column=result.column)
    test = "one-sided p = {}" if result.n_folds else "p = {}"
    figures: list[str] = [Written.of(Text(test, PValue(result._p_value)))]
    differs = result._p_value < 1 - result.level
    finding = _DIFFERED if differs else _NOT_SHOWN
    ratios = result.estimates[result.estimates["statistic"].str.endswith("hazard_ratio")]
    if len(ratios) == 1:
        (row,) = ratios.itertuples()
        ratio = _ratio(row, str(row.statistic), result.level)
        figures.insert(
            0, _AGAINST(group=row.group, reference=next(iter(result._ratios)), ratio=ratio)
        )
        if differs and ratios["lower"].iloc[0] <= 1 <= ratios["upper"].iloc[0]:
            finding = _DISCORDANT
    yield _TESTED(finding=finding(groups=groups), figures=figures)
