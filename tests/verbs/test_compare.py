import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.inference.binary.delong import delong
from radstats.inference.binary.mcnemar import mcnemar
from radstats.inference.binary.risk_comparison import compare_risks
from tests.models.censored import censored_study
from tests.simulated import near_copies, study

EXACT = {"rel": 1e-12, "abs": 1e-12}


pytestmark = pytest.mark.usefixtures("one_core")


def numbers(row):
    return [row.estimate, row.lower, row.upper, row.p_value]


MODELS = {
    "Both": rs.Logistic("y ~ x0 + x1", cutoffs=rs.Youden()),
    "One": rs.Logistic("y ~ x0", cutoffs=0.5),
}


@pytest.fixture(scope="module")
def fits():
    return {name: model.fit(study(150, 3, signal=1)) for name, model in MODELS.items()}


@pytest.fixture
def new():
    return study(200, 3, signal=1, seed=1)


def test_fits_get_the_statistics_of_their_predictions(fits, new):
    new["patient"] = np.arange(200) // 2
    result = rs.compare(fits, new, cluster="patient", thresholds=0.3)
    risks = {name: fit.predict(new) for name, fit in fits.items()}
    calls = {name: risks[name] >= fit.cutoffs[0].value for name, fit in fits.items()}
    paired = compare_risks(new.y, risks, thresholds=0.3, cluster=new.patient)
    expected = {
        "auc_difference": delong(new.y, risks, cluster=new.patient),
        "sensitivity_difference": mcnemar(new.y, calls, cluster=new.patient),
        "brier_difference": paired,
        "net_benefit_difference": paired,
    }
    for statistic, direct in expected.items():
        assert numbers(result[statistic]) == pytest.approx(numbers(direct[statistic]), **EXACT)
    assert result["auc_difference"].estimate > 0
    assert list(result.plots()) == ["roc", "calibration", "decision_curve"]


@pytest.mark.checks("compare", "AUCs on common rows", "By hand")
def test_one_common_set_of_rows_by_hand():
    fit = rs.Logistic("y ~ a").fit(pd.DataFrame({"a": range(11, 17), "y": [0, 0, 1, 0, 1, 1]}))
    data = pd.DataFrame(
        {
            "y": [0, 0, 0, 0, 1, 1, 1, 1],
            "a": [None, 2, 3, 6, 4, 5, 7, 8],
            "b": [1, 5, 3, 2, 4, 6, 2.5, None],
        }
    )
    result = rs.compare({"A": fit, "B": "b"}, data)
    assert result.get("auc", model="A").estimate == pytest.approx(7 / 9)
    assert result.get("auc", model="B").estimate == pytest.approx(6 / 9)
    assert result.rows_used.tolist() == [False, *[True] * 6, False]
    assert "2 of 8 rows were dropped" in " ".join(result.notes)


def test_a_column_is_only_ranked_and_never_flipped(fits, new):
    result = rs.compare({"Fit": fits["One"], "Minus": "minus"}, new.assign(minus=-new.x0))
    areas = [result.get("auc", model=name).estimate for name in ("Fit", "Minus")]
    assert sum(areas) == pytest.approx(1)
    assert set(result.tidy().query("model == 'Minus'").statistic) == {"auc"}
    assert "Should it be negated?" in " ".join(result.concerns())


def test_nobody_is_told_to_negate_a_model_that_failed_its_test(fits, new):
    result = rs.compare({"Fit": fits["One"], "Column": "x1"}, new.assign(x0=-new.x0))
    (asked,) = (each for each in result.concerns() if "Higher values of Fit" in each)
    assert "coded alike" in asked


def test_ordered_categories_rank_and_words_are_refused(fits, new):
    bands = pd.cut(new.x0, [-9, 0, 1, 9], labels=["low", "mid", "high"])
    entries = {"Fit": fits["One"], "Band": "band"}
    found = rs.compare(entries, new.assign(band=bands)).get("auc", model="Band")
    assert found.estimate == rs.auc(new.y, bands.cat.codes)["auc"].estimate
    with pytest.raises(rs.DataError, match="no order"):
        rs.compare(entries, new.assign(band=bands.astype(str)))


@pytest.mark.parametrize("fitted", [True, False])
def test_several_pairs_are_adjusted(fits, new, fitted):
    models = fits if fitted else MODELS
    options = {} if fitted else {"n_resamples": 10}
    rows = rs.compare(models | {"Noise": "x2"}, new, **options).tidy()
    rows = rows[rows.statistic == "auc_difference"].sort_values("p_value")
    holm = np.minimum(np.maximum.accumulate(rows.p_value * [3, 2, 1]), 1)
    assert rows.p_adjusted.tolist() == pytest.approx(holm.tolist())


def test_nested_fits_on_their_own_rows_are_refused(fits):
    with pytest.raises(rs.DataError, match=r"'Both' has learnt.*anova.*unfitted"):
        rs.compare(fits, study(150, 3, signal=1))


def test_bad_entries_and_options_are_refused(fits, new):
    fit, model = fits["One"], rs.Logistic("y ~ x0")
    other = rs.Logistic("y ~ x0", event=0).fit(study(50))
    for entries, options, message in [
        ({"A": fit, "B": model}, {}, "'A' is fitted and 'B' is not"),
        ({"A": "x0", "B": "x1"}, {}, "name no outcome"),
        ([fit, fit], {}, "takes a dict"),
        ({"A": fit, "B": other}, {}, "share their outcome"),
        ({"A": fit, "B": "y"}, {}, "no comparator"),
        ({"A": fit, "B": "xx1"}, {}, "Did you mean 'x1'"),
        (fits, {"n_resamples": 10}, "only when comparing unfitted"),
        (fits, {"times": 3}, "binary"),
        ({"A": model, "B": "x1"}, {"prevalence": 0.1}, "only when comparing fits"),
    ]:
        with pytest.raises(rs.RadstatsError, match=message):
            rs.compare(entries, new, **options)
    with pytest.raises(rs.FitError, match="rows with the event and rows without"):
        rs.compare({"A": fit, "B": "x1"}, new[new.y == 1])


@pytest.mark.checks("compare", "Resampled difference and SE of fixed rankings", "rs.delong")
def test_models_whose_ranking_never_changes_get_delongs_difference():
    frame = study(200, 2, signal=1.2)
    models = {name: rs.Logistic(f"y ~ {name}") for name in ("x0", "x1")}
    found = rs.compare(models, frame, n_resamples=20)["auc_difference"]
    delong = rs.delong(frame["y"], frame["x0"], frame["x1"])["auc_difference"]
    assert found.estimate == pytest.approx(delong.estimate, abs=1e-9)
    # They differ in the small-sample factor: of each class there, and of all patients here.
    assert found.se == pytest.approx(delong.se, rel=0.005)


def test_unfitted_models_get_the_folds_and_numbers_of_validate(new):
    models = {
        "A": rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=2)]),
        "B": rs.Logistic("y ~ x0"),
    }
    result = rs.compare(models | {"Column": "x0", "Again": models["A"]}, new, n_resamples=20)
    alone = {name: rs.validate(model, new, n_resamples=20)["auc"] for name, model in models.items()}
    for name, expected in alone.items():
        assert numbers(result.get("auc", model=name))[:3] == pytest.approx(numbers(expected)[:3])
    difference = result.get("auc_difference", model="A − B")
    assert difference.estimate == pytest.approx(alone["A"].estimate - alone["B"].estimate)
    for twins in ("B − Column", "A − Again"):
        same = result.get("auc_difference", model=twins)
        assert (same.estimate, same.p_value) == (0, 1)


def test_unfitted_models_share_their_rows(new):
    new.loc[:9, "x1"], new.loc[10:14, "x2"] = np.nan, np.nan
    entries = {"A": rs.Logistic("y ~ x0"), "B": rs.Logistic("y ~ x1"), "C": "x2"}
    result, complete = (rs.compare(entries, d, n_resamples=10) for d in (new, new.dropna()))
    pd.testing.assert_frame_equal(result.tidy(), complete.tidy())
    assert result.rows_used.sum() == 185


@pytest.mark.parametrize(
    ("formulas", "make", "cluster"),
    [
        (("y ~ x0", "y ~ x1"), lambda seed: study(100, 2, signal=1, seed=seed), None),
        (("y ~ x0 + x1", "y ~ x0"), lambda seed: study(100, 2, seed=seed), None),
        (("y ~ .", "y ~ x0"), lambda seed: near_copies(50, 10, seed=seed), "patient"),
    ],
    ids=["rivals", "nested", "clustered"],
)
def test_shared_folds_hold_their_level(formulas, make, cluster):
    models = {formula: rs.Logistic(formula, cluster=cluster) for formula in formulas}
    found = [
        rs.compare(models, make(seed), n_folds=5, n_resamples=5)["auc_difference"]
        for seed in range(40)
    ]
    # At a true 5%, more than 5 of 40 has a chance of 1%.
    assert sum(row.p_value < 0.05 for row in found) <= 5
    assert abs(np.mean([row.estimate for row in found])) < 0.04


def test_shared_folds_find_a_real_gain():
    models = {"Both": rs.Logistic("y ~ x0 + x1"), "One": rs.Logistic("y ~ x0")}
    assert rs.compare(models, study(400, signal=1.5), n_resamples=10)["auc_difference"].lower > 0


def test_survival_fits_and_models():
    old, new = censored_study(200, signal=1), censored_study(200, signal=1, seed=1)
    cutoff = rs.Sensitivity(0.8, time=0.5)
    models = {n: rs.Cox(f"Surv(time, status) ~ {n}", cutoffs=cutoff) for n in ("x0 + x1", "x0")}
    fits = {name: model.fit(old) for name, model in models.items()}
    result = rs.compare(fits, new)
    scores = {name: fit.predict(new) for name, fit in fits.items()}
    risks = {name: fit.predict(new, time=0.5) for name, fit in fits.items()}
    for statistic, direct in {
        "c_index_difference": rs.concordance(new.time, new.status, scores),
        "auc_difference": rs.time_auc(new.time, new.status, scores, times=0.5),
        "brier_difference": rs.time_calibration(new.time, new.status, risks, times=0.5),
    }.items():
        assert numbers(result[statistic]) == pytest.approx(numbers(direct[statistic]), **EXACT)
    benefits = result.tidy().query("statistic == 'net_benefit_difference'")
    assert len(benefits) == 3
    assert benefits.p_adjusted.min() == pytest.approx(min(3 * benefits.p_value.min(), 1))
    assert "all thresholds were adjusted together, by Holm" in result.methods()
    assert "Pairwise" not in result.methods()
    first, second = (result.get("specificity", model=name).estimate for name in fits)
    assert result["specificity_difference"].estimate == pytest.approx(first - second)
    folds = rs.compare(models | {"Column": "x0"}, new, times=[0.5, 1], n_resamples=10)
    assert folds.get("c_index_difference", model="x0 + x1 − x0").lower > 0
    assert folds.get("auc_difference", model="x0 − Column", time=1).estimate == 0
    assert "AUC at time 0.5" in repr(rs.Report(result, folds))


def test_a_fit_to_simulated_data_marks_a_comparison_on_any_data():
    fit = rs.Logistic("y ~ x0").fit(study(signal=1).assign(simulated=True))
    result = rs.compare({"Fit": fit, "Column": "x1"}, study(signal=1, seed=1))
    assert "The data are simulated." in result.methods()
