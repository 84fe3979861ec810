import numpy as np
import pytest

from radstats import DataError, OptionError, calibration
from radstats.data.outcome import Survival
from radstats.inference.survival.time_calibration import time_calibration
from radstats.inference.survival.time_decision_curve import time_decision_curve
from radstats.outcomes.metric import Key
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.prediction import Prediction

# By 4.5: cases with risks 0.9, 0.2 and 0.5 weigh 1, 1 and 4/3; controls with 0.5 and 0.1, 4/3.
HAND = [6, 2, 1, 4, 2, 5, 3], [0, 1, 1, 1, 0, 1, 0], [0.1, 0.2, 0.9, 0.5, 0.8, 0.5, np.nan]


@pytest.mark.checks(
    "time_calibration time_decision_curve", "Brier score, O/E, net benefit", "By hand"
)
def test_hand_case():
    result = time_calibration(*HAND, times=4.5)
    assert result["brier"].estimate == pytest.approx((0.01 + 0.64 + 4 / 3 * 0.51) / 6)
    assert result["observed_risk"].estimate == pytest.approx(5 / 9)
    assert result["observed_expected_ratio"].estimate == pytest.approx(10 / 9)
    curve = time_decision_curve(*HAND, times=4.5, thresholds=[0.2, 0.5])
    assert curve.get("net_benefit", threshold=0.2).estimate == pytest.approx((10 / 3 - 1 / 3) / 6)
    assert curve.get("net_benefit", threshold=0.5).estimate == pytest.approx(1 / 6)
    assert curve.get("net_benefit_all", threshold=0.5).estimate == pytest.approx(1 / 9)


@pytest.mark.checks(
    "time_calibration", "Brier, line, risk; SEs", "time_to_event.json: riskRegression survival"
)
def test_matches_r(r):
    data = r["data"]
    result = time_calibration(data.time, data.status, data[["risk_a", "risk_b"]], times=12)
    brier = result.tidy().query("statistic == 'brier'")
    assert brier.estimate.tolist() == pytest.approx(r["brier"]["Brier"], abs=1e-12)
    # With tied times, riskRegression's error is 0.5% from the exact derivative that we use.
    tolerance = 0.01 if data.time.duplicated().any() else 1e-4
    assert brier.se.tolist() == pytest.approx(r["brier"]["se"], rel=tolerance)
    assert result["brier_difference"].se == pytest.approx(
        r["brier_contrast"]["se"][0], rel=tolerance
    )
    for name in ("intercept", "slope"):
        assert result.get(f"calibration_{name}", model="risk_a").estimate == pytest.approx(
            r[name], abs=1e-8
        )
    observed = result["observed_risk"]
    assert observed.estimate == pytest.approx(1 - r["curve"]["surv"][1], abs=1e-12)
    assert observed.se == pytest.approx(r["curve"]["std.err"][1] * np.sqrt(300 / 299), rel=1e-10)


def test_tables_figures_and_differences(r):
    data = r["data"]
    rows = data.time, data.status, data[["risk_a", "risk_b"]]
    result = time_calibration(*rows, times=12)
    groups = result.tidy().dropna(subset="group").query("model == 'risk_a'")
    assert groups.rows.sum() == 300
    assert result.plot().axes[0].lines[1].get_ydata() == pytest.approx(groups.estimate.to_numpy())
    assert "risk_a − risk_b" in str(result)
    curve = time_decision_curve(*rows, times=12, thresholds=0.4, cluster=data.patient)
    a, b = (curve.get("net_benefit", model=name).estimate for name in ("risk_a", "risk_b"))
    assert curve["net_benefit_difference"].estimate == pytest.approx(a - b)
    assert "at time 12" in str(curve)
    assert "censoring" in curve.methods()


def test_certain_risks_keep_the_brier_score():
    result = time_calibration([1, 2, 3, 4], [1, 1, 1, 0], [1, 0, 0.5, 0], times=2)
    assert result["brier"].estimate == pytest.approx(1.25 / 4)
    assert "exactly 0 or 1" in str(result)


def test_certain_risks_are_calibrated_as_capped_ones_of_a_binary_outcome():
    time, risk = np.arange(1.0, 9), np.array([1, 0, 0.7, 0.4, 0.5, 0, 0.2, 0.1])
    result = time_calibration(time, [1] * 8, risk, times=4)
    binary = calibration(time <= 4, risk.clip(max=0.999))
    outcome = Survival(np.ones(8), time)
    prediction = Prediction(risk, risk[:, None], np.empty((8, 0)), np.ones(8, dtype=bool))
    resampled = MetricSet.of(outcome, 4).values(outcome, prediction)
    for name in ("calibration_intercept", "calibration_slope"):
        assert result[name].estimate == pytest.approx(binary[name].estimate, abs=1e-6)
        assert resampled[Key(name, 4)] == pytest.approx(binary[name].estimate, abs=1e-6)


@pytest.mark.parametrize("statistic", [time_calibration, time_decision_curve])
def test_refusals(statistic):
    with pytest.raises(DataError, match="outside 0 to 1 in rows 1"):
        statistic([1, 2, 3], [1, 1, 0], [0.5, 40, 0.1], times=2)
    with pytest.raises(OptionError, match="one horizon"):
        statistic(*HAND, times=[3, 4.5])
