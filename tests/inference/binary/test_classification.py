import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep

from radstats.errors import DataError, OptionError
from radstats.inference.binary.confusion import confusion, confusion_from_counts
from radstats.inference.binary.mcnemar import mcnemar


@pytest.mark.parametrize("method", ["exact", "asymptotic"])
@pytest.mark.checks("mcnemar", "Exact and asymptotic p", "binary_statistics.json: R")
def test_mcnemar_matches_r(r, rows, method):
    result = mcnemar(rows.y, rows.a >= 0.5, rows.b >= 0.5, method=method)
    for measure, expected in r["mcnemar"].items():
        row = result[f"{measure}_difference"]
        assert row.p_value == pytest.approx(expected[method], rel=1e-9)
        assert row.only_first == expected["only_first"]
        assert row.only_second == expected["only_second"]


def test_mcnemar_by_hand():
    row = mcnemar([1, 0, 1, 1, 0, 1], [1, 0, 1, 1, 0, None], [0, 1, 0, 1, 0, 1])[
        "accuracy_difference"
    ]
    assert (row.estimate, row.p_value) == pytest.approx((3 / 5, 2 / 8))


def with_gains(first, second, n, **options):
    gain = np.repeat([1, -1, 0], [first, second, n - first - second])
    return mcnemar(np.ones(n), gain >= 0, gain <= 0, **options)["accuracy_difference"]


@pytest.mark.checks("mcnemar", "Intervals", "paired_proportions.json: exact2x2 PropCIs")
def test_the_intervals_of_a_difference_match_r(reference):
    for case in reference("paired_proportions")["cases"]:
        for method in ("exact", "asymptotic"):
            row = with_gains(*case["counts"], method=method)
            assert [row.lower, row.upper] == pytest.approx(case[method], abs=2e-4)


@pytest.mark.parametrize(
    "options", [{}, {"method": "asymptotic"}, {"cluster": np.arange(40) ** 2 // 80}]
)
@pytest.mark.parametrize(("first", "second"), [(6, 0), (12, 4), (2, 9)])
def test_the_interval_reaches_zero_at_the_level_of_the_p_value(first, second, options):
    p_value = with_gains(first, second, 40, **options).p_value
    row = with_gains(first, second, 40, level=1 - p_value, **options)
    assert (row.lower if first > second else row.upper) == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize("method", ["exact", "asymptotic"])
def test_no_discordant_pairs(method):
    row = mcnemar([0, 1, 1], [0, 1, 0], [0, 1, 0], method=method)["accuracy_difference"]
    assert row.p_value == 1
    assert row.lower < 0 < row.upper


@pytest.mark.checks("mcnemar", "Clustered p", "By hand")
def test_the_clustered_test_by_hand():
    gain = np.array([1, 1, 1, 1, 1, 0, 0, -1])
    result = mcnemar(np.ones(8), gain >= 0, gain <= 0, cluster=np.arange(8) // 2)
    # Mean squares are 1 between patients and 1/4 within, so the correlation is 3/5. The totals
    # give 6 × 4/3 over 8 × 4/7, which is 7/4, and so more than 1 + 3/5.
    p_value = 2 * stats.t.sf((5 - 1) / np.sqrt(6 * 7 / 4), 3)
    assert result["accuracy_difference"].p_value == pytest.approx(p_value)
    assert "exact" not in result.methods()
    assert np.isnan(result["specificity_difference"].estimate)


def test_predicted_classes_follow_the_coding_of_the_outcome():
    y = ["no", "yes", "yes", "no"]
    for predicted in (["no", "yes", "no", "no"], [False, True, False, False]):
        result = confusion(y, predicted, event="yes")
        assert (result.tp, result.fn, result.fp, result.tn) == (1, 1, 0, 2)
    assert confusion([1, 2, 2], [1, 2, 1], event=2).fn == 1
    assert confusion([1, 2, 2], [False, True, True], event=2).tp == 2


@pytest.mark.parametrize(
    ("y", "predicted", "event"),
    [
        ([0, 1, 1], [0.2, 0.9, 0.4], None),
        ([1, 2, 2], [0, 1, 1], 2),
        (["a", "b", "b"], ["a", "B", "b"], "b"),
        ([0, 1, 1], [True, False, False], 0),
    ],
)
def test_unclear_classes_are_refused(y, predicted, event):
    with pytest.raises(DataError, match="classes"):
        mcnemar(y, predicted, y, event=event)


@pytest.mark.parametrize(
    ("matrices", "percent"),
    [
        ([(11, 31, 3, 82), (13, 11, 10, 49), (19, 0, 5, 3)], 74.68),
        ([(21, 21, 3, 82), (14, 10, 6, 53), (19, 0, 5, 3)], 81.01),
    ],
)
@pytest.mark.checks("confusion_from_counts", "Accuracy", "Published tables", within="0.005%")
def test_published_matrices_by_nodule_size_give_the_published_accuracy(matrices, percent):
    tp, fn, fp, tn = np.sum(matrices, axis=0)
    result = confusion_from_counts(tp=tp, fn=fn, fp=fp, tn=tn)
    assert round(100 * result["accuracy"].estimate, 2) == percent


@pytest.mark.checks("confusion", "Rates and likelihood ratios", "By hand")
def test_confusion_by_hand():
    result = confusion([1, 0, 1, 0, 0, 1, 1], [3, 2, 2, 1, 0, np.nan, 4], cutoff=2)
    expected = [1, 2 / 3, 3 / 4, 1, 5 / 6, 3, 0]
    assert result.tidy()["estimate"].tolist() == pytest.approx(expected)
    assert 0 < result["negative_likelihood_ratio"].upper < np.inf


def test_predictive_values_at_a_stated_prevalence():
    result = confusion_from_counts(tp=90, fn=10, fp=40, tn=160, prevalence=0.04)
    assert result["ppv"].estimate == pytest.approx(0.036 / (0.036 + 0.192))
    assert result["npv"].estimate == pytest.approx(0.768 / (0.768 + 0.004))
    for row in (result["ppv"], result["npv"]):
        assert row.lower < row.estimate < row.upper
    # A different construction of the score interval, so the agreement is only close.
    expected = confint_proportions_2indep(90, 100, 40, 200, compare="ratio", method="score")
    ratio = result["positive_likelihood_ratio"]
    assert (ratio.lower, ratio.upper) == pytest.approx(expected, rel=0.01)


def test_no_false_positive_still_leaves_the_ppv_uncertain():
    row = confusion_from_counts(tp=19, fn=1, fp=0, tn=30, prevalence=0.04)["ppv"]
    assert row.estimate == row.upper == 1
    assert row.lower < 0.3


@pytest.mark.parametrize("tp", [-1, 0, 1.5])
def test_impossible_counts_are_refused(tp):
    with pytest.raises(OptionError):
        confusion_from_counts(tp=tp, fn=0, fp=0, tn=0)
