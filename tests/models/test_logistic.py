from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from sklearn.preprocessing import MinMaxScaler

import radstats as rs
from radstats.stats.regression.logistic import fit_logistic
from tests.simulated import near_copies, study

SIX = {"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 1, 0, 1, 1]}


@pytest.fixture(scope="module")
def r(reference):
    return reference("logistic")


@pytest.fixture
def data(r):
    return pd.DataFrame(r["data"])


def coefficients(fit):
    return fit.tidy().query("statistic == 'coefficient'")


@pytest.mark.checks("Logistic", "Coefficients, SEs, tests", "logistic.json: stats")
def test_matches_glm(r, data):
    fit = rs.Logistic("y ~ x + z + site", cluster=False).fit(data)
    for ours, theirs in (("estimate", "coef"), ("se", "se"), ("p_value", "p")):
        np.testing.assert_allclose(coefficients(fit)[ours], r["glm"][theirs], rtol=1e-6)
    assert fit.get("odds_ratio", term="x").estimate == pytest.approx(np.exp(r["glm"]["coef"][1]))
    assert f"residual {r['glm']['deviance']:.2f}" in " ".join(str(fit).split())
    tests = fit.anova().tidy()
    np.testing.assert_allclose(tests["estimate"], r["glm"]["lr"], rtol=1e-8)
    np.testing.assert_allclose(tests["p_value"], r["glm"]["lr_p"], rtol=1e-8)


@pytest.mark.checks("Logistic", "Splines, test of linearity", "logistic.json: rms")
def test_splines_match_rms(r, data):
    fit = rs.Logistic("y ~ rcs(x, 4) + z").fit(data)
    np.testing.assert_allclose(coefficients(fit)["estimate"], r["spline"]["coef"], rtol=1e-7)
    bend = fit.anova().get("likelihood_ratio", term="rcs(x, 4), nonlinear part")
    assert (bend.estimate, bend.df) == (pytest.approx(r["spline"]["nonlinear"], rel=1e-8), 2)


@pytest.mark.checks("Logistic", "Firth's fit, intervals, p", "logistic.json: logistf")
def test_firth_matches_logistf(r):
    fit = rs.Logistic("y ~ x + z + site", cluster=False).fit(pd.DataFrame(r["firth"]["data"]))
    for ours, theirs in (
        ("estimate", "coef"),
        ("lower", "lower"),
        ("upper", "upper"),
        ("p_value", "p"),
    ):
        np.testing.assert_allclose(coefficients(fit)[ours], r["firth"][theirs], atol=1e-4)
    assert fit.anova("site")["likelihood_ratio"].p_value == pytest.approx(
        r["firth"]["site_p"], abs=1e-6
    )


def test_separation_by_hand():
    # With one binary predictor, Firth's fit adds a half to each cell of the 2 × 2 table.
    fit = rs.Logistic("y ~ x").fit(pd.DataFrame({"x": [0, 0, 0, 0, 1, 1], "y": [0, 0, 1, 0, 1, 1]}))
    assert fit.get("odds_ratio", term="x").estimate == pytest.approx(
        3.5 * 2.5 / (1.5 * 0.5), rel=1e-5
    )
    assert "Firth" in str(fit)
    assert "Firth" in fit.methods()


def test_separation_is_found_exactly_where_a_linear_programme_finds_it():
    verdicts = []
    for seed in range(80):
        frame = study(16, 3, signal=1.5, seed=seed)
        x, y = frame.iloc[:, :3].to_numpy().round(seed % 2), frame["y"].to_numpy(float)
        signed = np.column_stack([np.ones(16), x]) * (2 * y - 1)[:, None]
        margin = -linprog(-signed.sum(axis=0), -signed, np.zeros(16), bounds=(-1, 1)).fun
        verdicts.append(margin > 1e-7)
        assert fit_logistic(x, y, firth=False).separated == verdicts[-1], seed
    assert 10 < sum(verdicts) < 70


@pytest.mark.parametrize("kind", [int, bool, float, "Int64", "boolean", "category"])
def test_one_or_true_is_the_event(kind):
    fit = rs.Logistic("y ~ x").fit(pd.DataFrame(SIX).astype({"y": kind}))
    assert fit.get("coefficient", term="x").estimate == pytest.approx(1.214, abs=5e-4)


@pytest.mark.parametrize(("other", "event"), [("normal", "malignant"), (1, 2), (2, 1)])
def test_other_codings_need_the_event(other, event):
    frame = pd.DataFrame(SIX).assign(y=lambda d: d["y"].map({0: other, 1: event}))
    with pytest.raises(rs.DataError, match="event="):
        rs.Logistic("y ~ x").fit(frame)
    fit = rs.Logistic("y ~ x", event=event).fit(frame)
    assert fit.get("coefficient", term="x").estimate == pytest.approx(1.214, abs=5e-4)
    assert f"y = {event}" in str(fit)


def test_missing_rows_are_dropped_and_stated():
    frame = pd.DataFrame({"x": [np.nan, *SIX["x"], 7], "y": [1, *SIX["y"], np.nan]})[::-1]
    fit = rs.Logistic("y ~ x").fit(frame)
    assert fit.get("coefficient", term="x").estimate == pytest.approx(1.214, abs=5e-4)
    assert "2 of 8 rows were dropped for missing values (y: 1, x: 1)." in fit.notes
    assert fit.rows_used.tolist() == [False, *[True] * 6, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [1, 2, np.inf, 4, 5, 6]}, "infinite in rows 2"),
        ({"x": ["1", "2", "<3", "4", "5", "6"]}, "'<3' in rows 2"),
        ({"x": ["a", "A", "a", "b", "b", "b"]}, "differ only in case"),
        ({"x": ["Lyon.", "Lyon", "Lyon", "b", "b", "b"]}, "differ only in case"),
        ({"y": [0, 0, 1, 2, 1, 1]}, "two levels"),
        ({"y": 1}, "same value"),
        ({"x": np.nan}, "Every row has a missing value"),
    ],
)
def test_bad_columns_are_named(change, message):
    with pytest.raises(rs.RadstatsError, match=message):
        rs.Logistic("y ~ x").fit(pd.DataFrame(SIX).assign(**change))


def test_numbers_among_many_words_are_no_category():
    frame = study(60, 1).astype({"x0": object})
    frame.loc[15:, "x0"] = "Not collected"
    with pytest.raises(rs.DataError, match="'Not collected'"):
        rs.Logistic("y ~ x0").fit(frame)


def test_predictions_depend_on_names_and_own_row_only(data):
    fit = rs.Logistic("y ~ rcs(x, 3) + scale(z) + site").fit(data)
    expected = fit.predict(data)
    shuffled = data.drop(columns="y").assign(extra="?").iloc[::-1, ::-1]
    pd.testing.assert_series_equal(fit.predict(shuffled), expected[::-1], check_exact=True)
    assert fit.predict(data[7:8]).item() == expected[7]
    assert fit.predict(data.set_axis([0] * len(data))).tolist() == expected.tolist()


def test_prediction_refuses_new_levels_and_warns_of_gaps(data):
    fit = rs.Logistic("y ~ x + site").fit(data)
    with pytest.raises(rs.DataError, match="holds 'd'"):
        fit.predict(data.assign(site="d"))
    with pytest.raises(rs.DataError, match="no column 'x'"):
        fit.predict(data.drop(columns="x"))
    data.loc[3, "x"] = np.nan
    with pytest.warns(rs.RadstatsWarning, match="Rows 3 have no prediction"):
        assert fit.predict(data).isna().tolist() == (data.index == 3).tolist()


def test_prediction_needs_only_the_kept_features():
    frame = study(signal=2)
    fit = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=2)]).fit(frame)
    assert sorted(fit.selected) == ["x0", "x1"]
    assert fit.predict(frame[["x0", "x1"]]).equals(fit.predict(frame))


def test_redundant_columns_are_left_out_and_stated(data):
    fit = rs.Logistic("y ~ x + twice + flat + z").fit(data.assign(twice=2 * data["x"], flat=0.1))
    plain = rs.Logistic("y ~ x + z").fit(data)
    assert fit.get("coefficient", term="z").se == pytest.approx(
        plain.get("coefficient", term="z").se
    )
    assert np.isnan(fit.get("coefficient", term="twice").estimate)
    assert any("'twice', 'flat'" in note for note in fit.notes)


def test_no_naive_inference_after_selection():
    fit = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=3)]).fit(study(100, 200))
    assert fit.tidy()[["se", "lower", "upper", "p_value"]].isna().all(axis=None)
    assert "p" not in fit.table().columns
    assert "Naive" in repr(fit.table(naive=True))
    with pytest.raises(rs.OptionError, match=r"rs\.infer"):
        fit.anova()
    # The customary tests would call this noise a finding.
    assert fit.anova(naive=True).tidy()["p_value"].min() < 0.01


def test_clustered_tests_hold_their_level():
    wald, ratio, naive = [], [], []
    for seed in range(150):
        frame = near_copies(80, 1, seed=seed)
        fit = rs.Logistic("y ~ x0", cluster="patient").fit(frame)
        wald.append(fit.get("coefficient", term="x0").p_value)
        ratio.append(fit.anova()["likelihood_ratio"].p_value)
        naive.append(fit.anova()["likelihood_ratio"].estimate > 3.84)
    # Two Monte Carlo errors above 5%.
    assert np.mean(np.less([wald, ratio], 0.05), axis=1).max() < 0.086
    assert np.mean(naive) > 0.15


@pytest.mark.parametrize("penalty", ["lasso", "ridge", "elastic_net"])
def test_penalty_shrinks_the_block_only(penalty):
    frame = study(300, 8, signal=1)
    shrunken = rs.Logistic("y ~ x0 + cols('x*')", penalty=penalty, rule="1se").fit(frame)
    plain = rs.Logistic("y ~ x0 + cols('x*')").fit(frame)
    assert (
        0
        < shrunken.get("coefficient", term="x1").estimate
        < plain.get("coefficient", term="x1").estimate
    )
    # An unpenalised column satisfies its score equation.
    assert (frame["y"] - shrunken.predict(frame)) @ frame["x0"] == pytest.approx(0, abs=1e-3)
    assert (len(shrunken.selected) == 7) == (penalty == "ridge")


@pytest.mark.parametrize("penalty", ["lasso", "ridge", "elastic_net"])
def test_the_default_penalty_gives_calibrated_risks(penalty):
    new, slopes = study(4000, 20, signal=1, seed=99), []
    for seed in range(4):
        fit = rs.Logistic("y ~ .", penalty=penalty).fit(
            study(200, 20, signal=1, seed=seed), n_jobs=1
        )
        slopes.append(rs.calibration(new.y, fit.predict(new))["calibration_slope"].estimate)
    assert 0.8 < np.mean(slopes) < 1.4


def test_the_elastic_net_is_scikit_learns_at_the_same_penalty():
    from sklearn.linear_model import SGDClassifier

    frame = study(200, 6, signal=1)
    fit = rs.Logistic("y ~ .", penalty="elastic_net").fit(frame, n_jobs=1)
    x = frame.drop(columns="y")
    reference = SGDClassifier(
        "log_loss", penalty="elasticnet", l1_ratio=0.5, alpha=fit._final.penalty, tol=None
    ).set_params(max_iter=5000, random_state=0)
    z = (x - x.mean()) / x.std(ddof=0)
    risks = reference.fit(z, frame.y).predict_proba(z)[:, 1]
    np.testing.assert_allclose(fit.predict(frame), risks, atol=1e-3)


def test_a_penalised_fit_leaves_out_and_states_redundant_named_terms():
    frame = study(200, 4, signal=1).assign(twice=lambda d: 2 * d.x0, flat=0.1)
    fit, plain = (
        rs.Logistic(f"y ~ {named} + cols('x1', 'x2')", penalty="lasso").fit(frame, n_jobs=1)
        for named in ("x0 + twice + flat + x3", "x0 + x3")
    )
    assert any("'twice', 'flat'" in note for note in fit.notes)
    estimates = coefficients(fit).set_index("term").estimate
    assert estimates[["twice", "flat"]].isna().all()
    np.testing.assert_allclose(estimates.dropna(), coefficients(plain).estimate, rtol=1e-9)


def test_too_many_predictors_and_too_few_events():
    with pytest.raises(rs.FitError, match=r"as many predictors as rows.*Signature"):
        rs.Logistic("y ~ .").fit(study(30, 40))
    frame = study(60, 6).assign(near=lambda d: d["x0"] + 0.05 * d["x5"] ** 2)
    events, collinear = rs.Logistic("y ~ .").fit(frame).concerns()
    assert "7 coefficients" in events
    assert "'x0', 'near'" in collinear


def test_cutoffs_come_from_held_out_scores():
    frame = study(150, 300)
    model = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=10)], cutoffs=rs.Sensitivity(0.9))
    fit, new = model.fit(frame), study(4000, 300, seed=1)
    flattered = np.quantile(fit.predict(frame)[frame["y"] == 1], 0.1)
    risks = fit.predict(new)[new["y"] == 1]
    assert (risks >= fit.cutoffs[0].value).mean() > 0.8 > (risks >= flattered).mean()


@pytest.mark.parametrize("model", [rs.Logistic("y ~ x + z"), rs.Cox("Surv(t, y) ~ x + z")])
def test_few_clusters_do_not_make_noise_significant(model):
    rng, p_values = np.random.default_rng(0), []
    for _ in range(12):
        frame = pd.DataFrame(rng.random((60, 3)), columns=["x", "z", "t"])
        frame = frame.assign(y=rng.integers(0, 2, 60), centre=np.arange(60) % 2)
        plain, fit = model.fit(frame), replace(model, cluster="centre").fit(frame)
        assert (coefficients(fit)["se"] >= coefficients(plain)["se"] * (1 - 1e-12)).all()
        p_values += [*coefficients(fit)["p_value"], *fit.anova().tidy()["p_value"]]
    assert min(p_values) > 0.05
    x = fit.get("coefficient", term="x")
    assert (x.upper - x.estimate) / x.se == pytest.approx(12.7062, abs=1e-4)  # t on 1 df
    assert "under 40 patients" in fit.methods()


def test_a_level_seen_only_in_dropped_rows_is_unknown():
    frame = pd.DataFrame(
        {"x": [np.nan, *SIX["x"] * 2], "y": [0, *SIX["y"] * 2], "site": list("a" + "bc" * 6)}
    )
    fit = rs.Logistic("y ~ x + site").fit(frame)
    complete = rs.Logistic("y ~ x + site").fit(frame[1:])
    pd.testing.assert_frame_equal(fit.tidy(), complete.tidy())
    assert "1 of 13 rows was dropped" in repr(fit)
    with pytest.raises(rs.RadstatsError, match="holds 'a'"):
        fit.predict(frame.head(1).assign(x=1.0))


@pytest.mark.parametrize("dtype", [bool, "boolean", "category", object])
def test_a_boolean_can_be_a_category(dtype):
    frame = pd.DataFrame(SIX).assign(flag=[True, False, True, False, False, True])
    expected = rs.Logistic("y ~ flag").fit(frame).predict(frame)
    fit = rs.Logistic("y ~ C(flag)").fit(frame.astype({"flag": dtype}))
    np.testing.assert_allclose(fit.predict(frame), expected, rtol=1e-9)


@pytest.mark.parametrize("ids", [["a", "a ", "b", "b", "c", "c"], [1, "1", 2, 2, 3, 3]])
def test_a_patient_spelled_two_ways_is_refused(ids):
    with pytest.raises(rs.RadstatsError, match="differ only in case, spaces or type"):
        rs.Logistic("y ~ x", cluster="id").fit(pd.DataFrame(SIX).assign(id=ids))


def test_codes_stored_as_text_are_not_taken_for_numbers():
    frame = pd.DataFrame(SIX).assign(site=["01", "02", "03"] * 2)
    for formula in ("y ~ site", "y ~ ."):
        with pytest.raises(rs.RadstatsError, match="'site' is text"):
            rs.Logistic(formula).fit(frame)
    assert rs.Logistic("y ~ C(site)").fit(frame)._final.columns == ("site[02]", "site[03]")


def test_a_category_written_twice_is_refused():
    with pytest.raises(rs.RadstatsError, match="'x' twice"):
        rs.Logistic("y ~ x + C(x)").fit(pd.DataFrame(SIX))


@pytest.mark.parametrize(
    ("steps", "unit"),
    [
        ([rs.KeepPredictive(top=1)], ""),
        ([rs.Impute(), rs.Standardize(), rs.KeepPredictive(top=1)], ", per SD"),
        ([rs.ComBat("site")], ", per harmonised unit"),
        ([MinMaxScaler()], ", per transformed unit"),
        ([MinMaxScaler(), rs.ComBat("site")], ", per transformed unit"),
        ([rs.ComBat("site"), rs.Standardize()], ", per SD after the earlier steps"),
    ],
)
def test_a_coefficient_states_its_unit(steps, unit):
    data = study(120, 2, signal=1).assign(site=["a", "b"] * 60)
    model = rs.Logistic("y ~ x1 + cols('x0')", steps=steps)
    fit = model.fit(data)
    part = rs.Stratified(model, on="x1", at=0).fit(data).table("coefficients_1")
    assert part.to_frame()["Term"].tolist() == ["(Intercept)", "x1", f"x0{unit}"]
    assert f"x0{unit} " in repr(fit)


def test_the_steps_table_ends_at_the_model():
    model = rs.Logistic("y ~ .", steps=[rs.DropCorrelated()], penalty="lasso")
    fit = model.fit(study(150, 20, signal=1), n_jobs=1)
    kept = len(fit.selected)
    assert 0 < kept < 20
    assert fit.table("steps").to_frame().iloc[-1, 1:].tolist() == [str(20 - kept), str(kept)]
    assert f"{kept} features" in [text.get_text() for text in fit.plot("steps").axes[0].texts]
