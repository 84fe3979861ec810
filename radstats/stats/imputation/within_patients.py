"""Gaps in a variable whose residuals are equally correlated between any two rows of a patient."""

from collections.abc import Callable

import numpy as np

from radstats.stats.clusters import cluster_sums

# Given some gaps, a shift of their means and a factor for their SDs, it draws their residuals.
Draw = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def draw_in_turn(
    draw: Draw, residuals: np.ndarray, weights: np.ndarray, patients: np.ndarray, known: np.ndarray
) -> None:
    """Draw each patient's first gap, then the second, each given the patient's values so far.

    ``residuals`` are imputations × known rows × columns, and ``patients`` ascend.
    """
    having, lacking = patients[known], patients[~known]
    correlation = _correlation(residuals, weights, having)[:, None, None]
    counts = np.bincount(having, minlength=patients[-1] + 1)
    sums = np.zeros((len(residuals), len(counts), residuals.shape[2]))
    sums[:, counts > 0] = _sums(residuals, having)
    turns = np.arange(len(lacking)) - np.searchsorted(lacking, lacking)
    for turn in range(turns.max() + 1):
        gaps = np.flatnonzero(turns == turn)
        own = lacking[gaps]
        k = counts[own, None] + turn
        slope = correlation / (1 + np.maximum(k - 1, 0) * correlation)
        spread = np.sqrt(np.maximum(1 - k * slope * correlation, 0))
        sums[:, own] += draw(gaps, slope * sums[:, own], spread)


def _correlation(residuals: np.ndarray, weights: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """For each imputation, from the patients with several rows, and no less than 0."""
    others = np.bincount(patients)[patients] - 1
    totals = _sums(residuals, patients)[:, np.unique(patients, return_inverse=True)[1]]
    products = (residuals * (totals - residuals)).sum(axis=2) / np.maximum(others, 1)
    squares = (residuals**2).sum(axis=2)
    shared, whole = ((weights * each)[:, others > 0].sum(axis=1) for each in (products, squares))
    return (shared / np.where(whole > 0, whole, 1)).clip(0, 1)


def _sums(values: np.ndarray, patients: np.ndarray) -> np.ndarray:
    return cluster_sums(values.swapaxes(0, 1), patients).swapaxes(0, 1)
