"""Files that users saved with a release open, whole, for good."""

import gzip
import json
import re
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.models.learners.named import LEARNERS
from radstats.saving.format1 import migrated
from radstats.saving.format1_order import in_written_order
from radstats.saving.nodes import NODES
from tests.saving.documents import reversed_keys
from tests.saving.saved_models import contents

FOLDER = Path(__file__).parent
FILES = sorted(FOLDER.glob("format*/*.json.gz"))
NUMBER = re.compile(r"\d+(?:\.\d+)?")


def text_of(path):
    return gzip.decompress(path.read_bytes()).decode()


def numbers_in(table):
    """With the powers, whether they follow a caret or are raised."""
    raised = re.sub("[⁰¹²³⁴-⁹]+", lambda m: f"^{unicodedata.normalize('NFKC', m[0])}", table)
    return set(NUMBER.findall(raised))


def opened(path, tmp_path):
    (tmp_path / "model.json").write_text(text_of(path), encoding="utf-8")
    return rs.load(tmp_path / "model.json")


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.name[:-8]}")
def test_a_released_file_predicts_and_says_what_it_always_did(path, tmp_path):
    expected = json.loads(text_of(path.with_name(path.name.replace(".json.", ".expected."))))
    fit = opened(path, tmp_path)
    found = contents(fit, pd.read_csv(path.with_name("patients.csv")))
    for name, values in expected["predictions"].items():
        # Another processor may round an exponential differently in its last digit.
        np.testing.assert_allclose(found["predictions"][name], values, rtol=1e-12)
    for part in ("classes", "selected", "plots"):
        assert found[part] == expected[part]
    tidy = pd.DataFrame(expected["tidy"])
    pd.testing.assert_frame_equal(pd.DataFrame(found["tidy"])[list(tidy)], tidy, rtol=1e-12)
    # Sentences may be mended, but no table, question or number may be lost.
    assert len(found["concerns"]) == len(expected["concerns"])
    assert set(NUMBER.findall(found["methods"])) >= set(NUMBER.findall(expected["methods"]))
    if hasattr(fit, "equation"):
        found["tables"]["model"] += repr(fit.table(per=1))
    for name, table in expected["tables"].items():
        assert numbers_in(found["tables"][name]) >= numbers_in(table)


def test_the_files_of_format_1_hold_all_of_its_tags_and_named_learners():
    texts = "".join(map(text_of, FOLDER.glob("format1/*.json.gz")))
    containers = {"array", "dict", "frame", "list", "skops", "nan", "inf", "-inf"}
    assert len(set(re.findall(r'"\$": "([\w-]+)"', texts)) - containers) == 52
    assert [
        name for name, each in LEARNERS.items() if f'"title": "{each.title}"' not in texts
    ] == []


def test_the_files_of_format_2_hold_every_node():
    texts = "".join(map(text_of, FOLDER.glob("format2/*.json.gz")))
    assert NODES.keys() - set(re.findall(r'"type": "([\w.]+)"', texts)) == set()


FORMAT_1 = sorted(FOLDER.glob("format1/*.json.gz"))


@pytest.mark.parametrize("path", FORMAT_1, ids=lambda path: path.name[:-8])
def test_a_file_of_format_1_opens_with_its_keys_reordered(path):
    document = json.loads(text_of(path))
    for text in (json.dumps(document, sort_keys=True), json.dumps(reversed_keys(document))):
        assert json.dumps(in_written_order(json.loads(text))) == json.dumps(document)


def test_reordering_hides_no_damage_in_format_1(tmp_path):
    document, path = json.loads(text_of(FOLDER / "format1/terms.json.gz")), tmp_path / "sorted.json"
    path.write_text(json.dumps(document, sort_keys=True))
    assert repr(rs.load(path)) == repr(opened(FOLDER / "format1/terms.json.gz", tmp_path))
    document["fit"]["counts"]["rows"] += 1
    for sort_keys, cause in ((True, "order of its keys"), (False, "checksum is wrong")):
        path.write_text(json.dumps(document, sort_keys=sort_keys))
        with pytest.raises(rs.DataError, match=cause):
            rs.load(path)


def test_format_1_keeps_its_words_and_references_but_has_no_declared_model(tmp_path):
    path = FOLDER / "format1/log.json.gz"
    first = opened(path, tmp_path)
    first.save(tmp_path / "again.json")
    for fit in (first, rs.load(tmp_path / "again.json")):
        assert json.loads(text_of(path))["fit"]["methods_text"] in fit.methods()
        assert "Johnson WE" in rs.Report(fit)._repr_html_()
        with pytest.raises(rs.OptionError, match="format 1, which holds no declared model"):
            _ = fit.model


def test_a_checklist_points_to_the_rows_that_a_format_1_fit_dropped(tmp_path):
    first = opened(FOLDER / "format1/gaps.json.gz", tmp_path)
    first.save(tmp_path / "again.json")
    for fit in (first, rs.load(tmp_path / "again.json")):
        assert "3 of 150 rows were dropped for missing values (y: 3)." in fit.notes
        rs.Report(fit, checklists="clear").save(tmp_path / "report.md")
        lines = (tmp_path / "report.md").read_text(encoding="utf-8").splitlines()
        assert "| 29 | Missing values | Statistical Methods; Tables 1, S2 |" in lines


def test_the_migration_finds_the_version_of_scikit_learn():
    document = migrated(json.loads(text_of(FOLDER / "format1/boosting.json.gz")))
    assert document["provenance"]["params"]["scikit_learn"].startswith("1.9.")
