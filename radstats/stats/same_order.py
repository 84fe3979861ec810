"""Whether a column is a score in another guise, beyond any doubt that chance could raise."""

import numpy as np
import scipy
from scipy import special

FEWEST_ROWS = 10

_NOT_BY_CHANCE = np.log(1e-9)
_MOST_GROUPS = 10
_PROBES = 16
# Coefficients that were copied from a table are rounded, which swaps a few neighbours.
_NEARLY_ONE = 0.9999
_FEWEST_FOR_NEARLY = 30
# Two sums of the same two variables can agree on the order of fewer.
_FEWEST_FOR_ORDER = 100
_OUTERMOST = 10
_ROUND_OFF = 1e-6


def may_follow(values: np.ndarray, rows: np.ndarray, score: np.ndarray) -> np.ndarray:
    """A quick sieve of many columns, on a few of ``rows`` that are spread along their score."""
    spread = np.linspace(0, len(rows) - 1, min(_PROBES, len(rows))).astype(int)
    probes = values[rows[np.argsort(score)[spread]]]
    steps = np.diff(probes, axis=0)
    rising, falling = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    levels = (np.diff(np.sort(probes, axis=0), axis=0) > 0).sum(axis=0)
    return (np.minimum(rising, falling) <= 1) | (
        (rising + falling <= levels) & (levels < _MOST_GROUPS)
    )


def follows(column: np.ndarray, score: np.ndarray, inputs: np.ndarray) -> bool:
    """Whether the column ranks or groups rows as the score does, and no input accounts for that."""
    known = ~np.isnan(column) & ~np.isnan(score)
    column, score, inputs = column[known], score[known], inputs[known]
    if _log_chance(column, score) > _NOT_BY_CHANCE:
        return False
    if _is_sorted_by(column, score):
        alone = any(_is_sorted_by(column, each) for each in inputs.T)
        return not (alone or _is_set_by_categories(column, inputs))
    if len(np.unique(column)) < _FEWEST_FOR_NEARLY:
        return False
    closeness = _rank_correlation(column, score)
    return closeness > _NEARLY_ONE and not any(
        _rank_correlation(column, each) >= closeness for each in inputs.T
    )


def keeps_order(column: np.ndarray, score: np.ndarray) -> bool:
    """Whether the column has many values, and not one of them is out of the score's order."""
    known = ~np.isnan(column)
    column, score = column[known], score[known]
    return len(np.unique(column)) >= _FEWEST_FOR_ORDER and _is_sorted_by(column, score)


def holds_values(column: np.ndarray, score: np.ndarray, inputs: np.ndarray) -> bool:
    """Whether the column holds the score's values or their log odds, in any order.

    It may hold only some of them and, unless one input sets their order, on another linear scale.
    """
    column, values = np.unique(column[~np.isnan(column)]), np.unique(score)
    # New patients would repeat the values of a score that has few.
    if len(column) < FEWEST_ROWS or len(column) > len(values) or len(values) < 0.9 * len(score):
        return False
    is_risk = values[0] > 0 and values[-1] < 1
    for scale in (values, special.logit(values)) if is_risk else (values,):
        if _lies_among(column, scale):
            return not any(np.isin(column, each).all() for each in inputs.T)
        if _lies_among_rescaled(column, scale):
            return not any(_is_sorted_by(score, each) for each in inputs.T)
    return False


def _log_chance(column: np.ndarray, score: np.ndarray) -> float:
    """That shuffled values would fall in order. Rows with one score count once."""
    sizes = np.unique(column[np.unique(score, return_index=True)[1]], return_counts=True)[1]
    orders = special.gammaln(min(len(sizes), _MOST_GROUPS) + 1)
    return float(orders + special.gammaln(sizes + 1).sum() - special.gammaln(sizes.sum() + 1))


def _is_sorted_by(column: np.ndarray, score: np.ndarray) -> bool:
    """Rising or falling with it; or, as named groups have no order, each group in one run."""
    known = ~np.isnan(score)
    column, score = column[known], score[known]
    if len(np.unique(score)) < min(len(np.unique(column)), len(column) / 2):
        return False
    for signed in (column, -column):
        steps = np.diff(signed[np.lexsort((signed, score))])
        if (steps >= 0).all() or np.count_nonzero(steps) < len(np.unique(column)) <= _MOST_GROUPS:
            return True
    return False


def _is_set_by_categories(column: np.ndarray, inputs: np.ndarray) -> bool:
    """Strong categories cut a score into bands, which a recoding of them follows as well."""
    coarse = np.nan_to_num(inputs[:, [len(np.unique(each)) <= _MOST_GROUPS for each in inputs.T]])
    if not coarse.shape[1]:
        return False
    patterns = len(np.unique(coarse, axis=0))
    with_column = len(np.unique(np.column_stack([coarse, column]), axis=0))
    return patterns == with_column and patterns < len(column) / 4


def _rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    known = ~np.isnan(second)
    if len(np.unique(second[known])) < 2 or len(np.unique(first[known])) < 2:
        return 0.0
    return float(
        abs(np.corrcoef(scipy.stats.rankdata([first[known], second[known]], axis=1))[0, 1])
    )


def _lies_among(column: np.ndarray, values: np.ndarray) -> bool:
    """To within its rounding, and far more often than the same column does when it is shifted."""
    if not _distances(column[:FEWEST_ROWS], values).max() <= np.diff(column).min():
        return False
    step = 1e-6 * np.abs(values).max()
    for decimals in range(7):
        if np.allclose(column.round(decimals), column, rtol=0, atol=1e-12):
            step = max(step, 10.0**-decimals)
            break
    near = [_distances(column + shift * step, values) <= 0.501 * step for shift in (0, -2, 2)]
    chance = (near[1].sum() + near[2].sum() + 1) / (2 * len(column) + 1)
    return bool(near[0].all() and len(column) * np.log(chance) / 2 < _NOT_BY_CHANCE)


def _distances(points: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    above = np.searchsorted(ordered, points).clip(1, len(ordered) - 1)
    return np.minimum(abs(points - ordered[above]), abs(points - ordered[above - 1]))


def _lies_among_rescaled(column: np.ndarray, values: np.ndarray) -> bool:
    """Pin the column's ends to some of the outermost values, and see where the rest fall."""
    reach = _ROUND_OFF * (values[-1] - values[0])
    if (len(column) - 2) * np.log(_ROUND_OFF * len(values) * 10) > 2 * _NOT_BY_CHANCE:
        return False
    depth = min(_OUTERMOST, len(values) - len(column) + 1, len(values) // 2)
    low, high = np.repeat(values[:depth], depth), np.tile(values[-depth:], depth)
    starts, ends = np.append(low, high), np.append(high, low)
    shares = (column - column[0]) / (column[-1] - column[0])
    for probes in (shares[[len(shares) // 2]], shares):
        placed = starts[:, None] + (ends - starts)[:, None] * probes
        fitting = (_distances(placed, values) <= reach).all(axis=1)
        starts, ends = starts[fitting], ends[fitting]
        if not len(starts):
            return False
    return True
