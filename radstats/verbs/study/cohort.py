"""What a study found in one of its cohorts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from radstats.notes import LABELLED, QUESTION
from radstats.verbs.compare.result import TIED, Comparison, about, calibration_concerns
from radstats.verbs.evaluate.result import Evaluation
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.rows import performance_concerns

DEVELOPMENT = "Development"


@dataclass(frozen=True, eq=False)
class Cohort:
    """An external cohort has an evaluation of each fit, and says how any was adapted to it."""

    comparison: Comparison
    evaluations: Mapping[str, Evaluation]
    adapting: tuple[str, ...] = ()
    scrutiny: Mapping[str, Breakdown] = field(default_factory=dict)

    def notes(self) -> list[str]:
        found = [LABELLED(label=n, text=t) for n, own in self.scrutiny.items() for t in own.notes]
        return list(dict.fromkeys([*self.comparison.notes, *self.adapting, *found]))

    def rows(self) -> pd.DataFrame:
        """A difference goes by its model's name, since the other is always the reference."""
        rows = self.comparison.estimates
        if "first" in rows:
            rows = rows.assign(model=rows["first"].fillna(rows["model"]))
        further = [
            own.estimates[~own.estimates["statistic"].isin(rows["statistic"])].assign(model=name)
            for name, own in self.evaluations.items()
        ]
        if not self.evaluations:
            further += [pd.DataFrame(own.rows).assign(model=n) for n, own in self.scrutiny.items()]
        return pd.concat([rows, *(each.dropna(axis=1, how="all") for each in further)])

    def concerns(self) -> Iterator[tuple[str, str]]:
        """Each with the study's table that shows it."""
        comparison = self.comparison
        for concern in comparison.concerns():
            yield concern, "differences" if TIED.within([concern]) else "performance"
        yield from ((concern, "measures") for concern in calibration_concerns(comparison))
        primary = comparison.estimates[comparison.estimates["statistic"] == comparison.primary]
        for name, rows in primary.groupby("model", sort=False):
            for concern in performance_concerns(rows).values():
                yield about(str(name), concern), "performance"
        for name, own in self.scrutiny.items():
            yield from ((about(name, each), "performance") for each in QUESTION.among(own.concerns))
        for evaluation in self.evaluations.values():
            yield from ((concern, "performance") for concern in evaluation.overall.concerns)
            yield from ((concern, "case_mix") for concern in evaluation.case_mix.concerns())
