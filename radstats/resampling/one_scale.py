"""The predictions of a round's refits, brought to one scale so that they can be pooled.

A refit that holds out patients who speak for an effect estimates it as smaller. Pooled as they
are, the predictions are the timidest where they are right, and a sound model looks overfitted.
The maps are learnt on a refit's training rows, where it and the model are overfitted alike.
"""

from collections.abc import Callable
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
    risk = np.empty_like(own.risk, dtype=float)
    for j in range(own.risk.shape[1]):
        linked, wanted = kind.risk_link(own.risk[:, j]), kind.risk_link(model.risk[:, j])
        risk[:, j] = kind.risk_from_link(how(linked, linked[train], wanted[train]))
    linked, wanted = kind.score_link(own.score), kind.score_link(model.score)
    score = kind.from_linear(how(linked, linked[train], wanted[train]))
    return replace(own, score=score, risk=risk)
