"""Every statistic of ``validate``, and its questions, against the fitted model's true values."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment, Tested
from benchmarks.evidence.held_out import BINARY, SURVIVAL, against, times, truth
from benchmarks.evidence.populations import HORIZON, Population
from radstats.outcomes.metric import METRICS, Key, Values
from radstats.verbs.performance.rows import performance_concerns

# Only their mean over studies is reported, so each study needs few.
_BOOTSTRAPS = 20
_CLEAR_SIGNAL = 0.7
_NO_SIGNAL = 0.52


def study(
    n_patients: int,
    population: Population,
    model: rs.Logistic | rs.Classifier | rs.Cox | rs.FineGray,
    rng: np.random.Generator,
) -> Iterator[Estimated | Tested]:
    result = rs.validate(model, population.draw(n_patients, rng), times=times(population), n_jobs=1)
    true = truth(result.fit, population)
    prespecified = not (model.steps or isinstance(model, rs.Classifier))
    yield from against(
        {key: result.get(**key.row()) for key in true}, true, prespecified=prespecified
    )
    yield from _questions(performance_concerns(result._questioned(), corrected=True), result, true)


def _questions(raised: dict[Key, str], result: rs.Result, true: Values) -> Iterator[Tested]:
    primary = next(iter(true))
    if true[primary] < _NO_SIGNAL:
        yield Tested("Noise is shown as above chance", null=True, rejected=primary not in raised)
    elif true[primary] > _CLEAR_SIGNAL:
        yield Tested(
            "Signal (over 0.7) is shown as such", null=False, rejected=primary not in raised
        )
    falsely = False
    for key in raised:
        if (ideal := METRICS[key.statistic].ideal) is not None:
            falsely |= (result.get(**key.row()).estimate - ideal) * (true[key] - ideal) <= 0
    yield Tested("A calibration question is false", null=True, rejected=falsely)
    for key, slope in true.items():
        if key.statistic == "calibration_slope" and slope < 0.6:
            yield Tested("A slope under 0.6 is questioned", null=False, rejected=key in raised)


def _other_ways(population: Population, rng: np.random.Generator) -> Iterator[Estimated]:
    """The customary analysis selects once, and gives the last fit Harrell's correction."""
    data, model = population.draw(120, rng), _best(8)
    options = {"n_resamples": _BOOTSTRAPS, "n_jobs": 1}
    result = rs.validate(model, data, method=["harrell", "632+"], **options)
    last_fit = replace(model, formula=f"y ~ {' + '.join(result.fit.selected)}", steps=())
    true = truth(result.fit, population)[Key("auc")]
    yield Estimated("Apparent AUC", true, result["auc"].apparent)
    customary = rs.validate(last_fit, data, method="harrell", **options)["auc"]
    yield Estimated("Bootstrap of the last fit alone", true, customary.estimate)
    for method, name in (("harrell", "Optimism bootstrap"), ("632+", ".632+ bootstrap")):
        found = result.get("auc", method=method)
        yield Estimated(name, true, found.estimate)


def _best(top: int, **options: object) -> rs.Logistic:
    return rs.Logistic(BINARY, steps=[rs.KeepPredictive(top=top)], **options)


_PLAIN = rs.Logistic(BINARY)
_LASSO = rs.Logistic(BINARY, penalty="lasso", rule="min")
_SIGNATURE = rs.Logistic("y ~ x0 + cols('x*')", steps=[rs.Signature()])
_BEST_COX = rs.Cox(SURVIVAL, steps=[rs.KeepPredictive(top=5, times=[HORIZON])])
SETTINGS = {
    "One marker; n 100": (300, 100, Population(1, 1, 0.45), _PLAIN),
    "One marker of noise, Youden's cutoff; n 100": (
        200,
        100,
        Population(1),
        rs.Logistic(BINARY, cutoffs=rs.Youden()),
    ),
    "6 predictors; n 300": (200, 300, Population(6, 6, 0.45), _PLAIN),
    "10 predictors of noise; n 120": (200, 120, Population(10), _PLAIN),
    "4 real features, 15% events; n 150": (
        200,
        150,
        Population(4, 2, 0.8, -2.2, real=True),
        _PLAIN,
    ),
    "3 predictors, Youden's cutoff; n 150": (
        200,
        150,
        Population(3, 3, 0.7),
        rs.Logistic(BINARY, cutoffs=rs.Youden()),
    ),
    "Best 3 of 20, 90% sensitivity; n 200": (
        60,
        200,
        Population(20, 3, 0.7),
        _best(3, cutoffs=rs.Sensitivity(0.9)),
    ),
    "6 lesions each, signal between patients; n 40": (
        200,
        40,
        Population(2, 2, 0.9, lesions=6, shared=0.95),
        _PLAIN,
    ),
    "5 lesions on average, Youden's cutoff; n 80": (
        200,
        80,
        Population(3, 3, 0.7, lesions=5, unequal=True, shared=0.8),
        rs.Logistic(BINARY, cutoffs=rs.Youden()),
    ),
    "Best 1 of 20 of noise; n 150": (200, 150, Population(20), _best(1)),
    "A LASSO on 30 of noise; n 100": (100, 100, Population(30), _LASSO),
    "Best 8 of 500 of noise; n 120": (100, 120, Population(500), _best(8)),
    "Best 8 of 500; n 120": (100, 120, Population(500, 5, 0.7), _best(8)),
    "Best 4 of 20, 15% events; n 100": (150, 100, Population(20, 3, 0.9, -2.4), _best(4)),
    "A signature of 100 real features; n 150": (
        70,
        150,
        Population(100, 4, 0.5, real=True),
        _SIGNATURE,
    ),
    "A forest of 10 trees; n 150": (
        50,
        150,
        Population(20, 4, 0.7),
        rs.Classifier(BINARY, RandomForestClassifier(10, min_samples_leaf=5), calibrate=False),
    ),
    "15 weighted neighbours, which memorise their rows; n 150": (
        50,
        150,
        Population(4, 2, 1.0),
        rs.Classifier(
            BINARY, KNeighborsClassifier(15, weights="distance"), cutoffs=0.5, calibrate=False
        ),
    ),
    "Cox, one marker; n 60": (150, 60, Population(1, 1, 0.7, survival=True), rs.Cox(SURVIVAL)),
    "Cox, best 5 of 40 real features; n 200": (
        80,
        200,
        Population(40, 4, 0.35, survival=True, real=True),
        _BEST_COX,
    ),
    "Cox, 3 lesions on average, Youden's cutoff; n 100": (
        100,
        100,
        Population(3, 3, 0.5, lesions=3, unequal=True, survival=True),
        rs.Cox(SURVIVAL, cutoffs=rs.Youden(time=HORIZON)),
    ),
    "Cox with competing events; n 200": (
        80,
        200,
        Population(3, 3, 0.4, survival=True, competing=0.7),
        rs.Cox(SURVIVAL, event=1, competing=2),
    ),
}

EXPERIMENTS = [
    *(
        Experiment("validate", name, n_studies, partial(study, *setting))
        for name, (n_studies, *setting) in SETTINGS.items()
    ),
    *(
        Experiment("Other estimates of the AUC", name, 50, partial(_other_ways, SETTINGS[name][2]))
        for name in ("Best 8 of 500 of noise; n 120", "Best 8 of 500; n 120")
    ),
]
