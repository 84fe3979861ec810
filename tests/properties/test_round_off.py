"""Round-off in a column, or in the times, changes no result."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import radstats as rs
from tests.simulated import study


def last_bit(values, where):
    return np.where(where, np.nextafter(values, np.inf), values)


def same_results(analysis, exact, computed):
    assert_frame_equal(analysis(computed).tidy(), analysis(exact).tidy(), rtol=1e-7, atol=1e-10)


@pytest.fixture(scope="module")
def flat():
    """A constant column, and a copy whose last bit gives the outcome away."""
    exact = study(80, 3, signal=1).assign(flat=0.3, time=np.arange(80) + 1.0, site=list("ab") * 40)
    return exact, exact.assign(flat=last_bit(exact["flat"], exact["y"] == 1))


@pytest.fixture(scope="module")
def times():
    """Times in steps of 0.4, and the same as age at exit minus age at entry."""
    rng = np.random.default_rng(3)
    x, entry = rng.normal(size=120), rng.uniform(45, 80, 120).round(1)
    time = (np.ceil(rng.exponential(3 * np.exp(-0.8 * x))) * 0.4).round(1)
    exact = pd.DataFrame({"time": time, "y": rng.random(120) < 0.7, "x": x, "z": entry})
    exact["risk"] = 1 / (1 + np.exp(-x))
    computed = exact.assign(time=(entry + time).round(1) - entry)
    assert computed["time"].nunique() > exact["time"].nunique()
    return exact, computed


@pytest.mark.parametrize(
    "analysis",
    [
        lambda d: rs.auc(d["y"], d["flat"]),
        lambda d: rs.concordance(d["time"], d["y"], d["flat"]),
        lambda d: rs.table_one("y ~ flat + x0", d),
        lambda d: rs.ccc(d[["flat", "x0"]], d[["flat", "x0"]] * [1, 1.1]),
        lambda d: rs.icc(d.assign(id=np.arange(80) // 2), subject="id", features=["flat", "x0"]),
    ],
)
def test_statistics_take_a_last_bit_for_constant(flat, analysis):
    same_results(analysis, *flat)


def test_check_data_reports_a_constant_and_no_leak(flat):
    found = rs.check_data(flat[1], outcome="y")
    assert (found.columns("constant"), found.columns("equals_outcome")) == (["flat"], [])


def test_check_data_reads_cells_that_are_lists(flat):
    data = flat[0].assign(spacing=[[1, 1, 2]] * 80, box=[np.array([k % 2, 1]) for k in range(80)])
    assert rs.check_data(data, outcome="y").columns("constant") == ["flat", "spacing"]


@pytest.mark.parametrize("term", ["I((x0 + 0.1) - x0)", "scale(x0 * 0.1 / x0)"])
def test_a_term_whose_arithmetic_leaves_only_round_off_is_constant(flat, term):
    data = flat[0]
    with_term, without = (rs.Logistic(f).fit(data) for f in (f"y ~ x1 + {term}", "y ~ x1"))
    np.testing.assert_allclose(with_term.predict(data), without.predict(data))


def test_combat_leaves_a_feature_that_is_round_off_of_zero_in_one_batch(flat):
    data = flat[0]
    data = data.assign(x2=data["x2"].where(data["site"] == "a", -3.2e-16 * data["y"]))
    with pytest.warns(rs.RadstatsWarning, match="Constant within a batch.*'x2'"):
        harmonised = rs.combat(data, "site", features="cols('x*')")
    np.testing.assert_allclose(harmonised["x2"], data["x2"], atol=1e-15)


def test_round_off_is_no_change_and_no_base_for_a_ratio():
    wide = pd.DataFrame({"v_0": [0.3, -3.2e-16, 1e-12], "v_1": [0.1 + 0.2, 2, 3e-12]})
    with pytest.warns(rs.RadstatsWarning, match="the earlier value is 0"):
        table = rs.delta(
            wide, between=(0, 1), suffixes={0: "_0", 1: "_1"}, features="v", change="relative"
        )
    np.testing.assert_allclose(table["v_delta_rel"], [0, np.nan, 2], atol=0)


@pytest.mark.parametrize("horizon", [0.8, 0.7 + 0.1])
@pytest.mark.parametrize(
    "analysis",
    [
        lambda d, t: rs.time_auc(d["time"], d["y"], d["x"], times=t),
        lambda d, t: rs.concordance(d["time"], d["y"], d["x"], method="uno"),
        lambda d, t: rs.time_calibration(d["time"], d["y"], d["risk"], times=t),
        lambda d, t: rs.time_decision_curve(d["time"], d["y"], d["risk"], times=t),
        lambda d, t: rs.table_one("Surv(time, y) ~ x", d),
        lambda d, t: rs.screen("Surv(time, y) ~ x + z", d, times=t),
        lambda d, t: rs.Cox("Surv(time, y) ~ x + z").fit(d),
    ],
)
def test_times_are_tied_with_each_other_and_with_a_horizon(times, analysis, horizon):
    exact, computed = times
    assert_frame_equal(analysis(computed, horizon).tidy(), analysis(exact, 0.8).tidy(), rtol=1e-7)


BLOCK = "y ~ cols('x*', 'flat')"
MODELS = [
    rs.Logistic("y ~ x0 + flat"),
    rs.Logistic(BLOCK, penalty="lasso"),
    rs.Logistic(BLOCK, steps=[rs.Standardize(), rs.DropCorrelated(), rs.KeepPredictive(top=2)]),
    rs.Logistic(BLOCK, steps=[rs.MRMR(top=2)]),
    rs.Classifier(BLOCK, learner="naive_bayes"),
    rs.Cox("Surv(time, y) ~ x0 + flat"),
]


@pytest.mark.parametrize("model", MODELS)
def test_models_take_a_last_bit_for_constant(flat, model):
    exact, computed = flat
    np.testing.assert_allclose(
        model.fit(computed).predict(computed), model.fit(exact).predict(exact), atol=1e-10
    )


def test_screen_takes_a_last_bit_for_constant(flat):
    same_results(lambda d: rs.screen(BLOCK, d), *flat)


def test_a_column_may_be_round_off_within_a_fold_alone(flat):
    exact, computed = (d.assign(flat=d["flat"].mask(d.index == 0, 5)) for d in flat)
    model = rs.Logistic(BLOCK, steps=[rs.Standardize(), rs.KeepPredictive(top=1)])
    same_results(lambda d: rs.validate(model, d), exact, computed)


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1, 1e9)])
@pytest.mark.parametrize("model", MODELS)
def test_tiny_scales_and_large_offsets_stay_features(flat, model, scale, offset):
    data = flat[0]
    moved = data.assign(x0=data["x0"] * scale + offset)
    np.testing.assert_allclose(
        model.fit(moved).predict(moved), model.fit(data).predict(data), atol=1e-4
    )


@pytest.mark.parametrize("horizon", [0.8, 0.7 + 0.1])
@pytest.mark.parametrize(
    "analysis",
    [
        lambda d, t: rs.time_auc(
            d["time"], d["y"], d["x"], times=t, method="km", n_resamples=20
        ).tidy()["estimate"],
        lambda d, t: rs.concordance(d["time"], d["y"], d["x"], until=t).tidy()["estimate"],
        lambda d, t: rs.Cox("Surv(time, y) ~ x").fit(d).predict(d, time=t),
        lambda d, t: rs.SurvivalForest("Surv(time, y) ~ x", n_trees=5).fit(d).predict(d, time=t),
        lambda d, t: rs.validate(rs.Cox("Surv(time, y) ~ x"), d, times=t).tidy()["estimate"],
    ],
)
def test_models_tie_times_with_a_horizon(times, analysis, horizon):
    exact, computed = times
    np.testing.assert_allclose(analysis(computed, horizon), analysis(exact, 0.8), rtol=1e-7)


def test_a_fit_names_the_columns_that_radiomics_left_out(flat):
    data = flat[0][["y", "x0", "x1"]].rename(columns={"x0": "original_gldzm_ZonePercentage"})
    fit = rs.Logistic("y ~ radiomics()").fit(data)
    assert "The radiomic features did not include 1 numeric column: 'x1'." in fit.notes
