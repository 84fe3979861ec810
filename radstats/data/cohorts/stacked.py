"""Named cohorts as one table, so that they can be described side by side."""

from collections.abc import Mapping

import pandas as pd

from radstats.data.classes import MOST_CLASSES
from radstats.data.columns import as_frame
from radstats.data.formula.parse import resolve_formula
from radstats.data.formula.variables import Variables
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
    resolved = resolve_formula(formula, next(iter(frames.values())), cluster=cluster)
    found = Variables.of(resolved)
    described = [*found.named, *found.features, *filter(None, [found.outcome])]
    for name, rows in frames.items():
        if lacking := [column for column in described if column not in rows]:
            raise DataError(
                f"The cohort {name!r} has no column {listed(lacking)}. Spell it as in the first "
                "cohort or, if it was not recorded, add it as a column of missing values."
            )
    # A column that one cohort never recorded takes its type from the others.
    recorded = [rows.dropna(axis=1, how="all") for rows in frames.values()]
    every = list(dict.fromkeys(name for rows in frames.values() for name in rows))
    data = pd.concat(recorded, ignore_index=True).reindex(columns=every)
    for name in described:
        columns = [rows[name] for rows in frames.values()]
        if categories := _categories(columns):
            data[name] = pd.Categorical(data[name], categories)
    counted = set(resolved.terms.levels)
    if found.outcome and data[found.outcome].nunique() <= MOST_CLASSES:
        counted.add(found.outcome)
    ids = find_patients(data, cluster).column
    if ids is None or (ids in data and data[ids].is_unique):
        cluster = False
    elif cluster is None:
        _refuse_shared_ids(frames, ids)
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
    right = " + ".join(f"C(`{name}`)" if name in counted else f"`{name}`" for name in described)
    return f"{left} ~ {right}", data, cluster, found.outcome if found.time else None


def _refuse_shared_ids(frames: Mapping[str, pd.DataFrame], ids: str) -> None:
    """Two centres may each count from 1, so only the user can say that they share patients."""
    own = pd.concat(rows[ids].dropna().drop_duplicates() for rows in frames.values() if ids in rows)
    if len(shared := own[own.duplicated()].unique()):
        raise DataError(
            f"The ids {listed(shared)} of {ids!r} are in several cohorts. If they are the same "
            f"people, say so with cluster={ids!r}. If not, put the cohort's name into the ids, or "
            "pass cluster=False if every row is a different patient."
        )


def _categories(columns: list[pd.Series]) -> list[object]:
    """If any cohort declares the column a category: every level, in the fullest declared order."""
    declared = [each.cat.categories for each in columns if each.dtype == "category"]
    if not declared:
        return []
    seen = (level for each in columns for level in each.dropna().unique())
    return list(dict.fromkeys([*max(declared, key=len), *seen]))
