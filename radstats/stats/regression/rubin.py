"""Rubin's (1987) rules: one inference from the regressions of several imputed data sets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from radstats.notes import Note, Sentence
from radstats.stats.regression.coefficients import Coefficients, Regression
from radstats.stats.regression.term_tests import UNTESTABLE

_POOLED = Sentence(
    "rubin_pooled",
    "Pooled over {n} imputations by Rubin's rules. The fraction of missing information (FMI) is "
    "at most {fraction:.2f}.",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class PooledCoefficients(Coefficients):
    """``covariance`` is the total. ``df`` are those that complete data would have had.

    ``between`` is the part that the gaps add: (1 + 1/m) times the covariance of the m estimates.
    """

    between: np.ndarray
    n_imputations: int

    @classmethod
    def of(cls, fits: Sequence[Coefficients], df: float = np.inf) -> "PooledCoefficients":
        m, estimates = len(fits), np.array([fit.estimates for fit in fits])
        between = (1 + 1 / m) * np.atleast_2d(np.cov(estimates, rowvar=False))
        total = np.mean([fit.covariance for fit in fits], axis=0) + between
        df = min(df, fits[0].df)
        return cls(
            fits[0].terms, estimates.mean(axis=0), total, df, between=between, n_imputations=m
        )

    @property
    def term_df(self) -> np.ndarray:
        """Each term's degrees of freedom (Barnard and Rubin 1999)."""
        return self._small_sample(self._shares**2 / (self.n_imputations - 1), self._shares)

    @property
    def missing_information(self) -> np.ndarray:
        """The fraction of the information on each term that the gaps cost."""
        return self._shares + (1 - self._shares) * 2 / (self.term_df + 3)

    @property
    def p_values(self) -> np.ndarray:
        return 2 * special.stdtr(self.term_df, -np.abs(self.estimates) / self.errors)

    def rows(self, level: float) -> pd.DataFrame:
        reach = special.stdtrit(self.term_df, (1 + level) / 2) * self.errors
        rows = super().rows(level)
        return rows.assign(
            lower=self.estimates - reach,
            upper=self.estimates + reach,
            df=self.term_df,
            missing_information=self.missing_information,
        )

    def joint_test(self, positions: list[int]) -> dict[str, float]:
        """The F test, called D1, that these terms are all zero (Li, Raghunathan and Rubin 1991)."""
        tested = [j for j in positions if not np.isnan(self.errors[j])]
        if not tested:
            return UNTESTABLE
        k, block, errors = len(tested), np.ix_(tested, tested), self.errors[tested]
        between = self.between[block] / np.outer(errors, errors)
        within = self.covariance[block] / np.outer(errors, errors) - between
        z = self.estimates[tested] / errors
        increase = float(np.trace(np.linalg.solve(within, between))) / k
        statistic = float(z @ np.linalg.solve(within, z)) / k / (1 + increase)
        t, share = k * (self.n_imputations - 1), increase / (1 + increase)
        if k == 1 or t <= 4:
            inverse = 2 * share**2 / (t * (1 + 1 / k))
        else:
            inverse = increase**2 / (4 * increase**2 + (t - 4) * (increase + 1 - 2 / t) ** 2)
        return _f_row(statistic, k, float(self._small_sample(np.array(inverse), np.array(share))))

    @property
    def _shares(self) -> np.ndarray:
        return np.diag(self.between) / np.diag(self.covariance)

    def _small_sample(self, inverse_df: np.ndarray, share: np.ndarray) -> np.ndarray:
        """Bring the degrees of freedom of a large sample below those of the complete data."""
        observed = self.df * (1 - 2 / (self.df + 3)) * (1 - share)
        with np.errstate(divide="ignore"):
            return 1 / (inverse_df + 1 / observed)


@dataclass(frozen=True, eq=False)
class PooledRegression(Regression):
    """A regression of each imputed data set. ``df`` are those of one that is complete.

    There is no one likelihood, so every test and interval is Wald's.
    """

    fits: tuple[Regression, ...]
    df: float

    @property
    def estimates(self) -> np.ndarray:
        return np.mean([fit.estimates for fit in self.fits], axis=0)

    @property
    def by_firth(self) -> bool:
        return any(fit.by_firth for fit in self.fits)

    def covariance(self, clusters: np.ndarray | None) -> np.ndarray:
        each = [Coefficients(f.terms, f.estimates, f.covariance(clusters)) for f in self.fits]
        return PooledCoefficients.of(each).covariance

    def coefficients(self, *, only_widen: bool = False) -> PooledCoefficients:
        each = [fit.coefficients(only_widen=only_widen) for fit in self.fits]
        return PooledCoefficients.of(each, self.df)

    def rows(self, level: float) -> pd.DataFrame:
        return self.coefficients().rows(level)

    def positions(self, columns: list[int]) -> list[int]:
        return self.fits[0].positions(columns)

    def likelihood_ratio(self, positions: list[int]) -> dict[str, float]:
        return self.coefficients().joint_test(positions)

    def profile_limits(self, position: int, se: float, critical: float) -> list[float]:
        return [self.estimates[position] + side * se * np.sqrt(critical) for side in (-1, 1)]

    def goodness_of_fit(self) -> Note:
        fraction = float(np.fmax.reduce(self.coefficients().missing_information))
        return _POOLED(n=len(self.fits), fraction=fraction)


def pooled_chi_squared(tests: Sequence[dict[str, float]]) -> dict[str, float]:
    """The F test, called D2, from each imputation's ``df`` and ``p_value`` (Li et al. 1991)."""
    m, k = len(tests), int(min(test["df"] for test in tests))
    if m == 1:
        return tests[0]
    if not k:
        return UNTESTABLE
    # From the p-values, which hold any correction for clustering.
    statistics = special.chdtri(k, [max(test["p_value"], 1e-300) for test in tests])
    increase = max((1 + 1 / m) * float(np.sqrt(statistics).var(ddof=1)), 1e-12)
    statistic = (statistics.mean() / k - (m + 1) / (m - 1) * increase) / (1 + increase)
    return _f_row(max(float(statistic), 0), k, k ** (-3 / m) * (m - 1) * (1 + 1 / increase) ** 2)


def _f_row(statistic: float, df: int, denominator_df: float) -> dict[str, float]:
    if denominator_df > 1e8:
        p_value = special.chdtrc(df, df * statistic)
    else:
        p_value = special.fdtrc(df, denominator_df, statistic)
    row = {"estimate": statistic, "df": df, "denominator_df": denominator_df}
    return row | {"p_value": float(p_value)}
