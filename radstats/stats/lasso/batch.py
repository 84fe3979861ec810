"""Many weightings of one problem.

A fold, a bootstrap and a half-sample are all weights on the same rows. So one matrix product
standardises every fit of a batch.
"""

from functools import cached_property

import numpy as np
from scipy.special import logit

from radstats.errors import FitError
from radstats.notes import Sentence
from radstats.stats.lasso.problem import Problem
from radstats.stats.lasso.ridge import Subspaces
from radstats.stats.lasso.solver import Solver, Stretch

# The largest KKT violation allowed, on the standardised scale.
TIGHT = 1e-10
LOOSE = 1e-6
# Unpenalised terms that separate the outcome get a normal prior with this SD, per SD of the term.
SEPARATION_PRIOR_SD = 2.5

# Below this many cells, handing fits to threads costs more than solving them.
_CELLS_FOR_THREADS = 2_000_000
UNCONVERGED = Sentence(
    "penalised_unconverged",
    "The penalised fit did not converge. Look for features with extreme values, and for named "
    "terms that all but determine the outcome.",
)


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
        weights = np.ascontiguousarray(counts * problem.case_weights)
        totals = weights.sum(axis=1)
        weights /= totals[:, None]
        self._means, squares = problem.moments(weights)
        variances = squares - self._means**2
        variances[~(variances > 1e-12 * squares)] = np.inf
        self.scales = np.reciprocal(np.sqrt(variances, out=variances), out=variances)
        self._means[:, 0], self.scales[:, 0] = 0, problem.time is None

        self.coefficients = np.zeros_like(self.scales)
        self._fits = np.arange(len(counts))
        self._solver = Solver(
            problem=problem,
            columns=problem.columns[None],
            weights=weights,
            means=self._means,
            scales=self.scales,
            factors=problem.factors,
            alpha=problem.alpha,
            priors=np.zeros(len(counts)),
            coefficients=self.coefficients,
            residuals=np.zeros_like(weights),
            n_jobs=n_jobs if problem.x.size > _CELLS_FOR_THREADS else 1,
        )
        self.separated = self._fit_unpenalised_terms(1 / (totals * SEPARATION_PRIOR_SD**2))

    def largest_penalties(self, fits: slice = slice(None)) -> np.ndarray:
        """Before any ``solve``: per fit, the penalty at which a first column would enter."""
        products = self._solver.residuals[fits] @ self.problem.columns.T
        slopes = np.abs((products - products[:, :1] * self._means[fits]) * self.scales[fits])
        penalised = self.problem.factors > 0
        largest = (slopes[:, penalised] / self.problem.factors[penalised]).max(axis=1)
        # Ridge has no such penalty; its path starts where that of a nearly pure ridge does.
        return np.maximum(largest, 1e-8) / max(self.problem.alpha, 1e-3)

    def start_from(self, slopes: np.ndarray) -> None:
        """Take a guess at the standardised coefficients of the columns of ``x``."""
        self.coefficients[:, 1:] = slopes * (self.scales[:, 1:] > 0)

    def solve(
        self, penalty: float | np.ndarray, tolerance: float, fits: np.ndarray | None = None
    ) -> None:
        """Move the fits (all by default) to the KKT-checked solution for ``penalty``."""
        fits = self._fits if fits is None else fits
        penalties = np.full(len(self._fits), penalty, dtype=float).reshape(-1, 1)
        if self.problem.alpha == 0:
            stretch = Subspaces(self._solver, fits).follow(penalties[fits], tolerance)
        else:
            stretch = self._solver.follow(penalties, tolerance, fits)[1]
        if not len(stretch.path):
            raise FitError(UNCONVERGED())

    def follow(self, penalties: np.ndarray) -> Stretch:
        """Solve every fit at each of some falling penalties, as far as they all can go."""
        of_each = np.tile(penalties, (len(self._fits), 1))
        if self.problem.alpha == 0:
            return self._subspaces.follow(of_each, LOOSE)
        return self._solver.follow(of_each, LOOSE, self._fits, scored=True)[1]

    def selected(self) -> np.ndarray:
        """Fits by the penalised columns: which have a coefficient."""
        return self.coefficients[:, self.problem.factors > 0] != 0

    def scores(self) -> np.ndarray:
        """Fits by rows: the linear predictor, also of the rows that a fit left out."""
        used = np.asarray(self.coefficients.any(axis=0))
        used[0] = True
        slopes = self.coefficients[:, used] * self.scales[:, used]
        slopes[:, 0] -= (slopes * self._means[:, used]).sum(axis=1)
        return slopes @ self.problem.columns[used]

    def raw_coefficients(self, fit: int) -> tuple[float, np.ndarray]:
        """One fit's intercept (0 for Cox's model) and its coefficients on the scale of ``x``."""
        slopes = (self.coefficients[fit] * self.scales[fit])[1:]
        if self.problem.time is not None:
            return 0.0, slopes
        shift = slopes @ (self._means[fit, 1:] + self.problem.centres)
        return float(self.coefficients[fit, 0] - shift), slopes

    @cached_property
    def _subspaces(self) -> Subspaces:
        return Subspaces(self._solver, self._fits)

    def _fit_unpenalised_terms(self, priors: np.ndarray) -> np.ndarray:
        """Fit them, with a prior where they separate the outcome, and say where that is."""
        solver, never = self._solver, np.full((len(self._fits), 1), np.inf)
        if self.problem.time is None:
            share = np.clip(solver.weights @ self.problem.events, TIGHT, 1 - TIGHT)
            self.coefficients[:, 0] = logit(share)
        if self.problem.factors[1:].all():
            solver.follow(never, TIGHT, self._fits)
            return np.zeros(len(self._fits), dtype=bool)
        solver.follow(never, LOOSE, self._fits)
        rough = self.scores()
        reached = solver.follow(never, TIGHT, self._fits)[0]
        # Where no maximum exists, a tighter tolerance only drives the scores further out.
        drift = np.abs(self.scores() - rough).max(axis=1, where=solver.weights > 0, initial=0)
        separated = (reached == 0) | (drift > 1)
        if separated.any():
            solver.priors[separated], self.coefficients[separated] = priors[separated], 0
            solver.follow(never, TIGHT, self._fits[separated])
        return separated
