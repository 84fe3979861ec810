import docx
import pytest
from typer.testing import CliRunner

import radstats as rs
from radstats.cli import app
from tests.models.censored import censored_study
from tests.simulated import competing_study, study


def command(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def partner(tmp_path):
    """A saved model, and a European CSV from a new scanner with its own id column."""
    old = study(200, 4, signal=1).assign(scanner=["A", "B"] * 100, patient=range(200))
    model = rs.Logistic("y ~ cols('x*')", steps=[rs.ComBat("scanner")], cluster="patient")
    fit = model.fit(old)
    fit.save(tmp_path / "model.json")
    new = study(150, 4, signal=1, seed=1).assign(scanner="C", ward=["1a", "2b", "3c"] * 50)
    new.assign(x3=new.x3.mask(new.index == 0, -99)).to_csv(
        tmp_path / "new.csv", sep=";", decimal=",", index=False, float_format="%.15g"
    )
    return fit, new[1:], (tmp_path / "model.json", tmp_path / "new.csv")


def test_a_partner_site_writes_the_whole_report(partner, tmp_path):
    fit, new, files = partner
    options = ["--adapt", "--independent-rows", "--centre=ward", "--missing=-99"]
    result = command(*files, *options, "--out", tmp_path / "report.docx")
    assert "Evaluated 149 of 150 rows" in result.stdout
    document = docx.Document(tmp_path / "report.docx")
    expected = rs.evaluate(fit.adapt(new), new, cluster=False)["auc"]
    assert document.tables[0].cell(1, 1).text.startswith(f"{expected.estimate:.3f}")
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    for phrase in ("checked in bulk", "not their outcomes", "Case mix", "by ward, and pooled"):
        assert phrase in text
    assert len(document.inline_shapes) == 2


def test_remedies_are_flags_and_inputs_are_never_replaced(partner):
    files = partner[2]
    before = files[1].read_bytes()
    for options, message in [
        ([], "--cluster, or pass --independent-rows"),
        (["--independent-rows"], "likely a code for missing.*--missing -99"),
        (["--independent-rows", "--missing=-99"], "--adapt"),
        (["--out", files[1]], "would replace the input"),
        (["--out", "report.doc"], "Cannot tell a format"),
        (["--cluster=ward", "--independent-rows"], "not both"),
    ]:
        with pytest.raises(rs.RadstatsError, match=message):
            command(*files, *options)
    assert files[1].read_bytes() == before


def test_survival_is_printed_at_each_time(tmp_path):
    with pytest.warns(rs.RadstatsWarning, match="baseline hazard"):
        rs.Cox("Surv(time, status) ~ x0").fit(censored_study()).save(tmp_path / "cox.json")
    censored_study(signal=1, seed=1).to_csv(tmp_path / "new.csv", index=False)
    printed = command(
        tmp_path / "cox.json", tmp_path / "new.csv", "--times=0.5", "--times=1"
    ).stdout
    assert all(
        label in printed for label in ("C index", "AUC at time 0.5", "Brier score at time 1")
    )


def test_wild_values_are_printed_when_the_report_goes_to_a_file(tmp_path):
    rs.Logistic("y ~ x1").fit(study(200, 2, signal=1)).save(tmp_path / "model.json")
    new = study(150, 2, signal=1, seed=1)
    new.assign(x1=new.x1.mask(new.index == 7, 200.5)).to_csv(tmp_path / "new.csv", index=False)
    result = command(tmp_path / "model.json", tmp_path / "new.csv", "--out", tmp_path / "out.txt")
    assert "far outside the training range: 'x1' (200.5," in result.stderr


def test_a_saved_model_keeps_its_competing_events(tmp_path):
    fit = rs.Cox("Surv(time, status) ~ x0 + x1", competing=2).fit(competing_study(signal=1))
    files = tmp_path / "model.json", tmp_path / "new.csv"
    with pytest.warns(rs.RadstatsWarning, match="time of each training event"):
        fit.save(files[0])
    new = competing_study(signal=1, seed=1)
    new.to_csv(files[1], index=False)
    command(*files, "--independent-rows", "--times=15", "--out", tmp_path / "report.md")
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    risk = fit.predict(new, time=15)
    expected = rs.time_auc(new.time, new.status, risk, times=15, competing=2)["auc"]
    assert f"{expected.estimate:.3f}" in report
    assert "or had had a competing one" in report
    out = tmp_path / "risks.csv"
    CliRunner().invoke(app, ["predict", *map(str, files), "--times=15", f"--out={out}"])
    assert rs.read(out)["predicted_risk_by_15"].tolist() == pytest.approx(risk.tolist())
