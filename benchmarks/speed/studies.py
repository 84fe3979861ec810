"""The data that the benchmarks run on. All but dong2022 are simulated, with fixed seeds."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.speed.timing import AbsentError

_FACTORS = 8
# Features of one factor have a correlation of about 0.8.
_LOADING = 0.9


def dong2022() -> pd.DataFrame:
    """279 lung nodules and 851 features (Dong et al. 2022), with the outcome as ``y``."""
    file = Path(os.environ.get("RADSTATS_TEST_DATA", ""), "dong2022", "Dong2022.csv.gz")
    if not file.exists():
        raise AbsentError("dong2022 is not in RADSTATS_TEST_DATA")
    nodules = pd.read_csv(file)
    return _frame(nodules.drop(columns=["ID", "Target"]).to_numpy(), y=nodules["Target"])


def binary(n_rows: int, n_features: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    x, signal = _correlated(n_rows, n_features, rng)
    return _frame(x, y=(rng.random(n_rows) < expit(signal)).astype(int))


def survival(n_rows: int, n_features: int, *, per_month: int = 30) -> pd.DataFrame:
    """Up to 60 months of follow-up, recorded in ``per_month`` steps a month."""
    rng = np.random.default_rng(0)
    x, signal = _correlated(n_rows, n_features, rng)
    event, censoring = rng.exponential(36 * np.exp(-signal)), rng.uniform(6, 60, n_rows)
    time = np.ceil(np.minimum(event, censoring) * per_month) / per_month
    return _frame(x, time=time, status=event <= censoring)


def ratings(n_subjects: int, n_features: int) -> pd.DataFrame:
    """Two raters' measurements of each subject, one row each."""
    rng = np.random.default_rng(0)
    subject, rater = np.divmod(np.arange(2 * n_subjects), 2)
    truth = rng.normal(size=(n_subjects, n_features))[subject]
    errors = rng.normal(0.2 * rater[:, None], rng.uniform(0.1, 1, n_features), truth.shape)
    return _frame(truth + errors, subject=subject, rater=rater)


def batches(n_rows: int, n_features: int) -> pd.DataFrame:
    """Four scanners, each of which shifts and stretches every feature."""
    rng = np.random.default_rng(0)
    batch = np.arange(n_rows) % 4
    shift, stretch = rng.normal(size=(4, n_features)), rng.uniform(0.5, 2, (4, n_features))
    x = _correlated(n_rows, n_features, rng)[0]
    return _frame(x * stretch[batch] + shift[batch], batch=batch)


def features(study: pd.DataFrame) -> pd.DataFrame:
    return study.filter(regex=r"^x\d")


def _correlated(
    n_rows: int, n_features: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Features that share a few factors, and a signal in the first of them."""
    factors = rng.normal(size=(n_rows, _FACTORS))[:, np.arange(n_features) % _FACTORS]
    x = _LOADING * factors + np.sqrt(1 - _LOADING**2) * rng.normal(size=factors.shape)
    first = x[:, :_FACTORS]
    return x, first @ np.linspace(0.7, 0, _FACTORS)[: first.shape[1]]


def _frame(x: np.ndarray, **columns: np.ndarray | pd.Series) -> pd.DataFrame:
    return pd.concat([pd.DataFrame(x).add_prefix("x"), pd.DataFrame(columns)], axis=1)
