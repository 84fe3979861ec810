"""How badly each fit of a cross-validation predicts the rows that it left out."""

from collections.abc import Callable

import numpy as np
from scipy.special import logit

from radstats.stats.lasso.problem import Problem

# From scores, penalties by fits by rows, to deviances, penalties by fits.
Deviance = Callable[[np.ndarray], np.ndarray]

# One confident mistake must not decide the penalty. glmnet caps risks at the same value.
_LARGEST_LOGIT = float(logit(1 - 1e-5))


def held_out_deviance(problem: Problem, held_out: np.ndarray) -> Deviance:
    """The summed deviance of each fit's rows that are marked in ``held_out``, fits by rows.

    For Cox's model it is what they add to the deviance of the training rows, since a small fold's
    own risk sets say little (Verweij and van Houwelingen 1993).
    """
    weights = problem.case_weights
    if problem.time is not None:
        everyone = cox_deviance(problem, np.broadcast_to(weights, held_out.shape))
        training = cox_deviance(problem, weights * ~held_out)
        return lambda scores: everyone(scores) - training(scores)
    fits, rows = np.nonzero(held_out)
    signs, totals = 1 - 2.0 * problem.events[rows], _summing(fits, len(held_out), 2 * weights[rows])

    def logistic(scores: np.ndarray) -> np.ndarray:
        wrongness = np.clip(scores[:, fits, rows], -_LARGEST_LOGIT, _LARGEST_LOGIT) * signs
        return totals(np.log1p(np.exp(wrongness)))

    return logistic


def cox_deviance(problem: Problem, weights: np.ndarray) -> Deviance:
    """Twice the shortfall of Efron's log partial likelihood from its supremum."""
    order, events, time = problem.kernel_outcome
    assert time is not None
    strata = np.split(order, np.flatnonzero(np.diff(np.floor(time[order]))) + 1)
    parts = [_stratum_deviance(i, weights[:, i], events[i], time[i]) for i in strata]
    return lambda scores: np.sum([part(scores) for part in parts], axis=0)


def _stratum_deviance(
    order: np.ndarray, weights: np.ndarray, events: np.ndarray, time: np.ndarray
) -> Deviance:
    """Rows run from the latest time to the earliest, and events come last among tied rows."""
    fits, rows = np.nonzero((weights > 0) & (events > 0))
    # In a cumulative sum that starts with 0: the rows before a row's tied events, and with them.
    through = np.searchsorted(-time, -time[rows], side="right")
    first = np.searchsorted(-time, -time[rows], side="left")
    n_events = np.append(0, np.cumsum(events > 0))
    before = through - (n_events[through] - n_events[first])
    _, starts, tie, n_tied = np.unique(
        fits * (len(time) + 1) + through, return_index=True, return_inverse=True, return_counts=True
    )
    spent, own = (np.arange(len(rows)) - starts[tie]) / n_tied[tie], weights[fits, rows]
    tied_weight = np.bincount(tie, own)[tie]
    best, mass = tied_weight * (1 - spent), tied_weight / n_tied[tie]
    totals = _summing(fits, len(weights), np.full(len(fits), 2.0))

    def deviance(scores: np.ndarray) -> np.ndarray:
        scores = scores[:, :, order]
        scores = np.maximum(scores - scores.max(axis=2, keepdims=True), -600)
        sums = np.zeros((*scores.shape[:2], len(order) + 1))
        np.cumsum(weights * np.exp(scores), axis=2, out=sums[:, :, 1:])
        fitted = (1 - spent) * sums[:, fits, through] + spent * sums[:, fits, before]
        return totals(mass * np.log(fitted / best) - own * scores[:, fits, rows])

    return deviance


def _summing(fits: np.ndarray, n_fits: int, weights: np.ndarray) -> Deviance:
    """Weighs and sums the columns that belong to each fit. ``fits`` is in order."""
    present, starts = np.unique(fits, return_index=True)

    def totals(values: np.ndarray) -> np.ndarray:
        sums = np.zeros((len(values), n_fits))
        sums[:, present] = np.add.reduceat(values * weights, starts, axis=1)
        return sums

    return totals
