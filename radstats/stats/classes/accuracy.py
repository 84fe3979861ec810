"""How well ``risks``, with a column for each class, tell the classes apart."""

from itertools import combinations

import numpy as np

from radstats.stats.ranking import column_aucs


def pairwise_auc(codes: np.ndarray, risks: np.ndarray, first: int, second: int) -> float:
    """Among the rows of two classes, the mean AUC of the risk of each (Hand and Till 2001)."""
    rows = (codes == first) | (codes == second)
    columns = risks[rows][:, [first, second]] * [1, -1]
    return float(column_aucs(1.0 * (codes[rows] == first), columns).mean())


def hand_till(codes: np.ndarray, risks: np.ndarray) -> float:
    """The mean of the pairwise AUCs; missing if a class is."""
    pairs = combinations(range(risks.shape[1]), 2)
    return float(np.mean([pairwise_auc(codes, risks, *pair) for pair in pairs]))


def confusion_counts(codes: np.ndarray, risks: np.ndarray) -> np.ndarray:
    """Rows by their class, and then by their most probable one. A tie goes to the earlier."""
    size = risks.shape[1]
    return np.bincount(codes * size + risks.argmax(axis=1), minlength=size**2).reshape(size, size)


def kappa(counts: np.ndarray, *, weighted: bool) -> float:
    """Cohen's kappa. If ``weighted``, a miss costs the square of the classes between the two."""
    gaps = np.subtract.outer(*[np.arange(len(counts))] * 2)
    costs = gaps**2 if weighted else gaps != 0
    by_chance = counts.sum(axis=1) @ costs @ counts.sum(axis=0)
    return float(1 - (costs * counts).sum() * counts.sum() / by_chance) if by_chance else np.nan
