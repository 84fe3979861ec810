"""The one loop that trains on some patients and predicts others."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from radstats.data.layout import Layout
from radstats.data.sample import ADDED_ROW, Sample
from radstats.errors import FitError
from radstats.notes import Note, Sentence
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.prediction import FrozenCutoff, Prediction
from radstats.resampling.sharing import sharing
from radstats.runner.checkpoint import Checkpoint, Folder
from radstats.runner.parallel import run
from radstats.stats.splits import Split, child_seed, fold_splits

INNER_FOLDS = 5
MOST_FAILURES = 0.1

FOLDS = Sentence("resamples_folds", "folds")()
BOOTSTRAPS = Sentence("resamples_bootstraps", "bootstrap samples")()
REFITS = Sentence("resamples_refits", "refits")()
_INCIDENT = Sentence("resamples_incident", "In {n} of {total} {resamples}, {incident}.")
_TOO_SHORT = Sentence(
    "resamples_too_short", "follow-up ended before a horizon, so there was no risk to score there"
)()
_FAILED = Sentence("resamples_failed", "{n} of {total} {resamples} failed: {reason}")


class Replayable(Protocol):
    """What the loop asks of a ``Procedure``, which itself uses the loop to choose its cutoffs."""

    @property
    def layout(self) -> Layout: ...

    def train(self, sample: Sample, *, seed: int) -> Any: ...

    def refit(
        self, trained: Any, sample: Sample, *, seed: int, without: str | None = None
    ) -> Any: ...


@dataclass(frozen=True, eq=False)
class Refit:
    """One replay of a procedure. ``index`` is the position of its split in the plan.

    ``prediction`` covers the held-out rows, or every row under ``Replay.everywhere``.
    ``without`` holds the same with one variable dropped, and ``reseeded`` the same when a random
    learner is given another seed. ``cutoffs`` are the values that it chose.
    """

    index: int
    split: Split
    prediction: Prediction
    selected: tuple[str, ...]
    incidents: tuple[str, ...]
    without: dict[str, Prediction] = field(default_factory=dict)
    choices: dict[str, str] = field(default_factory=dict)
    reseeded: Prediction | None = None
    cutoffs: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Refits:
    """The replays that worked, and the reasons why others did not.

    ``chose`` is whether they picked among features, or among models.
    """

    done: list[Refit]
    failures: Counter[str]
    chose: bool = False

    def notes(self, what: Note) -> list[Note]:
        """Sentences that count failures and incidents; ``what`` names the resamples."""
        total = len(self.done) + self.failures.total()
        incidents = Counter(phrase for refit in self.done for phrase in refit.incidents)
        return [
            *(
                _INCIDENT(n=n, total=total, resamples=what, incident=phrase)
                for phrase, n in incidents.items()
            ),
            *(
                _FAILED(n=n, total=total, resamples=what, reason=why)
                for why, n in self.failures.items()
            ),
        ]


@dataclass(frozen=True, eq=False)
class Replay:
    """A procedure, its sample, and what to bring back from each refit.

    In the first ``n_reseeded`` of them, a random learner is fitted a second time.
    """

    procedure: Replayable
    sample: Sample
    seed: int
    times: tuple[float, ...] = ()
    everywhere: bool = False
    drop: tuple[str, ...] = ()
    n_reseeded: int = 0

    def over(
        self,
        splits: Sequence[Split],
        *,
        n_jobs: int | None = 1,
        progress: str | None = None,
        checkpoint: Folder | None = None,
    ) -> Refits:
        """Refit on every split. More than a tenth failing is an error."""
        return side_by_side(
            {"": self}, splits, n_jobs=n_jobs, progress=progress, checkpoint=checkpoint
        )[""]

    def _gathered(self, outputs: Sequence[Refit | str], name: str) -> Refits:
        failures = Counter(output for output in outputs if isinstance(output, str))
        if failures.total() > MOST_FAILURES * len(outputs):
            reasons = " ".join(f"({n}×) {why}" for why, n in failures.most_common(3))
            whose = f"{name}: " if name else ""
            raise FitError(
                f"{whose}{failures.total()} of {len(outputs)} refits failed, too many for the "
                f"rest to speak for the model. {reasons}"
            )
        done = [output for output in outputs if isinstance(output, Refit)]
        n_features = len(self.procedure.layout.block)
        chose = any(refit.choices or len(refit.selected) < n_features for refit in done)
        return Refits(done, failures, chose)

    def apparent(self, trained: Any) -> Refit:
        """The model that was ``trained`` on every row, as a refit that held nothing out."""
        sample, times = self.sample, self.times
        without = {
            name: self.procedure.refit(trained, sample, seed=self.seed, without=name).predict(
                sample, times
            )
            for name in self.drop
        }
        split = Split(np.arange(len(sample)), np.arange(0))
        prediction, cutoffs = trained.predict(sample, times), _values(trained.cutoffs)
        return Refit(0, split, prediction, trained.selected, (), without, cutoffs=cutoffs)


def side_by_side(
    replays: Mapping[str, Replay],
    splits: Sequence[Split],
    *,
    n_jobs: int | None,
    progress: str | None,
    checkpoint: Folder | None,
) -> dict[str, Refits]:
    """Several models' refits on the same splits. The steps that they share are fitted once."""
    tasks, kept = list(enumerate(splits)), Checkpoint.at(checkpoint, Refit, Split, Prediction)
    every = tuple(replays.values())
    outputs = run(_refit_each, every, tasks, n_jobs=n_jobs, progress=progress, checkpoint=kept)
    return {
        name: replay._gathered([each[k] for each in outputs], name)
        for k, (name, replay) in enumerate(replays.items())
    }


def inner_splits(sample: Sample, seed: int, n_folds: int = INNER_FOLDS) -> list[Split]:
    """Grouped, stratified folds of training rows. Rows that a step added are in none of them."""
    real = np.flatnonzero(sample.rows != ADDED_ROW)
    clusters = sample.clusters[real]
    outcome = sample.outcome.take(real)
    strata, n_folds = kind_of(outcome).fold_strata(outcome, clusters, n_folds)
    splits = fold_splits(clusters, strata, n_folds, np.random.default_rng(seed))
    return [Split(real[split.train], real[split.test]) for split in splits]


def _refit_each(replays: Sequence[Replay], task: tuple[int, Split]) -> list[Refit | str]:
    # A lone model leaves any memory as it is, so that the folds within a search share theirs.
    with sharing() if len(replays) > 1 else nullcontext():
        return [_refit(replay, task) for replay in replays]


def _refit(replay: Replay, task: tuple[int, Split]) -> Refit | str:
    index, split = task
    seed = child_seed(replay.seed, "refit", index)
    training = replay.sample.take(split.train)
    held_out = replay.sample.without_outcome().take(split.test)
    scored = replay.sample if replay.everywhere else held_out
    try:
        trained = replay.procedure.train(training, seed=seed)
        predictor = trained.adapt(held_out)
        prediction = predictor.predict(scored, replay.times)
        without = {
            name: replay.procedure.refit(predictor, training, seed=seed, without=name).predict(
                scored, replay.times
            )
            for name in replay.drop
        }
        reseeded = None
        if index < replay.n_reseeded and predictor.has_random_learner:
            twin = replay.procedure.refit(predictor, training, seed=child_seed(seed, "twin"))
            reseeded = twin.predict(scored, replay.times)
    except FitError as error:
        return str(error)
    incidents = predictor.all_incidents()
    if np.isnan(prediction.risk).all(axis=0).any():
        incidents += (_TOO_SHORT,)
    return Refit(
        index,
        split,
        prediction,
        predictor.selected,
        incidents,
        without,
        predictor.choices(),
        reseeded,
        _values(predictor.cutoffs),
    )


def _values(cutoffs: Sequence[FrozenCutoff]) -> tuple[float, ...]:
    return tuple(float(cutoff.value) for cutoff in cutoffs)
