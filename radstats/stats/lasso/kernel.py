"""The compiled solver: proximal Newton steps on a working set of columns.

Each step solves its quadratic model exactly, by an active-set method on the inverse Cholesky factor
of the curvature. The factor is updated as columns enter and leave, and kept from one penalty to the
next for as long as it makes good progress. Unlike coordinate descent, this does not slow down on
near-collinear columns.

A fit is worked on in these arrays, which the caller lends:

- ``z``, the working set's standardised columns, with the active ones first;
- ``terms``, some numbers for each of those columns, and ``factor``;
- ``cases``, some numbers for each training row, and ``links`` between those rows.
"""

import numpy as np

from radstats.stats.compiled import decorators

Array = np.ndarray

_entry, _inner = decorators(allocates=False, reorders=True)

# Rows are padded to a multiple of this, so that loops over them are whole vector instructions.
LANES = 8
# In the place of the number of penalties solved: the working set outgrew its arrays.
NO_ROOM = -1

_MAX_STEPS = 300
# Added to the curvature only, so that dependent columns can be factored. It moves no solution.
_DAMPING = 1e-11
# The curvature is renewed when a step fails to cut the KKT violation to this share.
_GOOD_PROGRESS = 0.2
# Hundreds of correlated columns can violate their conditions at once, and few of them will stay.
_CANDIDATES = 12
# A column is a candidate once its slope reaches this share of its penalty.
_NEAR = 0.95
# Until the working set stops growing, it is solved only to this share of the penalty.
_ROUGH = 0.1
# 1/7!, ..., 1/0!. Dividing in the loop would take longer than all the rest of it.
_EXP_SERIES = np.array([1 / 5040, 1 / 720, 1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0])

# The rows of ``terms``. Those before _MOVE belong to a column, and go where it goes.
N_TERM_FIELDS = 11
_COLUMN, _L1, _L2, _BETA, _SLOPE, _STEP, _SIGN, _PULL, _MOVE, _CROSS, _HALF = range(N_TERM_FIELDS)
# The rows of ``cases``. The curvature that made the factor is kept _FROZEN rows further on.
N_CASE_FIELDS = 17
_VARIANCE, _RISK, _BEND = range(3)
_FROZEN = 3
_WEIGHT, _EVENT, _ETA, _TRIAL, _RESIDUAL, _CHANGE, _CURVED = range(6, 13)
# For Cox's model. Per row: whether it is in the last row's stratum. Per event: its share of the
# tied events' weight, and the share of their risk that Efron's rule leaves out.
_CARRY, _MASS, _SPENT, _SUMS = range(13, N_CASE_FIELDS)
# The rows of ``links``: each row's place in the data; each event's last tied row, and the last row
# before the tied events.
N_LINK_FIELDS = 3
_ROW, _THROUGH, _BEFORE = range(N_LINK_FIELDS)


@_inner
def _products(rows: Array, first: int, last: int, values: Array, width: int, out: Array) -> None:
    """``out[first:last] = rows[first:last, :width] @ values[:width]``, four rows at a time."""
    for a in range(first, last, 4):
        b, c, d = min(a + 1, last - 1), min(a + 2, last - 1), min(a + 3, last - 1)
        of_a = of_b = of_c = of_d = 0.0
        for i in range(width):
            of_a += rows[a, i] * values[i]
            of_b += rows[b, i] * values[i]
            of_c += rows[c, i] * values[i]
            of_d += rows[d, i] * values[i]
        out[d], out[c], out[b], out[a] = of_d, of_c, of_b, of_a


@_inner
def _combine(rows: Array, count: int, multiples: Array, width: int, out: Array) -> None:
    """``out[:width] = multiples[:count] @ rows[:count, :width]``, four rows at a time."""
    for i in range(width):
        out[i] = 0.0
    for a in range(0, count, 4):
        b, c, d = min(a + 1, count - 1), min(a + 2, count - 1), min(a + 3, count - 1)
        of_a, of_b = multiples[a], multiples[b] * (b - a)
        of_c, of_d = multiples[c] * (c - b), multiples[d] * (d - c)
        for i in range(width):
            out[i] += of_a * rows[a, i] + of_b * rows[b, i] + of_c * rows[c, i] + of_d * rows[d, i]


@_inner
def _through_risk_sets(loss: tuple, curving: bool, values: Array) -> None:
    """Sum ``values`` over each event's risk set, then give each row a sum over its risk sets.

    That is of the event's mass over its total or, if ``curving``, of the total times its bend.
    Rows run from the latest time to the earliest, and events come last among tied rows.
    """
    cases, links, m, n_events = loss
    total = 0.0
    for i in range(m):
        total = cases[_SUMS, i] = total * cases[_CARRY, i] + values[i]
        values[i] = 0.0
    for e in range(n_events):
        through, before, spent = links[_THROUGH, e], links[_BEFORE, e], cases[_SPENT, e]
        total = (1 - spent) * cases[_SUMS, through] + spent * cases[_SUMS, before]
        if curving:
            total *= cases[_BEND + _FROZEN, e]
        else:
            # The square of a total could underflow.
            cases[_BEND, e] = min(cases[_MASS, e] / total / total, 1e300)
            total = cases[_MASS, e] / total
        values[through] += (1 - spent) * total
        values[before] += spent * total
    total = 0.0
    for i in range(m - 1, -1, -1):
        values[i] += total
        total = values[i] * cases[_CARRY, i]


@_inner
def _residuals(loss: tuple) -> None:
    """At the trial scores, the log-likelihood's derivative by each, and its curvature."""
    cases, _, m, n_events = loss
    eta, out = cases[_TRIAL], cases[_RESIDUAL]
    if n_events < 0:
        for i in range(m):
            # exp(−|eta|) to 13 digits. Unlike the library's exp, this series is vectorised.
            small = -min(abs(eta[i]), 40.0) / 256
            odds = 1 / 40320
            for term in range(8):
                odds = odds * small + _EXP_SERIES[term]
            for _ in range(8):
                odds *= odds
            rarer, event = odds / (1 + odds), cases[_EVENT, i]
            out[i] = cases[_WEIGHT, i] * (event - 1 + rarer if eta[i] > 0 else event - rarer)
            cases[_VARIANCE, i] = cases[_WEIGHT, i] * rarer * (1 - rarer)
        return
    highest = eta[0]
    for i in range(m):
        highest = max(highest, eta[i])
    for i in range(m):
        out[i] = cases[_RISK, i] = cases[_WEIGHT, i] * np.exp(max(eta[i] - highest, -600.0))
    _through_risk_sets(loss, n_events < 0, out)
    for i in range(m):
        cases[_VARIANCE, i] = cases[_RISK, i] * out[i]
        out[i] = cases[_WEIGHT, i] * cases[_EVENT, i] - cases[_VARIANCE, i]


@_inner
def _curve(loss: tuple, change: Array) -> None:
    """The loss's frozen Hessian by the scores, times ``change``."""
    cases, _, m, n_events = loss
    out = cases[_CURVED]
    if n_events < 0:
        for i in range(m):
            out[i] = cases[_VARIANCE + _FROZEN, i] * change[i]
        return
    for i in range(m):
        out[i] = cases[_RISK + _FROZEN, i] * change[i]
    _through_risk_sets(loss, n_events >= 0, out)
    for i in range(m):
        out[i] = cases[_VARIANCE + _FROZEN, i] * change[i] - cases[_RISK + _FROZEN, i] * out[i]


@_inner
def _swap(z: Array, terms: Array, a: int, b: int) -> None:
    if a != b:
        for field in range(_MOVE):
            terms[field, a], terms[field, b] = terms[field, b], terms[field, a]
        for i in range(z.shape[1]):
            z[a, i], z[b, i] = z[b, i], z[a, i]


@_inner
def _leave(factor: Array, size: int, position: int) -> None:
    """Rotate an active column into the factor's last row, and put the last column in its place."""
    last = size - 1
    for a in range(last):
        length = np.sqrt(factor[a, position] ** 2 + factor[last, position] ** 2)
        if factor[a, position] != 0 and length > 0:
            cos, sin = factor[last, position] / length, factor[a, position] / length
            for b in range(size):
                own, other = factor[a, b], factor[last, b]
                factor[a, b], factor[last, b] = cos * own - sin * other, cos * other + sin * own
        factor[a, position] = factor[a, last]


@_inner
def _active_set_step(
    loss: tuple, z: Array, terms: Array, factor: Array, k: int, size: int, tolerance: float
) -> int:
    """Minimise the quadratic model plus the penalty, into the steps. Returns the active count.

    A ``size`` of 0 builds the factor anew. Its transpose times itself inverts the curvature.
    """
    cases, m, first = loss[0], loss[2], np.int64(0)
    move, cross, half = terms[_MOVE], terms[_CROSS], terms[_HALF]
    wanted, is_settled = size, True
    for a in range(k):
        beta, l1 = terms[_BETA, a], terms[_L1, a]
        if beta != 0:
            terms[_SIGN, a] = 1.0 if beta > 0 else -1.0
        terms[_PULL, a], terms[_STEP, a] = terms[_SLOPE, a] - l1 * terms[_SIGN, a], 0.0
        if a >= size and (beta != 0 or l1 == 0):
            _swap(z, terms, a, wanted)
            wanted += 1
        elif a >= size and abs(terms[_SLOPE, a]) > l1:
            is_settled = False
    for _ in range(10 * k + 10):
        while size < wanted:
            _curve(loss, z[size])
            _products(z, first, size + 1, cases[_CURVED], m, cross)
            _products(factor, first, size, cross, size, half)
            pivot = cross[size] + terms[_L2, size] + _DAMPING
            for a in range(size):
                pivot -= half[a] ** 2
                factor[a, size] = 0.0
            factor[size, size] = scale = 1 / np.sqrt(max(pivot, _DAMPING))
            for a in range(size):
                half[a] *= -scale
            _combine(factor, size, half, size, factor[size])
            size += 1
        _products(factor, first, size, terms[_PULL], size, half)
        _combine(factor, size, half, size, move)
        # Go as far as the first coefficient that would change its sign.
        reach, leaving = 1.0, size
        for a in range(size):
            beta = terms[_BETA, a] + terms[_STEP, a]
            if (beta + reach * move[a]) * terms[_SIGN, a] < 0 and terms[_L1, a] > 0:
                reach, leaving = -beta / move[a], a
        for a in range(size):
            terms[_STEP, a] += reach * move[a]
            terms[_PULL, a] *= 1 - reach
        if leaving < size:
            terms[_STEP, leaving], is_settled = -terms[_BETA, leaving], False
            _leave(factor, size, leaving)
            wanted = size = size - 1
            _swap(z, terms, leaving, size)
            continue
        _combine(z, size if is_settled else k, terms[_STEP], m, cases[_CHANGE])
        if is_settled:
            return size
        _curve(loss, cases[_CHANGE])
        _products(z, size, k, cases[_CURVED], m, cross)
        entering, worst = k, tolerance / 2
        for a in range(size, k):
            terms[_PULL, a] = terms[_SLOPE, a] - cross[a] - terms[_L2, a] * terms[_STEP, a]
            excess = abs(terms[_PULL, a]) - terms[_L1, a]
            # Of copies the first enters, whichever way their slopes were rounded.
            is_earlier = entering < k and terms[_COLUMN, a] < terms[_COLUMN, entering]
            if excess > (worst - 1e-13 if is_earlier else worst + 1e-13):
                entering, worst = a, excess
        if entering == k:
            return size
        terms[_SIGN, entering] = 1.0 if terms[_PULL, entering] > 0 else -1.0
        terms[_PULL, entering] = worst * terms[_SIGN, entering]
        _swap(z, terms, entering, size)
        wanted += 1
    _combine(z, k, terms[_STEP], m, cases[_CHANGE])
    return size


@_inner
def _advance(loss: tuple, terms: Array, k: int) -> bool:
    """Shorten the step until it neither leaps nor ends on a steep rise, and say if it was whole."""
    cases, m = loss[0], loss[2]
    descent, before, squares, leap = 0.0, 0.0, 0.0, 1.0
    for a in range(k):
        beta, step = terms[_BETA, a], terms[_STEP, a]
        descent += (terms[_SLOPE, a] * step) - terms[_L1, a] * (abs(beta + step) - abs(beta))
    for i in range(m):
        before += cases[_RESIDUAL, i] * cases[_CHANGE, i]
        squares += cases[_CHANGE, i] ** 2
    # No row can leap if all of them together move this little.
    for i in range(m if squares > 4**2 else 0):
        leap = max(leap, abs(cases[_CHANGE, i]) / (4 + abs(cases[_ETA, i])))
    length = 1 / leap
    while True:
        for i in range(m):
            cases[_TRIAL, i] = cases[_ETA, i] + length * cases[_CHANGE, i]
        _residuals(loss)
        rise = before
        for i in range(m):
            rise -= cases[_RESIDUAL, i] * cases[_CHANGE, i]
        if not rise > 1.5 * descent + 1e-14 or length < 1e-8:
            break
        length /= 2
    for i in range(m):
        cases[_ETA, i] = cases[_TRIAL, i]
    for a in range(k):
        terms[_BETA, a] += length * terms[_STEP, a]
    return length == 1


@_inner
def _gather_rows(
    order: Array, events: Array, time: Array, weights: Array, cases: Array, links: Array
) -> tuple[int, int, int]:
    """Count the training rows, the same with padding, and Cox's events (−1 without ``time``).

    The whole part of a time is its stratum. Held-out rows are linked after the padding.
    """
    n = 0
    for i in range(len(order)):
        row = links[_ROW, n] = order[i]
        cases[_WEIGHT, n], cases[_EVENT, n] = weights[row], events[row]
        n += weights[row] > 0
    m = last = (n + LANES - 1) // LANES * LANES
    for i in range(n, m):
        links[_ROW, i] = links[_ROW, n - 1]
        cases[_WEIGHT, i] = cases[_EVENT, i] = cases[_CARRY, i] = 0.0
    for row in range(len(weights)):
        links[_ROW, last] = row
        last += not weights[row] > 0
    if not len(time):
        return n, m, -1
    n_events, n_tied, tied, before = 0, 0, 0.0, -1.0
    for i in range(n):
        now = time[links[_ROW, i]]
        cases[_CARRY, i], before = int(now) == int(before), now
        n_tied += cases[_EVENT, i] > 0
        tied += cases[_WEIGHT, i] * cases[_EVENT, i]
        if i + 1 == n or time[links[_ROW, i + 1]] != now:
            for spent in range(n_tied):
                # Tied events share their mean weight, as in R's coxph.
                cases[_MASS, n_events], cases[_SPENT, n_events] = tied / n_tied, spent / n_tied
                # Nothing comes before the first row of a stratum, so an empty cell stands for it.
                links[_BEFORE, n_events] = i - n_tied if cases[_CARRY, i + 1 - n_tied] else m
                links[_THROUGH, n_events] = i
                n_events += 1
            n_tied, tied = 0, 0.0
    cases[_SUMS, m] = 0.0
    return n, m, n_events


@_inner
def _survey(loss: tuple, rough: Array, scaling: tuple, sums: Array, nearness: Array) -> None:
    """For every column, no less than the L1 penalty at which it would enter.

    Single precision halves the memory to read, and the bound allows for its rounding.
    """
    cases, links, m, _ = loss
    means, scales, per_factor = scaling
    total, squares, residuals = 0.0, 0.0, cases[_RESIDUAL]
    for i in range(m):
        total += residuals[i]
        squares += residuals[i] ** 2 / max(cases[_WEIGHT, i], 1e-300)
    for j in range(len(sums)):
        sums[j] = 0.0
    for i in range(0, m, 4):
        a, b, c, d = links[_ROW, i], links[_ROW, i + 1], links[_ROW, i + 2], links[_ROW, i + 3]
        of_a, of_b = np.float32(residuals[i]), np.float32(residuals[i + 1])
        of_c, of_d = np.float32(residuals[i + 2]), np.float32(residuals[i + 3])
        for j in range(len(sums)):
            sums[j] += (
                of_a * rough[a, j] + of_b * rough[b, j] + of_c * rough[c, j] + of_d * rough[d, j]
            )
    rounding = (m + 4) * 2.0**-24 * np.sqrt(squares)
    for j in range(len(nearness)):
        doubt = rounding * (1 + abs(means[j]) * scales[j]) + 1e-30 * scales[j]
        slope = abs(sums[j] - total * means[j]) * scales[j] + doubt
        # Values too large for single precision give no number, and so are looked at closely.
        bound = (slope if slope < 1e3 else 1e3) * per_factor[j]
        nearness[j] = bound if scales[j] > 0 else 0.0


@_inner
def _nominate(nearness: Array, l1: float, needed: float, nominees: Array) -> int:
    """List the columns nearest to entering; none unless the nearest is above ``needed``."""
    count, low, high = 0, _NEAR * l1, 0.0
    for j in range(len(nearness)):
        if nearness[j] > low:
            nominees[count], high = j, max(high, nearness[j])
            count += 1
    if high <= needed:
        return 0
    # Halve the range until few enough lie above it. Copies are not parted.
    while count > _CANDIDATES and high - low > 1e-4 * high:
        middle, above = (low + high) / 2, 0
        for a in range(count):
            above += nearness[nominees[a]] > middle
        if above < _CANDIDATES // 2:
            high = middle
            continue
        low, above = middle, 0
        for a in range(count):
            nominees[above] = nominees[a]
            above += nearness[nominees[a]] > low
        count = above
    return count


@_inner
def _violations(loss: tuple, z: Array, terms: Array, k: int) -> tuple[float, float]:
    """Find the slopes, and the largest KKT violation: within the model, and of any column."""
    _products(z, np.int64(0), k, loss[0][_RESIDUAL], loss[2], terms[_SLOPE])
    within, outside, check = 0.0, 0.0, 0.0
    for a in range(k):
        beta, limit = terms[_BETA, a], terms[_L1, a]
        slope = terms[_SLOPE, a] = terms[_SLOPE, a] - terms[_L2, a] * beta
        check += slope
        if beta == 0:
            outside = max(outside, abs(slope) - limit)
        else:
            within = max(within, abs(slope - (limit if beta > 0 else -limit)))
    return within, max(within, outside) if abs(check) < np.inf else np.inf


@_entry
def follow_penalties(
    design: tuple, outcome: tuple, penalty: tuple, fits: Array, space: tuple, out: tuple
) -> None:
    """Solve each of ``fits`` at each of its penalties in turn, from where it stands.

    ``Solver`` describes the arrays. The loops are not split further, as numba compiles a function
    once more for each level of calls above it.
    """
    all_columns, rough, means, scales = design
    order, events, time, weights = outcome
    factors, alpha, penalties, priors, tolerance = penalty
    z, terms, factor, cases, links, sums, per_factor, nearness, nominees = space
    coefficients, residuals, n_solved, path, scores = out
    none, n_penalties = np.int64(0), penalties.shape[1]
    for position in range(len(fits)):
        fit = fits[position]
        columns = all_columns[min(fit, len(all_columns) - 1)]
        n, m, n_events = _gather_rows(order, events, time, weights[fit], cases, links)
        loss, width = (cases, links, m, n_events), m + len(order) - n if len(scores) else m
        k, size, count, n_free, solved, n_steps = none, none, none, none, none, none
        for j in range(len(factors)):
            nominees[count], nearness[j] = j, 0.0
            if scales[fit, j] > 0 and (factors[j] == 0 or penalties[fit, 0] < np.inf):
                count += coefficients[fit, j] != 0 or factors[j] * alpha == 0
                n_free += 1
        is_new, is_rough = True, count < n_free
        while solved < n_penalties and k + count <= len(z):
            # Take in the nominees. Only those of the starting model come with a coefficient.
            for a in range(k, k + count):
                j = nominees[a - k]
                mean, scale = means[fit, j], scales[fit, j]
                for i in range(width):
                    z[a, i] = (columns[j, links[_ROW, i]] - mean) * scale
                terms[_COLUMN, a], terms[_SIGN, a] = j, 0.0
                terms[_BETA, a], nearness[j] = coefficients[fit, j] if is_new else 0.0, 0.0
            k, count, has_moved = k + count, none, is_new
            l1, l2 = penalties[fit, solved] * alpha, penalties[fit, solved] * (1 - alpha)
            for a in range(k):
                j = int(terms[_COLUMN, a])
                terms[_L1, a], terms[_L2, a] = 0.0, priors[fit] if j > 0 else 0.0
                if factors[j] > 0:
                    terms[_L1, a], terms[_L2, a] = l1 * factors[j], l2 * factors[j]
            if is_new:
                _combine(z, k, terms[_BETA], m, cases[_ETA])
                for i in range(m):
                    cases[_TRIAL, i] = cases[_ETA, i]
                _residuals(loss)

            # Newton steps, until the KKT conditions of the working set hold.
            is_new, previous = False, np.inf
            allowed = max(tolerance, _ROUGH * l1) if is_rough else tolerance
            while True:
                within, violation = _violations(loss, z, terms, k)
                if violation <= allowed or violation == np.inf or n_steps == _MAX_STEPS:
                    break
                if size == 0 or within > _GOOD_PROGRESS * previous:
                    size = none
                    for field in range(_FROZEN):
                        for i in range(m):
                            cases[field + _FROZEN, i] = cases[field, i]
                has_moved, previous, n_steps = True, violation, n_steps + 1
                size = _active_set_step(loss, z, terms, factor, k, size, allowed)
                if not _advance(loss, terms, k):
                    size = none
            if violation > allowed:
                break

            # Then the other columns. The working set only grows within a penalty, so this ends.
            if has_moved and k < n_free:
                _survey(loss, rough, (means[fit], scales[fit], per_factor), sums, nearness)
                for a in range(k):
                    nearness[int(terms[_COLUMN, a])] = 0.0
            if k < n_free:
                count = _nominate(nearness, l1, l1, nominees)
            if count or is_rough:
                is_rough, n_steps = is_rough and count > 0, none
                continue

            if len(scores):
                _combine(z, k, terms[_BETA], width, cases[_CHANGE])
                for i in range(width):
                    scores[solved, fit, links[_ROW, i]] = cases[_CHANGE, i]
            for a in range(k if fit == 0 else 0):
                path[solved, int(terms[_COLUMN, a])] = terms[_BETA, a]
            solved, n_steps = solved + 1, none
            if solved < n_penalties:
                # Waiting columns that have fallen behind make way for others.
                l1 = penalties[fit, solved] * alpha
                for a in range(k - 1, size - 1, -1):
                    j = int(terms[_COLUMN, a])
                    if terms[_BETA, a] == 0 and abs(terms[_SLOPE, a]) < _NEAR * l1 * factors[j]:
                        k, nearness[j] = k - 1, abs(terms[_SLOPE, a]) * per_factor[j]
                        _swap(z, terms, a, k)
                count = _nominate(nearness, l1, 0.0, nominees)

        n_solved[fit] = NO_ROOM if k + count > len(z) else solved
        if solved == n_penalties:
            for j in range(len(factors)):
                coefficients[fit, j] = 0.0
            for a in range(k):
                coefficients[fit, int(terms[_COLUMN, a])] = terms[_BETA, a]
            for i in range(n):
                residuals[fit, links[_ROW, i]] = cases[_RESIDUAL, i]
