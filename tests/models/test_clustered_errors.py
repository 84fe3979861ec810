"""Errors of coefficients when patients have several lesions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import ndtr

import radstats as rs
from radstats.stats.regression import term_tests
from radstats.stats.regression.cox import RiskSets, fit_cox
from radstats.stats.regression.cox_tests import CoxRegression

COX = "Surv(time, status) ~ x + z + kind"
MODELS = {
    "plain": ("cox", rs.Cox(COX, cluster="patient")),
    "stratified": ("cox", rs.Cox(f"{COX} + strata(centre)", cluster="patient")),
    "fine_gray": (
        "competing",
        rs.FineGray("Surv(month, status) ~ x + z", competing=2, cluster="patient"),
    ),
    "logistic": ("logistic", rs.Logistic("y ~ x + z + site", cluster="patient")),
}


def errors(reference, name):
    source, model = MODELS[name]
    fit = model.fit(pd.DataFrame(reference(source)["data"]))
    assert "Mancl and DeRouen 2001" in fit.methods()
    return fit.tidy().query("statistic == 'coefficient'")["se"]


@pytest.mark.parametrize("name", ["plain", "stratified"])
@pytest.mark.checks("Cox", "Clustered SEs", "jackknife.json: survival")
def test_cox_matches_a_newton_step_of_coxph_without_each_patient(reference, name):
    assert_allclose(errors(reference, name), reference("jackknife")[name], rtol=1e-6)


@pytest.mark.checks("FineGray", "Clustered SEs", "jackknife.json: survival")
def test_fine_gray_matches_with_censoring_estimated_again(reference):
    assert_allclose(errors(reference, "fine_gray"), reference("jackknife")["fine_gray"], rtol=1e-6)


@pytest.mark.checks("Logistic", "Clustered SEs", "jackknife.json: stats")
def test_logistic_matches_a_newton_step_of_glm_without_each_patient(reference):
    assert_allclose(errors(reference, "logistic"), reference("jackknife")["logistic"], rtol=1e-6)


def test_patients_who_are_not_left_out_keep_the_steps_of_the_sandwich(reference, monkeypatch):
    sandwich, jackknife = reference("cox")["plain"]["cluster_se"], reference("jackknife")["plain"]
    monkeypatch.setattr(term_tests, "_MOST_LEFT_OUT", 30)
    assert_allclose(errors(reference, "plain"), jackknife, rtol=0.01)
    monkeypatch.setattr(term_tests, "_MOST_LEFT_OUT", 0)
    assert_allclose(errors(reference, "plain"), sandwich, rtol=1e-6)


def test_cox_holds_its_level_with_few_patients_of_unequal_size():
    rng, p_values = np.random.default_rng(0), []
    for _ in range(150):
        patient = np.arange(15).repeat(rng.geometric(0.3, 15))
        x, frailty = np.hsplit(rng.normal(size=(15, 4))[patient], [3])
        time = ndtr(0.85 * frailty[:, 0] + 0.5 * rng.normal(size=len(patient)))
        fit = fit_cox(x, RiskSets(time, 1.0 * (time < 0.7), np.zeros(len(time))))
        p_values += [*CoxRegression(("a", "b", "c"), patient, fit).coefficients().p_values]
    assert np.mean(np.array(p_values) < 0.05) < 0.07


@pytest.mark.parametrize(
    ("kind", "outcome", "options"),
    [
        (rs.Cox, "Surv(time, y)", {}),
        (rs.Cox, "Surv(time, status)", {"competing": 2}),
        (rs.FineGray, "Surv(time, status)", {"competing": 2}),
        (rs.Logistic, "y", {}),
        (rs.Multinomial, "status", {}),
        (rs.Ordinal, "status", {"order": [0, 1, 2]}),
    ],
)
def test_naming_the_ids_of_single_rows_changes_no_inference(kind, outcome, options):
    rng = np.random.default_rng(3)
    data = pd.DataFrame(rng.normal(size=(45, 2)), columns=["x", "z"]).assign(
        who=range(45), time=rng.exponential(size=45), status=rng.integers(3, size=45)
    )
    data["y"] = data["status"] > 0
    named, plain = (
        kind(f"{outcome} ~ x + z", cluster=cluster, **options).fit(data)
        for cluster in ("who", False)
    )
    pd.testing.assert_frame_equal(named.tidy(), plain.tidy())
    pd.testing.assert_frame_equal(named.anova().tidy(), plain.anova().tidy())
    assert "cluster" not in named.methods() + named.anova().methods()


def test_methods_say_how_the_gaps_of_a_patients_lesions_were_drawn(reference):
    data = pd.DataFrame(reference("logistic")["data"])
    data.loc[::4, "x"] = np.nan
    steps = [rs.Impute(method="multiple", n_imputations=2)]
    lesions, single = (
        rs.Logistic("y ~ x + z", steps=steps, cluster=cluster).fit(data).methods()
        for cluster in ("patient", False)
    )
    assert "correlation of the residuals within patients" in lesions
    assert "within patients" not in single
    assert "Bayesian bootstrap" in single
