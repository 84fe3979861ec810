"""Whether the outcome itself differs between groups of rows, such as centres."""

import numpy as np
from scipy import special

from radstats.data.outcome import Outcome, Survival
from radstats.inference import group_tests
from radstats.outcomes.kinds import follow_up_kind, kind_of

_LEVEL = 0.05


def evidence_of_difference(outcome: Outcome, groups: np.ndarray, clusters: np.ndarray) -> float:
    """−log p of Pearson's, the log-rank or Gray's test, by patient; 0 unless p is below 5%.

    ``groups`` are codes, negative where the group is unknown.
    """
    known = groups >= 0
    outcome, codes = outcome.take(known), np.unique(groups[known], return_inverse=True)[1]
    if not codes.any():
        return 0.0
    if isinstance(outcome, Survival):
        if not outcome.events.any():
            return 0.0
        p_value, scores = follow_up_kind("This test", outcome).compare_groups(outcome, codes)
    else:
        classes = np.unique(kind_of(outcome).groups(outcome)[0], return_inverse=True)[1]
        if not classes.any():
            return 0.0
        observed = np.zeros((codes.max() + 1, classes.max() + 1))
        np.add.at(observed, (codes, classes), 1)
        expected = np.outer(np.bincount(codes), np.bincount(classes)) / len(codes)
        pearson = ((observed - expected) ** 2 / expected).sum()
        p_value = special.chdtrc(codes.max() * classes.max(), pearson)
        scores = group_tests.association_scores(*map(group_tests.indicators, (codes, classes)))
    p_value = group_tests.allow_for_clusters(p_value, scores, clusters[known])
    return float(-np.log(max(p_value, np.finfo(float).tiny))) if p_value < _LEVEL else 0.0
