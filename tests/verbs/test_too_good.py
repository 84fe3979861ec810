"""A leaked column, and a random split that passes for an external cohort."""

import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.verbs.new_patients.random_split import is_internal, random_split_notes
from tests.models.censored import censored_study
from tests.simulated import study

MODEL = rs.Logistic("y ~ x0 + x1")
QUICK = {"n_resamples": 5, "n_folds": 5, "n_jobs": 1, "thresholds": ()}
NOT_EXTERNAL = "No model is tested on an external cohort"


def leaks(result):
    return " ".join(concern for concern in result.concerns() if "leaked" in concern)


@pytest.mark.parametrize("codes", [(1.0, 5.0), ("none", "resected")])
def test_a_leaked_column_is_named(codes):
    data, new = (study(seed=k).assign(later=lambda d: np.take(codes, d.y)) for k in (0, 1))
    result = rs.validate(rs.Logistic("y ~ x0 + later"), data, **QUICK)
    for each in (result, rs.evaluate(result.fit, new, thresholds=())):
        assert "'later' alone" in leaks(each)
        assert "'later'" in str(each.table())


def test_a_copy_of_the_status_is_named_and_a_strong_marker_is_not():
    data, new = (censored_study(seed=k).assign(copy=lambda d: d.status + d.x1 / 9) for k in (0, 1))
    fits = [rs.Cox(f"Surv(time, status) ~ {terms}").fit(data) for terms in ("copy", "x0")]
    assert "'copy' alone" in leaks(rs.evaluate(fits[0], new))
    assert not leaks(rs.evaluate(fits[1], new))


@pytest.fixture(scope="module")
def data():
    return study(200, 2, signal=1)


def test_a_random_split_is_internal_everywhere(data, tmp_path):
    train, test = (part.reset_index(drop=True) for part in rs.split(data, cluster=False))
    fit, elsewhere = MODEL.fit(train), study(80, 2, signal=1, seed=1)
    result = rs.evaluate(fit, test, thresholds=())
    assert "internal test" in result.methods()
    assert NOT_EXTERNAL in repr(rs.Report(result))
    fit.save(tmp_path / "fit.json")
    assert random_split_notes(rs.load(tmp_path / "fit.json"), test)
    cohorts = {"Test": test, "Elsewhere": elsewhere}
    whole = rs.study({"M": MODEL}, train, external=cohorts, **QUICK)
    assert whole.external == ["Elsewhere"]
    assert "Test: These patients were split at random" in whole.methods()


def is_split(data, rows, reset=False):
    parts = [part.reset_index(drop=reset) if reset else part for part in (data[rows], data[~rows])]
    return is_internal(random_split_notes(MODEL.fit(parts[0]), parts[1]))


def test_another_tools_split_shows_in_the_row_labels_or_the_ids(data):
    chosen = np.random.default_rng(0).random(200) < 0.7
    assert is_split(data, chosen)
    assert is_split(data.assign(patient_id=[f"P{k:03}" for k in range(200)]), chosen, reset=True)


def test_cohorts_that_something_parts_are_no_random_split(data):
    chosen = np.random.default_rng(0).random(200) < 0.7
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(200) + 999 * chosen, "D")
    assert not is_split(data, np.arange(200) < 140)
    assert not is_split(data.assign(town=np.where(chosen, "A", "B")), chosen)
    assert not is_split(data.assign(scanned=dates), chosen)
    assert not is_split(data.assign(x0=data.x0 + chosen), chosen)
    elsewhere = rs.split(study(200, 2, seed=1).set_axis(range(200, 400)), cluster=False).test
    assert not random_split_notes(MODEL.fit(rs.split(data, cluster=False).train), elsewhere)
