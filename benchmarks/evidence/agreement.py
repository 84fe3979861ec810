"""The intervals of agreement, where a patient's lesions and their errors are alike."""

from collections.abc import Iterator

import numpy as np

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment

_ERROR_SD = 0.5


def _study(rng: np.random.Generator) -> Iterator[Estimated]:
    patient = np.repeat(np.arange(40), 3)
    size, *errors = np.sqrt(0.8) * rng.normal(size=(3, 40))[:, patient] + np.sqrt(0.2) * rng.normal(
        size=(3, len(patient))
    )
    ratings = np.column_stack([size + _ERROR_SD * error for error in errors])
    icc, ccc = rs.icc(ratings, cluster=patient), rs.ccc(*ratings.T, cluster=patient)
    for name, found in {"ICC": icc["icc"], "CCC": ccc["ccc"]}.items():
        yield Estimated(name, 1 / (1 + _ERROR_SD**2), found.estimate, found.lower, found.upper)


EXPERIMENTS = [Experiment("icc, ccc", "Two raters; 40 patients with 3 lesions", 400, _study)]
