import numpy as np
import pytest
from scipy import stats

from radstats.stats.signature import feature_clusters
from radstats.stats.signature.feature_clusters import FeatureTree, cluster_tests
from radstats.stats.signature.null_model import NullModel


def groups(rng, n, sizes, noise=0.6):
    factors = rng.normal(size=(n, len(sizes)))
    return factors, factors.repeat(sizes, axis=1) + rng.normal(0, noise, (n, sum(sizes)))


def without_terms(y, patient=None, time=None):
    patient = np.arange(len(y)) if patient is None else patient
    return NullModel(events=1.0 * y, named=np.empty((len(y), 0)), clusters=patient, time=time)


def test_a_nodes_statistic_is_the_normal_score_of_a_matching_chi_squared():
    rng = np.random.default_rng(0)
    x = groups(rng, 80, [4, 1, 7])[1]
    tree, scores = FeatureTree.of(x - x.mean(axis=0)), rng.normal(0, 1.5, (1, 12))
    assert {frozenset(tree.members(k)) for k in range(23)} >= {
        frozenset(each) for each in (range(4), range(5, 12), range(12))
    }
    for node, found in enumerate(tree.statistics(scores)[0][12:], 12):
        members = tree.members(node)
        scale = (np.corrcoef(x.T)[np.ix_(members, members)] ** 2).sum() / len(members)
        p_value = stats.chi2.sf((scores[0, members] ** 2).sum() / scale, len(members) / scale)
        assert found == pytest.approx(stats.norm.isf(p_value), abs=0.1)


@pytest.mark.checks("infer", "P of single features", "By hand")
def test_independent_features_get_the_adjustment_of_sidak(monkeypatch):
    monkeypatch.setattr(feature_clusters, "MOST_CLUSTERED", 5)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(800, 10))
    y = rng.logistic(size=800) < x[:, :4] @ [0.6, 0.2, 0.2, 0.15]
    found = cluster_tests(x, without_terms(y), seed=1)
    z = stats.pearsonr(x, 1.0 * y[:, None]).statistic * np.sqrt(800)
    assert found.scores == pytest.approx(z, abs=0.15)
    sidak = 1 - (1 - 2 * stats.norm.sf(abs(found.scores))) ** 10
    assert found.p_values[:10] == pytest.approx(sidak, abs=0.03)


@pytest.mark.parametrize("censored", [False, True])
def test_unrelated_clusters_are_not_found_beside_a_signal_in_clustered_lesions(censored):
    rng, found_true, found_false = np.random.default_rng(0), 0, 0
    for seed in range(40):
        patient = np.arange(60).repeat(rng.geometric(0.4, 60))
        factors, x = groups(rng, 60, [5, 10, 5])
        x = np.exp(x[patient] + rng.normal(0, 0.3, (len(patient), 20)))
        time = rng.exponential(np.exp(-1.5 * factors[:, 0]))[patient]
        null = without_terms(time < 0.7, patient, np.minimum(time, 0.7) if censored else None)
        found = cluster_tests(x, null, seed=seed)
        assert (found.p_values >= found.p_values[found.tree.parent]).all()
        lowest = [found.tree.members(k).min() for k in np.flatnonzero(found.p_values < 0.05)]
        found_false += max(lowest, default=0) >= 5
        found_true += any(found.tree.members(k).max() < 5 for k in found.findings(0.05, 0.5))
    assert found_false <= 5  # At a true 5%, more has a chance of 1.4%.
    assert found_true >= 32


@pytest.mark.parametrize("n_varying", [0, 1, 2])
def test_constant_features_are_not_tested(n_varying):
    y = np.arange(40) % 2
    x = np.column_stack([np.ones(40), *[y + np.linspace(0, 1.2, 40)] * n_varying])
    found = cluster_tests(x, without_terms(y), seed=1)
    assert found.tested.tolist() == list(range(1, n_varying + 1))
    assert (found.p_values < 0.01).all() if n_varying else found.p_values == [1]
    assert sum(len(found.tree.members(k)) for k in found.findings(0.05, 0.5)) == n_varying
