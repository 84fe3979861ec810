"""Train many candidates on the same rows, fitting the steps that they share once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from radstats.data.outcome import Outcome
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.models.chain import Chain
from radstats.models.cutoffs import Cutoff
from radstats.models.model import FormulaModel, Model
from radstats.models.procedure import Predictor, Procedure
from radstats.notes import Sentence
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.metric import Target
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.prediction import Prediction
from radstats.steps.base import Learnt, Step

EVEN_ODDS = 0.5

_FAILED = Sentence("search_failed", "{name} could not be fitted. {reason}")


def step_keys(models: Sequence[Model], parts: Sequence[Procedure]) -> tuple[tuple[int, ...], ...]:
    """Number each candidate's steps. Those that are equal, on an equal input, share a number."""
    # A list, since a step need not be hashable.
    seen: list[tuple[object, Step]] = []
    keys = []
    for model, part in zip(models, parts, strict=True):
        own: list[int] = []
        if isinstance(model, FormulaModel) and isinstance(part, Chain):
            # Signatures come last, and are no steps of the chain.
            for step in model.steps[: len(part.steps)]:
                entry = (own[-1] if own else (part.layout.block, part.terms), step)
                if entry not in seen:
                    seen.append(entry)
                own.append(seen.index(entry))
        keys.append(tuple(own))
    return tuple(keys)


@dataclass(frozen=True, eq=False)
class _SharedStep(Step):
    """A step that learns once for each set of rows and seed, a learner's tuning folds included."""

    step: Step
    key: int
    memory: dict[tuple[int, int, bytes], Learnt]

    @property
    def role(self) -> Any:  # type: ignore[override]
        return self.step.role

    @property
    def title(self) -> str:
        return self.step.title

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Learnt:
        key = (self.key, seed, sample.rows.tobytes())
        if key not in self.memory:
            self.memory[key] = self.step.learn(sample, seed=seed, n_jobs=n_jobs)
        return self.memory[key]

    def methods(self) -> str | Sequence[str]:
        return self.step.methods()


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
    keys: tuple[tuple[int, ...], ...]

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> FittedCandidates:
        memory: dict[tuple[int, int, bytes], Learnt] = {}
        members: list[Predictor | str] = []
        for part, keys in zip(self.parts, self.keys, strict=True):
            if isinstance(part, Chain) and keys:
                shared = (_SharedStep(*pair, memory) for pair in zip(part.steps, keys, strict=True))
                part = replace(part, steps=tuple(shared))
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
