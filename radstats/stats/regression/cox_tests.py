"""Intervals and tests for a Cox fit. ``clusters`` asks for robust errors."""

from dataclasses import dataclass

import numpy as np

from radstats.notes import Note, Sentence
from radstats.stats.clusters import cluster_sums, has_repeats
from radstats.stats.regression.coefficients import Regression
from radstats.stats.regression.cox import CoxSolution, Likelihood, maximise
from radstats.stats.regression.term_tests import (
    UNTESTABLE,
    chi_squared_row,
    design_effects,
    jackknife_steps,
)
from radstats.stats.survival.kaplan_meier import RiskTable

_PROFILE_FITS = 60
_PROFILE_FAILURES = 2
_PROFILE_PRECISION = 1e-5

_LIKELIHOODS = Sentence(
    "cox_likelihoods",
    "Log partial likelihood: null {null:.2f}, fitted {fitted:.2f} on {df:d} df. AIC: {aic:.2f}.",
)


@dataclass(frozen=True, eq=False)
class CoxRegression(Regression):
    fit: CoxSolution

    @property
    def estimates(self) -> np.ndarray:
        return self.fit.coefficients

    @property
    def by_firth(self) -> bool:
        return self.fit.monotone

    def covariance(self, clusters: np.ndarray | None) -> np.ndarray:
        fit = self.fit
        full = np.full((len(self.terms), len(self.terms)), np.nan)
        scales = np.outer(fit.scale, fit.scale)
        full[np.ix_(fit.estimable, fit.estimable)] = _covariance(fit.at, clusters) / scales
        return full

    def likelihood_ratio(self, positions: list[int]) -> dict[str, float]:
        return likelihood_ratio(self.fit, positions, self.clusters, only_widen=self.only_widens)

    def profile_limits(self, position: int, se: float, critical: float) -> list[float]:
        at, j = self.fit.at, int(self.fit.estimable[:position].sum())
        reach = np.sqrt(_covariance(at, None)[j, j])
        limits = [_profile_limit(at, j, step, critical) for step in (-reach, reach)]
        return [limit / self.fit.scale[j] for limit in limits]

    def goodness_of_fit(self) -> Note:
        at, df = self.fit.at, len(self.fit.at.beta)
        null = Likelihood(at.sets, at.x, np.zeros(df)).value()
        return _LIKELIHOODS(null=null, fitted=at.value(), df=df, aic=2 * df - 2 * at.value())


def likelihood_ratio(
    fit: CoxSolution, columns: list[int], clusters: np.ndarray | None, *, only_widen: bool = False
) -> dict[str, float]:
    """Test that the coefficients of these columns are all zero."""
    at, tested = fit.at, _among_estimable(fit, columns)
    if not tested.any():
        return UNTESTABLE
    start = Likelihood(at.sets, at.x, np.zeros(len(tested)))
    reduced = maximise(start, ~tested, firth=fit.monotone)
    if reduced is None:
        return UNTESTABLE
    drop = at.value(firth=fit.monotone) - reduced.value(firth=fit.monotone)
    block = np.ix_(tested, tested)
    effects = design_effects(_covariance(at, None)[block], _covariance(at, clusters)[block])
    if fit.monotone or only_widen:
        effects = np.maximum(effects, 1)
    return chi_squared_row(2 * drop, effects, clusters)


def proportional_hazards(
    fit: CoxSolution, columns: list[int], clusters: np.ndarray | None
) -> dict[str, float]:
    """The score test that these coefficients do not drift with time (Grambsch and Therneau 1994).

    Time is measured by the Kaplan–Meier risk just before each event.
    """
    at, tested = fit.at, _among_estimable(fit, columns)
    sets = at.sets
    table = RiskTable.of(sets.time, np.bincount(sets.events, minlength=len(sets.time)))
    clock = 1 - np.r_[1, table.survival()][table.slot[sets.events], None]
    clock -= clock.mean()
    crossed = at.weighted_information(clock)[:, tested]
    explained = np.linalg.solve(at.information, crossed)
    variance = at.weighted_information(clock**2)[np.ix_(tested, tested)] - crossed.T @ explained
    if not tested.any() or np.linalg.eigvalsh(variance).min() < 1e-10:
        return UNTESTABLE
    residuals = at.score_residuals(clock)[:, tested] - at.score_residuals() @ explained
    score, effects = residuals.sum(axis=0), np.ones(tested.sum())
    if clusters is not None:
        totals = cluster_sums(residuals, clusters[sets.order])
        effects = design_effects(variance, totals.T @ totals)
    return chi_squared_row(float(score @ np.linalg.solve(variance, score)), effects, clusters)


def _among_estimable(fit: CoxSolution, columns: list[int]) -> np.ndarray:
    return np.isin(np.flatnonzero(fit.estimable), columns)


def _covariance(at: Likelihood, clusters: np.ndarray | None) -> np.ndarray:
    """The inverse information, the sandwich of Lin and Wei (1989) or, for lesions, a jackknife."""
    inverse = np.linalg.inv(at.information)
    if clusters is None:
        return inverse
    if has_repeats(clusters):
        steps = patient_steps(at, clusters)
        return steps.T @ steps
    scores = cluster_sums(at.score_residuals(), clusters[at.sets.order])
    return inverse @ scores.T @ scores @ inverse


def patient_steps(at: Likelihood, clusters: np.ndarray) -> np.ndarray:
    """How far leaving out each patient moves the scaled coefficients, by one Newton step."""
    patients = np.unique(clusters[at.sets.order], return_inverse=True)[1]
    scores = cluster_sums(at.score_residuals(), patients)
    gradient, offset = at.gradient(), np.broadcast_to(at.offset, len(patients))

    def leave_out(patient: int) -> tuple[np.ndarray, np.ndarray]:
        kept = patients != patient
        if not kept[at.sets.events].any():
            return scores[patient], at.information
        rest = Likelihood(at.sets.take(kept), at.x[kept], at.beta, offset[kept])
        return gradient - rest.gradient(), rest.information

    return jackknife_steps(scores, at.information, leave_out)


def _profile_limit(at: Likelihood, j: int, reach: float, critical: float) -> float:
    """Where, in the direction of ``reach``, the penalised deviance has risen by ``critical``.

    It is missing if the likelihood cannot be followed that far.
    """
    free, top = np.arange(len(at.beta)) != j, at.value(firth=True)
    # Each fit starts from the furthest one inside the interval.
    inside, outside, failures = at, np.nan, 0
    for _ in range(_PROFILE_FITS):
        trial = inside.beta[j] + reach
        best = maximise(
            Likelihood(at.sets, at.x, np.where(free, inside.beta, trial)), free, firth=True
        )
        if best is not None and 2 * (top - best.value(firth=True)) < critical:
            inside = best
            reach *= 1.5 if np.isnan(outside) else 0.5
            continue
        outside, reach = np.nan if best is None else trial, reach / 2
        failures += best is None
        if abs(outside - inside.beta[j]) < _PROFILE_PRECISION or failures > _PROFILE_FAILURES:
            break
    return float(outside) if abs(outside - inside.beta[j]) < _PROFILE_PRECISION else np.nan
