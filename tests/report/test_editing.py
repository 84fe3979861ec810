"""What an editor would send back."""

import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.notes import templates
from radstats.outcomes.metric import METRICS, Key
from radstats.report import measures_shown
from radstats.report.statements import differences
from radstats.tables import paper
from radstats.tables.cells import Name, Text
from radstats.tables.grid import Grid
from radstats.tables.labels import Labels
from radstats.tables.styles import STYLES
from radstats.tables.wording import Wording
from tests.simulated import study

DATA = study(120, 3, signal=1).assign(stage=["I", "II"] * 60, volume=lambda d: np.exp(d.x0))
NEW = study(120, 3, signal=1, seed=5)


def text(*items, **options):
    return " ".join(repr(rs.Report(*items, **options)).split())


@pytest.mark.parametrize(
    ("name", "label", "inside"),
    [
        ("kind", "Nodule type", "nodule type"),
        ("size", "Diameter (mm)", "diameter (mm)"),
        ("her2", "HER2 status", "HER2 status"),
        ("ki67", "Ki-67 index", "Ki-67 index"),
        ("gleason", "Gleason score", "Gleason score"),
        ("Cohort", "Cohort", "cohort"),
    ],
)
def test_a_label_has_a_capital_in_mid_sentence_only_if_it_is_its_own(name, label, inside):
    wording = Wording(STYLES["plain"], Labels({name: label}))
    cell = Text("{}, by {}. {}", *[Name(name)] * 3)
    assert wording.cell(cell) == f"{label}, by {inside}. {label}"


def test_terms_without_labels_are_no_code_and_a_logarithm_is_per_doubling():
    fit = rs.Logistic("y ~ stage + log(volume)").fit(DATA)
    doubled = rs.Logistic("y ~ stage + twos").fit(DATA.assign(twos=np.log2(DATA.volume)))
    expected = doubled.get("odds_ratio", term="twos")
    cell = fit.table().rows[-1].cells[2]
    assert (cell.value, cell.upper) == pytest.approx((expected.estimate, expected.upper))
    assert fit.table(per={"log(volume)": 1}).rows[-1].cells[2].value == pytest.approx(
        fit.get("odds_ratio", term="log(volume)").estimate
    )
    written = text(fit)
    assert all(each in written for each in ("stage: II", "volume, per doubling"))
    assert not any(code in written for code in ("stage[II]", "(Intercept)"))


def test_a_variable_of_no_and_yes_takes_one_row():
    data = pd.DataFrame({"smoker": [True, False, False, False], "sex": [1, 1, 1, 0]})
    assert rs.table_one("~ smoker + sex", data).table().to_frame().values.tolist() == [
        ["smoker, n (%)", "1 (25.0%)"],
        ["sex = 1, n (%)", "3 (75.0%)"],
    ]


def test_a_difference_of_shares_is_quoted_in_percent():
    row = {"statistic": "accuracy_difference", "first": "A", "second": "B", "estimate": 0.06}
    row |= {"lower": 0.02, "upper": 0.101, "p_value": 0.01, "p_adjusted": 0.01}
    (clause,) = differences(pd.DataFrame([row]), Key("accuracy"), 0.95)
    assert "difference 6.0%, 95% CI 2.0%–10.1%" in clause


def test_methods_describe_only_measures_that_are_shown_and_cite_each_once():
    fits = {name: rs.Logistic(f"y ~ {name}").fit(DATA) for name in ("x0", "x1")}
    compared = rs.compare(fits, NEW)
    whole = text(compared)
    aucs = text(rs.tabulate({"new": compared}, "auc", caption="AUCs"))
    for measure in ("Calibration was assessed", "integrated discrimination improvement"):
        assert measure in whole
        assert measure not in aucs
    assert whole.count("(Brier 1950)") == 1
    for code, statistics in measures_shown._ABOUT.items():
        assert code in templates()
        assert {*statistics} <= {*METRICS, "smd", "idi", "nri"}


@pytest.mark.parametrize(("n_rows", "is_whole"), [(40, True), (60, False)])
def test_a_table_that_fits_a_page_is_kept_on_one(n_rows, is_whole):
    grid = Grid.of(rs.Table("", ["Variable", "n"], [["Age", 1]] * n_rows), STYLES["plain"])
    (fitted,) = paper.fit(grid, portrait=451, landscape=697)
    assert all(map(fitted.keeps_with_next, range(n_rows))) is is_whole


def test_a_result_in_the_supplement_does_not_repeat_the_main_methods():
    fit = rs.Logistic("y ~ x0").fit(DATA)
    report = rs.Report(rs.evaluate(fit, NEW)).add(rs.evaluate(fit, NEW[:90]), to="supplement")
    written = " ".join(repr(report).split())
    assert "evaluated on 90 patients" in written
    assert written.count("Calibration was assessed") == 1
