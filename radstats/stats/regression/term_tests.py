"""What the intervals and tests of logistic and Cox fits share, with or without clusters."""

from collections.abc import Callable

import numpy as np
from scipy import special

from radstats.notes import Note, Sentence
from radstats.stats.clusters import has_repeats
from radstats.stats.wald import degrees_of_freedom

UNTESTABLE = {"estimate": np.nan, "df": 0, "p_value": np.nan}
_ENOUGH_CLUSTERS = 40
_MOST_LEFT_OUT = 200
_ALIASED = 1e-9

_FEW_CLUSTERS = Sentence(
    "regression_few_clusters",
    "With under {n} patients, no robust error was taken below the model's own, and tests used t "
    "or F distributions.",
    detail=True,
)
_JACKKNIFE = Sentence(
    "regression_jackknife",
    "The robust variance was corrected for small samples by a jackknife, with one Newton step "
    "after leaving out {whom} ({@Lipsitz et al. 1994}; {@Mancl and DeRouen 2001}).",
    detail=True,
)
_EACH = Sentence("regression_jackknife_each", "each patient")
_INFLUENTIAL = Sentence("regression_jackknife_some", "each of the {n} most influential patients")


def jackknife_steps(
    scores: np.ndarray,
    information: np.ndarray,
    leave_out: Callable[[int], tuple[np.ndarray, np.ndarray]],
) -> np.ndarray:
    """The Newton step that leaving out each patient would cause. Their squares sum to a variance.

    A fit bends toward a patient with many lesions, so the sandwich of ``scores``, a row for each
    patient, is too small. ``leave_out(k)`` gives the gradient that goes with patient k, and the
    information that is left. Patients of little influence in a large cohort keep the sandwich's
    steps, which are nearly the same and cost no pass over the data.
    """
    steps = np.linalg.solve(information, scores.T).T
    for k in np.argsort(-(steps * scores).sum(axis=1))[:_MOST_LEFT_OUT]:
        gradient, left = leave_out(k)
        steps[k] = np.linalg.lstsq(left, gradient, rcond=_ALIASED)[0]
    return steps


def left_out(n_patients: float) -> Note:
    """Whom ``jackknife_steps`` leaves out."""
    return _EACH() if n_patients <= _MOST_LEFT_OUT else _INFLUENTIAL(n=_MOST_LEFT_OUT)


def sandwich_df(clusters: np.ndarray | None) -> float:
    """The degrees of freedom of a robust variance: finite only where the patients are few.

    A sandwich of few patients is noisy and often far too small, so there it may only widen.
    """
    df = degrees_of_freedom(clusters)
    return df if df + 1 < _ENOUGH_CLUSTERS else np.inf


def few_clusters_notes(clusters: np.ndarray | None) -> list[str]:
    """How a robust variance allows for the number of patients."""
    notes: list[str] = []
    if has_repeats(clusters):
        notes.append(_JACKKNIFE(whom=left_out(degrees_of_freedom(clusters) + 1)))
    if sandwich_df(clusters) < np.inf:
        notes.append(_FEW_CLUSTERS(n=_ENOUGH_CLUSTERS))
    return notes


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
        p_value = special.fdtrc(effects.sum() / scale, df, statistic / effects.sum())
    else:
        p_value = special.chdtrc(effects.sum() / scale, statistic / scale)
    return {"estimate": statistic, "df": len(effects), "p_value": float(p_value)}
