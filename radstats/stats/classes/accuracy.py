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
    costs = _costs(len(counts), weighted)
    by_chance = counts.sum(axis=1) @ costs @ counts.sum(axis=0)
    return float(1 - (costs * counts).sum() * counts.sum() / by_chance) if by_chance else np.nan


def kappa_se(counts: np.ndarray, *, weighted: bool) -> float:
    """By the delta method, for independent rows."""
    costs, shares = _costs(len(counts), weighted), counts / counts.sum()
    observed, called = shares.sum(axis=1), shares.sum(axis=0)
    by_margins = np.add.outer(costs @ called, observed @ costs)
    slopes = costs - (1 - kappa(counts, weighted=weighted)) * by_margins
    variance = (shares * (slopes - (shares * slopes).sum()) ** 2).sum() / counts.sum()
    return float(np.sqrt(variance) / (observed @ costs @ called))


def _costs(n_classes: int, weighted: bool) -> np.ndarray:
    gaps = np.subtract.outer(np.arange(n_classes), np.arange(n_classes))
    return gaps**2 if weighted else 1 * (gaps != 0)
