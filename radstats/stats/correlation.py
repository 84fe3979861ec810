"""Spearman correlation between features, and clusters of correlated ones."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from radstats.stats.columns import midranks

LINKAGES = {"average": 0, "complete": 1, "single": -1}
_ROWS_AT_ONCE = 128


class Spearman:
    """Correlations between the columns' ranks. A constant column correlates with no other."""

    def __init__(self, matrix: np.ndarray) -> None:
        self._ranks = midranks(matrix.T) - (len(matrix) + 1) / 2
        self._lengths = np.sqrt(np.einsum("ij,ij->i", self._ranks, self._ranks))
        self._lengths[self._lengths == 0] = 1

    def between(self, rows: slice | np.ndarray, columns: slice | np.ndarray) -> np.ndarray:
        correlations = self._ranks[rows] @ self._ranks[columns].T
        correlations /= np.outer(self._lengths[rows], self._lengths[columns])
        return correlations.clip(-1, 1, out=correlations)

    def clusters(self, threshold: float, linkage: str) -> np.ndarray:
        """A cluster label per column, from cutting their tree at |correlation| = ``threshold``."""
        from radstats.stats.linkage_kernel import join_within

        # Only one triangle is ever held, since for thousands of features it is very large.
        n, filled = len(self._ranks), 0
        distances = np.empty(n * (n - 1) // 2)
        for first in range(0, n, _ROWS_AT_ONCE):
            block = self.between(slice(first, first + _ROWS_AT_ONCE), slice(first, None))
            above = block[np.arange(len(block))[:, None] < np.arange(n - first)]
            distances[filled : filled + len(above)] = 1 - np.abs(above)
            filled += len(above)
        out, sizes = np.tile(np.arange(n, dtype=np.int64), (2, 1)), np.ones(n, dtype=np.int64)
        # The margin keeps rounding from splitting exact copies.
        join_within(distances, LINKAGES[linkage], 1 - threshold + 1e-12, sizes, out)
        labels = out[0]
        while (labels[labels] != labels).any():
            labels = labels[labels]
        return labels

    def centrality(self, labels: np.ndarray) -> np.ndarray:
        """Each column's summed absolute correlation with its cluster."""
        order, sums = np.argsort(labels, kind="stable"), np.empty(len(labels))
        for first in range(0, len(labels), _ROWS_AT_ONCE):
            rows = order[first : first + _ROWS_AT_ONCE]
            mates = np.flatnonzero(np.isin(labels, labels[rows]))
            same = labels[rows, None] == labels[mates]
            sums[rows] = np.abs(self.between(rows, mates)).sum(axis=1, where=same)
        return sums


def spearman_matrix(matrix: np.ndarray) -> np.ndarray:
    """The correlations of every pair of columns, with 1 on the diagonal."""
    correlations = Spearman(matrix).between(slice(None), slice(None))
    np.fill_diagonal(correlations, 1)
    return correlations


def correlation_tree(correlations: np.ndarray, linkage: str) -> np.ndarray:
    """Hierarchical clustering on the distance 1 − |correlation|, for two or more features."""
    distances = np.abs(squareform(correlations, checks=False))
    return hierarchy.linkage(np.subtract(1, distances, out=distances), linkage)
