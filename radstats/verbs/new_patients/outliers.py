"""Notice when a few outlying rows drive a frozen fit's calibration or discrimination."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from radstats.models.training_data.extrapolation import Extrapolation
from radstats.notes import Note, Sentence, ask, levels
from radstats.outcomes.metric import Key, Target
from radstats.outcomes.validation_set import ModelOutput, ValidationSet
from radstats.result import tidy_frame
from radstats.tables.styles import Written
from radstats.verbs.performance.rows import by_key, cell_of, label_of, performance_concerns

# A few rows are three, or one in fifty; and the rest must be enough to show what is usual.
_FEW_ROWS, _FEW_SHARE, _LEAST_ROWS = 3, 0.02, 30
# A score is far out at this many times the distance from the median of the farthest other.
_FAR = 3.0

_DRIVEN = Sentence(
    "outliers_drive",
    "{n} outlying {n:#row|#rows} ({rows}) {n:drives|drive} the result. {changes:* } The estimates "
    "keep every {#row}.",
)
_CHANGE = Sentence("outliers_change", "{label} is {kept}, but {without} without {n:it|them}.")
_WITHOUT = Sentence("outliers_without", "Without the outlying {n:#row|#rows}: {finding}")
_RECORDED_RIGHTLY = Sentence("outliers_question", "Are the values of these {#rows} right?")()


@dataclass(frozen=True)
class Outliers:
    """The ``finding`` that a few rows drive estimates.

    Of those estimates, the faults that are ``explained`` go once the rows do, and those
    ``remaining`` stay.
    """

    finding: Note | None = None
    explained: frozenset[Key] = frozenset()
    remaining: Mapping[Key, Note] = field(default_factory=dict)

    @classmethod
    def of(
        cls, outside: Extrapolation, labels: pd.Index, cohort: ValidationSet, scored: ModelOutput
    ) -> "Outliers":
        """Rows are suspected by their inputs and scores, never by their outcomes.

        They drive an estimate if leaving them out moves it by about a standard error or more.
        """
        suspects = _suspects(outside, cohort, scored)
        if not suspects.any():
            return cls()
        judged = (m for m in cohort.metrics.metrics if m.ideal is not None or m.chance is not None)
        cohort = replace(cohort, metrics=cohort.metrics.only(judged))
        whole, rest = (
            tidy_frame(cohort.within(kept).performance({"": scored.take(kept)}).rows)
            for kept in (np.ones_like(suspects), ~suspects)
        )
        before, n, changes = by_key(whole), int(suspects.sum()), {}
        for key, (without,) in by_key(rest).items():
            for kept in before.get(key, ()):
                if abs(kept.estimate - without.estimate) > (without.upper - without.lower) / 4:
                    changes[key] = _CHANGE(
                        label=label_of(key),
                        kept=Written.of(cell_of(kept)),
                        without=Written.of(cell_of(without)),
                        n=n,
                    )
        if not changes:
            return cls()
        finding = _DRIVEN(n=n, rows=levels(labels[suspects]), changes=changes.values())
        remaining = {
            key: ask(_WITHOUT(n=n, finding=concern.values["finding"]), concern.values["question"])
            for key, concern in performance_concerns(rest).items()
            if key in changes
        }
        return cls(finding, frozenset(changes.keys() - remaining.keys()), remaining)

    def notes(self) -> list[Note]:
        return [self.finding] if self.finding else []

    def concerns(self) -> list[Note]:
        return [ask(finding, _RECORDED_RIGHTLY) for finding in self.notes()]

    def unexplained(self, estimates: pd.DataFrame) -> list[Note]:
        """The questions about a model's performance that these rows do not answer."""
        # A wild row widens an interval, and so can hide a fault that the others show.
        asked = by_key(estimates)
        concerns = {key: concern for key, concern in self.remaining.items() if key in asked}
        concerns |= performance_concerns(estimates)
        return [concern for key, concern in concerns.items() if key not in self.explained]


def _suspects(outside: Extrapolation, cohort: ValidationSet, scored: ModelOutput) -> np.ndarray:
    """A mask of the rows with a wild value or a far score, if they are few."""
    n_rows = len(scored.prediction.score)
    suspects, most = np.zeros(n_rows, dtype=bool), max(_FEW_ROWS, int(_FEW_SHARE * n_rows))
    if n_rows < _LEAST_ROWS:
        return suspects
    at = cohort.metrics.scored(cohort.outcome, scored.prediction, Target())
    is_risk = np.array_equal(at.score, at.risk)
    suspects[_far_out(at.log_odds if is_risk else at.score, most)] = True
    with_wild = suspects.copy()
    for positions in outside.wild.values():
        with_wild[positions] = True
    return with_wild if with_wild.sum() <= most else suspects


def _far_out(values: np.ndarray, most: int) -> np.ndarray:
    """The positions of up to ``most`` values that a wide gap parts from all the others."""
    distances = np.abs(values - np.median(values))
    order = np.argsort(-distances, kind="stable")[: most + 1]
    outer, inner = distances[order[:-1]], distances[order[1:]]
    gaps = np.flatnonzero((outer > _FAR * inner) & (inner > 0))
    return order[: gaps[-1] + 1 if len(gaps) else 0]
