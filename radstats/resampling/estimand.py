"""What is estimated from the refits, and the form of an estimate that combines them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from radstats.data.outcome import Outcome
from radstats.outcomes.metric import Key, Target, Values
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.prediction import Prediction
from radstats.resampling.replay import Refit


class Corrected(NamedTuple):
    """``mc_error`` is the standard error due to having only so many resamples."""

    estimate: float = np.nan
    se: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    mc_error: float = np.nan


@dataclass(frozen=True, eq=False)
class Estimand:
    """These metrics, on the rows of a subgroup, with a variable left out."""

    metrics: MetricSet
    outcome: Outcome
    included: np.ndarray
    without: str | None = None

    def rows(self, rows: np.ndarray | None = None) -> np.ndarray:
        """Those of ``rows``, or of all rows, that are included."""
        return np.flatnonzero(self.included) if rows is None else rows[self.included[rows]]

    def ranked_together(self) -> list[np.ndarray]:
        """Masks of the rows that are compared with each other."""
        return [self.included]

    def prediction(self, refit: Refit) -> Prediction:
        return refit.prediction if self.without is None else refit.without[self.without]

    def values(
        self, of: Prediction, rows: np.ndarray | None = None, metrics: MetricSet | None = None
    ) -> Values:
        """The performance on those of ``rows`` that are included; by all metrics, or some."""
        rows, metrics = self.rows(rows), metrics or self.metrics
        if not (len(rows) and metrics.metrics):
            return {}
        return metrics.values(self.outcome.take(rows), of.take(rows))

    def of_refit(self, refit: Refit, rows: np.ndarray | None = None) -> Values:
        return self.values(self.prediction(refit), rows)

    def null_values(self, refit: Refit) -> Values:
        rows = self.rows()
        if not len(rows):
            return {}
        return self.metrics.null_values(self.outcome.take(rows), self.prediction(refit).take(rows))

    def counts(self, key: Key) -> dict[str, int]:
        target = Target(key.time, key.level)
        return self.metrics.kind.counts(self.outcome.take(self.rows()), target)

    def bounded(
        self, found: Mapping[Key, Corrected], refits: Sequence[Refit], level: float
    ) -> dict[Key, Corrected]:
        """Keep the numbers possible, and each interval as wide as the counts alone demand."""
        estimates = {
            key: float(np.clip(value.estimate, *self.metrics[key.statistic].statistic.range))
            for key, value in found.items()
            if not np.isnan(value.estimate)
        }
        bounded = dict.fromkeys(found, Corrected())
        if not estimates:
            return bounded
        rows = self.rows()
        held_out = self._held_out_once(refits).take(rows)
        narrowest = self.metrics.narrowest(self.outcome.take(rows), held_out, estimates, level)
        for key, estimate in estimates.items():
            metric, value = self.metrics[key.statistic], found[key]
            if metric.interval is None:
                bounded[key] = Corrected(estimate, mc_error=value.mc_error)
                continue
            least, most = narrowest.get(key, (estimate, estimate))
            lower, upper = np.clip([value.lower, value.upper], *metric.statistic.range)
            if not (metric.per_fold and upper - lower >= most - least):
                limits = np.minimum(lower, least), np.maximum(upper, most)
                lower, upper = np.clip(limits, *metric.statistic.range)
            bounded[key] = value._replace(estimate=estimate, lower=lower, upper=upper)
        return bounded

    def _held_out_once(self, refits: Sequence[Refit]) -> Prediction:
        """Each row's prediction by the first refit that held it out, or else by the very first."""
        n_rows = len(self.included)
        parts, position = [self.prediction(refits[0])], np.arange(n_rows)
        filled = n_rows
        for refit in refits:
            new = refit.split.test[position[refit.split.test] < n_rows]
            if len(new):
                parts.append(self.prediction(refit).take(new))
                position[new] = filled + np.arange(len(new))
                filled += len(new)
        return Prediction.joined(parts).take(position)


def by_statistic(measured: Iterable[Values]) -> dict[Key, np.ndarray]:
    """One array per statistic, missing wherever it was not measured."""
    every = list(measured)
    keys = dict.fromkeys(key for values in every for key in values)
    arrays = {key: np.array([values.get(key, np.nan) for values in every]) for key in keys}
    return defaultdict(lambda: np.full(len(every), np.nan), arrays)


def known(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def known_mean(values: np.ndarray) -> float:
    values = known(values)
    return float(values.mean()) if len(values) else np.nan


def standard_error(values: np.ndarray) -> float:
    values = known(values)
    return float(values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else np.nan
