import numpy as np
import pytest

from radstats import FitError
from radstats.inference.survival.concordance import concordance


def test_hand_case_with_ties_and_a_missing_value():
    # The events at 1, 2 and 4 win 4 of 4, 0.5 of 3 and 1 of 1 pairs. G(4−) is 2/3.
    rows = [4, 2, 1, 5, 2, 3], [1, 0, 1, 0, 1, 1], [3, 5, 6, 1, 1, np.nan]
    assert concordance(*rows)["c_index"].estimate == pytest.approx(5.5 / 8)
    assert concordance(*rows, method="uno")["c_index"].estimate == pytest.approx(6.75 / 9.25)
    assert concordance(*rows, until=2)["c_index"].estimate == pytest.approx(4.5 / 7)


@pytest.mark.checks("concordance", "Harrell's and Uno's C; SEs", "time_to_event.json: survival")
def test_matches_survival(r):
    data = r["data"]
    rows = data.time, data.status, data.a
    for name, options in {"harrell": {}, "harrell_12": {"until": 12}}.items():
        index = concordance(*rows, **options)["c_index"]
        assert index.estimate == pytest.approx(r[name]["estimate"], abs=1e-12)
        assert index.se == pytest.approx(r[name]["se"] * np.sqrt(300 / 299), rel=1e-10)
    patients = data.patient.nunique()
    clustered = concordance(*rows, cluster=data.patient)["c_index"].se
    assert clustered == pytest.approx(r["harrell_patient_se"] * np.sqrt(patients / (patients - 1)))
    uno = concordance(*rows, method="uno", until=20)["c_index"]
    assert uno.estimate == pytest.approx(r["uno_20"]["estimate"], abs=1e-12)
    # survival holds the censoring weights fixed.
    assert uno.se == pytest.approx(r["uno_20"]["se"], rel=0.01)


def test_many_rows_and_a_paired_difference():
    rng = np.random.default_rng(0)
    time = rng.random(100_000)
    markers = {"reversed": time, "noise": rng.random(100_000)}
    result = concordance(time, np.ones(100_000), markers)
    assert result.get("c_index", model="reversed").estimate == 0
    assert result["c_index_difference"].estimate == pytest.approx(-0.5, abs=0.005)
    assert "reversed − noise" in str(result)
    assert "Harrell et al. 1982" in result.methods()


def test_no_ordered_pair_is_refused():
    with pytest.raises(FitError, match="no pair"):
        concordance([1, 2, 3], [0, 0, 1], [1, 2, 3])
