"""Differences between models on shared folds, in ``compare`` and in ``study``."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment, Tested
from benchmarks.evidence.held_out import against, name_of, times, truth
from benchmarks.evidence.populations import Population
from radstats.outcomes.metric import METRICS, Key

Model = rs.Logistic | rs.Cox


def study(
    n_patients: int,
    population: Population,
    models: tuple[Model, Model],
    null: bool | None,
    rng: np.random.Generator,
) -> Iterator[Estimated | Tested]:
    """``null`` is whether the two are equally good on average; None if it is neither's aim."""
    data = population.draw(n_patients, rng)
    result = rs.compare(
        dict(zip("AB", models, strict=True)), data, times=times(population), n_jobs=1
    )
    fits = [model.fit(data, n_jobs=1) for model in models]
    first, second = (truth(fit, population) for fit in fits)
    for key in first:
        if METRICS[key.statistic].compared:
            found = result.get(**key._replace(statistic=f"{key.statistic}_difference").row())
            name = f"{name_of(key)}: difference"
            yield Estimated(
                name, first[key] - second[key], found.estimate, found.lower, found.upper
            )
            # Fits of equal models still differ in their cutoffs, and so in these two rates.
            if null is not None and key.statistic not in ("sensitivity", "specificity"):
                yield Tested(name, null, found.p_value < 0.05)
    if null is False:
        # On their own rows, the fit with more terms is flattered.
        cohorts = {"their own": data, "as many new": population.draw(n_patients, rng)}
        for name, rows in cohorts.items():
            delong = rs.delong(rows["y"], *(fit.predict(rows) for fit in fits))["auc_difference"]
            yield Tested(f"DeLong's test of the fits, on {name} rows", False, delong.p_value < 0.05)


def _whole_study(
    population: Population, models: Mapping[str, Model], rng: np.random.Generator
) -> Iterator[Estimated | Tested]:
    """The features add nothing to the clinical term."""
    data, external = population.draw(150, rng), population.draw(100, rng)
    result = rs.study(models, data, external=external, n_jobs=1)
    clinical, combined = (truth(fit, population) for fit in result.fits.values())
    for cohort in ("Development", "External"):
        keys = [key for key in combined if METRICS[key.statistic].headline]
        found = {key: result.get(**key.row(), model="Combined", cohort=cohort) for key in keys}
        for each in against(found, combined, prespecified=False):
            yield each._replace(statistic=f"{each.statistic}, {cohort.lower()}")
        gain, true = result.get("auc_difference", cohort=cohort), combined[_AUC] - clinical[_AUC]
        name = f"AUC: difference, {cohort.lower()}"
        yield Estimated(name, true, gain.estimate, gain.lower, gain.upper)
        yield Tested(f"A gain is shown for noise, {cohort.lower()}", True, gain.lower > 0)


def _logistic(*terms: str, **options: object) -> tuple[Model, ...]:
    return tuple(rs.Logistic(f"y ~ {each}", **options) for each in terms)


_AUC = Key("auc")
# x0 to x3 predict equally well, and the other features not at all.
_SINGLE = Population(6, 4, 0.6)
_CLUSTERED = Population(6, 4, 0.6, lesions=3, unequal=True)
_CENSORED = Population(6, 4, 0.4, survival=True)
_EQUAL = "x0 + x1 + x4", "x2 + x3 + x5"
_HALVES = "cols('x*0', 'x*2', 'x*4', 'x*6', 'x*8')", "cols('x*1', 'x*3', 'x*5', 'x*7', 'x*9')"
SETTINGS = {
    "Equal models, Youden's cutoff; n 150": (
        200,
        150,
        _SINGLE,
        _logistic(*_EQUAL, cutoffs=rs.Youden()),
        True,
    ),
    "Equal models, 3 lesions on average; n 100": (200, 100, _CLUSTERED, _logistic(*_EQUAL), True),
    "Equal models, best 3 of 30 each; n 120": (
        100,
        120,
        Population(60, 4, 0.6),
        _logistic(*_HALVES, steps=[rs.KeepPredictive(top=3)]),
        True,
    ),
    "Equal Cox models; n 120": (
        80,
        120,
        _CENSORED,
        tuple(rs.Cox(f"Surv(time, status) ~ {each}") for each in _EQUAL),
        True,
    ),
    "Two useless terms more; n 150": (
        150,
        150,
        _SINGLE,
        _logistic("x0 + x1 + x4 + x5", "x0 + x1"),
        None,
    ),
    "An AUC 0.14 higher; n 200": (
        200,
        200,
        Population(5, 5, 0.6),
        _logistic("x0 + x1 + x2 + x3", "x4"),
        False,
    ),
}

EXPERIMENTS = [
    *(
        Experiment("compare, on shared folds", name, n_studies, partial(study, *setting))
        for name, (n_studies, *setting) in SETTINGS.items()
    ),
    Experiment(
        "study",
        "A signature of 50 features of noise; n 150, and 100 external",
        60,
        partial(
            _whole_study,
            Population(51, 1, 0.9),
            {
                "Clinical": rs.Logistic("y ~ x0"),
                "Combined": rs.Logistic("y ~ x0 + cols('x*')", steps=[rs.Signature()]),
            },
        ),
    ),
]
