import numpy as np
import pytest
from scipy.special import expit, logit

import radstats as rs
from radstats.stats.calibration_curve import smooth_curve
from tests.simulated import study

BEST_EIGHT = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=8)])


def curves(result):
    lines = result.plot("calibration").axes[0].lines
    return {line.get_label(): line.get_data() for line in lines if line.get_label() != "Ideal"}


def rise(curve):
    """The observed risk where 80% is predicted, less that where 20% is: ideally 0.6."""
    return np.diff(np.interp([0.2, 0.8], *curve))[0]


@pytest.mark.parametrize("method", ["cv", "harrell"])
def test_on_noise_the_apparent_curve_is_diagonal_and_the_held_out_one_flat(method):
    found = [
        curves(rs.validate(BEST_EIGHT, frame, method=method, n_resamples=20, n_jobs=1))
        for frame in (study(150, 200, seed=seed) for seed in range(6))
    ]
    assert np.mean([rise(each["Apparent"]) for each in found]) == pytest.approx(0.6, abs=0.05)
    assert np.mean([rise(each["Held out"]) for each in found]) == pytest.approx(0, abs=0.1)


def test_compare_draws_the_curve_of_validate_for_each_model_and_none_for_a_column():
    frame, model = study(600, 2, signal=1), rs.Logistic("y ~ x0 + x1")
    options = {"n_resamples": 20, "n_jobs": 1}
    compared = curves(rs.compare({"True": model, "Column": "x0"}, frame, **options))
    assert list(compared) == ["True"]
    alone = curves(rs.validate(model, frame, **options))["Held out"]
    assert np.array(compared["True"]) == pytest.approx(np.array(alone))
    assert rise(alone) == pytest.approx(0.6, abs=0.05)


def test_repeating_rows_leaves_the_curve_of_calibration():
    frame = study(150, 2, signal=1)
    y, risk = frame.y.to_numpy(), expit(2 * frame.x0.to_numpy())
    once = rs.calibration(y, risk)
    predicted, observed = smooth_curve(
        np.tile(y, 10), np.tile(1 - y, 10), np.tile(risk, 10), once.counts
    )
    assert predicted == pytest.approx(once.curve["predicted"])
    # Quantiles are interpolated, so the knots move a little.
    assert logit(observed) == pytest.approx(logit(once.curve["observed"]), abs=0.02)


def test_the_held_out_roc_curve_of_one_marker_is_the_markers_own():
    frame = study(60, 1, signal=1.5)
    result = rs.validate(rs.Logistic("y ~ x0"), frame, n_resamples=20)
    lines = {line.get_label(): line.get_xydata() for line in result.plot("roc").axes[0].lines}
    assert {*map(tuple, lines["Apparent"].round(9))} <= {*map(tuple, lines["Held out"].round(9))}
