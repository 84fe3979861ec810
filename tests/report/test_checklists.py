import pytest

import radstats as rs
from radstats.tables.document import Exhibit
from tests.report.test_questions import DEV, NEW

ABSENT = "Author: not in this report"


def answers(report):
    """By checklist and item, with each pointer's caption by its label."""
    exhibits = [block for block in report._document().blocks if isinstance(block, Exhibit)]
    found = [
        {line.texts[0]: line.texts[2] for line in exhibit.grid.lines if not line.heading}
        for exhibit in exhibits
        if exhibit.grid.header[0] == "Item"
    ]
    return *found, {exhibit.label: exhibit.grid.caption for exhibit in exhibits}


@pytest.fixture(scope="module")
def fit():
    steps = [rs.Standardize(), rs.DropCorrelated(0.9)]
    return rs.Logistic("y ~ cols('f_*')", steps=steps, cutoffs=0.5).fit(DEV)


def test_an_empty_report_leaves_every_item_to_the_author():
    report = rs.Report(checklists=["tripod+ai", "CLEAR"])
    tripod, clear, _ = answers(report)
    assert len(tripod) == 52
    assert {int(number.rstrip("abcdefg")) for number in tripod} == set(range(1, 28))
    assert list(clear) == [str(number) for number in range(1, 59)]
    assert {*tripod.values(), *clear.values()} == {"Author", ABSENT}
    assert "BMJ 2024;385:e078378" in " ".join(repr(report).split())
    assert "Appendix" not in repr(rs.Report("Text"))


def test_items_point_to_the_tables_that_answer_them(fit):
    report = rs.Report(rs.table_one("y ~ diameter", DEV), fit, checklists=["TRIPOD+AI", "CLEAR"])
    report.add(rs.evaluate(fit, NEW, by="centre"), only=["performance", "case_mix", "subgroups"])
    report.add(rs.compare({"Model": fit, "Size": "diameter"}, NEW), only="comparison")
    tripod, clear, captions = answers(report)

    def caption(answer):
        return captions[answer.partition(".")[0]].lower()

    assert caption(tripod["20b"]) == "characteristics of the study population, by y (no or yes)"
    assert "case mix" in caption(tripod["20c"])
    assert "equation" in caption(tripod["22"])
    assert caption(tripod["23b"]) == "model. performance by centre"
    assert "comparison" in caption(clear["48"])
    assert tripod["12g"] == clear["32"] == clear["33"] == clear["41"] == "Statistical Methods"
    assert {tripod[n] for n in ("10", "11", "12f", "13", "20a", "24")} == {ABSENT}
    assert clear["23"] == clear["31"] == ABSENT


def test_what_is_left_out_answers_nothing(fit):
    report = rs.Report(checklists="TRIPOD+AI").add(fit, only="model")
    tripod, _ = answers(report)
    assert tripod["22"] == tripod["23a"] == tripod["12a"] == ABSENT
    evaluation = rs.evaluate(fit, NEW)
    report.add(rs.Table.stack({"New": evaluation.table()}), summarises=[evaluation])
    tripod, _ = answers(report)
    assert (tripod["23a"], tripod["20c"]) == ("Table 2", ABSENT)


def test_one_save_writes_several_formats_with_the_references_of_the_prose(tmp_path):
    rs.Report("From LIDC (Armato et al. 2011).").save(tmp_path / "a.md", tmp_path / "a.txt")
    assert ["Armato SG" in path.read_text("utf-8") for path in tmp_path.iterdir()] == [True, True]


def test_bad_options_are_refused(fit):
    with pytest.raises(rs.OptionError, match=r"TRIPOD\+AI"):
        rs.Report(checklists="tripod")
    with pytest.raises(rs.OptionError, match="equation"):
        rs.Report().add(fit, only="equaton")
    with pytest.raises(rs.OptionError, match="list of results"):
        rs.Report().add("Text", summarises=[fit.table()])


def metrics(report):
    grid = [b for b in report._document("supplement").blocks if isinstance(b, Exhibit)][-1].grid
    return {int(line.texts[0]): line.texts[3] for line in grid.lines}, grid.notes[0]


def test_metrics_is_filled_only_where_the_report_can_know(fit):
    met, verdict = metrics(rs.Report(checklists="METRICS"))
    assert met == dict.fromkeys(range(1, 31), "Author")
    tables = ["performance", "equation"]
    report = rs.Report(checklists="METRICS").add(fit, only=tables[1])
    met, verdict = metrics(report.add(rs.evaluate(fit, NEW), only=tables[0]))
    # New patients need not be those of another institution, so item 27 is the author's.
    assert [item for item in met if met[item] != "Author"] == [15, 18, 20, 21, 22, 30]
    assert verdict.startswith("There is no score")


def test_metrics_is_scored_once_every_item_is_answered():
    report = rs.Report().answer(dict.fromkeys(range(1, 30), "yes"))
    assert metrics(report)[1].startswith("There is no score")
    assert "100.0%" in metrics(report.answer({30: "yes"}))[1]
    # By hand: the weights add up to 0.9999; (0.9999 - 0.0425 - 0.1668) / (0.9999 - 0.0425).
    assert "82.6%" in metrics(report.answer({3: "no", 27: "no", 9: "n/a", 17: "n/a"}))[1]
    for bad in ({31: "yes"}, {1: "maybe"}, {1: "n/a"}):
        with pytest.raises(rs.OptionError):
            report.answer(bad)
