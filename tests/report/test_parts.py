import re
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.errors import OptionError
from radstats.figures.style import COLOURS
from radstats.tables.document import Exhibit, Heading, Paragraph, Picture
from tests.report.test_report import example
from tests.verbs.test_study import DEV, EXTERNAL, QUICK, models


def shown(report, part=None):
    blocks = report._document(part).blocks
    return [block.title for block in blocks if isinstance(block, Exhibit | Picture)]


@pytest.fixture(scope="module")
def study():
    cox = models(rs.Cox, "Surv(months, y)")
    dev, new = (data.assign(months=12 * data.t) for data in (DEV, EXTERNAL["B"]))
    return rs.study(cox, dev, external={"Lyon": new}, times=12, **QUICK)


@pytest.fixture(scope="module")
def main(study):
    report = rs.Report(rs.table_one("y ~ age", DEV), study, words={"event": "death"})
    return report._document("main").blocks


def test_a_studys_main_text_is_what_a_journal_prints(main):
    tables = [block for block in main if isinstance(block, Exhibit)]
    figures = [block for block in main if isinstance(block, Picture)]
    assert (len(tables), len(figures)) == (4, 5)
    assert max(len(table.grid.lines) for table in tables) < 30
    assert figures[0].caption.startswith("Flow of patients")
    assert any("Combined" in each.caption and "Nomogram" in each.caption for each in figures)
    assert any("death by 12 months. (A, D)" in each.caption for each in figures)
    assert "Univariable Cox regression" in tables[1].grid.caption
    assert "death by cross-validated risk group" in figures[3].caption
    assert "in the Lyon cohort. Time to death by risk group" in figures[4].caption
    headings = [block.text for block in main if isinstance(block, Heading) and block.level == 1]
    assert headings == ["Statistical Methods", "Results", "References"]


def test_the_text_has_no_code_repeats_nothing_and_cites_every_exhibit(main):
    text = " ".join(block.text for block in main if isinstance(block, Paragraph))
    assert not re.search(r"~|cols\(|Surv\(|rs\.[a-z]", text)
    methods = re.split(r"(?<=\.) (?=[A-Z])", text.partition("Analyses used")[0])
    assert len(methods) == len(set(methods)) > 15
    for block in (block for block in main if isinstance(block, Exhibit | Picture)):
        kind, number = block.label.split()
        runs = re.findall(rf"{kind}s? (\d)(?:–(\d))?", text)
        assert any(first <= number <= (last or first) for first, last in runs), block.label


def test_a_model_has_one_colour_in_every_panel(study):
    figure = study.plot("curves")
    assert [axes.get_title("left") for axes in figure.axes] == list("ABCDEF")
    for axes in figure.axes:
        colours = {line.get_label()[:8]: line.get_color() for line in axes.lines}
        assert [colours[name] for name in study.fits] == list(COLOURS[:3])
        assert not axes.collections


def test_risk_groups_are_those_of_a_model_with_a_median_cutoff(study):
    model = replace(study.fits["Combined"].model, cutoffs=rs.Median())
    dev, new = (data.assign(months=12 * data.t) for data in (DEV, EXTERNAL["B"]))
    fit = model.fit(dev)
    for name, data in {"Development": dev, "Lyon": new}.items():
        expected = rs.risk_groups(fit, data, times=12, n_jobs=1)
        assert study.risk_groups[name].tidy().equals(expected.tidy())
    assert study.risk_groups["Development"].n_folds
    assert not study.fits["Combined"].cutoffs


def test_each_of_a_few_classes_has_its_curves_in_the_main_text():
    data = DEV.assign(grade=np.digitize(DEV.age, [0, 1]))
    found = rs.study({"Age": rs.Multinomial("grade ~ age")}, data, **QUICK)
    main = [each for each in rs.Report(found)._entries[0].shown if each.part == "main"]
    captions = [each.piece.caption for each in main if each.name.startswith("curves")]
    assert [re.search(r"predicting class (\d)\. \(A\) Rec", each)[1] for each in captions] == list(
        "012"
    )


def test_each_part_is_saved_alone_with_the_same_numbers(tmp_path):
    report = rs.Report(example(questions=("Too few.",)))
    texts = {}
    for part in ("main", "supplement", "notes"):
        report.save(tmp_path / "r.txt", part=part)
        texts[part] = (tmp_path / "r.txt").read_text("utf-8")
    for words, part in {
        "Table 1. A": "main",
        "Table S1. B": "supplement",
        "Too few": "notes",
    }.items():
        assert [name for name, text in texts.items() if words in text] == [part]
    with pytest.raises(OptionError, match="supplement"):
        report.save(tmp_path / "r.txt", part="appendix")


def test_word_and_latex_number_the_supplement_by_themselves(tmp_path):
    rs.Report(example()).move("main", to="supplement").save(tmp_path / "r.docx", tmp_path / "r.tex")
    with zipfile.ZipFile(tmp_path / "r.docx") as file:
        xml = file.read("word/document.xml").decode()
    assert re.findall(r"SEQ (\w+)", xml) == ["Table", "FigureS", "TableS"]
    assert r"\gdef\thetable{S\arabic{table}}" in (tmp_path / "r.tex").read_text("utf-8")
    assert (tmp_path / "r-figure-S1.png").exists()


def test_any_item_can_be_moved():
    result, own = example(), rs.Table("Own", ["n"], [[1]])
    report = rs.Report(result, own, "Aside").move("Table S1", "more", to="main")
    report.move("A", own, "Aside", to="supplement")
    assert shown(report, "main") == ["Figure 1. diameter.", "Table 1. B", "Figure 2. More."]
    assert shown(report, "supplement") == ["Table S1. A", "Table S2. Own"]
    assert Paragraph("Aside") in report._document("supplement").blocks
    assert shown(report.move(result, to="supplement"), "main") == []
    with pytest.raises(OptionError, match="no 'Table 9'"):
        report.move("Table 9", to="main")


def test_the_users_flow_diagram_replaces_the_studys(study):
    report = rs.Report(study, rs.Flow(DEV))
    assert [each.part for each in report._find("flow")] == [None, "main", "supplement"]


def test_methods_stand_before_the_users_results():
    blocks = rs.Report("# Introduction", "# Results", example(), "# Discussion")._document("main")
    headings = [block.text for block in blocks.blocks if isinstance(block, Heading)]
    assert headings == ["Introduction", "Statistical Methods", "Results", "Discussion"]


def test_a_flow_that_leads_to_the_study_heads_its_diagram(study):
    n = len(DEV) + len(EXTERNAL["B"])
    everyone = pd.DataFrame({"has_scan": np.arange(n + 5) < n})
    flow = rs.Flow(everyone)
    flow.exclude(everyone, ~everyone.has_scan, "No scan")
    for report in (rs.Report(flow, study), rs.Report(study, flow)):
        every = (each for entry in report._entries for each in entry.shown)
        (drawn,) = (s for s in every if s.name == "flow" and s.kind == "Figure" and s.part)
        boxes = [each.get_text() for each in drawn.piece.draw().axes[0].texts if each.get_text()]
        assert boxes[:3] == [
            f"Assessed\n{n + 5} rows",
            "Excluded: 5 rows\nNo scan",
            f"All cohorts\n{n} rows",
        ]


def test_one_cohort_that_lost_no_one_has_no_flow_and_an_explanation_names_its_model():
    small = rs.study({"Age": rs.Logistic("y ~ age"), "Other": rs.Logistic("y ~ x0")}, DEV, **QUICK)
    titles = shown(rs.Report(small, rs.explain(small.fits["Age"], DEV)), "main")
    assert not any("Flow" in title for title in titles)
    assert any("The Age model. Importance" in title for title in titles)


def test_a_cox_model_of_named_terms_has_its_hazards_checked(study, main):
    check = study.fits["Clinical"].proportional_hazards()
    assert study.table("hazards: Clinical").rows == check.table().rows
    text = " ".join(block.text for block in main if isinstance(block, Paragraph))
    assert f"in the Clinical model gave p = {check.tidy().p_value.iloc[-1]:.3f} (Table S" in text


def test_no_ratio_of_the_final_model_is_printed_twice(study):
    tables = study.tables()
    assert "Final model" not in repr(tables["associations: Combined"])
    assert "Final model" in repr(study.associations)
    assert "S0(12)" in repr(tables["equation: Combined"])
