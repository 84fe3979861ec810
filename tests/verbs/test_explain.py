import sys
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.tree import DecisionTreeClassifier

import radstats as rs
from tests.portable import cohort

DEV, NEW = cohort(120), cohort(6, seed=1).set_axis(list("uvwxyz"))


def by_definition(predict, rows, background, names):
    """Shapley values: the mean gain from each variable, over every order of revealing them."""
    found = pd.DataFrame(0.0, rows.index, names)
    orders = list(permutations(names))
    for label, row in rows.iterrows():
        worth = {}
        for order in orders:
            known = [frozenset(order[:k]) for k in range(len(names) + 1)]
            for own in set(known) - set(worth):
                worth[own] = predict(background.assign(**row[list(own)])).mean()
            found.loc[label, list(order)] += np.diff([worth[own] for own in known]) / len(orders)
    return found


@pytest.mark.checks("explain", "Contributions with an interaction", "A case worked by hand")
def test_a_case_worked_by_hand():
    """The odds are 1, 2, 3 and 24 in four equal cells, so the interaction is ln 4.

    With both, a gains ln 2 / 2 from its own term, and half of (1 − 1/4) ln 4 from the product.
    """
    events = {(0, 0): 150, (1, 0): 200, (0, 1): 225, (1, 1): 288}
    rows = [(a, b, i < n) for (a, b), n in events.items() for i in range(300)]
    data = pd.DataFrame(rows, columns=["a", "b", "y"])
    result = rs.explain(rs.Logistic("y ~ a * b").fit(data), data.iloc[[-1, 300]])
    ln2, ln3, ln4 = np.log([2, 3, 4])
    expected = [
        [ln2 / 2 + 3 / 8 * ln4, ln3 / 2 + 3 / 8 * ln4],
        [ln2 / 2 + 1 / 8 * ln4, -ln3 / 2 - 3 / 8 * ln4],
    ]
    assert_allclose(result.contributions(), expected)
    assert_allclose(result["baseline"].estimate, np.log(144) / 4)
    assert_allclose(result.get("importance", term="a").estimate, ln2 / 2 + ln4 / 4)
    effect = result.tidy().query("statistic == 'partial_effect' and term == 'a'")
    assert_allclose(effect.estimate, np.log([3, 48]) / 2 - np.log(144) / 4)


@pytest.mark.parametrize(
    "model",
    [
        rs.Logistic("y ~ rcs(size, 3) * lobe + lobe:age + I(age / size)"),
        rs.Cox("Surv(months, status) ~ log(size) * age * lobe + strata(sex)"),
    ],
)
def test_a_regressions_contributions_are_shapley_values(model):
    fit, names = model.fit(DEV), ["size", "lobe", "age"]

    def linear(rows):
        return fit.scores(rows).linear_predictor

    expected = by_definition(linear, NEW[:1], DEV, names)
    assert_allclose(rs.explain(fit, NEW).contributions()[:1][names], expected, atol=1e-10)


@pytest.mark.parametrize(
    "steps", [[rs.ComBat("scanner"), rs.Standardize()], [PCA(3)], [rs.Impute()]]
)
def test_a_signature_is_shared_among_its_features(steps):
    signature = rs.Signature(penalty=None)
    fit = rs.Logistic("y ~ age + cols('f*')", steps=[*steps, signature]).fit(DEV, n_jobs=1)
    result = rs.explain(fit, NEW)
    whole, scores = result.contributions(), fit.scores(NEW)
    assert list(whole) == ["age", "radscore"]
    assert_allclose(whole.sum(axis=1) + result["baseline"].estimate, scores.linear_predictor)
    assert_allclose(result.contributions("radscore").sum(axis=1), whole.radscore)


def test_a_clipped_feature_contributes_what_it_changes():
    model = rs.Logistic("y ~ cols('f*')", steps=[rs.Signature(penalty="ridge")])
    fit = model.fit(DEV, n_jobs=1)
    row = NEW[:1].assign(f0=DEV.f0.max())
    change = fit.scores(DEV.assign(f0=DEV.f0.max())) - fit.scores(DEV)
    found = rs.explain(fit, row).contributions("radscore").f0
    assert_allclose(found, change.linear_predictor.mean())


@pytest.mark.checks("explain", "Linear and tree contributions", "live: shap")
def test_contributions_agree_with_shap():
    shap = pytest.importorskip("shap")
    names = ["size", "f0", "f1"]
    background = DEV[:40]
    fit = rs.Logistic("y ~ size + cols('f0', 'f1')").fit(DEV)
    slopes = np.array([fit.get("coefficient", term=name).estimate for name in names])
    expected = shap.LinearExplainer((slopes, 0.0), background[names]).shap_values(NEW[names])
    assert_allclose(rs.explain(fit, NEW, background=background).contributions(), expected)
    # Two variables at most act together in this tree, so an order and its reverse are exact.
    learner = DecisionTreeClassifier(max_depth=2, random_state=0)
    fit = rs.Classifier("y ~ size + f0 + f1", learner, calibrate=False).fit(DEV, n_jobs=1)
    tree = shap.TreeExplainer(learner.fit(DEV[names], DEV.y), background[names])
    found = rs.explain(fit, NEW, background=background).contributions()
    assert_allclose(found, tree.shap_values(NEW[names])[..., 1], atol=1e-6)
    assert found.abs().to_numpy().max() > 0.1


@pytest.mark.parametrize(
    "model",
    [
        rs.Classifier("y ~ lobe + cols('f0', 'tiny')", "naive_bayes", steps=[rs.Standardize()]),
        rs.Stratified(
            rs.Logistic("y ~ sex + cols('f0', 'tiny')", steps=[rs.ComBat("scanner")]),
            on="age",
            at=60,
        ),
    ],
)
def test_any_model_adds_up_whatever_the_other_rows_and_the_units(model):
    pytest.importorskip("shap")
    dev, new = (rows.assign(tiny=rows.f1 * 1e-12) for rows in (DEV, NEW[:3]))
    fit, state = model.fit(dev, n_jobs=1), np.random.get_state()[1].copy()  # noqa: NPY002
    result = rs.explain(fit, new)
    found = result.contributions()
    assert_allclose(found.sum(axis=1) + result["baseline"].estimate, fit.predict(new))
    assert found.tiny.abs().mean() > 0.01
    assert_allclose(rs.explain(fit, new[2:]).contributions(), found[2:])
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002


def test_a_regression_needs_no_extra_and_a_learner_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "shap", None)
    assert rs.explain(rs.Logistic("y ~ age").fit(DEV), NEW).contributions().shape == (6, 1)
    with pytest.raises(rs.RadstatsError, match="'explain' extra"):
        rs.explain(rs.Classifier("y ~ age", "naive_bayes").fit(DEV, n_jobs=1), NEW)


def test_an_incomplete_row_is_kept_as_missing():
    fit, gappy = rs.Logistic("y ~ age + sex").fit(DEV), NEW.assign(age=NEW.age.drop("v"))
    with pytest.warns(rs.RadstatsWarning, match="'v' have no prediction"):
        result = rs.explain(fit, gappy.drop(columns="y"))
    assert result.contributions().age.isna().tolist() == (NEW.index == "v").tolist()
    assert "1 of 6 rows have no prediction" in repr(result)
    with pytest.raises(rs.OptionError, match="0 of the rows"):
        result.waterfall("v")


def test_a_loaded_fit_compares_with_a_cohort(tmp_path):
    fit = rs.Logistic("y ~ age + sex").fit(DEV)
    fit.save(tmp_path / "fit.json")
    loaded, expected = rs.load(tmp_path / "fit.json"), rs.explain(fit, NEW).contributions()
    assert_allclose(rs.explain(loaded, NEW, background=DEV).contributions(), expected)
    assert_allclose(rs.explain(loaded, DEV).contributions().mean(), 0, atol=1e-12)
    with pytest.raises(rs.DataError, match="background="):
        rs.explain(loaded, NEW)


def test_the_figures_hold_the_contributions_in_the_datas_units():
    fit = rs.Logistic("y ~ lobe + cols('f0')", steps=[rs.Standardize()]).fit(DEV)
    result = rs.explain(fit, NEW)
    found = result.contributions()
    assert_allclose(result.plot().axes[0].collections[0].get_offsets()[:, 0], found.f0)
    points = result.plot("effects").axes[0].collections[0].get_offsets()
    assert_allclose(points, np.column_stack([NEW.f0, found.f0]))
    bars = result.plot("importance").axes[0].patches
    assert_allclose([bar.get_width() for bar in bars], found.abs().mean()[["f0", "lobe"]])
    last = result.waterfall("w").draw().axes[0].patches[-1]
    assert_allclose(last.get_x() + last.get_width(), fit.scores(NEW).linear_predictor["w"])


def test_one_of_several_classes_is_explained():
    def total(fit, **options):
        result = rs.explain(fit, NEW, **options)
        return result.contributions().sum(axis=1) + result["baseline"].estimate

    fit = rs.Multinomial("lobe ~ age + sex").fit(DEV)
    risks = fit.predict(NEW)
    assert_allclose(total(fit, event="middle"), np.log(risks.middle / risks.lower))
    with pytest.raises(rs.OptionError, match="Choose from 'middle', 'upper'"):
        total(fit)
    fit = rs.Ordinal("lobe ~ age + sex", order=["lower", "middle", "upper"]).fit(DEV)
    assert_allclose(total(fit), fit.scores(NEW).linear_predictor)
    pytest.importorskip("shap")
    fit = rs.Classifier("lobe ~ age + f0", "naive_bayes").fit(DEV, n_jobs=1)
    assert_allclose(total(fit, event="middle"), fit.predict(NEW).middle)
