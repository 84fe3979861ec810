"""Wilson's interval for a proportion, allowing for several rows per patient."""

from typing import NamedTuple

import numpy as np

from radstats.stats.clusters import cluster_sums, has_repeats
from radstats.stats.wald import degrees_of_freedom, quantile


class Proportion(NamedTuple):
    """A share with its interval. Its ``_asdict()`` fills a row of a tidy frame."""

    estimate: float
    se: float
    lower: float
    upper: float
    numerator: int
    denominator: int


def wilson_interval(
    share: float, size: float, *, level: float = 0.95, df: float = np.inf
) -> tuple[float, float]:
    """The score interval of Wilson (1927). ``size`` may be an effective sample size."""
    pull = quantile(level, df) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return float(centre - half) if share > 0 else 0.0, float(centre + half) if share < 1 else 1.0


def effective_size(values: np.ndarray, clusters: np.ndarray | None) -> float:
    """The number of independent rows that would estimate the mean of ``values`` as precisely.

    The design effect is the larger of two, and at least 1. That from the clusters' totals (Rao and
    Scott 1992) assumes nothing, but is far too small when a few large clusters happen to agree.
    That from the intraclass correlation learns from the small clusters too. When all rows agree
    their correlation cannot be estimated, so the rows of a cluster count as copies.
    """
    n = len(values)
    if clusters is None or not has_repeats(clusters):
        return n
    sizes, totals = cluster_sums(np.column_stack([np.ones(n), values - values.mean()]), clusters).T
    usual_size, k = sizes @ sizes / n, len(sizes)
    if values.min() == values.max() or k == 1:
        return float(n / usual_size)
    # A large cluster pulls the mean toward itself, which shrinks its own total.
    by_totals = (totals**2 / (1 - sizes / n)).sum() / (n * values.var(ddof=1))
    explained = (totals**2 / sizes).sum()
    between, within = explained / (k - 1), (n * values.var() - explained) / (n - k)
    correlation = (between - within) / (between + ((n - usual_size) / (k - 1) - 1) * within)
    return float(n / max(by_totals, 1 + (usual_size - 1) * correlation, 1))


def size_df(clusters: np.ndarray | None) -> float:
    """An effective size is itself estimated from the clusters, so they set degrees of freedom."""
    return degrees_of_freedom(clusters) if has_repeats(clusters) else np.inf


def proportion(
    hits: np.ndarray, clusters: np.ndarray | None = None, *, level: float = 0.95
) -> Proportion:
    """The share of true (or 1.0) values, with Wilson's interval. Missing if there are no rows."""
    if not len(hits):
        return Proportion(np.nan, np.nan, np.nan, np.nan, 0, 0)
    share, size = float(hits.mean()), effective_size(hits, clusters)
    lower, upper = wilson_interval(share, size, level=level, df=size_df(clusters))
    se = float(np.sqrt(share * (1 - share) / size))
    return Proportion(share, se, lower, upper, int(hits.sum()), len(hits))
