"""Divide patients at random into a training and a test cohort."""

import warnings
from collections.abc import Sequence
from types import EllipsisType
from typing import NamedTuple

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
    cluster: ClusterChoice | EllipsisType = ...,
    test: float = 0.3,
    stratify: str | Sequence[str] = (),
    seed: int = DEFAULT_SEED,
    flow: Flow | None = None,
) -> Cohorts:
    """Divide the patients at random, so that all rows of a patient stay together.

    Parameters
    ----------
    cluster
        The column that identifies the patient, or False if each row is a patient. It is
        required unless a column is named as a patient id.
    test
        The share of patients to hold out.
    stratify
        Columns, such as the outcome, whose mix both cohorts should share.
    flow
        Where to record the two cohorts.

    Returns
    -------
    Cohorts
        The rows of each cohort. ``evaluate`` and ``study`` call a test on one of them internal.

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
    if isinstance(cluster, EllipsisType) and not any(id_candidates(data)):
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
    n_patients = int(patients.max()) + 1
    n_test = round(test * n_patients)
    if not 0 < n_test < n_patients:
        raise DataError(f"test={test} of {n_patients} patients would leave one cohort empty.")
    rng = np.random.default_rng(child_seed(seed, "split"))
    mix = _mix_of_strata(data, [stratify] if isinstance(stratify, str) else stratify, patients)
    order = np.lexsort((rng.random(n_patients), *mix))
    # Evenly spaced picks from the sorted patients give each stratum its share, within one.
    picks = (rng.integers(n_patients) + np.arange(n_test) * n_patients) // n_test
    held_out = np.isin(patients, order[picks])
    cohorts = Cohorts(data[~held_out].copy(), data[held_out].copy())
    parts = [str(Source.of(part).fingerprint) for part in cohorts]
    for part in cohorts:
        part.attrs[PARTS] = parts
    if flow is not None:
        flow.branch(data, {"Training": cohorts.train, "Test": cohorts.test})
    return cohorts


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
