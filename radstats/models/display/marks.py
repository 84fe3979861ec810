"""Round numbers along a scale of a nomogram, and which of them have room for a label.

A curve gives the place of each value, in points: the scales are drawn 100 points wide.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

import numpy as np

from radstats.figures.ticks import LETTER_POINTS, tick_texts

Curve: TypeAlias = Callable[[np.ndarray], np.ndarray]

_MOST_STEPS = 8
# The ratio of its ends from which a bent scale is marked by decades.
_WIDE = 15
# In points: the least gap between two labels, and between two bare ticks.
_LABEL_GAP = 5.5
_TICK_GAP = 0.9
# From the most telling to the least.
_RISKS = (0.5, 0.1, 0.9, 0.01, 0.99, 0.001, 0.999, 0.3, 0.7, 0.2, 0.8, 0.4, 0.6, 0.05, 0.95)
_FINER_RISKS = (0.02, 0.98, 0.005, 0.995, 0.002, 0.998)


@dataclass(frozen=True)
class Marks:
    """Rising ``values``, each a tick, and those of them that are ``labelled``."""

    values: tuple[float, ...]
    labelled: frozenset[float]


def round_ends(low: float, high: float, curve: Curve, *, whole: bool) -> tuple[float, float]:
    """The nearest round numbers that enclose a range. One that is bent stays above 0."""
    if low == high:
        return low, high
    if low < high / _WIDE and _is_logarithm(low, high, curve):
        return _round_below(low), next(_steps_from(high))
    step = _step(low, high, whole=whole)
    first = _times(math.floor(low / step + 1e-9), step)
    if first == 0 < low and not _is_straight(low, high, curve):
        first = _round_below(low)
    return first, _times(math.ceil(high / step - 1e-9), step)


def marks_between(low: float, high: float, curve: Curve, *, whole: bool) -> Marks:
    """Even steps; or 1, 2, 5, 10 and so on, where the curve is like a logarithm."""
    if 0 <= low < high / _WIDE and 0.25 < _share_of_way(low, high, curve, [0.1])[0] < 1:
        return _by_decade(low, high, curve, whole=whole)
    if _is_straight(low, high, curve):
        return _even(low, high, curve, whole=whole)
    step = _step(low, high, whole=whole, most=2 * _MOST_STEPS)
    return _spaced([low, high], sorted(_multiples(low, high, step), key=_roundness), curve)


def risk_marks(low: float, high: float, curve: Curve) -> Marks:
    """The customary risks or, in a range that holds few of them, even steps."""
    risks = [risk for risk in (*_RISKS, *_FINER_RISKS) if low <= risk <= high]
    if len(risks) < 5:
        even = _multiples(low, high, _step(low, high, most=20))
        return _spaced([], sorted(even, key=_roundness), curve)
    marks, tenths = _spaced([], risks, curve, bare_ticks=False), _multiples(low, high, 0.1)
    if (np.diff(curve(np.array(tenths))) < _TICK_GAP).any():
        return marks
    return Marks(tuple(sorted({*marks.values, *tenths})), marks.labelled)


def _by_decade(low: float, high: float, curve: Curve, *, whole: bool) -> Marks:
    least = low or _least_apart(high, curve, whole=whole)
    powers = range(math.floor(math.log10(least)), math.floor(math.log10(high)) + 1)
    for digits in ((1, 5, 2, 3), (1, 5, 2), (1, 3), (1,)):
        series = (float(f"{digit}e{power}") for digit in digits for power in powers)
        inside = [value for value in series if least <= value < high]
        marks = _spaced([low, high], inside, curve, bare_ticks=False)
        # A logarithm's decades are alike, so they are marked alike, but for crowding at the ends.
        crowded = [v for v in inside if v not in marks.labelled and 3 * low < v < high / 3]
        if not (crowded and _is_logarithm(low, high, curve)):
            break
    return marks


def _even(low: float, high: float, curve: Curve, *, whole: bool) -> Marks:
    base = _step(low, high, whole=whole)
    per_unit = float(np.ptp(curve(np.array([low, high])))) / (high - low)
    ticks = _multiples(low, high, base) if base * per_unit >= _TICK_GAP else []
    for step in _steps_from(max(base / 5, 1) if whole else base / 5):
        labelled = _multiples(low, high, step)
        if len(labelled) < 2:
            break
        ratio = max(step / base, base / step)
        if abs(ratio - round(ratio)) < 1e-9 and step * per_unit >= _room(labelled):
            return Marks(tuple(sorted({low, *ticks, *labelled, high})), frozenset(labelled))
    return Marks(tuple(sorted({low, *ticks, high})), frozenset([low, high]))


def _spaced(
    ends: list[float], candidates: Iterable[float], curve: Curve, *, bare_ticks: bool = True
) -> Marks:
    """The ends, and each candidate in turn for which there is still room."""
    values = list(dict.fromkeys([*ends, *candidates]))
    places = dict(zip(values, curve(np.array(values)).tolist(), strict=True))
    widths = dict(zip(values, map(len, tick_texts(values)[0]), strict=True))
    labelled, ticks = list(ends), list(ends)
    for value in values[len(ends) :]:
        gaps = {other: abs(places[value] - places[other]) for other in ticks}
        needed = (LETTER_POINTS * ((widths[value] + widths[o]) / 2 + 1) for o in labelled)
        if all(gaps[other] >= room for other, room in zip(labelled, needed, strict=True)):
            labelled.append(value)
            ticks.append(value)
        elif bare_ticks and min(gaps.values()) >= _TICK_GAP:
            ticks.append(value)
    return Marks(tuple(sorted(ticks)), frozenset(labelled))


def _room(values: list[float]) -> float:
    return max(_LABEL_GAP, LETTER_POINTS * (max(map(len, tick_texts(values)[0])) + 1.5))


def _share_of_way(low: float, high: float, curve: Curve, shares: list[float]) -> np.ndarray:
    """How far along the scale lie the values that are these shares of the way."""
    first, *middle, last = curve(low + (high - low) * np.array([0, *shares, 1]))
    return (np.array(middle) - first) / (last - first) if last != first else np.array(shares)


def _is_straight(low: float, high: float, curve: Curve) -> bool:
    shares = [0.2, 0.5, 0.9]
    return np.allclose(_share_of_way(low, high, curve, shares), shares, atol=1e-4)


def _is_logarithm(low: float, high: float, curve: Curve) -> bool:
    return low > 0 and _is_straight(math.log(low), math.log(high), lambda x: curve(np.exp(x)))


def _least_apart(high: float, curve: Curve, *, whole: bool) -> float:
    """The least power of ten that can be told from 0."""
    top = math.floor(math.log10(high))
    powers = 10.0 ** np.arange(top, -1 if whole else top - 12, -1)
    apart = np.abs(curve(powers) - curve(np.zeros(1))) > _TICK_GAP
    return float(powers[apart].min(initial=powers[0]))


def _steps_from(least: float) -> Iterator[float]:
    power = math.floor(math.log10(least))
    steps = (float(f"{digit}e{power + k}") for k in range(4) for digit in (1, 2, 5))
    return (step for step in steps if step >= least * (1 - 1e-9))


def _step(low: float, high: float, *, whole: bool = False, most: int = _MOST_STEPS) -> float:
    return next(_steps_from(max((high - low) / most, 1 if whole else 0)))


def _round_below(value: float) -> float:
    return max(step for step in _steps_from(value / 10) if step <= value * (1 + 1e-9))


def _times(count: int, step: float) -> float:
    return float(count * Decimal(repr(step)))


def _multiples(low: float, high: float, step: float) -> list[float]:
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [_times(count, step) for count in counts]


def _roundness(value: float) -> tuple[float, bool]:
    """Least for 0, then for 100, 50, 20, 5 and 2."""
    if not value:
        return -math.inf, False
    _, digits, exponent = Decimal(repr(value)).normalize().as_tuple()
    return -int(exponent), digits[-1] != 5
