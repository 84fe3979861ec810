"""AUC(t), ROC points, cutoffs and the C index, from clean float arrays.

A higher score means an earlier event, and positive means score ≥ cutoff. A statistic that the
rows leave undefined is NaN. ``cases`` and ``controls`` are each row's weights, as in ``Horizon``.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from radstats.stats.round_off import latest_tie
from radstats.stats.splits import patient_codes
from radstats.stats.survival.censoring import Horizon
from radstats.stats.survival.kaplan_meier import RiskTable

# Sums of weights are rounded, so a rate this close to its target has reached it.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Linearised:
    """An estimate, and its derivative by the number of copies of each row."""

    value: float
    influence: np.ndarray

    @classmethod
    def undefined(cls, n: int) -> "Linearised":
        return cls(np.nan, np.full(n, np.nan))


@dataclass(frozen=True, eq=False)
class RocPoints:
    """Rates at each cutoff, from infinity (nobody positive) down to the lowest score."""

    cutoffs: np.ndarray
    sensitivity: np.ndarray
    specificity: np.ndarray

    def youden_cutoff(self) -> float:
        """The lowest of the scores with the greatest sensitivity + specificity."""
        index = self.sensitivity + self.specificity
        return float(self.cutoffs[index >= index.max() - _ROUNDING][-1])


def auc_at(time: np.ndarray, events: np.ndarray, score: np.ndarray, horizon: float) -> float:
    """The cumulative/dynamic AUC at one horizon, weighted for censoring."""
    at = Horizon.at(time, events, horizon)
    return weighted_auc(at.cases, at.controls, score)


def auc_matrix(
    time: np.ndarray,
    events: np.ndarray,
    features: np.ndarray,
    horizons: ArrayLike,
    competing: np.ndarray | float = 0.0,
) -> np.ndarray:
    """``auc_at`` for every column of a rows × features matrix, as features × horizons."""
    from radstats.stats.survival.kernels import concordant_mass

    ats = [Horizon.at(time, events, horizon, competing) for horizon in np.atleast_1d(horizons)]
    cases = np.column_stack([at.cases for at in ats])
    controls = np.column_stack([at.controls for at in ats])
    columns = np.ascontiguousarray(features.T, dtype=float)
    mass = concordant_mass(columns, np.argsort(columns, axis=1), cases, controls)
    mass[np.isnan(columns).any(axis=1)] = np.nan
    pairs = cases.sum(axis=0) * controls.sum(axis=0)
    return _without_rounding(mass / np.where(pairs > 0, pairs, np.nan))


def auc_matrix_with_errors(
    time: np.ndarray,
    events: np.ndarray,
    features: np.ndarray,
    ats: Sequence[Horizon],
    clusters: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """``linearised_auc`` for every column of complete features, and its SE by patient.

    Both are features × horizons. Here ``events`` are those of every cause.
    """
    from radstats.stats.survival.kernels import auc_squares

    sides = np.column_stack([at.cases for at in ats]), np.column_stack([at.controls for at in ats])
    table, (patients, n_patients) = RiskTable.of(time, events), patient_codes(clusters)
    follow_up = (
        np.column_stack([at.steps for at in ats]),
        table.slot,
        (events == 0).astype(np.int64),
        np.maximum(table.at_risk - table.events - table.censored, 1),
        table.censoring_hazard(),
    )
    columns = np.array(features.T, dtype=float, order="C")
    # A horizon without cases or without controls gets weights, and so results, that are missing.
    with np.errstate(invalid="ignore", divide="ignore"):
        weights = tuple(side / side.sum(axis=0) for side in sides)
        aucs, squares = auc_squares(columns, columns.argsort(axis=1), weights, follow_up, patients)
        return _without_rounding(aucs), np.sqrt(squares * n_patients / (n_patients - 1))


def weighted_auc(cases: np.ndarray, controls: np.ndarray, score: np.ndarray) -> float:
    """The weighted share of pairs in which the case outscores the control; ties count half."""
    from radstats.stats.survival.kernels import concordant_mass

    if not (pairs := float(cases.sum() * controls.sum())) > 0:
        return np.nan
    rows = np.array([score, cases, controls], dtype=float)
    order = rows[:1].argsort()
    if math.isnan(score[order[0, -1]]):
        return np.nan
    mass = concordant_mass(rows[:1], order, rows[1, :, None], rows[2, :, None])
    return _without_rounding(mass / pairs).item()


def linearised_auc(at: Horizon, score: np.ndarray) -> Linearised:
    """AUC(t) with its influence function (Blanche et al. 2013)."""
    auc = weighted_auc(at.cases, at.controls, score)
    if np.isnan(auc):
        return Linearised.undefined(len(score))
    rank = np.unique(score, return_inverse=True)[1]
    as_case = at.cases / at.cases.sum() * (_share_below(rank, at.controls) - auc)
    as_control = at.controls / at.controls.sum() * (1 - _share_below(rank, at.cases) - auc)
    return Linearised(auc, at.influence(as_case + as_control))


def roc_points(cases: np.ndarray, controls: np.ndarray, score: np.ndarray) -> RocPoints:
    """The ROC curve of weighted cases against weighted controls."""
    negated, rank = np.unique(-score, return_inverse=True)
    true, false = (np.r_[0, np.bincount(rank, weights=w).cumsum()] for w in (cases, controls))
    with np.errstate(invalid="ignore"):
        return RocPoints(np.r_[np.inf, -negated], true / true[-1], 1 - false / false[-1])


def c_index(
    time: np.ndarray,
    events: np.ndarray,
    score: np.ndarray,
    competing: np.ndarray | float = 0.0,
    strata: np.ndarray | None = None,
) -> float:
    """Harrell's C over the whole follow-up."""
    return linearised_c_index(
        time, events, score, method="harrell", until=np.inf, competing=competing, strata=strata
    ).value


def linearised_c_index(
    time: np.ndarray,
    events: np.ndarray,
    score: np.ndarray,
    *,
    method: str,
    until: float,
    competing: np.ndarray | float = 0.0,
    strata: np.ndarray | None = None,
) -> Linearised:
    """Harrell's or Uno's C over the events up to ``until``. Uno's influence counts the weights.

    An event is also paired with each ``competing`` one before it (Wolbers et al. 2009, 2014).
    With ``strata``, only rows of the same stratum are paired.
    """
    totals, slopes = np.zeros(2), np.zeros((2, len(time)))
    rivals = np.broadcast_to(competing, len(time))
    parts: list[np.ndarray | slice] = [slice(None)]
    if strata is not None and strata.any():
        parts = [strata == stratum for stratum in np.unique(strata)]
    for rows in parts:
        own, slopes[:, rows] = _pairs(
            time[rows], events[rows], score[rows], rivals[rows], method, until
        )
        totals += own
    concordant, pairs = totals
    if pairs == 0:
        return Linearised.undefined(len(time))
    value = float(_without_rounding(np.asarray(concordant / pairs)))
    return Linearised(value, (slopes[0] - value * slopes[1]) / pairs)


def _pairs(
    time: np.ndarray,
    events: np.ndarray,
    score: np.ndarray,
    competing: np.ndarray,
    method: str,
    until: float,
) -> tuple[np.ndarray, np.ndarray]:
    """The weight of the concordant pairs and of all pairs, and the derivative of each by row."""
    from radstats.stats.survival.kernels import earlier_mass

    table = RiskTable.of(time, events + competing)
    uncensored = table.uncensored()[table.slot] if method == "uno" else np.ones(len(time))
    counted = events * (time <= latest_tie(until)) * 1.0
    weights, cases, rivals = counted / uncensored**2, counted / uncensored, competing / uncensored
    # A row censored at an event's time outlived it; two events at one time have no order.
    stage = 2 * table.slot + (events == 0)
    rank = np.unique(score, return_inverse=True)[1]
    as_earlier = weights * np.array(earlier_mass(-stage, rank, np.ones(len(time))))
    discordant, earlier = earlier_mass(stage, rank, weights)
    as_case, as_rival = np.zeros((2, 2, len(time)))
    if rivals.any():
        as_case = cases * np.array(earlier_mass(stage, rank, rivals))
        cases_below, cases_after = earlier_mass(-stage, rank, cases)
        as_rival = rivals * np.array([cases_after - cases_below, cases_after])
    slopes = as_earlier + as_case + as_rival + np.array([earlier - discordant, earlier])
    if method == "uno":
        for slope, by_weight in zip(slopes, 2 * as_earlier + as_case + as_rival, strict=True):
            slope += table.censoring_influence(events + competing, by_weight, table.slot)
    return (as_earlier + as_case).sum(axis=1), slopes


def _share_below(rank: np.ndarray, weights: np.ndarray) -> np.ndarray:
    tied = np.bincount(rank, weights=weights)
    through = tied.cumsum()
    return ((through - tied / 2) / through[-1])[rank]


def _without_rounding(auc: np.ndarray) -> np.ndarray:
    """Make perfect, reversed and constant scores exactly 1, 0 and 0.5."""
    nearest = np.round(2 * auc) / 2
    return np.where(np.abs(auc - nearest) < _ROUNDING, nearest, auc)
