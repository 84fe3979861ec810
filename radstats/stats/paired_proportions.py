"""The difference between two proportions on the same rows, with McNemar's test.

Each interval inverts its test, so it leaves out zero just when the test rejects.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from scipy import optimize, special

from radstats.stats import wald
from radstats.stats.proportions import effective_size, size_df


def paired_difference(
    gains: np.ndarray, clusters: np.ndarray | None, method: str, level: float
) -> dict[str, Any]:
    """``gains`` is 1 where only the first is right, and -1 where only the second is.

    The "exact" ``method`` is for independent rows.
    """
    n, first, second = len(gains), int((gains > 0).sum()), int((gains < 0).sum())
    row = {"only_first": first, "only_second": second, "p_value": np.nan}
    if not n:
        return row
    row |= {"estimate": gains.mean(), "se": wald.mean_se(gains, clusters)}
    tail: Callable[[int, int, float], float]
    if method == "exact":
        tail = partial(_melded_tail, n)
    else:
        df = size_df(clusters)
        if df < 1:
            return row
        tail = partial(_score_tail, n, effective_size(gains, clusters), df)

    def lower_limit(ahead: int, behind: int) -> float:
        if behind == n:
            return -1.0
        span = -1 + 1e-12, (ahead - behind) / n
        return optimize.brentq(lambda at: tail(ahead, behind, at) - (1 - level) / 2, *span)

    p_value = 1.0
    if first != second:
        p_value = min(1.0, 2 * tail(max(first, second), min(first, second), 0.0))
    limits = {"lower": lower_limit(first, second), "upper": -lower_limit(second, first)}
    return row | limits | {"p_value": p_value}


def _score_tail(
    n: int, size: float, df: float, ahead: int, behind: int, difference: float
) -> float:
    """The one-sided p-value of Tango's (1998) score test, as if from ``size`` independent rows.

    At a ``difference`` of zero it is McNemar's.
    """
    gap = (ahead - behind) / n - difference
    if gap == 0:
        return 0.5
    # The likeliest share of rows that are behind, given the difference, solves a quadratic.
    slope = (ahead + behind) / n - difference * (2 - (ahead - behind) / n)
    discriminant = slope**2 + 8 * behind / n * difference * (1 - difference)
    likeliest = (slope + np.sqrt(max(discriminant, 0))) / 4
    variance = max(2 * likeliest + difference * (1 - difference), np.finfo(float).tiny)
    return float(special.stdtr(df, -gap * np.sqrt(size) / np.sqrt(variance)))


def _melded_tail(n: int, ahead: int, behind: int, difference: float) -> float:
    """The one-sided p-value of Fay and Lumbard (2021). At zero it is the exact McNemar test's.

    The difference is the share of discordant rows, times twice the share of those that are
    ahead less one. Each share follows the beta distribution of its exact limit.
    """
    places, weights = _quadrature()
    discordant = ahead + behind
    # A lower limit takes the fewest discordant rows above zero, and the most below it.
    count = discordant if difference > 0 else discordant + 1
    if not ahead:
        if difference >= 0 or count > n:
            return 1.0
        return float(special.betaincc(count, n + 1 - count, -difference))
    shares = special.betaincinv(count, n + 1 - count, places) if count <= n else 1.0
    of_ahead = np.clip((1 + difference / shares) / 2, 0, 1)
    return float((weights * special.betainc(ahead, behind + 1, of_ahead)).sum())


@cache
def _quadrature() -> tuple[np.ndarray, np.ndarray]:
    places, weights = special.roots_legendre(200)
    return (places + 1) / 2, weights / 2
