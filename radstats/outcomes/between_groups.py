"""Whether the outcome itself differs between groups of rows, such as centres."""

import numpy as np
from scipy import special

from radstats.data.outcome import Outcome, Survival
from radstats.inference import group_tests
from radstats.outcomes.kinds import follow_up_kind

_LEVEL = 0.05


def evidence_of_difference(outcome: Outcome, groups: np.ndarray, clusters: np.ndarray) -> float:
    """−log p of Pearson's, the log-rank or Gray's test, by patient; 0 unless p is below 5%.

    ``groups`` are codes, negative where the group is unknown.
    """
    known = groups >= 0
    outcome, codes = outcome.take(known), np.unique(groups[known], return_inverse=True)[1]
    events = outcome.events
    if not (codes.any() and events.any()):
        return 0.0
    if isinstance(outcome, Survival):
        p_value, scores = follow_up_kind("This test", outcome).compare_groups(outcome, codes)
    elif events.all():
        return 0.0
    else:
        excess = np.bincount(codes, events - events.mean())
        pearson = (excess**2 / np.bincount(codes)).sum() / events.var()
        p_value = special.chdtrc(codes.max(), pearson)
        scores = group_tests.association_scores(group_tests.indicators(codes), events[:, None])
    p_value = group_tests.allow_for_clusters(p_value, scores, clusters[known])
    return float(-np.log(max(p_value, np.finfo(float).tiny))) if p_value < _LEVEL else 0.0
