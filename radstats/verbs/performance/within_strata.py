"""The AUC among pairs of rows from the same stratum, which owes nothing to the strata."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from radstats.outcomes.findings import TidyRow
from radstats.outcomes.metric import Key, Limits, Scored, Values
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.metrics import AUC
from radstats.outcomes.prediction import Prediction
from radstats.resampling.estimand import Estimand
from radstats.stats.clusters import has_repeats
from radstats.stats.ranking import (
    auc_interval,
    class_counts,
    effective_counts,
    hanley_mcneil_se,
    placements,
)
from radstats.stats.wald import influence_se

Strata = Mapping[str, np.ndarray]

WITHIN = "auc_within_strata"
_AUC = Key(AUC.name)


def within_auc(
    y: np.ndarray,
    score: np.ndarray,
    strata: Sequence[np.ndarray],
    clusters: np.ndarray | None,
    level: float,
) -> dict[str, float]:
    """The estimate and its limits for fixed scores, from each row's influence on the ratio."""
    wins, partners = np.zeros(len(y)), np.zeros(len(y))
    for rows in strata:
        events, others = class_counts(y[rows])
        if events and others:
            partners[rows] = np.where(y[rows] == 1, others, events)
            wins[rows] = placements(y[rows], score[rows, None])[:, 0] * partners[rows]
    if not partners.any():
        return dict.fromkeys(("estimate", "se", "lower", "upper"), np.nan)
    # Each pair has been counted from both of its rows.
    estimate = float(wins.sum() / partners.sum())
    paired = partners > 0
    patients = None if clusters is None else clusters[paired]
    counts = effective_counts(y[paired], patients)
    if min(class_counts(y[paired], patients)) < 2:
        return {"estimate": estimate} | dict.fromkeys(("se", "lower", "upper"), np.nan)
    influence = (wins - estimate * partners)[paired] / (partners.sum() / 2)
    se = float(influence_se(influence, patients))
    lower, upper = auc_interval(estimate, se, *counts, level=level, clustered=has_repeats(patients))
    return {"estimate": estimate, "se": se, "lower": lower, "upper": upper}


def with_within(rows: Sequence[TidyRow], within: Sequence[TidyRow]) -> list[TidyRow]:
    """Set the AUC within strata after the pooled one, which opens ``rows``."""
    return [*rows[:1], *(row | {"statistic": WITHIN} for row in within), *rows[1:]]


@dataclass(frozen=True, eq=False)
class WithinStrata(Estimand):
    """Scores resamples by the strata's AUCs, weighted by their numbers of pairs."""

    strata: tuple[np.ndarray, ...] = ()

    @classmethod
    def of(cls, estimand: Estimand, strata: Sequence[np.ndarray]) -> "WithinStrata":
        sizes = (class_counts(estimand.outcome.events[rows & estimand.included]) for rows in strata)
        with_both = np.array(list(filter(all, sizes)))

        def narrowest(at: Scored, estimate: float, level: float) -> Limits:
            events, others = with_both.T
            weights = events * others / (events @ others)
            se = np.linalg.norm(weights * hanley_mcneil_se(estimate, events, others))
            return auc_interval(estimate, se, events.sum(), others.sum(), level=level)

        metrics = estimand.metrics.only([replace(AUC, narrowest=narrowest)])
        return cls(metrics, estimand.outcome, estimand.included, strata=tuple(strata))

    def ranked_together(self) -> list[np.ndarray]:
        return [stratum & self.included for stratum in self.strata]

    def values(
        self, of: Prediction, rows: np.ndarray | None = None, metrics: MetricSet | None = None
    ) -> Values:
        if metrics and not metrics.metrics:
            return {}
        rows, wins, pairs = self.rows(rows), 0.0, 0.0
        for stratum in self.strata:
            own = rows[stratum[rows]]
            if n_pairs := np.prod(class_counts(self.outcome.events[own])):
                wins += n_pairs * super().values(of, own)[_AUC]
                pairs += n_pairs
        return {_AUC: wins / pairs if pairs else np.nan}
