"""Ridge regression of many features, with the penalty chosen by the marginal likelihood."""

import numpy as np
from scipy.linalg.lapack import dpttrf, dsytrd
from scipy.special import softmax

from radstats.stats.lasso.batch import TIGHT, Batch
from radstats.stats.lasso.problem import Problem
from radstats.stats.signature.null_model import NullModel

# Candidates for the sum of the coefficients' variances, in log odds or log hazards per SD.
_TOTAL_VARIANCES = np.geomspace(1e-3, 300, 111)


class Evidence:
    """What standardised features ``z`` say about their coefficients, before any is fitted.

    It is read from a linear model of the null model's residuals, so that one decomposition serves
    every penalty. Each patient counts once: a second lesion or a copy is no confirmation.
    """

    def __init__(self, z: np.ndarray, null: NullModel) -> None:
        self._z = null.unexplained(z, null.weights)
        self._residuals = np.sqrt(null.weights) * (null.events - null.expected)
        # One variance for all rows: by its own, an early death would pass for strong evidence.
        self._variance = self._residuals @ self._residuals / null.n_patients

    def log_marginal_likelihood(self, variances: np.ndarray) -> np.ndarray:
        """That of each prior variance of a coefficient, less that of a variance of 0."""
        z, multiples = self._z, variances[:, None] * self._variance
        if len(z) < z.shape[1]:
            gram, start = z @ z.T, self._residuals
        else:
            gram, start = z.T @ z, self._residuals @ z
        # With T tridiagonal, I + multiple × T is factored in one pass. From the last row up, the
        # final pivot is then 1 over the first element of its inverse.
        diagonal, beside = _tridiagonal(gram, start)
        stacked = np.append(beside[::-1], 0) * multiples
        # The matrices of all the variances follow one another, and a last 1 closes them.
        pivots = dpttrf(np.append(1 + diagonal[::-1] * multiples, 1), stacked.ravel())[0]
        pivots = pivots[:-1].reshape(stacked.shape)
        explained = start @ start / pivots[:, -1]
        if len(z) < z.shape[1]:
            explained = (start @ start - explained) / self._variance
        else:
            explained *= variances
        return (explained - np.log(pivots).sum(axis=1)) / 2

    def prior_variance(self) -> float:
        """The posterior geometric mean of a coefficient's variance, under a flat prior on its SD.

        The maximum of the marginal likelihood is often at 0, which leaves nothing to rank by.
        """
        variances = _TOTAL_VARIANCES / self._z.shape[1]
        posterior = softmax(self.log_marginal_likelihood(variances) + np.log(variances) / 2)
        return float(np.exp(posterior @ np.log(variances)))

    def shares(self) -> np.ndarray:
        """Each feature's multiple of that variance: 1 plus its χ² alone, scaled to average 1."""
        information = np.einsum("ij,ij->j", self._z, self._z) * self._variance
        shares = 1 + (self._residuals @ self._z) ** 2 / np.where(information > 0, information, 1)
        return shares / shares.mean()


def _tridiagonal(matrix: np.ndarray, first: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two diagonals of a symmetric matrix, in an orthonormal basis that starts with ``first``.

    This is the part of an eigendecomposition that takes a fifth of its time.
    """
    bordered = np.zeros((len(first) + 1,) * 2, order="F")
    bordered[1:, 0], bordered[1:, 1:] = first, matrix.T
    _, diagonal, beside, *_ = dsytrd(bordered, lower=1, lwork=16 * len(bordered), overwrite_a=1)
    return diagonal[1:], beside[1:]


def fit_ridge(data: Problem, null: NullModel, variances: np.ndarray) -> tuple[float, np.ndarray]:
    """The intercept, and the coefficients of the named terms and then of standardised features.

    ``data`` is the ``null`` model's problem of those features, whose normal priors have these
    ``variances``. Rows weigh alike, and together as much as there are patients.
    """
    problem = data.penalised(np.append(np.zeros(null.named.shape[1]), 1 / variances), alpha=0)
    batch = Batch(problem, np.ones((1, len(problem.x))))
    # The problem has scaled its factors to average 1.
    batch.solve((1 / variances).sum() / problem.x.shape[1] / null.n_patients, TIGHT)
    return batch.raw_coefficients(0)
