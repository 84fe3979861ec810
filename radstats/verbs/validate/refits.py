"""Every fit that ``validate`` made, and the tidy rows that follow from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from radstats.outcomes.findings import TidyRow
from radstats.outcomes.metric import Key
from radstats.resampling.bootstrap import harrell, plus_632
from radstats.resampling.cross_validation import cross_validated, estimates
from radstats.resampling.estimand import Corrected, Estimand
from radstats.resampling.plans import FoldPlan
from radstats.resampling.replay import BOOTSTRAPS, FOLDS, Refit, Refits
from radstats.verbs.performance.within_strata import Strata, WithinStrata, with_within


@dataclass(frozen=True, eq=False)
class Runs:
    """The apparent fit, and the refits of whichever kinds of resample were asked for."""

    apparent: Refit
    clusters: np.ndarray
    level: float
    plan: FoldPlan | None = None
    folds: Refits | None = None
    bootstraps: Refits | None = None

    def notes(self) -> list[str]:
        return [
            *(self.folds.notes(FOLDS) if self.folds else []),
            *(self.bootstraps.notes(BOOTSTRAPS) if self.bootstraps else []),
        ]

    def rows(self, estimand: Estimand, methods: Sequence[str]) -> Iterator[dict[str, Any]]:
        apparent = estimand.of_refit(self.apparent)
        held_out = self.folds or self.bootstraps
        assert held_out is not None
        for method in methods:
            corrected = estimand.bounded(
                self._corrected(estimand, method), held_out.done, self.level
            )
            for key, value in apparent.items():
                row = key.row() | corrected.get(key, Corrected())._asdict()
                row |= {"method": method, "apparent": value, "optimism": value - row["estimate"]}
                row |= estimand.counts(key)
                if estimand.without is not None:
                    row |= {"statistic": f"{key.statistic}_without", "term": estimand.without}
                yield row

    def with_strata(
        self, estimand: Estimand, methods: Sequence[str], strata: Strata
    ) -> list[TidyRow]:
        """The rows, with the AUC within strata if the model has any."""
        within = self.rows(WithinStrata.of(estimand, [*strata.values()]), methods) if strata else ()
        return with_within(list(self.rows(estimand, methods)), list(within))

    def among(
        self, estimand: Estimand, mask: np.ndarray, methods: Sequence[str], strata: Strata
    ) -> list[TidyRow]:
        """The rows of a subgroup, with its size."""
        counts = {"n": mask.sum(), "events": estimand.outcome.events[mask].sum()}
        rows = self.with_strata(replace(estimand, included=mask), methods, strata)
        return [row | counts for row in rows]

    def _corrected(self, estimand: Estimand, method: str) -> dict[Key, Corrected]:
        if method == "cv":
            assert self.folds is not None
            assert self.plan is not None
            found = cross_validated(
                estimand, self.clusters, self.folds, self.plan.n_folds, self.apparent
            )
            return estimates(found, self.level)
        assert self.bootstraps is not None
        correct = harrell if method == "harrell" else plus_632
        return correct(estimand, self.bootstraps.done, self.apparent, self.level)
