import numpy as np
import pandas as pd
import pytest
from formulaic import model_matrix
from sklearn.impute import KNNImputer
from sklearn.preprocessing import StandardScaler

import radstats as rs
from radstats.data.formula.parse import resolve_formula
from radstats.stats.splines import place_knots
from tests.simulated import study


@pytest.fixture
def data():
    frame = study(40, 3, signal=1)
    rng = np.random.default_rng(1)
    for name in ("age", "T1", "T2", "T1-T2", "wavelet-LLH_glcm_Id", "diagnostics_Mask_Size"):
        frame[name] = rng.normal(size=40)
    return frame.assign(site=list("ab") * 20, patient=np.arange(40) // 2)


def block(formula, data):
    return resolve_formula(formula, data, cluster="patient").block


@pytest.mark.checks("Logistic", "Fitted values of formulas", "logistic.json: stats")
def test_formulas_give_the_fitted_values_of_r(reference):
    r = reference("logistic")
    frame = pd.DataFrame(r["data"])
    for formula, fitted in r["formulas"].items():
        risks = rs.Logistic(formula).fit(frame).predict(frame)
        np.testing.assert_allclose(risks, fitted, atol=1e-8, err_msg=formula)


@pytest.mark.parametrize(
    "right", ["age * site", "center(age) + np.exp(T1)", "site:age + {T1 + T2}"]
)
def test_model_matrix_is_formulaics(data, right):
    procedure = rs.Logistic(f"y ~ {right}").resolve(data)
    ours = procedure.layout.prepare(data).sample.view((), procedure.terms).named_matrix()
    np.testing.assert_allclose(ours, model_matrix(right, data).to_numpy()[:, 1:])


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("I((a - 2)^2)", [1, 0, 4]),
        ("I((a * b)^2)", [1, 0, 16]),
        ("I(a^(1 / 2))", [1, 2**0.5, 2]),
        ("I((-a)^2 - a^2)", [0, 0, 0]),
        ("log2((a + a)^2)", [2, 4, 6]),
        ("I(a > 1 & b)", [0, 0, 1]),
        ("I(a > 3 | b == 0 & a > 1)", [0, 1, 1]),
        ("I((a > 1 & b > 0) == 0)", [1, 1, 0]),
        ("{log2(a) - log2(4 * a)}", [-2, -2, -2]),
        ("I(`x-10` / `x-1` + `x^ or 1`)", [3, 4, 5]),
    ],
)
def test_arithmetic_in_a_term_binds_as_in_r(term, expected):
    columns = {"a": [1, 2, 4], "b": [1, 0, 1], "x-10": [4, 6, 8], "x-1": 2, "x^ or 1": 1}
    frame = pd.DataFrame(columns, dtype=float)
    terms = resolve_formula(f"~ {term}", frame).terms
    _, matrix = terms.learn({name: frame[name].to_numpy() for name in frame}, 3)
    np.testing.assert_allclose(matrix, np.transpose([expected]), atol=1e-12)


def test_a_term_is_the_same_however_it_is_spaced_or_quoted(data):
    terms = resolve_formula("y ~ I(age^2) + I( `age` ** 2 ) + log(T1) - log( T1 )", data).terms
    assert terms.products == (("I(age ^ 2)",),)


@pytest.mark.checks("Logistic Cox", "Spline knots", "logistic.json: rms")
def test_knots_are_those_of_rms(reference):
    for name, case in reference("logistic")["knots"].items():
        for n_knots, expected in zip((3, 4, 5), case["knots"], strict=True):
            knots = place_knots(np.array(case["x"], dtype=float), n_knots)
            np.testing.assert_allclose(knots, expected, atol=1e-10, err_msg=f"{name} {n_knots}")


def test_blocks(data):
    assert block("y ~ cols('x*') - x1", data) == ("x0", "x2")
    assert block("y ~ x0 + cols('x*', 'age')", data) == ("x1", "x2", "age")
    assert block("y ~ radiomics()", data) == ("wavelet-LLH_glcm_Id",)
    assert block("y ~ . - cols('x*', 'T*') - `wavelet-LLH_glcm_Id` - site", data) == ("age",)


@pytest.mark.parametrize("everything", [".", "cols('*')", "cols('?', 'p*', 'a*', 'x*')"])
def test_outcome_time_and_patient_are_never_predictors(data, everything):
    assert not {"y", "age", "patient"} & set(block(f"Surv(age, y) ~ {everything}", data))


def test_a_category_matched_by_the_block_stays_as_a_term(data):
    fit = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=1)], cluster="patient").fit(data)
    assert "site[b]" in set(fit.tidy()["term"])
    assert "always stay" in str(fit)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ age + T1-T2", "`T1-T2`"),
        ("y ~ age + T1 - T2", "removes nothing"),
        ("y ~ . - wavelet-LLH_glcm_Id", "`wavelet-LLH_glcm_Id`"),
        ("y ~ . - stie", "Did you mean 'site'"),
        ("y ~ cols('shape_*')", "matches no column"),
        ("y ~ cols(x0)", "quoted patterns"),
        ("y ~ cols('x*'):age", "interaction"),
        ("y ~ age + y", "is the outcome"),
        ("y ~ age - 1", "intercept"),
        ("y ~ age +", "Write the formula"),
        ("age", "Write the formula"),
        ("~ age", "needs an outcome"),
        ("y ~ age T1", "not a term"),
        ("y ~ (age", "not a term"),
        ("y ~ rcs(age, 2)", "3 to 20 knots"),
        ("y ~ open('f', age)", r"open\(\) cannot be used"),
        ("y ~ I(age.__class__)", "no column 'age.__class__'"),
        ("y ~ I((age + 1).__class__)", "cannot be read"),
        ("y ~ I(age[0])", "may hold only"),
        ("y ~ factor(site, levels=2)", r"C\(column, ref="),
        ("y ~ log(factor(age))", "makes a category"),
        ("y ~ C(site, ref='z')", "not a level"),
        ("y ~ I(site == 'A')", "Did you mean 'a'"),
        ("y ~ log(site)", "arithmetic on categories"),
        ("y ~ log(age)", "undefined in"),
        ("Surv(age, y) ~ T1", "rs.Cox"),
    ],
)
def test_refusals(data, formula, message):
    with pytest.raises(rs.RadstatsError, match=message):
        rs.Logistic(formula, cluster="patient").fit(data)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("PatientID", np.arange(40) // 2),
        ("Unnamed: 0", np.arange(40)),
        ("key", np.random.default_rng(0).permutation(40) + 1000),
        ("scan", [f"s{k}" for k in range(40)]),
    ],
)
def test_dot_refuses_ids(name, values):
    with pytest.raises(rs.FormulaError, match="looks like an id"):
        rs.Logistic("y ~ .", cluster=False).fit(study(40, 3).assign(**{name: values}))


def test_reference_level_and_numeric_categories(data):
    data["grade"] = [1, 2, 3, 3] * 10
    terms = rs.Logistic("y ~ C(site, ref='b') + C(grade)").fit(data).tidy()["term"]
    assert list(terms.unique()) == ["(Intercept)", "site[a]", "grade[2]", "grade[3]"]


def test_selecting_needs_a_block(data):
    with pytest.raises(rs.FormulaError, match="feature block"):
        rs.Logistic("y ~ x0 + x1", steps=[rs.DropCorrelated()]).fit(data)


@pytest.mark.parametrize(
    ("in_r", "plain"),
    [
        ("log(tumour.size)", "log(size)"),
        ("I(tumour.size^2 / 1.5e1) + rcs(tumour.size, 3)", "I(size^2 / 15) + rcs(size, 3)"),
        ("np.log(tumour.size):site", "log(size):site"),
        ("factor(t.stage)", "C(stage)"),
        ("as.factor(t.stage) * age", "C(stage) * age"),
        ("factor(class)", "C(stage)"),
        ("factor(size > 2)", "I(size > 2)"),
        ("relevel(factor(t.stage), ref = 2)", "C(stage, ref=2)"),
        ("C(t.stage, contr.treatment(2))", "C(stage, ref=2)"),
    ],
)
def test_names_and_factors_as_r_writes_them(data, in_r, plain):
    size, stage = np.exp(data["T1"]), np.arange(40) % 3
    data = data.assign(size=size, stage=stage)
    data = data.assign(**{"tumour.size": size, "t.stage": stage, "class": stage})
    ours, expected = (rs.Logistic(f"y ~ {right}").fit(data) for right in (in_r, plain))
    np.testing.assert_allclose(ours.predict(data), expected.predict(data))
    np.testing.assert_allclose(ours.tidy()["estimate"], expected.tidy()["estimate"])


def test_dotted_names_in_surv_and_strata(data):
    data = data.assign(**{"os.time": np.arange(40), "os.event": data["y"], "a.b": data["site"]})
    resolved = resolve_formula("Surv(os.time, os.event) ~ age + strata(a.b)", data)
    assert (resolved.time, resolved.outcome) == ("os.time", "os.event")
    assert resolved.terms.strata == ("a.b",)


def test_radiomics_names_the_numeric_columns_that_it_leaves_out(data):
    resolved = resolve_formula("y ~ log(T1) + radiomics() - cols('x*')", data, cluster="patient")
    assert resolved.notes == (
        "The radiomic features did not include 3 numeric columns: 'age', 'T2', 'T1-T2'.",
    )
    assert resolve_formula("y ~ age", data).notes == ()


def test_radiomics_refuses_part_of_an_export(data):
    data = data.rename(columns={"x0": "FOS_Kurt", "x1": "FOS_Skew", "x2": "FOS_Entropy"})
    with pytest.raises(rs.FormulaError, match=r"only some of the features.*FOS_Kurt"):
        block("y ~ radiomics()", data)
    with pytest.raises(rs.FormulaError, match="only some of the features"):
        rs.combat(data, "site", features="radiomics()")
    assert len(block("y ~ radiomics() + cols('FOS_*')", data)) == 4
    assert len(block("y ~ radiomics() - cols('FOS_*')", data)) == 1


@pytest.mark.parametrize("step", [KNNImputer(), StandardScaler()])
def test_a_scikit_learn_step_needs_a_block(data, step):
    with pytest.raises(rs.FormulaError, match="acts on the feature block"):
        rs.Logistic("y ~ age + site", steps=[step]).fit(data)
