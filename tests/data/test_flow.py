from types import SimpleNamespace

import pandas as pd
import pytest

from radstats.data.cohorts.flow import Flow
from radstats.data.cohorts.split import split
from radstats.errors import DataError, OptionError


@pytest.fixture
def data():
    return pd.DataFrame(
        {"patient": list("baacdde"), "size": [3, 12, 2, 20, 8, None, None]}, index=list("tuvwxyz")
    )


def counts(flow, statistic):
    return flow.tidy().query("statistic == @statistic").estimate.tolist()


def test_patients_and_rows_are_counted_apart(data):
    flow = Flow(data, cluster="patient")
    data = flow.exclude(data, (data["size"] < 5).iloc[::-1], "Small")
    assert list(data.index) == list("uwxyz")
    flow.analysed(data, SimpleNamespace(rows_used=data["size"].notna()))
    assert counts(flow, "patients_remaining") == [5, 4, 3, 3]
    assert counts(flow, "patients_excluded") == [1, 1]
    assert counts(flow, "rows_excluded") == [2, 2]
    assert flow["rows_remaining"].estimate == 3
    assert flow.lost().to_numpy().tolist() == [
        ["b", "Small", 1, 0],
        ["a", "Small", 1, 1],
        ["d", "Missing values", 1, 1],
        ["e", "Missing values", 1, 0],
    ]
    assert "2 rows, including all those of 1 patient (small)" in flow.methods()
    assert list(flow.table().columns) == ["Step", "Patients", "Rows"]
    texts = {" ".join(text.get_text().split()) for text in flow.plot().axes[0].texts}
    assert "Excluded: 2 rows, including all those of 1 patient Small" in texts
    assert "Analysed 3 patients, 3 rows" in texts


def test_a_loss_that_was_not_recorded_stops_the_next_step(data):
    flow = Flow(data, cluster="patient")
    filtered = data.dropna()
    with pytest.raises(DataError, match=r"flow\.record"):
        flow.exclude(filtered, filtered["size"] < 5, "Small")
    flow.record(data, filtered, "Not measured")
    assert len(flow.exclude(filtered, filtered["size"] < 5, "Small")) == 3


def test_steps_cannot_add_rows_or_hide_patients(data):
    flow = Flow(data, cluster="patient")
    with pytest.raises(DataError, match="adds some"):
        flow.record(data, pd.concat([data.iloc[:2]] * 2), "Copied")
    with pytest.raises(DataError, match="loses or adds patients"):
        flow.reshape(data, data.iloc[:3], "Wide")
    with pytest.raises(DataError, match="two of them"):
        flow.branch(data, {"A": data.iloc[:2], "B": data.iloc[2:]})
    flow.reshape(data, data.drop_duplicates("patient"), "One row per patient")
    assert counts(flow, "rows_remaining") == [7, 5, 5]
    assert counts(flow, "rows_excluded") == []


def test_unclear_conditions_are_refused(data):
    flow = Flow(data, cluster="patient")
    small = data["size"].astype("Float64") < 5
    for where in (small, data["size"], small.fillna(False).reset_index(drop=True), True):
        with pytest.raises(DataError, match="condition"):
            flow.exclude(data, where, "Small")
    with pytest.raises(OptionError, match="which rows it used"):
        flow.analysed(data, data)
    with pytest.raises(DataError, match="missing in rows 'y', 'z'"):
        Flow(data, cluster="size")


@pytest.mark.parametrize("cluster", ["patient", None])
def test_each_cohort_of_a_split_keeps_its_own_account(cluster):
    data = pd.DataFrame({"patient": range(10)})
    flow = Flow(data, cluster=cluster)
    _, test = split(data, cluster=cluster, flow=flow)
    flow.exclude(test, test.patient == test.patient.max(), "No scan")
    assert flow.get("patients_remaining", term="No scan", group="Test").estimate == 2
    assert flow["patients_remaining"].estimate == 9
    assert "Training\n7 patients" in [text.get_text() for text in flow.plot().axes[0].texts]


def test_rows_before_a_reshape_go_by_their_own_word(data):
    flow = Flow(data, cluster="patient")
    paired = data.drop_duplicates("patient")
    flow.reshape(data, paired, "Paired", were="scans")
    flow.exclude(paired, paired["patient"] == "a", "Moved")
    assert flow.methods() == (
        "Of 5 patients with 7 scans, we excluded 1 patient (moved), which left 4 patients."
    )
