"""The cumulative incidence of an event that others may rule out, and Gray's test of it.

``events`` and ``competing`` are 1.0 where that event, or another, was seen at ``time``.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from radstats.stats.survival.kaplan_meier import RiskTable

_ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Incidence:
    """The estimate of Aalen and Johansen (1978), just after each of ``table.times``.

    ``table`` counts the events of every cause. With none competing, ``risk`` is 1 minus the
    Kaplan–Meier estimate, and ``variance`` is Greenwood's.
    """

    table: RiskTable
    risk: np.ndarray
    variance: np.ndarray

    @classmethod
    def of(
        cls, time: np.ndarray, events: np.ndarray, competing: np.ndarray | None = None
    ) -> "Incidence":
        table = RiskTable.of(time, events if competing is None else events + competing)
        n, own = table.at_risk, np.bincount(table.slot, weights=events)
        steps = _before(table.survival(), 1) * own / n
        risk = steps.cumsum()
        # The delta method. Each time adds a quadratic in the risk that accrues after it.
        square = table.events / n / np.maximum(n - table.events, 1)
        linear = -2 * steps / n
        constant = steps * _before(table.survival(), 1) * (n - own) / n**2
        variance = (
            risk**2 * square.cumsum()
            + risk * (linear - 2 * square * risk).cumsum()
            + (square * risk**2 - linear * risk + constant).cumsum()
        )
        return cls(table, risk, np.maximum(variance, 0))

    def survival(self, reach: float) -> np.ndarray:
        """Three rows: 1 − ``risk``, and its log-log limits at ``reach`` standard errors.

        The limits are missing where the curve is at 1 or 0.
        """
        survival = (1 - self.risk).round(14)
        inside = np.where((survival > 0) & (survival < 1), survival, np.nan)
        with np.errstate(over="ignore"):
            power = np.exp(reach * np.sqrt(self.variance) / (inside * -np.log(inside)))
        return np.array([survival, inside**power, inside ** (1 / power)])

    def median(self, reach: float) -> list[float]:
        """When each row of ``survival`` falls to a half (Brookmeyer and Crowley 1982), if ever.

        A curve that rests at a half gives the middle of that stretch.
        """
        times, medians = self.table.times, []
        for curve in self.survival(reach):
            reached, passed = times[curve <= 0.5 + _ROUNDING], times[curve < 0.5 - _ROUNDING]
            end = passed[0] if len(passed) else times[-1]
            medians.append(float(reached[0] + end) / 2 if len(reached) else np.nan)
        return medians


def gray_test(
    time: np.ndarray, events: np.ndarray, competing: np.ndarray, groups: np.ndarray
) -> float:
    """The p-value of Gray's (1988) test that the groups have one cumulative incidence."""
    slot, codes = (np.unique(each, return_inverse=True)[1] for each in (time, groups))

    def counted(weights: np.ndarray) -> np.ndarray:
        counts = np.zeros((slot.max() + 1, codes.max() + 1))
        np.add.at(counts, (slot, codes), weights)
        return counts

    # Arrays are times × groups.
    own, others = counted(events), counted(competing)
    at_risk = counted(np.ones(len(time)))[::-1].cumsum(axis=0)[::-1]
    free = np.cumprod(1 - _over(own + others, at_risk), axis=0)
    free_before = _before(free, 1)
    # The rows that would be under observation, had no event of any cause removed them.
    observable = _over(at_risk, free_before)
    without_event = observable * (1 - _before(_over(own, observable).cumsum(axis=0), 0))
    seen, everyone = own.sum(axis=1, keepdims=True), observable.sum(axis=1, keepdims=True)
    score = (own - seen * _over(without_event, without_event.sum(axis=1, keepdims=True))).sum(0)

    step = seen / everyone
    spared = 1 - step.cumsum(axis=0)
    hazard = _over(step, _before(spared, 1))
    covariance = np.zeros((len(score), len(score)))
    for r in range(len(score)):
        size, survival = observable[:, [r]], free[:, [r]]
        direct = observable * ((np.arange(len(score)) == r) - size / everyone)
        accrued = (direct * hazard).cumsum(axis=0)
        later = accrued[-1] - accrued
        by_own = direct + (1 - _over(spared, survival)) * later
        by_others = _over(spared, survival) * later
        own_ties = 1 - _over(seen - 1, everyone * free_before[:, [r]] - 1)
        other_ties = 1 - _over(others[:, [r]] - 1, at_risk[:, [r]] - 1)
        covariance += by_own.T @ (by_own * own_ties * _over(step, size))
        covariance += by_others.T @ (by_others * other_ties * _over(others[:, [r]], size**2))
    score, covariance = score[1:], covariance[1:, 1:]
    df = np.linalg.matrix_rank(covariance, tol=1e-10, hermitian=True) if len(score) else 0
    if not df:
        return np.nan
    return float(special.chdtrc(df, score @ np.linalg.pinv(covariance, 1e-10) @ score))


def _before(values: np.ndarray, start: float) -> np.ndarray:
    """A step function just before each of its times."""
    return np.concatenate([np.full_like(values[:1], start), values[:-1]])


def _over(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """0 where nobody is left to divide by."""
    return numerator / np.where(denominator > 0, denominator, np.inf)
