"""A normal model of standardised columns, which gives the expected value of any that are missing.

The covariance is ``loadings @ loadings.T + diag(noise)``. With few factors that is small, gives
back no row, and can be conditioned on whichever columns a row has.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

_ROUNDS = 8
_MOST_COMPONENTS = 10
_PATIENTS_PER_COLUMN = 10
_PATIENTS_PER_COMPONENT = 20


@dataclass(frozen=True, eq=False)
class FactorModel:
    means: np.ndarray
    loadings: np.ndarray
    noise: np.ndarray

    @classmethod
    def of(cls, z: np.ndarray, in_block: np.ndarray, n_patients: int) -> "FactorModel":
        """Alternate between filling the gaps and measuring the covariance.

        Each column outside the block has a factor of its own. So has each of a narrow block, while
        a wide one has its leading principal components.
        """
        gaps, n = np.isnan(z), len(z)
        incomplete = gaps.any(axis=1)
        filled = np.where(gaps, 0, z)
        is_wide = in_block.sum() > max(n_patients / _PATIENTS_PER_COLUMN, 1)
        reduced = in_block & is_wide
        k = min(n_patients // _PATIENTS_PER_COMPONENT, _MOST_COMPONENTS)
        components = _leading(filled[:, reduced], k)
        for _ in range(_ROUNDS if incomplete.any() else 1):
            means = filled.mean(axis=0)
            centred = filled - means
            if gaps[:, reduced].any():
                block = centred[:, reduced]
                components = np.linalg.qr(block @ (block.T @ components))[0]
            rest = centred[:, ~reduced] - components @ (components.T @ centred[:, ~reduced])
            factors = np.column_stack([components, _leading(rest, rest.shape[1])])
            # Correlations shrink as the factors grow many for the patients.
            kept = n_patients / (n_patients + factors.shape[1])
            loadings = centred.T @ factors * np.sqrt(kept / n)
            # Many chance correlations would add up to a confident guess.
            loadings[reduced, components.shape[1] :] = 0
            noise = np.maximum(centred.var(axis=0), 1) - (loadings**2).sum(axis=1)
            model = cls(means, loadings, noise)
            filled[incomplete] = model._expected(z[incomplete], model._precision())
        return model

    def take(self, columns: np.ndarray) -> "FactorModel":
        return FactorModel(self.means[columns], self.loadings[columns], self.noise[columns])

    def expected(self, z: np.ndarray) -> np.ndarray:
        """``z`` with its gaps filled. Row by row, as a matrix product rounds by its shape."""
        filled, precision = z.copy(), self._precision()
        for row in np.flatnonzero(np.isnan(z).any(axis=1)):
            filled[row] = self._expected(z[[row]], precision)[0]
        return filled

    def _precision(self) -> np.ndarray:
        """Of the factors, given a complete row."""
        return np.eye(self.loadings.shape[1]) + self.loadings.T / self.noise @ self.loadings

    def _expected(self, z: np.ndarray, precision: np.ndarray) -> np.ndarray:
        gaps, r = np.isnan(z), len(precision)
        gappy = gaps.any(axis=0)
        own = self.loadings[gappy]
        each = (own[:, :, None] * own[:, None, :]).reshape(len(own), r * r)
        lost = (gaps[:, gappy] / self.noise[gappy] @ each).reshape(len(z), r, r)
        evidence = np.where(gaps, 0, z - self.means) / self.noise @ self.loadings
        factors = np.linalg.solve(precision - lost, evidence[..., None])[..., 0]
        return np.where(gaps, self.means + factors @ self.loadings.T, z)


def _leading(x: np.ndarray, k: int) -> np.ndarray:
    """Up to ``k`` leading left singular vectors, from the smaller of the two Gram matrices."""
    k = min(k, *x.shape)
    if not k:
        return np.empty((len(x), 0))
    is_tall = len(x) > x.shape[1]
    gram = x.T @ x if is_tall else x @ x.T
    sizes, vectors = linalg.eigh(gram, subset_by_index=(len(gram) - k, len(gram) - 1))
    real = sizes > 1e-8 * len(x)
    return x @ vectors[:, real] / np.sqrt(sizes[real]) if is_tall else vectors[:, real]
