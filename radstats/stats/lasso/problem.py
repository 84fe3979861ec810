"""The data and the penalty of a logistic or Cox elastic net."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from radstats.errors import DataError, FitError, OptionError
from radstats.notes import Sentence

# Bytes. A vector that straddles two cache lines takes twice as long to read.
_CACHE_LINE = 64
_ROWS_FOR_CENTRES = 9
_BLOCK_CELLS = 32_768

_PENALISED_NO_COLUMN = Sentence(
    "penalised_no_column", "A penalised fit needs at least one column to penalise."
)
_PENALISED_ONE_OUTCOME = Sentence(
    "penalised_one_outcome", "A penalised fit needs rows with the event and rows without it."
)


def aligned(size: int) -> np.ndarray:
    """An empty array that starts on a cache line."""
    memory = np.empty(size + _CACHE_LINE // 8)
    return memory[-memory.__array_interface__["data"][0] % _CACHE_LINE // 8 :][:size]


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise the mean negative log-likelihood plus an elastic-net penalty.

    The penalty is λ Σ fⱼ (α|bⱼ| + (1 − α) bⱼ²/2), where b are the coefficients of columns
    standardised by their weighted 1/n SD, and the factors f are scaled to average 1. λ thus means
    what it does in glmnet (Friedman et al. 2010; Simon et al. 2011).

    Parameters
    ----------
    x
        Rows by columns, on their raw scale, without an intercept.
    events
        1.0 or 0.0 per row.
    time
        Follow-up times, for Cox's model with Efron's ties. Without them the model is logistic.
    weights
        Case weights; 1 by default.
    penalty_factors
        One per column; 0 leaves a column unpenalised.
    alpha
        1 for the LASSO, 0 for ridge regression.
    strata
        For Cox's model, a code per row. Each stratum has a baseline hazard of its own.
    """

    x: np.ndarray
    events: np.ndarray
    time: np.ndarray | None = None
    weights: np.ndarray | None = None
    penalty_factors: np.ndarray | None = None
    alpha: float = 1.0
    strata: np.ndarray | None = None

    def __post_init__(self) -> None:
        n_rows, n_columns = self.x.shape
        if not 0 <= self.alpha <= 1:
            raise OptionError(f"alpha={self.alpha!r} must be a number from 0 to 1.")
        # The compiled kernel checks no bounds.
        for name in ("events", "time", "weights", "strata", "penalty_factors"):
            size = n_columns if name == "penalty_factors" else n_rows
            values = getattr(self, name)
            if values is not None and (np.shape(values) != (size,) or not np.all(values >= 0)):
                raise DataError(f"{name} must hold {size} numbers, none missing or negative.")
        if not np.isfinite(self.x).all():
            raise DataError(
                "A penalised fit needs finite values in every cell. "
                "Put an rs.Impute() step before it."
            )
        if not n_columns or (self.penalty_factors is not None and not self.penalty_factors.any()):
            raise FitError(_PENALISED_NO_COLUMN())
        seen = self.events[self.case_weights > 0]
        if not seen.any() or (self.time is None and seen.all()):
            raise FitError(_PENALISED_ONE_OUTCOME())

    @cached_property
    def case_weights(self) -> np.ndarray:
        return np.ones(len(self.x)) if self.weights is None else self.weights.astype(float)

    @cached_property
    def factors(self) -> np.ndarray:
        """The scaled penalty factor of each of ``columns``."""
        given = np.ones(self.x.shape[1]) if self.penalty_factors is None else self.penalty_factors
        return np.append(0.0, given / given.mean())

    @cached_property
    def centres(self) -> np.ndarray:
        # The median of a few rows keeps a variance exact in resamples that leave out a wild value.
        some = self.x[:: max(len(self.x) // _ROWS_FOR_CENTRES, 1)]
        return np.sort(some, axis=0)[len(some) // 2].astype(float)

    @cached_property
    def columns(self) -> np.ndarray:
        """A row of ones, then each centred column of ``x`` as a row."""
        columns = np.empty((self.x.shape[1] + 1, len(self.x)))
        columns[0], centred = 1, np.subtract(self.x.T, self.centres[:, None], out=columns[1:])
        # A column that differs only by rounding is constant, not a predictor to blow up.
        rounding = 1e-13 * np.abs(self.centres)
        flat = np.flatnonzero(np.abs(centred[:, [0, -1]]).max(axis=1) <= rounding)
        centred[flat[np.abs(centred[flat]).max(axis=1) <= rounding[flat]]] = 0
        return columns

    @cached_property
    def rough(self) -> np.ndarray:
        """``columns`` transposed, in single precision, each row padded to whole cache lines."""
        n_columns, n_rows = self.columns.shape
        width = -(-4 * n_columns // _CACHE_LINE) * _CACHE_LINE // 8
        rough = aligned(n_rows * width).view(np.float32).reshape(n_rows, -1)
        with np.errstate(over="ignore"):
            rough[:, :n_columns], rough[:, n_columns:] = self.columns.T, 0
        return rough

    def moments(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row of ``weights``, the weighted sums of ``columns`` and of their squares."""
        first, second = np.empty((2, len(weights), len(self.columns)))
        # In blocks that stay in the processor's cache.
        size = max(_BLOCK_CELLS // len(self.x), 64)
        for start in range(0, len(self.columns), size):
            part = slice(start, start + size)
            np.matmul(weights, self.columns[part].T, out=first[:, part])
            np.matmul(weights, np.square(self.columns[part]).T, out=second[:, part])
        return first, second

    @cached_property
    def kernel_outcome(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The order in which the kernel visits rows (latest first), the events and the times.

        These times have the stratum as their whole part, and the real time's rank as the fraction.
        """
        events = np.array(self.events, dtype=float)
        if self.time is None:
            return np.arange(len(events)), events, None
        time = np.unique(self.time, return_inverse=True)[1] / len(events)
        if self.strata is not None:
            time += np.unique(self.strata, return_inverse=True)[1]
        return np.lexsort((events, -time)), events, time

    def penalty_ratios(self) -> np.ndarray:
        """The penalties to try, as shares of the largest: glmnet's, but going further for ridge."""
        if self.alpha == 0:
            return np.geomspace(1, 1e-6, 50)
        n_rows, n_columns = self.x.shape
        return np.geomspace(1, 0.01 if n_rows < n_columns else 1e-4, 100)

    def penalised(self, factors: np.ndarray, alpha: float) -> "Problem":
        """The same data under another penalty, sharing their ``columns``."""
        other = replace(self, penalty_factors=factors, alpha=alpha)
        vars(other).update(centres=self.centres, columns=self.columns)
        return other

    def collapsed(self, clusters: np.ndarray) -> tuple["Problem", np.ndarray]:
        """Merge the identical rows of each patient, such as bootstrap copies, into weights.

        Returns the smaller problem and its clusters.
        """
        # Copies have the same sum, which is quicker to look at.
        sums = self.x.sum(axis=1)
        order = np.lexsort((sums, clusters))
        if ((np.diff(clusters[order]) != 0) | (np.abs(np.diff(sums[order])) > 0)).all():
            return self, clusters
        outcome = [part for part in self.kernel_outcome[1:] if part is not None]
        first_seen: dict[bytes, int] = {}
        rows = np.column_stack([clusters, *outcome, self.x])
        firsts = [first_seen.setdefault(row.tobytes(), i) for i, row in enumerate(rows)]
        kept, merged_into = np.unique(firsts, return_inverse=True)
        return self.take(kept, np.bincount(merged_into, self.case_weights)), clusters[kept]

    def take(self, rows: np.ndarray, weights: np.ndarray) -> "Problem":
        """The problem of these rows alone, with new weights."""
        return replace(
            self,
            x=self.x[rows],
            events=self.events[rows],
            time=None if self.time is None else self.time[rows],
            strata=None if self.strata is None else self.strata[rows],
            weights=weights,
        )
