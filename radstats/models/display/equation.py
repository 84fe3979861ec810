"""A regression written out in full, so that a reader can compute its predictions."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import TypeAlias

import numpy as np

from radstats.data.formula.terms import level_codes
from radstats.errors import OptionError, did_you_mean
from radstats.models.chain import Stage
from radstats.models.classes.final import ClassLinearFit
from radstats.models.cutoffs import check_time
from radstats.models.display.displayed import Displayed
from radstats.models.display.equation_cells import (
    FIGURES,
    Definitions,
    design_columns,
    exact,
    is_level,
    joined,
    operand,
    signed,
    summed,
)
from radstats.models.regression.baseline_hazard import Baseline, BaselineHazards
from radstats.models.regression.linear import LinearFit
from radstats.models.signature.learnt import Score, ScoredChain, Scores
from radstats.models.training_data.spans import roundest
from radstats.notes import TIME_HEADING, Sentence
from radstats.outcomes.kinds import kind_of
from radstats.stats.power_transform import Logarithm, YeoJohnson
from radstats.stats.round_off import latest_tie
from radstats.steps.base import Selection
from radstats.steps.combat import Harmonisation
from radstats.steps.impute import Imputation, MultipleImputation
from radstats.steps.smote import Oversampling
from radstats.steps.standardize import Scaling
from radstats.tables.cells import Cell, Count, Name, Number, Text
from radstats.tables.table import Row, Table

Times: TypeAlias = float | Sequence[float] | None
_Written: TypeAlias = tuple[list[Row], list[Cell]]

# The features of a signature that fit under the model's equation, and on some three pages.
_MOST_INLINE = 10
_MOST_REPORTED = 120
# A footnote holds no more.
_MOST_FILLS = 30
_HAZARDS = "hazards"
_INCIDENCE = (
    ["a(j)", "exp(LP1) × h1(j)"],
    ["d(j)", "a(j) + exp(LP2) × h2(j)"],
    ["S(0)", "1"],
    ["S(j)", "S(j − 1) × exp(−d(j))"],
    ["F(0)", "0"],
    ["F(j)", "F(j − 1) + (S(j − 1) − S(j)) × a(j) / d(j)"],
)

_EVENT = Sentence("equation_event", "The risk is that of {event}.")
_BASELINE = Sentence(
    "equation_baseline",
    "S0 is the survival at an LP of 0, and t is in units of {time:term}. The event is {event}.",
)
_CAUSES = Sentence(
    "equation_causes",
    "LP1 is for {#event}, and LP2 for the competing events. Work through the times j = 1, 2, … of "
    "the baseline hazards h1 and h2. The risk by t is F at the last of them that is no later "
    "than t.",
)
_STEPS_APART = Sentence("equation_steps_apart", "The baseline hazards have their own table.")
_STEPS_IN_FILE = Sentence(
    "equation_steps_in_file", "The baseline hazards, at {n} times, are in the saved model."
)
_HAZARDS_TO = Sentence("equation_hazards_to", "Baseline hazards of the equation, up to {time:time}")
_RISES = Sentence(
    "equation_rises",
    "h1 and h2 are the rises in the cumulative hazards of {#event} and of the competing events, at "
    "linear predictors of 0.",
)
_OF_CLASSES = Sentence("equation_of_classes", "P is the probability of a class.")
_NOTATION = Sentence(
    "equation_notation",
    "Numbers have up to {figures} significant figures. A condition in square brackets counts 1 if "
    "it holds and 0 if not.",
)
_KNOTS = Sentence(
    "equation_knots", "k are the knots of a restricted cubic spline, and s its terms."
)
_AFTER_STEPS = Sentence("equation_after_steps", "z are features after the model's steps.")
_CLIP = Sentence("equation_clip", "clip(x, a, b) is a if x is below a, b if it is above b, or x.")
_BY_COLUMNS = Sentence(
    "equation_by_columns",
    "The score is the sum of weight × (value − centre), where a value beyond a limit is first set "
    "to that limit.",
)
_APART = Sentence(
    "equation_apart", "{name:term} is a weighted sum of {n} features, written out in its own table."
)
_IN_FILE = Sentence(
    "equation_in_file",
    "{name:term} is a weighted sum of {n} features, whose weights are in the saved model.",
)
_COMPLETE_ROWS = Sentence(
    "equation_complete_rows",
    "The equation is for complete cases. The saved model fills in missing values.",
)


def equation_tables(fit: Displayed, times: Times = None) -> dict[str, Table]:
    """The model's equation, then the tables that it reads, where a report has room for them."""
    tables = {"equation": equation_table(fit, None, times)}
    if fit._final.competing_part and _n_steps(fit, checked_times(fit, times)) <= _MOST_REPORTED:
        tables[f"equation_{_HAZARDS}"] = equation_table(fit, _HAZARDS, times)
    apart = [score for score in _scores(fit).values() if _is_long(score)]
    written = [score for score in apart if len(score.coefficients()) <= _MOST_REPORTED]
    return tables | {f"equation_{score.name}": _score_table(fit, score) for score in written}


def equation_table(fit: Displayed, name: str | None, times: Times) -> Table:
    """The model's equation, that of the signature called ``name``, or the baseline hazards."""
    scores, chosen = _scores(fit), checked_times(fit, times)
    if name is None:
        return _model_table(fit, chosen)
    if name == _HAZARDS and fit._final.competing_part:
        return _hazards_table(fit, chosen)
    if name not in list(scores):
        raise OptionError(
            f"The model has no signature called {name!r}.{did_you_mean(name, scores)} For the "
            "model's own equation, give no name."
        )
    return _score_table(fit, scores[name])


def _model_table(fit: Displayed, times: tuple[float, ...]) -> Table:
    definitions, stages, scores = Definitions(fit._layout.columns), fit._chain.stages, _scores(fit)
    if isinstance(final := fit._final, ClassLinearFit):
        rows, notes = _class_rows(final, _columns(fit, final, definitions))
    else:
        rows, notes = _risk_rows(fit, times, definitions)
    rows = [*definitions.rows, *rows]
    definitions.rows = []
    for score in scores.values():
        if _is_long(score):
            n = len(score.coefficients())
            notes.append((_APART if n <= _MOST_REPORTED else _IN_FILE)(name=score.name, n=n))
        else:
            lines = _score_lines(score, stages[:-1], definitions)
            definitions.rows += summed(Name(score.name), lines)
    read = fit._chain
    if isinstance(read, ScoredChain):
        read = read.without([name for name, score in scores.items() if _is_long(score)])
    notes += [*_notation(definitions), *_missing_value_notes(fit, read.needs())]
    return _table(Text("{}: full equation", fit.title), [*rows, *definitions.rows], notes)


def _columns(fit: Displayed, final: LinearFit, definitions: Definitions) -> list[Cell]:
    stages, scores = fit._chain.stages, _scores(fit)
    return design_columns(final.design, definitions) + [
        Name(name) if name in scores else _feature(name, stages, definitions)
        for name in final.features
    ]


def _sum(symbol: str, constant: float, slopes: np.ndarray, columns: list[Cell]) -> list[Row]:
    pairs = zip(slopes, columns, strict=True)
    terms = [Text("{} × {}", signed(slope), column) for slope, column in pairs if slope]
    # A Cox model's constant only centres its terms, and is round-off if they are centred already.
    return summed(symbol, [exact(round(constant, 14)), *terms])


def _risk_rows(fit: Displayed, times: tuple[float, ...], definitions: Definitions) -> _Written:
    def linear(symbol: str, part: LinearFit) -> list[Row]:
        return _sum(symbol, part.intercept, part.coefficients, _columns(fit, part, definitions))

    final, response = fit._final, fit._layout.response
    event = response.coding.phrase()
    if final.hazards is None:
        return [*linear("LP", final), Row(["Risk", "1 / (1 + exp(−LP))"])], [_EVENT(event=event)]
    if final.competing_part is None:
        rows = [*linear("LP", final), *_baseline_rows(fit, times or _round_times(fit))]
        rows.append(Row(["Risk by t", "1 − exp(exp(LP) × ln(S0(t)))"]))
        return rows, [_BASELINE(time=response.time, event=event)]
    rows = [*linear("LP1", final), *linear("LP2", final.competing_part), *map(Row, _INCIDENCE)]
    n = _n_steps(fit, times)
    where = _STEPS_APART() if n <= _MOST_REPORTED else _STEPS_IN_FILE(n=n)
    return rows, [_EVENT(event=event), _CAUSES(), where]


def _class_rows(final: ClassLinearFit, columns: list[Cell]) -> _Written:
    risks = [Text("P({})", label) for label in final.labels]
    if final.reference is None:
        rows = _sum("LP", 0, final.coefficients[:, 0], columns)
        above = [Text("P({} or higher)", label) for label in final.contrasts[:-1]] + risks[-1:]
        for risk, intercept in zip(above, final.intercepts, strict=True):
            rows.append(Row([risk, Text("1 / (1 + exp(−(LP {})))", signed(intercept))]))
        for risk, own, higher in zip(risks, [Text("1"), *above], above, strict=False):
            rows.append(Row([risk, Text("{} − {}", own, higher)]))
        return rows, [_OF_CLASSES()]
    rows, symbols = [], [f"LP{k}" for k in range(1, len(risks))]
    for k, symbol in enumerate(symbols):
        rows += _sum(symbol, final.intercepts[k], final.coefficients[:, k], columns)
    reference = risks.pop(final.reference)
    rows.append(Row([reference, f"1 / (1 + {' + '.join(f'exp({each})' for each in symbols)})"]))
    for risk, symbol in zip(risks, symbols, strict=True):
        rows.append(Row([risk, Text("exp({}) × {}", symbol, reference)]))
    return rows, [_OF_CLASSES()]


def _steps(fit: Displayed, times: tuple[float, ...]) -> Iterator[tuple[list[Cell], np.ndarray]]:
    """By stratum, each time that bears on the risk, with the rise there of both hazards."""
    competing = fit._final.competing_part
    assert competing is not None
    assert competing.hazards is not None
    theirs = {curve.stratum: curve for curve in competing.hazards.curves}
    for levels, own in curves_by_stratum(fit):
        curves = own, theirs[own.stratum]
        last = own.times[own.times <= latest_tie(max(times, default=np.inf))].max(initial=-np.inf)
        at = np.union1d(*(curve.times[curve.times <= last] for curve in curves))
        rises = [np.diff(np.exp(curve.log_hazard_at(at, "right")), prepend=0) for curve in curves]
        yield _stratum(levels), np.column_stack([at, *rises])


def _n_steps(fit: Displayed, times: tuple[float, ...]) -> int:
    return sum(len(steps) for _, steps in _steps(fit, times))


def _hazards_table(fit: Displayed, times: tuple[float, ...]) -> Table:
    rows = []
    for stratum, steps in _steps(fit, times):
        if stratum:
            rows.append(Row([joined(stratum, ", ")], heading=True))
        rows += [Row([Count(j), *map(exact, step)]) for j, step in enumerate(steps.tolist(), 1)]
    caption = _HAZARDS_TO(time=max(times)) if times else "Baseline hazards of the equation"
    return Table(caption, ["j", TIME_HEADING, "h1(j)", "h2(j)"], rows, notes=[_RISES()])


def _stratum(levels: dict[str, object]) -> list[Cell]:
    return [Text("{} = {}", Name(name), str(level)) for name, level in levels.items()]


def _score_table(fit: Displayed, score: Score) -> Table:
    definitions = Definitions(fit._layout.columns)
    lines = _score_lines(score, fit._chain.stages[:-1], definitions)
    caption = Text("Equation of {}", Name(score.name))
    missing = _missing_value_notes(fit, score.chain.needs())
    if _is_long(score) and score.formula and score.formula.clips and not definitions.rows:
        rows = [Row([Name(name), *map(exact, values)]) for name, values in _weights(score).items()]
        columns = ["Feature", "Weight", "Centre", "Lower limit", "Upper limit"]
        return Table(caption, columns, rows, notes=[_BY_COLUMNS(), *missing])
    rows = [*summed(Name(score.name), lines), *definitions.rows]
    return _table(caption, rows, [*_notation(definitions), *missing])


def _table(caption: Cell, rows: list[Row], notes: list[Cell]) -> Table:
    columns, short = ["Quantity", "Equals"], {"LP": "linear predictor"}
    return Table(caption, columns, rows, notes=notes, abbreviations=short, text_columns=[1])


def _is_long(score: Score) -> bool:
    return len(score.coefficients()) > _MOST_INLINE


def _notation(definitions: Definitions) -> list[Cell]:
    symbols = {"clip": _CLIP, "k": _KNOTS, "z": _AFTER_STEPS}
    used = [note() for letter, note in symbols.items() if letter in definitions.letters]
    return [_NOTATION(figures=FIGURES), *used]


def checked_times(fit: Displayed, times: Times) -> tuple[float, ...]:
    if times is None:
        return ()
    if fit._final.hazards is None:
        raise OptionError(f"The outcome is {kind_of(fit._layout.response).name}, so remove times=.")
    given = tuple(np.atleast_1d(np.asarray(times, dtype=object)))
    for time in given:
        check_time(time, follow_up=baselines_of(fit).follow_up)
    return tuple(map(float, given))


def baselines_of(fit: Displayed) -> BaselineHazards:
    return fit._final.hazards or BaselineHazards()


def curves_by_stratum(fit: Displayed) -> list[tuple[dict[str, object], Baseline]]:
    """Each stratum's levels and curve; without strata, no levels and the one curve."""
    terms = fit._final.design.terms
    by_codes = {curve.stratum: curve for curve in baselines_of(fit).curves}
    levels = [terms.levels[name] for name in terms.strata]
    return [
        (dict(zip(terms.strata, stratum, strict=True)), by_codes[codes])
        for stratum, codes in zip(product(*levels), product(*map(level_codes, levels)), strict=True)
        if codes in by_codes
    ]


def _missing_value_notes(fit: Displayed, columns: Collection[str]) -> list[Cell]:
    needed = fit.needed.narrowed(columns)
    if needed.complete_predictors == needed.predictors:
        return []
    first = fit._chain.stages[0].learnt
    if not isinstance(first, Imputation) or isinstance(first, MultipleImputation):
        return [_COMPLETE_ROWS()]
    fills = [
        joined([Name(name), first.labels[name] if name in needed.levels else exact(fill)], " = ")
        for name, fill in first.fills.items()
        if name in needed.predictors
    ]
    if len(fills) > _MOST_FILLS:
        return [_COMPLETE_ROWS()]
    return [Text("Missing values are first filled in with: {}.", joined(fills, "; "))]


def _round_times(fit: Displayed) -> tuple[float, ...]:
    follow_up = baselines_of(fit).follow_up
    step = roundest(follow_up / 8, follow_up / 4, near=follow_up / 5)
    steps = [float(f"{step * n:.6g}") for n in range(1, 9)]
    times = {*steps, *(cutoff.time for cutoff in fit.cutoffs if cutoff.time is not None)}
    return tuple(sorted(time for time in times if time <= latest_tie(follow_up)))


def _baseline_rows(fit: Displayed, times: tuple[float, ...]) -> list[Row]:
    rows = []
    for levels, curve in curves_by_stratum(fit):
        for time, risk in zip(times, curve.risk(np.zeros(1), times)[0].tolist(), strict=True):
            # Near 1, it is the digits of 1 − S0 that carry the risk.
            digits = min(FIGURES - 1 - math.floor(math.log10(risk)), 14) if risk else 0
            label = joined([Text("S0({})", exact(time)), *_stratum(levels)], ", ")
            rows.append(Row([label, Number(1 - risk, digits)]))
    return rows


def _feature(name: str, stages: tuple[Stage, ...], definitions: Definitions) -> Cell:
    """A feature as these stages leave it."""
    if not stages:
        return Name(name)
    learnt = stages[-1].learnt
    if isinstance(learnt, Selection | Oversampling | Imputation | Scores):
        return _feature(name, stages[:-1], definitions)
    if isinstance(learnt, Scaling):
        j, x = learnt.names.index(name), _feature(name, stages[:-1], definitions)
        scaled = Text("({} {}) / {}", x, signed(-learnt.centres[j]), operand(learnt.scales[j]))
        return definitions.add("z", scaled)
    if isinstance(learnt, Harmonisation) and not isinstance(
        learnt.harmoniser.transform, YeoJohnson
    ):
        return _harmonised(name, _feature(name, stages[:-1], definitions), learnt, definitions)
    step = stages[-1].title
    unwritten = Text("{} as the saved model computes it (step: {})", Name(name), step)
    return definitions.add("z", unwritten)


def _scores(fit: Displayed) -> dict[str, Score]:
    scores = fit._chain.signatures.scores if isinstance(fit._chain, ScoredChain) else ()
    return {score.name: score for score in scores}


def _score_lines(score: Score, before: tuple[Stage, ...], definitions: Definitions) -> list[Cell]:
    formula = score.formula
    if score.chain.is_empty:
        return [exact(0)]
    if formula is None:
        return ["as the saved model computes it"]
    lines: list[Cell] = []
    for feature, (weight, centre, lower, upper) in _weights(score).items():
        x = _feature(feature, (*before, *score.chain.stages), definitions)
        if formula.clips:
            x = Text("clip({}, {}, {})", x, exact(lower), exact(upper))
            definitions.letters.add("clip")
        slope = signed(weight) if lines else exact(weight)
        lines.append(Text("{} × ({} {})", slope, x, signed(-centre)))
    return lines


def _weights(score: Score) -> dict[str, np.ndarray]:
    """Each feature's weight, centre and limits, on its own scale, the most influential first."""
    formula = score.formula
    assert formula is not None
    weights = formula.coefficients / formula.scales / score.scale
    rows = np.column_stack([weights, formula.centres, formula.lower, formula.upper])
    by_feature = dict(zip(formula.features, rows, strict=True))
    return {feature: by_feature[feature] for feature in score.coefficients()}


def _harmonised(name: str, x: Cell, learnt: Harmonisation, definitions: Definitions) -> Cell:
    """Within a batch, ComBat is a straight line in the feature and the covariates."""
    harmoniser, target = learnt.harmoniser, learnt.harmoniser.target
    j = harmoniser.names.index(name)
    if not any(correction.changed[j] for correction in harmoniser.corrections.values()):
        return x
    on_logs = isinstance(harmoniser.transform, Logarithm) and harmoniser.transform.positive[j]
    covariates = [
        cell
        for column, levels in learnt.levels.items()
        for cell in (
            [is_level(column, level) for level in levels[1:]] if levels else [Name(column)]
        )
    ]
    lines: list[Cell] = []
    for batch, correction in harmoniser.corrections.items():
        line = x
        if correction.changed[j]:
            slope = 1 / correction.scale[j]
            offset = (1 - slope) * target.mean[j] - slope * correction.shift[j] * target.sd[j]
            parts = [Text("{} × ln({})" if on_logs else "{} × {}", exact(slope), x), signed(offset)]
            for weight, covariate in zip(target.slopes[:, j], covariates, strict=True):
                if slope != 1:
                    parts.append(Text("{} × {}", signed((1 - slope) * weight), covariate))
            line = Text("exp({})" if on_logs else "({})", joined(parts, " "))
        template = "+ {} × {}" if lines else "{} × {}"
        lines.append(Text(template, is_level(harmoniser.column, batch), line))
    return definitions.add("z", *lines)
