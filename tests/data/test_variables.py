import pandas as pd
import pytest

import radstats as rs

DATA = pd.DataFrame(
    {"id": [1, 2, 3, 4], "months": [3, 5, 8, 9], "died": [0, 1, 1, 1], "age": [50, 60, 70, 90]}
).assign(**{"long axis": [4.0, 8.0, 6.0, 2.0], "ct_a": 0.5, "ct_b": 1.5, "cohort": list("ppqq")})


def test_columns_are_found_by_role():
    found = rs.variables("Surv(months, died) ~ log(`long axis`) + cols('ct_*') + ct_b:age", DATA)
    assert found == ("died", "months", ["long axis", "ct_b", "age"], ["ct_a"], None)
    assert rs.variables("~ 1", DATA) == (None, None, [], [], None)
    assert rs.variables("~ 1", DATA.assign(patient_id=[1, 1, 2, 3])).cluster == "patient_id"


def test_cohorts_are_described_by_a_models_formula():
    cohorts = {"Old": DATA[2:], "Young": DATA[:2]}
    table = rs.table_one("Surv(months, died) ~ log(age) + cohort", cohorts, cluster="id")
    assert table.groups == ("Old", "Young")
    assert table.tidy()["term"].dropna().unique().tolist() == ["age", "cohort", "died"]
    assert [table.get("median", term="age", group=name).estimate for name in cohorts] == [80, 55]
    assert pd.isna(table.get("test", term="died").p_value)  # follow-up may differ
    assert not table.clustered  # each row is a patient


def test_a_cohort_that_lacks_a_column_is_named():
    with pytest.raises(rs.DataError, match="'B' has no column 'age'"):
        rs.table_one("died ~ age", {"A": DATA, "B": DATA.drop(columns="age")})


def test_box_plots_mark_each_groups_median():
    (axes,) = rs.table_one("cohort ~ age + died", DATA).plot("distributions").axes
    medians = [each.get_segments()[0][0, 0] for each in axes.collections[1::2]]
    assert medians == [55, 80]


def test_categories_and_a_coded_status_are_counted_by_cohort():
    rows = DATA.assign(died=[0, 1, 2, 2], stage=[1, 2, 3, 3])
    grades = [pd.Categorical(own, own) for own in (["low", "high"], ["mid", "high"])]
    grades[1] = grades[1].set_categories(["low", "mid", "high"])
    cohorts = {"A": rows[:2].assign(grade=grades[0]), "B": rows[2:].assign(grade=grades[1])}
    table = rs.table_one("Surv(months, died) ~ factor(stage) + grade", cohorts, competing=2)
    counts = table.tidy().query("statistic == 'count' and group.isna()")
    assert counts["level"].tolist() == ["1", "2", "3", "low", "mid", "high", "0", "1", "2"]
    assert counts["estimate"].tolist() == [1, 1, 2] * 3


def test_an_outcome_can_have_a_mean_and_a_cohort_can_lack_a_category():
    first = DATA.assign(sex=pd.Categorical(list("FMMM")))
    cohorts = {"A": first, "B": first.assign(sex=None).astype({"sex": "category"})}
    table = rs.table_one("months ~ sex", cohorts, mean="months", cluster=False)
    assert table.get("mean", term="months", group="A").estimate == 6.25
    assert table.get("missing", term="sex", group="B").estimate == 4


def test_ids_that_cohorts_share_must_be_declared():
    cohorts = dict.fromkeys("AB", DATA.rename(columns={"id": "patient_id"}))
    with pytest.raises(rs.DataError, match="are in several cohorts"):
        rs.table_one("died ~ age", cohorts)
    assert rs.table_one("died ~ age", cohorts, cluster="patient_id").clustered
