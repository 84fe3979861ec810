"""Three or more classes through the verbs, the command and the report."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import cohen_kappa_score, roc_auc_score
from statsmodels.stats.inter_rater import cohens_kappa
from typer.testing import CliRunner

import radstats as rs
from radstats.cli import app
from radstats.stats.classes.accuracy import kappa_se
from tests.graded import GRADES, graded

OLD, NEW = graded(150), graded(60, seed=1)
BLOCK = "grade ~ age + cols('f*')"
QUICK = {"n_folds": 4, "n_resamples": 4, "thresholds": (), "n_jobs": 1}


def test_the_measures_of_six_patients_by_hand():
    """The model's risks are (1/2, 1/4, 1/4) where x is 0, and (1/4, 1/4, 1/2) where it is 1."""
    old = pd.DataFrame({"x": np.repeat([0, 1], 4), "grade": [1, 1, 2, 3, 1, 2, 3, 3]})
    new = pd.DataFrame({"x": [0, 0, 0, 1, 0, 1], "grade": [1, 1, 2, 2, 3, 3]})
    result = rs.evaluate(rs.Ordinal("grade ~ x", order=[1, 2, 3], cluster=False).fit(old), new)
    # Of the four pairs of a 1 and a 3, two are tied and two are in order.
    assert result.get("pairwise_auc", level="1 vs 3").estimate == pytest.approx(3 / 4)
    assert result["multiclass_brier"].estimate == pytest.approx((3 * 3 / 8 + 3 * 7 / 8) / 6)
    assert result["multiclass_accuracy"].estimate == pytest.approx(3 / 6)
    # The misses cost 1 + 1 + 4; by chance, four rows called 1 and two called 3 cost 5/3 each.
    assert result["weighted_kappa"].estimate == pytest.approx(1 - 6 / 10)
    assert result.table("confusion").to_frame().iloc[2, 1:].tolist() == [
        "1 (50.0%)",
        "0 (0.0%)",
        "1 (50.0%)",
    ]


@pytest.mark.checks("evaluate", "Multiclass AUC and kappa", "live: scikit-learn")
@pytest.mark.parametrize(
    ("order", "name", "weights"), [(None, "kappa", None), (GRADES, "weighted_kappa", "quadratic")]
)
def test_a_classifier_is_scored_as_by_scikit_learn(order, name, weights):
    fit = rs.Classifier(BLOCK, "linear_svm", order=order).fit(OLD)
    result, risks = rs.evaluate(fit, NEW), fit.predict(NEW)
    expected = roc_auc_score(NEW.grade, risks, multi_class="ovo")
    assert result["multiclass_auc"].estimate == pytest.approx(expected)
    assert expected > 0.7
    kappa = cohen_kappa_score(NEW.grade, fit.classify(NEW), weights=weights)
    assert result[name].estimate == pytest.approx(kappa)
    assert result["multiclass_brier"].estimate == pytest.approx(
        sum(result.get("brier", level=grade).estimate for grade in GRADES)
    )


@pytest.mark.parametrize("weights", [None, "quadratic"])
def test_the_error_of_kappa_is_that_of_statsmodels(weights):
    counts = np.array([[20, 9, 2], [7, 30, 11], [1, 5, 14]])
    expected = cohens_kappa(counts, wt=weights).std_kappa
    assert kappa_se(counts, weighted=bool(weights)) == pytest.approx(expected)


def test_a_classifier_of_noise_gives_the_shares_of_the_classes():
    noise = graded(150, signal=0, n_features=30)
    model = rs.Classifier("grade ~ cols('f*')", "naive_bayes", steps=[rs.KeepPredictive(top=4)])
    risks = model.fit(noise).predict(graded(50, 1, n_features=30))
    assert (risks - noise.grade.value_counts(normalize=True)).abs().mean().max() < 0.06


@pytest.mark.parametrize(
    "model",
    [
        rs.Multinomial(BLOCK, steps=[rs.KeepPredictive(top=8)], cluster="patient"),
        rs.Ordinal(BLOCK, order=GRADES, steps=[rs.Signature(penalty="ridge")], cluster="patient"),
    ],
)
def test_noise_in_repeated_patients_validates_to_chance(model):
    noise = graded(100, signal=0, n_features=100).assign(patient=range(100))
    result = rs.validate(model, pd.concat([noise, noise], ignore_index=True), **QUICK)
    auc, kappa = result["multiclass_auc"], result.tidy().query("statistic.str.endswith('kappa')")
    assert auc.apparent > 0.7
    assert auc.estimate < 0.58
    assert auc.lower < 0.5
    assert kappa.lower.item() < 0


@pytest.mark.parametrize("order", [None, GRADES])
def test_added_value_finds_signal_and_not_what_a_named_term_holds(order):
    model = rs.Multinomial("grade ~ f0 + cols('f1', 'f2')", order=order)
    assert rs.added_value(model, OLD, **QUICK)["added_value"].p_value < 0.01
    echoes = OLD.assign(f1=OLD.f0 + OLD.f3 / 3, f2=OLD.f0 + OLD.f4 / 3)
    assert rs.added_value(model, echoes, **QUICK)["added_value"].p_value > 0.05


@pytest.mark.checks("screen", "Tests and AUCs of three classes", "live: scipy scikit-learn")
def test_screen_tests_the_classes_together():
    data = OLD.assign(f2=OLD.f2.round())
    result = rs.screen("grade ~ f0 + f2", data)
    found = result.get("auc", term="f2", level="G2")
    assert_allclose(found.p_value, stats.kruskal(*data.groupby("grade").f2.agg(list)).pvalue)
    assert_allclose(found.estimate, roc_auc_score(data.grade == "G2", data.f2))
    assert result.table().to_frame().shape == (2, 6)
    data["grade"] = pd.Categorical(data.grade, GRADES, ordered=True)
    rho = stats.spearmanr(data.grade.cat.codes, data.f2).statistic
    trend = rs.screen("grade ~ f2", data).get("auc", level="G1")
    assert_allclose(trend.p_value, stats.chi2.sf(149 * rho**2, 1))


def test_a_study_is_reported_with_each_confusion_matrix():
    steps = [rs.Signature(penalty="ridge")]
    models = {
        "Clinical": rs.Ordinal("grade ~ age", order=GRADES),
        "Combined": rs.Multinomial(BLOCK, order=GRADES, steps=steps),
    }
    study = rs.study(models, OLD, external=NEW, **QUICK)
    for cohort in ("Development", "External"):
        assert study.get("multiclass_auc_difference", cohort=cohort).estimate > 0.1
        assert f"confusion: {cohort}" in study.tables()
    assert "roc_G1: Development" in study.plots()
    assert study["added_value"].p_value < 0.001
    assert (
        0.5
        < study.get("calibration_slope", model="Combined", cohort="External", level="G3").estimate
        < 2
    )
    text = " ".join([study.methods(), *map(repr, study.tables().values())])
    for expected in ("Hand and Till 2001", "Tests of proportional odds", "G3 against G1"):
        assert expected in text


def test_explain_adds_up_to_the_ordinal_predictor_and_asks_for_a_class_of_others():
    fit = rs.Ordinal("grade ~ age * sex + cols('f*')", order=GRADES).fit(OLD)
    rest = fit.scores(NEW).linear_predictor - rs.explain(fit, NEW).contributions().sum(axis=1)
    assert_allclose(rest, fit.scores(OLD).linear_predictor.mean())
    with pytest.raises(rs.OptionError, match="Say which class"):
        rs.explain(rs.Multinomial("grade ~ age").fit(OLD), NEW)


def test_a_cohort_that_lacks_a_class_is_scored_on_the_others():
    fit = rs.Multinomial("grade ~ f0").fit(OLD)
    result = rs.evaluate(fit, NEW[NEW.grade != "G2"])
    assert result.get("pairwise_auc", level="G1 vs G3").estimate > 0.7
    assert "multiclass_auc" not in result.tidy().statistic.tolist()
    assert "G2 against the rest: There is no AUC" in repr(result)


def test_the_command_writes_a_risk_of_each_class(tmp_path):
    fit = rs.Multinomial(BLOCK, steps=[rs.Signature(penalty="ridge")]).fit(OLD)
    model, data, out = (tmp_path / name for name in ("model.json", "new.csv", "out.csv"))
    fit.save(model)
    NEW.to_csv(data, index=False)
    assert (
        CliRunner().invoke(app, ["predict", str(model), str(data), "-o", str(out)]).exit_code == 0
    )
    written = pd.read_csv(out)
    assert_allclose(written.filter(like="predicted_risk_of_"), fit.predict(NEW), atol=1e-9)
    assert written.predicted_class.tolist() == fit.classify(NEW).tolist()
    assert_allclose(written["radscore[G3]"], fit.scores(NEW)["radscore[G3]"], atol=1e-9)
