"""Tests of a tree of correlated features, from the whole block down, by flipping patients' scores.

The null hypothesis of a cluster is marginal: given the named terms, but not the other features,
none of its features is related to the outcome.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster import hierarchy

from radstats.runtime.process_state import one_blas_thread
from radstats.stats.correlation import correlation_tree
from radstats.stats.signature.null_model import NullModel
from radstats.stats.signature.sign_flip import FlippedScores, normal_scores, sign_flip_test

# Correlations take memory by the square of the features: 200 MB here.
MOST_CLUSTERED = 5000
_FLIPS_AT_ONCE = 250


@dataclass(frozen=True, eq=False)
class FeatureTree:
    """Nodes are the features, then the clusters, each after its parts. The last is the root.

    A node holds ``order[start:stop]``. ``closeness`` is the mean absolute correlation between its
    two parts, and ``overlap`` the sum of all the squared correlations within it.
    """

    order: np.ndarray
    start: np.ndarray
    stop: np.ndarray
    parent: np.ndarray
    closeness: np.ndarray
    overlap: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray) -> "FeatureTree":
        """By average linkage of centred columns; with too many, only the features and the root."""
        m = x.shape[1]
        if not 1 < m <= MOST_CLUSTERED:
            each, ones = np.arange(m), np.ones(m)
            spans = np.append(each, 0), np.append(each + 1, m)
            return cls(each, *spans, np.full(m + 1, m), np.append(ones, 0), np.append(ones, m**2))
        x = x / np.linalg.norm(x, axis=0)
        # Rounded, so that the order of the rows cannot settle ties between copies.
        correlations = (x.T @ x).round(10)
        merges = correlation_tree(correlations, "average")
        order = hierarchy.leaves_list(merges)
        start, stop = (np.resize(np.argsort(order) + past, 2 * m - 1) for past in (0, 1))
        parent, overlap = np.full(2 * m - 1, 2 * m - 2), np.ones(2 * m - 1)
        for node, parts in enumerate(merges[:, :2].astype(int), m):
            start[node], stop[node], parent[parts] = start[parts].min(), stop[parts].max(), node
            between = correlations[np.ix_(*(order[start[k] : stop[k]] for k in parts))]
            overlap[node] = overlap[parts].sum() + 2 * (between**2).sum()
        return cls(order, start, stop, parent, np.append(np.ones(m), 1 - merges[:, 2]), overlap)

    def members(self, node: int) -> np.ndarray:
        return self.order[self.start[node] : self.stop[node]]

    def statistics(self, scores: np.ndarray) -> np.ndarray:
        """Flips by nodes: sums of squared scores, each made nearly standard normal.

        The scale only shares the power evenly between the nodes; the flips give the p-values.
        """
        running = np.pad((scores[:, self.order] ** 2).cumsum(axis=1), ((0, 0), (1, 0)))
        sizes = self.stop - self.start
        means = (running[:, self.stop] - running[:, self.start]) / sizes
        # The cube root of a chi-squared with the same mean and variance.
        variance = 2 * self.overlap / (9 * sizes**2)
        return (np.cbrt(means) - 1 + variance) / np.sqrt(variance)


@dataclass(frozen=True, eq=False)
class ClusterTests:
    """A p-value for each node, adjusted for all of them. None is below its parent's.

    The tree's features are the ``tested`` columns, which vary beyond the named terms. ``scores``
    are their standardised scores.
    """

    tested: np.ndarray
    tree: FeatureTree
    scores: np.ndarray
    p_values: np.ndarray
    n_flips: int

    def findings(self, alpha: float, closeness: float) -> list[int]:
        """Significant nodes that share no feature, by p-value.

        Each is followed down until its features are that close, or no part of it is significant.
        """
        tree, significant = self.tree, self.p_values < alpha
        root = len(significant) - 1
        splits = np.zeros(root + 1, dtype=bool)
        splits[tree.parent[:root][significant[:root]]] = True
        splits &= tree.closeness < closeness
        splits[root] = True
        # Closeness rises down the tree, so a node whose parent splits has no ancestor that stops.
        nodes = np.flatnonzero(significant & ~splits & splits[tree.parent])
        return sorted(nodes.tolist(), key=lambda k: (self.p_values[k], -self._peak(k)))

    def _peak(self, node: int) -> float:
        return float(np.abs(self.scores[self.tree.members(node)]).max())


def cluster_tests(features: np.ndarray, null: NullModel, *, seed: int) -> ClusterTests:
    """The global test and, behind it, each node against the largest of all nodes in each flip.

    If no feature is related to the outcome the first holds the family-wise error, and otherwise
    the second does (Westfall and Young 1993).
    """
    whole = sign_flip_test(features, null, seed=seed)
    flips = np.random.default_rng(seed).choice([-1.0, 1.0], (whole.n_flips, null.n_patients))
    with one_blas_thread():
        tested = np.flatnonzero(null.unexplained(features, null.weights).any(axis=0))
        x = normal_scores(features[:, tested], null)
        varies = null.unexplained(x, null.weights * null.variances).any(axis=0)
        tested, x = tested[varies], x[:, varies]
        tree = FeatureTree.of(null.unexplained(x, null.weights))
        if not len(tested):
            return ClusterTests(tested, tree, np.empty(0), np.ones(1), whole.n_flips)
        flipped = FlippedScores(x, null)
        scores = flipped.standardised(np.ones((1, null.n_patients)))
        largest = [
            tree.statistics(flipped.standardised(flips[first : first + _FLIPS_AT_ONCE])).max(axis=1)
            for first in range(0, len(flips), _FLIPS_AT_ONCE)
        ]
    below = np.searchsorted(np.sort(np.concatenate(largest)), tree.statistics(scores)[0] - 1e-7)
    p_values = 1 - below / (len(flips) + 1)
    # A cluster is related to the outcome if any part of it is.
    for node, parent in enumerate(tree.parent):
        p_values[parent] = min(p_values[parent], p_values[node])
    p_values = np.append(np.maximum(p_values[:-1], whole.p_value), whole.p_value)
    return ClusterTests(tested, tree, scores[0], p_values, whole.n_flips)
