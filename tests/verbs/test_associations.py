import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.discrete.discrete_model import MNLogit
from statsmodels.miscmodels.ordinal_model import OrderedModel

import radstats as rs
from radstats.tables.labels import Labels
from tests.portable import cohort

R = json.loads((Path(__file__).parents[1] / "reference" / "associations.json").read_text())
LESIONS, DATA = pd.DataFrame(R["data"]), cohort()
TERMS = "age + log(volume) + stage"
MODELS = {
    "logistic": rs.Logistic(f"y ~ {TERMS}", cluster=False),
    "clustered": rs.Logistic(f"y ~ {TERMS}"),
    "cox": rs.Cox(f"Surv(time, died) ~ {TERMS} + strata(site)", cluster=False),
    "fine_gray": rs.FineGray(f"Surv(time, cause) ~ {TERMS}", competing=2, cluster=False),
}
FIELDS = ["estimate", "lower", "upper", "p_value"]


def ratios(result, model, statistic="odds_ratio"):
    rows = result.tidy()
    return rows[(rows.statistic == statistic) & (rows.model == model)].set_index("term")[FIELDS]


@pytest.mark.checks(
    "associations",
    "Logistic, clustered, stratified Cox and Fine–Gray ratios; overall tests",
    "associations.json: R survival cmprsk",
)
@pytest.mark.parametrize("family", MODELS)
def test_ratios_and_overall_tests_agree_with_r(family):
    result = rs.associations(MODELS[family], LESIONS)
    # FineGray's errors agree with crr's to 1e-4, as its own tests state.
    within = 1e-4 if family == "fine_gray" else 1e-5
    for model, expected in R["ratios"][family].items():
        found = ratios(result, model, MODELS[family].ratio)
        assert found.index.tolist() == expected["term"]
        assert_allclose(found, pd.DataFrame(expected)[FIELDS], rtol=within)
    for model, expected in R["overall"].get(family, {}).items():
        found = result.get("likelihood_ratio", term="stage", model=model).p_value
        assert_allclose(found, expected, rtol=1e-5)


def test_a_category_has_its_reference_row_and_counts():
    """Odds of 1/3 in a, 2/2 in b and 3/1 in c."""
    data = pd.DataFrame({"g x": np.repeat(list("abc"), 4), "y": list("dllldd" + "lldddl")})
    result = rs.associations(rs.Logistic("y ~ C(`g x`, ref='b')", event="d"), data)
    rows = result.table().to_frame().to_numpy()
    assert [[*row[:3], row[3].split(" ")[0]] for row in rows] == [
        ["g x", "12", "6", ""],
        ["a", "4", "1", "0.33"],
        ["b", "4", "2", "Reference"],
        ["c", "4", "3", "3.00"],
    ]
    drawn = [label.get_text() for label in result.plot().axes[0].get_yticklabels()]
    assert list(map(Labels({"g x": "Grade"}).phrase, drawn)) == [f"Grade = {g}" for g in "abc"]
    assert rows[0, 4] == f"{np.exp(-2 * (np.log(0.5) + 3 * np.log(1.5))):.3f}"


def test_both_columns_share_one_unit_and_the_figure_has_the_tables_numbers():
    model = rs.Logistic("y ~ age + cols('f0', 'f1')", steps=[rs.Standardize()])
    result = rs.associations(model, DATA, per={"age": 10})
    scaled = DATA.assign(age=DATA.age / 10, f0=DATA.f0 / DATA.f0.std())
    for term in ("age", "f0"):
        alone = rs.Logistic(f"y ~ {term}").fit(scaled).get("odds_ratio", term=term)
        found = result.get("scaled_odds_ratio", term=term, model="Univariable")
        assert (found.estimate, found.upper) == pytest.approx((alone.estimate, alone.upper))
    per_year = result.get("odds_ratio", term="age", model="Multivariable").estimate
    assert per_year == result.fit.get("odds_ratio", term="age").estimate
    table, panels = result.table().to_frame(), result.plot().axes
    assert table.iloc[0, 0] == "age, per 10"
    for column, axes in zip((3, 5), panels, strict=True):
        texts = [label.get_text() for label in axes.child_axes[0].get_yticklabels()]
        assert texts == table.iloc[:, column].tolist()


def test_a_univariable_feature_is_harmonised_as_the_models_is():
    model = rs.Logistic("y ~ cols('f*')", steps=[rs.ComBat("scanner")])
    result = rs.associations(model, DATA)
    sample = result.fit._chain.transformed(result.fit._training.sample)
    expected = rs.Logistic("y ~ f0").fit(DATA.assign(f0=sample.block[:, 0]))
    found = result.get("odds_ratio", term="f0", model="Univariable").estimate
    assert found == pytest.approx(expected.get("odds_ratio", term="f0").estimate)
    assert found != pytest.approx(rs.Logistic("y ~ f0").fit(DATA)["odds_ratio"].estimate)


@pytest.mark.parametrize(
    "options",
    [{"steps": [rs.Signature(penalty="ridge")]}, {"steps": [rs.KeepPredictive(top=1)]}],
)
def test_what_the_outcome_chose_has_no_test(options):
    result = rs.associations(rs.Logistic("y ~ age + lobe + cols('f*')", **options), DATA, n_jobs=1)
    named = ["age", "lobe[middle]", "lobe[upper]"]
    rows = result.tidy()
    assert rows[rows.model == "Multivariable"][FIELDS[1:]].isna().all(axis=None)
    assert len(ratios(result, "Multivariable")) == 4
    assert ratios(result, "Univariable").index.tolist() == named
    plain = rs.associations(rs.Logistic("y ~ age + lobe"), DATA)
    assert_allclose(ratios(result, "Without features"), ratios(plain, "Multivariable"))


def test_filled_in_values_enter_no_test():
    gappy = DATA.assign(age=DATA.age.mask(DATA.index % 4 == 0))
    result = rs.associations(rs.Logistic("y ~ age + sex", steps=[rs.Impute()]), gappy)
    dropped = rs.associations(rs.Logistic("y ~ age + sex"), gappy)
    assert ratios(result, "Multivariable").p_value.isna().all()
    assert_allclose(ratios(result, "Complete cases"), ratios(dropped, "Multivariable"))
    for each, sizes in ((result, [150, 200]), (dropped, [150, 150])):
        found = [each.get("odds_ratio", term=t, model="Univariable").n for t in ("age", "sex[M]")]
        assert found == sizes
    assert "50 of 200 rows were dropped" in repr(dropped)


def test_univariable_ratios_share_the_models_imputations():
    """Where x is missing by z and the outcome, only imputing from z too recovers its ratio."""
    rng = np.random.default_rng(0)
    z, noise = rng.normal(size=(2, 600))
    full = pd.DataFrame({"z": z, "x": z + 0.4 * noise, "y": rng.random(600) < 0.5})
    full["band"] = rng.choice(list("abc"), 600)
    lost = (rng.random(600) < 0.7) & ((z > 0) == full.y)
    data = full.assign(x=full.x.mask(lost), band=full.band.mask(full.index % 9 == 0))
    steps = [rs.Impute(method="multiple", n_imputations=5)]
    result = rs.associations(rs.Logistic("y ~ z + band + cols('x')", steps=steps), data)
    found = result.get("odds_ratio", term="x", model="Univariable")
    truth, alone = (rs.Logistic("y ~ x", steps=steps).fit(rows) for rows in (full, data))
    assert found.estimate == pytest.approx(truth["odds_ratio"].estimate, rel=0.05)
    assert alone["odds_ratio"].upper < found.lower
    overall = result.table().to_frame().iloc[1]
    for model, column in (("Univariable", 4), ("Multivariable", 6)):
        p_value = result.get("pooled_wald", term="band", model=model).p_value
        assert overall.iloc[column] == f"{p_value:.3f}"


def test_a_separated_level_and_a_constant_column_are_stated():
    data = DATA.assign(y=DATA.y.mask(DATA.lobe == "upper", 1), flat=3.0)
    text = " ".join(repr(rs.associations(rs.Logistic("y ~ lobe + age + flat"), data)).split())
    assert "Univariable: lobe: The outcome is separated" in text
    assert text.count("Not estimable") == 2


def test_a_fit_is_reused_only_as_it_was_fitted(tmp_path):
    fit = rs.Logistic("y ~ age + sex").fit(DATA, level=0.9)
    assert rs.associations(fit).fit is fit
    assert "OR (90% CI)" in repr(rs.associations(fit, DATA))
    fit.save(tmp_path / "fit.json")
    for arguments in ([fit, DATA[:99]], [rs.load(tmp_path / "fit.json")], [fit.recalibrate(DATA)]):
        with pytest.raises(rs.OptionError, match=r"associations\(fit.model, data\)"):
            rs.associations(*arguments)
    for model, reason in [("y ~ age", "takes a regression"), (rs.Logistic("y ~ 1"), "no terms")]:
        with pytest.raises(rs.OptionError, match=reason):
            rs.associations(model, DATA)


@pytest.mark.checks("associations", "Multinomial and ordinal ratios", "live: statsmodels")
def test_classes_agree_with_statsmodels():
    codes, age = DATA.lobe.astype("category").cat.codes, DATA[["age"]] / 10
    result = rs.associations(rs.Multinomial("lobe ~ age + sex"), DATA, per={"age": 10})
    expected = MNLogit(codes, age.assign(one=1)).fit(disp=False)
    found = ratios(result, "Univariable", "scaled_odds_ratio").loc["age"]
    assert_allclose(found.estimate, np.exp(expected.params.loc["age"]), rtol=1e-6)
    assert_allclose(found.p_value, expected.pvalues.loc["age"], rtol=1e-6)
    table = result.table().to_frame()
    assert table.iloc[:2, 0].tolist() == ["age, per 10", "middle against lower"]
    assert table.iloc[:3, 3].tolist() == [f"{p:.3f}" for p in (expected.llr_pvalue, *found.p_value)]
    model = rs.Ordinal("lobe ~ age + sex", order=["lower", "middle", "upper"])
    found = rs.associations(model, DATA).get("odds_ratio", term="sex[M]", model="Univariable")
    male = 1.0 * (DATA[["sex"]] == "M")
    expected = OrderedModel(codes, male, distr="logit").fit(method="newton", disp=False)
    assert_allclose(found.estimate, np.exp(expected.params["sex"]), rtol=1e-5)
