"""Cox's partial likelihood with Efron's ties and strata, from clean float arrays."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from radstats.errors import FitError
from radstats.notes import Sentence

# Where the likelihood is monotone, Newton's steps are still long after this many.
_NEWTON_STEPS = 25
_FIRTH_STEPS = 200
_HALVINGS = 30
_CONVERGED = 1e-8
_ALIASED = 1e-9
_SMALLEST_SUM = 1e-250
_COX_NO_ESTIMATE = Sentence(
    "cox_no_estimate",
    "The predictors order the event times almost perfectly, so the Cox model has no usable "
    "estimate. Check that none is derived from the outcome, or use fewer.",
)


class RiskSets:
    """Who is at risk at each event. Arrays by row follow ``order``: by stratum, latest first.

    Under Efron's (1977) rule, the k-th of d tied events sees each tied row at weight 1 − k/d.
    """

    def __init__(self, time: np.ndarray, events: np.ndarray, strata: np.ndarray) -> None:
        self.order = np.lexsort((-time, strata))
        self.time, self.strata = time[self.order], strata[self.order]
        self.events = np.flatnonzero(events[self.order])
        new_stratum = np.r_[True, np.diff(self.strata) != 0]
        new_time = new_stratum | np.r_[True, np.diff(self.time) != 0]
        edges = [*np.flatnonzero(new_stratum), len(time)]
        self.slices = [slice(start, stop) for start, stop in pairwise(edges)]
        last_of_time = np.r_[np.flatnonzero(new_time)[1:], len(time)] - 1
        self._last, self._first, self._tie, sizes = np.unique(
            last_of_time[np.cumsum(new_time)[self.events] - 1],
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        self._sizes = sizes[self._tie, None]
        self._gone = (np.arange(len(self.events)) - self._first[self._tie])[:, None] / self._sizes

    def take(self, rows: np.ndarray) -> "RiskSets":
        """The sets of some rows, chosen from those in ``order``. They keep that order."""
        events = np.bincount(self.events, minlength=len(self.time))
        return RiskSets(self.time[rows], events[rows], self.strata[rows])

    def sums(self, by_row: np.ndarray) -> np.ndarray:
        """For each event, the sum of each column over its risk set."""
        running = np.concatenate([by_row[rows].cumsum(axis=0) for rows in self.slices])
        tied = self._tie_sums(by_row[self.events])[self._tie]
        return running[self._last[self._tie]] - self._gone * tied

    def spread(self, by_event: np.ndarray) -> np.ndarray:
        """For each row, the sum of each column over the events that it was at risk for."""
        totals = np.zeros((len(self.order), by_event.shape[1]))
        totals[self._last] = self._tie_sums(by_event)
        totals = np.concatenate([totals[rows][::-1].cumsum(axis=0)[::-1] for rows in self.slices])
        totals[self.events] -= self._tie_sums(self._gone * by_event)[self._tie]
        return totals

    def tie_means(self, by_event: np.ndarray) -> np.ndarray:
        return self._tie_sums(by_event)[self._tie] / self._sizes

    def _tie_sums(self, by_event: np.ndarray) -> np.ndarray:
        return np.add.reduceat(by_event, self._first, axis=0)


class Likelihood:
    """The partial likelihood at ``beta``, for rows ``x`` in the order of ``sets``."""

    def __init__(
        self, sets: RiskSets, x: np.ndarray, beta: np.ndarray, offset: np.ndarray | float = 0.0
    ) -> None:
        self.sets, self.x, self.beta, self.offset = sets, x, beta, offset
        linear = x @ beta + offset
        self._linear = np.concatenate([linear[rows] - linear[rows].max() for rows in sets.slices])
        self._risks = np.exp(self._linear)[:, None]
        self._totals = sets.sums(self._risks)

    def value(self, *, firth: bool = False) -> float:
        """The log likelihood; minus infinity where floats cannot hold it."""
        if self._totals.min() < _SMALLEST_SUM:
            return -np.inf
        value = float(self._linear[self.sets.events].sum() - np.log(self._totals).sum())
        if not firth:
            return value
        sign, log_determinant = np.linalg.slogdet(self.information)
        return value + log_determinant / 2 if sign > 0 else -np.inf

    @cached_property
    def means(self) -> np.ndarray:
        """The mean of ``x`` in each event's risk set."""
        return self.sets.sums(self._risks * self.x) / self._totals

    @cached_property
    def information(self) -> np.ndarray:
        return self.weighted_information(np.ones((len(self.means), 1)))

    def weighted_information(self, weights: np.ndarray) -> np.ndarray:
        """The sum over events of a weight times the covariance of ``x`` in the risk set."""
        return self.x.T @ (self._shares(weights) * self.x) - self.means.T @ (weights * self.means)

    def gradient(self, *, firth: bool = False) -> np.ndarray:
        x, means = self.x, self.means
        score = (x[self.sets.events] - means).sum(axis=0)
        if not firth:
            return score
        # Half the third central moments of the risk sets, contracted with the covariance.
        inverse = np.linalg.inv(self.information)
        of_rows = (x @ inverse * x).sum(axis=1, keepdims=True)
        of_means = (means @ inverse * means).sum(axis=1)
        crossed = (x @ inverse * self._shares(means)).sum(axis=1)
        squares = (self._shares(np.ones((len(means), 1))) * of_rows)[:, 0]
        averaged = (self.sets.sums(self._risks * of_rows) / self._totals)[:, 0]
        return score + ((squares - 2 * crossed) @ x + (2 * of_means - averaged) @ means) / 2

    def score_residuals(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Each row's part in the gradient, with a weight for each event's time."""
        weights = np.ones((len(self.means), 1)) if weights is None else weights
        events = self.sets.events
        residuals = self._shares(weights * self.means) - self._shares(weights) * self.x
        residuals[events] += weights * (self.x[events] - self.sets.tie_means(self.means))
        return residuals

    def _shares(self, by_event: np.ndarray) -> np.ndarray:
        return self._risks * self.sets.spread(by_event / self._totals)


@dataclass(frozen=True, eq=False)
class CoxSolution:
    """``at`` is the likelihood at its best, over the ``estimable`` columns divided by ``scale``."""

    at: Likelihood
    estimable: np.ndarray
    scale: np.ndarray
    monotone: bool

    @property
    def coefficients(self) -> np.ndarray:
        """One per column, on its own scale; 0 where it is not estimable."""
        coefficients = np.zeros(len(self.estimable))
        coefficients[self.estimable] = self.at.beta / self.scale
        return coefficients


def fit_cox(x: np.ndarray, sets: RiskSets, offset: np.ndarray | None = None) -> CoxSolution:
    """Maximise the partial likelihood or, if it has no maximum, Firth's penalised form of it."""
    scale = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    x = ((x - np.median(x, axis=0)) / scale)[sets.order]
    estimable = _estimable(Likelihood(sets, x, np.zeros(x.shape[1])))
    fixed = 0.0 if offset is None else offset[sets.order]
    start = Likelihood(sets, x[:, estimable], np.zeros(estimable.sum()), fixed)
    free = np.ones(estimable.sum(), dtype=bool)
    best = maximise(start, free, firth=False)
    monotone = best is None
    best = best or maximise(start, free, firth=True)
    if best is None:
        raise FitError(_COX_NO_ESTIMATE())
    return CoxSolution(best, estimable, scale[estimable], monotone)


def maximise(at: Likelihood, free: np.ndarray, *, firth: bool) -> Likelihood | None:
    """Climb in the ``free`` coefficients, halving steps that overshoot. None if there is no top."""
    value, step = at.value(firth=firth), np.zeros(len(free))
    curvature, gradient = np.empty(0), np.empty(0)
    for _ in range(_FIRTH_STEPS if firth else _NEWTON_STEPS):
        if value == -np.inf:
            return None
        earlier, gradient = gradient, at.gradient(firth=firth)[free]
        if firth and len(earlier):
            curvature = _updated(curvature, step[free], earlier - gradient)
        else:
            curvature = at.information[np.ix_(free, free)]
        if not (np.linalg.eigvalsh(curvature) > _ALIASED).all():
            return None
        step[free] = np.linalg.solve(curvature, gradient)
        if np.abs(step).max(initial=0) < _CONVERGED * (100 if firth else 1):
            return at
        for _ in range(_HALVINGS):
            trial = Likelihood(at.sets, at.x, at.beta + step, at.offset)
            reached = trial.value(firth=firth)
            if reached >= value + step[free] @ gradient / 4 - 1e-13 * (1 + abs(value)):
                break
            step /= 2
        else:
            return None
        at, value = trial, reached
    return None


def log_hazard_steps(sets: RiskSets, linear_predictor: np.ndarray) -> np.ndarray:
    """The log of what each event adds to the cumulative hazard at a linear predictor of 0."""
    linear = linear_predictor[sets.order]
    peaks = np.concatenate([np.full(s.stop - s.start, linear[s].max()) for s in sets.slices])
    return -np.log(sets.sums(np.exp(linear - peaks)[:, None])[:, 0]) - peaks[sets.events]


def _updated(curvature: np.ndarray, step: np.ndarray, fall: np.ndarray) -> np.ndarray:
    """The BFGS update, which learns the penalty's curvature from the ``fall`` in the gradient."""
    if step @ fall <= 0:
        return curvature
    expected = curvature @ step
    learnt = np.outer(fall, fall) / (step @ fall)
    return curvature + learnt - np.outer(expected, expected) / (step @ expected)


def _estimable(at: Likelihood) -> np.ndarray:
    """The columns that vary within risk sets, beyond what earlier columns explain."""
    left = at.information.copy()
    estimable = np.zeros(len(left), dtype=bool)
    for j in range(len(left)):
        if left[j, j] > _ALIASED * len(at.means):
            estimable[j] = True
            left -= np.outer(left[j], left[j] / left[j, j])
    return estimable
