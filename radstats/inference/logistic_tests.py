"""Intervals and tests for a logistic fit."""

import numpy as np
import pandas as pd
from scipy import stats

from radstats.inference.firth_profile import FirthProfile
from radstats.inference.logistic_regression import (
    LogisticSolution,
    covariance,
    fit_logistic,
    log_likelihood,
)
from radstats.inference.wald import degrees_of_freedom, quantile

_ENOUGH_CLUSTERS = 40
_FEW_CLUSTERS = (
    f"With under {_ENOUGH_CLUSTERS} patients, no robust error was taken below the model's own, and "
    "tests used t or F distributions."
)


def sandwich_df(clusters: np.ndarray | None) -> float:
    """The degrees of freedom of a robust variance: finite only where the patients are few.

    A sandwich of few patients is noisy and often far too small, so there it may only widen.
    """
    df = degrees_of_freedom(clusters)
    return df if df + 1 < _ENOUGH_CLUSTERS else np.inf


def few_clusters_notes(clusters: np.ndarray | None) -> list[str]:
    return [_FEW_CLUSTERS] * (sandwich_df(clusters) < np.inf)


def wald_rows(
    coefficients: np.ndarray, variances: np.ndarray, level: float, df: float = np.inf
) -> pd.DataFrame:
    """Each coefficient's standard error, Wald interval and two-sided p-value."""
    se = np.sqrt(variances)
    reach = quantile(level, df) * se
    p_values = 2 * stats.t.sf(np.abs(coefficients) / se, df)
    return pd.DataFrame(
        {
            "se": se,
            "lower": coefficients - reach,
            "upper": coefficients + reach,
            "p_value": p_values,
        }
    )


def coefficient_rows(
    x: np.ndarray, y: np.ndarray, fit: LogisticSolution, clusters: np.ndarray | None, level: float
) -> pd.DataFrame:
    """Wald rows, the intercept first; or profile-likelihood ones after Firth's fit."""
    model, df = np.diag(covariance(x, y, fit)), sandwich_df(clusters)
    effects = np.diag(covariance(x, y, fit, clusters)) / model
    # Separated rows leave almost no residual, so a sandwich may only widen what the model gives.
    if fit.separated or df < np.inf:
        effects = np.maximum(effects, 1)
    rows = wald_rows(fit.coefficients, model * effects, level, df)
    if not fit.separated:
        return rows
    profile = FirthProfile.of(x, y, fit)
    for j in np.flatnonzero(fit.estimable).tolist():
        critical, reach = quantile(level, df) ** 2 * effects[j], 2 * rows.loc[j, "se"]
        rows.loc[j, ["lower", "upper"]] = [
            profile.limit(j, step, critical) for step in (-reach, reach)
        ]
        rows.loc[j, "p_value"] = likelihood_ratio(x, y, fit, [j], clusters)["p_value"]
    return rows


def likelihood_ratio(
    x: np.ndarray,
    y: np.ndarray,
    fit: LogisticSolution,
    tested: list[int],
    clusters: np.ndarray | None,
) -> dict[str, float]:
    """Test that the coefficients at ``tested`` (0 is the intercept) are all zero."""
    tested = [j for j in tested if fit.estimable[j]]
    if not tested:
        return {"estimate": np.nan, "df": 0, "p_value": np.nan}
    free = [j for j in np.flatnonzero(fit.estimable).tolist() if j not in tested]
    if fit.separated:
        statistic = FirthProfile.of(x, y, fit).statistic(tested)
    else:
        reduced = fit_logistic(x[:, [j - 1 for j in free[1:]]], y).linear_predictor
        statistic = 2 * (log_likelihood(y, fit.linear_predictor) - log_likelihood(y, reduced))
    block = np.ix_(tested, tested)
    effects = np.ones(len(tested))
    if clusters is not None:
        effects = design_effects(
            covariance(x, y, fit)[block], covariance(x, y, fit, clusters)[block]
        )
    return chi_squared_row(
        statistic, np.maximum(effects, 1) if fit.separated else effects, clusters
    )


def design_effects(model: np.ndarray, robust: np.ndarray) -> np.ndarray:
    """The factors by which clustering inflates the variances of some coefficients."""
    return np.linalg.eigvals(np.linalg.solve(model, robust)).real


def chi_squared_row(
    statistic: float, effects: np.ndarray, clusters: np.ndarray | None
) -> dict[str, float]:
    """A likelihood-ratio test, with the second-order correction of Rao and Scott (1984)."""
    df = sandwich_df(clusters)
    effects = np.maximum(effects, 1) if df < np.inf else effects
    statistic, scale = max(statistic, 0), (effects**2).sum() / effects.sum()
    if df < np.inf:
        p_value = stats.f.sf(statistic / effects.sum(), effects.sum() / scale, df)
    else:
        p_value = stats.chi2.sf(statistic / scale, effects.sum() / scale)
    return {"estimate": statistic, "df": len(effects), "p_value": float(p_value)}
