"""Statistics that draw no resample ignore row order, units and, if they use ranks, the scale."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.special import expit

import radstats as rs
from tests.properties.declared import cohort


def scored(seed):
    """Two scores with many ties, and a missing value."""
    data = cohort(seed=seed)
    data = data.assign(a=data.x0.round(1), b=data.x1.round(1), cutoff=0.5)
    return data.assign(a=data.a.mask(data.lesion == 7))


def at_a_horizon(statistic, data, score, **options):
    return statistic(data.time, data.y, score, times=5, **options)


def cutoff(data):
    return data.cutoff.iloc[0]


# Each takes the rows, and the patients or None.
OF_RANKS = {
    "auc": lambda d, ids: rs.auc(d.y, d.a, cluster=ids, partial=(0.6, 1)),
    "delong": lambda d, ids: rs.delong(d.y, d.a, d.b, cluster=ids),
    "confusion": lambda d, ids: rs.confusion(d.y, d.a, cutoff=cutoff(d), cluster=ids),
    "harrell": lambda d, ids: rs.concordance(d.time, d.y, d[["a", "b"]], cluster=ids),
    "uno": lambda d, ids: rs.concordance(d.time, d.y, d.a, method="uno", until=9, cluster=ids),
    "time_auc": lambda d, ids: at_a_horizon(rs.time_auc, d, d[["a", "b"]], cluster=ids),
    "time_auc at a cutoff": lambda d, ids: at_a_horizon(
        rs.time_auc, d, d.a, cutoff=cutoff(d), cluster=ids
    ),
    "screen": lambda d, ids: rs.screen("y ~ a + b", d, cluster=name_of(ids)),
}
# These draw a bootstrap, which a transform leaves as it was.
RESAMPLED = {
    method: lambda d, ids, method=method: at_a_horizon(
        rs.time_auc, d, d.a, method=method, cluster=ids, n_resamples=20, n_jobs=1
    )
    for method in ("km", "nne")
}
OTHERS = {
    "mcnemar": lambda d, ids: rs.mcnemar(d.y, d.x0 > 0, d.x1 > 0, cluster=ids),
    "calibration": lambda d, ids: rs.calibration(d.y, expit(d.a), cluster=ids),
    "lowess": lambda d, ids: rs.calibration(d.y, expit(d.a), method="lowess", cluster=ids),
    "decision_curve": lambda d, ids: rs.decision_curve(d.y, expit(d.a), cluster=ids),
    "compare_risks": lambda d, ids: rs.compare_risks(
        d.y, expit(d.a), expit(d.b), thresholds=0.3, cluster=ids
    ),
    "time_calibration": lambda d, ids: at_a_horizon(
        rs.time_calibration, d, expit(d.a), cluster=ids
    ),
    "time_decision_curve": lambda d, ids: at_a_horizon(
        rs.time_decision_curve, d, expit(d.a), thresholds=0.3, cluster=ids
    ),
    "ccc": lambda d, ids: rs.ccc(d.x4, d.again_x4, cluster=ids),
    "icc": lambda d, ids: rs.icc(
        d.melt(["lesion", "patient"], ["x4", "again_x4"]),
        subject="lesion",
        rater="variable",
        features=["value"],
        cluster=name_of(ids),
    ),
    "table_one": lambda d, ids: rs.table_one("y ~ a + size + lobe", d, cluster=name_of(ids)),
    "Logistic": lambda d, ids: rs.Logistic("y ~ a + lobe", cluster=name_of(ids)).fit(d),
    "Cox": lambda d, ids: rs.Cox("Surv(time, y) ~ a + lobe", cluster=name_of(ids)).fit(d),
    "evaluate": lambda d, ids: rs.evaluate(
        rs.Logistic("y ~ x0", cutoffs=0.4, cluster=name_of(ids)).fit(cohort(seed=9)),
        d,
        by="lobe",
        ids_reused=True,
    ),
}
RISING = {
    "tiny units": lambda x: x * 1e-9,
    "huge units, shifted": lambda x: x * 1e9 - 7e9,
    "exponential": lambda x: np.exp(5 * x),
    "risk": expit,
}


def name_of(ids):
    return None if ids is None else ids.name


def both_ways(statistic, data):
    return pd.concat([statistic(data, ids).tidy() for ids in (None, data.patient)])


def scale_free(tidy):
    numbers = ["estimate", "se", "lower", "upper", "p_value"]
    return tidy.loc[tidy.statistic != "cutoff", numbers]


@pytest.mark.parametrize("name", OF_RANKS | OTHERS)
def test_row_order_changes_nothing_but_rounding(name):
    statistic = (OF_RANKS | OTHERS)[name]
    data = scored(0)
    found = both_ways(statistic, data.sample(frac=1, random_state=0))
    # evaluate pools its subgroups by a search for a minimum, which is exact to half the digits.
    tolerance = 1e-7 if name == "evaluate" else 1e-10
    assert_frame_equal(found, both_ways(statistic, data), rtol=tolerance, atol=tolerance / 100)


@pytest.mark.parametrize("name", OF_RANKS | RESAMPLED)
def test_a_rising_transform_of_the_score_changes_nothing(name):
    statistic = (OF_RANKS | RESAMPLED)[name]
    data = scored(1)
    expected = scale_free(both_ways(statistic, data))
    for transform in RISING.values():
        moved = data.assign(**{column: transform(data[column]) for column in ("a", "b", "cutoff")})
        found = scale_free(both_ways(statistic, moved))
        assert_frame_equal(found, expected, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
@pytest.mark.parametrize("name", ["ccc", "icc", "table_one", "Logistic", "Cox"])
def test_units_change_no_test_and_no_coefficient_of_agreement(name, unit):
    data = scored(0)
    moved = data.assign(**{column: data[column] * unit for column in ("a", "x4", "again_x4")})
    found, expected = (both_ways(OTHERS[name], rows) for rows in (moved, data))
    unitless = (expected.statistic.isin(["ccc", "icc", "standardised_difference"])).to_numpy()
    assert unitless.any() or expected.p_value.notna().any()
    assert_frame_equal(found[unitless], expected[unitless], rtol=1e-8)
    assert_frame_equal(found[["p_value"]], expected[["p_value"]], rtol=1e-8, atol=0)
