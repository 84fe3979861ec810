"""The compiled step by which a ridge fit gains a direction, while its others are in the cache."""

import numpy as np

from radstats.stats.compiled import decorators

Array = np.ndarray

_entry, _inner = decorators(allocates=False, reorders=True)


@_inner
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@_inner
def _add(multiple: float, values: Array, out: Array) -> None:
    for j in range(len(out)):
        out[j] += multiple * values[j]


@_entry
def extend(
    fits: Array, products: Array, standard: tuple, spans: tuple, penalty: tuple, out: tuple
) -> None:
    """Give each of ``fits`` what is left of its gradient as a direction, unless it is solved.

    A fit's row of ``products`` holds its residuals times the columns. It leaves as the new
    direction's slopes on those columns. ``Subspaces`` describes the other arrays.
    """
    means, gains, roots = standard
    directions, sizes, multiples, first = spans
    penalties, tolerance = penalty
    solutions, is_solved = out
    for position in range(len(fits)):
        fit = fits[position]
        gradient, solution, size = products[position], solutions[fit], sizes[fit]
        for j in range(len(solution)):
            solution[j] = 0.0
        for a in range(size):
            _add(multiples[fit, first + a], directions[fit, a], solution)
        total, pull, n_violations = gradient[0], penalties[fit, 0], 0
        for j in range(len(gradient)):
            gradient[j] = (gradient[j] - total * means[fit, j]) * gains[fit, j] - pull * solution[j]
            n_violations += not abs(gradient[j]) * roots[j] <= tolerance
        is_solved[fit] = n_violations == 0
        if n_violations:
            for a in range(size):
                _add(-_dot(directions[fit, a], gradient), directions[fit, a], gradient)
            scale = 1 / np.sqrt(_dot(gradient, gradient))
            for j in range(len(gradient)):
                directions[fit, size, j] = gradient[j] * scale
                gradient[j] *= scale * gains[fit, j]
