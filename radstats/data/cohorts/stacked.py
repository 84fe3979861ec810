"""Named cohorts as one table, so that they can be described side by side."""

from collections.abc import Mapping

import pandas as pd

from radstats.data.columns import as_frame
from radstats.data.formula.variables import variables
from radstats.data.patients import ClusterChoice, find_patients
from radstats.errors import DataError, listed
from radstats.result import SIMULATED_COLUMN, is_simulated


def are_cohorts(data: object) -> bool:
    """Whether this is frames by name, and no single table given as a dict of columns."""
    values = list(data.values()) if isinstance(data, Mapping) else []
    return bool(values) and all(hasattr(each, "columns") for each in values)


def stacked(
    formula: str, cohorts: Mapping[str, pd.DataFrame], cluster: ClusterChoice
) -> tuple[str, pd.DataFrame, ClusterChoice, str | None]:
    """The formula, table and ids that describe a model's columns by cohort; and any status."""
    frames = {str(name): as_frame(rows) for name, rows in cohorts.items()}
    first = next(iter(frames.values()))
    found = variables(formula, first, cluster=cluster)
    described = [*found.named, *found.features, *filter(None, [found.outcome])]
    for name, rows in frames.items():
        if lacking := [column for column in described if column not in rows]:
            raise DataError(
                f"The cohort {name!r} has no column {listed(lacking)}. Spell it as in the first "
                "cohort or, if it was not recorded, add it as a column of missing values."
            )
    data = pd.concat(frames.values(), ignore_index=True)
    ids = find_patients(data, cluster).column
    if ids is None or (ids in data and data[ids].is_unique):
        cluster = False
    group = "cohort"
    while group in data:
        group += "_"
    names = [name for name, rows in frames.items() for _ in range(len(rows))]
    data = pd.concat([data, pd.Series(pd.Categorical(names, list(frames)), name=group)], axis=1)
    labels = {k: v for rows in frames.values() for k, v in rows.attrs.get("labels", {}).items()}
    data.attrs = {
        "labels": labels | {group: "Cohort"},
        SIMULATED_COLUMN: is_simulated(*frames.values()),
    }
    left = group if len(frames) > 1 else ""
    right = " + ".join(f"`{name}`" for name in described)
    return f"{left} ~ {right}", data, cluster, found.outcome if found.time else None
