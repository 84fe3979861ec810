"""Maximum-likelihood logistic regression, quick enough to repeat in every resample."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from radstats.errors import FitError
from radstats.notes import Sentence
from radstats.runtime.process_state import caught_warnings
from radstats.stats.clusters import cluster_sums
from radstats.stats.ranking import has_both_classes

_NEWTON_STEPS = 100
_LOGISTIC_ONE_OUTCOME = Sentence(
    "logistic_one_outcome", "Every row has the same outcome, so there is nothing to fit."
)
_FIRTH_UNCONVERGED = Sentence(
    "firth_unconverged", "Firth's fit did not converge. Use fewer terms, or penalty='ridge'."
)


@dataclass(frozen=True, eq=False)
class LogisticSolution:
    """Coefficients, the intercept first. One that is not ``estimable`` is 0."""

    coefficients: np.ndarray
    estimable: np.ndarray
    linear_predictor: np.ndarray
    separated: bool


def fit_logistic(
    x: np.ndarray, y: np.ndarray, offset: np.ndarray | None = None, *, firth: bool = True
) -> LogisticSolution:
    """Regress ``y`` (1.0 or 0.0) on an intercept and the columns of ``x``, which may be none.

    Where the outcome is separated, Firth's (1993) penalised fit is returned, or missing
    coefficients if ``firth`` is false.
    """
    from radstats.stats.regression.logistic_kernel import maximum_likelihood, raw_coefficients

    y = _for_kernel(y)
    if not has_both_classes(y):
        raise FitError(_LOGISTIC_ONE_OUTCOME())
    predictor = np.zeros(len(y)) if offset is None else _for_kernel(offset)
    coefficients, estimable, is_finite = maximum_likelihood(_for_kernel(x), y, predictor)
    if not is_finite:
        basis, triangle, _ = _orthogonal_basis(x)
        offset = np.zeros(len(y)) if offset is None else offset
        weights = _firth(basis.T, y, offset) if firth else np.full(len(basis), np.nan)
        coefficients = raw_coefficients(triangle, estimable, _for_kernel(weights))
        predictor = weights @ basis + offset
    return LogisticSolution(coefficients, estimable, predictor, not is_finite)


def fit_weighted_logistic(
    x: np.ndarray,
    cases: np.ndarray,
    controls: np.ndarray,
    offset: np.ndarray | None = None,
    *,
    firth: bool = False,
) -> LogisticSolution:
    """As ``fit_logistic``, for rows that are weighted as cases or as controls.

    Without cases, controls or a maximum, the coefficients are missing. Only rows of equal weight
    can have Firth's fit.
    """
    weights, is_mixed = cases + controls, np.count_nonzero(cases) and np.count_nonzero(controls)
    if is_mixed and not np.count_nonzero(weights != 1):
        return fit_logistic(x, cases, offset, firth=firth)
    estimable = np.ones(x.shape[1] + 1, dtype=bool)
    if is_mixed:
        offset = np.zeros(len(x)) if offset is None else offset
        estimable[1:] = np.ptp(x[weights > 0], axis=0) > 0
        kept = x[:, estimable[1:]]
        centres, scales = kept.mean(axis=0), kept.std(axis=0)
        design = np.column_stack([np.ones(len(x)), (kept - centres) / scales])
        start = np.zeros(design.shape[1])
        start[0] = logit(cases.sum() / weights.sum()) - offset.mean()
        if not any(separates(column, cases, controls) for column in kept.T):
            found = weighted_maximum(design, cases, weights, offset, start)
            if found is not None:
                coefficients, slopes = np.zeros(len(estimable)), found[1:] / scales
                coefficients[estimable] = found[0] - slopes @ centres, *slopes
                return LogisticSolution(coefficients, estimable, offset + design @ found, False)
    missing = np.full(len(estimable), np.nan)
    return LogisticSolution(missing, estimable, np.full(len(x), np.nan), True)


def separates(values: np.ndarray, cases: np.ndarray, controls: np.ndarray) -> bool:
    """Whether no case lies below a control, or none above."""
    first, second = values[cases > 0], values[controls > 0]
    return bool(first.min() >= second.max() or first.max() <= second.min())


def weighted_maximum(
    design: np.ndarray,
    cases: np.ndarray,
    weights: np.ndarray,
    offset: np.ndarray,
    coefficients: np.ndarray,
) -> np.ndarray | None:
    """Newton's method from ``coefficients``, halving steps that overshoot; None without a top."""

    def loss(trial: np.ndarray) -> float:
        linear = offset + design @ trial
        return float(weights @ np.logaddexp(0, linear) - cases @ linear)

    reached = loss(coefficients)
    for _ in range(_NEWTON_STEPS):
        fitted = expit(offset + design @ coefficients)
        information = design.T * (weights * fitted * (1 - fitted)) @ design
        if not np.linalg.det(information) > 0:
            return None
        step = np.linalg.solve(information, (cases - weights * fitted) @ design)
        if not np.isfinite(step).all():
            return None
        if np.abs(step).max() < 1e-9:
            return coefficients + step
        ceiling = reached + 1e-9 * len(offset)
        while (reached := loss(coefficients + step)) > ceiling:
            step /= 2
        coefficients = coefficients + step
    return None


def _for_kernel(values: np.ndarray) -> np.ndarray:
    # Any other layout, or a read-only array, would be compiled for anew.
    return np.array(values, dtype=float, order="C")


def _orthogonal_basis(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Q transposed and R, with Q's columns of unit mean square; and the columns kept."""
    from radstats.stats.regression.logistic_kernel import orthogonalise

    basis, triangle, estimable = orthogonalise(_for_kernel(x))
    return basis, _for_kernel(triangle[: len(basis), : len(basis)]), estimable


def _firth(design: np.ndarray, y: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Penalised coefficients, for a design of full rank that holds its own intercept."""
    from firthmodels import FirthLogisticRegression

    model = FirthLogisticRegression(
        backend="numpy", fit_intercept=False, max_iter=1000, gtol=1e-4, xtol=1e-5
    )
    with caught_warnings():
        model.fit(design, y.astype(int), offset=offset)
    if not model.converged_:
        raise FitError(_FIRTH_UNCONVERGED())
    return model.coef_


def log_likelihood(y: np.ndarray, linear_predictor: np.ndarray) -> float:
    return -float(np.logaddexp(0, (1 - 2 * y) * linear_predictor).sum())


def covariance(
    x: np.ndarray, y: np.ndarray, solution: LogisticSolution, clusters: np.ndarray | None = None
) -> np.ndarray:
    """The coefficients' covariance: from the model, or by patient as R's ``vcovCL`` gives it.

    Rows and columns of coefficients that are not estimable are missing.
    """
    basis, triangle, estimable = _orthogonal_basis(x)
    risk = expit(solution.linear_predictor)
    inner = np.linalg.inv((basis * (risk * (1 - risk))) @ basis.T)
    if clusters is not None:
        scores = cluster_sums((basis * (y - risk)).T, clusters)
        if len(scores) < 2:
            raise FitError("Cluster-robust errors need at least two patients.")
        inner = inner @ (scores.T @ scores) @ inner * len(scores) / (len(scores) - 1)
    to_raw = np.linalg.inv(triangle)
    full = np.full((len(estimable), len(estimable)), np.nan)
    full[np.ix_(estimable, estimable)] = to_raw @ inner @ to_raw.T
    return full
