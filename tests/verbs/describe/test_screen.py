import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from statsmodels.stats.multitest import multipletests

import radstats as rs
from tests.simulated import near_copies, study


@pytest.fixture(scope="module")
def r(reference):
    return reference("group_tests")


@pytest.mark.checks("screen", "AUC, interval, p, mean, SD", "group_tests.json: pROC stats")
def test_matches_r(r):
    result = rs.screen("y ~ smooth + tied", pd.DataFrame(r["data"]))
    for name, expected in r["features"].items():
        row = result.get("auc", term=name)
        _, area, upper = expected["auc"]
        on_logits = (upper - area) / (area * (1 - area)) * np.array([-1, 0, 1])
        limits = expit(logit(area) + on_logits)
        np.testing.assert_allclose([row.lower, row.estimate, row.upper], limits, atol=1e-10)
        assert row.p_value == pytest.approx(expected["p"], rel=1e-8)
        assert row.mean_event == pytest.approx(expected["mean_event"])
        assert row.sd_other == pytest.approx(expected["sd_other"])


def test_survival_matches_coxph_and_time_auc(r):
    from radstats.inference.survival.time_auc import time_auc

    frame = pd.DataFrame(r["data"])
    result = rs.screen("Surv(time, y) ~ smooth + tied", frame, times=[12, 6])
    row = result.get("auc", term="smooth", time=6)
    alone = time_auc(frame["time"], frame["y"], frame["smooth"], times=6)["auc"]
    assert (row.estimate, row.lower) == pytest.approx((alone.estimate, alone.lower))
    assert row.p_value == pytest.approx(r["trend"], rel=1e-8)
    assert result.tidy()["time"].tolist() == [12, 6, 12, 6]


def test_by_hand_with_a_tie_a_gap_and_a_reversed_feature():
    frame = pd.DataFrame(
        {
            "y": [1, 0, 0, 1, 0],
            "down": [1, 4, 3, 2, 5],
            "gap": [2, 2, None, 3, 1],
            "flat": 7,
            "s": "a",
        }
    )
    result = rs.screen("y ~ .", frame)
    down, gap = (result.get("auc", term=name) for name in ("down", "gap"))
    assert (down.estimate, down.direction, down.p_value) == (0, "lower", pytest.approx(2 / 10))
    assert (gap.estimate, gap.direction, gap.n) == (3.5 / 4, "higher", 4)
    assert np.isnan(result.get("auc", term="flat").p_value)
    assert "not screened: 's'" in str(result)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("holm", "holm"), ("bonferroni", "b"), ("fdr", "fdr_bh")]
)
def test_adjustment_matches_statsmodels(ours, theirs):
    rows = rs.screen("y ~ .", study(signal=0.6), adjust=ours).tidy()
    np.testing.assert_allclose(rows["p_adjusted"], multipletests(rows["p_value"], method=theirs)[1])


def test_clustered_p_values_hold_their_level_on_noise():
    frame = near_copies(60, 1000)
    ignoring = rs.screen("y ~ cols('x*')", frame, cluster=False).tidy()
    result = rs.screen("y ~ cols('x*')", frame, cluster="patient")
    assert (ignoring["p_adjusted"] < 0.05).sum() > 5
    assert (result.tidy()["p_adjusted"] < 0.05).sum() == 0
    assert 0.025 < (result.tidy()["p_value"] < 0.05).mean() < 0.064
    assert len(result.table().rows) == 60


def test_heat_map_shows_the_correlations():
    frame = study(50, 3)
    axes = rs.screen("y ~ .", frame).plot().axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    np.testing.assert_allclose(axes.images[0].get_array(), frame[names].corr("spearman"))
