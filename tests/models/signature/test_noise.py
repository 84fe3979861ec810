"""A small form of ``python -m benchmarks.evidence noise``."""

import zlib
from dataclasses import replace

import numpy as np
import pytest

import radstats as rs
from benchmarks.evidence.noise import SETTINGS, gain_and_test
from radstats.verbs.evaluate.signatures import AdjustedRatios
from tests.simulated import study


@pytest.mark.parametrize("name", SETTINGS)
def test_noise_costs_a_clinical_model_little_and_signal_gains(name):
    setting = replace(SETTINGS[name], n_features=40)
    seeds = ([zlib.crc32(name.encode()), k] for k in range(3 if setting.effect else 5))
    found = [gain_and_test(setting, np.random.default_rng(seed)) for seed in seeds]
    gains, rejected = np.transpose(found)
    assert gains.mean() > (0.03 if setting.effect else -0.01)
    assert rejected.all() if setting.effect else rejected.sum() <= 2


@pytest.mark.parametrize("name", ["Binary, 1–4 lesions", "Survival, 1–4 lesions"])
def test_the_test_in_new_patients_allows_for_their_lesions(name):
    setting, rng = replace(SETTINGS[name], n_features=10), np.random.default_rng(0)
    model = setting.model("clinical + cols('x*')", rs.Signature())
    fit, p_values = model.fit(setting.draw(150, rng), n_jobs=1), []
    for _ in range(100):
        new = setting.draw(40, rng)
        ratios = AdjustedRatios.of(fit, new, fit.needed, fit.needed.prepare(new).sample, 0.95)
        p_values.append(ratios.rows[-1]["p_value"])
    assert np.mean(np.array(p_values) < 0.05) <= 0.1


def test_its_error_is_that_of_a_clustered_regression_on_the_score():
    setting = replace(SETTINGS["Survival, 1–4 lesions"], n_features=10)
    rng = np.random.default_rng(1)
    fit = setting.model("clinical + cols('x*')", rs.Signature()).fit(
        setting.draw(80, rng), n_jobs=1
    )
    new = setting.draw(30, rng)
    new["radscore"] = fit.scores(new)["radscore"]

    # That model's jackknife is checked against R.
    plain = rs.Cox("Surv(time, status) ~ clinical + radscore", cluster="patient").fit(new)
    found, expected = (
        each.get("hazard_ratio", term="radscore")
        for each in (rs.evaluate(fit, new, ids_reused=True), plain)
    )
    np.testing.assert_allclose([found.lower, found.upper], [expected.lower, expected.upper])


def test_the_optimism_bootstrap_of_a_signature_carries_a_warning():
    data, options = study(60, 30), {"method": "harrell", "n_resamples": 3, "n_jobs": 1}
    flexible = rs.validate(rs.Logistic("y ~ .", steps=[rs.Signature()]), data, **options)
    assert "too hopeful" in " ".join(repr(flexible).split())
    assert "hopeful" not in repr(rs.validate(rs.Logistic("y ~ x0"), data, **options))
