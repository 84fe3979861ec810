import re
from dataclasses import dataclass

import pytest
from PIL import Image

import radstats as rs
from radstats.errors import OptionError, RadstatsWarning
from radstats.figures.style import new_figure, styled
from radstats.inference.binary.auc import auc
from radstats.notes import LABELLED, Sentence, ask
from radstats.report.citations import citations_in
from radstats.report.references import REFERENCES
from radstats.report.report import Report
from radstats.result import FINGERPRINT, Plot, Result, Source, marked_simulated, tidy_frame
from radstats.tables.cells import Name, Text
from radstats.tables.table import Table


@styled
def bars(name="diameter", level="vendor[GE]"):
    figure = new_figure()
    axes = figure.subplots()
    axes.barh([name, level], [1, 2], label=f"{name} (AUC 0.9)")
    axes.set(xlabel=name, ylabel="Term", xticks=[0, 1, 2])
    axes.legend()
    return figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Example(Result):
    text: str | tuple[str, ...] = "Nothing ran."
    questions: tuple[str, ...] = ()

    def _tables(self):
        return {name: Table(name, ["Term", "n"], [[Name("diameter"), 1]]) for name in "AB"}

    def _plots(self):
        return {"main": Plot(Name("diameter"), bars), "more": Plot("More", bars, in_report=False)}

    def _methods(self):
        return self.text

    def concerns(self):
        return list(self.questions)


def example(**fields):
    row = {"statistic": "odds_ratio", "estimate": 2, "lower": 1, "upper": 4, "p_value": 0.0001}
    return Example(estimates=tidy_frame([row]), **fields)


def markdown(report, folder):
    report.save(folder / "r.md")
    return (folder / "r.md").read_text(encoding="utf-8")


def test_tables_and_figures_are_numbered_in_order(tmp_path):
    result = example()
    report = Report(result, result.table("B"), result.plots()["more"], labels={"diameter": "Size"})
    text = markdown(report, tmp_path)
    assert re.findall(r"\*\*(\w+ S?\d)\.\*\* (.*)", text) == [
        ("Table 1", "A"),
        ("Figure 1", "Size."),
        ("Table 2", "B"),
        ("Figure 2", "More."),
        ("Table S1", "B"),
    ]
    assert "![Size. Term against Size.](r-figure-1.png)" in text
    assert "diameter" not in text


def test_strings_give_headings_paragraphs_and_bullets(tmp_path):
    text = """# One
        First line,
        second line.

        Then:
        - a
          continued
        - b
        ## Two
        #3 is no heading"""
    assert markdown(Report(text, title="T"), tmp_path).split("\n\n") == [
        "# T",
        "## One",
        "First line, second line.",
        "Then:",
        "- a continued\n- b",
        "### Two",
        "\\#3 is no heading\n",
    ]


def test_methods_repeat_no_sentence_and_list_only_what_they_cite(tmp_path):
    shared = "AUCs were compared (DeLong et al. 1988)."
    first = example(text=(shared, "We used .632+ (Efron and Tibshirani 1997)."))
    second = example(text=("Batches were aligned (Johnson et al. 2007).", shared))
    text = markdown(Report(first, second), tmp_path)
    assert text.count("AUCs were compared") == text.count("1988).") == 1
    assert "\n\nBatches were aligned (Johnson et al. 2007).\n\n" in text
    references = text.partition("# References")[2].partition("#")[0].strip().split("\n\n")
    assert [reference.split()[0] for reference in references] == ["DeLong", "Efron", "Johnson"]


def test_panels_that_share_an_axis_are_both_described(tmp_path):
    result = rs.calibration([0, 0, 1, 0, 1, 1, 0, 1], [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
    assert "Observed risk against Predicted risk" in markdown(Report(result.plot()), tmp_path)


def test_a_citation_with_no_reference_is_not_passed_over(tmp_path):
    with pytest.warns(RadstatsWarning, match="Nobody 2020"):
        markdown(Report(example(text="It ran (Nobody 2020).")), tmp_path)


def test_every_reference_can_be_cited_and_fits_its_key():
    for key, reference in REFERENCES.items():
        assert citations_in(f"It ran (as in {key}; twice).") == [key]
        assert key.split()[0] in reference
        assert re.search(r"\d{4}", key)[0] in reference


def test_questions_and_fingerprints_point_to_their_tables(tmp_path):
    results = [
        example(questions=("Why so few?",), source=Source(fingerprint="abc")),
        example(source=Source(fingerprint="def")),
        example(questions=("Why so few?",), source=Source(fingerprint="abc")),
    ]
    text = markdown(Report(*results), tmp_path)
    assert "- Why so few? (Tables 1, 3)\n" in text
    assert "- Data for Tables 1, 3, S1, S3: abc.\n- Data for Tables 2, S2: def." in text
    assert re.search(r"radstats \d.* numpy \d", text)
    assert "simulated" not in text


def test_the_closing_sections_do_not_repeat_themselves():
    names = ", ".join(f"'f{n}'" for n in range(40))
    first, second = (Source(False, FINGERPRINT(rows=9, columns=2, digest=d)) for d in ("ab", "cd"))
    ran = Sentence("test_model_ran", "The model {model:formula} ran.")(model=f"y ~ cols({names})")
    low, why = Sentence("test_low", "Low.")(), Sentence("test_why", "Why?")()
    results = [
        example(source=first, text=ran, questions=(ask(low, why),)),
        example(source=second, questions=(ask(LABELLED(label="Split", text=low), why),)),
    ]
    text = " ".join(repr(Report().add(results[0].table(), summarises=results)).split())
    assert "y ~ cols('f0', 'f1', 'f2' and 37 more)" in text.partition("Supplement")[2]
    assert "The model based on the candidate features ran." in text
    assert "Data for Table 1: 9 rows × 2 columns, SHA-256 ab, cd." in text
    assert text.count("Low.") == 1


def test_simulated_data_are_declared_first(tmp_path):
    simulated = example(source=Source(simulated=True))
    assert markdown(Report(simulated), tmp_path).startswith("The data are simulated.")
    mixed = markdown(Report(example(), simulated), tmp_path)
    assert mixed.startswith("The data behind Tables 2, S2 and Figure 2 are simulated.")
    assert "The data are simulated." not in mixed.partition("# Results")[0]


def test_tables_and_figures_are_declared_simulated_without_their_result(tmp_path):
    simulated, real = example(source=Source(simulated=True)), example().table()
    assert repr(Report(simulated.table())).startswith("The data are simulated.")
    merged = Table.stack({"Real": real, "Made": simulated.table()})
    text = markdown(Report(real, merged, simulated.plot()), tmp_path)
    assert text.startswith("The data behind Table 2 and Figure 1 are simulated.")
    beside_real = Report(real).add(simulated, only="A")
    assert repr(beside_real).startswith("The data behind Table 2 are simulated.")


@pytest.mark.parametrize("caption", ["Bars", "Bars.", Text("{}.", "Bars")])
def test_every_figure_legend_ends_with_one_full_stop(tmp_path, caption):
    plot = Plot(caption, new_figure)
    text = markdown(Report(plot, marked_simulated(plot)), tmp_path)
    assert re.findall(r"\*\* (Bars.*)", text) == ["Bars.", "Bars (simulated data)."]


@pytest.mark.parametrize("style", ["plain", "radiology", "jama", "lancet"])
def test_a_quotation_is_the_tables_own_text(tmp_path, style):
    result = auc([0, 0, 1, 0, 1, 1, 0, 1], [1, 2, 3, 4, 5, 6, 7, 8])
    report = Report(result.table(), style=style)
    assert re.match(r"0[.·]750 \(", report.quote(result["auc"]))
    assert f"| {report.quote(result['auc'])} |" in markdown(report, tmp_path)


def test_parts_of_a_row_can_be_quoted():
    report, row = Report(style="jama"), example()["odds_ratio"]
    parts = [report.quote(row, part=part) for part in ("interval", "estimate", "p_value")]
    assert parts == ["2.00 (1.00-4.00)", "2.00", "P < .001"]


def test_a_figure_gets_the_labels_and_the_users_own_is_left_alone(tmp_path):
    figure = bars()
    labels = {"diameter": ("Diameter", "mm"), "vendor": "Scanner", "1": "Malignant"}
    Report(figure, labels=labels).save(tmp_path / "a.md")
    Report(bars("Diameter (mm)", "Scanner: GE")).save(tmp_path / "b.md")
    assert (tmp_path / "a-figure-1.png").read_bytes() == (tmp_path / "b-figure-1.png").read_bytes()
    axes = figure.axes[0]
    assert [tick.get_text() for tick in axes.get_yticklabels()] == ["diameter", "vendor[GE]"]
    assert axes.get_xlabel() == "diameter"


def test_long_labels_widen_a_figure_for_the_report_only(tmp_path):
    figure = bars(level="wavelet-LLH_glszm_LargeAreaHighGrayLevelEmphasis")
    Report(figure).save(tmp_path / "r.md")
    with Image.open(tmp_path / "r-figure-1.png") as image:
        assert (image.width, figure.get_figwidth()) == (7 * 300, 3.5)


def test_markdown_is_the_same_on_every_run(tmp_path):
    for folder in "ab":
        Report(example()).save(tmp_path / folder / "r.md")
    first, second = ({f.name: f.read_bytes() for f in (tmp_path / k).iterdir()} for k in "ab")
    assert first == second
    assert sorted(first) == ["r-figure-1.png", "r.md"]


def test_a_figure_that_fails_leaves_the_earlier_report(tmp_path):
    before = markdown(Report("Earlier"), tmp_path)
    with pytest.raises(ZeroDivisionError):
        Report(example(), Plot("Broken", lambda: 1 / 0)).save(tmp_path / "r.md")
    assert [file.read_text(encoding="utf-8") for file in tmp_path.iterdir()] == [before]


def test_what_is_no_item_is_refused():
    with pytest.raises(OptionError, match="Item 2 is a DataFrame"):
        Report("Text", example().tidy())
    with pytest.raises(OptionError, match="one row"):
        Report().quote(example())
