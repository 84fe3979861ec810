"""Each format is read back by a library, or a compiler, that did not write it."""

import csv
import re
import shutil
import subprocess

import docx
import lxml.html
import openpyxl
import pytest
from docx.shared import Inches, Pt
from markdown_it import MarkdownIt

from radstats.errors import DataError, OptionError
from radstats.figures.style import new_figure
from radstats.report.report import Report
from radstats.result import Plot
from radstats.runtime.files import replacing
from radstats.tables.cells import Count, Interval, Name, Number, Percent, PValue
from radstats.tables.table import Row, Span, Table

LATIN = [
    *("a_b & 5% <2", "<script>", "=1+1", "a|b", r"a\|b", "[x](y)", "*a* _b_ `c`", "$1 and $2"),
    *(r"\input{x} ~^#", "&amp;", "1. one", "- a--b", "> c", "@SUM(1)", "Müller", "− ≥ × λ χ²"),
]
LABELS = [*LATIN, "肺结节", "узел"]


def labelled(labels=LABELS):
    rows = [
        Row([Name(label), Count(1)], indent=position % 2) for position, label in enumerate(labels)
    ]
    return Table(labels[0], ["Label", labels[1]], rows, [Span(labels[2], 1, 1)], notes=labels)


def wide(columns):
    headings = [f"Cohort{column}" for column in range(columns)]
    return Table("Wide", ["Model", *headings], [["Size", *[Interval(-0.9, -1, -0.8, 3)] * columns]])


def texts(page, path):
    return [node.text_content().strip() for node in page.xpath(path)]


def test_html_is_literal_accessible_and_self_contained(tmp_path):
    figure = Plot('"><b>', new_figure)
    Report(labelled(), figure, *LABELS[:3], title="<script>").save(tmp_path / "r.html")
    page = lxml.html.parse(tmp_path / "r.html")
    assert texts(page, "//tbody//th[@scope='row']") == texts(page, "//tfoot//td") == LABELS
    assert texts(page, "//thead//th[@scope='col']") == ["=1+1", "Label", "<script>"]
    assert texts(page, "//title | //h1") == ["<script>"] * 2
    assert texts(page, "//p") == LABELS[:3]
    assert page.xpath("//img/@alt") == ['"><b>.']
    assert [source[:15] for source in page.xpath("//@src | //@href")] == ["data:image/png;"]
    assert not page.xpath("//script")


def test_the_notebook_view_is_literal():
    page = lxml.html.fromstring(labelled()._repr_html_())
    assert texts(page, "//tbody//th") == LABELS


def test_markdown_is_literal(tmp_path):
    labelled().save(tmp_path / "t.md")
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    page = lxml.html.fromstring(parser.render((tmp_path / "t.md").read_text(encoding="utf-8")))
    assert texts(page, "//tbody/tr/td[1]") == LABELS
    assert texts(page, "//p") == [LABELS[0], *LABELS]
    assert texts(page, "//th") == ["Label", "=1+1: <script>"]


def test_csv_holds_no_formula_and_keeps_negative_numbers(tmp_path):
    rows = [[label, Number(-1.5, 1)] for label in ("肺结节", 'a,"b', "=1+1", "-2+3", " @A", "+")]
    Table("T", ["=x", "y"], rows, notes=["Note."]).save(tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        labels, values = zip(*csv.reader(file), strict=True)
    assert labels == ("'=x", "肺结节", 'a,"b', "'=1+1", "'-2+3", "' @A", "+", "Note.")
    assert values == ("y", *["-1.5"] * 6, "")


def test_excel_text_is_literal(tmp_path):
    Report("=2+2", labelled(), Plot("=3", new_figure)).save(tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(tmp_path / "r.xlsx")
    assert book.sheetnames == ["Text", "Table 1", "Figure 1"]
    assert [cell.value for cell in book["Table 1"]["A"][3:]] == LABELS * 2
    assert "f" not in {cell.data_type for sheet in book for row in sheet.rows for cell in row}


def test_excel_numbers_stay_unrounded_numbers(tmp_path):
    cells = ["x", Interval(1.23456, -1, 2, 2), PValue(1e-9), Percent(0.5), Number(float("nan"))]
    table = Table("T", ["", "Mean", "p", "Share", "Gap"], [cells], [Span("Both", 1, 2)])
    table.save(tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [cell.value for cell in sheet[3]][1:5] == ["Mean", "Lower", "Upper", "p"]
    assert [cell.value for cell in sheet[4]] == ["x", 1.23456, -1, 2, 1e-9, 0.5, "NA"]
    formats = [sheet[f"{column}4"].number_format for column in "BEF"]
    assert formats == ["0.00", '[<0.001]"<0.001";0.000', "0.0%"]
    assert [str(cells) for cells in sheet.merged_cells.ranges] == ["B2:E2"]


def test_word_has_native_tables_styles_and_alt_text(tmp_path):
    Report("# Results", labelled(), Plot("Empty", new_figure), title="T\0").save(
        tmp_path / "r.docx"
    )
    file = docx.Document(tmp_path / "r.docx")
    table = file.tables[0]
    assert [row.cells[0].text for row in table.rows][2:] == LABELS
    assert len(table._tbl.xpath(".//w:tblHeader")) == 2
    assert not table._tbl.xpath(".//w:insideH | .//w:insideV")
    styled = [(paragraph.style.name, paragraph.text) for paragraph in file.paragraphs]
    assert styled[1:3] == [("Heading 1", "Results"), ("Caption", f"Table 1. {LABELS[0]}")]
    assert [text for style, text in styled if style == "Table Note"] == LABELS
    assert styled[-1] == ("Caption", "Figure 1. Empty.")
    assert file.element.xpath("//wp:docPr/@descr") == ["Empty."]


def test_word_turns_the_page_for_wide_tables_and_splits_wider_ones(tmp_path):
    Report(wide(2), "# Wide", wide(6), wide(20), "After").save(tmp_path / "r.docx")
    file = docx.Document(tmp_path / "r.docx")
    assert [page.page_width > page.page_height for page in file.sections] == [False, True, False]
    turned = file.sections[1]
    assert next(turned.iter_inner_content()).text == "Wide"
    room = turned.page_width - turned.left_margin - turned.right_margin
    assert all(sum(c.width for c in table.columns) <= room + Pt(1) for table in file.tables)
    headings = [cell.text for table in file.tables[2:] for cell in table.rows[0].cells[1:]]
    assert len(file.tables) > 3
    assert headings == list(wide(20).columns[1:])


def test_a_template_gives_its_look_but_not_its_text(tmp_path):
    template = docx.Document()
    template.add_paragraph("Placeholder")
    template.styles["Normal"].font.name = "Arial"
    for name in ("Caption", "Heading 1", "List Bullet"):
        template.styles[name].delete()
    template.sections[0].left_margin = Inches(2)
    template.sections[0].header.paragraphs[0].text = "Our institute"
    template.save(tmp_path / "house.docx")
    Report("# A\n- b", wide(2)).save(tmp_path / "r.docx", template=tmp_path / "house.docx")
    file = docx.Document(tmp_path / "r.docx")
    assert [paragraph.text for paragraph in file.paragraphs][:3] == ["A", "• b", "Table 1. Wide"]
    assert file.paragraphs[0].style.name == "Heading 1"
    assert file.styles["Normal"].font.name == "Arial"
    assert file.sections[0].left_margin == Inches(2)
    assert file.sections[0].header.paragraphs[0].text == "Our institute"


def test_latex_never_leaves_the_notes_on_a_page_without_rows(tmp_path):
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("pdflatex or pdftotext is not on PATH")
    rows, notes = [[f"Row{n}"] for n in range(58)], [f"Note{n}" for n in range(6)]
    tables = [Table("Long", ["A"], rows[:n], notes=notes) for n in (46, 48, 50, 52, 54)]
    Report(*tables).save(tmp_path / "r.tex")
    source = (tmp_path / "r.tex").read_text().replace(r"\begingroup", r"\newpage\begingroup")
    (tmp_path / "r.tex").write_text(source)
    subprocess.check_output(["pdflatex", "-halt-on-error", "r.tex"], cwd=tmp_path)
    pages = subprocess.check_output(["pdftotext", "r.pdf", "-"], cwd=tmp_path).split(b"\f")
    assert sum(b"continued" in page for page in pages) > 1
    assert all(page.count(b"Row") >= 3 for page in pages if b"Note" in page)


@pytest.mark.parametrize(("engine", "labels"), [("pdflatex", LATIN), ("xelatex", LABELS)])
def test_latex_compiles_and_prints_text_literally(tmp_path, engine, labels):
    for program in (engine, "pdftotext"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")
    long = Table("Long", ["Feature", "Tiny"], [[f"f{row}", Number(1e-9)] for row in range(70)])
    formula = "y~" + "+".join(f"{letter * 6}" for letter in "bcdfghjklmnpqrstvwxz")
    items = [
        formula,
        f"# {labels[0]}",
        labelled(labels),
        wide(20),
        long,
        Plot(labels[1], new_figure),
    ]
    Report(*items, title=labels[-1], style="lancet").save(tmp_path / "my 5%.tex")
    (tmp_path / "my 5%.tex").rename(tmp_path / "r.tex")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "r.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    log = (tmp_path / "r.log").read_text(errors="replace")
    assert not re.findall(r"Missing character.*|Overfull \\hbox.*", log)
    printed = subprocess.check_output(["pdftotext", "-layout", "r.pdf", "-"], cwd=tmp_path)
    text = "".join(printed.decode().split())
    for label in labels:
        assert "".join(label.replace("²", "2").split()) in text
    for expected in ("Table2(continued)", "Cohort19", "Table3.Long", "f69", "Figure1.<script>"):
        assert expected in text


@pytest.mark.parametrize("suffix", ["docx", "html", "tex", "md", "xlsx", "csv", "txt"])
def test_a_failed_save_leaves_the_earlier_file_whole(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"r.{suffix}"
    Report(Table("No rows", ["a"], []), Plot("First", new_figure)).save(path)
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    write = type(path).write_bytes

    def fill_the_disk(file, content):
        write(file, content[:10])
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(path), "write_bytes", fill_the_disk)
    with pytest.raises(DataError, match="No space left"):
        Report(wide(2), Plot("Second", lambda: new_figure(1, 1))).save(path)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_replacing_follows_links_and_keeps_permissions(tmp_path):
    target, link = tmp_path / "private.txt", tmp_path / "link.txt"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    with replacing(link) as draft:
        draft.write_text("new")
        assert target.read_text() == "old"
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


def test_bad_destinations_are_refused(tmp_path):
    with pytest.raises(OptionError, match=r"\.docx"):
        wide(1).save(tmp_path / "t.pdf")
    with pytest.raises(OptionError, match="for Word files"):
        wide(1).save(tmp_path / "t.md", template=tmp_path / "house.docx")
    with pytest.raises(OptionError, match="replace the template"):
        wide(1).save(tmp_path / "t.docx", template=tmp_path / "t.docx")
    with pytest.raises(DataError, match=r"house\.docx"):
        wide(1).save(tmp_path / "t.docx", template=tmp_path / "house.docx")
    with pytest.raises(DataError, match="not a file"), replacing(tmp_path):
        pass
    assert not list(tmp_path.iterdir())
