"""The tests of a prespecified regression's terms, where patients have several lesions."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import radstats as rs
from benchmarks.evidence.experiment import Experiment, Tested
from benchmarks.evidence.populations import Population


def _study(n_patients: int, population: Population, rng: np.random.Generator) -> Iterator[Tested]:
    """x0 matters. x1 does not, nor does a term of the patient's own."""
    data = population.draw(n_patients, rng)
    data["own"] = rng.normal(size=n_patients)[data["patient"]]
    kind, outcome = (rs.Cox, "Surv(time, status)") if population.survival else (rs.Logistic, "y")
    fit = kind(f"{outcome} ~ x0 + x1 + own", cluster="patient").fit(data, n_jobs=1)
    for term, null in (("x0", False), ("x1", True)):
        yield Tested("Wald test", null, fit.get("coefficient", term=term).p_value < 0.05)
    p_value = fit.get("coefficient", term="own").p_value
    yield Tested("Wald test of a patient's term", True, p_value < 0.05)


EXPERIMENTS = [
    Experiment(
        "fit",
        f"{family}, n {n}, 4 lesions on average",
        300,
        partial(_study, n, Population(2, 1, 0.6, lesions=4, unequal=True, survival=survival)),
    )
    for family, survival in (("Logistic", False), ("Cox", True))
    for n in (20, 50)
]
