"""The scales of a nomogram, worked out from the fit's own predictions."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, product
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from radstats.data.formula.expressions import parse_expression
from radstats.data.formula.terms import variables_of
from radstats.data.layout import Layout
from radstats.errors import DataError, OptionError, listed
from radstats.figures.ticks import tick_text, tick_texts
from radstats.models.chain import TrainedChain
from radstats.models.display.displayed import Displayed
from radstats.models.display.equation import Times, checked_times, curves_by_stratum
from radstats.models.display.marks import Curve, Marks, marks_between, risk_marks, round_ends
from radstats.models.signature.learnt import ScoredChain
from radstats.models.training_data.spans import Span, roundest
from radstats.notes import figure_words, time_unit_in
from radstats.steps.combat import Harmonisation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS = 100
_GRID = 400
_RISKS = (0.001, 0.999)
# A turn is marked at the roundest value whose effect is within this share of the effect's range.
_FLAT = 0.004
_MOST_SCALES = 25
_INSTEAD = "Report fit.equation() instead."


@dataclass(frozen=True)
class Plan:
    """``numbers`` maps each numeric variable to the categories that modify its effect.

    ``categories`` are the groups of categorical variables that act together, and ``base`` is a
    patient from whom effects are measured.
    """

    numbers: Mapping[str, tuple[str, ...]]
    categories: tuple[tuple[str, ...], ...]
    spans: Mapping[str, Span]
    levels: Mapping[str, tuple[Any, ...]]
    base: Mapping[str, Any]


def plan_nomogram(fit: Displayed) -> Plan:
    if fit._final.is_empty:
        raise OptionError("The model has no predictors, so it has no nomogram.")
    levels, spans = _levels(fit), {span.name: span for span in fit._spans}
    spans |= {name: span for name, span in _score_spans(fit).items() if span}
    _refuse_thresholds(fit, levels)
    modifiers: dict[str, set[str]] = {}
    groups: list[set[str]] = []
    for columns in _columns_that_act_together(fit):
        numbers = [name for name in columns if name not in levels]
        if len(numbers) > 1 or not {*numbers} <= {*spans}:
            raise OptionError(
                f"A nomogram adds up one numeric variable at a time, but {listed(numbers)} act "
                f"together, in a term or a step. {_INSTEAD}"
            )
        together = {*columns} - {*numbers}
        for name in numbers:
            modifiers[name] = modifiers.get(name, set()) | together
        linked = together.union(*(group for group in groups if group & together))
        groups = [group for group in groups if not group & together]
        if linked:
            groups.append(linked)
    base = {n: levels[n][0] if n in levels else spans[n].low for n in _read(fit)[1].predictors}
    plan = Plan(
        {name: tuple(sorted(names)) for name, names in modifiers.items()},
        tuple(tuple(sorted(group)) for group in groups),
        spans,
        levels,
        base | dict.fromkeys(_score_spans(fit), 0.0),
    )
    given = [*plan.numbers.values(), *(names[1:] for names in plan.categories)]
    if (count := sum(prod(len(levels[name]) for name in each) for each in given)) > _MOST_SCALES:
        raise OptionError(f"A nomogram of {count} scales would be unreadable. {_INSTEAD}")
    return plan


def _score_spans(fit: Displayed) -> dict[str, Span | None]:
    """A signature is a variable of its own. One that is constant has no span."""
    scores = fit._chain.signatures.scores if isinstance(fit._chain, ScoredChain) else ()
    return {score.name: score.span for score in scores}


def _read(fit: Displayed) -> tuple[TrainedChain, Layout]:
    """The model less its signatures, and the columns that this reads."""
    chain = fit._chain
    if isinstance(chain, ScoredChain):
        chain = chain.without(chain.signatures.names)
    return chain, fit._layout.narrowed(chain.needs())


def _levels(fit: Displayed) -> dict[str, tuple[Any, ...]]:
    levels: dict[str, tuple[Any, ...]] = {}
    for stage in fit._chain.stages:
        if isinstance(learnt := stage.learnt, Harmonisation):
            levels |= {name: known for name, known in learnt.levels.items() if known}
            levels[learnt.harmoniser.column] = tuple(learnt.harmoniser.corrections)
    return levels | dict(fit._layout.levels)


def _columns_that_act_together(fit: Displayed) -> list[list[str]]:
    """The columns of the data behind each term and each feature."""
    together = [list(dict.fromkeys(variables_of(t))) for t in fit._final.design.terms.products]
    scores = _score_spans(fit)
    together += [[name] for name, span in scores.items() if span]
    for feature in (name for name in fit._final.features if name not in scores):
        wanted = frozenset([feature])
        for stage in reversed(fit._chain.stages):
            wanted = stage.learnt.needs(wanted)
        together.append(sorted(wanted))
    return together


def _refuse_thresholds(fit: Displayed, levels: Mapping[str, object]) -> None:
    for factor in (factor for term in fit._final.design.terms.products for factor in term):
        expression = parse_expression(factor)
        for node in (n for n in ast.walk(expression.tree) if isinstance(n, ast.Compare)):
            if any(isinstance(n, ast.Name) and n.id not in levels for n in ast.walk(node)):
                raise OptionError(
                    f"The effect of {expression.label} jumps, which a numeric scale cannot show. "
                    "Make the condition a column of the data, and use that."
                )


@dataclass(frozen=True)
class Scale:
    """The ``points`` of some ``values`` of ``name``, for patients with the levels in ``given``."""

    name: str
    given: Mapping[str, Any]
    values: tuple[Any, ...]
    points: np.ndarray
    part: str = ""
    # The values that get a tick and no label.
    bare: frozenset[float] = frozenset()

    @classmethod
    def marked(
        cls, name: str, given: Mapping[str, Any], marks: Marks, points: Curve, part: str = ""
    ) -> "Scale":
        bare = frozenset(marks.values) - marks.labelled
        return cls(name, given, marks.values, points(np.array(marks.values)), part, bare)

    def written(self) -> tuple[str, list[str]]:
        """Its label, and the text at each value."""
        texts, unit = list(self.values), ""
        if not isinstance(self.values[0], str):
            shown = [value for value in self.values if value not in self.bare]
            numbers, unit = tick_texts(shown)
            by_value = dict(zip(shown, numbers, strict=True))
            texts = [by_value.get(value, "") for value in self.values]
        given = ", ".join(f"{name} = {level}" for name, level in self.given.items())
        lines = [self.name + self.part, unit and f"in units of {unit}", given and f"if {given}"]
        return "\n".join(filter(None, lines)), texts


@dataclass(frozen=True)
class Nomogram:
    """The points of a patient's ``predictors`` add up to the points of their ``risks``."""

    predictors: tuple[Scale, ...]
    most_points: float
    risks: tuple[Scale, ...]

    def plot(self) -> "Figure":
        from radstats.figures.nomogram import Ruler, nomogram_plot

        def ruler(scale: Scale) -> Ruler:
            label, texts = scale.written()
            return Ruler(label, scale.points, texts)

        rulers = [list(map(ruler, scales)) for scales in (self.predictors, self.risks)]
        return nomogram_plot(*rulers, most_points=self.most_points)


@dataclass(frozen=True)
class _Effect:
    """What a variable adds to the linear predictor.

    ``stops`` are its levels, or the numbers between which it only rises or only falls.
    """

    name: str
    given: Mapping[str, Any]
    stops: np.ndarray
    at: Curve
    span: Span | None = None


def nomogram_of(fit: Displayed, times: Times) -> Nomogram:
    chosen = checked_times(fit, times)
    if fit._final.hazards is not None and not chosen:
        raise OptionError(
            "Say when the risk is wanted, as in fit.plot('nomogram', times=[12, 24])."
        )
    plan = plan_nomogram(fit)
    groups = _effects(fit, plan)
    lows, highs = (
        np.array([end([end(effect.at(effect.stops)) for effect in group]) for group in groups])
        for end in (np.min, np.max)
    )
    per_point = float((highs - lows).max()) / _POINTS
    scales = [
        scale
        for group, low in zip(groups, lows, strict=True)
        for effect in group
        for scale in _scales(effect, low, per_point)
    ]
    at_zero = float(_linear_predictor(fit, plan.base)[0] + lows.sum())
    most = float((highs - lows).sum() / per_point)
    return Nomogram(tuple(scales), most, _risk_scales(fit, chosen, at_zero, per_point, most))


def _linear_predictor(fit: Displayed, columns: Mapping[str, Any]) -> np.ndarray:
    rows = pd.DataFrame(columns, index=range(max(map(np.size, columns.values()))))
    (chain, layout), weights = _read(fit), fit._final.by_term()
    others = chain.linear_predictor(layout.read_predictors(rows))
    assert others is not None
    return others + sum(weights[name] * rows[name].to_numpy() for name in _score_spans(fit))


def _effects(fit: Displayed, plan: Plan) -> list[list[_Effect]]:
    """Groups of effects, of which one in each group applies to a patient."""

    def curve(name: str, given: dict[str, Any], origin: Mapping[str, Any]) -> Curve:
        zero = _linear_predictor(fit, {**plan.base, **origin})[0]
        return lambda values: _linear_predictor(fit, {**plan.base, **given, name: values}) - zero

    def combinations(names: tuple[str, ...]) -> list[dict[str, Any]]:
        found = product(*(plan.levels[name] for name in names))
        return [dict(zip(names, levels, strict=True)) for levels in found]

    groups, waiting = [], list(plan.categories)
    for name, modifiers in plan.numbers.items():
        # The first variable that these categories modify carries their own effect too.
        carries = modifiers in waiting
        waiting = [names for names in waiting if names != modifiers]
        curves = [(g, curve(name, g, {} if carries else g)) for g in combinations(modifiers)]
        span = _rounded(plan.spans[name], curves[0][1])
        groups.append([_Effect(name, g, _stops(span, at), at, span) for g, at in curves])
    for name, *others in waiting:
        levels = np.array(plan.levels[name], dtype=object)
        givens = combinations(tuple(others))
        groups.append([_Effect(name, given, levels, curve(name, given, {})) for given in givens])
    return groups


def _rounded(span: Span, at: Curve) -> Span:
    """Out to round ends, unless a term such as log(x - 3) has no value there."""
    ends = round_ends(span.low, span.high, at, whole=span.is_whole)
    try:
        at(np.array(ends))
    except DataError:
        return span
    return replace(span, low=ends[0], high=ends[1])


def _stops(span: Span, at: Curve) -> np.ndarray:
    grid = np.linspace(span.low, span.high, _GRID)
    if 0 < span.low < span.high / 10:
        grid = np.geomspace(span.low, span.high, _GRID)
    grid = np.unique(grid.round() if span.is_whole else grid)
    heights = at(grid)
    moves = np.flatnonzero(np.abs(np.diff(heights)) > 1e-12)
    if not len(moves):
        return grid[:1]
    stops = {span.low, span.high}
    for turn in moves[1:][np.diff(np.sign(np.diff(heights)[moves])) != 0]:
        apart = np.flatnonzero(np.abs(heights - heights[turn]) > _FLAT * np.ptp(heights))
        first = apart[apart < turn].max(initial=-1) + 1
        last = apart[apart > turn].min(initial=len(grid)) - 1
        # A turn that stays level all the way to an end needs no scale of its own.
        if first > 0 and last < len(grid) - 1:
            stops.add(roundest(grid[first], grid[last], near=grid[turn]))
    return np.array(sorted(stops))


def _scales(effect: _Effect, low: float, per_point: float) -> list[Scale]:
    """One scale for each stretch over which the effect only rises or only falls."""

    def points(values: np.ndarray) -> np.ndarray:
        return (effect.at(values) - low) / per_point

    name, given, stops = effect.name, effect.given, effect.stops
    if effect.span is None:
        return [Scale(name, given, tuple(map(str, stops)), points(stops))]
    if len(stops) == 1:
        return [Scale(name, given, ("any",), points(stops))]
    scales = []
    for first, last in pairwise(stops.tolist()):
        marks = marks_between(first, last, points, whole=effect.span.is_whole)
        part = f", {tick_text(first)} to {tick_text(last)}" if len(stops) > 2 else ""
        scales.append(Scale.marked(name, given, marks, points, part))
    return scales


def _risk_scales(
    fit: Displayed, times: tuple[float, ...], at_zero: float, per_point: float, most: float
) -> tuple[Scale, ...]:
    def scale(name: str, risk: Curve, link: Curve, start: float) -> Scale:
        """``risk`` and ``link`` undo each other, and ``start`` is the link at no points."""
        least, greatest = np.clip(risk(start + np.array([0, most * per_point])), *_RISKS)
        if least == greatest:
            beyond = f"below {least}" if least == _RISKS[0] else f"above {least}"
            return Scale(name, {}, (beyond,), np.array([most / 2]))

        def points(risks: np.ndarray) -> np.ndarray:
            return (link(risks) - start) / per_point

        marks = risk_marks(least, greatest, lambda risks: points(risks) * _POINTS / most)
        return Scale.marked(name, {}, marks, points)

    if not times:
        return (scale("Risk", expit, logit, at_zero),)
    column = str(fit._layout.response.time)
    return tuple(
        replace(
            scale(_risk_by(time, column), _hazard_risk, _log_hazard, at_zero + start),
            given=levels,
        )
        for levels, curve in curves_by_stratum(fit)
        for time, start in zip(times, _log_hazard(curve.risk(np.zeros(1), times)[0]), strict=True)
    )


def _risk_by(time: float, column: str) -> str:
    """In the unit that a report states, or else in that of the column's name."""
    unit = figure_words().time or time_unit_in(column)
    if not unit:
        return f"Risk by {column} = {time:g}"
    return f"Risk by {time:g} {unit.removesuffix('s') if time == 1 else unit}"


def _hazard_risk(log_hazard: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return -np.expm1(-np.exp(log_hazard))


def _log_hazard(risk: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(-np.log1p(-risk))
