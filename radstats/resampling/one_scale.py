"""The predictions of a round's refits, brought to one scale so that they can be pooled.

A refit that holds out patients who speak for an effect estimates it as smaller. Pooled as they
are, the predictions are the timidest where they are right, and a sound model looks overfitted.
The maps are learnt on a refit's training rows, where it and the model are overfitted alike.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.prediction import Prediction

# From the values to be mapped, and the refit's and the model's values on the training rows.
Map = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
_FLAT = 1e-9


def by_moments(values: np.ndarray, own: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Shift and stretch to the same mean and SD, which keeps the shape that calibration judges."""
    spread = own.std()
    stretch = wanted.std() / spread if spread > _FLAT * np.abs(own).max() else 0.0
    return wanted.mean() + stretch * (values - own.mean())


def by_quantiles(values: np.ndarray, own: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Match order statistics, so that rows which tie in every fit still tie between fits."""
    knots, counts = np.unique(own, return_counts=True)
    heights = np.sort(wanted)[counts.cumsum() - 1 - counts // 2]
    return np.interp(values, knots, heights) + (values - values.clip(knots[0], knots[-1]))


def rescaled(
    kind: OutcomeKind[Any], own: Prediction, model: Prediction, train: np.ndarray, how: Map
) -> Prediction:
    """``own`` on the scale of ``model``. Both are of every row."""
    if own is model:
        return own
    own_score, model_score = kind.score_link(own.score), kind.score_link(model.score)
    risk = model.risk.astype(float)
    for j in np.flatnonzero(~np.isnan(risk).any(axis=0)):
        # A refit with no follow-up to a horizon, or no event by then, still orders the rows.
        linked = kind.risk_link(own.risk[:, j]) if np.ptp(own.risk[:, j]) > 0 else own_score
        wanted = kind.risk_link(risk[:, j])
        risk[:, j] = kind.risk_from_link(how(linked, linked[train], wanted[train]))
    score = kind.from_linear(how(own_score, own_score[train], model_score[train]))
    return replace(own, score=score, risk=risk)


def rescaled_cutoffs(own: np.ndarray, moved: np.ndarray, cutoffs: Sequence[float]) -> np.ndarray:
    """Where cutoffs on the scores ``own`` lie once those have ``moved``.

    One may lie in a wide gap, as between the cases and controls that a learner has memorised.
    """
    knots, first = np.unique(own, return_index=True)
    found = np.interp(cutoffs, knots, moved[first], right=np.inf)
    return np.where(np.less_equal(cutoffs, knots[0]), -np.inf, found)
