import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

import radstats as rs
from tests.simulated import near_copies


def counted(first, second):
    """Groups A and B with these counts of the levels x and y."""
    levels = np.repeat(["x", "y", "x", "y"], [*first, *second])
    return pd.DataFrame({"group": np.repeat(["A", "B"], [sum(first), sum(second)]), "v": levels})


@pytest.mark.parametrize(
    ("cancers", "controls", "published"),
    [
        ((230, 178), (189, 129), 0.45),
        ((385, 23), (286, 32), 0.03),
        ((405, 3), (313, 5), 0.31),
        ((221, 187), (161, 157), 0.37),
        ((43, 365), (18, 300), 0.02),
        ((113, 278), (69, 233), 0.08),
    ],
)
def test_table_2_of_peikert_2018(cancers, controls, published):
    assert (
        round(rs.table_one("group ~ v", counted(cancers, controls))["test"].p_value, 2) == published
    )


@pytest.mark.parametrize(
    ("formula", "mean", "name"),
    [
        ("y ~ smooth", True, "welch"),
        ("arm ~ smooth", ["smooth"], "welch_anova"),
        ("arm ~ tied", False, "kruskal"),
        ("y ~ arm", False, "pearson"),
        ("Surv(time, y) ~ arm", False, "log_rank"),
        ("Surv(time, y) ~ smooth", False, "trend"),
    ],
)
@pytest.mark.checks("table_one", "P of each test", "group_tests.json: stats survival")
def test_tests_match_r(reference, formula, mean, name):
    r = reference("group_tests")
    result = rs.table_one(formula, pd.DataFrame(r["data"]), mean=mean)
    assert result["test"].p_value == pytest.approx(r[name], rel=1e-8)


@pytest.mark.checks("table_one", "Quartiles; simulated Fisher p", "group_tests.json: stats")
def test_quartiles_and_the_sparse_table_match_r(reference):
    r = reference("group_tests")
    result = rs.table_one("arm ~ rare + smooth", pd.DataFrame(r["data"]))
    median = result["median"]
    assert [median.q1, median.estimate, median.q3] == pytest.approx(r["quartiles"])
    # Three Monte Carlo errors of 20,000 simulated tables.
    assert result.get("test", term="rare").p_value == pytest.approx(r["fisher"], abs=0.011)


def test_missing_is_shown_and_not_tested():
    frame = pd.concat([counted((10, 10), (3, 3)), pd.DataFrame({"group": ["B"] * 14})])
    result = rs.table_one("group ~ v + same", frame.assign(same="k"))
    assert result["test"].p_value == 1
    assert result["test"].term == "v"
    cells = result.table().to_frame().to_numpy().tolist()
    assert cells[1][1:4] == ["13 (50.0%)", "10 (50.0%)", "3 (50.0%)"]
    assert cells[3][:4] == ["Missing", "14", "0", "14"]


@pytest.mark.checks("table_one", "Standardised differences", "By hand")
def test_standardised_differences_by_hand():
    frame = counted((3, 1), (1, 3)).assign(size=[1, 2, 3, 4, 3, 4, 5, 6])
    result = rs.table_one("group ~ v + size", frame)
    assert result.get("standardised_difference", term="v").estimate == pytest.approx(
        0.5 / (3 / 16) ** 0.5
    )
    assert result.get("standardised_difference", term="size").estimate == pytest.approx(
        2 / (5 / 3) ** 0.5
    )


def test_the_type_decides_not_the_number_of_values():
    frame = pd.DataFrame({"n": [0, 1, 2, 0], "flag": [True, False, True, True], "k": [1, 2, 2, 2]})
    result = rs.table_one("~ n + flag + C(k)", frame, labels={"n": ("Nodules", "count")})
    assert result.table().to_frame().iloc[:, 0].tolist() == [
        "Nodules (count), median [IQR]",
        "flag, n (%)",
        *["k, n (%)", "1", "2"],
    ]


@pytest.mark.parametrize("dtype", [float, "Int64", object])
def test_zeros_and_ones_are_counted(dtype):
    frame = pd.DataFrame({"y": list("aaabbb"), "x": pd.Series([0, 0, 1, 1, 1, None], dtype=dtype)})
    result = rs.table_one("y ~ x", frame, mean=True)
    assert result.get("count", term="x", level="1", group="a").share == pytest.approx(1 / 3)
    assert result.get("test", term="x").p_value == pytest.approx(0.4)  # Fisher: 4 of 10 tables
    assert rs.table_one("y ~ x", frame, mean=["x"]).get("mean", group="b").estimate == 1


def test_patients_are_counted_apart_from_rows():
    frame = pd.DataFrame(
        {"id": [1, 1, 1, 2, 3], "y": [0, 0, 1, 0, 1], "age": [None, 50, 50, 60, 73]}
    )
    result = rs.table_one("y ~ age", frame, cluster="id", per_patient=["age"], mean=True)
    assert (result["n"].estimate, result["patients"].estimate) == (5, 3)
    assert (result["mean"].estimate, result.get("mean", group="0").estimate) == (61, 55)
    with pytest.raises(rs.DataError, match="differs between rows of the patients 1"):
        rs.table_one("y ~ age", frame.fillna(49), cluster="id", per_patient=["age"])


def test_clustered_tests_hold_their_level_on_noise():
    frame = near_copies(70, 400)
    for name in frame.columns[200:400]:
        frame[name] = pd.cut(frame[name], [-9, -0.5, 0.5, 9])
    aware, ignoring = (
        rs.table_one("y ~ cols('x*')", frame, **cluster).tidy()["p_value"].dropna()
        for cluster in ({"cluster": "patient"}, {"cluster": False})
    )
    # Two Monte Carlo errors above 5%.
    assert (aware < 0.05).mean() < 0.072
    assert (ignoring < 0.05).mean() > 0.2


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([1, 2, 3, 5, 5], "3 [2–5]"),
        ([1, 1, 1, 1.5, 2], "1.0 [1.0–1.5]"),
        ([0, 1, 1, 2], "1.00 [0.75–1.25]"),
        ([50, 61, 64, 70], "62.5 [58.3–65.5]"),
        ([1e-3, 2e-3, 3e-3], "0.00200 [0.00150–0.00250]"),
    ],
)
def test_quartiles_have_no_needless_decimals(values, shown):
    assert shown in repr(rs.table_one("~ v", pd.DataFrame({"v": values})))


def test_booleans_with_gaps_are_counted_and_a_level_can_be_picked():
    frame = pd.DataFrame({"smoker": [True, None, False, True], "group": list("AABB")})
    table = rs.table_one("group ~ smoker", frame)
    assert table.get("count", term="smoker", level="Yes").estimate == 2
    assert table.get("count", term="smoker", level="No", group="B").share == 0.5


def test_a_category_that_is_never_known_shows_as_missing():
    frame = counted((2, 2), (2, 2)).assign(v=pd.Categorical([None] * 8, categories=["x"]))
    table = rs.table_one("group ~ v", frame)
    assert table.get("missing", term="v").estimate == 8
    assert "Missing" in repr(table)


def test_welch_needs_spread_in_one_group_only_and_an_untested_row_names_no_test():
    frame = pd.DataFrame({"group": list("AAABBB"), "v": [0, 0, 0, 1, 2, 3]})
    # t = 2√3 on 2 df, whose two-sided p is 1 − t / √(2 + t²).
    p_value = rs.table_one("group ~ v", frame, mean=True)["test"].p_value
    assert p_value == pytest.approx(1 - (12 / 14) ** 0.5, rel=1e-9)
    assert "Welch" not in repr(rs.table_one("group ~ v", frame[2:], mean=True))


def test_a_cohort_without_censoring_gets_its_log_rank_test():
    # B's two rows come last: 2 − (1/2 + 1/3) more events in A than expected, variance 1/4 + 2/9.
    frame = pd.DataFrame({"time": [1, 2, 3, 4], "status": 1, "arm": list("AABB")})
    result = rs.table_one("Surv(time, status) ~ arm", frame)
    assert result["test"].p_value == pytest.approx(chi2.sf((7 / 6) ** 2 / (17 / 36), 1))
    assert np.isnan(result["standardised_difference"].estimate)
