import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

import radstats as rs
from radstats.cli import main
from tests.portable import cohort

DEV, NEW = cohort(), cohort(30, seed=1)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["radstats", "predict", "model.json", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture
def fit(run):
    model = rs.Logistic("y ~ size + cols('f*')", steps=[rs.ComBat("scanner")], cutoffs=0.4)
    fit = model.fit(DEV)
    fit.save("model.json")
    return fit


def test_it_writes_ids_risks_and_classes_and_names_the_rows_it_could_not_score(run, fit):
    data = NEW.assign(patient=[f"{n:03}" for n in range(30)]).drop(columns="y")
    data.loc[2, "size"] = None
    data = data[data.columns[::-1]]
    data.to_csv("new.csv", index=False, sep=";", decimal=",")
    code, out, err = run("new.csv", "--out", "risks.csv")
    assert (code, out) == (0, "Predicted 29 of 30 rows into risks.csv.\n")
    assert err == "Warning: Rows 3 have no prediction, because they lack 'size'.\n"
    written = pd.read_csv("risks.csv", dtype=str)
    assert written.patient.tolist() == data.patient.tolist()
    assert "f0" not in written
    assert list(written)[:3] == ["patient", "predicted_risk", "positive (fixed at 0.4)"]
    expected = fit.predict(NEW).mask(data["size"].isna())
    np.testing.assert_allclose(written.predicted_risk.astype(float), expected, atol=1e-12)
    classes = ["" if np.isnan(risk) else str(int(risk >= 0.4)) for risk in expected]
    assert written["positive (fixed at 0.4)"].fillna("").tolist() == classes


def test_users_text_stays_text(run, fit):
    NEW.assign(**{"patient": "=1+1", "@note": "\x1b[2Jhi"}).to_parquet("new.parquet")
    printed = run("new.parquet")[1]
    assert "'@note" in printed
    assert "\n'=1+1," in printed
    assert "\x1b" not in printed
    NEW.assign(patient="=1+1").to_parquet("new.parquet")
    run("new.parquet", "-o", "risks.csv")
    assert set(pd.read_csv("risks.csv").patient) == {"'=1+1"}
    run("new.parquet", "-o", "risks.xlsx")
    cell = openpyxl.load_workbook("risks.xlsx")["Predictions"]["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_it_never_replaces_its_input(run, fit, tmp_path):
    NEW.to_csv("new.csv", index=False)
    (tmp_path / "link.csv").symlink_to("new.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for out in ("new.csv", "link.csv", "absent/../new.csv", "model.json"):
        assert run("new.csv", "--out", out)[0] == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_new_scanner_needs_adapt(run, fit):
    data = NEW.assign(scanner="C")
    data.to_csv("new.csv", index=False)
    code, _, err = run("new.csv")
    assert code == 2
    assert "use --adapt" in err
    _, out, err = run("new.csv", "--adapt")
    assert "case mix" in err
    expected = fit.adapt(data).predict(data)
    np.testing.assert_allclose(pd.read_csv(io.StringIO(out)).predicted_risk, expected, atol=1e-12)


def test_survival_gives_scores_risks_and_groups(run):
    fit = rs.Cox("Surv(months, status) ~ size", cutoffs=[-0.3, 0.3]).fit(DEV)
    with pytest.warns(rs.RadstatsWarning):
        fit.save("model.json")
    NEW.to_csv("new.csv", index=False)
    written = pd.read_csv(io.StringIO(run("new.csv", "--times", "12", "--times", "24")[1]))
    np.testing.assert_allclose(written.predicted_score, fit.predict(NEW), atol=1e-12)
    np.testing.assert_allclose(written.predicted_risk_by_24, fit.predict(NEW, time=24), atol=1e-12)
    assert written.predicted_group.tolist() == fit.classify(NEW).tolist()
    assert "beyond the follow-up" in run("new.csv", "--times", "600")[2]


def test_reading_options_are_passed_on_and_bad_input_is_named(run, fit):
    NEW.assign(size=[-999, *NEW["size"][1:]]).to_excel("new.xlsx", sheet_name="Site", index=False)
    out = run("new.xlsx", "--sheet", "Site", "--missing", "-999")[1]
    assert pd.read_csv(io.StringIO(out)).predicted_risk.isna().tolist() == [True, *[False] * 29]
    assert "Surv(time, status)" in run("new.xlsx", "--missing", "-999", "--times", "12")[2]
    NEW.drop(columns="f1").to_csv("new.csv", index=False)
    assert "'f1'" in run("new.csv")[2]
    NEW.assign(predicted_risk=0).to_csv("new.csv", index=False)
    assert "already have a column 'predicted_risk'" in run("new.csv")[2]
