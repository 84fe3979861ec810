import pytest
from matplotlib.figure import Figure

import radstats as rs
from radstats.tables import paper
from radstats.tables.cells import Interval
from radstats.tables.grid import Grid
from radstats.tables.styles import STYLES
from tests.simulated import study

TYPED = "See doi:10.7937/K9 for 101,102 and 12,345 of f_1 or 'age', 0.91 (0.88–0.94), p-value"


@pytest.mark.parametrize("style", STYLES)
def test_users_text_is_never_restyled(style):
    table = rs.Table(TYPED, ["Level", "p"], [[TYPED, 3]], notes=[TYPED])
    figure = Figure()
    figure.subplots().set_title(TYPED)
    labels = {"f_1": "Bulk", "age": "Age (years)"}
    report = rs.Report(TYPED, table, figure, title=TYPED, style=style, labels=labels)
    blocks = report._document().blocks
    paragraph, exhibit, picture = blocks
    assert paragraph.text == exhibit.grid.caption == exhibit.grid.lines[0].texts[0] == TYPED
    assert exhibit.grid.notes == [TYPED]
    assert exhibit.grid.header == ["Level", "p"]
    assert picture.caption == f"{TYPED}."


def test_names_of_models_and_levels_stay_among_restyled_numbers():
    data = study(200, 2, signal=1).assign(site=["v1.5", "101,102"] * 100)
    fit = rs.Logistic("y ~ cols('x*')").fit(study(200, 2, signal=1, seed=3))
    compared = rs.compare({"Lasso 0.5": fit, "Top 12,345": fit}, data)
    report = rs.Report(compared, rs.evaluate(fit, data, by="site"), style="lancet")
    text = " ".join(repr(report).split())
    assert (
        "Lasso 0.5 and Top 12,345 cannot be told apart by their AUC: the difference is 0·" in text
    )
    assert "101,102" in text
    assert not any(changed in text for changed in ("Lasso 0·5", "v1·5", "12\u202f345", "101 102"))


def test_labels_of_the_data_reach_a_report_and_yield_to_the_users():
    nodules = rs.datasets.lidc()
    for result in (
        rs.auc(nodules.malignant, nodules.diameter),
        rs.table_one("malignant ~ diameter", nodules),
    ):
        text = repr(rs.Report(result))
        assert "diameter (mm)" in text.lower()
        assert "rated malignant" in text.lower()
        assert "1,713" not in text
        text = repr(rs.Report(result, labels={"diameter": "Width"}))
        assert "width" in text.lower()
        assert "diameter (mm)" not in text.lower()


def test_arrays_have_a_fingerprint_that_follows_their_values():
    y = [0, 1, 0, 1]
    first, same, other = (rs.auc(y, [1, 2, 3, last]).source.fingerprint for last in (4, 4, 5))
    assert first.startswith("4 rows × 2 columns, SHA-256 ")
    assert first == same != other


@pytest.mark.parametrize(("models", "turned"), [(4, False), (6, True)])
def test_a_table_folds_its_intervals_before_it_turns_the_page(models, turned):
    row = [
        "Mean calibration error",
        *[Interval(-0.21, -0.71, 0.27, 2), Interval(-10.21, -20.71, -1.27, 2)] * 3,
    ][: models + 1]
    grid = Grid.of(rs.Table("", ["Measure", *"ABCDEF"[:models]], [row] * 15), STYLES["plain"])
    (fitted,) = paper.fit(grid, portrait=451, landscape=697)
    assert fitted.landscape is turned
    assert fitted.grid.lines[0].texts[1].count("\n(") == (0 if turned else 1)
