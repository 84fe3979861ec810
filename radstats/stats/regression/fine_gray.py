"""Fine and Gray's (1999) regression: Cox's likelihood, on the risk sets of a subdistribution."""

from dataclasses import dataclass

import numpy as np

from radstats.notes import Note, Sentence
from radstats.stats.clusters import cluster_sums, has_repeats
from radstats.stats.regression.cox import Likelihood, RiskSets
from radstats.stats.regression.cox_tests import CoxRegression
from radstats.stats.survival.kaplan_meier import RiskTable

_LIKELIHOODS = Sentence(
    "fine_gray_likelihoods",
    "Log pseudo-likelihood: null {null:.2f}, fitted {fitted:.2f} on {df:d} df.",
)


class SubdistributionSets(RiskSets):
    """A row stays at risk after its competing event, weighted by its chance of being uncensored.

    At an event's time t, a row that competed at T < t weighs G(t−) / G(T−).
    """

    def __init__(self, time: np.ndarray, events: np.ndarray, competing: np.ndarray) -> None:
        super().__init__(time, events, np.zeros(len(time)))
        self._ended = (events + competing)[self.order]
        self._table = RiskTable.of(self.time, self._ended)
        uncensored = self._table.uncensored()[self._table.slot, None]
        self._of_rows = competing[self.order, None] / uncensored
        self._of_events = uncensored[self.events]
        self._earlier_rows = np.searchsorted(-self.time, -self.time[self.events], side="right")
        self._later_events = np.searchsorted(-self.time[self.events], -self.time, side="left")

    def take(self, rows: np.ndarray) -> "SubdistributionSets":
        events = np.bincount(self.events, minlength=len(self.time))
        return SubdistributionSets(self.time[rows], events[rows], (self._ended - events)[rows])

    def sums(self, by_row: np.ndarray) -> np.ndarray:
        return super().sums(by_row) + self._competed_sums(by_row)

    def spread(self, by_event: np.ndarray) -> np.ndarray:
        return super().spread(by_event) + self._competed_spread(by_event)

    def censoring_residuals(self, x: np.ndarray, beta: np.ndarray) -> np.ndarray:
        """How each row moves the likelihood's gradient through the estimate of G."""
        linear = x @ beta
        risks = np.exp(linear - linear.max())[:, None]
        totals = self.sums(risks)
        means = self.sums(risks * x) / totals
        # The derivatives by each row's log of 1/G(T−). It is the numerator of the weights of a
        # row that competed, and the denominator of those at an event.
        by_weight = risks * (
            self._competed_spread(means / totals) - x * self._competed_spread(1 / totals)
        )
        by_weight[self.events] += (
            self._competed_sums(risks * x) - means * self._competed_sums(risks)
        ) / totals
        residuals = np.empty(x.shape)
        for j, column in enumerate(by_weight.T):
            residuals[:, j] = self._table.censoring_influence(self._ended, column, self._table.slot)
        return residuals

    def _competed_sums(self, by_row: np.ndarray) -> np.ndarray:
        running = _running_sums((self._of_rows * by_row)[::-1])[::-1]
        return self._of_events * running[self._earlier_rows]

    def _competed_spread(self, by_event: np.ndarray) -> np.ndarray:
        return self._of_rows * _running_sums(self._of_events * by_event)[self._later_events]


@dataclass(frozen=True, eq=False)
class FineGrayRegression(CoxRegression):
    """Its sandwich includes the estimation of censoring. Give it ``clusters``, if only of rows."""

    def covariance(self, clusters: np.ndarray | None) -> np.ndarray:
        if clusters is None or has_repeats(clusters):
            return super().covariance(clusters)
        full, at = super().covariance(None), self.fit.at
        assert isinstance(at.sets, SubdistributionSets)
        residuals = at.score_residuals() + at.sets.censoring_residuals(at.x, at.beta)
        totals = cluster_sums(residuals, clusters[at.sets.order])
        influence = totals @ np.linalg.inv(at.information) / self.fit.scale
        full[np.ix_(self.fit.estimable, self.fit.estimable)] = influence.T @ influence
        return full

    def goodness_of_fit(self) -> Note:
        at, df = self.fit.at, len(self.fit.at.beta)
        null = Likelihood(at.sets, at.x, np.zeros(df)).value()
        return _LIKELIHOODS(null=null, fitted=at.value(), df=df)


def null_scores(sets: SubdistributionSets, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column's score test alone: each row's part in the score, and its variance."""
    at = Likelihood(sets, x[sets.order], np.zeros(x.shape[1]))
    scores = np.empty(x.shape)
    scores[sets.order] = at.score_residuals()
    squares = sets.sums(at.x**2) / sets.sums(np.ones((len(x), 1)))
    return scores, (squares - at.means**2).sum(axis=0)


def _running_sums(values: np.ndarray) -> np.ndarray:
    """The sums of the first 0, 1, 2... rows."""
    return np.concatenate([np.zeros((1, values.shape[1])), values.cumsum(axis=0)])
