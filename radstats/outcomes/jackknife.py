"""The interval of any metric on fixed predictions, where its kind of outcome has no other."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from radstats.notes import Sentence
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.metric import Metric, Scored
from radstats.stats import wald

METHODS = Sentence(
    "jackknife_interval", "The interval of {statistic} came from a jackknife of patients."
)
# More patients than this are left out in groups.
_MOST_GROUPS = 200


def jackknife_deviations(left_out: np.ndarray) -> np.ndarray:
    """From the value without each group, its part in the error: the variance is their squares."""
    known = left_out[~np.isnan(left_out)]
    centre = known.mean() if len(known) else np.nan
    return (centre - left_out) * np.sqrt(1 - 1 / len(left_out))


def jackknife_rows(
    metric: Metric, models: Mapping[str, Scored], clusters: np.ndarray | None, level: float
) -> list[TidyRow]:
    """Each model's estimate where it is defined, and each pair's difference."""
    values = {name: metric.value(at) for name, at in models.items()}
    values = {name: value for name, value in values.items() if not np.isnan(value)}
    if not values:
        return []
    first = next(iter(models.values()))
    keys = first.key(metric.name).row()
    patients = np.arange(len(first.score)) if clusters is None else clusters
    groups = np.unique(patients, return_inverse=True)[1] % _MOST_GROUPS
    df = int(groups.max())
    if metric.interval is None or not df:
        return [keys | {"model": name, "estimate": value} for name, value in values.items()]

    deviations = {}
    for name in values:
        left_out = np.array([metric.value(models[name].take(groups != k)) for k in range(df + 1)])
        deviations[name] = jackknife_deviations(left_out)
    rows = []
    for name, value in values.items():
        se = float(np.linalg.norm(deviations[name]))
        limits = wald.scaled_limits(value, wald.quantile(level, df) * se, metric.interval)
        lower, upper = np.clip(limits, *metric.statistic.range) if se else (np.nan, np.nan)
        rows.append(keys | {"model": name, "estimate": value, "se": se})
        rows[-1] |= {"lower": lower, "upper": upper}
    differences = [
        keys
        | wald.pair_keys(metric.name, a, b)
        | wald.wald_test(
            values[a] - values[b], float(np.linalg.norm(deviations[a] - deviations[b])), level, df
        )
        for a, b in combinations(values, 2)
        if metric.compared
    ]
    return rows + wald.with_adjusted(differences, "holm")
