"""Each script on a small table that is not its default, and on tables that do not suit it."""

import importlib
import io
import runpy
import shlex
import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from docx import Document
from PIL import Image
from sklearn.metrics import roc_auc_score

import radstats as rs
from radstats.tables.document import Picture
from tests.simulated import study

ANALYSES = Path(__file__).parents[2] / "analyses"
BINARY = "--formula \"y ~ cols('x*')\" --event 2 --cluster id"
TIMED = "--formula \"Surv(months, {}) ~ cols('x*')\" --event 2 --cluster id"
SITES = "--cohort site --development 1"


def patients():
    rng = np.random.default_rng(1)
    table = study(140, 4, signal=1.5)[["y", "x0", "x1", "x2", "x3"]]
    table = table.assign(id=range(140), site=[1, 2] * 70, age=rng.integers(40, 80, 140))
    table["long axis"] = rng.uniform(4, 20, 140)
    table["months"] = rng.exponential(12 * np.exp(-table.x0))
    table["cause"] = np.where(table.index % 5 == 0, 3, table["y"] + 1)
    table["grade"] = pd.qcut(table.x0 + rng.normal(size=140), 3, ["low", "mid", "high"])
    return table.assign(y=table["y"] + 1, weight=(table.age + table.x3).mask(table.id % 9 == 0))


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Gives a script's variables, with its report's ``main`` text and its ``whole`` text."""
    monkeypatch.syspath_prepend(ANALYSES)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(warnings, "formatwarning", warnings.formatwarning)
    monkeypatch.setattr("radstats.report.manuscript.picture_of", blank_picture)
    # The scripts are on trial here. The costly parts that they call have tests of their own.
    monkeypatch.setattr(rs, "Signature", partial(rs.Signature, penalty=None))
    monkeypatch.setattr(rs, "Impute", partial(few_imputations, rs.Impute))
    monkeypatch.setattr(rs, "cross_models", partial(two_candidates, rs.cross_models))
    monkeypatch.setattr(rs, "relieff_ann", partial(rs.Logistic, steps=[rs.ReliefF(top=1)]))
    monkeypatch.setattr(rs, "svm_lasso", partial(rs.Logistic, steps=[rs.MRMR(top=2)]))

    def run(script, line, table=None, suffix=".md"):
        (patients() if table is None else table).to_csv(tmp_path / "table.csv", index=False)
        arguments = [tmp_path / "table.csv", "--out", tmp_path, *shlex.split(line)]
        monkeypatch.setattr(sys, "argv", [script, *map(str, arguments)])
        monkeypatch.setattr("options.SUFFIXES", {".md", suffix})
        names = runpy.run_path(str(ANALYSES / f"{script}.py"))
        whole = (tmp_path / "results.md").read_text(encoding="utf-8")
        return names | {"whole": whole, "main": whole.partition("## Supplement")[0]}

    return run


def few_imputations(impute, **how):
    return impute(n_imputations=2, **how) if how else impute()


def two_candidates(cross_models, formula, *, selectors, learners, **more):
    return cross_models(formula, selectors=dict(list(selectors.items())[:2]), **more)


def blank_picture(figure, caption, wording, number):
    """Rendering is the slowest part of a small report, and has tests of its own."""
    png = io.BytesIO()
    Image.new("1", (1, 1)).save(png, format="png")
    return Picture(png.getvalue(), 1, 1, caption, caption, number, False)


def lacking(text, *phrases):
    return [phrase for phrase in phrases if phrase not in text]


def test_a_binary_signature_reaches_a_word_file(run, tmp_path):
    found = run("signature", f"{BINARY} {SITES} --clinical age --n-resamples 2", suffix=".docx")
    rows = patients().query("site == 2")
    auc = roc_auc_score(rows.y, found["study"].fits["Combined"].predict(rows))
    assert auc > 0.7
    tables = Document(tmp_path / "results.docx").tables
    table = next(each for each in tables if each.cell(0, 0).text == "Model")
    name, value, *_ = (cell.text for cell in table.rows[-1].cells)
    assert (name, value[:5]) == ("Combined", f"{auc:.3f}")


def test_a_signature_with_competing_events_and_clinical_gaps(run):
    line = f"{TIMED.format('cause')} --competing 3 --clinical 'log(weight)' --n-resamples 2"
    found = run("signature", line)
    assert not lacking(found["main"], "28 competing", "Rubin")
    assert found["study"].get("c_index", model="Radiomic").estimate > 0.6


def test_a_signature_for_ordered_classes(run):
    line = "--formula \"grade ~ cols('x*')\" --order low mid high --clinical age --n-resamples 2"
    study = run("signature", line)["study"]
    assert study.get("weighted_kappa", model="Radiomic").estimate > 0.2


def test_stability_selection(run):
    found = run("stability_lasso", f"{BINARY} --clinical age --by site --n-resamples 2")
    assert sorted(found["validation"].fit.selected) == ["x0", "x1"]
    assert not lacking(found["main"], "Optimism bootstrap", ".632+", "Combined − Radiomic")
    assert "Model 1" not in found["whole"]


def test_noise_gets_a_report_with_the_users_labels(run, tmp_path):
    (tmp_path / "labels.csv").write_text("Column,Label,Unit\nage,Age at entry,years\nx0,Entropy,\n")
    table = patients().assign(y=[1, 1, 2, 2] * 35)
    line = f"{BINARY} --size age --n-resamples 2 --labels {tmp_path / 'labels.csv'}"
    found = run("stability_lasso", line, table)
    assert found["validation"].fit.selected == []
    assert not lacking(found["whole"], "Age at entry (years)", "Entropy")


def test_the_scenarios_have_the_rows_and_patients_of_the_study(run):
    table = patients().assign(patient_id=lambda rows: rows.id // 4 * 2 + rows.site)
    line = f"{BINARY.removesuffix('--cluster id')} {SITES} --clinical weight --n-resamples 2"
    found = run("external_validation", line, table.drop(columns="id"))
    first = found["study"].get("auc", model="ANN", cohort="Validation")
    again = found["combat"].get("auc", model="Scenario A", cohort="ANN")
    assert (again.estimate, again.lower) == pytest.approx((first.estimate, first.lower))


@pytest.mark.filterwarnings("ignore:These columns lie outside")
def test_external_validation(run):
    table = patients()
    table.loc[table.site == 2, ["x0", "x1"]] += 3
    line = f"{BINARY} {SITES} --size 'long axis' --n-resamples 2"
    found = run("external_validation", line, table)
    shifted, harmonised = (
        found["rates"].get("specificity", cohort="ANN", model=f"Scenario {key}").estimate
        for key in "AC"
    )
    assert harmonised > shifted + 0.3
    assert not lacking(found["main"], "Scenario A − Scenario C", "For ANN, the AUC", "Garau N")


def test_size_strata(run):
    found = run("size_strata", f"{BINARY} --size 'long axis' --at 12")
    assert not set(found["train"].id) & set(found["test"].id)
    assert not lacking(found["main"], "AUC within strata was", "Split − Unsplit", "Size − Unsplit")
    assert not lacking(found["whole"], "SMOTE split − Split", "True positive")


def scans():
    """Only the change tells the outcome, which the noise of the first visit hides in the second."""
    later = patients()
    noise = np.random.default_rng(2).normal(0, 5, size=(140, 4))
    features = ["x0", "x1", "x2", "x3"]
    first = later.assign(visit=0)
    first[features] = noise
    later[features] += noise
    return pd.concat([first, later.assign(visit=1)])


def test_delta_radiomics(run):
    found = run("delta_radiomics", f"{BINARY} {SITES} --visit visit --visits 0 1", scans())
    (comparison,) = found["results"]["the test cohort"]
    assert comparison["auc_difference"].lower > 0
    assert not lacking(found["main"], "higher for the Delta model", "DeLong", "McNemar")


def test_a_third_visit_of_a_random_split_is_no_external_test(run):
    table = scans()
    third = table.query("visit == 1 and id > 10").assign(visit=2)
    third[["x0", "x1", "x2", "x3"]] *= 1.1
    found = run(
        "delta_radiomics", f"{BINARY} --visit visit --visits 0 1 2", pd.concat([table, third])
    )
    assert set(found["later"].id) == set(found["test"].query("id > 10").id)
    assert "For diagnosis, the AUC" in found["main"]
    assert "No model is tested on an external cohort" in found["whole"]


def test_a_follow_up_schedule(run):
    pytest.importorskip("sksurv")
    line = f"{TIMED.format('y')} --times 3 12 --time-unit months --size x2 --top 2"
    found = run("followup_schedule", f"{line} --n-trees 5 --n-resamples 2")
    assert "x0" in found["fit"].selected
    assert not lacking(found["main"], "Radiomic − Size", "Kaplan–Meier", "work-up")


def test_a_schedule_of_no_features_gets_a_report(run, capsys):
    pytest.importorskip("sksurv")
    line = "--formula \"Surv(months, y) ~ cols('x2', 'x3')\" --event 2 --times 3 12 --size age"
    found = run("followup_schedule", f"{line} --time-unit months --n-trees 5 --n-resamples 2")
    assert found["fit"].selected == []
    assert "No feature passed" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("script", "line", "message"),
    [
        ("signature", f"{BINARY} --clinical age --cohort site --development 3", "has: 1, 2"),
        ("signature", f"{BINARY} --clinical age --competing 1", "--competing needs"),
        ("size_strata", "--formula 'y ~ x0' --event 2 --size age", "no features to choose"),
        ("signature", "--formula 'yy ~ radiomics()' --clinical age", "Did you mean 'y'"),
        ("stability_lasso", TIMED.format("y"), "is a censored time"),
        ("size_strata", "--formula 'age ~ cols(\"x*\")' --size x0", "age has 40 distinct"),
        ("stability_lasso", f"{BINARY} --clinical agee", "Did you mean 'age'"),
        ("stability_lasso", f"{BINARY} --read decimal=,", "--read takes"),
        ("external_validation", f"{BINARY} --cohort site --development 1 2", "Leave one out"),
        ("size_strata", f"{BINARY} --size diameter", "--size 'diameter' is not a column"),
        ("size_strata", f"{BINARY} --size grade", "takes a column of numbers"),
        ("size_strata", f"{BINARY} --size age --at 41", "age < 41"),
        ("delta_radiomics", f"{BINARY} --visit site --visits 1", "takes two visits"),
        ("delta_radiomics", f"{BINARY} --visit site --visits 1 2", "both"),
        ("followup_schedule", f"{BINARY} --times 3 12 --time-unit months --size x0", "Surv"),
        ("followup_schedule", f"{TIMED.format('y')} --times 3 --time-unit days --size x0", "late"),
    ],
)
def test_an_unsuitable_table_is_refused(run, script, line, message):
    with pytest.raises(rs.RadstatsError, match=message):
        run(script, line)


def test_a_refusal_names_the_flag_and_has_no_traceback(run, capsys):
    with pytest.raises(rs.RadstatsError) as refused:
        run("stability_lasso", "--formula \"y ~ cols('x*')\"")
    sys.excepthook(refused.type, refused.value, refused.tb)
    printed = capsys.readouterr().err
    assert "event= is --event" in printed
    assert "Traceback" not in printed


def test_another_table_cannot_replace_a_committed_report(run, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "table.csv", "--formula", "y ~ radiomics()"])
    with pytest.raises(SystemExit):
        runpy.run_path(str(ANALYSES / "stability_lasso.py"))
    assert "needs --out" in capsys.readouterr().err


@pytest.mark.real_data
def test_the_first_events_of_radiogenomics(run, real_data):
    data = importlib.import_module("examples").signature(real_data / "radiogenomics")["data"]
    assert len(data) == 206
    assert data["first_event"].value_counts()[["Recurrence", "Death"]].tolist() == [53, 33]
