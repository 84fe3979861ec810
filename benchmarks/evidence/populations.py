"""Simulated patients whose truth is known."""

import os
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, ndtri

HORIZON = 0.5
_NEW_ROWS = 20_000
_FEWEST_NEW_PATIENTS = 8_000


@dataclass(frozen=True)
class Population:
    """Features x0, x1, ..., of which the first ``n_true`` each add ``effect`` per SD to the risk.

    Attributes
    ----------
    neighbours
        The correlation of neighbouring features, which are standard normal.
    real
        In place of that, the features have the distributions and the rank correlations of those
        of dong2022 (a Gaussian copula). The risk then follows their normal scores.
    lesions, unequal
        The rows of a patient; if ``unequal``, their mean, with a geometric distribution.
    shared
        With several lesions, the share of a feature's variance that is the patient's, who also
        has a random intercept with an SD of 1.5.
    survival, competing
        Adds ``time`` and ``status``, and ``y`` is the event by ``HORIZON``. ``competing`` is the
        rate of an event that is coded 2.
    """

    n_features: int
    n_true: int = 0
    effect: float = 0.0
    intercept: float = 0.0
    neighbours: float = 0.0
    lesions: int = 1
    survival: bool = False
    unequal: bool = False
    shared: float = 0.5
    real: bool = False
    competing: float = 0.0

    def draw(self, n_patients: int, rng: np.random.Generator) -> pd.DataFrame:
        sizes = rng.geometric(1 / self.lesions, n_patients) if self.unequal else self.lesions
        patient = np.repeat(np.arange(n_patients), sizes)
        x, shift = self._normal(len(patient), rng), 0.0
        if self.lesions > 1:
            own = self._normal(n_patients, rng)[patient]
            x = np.sqrt(1 - self.shared) * x + np.sqrt(self.shared) * own
            shift = rng.normal(scale=1.5, size=n_patients)[patient]
        score = self.intercept + shift + self.effect * x[:, : self.n_true].sum(axis=1)
        if self.real:
            ordered = _real_features(self.n_features)[1]
            x = np.take_along_axis(ordered, (ndtr(x) * (len(ordered) - 1)).round().astype(int), 0)
        outcome = pd.DataFrame({"patient": patient, **self._outcome(score, rng)})
        return pd.concat([pd.DataFrame(x).add_prefix("x"), outcome], axis=1)

    def _normal(self, n: int, rng: np.random.Generator) -> np.ndarray:
        if self.real:
            loadings = _real_features(self.n_features)[0]
            return rng.normal(size=(n, len(loadings))) @ loadings
        x = rng.normal(size=(n, self.n_features))
        for j in range(1, self.n_features if self.neighbours else 0):
            x[:, j] = self.neighbours * x[:, j - 1] + np.sqrt(1 - self.neighbours**2) * x[:, j]
        return x

    def _outcome(self, score: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
        n = len(score)
        if not self.survival:
            return {"y": rng.random(n) < expit(score)}
        onset, loss = rng.exponential(np.exp(-score)), rng.exponential(2, n)
        other = rng.exponential(1 / self.competing, n) if self.competing else np.full(n, np.inf)
        times = np.array([loss, onset, other])
        happened = onset <= np.minimum(other, HORIZON)
        return {"time": times.min(axis=0), "status": times.argmin(axis=0), "y": happened}


@lru_cache(maxsize=2)
def new_patients(population: Population) -> pd.DataFrame:
    """Enough rows for a fit's performance on them to stand for the truth."""
    n_patients = max(_NEW_ROWS // population.lesions, _FEWEST_NEW_PATIENTS)
    return population.draw(n_patients, np.random.default_rng(0))


@cache
def _real_features(n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """For so many columns of dong2022: loadings that give their correlations, and their values."""
    folder = os.environ.get("RADSTATS_TEST_DATA")
    if folder is None:
        raise SystemExit("Set RADSTATS_TEST_DATA to the folder that holds dong2022/.")
    table = pd.read_csv(Path(folder, "dong2022", "Dong2022.csv.gz")).select_dtypes("number")
    table = table.loc[:, table.nunique() > len(table) / 2].drop(columns="ID", errors="ignore")
    table = table.sample(n_features, axis=1, random_state=0)
    scores = ndtri(table.rank().to_numpy() / (len(table) + 1))
    scores = (scores - scores.mean(axis=0)) / scores.std(axis=0)
    return np.linalg.qr(scores / np.sqrt(len(table)), mode="r"), np.sort(table.to_numpy(), axis=0)
