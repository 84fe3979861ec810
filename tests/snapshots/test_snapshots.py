"""Every number and sentence of the studies stays as it is, unless a change means to move it."""

import io
import re
import tempfile
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image

import radstats as rs
from radstats.notes import Note
from radstats.result import methods_of
from radstats.tables.cells import Text
from tests.snapshots.studies import REPORT_OPTIONS, STUDIES

FOLDER = Path(__file__).parent / "expected"
# Versions differ between machines, and so may the last bits behind a digest.
OF_THE_MACHINE = re.compile(r"(?<=Analyses used radstats).*|(?<=SHA-256)[ ,0-9a-f]+")
NOT_FOR_READERS = re.compile(r".{0,40}(?:\b[Rr]ows?\b|\brs\.|\w=|\w\(\)|~|\bcols\().{0,20}")
# It points to rows of the user's own table.
DATA_CHECK = re.compile(r"shows the data check of [^.]*|Data check of.*?None found.*?\n", re.DOTALL)


def blank_picture(figure, file, **options):
    Image.new("1", (1, 1)).save(file, format="png")


@cache
def results_of(name):
    return STUDIES[name]()


@cache
def report_of(name):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        # Only captions are compared, and rendering takes most of the time.
        patch.setattr(Figure, "savefig", blank_picture)
        path = Path(folder, "report.md")
        rs.Report(*results_of(name), **REPORT_OPTIONS.get(name, {})).save(path)
        return OF_THE_MACHINE.sub("", path.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", STUDIES)
def test_a_main_text_has_no_rows_and_no_code(name):
    main = report_of(name).partition("# Supplement")[0]
    assert "Statistical Methods" in main
    assert NOT_FOR_READERS.findall(DATA_CHECK.sub("", main)) == []


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_reads_as_before(name, request):
    results, report = results_of(name), report_of(name)
    numbers = pd.concat(result.tidy() for result in results).to_csv(
        index=False, float_format="%.8g"
    )
    if request.config.getoption("--update-snapshots"):
        (FOLDER / f"{name}.md").write_text(report, encoding="utf-8")
        (FOLDER / f"{name}.csv").write_text(numbers, encoding="utf-8")
    expected = pd.read_csv(FOLDER / f"{name}.csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(numbers)), expected, rtol=1e-6, atol=1e-9)
    assert report == (FOLDER / f"{name}.md").read_text(encoding="utf-8")


def sentences_of(result):
    models, own = methods_of(result)
    yield from (sentence for model in models for sentence in model.sentences())
    yield from (*own, *result.concerns())
    notes = (note for table in result.tables().values() for note in table.notes)
    # A footnote may also be made of cells, which a document styles and labels too.
    yield from (note for note in notes if not isinstance(note, Text))


@pytest.mark.parametrize("name", STUDIES)
def test_every_sentence_of_a_study_is_a_note(name):
    sentences = [each for result in results_of(name) for each in sentences_of(result)]
    assert sentences
    assert [each for each in sentences if not isinstance(each, Note)] == []
