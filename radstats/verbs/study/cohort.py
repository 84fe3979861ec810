"""What a study found in one of its cohorts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from radstats.notes import LABELLED, QUESTION, Note, Sentence
from radstats.verbs.compare.result import TIED, Comparison, about, calibration_concerns
from radstats.verbs.evaluate.result import Evaluation
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.rows import performance_concerns

DEVELOPMENT = "Development"
LONE_EXTERNAL = "External"
_COMMON_NAMES = (DEVELOPMENT, LONE_EXTERNAL, "Validation", "Test")

_NAMED = Sentence("cohort_named", "the {name} cohort")
_AS_NAMED = Sentence("cohort_as_named", "{name}")
_SIZE = Sentence("cohort_size", "{size}, with {outcomes:and}")
_EVENTS = Sentence("cohort_events", "{n} {n:event|events}")
_COMPETING = Sentence("cohort_competing", "{n} competing {n:event|events}")


def the_cohort(name: str) -> Note:
    """A cohort in running text."""
    if "cohort" in name.lower().split():
        return _AS_NAMED(name=name)
    return _NAMED(name=name.lower() if name in _COMMON_NAMES else name)


@dataclass(frozen=True, eq=False)
class Cohort:
    """An external cohort has an evaluation of each fit, and says how any was adapted to it."""

    comparison: Comparison
    evaluations: Mapping[str, Evaluation]
    adapting: tuple[str, ...] = ()
    scrutiny: Mapping[str, Breakdown] = field(default_factory=dict)

    def outcomes(self) -> list[Note]:
        """The count of events, and of any competing ones; or that of each class."""
        counts = self.comparison.counts
        values = getattr(counts.event, "values", {})
        if "counts" in values:
            return list(values["counts"])
        competing = [_COMPETING(n=values["n"])] if "n" in values else []
        return [_EVENTS(n=counts.events), *competing]

    def size(self) -> Note:
        return _SIZE(size=self.comparison.counts._size(), outcomes=self.outcomes())

    def notes(self) -> list[str]:
        """But for the comparison's first, the counts, which head the rows of a study's table."""
        found = [LABELLED(label=n, text=t) for n, own in self.scrutiny.items() for t in own.notes]
        return list(dict.fromkeys([*self.comparison.notes[1:], *self.adapting, *found]))

    def scrutiny_methods(self) -> list[str]:
        return [each for own in self.scrutiny.values() for each in own.methods]

    def rows(self) -> pd.DataFrame:
        """A difference goes by its model's name, since the other is always the reference."""
        rows = self.comparison.estimates
        if "first" in rows:
            rows = rows.assign(model=rows["first"].fillna(rows["model"]))
        further = [
            own.estimates[~own.estimates["statistic"].isin(rows["statistic"])].assign(model=name)
            for name, own in self.evaluations.items()
        ]
        further += [
            pd.DataFrame(own.rows).assign(model=name)
            for name, own in self.scrutiny.items()
            if name not in self.evaluations
        ]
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
        by_model = {
            name: dict.fromkeys(own.overall.concerns, "performance")
            | dict.fromkeys(own.case_mix.concerns(), "case_mix")
            for name, own in self.evaluations.items()
        }
        for name, raised in by_model.items():
            for concern, table in raised.items():
                # What holds for every model is about the cohort.
                if all(concern in others for others in by_model.values()):
                    yield concern, table
                else:
                    yield named_concern(name, concern), table


def named_concern(name: str, concern: str) -> Note:
    """A question whose finding, or a remark that, opens with whom it is about."""
    for asked in QUESTION.among([concern]):
        return about(name, asked)
    return LABELLED(label=name, text=concern)
