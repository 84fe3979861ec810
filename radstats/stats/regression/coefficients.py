"""Inference on the coefficients of an unpenalised regression, of whichever family."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy import special

from radstats.notes import Note
from radstats.stats.regression.term_tests import sandwich_df
from radstats.stats.wald import quantile

INTERCEPT = "(Intercept)"


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Estimates with their covariance, which is missing for a term that is not estimable.

    Wald tests refer to t on ``df`` degrees of freedom, which is the normal if they are infinite.
    """

    terms: tuple[str, ...]
    estimates: np.ndarray
    covariance: np.ndarray
    df: float = np.inf

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt(np.diag(self.covariance))

    @property
    def p_values(self) -> np.ndarray:
        return 2 * special.stdtr(self.df, -np.abs(self.estimates) / self.errors)

    def rows(self, level: float) -> pd.DataFrame:
        """Each term's standard error, Wald interval and two-sided p-value."""
        reach = quantile(level, self.df) * self.errors
        return pd.DataFrame(
            {
                "term": self.terms,
                "estimate": self.estimates,
                "se": self.errors,
                "lower": self.estimates - reach,
                "upper": self.estimates + reach,
                "p_value": self.p_values,
            }
        )


@dataclass(frozen=True, eq=False)
class Regression(ABC):
    """A fit, with the rows that its tests need. ``clusters`` asks for robust errors.

    A position is one among ``terms``, which begin with ``INTERCEPT`` if the family has one.
    """

    terms: tuple[str, ...]
    clusters: np.ndarray | None
    # Whether ``coefficients`` always takes ``only_widen``.
    only_widens: bool = field(default=False, kw_only=True)

    @property
    @abstractmethod
    def estimates(self) -> np.ndarray:
        """One per term; 0 where it is not estimable."""

    @property
    @abstractmethod
    def by_firth(self) -> bool:
        """Whether the likelihood had no maximum, and was penalised."""

    @abstractmethod
    def covariance(self, clusters: np.ndarray | None) -> np.ndarray:
        """From the model, or the sandwich over ``clusters``. Missing where not estimable."""

    @abstractmethod
    def likelihood_ratio(self, positions: list[int]) -> dict[str, float]:
        """The statistic (``estimate``), ``df`` and ``p_value`` for these terms all being zero."""

    @abstractmethod
    def profile_limits(self, position: int, se: float, critical: float) -> list[float]:
        """Where the penalised deviance has risen by ``critical``, on each side."""

    @abstractmethod
    def goodness_of_fit(self) -> Note:
        """The likelihoods and AIC, for the foot of a summary."""

    def positions(self, columns: list[int]) -> list[int]:
        """The positions of these columns of the model matrix, which has no intercept."""
        return [j + 1 for j in columns] if self.terms[:1] == (INTERCEPT,) else columns

    def coefficients(self, *, only_widen: bool = False) -> Coefficients:
        """With ``only_widen``, no robust variance is taken below the model's own.

        Nor is it where patients are few, or after Firth's fit, which leaves almost no residual.
        """
        covariance, df = self.covariance(self.clusters), sandwich_df(self.clusters)
        only_widen |= self.only_widens or self.by_firth or df < np.inf
        if self.clusters is not None and only_widen:
            widest = np.maximum(np.diag(covariance), np.diag(self.covariance(None)))
            np.fill_diagonal(covariance, widest)
        return Coefficients(self.terms, self.estimates, covariance, df)

    def rows(self, level: float) -> pd.DataFrame:
        """Wald rows, or profile-likelihood ones after Firth's fit."""
        coefficients = self.coefficients()
        rows = coefficients.rows(level)
        if not self.by_firth:
            return rows
        errors = coefficients.errors
        effects = errors**2 / np.diag(self.covariance(None))
        for j in np.flatnonzero(~np.isnan(errors)).tolist():
            critical = quantile(level, coefficients.df) ** 2 * effects[j]
            rows.loc[j, ["lower", "upper"]] = self.profile_limits(j, errors[j], critical)
            rows.loc[j, "p_value"] = self.likelihood_ratio([j])["p_value"]
        return rows
