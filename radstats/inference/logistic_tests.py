"""Intervals and tests for a logistic fit."""

import warnings

import numpy as np
import pandas as pd
from scipy import optimize, stats
from scipy.special import expit

from radstats.inference.logistic_regression import (
    LogisticSolution,
    covariance,
    fit_firth,
    fit_logistic,
    log_likelihood,
    orthogonal_basis,
)


def wald_rows(coefficients: np.ndarray, variances: np.ndarray, level: float) -> pd.DataFrame:
    """Each coefficient's standard error, Wald interval and two-sided p-value."""
    se = np.sqrt(variances)
    reach = stats.norm.ppf((1 + level) / 2) * se
    p_values = 2 * stats.norm.sf(np.abs(coefficients) / se)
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
    variances = np.diag(covariance(x, y, fit, clusters))
    if not fit.separated:
        return wald_rows(fit.coefficients, variances, level)
    # Separated rows leave almost no residual, so a sandwich may only widen what the model gives.
    model_variances = np.diag(covariance(x, y, fit))
    design_effects = np.maximum(variances / model_variances, 1)
    rows = wald_rows(fit.coefficients, model_variances * design_effects, level)
    kept = np.flatnonzero(fit.estimable).tolist()
    design = np.column_stack([np.ones(len(y)), x])[:, kept]
    scale = np.sqrt((design**2).mean(axis=0))
    model = fit_firth(design / scale, y)
    with warnings.catch_warnings():
        # A limit that does not converge comes back missing.
        warnings.simplefilter("ignore")
        for position, j in enumerate(kept):
            critical = stats.chi2.ppf(level, 1) * design_effects[j]
            limits = model.conf_int(stats.chi2.sf(critical, 1), "pl", position, 500, 1e-6)
            rows.loc[j, ["lower", "upper"]] = limits[position] / scale[position]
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
        drop = _penalised_drop(x, y, fit, free)
    else:
        reduced = fit_logistic(x[:, [j - 1 for j in free[1:]]], y).linear_predictor
        drop = log_likelihood(y, fit.linear_predictor) - log_likelihood(y, reduced)
    block = np.ix_(tested, tested)
    effects = np.ones(len(tested))
    if clusters is not None:
        effects = design_effects(
            covariance(x, y, fit)[block], covariance(x, y, fit, clusters)[block]
        )
    return chi_squared_row(2 * drop, np.maximum(effects, 1) if fit.separated else effects)


def design_effects(model: np.ndarray, robust: np.ndarray) -> np.ndarray:
    """The factors by which clustering inflates the variances of some coefficients."""
    return np.linalg.eigvals(np.linalg.solve(model, robust)).real


def chi_squared_row(statistic: float, effects: np.ndarray) -> dict[str, float]:
    """A likelihood-ratio test, with the second-order correction of Rao and Scott (1984)."""
    statistic, scale = max(statistic, 0), (effects**2).sum() / effects.sum()
    p_value = stats.chi2.sf(statistic / scale, effects.sum() / scale)
    return {"estimate": statistic, "df": len(effects), "p_value": float(p_value)}


def _penalised_drop(x: np.ndarray, y: np.ndarray, fit: LogisticSolution, free: list[int]) -> float:
    """Both fits carry the full model's penalty (Heinze and Schemper 2002)."""
    full = orthogonal_basis(x, x.mean(axis=0))[0]
    reduced = np.linalg.qr(np.column_stack([np.ones(len(y)), x])[:, free])[0]

    def loss(predictor: np.ndarray) -> tuple[float, np.ndarray]:
        risk = expit(predictor)
        basis, triangle = np.linalg.qr(full * np.sqrt(risk * expit(-predictor))[:, None])
        value = log_likelihood(y, predictor) + np.log(np.abs(np.diag(triangle))).sum()
        slope = y - risk + (basis**2).sum(axis=1) * (0.5 - risk)
        return -value, -reduced.T @ slope

    best = optimize.minimize(lambda w: loss(reduced @ w), np.zeros(len(free)), jac=True, tol=1e-9)
    return float(best.fun - loss(fit.linear_predictor)[0])
