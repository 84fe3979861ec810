"""The smooth curve of observed against predicted risk, from weighted cases and controls."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from radstats.errors import FitError
from radstats.notes import Note, Sentence
from radstats.stats.clusters import cluster_sums
from radstats.stats.regression.logistic import fit_weighted_logistic
from radstats.stats.splines import place_knots, spline_basis

ENOUGH_IN_A_CLASS = 100
_CURVE_POINTS = 200
_HIGHEST_RISK = 0.999

_CERTAIN_RISKS = Sentence(
    "calibration_certain_risks",
    "Risks of exactly 0 or 1 ({n} {n:#row|#rows}) have no log odds. The regressions take them as "
    "{low:.2g} and 1 − {high:.2g}.",
    detail=True,
)
CAPPED_RISKS = Sentence(
    "calibration_capped_risks",
    "For the calibration intercept and slope at a horizon, by a rule of ours, any risk above "
    "{percent:g}% was taken as {percent:g}%.",
    detail=True,
)(percent=100 * _HIGHEST_RISK)
_LINEAR = Sentence("calibration_linear", "the log odds")
_SPLINE = Sentence(
    "calibration_spline", "a restricted cubic spline of the log odds with {knots} knots"
)


def finite_log_odds(risks: np.ndarray) -> tuple[np.ndarray, list[Note]]:
    """Certain predictions are kept: dropping them would hide a model's worst mistakes."""
    log_odds = logit(risks)
    certain = np.isinf(log_odds)
    if not certain.any():
        return log_odds, []
    ends = np.append(log_odds[~certain], logit([0.5 / len(risks), 1 - 0.5 / len(risks)]))
    note = _CERTAIN_RISKS(n=certain.sum(), low=expit(ends.min()), high=expit(-ends.max()))
    return log_odds.clip(ends.min(), ends.max()), [note]


def horizon_log_odds(risks: np.ndarray) -> tuple[np.ndarray, list[Note]]:
    """Under proportional hazards, high log odds grow exponentially with the score.

    Uncapped, a survivor too rare for most cohorts to hold would set the population's slope.
    """
    return finite_log_odds(np.minimum(risks, _HIGHEST_RISK))


class Spline(NamedTuple):
    """The columns ``x`` for the rows, and the ``design``, with an intercept, along a ``grid``."""

    x: np.ndarray
    grid: np.ndarray
    design: np.ndarray
    shape: Note

    @classmethod
    def of(cls, log_odds: np.ndarray, counts: tuple[int, int]) -> "Spline":
        low, high = log_odds.min(), log_odds.max()
        # Even steps in risk, with the ends exact.
        steps = logit(np.linspace(expit(low), expit(high), _CURVE_POINTS)[1:-1])
        grid = np.unique([low, *steps.clip(low, high), high])
        knots = _knots(log_odds, counts)
        design = np.column_stack([np.ones(len(grid)), _basis(grid, knots)])
        shape = _SPLINE(knots=len(knots)) if knots else _LINEAR()
        return cls(_basis(log_odds, knots), grid, design, shape)


def _knots(log_odds: np.ndarray, counts: tuple[int, int]) -> list[float]:
    """None where the values are too few for a curve that bends."""
    try:
        return place_knots(log_odds, 4 if min(counts) >= ENOUGH_IN_A_CLASS else 3)
    except FitError:
        return []


def _basis(log_odds: np.ndarray, knots: list[float]) -> np.ndarray:
    return spline_basis(log_odds, knots) if knots else log_odds[:, None]


def smooth_curve(
    cases: np.ndarray, controls: np.ndarray, risks: np.ndarray, counts: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Predicted and observed risk along the spline curve, for rows that may be repeated.

    ``counts`` are the independent cases and controls, which set how far the curve may bend.
    """
    spline = Spline.of(finite_log_odds(risks)[0], counts)
    fit = fit_weighted_logistic(spline.x, cases, controls, firth=True)
    return expit(spline.grid), expit(spline.design @ fit.coefficients)


def curve_errors(cases: np.ndarray, controls: np.ndarray, risks: np.ndarray) -> np.ndarray:
    """Each risk's distance from the curve; missing if the risks separate cases from controls."""
    counts = int(np.count_nonzero(cases)), int(np.count_nonzero(controls))
    log_odds = finite_log_odds(risks)[0]
    x = _basis(log_odds, _knots(log_odds, counts))
    return np.abs(expit(fit_weighted_logistic(x, cases, controls).linear_predictor) - risks)


def jackknife_influence(
    design: np.ndarray, curvature: np.ndarray, scores: np.ndarray, clusters: np.ndarray
) -> np.ndarray:
    """Each row's part in one Newton step of the last coefficient, taken without its patient.

    The plain sandwich shrinks the residuals of the patients who weigh most (Mancl and DeRouen
    2001). ``curvature`` is each row's weight in the information; ``scores`` are rows × columns.
    """
    patients = np.unique(clusters, return_inverse=True)[1]
    own = cluster_sums(np.einsum("i,ij,ik->ijk", curvature, design, design), patients)
    inverses = np.linalg.pinv(own.sum(axis=0) - own, hermitian=True)
    return (inverses[patients, -1] * scores).sum(axis=1)


def shift_to_prevalence(log_odds: np.ndarray, prevalence: float) -> float:
    """What to add to ``log_odds`` for the mean risk to equal ``prevalence``."""
    reach = np.abs(log_odds).max() + abs(logit(prevalence)) + 1
    return float(brentq(lambda shift: expit(log_odds + shift).mean() - prevalence, -reach, reach))
