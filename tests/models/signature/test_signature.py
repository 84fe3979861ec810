import json
import re
import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from typer.testing import CliRunner

import radstats as rs
from radstats.cli import app
from radstats.models.display.nomogram import nomogram_of
from radstats.stats.signature.recipe import clip_limits
from radstats.tables.styles import plain
from tests.models.test_equation import with_carets

BINARY, SURVIVAL = (
    "y ~ age + sex + cols('ct*', 'pet*')",
    "Surv(t, e) ~ age + sex + cols('ct*', 'pet*')",
)
CT, PET = "cols('ct*')", "cols('pet*')"


def cohort(n=160, seed=0, p=6, effect=1.2):
    """Simulated. ct0 and ct1 carry signal, and the PET features none."""
    rng = np.random.default_rng(seed)
    x, age = rng.normal(size=(n, 2 * p)), rng.normal(60, 10, n)
    score = (age - 60) / 12 + effect * (x[:, 0] - x[:, 1])
    onset, loss = rng.exponential(np.exp(-score)), rng.exponential(3, n)
    columns = [f"{scan}{j}" for scan in ("ct", "pet") for j in range(p)]
    return pd.DataFrame(np.exp(2 + x / 4), columns=columns).assign(
        age=age,
        sex=rng.choice(["f", "m"], n),
        scanner=rng.choice(["a", "b"], n),
        y=(rng.random(n) < expit(score)).astype(int),
        t=np.minimum(onset, loss),
        e=(onset <= loss).astype(int),
    )


DEV, NEW = cohort(), cohort(400, seed=1)
FOREST = RandomForestClassifier(15)
MODELS = {
    "logistic": rs.Logistic(BINARY, steps=[rs.Signature()]),
    "cox": rs.Cox(SURVIVAL, steps=[rs.Signature()]),
    "two": rs.Logistic(
        BINARY, steps=[rs.Signature("ct", features=CT), rs.Signature("pet", features=PET)]
    ),
    "part": rs.Logistic(BINARY, steps=[rs.Standardize(), rs.Signature(features=CT)]),
    "refit": rs.Cox(SURVIVAL, steps=[rs.Signature(steps=[rs.KeepPredictive(top=2)], penalty=None)]),
    "combat": rs.Logistic(BINARY, steps=[rs.Signature(steps=[rs.ComBat("scanner")])]),
    "forest": rs.Logistic(BINARY, steps=[rs.Signature(learner=FOREST)]),
    "svm": rs.Logistic(BINARY, steps=[rs.Signature(learner="linear_svm")]),
    **{
        penalty: rs.Logistic(BINARY, steps=[rs.Signature(penalty=penalty, adjust=False)])
        for penalty in ("lasso", "ridge", "elastic_net")
    },
}


@cache
def fitted(name):
    return MODELS[name].fit(DEV, n_jobs=1)


def slope(fit, term):
    return fit.get("coefficient", term=term).estimate


def named(data):
    return np.column_stack([data.age, data.sex == "m"])


@pytest.mark.parametrize("name", MODELS)
def test_every_recipe_finds_the_signal(name):
    assert roc_auc_score(NEW.y, fitted(name).predict(NEW)) > roc_auc_score(NEW.y, NEW.age) + 0.08


@pytest.mark.checks(
    "Signature", "Named terms beside the score", "statsmodels: GLM and PHReg offsets"
)
def test_the_named_terms_are_fitted_with_the_weighted_score_as_an_offset():
    for name in ("logistic", "cox"):
        fit = fitted(name)
        score = fit.scores(DEV)["radscore"]
        assert_allclose([score.mean(), score.std()], [0, 1], atol=1e-12)
        offset = slope(fit, "radscore") * score.to_numpy()
        if name == "cox":
            reference = sm.PHReg(DEV.t, named(DEV), DEV.e, offset=offset, ties="efron").fit()
        else:
            x = sm.add_constant(named(DEV))
            reference = sm.GLM(DEV.y.to_numpy(), x, sm.families.Binomial(), offset=offset).fit()
        assert_allclose([slope(fit, "age"), slope(fit, "sex[m]")], reference.params[-2:], rtol=1e-6)
    assert_allclose(fitted("logistic").predict(DEV), expit(lp("logistic", DEV)))
    assert fitted("logistic").predict(DEV).mean() == pytest.approx(DEV.y.mean())


def lp(name, data):
    return fitted(name).scores(data)["linear_predictor"]


def test_a_baseline_hazard_allows_for_the_score():
    rows = DEV.assign(lp=lp("cox", DEV)).sort_values("t")
    at_risk = np.exp(rows.lp)[::-1].cumsum()[::-1]
    hazard = (rows.e / at_risk)[rows.t <= 1].sum()
    expected = 1 - np.exp(-hazard * np.exp(lp("cox", NEW)))
    assert_allclose(fitted("cox").predict(NEW, time=1), expected)


@pytest.mark.parametrize("name", ["logistic", "cox", "two", "part", "refit", "combat", "lasso"])
def test_the_equation_gives_the_predictions(name):
    fit, quantities, current = fitted(name), {}, ""
    tables = [table for name, table in fit.tables().items() if name.startswith("equation")]
    for row in (row for table in tables for row in table.rows):
        symbol, text, *rest = (plain(cell) if cell else "" for cell in row.cells)
        if rest:  # A long score is a table of weights, centres and limits.
            symbol, text = (
                "radscore",
                "+ {0} × (clip({1}, {3}, {4}) − {2})".format(text, symbol, *rest),
            )
        current = symbol or current
        quantities[current] = quantities.get(current, "") + " " + text
    known = {column: NEW[column] for column in NEW} | {"clip": np.clip}

    def value(symbol):
        text = with_carets(quantities[symbol]).replace("×", "*").replace("−", "-")
        text = text.replace("^", "**")
        text = re.sub(r"\[(\w+) = (\w+)\]", r"(\1 == '\2')", text)
        used = {each: value(each) for each in re.findall(r"\w+", text) if each in quantities}
        return eval(text, known | used)

    assert_allclose(value("LP"), lp(name, NEW), atol=1e-5)


def test_a_long_formula_is_an_equation_of_its_own():
    fit = rs.Logistic(BINARY, steps=[rs.Signature(penalty="ridge")]).fit(cohort(p=70), n_jobs=1)
    assert len(fit.equation().rows) < 10
    assert len(fit.table("signature").rows) == 15
    new, score = cohort(p=70), 0
    for name, *cells in (row.cells for row in fit.equation("radscore").rows):
        weight, centre, lower, upper = (
            float(plain(cell).replace("−", "-").replace(" × 10⁻⁶", "e-6")) for cell in cells
        )
        score += weight * (new[name.value].clip(lower, upper) - centre)
    assert_allclose(score, fit.scores(new)["radscore"], atol=1e-5)


@pytest.mark.parametrize("name", ["two", "combat", "forest"])
def test_a_nomogram_has_one_axis_for_each_score(name):
    fit = fitted(name)
    scores = fit.scores(DEV).drop(columns="linear_predictor")
    nomogram = nomogram_of(fit, None)
    scales = {scale.name: scale for scale in nomogram.predictors}
    assert set(scales) == {"age", "sex", *scores}
    rows = pd.concat([DEV, scores], axis=1)
    total = rows.sex.map(dict(zip(scales["sex"].values, scales["sex"].points, strict=True)))
    for each in ("age", *scores):
        total += np.polyval(np.polyfit(scales[each].values, scales[each].points, 1), rows[each])
    (risks,) = nomogram.risks
    line = np.polyfit(risks.points, np.log(np.divide(risks.values, 1 - np.array(risks.values))), 1)
    assert_allclose(expit(np.polyval(line, total)), fit.predict(DEV), atol=1e-8)


def test_signatures_take_their_own_features_and_the_rest_stay_terms():
    two, changed = fitted("two"), NEW.assign(pet0=NEW.pet1.to_numpy()[::-1])
    assert two.scores(changed)["ct"].equals(two.scores(NEW)["ct"])
    assert not two.scores(changed)["pet"].equals(two.scores(NEW)["pet"])
    assert slope(two, "ct") > 5 * slope(two, "pet") > 0
    terms = fitted("part").tidy().query("statistic == 'coefficient'")["term"].tolist()
    assert terms[3:] == [*(f"pet{j}" for j in range(6)), "radscore"]
    assert sorted(fitted("refit").selected) == ["ct0", "ct1"]


def test_adjusting_keeps_the_named_terms_out_of_the_score():
    data = DEV.assign(pet0=DEV.age + np.random.default_rng(0).normal(0, 3, len(DEV)))
    adjusted, alone = (
        rs.Logistic(BINARY, steps=[rs.Signature(adjust=adjust)]).fit(data, n_jobs=1)
        for adjust in (True, False)
    )
    sizes = [abs(f.get("signature_coefficient", term="pet0").estimate) for f in (adjusted, alone)]
    assert sizes[0] < sizes[1] / 3


@pytest.mark.parametrize(
    "steps",
    [
        [rs.KeepPredictive(top=5), rs.Signature()],
        [rs.Signature(steps=[rs.KeepPredictive(top=5)], penalty=None)],
        [rs.Signature(learner=FOREST)],
    ],
)
def test_noise_that_fits_the_training_rows_gets_little_weight(steps):
    fits = [
        rs.Logistic(BINARY, steps=steps).fit(cohort(seed=seed, p=100, effect=0), n_jobs=1)
        for seed in range(3)
    ]
    assert 0 < np.mean([slope(fit, "radscore") for fit in fits]) < 0.2
    assert np.mean([slope(fit, "age") for fit in fits]) == pytest.approx(1 / 12, rel=0.4)


def test_an_empty_signature_leaves_the_clinical_model():
    data = cohort(effect=0)
    step = rs.Signature(steps=[rs.StabilityLasso(n_resamples=20)], penalty=None)
    fit = rs.Logistic(BINARY, steps=[step]).fit(data, n_jobs=1)
    assert fit.selected == []
    assert_allclose(
        fit.predict(NEW[["age", "sex"]]), rs.Logistic("y ~ age + sex").fit(data).predict(NEW)
    )
    assert [scale.name for scale in nomogram_of(fit, None).predictors] == ["age", "sex"]
    assert "signature" not in rs.evaluate(fit, NEW).tables()
    assert "rs.Signature()" in repr(fit)
    assert "rs.added_value" in " ".join(fit.notes)


def test_no_term_has_a_test_in_development():
    for name in ("logistic", "cox"):
        fit = fitted(name)
        assert fit.tidy()[["se", "lower", "upper", "p_value"]].isna().all(axis=None)
        for attempt in (
            lambda: fit.anova(naive=True),  # noqa: B023
            lambda: fit.table(naive=True),  # noqa: B023
            lambda: rs.infer(fit.model, DEV),  # noqa: B023
        ):
            with pytest.raises(rs.OptionError, match=r"Signature.*added_value"):
                attempt()
        assert "radscore" not in set(rs.evaluate(fit, DEV, apparent=True).tidy()["term"])
    with pytest.raises(rs.OptionError, match="Signature"):
        fitted("cox").proportional_hazards()


def test_the_withheld_test_of_a_named_term_would_reject_a_true_null():
    # Age only echoes the features, yet a shrunken score leaves it some of their effect.
    rejected = []
    for seed in range(8):
        rng, data = np.random.default_rng(seed), cohort(seed=seed)
        signal = 4 * np.log(data.ct0 / data.ct1)
        data = data.assign(
            age=signal + rng.normal(0, 0.5, len(data)), y=rng.random(len(data)) < expit(signal)
        )
        fit = MODELS["logistic"].fit(data, n_jobs=1)
        x = sm.add_constant(np.column_stack([named(data), fit.scores(data)["radscore"]]))
        rejected.append(sm.Logit(data.y.to_numpy(float), x).fit(disp=0).pvalues[1] < 0.05)
    assert sum(rejected) >= 4


@pytest.mark.checks("evaluate", "A signature's adjusted ratio", "statsmodels: Logit and PHReg")
@pytest.mark.parametrize("name", ["logistic", "cox"])
def test_new_patients_test_the_frozen_score(name):
    fit = fitted(name)
    x = np.column_stack([named(NEW), fit.scores(NEW)["radscore"]])
    if name == "cox":
        reference, ratio = sm.PHReg(NEW.t, x, NEW.e, ties="efron").fit(), "hazard_ratio"
    else:
        reference, ratio = sm.Logit(NEW.y.to_numpy(), sm.add_constant(x)).fit(disp=0), "odds_ratio"
    found = rs.evaluate(fit, NEW).get(ratio, term="radscore")
    expected = np.exp([reference.params[-1], *reference.conf_int()[-1]])
    assert_allclose([found.estimate, found.lower, found.upper], expected, rtol=1e-6)
    assert found.p_value == pytest.approx(reference.pvalues[-1], rel=1e-3, abs=0)


def test_a_filled_in_named_term_adjusts_no_test():
    fit = rs.Logistic(BINARY, steps=[rs.Impute(), rs.Signature()]).fit(DEV, n_jobs=1)
    gappy = NEW.assign(age=NEW.age.mask(NEW.index < 50), ct0=NEW.ct0.mask(NEW.index > 380))
    every, complete = (rs.evaluate(fit, rows) for rows in (gappy, gappy[50:]))
    ratios = [each.get("odds_ratio", term="radscore") for each in (every, complete)]
    assert ratios[0].upper == pytest.approx(ratios[1].upper)
    assert "50 rows were left out" in repr(every.table("signature"))
    assert "could not be tested" in " ".join(rs.evaluate(fit, NEW[:6]).notes)


def test_dropping_the_score_gives_the_clinical_model():
    options = {"n_resamples": 5, "n_folds": 5, "n_jobs": 1}
    model = rs.Logistic(BINARY, steps=[rs.Signature(penalty="ridge")])
    whole = rs.validate(model, DEV, drop_each=True, **options)
    clinical = rs.validate(rs.Logistic("y ~ age + sex"), DEV, **options)
    dropped = whole.tidy().query("statistic == 'auc_without'").set_index("term")["estimate"]
    assert set(dropped.index) == {"age", "sex", "radscore"}
    assert dropped["radscore"] == pytest.approx(clinical["auc"].estimate)
    assert dropped["radscore"] < dropped["age"] < whole["auc"].estimate


@pytest.mark.parametrize("name", ["logistic", "cox"])
def test_recalibration_changes_the_weight_and_not_the_score(name):
    fit = fitted(name)
    updated = fit.recalibrate(NEW, method="slope")
    factor = updated["recalibration_slope"].estimate
    assert slope(updated, "radscore") == pytest.approx(factor * slope(fit, "radscore"))
    assert updated.scores(NEW)["radscore"].equals(fit.scores(NEW)["radscore"])


def test_a_signatures_own_combat_adapts_to_a_new_scanner():
    site = NEW.assign(scanner="c", ct0=NEW.ct0 + 3)
    scores = fitted("combat").adapt(site).scores(site)["radscore"]
    assert abs(scores.mean()) < 0.1


def test_a_search_and_strata_hold_signatures():
    search = rs.BestOf([rs.Logistic("y ~ age"), MODELS["ridge"]], steps=[rs.Standardize()])
    fit = search.fit(DEV, n_jobs=1)
    assert list(fit.scores(NEW)) == ["radscore", "linear_predictor"]
    assert rs.evaluate(fit, NEW).get("odds_ratio", term="radscore").lower > 1
    strata = rs.Stratified(MODELS["ridge"], on="age", at=60).fit(DEV, n_jobs=1)
    assert roc_auc_score(NEW.y, strata.predict(NEW)) > 0.78
    assert "radscore, per SD" in repr(strata.table("coefficients_1"))
    assert list(strata.scores(NEW)) == ["risk"]


def test_only_a_change_of_units_is_warned_of():
    fit = fitted("logistic")
    far = NEW.assign(ct0=NEW.ct0.mask(NEW.index == 3, 1e6))
    with warnings.catch_warnings(action="error"):
        assert fit.predict(far)[3] == fit.predict(far.replace(1e6, 20.0))[3]
    features = NEW.filter(regex="^ct|^pet")
    for rows in (
        NEW.assign(ct0=NEW.ct0 * 10),
        NEW.assign(ct0=NEW.ct0.mask(NEW.index < 40, NEW.ct0 * 10)),
        NEW.assign(**features * 1000)[:1],
        NEW.assign(age=NEW.age * 12)[:1],
    ):
        with pytest.warns(rs.RadstatsWarning, match="training range"):
            fit.predict(rows)
    with pytest.warns(rs.RadstatsWarning, match="training range"):
        fitted("refit").predict(far)


@pytest.mark.parametrize("n", [2, 21, 41, 100, 101])
def test_no_clip_limit_is_a_patients_value(n):
    values = np.random.default_rng(n).normal(size=(n, 3))
    limits = clip_limits(values)
    assert np.abs(values[:, None] - limits).min() > 1e-6
    assert abs((values < limits[0]).sum(axis=0)[0] - 0.05 * n) < 1


def test_the_command_gives_the_scores_of_a_saved_model(tmp_path):
    fit = fitted("two")
    fit.save(model := tmp_path / "model.json")
    NEW.to_csv(data := tmp_path / "new.csv", index=False)
    done = CliRunner().invoke(app, ["predict", str(model), str(data), "-o", f"{tmp_path}/out.csv"])
    assert done.exit_code == 0, done.output
    out = pd.read_csv(tmp_path / "out.csv")
    assert_allclose(out[["ct", "pet"]], fit.scores(NEW)[["ct", "pet"]], atol=1e-9)
    assert_allclose(out["predicted_risk"], fit.predict(NEW))
    assert json.loads(model.read_bytes())["predictor"]["type"] == "scored_chain"


def test_the_figure_of_a_forest_shows_held_out_scores():
    fit = rs.Logistic(BINARY, steps=[rs.Signature(learner=FOREST)]).fit(
        data := cohort(effect=0), n_jobs=1
    )
    others, events = (
        points.get_offsets()[:, 1] for points in fit.plot("scores").axes[1].collections
    )
    shown = roc_auc_score([0] * len(others) + [1] * len(events), [*others, *events])
    assert shown < 0.65 < 0.95 < roc_auc_score(data.y, fit.scores(data)["radscore"])


def test_every_figure_is_drawn():
    plots = fitted("two").plots()
    assert {"scores_ct", "signature_pet", "lasso_path_ct", "lasso_cv_ct"} <= set(plots)
    assert all(plot.draw().axes for plot in plots.values())


def logistic(*steps, formula=BINARY, **options):
    return lambda: rs.Logistic(formula, steps=list(steps), **options).fit(DEV, n_jobs=1)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: rs.Signature("a`b"), "name="),
        (lambda: rs.Signature(features="ct0"), "one block"),
        (lambda: rs.Signature(features=["ct0"]), "one block"),
        (lambda: rs.Signature(penalty="l1"), "penalty"),
        (lambda: rs.Signature(penalty="lasso", learner=FOREST), "not both"),
        (lambda: rs.Signature(learner="forest"), "random_forest"),
        (lambda: rs.Signature(steps=[rs.Impute()]), "model's own"),
        (lambda: rs.Signature(steps=[rs.SMOTE()]), "SMOTE"),
        (lambda: rs.KeepFrequent([rs.MRMR(top=2), rs.Signature()]), "model's own"),
        (lambda: rs.Classifier(BINARY, "naive_bayes", steps=[rs.Signature()]), "learner="),
        (lambda: rs.SurvivalForest(SURVIVAL, steps=[rs.Signature()]), "SurvivalForest would"),
        (lambda: rs.Cox(SURVIVAL, steps=[rs.Signature(learner=FOREST)]).fit(DEV), "learner="),
        (logistic(rs.Signature(), rs.Standardize()), "come last"),
        (logistic(rs.SMOTE(), rs.Signature()), "real patients"),
        (logistic(rs.Signature(), rs.Signature()), "Two signatures"),
        (logistic(rs.Signature(), penalty="lasso"), "penalty of its own"),
        (logistic(rs.Signature("age")), "already has"),
        (logistic(rs.Signature(), formula="y ~ age"), "has none"),
        (logistic(rs.Signature(features=PET), formula=f"y ~ {CT}"), "no feature of the formula"),
        (logistic(rs.Signature(features=f"{CT} + {PET}")), "as in cols"),
        (logistic(PCA(2), rs.Signature(features=CT)), "cannot name"),
    ],
)
def test_what_cannot_work_is_refused(attempt, message):
    with pytest.raises(rs.RadstatsError, match=message):
        attempt()
