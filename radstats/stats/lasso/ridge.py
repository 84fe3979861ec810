"""Ridge fits, each solved in a few directions of its own.

With every column in the model, no factor of the curvature is affordable. But the solutions at all
penalties lie close to one small subspace, as they would on a linear model's leading singular
vectors. Each fit solves its problem there, and takes what is left of the gradient as one more
direction. Two matrix products serve all the fits. One SVD could not, as each fit standardises the
columns by its own rows.
"""

from dataclasses import replace

import numpy as np

from radstats.stats.lasso.solver import Solver, Stretch

# With this many directions, a fit starts again from its solution alone.
_MOST_DIRECTIONS = 64
_MAX_ROUNDS = 5000


class Subspaces:
    """The ``fits`` of a ridge ``solver``, whose coefficients it keeps up to date."""

    def __init__(self, solver: Solver, fits: np.ndarray) -> None:
        self._whole, self._fits = solver, fits
        self._named = np.flatnonzero(solver.factors == 0)
        self._means, self._sizes = solver.means[fits], np.zeros(len(fits), dtype=np.int64)
        # In these units the penalty is the same for every column, and for orthonormal directions.
        self._roots = np.sqrt(solver.factors)
        self._units = 1 / np.where(solver.factors > 0, self._roots, np.inf)
        self._gains = solver.scales[fits] * self._units
        self._directions = np.empty((len(fits), _MOST_DIRECTIONS, len(solver.factors)))
        self._solutions = np.empty_like(self._gains)

        def of_named(values: np.ndarray) -> np.ndarray:
            spare = np.zeros((len(fits), _MOST_DIRECTIONS))
            return np.ascontiguousarray(np.hstack([values[fits][:, self._named], spare]))

        width = len(self._named) + _MOST_DIRECTIONS
        # Its columns are the named terms, and then the rows' scores along each direction.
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
        from radstats.stats.lasso.ridge_kernel import extend

        small, columns, first = self._small, self._whole.columns[0], len(self._named)
        standard = (self._means, self._gains, self._roots)
        spans = (self._directions, self._sizes, small.coefficients, first)
        left, is_solved = np.arange(len(self._fits)), np.zeros(len(self._fits), dtype=bool)
        out, scores = (self._solutions, is_solved), np.empty_like(small.weights)
        # What the directions leave of the gradient, together, must stay under the tolerance.
        inner = tolerance / (2 * _MOST_DIRECTIONS**0.5 * self._roots.max())
        for _ in range(_MAX_ROUNDS):
            stretch = small.follow(penalty, inner, left, scored=True)[1]
            if not len(stretch.scores):
                break
            scores[left], slopes = stretch.scores[0, left], small.residuals[left] @ columns.T
            extend(left, slopes, standard, spans, (penalty, tolerance), out)
            goes_on = ~is_solved[left]
            if not len(left := left[goes_on]):
                coefficients = self._solutions * self._units
                coefficients[:, self._named] = small.coefficients[:, :first]
                self._whole.coefficients[self._fits] = coefficients
                return scores
            self._take_in(left, slopes[goes_on])
            for fit in left[self._sizes[left] == _MOST_DIRECTIONS]:
                self._start_again(fit)
        return None

    def _take_in(self, fits: np.ndarray, slopes: np.ndarray) -> None:
        """Make each fit's newest direction a column of its small problem."""
        small, places = self._small, (fits, len(self._named) + self._sizes[fits])
        small.columns[places] = slopes @ self._whole.columns[0]
        small.means[places] = np.einsum("ij,ij->i", slopes, self._means[fits])
        small.scales[places] = 1
        self._sizes[fits] += 1

    def _start_again(self, fit: int) -> None:
        small, first = self._small, len(self._named)
        length = np.linalg.norm(self._solutions[fit])
        self._sizes[fit] = small.scales[fit, first:] = small.coefficients[fit, first:] = 0
        self._directions[fit, 0] = self._solutions[fit] / length
        small.coefficients[fit, first] = length
        self._take_in(np.array([fit]), self._directions[fit, :1] * self._gains[fit])
