"""Change in features between two visits."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from radstats.data.cohorts.flow import Flow
from radstats.data.cohorts.visits import (
    Names,
    VisitPair,
    as_names,
    in_days,
    lesion_codes,
    pair_long,
    pair_wide,
    pick_features,
    row_labels,
)
from radstats.data.columns import as_frame, number_matrix
from radstats.errors import DataError, OptionError, RadstatsWarning, check_choice, listed
from radstats.stats.round_off import differ_by_round_off, is_residue

DAYS_PER_YEAR = 365.25
_SUFFIXES = {
    "absolute": "_delta_abs",
    "relative": "_delta_rel",
    "log_ratio": "_delta_log",
    "rate": "_delta_rate",
}


def delta(
    data: pd.DataFrame,
    *,
    between: Sequence[object],
    id: Names | None = None,
    visit: str | None = None,
    suffixes: Mapping[Any, Names] | None = None,
    features: Names | None = None,
    change: Names = "absolute",
    days: str | None = None,
    volume: str | None = None,
    flow: Flow | None = None,
) -> pd.DataFrame:
    """One row per lesion: its later visit, and how its features changed since the earlier one.

    The names of the columns do not depend on the visits, so a model fitted on one pair applies
    to another (Alahmari et al. 2018). ``cols('*_delta_*')`` matches the changes.

    Parameters
    ----------
    between
        The earlier and the later visit.
    id, visit
        For a long table: the column or columns that identify a lesion, and that of the visit.
    suffixes
        For a wide table: each visit's suffix or suffixes, such as ``{"T0": "_T0", "T1": "_T1"}``.
        The columns of visits outside ``between`` are left out.
    features
        Names or globs, without suffixes. By default, the columns that ``radiomics()`` matches.
    change
        One or more of "absolute" (later − earlier), "relative" (that, over the earlier value's
        magnitude), "log_ratio" and "rate" (absolute change per year). An undefined change is
        missing, and stated.
    days
        The column with each scan's date, or its time in days. Rates need it.
    volume
        The column of volumes, to add ``doubling_time`` (days) and ``doubling_rate`` (doublings
        per year) under exponential growth. Model the rate: the time has no value without growth.
    flow
        Excludes and records the lesions that lack a visit. Without it they stay, with missing
        changes, and a warning counts them.

    Returns
    -------
    pandas.DataFrame
        The later visit's columns, then one for each feature and kind of change.

    See Also
    --------
    time_sensitivity

    References
    ----------
    Alahmari SS, Cherezov D, Goldgof DB, Hall LO, Gillies RJ, Schabath MB. Delta radiomics improves
    pulmonary nodule malignancy prediction in lung cancer screening. IEEE Access 2018;6:77796–77806.

    Examples
    --------
    >>> scans = pd.DataFrame({"lesion": [7, 7], "year": [0, 1], "mass": [8.0, 10.0]})
    >>> delta(scans, id="lesion", visit="year", between=(0, 1), features="mass", change="relative")
       lesion  year  mass  mass_delta_rel
    0       7     1  10.0            0.25
    """
    data = as_frame(data)
    kinds, ids = as_names(change), as_names(id)
    _check_options(between, kinds, days, volume)
    wanted = [features, *as_names(days), *as_names(volume)]
    if suffixes is None and ids and visit is not None:
        pair = pair_long(data, between, ids, visit, wanted)
    elif isinstance(suffixes, Mapping) and visit is None:
        if ids:
            lesion_codes(data, ids)
        pair = pair_wide(data, between, suffixes, wanted)
    else:
        raise OptionError(
            "For a table with a row per scan give id= and visit=. For one with a row per lesion "
            "give suffixes=, such as {'T0': '_T0', 'T1': '_T1'}, and no visit=."
        )
    labels = row_labels(pair.later, ids)
    names = pick_features([name for name in pair.measured if name != days], features)
    earlier, later = (_numbers(rows, names, labels) for rows in (pair.earlier, pair.later))
    years = _years(pair, days, labels)
    added = [_changed(kind, earlier, later, years).add_suffix(_SUFFIXES[kind]) for kind in kinds]
    notes = [
        note
        for kind, changes in zip(kinds, added, strict=True)
        for note in _undefined(kind, changes, earlier.notna() & later.notna())
    ]
    absent = [values.isna().all(axis=1).to_numpy() for values in (earlier, later)]
    lacking = absent[0] | absent[1]
    if lacking.all():
        raise DataError(f"No lesion has both visits {listed(between)}. Check the ids and between=.")
    if volume is not None:
        start, end = (_numbers(rows, [volume], labels) for rows in (pair.earlier, pair.later))
        added.append(_doubling(start, end, years))
        notes += _undefined("doubling", added[-1], ~lacking[:, None])
    table = _beside(pair.later, added)
    table.attrs = dict(data.attrs)

    if flow is not None:
        reason = f"No scan at {between[0]} or at {between[1]}"
        complete = data[~lacking[pair.lesion_of_row]]
        table = table[~lacking]
        flow.record(data, complete, reason)
        if suffixes is None:
            flow.reshape(complete, table, "Scans paired", were="scans")
    elif lacking.any():
        counts = ", ".join(f"{v}: {gap.sum()}" for v, gap in zip(between, absent, strict=True))
        notes.append(
            f"{lacking.sum()} of {len(table)} lesions lack a visit ({counts}), so their changes "
            f"are missing: {listed(labels[lacking])}. To exclude and record them, pass flow=."
        )
    for note in notes:
        if flow is None:
            warnings.warn(note, RadstatsWarning, stacklevel=2)
        else:
            flow.note(note)
    return table


def relative_change(earlier: pd.DataFrame, later: pd.DataFrame) -> pd.DataFrame:
    """Change as a fraction of the earlier magnitude, so that a rise from −600 HU is positive."""
    earlier, later = _without_round_off(earlier, later)
    return (later - earlier) / earlier.abs().where(earlier != 0)


def source_feature(name: str) -> str:
    """The feature whose change ``delta`` gives this name; any other name is its own source."""
    return next((name.removesuffix(end) for end in _SUFFIXES.values() if name.endswith(end)), name)


def _check_options(between: Any, kinds: list[str], days: str | None, volume: str | None) -> None:
    if not isinstance(between, tuple | list) or len(between) != 2 or between[0] == between[1]:
        raise OptionError(
            f"between={between!r} must be two different visits, the earlier first, "
            "such as ('T0', 'T1')."
        )
    for kind in kinds:
        check_choice("change", kind, _SUFFIXES)
    if days is None and ("rate" in kinds or volume is not None):
        raise OptionError(
            "Rates and doubling times need days=, the column with each scan's date or day."
        )


def _numbers(rows: pd.DataFrame, names: list[str], labels: pd.Index) -> pd.DataFrame:
    return pd.DataFrame(number_matrix(rows.set_axis(labels), names), columns=names)


def _years(pair: VisitPair, days: str | None, labels: pd.Index) -> np.ndarray | None:
    if days is None:
        return None
    start, end = (in_days(rows[days].set_axis(labels)) for rows in (pair.earlier, pair.later))
    if (end <= start).any():
        raise DataError(
            f"By {days!r}, the second visit is not after the first for "
            f"{listed(labels[end <= start])}. Correct the dates, or the order of between=."
        )
    return (end - start) / DAYS_PER_YEAR


def _without_round_off(
    earlier: pd.DataFrame, later: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Round-off is no change, and what it leaves of 0 is no base for a ratio."""
    a, b = earlier.to_numpy(), later.to_numpy()
    later = later.mask(differ_by_round_off(a, b), earlier)
    return earlier.mask(is_residue(a, b), 0), later.mask(is_residue(b, a), 0)


def _changed(
    kind: str, earlier: pd.DataFrame, later: pd.DataFrame, years: np.ndarray | None
) -> pd.DataFrame:
    if kind == "relative":
        return relative_change(earlier, later)
    earlier, later = _without_round_off(earlier, later)
    if kind == "log_ratio":
        return np.log(later.where(later > 0) / earlier.where(earlier > 0))
    return (later - earlier).div(years if kind == "rate" else 1, axis=0)


def _doubling(earlier: pd.DataFrame, later: pd.DataFrame, years: np.ndarray | None) -> pd.DataFrame:
    rate = _changed("log_ratio", earlier, later, years).iloc[:, 0] / np.log(2) / years
    time = DAYS_PER_YEAR / rate.where(rate != 0)
    return pd.DataFrame({"doubling_time": time, "doubling_rate": rate})


def _undefined(kind: str, changes: pd.DataFrame, measured: pd.DataFrame | np.ndarray) -> list[str]:
    """A note on the changes that are missing although both visits were measured."""
    counts = (changes.isna() & np.asarray(measured)).sum()
    if not counts.any():
        return []
    cause = {
        "relative": "the earlier value is 0",
        "log_ratio": "a value is 0 or negative",
        "rate": "a scan has no time",
        "doubling": "the volume is unchanged, or a volume or time is missing or not positive",
    }[kind]
    return [
        f"Changes are missing where {cause}: {counts.sum()} in {listed(counts.index[counts > 0])}."
    ]


def _beside(later: pd.DataFrame, added: list[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat([later, *(part.set_axis(later.index) for part in added)], axis=1)
    if table.columns.has_duplicates:
        raise DataError(
            f"The columns {listed(table.columns[table.columns.duplicated()])} would appear twice. "
            "Start from the table without changes, and list each kind of change once."
        )
    return table
