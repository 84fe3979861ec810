"""Train many candidates on the same rows, fitting the steps that they share once."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from radstats.data.outcome import Outcome
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.models.cutoffs import Cutoff
from radstats.models.procedure import Predictor, Procedure
from radstats.notes import Sentence
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.metric import Target
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.prediction import Prediction
from radstats.resampling.sharing import sharing

EVEN_ODDS = 0.5

_FAILED = Sentence("search_failed", "{name} could not be fitted. {reason}")


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedCandidates(Predictor):
    """Every candidate as trained, or why it could not be.

    Scores and calls have a column for each. A candidate that failed has missing scores.
    """

    names: tuple[str, ...]
    members: tuple[Predictor | str, ...]

    @property
    def selected(self) -> tuple[str, ...]:
        return ()

    @property
    def is_empty(self) -> bool:
        return False

    def needs(self) -> frozenset[str]:
        return frozenset().union(*(member.needs() for member in self._trained().values()))

    def score(self, sample: Sample) -> np.ndarray:
        scores = np.full((len(sample), len(self.members)), np.nan)
        for column, member in self._trained().items():
            scores[:, column] = member.score(sample)
        return scores

    def predict(self, sample: Sample, times: tuple[float, ...] = ()) -> Prediction:
        scores = self.score(sample.without_outcome())
        cutoffs = [
            member.cutoffs[0].value if not isinstance(member, str) and member.cutoffs else EVEN_ODDS
            for member in self.members
        ]
        n = len(sample)
        strata = np.zeros(scores.shape, dtype=int)
        for column, member in self._trained().items():
            strata[:, column] = member.stratum_codes(sample)
        return Prediction(scores, np.empty((n, 0)), scores >= cutoffs, np.ones(n, bool), strata)

    def adapt(self, sample: Sample) -> Self:
        members = tuple(m if isinstance(m, str) else m.adapt(sample) for m in self.members)
        same = all(new is old for new, old in zip(members, self.members, strict=True))
        return self if same else replace(self, members=members)

    def incidents(self) -> tuple[str, ...]:
        return tuple(
            _FAILED(name=name, reason=member)
            for name, member in zip(self.names, self.members, strict=True)
            if isinstance(member, str)
        )

    def _trained(self) -> dict[int, Predictor]:
        return {j: member for j, member in enumerate(self.members) if not isinstance(member, str)}


@dataclass(frozen=True, eq=False, kw_only=True)
class CandidateSet(Procedure):
    """All candidates under one seed, so that each comes out as it would alone."""

    names: tuple[str, ...]
    parts: tuple[Procedure, ...]

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> FittedCandidates:
        members: list[Predictor | str] = []
        with sharing():
            for part in self.parts:
                try:
                    members.append(part.train(sample, seed=seed, n_jobs=n_jobs))
                except FitError as error:
                    # A message that is a note is kept as one.
                    members.append(error.args[0])
        return FittedCandidates(names=self.names, members=tuple(members))

    def with_cutoffs(self, cutoffs: tuple[Cutoff, ...]) -> "CandidateSet":
        return replace(self, parts=tuple(replace(part, cutoffs=cutoffs) for part in self.parts))


def performances(statistic: str, outcome: Outcome, prediction: Prediction) -> np.ndarray:
    """The statistic of each candidate; missing if it failed, or if it is undefined."""
    scored = ~np.isnan(prediction.score).any(axis=0)
    scores, values = prediction.score[:, scored], np.full(len(scored), np.nan)
    if not len(scores):
        return values
    kind = kind_of(outcome)
    if statistic == kind.primary.name:
        values[scored] = kind.discrimination(outcome, scores)
        for j in np.flatnonzero(np.atleast_1d(prediction.strata.any(axis=0))):
            own = replace(
                Prediction.of_score(prediction.score[:, j]), strata=prediction.strata[:, j]
            )
            values[j] = kind.primary.value(MetricSet.of(outcome).scored(outcome, own, Target()))
    else:
        metrics = MetricSet.of(outcome)
        metric, at = metrics[statistic], metrics.scored(outcome, prediction, Target())
        calls = prediction.positive[:, scored].T
        values[scored] = [metric.value(replace(at, positive=positive)) for positive in calls]
    # Sums in another order must not break a tie.
    return values.round(12)
