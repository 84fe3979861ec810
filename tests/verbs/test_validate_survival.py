import numpy as np
import pytest

import radstats as rs
from tests.models.censored import FORMULA, censored_study

METHODS = ["cv", "harrell", "632+"]


def test_every_method_with_subgroups_and_dropped_variables():
    rows = censored_study(200, 3).assign(site=["a", "b"] * 100)
    model = rs.Cox(FORMULA, cutoffs=[rs.Sensitivity(0.9, time=0.2), rs.Specificity(0.9, time=1)])
    result = rs.validate(
        model, rows, times=[1, 0.5], method=METHODS, n_resamples=10, by="site", drop_each=True
    )
    score, tidy = result.fit.predict(rows), result.tidy()
    assert tidy[tidy.statistic == "auc"].time.tolist()[:2] == [1, 0.5]
    site = rows[rows.site == "a"]
    apparent = rs.time_auc(site.time, site.status, score[site.index], times=1)["auc"].estimate
    for method in METHODS:
        assert result.get("auc", time=1, group="a", method=method).apparent == apparent
        c_index = result.get("c_index", method=method)
        assert c_index.lower < c_index.estimate < c_index.upper
        without = {x: result.get("c_index_without", term=x, method=method) for x in ("x0", "x2")}
        assert without["x0"].estimate < c_index.estimate - 0.05 < without["x2"].estimate
    cases = ((rows.time <= 0.2) & (rows.status == 1)).sum()
    assert result.get("sensitivity", time=0.2).cases == cases
    assert f"At time 0.2: {cases} cases" in repr(result)
    assert f"a, at time 1: {((site.time <= 1) & (site.status == 1)).sum()} cases" in repr(result)
    curves = [f"{name}_{time}" for time in (1, 0.5) for name in ("calibration", "decision_curve")]
    assert list(result.plots()) == ["auc", "roc", *curves, "instability"]
    assert all(result.plot(name).axes for name in result.plots())


def test_without_times_there_is_the_c_index_and_a_risk_to_be_unstable():
    result = rs.validate(rs.Cox(FORMULA), censored_study(), n_resamples=10)
    assert [row.cells[0] for row in result.table().rows] == ["C index", "Cox calibration slope"]
    assert list(result.plots()) == ["instability"]
    assert 0 < result.instability.apparent.min() < result.instability.apparent.max() <= 1


@pytest.mark.parametrize("n_censored", [0, 1, 7])
def test_few_censored_rows_cost_no_folds(n_censored):
    rows = censored_study(100, censoring=0)
    rows.loc[rows.index < n_censored, "status"] = 0
    result = rs.validate(rs.Cox(FORMULA), rows, n_resamples=10)
    assert result.fold_plan == "10-fold cross-validation"


def test_thin_horizons_keep_five_folds_and_are_flagged():
    rows = censored_study(censoring=0)
    early, late = np.sort(rows.time)[[2, -2]]
    result = rs.validate(rs.Cox(FORMULA), rows, times=[early, late], method=METHODS, n_resamples=10)
    assert result.fold_plan == "2 × 5-fold cross-validation"
    auc = result.get("auc", time=early)
    assert auc.cases == 3
    assert auc.upper - auc.lower > 0.3
    assert any("under 10 cases" in concern for concern in result.concerns())
    assert np.isfinite(result["prediction_instability"].estimate)


def test_a_stratum_that_training_lacks_fails_no_refit():
    rows = censored_study().assign(centre=["rare", *["usual"] * 149])
    model = rs.Cox(FORMULA + " + strata(centre)")
    result = rs.validate(model, rows, times=1, method=METHODS, n_resamples=10)
    assert result.n_bootstraps == 10
    assert result["brier"].estimate < 0.25


def test_an_empty_model_scores_chance():
    model = rs.Cox("Surv(time, status) ~ 1")
    result = rs.validate(model, censored_study(), times=1, n_resamples=10)
    assert result["auc"].estimate == result["c_index"].estimate == 0.5
    assert result["empty_share"].estimate == 1


def test_stratified_folds_do_not_hide_the_error_in_the_share_of_cases():
    new, covered = censored_study(8000, 2, signal=0.3, censoring=0, seed=999), []
    for seed in range(30):
        rows = censored_study(150, 2, signal=0.3, seed=seed)
        result = rs.validate(rs.Cox(FORMULA), rows, times=0.15, n_resamples=10, n_jobs=1)
        truth = rs.time_calibration(
            new.time, new.status, result.fit.predict(new, time=0.15), times=0.15
        )
        names = ("brier", "calibration_intercept")
        covered.append([result[n].lower < truth[n].estimate < result[n].upper for n in names])
    assert np.mean(covered, axis=0).min() > 0.85


def test_a_subgroup_without_events_is_shown_as_missing():
    rows = censored_study()
    rows["site"] = np.where((rows.status == 0) & (rows.index < 30), "quiet", "busy")
    model = rs.Cox(FORMULA, cutoffs=rs.Youden(time=0.3))
    result = rs.validate(model, rows, by="site", method=METHODS, n_resamples=5)
    assert np.isnan(result.get("auc", group="quiet").estimate)
    assert result.get("specificity", group="quiet").estimate > 0.5
    assert "quiet, at time 0.3: 0 cases" in repr(result)


def test_small_heavily_censored_folds_estimate_the_truth():
    new, errors, covered = censored_study(5000, 2, censoring=0, seed=999), [], []
    for seed in range(30):
        rows = censored_study(150, 2, censoring=1.2, seed=seed)
        result = rs.validate(rs.Cox(FORMULA), rows, times=0.7, n_resamples=10, n_jobs=1)
        risk = result.fit.predict(new, time=0.7)
        truth = {
            "auc": rs.auc(new.time <= 0.7, risk)["auc"].estimate,
            "brier": ((risk - (new.time <= 0.7)) ** 2).mean(),
        }
        errors.append([result[name].estimate - value for name, value in truth.items()])
        covered += [result[name].lower < v < result[name].upper for name, v in truth.items()]
    assert np.abs(np.mean(errors, axis=0)).max() < 0.02
    assert np.mean(covered) > 0.88
