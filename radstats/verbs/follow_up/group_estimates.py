"""The numbers beside Kaplan–Meier curves: medians, risks, hazard ratios and the test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from radstats.data.competing import Competing
from radstats.data.outcome import Survival
from radstats.inference import group_tests
from radstats.outcomes.survival.kind import SurvivalKind
from radstats.stats import wald
from radstats.stats.clusters import has_repeats
from radstats.stats.regression.cox import RiskSets, fit_cox
from radstats.stats.regression.cox_tests import CoxRegression, proportional_hazards
from radstats.stats.regression.fine_gray import FineGrayRegression, SubdistributionSets
from radstats.stats.survival.aalen_johansen import Incidence
from radstats.stats.survival.accuracy import observed_risk
from radstats.verbs.follow_up.share_interval import share_row

Rows = list[dict[str, Any]]

# In cross-validation each pair of patients counts twice, as either helps to group the other. That
# can double the variance of a contrast, and about half of one group's variance is such a contrast.
CONTRAST_INFLATION, GROUP_INFLATION = 2.0, 1.5


def widened(level: float, inflation: float) -> float:
    """The level whose ordinary interval is that of a variance so many times greater."""
    return float(2 * special.ndtr(wald.quantile(level) * np.sqrt(inflation)) - 1)


def ratio_name(outcome: Survival) -> str:
    return "subdistribution_hazard_ratio" if isinstance(outcome, Competing) else "hazard_ratio"


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Some rows' outcomes, and their patients."""

    outcome: Survival
    clusters: np.ndarray

    def take(self, rows: np.ndarray) -> "FollowUp":
        return FollowUp(self.outcome.take(rows), self.clusters[rows])

    def summary(self, times: Sequence[float], level: float) -> Rows:
        """Counts, the median, and the risk and the survival at each time."""
        rows: Rows = [
            {"statistic": "rows", "estimate": len(self.clusters)},
            {"statistic": "events", "estimate": self.outcome.events.sum()},
        ]
        risks = [{"time": time} | self._risk(time, level) for time in times]
        rows += [risk | {"statistic": "observed_risk"} for risk in risks]
        if isinstance(self.outcome, Competing):
            return rows
        for risk in risks:
            sides = {"estimate": "estimate", "lower": "upper", "upper": "lower"}
            flipped = {name: 1 - risk.get(other, np.nan) for name, other in sides.items()}
            rows.append(risk | flipped | {"statistic": "survival"})
        return [*rows, {"statistic": "median_survival"} | self._median(level)]

    def median_follow_up(self, level: float) -> dict[str, Any]:
        """By the reverse Kaplan–Meier curve, in which censoring is the event."""
        reverse = Survival(1.0 * (self.outcome.status == 0), self.outcome.time)
        return {"statistic": "median_follow_up"} | FollowUp(reverse, self.clusters)._median(level)

    def test(self, kind: SurvivalKind, codes: np.ndarray) -> float:
        if not (np.ptp(codes) and self.outcome.events.any()):
            return np.nan
        p_value, scores = kind.compare_groups(self.outcome, codes)
        return float(group_tests.allow_for_clusters(p_value, scores, self.clusters))

    def regression(self, codes: np.ndarray, names: Sequence[str]) -> CoxRegression | None:
        """Of each group against the first that has rows: Cox's, or Fine and Gray's."""
        outcome = self.outcome
        if not (np.ptp(codes) and outcome.events.any()):
            return None
        x, terms = group_tests.indicators(codes), tuple(names[k] for k in np.unique(codes)[1:])
        if isinstance(outcome, Competing):
            sets = SubdistributionSets(outcome.time, outcome.events, outcome.competing)
            return FineGrayRegression(terms, self.clusters, fit_cox(x, sets))
        fit = fit_cox(x, RiskSets(outcome.time, outcome.events, np.zeros_like(codes)))
        return CoxRegression(terms, self.clusters if has_repeats(self.clusters) else None, fit)

    def ratios(self, regression: CoxRegression, level: float) -> Rows:
        found = regression.rows(level)
        with np.errstate(over="ignore"):
            ratios = np.exp(found[["estimate", "lower", "upper"]]).where(found["se"].notna())
        return ratios.assign(statistic=ratio_name(self.outcome), group=found["term"]).to_dict(
            "records"
        )

    def proportionality(self, regression: CoxRegression) -> float:
        """The p-value for the ratios being constant over time, where that can be tested."""
        if isinstance(self.outcome, Competing) or regression.by_firth:
            return np.nan
        columns = list(range(len(regression.terms)))
        return proportional_hazards(regression.fit, columns, regression.clusters)["p_value"]

    def _risk(self, time: float, level: float) -> dict[str, float]:
        if not len(self.clusters):
            return {}
        at = self.outcome.at(time)
        return share_row(observed_risk(at), self.clusters, at.weights > 0, level)

    def _median(self, level: float) -> dict[str, float]:
        if not self.outcome.events.any():
            return {}
        curve, reach = Incidence.of(self.outcome.time, self.outcome.events), wald.quantile(level)
        if has_repeats(self.clusters):
            # The curve's variance is raised by its design effect at the time nearest the median.
            nearest = curve.table.times[np.abs(curve.risk - 0.5).argmin()]
            influence = observed_risk(self.outcome.at(nearest)).influence
            by_patient, by_row = (wald.influence_se(influence, c) for c in (self.clusters, None))
            effect = max(by_patient / by_row, 1) if by_row > 0 else 1
            reach = wald.quantile(level, wald.degrees_of_freedom(self.clusters)) * effect
        return dict(zip(("estimate", "lower", "upper"), curve.median(reach), strict=True))
