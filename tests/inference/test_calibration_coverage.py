"""The settings in which the regressions' own errors were too small."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit, logit

from radstats.inference.binary.calibration import calibration
from radstats.stats.calibration_curve import shift_to_prevalence
from radstats.stats.survival import accuracy
from radstats.stats.survival.censoring import Horizon
from radstats.stats.survival.uncertainty import satterthwaite_df
from radstats.verbs.performance.rows import performance_concerns


def test_the_intercept_of_an_overfitted_model_covers():
    rng, covered, by_the_model = np.random.default_rng(0), [], []
    x = stats.norm.ppf(np.linspace(0, 1, 10_001)[1:-1])
    truth = shift_to_prevalence(4 * x - 1, expit(0.6 * x - 1).mean())
    for _ in range(100):
        x = rng.normal(size=80)
        found = calibration(rng.random(80) < expit(0.6 * x - 1), expit(4 * x - 1))
        row = found["calibration_intercept"]
        covered.append(row.lower < truth < row.upper)
        by_the_model.append(abs(row.estimate - truth) < 1.96 * row.se)
    assert np.mean(by_the_model) < 0.85
    assert np.mean(covered) > 0.91


def test_with_no_censoring_the_slope_at_a_horizon_has_the_binary_jackknife():
    rng = np.random.default_rng(0)
    risk, patient = expit(rng.normal(size=90)), rng.integers(30, size=90)
    y = 1.0 * (rng.random(90) < risk)
    slope = accuracy.calibration_slope(Horizon.at(2 - y, y, 1.5), logit(risk), patient)
    row = calibration(y, risk, cluster=patient)["calibration_slope"]
    se = (row.upper - row.estimate) / stats.t.ppf(0.975, len(set(patient)) - 1)
    assert np.isclose(np.linalg.norm(np.bincount(patient, slope.influence)), se)


def test_degrees_of_freedom_by_hand():
    # The 16 squares sum to 12, and their own squares to 84.
    assert satterthwaite_df(np.array([3.0, -1, -1, -1] + [0] * 12)) == 2 * 144 / (84 - 9)
    assert satterthwaite_df(np.array([1.0, -1, 1, -1])) == 3


def test_the_calibration_questions_share_one_chance_of_being_false():
    def asked(z, times):
        row = {"estimate": z, "lower": z - 1.96, "upper": z + 1.96}
        rows = [row | {"statistic": "calibration_intercept", "time": time} for time in times]
        return len(performance_concerns(pd.DataFrame(rows)))

    assert [asked(2.0, [1]), asked(2.3, [1, 2, 3]), asked(2.5, [1, 2, 3])] == [1, 0, 3]


def test_a_thin_horizon_does_not_cast_doubt_on_a_clear_signal():
    rows = {"statistic": ["c_index", "auc"], "estimate": 0.7, "lower": [0.6, 0.4], "upper": 0.8}
    assert not performance_concerns(pd.DataFrame(rows))
    assert len(performance_concerns(pd.DataFrame(rows).assign(lower=0.4))) == 1
