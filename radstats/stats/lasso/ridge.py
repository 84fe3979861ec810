"""Ridge fits, each solved in a few directions of its own.

With every column in the model, no factor of the curvature is affordable. But the solutions at all
penalties lie close to one small subspace, as they would on a linear model's leading singular
vectors. Each fit solves its problem there, and takes what is left of the gradient as one more
direction. Two matrix products serve all the fits.
"""

from dataclasses import replace

import numpy as np

from radstats.stats.lasso.solver import Solver, Stretch

# Beyond this many directions, a fit starts again from its solution alone.
_MOST_DIRECTIONS = 64
_MAX_ROUNDS = 5000


class Subspaces:
    """The ``fits`` of a ridge ``solver``, whose coefficients it keeps up to date."""

    def __init__(self, solver: Solver, fits: np.ndarray) -> None:
        self._whole, self._fits = solver, fits
        self._named = np.flatnonzero(solver.factors == 0)
        self._means, self._size = solver.means[fits], 0
        # In these units the penalty is the same for every column, and for orthonormal directions.
        self._roots = np.sqrt(solver.factors)
        self._units = 1 / np.where(solver.factors > 0, self._roots, np.inf)
        self._gains = solver.scales[fits] * self._units
        self._directions = np.empty((_MOST_DIRECTIONS, len(fits), len(solver.factors)))

        def of_named(values: np.ndarray) -> np.ndarray:
            spare = np.zeros((len(fits), _MOST_DIRECTIONS))
            return np.ascontiguousarray(np.hstack([values[fits][:, self._named], spare]))

        width = len(self._named) + _MOST_DIRECTIONS
        self._small = replace(
            solver,
            columns=np.empty((len(fits), width, solver.weights.shape[1])),
            weights=solver.weights[fits],
            means=of_named(solver.means),
            scales=of_named(solver.scales),
            factors=1.0 * (np.arange(width) >= len(self._named)),
            priors=solver.priors[fits],
            coefficients=of_named(solver.coefficients),
            residuals=solver.residuals[fits],
            n_jobs=1,
        )
        self._small.columns[:, : len(self._named)] = solver.columns[0, self._named]

    def follow(self, penalties: np.ndarray, tolerance: float) -> Stretch:
        """Solve at each column of ``penalties``, which has a row for each of these fits."""
        path, scores = [], []
        for penalty in penalties.T:
            if (found := self._solve(np.array(penalty[:, None], order="C"), tolerance)) is None:
                break
            path.append(self._whole.coefficients[0].copy())
            scores.append(found)
        return Stretch(np.array(path), np.array(scores))

    def _solve(self, penalty: np.ndarray, tolerance: float) -> np.ndarray | None:
        small, columns, first = self._small, self._whole.columns[0], len(self._named)
        everyone = np.arange(len(self._fits))
        # What the directions leave of the gradient, together, must stay under the tolerance.
        inner = tolerance / (2 * _MOST_DIRECTIONS**0.5 * self._roots.max())
        for _ in range(_MAX_ROUNDS):
            reached, stretch = small.follow(penalty, inner, everyone, scored=True)
            if not reached.all():
                break
            solution = self._along(small.coefficients[:, first : first + self._size])
            gradient = small.residuals @ columns.T
            gradient -= gradient[:, :1] * self._means
            gradient *= self._gains
            gradient -= penalty * solution
            if (np.abs(gradient).max(axis=0) * self._roots).max() <= tolerance:
                solution *= self._units
                solution[:, self._named] = small.coefficients[:, :first]
                self._whole.coefficients[self._fits] = solution
                return stretch.scores[0]
            if self._size == _MOST_DIRECTIONS:
                self._size = small.scales[:, first:] = small.coefficients[:, first:] = 0
                small.coefficients[:, first] = self._add(solution)
            self._add(gradient)
        return None

    def _along(self, multiples: np.ndarray) -> np.ndarray:
        return (multiples[:, None, :] @ self._directions[: self._size].swapaxes(0, 1))[:, 0]

    def _add(self, vectors: np.ndarray) -> np.ndarray:
        """Take what is new in each fit's vector as a direction, and return its length."""
        known = self._directions[: self._size].swapaxes(0, 1) @ vectors[:, :, None]
        new = vectors - self._along(known[:, :, 0])
        lengths = np.sqrt(np.einsum("ij,ij->i", new, new))
        # Little more than rounding is left where a fit has all the directions that it needs.
        is_new = lengths**2 > 0.01 * (known[:, :, 0] ** 2).sum(axis=1)
        direction = self._directions[self._size]
        np.multiply(new, 1 / np.where(is_new, lengths, np.inf)[:, None], out=direction)
        slopes, place = direction * self._gains, len(self._named) + self._size
        self._small.columns[:, place] = slopes @ self._whole.columns[0]
        self._small.means[:, place] = np.einsum("ij,ij->i", slopes, self._means)
        self._small.scales[:, place] = is_new
        self._size += 1
        return lengths
