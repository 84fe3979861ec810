from functools import partial

import numpy as np
import pytest

from radstats.stats.survival import accuracy
from radstats.stats.survival import discrimination as fast
from radstats.stats.survival.censoring import Horizon

TIME, EVENTS, SCORE = np.array([[1.0, 2, 2, 4, 5, 6], [1, 1, 0, 1, 1, 0], [6, 1, 5, 4, 3, 2]])


def at_horizon(statistic):
    return lambda time, events, risk: statistic(Horizon.at(time, events, 12), risk)


def test_weights_match_prodlim(r):
    weights = Horizon.at(*r["data"][["time", "status"]].to_numpy(float).T, 12).weights
    assert weights == pytest.approx(r["weights_12"], abs=1e-12)


@pytest.mark.parametrize(
    "statistic",
    [
        at_horizon(fast.linearised_auc),
        at_horizon(accuracy.brier),
        at_horizon(accuracy.observed_expected),
        at_horizon(accuracy.calibration_intercept),
        at_horizon(accuracy.calibration_slope),
        at_horizon(lambda at, risk: accuracy.rate_at(at, "ppv", risk >= 0.5)),
        at_horizon(lambda at, risk: accuracy.net_benefit(at, risk >= 0.3, 0.3)),
        partial(fast.linearised_c_index, method="harrell", until=np.inf),
        partial(fast.linearised_c_index, method="uno", until=20),
    ],
)
def test_influence_is_the_derivative_by_a_rows_count(simulate, statistic):
    time, events, a, _, _ = simulate(np.random.default_rng(4), 30)
    rows = np.array([np.ceil(time / 3) * 3, events, 1 / (1 + np.exp(-a.round(1)))])
    copies = np.tile(rows, 100)
    slopes = [
        50
        * (statistic(*np.c_[copies, rows[:, i]]).value - statistic(*np.delete(copies, i, 1)).value)
        for i in range(30)
    ]
    assert statistic(*rows).influence == pytest.approx(slopes, rel=1e-3, abs=1e-6)


def test_matrix_equals_a_count_of_pairs():
    rng = np.random.default_rng(5)
    time, events = rng.integers(1, 12, 70) * 1.0, rng.integers(2, size=70) * 1.0
    features = np.c_[rng.normal(size=70), rng.integers(3, size=70), np.ones(70), -time]
    matrix = fast.auc_matrix(time, events, features, [8, 3, 0.5, 11])
    for column, t in enumerate([8, 3]):
        weights = Horizon.at(time, events, t).weights
        pairs = np.outer(weights * (time <= t), time > t)
        wins = [(pairs * (np.sign(x[:, None] - x) + 1) / 2).sum() / pairs.sum() for x in features.T]
        assert matrix[:, column] == pytest.approx(wins, abs=1e-12)
        assert [fast.auc_at(time, events, x, t) for x in features.T] == pytest.approx(
            wins, abs=1e-12
        )
    assert matrix[2:, 0].tolist() == [0.5, 1]
    assert np.isnan(matrix[:, 2:]).all()


def test_matrix_matches_scikit_survival_without_ties(simulate):
    metrics = pytest.importorskip("sksurv.metrics")
    time, events, a, b, _ = simulate(np.random.default_rng(6), 150)
    outcome = np.rec.fromarrays([events == 1, time])
    theirs = [metrics.cumulative_dynamic_auc(outcome, outcome, x, [3, 12])[0] for x in (a, b)]
    assert fast.auc_matrix(time, events, np.c_[a, b], [3, 12]) == pytest.approx(
        np.array(theirs), abs=1e-10
    )


def test_undefined_statistics_are_nan():
    early, middle, late = (Horizon.at(TIME, EVENTS, t) for t in (0.5, 4.5, 6))
    undefined = [
        fast.auc_at(TIME, EVENTS, SCORE, 0.5),
        fast.c_index(TIME, 0 * EVENTS, SCORE),
        accuracy.rate_at(early, "sensitivity", SCORE > 2).value,
        accuracy.rate_at(middle, "ppv", SCORE > 9).value,
        accuracy.brier(late, SCORE / 7).value,
        accuracy.calibration_slope(middle, np.full(6, 0.3)).value,
        accuracy.calibration_slope(middle, 1 - TIME / 7).value,
        accuracy.calibration_intercept(early, SCORE / 6).value,
    ]
    assert np.isnan(undefined).all()
    assert accuracy.brier(early, np.full(6, 0.1)).value == pytest.approx(0.01)
