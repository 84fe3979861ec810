"""Choose the penalty by repeated cross-validation, grouped by patient."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from radstats.errors import FitError, check_choice, check_count
from radstats.runner.parallel import one_blas_thread
from radstats.stats.lasso.batch import TIGHT, UNCONVERGED, Batch
from radstats.stats.lasso.deviance import held_out_deviance
from radstats.stats.lasso.problem import Problem
from radstats.stats.splits import assign_folds, fold_count

RULES = ("1se", "min")

# The path ends this many penalties past the lowest loss, once the loss is a standard error
# higher; and after twice as many in any case.
_PATIENCE = 10
_LEAST_STRETCH = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class TunedFit:
    """The fit at the chosen penalty, and the path that led to it.

    Attributes
    ----------
    intercept, coefficients
        On the raw scale of ``x``. The intercept of Cox's model is 0.
    penalties, loss, loss_se
        The penalties tried, largest first, with the held-out deviance per row and its SE.
    path
        Penalties by columns: the coefficients per SD of their column.
    chosen
        The position of ``penalty`` in ``penalties``. 0 is the LASSO's empty model.
    n_folds
        The folds used, which are fewer than asked for when events are few.
    separated
        Whether the unpenalised terms separate the outcome, and so were given a weak prior.
    """

    penalty: float
    intercept: float
    coefficients: np.ndarray
    penalties: np.ndarray
    loss: np.ndarray
    loss_se: np.ndarray
    path: np.ndarray
    chosen: int
    n_folds: int
    separated: bool


def tuned_fit(
    problem: Problem,
    clusters: np.ndarray,
    *,
    rule: str = "1se",
    n_folds: int = 10,
    n_repeats: int = 5,
    seed: int,
    n_jobs: int | None = 1,
) -> TunedFit:
    """Fit at the penalty that cross-validation prefers.

    Parameters
    ----------
    clusters
        The patient of each row. A patient's rows, and their copies, stay in one fold.
    rule
        ``"min"`` takes the lowest held-out deviance, ``"1se"`` the largest penalty within a
        standard error of it.
    """
    check_choice("rule", rule, RULES)
    check_count("n_folds", n_folds, least=2)
    check_count("n_repeats", n_repeats)
    problem, clusters = problem.collapsed(clusters)
    folds = tuning_folds(problem, clusters, n_folds, n_repeats, seed)
    with one_blas_thread():
        return tune_on_folds(problem, folds, rule=rule, n_jobs=n_jobs)


def tuning_folds(
    problem: Problem, clusters: np.ndarray, n_folds: int, n_repeats: int, seed: int
) -> np.ndarray:
    """Repeats by rows: each row's fold, of ``n_folds`` or fewer."""
    # Where nearly every patient has the event, the censored ones need no stratum of their own.
    strata = problem.events
    counted = strata > 0 if problem.time is not None else np.ones(len(strata), dtype=bool)
    n_folds = fold_count(clusters[counted], strata[counted], n_folds)
    rng = np.random.default_rng(seed)
    return np.array([assign_folds(clusters, strata, n_folds, rng) for _ in range(n_repeats)])


def tune_on_folds(
    problem: Problem, folds: np.ndarray, *, rule: str, n_jobs: int | None = 1
) -> TunedFit:
    """``tuned_fit`` on given folds: repeats by rows, numbered from 0."""
    n_folds = int(folds.max()) + 1
    held_out = (folds[:, None, :] == np.arange(n_folds)[:, None]).reshape(-1, folds.shape[1])
    fold_weights = (held_out @ problem.case_weights).reshape(-1, n_folds)
    # The first fit of the batch has all the rows.
    held_out = np.vstack([np.zeros(folds.shape[1], dtype=bool), held_out])
    batch = Batch(problem, ~held_out, n_jobs=n_jobs)
    penalties = batch.largest_penalties(slice(1))[0] * problem.penalty_ratios()
    deviance = held_out_deviance(problem, held_out[1:])
    loss: list[float] = []
    loss_se: list[float] = []
    path, by_repeat = [], []
    best, is_over = 0, False
    while not is_over and len(loss) < len(penalties):
        ahead = penalties[len(loss) : _stretch_end(loss, loss_se, best)]
        stretch = batch.follow(ahead)
        if len(stretch.path):
            deviances = deviance(stretch.scores[:, 1:]).reshape(len(stretch.path), -1, n_folds)
            means, errors = fold_mean_and_se(deviances / fold_weights, fold_weights)
        for step, coefficients in enumerate(stretch.path):
            path.append(coefficients[1:])
            by_repeat.append(deviances[step].sum(axis=1))
            loss.append(means[step])
            loss_se.append(errors[step])
            best = len(loss) - 1 if loss[-1] < loss[best] else best
            patience = _PATIENCE * (1 if loss[-1] > loss[best] + loss_se[best] else 2)
            if is_over := len(loss) - 1 - best >= patience:
                break
        if len(stretch.path) < len(ahead):
            # Past the lowest loss, a model too overfitted to compute is no candidate.
            if len(loss) - best <= _PATIENCE // 2:
                raise FitError(UNCONVERGED())
            break

    def first_within(margin: float) -> int:
        # The small addition keeps rounding from choosing among equal losses.
        return int(np.argmax(np.array(loss) <= loss[best] + margin + 1e-9))

    chosen = first_within(loss_se[best] if rule == "1se" else 0)
    # A tie never overturns the empty model, which would let more noise through.
    if rule == "1se" and chosen:
        chosen = first_within(loss_se[first_tied(np.array(by_repeat), best)])
    batch.start_from(path[chosen])
    batch.solve(penalties[chosen] * (1 + 1e-9), TIGHT, np.zeros(1, dtype=np.int64))
    intercept, coefficients = batch.raw_coefficients(0)
    return TunedFit(
        penalty=float(penalties[chosen]),
        intercept=intercept,
        coefficients=coefficients,
        penalties=penalties[: len(loss)],
        loss=np.array(loss),
        loss_se=np.array(loss_se),
        path=np.array(path),
        chosen=chosen,
        n_folds=n_folds,
        separated=bool(batch.separated[0]),
    )


def _stretch_end(loss: list[float], loss_se: list[float], best: int) -> int:
    """As far as the path must go in any case, and a little further where the loss is flat.

    Each stretch costs a few penalties to start, but those past the end are the dearest of all.
    """
    is_flat = loss and np.ptp(loss[-_PATIENCE // 2 - 1 :]) < loss_se[-1]
    return max(best + _PATIENCE + 1, len(loss) + (_PATIENCE // 2 if is_flat else _LEAST_STRETCH))


def first_tied(losses: np.ndarray, best: int) -> int:
    """Of penalties by repeats: the first within a Monte Carlo error of the lowest loss.

    In a flat valley the folds decide where that loss falls, while its standard error can double
    from one end to the other. Taking the error at the near end keeps the seed out of the choice.
    """
    n_repeats = losses.shape[1]
    if n_repeats == 1:
        return best
    excess = losses - losses[best]
    return int(np.argmax(excess.mean(axis=1) <= excess.std(axis=1, ddof=1) / n_repeats**0.5))


def fold_mean_and_se(losses: np.ndarray, weights: np.ndarray) -> tuple[Any, Any]:
    """The weighted mean of losses (… by repeats by folds), and the standard error of one repeat.

    Repeats reuse the same patients, so they steady the standard error without shrinking it.
    """
    shares = weights / weights.sum(axis=1, keepdims=True)
    means = (shares * losses).sum(axis=-1, keepdims=True)
    variance = (shares * (losses - means) ** 2).sum(axis=-1).mean(axis=-1)
    return means.mean(axis=(-2, -1)), np.sqrt(variance / (weights.shape[1] - 1))
