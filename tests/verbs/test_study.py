import re
from collections import Counter

import numpy as np
import pytest
import statsmodels.formula.api as smf
from sklearn.metrics import brier_score_loss, roc_auc_score

import radstats as rs
from radstats.errors import DataError, OptionError
from radstats.models.chain import Chain
from radstats.models.signature import linear_score
from tests.simulated import study

QUICK = {"n_resamples": 4, "n_jobs": 1}
STEPS = [rs.KeepPredictive(top=2)]


def cohort(seed):
    data, rng = study(120, 12, signal=1, seed=seed), np.random.default_rng(seed + 9)
    time = rng.exponential(np.exp(-data.x0))
    return data.assign(age=rng.normal(size=120) + data.y, t=time, site=f"site {seed}")


def models(kind=rs.Logistic, outcome="y", steps=STEPS):
    return {
        "Clinical": kind(f"{outcome} ~ age"),
        "Radiomic": kind(f"{outcome} ~ cols('x*')", steps=steps),
        "Combined": kind(f"{outcome} ~ age + cols('x*')", steps=steps),
    }


DEV, EXTERNAL = cohort(0), {"B": cohort(1), "C": cohort(2)}


@pytest.fixture(scope="module")
def result():
    return rs.study(models(), DEV, external=EXTERNAL, **QUICK)


def test_every_number_is_that_of_its_verb(result):
    model = models()["Combined"]
    validated = rs.validate(model, DEV, **QUICK)["auc"]
    found = result.get("auc", model="Combined", cohort="Development")
    assert (found.estimate, found.lower) == pytest.approx((validated.estimate, validated.lower))
    assert found.estimate < validated.apparent

    assert result.fits["Combined"].tidy().equals(model.fit(DEV).tidy())
    new = EXTERNAL["C"]
    risks = [result.fits[name].predict(new) for name in ("Combined", "Clinical")]
    expected = rs.delong(new.y, *risks)["auc_difference"]
    found = result.get("auc_difference", model="Combined", cohort="C")
    assert (found.estimate, found.p_value) == pytest.approx((expected.estimate, expected.p_value))

    assert result["added_value"].model == "Combined"
    assert (
        result["added_value"].p_value == rs.added_value(model, DEV, **QUICK)["added_value"].p_value
    )


@pytest.mark.checks("study", "External AUC and Brier score", "live: statsmodels scikit-learn")
def test_external_figures_are_those_of_a_frozen_regression(result):
    new = EXTERNAL["B"]
    risk = smf.logit("y ~ age", DEV).fit(disp=False).predict(new)
    for name, score in {"auc": roc_auc_score, "brier": brier_score_loss}.items():
        found = result.get(name, model="Clinical", cohort="B").estimate
        assert found == pytest.approx(score(new.y, risk))


def test_a_signature_is_tested_in_the_external_cohort_alone():
    found = rs.study(
        models(steps=[rs.Signature(penalty="ridge")]), DEV, external=cohort(1), **QUICK
    )
    assert found.get("odds_ratio", model="Combined", term="radscore").cohort == "External"
    assert found.get("odds_ratio", model="Combined", term="radscore").lower > 1
    assert np.isnan(found.fits["Combined"].get("odds_ratio", term="radscore").p_value)


def test_the_main_table_has_a_row_per_model_and_cohort(result):
    table = result.table().to_frame()
    for first, name in zip((0, 4, 8), ("Development", "B", "C"), strict=True):
        assert table["Model"][first].startswith(name)
        for (_, row), model in zip(table[first + 1 : first + 4].iterrows(), models(), strict=True):
            found = result.get("auc", model=model, cohort=name).estimate
            assert (row["Model"], row["AUC"][:5]) == (model, f"{found:.3f}")


def test_each_model_is_fitted_once_and_once_a_fold(monkeypatch):
    sizes, learn = [], Chain.learn
    monkeypatch.setattr(Chain, "learn", lambda c, s, **k: sizes.append(len(s)) or learn(c, s, **k))
    rs.study(models(), DEV, external=EXTERNAL, **QUICK)
    # The fourth is of age alone, for its univariable ratio.
    assert (sizes.count(120), len(sizes)) == (4, 4 + 3 * 4)


def test_all_models_learn_from_the_same_rows():
    found = rs.study(models(), DEV.assign(age=DEV.age.mask(DEV.index < 9)), **QUICK)
    assert [fit.rows_used.sum() for fit in found.fits.values()] == [111] * 3
    assert any("9 " in note and "age" in note for note in found.notes)
    assert "No model is tested on an external cohort" in " ".join(repr(rs.Report(found)).split())


def test_the_report_understands_it(result, monkeypatch):
    # On a narrow terminal, the last column of a checklist would continue below.
    monkeypatch.setenv("COLUMNS", "200")
    report = rs.Report(checklists=["TRIPOD+AI", "CLEAR"])
    report.add(result, only=list(result.tables()))
    text = " ".join(repr(report).split())
    assert text.count("The Combined model was based on") == 1
    assert "Hemerik J" in text
    assert re.search(r"cannot be told apart [^:]*: [^:]*\(Table 2\)", text)
    assert "No model is tested on an external" not in text
    for subject in ("for others to apply", "Performance, with intervals", "those comparators"):
        assert text.split(subject)[1].split()[0] in ("Table", "Tables")


def test_a_censored_time():
    found = rs.study(models(rs.Cox, "Surv(t, y)"), DEV, external=cohort(1), times=[0.5, 1], **QUICK)
    assert found.table().to_frame().columns[1:3].tolist() == ["C index", "AUC at time 1"]
    assert found.get("c_index_difference", model="Combined", cohort="External").estimate > 0
    assert found.get("auc", model="Radiomic", cohort="Development", time=0.5).estimate > 0.6


def test_a_new_centre_is_harmonised_without_its_outcomes():
    new = cohort(1)
    new.iloc[:, :12] += 5
    model = rs.Logistic("y ~ cols('x*')", steps=[rs.ComBat("site"), *STEPS])
    found = rs.study({"Radiomic": model, "Age": "age"}, DEV, external=new, **QUICK)
    expected = rs.evaluate(model.fit(DEV).adapt(new), new)["brier"].estimate
    assert found.get("brier", model="Radiomic", cohort="External").estimate == expected
    assert "but not their outcomes" in found.methods()


def test_per_reaches_the_ratio_tables_of_each_model_that_has_the_variable():
    both = {"Age": rs.Logistic("y ~ age"), "Both": rs.Logistic("y ~ age + x0")}
    found = rs.study(both, DEV, per={"age": 2, "x0": 3}, n_resamples=2, n_jobs=1)
    ratio = found.associations.get("scaled_odds_ratio", term="x0", model="Multivariable")
    per_unit = found.fits["Both"].get("odds_ratio", term="x0")
    assert ratio.estimate == pytest.approx(per_unit.estimate**3)
    assert "age, per 2" in repr(found.tables()["model: Age"])
    with pytest.raises(rs.OptionError, match="'x9', which is not in the model"):
        rs.study(both, DEV, per={"x9": 2})


def test_one_model_is_a_study_too():
    found = rs.study({"Clinical": rs.Logistic("y ~ age")}, DEV, external=cohort(1), **QUICK)
    assert [row.heading for row in found.table().rows] == [True, False] * 2
    assert "differences" not in found.tables()


def test_refusals(result):
    with pytest.raises(DataError, match=r"^Again: .* has learnt from patients"):
        rs.study(models(), DEV, external={"Again": DEV[:50]})
    with pytest.raises(OptionError, match="not their fits"):
        rs.study(result.fits, DEV)
    with pytest.raises(OptionError, match="reference='clinical'"):
        rs.study(models(), DEV, reference="clinical")
    with pytest.raises(OptionError, match="Rename"):
        rs.study(models(), DEV, external={"Development": cohort(1)})
    pasted = DEV.assign(s=result.fits["Radiomic"].predict(DEV))
    with pytest.raises(DataError, match=r"rs\.Signature"):
        rs.study({"Pasted": rs.Logistic("y ~ age + s")}, pasted)


def test_steps_that_models_share_are_fitted_once_per_fold_and_change_no_number(monkeypatch):
    learn, calls = rs.KeepPredictive.learn, []

    def counted(step, sample, **options):
        calls.append((step.top, len(sample)))
        return learn(step, sample, **options)

    monkeypatch.setattr(rs.KeepPredictive, "learn", counted)
    every = {
        "Radiomic": rs.Logistic("y ~ cols('x*')", steps=[rs.KeepPredictive(top=2)]),
        "Combined": rs.Logistic("y ~ age + cols('x*')", steps=[rs.KeepPredictive(top=2)]),
        "Other step": rs.Logistic("y ~ cols('x*')", steps=[rs.KeepPredictive(top=3)]),
        "Other block": rs.Logistic("y ~ cols('x*') - x0", steps=[rs.KeepPredictive(top=3)]),
    }
    shared = rs.study(every, DEV, **QUICK).tidy()
    assert Counter(calls) == {(2, 120): 1, (2, 90): 4, (3, 120): 2, (3, 90): 8}
    monkeypatch.setattr("radstats.resampling.sharing._key", lambda _: object())
    assert rs.study(every, DEV, **QUICK).tidy().equals(shared)


def test_a_step_is_not_shared_between_other_terms_or_hidden_options():
    class Named(rs.Step):
        def __init__(self, position):
            self.position = position

        def learn(self, sample, *, seed, n_jobs):
            return rs.Selection((sample.names[self.position + len(sample.named)],))

        def methods(self):
            return "One feature was kept."

    every = {
        "First": rs.Logistic("y ~ cols('x*')", steps=[Named(0)]),
        "Beside age": rs.Logistic("y ~ age + cols('x*')", steps=[Named(0)]),
        "Third": rs.Logistic("y ~ cols('x*')", steps=[Named(2)]),
    }
    fits = rs.study(every, DEV, **QUICK).fits
    assert [fit.selected for fit in fits.values()] == [["x0"], ["x1"], ["x2"]]


@pytest.mark.parametrize("reference", ["Clinical", "Age"])
def test_a_model_with_further_terms_beside_the_references_gets_the_test_of_added_value(reference):
    fuller = rs.Logistic("y ~ age + t + cols('x*')", steps=STEPS)
    result = rs.study(
        {**models(), "Age": "age", "Fuller": fuller}, DEV, reference=reference, **QUICK
    )
    tested = result.tidy().query("statistic == 'added_value'").set_index("model")["p_value"]
    assert list(tested.index) == ["Combined", "Fuller"]
    assert tested["Fuller"] == rs.added_value(fuller, DEV, **QUICK)["added_value"].p_value


@pytest.mark.parametrize(("adjust", "n_scores"), [(False, 1), (True, 2)])
def test_a_signature_is_shared_unless_it_is_learnt_beside_other_terms(
    monkeypatch, adjust, n_scores
):
    fit, sizes = linear_score.fit_signature, []
    monkeypatch.setattr(
        linear_score, "fit_signature", lambda x, *a, **k: sizes.append(len(x)) or fit(x, *a, **k)
    )
    every = models(steps=[rs.Signature(adjust=adjust)])
    result = rs.study(every, DEV, **QUICK)
    assert (sizes.count(120), sizes.count(90)) == (n_scores, 4 * n_scores)
    alone = rs.validate(every["Combined"], DEV, **QUICK)["auc"].estimate
    assert result.get("auc", model="Combined", cohort="Development").estimate == alone
