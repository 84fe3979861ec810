import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from docx import Document

from tests.simulated import study

SCRIPT = Path(__file__).parents[2] / "analyses" / "signature.py"


def run(monkeypatch, folder, *options):
    table = study(160, 6, signal=1.5).assign(site=[1, 2] * 80, age=np.arange(160) % 31)
    table["months"] = np.random.default_rng(1).exponential(np.exp(-table.x0))
    table["cause"] = np.where(table.index % 5 == 0, 3, table["y"] + 1)
    table.assign(y=table["y"] + 1).to_csv(folder / "table.csv", index=False)
    shared = ["--clinical=age", "--features=cols('x*')", "--event=2", "--n-resamples=2"]
    arguments = [folder / "table.csv", "--out", folder, *shared, *options]
    monkeypatch.setattr(sys, "argv", ["", *map(str, arguments)])
    return runpy.run_path(str(SCRIPT))["study"]


def test_a_binary_table_reaches_a_word_file(tmp_path, monkeypatch):
    found = run(monkeypatch, tmp_path, "--outcome=y", "--cohort=site", "--development=1")
    auc = found.get("auc", model="Combined", cohort="2").estimate
    assert auc > 0.7
    tables = Document(tmp_path / "results.docx").tables
    table = next(each for each in tables if each.cell(0, 0).text == "Model")
    last = [cell.text for cell in table.rows[-1].cells]
    assert last[0] == "Combined"
    assert last[1].startswith(f"{auc:.3f}")


def test_a_censored_time_in_one_cohort(tmp_path, monkeypatch):
    found = run(monkeypatch, tmp_path, "--outcome=Surv(months, y)")
    assert found.external == []
    assert found["added_value"].p_value < 0.01


def test_competing_events(tmp_path, monkeypatch):
    run(monkeypatch, tmp_path, "--outcome=Surv(months, cause)", "--competing=3", "--times=1")
    assert "32 competing" in (tmp_path / "results.md").read_text(encoding="utf-8")


def test_an_unknown_centre_is_refused(tmp_path, monkeypatch, capsys):
    with pytest.raises(SystemExit):
        run(monkeypatch, tmp_path, "--outcome=y", "--cohort=site", "--development=3")
    assert "--development takes some of: 1, 2" in capsys.readouterr().err
