"""The estimates behind ``time_auc``: AUCs, rates and ROC curves by each of its methods."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from radstats.inference.survival.cohort import Cohort
from radstats.runner.checkpoint import Checkpoint, Folder
from radstats.runner.parallel import run
from radstats.stats.round_off import latest_tie
from radstats.stats.splits import bootstrap_split, child_seed
from radstats.stats.survival.accuracy import RATES, rate_at, rate_weights
from radstats.stats.survival.discrimination import (
    RocPoints,
    linearised_auc,
    roc_points,
    weighted_auc,
)
from radstats.stats.survival.heagerty import km_case_weights, nne_case_weights
from radstats.stats.survival.uncertainty import Uncertain

MOST_FAILURES = 0.1

# A statistic, a marker and a horizon.
Key = tuple[str, str, float]


@dataclass(frozen=True, eq=False)
class Curves:
    """What to estimate. A ``cutoff`` comes with a single marker.

    ``at_horizon`` holds, by marker and horizon, any values that stand in for the marker there.
    """

    cohort: Cohort
    horizons: tuple[float, ...]
    method: str = "ipcw"
    span: float = np.nan
    cutoff: float | None = None
    at_horizon: Mapping[tuple[str, float], np.ndarray] = field(default_factory=dict)

    def score(self, marker: str, horizon: float) -> np.ndarray:
        return self.at_horizon.get((marker, horizon), self.cohort.markers[marker])

    def keys(self) -> list[Key]:
        first = next(iter(self.cohort.markers))
        rates = RATES if self.cutoff is not None else ()
        return [
            *(("auc", name, t) for name in self.cohort.markers for t in self.horizons),
            *((rate, first, t) for rate in rates for t in self.horizons),
        ]

    def roc(self, marker: str, horizon: float) -> RocPoints:
        score = self.score(marker, horizon)
        return roc_points(*self._weights(marker, horizon, np.arange(len(score))), score)

    def by_influence(self) -> dict[Key, Uncertain]:
        cohort = self.cohort
        ats = {t: cohort.outcome.at(t) for t in self.horizons}
        estimates = {}
        for statistic, marker, t in self.keys():
            score = self.score(marker, t)
            if statistic == "auc":
                estimate = linearised_auc(ats[t], score)
            else:
                estimate = rate_at(ats[t], statistic, score >= self.cutoff)
            estimates[statistic, marker, t] = Uncertain.of(
                estimate, cohort.clusters, cohort.patient_counts(t)
            )
        return estimates

    def by_bootstrap(
        self, n_resamples: int, seed: int, n_jobs: int | None, checkpoint: Folder | None
    ) -> tuple[dict[Key, Uncertain], dict[Key, int]]:
        """The estimates, and for each the resamples that left it undefined."""
        values = self.values(np.arange(len(self.cohort.time)))
        seeds = [child_seed(seed, "time_auc", index) for index in range(n_resamples)]
        kept = Checkpoint.at(checkpoint)
        draws = np.array(
            run(_resampled, self, seeds, n_jobs=n_jobs, progress="AUC(t)", checkpoint=kept)
        )
        estimates, failures = {}, {}
        for key, value, column in zip(self.keys(), values, draws.T, strict=True):
            usable = ~np.isnan(column)
            failures[key] = int((~usable).sum())
            deviations = np.full(n_resamples, np.nan)
            if failures[key] <= MOST_FAILURES * n_resamples:
                centred = np.where(usable, column - column[usable].mean(), 0)
                deviations = centred / np.sqrt(usable.sum() - 1)
            estimates[key] = Uncertain(value, deviations, *self.cohort.patient_counts(key[2]))
        return estimates, failures

    def values(self, rows: np.ndarray) -> list[float]:
        """The estimate for each of ``keys``, on these rows."""
        weights, values = {}, []
        for statistic, marker, t in self.keys():
            if (marker, t) not in weights:
                weights[marker, t] = self._weights(marker, t, rows)
            cases, controls = weights[marker, t]
            score = self.score(marker, t)[rows]
            if statistic == "auc":
                values.append(weighted_auc(cases, controls, score))
                continue
            hits, among = rate_weights(statistic, cases, controls, score >= self.cutoff)
            values.append(float(hits.sum() / among.sum()) if among.sum() > 0 else np.nan)
        return values

    def _weights(
        self, marker: str, horizon: float, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        time, events = self.cohort.time[rows], self.cohort.events[rows]
        score = self.score(marker, horizon)[rows]
        if self.method == "ipcw":
            at = self.cohort.outcome.take(rows).at(horizon)
            return at.cases, at.controls
        if time.max() <= latest_tie(horizon):
            return np.zeros(len(rows)), np.zeros(len(rows))
        if self.method == "km":
            cases = km_case_weights(time, events, score, horizon)
        else:
            cases = nne_case_weights(time, events, score, horizon, self.span)
        return cases, 1 - cases


def _resampled(curves: Curves, seed: int) -> list[float]:
    return curves.values(bootstrap_split(curves.cohort.clusters, np.random.default_rng(seed)).train)
