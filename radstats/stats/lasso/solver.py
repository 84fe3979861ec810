"""The arrays of many fits, as the compiled solver takes them."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from radstats.runner.parallel import run_in_place
from radstats.stats.lasso.problem import Problem, aligned

# The columns that a working set has room for at first. It doubles as needed.
_ROOM = 136


@dataclass(frozen=True, eq=False)
class Stretch:
    """Solutions at the first penalties of a sequence: those that every fit could reach.

    ``path`` is penalties by columns, for the first fit. ``scores`` is penalties by fits by rows.
    """

    path: np.ndarray
    scores: np.ndarray


@dataclass(eq=False, kw_only=True)
class Solver:
    """Fits of the outcome of ``problem``. Arrays have a row for each fit.

    Attributes
    ----------
    columns
        One columns-by-rows array for all fits, or one for each.
    weights
        Of each row, summing to 1.
    means, scales
        They standardise the columns. A column whose scale is 0 is left out.
    factors, alpha
        As in ``Problem``. With an ``alpha`` above 0, the columns must be the problem's own.
    priors
        The ridge penalty of the unpenalised terms.
    coefficients, residuals
        Where each fit stands. One that fails stays where it was.
    """

    problem: Problem
    columns: np.ndarray
    weights: np.ndarray
    means: np.ndarray
    scales: np.ndarray
    factors: np.ndarray
    alpha: float
    priors: np.ndarray
    coefficients: np.ndarray
    residuals: np.ndarray
    n_jobs: int | None = 1
    # Work arrays that no thread is using.
    _spare: deque[tuple[np.ndarray, ...]] = field(default_factory=deque, init=False)

    def follow(
        self, penalties: np.ndarray, tolerance: float, fits: np.ndarray, *, scored: bool = False
    ) -> tuple[np.ndarray, Stretch]:
        """Solve ``fits`` along their rows of ``penalties``, and count those that each reached.

        An infinite penalty leaves every penalised column out.
        """
        from radstats.stats.lasso.kernel import NO_ROOM, follow_penalties

        (n_fits, n_rows), n_penalties = self.weights.shape, penalties.shape[1]
        order, events, time = self.problem.kernel_outcome
        # Ridge has no column to look for outside its working set.
        rough = self.problem.rough if self.alpha else np.empty((0, 0), dtype=np.float32)
        design = (self.columns, rough, self.means, self.scales)
        outcome = (order, events, np.empty(0) if time is None else time, self.weights)
        penalty = (self.factors, float(self.alpha), penalties, self.priors, tolerance)
        n_solved = np.zeros(n_fits, dtype=np.int64)
        path = np.zeros((n_penalties, len(self.factors)))
        scores = np.zeros((n_penalties if scored else 0, n_fits, n_rows))
        out = (self.coefficients, self.residuals, n_solved, path, scores)

        def solve_part(part: np.ndarray) -> None:
            try:
                space = self._spare.pop()
            except IndexError:
                space = _space(_ROOM, n_rows, self.factors, rough.shape[1])
            follow_penalties(design, outcome, penalty, part, space, out)
            while len(part := part[n_solved[part] == NO_ROOM]):
                space = _space(2 * len(space[0]), n_rows, self.factors, rough.shape[1])
                follow_penalties(design, outcome, penalty, part, space, out)
            self._spare.append(space)

        if self.n_jobs == 1:
            solve_part(fits)
        else:
            parts = [fits[first : first + 4] for first in range(0, len(fits), 4)]
            run_in_place(solve_part, parts, n_jobs=self.n_jobs)
        reached = n_solved[fits]
        return reached, Stretch(path[: (least := reached.min())], scores[:least])


def _space(room: int, n_rows: int, factors: np.ndarray, rough_width: int) -> tuple[np.ndarray, ...]:
    """Where the kernel works on one fit after another."""
    from radstats.stats.lasso.kernel import LANES, N_CASE_FIELDS, N_LINK_FIELDS, N_TERM_FIELDS

    n_columns = len(factors)
    room, width = (-(-size // LANES) * LANES for size in (min(room, n_columns), n_rows + LANES))
    shapes = [(room, width), (N_TERM_FIELDS, room), (room, room), (N_CASE_FIELDS, width)]
    memory, arrays = aligned(sum(rows * size for rows, size in shapes) + rough_width), []
    for rows, size in shapes:
        arrays.append(memory[: rows * size].reshape(rows, size))
        memory = memory[rows * size :]
    links = np.empty((N_LINK_FIELDS, width), dtype=np.uint32)
    sums = memory.view(np.float32)[:rough_width]
    per_factor = 1 / np.where(factors > 0, factors, np.inf)
    return (
        *arrays,
        links,
        sums,
        per_factor,
        np.empty(n_columns),
        np.empty(n_columns + 1, dtype=np.int64),
    )
