"""Thresholds that are meant for new patients, from the scores of a few."""

import numpy as np
from scipy import special

from radstats.stats.splits import patient_codes


def predictive_quantile(
    score: np.ndarray, weights: np.ndarray, clusters: np.ndarray, share: float
) -> float:
    """The score below which ``share`` of new rows like the weighted ones fall, on average.

    A new case is as likely to land in any of the m + 1 gaps among m cases, so the k-th lowest
    stands at k / (m + 1): definition 6 of Hyndman and Fan (1996). Here m is the effective
    number of rows. Where they are too few to reach ``share``, the tail is taken to be normal
    on the scale of the normal scores of all rows, and ends where those rows do.
    """
    order = np.argsort(score, kind="stable")
    score, weights = score[order], weights[order] / weights.sum()
    normal = special.ndtri(np.arange(1, len(score) + 1) / (len(score) + 1))
    centred, own = normal - weights @ normal, weights > 0
    m = _effective_number(weights, centred, patient_codes(clusters)[0][order])
    below = (weights.cumsum() - weights / 2)[own]
    # A patient's rows lie together, so the outermost stand for the patient: at 1 / (m + 1).
    together = (0.5 - below) * (1 - m * (weights @ weights))
    positions = (m * below + 0.5 + together) / (m + 1)
    share = float(np.clip(share, 1 / (len(score) + 1), len(score) / (len(score) + 1)))
    if positions[0] <= share <= positions[-1]:
        return float(np.interp(share, positions, score[own]))
    spread = np.sqrt(weights @ centred**2 * m / (m - 1)) if m > 1 else 1.0
    end = 0 if share < positions[0] else -1
    # Student's tail, since the spread is itself estimated.
    further = np.diff(special.stdtrit(max(m - 1, 2), [positions[end], share]))[0]
    return float(np.interp(normal[own][end] + spread * further, normal, score))


def matched_scores(
    scores: np.ndarray, source: np.ndarray, target: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Carry one fit's ``scores`` to another's scale, by matching their quantiles.

    ``source`` and ``target`` are what the two fits make of the same rows. A score that ties with
    several of those rows, as every score of an empty fit does, takes the place of one at random.
    """
    source, target = np.sort(source), np.sort(target)
    first, past = np.searchsorted(source, scores), np.searchsorted(source, scores, side="right")
    matched, tied = np.interp(scores, source, target), past > first
    matched[tied] = target[rng.integers(first[tied], past[tied])]
    return matched


def dividing_quantile(score: np.ndarray, share: float) -> float:
    """The usual quantile; rows that tie with it go to the side that brings ``share`` nearer."""
    value = float(np.quantile(score, share))
    below, through = (score < value).mean(), (score <= value).mean()
    if (
        (score == value).sum() > 1
        and through < 1
        and (through - share < share - below or not below)
    ):
        return float(score[score > value].min())
    return value


def _effective_number(weights: np.ndarray, centred: np.ndarray, patients: np.ndarray) -> float:
    """Kish's number of rows over their design effect: from that of patients to that of rows."""
    parts = weights * centred
    n_rows, n_patients = 1 / (weights @ weights), 1 / (np.bincount(patients, weights) ** 2).sum()
    by_patient = (np.bincount(patients, parts) ** 2).sum()
    if not by_patient:
        return float(n_patients)
    return float(np.clip(n_rows * (parts @ parts) / by_patient, n_patients, n_rows))
