"""Divide patients into a training and a test cohort, by centre or at random."""

import warnings
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from radstats.data.arrays import cluster_codes
from radstats.data.cohorts.flow import Flow
from radstats.data.columns import as_frame, check_levels, require_columns
from radstats.data.patients import ClusterChoice, find_patients, id_candidates
from radstats.errors import (
    DataError,
    OptionError,
    RadstatsWarning,
    check_choice,
    check_count,
    check_fraction,
    listed,
)
from radstats.result import Source
from radstats.stats.splits import DEFAULT_SEED, child_seed

# Under this key of ``attrs``, each cohort holds the fingerprints of both.
PARTS = "random_split"


class Cohorts(NamedTuple):
    """The rows of each cohort, with their labels and in their order."""

    train: pd.DataFrame
    test: pd.DataFrame


def split(
    data: pd.DataFrame,
    *,
    by: str | None = None,
    train: object = None,
    cluster: ClusterChoice | EllipsisType = ...,
    test: float = 0.3,
    stratify: str | Sequence[str] = (),
    seed: int = DEFAULT_SEED,
    flow: Flow | None = None,
) -> Cohorts:
    """Divide the patients by a column or at random. All rows of a patient stay together.

    Parameters
    ----------
    by, train
        A column, such as the centre, and its level or levels that form the training cohort. The
        others form the test cohort. Without them, the split is random.
    cluster
        The column that identifies the patient, or False if each row is a patient. A random
        split requires it unless a column is named as a patient id.
    test, stratify, seed
        For a random split: the share of patients to hold out, and columns, such as the outcome,
        whose mix both cohorts should share.
    flow
        Where to record the two cohorts.

    Returns
    -------
    Cohorts
        The rows of each cohort. ``evaluate`` and ``study`` call a random test cohort internal.

    See Also
    --------
    Flow, validate

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"patient": list("aabcdefghij"), "y": [1] * 6 + [0] * 5})
    >>> train, test = split(data, cluster="patient", test=0.4, stratify="y")
    >>> test.groupby("y").patient.nunique().tolist()
    [2, 2]
    """
    data = as_frame(data)
    if (by is None) != (train is None):
        raise OptionError("by= and train= go together, as in by='centre', train=['Leeds'].")
    if by is None and isinstance(cluster, EllipsisType) and not any(id_candidates(data)):
        raise OptionError(
            "split must know which rows belong to one patient. Name the id column, as in "
            "cluster='patient', or pass cluster=False if each row is a different patient."
        )
    check_fraction("test", test)
    check_count("seed", seed, least=0)
    found = find_patients(data, None if isinstance(cluster, EllipsisType) else cluster)
    for note in found.notes:
        warnings.warn(note, RadstatsWarning, stacklevel=2)
    patients = _patients(data, found.column)
    if by is None:
        held_out = _at_random(data, patients, test, stratify, seed)
    else:
        held_out = _outside(data, by, train)
        _refuse_shared(data, found.column, held_out, by)
    cohorts = Cohorts(data[~held_out].copy(), data[held_out].copy())
    if by is None:
        parts = [str(Source.of(part).fingerprint) for part in cohorts]
        for part in cohorts:
            part.attrs[PARTS] = parts
    if flow is not None:
        flow.branch(data, {"Training": cohorts.train, "Test": cohorts.test})
    return cohorts


def _outside(data: pd.DataFrame, by: str, train: Any) -> np.ndarray:
    """Which rows are of none of the training levels."""
    require_columns(data, [by])
    values = data[by]
    if values.isna().any():
        raise DataError(
            f"{by!r} is missing in rows {listed(data.index[values.isna()])}, so they belong to no "
            "cohort. Fill it in, or exclude the rows."
        )
    check_levels(values)
    levels = list(train) if pd.api.types.is_list_like(train) else [train]
    for level in levels or [None]:
        check_choice("train", level, values.drop_duplicates().tolist())
    held_out = ~values.isin(levels).to_numpy()
    if not held_out.any():
        raise OptionError(f"train= names every level of {by!r}. Leave one out, for the test.")
    return held_out


def _refuse_shared(data: pd.DataFrame, cluster: str | None, held_out: np.ndarray, by: str) -> None:
    if cluster is None:
        return
    ids = data[cluster]
    if len(shared := ids[held_out & ids.isin(ids[~held_out]).to_numpy()].unique()):
        raise DataError(
            f"The patients {listed(shared)} have rows in both cohorts of {by!r}. Keep each in one "
            f"or, if they are different people, put their {by!r} into their id."
        )


def _at_random(
    data: pd.DataFrame, patients: np.ndarray, test: float, stratify: str | Sequence[str], seed: int
) -> np.ndarray:
    n_patients = int(patients.max()) + 1
    n_test = round(test * n_patients)
    if not 0 < n_test < n_patients:
        raise DataError(f"test={test} of {n_patients} patients would leave one cohort empty.")
    rng = np.random.default_rng(child_seed(seed, "split"))
    mix = _mix_of_strata(data, [stratify] if isinstance(stratify, str) else stratify, patients)
    order = np.lexsort((rng.random(n_patients), *mix))
    # Evenly spaced picks from the sorted patients give each stratum its share, within one.
    picks = (rng.integers(n_patients) + np.arange(n_test) * n_patients) // n_test
    return np.isin(patients, order[picks])


def _patients(data: pd.DataFrame, cluster: str | None) -> np.ndarray:
    if cluster is None:
        return np.arange(len(data))
    require_columns(data, [cluster])
    ids = data[cluster]
    if ids.isna().any():
        raise DataError(
            f"The id {cluster!r} is missing in rows {listed(data.index[ids.isna()])}, so they "
            "could land on both sides of the split. Fill in those ids, or exclude the rows."
        )
    return cluster_codes(ids)


def _mix_of_strata(
    data: pd.DataFrame, names: Sequence[str], patients: np.ndarray
) -> list[np.ndarray]:
    """Sort keys that bring together the patients whose rows are in the same strata."""
    if not names:
        return []
    require_columns(data, names)
    for name in names:
        check_levels(data[name])
    strata = data.groupby([data[name] for name in names], dropna=False, observed=True).ngroup()
    return [strata.groupby(patients).agg(summary).to_numpy() for summary in ("mean", "min", "max")]
