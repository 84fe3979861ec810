"""Fits and their validation ignore the order of the rows and the units of the features.

Row order can be ignored only with ``cluster=``. Without ids a row's position is all that names
it, so shuffling the rows deals other folds and bootstraps, as another seed would.
"""

from functools import cache, partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import radstats as rs
from tests.properties.declared import FEATURES, NAMES, cohort, declared

STUDY, NEW = cohort(), cohort(60, seed=2).assign(patient=lambda rows: "new" + rows.patient)
UNITS = dict(zip(FEATURES, [1e-6, 1e6, 3.7, 1e-3, 1e9, 1e-9], strict=True))


def shuffled(data):
    return data.sample(frac=1, random_state=0)


def rescaled(data, units=UNITS):
    units = units | {f"again_{name}": unit for name, unit in units.items()}
    return data.assign(**{name: data[name] * unit for name, unit in units.items()})


def fitted(name, data):
    return declared(data)[name].fit(data, n_jobs=1)


@cache
def original(name):
    return fitted(name, STUDY)


def assert_same_fit(name, change):
    fit, expected = fitted(name, change(STUDY)), original(name)
    assert fit.selected == expected.selected
    risks = fit.predict(change(NEW)).sort_index()
    assert_allclose(risks, expected.predict(NEW), rtol=0, atol=1e-8)
    cutoffs = ([cutoff.value for cutoff in each.cutoffs] for each in (fit, expected))
    assert_allclose(*cutoffs, rtol=0, atol=1e-8)


@pytest.mark.parametrize("name", NAMES)
def test_row_order_changes_no_fit(name):
    assert_same_fit(name, shuffled)


@pytest.mark.parametrize("name", NAMES)
def test_units_change_no_fit(name):
    units = UNITS
    if name == "neural_network":
        # Its optimiser magnifies rounding, so it gets powers of two, which round nothing.
        units = {feature: 2 ** np.round(np.log2(unit)) for feature, unit in UNITS.items()}
    assert_same_fit(name, partial(rescaled, units=units))


def model(data, name="KeepPredictive"):
    return declared(data)[name]


FEW = {"n_resamples": 6, "n_folds": 3}
VERBS = {
    "validate": lambda data, n_jobs: rs.validate(
        model(data), data, method=["cv", "harrell", "632+"], by="lobe", n_jobs=n_jobs, **FEW
    ),
    "validate, survival": lambda data, n_jobs: rs.validate(
        model(data, "Cox, KeepPredictive"), data, times=5, n_jobs=n_jobs, **FEW
    ),
    "compare": lambda data, n_jobs: rs.compare(
        {"a": model(data), "b": model(data, "MRMR")}, data, n_jobs=n_jobs, **FEW
    ),
    "infer": lambda data, n_jobs: rs.infer(model(data), data, n_resamples=20, n_jobs=n_jobs),
    "evaluate_candidates": lambda data, n_jobs: rs.evaluate_candidates(
        fitted("BestOf", data[data.lesion < 48]),
        data[data.lesion >= 48],
        n_resamples=100,
        n_jobs=n_jobs,
    ),
    "time_auc": lambda data, n_jobs: rs.time_auc(
        *(data.time, data.y, data.x0),
        times=5,
        method="km",
        cluster=data.patient,
        n_resamples=20,
        n_jobs=n_jobs,
    ),
    "batch_effects": lambda data, n_jobs: rs.batch_effects(
        "scanner ~ cols('x*')", data, cluster="patient", n_resamples=2, n_jobs=n_jobs
    ),
}


@cache
def serial(verb):
    return VERBS[verb](STUDY, 1).tidy()


@pytest.mark.parametrize("change", [shuffled, rescaled])
@pytest.mark.parametrize("verb", VERBS)
def test_row_order_and_units_change_no_resampled_statistic(verb, change):
    found, expected = VERBS[verb](change(STUDY), 1).tidy(), serial(verb)
    if verb == "infer" and change is rescaled:
        # Coefficients are per unit; their tests are not.
        found, expected = found[["term", "p_value"]], expected[["term", "p_value"]]
    assert_frame_equal(found, expected, rtol=1e-7, atol=1e-9)


# validate, batch_effects, extract and the models' own fits have this test in their own files.
@pytest.mark.parametrize("verb", ["compare", "infer", "evaluate_candidates", "time_auc"])
def test_the_number_of_jobs_changes_no_bit(verb):
    assert_frame_equal(VERBS[verb](STUDY, 2).tidy(), serial(verb), check_exact=True)
