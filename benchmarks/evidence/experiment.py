"""What a simulated study reports, and the loop that repeats it."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import joblib
import numpy as np
import pandas as pd

import radstats as rs
from radstats.runner.parallel import one_blas_thread


class Estimated(NamedTuple):
    """One study's estimate of a statistic, with its 95% interval if it has one.

    ``tolerance`` is the bias that is allowed: in the mean or, ``by_median``, in the median.
    """

    statistic: str
    truth: float
    estimate: float
    lower: float = np.nan
    upper: float = np.nan
    tolerance: float = np.nan
    by_median: bool = False


class Tested(NamedTuple):
    """Whether a test rejected at 5%, or a question was raised, where its ``null`` holds or not."""

    statistic: str
    null: bool
    rejected: bool


@dataclass(frozen=True)
class Experiment:
    """``study`` draws its data, calls ``verb`` with one job, and yields what it found.

    The manual's table has a line for each verb and statistic, so spell them alike in all settings,
    in the reader's words: "AUC", "Calibration slope", "Difference in AUC".
    """

    verb: str
    setting: str
    n_studies: int
    study: Callable[[np.random.Generator], Iterable[Estimated | Tested]]


def simulate(
    experiment: Experiment, *, seed: int = 0, n_jobs: int = 1, resume: Path | None = None
) -> pd.DataFrame:
    """A row for each finding of each study. The published seed is 0."""
    key = zlib.crc32(f"{experiment.verb} {experiment.setting}".encode())
    kept = resume and resume / f"{key}-{seed}-{experiment.n_studies}.csv"
    if kept and kept.exists():
        return pd.read_csv(kept)
    tasks = (joblib.delayed(_one)(experiment, [seed, key, k]) for k in range(experiment.n_studies))
    found = pd.DataFrame([row for rows in joblib.Parallel(n_jobs)(tasks) for row in rows])
    found = found.assign(verb=experiment.verb, setting=experiment.setting)
    if kept:
        kept.parent.mkdir(parents=True, exist_ok=True)
        found.to_csv(kept, index=False)
    return found


def _one(experiment: Experiment, seed: list[int]) -> list[dict[str, object]]:
    """A study that radstats refuses, as for want of events, is counted and not replaced."""
    try:
        with one_blas_thread():
            return [each._asdict() for each in experiment.study(np.random.default_rng(seed))]
    except (rs.FitError, rs.DataError):
        return []
