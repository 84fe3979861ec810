"""Classes as yes-or-no outcomes, each logistic if the model of the classes holds.

That lets the signature and the sign-flip test of a binary outcome serve them as they are.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from radstats.stats.signature.null_model import NullModel
from radstats.stats.signature.sign_flip import SignFlipTest, sign_flip_test


def stacked_cuts(
    codes: np.ndarray, features: np.ndarray, named: np.ndarray, clusters: np.ndarray
) -> tuple[np.ndarray, NullModel]:
    """Every row once for each cut between ordered classes, as an event if it lies above the cut.

    The features then have one coefficient for all the cuts, and the named terms one for each.
    """
    cuts = np.unique(codes)[:-1]
    by_cut = np.kron(np.eye(len(cuts)), np.column_stack([np.ones(len(codes)), named]))
    null = NullModel(
        events=1.0 * (codes > cuts[:, None]).ravel(),
        named=by_cut[:, 1:],
        clusters=np.tile(clusters, len(cuts)),
    )
    return np.tile(features, (len(cuts), 1)), null


def class_flip_test(
    codes: np.ndarray,
    features: np.ndarray,
    named: np.ndarray,
    clusters: np.ndarray,
    *,
    ordered: bool,
    seed: int,
) -> SignFlipTest:
    """One test of the stacked cuts; or that of the likeliest pair of classes, by Bonferroni."""
    if ordered:
        return sign_flip_test(*stacked_cuts(codes, features, named, clusters), seed=seed)
    tests = []
    for first, second in combinations(np.unique(codes), 2):
        rows = (codes == first) | (codes == second)
        events = 1.0 * (codes[rows] == second)
        null = NullModel(events=events, named=named[rows], clusters=clusters[rows])
        tests.append(sign_flip_test(features[rows], null, seed=seed))
    best = min(tests, key=lambda test: test.p_value)
    n_features = max(test.n_features for test in tests)
    return replace(best, p_value=min(len(tests) * best.p_value, 1.0), n_features=n_features)
