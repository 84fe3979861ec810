"""Simulated patients with one to six correlated nodules, where the truth is known."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit, ndtr, ndtri

from radstats.inference.binary.auc import auc
from radstats.inference.binary.calibration import calibration
from radstats.inference.binary.confusion import confusion
from radstats.inference.binary.delong import delong, delong_unpaired
from radstats.inference.binary.mcnemar import mcnemar
from radstats.inference.binary.risk_comparison import compare_risks
from radstats.stats import ranking
from radstats.stats.proportions import proportion

STUDIES = 200
PATIENTS = 100
PREVALENCE = 0.4
SHIFT = 1.2


def study(seed):
    """The outcome, two calibrated and equally good risks, and the patient."""
    rng = np.random.default_rng(seed)
    patient = np.arange(PATIENTS).repeat(rng.integers(1, 7, PATIENTS))

    def noise():
        return 0.8**0.5 * rng.normal(size=PATIENTS)[patient] + 0.2**0.5 * rng.normal(
            size=len(patient)
        )

    y = ndtr(noise()) < PREVALENCE
    prior = np.log(PREVALENCE / (1 - PREVALENCE))
    a, b = (expit(prior + SHIFT * (SHIFT * y + noise() - SHIFT / 2)) for _ in range(2))
    return y, a, b, patient


def misses(result, **truths):
    return {name: not result[name].lower <= v <= result[name].upper for name, v in truths.items()}


def rejections(result, *names):
    return {f"{name} test": result[name].p_value < 0.05 for name in names}


def auc_errors(y, a, b, patient):
    rates = np.linspace(0, 0.2, 2001)
    partial = np.trapezoid(ndtr(SHIFT + ndtri(rates)), rates)
    result = auc(y, a, cluster=patient, partial=(0.8, 1))
    return misses(result, auc=ndtr(SHIFT / 2**0.5), partial_auc=partial)


def delong_errors(y, a, b, patient):
    return rejections(delong(y, a, b, cluster=patient), "auc_difference")


def unpaired_errors(y, a, b, patient):
    first = np.arange(len(y)) < len(y) // 2 if patient is None else patient < PATIENTS // 2
    cohorts = {
        name: auc(y[rows], a[rows], cluster=None if patient is None else patient[rows])
        for name, rows in (("first", first), ("second", ~first))
    }
    return rejections(delong_unpaired(cohorts), "auc_difference")


def mcnemar_errors(y, a, b, patient):
    result = mcnemar(y, a >= PREVALENCE, b >= PREVALENCE, cluster=patient)
    tests = rejections(result, "accuracy_difference", "sensitivity_difference")
    return tests | misses(result, accuracy_difference=0)


def confusion_errors(y, a, b, patient):
    right = ndtr(SHIFT / 2)
    result = confusion(y, a, cutoff=PREVALENCE, prevalence=0.5, cluster=patient)
    return misses(result, sensitivity=right, accuracy=right, ppv=right)


def calibration_errors(y, a, b, patient):
    result = calibration(y, a, cluster=patient)
    return misses(result, calibration_intercept=0, calibration_slope=1, observed_expected_ratio=1)


def risk_errors(y, a, b, patient):
    result = compare_risks(y, a, b, thresholds=PREVALENCE, cluster=patient)
    right, own = ndtr(SHIFT / 2), result.get("net_benefit", model="a")
    missed = not own.lower <= PREVALENCE * (2 * right - 1) <= own.upper
    return {"net_benefit": missed} | rejections(
        result, "brier_difference", "net_benefit_difference"
    )


CHECKS = [
    auc_errors,
    delong_errors,
    unpaired_errors,
    mcnemar_errors,
    confusion_errors,
    calibration_errors,
    risk_errors,
]


def error_rates(check, studies, *, clustered):
    errors = []
    for seed in range(studies):
        y, a, b, patient = study(seed)
        errors.append(check(y, a, b, patient if clustered else None))
    return {name: sum(found[name] for found in errors) / studies for name in errors[0]}


@pytest.mark.parametrize("check", CHECKS)
def test_five_percent_means_five_percent_only_with_clusters(check):
    # Three binomial standard errors about 5%.
    margin = 3 * np.sqrt(0.05 * 0.95 / STUDIES)
    rates = error_rates(check, STUDIES, clustered=True)
    assert rates == pytest.approx(dict.fromkeys(rates, 0.05), abs=margin)
    assert min(error_rates(check, 50, clustered=False).values()) > 0.05 + margin


def test_the_interval_of_a_high_auc_from_few_patients_does_not_flatter():
    # Limits of auc ± t × se lay above the truth in more than one study in ten.
    too_high = []
    for seed in range(400):
        y, a, _, patient = study(seed)
        rows = patient < 40
        y, score, patient = 1.0 * y[rows], logit(a[rows]) / SHIFT + 0.6 * y[rows], patient[rows]
        area, variance = ranking.auc_variances(y, score[:, None], patient)
        counts = ranking.effective_counts(y, patient)
        lower, _ = ranking.auc_interval(area, variance**0.5, *counts, clustered=True)
        too_high.append(lower > ndtr((SHIFT + 0.6) / 2**0.5))
    assert np.mean(too_high) < 0.07


def test_the_clustered_interval_is_on_the_logit_scale_with_t_for_the_rarer_class():
    y, a, b, patient = study(0)
    row = auc(y, a, cluster=patient)["auc"]
    df = min(rows.sum() ** 2 / (np.bincount(patient[rows]) ** 2).sum() for rows in (y, ~y)) - 1
    se = row.se / (row.estimate * (1 - row.estimate))
    expected = expit(stats.t.interval(0.95, df, logit(row.estimate), se))
    for found in (row, delong(y, a, b, cluster=patient).get("auc", model="a")):
        assert (found.lower, found.upper) == pytest.approx(expected, abs=1e-10)


def test_the_clustered_slope_has_the_limits_of_a_newton_step_without_each_patient():
    y, a, _, patient = study(0)
    row, x = calibration(y, a, cluster=patient)["calibration_slope"], sm.add_constant(logit(a))
    fitted = sm.Logit(y, x).fit(disp=0).params
    without = [sm.Logit(y[patient != p], x[patient != p]) for p in range(PATIENTS)]
    steps = [np.linalg.solve(rest.hessian(fitted), rest.score(fitted))[1] for rest in without]
    reach = stats.t.ppf(0.975, 99) * np.linalg.norm(steps)
    assert row.upper - row.estimate == pytest.approx(reach, rel=1e-6)
    assert row.upper - row.estimate > 1.02 * stats.t.ppf(0.975, 99) * row.se


@pytest.mark.parametrize(
    ("events", "others", "truth"), [(20, 80, 0.9), (8, 40, 0.6), (50, 200, 0.97), (15, 15, 0.99)]
)
def test_the_interval_covers_with_few_events_or_a_high_auc(events, others, truth):
    y = np.repeat([1.0, 0], [events, others])
    scores = np.random.default_rng(0).normal(size=(3000, len(y))) + 2**0.5 * ndtri(truth) * y
    areas, variances = ranking.auc_variances(y, scores.T)
    lower, upper = ranking.auc_interval(areas, variances**0.5, events, others)
    assert np.mean((lower <= truth) & (truth <= upper)) > 0.93


def test_a_proportion_covers_when_a_few_patients_have_most_lesions():
    rng, covered = np.random.default_rng(0), []
    for _ in range(500):
        patient = np.arange(20).repeat(np.where(rng.random(20) < 0.15, 20, rng.integers(1, 3, 20)))
        latent = 0.8**0.5 * rng.normal(size=20)[patient] + 0.2**0.5 * rng.normal(size=len(patient))
        found = proportion(1.0 * (ndtr(latent) < 0.85), patient)
        covered.append(found.lower <= 0.85 <= found.upper)
    assert np.mean(covered) > 0.93


def test_an_auc_covers_when_a_few_patients_have_most_lesions():
    rng, covered = np.random.default_rng(0), []
    for _ in range(40):
        patient = np.arange(40).repeat(np.where(rng.random(40) < 0.12, 16, rng.integers(1, 3, 40)))
        noise = 0.6**0.5 * rng.normal(size=(40, 51))[patient]
        noise += 0.4**0.5 * rng.normal(size=noise.shape)
        y = 1.0 * (ndtr(noise[:, 0]) < PREVALENCE)
        areas, variances = ranking.auc_variances(y, noise[:, 1:] + SHIFT * y[:, None], patient)
        counts = ranking.effective_counts(y, patient)
        lower, upper = ranking.auc_interval(areas, variances**0.5, *counts, clustered=True)
        covered.append((lower <= ndtr(SHIFT / 2**0.5)) & (ndtr(SHIFT / 2**0.5) <= upper))
    assert np.mean(covered) > 0.93
