"""Simulated patients whose truth is known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

HORIZON = 0.5


@dataclass(frozen=True)
class Population:
    """Standard normal features, of which the first ``n_true`` each add ``effect`` to the risk.

    Neighbouring features have the correlation ``neighbours``. With several ``lesions``, half of a
    feature's variance belongs to the patient, who also has a random intercept with an SD of 1.5.
    """

    n_features: int
    n_true: int = 0
    effect: float = 0.0
    intercept: float = 0.0
    neighbours: float = 0.0
    lesions: int = 1
    survival: bool = False

    def draw(self, n_patients: int, rng: np.random.Generator) -> pd.DataFrame:
        patient = np.repeat(np.arange(n_patients), self.lesions)
        x, shift = rng.normal(size=(len(patient), self.n_features)), 0.0
        if self.lesions > 1:
            x = (x + rng.normal(size=(n_patients, self.n_features))[patient]) / np.sqrt(2)
            shift = rng.normal(scale=1.5, size=n_patients)[patient]
        for j in range(1, self.n_features if self.neighbours else 0):
            x[:, j] = self.neighbours * x[:, j - 1] + np.sqrt(1 - self.neighbours**2) * x[:, j]
        score = self.intercept + shift + self.effect * x[:, : self.n_true].sum(axis=1)
        if self.survival:
            onset, loss = rng.exponential(np.exp(-score)), rng.exponential(2, len(patient))
            outcome = {"time": np.minimum(onset, loss), "status": onset <= loss}
            outcome["y"] = onset <= HORIZON
        else:
            outcome = {"y": rng.random(len(patient)) < expit(score)}
        return pd.DataFrame(x).add_prefix("x").assign(patient=patient, **outcome)
