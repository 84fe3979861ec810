"""How K − 1 log odds give the risks of K classes. They lie along the last axis of ``odds``."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.linalg import helmert
from scipy.special import expit, log_expit, logit


@dataclass(frozen=True)
class Family(ABC):
    n_classes: int

    @property
    @abstractmethod
    def directions(self) -> np.ndarray:
        """A row for each coefficient that a column has: how it moves the log odds."""

    @property
    def penalised_directions(self) -> np.ndarray:
        """The same span, in the coordinates whose length a penalty measures."""
        return self.directions

    @abstractmethod
    def odds_of(self, shares: np.ndarray) -> np.ndarray:
        """The log odds that give these risks."""

    @abstractmethod
    def log_risks(self, odds: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def scores(self, odds: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """The slope of each row's log likelihood. ``observed`` has a 1 in the row's class."""

    @abstractmethod
    def curvature(self, odds: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """Each row's observed information about its log odds."""

    def expected_curvature(self, odds: np.ndarray) -> np.ndarray:
        risks = np.exp(self.log_risks(odds))
        scores = np.stack([self.scores(odds, each) for each in np.eye(self.n_classes)], axis=-2)
        return (scores * risks[..., None]).swapaxes(-1, -2) @ scores

    def log_likelihoods(self, odds: np.ndarray, observed: np.ndarray) -> np.ndarray:
        return np.where(observed > 0, self.log_risks(odds), 0).sum(axis=-1)


@dataclass(frozen=True)
class BaselineLogits(Family):
    """The multinomial model: the log odds of each other class against the ``reference``."""

    reference: int = 0

    @property
    def others(self) -> list[int]:
        return [k for k in range(self.n_classes) if k != self.reference]

    @property
    def directions(self) -> np.ndarray:
        return np.eye(self.n_classes - 1)

    @property
    def penalised_directions(self) -> np.ndarray:
        """Orthonormal contrasts of all the classes, so that no penalty depends on the reference."""
        return self.against_reference(helmert(self.n_classes))

    def against_reference(self, by_class: np.ndarray) -> np.ndarray:
        return by_class[..., self.others] - by_class[..., [self.reference]]

    def odds_of(self, shares: np.ndarray) -> np.ndarray:
        return self.against_reference(np.log(shares))

    def log_risks(self, odds: np.ndarray) -> np.ndarray:
        every = np.zeros((*odds.shape[:-1], self.n_classes))
        every[..., self.others] = odds
        return every - np.logaddexp.reduce(every, axis=-1, keepdims=True)

    def scores(self, odds: np.ndarray, observed: np.ndarray) -> np.ndarray:
        return (observed - np.exp(self.log_risks(odds)))[..., self.others]

    def curvature(self, odds: np.ndarray, observed: np.ndarray) -> np.ndarray:
        risks = np.exp(self.log_risks(odds))[..., self.others]
        return risks[..., None] * (self.directions - risks[..., None, :])


@dataclass(frozen=True)
class CumulativeLogits(Family):
    """Proportional odds: the log odds of lying above each class but the last, which must fall."""

    @property
    def directions(self) -> np.ndarray:
        return np.ones((1, self.n_classes - 1))

    def odds_of(self, shares: np.ndarray) -> np.ndarray:
        return logit(1 - shares.cumsum(axis=-1)[..., :-1])

    def log_risks(self, odds: np.ndarray) -> np.ndarray:
        """As a product, since the difference of two risks near 1 would round to 0."""
        logs = np.zeros((*odds.shape[:-1], self.n_classes))
        logs[..., 1:] += log_expit(odds)
        logs[..., :-1] += log_expit(-odds)
        with np.errstate(divide="ignore"):
            logs[..., 1:-1] += np.log(-np.expm1(np.minimum(np.diff(odds), 0)))
        return logs

    def scores(self, odds: np.ndarray, observed: np.ndarray) -> np.ndarray:
        above, below = observed[..., 1:], observed[..., :-1]
        scores, apart = above - (above + below) * expit(odds), self._apart(odds, observed)
        scores[..., :-1] += apart
        scores[..., 1:] -= apart
        return scores

    def curvature(self, odds: np.ndarray, observed: np.ndarray) -> np.ndarray:
        own = (observed[..., 1:] + observed[..., :-1]) * expit(odds) * expit(-odds)
        apart, cuts = self._apart(odds, observed), np.eye(self.n_classes - 1)
        gaps = np.diff(cuts, axis=0)
        return own[..., None] * cuts + (gaps.T * (apart * (1 + apart))[..., None, :]) @ gaps

    def _apart(self, odds: np.ndarray, observed: np.ndarray) -> np.ndarray:
        """How hard a row of a middle class pushes the log odds on its two sides apart."""
        with np.errstate(over="ignore"):
            return 1 / np.expm1(np.where(observed[..., 1:-1] > 0, -np.diff(odds), np.inf))
