"""The Results text of each kind of result: a few paragraphs, from the numbers of its tables."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import pandas as pd

from radstats.models.fit import Fit
from radstats.models.regression.fit import RegressionFit
from radstats.models.regression.hazards_check import GLOBAL
from radstats.notes import Note, Sentence, the_models
from radstats.outcomes.metric import Key
from radstats.report.formulas import IN_PROSE
from radstats.report.ratio_statements import associated, separated
from radstats.report.statements import (
    Statement,
    calibration,
    differences,
    discrimination,
    global_test,
    in_prose,
    measured,
    overall,
    quoted,
)
from radstats.report.tabulate import Tabulation
from radstats.result import Result
from radstats.tables.cells import Text
from radstats.tables.statistics import cell_for
from radstats.tables.styles import Written
from radstats.verbs.added_value.block_test import ADDED_VALUE
from radstats.verbs.added_value.result import WITH, WITHOUT, AddedValue
from radstats.verbs.associations.result import Associations
from radstats.verbs.compare.result import Comparison
from radstats.verbs.describe.table_one_result import Characteristics
from radstats.verbs.evaluate.result import Evaluation
from radstats.verbs.follow_up.benchmark_result import Benchmark
from radstats.verbs.follow_up.risk_groups_result import RiskGroups
from radstats.verbs.new_patients.random_split import is_internal
from radstats.verbs.performance import centres
from radstats.verbs.performance.one_coefficient import fixed_slope_notes
from radstats.verbs.performance.rows import by_key
from radstats.verbs.performance.within_strata import WITHIN
from radstats.verbs.study.cohort import DEVELOPMENT, the_cohort
from radstats.verbs.study.curves import CURVES
from radstats.verbs.study.result import Study
from radstats.verbs.validate.leave_out import LeaveOut
from radstats.verbs.validate.result import Validation

_Paragraph: TypeAlias = list[Statement]

_MOST_NAMED = 12
_MOST_LISTED = 5

_VARIABLES = Sentence("results_variables", "{n} variables")
_THE_MODEL = Sentence("results_the_model", "the model")()
_DESCRIBED = Sentence("results_described", "gives the characteristics of the {n} {#rows}")
_HAD = Sentence("results_had", "{cohort} had {size}")
_SIZES = Sentence("results_sizes", "{cohorts:*; }")
_MEDIAN_IN = Sentence("results_median_in", "{time:time} in {cohort}")
_FOLLOW_UP = Sentence("results_follow_up", "The median follow-up was {medians:and}")
_HAZARDS = Sentence(
    "results_hazards", "The global test of proportional hazards in {model} gave {test}"
)
_SENTENCE = Sentence("results_sentence", "{clause:capital}")
_CLAUSES = Sentence("results_clauses", "{setting:capital}, {clauses:*, and }")
_USED = Sentence("results_used", "{model:capital} used {parts:and}")
_USED_NOTHING = Sentence("results_used_nothing", "{model:capital} kept no predictor")
_KEPT = Sentence("results_kept", "{kept} of the {n} candidate features")
_NAMELY = Sentence("results_namely", "{features}, namely {names:and}")
_KEPT_ALL = Sentence("results_kept_all", "{n} {n:feature|features}")
_CROSS_VALIDATED = Sentence("results_cross_validated", "on cross-validation in {cohort}")
_IN_COHORT = Sentence("results_in_cohort", "in {cohort}")
_THERE = Sentence("results_there", "For {model}, {clauses:* and }")
_SETTING_OF = Sentence("results_setting_of", "for {model}, {setting}")
_AND = Sentence("results_and", "{clauses:* and }")
_POOLED = Sentence("results_pooled", "pooled over each {column:prose} left out in turn")
_ON_FOLDS = Sentence("results_on_folds", "on cross-validation")()
_ON_BOOTSTRAPS = Sentence("results_on_bootstraps", "on bootstrap validation")()
_CORRECTED = Sentence(
    "results_corrected", "The apparent {label} of {apparent} was corrected to {values:and}"
)
_BY_METHOD = Sentence("results_by_method", "{value} by {method}")
_METHODS = {
    "cv": "cross-validation",
    "harrell": "the optimism bootstrap",
    "632+": "the .632+ bootstrap",
}
_ON_NEW = Sentence("results_on_new", "on validation in new patients")()
_ON_SPLIT = Sentence("results_on_split", "in the randomly drawn test set")()
_APPARENT = Sentence("results_apparent", "in an apparent, and so optimistic, assessment")()


def statements(result: Result, name: str) -> list[_Paragraph]:
    """``name`` is that of its model, if the report has several. Other results have no text."""
    model = the_models(name) if name else _THE_MODEL
    match result:
        case Study():
            return list(_of_study(result))
        case Tabulation():
            return result._statements()
        case Characteristics():
            return [[_of_characteristics(result)]]
        case Fit():
            return [[Statement(_contents(result, model), ["model"])]]
        case Associations():
            return [[Statement(each, ["associations", "forest"]) for each in associated(result)]]
        case RiskGroups():
            shown = [*result._tables(), *list(result._plots())[:1]]
            return [[Statement(each, shown) for each in separated(result, model)]]
        case Validation():
            first = result.method_names[0]
            rows = result.estimates[result.estimates["method"].fillna(first) == first]
            setting = _ON_FOLDS if first == "cv" else _ON_BOOTSTRAPS
            if first == "cv":
                rows = _without_fixed_slope(rows, result.fit)
            return [_of_one(rows, setting, model, result.level) + _of_other_methods(result)]
        case Evaluation():
            setting = _APPARENT if result.apparent else _on_new(result)
            rows = result._overall_rows()
            return [
                _of_one(rows, setting, model, result.level) + _of_strata(rows, model, result.level)
            ]
        case LeaveOut():
            rows = result.estimates[result.estimates["method"] == "pooled"]
            return [_of_one(rows, _POOLED(column=result.groups.column), model, result.groups.level)]
        case Comparison():
            setting = _on_new(result) if result.fits else _ON_FOLDS
            shown = ["comparison"]
            return [
                _of_several(result.estimates, setting, result.names, result.level, shown, shown)
            ]
        case Benchmark():
            return [_of_benchmark(result)]
        case AddedValue():
            return [_of_added_value(result, model)]
    return []


def _on_new(result: Result) -> Note:
    return _ON_SPLIT if is_internal(result.notes) else _ON_NEW


def _of_characteristics(result: Characteristics) -> Statement:
    n = result.estimates.loc[result.estimates["statistic"] == "n", "estimate"].max()
    return Statement(_DESCRIBED(n=int(n)), ["characteristics"], follows=True)


def _contents(fit: Fit, model: Note) -> Note:
    parts = [IN_PROSE(name=name) for name in fit.needed.named]
    if len(parts) > _MOST_NAMED:
        parts = [_VARIABLES(n=len(parts))]
    kept, n = len(fit.selected), len(fit._layout.block)
    if n and (kept or parts):
        features = _KEPT_ALL(n=n) if kept == n else _KEPT(kept=kept or "none", n=n)
        # A regression's table names its features.
        if 0 < kept <= _MOST_LISTED and not isinstance(fit, RegressionFit):
            features = _NAMELY(features=features, names=[IN_PROSE(name=f) for f in fit.selected])
        parts.append(features)
    return _USED(model=model, parts=parts) if parts else _USED_NOTHING(model=model)


def _of_one(estimates: pd.DataFrame, setting: Note, model: Note, level: float) -> _Paragraph:
    rows = overall(estimates)
    ranking = [measured(rows, key, level) for key in discrimination(rows)]
    if not ranking:
        return []
    if model != _THE_MODEL:
        setting = _SETTING_OF(model=model, setting=setting)
    paragraph = [Statement(_CLAUSES(setting=setting, clauses=ranking), ["performance", CURVES])]
    paragraph += _within_centres(rows, level, (), ["performance"])
    if clauses := [measured(rows, key, level) for key in calibration(rows)]:
        paragraph.append(
            Statement(_SENTENCE(clause=_AND(clauses=clauses)), ["performance"], cites=False)
        )
    return paragraph


def _within_centres(
    rows: pd.DataFrame, level: float, models: Sequence[str], shown_in: Sequence[str]
) -> _Paragraph:
    """Where the outcome differs by centre, the overall figure must not stand alone."""
    found = [each.name for each in centres.WITHIN.values() if each.name in {*rows["statistic"]}]
    clauses = (_SENTENCE(clause=measured(rows, Key(name), level, models)) for name in found)
    return [Statement(clause, shown_in, cites=False) for clause in clauses]


def _without_fixed_slope(rows: pd.DataFrame, fit: Fit) -> pd.DataFrame:
    """A cross-validated slope that is 1 by construction is no finding."""
    return rows[~rows["statistic"].str.endswith("slope")] if fixed_slope_notes([fit]) else rows


def _of_other_methods(result: Validation) -> _Paragraph:
    """The apparent discrimination, and what each further method makes of it."""
    rows, (_, *others) = overall(result.estimates), result.method_names
    if not others:
        return []
    for key in discrimination(rows)[:1]:
        own = {row.method: row for row in by_key(rows)[key]}
        values = [
            _BY_METHOD(value=quoted(own[name], result.level), method=_METHODS[name])
            for name in others
            if name in own
        ]
        apparent = Written.of(cell_for(key.statistic, next(iter(own.values())).apparent))
        clause = _CORRECTED(label=in_prose(key), apparent=apparent, values=values)
        return [Statement(clause, ["performance"], cites=False)] if values else []
    return []


def _of_strata(estimates: pd.DataFrame, model: Note, level: float) -> _Paragraph:
    rows = overall(estimates)
    if WITHIN not in set(rows["statistic"]):
        return []
    clause = _THERE(model=model, clauses=[measured(rows, Key(WITHIN), level)])
    return [Statement(clause, ["strata"])]


def _of_several(
    estimates: pd.DataFrame,
    setting: Note,
    models: Sequence[str],
    level: float,
    values_in: Sequence[str],
    differences_in: Sequence[str],
) -> _Paragraph:
    """The first measure of discrimination, and the differences in it."""
    rows = overall(estimates)
    for key in discrimination(rows)[:1]:
        clause = _CLAUSES(setting=setting, clauses=[measured(rows, key, level, models)])
        gaps = list(differences(rows, key, level))
        cites = differences_in != values_in
        return [
            Statement(clause, values_in),
            *(Statement(gap, differences_in, cites and gap is gaps[-1]) for gap in gaps),
            *_within_centres(rows, level, models, values_in),
        ]
    return []


def _of_added_value(result: AddedValue, model: Note) -> _Paragraph:
    test = global_test(result[ADDED_VALUE], model, result.level, has_terms=bool(result.named))
    shown = ["gains"]
    called = {WITHOUT: "the model without the features", WITH: "the model with the features"}
    rows = result.estimates.replace(dict.fromkeys(("model", "first", "second"), called))
    gains = _of_several(rows, _ON_FOLDS, list(called.values()), result.level, shown, shown)
    return [Statement(test, [ADDED_VALUE]), *gains]


def _of_benchmark(result: Benchmark) -> _Paragraph:
    found = result._findings()
    return [Statement(clause, ["actions", "rates"], clause is found[0]) for clause in found]


def _follow_up(study: Study) -> Iterator[Statement]:
    medians = {name: own["median_follow_up"].estimate for name, own in study.risk_groups.items()}
    reached = [
        _MEDIAN_IN(time=float(f"{median:.3g}"), cohort=the_cohort(name))
        for name, median in medians.items()
        if pd.notna(median)
    ]
    if reached:
        yield Statement(_FOLLOW_UP(medians=reached), [f"groups: {name}" for name in medians])


def _hazards(study: Study) -> Iterator[Statement]:
    for name, check in study._principal.hazards.items():
        test = Text("p = {}", check.get("proportional_hazards", term=GLOBAL).p_cell())
        clause = _HAZARDS(model=the_models(name), test=Written.of(test))
        yield Statement(clause, [f"hazards: {name}"])


def _of_study(study: Study) -> Iterator[_Paragraph]:
    name, development = study._principal.name, study._cohorts[DEVELOPMENT].comparison
    level, model = development.level, the_models(name)
    sizes = [_HAD(cohort=the_cohort(n), size=own.size()) for n, own in study._cohorts.items()]
    yield [Statement(_SENTENCE(clause=_SIZES(cohorts=sizes)), ["flow"]), *_follow_up(study)]
    ratios = associated(study.associations) if study.associations else ()
    yield [*(Statement(each, [f"associations: {name}"]) for each in ratios), *_hazards(study)]
    exhibits = [f"{kind}: {name}" for kind in ("model", "nomogram", "equation")]
    tests = study.estimates[study.estimates["statistic"] == ADDED_VALUE]
    selecting = {n: f for n, f in study.fits.items() if len(f.selected) < len(f._layout.block)}
    yield [
        Statement(_contents(study.fits[name], model), exhibits),
        *(
            Statement(_contents(fit, the_models(other)), [f"model: {other}"])
            for other, fit in selecting.items()
            if other != name
        ),
        *(
            Statement(
                global_test(row, the_models(str(row.model)), level, has_terms=True), [ADDED_VALUE]
            )
            for row in tests.itertuples()
        ),
    ]
    for cohort in study._cohorts:
        rows = overall(study.estimates[study.estimates["cohort"] == cohort])
        setting = (_CROSS_VALIDATED if cohort == DEVELOPMENT else _IN_COHORT)(
            cohort=the_cohort(cohort)
        )
        shown = ["performance", *(n for n in study._main_exhibits() if n.startswith(CURVES))]
        paragraph = _of_several(rows, setting, development.names, level, shown, ["differences"])
        own = rows[rows["model"] == name]
        if cohort == DEVELOPMENT:
            own = _without_fixed_slope(own, study.fits[name])
        if clauses := [measured(own, key, level) for key in calibration(own)]:
            paragraph.append(
                Statement(_THERE(model=model, clauses=clauses), ["performance", "measures"])
            )
        if groups := study.risk_groups.get(cohort):
            shown = [f"{kind}: {cohort}" for kind in (*groups._tables(), *groups._plots())]
            paragraph += [Statement(each, shown) for each in separated(groups, model)]
        yield paragraph
