"""Kaplan–Meier by a column, and by the cross-validated groups of one cohort."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import radstats as rs
from benchmarks.evidence.cutoffs import BLOCK, THREE, TIMED, Cohorts
from radstats.inference.group_tests import log_rank_test
from radstats.resampling.replay import Replay, inner_splits
from radstats.tables.styles import plain
from radstats.verbs.follow_up.forward_test import forward_p_value

OUTCOME = "Surv(time, status)"
MODEL = rs.Cox(f"{TIMED} ~ {THREE}", cutoffs=rs.Median())


@pytest.fixture(scope="module")
def r(reference):
    return reference("kaplan_meier")


@pytest.fixture(scope="module")
def data(reference):
    rows = pd.DataFrame(reference("follow_up")["data"])
    return rows.assign(group=np.array(["low", "middle", "high"])[np.digitize(rows.x1, [-0.5, 0.5])])


def limits(result, statistic):
    rows = result.tidy().query("statistic == @statistic")
    return rows[["estimate", "lower", "upper"]].to_numpy()


def drawn(cohorts, seed):
    return cohorts.draw(np.random.default_rng(seed))


@pytest.mark.checks(
    "risk_groups", "Median survival and follow-up; hazard ratios", "kaplan_meier.json: survival"
)
@pytest.mark.parametrize("column", ["group", "type"])
def test_by_a_column_against_survival(r, data, column):
    result, expected = rs.risk_groups(f"{OUTCOME} ~ {column}", data), r[column]
    assert_allclose(limits(result, "median_survival"), np.array(expected["medians"], float))
    assert_allclose(limits(result, "median_follow_up"), np.array(r["follow_up"], float))
    assert_allclose(limits(result, "hazard_ratio"), expected["ratios"], rtol=1e-6)
    assert result["log_rank"].p_value == pytest.approx(expected["log_rank"], rel=1e-9)


def test_a_curve_that_rests_at_a_half(r):
    result = rs.risk_groups(f"{OUTCOME} ~ arm", pd.DataFrame(r["flat"]["data"]), cluster=False)
    assert_allclose(limits(result, "median_survival"), np.array(r["flat"]["medians"], float))
    assert "2.50 (1.00 to NR)" in repr(result)


@pytest.mark.checks("risk_groups", "Subdistribution hazard ratios", "kaplan_meier.json: cmprsk")
def test_competing_events_against_cmprsk(r, data):
    row = np.arange(1, len(data) + 1)
    rows = data.assign(time=data.time + row / 100, status=data.status * (1 + (row % 3 == 0)))
    result = rs.risk_groups(f"{OUTCOME} ~ group", rows, event=1, competing=2)
    found, expected = limits(result, "subdistribution_hazard_ratio"), np.array(r["subdistribution"])
    assert_allclose(found[:, 0], expected[:, 0], rtol=1e-6)
    # As closely as FineGray's own errors agree with cmprsk's.
    assert_allclose(found[:, 1:], expected[:, 1:], rtol=1e-4)
    assert list(result.plots()) == ["cumulative_incidence"]
    assert not len(limits(result, "median_survival"))


def test_copies_of_a_patient_narrow_no_interval(data):
    once = data.assign(patient=np.arange(len(data)))
    one, three = (
        rs.risk_groups(f"{OUTCOME} ~ group", rows, times=8, cluster="patient")
        for rows in (once, pd.concat([once] * 3))
    )
    for statistic in ("median_survival", "median_follow_up", "survival", "hazard_ratio"):
        single, copied = (np.nan_to_num(limits(each, statistic), nan=99) for each in (one, three))
        assert (np.ptp(copied, axis=1) >= 0.9 * np.ptp(single, axis=1)).all(), statistic


def test_the_users_words_and_the_figure(data):
    words = {"event": "relapse", "time": "weeks"}
    result = rs.risk_groups(f"{OUTCOME} ~ group", data, times=8, words=words)
    assert all(text in repr(result) for text in ("Risk of relapse", "At 8 weeks"))
    axes = result.plot().axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("Time, weeks", "Survival free of relapse")
    assert plain(result.get("hazard_ratio", group="high").cell()) in axes.get_title("right")
    falling, rising = axes.lines[0], result.plot("cumulative_incidence").axes[0].lines[0]
    assert_allclose(falling.get_ydata(), 1 - rising.get_ydata())
    at_8 = falling.get_ydata()[falling.get_xdata() <= 8][-1]
    assert result.get("survival", group="low", time=8).estimate == pytest.approx(at_8)


def test_a_report_lends_its_words(data):
    result = rs.risk_groups(f"{OUTCOME} ~ group", data, times=8)
    text = repr(rs.Report(result, words={"event": "death", "time": "weeks"}))
    assert all(each in text for each in ("Time to death by", "At 8 weeks", "follow-up, weeks"))


def test_one_curve_and_a_group_without_events(data):
    whole = rs.risk_groups(f"{OUTCOME} ~ 1", data)
    assert whole.tidy()["p_value"].isna().all()
    assert whole["events"].estimate == data.status.sum()
    spared = rs.risk_groups(f"{OUTCOME} ~ a", data.assign(a=(data.status == 0) & (data.x2 > 0)))
    assert 0 < spared["hazard_ratio"].estimate < spared["hazard_ratio"].upper < 1
    assert spared.groups == ("False", "True")
    assert "Firth" in repr(spared)


def test_curves_that_cross_are_said_to():
    time = np.r_[np.linspace(1, 3, 30), np.linspace(20, 30, 30), np.linspace(8, 12, 60)]
    rows = pd.DataFrame({"time": time, "status": 1, "arm": np.repeat(["a", "b"], 60)})
    assert "not proportional" in repr(rs.risk_groups(f"{OUTCOME} ~ arm", rows))


@pytest.mark.parametrize(
    ("first", "options", "message"),
    [
        (f"{OUTCOME} ~ x1", {}, "pd.cut"),
        (f"{OUTCOME} ~ type + group", {}, "one column"),
        (f"{OUTCOME} ~ I(grade > 0)", {}, "one column"),
        ("status ~ type", {}, "Surv"),
        (f"{OUTCOME} ~ type", {"words": {"evnt": "death"}}, "event"),
        (rs.Cox(f"{OUTCOME} ~ x1"), {}, "rs.Median"),
        (rs.Cox(f"{OUTCOME} ~ x1", cutoffs=0), {"event": 1}, "go with a formula"),
        (None, {}, "a fit, a model or a formula"),
    ],
)
def test_refusals(data, first, options, message):
    with pytest.raises(rs.RadstatsError, match=message):
        rs.risk_groups(first, data, **options)


def test_a_column_of_a_fits_own_groups_gets_no_p_value():
    rows = drawn(Cohorts(120, 30, 0), 3)
    fit = rs.Cox(f"{TIMED} ~ {BLOCK}", cutoffs=rs.Median()).fit(rows)
    with pytest.raises(rs.DataError, match="own training rows"):
        rs.risk_groups(f"{TIMED} ~ g", rows.assign(g=fit.classify(rows)))


@pytest.mark.filterwarnings("ignore:.*time of each training event")
def test_a_fit_with_its_own_rows_is_cross_validated(tmp_path):
    rows = drawn(Cohorts(100), 0)
    fit = MODEL.fit(rows)
    fit.save(tmp_path / "fit.json")
    expected = rs.risk_groups(MODEL, rows, n_jobs=1)
    assert expected["log_rank"].p_value < 0.01
    assert expected["hazard_ratio"].lower > 1
    for same in (fit, rs.load(tmp_path / "fit.json")):
        pd.testing.assert_frame_equal(rs.risk_groups(same, rows, n_jobs=1).tidy(), expected.tidy())
    assert (
        rs.risk_groups(fit, rows[::-1].assign(note="x"), n_jobs=1).n_folds == expected.n_folds > 1
    )
    with pytest.raises(rs.DataError, match="pass the model"):
        rs.risk_groups(fit, rows[:60])


def test_groups_learnt_from_noise_differ_only_by_chance():
    model, found = rs.Cox(f"{TIMED} ~ {BLOCK}", cutoffs=rs.Median()), []
    for seed in range(80):
        procedure, prepared = model._prepare(drawn(Cohorts(60, 15, 0), seed))
        sample = prepared.sample
        folds = [split.test for split in inner_splits(sample, 1, 10)]
        own = 1.0 * procedure.train(sample, seed=1).predict(sample).positive
        honest = forward_p_value(Replay(procedure, sample, 1), folds, n_jobs=1)
        found.append([honest, log_rank_test(sample.outcome, own)])
    honest, apparent = np.transpose(found)
    # Nine or more of 80 has a chance of 1.8%.
    assert (honest < 0.05).sum() <= 8 < 40 <= (apparent < 0.05).sum()
    assert honest.mean() == pytest.approx(0.5, abs=0.1)
