"""The AUC, its variance and the ROC curve, from clean float arrays.

``y`` is 1.0 for an event and 0.0 otherwise, a higher score always means the event, and
``clusters`` are non-negative integer codes. Everything takes O(n log n) time.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from radstats.errors import FitError
from radstats.stats import wald
from radstats.stats.clusters import cluster_sums


def column_aucs(y: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """The AUC of every column, sorted all at once; NaN if a class is absent."""
    if not has_both_classes(y):
        return np.full(matrix.shape[1], np.nan)
    events, others = (np.ascontiguousarray(matrix[rows].T) for rows in (y == 1, y != 1))
    events.sort()
    others.sort()
    return np.array(list(map(_sorted_auc, events, others)), dtype=float)


def _sorted_auc(events: np.ndarray, others: np.ndarray) -> float:
    """The share of event and non-event pairs in the right order, ties counting half."""
    twice_wins = (others.searchsorted(events) + others.searchsorted(events, "right")).sum()
    return int(twice_wins) / (2 * len(events) * len(others))


def placements(y: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """For each row and column, the share of the other class that the row is ordered rightly with.

    The mean over either class is the column's AUC. Both classes must be present.
    """
    n, n_events = len(y), y.sum()
    columns = np.ascontiguousarray(matrix.T)
    order = columns.argsort(axis=1)
    ordered, is_event = np.take_along_axis(columns, order, axis=1), (y == 1)[order].ravel()
    opens_run = np.ones(columns.shape, dtype=bool)
    opens_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    # Runs of tied scores, with the columns laid end to end.
    starts = np.flatnonzero(opens_run)
    sizes = np.diff(starts, append=opens_run.size)
    events = np.add.reduceat(is_event, starts, dtype=float)
    events_below = events.cumsum() - events / 2 - starts // n * n_events
    others_below = starts % n + sizes / 2 - events_below
    in_order = np.where(
        is_event,
        (others_below / (n - n_events)).repeat(sizes),
        ((n_events - events_below) / n_events).repeat(sizes),
    )
    values = np.empty(columns.shape)
    np.put_along_axis(values, order, in_order.reshape(columns.shape), axis=1)
    return values.T


def auc_variances(
    y: np.ndarray, matrix: np.ndarray, clusters: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The columns' AUCs and their variances alone, for thousands of columns."""
    aucs, root = auc_covariance_root(y, matrix, clusters)
    return aucs, np.einsum("ij,ij->j", root, root)


def auc_covariance_root(
    y: np.ndarray, matrix: np.ndarray, clusters: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The columns' AUCs, and a matrix R such that their covariance is R'R.

    That is the covariance of DeLong et al. (1988) or, with clusters, of Obuchowski (1997). It is
    NaN unless each class has two rows, or two clusters.
    """
    undefined = np.full((1, matrix.shape[1]), np.nan)
    if min(class_counts(y, clusters)) < 2:
        return column_aucs(y, matrix), undefined
    values = placements(y, matrix)
    # Whole numbers of half pairs, so that a perfect or constant score is exact.
    pairs = y.sum() * (len(y) - y.sum())
    aucs = np.round(y @ values * 2 * (len(y) - y.sum())) / (2 * pairs)
    sizes = np.where(y == 1, y.sum(), len(y) - y.sum())
    influence = (values - aucs) / sizes[:, None]
    if clusters is None:
        return aucs, influence * np.sqrt(sizes / (sizes - 1))[:, None]
    totals = cluster_sums(influence, clusters)
    inflation = len(totals) / (len(totals) - 1)
    # Obuchowski inflates each class by its own number of clusters, and the cross term by all.
    parts = [totals * np.sqrt(inflation)]
    for rows in (y == 1, y == 0):
        own = cluster_sums(influence[rows], clusters[rows])
        parts.append(own * np.sqrt(len(own) / (len(own) - 1) - inflation))
    return aucs, np.vstack(parts)


def class_counts(y: np.ndarray, clusters: np.ndarray | None = None) -> tuple[int, int]:
    """How many rows, or how many clusters, have an event, and how many a non-event."""
    if clusters is None:
        return int(y.sum()), int(len(y) - y.sum())
    return len(np.unique(clusters[y == 1])), len(np.unique(clusters[y == 0]))


def effective_patients(clusters: np.ndarray) -> float:
    """How many clusters of equal size would share out the rows as evenly; at least two."""
    sizes = np.unique(clusters, return_counts=True)[1]
    return max(len(clusters) ** 2 / max(int(sizes @ sizes), 1), 2.0)


def effective_counts(y: np.ndarray, clusters: np.ndarray | None) -> tuple[float, float]:
    """``class_counts``, but fewer where a few patients have most of the rows of a class."""
    if clusters is None:
        return class_counts(y)
    return effective_patients(clusters[y == 1]), effective_patients(clusters[y == 0])


def hanley_mcneil_se(auc: Any, n_events: float, n_non_events: float) -> Any:
    """The standard error of an AUC, or an array of them, from counts (Hanley and McNeil 1982)."""
    shape = 1 + (n_events - 1) * (1 - auc) / (2 - auc) + (n_non_events - 1) * auc / (1 + auc)
    return np.sqrt(auc * (1 - auc) * shape / (n_events * n_non_events))


def auc_interval(
    auc: ArrayLike,
    se: ArrayLike,
    n_events: float,
    n_non_events: float,
    *,
    level: float = 0.95,
    clustered: bool = False,
) -> tuple[Any, Any]:
    """Limits for an AUC, or for an array of them; the counts are ``effective_counts``.

    They are formed on the logit scale; with clusters, with t on the smaller count less one. Where
    auc ± quantile × se has no width or reaches 0 or 1, ``se`` rests on a few misordered pairs, and
    the limits widen to hold the score interval of Newcombe (2006), which needs only the counts.
    """
    aucs, errors = np.broadcast_arrays(np.atleast_1d(auc).astype(float), se)
    df = min(n_events, n_non_events) - 1 if clustered else np.inf
    reach = wald.quantile(level, df) * errors
    # An AUC of 0 or 1 has no logit; its limits are missing here, and the score interval's below.
    lower, upper = wald.logit_limits(np.where((aucs > 0) & (aucs < 1), aucs, np.nan), reach)
    weak = (errors < 1e-12) | (reach >= np.minimum(aucs, 1 - aucs))
    if weak.any():
        scoring = wald.quantile(level), n_events, n_non_events
        lower[weak] = np.fmin(lower[weak], _score_limit(aucs[weak], *scoring))
        upper[weak] = np.fmax(upper[weak], 1 - _score_limit(1 - aucs[weak], *scoring))
    return (lower, upper) if np.ndim(auc) else (float(lower[0]), float(upper[0]))


def expected_auc_interval(
    auc: float, se: float, n_events: float, n_non_events: float, *, level: float
) -> tuple[float, float]:
    """For an ``se`` that follows from the counts, whose logit would reach too far near 0 or 1."""
    is_near_an_end = wald.quantile(level) * se >= min(auc, 1 - auc)
    return auc_interval(auc, 0 if is_near_an_end else se, n_events, n_non_events, level=level)


def _score_limit(aucs: np.ndarray, quantile: float, n_events: float, n_others: float) -> np.ndarray:
    """The lowest true AUC within ``quantile`` of its own standard errors of the estimate."""
    mean_count = (n_events + n_others) / 2
    reach = quantile * mean_count / np.sqrt(n_events * n_others)
    low, high = np.zeros_like(aucs), aucs
    for _ in range(50):
        middle = (low + high) / 2
        too_low = aucs - middle > reach * hanley_mcneil_se(middle, mean_count, mean_count)
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    return low


def roc_points(y: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The false positive rate and sensitivity at every cutoff, from (0, 0) to (1, 1)."""
    _, false, true = _positives_by_cutoff(y, score)
    return np.append(0, false / false[-1]), np.append(0, true / true[-1])


def has_both_classes(y: np.ndarray) -> bool:
    return 0 < int(np.count_nonzero(y == 1)) < len(y)


def _positives_by_cutoff(
    y: np.ndarray, score: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Distinct scores from the highest, with the false and true positives at each."""
    if not has_both_classes(y):
        raise FitError("An ROC curve needs both events and non-events, and these rows have one.")
    order = np.argsort(score)[::-1]
    ordered = score[order]
    ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True))
    true = (y[order] == 1).cumsum()[ends]
    return ordered[ends], ends + 1 - true, true
