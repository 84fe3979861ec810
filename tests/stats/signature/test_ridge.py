from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import root
from scipy.stats import multivariate_normal, zscore

from radstats.stats.signature.ridge import Evidence, fit_ridge


@pytest.mark.parametrize("p", [5, 60])
def test_ridge_solves_the_penalised_score_equations_of_statsmodels(simulate, p):
    x, null = simulate(1, n=50, p=p, signal=1)
    z, variances = zscore(x), np.linspace(0.01, 0.1, p)
    intercept, found = fit_ridge(null.problem(z, np.ones(p)), null, variances)
    design = np.column_stack([null.named, z])
    if null.time is None:
        model, found = sm.Logit(null.events, sm.add_constant(design)), np.append(intercept, found)
    else:
        model = sm.PHReg(null.time, design, null.events, strata=null.strata, ties="efron")
    precisions = np.append(np.zeros(len(found) - p), 1 / variances)
    expected = root(
        lambda beta: model.score(beta) - precisions * beta,
        np.zeros(len(found)),
        jac=lambda beta: model.hessian(beta) - np.diag(precisions),
        tol=1e-12,
    ).x
    np.testing.assert_allclose(found, expected, atol=1e-7)


@pytest.mark.parametrize("p", [5, 60])
def test_marginal_likelihood_is_a_ratio_of_normal_densities(simulate, p):
    x, null = simulate(2, n=40, p=p, signal=1)
    null, z = replace(null, strata=None), zscore(x)
    residuals = null.events - null.expected
    left = z - (terms := sm.add_constant(null.named)) @ np.linalg.lstsq(terms, z, rcond=None)[0]
    noise, variances = np.mean(residuals**2), np.array([0, 0.01, 0.3])
    covariances = [noise * np.eye(40) + noise**2 * v * left @ left.T for v in variances]
    densities = np.array([multivariate_normal(cov=c).logpdf(residuals) for c in covariances])
    found = Evidence(z, null).log_marginal_likelihood(variances)
    np.testing.assert_allclose(found, densities - densities[0], atol=1e-8)


def test_copies_of_a_patient_are_no_evidence(simulate):
    x, null = simulate(3, p=200)
    z, rows = zscore(x), np.arange(80).repeat(np.random.default_rng(1).integers(1, 5, 80))
    once = Evidence(z, null).prior_variance()
    # Copies of a death are ties, which Efron's rule tells from a single death.
    exact = rows if null.time is None else np.r_[:80, rows[null.events[rows] == 0]]
    assert Evidence(z[exact], null.take(exact)).prior_variance() == pytest.approx(once)
    assert Evidence(z[rows], null.take(rows)).prior_variance() < 1.1 * once
    strangers = replace(null.take(rows), clusters=np.arange(len(rows)))
    assert Evidence(z[rows], strangers).prior_variance() > 10 * once
