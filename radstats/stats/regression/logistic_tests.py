"""Intervals and tests for a logistic fit."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from radstats.notes import Note, Sentence
from radstats.stats.clusters import cluster_sums, has_repeats
from radstats.stats.regression.coefficients import Regression
from radstats.stats.regression.firth_profile import FirthProfile
from radstats.stats.regression.logistic import (
    LogisticSolution,
    covariance,
    fit_logistic,
    log_likelihood,
)
from radstats.stats.regression.term_tests import (
    UNTESTABLE,
    chi_squared_row,
    design_effects,
    jackknife_steps,
)

_DEVIANCE = Sentence(
    "logistic_deviance",
    "Deviance: null {null:.2f} on {null_df:d} df, residual {residual:.2f} on {df:d} df. AIC: "
    "{aic:.2f}.",
)


@dataclass(frozen=True, eq=False)
class LogisticRegression(Regression):
    x: np.ndarray
    y: np.ndarray
    fit: LogisticSolution

    @property
    def estimates(self) -> np.ndarray:
        return self.fit.coefficients

    @property
    def by_firth(self) -> bool:
        return self.fit.separated

    def covariance(self, clusters: np.ndarray | None) -> np.ndarray:
        return _covariance(self.x, self.y, self.fit, clusters)

    def likelihood_ratio(self, positions: list[int]) -> dict[str, float]:
        return likelihood_ratio(self.x, self.y, self.fit, positions, self.clusters)

    def profile_limits(self, position: int, se: float, critical: float) -> list[float]:
        profile = FirthProfile.of(self.x, self.y, self.fit)
        return [profile.limit(position, step, critical) for step in (-2 * se, 2 * se)]

    def goodness_of_fit(self) -> Note:
        y, n_parameters = self.y, int(self.fit.estimable.sum())
        residual = -2 * log_likelihood(y, self.fit.linear_predictor)
        return _DEVIANCE(
            null=-2 * log_likelihood(y, np.full(len(y), np.log(y.mean() / (1 - y.mean())))),
            null_df=len(y) - 1,
            residual=residual,
            df=len(y) - n_parameters,
            aic=residual + 2 * n_parameters,
        )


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
        return UNTESTABLE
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
            covariance(x, y, fit)[block], _covariance(x, y, fit, clusters)[block]
        )
    return chi_squared_row(
        statistic, np.maximum(effects, 1) if fit.separated else effects, clusters
    )


def _covariance(
    x: np.ndarray, y: np.ndarray, fit: LogisticSolution, clusters: np.ndarray | None
) -> np.ndarray:
    """With several lesions a patient, that of Mancl and DeRouen (2001) replaces the sandwich."""
    full = covariance(x, y, fit, clusters)
    if clusters is None or not has_repeats(clusters):
        return full
    basis, triangle = np.linalg.qr(np.column_stack([np.ones(len(y)), x])[:, fit.estimable])
    risk, patients = expit(fit.linear_predictor), np.unique(clusters, return_inverse=True)[1]
    weighted = basis * np.sqrt(risk * (1 - risk))[:, None]
    information = weighted.T @ weighted
    scores = cluster_sums(basis * (y - risk)[:, None], patients)

    def leave_out(patient: int) -> tuple[np.ndarray, np.ndarray]:
        own = weighted[patients == patient]
        return scores[patient], information - own.T @ own

    to_raw, steps = np.linalg.inv(triangle), jackknife_steps(scores, information, leave_out)
    full[np.ix_(fit.estimable, fit.estimable)] = to_raw @ (steps.T @ steps) @ to_raw.T
    return full
