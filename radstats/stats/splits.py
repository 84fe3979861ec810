"""Resampling plans. Each draws whole patients, so no patient is on both sides of a split.

``clusters`` holds one integer per row; rows of a patient, and bootstrap copies, share theirs.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from radstats.errors import FitError
from radstats.notes import Sentence

DEFAULT_SEED = 1
EVENTS_PER_FOLD = 5
_FOLDS_TOO_FEW = Sentence(
    "folds_too_few", "Cross-validation needs at least two patients with the event and two without."
)


@dataclass(frozen=True, eq=False)
class Split:
    """Positions of the training rows (repeated, in a bootstrap) and of the held-out rows."""

    train: np.ndarray
    test: np.ndarray


def child_seed(seed: int, *path: int | str) -> int:
    """A seed of its own for one part of the work, whatever order the parts run in."""
    key = [zlib.crc32(part.encode()) if isinstance(part, str) else part for part in path]
    return int(np.random.SeedSequence(seed, spawn_key=key).generate_state(1)[0])


def patient_codes(clusters: np.ndarray) -> tuple[np.ndarray, int]:
    """Number the patients from 0, in sorted order, and count them."""
    patients, codes = np.unique(clusters, return_inverse=True)
    return codes, len(patients)


def fold_count(
    clusters: np.ndarray, strata: np.ndarray, wanted: int, per_fold: int = EVENTS_PER_FOLD
) -> int:
    """Fewer folds than ``wanted`` where one would hold under ``per_fold`` patients of a stratum."""
    rarest = min(len(np.unique(clusters[strata == level])) for level in np.unique(strata))
    if rarest < 2:
        raise FitError(_FOLDS_TOO_FEW())
    return max(2, min(wanted, rarest // per_fold))


def assign_folds(
    clusters: np.ndarray, strata: np.ndarray, n_folds: int, rng: np.random.Generator
) -> np.ndarray:
    """The fold of each row: patients are shuffled, then dealt out by their first and last stratum.

    A finer balance, such as on their numbers of rows, would deal much the same folds every time.
    """
    codes, n_patients = patient_codes(clusters)
    first, last = np.full(n_patients, np.inf), np.full(n_patients, -np.inf)
    np.minimum.at(first, codes, strata.astype(float))
    np.maximum.at(last, codes, strata.astype(float))
    order = np.lexsort((rng.random(n_patients), last, first))
    fold_of_patient = np.empty(n_patients, dtype=np.int64)
    fold_of_patient[order] = np.arange(n_patients) % n_folds
    return fold_of_patient[codes]


def fold_splits(
    clusters: np.ndarray, strata: np.ndarray, n_folds: int, rng: np.random.Generator
) -> list[Split]:
    """One round of grouped, stratified cross-validation."""
    folds = assign_folds(clusters, strata, n_folds, rng)
    return [Split(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(n_folds)]


def bootstrap_counts(
    clusters: np.ndarray, n_resamples: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """How often each row is drawn, for each bootstrap of patients."""
    codes, n_patients = patient_codes(clusters)
    for _ in range(n_resamples):
        drawn = rng.integers(n_patients, size=n_patients)
        yield np.bincount(drawn, minlength=n_patients)[codes]


def bootstrap_split(clusters: np.ndarray, rng: np.random.Generator) -> Split:
    """One bootstrap of patients, with the out-of-bag rows held out."""
    return bootstrap_splits(clusters, 1, rng)[0]


def bootstrap_splits(
    clusters: np.ndarray, n_resamples: int, rng: np.random.Generator
) -> list[Split]:
    rows = np.arange(len(clusters))
    drawn = bootstrap_counts(clusters, n_resamples, rng)
    return [Split(rows.repeat(counts), np.flatnonzero(counts == 0)) for counts in drawn]
