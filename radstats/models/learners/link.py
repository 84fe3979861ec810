"""Turn a learner's scores into risks, by a curve that can only rise."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

# Log odds per SD of the score: flat to any reader, yet the learner's ranking survives.
LEAST_SLOPE = 1e-3
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Scale:
    """The mean and SD of one fit's scores of its training rows.

    Fits to nearly the same rows can differ in level or spread by more than patients do, as a
    strongly penalised SVM's do. So a link is learnt on scores that each fit has standardised.
    """

    mean: float = 0.0
    sd: float = 1.0

    @classmethod
    def of(cls, scores: np.ndarray) -> "Scale":
        mean, sd = float(scores.mean()), float(scores.std())
        return cls(mean, sd if sd > _ROUNDING * max(abs(mean), 1) else 1.0)

    def standardised(self, scores: np.ndarray) -> np.ndarray:
        return (scores - self.mean) / self.sd


@dataclass(frozen=True)
class Link:
    """Risk = expit(intercept + slope × score). ``is_flat`` if the scores showed no signal."""

    intercept: float
    slope: float
    is_flat: bool

    def risk(self, score: np.ndarray) -> np.ndarray:
        return expit(self.intercept + self.slope * score)

    def carried(self, source: Scale, target: Scale) -> "Link":
        """For scores on the ``target`` scale: as many SDs from the mean give the same risk."""
        slope = self.slope * source.sd / target.sd
        at_mean = self.intercept + self.slope * source.mean
        return replace(self, intercept=at_mean - slope * target.mean, slope=slope)


def learn_link(events: np.ndarray, score: np.ndarray, prevalence: float) -> Link:
    """Platt's (1999) logistic curve through held-out scores, with a positive slope."""
    if not len(score) or np.ptp(score) == 0 or np.ptp(events) == 0:
        return Link(float(logit(prevalence)), LEAST_SLOPE, True)
    centre, spread = score.mean(), score.std()
    design = np.column_stack([np.ones(len(score)), (score - centre) / spread])
    # Platt's targets stop short of 0 and 1, so separated scores still give a finite slope.
    n_events, n_others = events.sum(), (1 - events).sum()
    target = np.where(events > 0, (n_events + 1) / (n_events + 2), 1 / (n_others + 2))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ weights
        return (np.logaddexp(0, odds) - target * odds).sum(), (expit(odds) - target) @ design

    bounds = [(None, None), (LEAST_SLOPE, None)]
    intercept, slope = minimize(loss, [0.0, 1.0], jac=True, bounds=bounds, tol=1e-12).x
    return Link(
        float(intercept - slope * centre / spread),
        float(slope / spread),
        bool(slope <= LEAST_SLOPE),
    )
