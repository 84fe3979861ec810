import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit
from sklearn.decomposition import PCA

import radstats as rs
from radstats.data.outcome import Survival
from radstats.models.completions import completions, outcome_columns
from radstats.models.display.nomogram import nomogram_of
from radstats.models.signature.recipe import Recipe
from radstats.stats.regression.coefficients import Coefficients
from radstats.stats.regression.rubin import PooledCoefficients, pooled_chi_squared
from tests.simulated import competing_study, study

pytestmark = pytest.mark.filterwarnings("ignore:Missing values were filled")

FEW = rs.Impute(method="multiple", n_imputations=4)
TERMS = "age + log(size) + stage + smoker"
MICE = "multiple_imputation.json: mice"


@pytest.fixture
def mice(reference):
    return reference("multiple_imputation")


@pytest.fixture
def data(mice):
    return pd.DataFrame(mice["data"])


def gaps(data, *columns, share=0.3, seed=0):
    rng = np.random.default_rng([seed, 7])
    return data.assign(**{c: data[c].mask(rng.random(len(data)) < share) for c in columns})


def completed(fit):
    return completions(fit._chain.transformed_training(fit._training.sample))


def flat(shown):
    return " ".join(repr(shown).split())


@pytest.mark.checks("Impute", "Rubin's rules", "A case worked by hand")
def test_rubins_rules_by_hand():
    """Estimates 1, 2, 3, each of variance 4: B = 1, T = 4 + 4/3, and a quarter of T is missing."""
    fits = [Coefficients(("x",), np.array([b]), np.array([[4.0]])) for b in (1.0, 2.0, 3.0)]
    pooled = PooledCoefficients.of(fits, df=21)
    # 2 / 0.25² = 32 in a large sample; 22/24 × 21 × 0.75 = 14.4375 from the observed data.
    df = 1 / (1 / 32 + 1 / 14.4375)
    row = pooled.rows(0.95).iloc[0]
    assert_allclose([row.estimate, row.se**2, row.df], [2, 16 / 3, df])
    assert_allclose(row.upper, 2 + stats.t.ppf(0.975, df) * 4 / 3**0.5)
    assert_allclose(row.missing_information, (1 / 3 + 2 / (df + 3)) / (4 / 3))
    assert_allclose(PooledCoefficients.of(fits).term_df, 32)
    test = pooled.joint_test([0])
    assert_allclose([test["estimate"], test["p_value"]], [0.75, row.p_value])


@pytest.mark.checks("Impute", "Pooled coefficients, and the D1 and D2 tests", MICE)
def test_the_same_fits_pool_as_in_mice(mice):
    few, terms, stage = mice["few"], tuple("abcdef"), [3, 4]
    pairs = zip(few["estimates"], few["covariances"], strict=True)
    fits = [Coefficients(terms, np.array(b), np.array(v)) for b, v in pairs]
    small = PooledCoefficients.of(fits, few["pooled"]["complete_df"])
    for name, found in small.rows(0.95).drop(columns="term").items():
        assert_allclose(found, few["pooled"][name], rtol=1e-6)
    d1 = PooledCoefficients.of(fits).joint_test(stage)
    walds = [
        f.estimates[3:5] @ np.linalg.solve(f.covariance[3:5, 3:5], f.estimates[3:5]) for f in fits
    ]
    d2 = pooled_chi_squared([{"df": 2, "p_value": stats.chi2.sf(wald, 2)} for wald in walds])
    assert_allclose(list(d1.values()), few["tests"]["D1"], rtol=1e-6)
    assert_allclose(list(d2.values()), few["tests"]["D2"], rtol=1e-6)


def test_the_small_sample_d1_is_near_reiters(mice):
    few = mice["few"]
    pairs = zip(few["estimates"], few["covariances"], strict=True)
    fits = [Coefficients(tuple("abcdef"), np.array(b), np.array(v)) for b, v in pairs]
    found = PooledCoefficients.of(fits, few["pooled"]["complete_df"]).joint_test([3, 4])
    _, _, df, p_value = few["tests"]["D1_small"]
    assert_allclose([found["denominator_df"], found["p_value"]], [df, p_value], rtol=0.05)


def test_each_causes_event_and_hazard_by_hand():
    """At times 1 to 4: an event among 4 at risk, a competing one among 3, a loss, an event."""
    outcome = Survival(np.array([1.0, 0, 0, 1]), np.arange(1.0, 5), np.array([0.0, 1, 0, 0]))
    expected = [[1, 0, 0, 1], [1 / 4, 1 / 4, 1 / 4, 5 / 4], [0, 1, 0, 0], [0, 1 / 3, 1 / 3, 1 / 3]]
    assert_allclose(outcome_columns(outcome).T, expected)


@pytest.mark.parametrize(
    ("kind", "outcome", "options", "statistics"),
    [
        (rs.Logistic, "y", {}, {"logistic": "coefficient"}),
        (rs.Cox, "Surv(time, event)", {}, {"cox": "coefficient"}),
        (
            rs.Cox,
            "Surv(time, cause)",
            {"competing": 2},
            {"cause": "coefficient", "competing": "competing_coefficient"},
        ),
    ],
)
@pytest.mark.checks(
    "Impute",
    "Coefficients and errors after chained equations",
    MICE,
    "3 Monte Carlo standard errors, at 40 imputations",
)
def test_agrees_with_mice_within_monte_carlo_error(kind, outcome, options, statistics, mice, data):
    m = 40
    steps = [rs.Impute(method="multiple", n_imputations=m)]
    numbers = kind(f"{outcome} ~ {TERMS}", steps=steps, **options).fit(data).tidy()
    for key, statistic in statistics.items():
        found, expected = numbers[numbers.statistic == statistic], pd.DataFrame(mice[key])
        error = np.sqrt(expected.between.values * (1 / m + 1 / 200))
        assert (np.abs(found.estimate.values - expected.estimate) < 3 * error).all()
        error = expected.between.values * np.sqrt(2 / (m - 1) + 2 / 199)
        assert (np.abs(found.se.values**2 - expected.se**2) < 3 * error).all()


def test_the_model_that_predicts_is_the_pooled_one(data):
    fit = rs.Cox("Surv(time, event) ~ rcs(size, 3) + age + strata(y)", steps=[FEW]).fit(data)
    each = [fit.model.learn_final(rows, seed=0, n_jobs=1) for rows in completed(fit)]
    assert len({str(final.design.state) for final in each}) == 1
    whole = data.dropna(subset="size")
    sample = fit._complete_rows(whole)[0].view((), fit._final.design.terms)
    scales = [np.log(-np.log1p(-final.risk(sample, (1.0,))[:, 0])) for final in each]
    assert_allclose(np.log(-np.log1p(-fit.predict(whole, time=1))), np.mean(scales, axis=0))
    assert np.ptp(scales, axis=0).max() > 0.01


def test_draws_are_values_that_occur_and_observed_ones_stay(data):
    fit = rs.Logistic(f"y ~ {TERMS}", steps=[FEW]).fit(data)
    given, samples = fit._training.sample.named, completed(fit)
    for name in ("size", "stage", "smoker"):
        drawn, seen = np.array([each.named[name] for each in samples]), ~np.isnan(given[name])
        assert np.isin(drawn, given[name][seen]).all()
        assert (drawn[:, seen] == given[name][seen]).all()
        assert (np.ptp(drawn[:, ~seen], axis=0) > 0).mean() > 0.5


@pytest.mark.parametrize(
    ("terms", "effect", "term"),
    [
        ("x0 + I(x0^2)", lambda d: d.x0**2 - 1, "I(x0 ^ 2)"),
        ("x0 * x1", lambda d: d.x0 * d.x1, "x0:x1"),
    ],
)
def test_a_curve_and_an_interaction_survive(terms, effect, term):
    """Equations that were linear in x0 would halve either."""
    whole = study(2000, 2)
    whole["y"] = np.random.default_rng(1).random(2000) < expit(effect(whole))
    model = rs.Logistic(f"y ~ {terms}", steps=[FEW])
    found, best = (
        model.fit(rows).get("coefficient", term=term).estimate
        for rows in (gaps(whole, "x0", share=0.4), whole)
    )
    assert found == pytest.approx(best, rel=0.15)


def test_no_draw_leaves_a_term_undefined():
    rows = study(p=3, signal=1).assign(low=lambda d: d.x0, high=lambda d: d.x0 + 0.2 + d.x2**2)
    fit = rs.Logistic("y ~ log(high - low) + x1", steps=[FEW]).fit(gaps(rows, "low", share=0.1))
    assert np.isfinite(fit.get("coefficient", term="x1").se)


def test_a_patients_lesions_share_the_patients_values():
    rows = study(240, 2, signal=1).assign(patient=np.arange(240) // 3)
    people = gaps(study(80, 1, seed=1).assign(sex=["f", "m"] * 40), "x0", "sex")
    rows["age"], rows["sex"] = (people[name].values[rows.patient] for name in ("x0", "sex"))
    rows.loc[rows.age.first_valid_index(), "age"] = np.nan
    model = rs.Logistic("y ~ age + sex + x0 + x1", steps=[FEW], cluster="patient")
    fit = model.fit(gaps(rows, "x0"))
    for sample in completed(fit):
        distinct = pd.DataFrame(sample.named).groupby(sample.clusters).nunique()
        assert distinct.max().to_dict() == {"age": 1, "sex": 1, "x0": 3, "x1": 3}
    new = fit._complete_rows(rows[:3].assign(age=np.nan, sex=None))[0]
    assert np.ptp(fit._chain.transformed(new).named["age"]) == 0


def lesions(correlation, n=200, size=3, seed=0):
    rng, patient = np.random.default_rng(seed), np.repeat(np.arange(n), size)
    x = correlation**0.5 * rng.normal(size=n)[patient]
    x += (1 - correlation) ** 0.5 * rng.normal(size=len(x))
    return pd.DataFrame({"patient": patient, "x": x, "y": rng.logistic(size=len(x)) < 1.5 * x})


def by_patient(rows, n_imputations=20):
    steps = [replace(FEW, n_imputations=n_imputations)]
    return rs.Logistic("y ~ x", steps=steps, cluster="patient").fit(rows)


@pytest.mark.parametrize("is_flag", [False, True])
def test_an_index_lesions_value_is_not_copied_to_the_others(is_flag, tmp_path):
    whole = lesions(0, 400, 2)
    if is_flag:
        whole["x"] = 1.0 * (whole.x > 0)
        whole.loc[1:7:2, "x"] = whole.x[:8:2].to_numpy()  # Four pairs, which agree by chance.
    unmeasured = whole.index[9 if is_flag else 1 :: 2]
    fit = by_patient(whole.assign(x=whole.x.drop(unmeasured)))
    found, best = (each.get("coefficient", term="x") for each in (fit, by_patient(whole)))
    assert found.estimate == pytest.approx(best.estimate, rel=0.2)  # Copies would halve it.
    assert found.missing_information > 0.25
    fit.save(tmp_path / "fit.json")
    assert "Drawn row by row" in flat(rs.load(tmp_path / "fit.json"))


def test_a_flag_in_all_of_a_patients_rows_or_none_needs_few_pairs():
    rows = lesions(1, 60, 2).query("patient < 12 or index % 2 == 0")
    fit = by_patient(rows.assign(x=(1.0 * (rows.x > 0)).mask(rows.patient < 9)), 4)
    for sample in completed(fit):
        assert_array_equal(*sample.named["x"][:24].reshape(-1, 2).T)
    assert "row by row" not in flat(fit)


def test_bootstrap_copies_are_no_evidence_that_a_patients_rows_agree():
    rows = lesions(0, 40, 2).assign(x=lambda d: d.x.mask(d.index % 2 == 1))
    twice = by_patient(rows, 2)._training.sample.take(np.tile(np.arange(80), 2))
    assert not twice.is_per_patient(twice.predictors()[1]).any()
    assert twice.unpaired_predictors() == ("x",)


@pytest.mark.parametrize("is_flag", [False, True])
@pytest.mark.parametrize("gaps_by", ["row", "patient"])
@pytest.mark.parametrize("correlation", [0, 0.5, 0.95])
def test_draws_are_as_alike_within_patients_as_the_data(correlation, gaps_by, is_flag):
    whole = lesions(correlation, 400)
    if is_flag:
        whole["x"] = 1.0 * (whole.x > 0)
    lacking = whole.patient % 2 == 0
    fit = by_patient(
        gaps(whole, "x", share=0.5) if gaps_by == "row" else whole.assign(x=whole.x.mask(lacking)),
        4,
    )

    def alike(x):
        return np.corrcoef(x.reshape(-1, 3).T)[np.triu_indices(3, 1)].mean()

    found = np.mean([alike(each.named["x"]) for each in completed(fit)])
    assert found == pytest.approx(alike(whole.x.to_numpy()), abs=0.08)
    assert "row by row" not in flat(fit)


def test_one_differing_cell_leaves_the_standard_error():
    rows = lesions(1, 100, 4)
    rows = rows.assign(y=rows.y.groupby(rows.patient).transform("first"), x=rows.x[:200])
    typed = rows.assign(x=rows.x + 0.01 * (rows.index == 0))
    constant, found = (by_patient(d, 100).get("coefficient", term="x").se for d in (rows, typed))
    assert found == pytest.approx(constant, rel=0.12)


@pytest.mark.parametrize("term", ["rcs(x0, 4)", "rcs(exp(x0), 5):x1", "rcs(x0 - x1, 3)"])
def test_knots_are_those_of_the_observed_values(term):
    rows = gaps(study(200, 2, signal=1), "x0")
    plain, pooled = (rs.Logistic(f"y ~ {term}", steps=s).fit(rows) for s in ([], [FEW]))
    assert pooled._final.design.state == plain._final.design.state


def test_bootstrap_copies_share_their_draws(data):
    procedure = rs.Logistic(f"y ~ {TERMS}", steps=[FEW]).resolve(data)
    twice = procedure.layout.prepare(data).sample.take(np.tile(np.arange(300), 2))
    for sample in completions(procedure.learn_stages(twice, seed=1, n_jobs=1)[1]):
        assert_array_equal(*np.split(sample.named["size"], 2))


def test_a_new_patients_gap_gets_its_expected_value():
    rows = study(1500, 2, signal=1).assign(x1=lambda d: 0.8 * d.x0 + 0.6 * d.x1)
    fit = rs.Logistic("y ~ x0 + x1", steps=[FEW]).fit(gaps(rows, "x0"))
    new = fit._complete_rows(pd.DataFrame({"x0": np.nan, "x1": [-1.0, 0, 1]}))[0]
    assert_allclose(fit._chain.transformed(new).named["x0"], [-0.8, 0, 0.8], atol=0.07)


def test_a_gap_in_a_wide_block_is_filled_from_its_correlated_features():
    rng = np.random.default_rng(0)
    rows = study(100, 150)
    rows.iloc[:, :150] = 0.5 * rows.iloc[:, :150] + rng.normal(size=(100, 3)).repeat(50, axis=1)
    holed = gaps(rows, *rows.columns[:150], share=0.1)
    sample = rs.Logistic("y ~ .", steps=[FEW]).resolve(holed).layout.prepare(holed).sample
    filled = FEW.learn(sample.without_outcome(), seed=1, n_jobs=1).apply(sample).block
    errors = (filled - rows.iloc[:, :150].to_numpy())[np.isnan(sample.block)]
    assert errors.std() < 0.6  # The noise is 0.5, and the mean would leave 1.1.


def test_a_saved_fit_predicts_for_one_patient_and_holds_no_ones_values(data, tmp_path):
    data["size"] *= np.random.default_rng(0).uniform(1, 1.01, len(data))
    data.loc[0, "stage"] = "d"
    fit = rs.Logistic(f"y ~ {TERMS}", steps=[FEW]).fit(data)
    fit.save(tmp_path / "fit.json")
    loaded, new = rs.load(tmp_path / "fit.json"), data.drop(columns="y")[:25]
    alone = [loaded.predict(new[k : k + 1]).item() for k in range(25)]
    assert_array_equal(alone, fit.predict(data.assign(y=1 - data.y))[:25])
    assert repr(loaded) == repr(fit)
    assert loaded.model == fit.model
    numbers = []
    json.loads((tmp_path / "fit.json").read_text("utf-8"), parse_float=numbers.append)
    sizes = np.r_[data["size"], np.log(data["size"])]
    assert not np.isclose(np.array(numbers, dtype=float)[:, None], sizes, 1e-9, 0).any()
    # A covariance with the level that one patient has would give that patient's values.
    assert fit._chain.stages[0].learnt.expected.names.count("stage") == 3


def test_noise_validates_to_chance():
    """Were held-out rows drawn with their outcomes, these empty columns would predict them."""
    model, aucs = rs.Logistic("y ~ .", steps=[replace(FEW, n_imputations=2)]), []
    for seed in range(6):
        rows = gaps(study(100, 4, seed=seed), "x0", "x1", "x2", share=0.7, seed=seed)
        aucs.append(rs.validate(model, rows, n_resamples=5, n_jobs=1)["auc"].estimate)
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.08)


def test_a_proxy_of_an_incomplete_variable_is_no_finding():
    model, found = rs.Logistic("y ~ .", steps=[rs.Impute(method="multiple", n_imputations=5)]), []
    for seed in range(20):
        rows = study(300, 3, signal=1.5, seed=seed)
        rows = gaps(rows.assign(x2=0.7 * rows.x0 + 0.51**0.5 * rows.x2), "x0", share=0.4, seed=seed)
        fit = model.fit(rows)
        found.append([fit.get("coefficient", term=term).p_value < 0.05 for term in ("x2", "x0")])
    useless, useful = np.sum(found, axis=0)
    assert useless <= 3  # Of 20 valid tests, more reject with probability 0.016.
    assert useful >= 18


def test_what_a_pooled_fit_shows(data, tmp_path):
    fit = rs.Cox(f"Surv(time, event) ~ {TERMS}", steps=[FEW]).fit(data)
    row = fit.get("hazard_ratio", term="log(size)")
    assert row.missing_information > fit.get("hazard_ratio", term="age").missing_information
    assert f"{row.missing_information:.2f}" in flat(fit)
    tests = fit.anova()
    assert tests.get("pooled_wald", term="log(size)").p_value == pytest.approx(row.p_value)
    assert tests.get("pooled_wald", term="stage").df == 2
    assert "saved model fills in" in flat(fit.equation())
    assert nomogram_of(fit, 1).predictors
    assert (rs.associations(fit).tidy().n == 300).all()
    rs.Report(fit, tests, fit.proportional_hazards()).save(tmp_path / "r.md")
    text = (tmp_path / "r.md").read_text("utf-8")
    for expected in ("Nelson–Aalen", "imputed 4 times", "Barnard J", "(D1;", "(D2;", "| FMI |"):
        assert expected in text
    assert "single imputation" not in text


def test_complete_rows_are_fitted_once(data):
    model = rs.Logistic(f"y ~ {TERMS}")
    plain, pooled = (replace(model, steps=s).fit(data.dropna()) for s in ([], [FEW]))
    pd.testing.assert_frame_equal(plain.tidy(), pooled.tidy())
    pd.testing.assert_frame_equal(plain.anova().tidy(), pooled.anova().tidy())


def test_fine_gray_is_pooled():
    whole = competing_study(400, signal=1)
    model = rs.FineGray("Surv(time, status) ~ x0 + x1", competing=2, steps=[FEW])
    found, best = (model.fit(d).get("coefficient", term="x0") for d in (gaps(whole, "x0"), whole))
    assert found.lower < best.estimate < found.upper
    assert found.se > best.se


def test_a_separated_outcome_promises_no_profile_likelihood(data):
    fit = rs.Logistic("y ~ size + rare", steps=[FEW]).fit(
        data.assign(rare=data.y * (data.age > 75))
    )
    assert "Firth" in fit.methods()
    assert "profile" not in fit.methods() + flat(fit)


def test_a_signature_is_learnt_once_and_the_named_terms_are_pooled(monkeypatch):
    rows = study(200, 6, signal=1.5).rename(columns={"x0": "age"})
    rows = gaps(rows.assign(x2=0.7 * rows.age + 0.7 * rows.x2), "age", "x3", share=0.4)
    learn, calls = Recipe.learn, []
    monkeypatch.setattr(Recipe, "learn", lambda *a, **k: calls.append(1) or learn(*a, **k))
    model = rs.Logistic("y ~ age + cols('x*')", steps=[FEW, rs.Signature(penalty="ridge")])
    fit = model.fit(rows, n_jobs=1)
    assert len(calls) == 6  # On all the rows, and in five inner folds.
    assert 1 < fit.get("coefficient", term="age").estimate < 2.2
    assert fit.tidy().p_value.isna().all()


def test_infer_imputes_named_terms_and_refuses_incomplete_candidates():
    rows = study(400, 4, signal=1.5).rename(columns={"x0": "age"})
    rows = gaps(rows.assign(x2=0.7 * rows.age + 0.51**0.5 * rows.x2), "age", share=0.4)
    steps = [replace(FEW, n_imputations=3), rs.KeepPredictive(top=2)]
    model = rs.Logistic("y ~ age + cols('x*')", steps=steps)
    found = rs.infer(model, rows, n_resamples=20, n_jobs=1)
    assert found.get("selection_frequency", term="x2").estimate > 0.9
    assert found.significant == ["age", "x1"]
    assert found.get("marginal_association", term="x2").p_value > 0.05
    with pytest.raises(rs.OptionError, match=r"'x3' are filled in.*named terms"):
        rs.infer(model, gaps(rows, "x3"))


def test_a_feature_made_of_incomplete_ones_gets_no_test():
    rows = gaps(study(p=4, signal=1), "x0")
    fit = rs.Logistic("y ~ cols('x*')", steps=[FEW, PCA(2)]).fit(rows)
    with pytest.raises(rs.OptionError, match="cannot be imputed again"):
        fit.anova()
    scaled, plain = (
        rs.Logistic("y ~ cols('x*')", steps=[FEW, *more]).fit(rows).anova().tidy().p_value
        for more in ([rs.Standardize()], [])
    )
    assert_allclose(scaled, plain)


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: rs.Classifier("y ~ .", "naive_bayes", steps=[FEW]), "Classifier has no coeff"),
        (lambda: rs.SurvivalForest("Surv(t, y) ~ .", steps=[FEW]), "SurvivalForest has no coeff"),
        (lambda: rs.Logistic("y ~ .", steps=[FEW], penalty="lasso"), r"Signature\(penalty='lasso"),
        (lambda: rs.Logistic("y ~ .", steps=[FEW, rs.SMOTE()]), "Leave out SMOTE"),
        (lambda: rs.Impute(n_imputations=5), "add method='multiple'"),
        (lambda: rs.Impute(method="multiple", n_imputations=1), "n_imputations"),
        (lambda: rs.Impute(method="multiple", n_imputations=10**6), "at most"),
    ],
)
def test_what_cannot_be_pooled_is_refused_by_name(declare, message):
    with pytest.raises(rs.OptionError, match=message):
        declare()
