"""The calibration slopes of fixed predictions of a censored time."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special, stats

import radstats as rs


def followed(n, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    onset, loss = rng.exponential(np.exp(-0.8 * x)), rng.exponential(2, n)
    return pd.DataFrame({"x": np.exp(x), "time": np.minimum(onset, loss), "status": onset < loss})


@pytest.mark.checks("evaluate", "Interval of the Cox slope", "live: statsmodels")
@pytest.mark.parametrize("n_patients", [60, 25])
def test_the_cox_slope_has_the_interval_of_a_one_step_jackknife(n_patients):
    fit = rs.Cox("Surv(time, status) ~ x").fit(followed(80, 0))
    new = followed(60, 1).assign(who=np.arange(60) % n_patients)
    score = fit.predict(new).to_frame()

    def cox(rows):
        return sm.PHReg(new.time[rows], score[rows], new.status[rows], ties="efron")

    slope = cox(new.who >= 0).fit().params
    rests = [cox(new.who != k) for k in range(n_patients)]
    squares = np.array([(each.score(slope) / each.hessian(slope)).item() ** 2 for each in rests])
    df = min(2 * squares.sum() ** 2 / (n_patients * squares.var()), n_patients - 1)
    expected = stats.t.interval(0.95, df, slope[0], np.sqrt(squares.sum()))
    found = rs.evaluate(fit, new, cluster="who")["cox_slope"]
    assert (found.lower, found.upper) == pytest.approx(expected, rel=1e-4)


def test_how_nearly_certain_a_survivors_risk_was_does_not_set_the_slope():
    data = followed(150, 2).assign(status=True)
    risk = -np.expm1(-0.5 * data.x.to_numpy() ** 0.8)
    risk[data.time.argmax()] = 1 - 1e-14
    found = rs.time_calibration(data.time, data.status, risk, times=0.5)
    design = sm.add_constant(special.logit(risk.clip(max=0.999)))
    expected = sm.Logit(1.0 * (data.time <= 0.5), design).fit(disp=0).params.iloc[1]
    assert found["calibration_slope"].estimate == pytest.approx(expected, rel=1e-6)
    assert "taken as 99.9%" in found.methods()
