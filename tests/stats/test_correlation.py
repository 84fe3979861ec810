import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster

from radstats.stats.correlation import LINKAGES, Spearman, correlation_tree, spearman_matrix


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize("n_rows", [5, 7, 40])
def test_clusters_are_scipys_even_where_correlations_tie(linkage, n_rows):
    rng = np.random.default_rng(n_rows)
    x = np.tile(rng.normal(size=(n_rows, 10)), 30) + 0.5 * rng.normal(size=(n_rows, 300))
    matrix, spearman = spearman_matrix(x), Spearman(x)
    for threshold in (0.5, 0.8, 0.9, 1):
        labels = spearman.clusters(threshold, linkage)
        expected = fcluster(correlation_tree(matrix, linkage), 1 - threshold + 1e-12, "distance")
        np.testing.assert_array_equal(pd.factorize(labels)[0], pd.factorize(expected)[0])
        sums = (abs(matrix) * (labels[:, None] == labels)).sum(axis=1)
        np.testing.assert_allclose(spearman.centrality(labels), sums, rtol=1e-13)


def test_clustering_holds_one_triangle_of_correlations():
    x = np.random.default_rng(0).normal(size=(10, 2500))
    assert Spearman(x[:, :1]).clusters(0.9, "average").tolist() == [0]
    tracemalloc.start()
    Spearman(x).clusters(0.9, "average")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.6 * 8 * 2500**2 / 2
