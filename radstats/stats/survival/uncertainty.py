"""Intervals and tests from influence functions or bootstrap values, as rows of a tidy frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from scipy import special

from radstats.stats import wald
from radstats.stats.proportions import wilson_interval
from radstats.stats.ranking import auc_interval, hanley_mcneil_se
from radstats.stats.survival.discrimination import Linearised

# A standard error below this is zero but for rounding.
_NO_SPREAD = 1e-12
_BAND_DRAWS = 20_000


@dataclass(frozen=True, eq=False)
class Uncertain:
    """An estimate with ``deviations``, whose inner products are variances and covariances.

    ``cases`` and ``controls`` count the patients that it rests on. The fewer of them set the
    degrees of freedom, since a normal quantile is too short for a handful of cases.
    ``estimated_df`` stands in for that, where the deviations themselves have given them.
    """

    value: float
    deviations: np.ndarray
    cases: int
    controls: int
    estimated_df: float | None = None

    @classmethod
    def of(cls, estimate: Linearised, clusters: np.ndarray, counts: tuple[int, int]) -> "Uncertain":
        """Add up each patient's influence. ``counts`` are the case and the control patients."""
        return cls(estimate.value, wald.deviations(estimate.influence, clusters), *counts)

    def __sub__(self, other: "Uncertain") -> "Uncertain":
        deviations = self.deviations - other.deviations
        return Uncertain(self.value - other.value, deviations, self.cases, self.controls)

    @property
    def df(self) -> float:
        counted = min(self.cases, self.controls) - 1
        return self.estimated_df if self.estimated_df and counted > 0 else counted

    def with_estimated_df(self) -> "Uncertain":
        """For an estimate that all patients inform, and not the rarer class above all."""
        return replace(self, estimated_df=satterthwaite_df(self.deviations))

    @property
    def se(self) -> float:
        return float(np.linalg.norm(self.deviations)) if self.df > 0 else np.nan

    def plain(self, level: float, unseen: float = 0) -> dict[str, float]:
        """The estimate ± a t quantile of standard errors; no limits if there is no spread.

        ``unseen`` is added to the variance, for outcomes too rare to be sure of in the sample.
        """
        spread = np.sqrt(self.se**2 + unseen)
        limits = wald.limits(self.value, spread if spread > _NO_SPREAD else np.nan, level, self.df)
        return limits | {"se": self.se}

    def difference(self, level: float, unseen: float = 0) -> dict[str, float]:
        """As ``plain``, with the test of 0. Markers that never differ give p = 1."""
        spread = np.sqrt(self.se**2 + unseen)
        if spread > _NO_SPREAD:
            return wald.wald_test(self.value, spread, level, self.df) | {"se": self.se}
        alike = spread <= _NO_SPREAD and abs(self.value) <= _NO_SPREAD
        return self.plain(level) | {"p_value": 1.0 if alike else np.nan}

    def positive(self, level: float) -> dict[str, float]:
        """Limits worked out on the log scale."""
        if not (self.se > _NO_SPREAD and self.value > 0):
            return self._row(np.nan, np.nan)
        factor = np.exp(self._reach(level) / self.value)
        return self._row(self.value / factor, self.value * factor)

    def share(self, level: float, clusters: np.ndarray) -> dict[str, float]:
        """Wilson's limits, at the sample size that the standard error implies.

        A share of 0 or 1 has no spread to go by. Its size is the number of patients among
        ``clusters``, those of the denominator's rows whose status is known.
        """
        if np.isnan(self.se) or np.isnan(self.value) or not len(clusters):
            return self._row(np.nan, np.nan)
        rows_each = np.unique(clusters, return_counts=True)[1]
        share, size = min(max(self.value, 0), 1), float(len(rows_each))
        if self.se > _NO_SPREAD and 0 < share < 1:
            size = share * (1 - share) / self.se**2
        # Where some patients have more rows, that size is itself estimated mostly from those few.
        df = satterthwaite_df(self.deviations) if np.ptp(rows_each) else np.inf
        return self._row(*wilson_interval(share, size, level=level, df=df))

    def concordance(self, level: float) -> dict[str, float]:
        """Limits for an AUC or a C index, and the test of 0.5, on the logit scale.

        At 0 or 1, or with no spread, the counts give the limits (Newcombe 2006) and the test.
        """
        if np.isnan(self.se):
            return self._row(np.nan, np.nan)
        counts = self.cases, self.controls
        if self.se > _NO_SPREAD and 0 < self.value < 1:
            limits = wald.logit_limits(self.value, self._reach(level))
            t = special.logit(self.value) * self.value * (1 - self.value) / self.se
        else:
            value = min(max(self.value, 0), 1)
            limits = auc_interval(value, self.se, *counts, level=level)
            t = (value - 0.5) / hanley_mcneil_se(0.5, *counts)
        return self._row(*limits) | {"p_value": wald.p_value(t, self.df)}

    def _reach(self, level: float) -> float:
        return wald.quantile(level, self.df) * self.se

    def _row(self, lower: float, upper: float) -> dict[str, float]:
        return {"estimate": self.value, "se": self.se, "lower": lower, "upper": upper}


def satterthwaite_df(deviations: np.ndarray) -> float:
    """The degrees of freedom of a variance that is the sum of these squares (Pan and Wall 2002).

    They are few where a few patients make up most of it, and at most the patients less one.
    """
    squares, most = deviations**2, max(len(deviations) - 1, 1)
    spread = ((squares - squares.mean()) ** 2).sum()
    return float(min(2 * squares.sum() ** 2 / spread, most)) if spread > 0 else most


def concordance_columns(
    values: np.ndarray, errors: np.ndarray, counts: tuple[int, int], level: float
) -> dict[str, np.ndarray]:
    """The estimates and limits of ``Uncertain.concordance``, for many markers on the same rows."""
    df = min(counts) - 1
    se = errors if df > 0 else np.full(len(values), np.nan)
    lower, upper = np.full((2, len(values)), np.nan)
    usual = (se > _NO_SPREAD) & (values > 0) & (values < 1)
    lower[usual], upper[usual] = wald.logit_limits(
        values[usual], wald.quantile(level, df) * se[usual]
    )
    for j in np.flatnonzero(~usual & ~np.isnan(se)):
        row = Uncertain(values[j], se[[j]], *counts).concordance(level)
        lower[j], upper[j] = row["lower"], row["upper"]
    return {"estimate": values, "se": se, "lower": lower, "upper": upper}


def difference_rows(
    statistic: str, by_marker: Mapping[str, Uncertain], level: float, unseen: float = 0
) -> list[dict[str, Any]]:
    """The paired difference of each two markers, with Holm's adjustment for the pairs."""
    rows = [
        wald.pair_keys(statistic, a, b) | (by_marker[a] - by_marker[b]).difference(level, unseen)
        for a, b in combinations(by_marker, 2)
    ]
    return wald.with_adjusted(rows, "holm")


def simultaneous_level(curve: Sequence[Uncertain], level: float, seed: int) -> float:
    """The level of pointwise intervals that together cover a whole curve with chance ``level``.

    It comes from the largest of normal draws with the estimates' correlation. A point with no
    spread counts as independent of the others.
    """
    points = [point for point in curve if not np.isnan(point.se)]
    if len(points) < 2:
        return level
    unit = np.array(
        [p.deviations / p.se if p.se > _NO_SPREAD else 0 * p.deviations for p in points]
    )
    correlation = unit @ unit.T
    np.fill_diagonal(correlation, 1)
    # The symmetric root is unique, so the band does not depend on the eigenvectors' signs.
    values, vectors = np.linalg.eigh(correlation)
    root = vectors * np.sqrt(values.clip(0)) @ vectors.T
    draws = np.random.default_rng(seed).standard_normal((_BAND_DRAWS, len(points))) @ root
    return max(level, float(2 * special.ndtr(np.quantile(np.abs(draws).max(axis=1), level)) - 1))
