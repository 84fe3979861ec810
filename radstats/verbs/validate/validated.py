"""What ``validate`` found, and the ways in which its tables, figures and text look it up."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from radstats.models.fit import Fit
from radstats.notes import Note, Sentence
from radstats.outcomes.metric import Key, Target
from radstats.outcomes.metric_set import MetricSet
from radstats.result import Estimate, Result
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.held_out_curves import (
    RowPredictions,
    at_target,
)
from radstats.verbs.performance.rows import by_key
from radstats.verbs.validate.stability import Instability

METHOD_LABELS = {"cv": "Cross-validation", "harrell": "Optimism bootstrap", "632+": ".632+"}
_BOOTSTRAP_REFITS = Sentence(
    "validation_bootstrap_refits", "{n} bootstrap refits of the whole model"
)
_FOLD_REFITS = Sentence("validation_fold_refits", "the refits of {plan}")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Validated(Result):
    fit: Fit
    metrics: MetricSet
    method_names: tuple[str, ...]
    fold_plan: Note | None
    n_bootstraps: int
    by: str | None
    level: float
    seed: int
    apparent_predictions: RowPredictions
    held_out_predictions: RowPredictions
    instability: Instability
    breakdown: Breakdown

    @property
    def rows_used(self) -> pd.Series:
        return self.fit.rows_used

    def get(self, statistic: str, **keys: object) -> Estimate:
        """As for any result. Without ``method=``, it is the first method that was asked for."""
        if self._rows_of(statistic)["method"].notna().any():
            keys = {"method": self.method_names[0], **keys}
        return super().get(statistic, **keys)

    def _drops_each(self) -> bool:
        return not self._rows_of(f"{self.metrics.kind.primary.name}_without").empty

    def _at_risk_time(self) -> str:
        times = self.metrics.risk_times
        return at_target(Target(times[-1])) if times else ""

    def _horizon_counts(self, **group: Any) -> dict[float, tuple[int, int]]:
        """The cases and controls at each horizon."""
        rows = [self.get(**m.row(), **group) for m in self._headlines() if m.time is not None]
        return {row.time: (int(row.cases), int(row.controls)) for row in rows}

    def _varied(self) -> str:
        if self.n_bootstraps:
            return _BOOTSTRAP_REFITS(n=self.n_bootstraps)
        return _FOLD_REFITS(plan=self.fold_plan)

    def _selects(self) -> bool:
        frequencies = self._rows_of("selection_frequency")["estimate"]
        block = self.fit._layout.block
        return len(frequencies) > 0 and (len(frequencies) < len(block) or frequencies.min() < 1)

    def _rows_of(self, statistic: str) -> pd.DataFrame:
        return self.estimates[self.estimates["statistic"] == statistic]

    def _keys(self) -> list[Key]:
        rows = self.estimates[self.estimates["method"].notna()]
        return list(by_key(rows[~rows["statistic"].str.endswith("_without")]))

    def _headlines(self) -> list[Key]:
        """The keys of the main table, the primary metric first."""
        further = {m.name for m in self.metrics.metrics if not m.headline and m.needs != "score"}
        return [key for key in self._keys() if key.statistic not in further]
