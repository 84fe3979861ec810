import runpy
import sys
from pathlib import Path

from sklearn.metrics import roc_auc_score

SCRIPT = Path(__file__).parents[2] / "analyses" / "external_validation.py"


def test_the_quick_run_has_the_paper_s_exhibits(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "argv", [SCRIPT.name, "--quick", "--out", str(tmp_path)])
    names = runpy.run_path(str(SCRIPT), run_name="__main__")
    assert {path.suffix for path in tmp_path.iterdir()} == {".md", ".docx", ".html", ".tex", ".png"}
    text = (tmp_path / "results.md").read_text(encoding="utf-8")
    expected = ["Scenario C", "ANN − SVM-LASSO", "Lung-RADS − Size", "Calibration curves"]
    expected += ["Decision curve", "a proxy", "fitted to both cohorts together", "Garau N"]
    assert [phrase for phrase in expected if phrase not in text] == []

    dev, ext = names["dev"], names["ext"]
    assert not set(dev.patient) & set(ext.patient)
    assert f"{roc_auc_score(ext.malignant, ext.diameter):.3f} (" in text.partition("## Design")[0]
    # The report says that ComBat leaves development as it was, and so cross-validates once.
    for name in ("ANN", "SVM-LASSO"):
        before = names["fits"][name].predict(dev)
        after = names["refits"][name].predict(names["dev_combat"])
        assert (before - after).abs().max() < 1e-3
