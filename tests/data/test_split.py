import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.data.cohorts.split import split
from radstats.errors import DataError, OptionError


@pytest.fixture
def data():
    patient = np.repeat(np.arange(50), np.arange(50) % 3 + 1)
    return pd.DataFrame({"patient": patient, "y": np.where(patient < 10, "cancer", "benign")})


@pytest.mark.parametrize("seed", range(5))
def test_patients_stay_whole_and_strata_get_their_share(data, seed):
    train, test = split(data, cluster="patient", stratify="y", seed=seed)
    assert not set(train.patient) & set(test.patient)
    pd.testing.assert_frame_equal(pd.concat([train, test]).sort_index(), data)
    assert test.groupby("y").patient.nunique().to_dict() == {"benign": 12, "cancer": 3}


def test_the_seed_decides_and_row_order_does_not(data):
    def held_out(frame, seed):
        return set(split(frame, cluster="patient", seed=seed).test.patient)

    assert held_out(data, 1) == held_out(data.iloc[::-1], 1) != held_out(data, 2)


def test_every_patient_has_the_same_chance():
    data = pd.DataFrame({"y": [0, 0, 0, 1, 1, 2, np.nan]})
    tests = [split(data, cluster=None, test=3 / 7, stratify="y", seed=s).test for s in range(200)]
    shares = np.bincount(np.concatenate([test.index for test in tests]), minlength=7) / 200
    np.testing.assert_allclose(shares, 3 / 7, atol=0.12)  # 3.4 standard errors


def test_refusals(data):
    with pytest.raises(OptionError, match="test=30"):
        split(data, cluster="patient", test=30)
    with pytest.raises(DataError, match="one cohort empty"):
        split(data, cluster="patient", test=0.001)
    with pytest.raises(DataError, match="missing in rows 1"):
        split(pd.DataFrame({"id": ["a", None, "b"]}), cluster="id")
    with pytest.raises(DataError, match="differ only in case"):
        split(pd.DataFrame({"id": ["p1", "P1", "p2"]}), cluster="id")


def test_leaving_out_the_cluster_names_both_remedies():
    with pytest.raises(OptionError, match=r"Name the id column.*cluster=False"):
        split(pd.DataFrame({"y": [0, 1] * 5}), test=0.3)


CENTRES = pd.DataFrame({"patient": list("aabcde"), "centre": list("XXYZZY")})


def test_a_column_can_part_the_cohorts():
    flow = rs.Flow(CENTRES, cluster="patient")
    train, test = rs.split(
        CENTRES, by="centre", train=np.array(["X", "Z"]), cluster="patient", flow=flow
    )
    assert (train.index.tolist(), test.index.tolist()) == ([0, 1, 3, 4], [2, 5])
    assert not test.attrs  # which would mark a random split
    assert flow.get("patients_remaining", group="Test", term="Test").estimate == 2


@pytest.mark.parametrize(
    ("centres", "train", "message"),
    [
        (list("XXYZZY"), None, "go together"),
        (list("XXYZZY"), "W", "Choose from"),
        (list("XXYZZY"), list("XYZ"), "Leave one out"),
        (list("XYYZZY"), "X", "'a' have rows in both"),
        ([*"XXYZZ", None], "X", "belong to no cohort"),
    ],
)
def test_a_column_that_cannot_part_them_is_refused(centres, train, message):
    with pytest.raises(rs.RadstatsError, match=message):
        rs.split(CENTRES.assign(centre=centres), by="centre", train=train, cluster="patient")
