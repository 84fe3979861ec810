import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special
from scipy.stats import norm

from radstats.errors import DataError, OptionError
from radstats.inference.binary.auc import auc
from radstats.inference.binary.delong import delong, delong_unpaired, hanley_mcneil


@pytest.mark.parametrize("name", ["a", "b"])
@pytest.mark.checks("auc", "AUC, variance, interval, Youden", "binary_statistics.json: pROC")
def test_auc_matches_proc(r, rows, name):
    result, expected = auc(rows.y, rows[name], method="wald"), r["discrimination"][name]
    row = result["auc"]
    assert [row.lower, row.estimate, row.upper] == pytest.approx(expected["interval"], abs=1e-12)
    assert row.se**2 == pytest.approx(expected["variance"], abs=1e-14)
    youden = [result[measure].estimate for measure in ("sensitivity", "specificity")]
    assert youden == pytest.approx(expected["youden"], abs=1e-12)
    assert result["sensitivity"].method == "apparent"


@pytest.mark.parametrize("focus", ["specificity", "sensitivity"])
@pytest.mark.parametrize("name", ["a", "b"])
@pytest.mark.checks("auc", "Partial AUC; bootstrap SE", "binary_statistics.json: pROC")
def test_partial_auc_matches_proc(r, rows, name, focus):
    result = auc(rows.y, rows[name], partial=(0.7, 0.95), focus=focus)
    areas = [result[key].estimate for key in ("partial_auc", "partial_auc_standardised")]
    assert areas == pytest.approx(r["discrimination"][name][focus], abs=1e-12)
    if focus == "specificity":
        # pROC's is from 2,000 bootstrap samples, and ours from a formula.
        assert result["partial_auc"].se == pytest.approx(
            r["discrimination"][name]["partial_se"], rel=0.1
        )


def test_auc_by_hand():
    # Placements are (1/2, 1, 1) for the events and (1, 5/6, 2/3) for the others.
    result = auc([1, 0, 1, 0, 1, 0, 1], [4, 3, 2, 1, np.nan, 2, 5])
    assert result["auc"].estimate == pytest.approx(5 / 6)
    assert result["auc"].se ** 2 == pytest.approx(1 / 36 + 1 / 108)
    assert "1 of 7 rows was dropped" in " ".join(result.notes)


def test_a_backwards_score_is_not_flipped():
    result = auc([0, 0, 1, 1] * 5, [4, 3, 2, 1] * 5)
    assert result["auc"].estimate == 0
    assert "fewer events" in " ".join(result.concerns())


@pytest.mark.parametrize("score", [[1, 2, 3, 4, 5, 6], [1] * 6])
def test_no_interval_has_zero_width(score):
    y = [0, 0, 0, 1, 1, 1]
    result, same = auc(y, score, partial=(0.5, 1)), delong(y, score, score)["auc_difference"]
    for row in (result["auc"], result["partial_auc"], same):
        assert row.upper - row.lower > 0.2
    assert same.p_value == 1


def test_words_need_an_event():
    y = pd.Series(["normal", "malignant", "normal", "malignant"], name="finding")
    with pytest.raises(DataError, match="event="):
        auc(y, [1, 2, 3, 4])
    result = auc(y, [1, 2, 3, 4], event="malignant")
    assert result["auc"].estimate == 0.75
    assert "finding = malignant" in repr(result)


def test_series_are_paired_by_label(rows):
    rows = rows.set_axis(rows.index + 100)
    shuffled = rows.sample(frac=1, random_state=0)
    first = delong(rows.y, rows.a, rows.b, cluster=rows.patient)
    second = delong(rows.y, shuffled.a, shuffled.b, cluster=shuffled.patient)
    pd.testing.assert_frame_equal(first.tidy(), second.tidy())


@pytest.mark.checks("delong delong_unpaired", "P, interval", "binary_statistics.json: pROC")
def test_paired_and_unpaired_tests_match_proc(r, rows):
    row = delong(rows.y, rows.a, rows.b)["auc_difference"]
    assert row.p_value == pytest.approx(r["paired"]["p"], rel=1e-9)
    assert [row.lower, row.upper] == pytest.approx(r["paired"]["interval"], abs=1e-12)
    cohorts = {"here": auc(rows.y[:100], rows.a[:100]), "there": auc(rows.y[100:], rows.b[100:])}
    assert delong_unpaired(cohorts)["auc_difference"].p_value == pytest.approx(
        r["unpaired_p"], rel=1e-9
    )


def test_both_scores_are_judged_on_the_same_rows():
    y, a, b = [0] * 4 + [1] * 4, [np.nan, 2, 3, 6, 4, 5, 7, 8], [1, 5, 3, 2, 4, 6, 2.5, np.nan]
    result = delong(y, a, b)
    assert [result.get("auc", model=m).estimate for m in "ab"] == pytest.approx([7 / 9, 6 / 9])
    assert "2 of 8 rows were dropped" in " ".join(result.notes)


def test_several_models_get_adjusted_p_values(r, rows):
    # The names "y" and "cluster" must not displace the outcome or the patients.
    models = {"y": rows.a, "cluster": rows.b, "noise": rows.patient}
    row = delong(rows.y, models, adjust="bonferroni").get("auc_difference", model="y − cluster")
    assert row.p_adjusted == pytest.approx(3 * r["paired"]["p"], rel=1e-9)


def test_50000_rows_per_class():
    n, y = 50_000, np.repeat([0, 1], 50_000)
    score = np.concatenate([np.arange(n), np.arange(n) + 0.5])
    result = delong(y, score, -score)
    assert result["auc_difference"].estimate == pytest.approx(1 / n, rel=1e-9)
    assert result.get("auc", model="a").se == pytest.approx(np.sqrt(1 / (6 * n)), rel=1e-4)


@pytest.mark.parametrize("which", ["mean", "linear"])
def test_nested_fits_are_refused_on_their_own_rows_only(rows, which):
    x = sm.add_constant(rows[["a", "b"]])
    large, small = (
        sm.Logit(rows.y, part).fit(disp=0).predict(which=which) for part in (x, x[["const", "b"]])
    )
    for pair in ((large, small), (small, large), (large, rows.b)):
        with pytest.raises(DataError, match="likelihood-ratio"):
            delong(rows.y, *pair)
    assert delong(rows.y, small, rows.b)["auc_difference"].p_value == 1
    assert delong(rows.y, small, rows.a)["auc_difference"].p_value < 1
    assert delong(rows.y[:200], large[:200], small[:200])["auc_difference"].p_value < 1


@pytest.mark.checks("hanley_mcneil", "P of a difference", "By hand")
def test_published_aucs_by_hand():
    # At AUC 1/2 the variance is (m + n + 1) / (12 m n); at 2/3, Q1 = 1/2 and Q2 = 8/15.
    first, second = (2 / 9 + 9 / 18 + 19 * 4 / 45) / 200, 31 / 2400
    se = np.sqrt(first + second - 2 * 0.4 * np.sqrt(first * second))
    result = hanley_mcneil([2 / 3, 1 / 2], cases=10, controls=20, correlation=0.4)
    assert result["auc_difference"].p_value == pytest.approx(2 * norm.sf(1 / 6 / se))


@pytest.mark.parametrize(
    "call",
    [
        lambda d: auc(d.y, d.a, partial=(1, 0.9)),
        lambda d: auc(d.y, d.a, level=95),
        lambda d: delong(d.y, d.a),
        lambda d: delong(d.y, {"a": d.a}),
        lambda d: delong(d.y, d[["a", "b"]], d.b),
        lambda d: delong(d.y, d.a, d.b, adjust="tukey"),
        lambda d: delong_unpaired({"a": d.a, "b": d.b}),
        lambda d: hanley_mcneil([85, 75], cases=10, controls=10),
    ],
)
def test_bad_options_are_refused(rows, call):
    with pytest.raises(OptionError):
        call(rows)


def test_ordered_categories_rank_in_their_order_and_a_gap_is_dropped():
    y = [0, 0, 1, 1, 1]
    grades = pd.Series(pd.Categorical(["low", "mid", "mid", "high", None], ["low", "mid", "high"]))
    with pytest.raises(DataError, match="should hold numbers"):
        auc(y, grades)
    assert auc(y, grades.cat.as_ordered())["auc"].estimate == 3.5 / 4
    assert delong(y, grades.cat.as_ordered(), [1, 2, 2, 3, 0])["auc_difference"].estimate == 0
    sizes = pd.Series(pd.Categorical([4, 6, 8, 8, 15], ordered=True))
    assert auc(y, sizes)["cutoff"].estimate == 8


def test_none_is_no_score():
    with pytest.raises(DataError, match="score is None"):
        auc([0, 1], None)


@pytest.mark.checks("auc", "Logit interval", "binary_statistics.json: pROC")
def test_the_default_interval_is_on_the_logit_scale(r, rows):
    result, expected = auc(rows.y, rows.a), r["discrimination"]["a"]
    area = expected["interval"][1]
    se = expected["variance"] ** 0.5 / (area * (1 - area))
    limits = special.expit(norm.interval(0.95, special.logit(area), se))
    assert [result["auc"].lower, result["auc"].upper] == pytest.approx(limits, abs=1e-12)
    assert "logit-scale" in result.methods()
    assert "widened" not in str(result)
    assert "Wald" in auc(rows.y, rows.a, method="wald").methods()


def test_one_pair_out_of_order_does_not_raise_the_lower_limit():
    y, score = np.repeat([0, 1], 15), np.arange(30.0)
    perfect = auc(y, score)
    assert auc(y, score, method="wald")["auc"].lower == perfect["auc"].lower < 0.9
    score[15] = 13.5
    nearly = auc(y, score)
    assert nearly["auc"].lower < perfect["auc"].lower
    assert "widened" in str(nearly)
