"""Simulated patients with one to six correlated nodules, where the truth is known."""

import numpy as np
import pytest
from scipy.special import expit, ndtr, ndtri

from radstats.inference.auc import auc
from radstats.inference.calibration import calibration
from radstats.inference.confusion import confusion
from radstats.inference.delong import delong, delong_unpaired
from radstats.inference.mcnemar import mcnemar
from radstats.inference.risk_comparison import compare_risks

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


if __name__ == "__main__":
    for check in CHECKS:
        print(check.__name__, error_rates(check, 1000, clustered=True))
