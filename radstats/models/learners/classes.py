"""The scores of a learner of three or more classes, and their link to risks."""

from copy import copy
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from radstats.models.learners.link import LEAST_SLOPE
from radstats.models.learners.named import PADDING


def class_scores(estimator: Any, x: np.ndarray) -> np.ndarray:
    """A fitted classifier's score for each class, on a scale where a softmax link suits it."""
    if hasattr(estimator, "steps") and len(estimator.steps) > 1:
        return class_scores(estimator[-1], estimator[:-1].transform(x))
    if hasattr(estimator, "decision_function_shape"):
        scores = _summed_margins(estimator, x)
    elif hasattr(estimator, "decision_function"):
        scores = estimator.decision_function(x)
    elif hasattr(estimator, "predict_joint_log_proba"):
        # Naive Bayes log risks run into the thousands, where probabilities would tie at 0 and 1.
        logs = estimator.predict_joint_log_proba(x)
        scores = np.arcsinh(logs - logs.mean(axis=1, keepdims=True))
    elif hasattr(estimator, "predict_proba"):
        scores = np.log(estimator.predict_proba(x) + PADDING)
    else:
        scores = np.log((estimator.predict(x)[:, None] == estimator.classes_) + PADDING)
    return scores - scores.mean(axis=1, keepdims=True)


def _summed_margins(machine: Any, x: np.ndarray) -> np.ndarray:
    """A support vector machine's own scores are mostly votes, which rank rows in a few steps."""
    margins = copy(machine).set_params(decision_function_shape="ovo").decision_function(x)
    pairs = combinations(np.eye(len(machine.classes_)), 2)
    return margins @ np.array([first - second for first, second in pairs])


@dataclass(frozen=True, eq=False)
class ClassLink:
    """Risks = softmax(intercepts + slope × scores). ``is_flat`` if the scores showed no signal."""

    intercepts: np.ndarray
    slope: float
    is_flat: bool

    def risk(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self.intercepts + self.slope * scores, axis=1)


def learn_class_link(codes: np.ndarray, scores: np.ndarray, shares: np.ndarray) -> ClassLink:
    """Platt's (1999) curve for classes, through held-out scores, with one positive slope."""
    size = len(shares)
    if len(np.unique(codes)) < size or not np.ptp(scores, axis=0).any():
        return ClassLink(np.log(shares), LEAST_SLOPE, True)
    centres = scores.mean(axis=0)
    spread = (scores - centres).std()
    z, observed = (scores - centres) / spread, np.eye(size)[codes]
    # As Platt's, the targets stop short of 0 and 1, so separated scores give a finite slope.
    doubts = 1 / (observed.sum(axis=0) + 2)[codes, None]
    target = np.where(observed > 0, 1 - doubts, doubts / (size - 1))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(weights[:-1] + weights[-1] * z, axis=1)
        errors = np.exp(logs) - target
        return -(target * logs).sum(), np.append(errors.sum(axis=0), (errors * z).sum())

    bounds = [*[(None, None)] * size, (LEAST_SLOPE, None)]
    *intercepts, slope = minimize(loss, [*np.zeros(size), 1], jac=True, bounds=bounds, tol=1e-12).x
    return ClassLink(
        np.array(intercepts) - slope * centres / spread,
        float(slope / spread),
        bool(slope <= LEAST_SLOPE),
    )
