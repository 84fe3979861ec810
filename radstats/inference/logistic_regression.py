"""Maximum-likelihood logistic regression, quick enough to repeat in every resample."""

import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from radstats.errors import FitError

# Under separation each Newton step adds about 1 to a linear predictor for ever. Past this many,
# the likelihood is flat to rounding error.
_MAX_STEPS = 30
_CONVERGED = 1e-7
# R's tolerance for calling a column a combination of earlier ones.
_ALIASED = 1e-7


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
    if y.min() == y.max():
        raise FitError("Every row has the same outcome, so there is nothing to fit.")
    means = x.mean(axis=0)
    basis, triangle, estimable = orthogonal_basis(x, means)
    offset = np.zeros(len(y)) if offset is None else offset
    weights = _newton(basis, y, offset)
    separated = weights is None
    if weights is None:
        weights = _firth(basis, y, offset) if firth else np.full(len(triangle), np.nan)
    coefficients = np.zeros(len(estimable))
    coefficients[estimable] = np.linalg.solve(triangle, weights)
    coefficients[0] -= means @ coefficients[1:]
    return LogisticSolution(coefficients, estimable, basis @ weights + offset, separated)


def orthogonal_basis(x: np.ndarray, means: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """QR of the intercept and centred ``x``, less any column that earlier ones explain.

    Returns Q and R, scaled so that Q's columns have unit mean square, and the columns kept.
    """
    design = np.column_stack([np.ones(len(x)), x - means])
    # A constant column is centred to rounding error, not to zero.
    estimable = np.append(True, (x != x[0]).any(axis=0))
    lengths = np.sqrt(np.einsum("ij,ij->j", design, design))
    while True:
        basis, triangle = np.linalg.qr(design[:, estimable])
        kept = np.flatnonzero(estimable)
        unexplained = np.zeros(len(kept))
        unexplained[: len(triangle)] = np.abs(np.diag(triangle))
        aliased = kept[unexplained <= _ALIASED * lengths[kept]]
        if not len(aliased):
            return basis * np.sqrt(len(x)), triangle / np.sqrt(len(x)), estimable
        estimable[aliased[0]] = False


def _firth(design: np.ndarray, y: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """Penalised coefficients, for a design of full rank that holds its own intercept."""
    from firthmodels import FirthLogisticRegression

    model = FirthLogisticRegression(
        backend="numpy", fit_intercept=False, max_iter=1000, gtol=1e-4, xtol=1e-5
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.fit(design, y.astype(int), offset=offset)
    if not model.converged_:
        raise FitError("Firth's fit did not converge. Use fewer terms, or penalty='ridge'.")
    return model.coef_


def log_likelihood(y: np.ndarray, linear_predictor: np.ndarray) -> float:
    return -float(np.logaddexp(0, (1 - 2 * y) * linear_predictor).sum())


def covariance(
    x: np.ndarray, y: np.ndarray, solution: LogisticSolution, clusters: np.ndarray | None = None
) -> np.ndarray:
    """The coefficients' covariance: from the model, or by patient as R's ``vcovCL`` gives it.

    Rows and columns of coefficients that are not estimable are missing.
    """
    means = x.mean(axis=0)
    basis, triangle, estimable = orthogonal_basis(x, means)
    risk = expit(solution.linear_predictor)
    inner = np.linalg.inv((basis.T * (risk * (1 - risk))) @ basis)
    if clusters is not None:
        patients, codes = np.unique(clusters, return_inverse=True)
        if len(patients) < 2:
            raise FitError("Cluster-robust errors need at least two patients.")
        scores = np.zeros((len(patients), basis.shape[1]))
        np.add.at(scores, codes, basis * (y - risk)[:, None])
        inner = inner @ (scores.T @ scores) @ inner * len(patients) / (len(patients) - 1)
    to_raw = np.linalg.inv(triangle)
    to_raw[0] -= means[estimable[1:]] @ to_raw[1:]
    full = np.full((len(estimable), len(estimable)), np.nan)
    full[np.ix_(estimable, estimable)] = to_raw @ inner @ to_raw.T
    return full


def _newton(basis: np.ndarray, y: np.ndarray, offset: np.ndarray) -> np.ndarray | None:
    """The maximum-likelihood weights of ``basis``, or None if they run off to infinity."""
    sign = 2 * y - 1
    weights = np.zeros(basis.shape[1])
    weights[0] = (np.log(y.mean() / (1 - y.mean())) - offset.mean()) / basis[0, 0]
    predictor = basis @ weights + offset
    fit = log_likelihood(y, predictor)
    for _ in range(_MAX_STEPS):
        miss = expit(-sign * predictor)
        try:
            step = np.linalg.solve((basis.T * (miss * (1 - miss))) @ basis, basis.T @ (sign * miss))
        except np.linalg.LinAlgError:
            return None
        change = basis @ step
        size = np.abs(change).max()
        if size < _CONVERGED:
            return weights + step
        if not np.isfinite(size):
            return None
        # A long step can overshoot, so it is halved until the likelihood rises.
        while (better := log_likelihood(y, predictor + change)) < fit and size > 0.1:
            step, change, size = step / 2, change / 2, size / 2
        weights, predictor, fit = weights + step, predictor + change, better
    return None
