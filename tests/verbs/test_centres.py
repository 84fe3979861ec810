import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import radstats as rs
from radstats.data.centres import centre_columns
from radstats.data.outcome import Binary
from radstats.outcomes.between_groups import evidence_of_difference
from radstats.stats.proportions import wilson_interval
from radstats.verbs.performance.subgroup_tests import subgroup_tests

MODEL = rs.Logistic("y ~ cols('x*')")
QUICK = {"n_resamples": 10, "n_jobs": 1, "thresholds": ()}


def sites(seed, risks=(0.15, 0.55), shift=1.5, signal=0.0, n=240, names="AB"):
    rng = np.random.default_rng(seed)
    site = rng.integers(len(risks), size=n)
    y = 1 * (rng.random(n) < np.array(risks)[site])
    x = rng.normal(size=(n, 3)) + (shift * site + signal * y)[:, None]
    other = {"site": np.array(list(names))[site], "sex": rng.choice(["F", "M"], n), "y": y}
    return pd.DataFrame(x).add_prefix("x").assign(**other)


def asks(result, words):
    return any(words in concern for concern in result.concerns())


@pytest.fixture(scope="module")
def fit():
    return MODEL.fit(sites(0))


@pytest.mark.checks("evaluate", "AUC within centres", "scikit-learn, in each centre")
def test_a_scanner_shift_lifts_the_overall_auc_and_not_that_within_centres(fit):
    new = sites(1)
    result, each = rs.evaluate(fit, new), [rows for _, rows in new.groupby("site")]
    areas = [roc_auc_score(rows.y, fit.predict(rows)) for rows in each]
    within = result["auc_within_centres"]
    assert within.estimate == pytest.approx(np.average(areas, weights=[r.y.sum() for r in each]))
    assert within.lower < 0.5 < result["auc"].lower
    assert "AUC within centres" in str(result.table())
    assert asks(result, "recognising the centre")
    assert "Janes and Pepe 2009" in result.methods()


def test_validate_and_study_give_the_same_auc_within_centres():
    data = sites(0)
    result, study = rs.validate(MODEL, data, **QUICK), rs.study({"M": MODEL}, data, **QUICK)
    within = result["auc_within_centres"]
    assert within.lower < 0.5 < within.upper
    assert within.estimate < result["auc"].estimate - 0.1
    assert study["auc_within_centres"].estimate == pytest.approx(within.estimate)
    for each in (result, study):
        assert "same site" in " ".join(str(each.table()).split())
        assert asks(each, "recognising the centre")


def test_compare_asks_what_validate_and_evaluate_do(fit):
    for model, rows, options, verb in (
        (MODEL, sites(0), QUICK, rs.validate),
        (fit, sites(1), {}, rs.evaluate),
    ):
        result = rs.compare({"M": model, "Bare": "x0"}, rows, **options)
        expected = verb(model, rows, **options)["auc_within_centres"].estimate
        assert result.get("auc_within_centres", model="M").estimate == pytest.approx(expected)
        assert result.get("auc_within_centres", model="Bare").lower < 0.5
        assert "AUC within centres" in str(result.table())
        assert asks(result, "recognising the centre")
    study = rs.study({"M": MODEL, "Bare": "x0"}, sites(0), external=sites(1), **QUICK)
    found = study.get("auc_within_centres", model="Bare", cohort="External")
    assert found.estimate == result.get("auc_within_centres", model="Bare").estimate
    leaky = {"Leaky": rs.Logistic("y ~ x0"), "Other": rs.Logistic("y ~ x1")}
    rows = sites(0).assign(x0=lambda rows: rows.x0 + 5 * rows.y)
    assert asks(rs.compare(leaky, rows, **QUICK), "Leaky: The AUC is 0.99")


def test_the_results_text_gives_the_auc_within_centres(fit):
    data = sites(0)
    for result in (
        rs.evaluate(fit, sites(1), thresholds=()),
        rs.validate(MODEL, data, **QUICK),
        rs.study({"M": MODEL}, data, **QUICK),
    ):
        expected = f"The AUC within centres was {result['auc_within_centres'].estimate:.3f}"
        assert expected in " ".join(repr(rs.Report(result)).split())


def test_the_estimate_within_centres_counts_only_the_rows_behind_it(fit):
    rows = sites(1, risks=(0.15, 0.55, 0), names="ABC")
    within = rs.evaluate(fit, rows, thresholds=()).table("centres").to_frame().iloc[1]
    assert int(within.iloc[1]) == (rows.site != "C").sum()


def test_a_scanner_shift_lifts_the_auc_of_classes_and_not_that_within_centres():
    """The rarest class is as common at one site as at the other."""
    old, new = (
        rows.assign(y=np.where(rows.index % 6, np.array(["a", "b"])[rows.y], "c"))
        for rows in (sites(seed, risks=(0.1, 0.9), n=480) for seed in (0, 1))
    )
    model = rs.Multinomial("y ~ cols('x*')")
    study = rs.study({"M": model}, old, external=new, **QUICK)
    each = [rows for _, rows in new.groupby("site")]
    areas = [roc_auc_score(r.y, study.fits["M"].predict(r), multi_class="ovo") for r in each]
    expected = np.average(areas, weights=[(rows.y == "c").sum() for rows in each])
    found = study.get("multiclass_auc_within_centres", cohort="External")
    assert found.estimate == pytest.approx(expected)
    result = rs.validate(model, old, **QUICK)
    assert result["multiclass_auc_within_centres"].lower < 0.5 < result["multiclass_auc"].lower
    assert asks(result, "recognising the centre")


def test_centres_with_one_risk_are_left_alone_and_centres_of_one_class_are_questioned(fit):
    assert "centres" not in rs.evaluate(fit, sites(1, risks=(0.3, 0.3)), thresholds=()).tables()
    assert asks(rs.evaluate(fit, sites(1, risks=(0, 1)), thresholds=()), "no site has rows")


def test_which_names_are_centres():
    centres = ["Centre", "site_id", "ManufacturerModelName", "CT scanner", "Patient affiliation"]
    others = ["tumor_site", "center_of_mass", "hospital_stay", "sex"]
    data = pd.DataFrame(dict.fromkeys(centres + others, np.arange(20) % 2))
    assert centre_columns(data.assign(hospital_id=range(20))) == centres


def test_the_outcome_differs_by_pearsons_test_of_patients():
    data = sites(0, risks=(0.2, 0.5))
    y, codes, rows = 1.0 * data.y.to_numpy(), pd.factorize(data.site)[0], np.arange(len(data))
    expected = stats.chi2_contingency(pd.crosstab(y, codes), correction=False).pvalue
    assert evidence_of_difference(Binary(y), codes, rows) == pytest.approx(-np.log(expected))
    few = np.repeat(rows[:20], 12)
    assert evidence_of_difference(Binary(y[few]), codes[few], np.arange(240)) > 0
    assert evidence_of_difference(Binary(y[few]), codes[few], few) == 0


def test_subgroups_are_tested_and_only_centres_are_pooled():
    fit, new = MODEL.fit(sites(0, shift=0, signal=1)), sites(1, shift=0, signal=1)
    new.loc[new.sex == "F", ["x0", "x1", "x2"]] *= -1
    result = rs.evaluate(fit, new, by="sex", thresholds=())
    assert "method" not in result.tidy()
    assert "ooled" not in str(result) + result.methods()
    assert result["auc_between_groups"].p_adjusted < 1e-6
    assert asks(result, "AUC differs between the groups of sex")
    assert result.plot("forest").axes
    declared = rs.evaluate(fit, new.rename(columns={"site": "town"}), centre="town", thresholds=())
    assert declared.get("auc", method="pooled").lower < declared["auc_within_centres"].estimate
    with pytest.raises(rs.DataError, match="twon"):
        rs.evaluate(fit, new, centre="twon")


def test_validate_tests_its_subgroups():
    data = sites(0, shift=0, signal=1.5, risks=(0.4, 0.4))
    data.loc[data.sex == "F", ["x0", "x1", "x2"]] = sites(1, shift=0)[["x0", "x1", "x2"]] + 0.6
    result = rs.validate(MODEL, data, by="sex", **QUICK)
    assert result["auc_between_groups"].p_value < 0.001
    assert "subgroup_tests" in result.tables()


@pytest.mark.checks("evaluate", "Test between subgroups", "Newcombe's interval, by hand")
def test_two_shares_are_compared_as_by_newcombes_interval():
    shares = {"a": (1.0, 12), "b": (0.7, 40)}
    limits = {name: wilson_interval(*each) for name, each in shares.items()}
    rows = [
        {"statistic": "sensitivity", "estimate": shares[name][0], "lower": low, "upper": high}
        for name, (low, high) in limits.items()
    ]
    (test,) = subgroup_tests("g", rows, 0.95).rows
    reach = np.hypot(1 - limits["a"][0], limits["b"][1] - 0.7)
    assert test["estimate"] == pytest.approx((0.3 / reach * stats.norm.ppf(0.975)) ** 2)


def harmonised(formula):
    return rs.Logistic(formula, steps=[rs.ComBat("town")], cutoffs=0.5)


def towns(seed, risks, **options):
    return sites(seed, risks, shift=0, signal=1, **options).rename(columns={"site": "town"})


def test_combat_says_what_it_removes_and_its_remedy_works():
    data, new = towns(0, (0.1, 0.7)), towns(1, (0.1, 0.7), n=1000)
    result = rs.validate(harmonised("y ~ cols('x*')"), data, **QUICK)
    assert asks(result, "add 'town' to the formula")
    assert result["auc_within_centres"].centres == "town"
    remedied = harmonised("y ~ cols('x*') + town").fit(data)
    assert "ComBat removes" in " ".join(result.fit.notes)
    assert "ComBat removes" not in " ".join(remedied.notes)
    plain, lost, kept = (
        roc_auc_score(new.y, each.predict(new)) for each in (MODEL.fit(data), result.fit, remedied)
    )
    assert lost + 0.05 < plain < kept


def test_adapting_says_what_it_removed_and_its_remedy_works(tmp_path):
    harmonised("y ~ cols('x*')").fit(towns(0, (0.25,))).save(tmp_path / "fit.json")
    fit = rs.load(tmp_path / "fit.json")
    sicker, matched = towns(1, (0.6,), names="B"), towns(2, (0.25,), names="B")
    result = rs.evaluate(fit.adapt(sicker), sicker, thresholds=())
    assert asks(result, "predicted risks are too low there")
    assert not asks(rs.evaluate(fit.adapt(matched), matched, thresholds=()), "adapting removed")
    found = fit.adapt(matched).classify(sicker[sicker.y == 1]).mean()
    assert found > result["sensitivity"].estimate + 0.1


@pytest.mark.checks("evaluate", "C index within strata", "within_strata.json: survival")
def test_a_stratified_cox_model_is_ranked_within_strata_and_at_a_horizon_by_its_risks(reference):
    r = reference("within_strata")
    data, model = pd.DataFrame(r["data"]), rs.Cox("Surv(time, status) ~ x + strata(site)")
    resampled = rs.validate(model, data, times=24, **QUICK)
    fixed = rs.evaluate(resampled.fit, data, times=24, thresholds=(), apparent=True)
    risks = resampled.fit.predict(data, time=24)
    by_risk = rs.time_auc(data.time, data.status, risks, times=24)["auc"].estimate
    for name, expected in {"c_index": r["c_index"], "auc": by_risk}.items():
        assert [resampled[name].apparent, fixed[name].estimate] == pytest.approx([expected] * 2)
    assert fixed["c_index"].se == pytest.approx(r["se"] * np.sqrt(120 / 119))
    for result in (resampled, fixed):
        assert result.methods().count("rows of the same stratum") == 1
        assert "centres" not in result.tables()
    search = rs.BestOf({"within": model, "across": rs.Cox("Surv(time, status) ~ x")}).fit(data)
    assert search.winner == "within"
