"""Who a model was developed on, in aggregates that a saved fit may carry."""

from dataclasses import dataclass

import numpy as np

from radstats.data.formula.terms import level_codes
from radstats.data.layout import Layout
from radstats.data.outcome import Outcome, Survival
from radstats.data.sample import Sample
from radstats.stats.columns import means_and_sds, n_present
from radstats.stats.round_off import latest_tie
from radstats.stats.survival.aalen_johansen import Incidence


@dataclass(frozen=True)
class Moments:
    """A predictor's mean and SD over the ``n`` rows that have it; for a ``level``, its share."""

    name: str
    level: str | None
    n: int
    mean: float
    sd: float

    def errors_from(self, other: "Moments", rows_each: float) -> float:
        """How many standard errors part two means, if a patient's ``rows_each`` count as one."""
        if min(self.n, other.n) < 2 or self.mean == other.mean:
            return 0.0
        variance = np.average([self.sd**2, other.sd**2], weights=[self.n, other.n])
        se = np.sqrt(variance * rows_each * (1 / self.n + 1 / other.n))
        return float(abs(self.mean - other.mean) / se) if se else np.inf


@dataclass(frozen=True, eq=False)
class ObservedRisk:
    """A cohort's risk and its variance from each event time on, until the ``last`` time seen.

    ``median_follow_up`` is that of the reverse Kaplan–Meier curve, if it falls so far.
    """

    times: np.ndarray
    risk: np.ndarray
    variance: np.ndarray
    last: float
    median_follow_up: float

    @classmethod
    def of(cls, outcome: Outcome) -> "ObservedRisk | None":
        """None for an outcome with no time."""
        if not isinstance(outcome, Survival):
            return None
        curve = Incidence.of(outcome.time, outcome.events, outcome.competing)
        times, rises = curve.table.times, np.diff(curve.risk, prepend=0) > 0
        half_lost = times[curve.table.uncensored()[1:] <= 0.5 + 1e-12]
        median = float(half_lost[0]) if len(half_lost) else np.nan
        return cls(times[rises], curve.risk[rises], curve.variance[rises], float(times[-1]), median)

    def at(self, time: float) -> tuple[float, float]:
        """The risk by then and its variance; missing beyond follow-up."""
        if time > latest_tie(self.last):
            return np.nan, np.nan
        step = np.searchsorted(self.times, latest_tie(time), side="right")
        return float(np.r_[0, self.risk][step]), float(np.r_[0, self.variance][step])


def case_mix(layout: Layout, sample: Sample) -> tuple[Moments, ...]:
    """The layout's predictors as they were measured, before any step."""
    block = sample.keep(layout.block)
    labels: list[tuple[str, str | None]] = []
    columns = []
    for name in layout.named:
        values = sample.named[name]
        if name not in layout.levels:
            labels.append((name, None))
            columns.append(values)
            continue
        levels = layout.levels[name]
        for level, code in zip(levels, level_codes(levels), strict=True):
            labels.append((name, str(level)))
            columns.append(np.where(np.isnan(values), np.nan, values == code))
    labels += [(name, None) for name in block.names]
    stacked = np.vstack([*columns, block.block.T])
    # A lone value has no mean there, which would be that patient's value.
    summaries = zip(
        labels, n_present(stacked).tolist(), *means_and_sds(stacked).tolist(), strict=True
    )
    return tuple(Moments(name, level, n, mean, sd) for (name, level), n, mean, sd in summaries)
