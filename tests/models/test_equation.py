import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import radstats as rs
from tests.portable import cohort

DEV, NEW = cohort(), cohort(60, seed=1)
SPELLINGS = {"−": "-", "×": "*", "^": "**", " = ": " == ", "≠": "!=", "≥": ">=", "≤": "<="}
SPELLINGS |= {"[": "(1 * (", "]": "))", " and ": " & ", " or ": " | "}
FUNCTIONS = {"max": np.maximum, "ln": np.log, "clip": np.clip} | {
    name: getattr(np, name) for name in ("exp", "sqrt", "abs", "log2", "log10")
}


def with_carets(text):
    assert "^" not in text
    return re.sub("[⁻⁰¹²³⁴-⁹]+", lambda m: f"^({unicodedata.normalize('NFKC', m[0])})", text)


def printed(table):
    """Each quantity's text, as a reader would copy it from the page."""
    quantities = []
    for name, text in table.to_frame().to_numpy():
        quantities += [[name, ""]] * bool(name)
        quantities[-1][1] += f" {text}"
    return dict(quantities)


def as_python(text):
    text = with_carets(text)
    for sign, python in SPELLINGS.items():
        text = text.replace(sign, python)
    return text


def worked_out(table, data):
    levels = {level: level for name in ("sex", "lobe", "scanner") for level in data[name]}
    known = FUNCTIONS | levels | {name: data[name].to_numpy() for name in data}
    known["P"] = lambda name: known[f"P({name})".replace("|", "or")]
    # A signature's score is written under the sum that reads it.
    for name, text in sorted(printed(table).items(), key=lambda row: "radscore" not in row[0]):
        if name != "Risk by t" and not name.endswith("(j)"):
            assert name not in data
            text = re.sub(r"P\((.*?)\)", r"P('\1')", re.sub(r"(?<=radscore)\[(.)]", r"_\1", text))
            known[re.sub(r"\[(.)]", r"_\1", name)] = eval(as_python(text), known)
    return known


@pytest.mark.parametrize(
    ("formula", "steps"),
    [
        ("y ~ rcs(size, 5) + rcs(log(bmi), 3) * sex + C(lobe, ref='upper')", []),
        ("y ~ scale(age) + center(bmi):lobe + I(-size^2 / 2e9) + log1p(f0) + sqrt(f1)", []),
        ("y ~ I((age >= 60) & (sex == 'F')) + I(size * 1e9) + I(size * 2) + I(f0 - (f1 - 2))", []),
        (
            "y ~ size + cols('f*')",
            [rs.Impute(), rs.ComBat("scanner"), rs.Standardize(), rs.Lasso()],
        ),
        ("y ~ cols('f*')", [rs.ComBat("scanner", covariates=["age", "lobe"], transform="log")]),
        ("y ~ cols('f*')", [rs.Standardize(), rs.ComBat("scanner", reference="B"), rs.SMOTE()]),
        ("y ~ 1", []),
    ],
)
def test_the_printed_equation_reproduces_predict(formula, steps):
    fit = rs.Logistic(formula, steps=steps).fit(DEV, n_jobs=1)
    for each in (fit, fit.recalibrate(cohort(seed=2, shift=1))):
        risk = worked_out(each.equation(), NEW)["Risk"]
        np.testing.assert_allclose(each.predict(NEW), risk, atol=1e-6)


def test_a_spline_keeps_its_digits_far_beyond_its_knots():
    fit = rs.Logistic("y ~ rcs(size, 5)").fit(DEV)
    far = NEW.assign(size=np.geomspace(1, 1000, len(NEW)))
    expected = fit._final.linear_predictor(fit._complete_rows(far)[0])
    np.testing.assert_allclose(worked_out(fit.equation(), far)["LP"], expected, 1e-5, 1e-6)


def test_a_symbol_never_takes_the_name_of_a_column():
    names = {"size": "k1", "f0": "z1", "f1": "s1"}
    model = rs.Logistic("y ~ rcs(k1, 3) + cols('z1', 's1')", steps=[rs.Standardize()])
    fit, new = model.fit(DEV.rename(columns=names)), NEW.rename(columns=names)
    np.testing.assert_allclose(worked_out(fit.equation(), new)["Risk"], fit.predict(new), atol=1e-6)


@pytest.mark.parametrize("times", [None, 12, [0, 0.05, 36.5]])
def test_a_cox_equation_gives_the_score_and_each_stratum_its_risk(times):
    original = rs.Cox("Surv(months, status) ~ rcs(size, 3) + lobe + strata(sex)").fit(DEV)
    women = cohort(seed=2).query("sex == 'F'")
    for fit, sexes in ((original, "FM"), (original.recalibrate(women, method="slope"), "F")):
        known = worked_out(fit.equation(times=times), NEW)
        np.testing.assert_allclose(known["LP"], fit.predict(NEW), atol=1e-6)
        found = [m for name in known if (m := re.fullmatch(r"S0\((.*)\), sex = (.)", name))]
        assert {match[2] for match in found} == set(sexes)
        assert times is None or len(found) == len(sexes) * np.size(times)
        for match in found:
            rows = NEW.sex == match[2]
            risk = 1 - known[match[0]] ** np.exp(known["LP"][rows])
            np.testing.assert_allclose(
                fit.predict(NEW[rows], time=float(match[1])), risk, atol=1e-6
            )
    assert printed(fit.equation())["Risk by t"].strip() == "1 − exp(exp(LP) × ln(S0(t)))"


@pytest.mark.parametrize(
    ("model", "options"),
    [(rs.Ordinal, {"order": list("ABCD")}), (rs.Multinomial, {"reference": "B"})],
)
@pytest.mark.parametrize("steps", [[], [rs.Signature(penalty="ridge")]])
def test_the_equation_of_classes_gives_each_probability(model, options, steps):
    data = DEV.assign(grade=pd.qcut(DEV.months.rank(), 4, list("ABCD")).astype(str))
    fit = model("grade ~ log(size) + lobe + cols('f*')", steps=steps, **options).fit(data, n_jobs=1)
    known = worked_out(fit.table("equation"), NEW)
    risks = np.column_stack([known[f"P({name})"] for name in "ABCD"])
    np.testing.assert_allclose(risks, fit.predict(NEW), atol=1e-6)


@pytest.mark.parametrize(
    ("terms", "steps"),
    [
        ("lobe + strata(sex)", []),
        ("age + cols('f*')", [rs.Signature(penalty="ridge")]),
        ("bmi", [rs.Impute(method="multiple", n_imputations=2)]),
    ],
)
def test_two_causes_and_their_printed_hazards_give_the_cumulative_incidence(terms, steps):
    # Whole months tie the two causes.
    data = DEV.assign(months=np.ceil(DEV.months), bmi=DEV.bmi.mask(DEV.index < 9))
    data.loc[::3, "status"] *= 2
    model = rs.Cox(f"Surv(months, status) ~ size + {terms}", steps=steps, event=1, competing=2)
    fit, new = model.fit(data, n_jobs=1), NEW.query("sex == 'M'")
    known = worked_out(fit.equation(), new)
    rules = {k[0]: as_python(v) for k, v in printed(fit.equation()).items() if k.endswith("(j)")}
    values = {name: {0: known.get(f"{name}(0)")} for name in (*rules, "h1", "h2")}
    known |= {name: own.get for name, own in values.items()}
    hazards = fit.equation("hazards", times=24).to_frame()
    # The men's stratum is the last.
    for j, time, *rises in hazards.iloc[np.flatnonzero(hazards.j == "1")[-1] :].to_numpy():
        known["j"] = int(j)
        values["h1"][int(j)], values["h2"][int(j)] = (eval(as_python(each)) for each in rises)
        for name, rule in rules.items():
            values[name][int(j)] = eval(rule, known)
        if time == "5":
            np.testing.assert_allclose(values["F"][int(j)], fit.predict(new, time=5), atol=1e-6)
    np.testing.assert_allclose(values["F"][int(j)], fit.predict(new, time=24), atol=1e-6)
    assert "equation_hazards" in fit.tables()


def test_steps_that_cannot_be_written_out_are_named():
    fit = rs.Logistic("y ~ cols('f*')", steps=[PCA(1)]).fit(DEV)
    assert "as the saved model computes it" in printed(fit.equation())["z1"]


def test_the_fills_for_missing_values_are_given():
    fit = rs.Logistic("y ~ age + sex", steps=[rs.Impute()]).fit(DEV)
    expected = f"age = {DEV.age.median():g}; sex = {DEV.sex.mode()[0]}."
    assert expected in " ".join(repr(fit.equation()).split())


def test_a_report_holds_the_equation_under_its_labels():
    fit = rs.Logistic("y ~ size").fit(DEV)
    text = repr(rs.Report(fit, labels={"size": ("Diameter", "mm")}))
    assert f"+ {fit.get('coefficient', term='size').estimate:.8g} × Diameter (mm)" in text


def test_times_are_checked():
    with pytest.raises(rs.OptionError, match="binary"):
        rs.Logistic("y ~ size").fit(DEV).equation(times=12)
    fit = rs.Cox("Surv(months, status) ~ size").fit(DEV)
    for times, reason in [(600, "beyond the follow-up"), (-1, "one number"), ("12", "one number")]:
        with pytest.raises(rs.OptionError, match=reason):
            fit.equation(times=times)
