"""How badly each fit of a cross-validation predicts the rows that it left out."""

import numpy as np
from scipy.special import logit

from radstats.numerics.lasso.problem import Problem

# One confident mistake must not decide the penalty. glmnet caps risks at the same value.
_LARGEST_LOGIT = logit(1 - 1e-5)


def held_out_deviance(problem: Problem, scores: np.ndarray, held_out: np.ndarray) -> np.ndarray:
    """The summed deviance of each fit's held-out rows. Both arrays are fits by rows.

    For Cox's model it is what those rows add to the deviance of the training rows (Verweij and
    van Houwelingen 1993), since a small fold's own risk sets say little.
    """
    weights = problem.case_weights
    if problem.time is not None:
        everyone = cox_deviance(problem, scores, np.broadcast_to(weights, scores.shape))
        return everyone - cox_deviance(problem, scores, weights * ~held_out)
    fits, rows = np.nonzero(held_out)
    wrongness = np.clip(scores[fits, rows], -_LARGEST_LOGIT, _LARGEST_LOGIT)
    wrongness *= 1 - 2 * problem.events[rows]
    return np.bincount(fits, 2 * weights[rows] * np.log1p(np.exp(wrongness)), len(scores))


def cox_deviance(problem: Problem, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Twice the shortfall of Efron's log partial likelihood from its supremum, per fit."""
    order, events, time = problem.kernel_outcome
    assert time is not None
    strata = np.split(order, np.flatnonzero(np.diff(np.floor(time[order]))) + 1)
    return np.sum(
        [_stratum_deviance(scores[:, i], weights[:, i], events[i], time[i]) for i in strata], axis=0
    )


def _stratum_deviance(
    scores: np.ndarray, weights: np.ndarray, events: np.ndarray, time: np.ndarray
) -> np.ndarray:
    scores = np.maximum(scores - scores.max(axis=1, keepdims=True), -600)
    _, starts, tie = np.unique(-time, return_index=True, return_inverse=True)
    is_event = (weights > 0) & (events > 0)

    def tie_sums(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts, axis=1, dtype=float)

    risks = weights * np.exp(scores)
    at_risk = np.cumsum(tie_sums(risks), axis=1)[:, tie]
    n_tied = np.maximum(tie_sums(is_event), 1)[:, tie]
    tied_weight = tie_sums(weights * is_event)[:, tie]
    earlier: np.ndarray = np.cumsum(is_event, axis=1) - is_event
    share = (earlier - earlier[:, starts[tie]]) / n_tied
    fitted = at_risk - share * tie_sums(risks * is_event)[:, tie]
    best = tied_weight * (1 - share)
    ratios = np.divide(fitted, best, out=np.ones_like(best), where=is_event)
    return 2 * (tied_weight / n_tied * np.log(ratios) - weights * is_event * scores).sum(axis=1)
