import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler

import radstats as rs
from radstats.tables.styles import plain
from tests.portable import cohort

DATA = cohort().assign(volume=lambda d: 4000 * d["size"], tiny=lambda d: d.f1 * 1e-7)
DATA = DATA.assign(smoker=(DATA.f2 > DATA.f2.median()).astype(int))


def rows_of(table):
    """Each row's ratio cell, by its label."""
    return {plain(row.cells[0]): row.cells[2] for row in table.rows}


def row_of(table, term):
    (found,) = [pair for pair in rows_of(table).items() if pair[0].split(", per ")[0] == term]
    return found


def iqr(values):
    return values.quantile(0.75) - values.quantile(0.25)


def assert_per(fit, term, size, **options):
    """The table's ratio is that of a fit to the variable divided by ``size``."""
    cell = row_of(fit.table(**options), term)[1]
    plainly = rs.Logistic(fit.model.formula).fit(DATA.assign(**{term: DATA[term] / size}))
    expected = plainly.get("odds_ratio", term=term)
    np.testing.assert_allclose(
        [cell.value, cell.lower, cell.upper], [expected.estimate, expected.lower, expected.upper]
    )


@pytest.mark.parametrize("steps", [[], [rs.Standardize()]])
def test_a_feature_is_per_sd_unless_another_unit_is_chosen(steps):
    fit = rs.Logistic("y ~ age + cols('volume', 'tiny')", steps=steps).fit(DATA)
    assert_per(fit, "volume", DATA.volume.std())
    assert_per(fit, "tiny", DATA.tiny.std())
    assert_per(fit, "age", 1)
    assert_per(fit, "age", iqr(DATA.age), per="IQR")
    assert_per(fit, "volume", iqr(DATA.volume), per={"volume": "iqr"})
    assert_per(fit, "volume", 500, per={"volume": 500, "age": "sd"})
    label = row_of(fit.table(), "volume")[0]
    assert float(label.removeprefix("volume, per SD (")[:-1]) == round(DATA.volume.std())


def test_a_named_term_is_per_a_power_of_ten_that_can_be_read():
    fit = rs.Logistic("y ~ age + volume + tiny + sex + cols('smoker')").fit(DATA)
    labels = list(rows_of(fit.table()))[1:]
    assert labels == ["age", "volume, per 10000", "tiny, per 10⁻⁸", "sex[M]", "smoker"]
    assert_per(fit, "volume", 1e4)
    assert "1.00 " not in f"{fit!r} {fit.table()!r}"
    per_unit = fit.get("odds_ratio", term="volume").estimate
    assert per_unit == pytest.approx(np.exp(fit.get("coefficient", term="volume").estimate))
    assert per_unit == pytest.approx(1, abs=1e-3)


def test_products_and_functions_follow_their_variables():
    fit = rs.Cox("Surv(months, status) ~ age * sex + log(volume)").fit(DATA)
    table = fit.table(per={"age": 10, "volume": "iqr"})
    for term, size in {"age:sex[M]": 10, "log(volume)": iqr(np.log(DATA.volume))}.items():
        expected = fit.get("hazard_ratio", term=term).estimate ** size
        assert row_of(table, term)[1].value == pytest.approx(expected)


def test_the_sd_is_of_measured_values_and_of_what_a_transformer_leaves():
    gappy = DATA.assign(volume=DATA.volume.mask(DATA.index % 3 == 0))
    fit = rs.Logistic("y ~ cols('volume')", steps=[rs.Impute()]).fit(gappy)
    expected = fit.get("odds_ratio", term="volume").estimate ** gappy.volume.std()
    assert row_of(fit.table(), "volume")[1].value == pytest.approx(expected)
    for steps in ([MinMaxScaler()], [rs.Standardize(), MinMaxScaler(), rs.Standardize()]):
        fit = rs.Logistic("y ~ cols('volume')", steps=steps).fit(DATA)
        assert_per(fit, "volume", DATA.volume.std())
        assert row_of(fit.table(), "volume")[0] == "volume, per SD"


def test_a_loaded_fit_has_the_same_units(tmp_path):
    model = rs.Logistic("y ~ volume + cols('f*')", steps=[rs.Signature(penalty="ridge")])
    fit = model.fit(DATA, n_jobs=1)
    fit.save(tmp_path / "fit.json")
    loaded = rs.load(tmp_path / "fit.json")
    assert "radscore, per SD" in rows_of(loaded.table())
    expected = fit.get("odds_ratio", term="radscore").estimate ** iqr(fit.scores(DATA).radscore)
    assert row_of(loaded.table(per="iqr"), "radscore")[1].value == pytest.approx(expected)
    assert repr(loaded.table(per="iqr")) == repr(fit.table(per="iqr"))


@pytest.mark.parametrize(
    ("per", "reason"),
    [
        ("range", "'sd', 'iqr' or a step"),
        ({"age": 0}, "above 0"),
        ({"age": True}, "above 0"),
        (["age"], "above 0"),
        ({"aeg": 10}, "Did you mean 'age'"),
        ({"sex": 2}, "is a category"),
        ({"volume": 10}, r"as log\(volume\)"),
        ({"rare": "iqr"}, "has no IQR"),
    ],
)
def test_a_unit_that_cannot_be_given_is_refused(per, reason):
    data = DATA.assign(rare=DATA.f0.where(DATA.index % 10 == 0, 0))
    fit = rs.Logistic("y ~ age + sex + log(volume) + rare").fit(data)
    with pytest.raises(rs.OptionError, match=reason):
        fit.table(per=per)
    assert "IQR" not in row_of(fit.table(per="iqr"), "rare")[0]


def test_the_ratios_of_new_patients_have_the_units_of_development():
    model = rs.Logistic("y ~ volume + cols('f*')", steps=[rs.Signature(penalty="ridge")])
    new = cohort(100, seed=1).assign(volume=lambda d: 4000 * d["size"])
    result = rs.evaluate(model.fit(DATA, n_jobs=1), new)
    cells = {plain(row.cells[0]): row.cells[1] for row in result.table("signature").rows}
    expected = result.get("odds_ratio", term="volume").estimate ** 1e4
    assert list(cells) == ["volume, per 10000", "radscore, per SD"]
    assert cells["volume, per 10000"].value == pytest.approx(expected)


def test_ratios_after_selection_are_per_sd_too():
    model = rs.Logistic("y ~ age + cols('volume', 'f3')", steps=[rs.KeepPredictive(top=1)])
    result = rs.infer(model, DATA, per={"age": 10}, n_resamples=20, n_jobs=1)
    for term, size, unit in (("age", 10, "per 10"), ("volume", DATA.volume.std(), "per SD (")):
        label, cell = row_of(result.table(), term)
        assert unit in label
        assert cell.value == pytest.approx(result.get("odds_ratio", term=term).estimate ** size)
