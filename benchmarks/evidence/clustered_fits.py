"""The tests of a prespecified regression's terms, where patients have several lesions or one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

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


def _single_rows(model: Any, population: Population, rng: np.random.Generator) -> Iterator[Tested]:
    """The ids are named, though each patient has one row. x1 is skewed, and does not matter."""
    data = population.draw(45, rng)
    fit = model.fit(data.assign(x1=np.exp(0.7 * data["x1"])), n_jobs=1)
    yield Tested("Wald test", True, fit.get("coefficient", term="x1").p_value < 0.05)


_TIMED, _FOLLOWED = "Surv(time, status) ~ x0 + x1", Population(2, 1, 0.6, survival=True)
_SINGLE = {
    "Cox": (rs.Cox(_TIMED, cluster="patient"), _FOLLOWED),
    "Fine–Gray": (
        rs.FineGray(_TIMED, competing=2, cluster="patient"),
        replace(_FOLLOWED, competing=0.8),
    ),
}
EXPERIMENTS = [
    Experiment(
        "fit",
        f"{family}, n {n}, 4 lesions on average",
        300,
        partial(_study, n, Population(2, 1, 0.6, lesions=4, unequal=True, survival=survival)),
    )
    for family, survival in (("Logistic", False), ("Cox", True))
    for n in (20, 50)
] + [
    Experiment("fit", f"{family}, n 45, one row a patient", 600, partial(_single_rows, *each))
    for family, each in _SINGLE.items()
]
