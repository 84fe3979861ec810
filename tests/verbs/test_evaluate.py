import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.inference.binary.calibration import calibration
from radstats.inference.binary.confusion import confusion
from radstats.inference.binary.decision_curve import decision_curve
from radstats.inference.pooling import pool
from radstats.tables.styles import plain
from tests.models.censored import censored_study
from tests.simulated import study

EXACT = {"rel": 1e-12, "abs": 1e-12}


def limits(row):
    return [row.estimate, row.lower, row.upper]


@pytest.fixture(scope="module")
def fit():
    old = study(200, 3, signal=1).assign(patient=range(1000, 1200))
    return rs.Logistic("y ~ x0 + x1", cluster="patient", cutoffs=rs.Youden()).fit(old)


@pytest.fixture
def new():
    rows = np.arange(300)
    return study(300, 3, signal=1, seed=1).assign(
        patient=rows // 2, site=np.array(list("CAB"))[rows // 100]
    )


@pytest.mark.checks("evaluate", "AUC, rates, case mix", "By hand")
def test_by_hand_with_ties_and_a_gap():
    old = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 1, 0, 1, 1]})
    fit = rs.Logistic("y ~ x", cutoffs=0.5).fit(old)
    new = pd.DataFrame({"x": [8, 2.5, None, 4.5, 4.5, 0], "y": [1, 1, 0, 0, 1, 0]})
    result = rs.evaluate(fit, new)
    # The risk passes one half at x = 3.5. Of six pairs, four are in order and one is tied.
    expected = {"auc": 4.5 / 6, "sensitivity": 2 / 3, "specificity": 1 / 2, "accuracy": 3 / 5}
    assert {name: result[name].estimate for name in expected} == pytest.approx(expected)
    spread = np.sqrt((3.5 + np.var([8, 2.5, 4.5, 4.5, 0], ddof=1)) / 2)
    assert result.get("smd", term="x").estimate == pytest.approx((3.9 - 3.5) / spread)
    assert result.rows_used.tolist() == [True, True, False, True, True, True]
    assert "1 of 6 rows was dropped" in " ".join(result.notes)
    assert "Only 3 patients had the event" in " ".join(result.concerns())


def test_it_gives_the_clustered_statistics_of_the_predictions(fit, new):
    result = rs.evaluate(fit, new, prevalence=0.1, thresholds=0.2, level=0.9)
    risk, shared = fit.predict(new), {"cluster": new.patient, "level": 0.9}
    for statistic, direct in {
        "auc": rs.auc(new.y, risk, **shared),
        "calibration_slope": calibration(new.y, risk, **shared),
        "ppv": confusion(new.y, risk, cutoff=fit.cutoffs[0].value, prevalence=0.1, **shared),
        "net_benefit": decision_curve(new.y, risk, thresholds=0.2, prevalence=0.1, **shared),
    }.items():
        assert limits(result[statistic]) == pytest.approx(limits(direct[statistic]), **EXACT)


def test_subgroups_are_evaluated_alone_and_pooled(fit, new):
    result = rs.evaluate(fit, new, by="site")
    alone = {site: rs.evaluate(fit, rows)["auc"] for site, rows in new.groupby("site")}
    for site, expected in alone.items():
        assert limits(result.get("auc", group=site)) == pytest.approx(limits(expected), **EXACT)
    pooled = pool(*zip(*((r.estimate, r.se) for r in alone.values()), strict=True), statistic="auc")
    assert limits(result.get("auc", method="pooled")) == pytest.approx(limits(pooled["auc"]))
    predicted = result.get("auc", method="prediction")
    assert limits(predicted) == pytest.approx(limits(pooled["prediction"]))
    assert limits(result["auc"]) == limits(rs.evaluate(fit, new)["auc"])
    labels = [label.get_text() for label in result.plot("forest").axes[0].get_yticklabels()]
    assert labels == ["A", "B", "C", "Pooled", "New group"]


def test_subgroups_of_one_class_or_one_row_are_results(fit, new):
    new.loc[new.site == "C", "y"] = 1
    new.loc[[298, 299], "site"] = ["D", None]
    result = rs.evaluate(fit, new, by="site")
    assert np.isnan(result.get("auc", group="C").estimate)
    assert result.get("sensitivity", group="C").denominator == 100
    assert result.get("brier", group="D").n == 1
    assert np.isfinite(result.get("auc", method="pooled").lower)
    assert np.isnan(result.get("auc", method="prediction").lower)
    text = " ".join(repr(result).split())
    assert "C, D: There is no AUC" in text
    assert "1 row with no site" in text
    assert "There is no AUC" in repr(rs.Report(rs.evaluate(fit, new[:100], by="site")))


def test_an_empty_model_is_a_result(new):
    empty = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(min_auc=0.99)]).fit(study(100, 3))
    result = rs.evaluate(empty, new, by="site")
    assert result["auc"].estimate == 0.5
    assert "kept no predictor" in " ".join(repr(rs.Report(result)).split())
    assert "not clearly above chance" in " ".join(result.concerns())


def test_apparent_performance_is_labelled_everywhere(fit):
    old = fit._training.data.assign(site=["A", "B"] * 100)
    with pytest.raises(rs.DataError, match=r"rs.validate.*apparent=True"):
        rs.evaluate(fit, old)
    result = rs.evaluate(fit, old, by="site", apparent=True)
    tables = [table for name, table in result.tables().items() if name != "case_mix"]
    captions = [plain(item.caption) for item in (*tables, *result.plots().values())]
    texts = [
        *captions,
        result.methods(),
        result.concerns()[0],
        result.plot().axes[0].get_title("left"),
    ]
    assert all("apparent performance" in text.lower() for text in texts)
    assert set(result.tidy().performance) == {"apparent"}


def test_a_cohort_without_the_id_column_has_two_ways_out(fit, new):
    renamed = new.rename(columns={"patient": "subject"})
    with pytest.raises(rs.DataError, match=r"'patient'.*cluster=False"):
        rs.evaluate(fit, renamed)
    named = rs.evaluate(fit, renamed, cluster="subject")["auc"]
    assert limits(named) == limits(rs.evaluate(fit, new)["auc"])
    independent = rs.evaluate(fit, renamed, cluster=False)["auc"]
    assert limits(independent) == limits(rs.auc(new.y, fit.predict(new))["auc"])


def test_only_the_kept_features_are_needed(new):
    fit = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=2)]).fit(study(200, signal=2))
    result = rs.evaluate(fit, new.assign(x2=np.nan))
    assert result.rows_used.all()
    assert set(result.tidy().query("statistic == 'smd'").term) == {"y[1]", "x0", "x1"}


def test_miscalibration_and_a_shifted_case_mix_raise_questions(fit, new):
    concerns = " ".join(rs.evaluate(fit, new.assign(x0=new.x0 + 2)).concerns())
    assert "risks are too high" in concerns
    assert "over 0.5 SD in 'x0'" in concerns
    assert "too high" not in " ".join(rs.evaluate(fit, new).concerns())


def test_bad_calls_are_refused(fit, new):
    with pytest.raises(rs.OptionError, match=r"rs\.validate"):
        rs.evaluate(rs.Logistic("y ~ x0"), new)
    with pytest.raises(rs.DataError, match="Recode"):
        rs.evaluate(fit, new.assign(y=new.y + 1))
    with pytest.raises(rs.OptionError, match="prevalence"):
        rs.evaluate(fit, new, prevalence=5)


def test_survival():
    old, new = censored_study(200, signal=1), censored_study(300, signal=1, seed=1)
    fit = rs.Cox("Surv(time, status) ~ x0 + x1", cutoffs=rs.Sensitivity(0.8, time=0.5)).fit(old)
    new["site"] = np.where((new.index < 40) & (new.time < 0.9), "short", new.index % 2)
    result = rs.evaluate(fit, new, times=[1, 0.5], by="site")
    score, rows = fit.predict(new), (new.time, new.status)
    at_cutoff = rs.time_auc(*rows, score, times=0.5, cutoff=fit.cutoffs[0].value)
    risks = rs.time_calibration(*rows, fit.predict(new, time=0.5), times=0.5)
    for statistic, direct in {"auc": at_cutoff, "npv": at_cutoff, "brier": risks}.items():
        found = result.get(statistic, time=0.5)
        assert limits(found) == pytest.approx(limits(direct[statistic]), **EXACT)
    assert limits(result["c_index"]) == limits(rs.concordance(*rows, score)["c_index"])
    assert np.isnan(result.get("auc", time=1, group="short").estimate)
    assert result.get("auc", time=0.5, group="short").estimate > 0.5
    assert "short: There is no estimate at time 1" in " ".join(repr(rs.Report(result)).split())
    with pytest.raises(rs.FitError, match="no controls beyond"):
        rs.evaluate(fit, new, times=1e6)
    with pytest.raises(rs.OptionError, match="binary"):
        rs.evaluate(fit, new, prevalence=0.1)


def test_follow_up_may_be_longer_than_in_development():
    old, new = censored_study(200, signal=1), censored_study(200, signal=1, seed=1)
    old = old.assign(status=old.status * (old.time < 0.5), time=old.time.clip(upper=0.5))
    result = rs.evaluate(rs.Cox("Surv(time, status) ~ x0").fit(old), new, times=[0.3, 1])
    assert result.get("auc", time=1).lower > 0.5
    assert result["brier"].time == 0.3
    assert "no risks to judge" in " ".join(result.notes)


@pytest.mark.checks("evaluate", "Risk at the horizon; median follow-up", "A case worked by hand")
def test_survival_cohorts_are_compared_by_their_risk_at_the_horizon(tmp_path):
    # Both have four events among six. The risks by 3 are 1 − 5/6 × 3/4 and 1/6.
    status = [1, 0, 1, 1, 1, 0]
    old = pd.DataFrame({"t": [1, 2, 3, 4, 5, 6], "s": status, "x": [0.3, 0.5, 0.1, 0.4, 0.2, 0]})
    new = old.assign(t=[2, 4, 6, 8, 10, 12], x=[0.71, 0.13, 0.45, 0.62, 0.27, 0.33])
    with pytest.warns(rs.RadstatsWarning, match="baseline hazard"):
        rs.Cox("Surv(t, s) ~ x").fit(old).save(tmp_path / "fit.json")
    result = rs.evaluate(rs.load(tmp_path / "fit.json"), new, times=3)
    risks, follow_up = result.get("smd", term="s[1]"), result["median_follow_up"]
    assert (risks.mean_development, risks.mean_new) == pytest.approx((3 / 8, 1 / 6))
    assert (follow_up.development, follow_up.estimate) == (6, 12)
    assert "risk by time 3" in str(result.table("case_mix"))
