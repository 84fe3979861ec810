"""Many weightings of one problem, solved in step.

A fold, a bootstrap and a half-sample are all weights on the same rows. So one matrix product
standardises every fit of a batch, and one more checks all their KKT conditions.
"""

import numpy as np

from radstats.errors import FitError
from radstats.numerics.lasso.problem import Problem
from radstats.numerics.parallel import run_in_place

# The largest KKT violation allowed, on the standardised scale.
TIGHT = 1e-10
LOOSE = 1e-6
# Unpenalised terms that separate the outcome get a normal prior with this SD, per SD of the term.
SEPARATION_PRIOR_SD = 2.5

# Hundreds of correlated columns can violate their conditions at once, and few of them will stay.
_CANDIDATES = 40
_MAX_ROUNDS = 200
# Below this many cells, handing fits to threads costs more than solving them.
_CELLS_FOR_THREADS = 2_000_000


class Batch:
    """Fits of ``problem`` that count each row as often as their row of ``counts`` says.

    They start with the unpenalised terms alone.

    Attributes
    ----------
    coefficients
        Fits by ``problem.columns``, on each fit's own standardised scale.
    scales
        1/SD of each column in each fit, and 0 where it is constant.
    separated
        Per fit, whether the unpenalised terms separate the outcome.
    """

    def __init__(self, problem: Problem, counts: np.ndarray, *, n_jobs: int | None = 1) -> None:
        self.problem = problem
        self._n_jobs = n_jobs if problem.x.size > _CELLS_FOR_THREADS else 1
        weights = np.ascontiguousarray(counts * problem.case_weights)
        totals = weights.sum(axis=1)
        self._weights = weights / totals[:, None]
        self._means = self._weights @ problem.columns.T
        squares = self._weights @ problem.squares.T
        variances = squares - self._means**2
        self.scales = 1 / np.sqrt(np.where(variances > 1e-12 * squares, variances, np.inf))
        self._means[:, 0], self.scales[:, 0] = 0, problem.time is None

        self.coefficients = np.zeros_like(self.scales)
        self._residuals = np.zeros_like(self._weights)
        self._penalties, self._priors = np.zeros(len(counts)), np.zeros(len(counts))
        self._converged = np.zeros(len(counts), dtype=bool)
        self._fits = np.arange(len(counts))
        self.separated = self._fit_unpenalised_terms(1 / (totals * SEPARATION_PRIOR_SD**2))
        self._slopes = self._slope_sizes(self._fits)

    def largest_penalties(self) -> np.ndarray:
        """Before any ``solve``: per fit, the penalty at which a first column would enter."""
        penalised = self.problem.factors > 0
        largest = (self._slopes[:, penalised] / self.problem.factors[penalised]).max(axis=1)
        # Ridge has no such penalty; its path starts where that of a nearly pure ridge does.
        return np.maximum(largest, 1e-8) / max(self.problem.alpha, 1e-3)

    def start_from(self, slopes: np.ndarray) -> None:
        """Take a guess at the standardised coefficients of the columns of ``x``."""
        self.coefficients[:, 1:] = slopes * (self.scales[:, 1:] > 0)

    def solve(
        self, penalty: float | np.ndarray, tolerance: float, fits: np.ndarray | None = None
    ) -> None:
        """Move the fits (all, by default) to the solution for ``penalty``, checked by KKT."""
        fits = self._fits if fits is None else fits
        self._penalties[:] = penalty
        limits = np.outer(self._penalties * self.problem.alpha, self.problem.factors)
        slopes = self._slopes[fits]
        for _ in range(_MAX_ROUNDS):
            working = self._working_sets(fits, slopes, limits[fits])
            self._run_kernel(fits, working, tolerance)
            if not self._converged[fits].all():
                break
            # The kernel has checked the working sets; this checks every other column.
            self._slopes[fits] = slopes = self._slope_sizes(fits)
            unfinished = ((slopes > limits[fits] + tolerance) & ~working).any(axis=1)
            if not unfinished.any():
                return
            fits, slopes = fits[unfinished], slopes[unfinished]
        raise FitError(
            "The penalised fit did not converge. Look for features with extreme values, "
            "and for named terms that all but determine the outcome."
        )

    def selected(self) -> np.ndarray:
        """Fits by the penalised columns: which have a coefficient."""
        return self.coefficients[:, self.problem.factors > 0] != 0

    def scores(self) -> np.ndarray:
        """Fits by rows: the linear predictor, also of the rows that a fit left out."""
        used = np.flatnonzero(self.coefficients.any(axis=0))
        slopes = self.coefficients[:, used] * self.scales[:, used]
        shifts = (slopes * self._means[:, used]).sum(axis=1, keepdims=True)
        return slopes @ self.problem.columns[used] - shifts

    def raw_coefficients(self, fit: int) -> tuple[float, np.ndarray]:
        """One fit's intercept (0 for Cox's model) and its coefficients on the scale of ``x``."""
        slopes = (self.coefficients[fit] * self.scales[fit])[1:]
        if self.problem.time is not None:
            return 0.0, slopes
        shift = slopes @ (self._means[fit, 1:] + self.problem.centres)
        return float(self.coefficients[fit, 0] - shift), slopes

    def _fit_unpenalised_terms(self, priors: np.ndarray) -> np.ndarray:
        """Fit them, with a prior where they separate the outcome, and say where that is."""
        working = (self.problem.factors == 0) & (self.scales > 0)
        self._run_kernel(self._fits, working, LOOSE)
        separated = np.zeros(len(working), dtype=bool)
        rough = self.scores()
        self._run_kernel(self._fits, working, TIGHT)
        if working[:, 1:].any():
            # Where no maximum exists, a tighter tolerance only drives the scores further out.
            drift = np.abs(self.scores() - rough).max(axis=1, where=self._weights > 0, initial=0)
            separated = ~self._converged | (drift > 1)
        if separated.any():
            self._priors[separated], self.coefficients[separated] = priors[separated], 0
            self._run_kernel(self._fits[separated], working[separated], TIGHT)
        return separated

    def _slope_sizes(self, fits: np.ndarray) -> np.ndarray:
        """The absolute derivative of the log-likelihood by each standardised coefficient."""
        slopes = self._residuals[fits] @ self.problem.columns.T
        slopes -= slopes[:, :1] * self._means[fits]
        slopes *= self.scales[fits]
        return np.abs(slopes, out=slopes)

    def _working_sets(self, fits: np.ndarray, slopes: np.ndarray, limits: np.ndarray) -> np.ndarray:
        """The columns in each model, and those nearest to entering it."""
        in_model = (self.coefficients[fits] != 0) | (limits == 0)
        excess = slopes - 0.9 * limits
        excess[in_model] = 0
        near = excess > 0
        crowded = np.flatnonzero(np.count_nonzero(near, axis=1) > _CANDIDATES)
        if len(crowded):
            excess = excess[crowded]
            near[crowded] = excess >= np.partition(excess, -_CANDIDATES)[:, [-_CANDIDATES]]
        return (in_model | near) & (self.scales[fits] > 0)

    def _run_kernel(self, fits: np.ndarray, working: np.ndarray, tolerance: float) -> None:
        from radstats.numerics.lasso.kernel import solve_fits

        problem = self.problem
        order, events, time = problem.kernel_outcome
        design = (problem.columns, order, events, self._weights, self._means, self.scales)
        penalty = (problem.factors, float(problem.alpha), self._penalties, self._priors, tolerance)
        out = (self.coefficients, self._residuals, self._converged)

        def solve_part(part: slice) -> None:
            solve_fits(design, time, penalty, fits[part], working[part], out)

        if self._n_jobs == 1:
            solve_part(slice(None))
        else:
            parts = [slice(first, first + 4) for first in range(0, len(fits), 4)]
            run_in_place(solve_part, parts, n_jobs=self._n_jobs)
