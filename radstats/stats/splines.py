"""Restricted cubic splines (Harrell 2015, section 2.4), with the knots and scaling of rms."""

from functools import cache

import numpy as np

from radstats.errors import FitError
from radstats.notes import Sentence

# An end value that this share of rows holds is a floor or ceiling, not part of the spread.
_PILE_UP = 0.05
# Every resample asks for the same few, and making them takes as long as its sort.
_shares = cache(np.linspace)
_SPLINE_TOO_FEW = Sentence(
    "spline_too_few",
    "A spline needs at least five distinct values. Use the column as it is, or in C().",
)


def place_knots(x: np.ndarray, n_knots: int) -> list[float]:
    """Knots at Harrell's quantiles. Ties may leave fewer than ``n_knots``."""
    x = np.sort(x)
    edges = np.concatenate([[True], x[1:] != x[:-1], [True]]).nonzero()[0]
    values, counts = x[edges[:-1]], edges[1:] - edges[:-1]
    if len(values) < 5:
        raise FitError(_SPLINE_TOO_FEW())
    if len(values) <= n_knots + 2:
        return values[1:-1].tolist()
    piled = counts >= _PILE_UP * len(x)
    floor, ceiling = (False, False) if piled[1:-1].any() else (piled[0], piled[-1])
    fixed = [knot for knot, is_fixed in ((values[1], floor), (values[-2], ceiling)) if is_fixed]
    low, high = values[1] if floor else -np.inf, values[-2] if ceiling else np.inf
    spread = x[(x > low) & (x < high)]

    tail = 0.1 if n_knots == 3 else 0.05 if n_knots <= 6 else 0.025
    n_free = n_knots - len(fixed)
    free = sorted_quantiles(spread, _shares(tail if n_free > 2 else 0.5, 1 - tail, n_free))
    if 10 <= len(spread) < 100 and n_free > 1:
        # Small samples keep five values outside each outer knot.
        free[0] = free[0] if floor else spread[4]
        free[-1] = free[-1] if ceiling else spread[-5]
    knots = sorted({*map(float, fixed), *free.tolist()})
    if len(knots) < 3:
        return sorted_quantiles(values, np.linspace(tail, 1 - tail, n_knots)).tolist()
    return knots


def sorted_quantiles(ordered: np.ndarray, shares: np.ndarray | float) -> np.ndarray:
    """As ``np.quantile``, whose checks cost a resample more than a regression does."""
    return np.interp(shares * (len(ordered) - 1), np.arange(len(ordered)), ordered)


def spline_basis(x: np.ndarray, knots: list[float]) -> np.ndarray:
    """``x`` itself, then one cubic column for each knot but the last two."""
    beyond = np.maximum(x - np.array(knots)[:, None], 0)
    cubes, basis = beyond * beyond * beyond, np.empty((len(x), len(knots) - 1))
    basis[:, 0], last = x, knots[-1]
    for k, knot in enumerate(knots[:-2]):
        weight = (last - knot) / (last - knots[-2])
        bend = cubes[k] - cubes[-2] * weight + cubes[-1] * (weight - 1)
        basis[:, k + 1] = bend / (last - knots[0]) ** 2
    return basis
