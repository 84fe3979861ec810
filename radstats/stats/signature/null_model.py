"""The logistic or Cox model of the named terms alone, to which features may add."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import pinvh
from scipy.special import expit

from radstats.errors import DataError, FitError
from radstats.stats.lasso.batch import Batch
from radstats.stats.lasso.problem import Problem
from radstats.stats.regression.cox import RiskSets

_ALIASED = 1e-9


@dataclass(frozen=True, eq=False, kw_only=True)
class NullModel:
    """An outcome, its patients and the named terms. The model is fitted when first needed.

    Each patient counts once in the fit, however many lesions or bootstrap copies they have. Terms
    that separate the outcome get the weak prior of a penalised fit.

    Parameters
    ----------
    events
        1.0 or 0.0 per row.
    named
        Rows by unpenalised terms, without an intercept. There may be no columns.
    clusters
        An integer per row. Rows of a patient, and bootstrap copies, share theirs.
    time, strata
        For Cox's model, follow-up times and, if wanted, an integer code per row.
    """

    events: np.ndarray
    named: np.ndarray
    clusters: np.ndarray
    time: np.ndarray | None = None
    strata: np.ndarray | None = None

    def __post_init__(self) -> None:
        for name in ("events", "named", "clusters", "time", "strata"):
            if getattr(self, name) is not None:
                self.check_rows(name, getattr(self, name))
        if not self.events.any() or (self.time is None and self.events.all()):
            raise FitError("A signature needs rows with the event and rows without it.")

    def check_rows(self, name: str, values: np.ndarray) -> None:
        """Refuse an array that lacks a row, or a finite value, for some row of the outcome."""
        if len(values) != len(self.events):
            raise DataError(f"{name} has {len(values)} rows; the outcome has {len(self.events)}.")
        if not np.isfinite(values).all():
            raise DataError(f"{name} must be finite in every cell. Put an rs.Impute() step first.")

    def take(self, rows: np.ndarray) -> "NullModel":
        return NullModel(
            events=self.events[rows],
            named=self.named[rows],
            clusters=self.clusters[rows],
            time=None if self.time is None else self.time[rows],
            strata=None if self.strata is None else self.strata[rows],
        )

    def problem(self, x: np.ndarray, factors: np.ndarray, alpha: float = 1.0) -> Problem:
        """The unpenalised named terms, then the columns of ``x`` with their penalty ``factors``."""
        return Problem(
            np.vstack([self.named.T, x.T]).T,
            self.events,
            self.time,
            penalty_factors=np.append(np.zeros(self.named.shape[1]), factors),
            alpha=alpha,
            strata=self.strata,
        )

    @cached_property
    def n_patients(self) -> int:
        return len(np.unique(self.clusters))

    @cached_property
    def weights(self) -> np.ndarray:
        """Each row's share of its patient."""
        _, codes, sizes = np.unique(self.clusters, return_inverse=True, return_counts=True)
        return 1 / sizes[codes]

    @cached_property
    def linear_predictor(self) -> np.ndarray:
        # A problem needs a column to penalise, and a batch starts with the others fitted.
        problem = self.problem(np.zeros(len(self.events)), np.ones(1))
        return Batch(problem, self.weights[None, :]).scores()[0]

    @cached_property
    def expected(self) -> np.ndarray:
        """Each row's risk or, in Cox's model, its cumulative hazard at the end of follow-up."""
        if self.time is None:
            return expit(self.linear_predictor)
        return self._cox.expected()

    @cached_property
    def variances(self) -> np.ndarray:
        """The variance of each row's ``events - expected``."""
        if self.time is None:
            return self.expected * (1 - self.expected)
        return np.maximum(self.expected, 0)

    def basis(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Orthonormal columns for the strata's intercepts, and for the terms, times √weights."""
        root = np.sqrt(weights)[:, None]
        intercepts = root * (self._stratum_codes[:, None] == np.unique(self._stratum_codes))
        intercepts = intercepts[:, intercepts.any(axis=0)]
        intercepts /= np.linalg.norm(intercepts, axis=0)
        named = root * self._terms
        left, sizes, _ = np.linalg.svd(named - intercepts @ (intercepts.T @ named), False)
        return intercepts, left[:, sizes > _ALIASED * np.linalg.norm(root)]

    @cached_property
    def baseline_leverage(self) -> float:
        """The share of a score's variance that Cox's baseline takes beyond that of an intercept."""
        return 0.0 if self.time is None else self._cox.baseline_leverage()

    def unexplained(self, x: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """√weights times the residuals of ``x`` on strata and terms; 0 if they explain a column."""
        basis, root = np.hstack(self.basis(weights)), np.sqrt(weights)[:, None]
        # Column by column in memory, and in place: x can be large.
        left = np.subtract(x, x.mean(axis=0), order="F")
        left *= root
        left -= (left.T @ basis @ basis.T).T
        whole = np.einsum("ij,ij->j", x, x) * weights.mean()
        left[:, np.einsum("ij,ij->j", left, left) <= _ALIASED**2 * whole] = 0
        return left

    def effective_scores(self, x: np.ndarray) -> np.ndarray:
        """Each row's part in the score of each column, less what the named terms account for."""
        x = x - x.mean(axis=0)
        if self.time is None:
            terms = np.column_stack([np.ones(len(x)), self._terms])
            root = np.sqrt(self.weights * self.variances)[:, None]
            slopes = np.linalg.lstsq(root * terms, root * x, rcond=_ALIASED)[0]
            return (self.weights * (self.events - self.expected))[:, None] * (x - terms @ slopes)
        own, crossed = np.hsplit(
            self._cox.information(self._terms, np.column_stack([self._terms, x])),
            [self._terms.shape[1]],
        )
        # Rounding is all the information about a term that the strata determine.
        slopes = pinvh(own, atol=_ALIASED * (self.weights @ self.events)) @ crossed
        return self._cox.score_residuals(x - self._terms @ slopes)

    @cached_property
    def _terms(self) -> np.ndarray:
        """The named terms that vary, standardised."""
        named = self.named[:, np.ptp(self.named, axis=0) > 0]
        return (named - named.mean(axis=0)) / named.std(axis=0)

    @cached_property
    def _stratum_codes(self) -> np.ndarray:
        return np.zeros(len(self.events), dtype=int) if self.strata is None else self.strata

    @cached_property
    def _cox(self) -> "_WeightedCox":
        assert self.time is not None
        sets = RiskSets(self.time, self.events, self._stratum_codes)
        return _WeightedCox(sets, self.linear_predictor, self.weights)


class _WeightedCox:
    """Derivatives of Efron's likelihood with case weights. Rows come and go in the data's order."""

    def __init__(self, sets: RiskSets, linear_predictor: np.ndarray, weights: np.ndarray) -> None:
        self._sets, self._back = sets, np.argsort(sets.order)
        linear, self._weights = linear_predictor[sets.order], weights[sets.order, None]
        linear = np.concatenate([linear[rows] - linear[rows].max() for rows in sets.slices])
        self._risks = self._weights * np.exp(linear)[:, None]
        self._totals = sets.sums(self._risks)
        # Tied events share their mean weight, as in R's coxph.
        self._masses = sets.tie_means(self._weights[sets.events])
        self._shares = self._risks * sets.spread(self._masses / self._totals)

    def expected(self) -> np.ndarray:
        return (self._shares / self._weights)[self._back, 0]

    def baseline_leverage(self) -> float:
        # For a feature of noise: the variance in each risk set, and what fitting its mean takes.
        sets, risks = self._sets, self._risks / self._weights
        second = sets.sums(self._risks * risks) / self._totals**2
        third = sets.sums(self._risks * risks**2) / self._totals**3
        second, third = np.minimum(second, 1), np.minimum(third, 1)
        variance = (self._masses * (1 - second)).sum()
        taken = (self._masses * (second - 2 * third + second**2)).sum()
        squares, tiny = self._shares**2 / self._weights, np.finfo(float).tiny
        by_intercepts = sum(
            squares[s].sum() / max(self._shares[s].sum(), tiny) for s in sets.slices
        )
        return float(max(taken / max(variance, tiny) - by_intercepts / self._shares.sum(), 0))

    def information(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The block of the information between two sets of columns."""
        first, second = first[self._sets.order], second[self._sets.order]
        of_means = self._means(first).T @ (self._masses * self._means(second))
        return first.T @ (self._shares * second) - of_means

    def score_residuals(self, x: np.ndarray) -> np.ndarray:
        sets, x = self._sets, x[self._sets.order]
        means = self._means(x)
        parts = self._risks * sets.spread(self._masses * means / self._totals) - self._shares * x
        parts[sets.events] += self._weights[sets.events] * (x[sets.events] - sets.tie_means(means))
        return parts[self._back]

    def _means(self, x: np.ndarray) -> np.ndarray:
        return self._sets.sums(self._risks * x) / self._totals
