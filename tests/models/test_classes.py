"""Multinomial and ordinal models: against R, by hand, and what they refuse."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import expit, softmax
from statsmodels.tools.numdiff import approx_fprime, approx_hess

import radstats as rs
from radstats.stats.classes.families import BaselineLogits, CumulativeLogits
from radstats.stats.classes.penalised import TIGHT, Fits
from radstats.stats.classes.regression import ClassRegression
from tests.graded import GRADES, graded

ORDER = ["I", "II", "III", "IV"]
FORMULA = "grade ~ x + z + site"
DATA = graded(150)


@pytest.fixture(scope="module")
def r(reference):
    found = reference("classes")
    return found | {name: pd.DataFrame(found[name]) for name in ("data", "new")}


def rows_of(result, statistic):
    return result.tidy().query("statistic == @statistic")


def table(counts):
    """Rows from the counts of each grade where x is 0, and where it is 1."""
    cells = zip(np.repeat([0, 1], 3), GRADES * 2, strict=True)
    return pd.DataFrame(cells, columns=["x", "grade"]).loc[np.arange(6).repeat(np.ravel(counts))]


@pytest.mark.checks("Multinomial", "Coefficients, errors, tests and risks", "classes.json: nnet")
def test_multinomial_agrees_with_nnet(r):
    fit, expected = rs.Multinomial(FORMULA, cluster=False).fit(r["data"]), r["multinomial"]
    rows = rows_of(fit, "coefficient").sort_values("level", kind="stable")
    assert_allclose(rows.estimate, np.ravel(expected["coefficients"]), atol=1e-5)
    assert_allclose(rows.se, np.ravel(expected["errors"]), atol=1e-5)
    assert_allclose(fit.predict(r["new"])[ORDER], expected["risks"], atol=1e-6)
    site = fit.anova().get("likelihood_ratio", term="site")
    assert (site.estimate, site.df) == (pytest.approx(expected["site_test"], abs=1e-6), 6)
    assert f"{expected['aic']:.2f}" in repr(fit)


@pytest.mark.checks("Ordinal", "Coefficients, errors, tests and risks", "classes.json: ordinal")
def test_ordinal_agrees_with_clm(r):
    fit, expected = rs.Ordinal(FORMULA, order=ORDER, cluster=False).fit(r["data"]), r["ordinal"]
    rows = rows_of(fit, "coefficient")
    # R's thresholds are minus the log odds of lying above each cut.
    assert_allclose(rows.estimate * [-1, -1, -1, 1, 1, 1, 1], expected["coefficients"], atol=1e-7)
    assert_allclose(rows.se, expected["errors"], atol=1e-7)
    assert_allclose(fit.predict(r["new"]), expected["risks"], atol=1e-7)
    assert_allclose(fit.anova().tidy().estimate, expected["tests"], atol=1e-7)
    assert f"{expected['aic']:.2f}" in repr(fit)


@pytest.mark.checks("Ordinal", "Tests of proportional odds", "classes.json: ordinal")
def test_the_check_of_proportional_odds_agrees_with_nominal_test(r):
    check = rs.Ordinal(FORMULA, order=ORDER, cluster=False).fit(r["data"]).proportional_odds()
    assert check.tidy().term.tolist() == ["x", "z", "site", "(All)"]
    assert_allclose(check.tidy().estimate, r["ordinal"]["odds"], atol=1e-6)
    assert_allclose(check.tidy().p_value, r["ordinal"]["odds_p"], atol=1e-6)


@pytest.mark.checks("Ordinal", "Robust errors", "classes.json: ordinal sandwich")
def test_robust_errors_agree_with_sandwich(r):
    fit = rs.Ordinal(FORMULA, order=ORDER, cluster=False).fit(r["data"])
    regression = fit._final.regress(fit._training_rows(), np.arange(160))
    assert_allclose(regression.coefficients().errors, r["ordinal"]["robust"], atol=1e-7)


@pytest.mark.parametrize("family", [BaselineLogits(4), CumulativeLogits(4)])
def test_clustered_errors_are_one_newton_step_after_leaving_out_each_patient(r, family):
    x, patients = r["data"].z.to_numpy(), r["data"].patient.to_numpy() % 12
    codes = r["data"].grade.map(ORDER.index).to_numpy()
    fit = ClassRegression.of(family, codes, x[:, None], ("z",), patients)

    def likelihood(b, rows):
        if len(b) == 4:
            risks = cumulative_risks(b[:3], b[3] * x)
        else:
            risks = softmax(np.append(0, b[:3]) + np.outer(x, np.append(0, b[3:])), axis=1)
        return np.log(risks[rows, codes[rows]]).sum()

    steps = []
    for patient in range(12):
        at = (fit.estimates, likelihood)
        slope = approx_fprime(*at, args=(patients != patient,), centered=True)
        steps.append(np.linalg.solve(approx_hess(*at, args=(patients != patient,)), slope))
    assert_allclose(np.diag(fit.covariance(patients)), np.square(steps).sum(axis=0), rtol=1e-4)


@pytest.mark.checks("Multinomial", "Penalised fits at a given penalty", "classes.json: glmnet")
@pytest.mark.parametrize(("name", "alpha"), [("lasso", 1), ("elastic_net", 0.5), ("ridge", 0)])
def test_penalised_fits_agree_with_glmnet(r, name, alpha):
    x = r["data"].filter(regex="^f").to_numpy()
    codes, family = r["data"].grade.map(ORDER.index).to_numpy(), BaselineLogits(4, reference=2)
    fits = Fits(family, codes, x[:, :0], (x - x.mean(0)) / x.std(0), np.ones((1, 160)), alpha=alpha)
    fits.solve(0.1, TIGHT)
    assert_allclose(np.exp(family.log_risks(fits.odds()[0, :10])), r["glmnet"][name], atol=1e-5)


@pytest.mark.checks("evaluate", "Multiclass, pairwise and class AUCs", "classes.json: pROC")
def test_aucs_agree_with_proc(r):
    fit = rs.Multinomial(FORMULA, cluster=False).fit(r["data"].drop(columns="patient"))
    result, expected = rs.evaluate(fit, r["new"].drop(columns="patient")), r["auc"]
    assert_allclose(result["multiclass_auc"].estimate, expected["hand_till"], atol=1e-9)
    assert_allclose(rows_of(result, "pairwise_auc").estimate, expected["pairs"], atol=1e-9)
    assert_allclose(rows_of(result, "auc").estimate, expected["against_rest"], atol=1e-9)
    assert_allclose(rows_of(result, "auc").se, expected["errors"], atol=1e-9)


def cumulative_risks(intercepts, linear):
    return -np.diff(expit(np.add.outer(linear, intercepts)), prepend=1, append=0)


def test_a_tuned_ordinal_ridge_minimises_its_penalised_likelihood():
    fit = rs.Ordinal("grade ~ age + cols('f*')", order=GRADES, penalty="ridge").fit(DATA)
    x, codes = DATA.filter(regex="^age|^f")[["age", *fit.selected]], DATA.grade.map(GRADES.index)
    z = ((x - x.mean()) / x.std(ddof=1)).to_numpy()

    def loss(b):
        risks = cumulative_risks([b[0], b[0] - np.exp(b[1])], z @ b[2:])
        return -np.log(risks[range(len(z)), codes]).mean() + fit._final.penalty * b[3:] @ b[3:] / 2

    b = minimize(loss, np.zeros(2 + z.shape[1]), tol=1e-9).x
    expected = cumulative_risks([b[0], b[0] - np.exp(b[1])], z @ b[2:])
    assert_allclose(fit.predict(DATA), expected, atol=1e-5)


def test_a_two_by_three_table_by_hand():
    fit = rs.Multinomial("grade ~ x", cluster=False).fit(table([[20, 10, 10], [10, 10, 20]]))
    ratio, slope = (fit.get(name, term="x", level="G3") for name in ("odds_ratio", "coefficient"))
    assert ratio.estimate == pytest.approx((20 / 10) / (10 / 20))
    assert slope.se == pytest.approx(np.sqrt(1 / 20 + 1 / 10 + 1 / 10 + 1 / 20))
    # Above G1 the odds are 1 and 3; above G2, 1/3 and 1. So they are exactly proportional.
    fit = rs.Ordinal("grade ~ x", order=GRADES, cluster=False).fit(fit._training.data)
    assert fit.get("odds_ratio", term="x").estimate == pytest.approx(3)
    assert fit.get("coefficient", term="(Intercept)", level="G3").estimate == pytest.approx(
        -np.log(3)
    )
    assert fit.proportional_odds()["proportional_odds"].p_value == pytest.approx(1, abs=1e-5)


def test_odds_that_are_not_proportional_are_questioned():
    fit = rs.Ordinal("grade ~ x", order=GRADES, cluster=False).fit(
        table([[30, 5, 30], [10, 45, 10]])
    )
    assert any("Would a multinomial model fit better?" in each for each in fit.concerns())


def test_separated_classes_get_a_half_in_every_cell():
    fit = rs.Multinomial("grade ~ x", cluster=False).fit(table([[8, 4, 0], [3, 5, 6]]))
    ratio = fit.get("odds_ratio", term="x", level="G3")
    assert ratio.estimate == pytest.approx((6.5 / 3.5) / (0.5 / 8.5), rel=1e-4)
    assert 1 < ratio.lower < ratio.estimate < ratio.upper < np.inf
    assert "Firth" in fit.methods()


def test_a_separated_ordinal_fit_maximises_the_penalised_likelihood():
    data = pd.DataFrame({"x": np.arange(9.0), "grade": np.repeat(GRADES, 3)})
    fit, codes = rs.Ordinal("grade ~ x", order=GRADES).fit(data), np.repeat(range(3), 3)

    def loss(b):
        def risks(b):
            return cumulative_risks(b[:2], b[2] * data.x.to_numpy())

        slopes = np.array([(risks(b + h) - risks(b - h)).ravel() / 2e-5 for h in 1e-5 * np.eye(3)])
        information = slopes / risks(b).ravel() @ slopes.T
        return -np.log(risks(b)[range(9), codes]).sum() - np.log(np.linalg.det(information)) / 2

    best = minimize(loss, [-2.0, -5, 1], method="Nelder-Mead", options={"xatol": 1e-6})
    assert_allclose(rows_of(fit, "coefficient").estimate, best.x, atol=1e-3)
    assert fit.get("odds_ratio", term="x").lower > 1


def test_far_rows_still_get_risks_that_add_up():
    odds = np.array([[800.0, 799.0], [-799.0, -800.0]])
    for family in (CumulativeLogits(3), BaselineLogits(3)):
        assert_allclose(np.exp(family.log_risks(odds)).sum(axis=1), 1)


@pytest.mark.parametrize("options", [{}, {"penalty": "lasso"}, {"steps": [rs.Signature()]}])
def test_no_risk_depends_on_the_reference(options):
    first, last = (
        rs.Multinomial("grade ~ age + cols('f*')", reference=each, **options).fit(DATA)
        for each in ("G1", "G3")
    )
    assert_allclose(first.predict(DATA), last.predict(DATA), atol=1e-4)
    assert "G1 against G3" in repr(last)


@pytest.mark.parametrize("model", [rs.Multinomial, rs.Ordinal])
def test_multiple_imputation_is_pooled(model):
    gappy = DATA.assign(f0=DATA.f0.mask(DATA.index % 3 == 0))
    steps = [rs.Impute(method="multiple", n_imputations=5)]
    fit = model("grade ~ f0 + f1", order=GRADES, steps=steps).fit(gappy)
    whole = model("grade ~ f0 + f1", order=GRADES).fit(DATA)
    pooled, complete = (rows_of(f, "coefficient").query("term == 'f0'") for f in (fit, whole))
    assert (pooled.se > complete.se).all()
    assert complete.estimate.between(pooled.lower, pooled.upper).all()
    assert "missing_information" in fit.tables()


def test_the_order_is_the_declared_one():
    words = DATA.assign(grade=DATA.grade.map({"G1": "well", "G2": "moderate", "G3": "poor"}))
    order = ["well", "moderate", "poor"]
    declared = rs.Ordinal("grade ~ f0", order=order).fit(words)
    typed = words.assign(grade=pd.Categorical(words.grade, order, ordered=True))
    assert declared.predict(words).equals(rs.Ordinal("grade ~ f0").fit(typed).predict(words))
    backwards = rs.Ordinal("grade ~ f0", order=order[::-1]).fit(typed)
    ratios = [fit.get("odds_ratio", term="f0").estimate for fit in (declared, backwards)]
    assert ratios[0] > 1
    assert ratios[0] * ratios[1] == pytest.approx(1)
    assert declared.classify(words).cat.categories.tolist() == order


def test_numbers_with_a_gap_are_the_same_classes():
    numbers = DATA.assign(grade=DATA.grade.map(GRADES.index).mask(DATA.index == 0))
    fit = rs.Multinomial("grade ~ f0", reference=2).fit(numbers)
    assert fit.get("odds_ratio", term="f0", level="0").estimate < 1
    with pytest.warns(rs.RadstatsWarning, match="no prediction"):
        classes = fit.classify(DATA.assign(f0=DATA.f0.mask(DATA.index == 1)))
    assert classes.isna().tolist() == (DATA.index == 1).tolist()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: rs.Ordinal("grade ~ f0").fit(DATA), "needs the order of 'grade'"),
        (lambda: rs.Ordinal("g ~ f0").fit(DATA.assign(g=DATA.index % 3)), "needs the order"),
        (lambda: rs.Ordinal("grade ~ f0", order={"G1", "G2", "G3"}), "from the lowest"),
        (lambda: rs.Ordinal("grade ~ f0", order=["G1", "G2", "g3"]).fit(DATA), "does not list"),
        (lambda: rs.Ordinal("grade ~ f0", order=[*GRADES, "G4"]).fit(DATA), "no usable row"),
        (lambda: rs.Logistic("grade ~ f0").fit(DATA), "rs.Multinomial, rs.Ordinal or rs.Class"),
        (lambda: rs.Multinomial("sex ~ f0").fit(DATA), "For two, use rs.Logistic"),
        (lambda: rs.Multinomial("age ~ f0").fit(DATA), "at most 12 classes"),
        (lambda: rs.Multinomial("Surv(age, g) ~ f0").fit(DATA.assign(g=1)), "Multinomial needs"),
        (lambda: rs.Multinomial("grade ~ f0", reference="G4").fit(DATA), "not a class"),
        (lambda: rs.Multinomial("grade ~ f0", event="G3"), "takes no event="),
        (lambda: rs.Classifier("grade ~ f0", "naive_bayes", cutoffs=0.5).fit(DATA), "no cutoffs="),
        (lambda: rs.Classifier("grade ~ f0", "ripper").fit(DATA), "RIPPER needs a binary"),
        (lambda: with_step(rs.SMOTE()), "SMOTE needs a binary outcome"),
        (lambda: with_step(rs.ReliefF(top=2)), "ReliefF needs a binary outcome"),
        (lambda: with_step(rs.StabilityLasso()), "StabilityLasso cannot select"),
        (lambda: with_step(rs.DropCorrelated(score=lambda x, y: y @ x)), "DropCorrelated"),
        (lambda: with_step(rs.Signature(learner="naive_bayes")), r"Signature\(learner=\) needs"),
        (lambda: with_step(rs.Standardize()).recalibrate(DATA), "cannot be recalibrated"),
        (lambda: with_step(rs.Standardize()).nomogram(), "no nomogram"),
        (
            lambda: rs.infer(
                rs.Multinomial("grade ~ cols('f*')", steps=[rs.KeepPredictive(top=1)]), DATA
            ),
            "infer cannot",
        ),
        (lambda: rs.BestOf([rs.Multinomial(f"grade ~ f{j}") for j in (0, 1)]).fit(DATA), "BestOf"),
        (
            lambda: rs.Stratified(rs.Multinomial("grade ~ f0"), on="age", at=60).fit(DATA),
            "Stratified",
        ),
        (lambda: rs.compare({"A": rs.Multinomial("grade ~ f0"), "B": "age"}, DATA), "column 'age'"),
        (lambda: rs.evaluate(with_step(), graded(30, 1).replace("G3", "G4")), "holds 'G4'"),
    ],
)
def test_refusals_name_their_cause(attempt, message):
    with pytest.raises(rs.RadstatsError, match=message):
        attempt()


def with_step(*steps):
    return rs.Multinomial("grade ~ cols('f*')", steps=steps).fit(DATA)


@pytest.mark.parametrize(
    ("levels", "stray", "n", "doubt"),
    [
        ([0, 1], 9, 6, "code for a missing"),
        (["low", "middle", "high"], "Not Collected", 20, "code for a missing"),
        (["benign", "malignant"], "malignent", 3, "'malignant' mistyped"),
        (["benign", "malignant"], "cyst", 1, "only one row"),
        (["adeno", "squamous"], "adenosquamous", 4, None),
        (["non-solid", "solid"], "part-solid", 4, None),
        ([7, 8], 9, 4, None),
    ],
)
def test_a_stray_level_is_no_class_unless_it_is_declared(levels, stray, n, doubt):
    frame = pd.DataFrame({"g": [stray] * n + levels * 30})
    frame["x"] = np.random.default_rng(0).normal(size=len(frame))
    if doubt:
        with pytest.raises(rs.DataError, match=doubt):
            rs.Multinomial("g ~ x").fit(frame)
        frame["g"] = pd.Categorical(frame["g"])
    assert stray in rs.Multinomial("g ~ x").fit(frame).predict(frame)


def test_a_class_too_rare_for_the_resamples_is_named():
    frame = pd.DataFrame({"g": ["rare"] * 2 + ["a", "b"] * 20})
    frame[["x", "f1", "f2"]] = np.random.default_rng(0).normal(size=(len(frame), 3))
    with pytest.raises(rs.FitError, match="is in the class 'rare'"):
        rs.validate(
            rs.Multinomial("g ~ x"), frame.assign(site=[0] * 12 + [1] * 30), leave_out="site"
        )
    with pytest.raises(rs.FitError, match="class 'rare'"):
        rs.validate(rs.Multinomial("g ~ cols('f*')", steps=[rs.Signature()]), frame, n_resamples=2)
