"""Multiple imputation by chained equations (van Buuren and Groothuis-Oudshoorn 2011).

Every draw is the value of a donor row, so it is a value that can occur. All imputations advance
together, as the first axis of each array. Each weighs the patients by a Bayesian bootstrap, which
carries the uncertainty of the equations whether or not a patient has several rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import linalg, spatial, special

from radstats.stats.columns import midranks
from radstats.stats.imputation.within_patients import draw_in_turn

N_ROUNDS = 10
N_DONORS = 5
_RIDGE = 0.1
# A prior SD of 2.5 for each log odds ratio, so that a rare level or a separation has a fit.
_PRIOR_PRECISION = 1 / 2.5**2
_MOST_STEPS = 25
_LONGEST_STEP = 4.0
_CONVERGED = 0.1


@dataclass(frozen=True, eq=False)
class Variable:
    """A variable as the regression reads it: a column, its log, a spline's columns or dummies.

    ``columns`` may hold anything in the ``missing`` rows. One that is ``per_patient`` is drawn once
    for all the rows of a patient. One that is ``correlated`` has enough patients with two values
    to learn how alike they are, and each draw leans that far towards the patient's other values.
    """

    columns: np.ndarray
    missing: np.ndarray
    is_category: bool = False
    per_patient: bool = False
    correlated: bool = False


def draw_donors(
    variables: Sequence[Variable],
    outcome: np.ndarray,
    others: np.ndarray,
    interactions: Sequence[tuple[int, ...]],
    patients: np.ndarray,
    *,
    n_imputations: int,
    seed: int,
) -> list[np.ndarray]:
    """For each variable, the row whose value each row takes, as imputations × rows.

    Parameters
    ----------
    outcome, others
        Complete columns that every equation reads.
    interactions
        The positions of variables that act together on the outcome.
    patients
        Codes from 0, in ascending order.
    """
    rng, n = np.random.default_rng(seed), len(patients)
    weights = rng.exponential(size=(n_imputations, patients[-1] + 1))[:, patients]
    scaled = [_scaled(each.columns, ~each.missing) for each in variables]
    equations = {
        j: (_Category if each.is_category else _Number)(each, patients, weights)
        for j, each in enumerate(variables)
        if each.missing.any()
    }
    donors = [np.broadcast_to(np.arange(n), weights.shape) for _ in variables]
    for j, equation in equations.items():
        donors[j] = equation.at_random(rng)
    current = [columns[rows] for columns, rows in zip(scaled, donors, strict=True)]
    outcome, others = (
        np.broadcast_to(_scaled(x, np.ones(n, dtype=bool)), (n_imputations, *x.shape))
        for x in (outcome, others)
    )
    for _ in range(N_ROUNDS if len(equations) > 1 else 1):
        for j, equation in equations.items():
            x = [np.ones((*weights.shape, 1)), outcome, others, *current[:j], *current[j + 1 :]]
            # Where z changes the effect of x on the outcome, it changes what the outcome says of x.
            x += [
                reduce(_products, (outcome if k == j else current[k] for k in together))
                for together in interactions
            ]
            donors[j] = equation.given(np.concatenate(x, axis=2), rng)
            current[j] = scaled[j][donors[j]]
    return donors


class _Equation:
    """One variable's regression on the rest. Its units are rows, or else patients."""

    def __init__(self, variable: Variable, patients: np.ndarray, weights: np.ndarray) -> None:
        self.missing, self.patients = variable.missing, patients
        self.correlated = variable.correlated and not variable.per_patient
        self.unit = patients if variable.per_patient else np.arange(len(patients))
        self.starts = np.flatnonzero(np.diff(self.unit, prepend=-1))
        # A row with the unit's value, or -1.
        self.source = np.full(len(self.starts), -1)
        self.source[self.unit[~self.missing]] = np.flatnonzero(~self.missing)
        self.known = self.source >= 0
        self.values = variable.columns[self.source[self.known]]
        self.weights = weights[:, self.source[self.known]]
        self.shape = (len(weights), int((~self.known).sum()))

    def at_random(self, rng: np.random.Generator) -> np.ndarray:
        return self._rows(rng.integers(len(self.values), size=self.shape))

    def given(self, x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.known.all() or not np.ptp(self.values, axis=0).any():
            return self.at_random(rng)
        if len(self.starts) < len(self.unit):
            x = self._patient_means(x)
        elif self.patients[-1] + 1 < len(self.unit):
            # A patient's other rows tell of this one too.
            within = x - self._patient_means(x)[:, self.patients]
            x = np.concatenate([x, within[..., np.abs(within).max(axis=(0, 1)) > 1e-9]], axis=2)
        return self._rows(self._choose(x[:, self.known], x[:, ~self.known], rng))

    def _choose(self, x: np.ndarray, new: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each unit of ``new``, a position among the known units."""
        raise NotImplementedError

    def _patient_means(self, x: np.ndarray) -> np.ndarray:
        starts = np.flatnonzero(np.diff(self.patients, prepend=-1))
        return np.add.reduceat(x, starts, axis=1) / np.bincount(self.patients)[:, None]

    def _rows(self, chosen: np.ndarray) -> np.ndarray:
        sources = np.tile(self.source, (len(chosen), 1))
        sources[:, ~self.known] = self.source[self.known][chosen]
        return np.where(self.missing, sources[:, self.unit], np.arange(len(self.unit)))


class _Number(_Equation):
    """Predictive mean matching, on all the variable's columns at once, so a curve survives."""

    def _choose(self, x: np.ndarray, new: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        centred = self.values - self.values.mean(axis=0)
        centred = centred[:, np.ptp(centred, axis=0) > 0]
        y = linalg.orth(centred / centred.std(axis=0), rcond=1e-8) * np.sqrt(len(centred))
        theirs = x @ _least_squares(x, y, np.ones_like(self.weights))
        wanted = new @ _least_squares(x, y, self.weights)
        chosen = _near(theirs, wanted, self.weights, rng)
        chosen = _among_equals(chosen, theirs.sum(axis=2), self.weights, rng)
        if not self.correlated:
            return chosen
        if y.shape[1] == 1:
            # On a skewed scale, a shift that suits large values would swamp small ones.
            y = special.ndtri(midranks(y.T).T / (len(y) + 1))
        slopes, observed = _least_squares(x, y, self.weights), spatial.KDTree(y)

        def draw(gaps: np.ndarray, shift: np.ndarray, spread: np.ndarray) -> np.ndarray:
            mean = new[:, gaps] @ slopes
            chosen[:, gaps] = observed.query(mean + shift + spread * (y[chosen[:, gaps]] - mean))[1]
            return y[chosen[:, gaps]] - mean

        draw_in_turn(draw, y - x @ slopes, self.weights, self.patients, self.known)
        return chosen


class _Category(_Equation):
    """A draw from a multinomial logistic regression."""

    def __init__(self, variable: Variable, patients: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(variable, patients, weights)
        _, first, level, counts = np.unique(
            self.values, axis=0, return_index=True, return_inverse=True, return_counts=True
        )
        commonest_last = np.argsort(counts, kind="stable")
        self.examples = first[commonest_last]
        self.is_level = 1.0 * (level.reshape(-1, 1) == commonest_last[:-1])
        self.slopes: np.ndarray | None = None

    def _choose(self, x: np.ndarray, new: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if self.slopes is None:
            self.slopes = np.zeros((len(x), x.shape[2], self.is_level.shape[1]))
        self.slopes = _multinomial(x, self.is_level, self.weights, self.slopes)
        shares, uniform = _shares(new @ self.slopes), rng.random((*self.shape, 1))
        levels = (uniform > shares.cumsum(axis=2)).sum(axis=2)
        if not self.correlated:
            return self.examples[levels]

        def draw(gaps: np.ndarray, shift: np.ndarray, _: np.ndarray) -> np.ndarray:
            moved = shares[:, gaps] + shift
            moved = np.concatenate([moved, 1 - moved.sum(axis=2, keepdims=True)], axis=2)
            below = moved.clip(0).cumsum(axis=2)
            levels[:, gaps] = (uniform[:, gaps] * below[..., -1:] > below).sum(axis=2)
            return (levels[:, gaps, None] == np.arange(shares.shape[2])) - shares[:, gaps]

        residuals = self.is_level - _shares(x @ self.slopes)
        draw_in_turn(draw, residuals, self.weights, self.patients, self.known)
        return self.examples[levels]


def _scaled(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Centred, with a range of 1 if there are two values and otherwise an SD of 1."""
    seen = columns[rows]
    low, high = seen.min(axis=0), seen.max(axis=0)
    scales = np.where(((seen == low) | (seen == high)).all(axis=0), high - low, seen.std(axis=0))
    return (columns - seen.mean(axis=0)) / np.where(high > low, scales, np.inf)


def _products(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return (first[..., :, None] * second[..., None, :]).reshape(*first.shape[:2], -1)


def _penalty(size: int, strength: float) -> np.ndarray:
    """It spares the intercept."""
    return np.r_[1e-6, np.full(size - 1, strength)]


def _least_squares(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighted = x.transpose(0, 2, 1) * weights[:, None, :]
    return np.linalg.solve(weighted @ x + np.diag(_penalty(x.shape[2], _RIDGE)), weighted @ y)


def _near(
    theirs: np.ndarray, wanted: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """One of the nearest donors of each wanted point, within its own imputation.

    They are drawn by their ``weights``, since the pool of donors is itself only a sample.
    """
    m, n, _ = theirs.shape
    # One tree serves all, with the imputations set far apart on an axis of their own.
    apart = 4 * max(np.abs(theirs).max(), np.abs(wanted).max(), 1) * theirs.shape[2]

    def placed(points: np.ndarray) -> np.ndarray:
        axis = np.repeat(apart * np.arange(m), points.shape[1])
        return np.column_stack([axis, points.reshape(len(axis), -1)])

    k = min(N_DONORS, n)
    nearest = spatial.KDTree(placed(theirs)).query(placed(wanted), k=range(1, k + 1))[1]
    totals = weights.ravel()[nearest].cumsum(axis=1)
    drawn = (rng.random((len(totals), 1)) * totals[:, -1:] > totals).sum(axis=1)
    return nearest[np.arange(len(nearest)), drawn].reshape(m, -1) % n


def _among_equals(
    chosen: np.ndarray, means: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Draw again among the donors with the same mean, as a few would otherwise serve them all."""
    m, n = means.shape
    means, offsets = means.round(9), n * np.arange(m)[:, None]
    order = (np.argsort(means, axis=1, kind="stable") + offsets).ravel()
    opens = (np.diff(means.ravel()[order].reshape(m, n), axis=1, prepend=-np.inf) > 0).ravel()
    group = np.empty(m * n, dtype=int)
    group[order] = opens.cumsum() - 1
    bounds, own = np.r_[np.flatnonzero(opens), m * n], group[chosen + offsets]
    first, last = bounds[own], bounds[own + 1]
    totals = np.r_[0, weights.ravel()[order].cumsum()]
    drawn = np.searchsorted(totals, rng.uniform(totals[first], totals[last]), side="right") - 1
    return order[drawn.clip(first, last - 1)] % n


def _shares(linear: np.ndarray) -> np.ndarray:
    """The chance of each level but the last, which is the reference."""
    with_reference = np.concatenate([linear, np.zeros((*linear.shape[:2], 1))], axis=2)
    return special.softmax(with_reference, axis=2)[..., :-1]


def _multinomial(
    x: np.ndarray, is_level: np.ndarray, weights: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    """Newton's method from ``slopes``, which are imputations × columns × levels."""
    m, q, c = slopes.shape
    penalty, weighted = _penalty(q, _PRIOR_PRECISION), x.transpose(0, 2, 1) * weights[:, None, :]
    for _ in range(_MOST_STEPS):
        shares = _shares(x @ slopes)
        gradient = weighted @ (is_level - shares) - penalty[:, None] * slopes
        spread = _products(shares, x)
        information = -(spread.transpose(0, 2, 1) * weights[:, None, :]) @ spread
        own = weighted @ spread
        for level in range(c):
            part = slice(level * q, (level + 1) * q)
            information[:, part, part] += own[:, :, part] + np.diag(penalty)
        step = np.linalg.solve(information, gradient.transpose(0, 2, 1).reshape(m, -1, 1))
        step = step.reshape(m, c, q).transpose(0, 2, 1)
        moves = np.abs(x @ step)
        longest = np.maximum(moves.max(axis=(1, 2), keepdims=True), _LONGEST_STEP)
        slopes = slopes + step * _LONGEST_STEP / longest
        if moves.mean(axis=(1, 2)).max() < _CONVERGED:
            break
    return slopes
