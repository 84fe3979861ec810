import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from statsmodels.duration.hazard_regression import PHReg

import radstats as rs
from tests.models.censored import FORMULA, censored_study

PLAIN = "Surv(time, status) ~ x + z + kind"
FORMULAS = {"plain": PLAIN, "stratified": PLAIN + " + strata(centre)"}
TOLERANCE = 1e-6


@pytest.fixture(scope="module")
def r(reference):
    return reference("cox")


@pytest.fixture(scope="module")
def data(r):
    return pd.DataFrame(r["data"])


def column(fit, statistic, field):
    rows = fit.tidy()
    return rows.loc[rows.statistic == statistic, field].to_numpy()


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.checks("Cox", "Coefficients, SEs, tests, risks", "cox.json: survival")
def test_estimates_tests_and_risks_match_coxph(r, data, name):
    fit, expected = rs.Cox(FORMULAS[name], cluster=False).fit(data), r[name]
    found = {
        "coefficients": column(fit, "coefficient", "estimate"),
        "se": column(fit, "coefficient", "se"),
        "p_value": column(fit, "coefficient", "p_value"),
        "lower": column(fit, "hazard_ratio", "lower"),
        "likelihood_ratio": fit.anova().tidy().estimate,
        "zph": fit.proportional_hazards().tidy().estimate,
        "zph_p": fit.proportional_hazards().tidy().p_value,
        "risk": [fit.predict(data.head(6), time=time) for time in r["times"]],
    }
    for what, values in found.items():
        assert_allclose(values, expected[what], rtol=TOLERANCE, atol=1e-12, err_msg=what)
    assert "null {:.2f}, fitted {:.2f}".format(*expected["loglik"]) in fit._footer[0]
    assert fit.rows_used.sum() == 119


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.checks("Cox", "Robust SEs", "cox.json: survival")
def test_robust_errors_match_coxph_under_ties(r, data, name):
    fit = rs.Cox(FORMULAS[name], robust=True, cluster=False).fit(data)
    assert_allclose(column(fit, "coefficient", "se"), r[name]["robust_se"], rtol=TOLERANCE)
    assert "Lin and Wei 1989" in fit.methods()


def test_coefficients_match_lifelines(data):
    lifelines = pytest.importorskip("lifelines")
    rows = data.dropna()[["time", "status", "x", "z", "centre"]]
    theirs = lifelines.CoxPHFitter().fit(rows, "time", "status", strata="centre")
    ours = rs.Cox("Surv(time, status) ~ x + z + strata(centre)").fit(rows)
    assert_allclose(column(ours, "coefficient", "estimate"), theirs.params_, atol=1e-4)


def test_a_case_worked_by_hand():
    # With r the hazard ratio, Efron's likelihood of the tie is r / ((r + 2)(r/2 + 3/2)),
    # which is greatest at r² = 6.
    rows = pd.DataFrame({"t": [2, 1, 5, 1], "s": [0, 1, 1, 1], "x": [0, 1, np.nan, 0]})
    fit, ratio = rs.Cox("Surv(t, s) ~ x").fit(rows), np.sqrt(6)
    assert fit["hazard_ratio"].estimate == pytest.approx(ratio)
    hazard = 1 / (ratio + 2) + 2 / (ratio + 3)
    assert fit.predict(rows.head(1), time=1).item() == pytest.approx(1 - np.exp(-hazard))


def test_the_score_is_centred_and_ignores_units(data):
    rows = data.dropna()
    score = rs.Cox(PLAIN).fit(rows).predict(rows)
    moved = rows.assign(x=rows.x * 1e-9, z=rows.z + 1e6)
    assert score.mean() == pytest.approx(0, abs=1e-12)
    assert_allclose(rs.Cox(PLAIN).fit(moved).predict(moved), score, atol=1e-7)


def test_a_monotone_likelihood_gets_firths_fit():
    from firthmodels import FirthCoxPH

    rows = censored_study(40, 2)
    rows["rare"] = ((rows.status == 0) & (rows.index % 2 == 0)).astype(int)
    model = rs.Cox("Surv(time, status) ~ x0 + rare")
    fit = model.fit(rows)
    theirs = FirthCoxPH(backend="numpy", gtol=1e-9, xtol=1e-9, max_iter=200)
    theirs.fit(rows[["x0", "rare"]].to_numpy(), (rows.status == 1, rows.time)).lrt()
    assert_allclose(column(fit, "coefficient", "estimate"), theirs.coef_, atol=1e-4)
    assert_allclose(column(fit, "coefficient", "p_value"), theirs.lrt_pvalues_, atol=1e-4)
    limits = [column(fit, "coefficient", side) for side in ("lower", "upper")]
    assert_allclose(np.transpose(limits), theirs.conf_int(method="pl"), atol=1e-3)
    assert "monotone" in fit.methods()
    assert any("monotone" in note for note in rs.validate(model, rows, n_resamples=4).notes)


@pytest.mark.parametrize("seed", range(4))
def test_tiny_separated_studies_get_intervals_or_say_why_not(seed):
    rows = censored_study(12, 3, signal=4, censoring=1, seed=seed)
    rows = rows.assign(censored=1 - rows.status)
    fit = rs.Cox(FORMULA + " + censored").fit(rows)
    lower, estimate, upper = (column(fit, "coefficient", f) for f in ("lower", "estimate", "upper"))
    assert fit._final.monotone
    missing = np.isnan([lower, upper]).sum()
    assert (lower < estimate).sum() + (estimate < upper).sum() == 8 - missing >= 5
    assert ("too far out" in " ".join(fit.notes)) == (missing > 0)


def test_a_predictor_that_is_the_outcome_is_refused():
    rows = censored_study(100, 1, censoring=0).assign(x0=lambda d: -d.time)
    with pytest.raises(rs.FitError, match="derived from the outcome"):
        rs.Cox(FORMULA).fit(rows)


@pytest.mark.parametrize("penalty", [None, "ridge"])
def test_columns_that_say_nothing_within_strata_are_left_out(data, penalty):
    rows = data.dropna().assign(
        north=lambda d: (d.centre == "north") * 1.0, twice=lambda d: 2 * d.x
    )
    fit, alone = (
        rs.Cox(f"Surv(time, status) ~ {x} + cols('z') + strata(centre)", penalty=penalty).fit(rows)
        for x in ("x + twice + north", "x")
    )
    assert fit._final.aliased == ("twice", "north")
    assert_allclose(fit.predict(rows, time=3), alone.predict(rows, time=3))


def test_an_empty_model_predicts_the_nelson_aalen_risk():
    rows = pd.DataFrame({"t": [3, 1, 2, 4], "s": [1, 1, 0, 0]})
    fit = rs.Cox("Surv(t, s) ~ 1").fit(rows)
    assert_allclose(fit.predict(rows, time=3), 1 - np.exp(-(1 / 4 + 1 / 2)))
    assert "No predictor was kept" in repr(fit)


@pytest.mark.parametrize("time", [1e9, -1, np.nan, "12", [3, 6]])
def test_an_impossible_horizon_is_refused(data, time):
    with pytest.raises(rs.OptionError, match="time="):
        rs.Cox(PLAIN).fit(data).predict(data.head(3), time=time)


def test_bad_outcomes_are_refused(data):
    with pytest.raises(rs.DataError, match="event="):
        rs.Cox(PLAIN).fit(data.assign(status=data.status + 1))
    with pytest.raises(rs.DataError, match="negative in rows 0"):
        rs.Cox(PLAIN).fit(data.assign(time=data.time.mask(data.index == 0, -3)))
    with pytest.raises(rs.FitError, match="same value"):
        rs.Cox(PLAIN).fit(data.assign(status=0))
    with pytest.raises(rs.FormulaError, match="Surv"):
        rs.Cox("status ~ x").fit(data)


def test_a_penalty_respects_strata_and_withholds_p_values():
    rows = censored_study(200, 4)
    rows["centre"] = np.arange(200) % 2
    rows["time"] *= np.where(rows.centre == 1, 0.02, 1)
    rows["x3"] = rows.centre + rows.x3 / 100
    fit = rs.Cox(FORMULA + " + strata(centre)", penalty="lasso", rule="1se").fit(rows)
    assert fit.selected == ["x0", "x1"]
    assert np.isnan(column(fit, "hazard_ratio", "p_value")).all()
    assert "x3" in rs.Cox(FORMULA, penalty="lasso").fit(rows).selected


def test_copies_of_patients_do_not_sharpen_the_tests():
    rows = censored_study(300, 1, signal=0.2).assign(patient=range(300))
    formula = "Surv(time, status) ~ x0"
    once = rs.Cox(formula, cluster="patient").fit(rows)
    copies = rs.Cox(formula, cluster="patient").fit(pd.concat([rows] * 4))
    for test in ("anova", "proportional_hazards"):
        found, expected = (getattr(fit, test)().tidy().p_value[0] for fit in (copies, once))
        assert np.log(found) == pytest.approx(np.log(expected), rel=0.1)


def test_crossing_hazards_raise_a_concern():
    rng = np.random.default_rng(0)
    x = np.arange(200) % 2
    rows = pd.DataFrame({"x": x, "t": rng.weibull(0.6 + 2 * x), "s": 1})
    assert "'x'" in rs.Cox("Surv(t, s) ~ x").fit(rows).proportional_hazards().concerns()[0]


def test_the_calibration_slope_of_a_stratified_fit_is_that_of_a_stratified_regression():
    def cohort(seed):
        data = censored_study(300, seed=seed).assign(centre=["a", "b"] * 150)
        # The baselines cross, so they are far from proportional.
        return data.assign(time=data.time.where(data.centre == "a", data.time**0.25))

    old, new = cohort(0), cohort(1)
    model = rs.Cox("Surv(time, status) ~ x0 + x1 + strata(centre)")
    validated = rs.validate(model, old, n_resamples=10, n_jobs=1)
    assert validated["cox_slope"].apparent == pytest.approx(1, abs=1e-6)
    score = validated.fit.predict(new).to_frame()
    expected = PHReg(new.time, score, new.status, strata=new.centre, ties="efron").fit()
    found = rs.evaluate(validated.fit, new)["cox_slope"]
    assert found.estimate == pytest.approx(expected.params[0], rel=1e-5)
