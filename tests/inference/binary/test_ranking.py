import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import roc_curve
from statsmodels.stats.multitest import multipletests

from radstats.data.outcome import Binary
from radstats.errors import FitError, OptionError
from radstats.outcomes.binary.kind import BINARY
from radstats.stats import ranking
from radstats.stats.multiplicity import adjust
from radstats.stats.proportions import effective_size, proportion


@pytest.fixture
def tied():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 60).astype(float)
    scores = np.column_stack([rng.integers(0, 5, 60) + y, rng.normal(y), np.ones(60), y])
    return y, scores, 3 * rng.integers(0, 25, 60)


def wins(y, score):
    return (np.sign(score[y == 1, None] - score[y == 0]) + 1) / 2


def covariance(*rows):
    root = ranking.auc_covariance_root(*rows)[1]
    return root.T @ root


def test_every_form_of_the_auc_counts_pairs(tied):
    y, scores, _ = tied
    expected = pytest.approx([wins(y, score).mean() for score in scores.T], abs=1e-14)
    before = scores.copy()
    assert ranking.column_aucs(y, scores) == expected
    assert ranking.auc_variances(y, scores)[0] == expected
    assert (scores == before).all()


def test_an_absent_class_leaves_the_auc_missing():
    y, scores = np.ones(3), np.eye(3)
    assert np.isnan(ranking.column_aucs(y, scores)).all()
    assert np.isnan(covariance(y, scores)).all()
    with pytest.raises(FitError):
        BINARY.operating_points(Binary(y), scores[0], None)


@pytest.mark.checks("auc delong", "Clustered covariance", "A plain loop")
def test_clustered_covariance_follows_the_sums_of_obuchowski(tied):
    y, scores, clusters = tied
    pairs = np.stack([wins(y, score) for score in scores.T], axis=-1)
    ids, area = np.unique(clusters), pairs.mean(axis=(0, 1))
    own, expected = [], 0
    for axis, ids_of_class in ((1, clusters[y == 1]), (0, clusters[y == 0])):
        centred = pairs.mean(axis=axis) - area
        sums = np.array([centred[ids_of_class == i].sum(axis=0) for i in ids]) / len(centred)
        count = len(set(ids_of_class))
        expected += sums.T @ sums * count / (count - 1)
        own.append(sums)
    expected += (own[0].T @ own[1] + own[1].T @ own[0]) * len(ids) / (len(ids) - 1)
    assert covariance(y, scores, clusters) == pytest.approx(expected, abs=1e-14)
    assert ranking.auc_variances(y, scores, clusters)[1] == pytest.approx(
        np.diag(expected), abs=1e-14
    )


def test_copies_of_a_patient_add_no_precision(tied):
    y, scores, _ = tied
    copies = np.tile(np.arange(60), 3)
    clustered = covariance(y[copies], scores[copies], copies)
    assert clustered == pytest.approx(covariance(y, scores), abs=1e-14)
    # The factors n / (n - 1) of the 60 patients and of the 180 rows are all that differ.
    assert effective_size(y[copies], copies) == pytest.approx(60 * (59 / 60) * (180 / 179))
    assert effective_size(np.ones(180), copies) == 60
    assert proportion(y[copies], copies).lower < proportion(y).lower
    assert proportion(y, np.arange(60)) == pytest.approx(proportion(y))


def test_the_standard_error_of_hanley_and_mcneil_is_their_published_one():
    assert ranking.hanley_mcneil_se(0.893, 51, 58) == pytest.approx(0.032, abs=1e-3)


def test_a_perfect_auc_gets_the_score_interval():
    lower, upper = ranking.auc_interval(1.0, 0.0, 10, 10)
    assert upper == 1
    assert 1 - lower == pytest.approx(1.959964 * ranking.hanley_mcneil_se(lower, 10, 10), abs=1e-6)
    lowers, uppers = ranking.auc_interval([0.0, 0.5, 0.7], [0, 0, 0.01], 10, 10)
    assert uppers[0] == pytest.approx(1 - lower)
    assert lowers[1] < 0.3
    assert lowers[2] == pytest.approx(1 / (1 + 3 / 7 * np.exp(0.0196 / 0.21)), abs=1e-6)


def test_roc_points_match_scikit_learn(tied):
    y, scores, _ = tied
    expected = roc_curve(y, scores[:, 0], drop_intermediate=False)[:2]
    assert np.array(ranking.roc_points(y, scores[:, 0])) == pytest.approx(np.array(expected))


def test_of_two_best_cutoffs_youden_takes_the_lower():
    outcome = Binary(np.array([0.0, 1, 0, 1]))
    assert BINARY.operating_points(outcome, np.arange(1.0, 5), None).youden_cutoff() == 2


@pytest.mark.parametrize("method", ["bonferroni", "holm", "fdr"])
def test_adjustment_matches_statsmodels_and_skips_missing_values(method):
    p_values = [0.04, 0.001, 0.7, 0.04, 0.03]
    expected = multipletests(p_values, method=method.replace("fdr", "fdr_bh"))[1]
    assert adjust([np.nan, *p_values], method) == pytest.approx([np.nan, *expected], nan_ok=True)


def test_no_adjustment_and_an_unknown_one():
    assert adjust([0.2, 0.1], "none").tolist() == [0.2, 0.1]
    with pytest.raises(OptionError, match="holm"):
        adjust([0.2], "sidak")


@pytest.mark.parametrize("count", [0, 3, 20])
@pytest.mark.checks("confusion confusion_from_counts", "Wilson interval", "live: scipy")
def test_wilson_interval_matches_scipy(count):
    share = proportion(np.arange(20) < count, level=0.9)
    expected = binomtest(count, 20).proportion_ci(0.9, method="wilson")
    assert (share.lower, share.upper) == pytest.approx(expected, abs=1e-12)
