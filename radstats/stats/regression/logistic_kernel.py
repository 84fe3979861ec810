"""Compiled loops of logistic regression.

A ``basis`` is columns × rows: orthogonal, of unit mean square, and the intercept first.
"""

import numpy as np

from radstats.stats.compiled import decorators

Array = np.ndarray

_entry, _inner = decorators(allocates=True, reorders=True)

# Under separation each Newton step adds about 1 to a linear predictor for ever. Past this many,
# the likelihood is flat to rounding error.
_MAX_STEPS = 30
_CONVERGED = 1e-7
# R's tolerance for calling a column a combination of earlier ones.
_ALIASED = 1e-7
_LOG_2 = float(np.log(2))
_EXP_SERIES = 1 / np.cumprod([1.0, *range(1, 14)])
_POWERS_OF_HALF = 0.5 ** np.arange(1024)


@_inner
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@_inner
def _add(multiple: float, values: Array, out: Array) -> None:
    for i in range(len(out)):
        out[i] += multiple * values[i]


@_entry
def orthogonalise(x: Array) -> tuple[Array, Array, Array]:
    """The QR of an intercept and ``x`` by Gram–Schmidt, less any column that earlier ones explain.

    Returns Q transposed, which is a basis; R, padded with zeros; and which columns were kept.
    """
    n, width = len(x), x.shape[1] + 1
    basis, triangle = np.empty((width, n)), np.zeros((width, width))
    estimable = np.zeros(width, dtype=np.bool_)
    for i in range(n):
        basis[0, i] = 1.0
    triangle[0, 0], estimable[0], kept = 1.0, True, 1
    for j in range(x.shape[1]):
        column, varies = basis[kept], False
        for i in range(n):
            column[i] = x[i, j]
            varies |= x[i, j] != x[0, j]
        for a in range(kept):
            triangle[a, kept] = 0.0
        centred = 0.0
        # The second sweep removes what the first leaves by rounding.
        for sweep in range(2):
            for a in range(kept):
                share = _dot(basis[a], column) / n
                _add(-share, basis[a], column)
                triangle[a, kept] += share
                if sweep == 0 and a == 0:
                    centred = np.sqrt(_dot(column, column) / n)
        unexplained = np.sqrt(_dot(column, column) / n)
        if varies and not unexplained <= _ALIASED * centred:
            for i in range(n):
                column[i] /= unexplained
            triangle[kept, kept], estimable[j + 1] = unexplained, True
            kept += 1
    return basis[:kept], triangle, estimable


@_inner
def _log_likelihood(y: Array, predictor: Array, odds: Array) -> float:
    """``odds`` takes exp(−|predictor|). Unlike the library's exp, this series is vectorised."""
    for i in range(len(y)):
        size = min(abs(predictor[i]), 700.0)
        halvings = np.uint32(np.int32(size * (1 / _LOG_2) + 0.5))
        rest, series = halvings * _LOG_2 - size, 0.0
        for order in range(13, -1, -1):
            series = series * rest + _EXP_SERIES[order]
        odds[i] = series * _POWERS_OF_HALF[halvings]
    loss = 0.0
    for i in range(len(y)):
        loss += max((1 - 2 * y[i]) * predictor[i], 0.0)
    # No factor is above 2, so one logarithm serves a thousand rows.
    for first in range(0, len(y), 1000):
        product, part = 1.0, odds[first : first + 1000]
        for i in range(len(part)):
            product *= 1 + part[i]
        loss += np.log(product)
    return -loss


@_inner
def _newton_step(basis: Array, y: Array, predictor: Array, odds: Array, step: Array) -> None:
    """Solve the information against the score, by Cholesky. A singular one gives no number."""
    k, n = basis.shape
    residual, variance, weighted = np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        likelier = 1 / (1 + odds[i])
        rarer, sign = odds[i] * likelier, 2 * y[i] - 1
        residual[i] = sign * (rarer if sign * predictor[i] > 0 else likelier)
        variance[i] = rarer * likelier
    factor = np.empty((k, k))
    for a in range(k):
        for i in range(n):
            weighted[i] = variance[i] * basis[a, i]
        for b in range(a + 1):
            left = _dot(weighted, basis[b]) - _dot(factor[a, :b], factor[b, :b])
            factor[a, b] = left / factor[b, b] if b < a else np.sqrt(left)
        step[a] = (_dot(basis[a], residual) - _dot(factor[a, :a], step[:a])) / factor[a, a]
    for a in range(k - 1, -1, -1):
        step[a] /= factor[a, a]
        _add(-step[a], factor[a, :a], step[:a])


@_inner
def _maximise(basis: Array, y: Array, predictor: Array, weights: Array) -> bool:
    """Fill in the maximum-likelihood weights, and say whether they are finite."""
    k, n = basis.shape
    odds, change, step = np.empty(n), np.empty(n), np.empty(k)
    events = _dot(y, basis[0])
    weights[0] = np.log(events / (n - events)) - _dot(predictor, basis[0]) / n
    _add(weights[0], basis[0], predictor)
    fit = _log_likelihood(y, predictor, odds)
    trial = np.empty(n)
    for _ in range(_MAX_STEPS):
        _newton_step(basis, y, predictor, odds, step)
        if not np.isfinite(_dot(step, step)):
            return False
        for i in range(n):
            change[i] = 0.0
        for a in range(k):
            _add(step[a], basis[a], change)
        size, length = 0.0, 1.0
        for i in range(n):
            size = max(size, abs(change[i]))
        # A long step can overshoot, so it is halved until the likelihood rises.
        while size >= _CONVERGED:
            for i in range(n):
                trial[i] = predictor[i] + length * change[i]
            better = _log_likelihood(y, trial, odds)
            if better >= fit or length * size <= 0.1:
                fit = better
                break
            length /= 2
        _add(length, step, weights)
        _add(length, change, predictor)
        if size < _CONVERGED:
            return True
    return False


@_entry
def raw_coefficients(triangle: Array, estimable: Array, weights: Array) -> Array:
    """From the weights of the basis to the coefficients of the columns that it was made from."""
    out = np.zeros(len(estimable))
    solved, kept = np.empty(len(weights)), len(weights)
    for j in range(len(estimable) - 1, -1, -1):
        if estimable[j]:
            kept -= 1
            later = _dot(triangle[kept, kept + 1 : len(weights)], solved[kept + 1 :])
            out[j] = solved[kept] = (weights[kept] - later) / triangle[kept, kept]
    return out


@_entry
def maximum_likelihood(x: Array, y: Array, predictor: Array) -> tuple[Array, Array, bool]:
    """The coefficients, which are estimable, and whether they are finite.

    ``predictor`` comes as the offset, and leaves as the linear predictor.
    """
    basis, triangle, estimable = orthogonalise(x)
    weights = np.zeros(len(basis))
    is_finite = _maximise(basis, y, predictor, weights)
    return raw_coefficients(triangle, estimable, weights), estimable, is_finite
