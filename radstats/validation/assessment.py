"""Everything that is measured of fixed predictions, for one model or several."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from radstats.data.outcome import Binary, Outcome
from radstats.errors import OptionError, check_fraction
from radstats.inference.binary_rows import check_prevalence, risk_thresholds
from radstats.inference.metrics import FrozenCutoff, Prediction
from radstats.inference.outcome_kinds import metrics_for
from radstats.validation.assessor import Assessor, Calls, Findings
from radstats.validation.binary_assessor import BinaryAssessor
from radstats.validation.survival_assessor import SurvivalAssessor


@dataclass(frozen=True)
class Questions:
    """A caller's options, as given."""

    level: float
    times: float | Sequence[float] | None = None
    thresholds: float | Sequence[float] = ()
    prevalence: float | None = None

    def assessor(
        self, outcome: Outcome, clusters: np.ndarray | None, cutoffs: Iterable[FrozenCutoff]
    ) -> Assessor:
        """Check the options against the outcome, and pick the statistics of its kind."""
        check_fraction("level", self.level)
        check_prevalence(self.prevalence)
        if not isinstance(outcome, Binary) and self.prevalence is not None:
            raise OptionError("prevalence= needs a binary outcome, and this one is a time.")
        kind: type[Assessor] = BinaryAssessor if isinstance(outcome, Binary) else SurvivalAssessor
        return kind(
            outcome=outcome,
            clusters=clusters,
            level=self.level,
            times=metrics_for(outcome, self.times, tuple(cutoffs)).times,
            thresholds=tuple(risk_thresholds(self.thresholds)),
            prevalence=self.prevalence,
        )


@dataclass(frozen=True, eq=False)
class Scored:
    """A model's predictions and the cutoffs behind their ``positive`` columns."""

    prediction: Prediction
    cutoffs: tuple[FrozenCutoff, ...]

    def take(self, rows: np.ndarray) -> "Scored":
        return Scored(self.prediction.take(rows), self.cutoffs)


def assess(assessor: Assessor, entries: Mapping[str, Scored | np.ndarray]) -> Findings:
    """A plain array is only a ranking, so it takes part in nothing else."""
    models = {name: entry for name, entry in entries.items() if isinstance(entry, Scored)}
    scores = {
        name: entry.prediction.score if isinstance(entry, Scored) else entry
        for name, entry in entries.items()
    }
    return Findings.joined(
        [
            assessor.ranking(scores),
            assessor.risks({name: model.prediction for name, model in models.items()}),
            *map(assessor.classification, _matched_cutoffs(models)),
        ]
    )


def _matched_cutoffs(models: Mapping[str, Scored]) -> list[Calls]:
    """Lone cutoffs meet whatever each was chosen for. Among several, like meets like."""
    several = any(len(model.cutoffs) > 1 for model in models.values())
    matched: dict[tuple[float | None, str | None], dict[str, np.ndarray]] = defaultdict(dict)
    for name, model in models.items():
        for cutoff, positive in zip(model.cutoffs, model.prediction.positive.T, strict=True):
            matched[cutoff.time, cutoff.label if several else None][name] = positive
    return [Calls(positive, *key) for key, positive in matched.items()]
