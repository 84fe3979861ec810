"""Simulated patients with a clinical term, and features that may or may not add to it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

import radstats as rs

HORIZON, FACTORS = 0.7, 10


@dataclass(frozen=True)
class FeatureGroups:
    """Features in ten correlated groups. The first follows the clinical term, and adds nothing.

    The second adds ``effect``. A patient's lesions share an outcome, and 70% of their variance.
    """

    survival: bool = False
    most_lesions: int = 1
    effect: float = 0.0
    n_features: int = 200

    def draw(self, n_patients: int, rng: np.random.Generator) -> pd.DataFrame:
        patient = np.arange(n_patients).repeat(rng.integers(self.most_lesions, size=n_patients) + 1)

        def measured(shared: np.ndarray) -> np.ndarray:
            own = rng.normal(size=(len(patient), shared.shape[1]))
            return np.sqrt(0.7) * shared[patient] + np.sqrt(0.3) * own

        clinical, factors = rng.normal(size=n_patients), rng.normal(size=(n_patients, FACTORS))
        factors[:, 0] = 0.8 * clinical + 0.6 * factors[:, 0]
        x = measured(factors)[:, np.arange(self.n_features) % FACTORS]
        x = x + measured(rng.normal(size=(n_patients, self.n_features)))
        score = clinical + self.effect * factors[:, 1]
        outcome = {"y": rng.random(n_patients) < expit(score)}
        if self.survival:
            onset, loss = rng.exponential(np.exp(-0.7 * score)), rng.exponential(2, n_patients)
            outcome = {"y": onset <= HORIZON, "time": np.minimum(onset, loss)}
            outcome["status"] = onset <= loss
        per_patient = {name: values[patient] for name, values in outcome.items()}
        features = pd.DataFrame(x).add_prefix("x")
        return features.assign(patient=patient, clinical=clinical[patient], **per_patient)

    def model(self, terms: str, *steps: rs.Step) -> rs.Logistic | rs.Cox:
        if self.survival:
            return rs.Cox(f"Surv(time, status) ~ {terms}", steps=steps, cluster="patient")
        return rs.Logistic(f"y ~ {terms}", steps=steps, cluster="patient")
