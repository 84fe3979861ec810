from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from sklearn.metrics import roc_auc_score

import radstats as rs
from radstats.outcomes.metric import Key
from radstats.outcomes.metric_set import MetricSet
from radstats.resampling.bootstrap import blend_632, harrell
from radstats.resampling.estimand import Estimand
from radstats.resampling.plans import bootstrap_plan, fold_plan
from radstats.resampling.replay import Replay
from radstats.stats.ranking import hanley_mcneil_se
from radstats.stats.splits import Split
from radstats.steps.base import Selection, Step
from tests.simulated import near_copies, study

BEST_EIGHT = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=8)])


@pytest.mark.checks("validate", "Harrell's AUC, slope, Brier", "logistic.json: rms")
def test_harrell_matches_rms_on_the_same_resamples(reference):
    r = reference("logistic")
    training = rs.Logistic("y ~ x + z + site").fit(pd.DataFrame(r["data"]))._training
    everyone = np.arange(len(training.sample))
    drawn = [everyone, *np.array(r["validate"]["drawn"])]
    splits = [Split(rows, np.setdiff1d(everyone, rows)) for rows in drawn]
    apparent, *refits = (
        Replay(training.procedure, training.sample, 0, everywhere=True).over(splits).done
    )
    estimand = Estimand(
        MetricSet.of(training.sample.outcome), training.sample.outcome, everyone >= 0
    )
    corrected = harrell(estimand, refits, apparent, 0.95)
    for ours, theirs in (("auc", "auc"), ("calibration_slope", "slope"), ("brier", "brier")):
        assert corrected[Key(ours)].estimate == pytest.approx(r["validate"][theirs], abs=1e-4)


@pytest.mark.checks("validate", ".632+", "By hand")
def test_632_plus_by_hand():
    # R = 0.2 / 0.4, so w = 0.632 / 0.816.
    assert blend_632(0.9, 0.7, 0.5) == pytest.approx(0.9 - 0.2 * 0.632 / 0.816)
    assert blend_632(0.9, 0.45, 0.5) == pytest.approx(0.5)
    assert blend_632(0.7, 0.8, 0.5) == pytest.approx(0.368 * 0.7 + 0.632 * 0.8)
    assert blend_632(0.1, 0.2, 0.3, lower_is_better=True) == pytest.approx(
        0.1 + 0.1 * 0.632 / 0.816
    )


def test_noise_validates_to_chance():
    aucs = [
        rs.validate(BEST_EIGHT, study(120, 500, seed=seed), n_resamples=10, n_jobs=1)["auc"]
        for seed in range(30)
    ]
    assert np.mean([auc.apparent for auc in aucs]) > 0.82
    assert 0.46 < np.mean([auc.estimate for auc in aucs]) < 0.54
    assert sum(auc.lower < 0.5 < auc.upper for auc in aucs) >= 26


def test_rows_of_a_patient_stay_together():
    def corrected(frame, **cluster):
        model = rs.Logistic("y ~ cols('x*')", steps=[rs.KeepPredictive(top=10)], **cluster)
        return rs.validate(model, frame, n_resamples=10, n_jobs=1)["auc"].estimate

    frames = [near_copies(80, 100, copies=4, seed=seed) for seed in range(6)]
    assert np.mean([corrected(frame, cluster=False) for frame in frames]) > 0.7
    assert np.mean([corrected(frame, cluster="patient") for frame in frames]) < 0.58
    sample = rs.Logistic("y ~ x0", cluster="patient").fit(frames[0])._training.sample
    for split in (*fold_plan(sample, 10, 20, 1).splits, *bootstrap_plan(sample, 10, 1)):
        assert not set(sample.clusters[split.train]) & set(sample.clusters[split.test])


def test_the_number_of_jobs_changes_nothing():
    model = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=3)], cutoffs=rs.Youden())
    one, two = (
        rs.validate(model, study(signal=1), method=["cv", "632+"], n_resamples=10, n_jobs=n_jobs)
        for n_jobs in (1, 2)
    )
    pd.testing.assert_frame_equal(one.tidy(), two.tidy(), check_exact=True)


def test_the_apparent_model_is_the_fit_and_the_first_method_leads():
    frame = study(signal=1)
    model = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=3)], cutoffs=rs.Youden())
    result = rs.validate(model, frame, method=["632+", "harrell"], n_resamples=10, seed=4)
    fit = model.fit(frame, seed=4)
    assert result.fit.cutoffs == fit.cutoffs
    assert result["auc"].apparent == pytest.approx(roc_auc_score(frame["y"], fit.predict(frame)))
    positive = fit.predict(frame) >= fit.cutoffs[0].value
    assert result["sensitivity"].apparent == pytest.approx(positive[frame["y"] == 1].mean())
    assert result["auc"].method == "632+"
    assert result.get("selection_frequency", term="x0").estimate == 1


def test_an_empty_model_is_a_result():
    model = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(min_auc=0.9), rs.DropCorrelated()])
    result = rs.validate(model, study(), method=["cv", "harrell", "632+"], n_resamples=10)
    for method in result.method_names:
        auc = result.get("auc", method=method)
        assert auc.estimate == 0.5
        assert logit(auc.upper) / 4 > 1.95 * hanley_mcneil_se(0.5, 60, 60)
        assert np.isnan(result.get("calibration_slope", method=method).estimate)
    assert result["brier"].estimate == pytest.approx(0.25, abs=0.01)
    assert result["empty_share"].estimate == 1
    assert "In 10 of 10 folds, the model was empty." in result.notes
    assert "chance" in result.concerns()[0]


def test_subgroups_are_scored_by_the_one_model_and_never_flipped():
    frame = study(300, 1, signal=2).assign(kind=["odd"] * 60 + ["usual"] * 239 + [None])
    frame.loc[:59, "x0"] *= -1
    result = rs.validate(rs.Logistic("y ~ x0"), frame, by="kind", n_resamples=20)
    odd = result.get("auc", group="odd")
    assert odd.apparent == pytest.approx(roc_auc_score(frame["y"][:60], frame["x0"][:60]))
    assert odd.estimate < 0.3 < 0.75 < result.get("auc", group="usual").estimate
    assert "odd (n = 60" in repr(result.table("subgroups"))
    assert any("1 row with no kind" in note for note in result.notes)


def test_dropping_a_variable_equals_validating_the_smaller_model():
    frame = study(150, 3, signal=1)
    result = rs.validate(rs.Logistic("y ~ x0 + cols('x*')"), frame, drop_each=True, n_resamples=10)
    for dropped in ("x0", "x1"):
        smaller = rs.validate(rs.Logistic(f"y ~ . - {dropped}"), frame, n_resamples=10)["auc"]
        without = result.get("auc_without", term=dropped)
        assert (without.estimate, without.apparent) == (smaller.estimate, smaller.apparent)
    assert len(result.table("drop_each").rows) == 4


def test_rare_levels_and_separation_are_handled_and_counted():
    frame = study(80, 1, signal=1).assign(site=["rare"] * 2 + ["usual"] * 78)
    frame.loc[:1, "y"] = [0, 1]
    result = rs.validate(rs.Logistic("y ~ x0 + site"), frame, method="harrell", n_resamples=40)
    assert result.n_bootstraps == 40
    assert any("Firth's fit was used" in note for note in result.notes)
    assert any("constant or redundant" in note for note in result.notes)


@dataclass(frozen=True)
class NeedsRows(Step):
    rows: tuple

    def learn(self, sample, *, seed, n_jobs):
        if not np.isin(self.rows, sample.rows).all():
            raise rs.FitError("A row is absent.")
        return Selection(sample.names)

    def methods(self):
        return ""


def test_failures_are_counted_and_too_many_are_an_error():
    frame = study(200, 2)
    result = rs.validate(rs.Logistic("y ~ .", steps=[NeedsRows((0,))]), frame, n_resamples=20)
    assert "2 of 20 folds failed: A row is absent." in result.notes
    with pytest.raises(rs.FitError, match=r"too many.*A row is absent"):
        rs.validate(rs.Logistic("y ~ .", steps=[NeedsRows((0, 1, 2))]), frame, n_resamples=20)


def test_the_intercept_is_no_surer_than_the_prevalence():
    frame = study(200, 1).assign(y=[1] * 40 + [0] * 160)
    row = rs.validate(rs.Logistic("y ~ 1"), frame, n_resamples=20)["calibration_intercept"]
    assert row.se == pytest.approx(np.sqrt((1 / 40 + 1 / 160) * 200 / 199), abs=1e-6)


def test_every_fold_holds_an_event():
    frame = study(100, 1).assign(y=[1] * 7 + [0] * 93)
    assert "2 × 7-fold" in rs.validate(rs.Logistic("y ~ x0"), frame, n_resamples=10).methods()


def test_refusals():
    frame, model = study(), rs.Logistic("y ~ x0")
    with pytest.raises(rs.OptionError, match=r"rs\.evaluate"):
        rs.validate(model.fit(frame), frame)
    for options in (
        {"method": "boot"},
        {"times": 3},
        {"by": "x1"},
        {"n_resamples": 0},
        {"n_jobs": 0},
    ):
        with pytest.raises(rs.OptionError, match=next(iter(options))):
            rs.validate(model, frame, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"by": "site"}, "missing in every row"), ({"method": None}, "method=None")],
)
def test_an_empty_grouping_or_method_is_refused(options, message):
    frame = pd.DataFrame({"x": range(8), "y": [0, 1] * 4, "site": np.nan})
    with pytest.raises(rs.RadstatsError, match=message):
        rs.validate(rs.Logistic("y ~ x"), frame, **options)


@pytest.mark.parametrize("method", ["cv", "harrell"])
def test_the_monte_carlo_error_of_a_selection_frequency_is_its_spread_between_seeds(method):
    model, frame = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=3)]), study(60, 8)
    options = {"method": method, "n_resamples": 20, "n_folds": 4, "n_jobs": 1}
    results = [rs.validate(model, frame, seed=seed, **options) for seed in range(12)]
    rows = pd.concat(each.tidy().query("statistic == 'selection_frequency'") for each in results)
    spread = rows.groupby("term")["estimate"].transform("var").mean() ** 0.5
    assert (rows["mc_error"] ** 2).mean() ** 0.5 == pytest.approx(spread, rel=0.25)
    assert "Monte Carlo error" in str(results[0].table("selection"))


@pytest.mark.parametrize(("formula", "is_fixed"), [("y ~ x0", True), ("y ~ x0 + x1", False)])
def test_a_slope_that_is_1_by_construction_says_so(formula, is_fixed):
    result = rs.validate(rs.Logistic(formula), study(signal=1), n_resamples=10, n_jobs=1)
    assert (result["calibration_slope"].estimate == pytest.approx(1, abs=1e-3)) == is_fixed
    assert ("construction" in repr(result.table())) == is_fixed
