"""A few outlying rows are named when they drive a result, and the model is not blamed for them."""

import re

import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.tables.styles import plain

ABOUT_ROWS, ABOUT_MODEL = "Are the values of these rows right?", "Will the model be recalibrated?"


def cohort(n, seed, effect=0.8):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    time, end = rng.exponential(np.exp(-effect * x)), rng.exponential(3, n)
    y = rng.random(n) < 1 / (1 + np.exp(-effect * x))
    columns = {
        "x": x,
        "y": y.astype(int),
        "t": np.minimum(time, end),
        "e": (time < end).astype(int),
    }
    return pd.DataFrame(columns, index=np.arange(n) + 5000)


def mistyped(data, value=-60):
    row = data[(data.y == 1) & (data.e == 1)].t.idxmin()
    return row, data.assign(x=data.x.mask(data.index == row, value))


def is_cox(fit):
    return fit.title == "Cox regression"


def asked(result):
    return " ".join(result.concerns())


@pytest.fixture(scope="module", params=[rs.Logistic("y ~ x"), rs.Cox("Surv(t, e) ~ x")])
def fit(request):
    return request.param.fit(cohort(2000, 0))


@pytest.mark.parametrize("value", [-60, -18], ids=["wild value", "far score"])
def test_the_row_is_named_with_the_slope_that_the_others_give(fit, value):
    row, data = mistyped(cohort(300, 2), value)
    result, without = rs.evaluate(fit, data), rs.evaluate(fit, data.drop(row))
    assert result.rows_used.all()
    slope = "cox_slope" if is_cox(fit) else "calibration_slope"
    assert result[slope].estimate < without[slope].estimate - 0.1
    assert f"1 outlying row ({row}) drives" in " ".join(result.notes)
    assert f"but {plain(without[slope].cell())} without it" in asked(result)
    assert ABOUT_ROWS in asked(result)
    assert ABOUT_MODEL not in asked(result)


def test_a_model_that_is_wrong_without_the_row_is_still_questioned(fit):
    result = rs.evaluate(
        fit, mistyped(cohort(600, 2, effect=0.4), -150)[1], times=1 if is_cox(fit) else None
    )
    assert ABOUT_ROWS in asked(result)
    assert ABOUT_MODEL in asked(result)


def test_a_comparison_names_the_model_and_the_row(fit):
    row, data = mistyped(cohort(300, 2))
    report = " ".join(repr(rs.Report(rs.compare({"Mine": fit, "Time": "x"}, data))).split())
    assert re.search(rf"Mine\W.*1 outlying patient \({row}\) drives", report)
    assert ABOUT_ROWS.replace("rows", "patients") in report
    assert ABOUT_MODEL not in report


def test_ordinary_cohorts_have_no_such_rows(fit):
    assert not any(ABOUT_ROWS in asked(rs.evaluate(fit, cohort(60, seed))) for seed in range(1, 9))


def test_a_wild_row_that_changes_nothing_is_only_noted():
    fit = rs.Logistic("y ~ x").fit(cohort(2000, 0))
    result = rs.evaluate(fit, mistyped(cohort(300, 2), 40)[1])
    assert "far outside the training range" in " ".join(result.notes)
    assert ABOUT_ROWS not in asked(result)


@pytest.mark.filterwarnings("ignore::radstats.RadstatsWarning")
def test_the_other_verbs_state_wild_values_too():
    development, data = cohort(300, 0).reset_index(drop=True), mistyped(cohort(200, 2))[1]
    cutoffs = [rs.Sensitivity(0.9, time=1), rs.Specificity(0.9, time=1)]
    cox = rs.Cox("Surv(t, e) ~ x", cutoffs=cutoffs).fit(development)
    schedule = rs.Schedule(cox, low="annual", middle="6 months", high="work-up")
    search = rs.BestOf(rs.cross_models(["y ~ x", "y ~ x + t"])).fit(development, n_jobs=1)
    for result in (
        rs.risk_groups(cox, data),
        rs.benchmark({"Mine": schedule}, data, unit="years"),
        rs.evaluate_candidates(search, data, n_resamples=100, n_jobs=1),
    ):
        assert "far outside the training range" in " ".join(result.notes)
