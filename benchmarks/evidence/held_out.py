"""What the topics on cross-validation share: a fit's true performance, and a result against it."""

from collections.abc import Iterator, Mapping

import radstats as rs
from benchmarks.evidence.experiment import Estimated
from benchmarks.evidence.populations import HORIZON, Population, new_patients
from radstats.data.layout import Layout
from radstats.outcomes.metric import METRICS, Key, Values
from radstats.outcomes.metric_set import DEFAULT_THRESHOLDS, MetricSet
from radstats.result import Estimate
from radstats.tables.statistics import label_for

BINARY = "y ~ cols('x*')"
SURVIVAL = "Surv(time, status) ~ cols('x*')"
_SLOPE_TOLERANCE = 0.1
_prepared: dict[tuple[Population, str], rs.Sample] = {}


def times(population: Population) -> float | None:
    return HORIZON if population.survival else None


def truth(fit: rs.Fit, population: Population) -> Values:
    """Every statistic that has an interval, for the fit on many new patients."""
    sample = _new_sample(fit._layout, population)
    metrics = MetricSet.of(sample.outcome, times(population), fit.cutoffs, DEFAULT_THRESHOLDS)
    prediction = fit._predictor.predict(sample, metrics.risk_times)
    return metrics.with_intervals().values(sample.outcome, prediction)


def against(
    found: Mapping[Key, Estimate], true: Values, *, prespecified: bool
) -> Iterator[Estimated]:
    for key, each in found.items():
        limits, name = (each.estimate, each.lower, each.upper), name_of(key)
        if METRICS[key.statistic].chance is not None:
            yield Estimated(name, true[key], *limits, 0.01 if prespecified else 0.02)
        elif key.statistic.endswith("slope"):
            yield Estimated(name, true[key], *limits, _SLOPE_TOLERANCE, by_median=True)
        else:
            yield Estimated(name, true[key], *limits, by_median=key.statistic.endswith("ratio"))


def name_of(key: Key) -> str:
    label = str(label_for(key.statistic))
    return label if key.threshold is None else f"{label}, at {key.threshold:.0%}"


def _new_sample(layout: Layout, population: Population) -> rs.Sample:
    key = population, repr(layout)
    if key not in _prepared:
        # The settings run one after another, and some of their tables are large.
        for other in [other for other in _prepared if other[0] != population]:
            del _prepared[other]
        _prepared[key] = layout.prepare(new_patients(population)).sample
    return _prepared[key]
