"""Cause-specific Cox and Fine–Gray models, and the verbs on them."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import radstats as rs
from radstats.stats.regression.cox import Likelihood
from radstats.stats.regression.fine_gray import SubdistributionSets
from tests.simulated import competing_study

BOTH = pytest.mark.parametrize("model", [rs.Cox, rs.FineGray])
TWO, BLOCK = "Surv(time, status) ~ x0 + x1", "Surv(time, status) ~ cols('x*')"
QUICK = {"n_resamples": 10, "n_jobs": 1}
OLD, NEW = (competing_study(250, 6, signal=0.8, seed=seed) for seed in (0, 1))


@pytest.fixture(scope="module")
def r(reference):
    return reference("competing")


@pytest.fixture(scope="module")
def rows(r):
    return pd.DataFrame(r["data"])


def column(fit, statistic, field="estimate"):
    return fit.tidy().query("statistic == @statistic")[field].to_numpy()


def risks(fit, data, times):
    return np.column_stack([fit.predict(data, time=time) for time in times])


@pytest.mark.checks("Cox", "Cause-specific hazards and absolute risks", "competing.json: survival")
def test_cause_specific_cox(r, rows):
    fit = rs.Cox("Surv(time, status) ~ x + z", competing=2, cluster=False).fit(rows)
    expected = r["cause_specific"]
    for field, name in (("estimate", "coefficients"), ("se", "se")):
        both = [column(fit, each, field) for each in ("coefficient", "competing_coefficient")]
        assert_allclose(np.concatenate(both), expected[name], rtol=1e-6)
    assert_allclose(risks(fit, rows[:6], r["times"]), expected["risk"], rtol=1e-6)


@pytest.mark.checks(
    "Cox", "Absolute risks, against a product limit", "competing.json: riskRegression"
)
@pytest.mark.parametrize(
    ("strata", "name"), [("", "product_limit"), ("+ strata(centre)", "stratified")]
)
def test_absolute_risks_are_near_the_product_limit(r, rows, strata, name):
    fit = rs.Cox(f"Surv(time, status) ~ x + z {strata}", competing=2).fit(rows)
    assert_allclose(risks(fit, rows[:6], r["times"]), r["cause_specific"][name], atol=0.01)


@pytest.mark.checks("FineGray", "Coefficients and risks", "competing.json: cmprsk survival")
@pytest.mark.parametrize(
    ("time", "coefficients", "risk"),
    [("time", "coefficients", "risk"), ("month", "tied", "tied_risk")],
)
def test_fine_gray(r, rows, time, coefficients, risk):
    fit = rs.FineGray(f"Surv({time}, status) ~ x + z", competing=2).fit(rows)
    assert_allclose(column(fit, "coefficient"), r["fine_gray"][coefficients], rtol=1e-6)
    assert_allclose(risks(fit, rows[:6], r["times"]), r["fine_gray"][risk], rtol=1e-6)


@pytest.mark.checks("FineGray", "Robust errors", "competing.json: cmprsk")
def test_fine_gray_errors(r, rows):
    fit = rs.FineGray("Surv(time, status) ~ x + z", competing=2, cluster=False).fit(rows)
    robust, own = r["fine_gray"]["se"], r["fine_gray"]["model_se"]
    assert_allclose(column(fit, "coefficient", "se"), np.maximum(robust, own), rtol=1e-4)
    sandwich = fit._final.regress(fit._training_rows(), None).covariance(np.arange(len(rows)))
    assert_allclose(np.sqrt(np.diag(sandwich)), robust, rtol=1e-4)


@pytest.mark.checks("Cox FineGray", "Risks with competing events", "Six rows worked by hand")
def test_a_case_worked_by_hand():
    six = pd.DataFrame({"t": [1, 2, 3, 4, 5, 6], "status": [1, 2, 0, 1, 2, 0]})
    # At time 4, three rows are at risk, and the one that competed stays with a weight of 3/4.
    fine_gray = rs.FineGray("Surv(t, status) ~ 1", competing=2).fit(six)
    assert_allclose(fine_gray.predict(six, time=4.5), 1 - np.exp(-1 / 6 - 1 / 3.75))
    by_cause = rs.Cox("Surv(t, status) ~ 1", competing=2).fit(six)
    expected = 1 - np.exp(-1 / 6) + np.exp(-1 / 6 - 1 / 5) * (1 - np.exp(-1 / 3))
    assert_allclose(by_cause.predict(six, time=4.5), expected)
    sets = SubdistributionSets(
        six.t.to_numpy(), 1.0 * (six.status == 1).to_numpy(), 1.0 * (six.status == 2).to_numpy()
    )
    x = np.array([[1.0], [1], [0], [0], [1], [0]])[sets.order]
    likelihood = 2 / 9 * 1 / (4 + 2 * 3 / 4)
    assert Likelihood(sets, x, np.log([2])).value() == pytest.approx(np.log(likelihood))


@BOTH
def test_the_risk_is_the_share_who_have_the_event(model):
    rng = np.random.default_rng(0)
    times = np.column_stack([np.full(2000, 100), rng.exponential([200, 70], (2000, 2))])
    data = pd.DataFrame({"x": rng.normal(size=2000), "t": times.min(1), "s": times.argmin(1)})
    with pytest.raises(rs.DataError, match=r"3 levels.*competing=2"):
        rs.Cox("Surv(t, s) ~ x", event=1).fit(data)
    risk = model("Surv(t, s) ~ x", competing=2).fit(data).predict(data, time=60).mean()
    assert risk == pytest.approx(((data.s == 1) & (data.t <= 60)).mean(), abs=0.002)


@BOTH
def test_with_no_row_competing_it_is_cox(model):
    data = OLD.assign(status=1 * (OLD.status == 1), time=np.ceil(OLD.time))
    fit, plain = model(TWO, competing=2).fit(data), rs.Cox(TWO).fit(data)
    assert_allclose(fit.predict(NEW), plain.predict(NEW), atol=1e-9)
    assert_allclose(fit.predict(NEW, time=10), plain.predict(NEW, time=10), rtol=1e-9)


def test_the_two_causes_never_add_up_to_more_than_one():
    data = OLD.assign(time=np.ceil(OLD.time / 5))
    fits = [rs.Cox(TWO, event=a, competing=b).fit(data) for a, b in ((1, 2), (2, 1))]
    extreme = pd.DataFrame({"x0": [3.0, -3, 3, 0], "x1": [3.0, 3, -3, 0]})
    total = sum(fit.predict(extreme, time=8) for fit in fits)
    assert 0.999 < total.max() <= 1 + 1e-12


def test_cutoffs_divide_the_cumulative_incidence_at_their_time():
    cutoffs = [rs.Sensitivity(0.9, time=5), rs.Specificity(0.8, time=25)]
    fit = rs.Cox(TWO, competing=2, cutoffs=cutoffs).fit(OLD)
    by_risk = fit.classify(NEW).cat.codes.to_numpy()[np.argsort(fit.predict(NEW, time=25))]
    assert (np.diff(by_risk) >= 0).all()
    assert set(by_risk) == {0, 1, 2}


@pytest.mark.checks("risk_groups", "Cumulative incidence by group", "competing.json: cmprsk")
def test_risk_groups(r, rows):
    data = rows.assign(rank=rows.arm.map({"a": 0, "b": 1, "c": 2}))
    earlier = OLD.assign(rank=OLD.x0 + 1, month=OLD.time)
    model = partial(rs.FineGray, "Surv(month, status) ~ rank", competing=2)
    between = model().fit(earlier).predict(pd.DataFrame({"rank": [0.5, 1.5]})).tolist()
    fit = model(cutoffs=between).fit(earlier)
    groups = rs.risk_groups(fit, data, times=r["times"], cluster=False)
    expected = r["incidence"]["month"]
    assert_allclose(column(groups, "observed_risk"), np.ravel(expected["by_arm"]), rtol=1e-10)
    assert groups["gray"].p_value == pytest.approx(expected["gray"], rel=1e-8)
    curve = groups.plot("cumulative_incidence").axes[0].lines[0]
    assert curve.get_ydata()[curve.get_xdata() <= 20][-1] == pytest.approx(expected["by_arm"][0][2])


def test_evaluate_and_validate_rank_by_the_risk_at_each_time():
    model = rs.Cox(TWO, competing=2)
    validated = rs.validate(model, OLD, times=[3, 25], **QUICK)
    evaluated = rs.evaluate(validated.fit, NEW, times=[3, 25])

    def on_arrays(verb, data, time):
        risk = validated.fit.predict(data, time=time)
        return verb(data.time, data.status, risk, times=time, competing=2)

    for time in (3, 25):
        for statistic, verb in (("auc", rs.time_auc), ("brier", rs.time_calibration)):
            found, expected = evaluated.get(statistic, time=time), on_arrays(verb, NEW, time)
            assert found.estimate == pytest.approx(expected[statistic].estimate)
            assert found.se == pytest.approx(expected[statistic].se)
            apparent = on_arrays(verb, OLD, time)[statistic].estimate
            assert validated.get(statistic, time=time).apparent == pytest.approx(apparent)
    assert validated.get("auc", time=25).estimate > 0.68
    assert evaluated["c_index"].lower > 0.6
    slope = evaluated.get("calibration_slope", time=25)
    assert slope.lower < 1 < slope.upper


@BOTH
def test_noise_validates_to_chance(model):
    declared = model(BLOCK, competing=2, steps=[rs.KeepPredictive(top=4, times=15)])
    studies = [
        rs.validate(declared, competing_study(120, 60, seed=seed), times=15, **QUICK)
        for seed in range(24)
    ]
    for statistic in ("auc", "c_index"):
        assert np.mean([each[statistic].apparent for each in studies]) > 0.62
        assert np.mean([each[statistic].estimate for each in studies]) == pytest.approx(
            0.5, abs=0.05
        )


def test_the_lasso_is_for_each_cause():
    data = competing_study(300, 20, signal=1)
    assert rs.FineGray(BLOCK, competing=2, steps=[rs.StabilityLasso()]).fit(data).selected == ["x0"]
    fit = rs.Cox(BLOCK, competing=2, penalty="lasso").fit(data)
    assert fit.get("hazard_ratio", term="x0").estimate > 1.3
    assert fit.get("competing_hazard_ratio", term="x1").estimate > 1.3
    assert fit.tidy().p_value.isna().all()
    assert_allclose(fit.predict(data[fit.selected], time=10), fit.predict(data, time=10))


def test_a_signature_is_for_the_event_and_its_risks_are_calibrated():
    old, new = (competing_study(n, 12, signal=0.8, seed=n) for n in (400, 3000))
    model = rs.Cox(BLOCK.replace("~", "~ x1 +"), competing=2, steps=[rs.Signature()])
    fit = model.fit(old, n_jobs=1)
    assert fit.get("hazard_ratio", term="radscore").estimate > 1.5
    assert fit.get("competing_hazard_ratio", term="x1").estimate > 1.5
    assert fit.predict(old).mean() == pytest.approx(0, abs=1e-9)
    given = new.time, new.status, fit.predict(new, time=15)
    assert rs.time_auc(*given, times=15, competing=2)["auc"].estimate > 0.7
    calibration = rs.time_calibration(*given, times=15, competing=2)
    assert calibration["observed_expected_ratio"].estimate == pytest.approx(1, abs=0.12)
    assert calibration["calibration_slope"].estimate == pytest.approx(1, abs=0.25)


def test_infer_tests_the_models_own_ratio():
    options = {"competing": 2, "steps": [rs.KeepPredictive(top=2, times=15)]}
    by_cause, of_risk = (
        rs.infer(model(BLOCK, **options), OLD, n_resamples=20, n_jobs=1)
        for model in (rs.Cox, rs.FineGray)
    )
    # x1 lowers the risk only by removing patients.
    assert by_cause.get("hazard_ratio", term="x0").p_value < 0.01
    assert by_cause.get("hazard_ratio", term="x1").p_value > 0.05
    assert of_risk.get("subdistribution_hazard_ratio", term="x1").upper < 1


def test_compare_needs_one_meaning_of_the_risk():
    fits = {each.__name__: each(TWO, competing=2).fit(OLD) for each in (rs.Cox, rs.FineGray)}
    assert abs(rs.compare(fits, NEW, times=15)["auc_difference"].estimate) < 0.02
    naive = rs.Cox(TWO).fit(OLD[OLD.status < 2])
    with pytest.raises(rs.OptionError, match="must share their outcome"):
        rs.compare(fits | {"naive": naive}, NEW, times=15)
    with pytest.raises(rs.DataError, match=r"holds 2.*competing="):
        rs.evaluate(naive, NEW)


def test_a_patient_who_dies_first_was_recalled_needlessly():
    data = pd.DataFrame({"t": [1, 2, 3, 4, 5, 6], "status": [1, 2, 2, 1, 0, 0]})
    data["action"] = ["work-up", "work-up", "annual", "annual", "work-up", "annual"]
    options = {"outcome": "Surv(t, status)", "competing": 2, "unit": "months", "times": 4.5}
    result = rs.benchmark({"Clinic": "action"}, data, **options)
    assert result["needless_work_up"].estimate == pytest.approx(2 / 4)
    assert result["delayed_diagnosis"].estimate == pytest.approx(1 / 2)
    assert result.counts.sum().tolist() == [2, 4, 0]


def test_the_equation_of_fine_gray_gives_its_risks():
    fit = rs.FineGray(TWO, competing=2).fit(OLD)
    beta, centre = column(fit, "coefficient"), OLD[["x0", "x1"]].mean()
    baseline = 1 - fit.predict(centre.to_frame().T, time=10).iloc[0]
    assert f"{baseline:.7f}"[:-1] in repr(fit.equation(times=10))
    linear = (NEW[["x0", "x1"]] - centre) @ beta
    assert_allclose(1 - baseline ** np.exp(linear), fit.predict(NEW, time=10))
    assert fit.plot("nomogram", times=10).axes


def test_a_lone_competing_event_does_not_stop_the_lasso():
    data = OLD.assign(status=np.where(OLD.status == 2, 0, OLD.status))
    data.loc[data.index[data.status == 0][0], "status"] = 2
    fit = rs.Cox(BLOCK, competing=2, penalty="lasso").fit(data)
    assert any("could not be modelled" in note for note in fit.notes)
    assert fit.predict(NEW, time=10).between(0, 1).all()


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: rs.FineGray(TWO), "FineGray needs competing="),
        (lambda: rs.FineGray(BLOCK, competing=2, penalty="lasso"), "FineGray has no penalty="),
        (lambda: rs.FineGray(BLOCK, competing=2, steps=[rs.Signature()]), "takes no Signature"),
        (
            lambda: rs.Cox(TWO, competing=2).fit(OLD).recalibrate(NEW, method="slope"),
            "cannot be recalibrated",
        ),
        (
            lambda: rs.FineGray(f"{TWO} + strata(g)", competing=2).fit(OLD.assign(g=OLD.index % 2)),
            "FineGray has no strata",
        ),
        (lambda: rs.SurvivalForest(TWO, competing=2).fit(OLD), "SurvivalForest needs.*FineGray"),
        (lambda: rs.Cox("status ~ x0", competing=2).fit(OLD), "competing= needs a Surv"),
        (lambda: rs.Cox(BLOCK, competing=2, steps=[rs.SMOTE()]).fit(OLD), "SMOTE needs a binary"),
        (lambda: rs.Cox(TWO, competing=2).fit(OLD).plot("nomogram", times=5), "has no nomogram"),
        (lambda: rs.Cox(TWO, competing=2).fit(OLD).recalibrate(NEW), "cannot be recalibrated"),
        (
            lambda: rs.FineGray(TWO, competing=2).fit(OLD).recalibrate(NEW, method="slope"),
            "cannot be recalibrated",
        ),
    ],
)
def test_what_cannot_serve_refuses_by_name(attempt, message):
    with pytest.raises(rs.RadstatsError, match=message):
        attempt()
