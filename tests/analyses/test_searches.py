import re
import runpy
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest

ANALYSES = Path(__file__).parents[2] / "analyses"


@pytest.fixture
def report_of(monkeypatch, tmp_path):
    def run(script, *arguments):
        options = [*map(str, arguments), "--quick", "--out", str(tmp_path / "out")]
        monkeypatch.setattr(sys, "argv", [script, *options])
        runpy.run_path(str(ANALYSES / script), run_name="__main__")
        return (tmp_path / "out" / "results.md").read_text(encoding="utf-8")

    return run


def test_size_strata_has_the_paper_s_tables(report_of):
    text = report_of("size_strata.py")
    for exhibit in ("Confusion matrices", "Split, by AUC, SMOTE", "Within strata", "share"):
        assert exhibit in text
    pooled, within = re.search(r"was (0\.\d+) .*? pooled and (0\.\d+)", text).groups()
    assert float(pooled) > float(within) + 0.1


def test_delta_radiomics_has_both_experiments_and_both_tests(report_of):
    text = report_of("delta_radiomics.py")
    for exhibit in ("Risk prediction, stable features", "McNemar", "DeLong", "are simulated"):
        assert exhibit in text
    gain = re.search(r"Diagnosis, all features: (\S+)", text)[1]
    assert float(gain.replace("−", "-")) > 0


@pytest.mark.real_data
def test_ispy2_is_checked_against_the_published_changes(report_of, real_data, tmp_path):
    text = report_of("delta_radiomics.py", real_data / "ispy2")
    assert "With changes − Last visit alone" in text
    assert "384 patients; 113 events" in text

    altered = tmp_path / "altered"
    altered.mkdir()
    for path in (real_data / "ispy2").glob("*.xlsx"):
        shutil.copyfile(path, altered / path.name)
    imaging = altered / "Multi-feature-MRI-NACT-Data.xlsx"
    pd.read_excel(imaging, engine="openpyxl").eval("LD_pch_T0_T2 = LD_pch_T0_T2 + 1").to_excel(
        imaging, index=False
    )
    with pytest.raises(SystemExit, match="differ from the published"):
        report_of("delta_radiomics.py", altered)
