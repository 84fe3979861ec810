import pandas as pd
import pytest

from radstats.data.reading.read import read
from radstats.errors import DataError, RadstatsWarning
from radstats.imaging.summary import extraction_summary
from radstats.tables.frames import save_table
from tests.imaging.phantoms import QUICK, pair, run, scan


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_settings_and_failures_survive_a_file(tmp_path, suffix):
    good = pair(tmp_path)
    with pytest.warns(RadstatsWarning):
        table = run({**good, "id": "lost", "mask": "absent.nrrd"}, good, settings="lung_ct")
    save_table(table.astype({"image": str, "mask": str}), tmp_path / f"features{suffix}")
    summary = extraction_summary(read(tmp_path / f"features{suffix}"))
    assert summary.methods() == extraction_summary(table).methods()
    for words in ("1 × 1 × 1 mm", "bin width of 25", "B-spline", "Willmore", "1 of 2 cases"):
        assert words in summary.methods()
    assert summary["n_features"].estimate == 133
    assert "does not exist" in repr(summary.table("failed"))
    assert summary.concerns() == ["No features were extracted for 'lost'."]


def test_methods_say_what_ran_and_nothing_else(tmp_path):
    settings = {
        "setting": {"binCount": 16, "resegmentRange": [-300, 200]},
        "imageType": {"LoG": {"sigma": [1.0]}},
        **QUICK,
    }
    summary = extraction_summary(run(pair(tmp_path), settings=settings, noise=7, jitter=0.8))
    said = ["16 bins", "[-300, 200]", "LoG (sigma = [1.0])", "GLCM (Contrast)", "not resampled"]
    for words in (*said, "noise (SD 7,", "SD 0.8 mm"):
        assert words in summary.methods()
    for words in ("Willmore", "bin width", "axial", "failed", "Original"):
        assert words not in summary.methods()
    assert 0 < summary["median_dice"].estimate < 1
    assert summary.concerns() == []


def test_mixed_settings_and_repeated_scans_are_concerns(tmp_path):
    first, copy = pair(tmp_path), pair(tmp_path, name="copy", suffix=".mha")
    other = run(pair(tmp_path, scan(1), name="b"), settings={**QUICK, "setting": {"binWidth": 5}})
    summary = extraction_summary(pd.concat([run(first, copy), other]))
    mixed, repeated = summary.concerns()
    assert "different settings" in mixed
    assert "'a', 'copy'" in repeated
    assert "width of 25" in summary.methods()
    assert "width of 5" in summary.methods()


def test_a_table_without_a_record_is_refused(tmp_path):
    table = run(pair(tmp_path))
    with pytest.raises(DataError, match="no record"):
        extraction_summary(table.drop(columns="diagnostics_settings"))
    with pytest.raises(DataError, match="was altered"):
        extraction_summary(table.assign(diagnostics_settings="{"))
