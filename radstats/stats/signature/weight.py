"""The weight of each signature beside the named terms, from its held-out scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from radstats.stats.signature.null_model import NullModel

# A weight w has the log prior a (log w − w), whose mode is 1 and whose SD is about 1/√a.
# Tuning has already set a shrunken score's size from the same patients, and inner folds add more
# noise than knowledge. Any other score may be far too large.
SHRUNKEN_PRIOR = 8.0
UNSHRUNKEN_PRIOR = 0.25

_MAX_SWEEPS = 10_000


def signature_weights(
    held_out: np.ndarray, folds: np.ndarray, null: NullModel, *, shrunken: Sequence[bool]
) -> np.ndarray:
    """The posterior mode of the signatures' joint weights. Each is above 0, so a ranking survives.

    Parameters
    ----------
    held_out
        Rows by signatures: log odds or log hazards, from fits that did not see the row's patient.
    folds
        The fold that held out each row. Scores are centred in each, as fits differ in level.
    shrunken
        Per signature, whether a tuned penalty shrank it, as in ``fit_signature``.
    """
    null.check_rows("held_out", held_out)
    null.check_rows("folds", folds)
    centred = centred_in_folds(held_out, folds, null.weights)
    # The log likelihood of w about its maximum is slopes·w − w·information·w/2.
    best = replace(null, named=np.column_stack([null.named, centred]))
    precisions = best.weights * best.variances
    scores = null.unexplained(centred, precisions)
    slopes = (np.sqrt(precisions) * best.linear_predictor) @ scores
    priors = np.where(shrunken, SHRUNKEN_PRIOR, UNSHRUNKEN_PRIOR)
    return _posterior_mode(slopes, scores.T @ scores, priors)


def centred_in_folds(scores: np.ndarray, folds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Rows by signatures, less the weighted mean of their fold."""
    _, firsts, codes = np.unique(folds, return_index=True, return_inverse=True)
    # Less one of them first, so that equal scores become exactly 0.
    shifted = scores - scores[firsts][codes]
    members = (codes == np.arange(len(firsts))[:, None]) * weights
    return shifted - (members @ shifted / members.sum(axis=1, keepdims=True))[codes]


def _posterior_mode(slopes: np.ndarray, information: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Coordinate ascent of a concave function; each step is the positive root of a quadratic."""
    weights = np.ones(len(slopes))
    for _ in range(_MAX_SWEEPS):
        before = weights.copy()
        for k, (own, prior) in enumerate(zip(np.diag(information), priors, strict=True)):
            pull = slopes[k] - prior - information[k] @ weights + own * weights[k]
            weights[k] = 2 * prior / (np.sqrt(pull**2 + 4 * own * prior) - pull)
        if np.abs(weights - before).max() < 1e-10:
            break
    return weights
