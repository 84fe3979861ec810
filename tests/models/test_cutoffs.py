import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_curve

import radstats as rs
from benchmarks.evidence.cutoffs import BLOCK, Cohorts, Targets
from radstats.data.outcome import Binary, Survival
from radstats.models.cutoffs import Scored, freeze_all
from radstats.stats.thresholds import matched_scores
from tests.models.censored import FORMULA, censored_study
from tests.simulated import study

# At time 4.5 the cases score 6, 1 and 4 and weigh 1, 1 and 4/3; the controls score 3 and 2.
OUTCOME = Survival(np.array([1.0, 1, 0, 0, 1, 1]), np.array([4.0, 1, 6, 2, 5, 2]))
SCORE = np.array([4.0, 6, 2, 5, 3, 1])


def scored(outcome, score):
    return Scored(outcome, score, np.arange(len(score)))


# The cases count as 50/17 patients, so those at 1 and 4 stand at 16/67 and 33.5/67.
@pytest.mark.parametrize(
    ("cutoff", "expected"),
    [
        (rs.Sensitivity(0.5, time=4.5), 4),
        (rs.Sensitivity(0.6, time=4.5), 1 + 3 * (0.4 * 67 - 16) / 17.5),
        (rs.Specificity(0.5, time=4.5), 2.5),
        (rs.Specificity(0.6, time=4.5), 2.8),
        (rs.Youden(time=4.5), 4),
    ],
)
@pytest.mark.checks("Youden Sensitivity Specificity", "Cutoffs", "By hand", within="1e-12")
def test_cutoffs_worked_by_hand(cutoff, expected):
    assert cutoff.choose(scored(OUTCOME, SCORE)) == pytest.approx(expected, abs=1e-12)


def test_a_target_is_numpys_weibull_quantile_however_often_each_patient_is_copied():
    score, y = np.random.default_rng(0).normal(size=80), np.arange(80.0) % 2
    expected = np.quantile(score[y == 1], 0.1, method="weibull")
    assert rs.Sensitivity(0.9).choose(scored(Binary(y), score)) == pytest.approx(expected)
    rows = np.arange(80).repeat(5)
    copied = rs.Sensitivity(0.9).choose(Scored(Binary(y[rows]), score[rows], rows))
    assert np.sort(score[y == 1])[3] <= copied <= np.sort(score[y == 1])[4]


@pytest.mark.parametrize(("n_cases", "shift", "copies"), [(8, 0, 1), (8, 1.5, 1), (12, 1, 4)])
def test_a_target_beyond_the_reach_of_a_few_cases_is_met_on_average(n_cases, shift, copies):
    rng, patients = np.random.default_rng(1), np.arange(60).repeat(copies)
    y = 1.0 * (patients < n_cases)
    cutoffs = [
        rs.Sensitivity(0.95).choose(Scored(Binary(y), noise[patients] + shift * y, patients))
        for noise in rng.normal(size=(600, 60))
    ]
    assert norm.sf(cutoffs, shift).mean() == pytest.approx(0.95, abs=0.015)


def test_the_targets_of_a_heavily_shrunken_lasso_hold():
    model = rs.Logistic(f"y ~ {BLOCK}", penalty="lasso", rule="1se")
    targets, rng = Targets(model, Cohorts(150)), np.random.default_rng(0)
    found = pd.DataFrame([row for _ in range(20) for row in targets(rng)])
    achieved = found.groupby("statistic")["estimate"].mean()
    assert achieved.tolist() == pytest.approx([0.9, 0.9], abs=0.04)


def test_held_out_scores_keep_their_rank_on_the_final_scale():
    rng, final = np.random.default_rng(0), np.array([30.0, 10, 20, 40])
    shrunken = matched_scores(np.array([0.15, 0.3, 9]), final / 100, final, rng)
    assert shrunken == pytest.approx([15, 30, 40])
    assert set(matched_scores(np.zeros(50), np.zeros(4), final, rng)) == set(final)


def test_a_score_of_few_levels_meets_both_targets():
    rows = study(400, signal=2).assign(grade=lambda d: d.x0.round().clip(-2, 2))
    for seed in range(3):
        for cutoff, side in ((rs.Sensitivity(0.8), 1), (rs.Specificity(0.8), 0)):
            fit = rs.Logistic("y ~ grade", cutoffs=cutoff).fit(rows, seed=seed, n_jobs=1)
            assert 0.8 <= (fit.classify(rows)[rows.y == side] == side).mean() < 1


def test_youden_costs_a_plain_regression_no_refit(monkeypatch):
    rows, sizes, learn = study(120, signal=1), [], rs.KeepPredictive.learn

    def counted(self, sample, **options):
        sizes.append(len(sample))
        return learn(self, sample, **options)

    monkeypatch.setattr(rs.KeepPredictive, "learn", counted)
    fit = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=2)], cutoffs=rs.Youden()).fit(rows)
    assert sizes == [120]
    false, true, thresholds = roc_curve(rows.y, fit.predict(rows))
    assert fit.cutoffs[0].value == thresholds[np.isclose(true - false, max(true - false))].min()
    assert "cross-validated" not in fit.methods()


@pytest.mark.filterwarnings("ignore:.*time of each training event")
@pytest.mark.checks("Median Quantiles", "Cutoffs", "pandas", within="exact")
@pytest.mark.parametrize("cutoffs", [rs.Median(), rs.Quantiles(3), rs.Quantiles(5)])
def test_quantiles_make_equal_groups_and_are_saved(cutoffs, tmp_path):
    rows = censored_study(120, signal=1)
    for model, outcome in ((rs.Cox, "Surv(time, status)"), (rs.Logistic, "status")):
        fit = model(f"{outcome} ~ x0 + x1", cutoffs=cutoffs).fit(rows)
        fit.save(tmp_path / "fit.json")
        loaded = rs.load(tmp_path / "fit.json")
        assert loaded.model == fit.model
        groups = pd.factorize(loaded.classify(rows), sort=True)[0]
        assert groups.tolist() == pd.qcut(fit.predict(rows), cutoffs.n_groups, False).tolist()


@pytest.mark.parametrize("n_high", [20, 80])
def test_a_median_divides_a_score_of_two_levels(n_high):
    score = 1.0 * (np.arange(100) < n_high)
    assert (score >= rs.Median().cutoffs()[0].choose(scored(None, score))).sum() == n_high


@pytest.mark.parametrize("n_groups", [1, 0.5, 11])
def test_quantiles_need_a_few_groups(n_groups):
    with pytest.raises(rs.OptionError, match="groups"):
        rs.Quantiles(n_groups)


def test_youden_breaks_a_tie_as_for_a_binary_outcome():
    y, score = np.array([0.0, 1, 0, 1]), np.arange(1.0, 5)
    censored = rs.Youden(time=1).choose(scored(Survival(y, 2 - y), score))
    assert censored == rs.Youden().choose(scored(Binary(y), score)) == 2


def test_a_survival_cutoff_needs_a_usable_time():
    rows = censored_study()
    with pytest.raises(rs.OptionError, match="needs time="):
        rs.Cox(FORMULA, cutoffs=rs.Youden()).fit(rows)
    with pytest.raises(rs.FitError, match="no controls beyond time 365"):
        rs.Cox(FORMULA, cutoffs=rs.Youden(time=365)).fit(rows)
    with pytest.raises(rs.OptionError, match="one number"):
        rs.Sensitivity(0.9, time="3")


@pytest.mark.parametrize("kind", ["Cox", "SurvivalForest"])
def test_cutoffs_reach_their_targets_on_new_patients(kind):
    options = {}
    if kind == "SurvivalForest":
        pytest.importorskip("sksurv")
        options = {"n_trees": 40}
    cutoffs = [rs.Sensitivity(0.9, time=0.3), rs.Specificity(0.9, time=1)]
    model = getattr(rs, kind)(FORMULA, cutoffs=cutoffs, **options)
    new, achieved = censored_study(4000, signal=0.7, censoring=0, seed=99), []
    for seed in range(6):
        rows = censored_study(250, signal=0.7, seed=seed)
        groups = model.fit(rows, n_jobs=1).classify(new)
        sensitivity = (groups[new.time <= 0.3] > "low").mean()
        achieved.append([sensitivity, (groups[new.time > 1] < "high").mean()])
    assert np.mean(achieved, axis=0) == pytest.approx([0.9, 0.9], abs=0.035)


def test_one_cutoff_classifies_as_nullable_booleans():
    rows = study(signal=1)
    fit = rs.Logistic("y ~ x0", cutoffs=0.5).fit(rows)
    new = pd.DataFrame({"x0": [3, np.nan, -3]}, index=["a", "a", "b"])
    with pytest.warns(rs.RadstatsWarning, match="lack 'x0'"):
        classes = fit.classify(new)
    expected = pd.Series([True, None, False], new.index, "boolean", "positive")
    pd.testing.assert_series_equal(classes, expected)
    with pytest.raises(rs.OptionError, match="cutoffs="):
        rs.Logistic("y ~ x0").fit(rows).classify(new)


def test_two_cutoffs_make_ordered_groups_in_either_order():
    fit = rs.Cox("Surv(time, status) ~ x0", cutoffs=[0.5, -0.5]).fit(censored_study())
    with pytest.warns(rs.RadstatsWarning):
        groups = fit.classify(pd.DataFrame({"x0": [3, -3, 0, np.nan]}))
    assert groups.dtype == pd.CategoricalDtype(["low", "middle", "high"], ordered=True)
    assert groups.cat.codes.tolist() == [2, 0, 1, -1]


@pytest.mark.parametrize("order", [1, -1])
def test_crossed_cutoffs_meet_at_the_lower(order):
    outcome, score = Binary(np.array([0.0, 0, 1, 1])), np.arange(1.0, 5)
    declared = (rs.Sensitivity(0.5), rs.Specificity(0.5))[::order]
    low, high = freeze_all(declared, [scored(outcome, score)] * 2)[::order]
    assert (low.value, low.lowered_from, high.value, high.lowered_from) == (1.5, 3.5, 1.5, None)


def test_validate_reports_what_crossed_cutoffs_achieve():
    rows = study(200, signal=4)
    model = rs.Logistic("y ~ x0 + x1", cutoffs=[rs.Sensitivity(0.6), rs.Specificity(0.6)])
    result = rs.validate(model, rows, n_resamples=10)
    groups = result.fit.classify(rows)
    assert set(groups) == {"low", "high"}
    assert "middle group is empty" in " ".join(result.fit.notes)
    assert "In 10 of 10 folds, the cutoffs crossed" in " ".join(result.notes)
    sensitivity = result.get("sensitivity", term="60% sensitivity")
    assert sensitivity.apparent == (groups[rows.y == 1] == "high").mean()
    assert sensitivity.estimate == result.get("sensitivity", term="60% specificity").estimate > 0.9


@pytest.mark.parametrize("kind", ["Classifier", "BestOf", "Stratified"])
def test_every_model_lowers_a_crossed_cutoff(kind):
    cutoffs = [rs.Sensitivity(0.6), rs.Specificity(0.6)]
    bayes = [rs.Classifier(f, "naive_bayes", cutoffs=cutoffs) for f in ("y ~ x0 + x1", "y ~ x2")]
    model = {
        "Classifier": bayes[0],
        "BestOf": rs.BestOf(bayes),
        "Stratified": rs.Stratified(bayes[0], on="x3", at=0),
    }[kind]
    fit = model.fit(study(120, signal=4), n_jobs=1)
    low, high = fit._predictor.cutoffs
    assert low.value == high.value < low.lowered_from
    assert "middle group is empty" in " ".join(fit.notes)


@pytest.mark.filterwarnings("ignore:.*time of each training event")
def test_where_all_scores_are_equal_no_score_reaches_a_specificity_cutoff(tmp_path):
    rows, cutoffs = censored_study(), [rs.Sensitivity(0.9, time=0.3), rs.Specificity(0.9, time=1)]
    fit = rs.Cox("Surv(time, status) ~ 1", cutoffs=cutoffs).fit(rows, n_jobs=1)
    new = censored_study(seed=1)
    fit.recalibrate(new).save(tmp_path / "fit.json")
    for each in (fit, rs.load(tmp_path / "fit.json")):
        assert [cutoff.value for cutoff in each.cutoffs] == [0, np.inf]
    assert set(fit.classify(new)) == {"middle"}
    assert "∞" in repr(rs.Report(fit, rs.evaluate(fit, new), rs.risk_groups(fit, new)))
    binary = rs.Logistic("y ~ 1", cutoffs=rs.Specificity(0.9)).fit(pd.DataFrame({"y": [0, 1] * 50}))
    assert binary.cutoffs[0].value == np.inf
    assert rs.evaluate(binary, study())["specificity"].estimate == 1
