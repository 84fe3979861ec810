import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer

import radstats as rs
from radstats.resampling.replay import Replay
from radstats.stats.splits import Split
from tests.batched import scanners
from tests.models.censored import censored_study
from tests.simulated import study

MODEL = rs.Logistic("y ~ rcs(x0, 3) + cols('x*')", steps=[rs.Impute()])


def with_gaps(data, share=0.2, seed=0):
    features = data.filter(like="x")
    gaps = np.random.default_rng([seed, 3]).random(features.shape) < share
    return data.assign(**features.mask(gaps))


def filled(formula, data, **options):
    step = rs.Impute(**options)
    procedure = rs.Logistic(formula, steps=[step]).resolve(data)
    sample = procedure.layout.prepare(data).sample.view(procedure.layout.block, procedure.terms)
    learnt = step.learn(sample.without_outcome(), seed=1, n_jobs=1)
    return learnt, learnt.apply(sample)


@pytest.mark.parametrize(("method", "size"), [("median", 3), ("mean", 4)])
def test_hand_case(method, size):
    data = pd.DataFrame(
        {
            "y": [0, 1, 0, 1, 1],
            "size": [9, 2, None, 4, 1],
            "smoker": [1, 0, None, 0, 1],
            "sex": [2, 2, None, 1, 2],
            "lobe": ["upper", "lower", None, "upper", "middle"],
            "grade": [30, 10, None, 30, 20],
        }
    )
    formula = "y ~ log(size) + smoker + lobe + C(grade) + cols('sex')"
    learnt, sample = filled(formula, data, method=method)
    gap = {name: values[2] for name, values in sample.named.items()}
    assert gap == {"size": size, "smoker": 0, "lobe": 2, "grade": 30}
    assert sample.block[:, 0].tolist() == [2, 2, 2, 1, 2]
    assert learnt.labels["lobe"] == "upper"


@pytest.mark.parametrize("method", ["median", "mean"])
@pytest.mark.checks("Impute", "Filled values", "live: scikit-learn")
def test_agrees_with_scikit_learn(method):
    data = with_gaps(study())
    expected = SimpleImputer(strategy=method).fit_transform(data.filter(like="x"))
    assert_allclose(filled("y ~ cols('x*')", data, method=method)[1].block, expected, atol=1e-12)


def test_changing_held_out_rows_changes_no_other_prediction():
    data = with_gaps(study(p=4, signal=1))
    data.loc[0, ["x0", "x1"]] = np.nan
    changed = data.copy()
    changed.iloc[1:40, :4] += 9
    changed.loc[1:39, "y"] = 1 - changed.loc[1:39, "y"]
    procedure, split = MODEL.resolve(data), Split(np.arange(40, 120), np.arange(40))
    first, second = (
        Replay(procedure, procedure.layout.prepare(rows).sample, 1, everywhere=True)
        .over([split])
        .done[0]
        .prediction.score
        for rows in (data, changed)
    )
    assert_array_equal(first[np.r_[0, 40:120]], second[np.r_[0, 40:120]])
    assert (first[1:40] != second[1:40]).any()


def test_values_missing_only_at_prediction_are_filled():
    data = study(p=3, signal=1).assign(lobe=["upper", "upper", "lower"] * 40)
    fit = rs.Logistic("y ~ lobe + x0 + cols('x*')", steps=[rs.Impute()]).fit(data)
    gaps = data[:3].assign(x0=np.nan, x1=None, lobe=None)
    fills = data[:3].assign(x0=data.x0.median(), x1=data.x1.median(), lobe="upper")
    with pytest.warns(rs.RadstatsWarning, match=r"3 of 3 rows.*\(lobe: 3, x0: 3, x1: 3\)"):
        assert_allclose(fit.predict(gaps), fit.predict(fills))


@pytest.mark.filterwarnings("error")
def test_scoring_warns_only_of_fills_that_it_uses():
    steps = [rs.Impute(), rs.KeepPredictive(top=2)]
    fit = rs.Logistic("y ~ .", steps=steps, cutoffs=0.5).fit(study(p=3, signal=2))
    new = study(10, 3, seed=1).assign(x2=np.nan)
    assert fit.predict(new).notna().all()
    with pytest.warns(rs.RadstatsWarning, match=r"\(x0: 10\)"):
        fit.classify(new.assign(x0=np.nan))


def test_evaluate_shows_what_the_new_cohort_lacked():
    def cohort(seed):
        return study(p=3, signal=1, seed=seed).assign(lobe=["upper", "upper", "lower"] * 40)

    old, new = cohort(0), cohort(1)
    old.loc[:5, "lobe"] = new.loc[:29, "lobe"] = None
    fit = rs.Logistic("y ~ .", steps=[rs.Impute()]).fit(old)
    assert "missing" not in rs.evaluate(fit, cohort(1)).tables()
    result = rs.evaluate(fit, new.assign(x1=np.nan))
    shares = result.tidy().query("statistic == 'missing_share'")
    assert shares[["term", "estimate"]].to_numpy().tolist() == [["x1", 1], ["lobe", 0.25]]
    assert re.search(r"lobe +6 \(5.0%\) +30 \(25.0%\)", repr(result.table("missing")))
    for text in (repr(result), result.methods()):
        assert "x1: 120, lobe: 30" in " ".join(text.split())
    assert any("lack 'x1', so" in concern for concern in result.concerns())
    compared = rs.compare({"Full": fit, "One": "x0"}, new)
    assert any(note.startswith("Full:") and "(lobe: 30)" in note for note in compared.notes)


def test_the_outcome_is_never_imputed():
    data = with_gaps(study(p=3))
    data["y"] = data.y.mask(data.index < 5)
    fit = MODEL.fit(data)
    assert fit.rows_used.tolist() == [False] * 5 + [True] * 115
    assert "5 of 120 rows were dropped for missing values (y: 5)." in fit.notes


@pytest.mark.parametrize("term", ["log(rare)", "rare:x0", "cols('rare')"])
def test_column_unobserved_in_a_resample_is_left_out_and_counted(term):
    data = study(p=2, signal=1.5).assign(rare=[3.0, 5.0, *[np.nan] * 118])
    model = rs.Logistic(f"y ~ x0 + x1 + {term}", steps=[rs.Impute()])
    result = rs.validate(model, data, method="632+", n_resamples=25, drop_each=True, n_jobs=1)
    notes = " ".join(result.notes)
    assert "a predictor had no observed value and was left out" in notes
    assert "failed" not in notes


def test_empty_column_is_refused():
    with pytest.raises(rs.DataError, match="no value at all in 'x2'"):
        MODEL.fit(study(p=3).assign(x2=np.nan))


def test_report_shows_how_much_was_missing(tmp_path):
    data = study(p=3)
    data.loc[:29, "x0"] = np.nan
    data.loc[20:31, "x2"] = np.nan
    fit = MODEL.fit(data)
    assert fit.get("missing_share", term="x0").estimate == 0.25
    rs.Report(fit).save(tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    for expected in ("| x0 | 30 | 25.0% |", "| x2 | 12 | 10.0% |", "32 of 120", "as observed"):
        assert expected in text


@pytest.mark.filterwarnings("ignore:Missing values were filled")
def test_combat_before_impute_fills_on_the_common_scale():
    data = with_gaps(scanners())
    fit = rs.Logistic("y ~ cols('x*')", steps=[rs.ComBat("scanner"), rs.Impute()]).fit(data)
    outside = rs.combat(data, "scanner", features="cols('x*')")
    expected = rs.Logistic("y ~ cols('x*')", steps=[rs.Impute()]).fit(outside).predict(outside)
    assert_allclose(fit.predict(data), expected)


def with_proxy(data, seed):
    """x0 matters and is 40% missing. x2 is useless, and correlated 0.7 with it."""
    gaps = np.random.default_rng([seed, 5]).random(len(data)) < 0.4
    return data.assign(x2=0.7 * data.x0 + 0.51**0.5 * data.x2, x0=data.x0.mask(gaps))


@pytest.mark.parametrize("imputer", [rs.Impute(), SimpleImputer()])
@pytest.mark.parametrize(
    ("kind", "outcome", "simulate"),
    [(rs.Logistic, "y", study), (rs.Cox, "Surv(time, status)", censored_study)],
)
def test_a_proxy_of_an_incomplete_variable_is_no_finding(kind, outcome, simulate, imputer):
    model = kind(f"{outcome} ~ cols('x*')", steps=[imputer], cluster="patient")
    data = with_proxy(simulate(600, 3, signal=1.5), 0).assign(patient=range(600))
    fit = model.fit(data)
    assert fit.tidy()[["se", "lower", "upper", "p_value"]].isna().all(axis=None)
    assert "Standard errors" not in fit.methods()
    for shown in (fit, fit.table()):
        assert "do not hold after single imputation." in " ".join(repr(shown).split())
    with pytest.raises(rs.OptionError, match=r"single imputation.*fit the complete rows"):
        fit.anova()
    naive = fit.anova(naive=True)
    assert naive.get("likelihood_ratio", term="x2").p_value < 0.01
    for shown in (naive, fit.table(naive=True)):
        assert "ignore that missing predictors were filled in," in " ".join(repr(shown).split())
    unfilled, plain = model.fit(data.dropna()), replace(model, steps=[]).fit(data.dropna())
    assert_allclose(unfilled.anova().tidy().p_value, plain.anova().tidy().p_value)


def test_the_complete_rows_keep_their_error_rate_where_fills_do_not():
    model, naive, complete = rs.Logistic("y ~ .", steps=[rs.Impute()]), 0, 0
    for seed in range(30):
        data = with_proxy(study(300, 3, signal=1.5, seed=seed), seed)
        naive += model.fit(data)._coefficients.set_index("term").p_value["x2"] < 0.05
        complete += model.fit(data.dropna()).get("coefficient", term="x2").p_value < 0.05
    assert complete <= 4  # Of 30 valid tests, more reject with probability 0.016.
    assert naive >= 15


def test_infer_refuses_fills_and_holds_on_the_complete_rows():
    data = with_proxy(study(400, 3, signal=1.5), 0)
    model = rs.Logistic("y ~ .", steps=[rs.Impute(), rs.KeepPredictive(top=2)])
    with pytest.raises(rs.OptionError, match=r"'x0' are filled in.*complete rows"):
        rs.infer(model, data)
    with pytest.raises(rs.OptionError, match=r"selection.*imputation.*on the complete rows"):
        model.fit(data).anova()
    assert rs.infer(model, data.dropna(), n_resamples=20, n_jobs=1).significant == ["x0", "x1"]


def test_a_saved_fit_still_withholds(tmp_path):
    MODEL.fit(with_gaps(study(p=3))).save(tmp_path / "fit.json")
    assert "No intervals" in repr(rs.load(tmp_path / "fit.json").table())
