"""Keep the features that other steps select most often."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import OptionError, check_count, listed
from radstats.notes import Sentence
from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.kinds import kind_of
from radstats.runner.parallel import run
from radstats.stats.splits import Split, child_seed, fold_splits
from radstats.steps.base import Selection, Step, sentences_of
from radstats.steps.declared import as_steps
from radstats.tables.cells import Count, Name, Percent, Text
from radstats.tables.table import Row, Table

_ERROR = Sentence(
    "frequent_error", "The Monte Carlo error is up to about {error:.0f} percentage points."
)
_REPEATED = Sentence(
    "frequent_repeated",
    "The following selection was repeated in each of {n} folds{#fewer}, grouped by patient.",
)
_TOP = Sentence(
    "frequent_top", "Up to {top} features, those selected most often, went on to the model."
)
_HALF = Sentence(
    "frequent_half", "The features selected in at least half of the folds went on to the model."
)


@dataclass(frozen=True)
class FrequentSelection(Selection):
    n_folds: int

    def tables(self) -> dict[str, Table]:
        rows = [
            Row([Name(name), Percent(frequency, 0), "Yes" if name in self.kept else None])
            for name, frequency in self.frequencies.items()
        ]
        title = Text("Features selected in {} folds", Count(self.n_folds))
        # The binomial bound: only approximate, since the folds come from one split.
        note = _ERROR(error=50 / self.n_folds**0.5)
        table = Table(title, ["Feature", "Folds", "Kept"], rows, notes=[note])
        return {"frequent": table} if rows else {}


@dataclass(frozen=True)
class KeepFrequent(Step):
    """Run ``steps`` in the training part of each fold, and keep what they select most often.

    Parameters
    ----------
    steps
        Steps, of which at least one selects. They only vote: the features go on unchanged.
    top
        Keep at most so many. By default, keep those selected in at least half of the folds. A tie
        goes to the feature that the steps listed earlier, on average.
    n_folds
        Folds, grouped by patient; fewer if events are few.

    See Also
    --------
    StabilityLasso

    Examples
    --------
    >>> import radstats as rs
    >>> steps = [rs.KeepFrequent([rs.MRMR(top=4)], top=3)]
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=steps)
    >>> len(model.fit(rs.datasets.lidc()).selected)
    3
    """

    title = Sentence("step_keep_frequent", "Selection frequency filter")()
    steps: Sequence[Any]
    _: KW_ONLY
    top: int | None = None
    n_folds: int = 10

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", as_steps(self.steps))
        if not any(step.role == "selects" for step in self.steps):
            raise OptionError("KeepFrequent needs a selecting step, as in [rs.ReliefF(top=5)].")
        for step in self.steps:
            if step.imputes or step.role in ("adds rows", "scores"):
                raise OptionError(f"Put {type(step).__name__} in the model's own steps=.")
        if self.top is not None:
            check_count("top", self.top)
        check_count("n_folds", self.n_folds, least=2)

    @property
    def uses_outcome(self) -> bool:
        return any(step.uses_outcome for step in self.steps)

    def training_columns(self) -> tuple[str, ...]:
        return tuple(name for step in self.steps for name in step.training_columns())

    def side_columns(self) -> tuple[str, ...]:
        return tuple(name for step in self.steps for name in step.side_columns())

    def check(self, layout: Layout) -> None:
        for step in self.steps:
            step.check(layout)

    def for_study(self, layout: Layout, data: pd.DataFrame) -> "KeepFrequent":
        return replace(self, steps=[step.for_study(layout, data) for step in self.steps])

    def for_outcome(self, kind: OutcomeKind[Any]) -> "KeepFrequent":
        return replace(self, steps=[step.for_outcome(kind) for step in self.steps])

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> FrequentSelection:
        kind = kind_of(sample.outcome)
        strata, n_folds = kind.fold_strata(sample.outcome, sample.clusters, self.n_folds)
        splits = fold_splits(sample.clusters, strata, n_folds, np.random.default_rng(seed))
        tasks = [(split, child_seed(seed, index)) for index, split in enumerate(splits)]
        votes: Counter[str] = Counter()
        places: Counter[str] = Counter()
        for selected in run(self._select, sample, tasks, n_jobs=n_jobs):
            votes.update(selected)
            places.update({name: place for place, name in enumerate(selected)})
        if made := sorted(votes.keys() - set(sample.names)):
            raise OptionError(
                f"KeepFrequent counts features by name, but {listed(made)} are made anew in each "
                "fold. Put the step that makes them before KeepFrequent."
            )
        voted = [name for name in sample.names if name in votes]
        ranked = sorted(voted, key=lambda name: (-votes[name], places[name]))
        kept = ranked[: self.top] if self.top else [n for n in ranked if 2 * votes[n] >= n_folds]
        frequencies = {name: votes[name] / n_folds for name in ranked}
        return FrequentSelection(tuple(kept), n_folds, frequencies=frequencies)

    def methods(self) -> list[str]:
        return [
            _REPEATED(n=self.n_folds),
            *(sentence for step in self.steps for sentence in sentences_of(step)),
            _TOP(top=self.top) if self.top else _HALF(),
        ]

    def _select(self, sample: Sample, task: tuple[Split, int]) -> tuple[str, ...]:
        split, seed = task
        sample = sample.take(split.train)
        for position, step in enumerate(self.steps):
            if sample.names:
                sample = step.learn(sample, seed=child_seed(seed, position), n_jobs=1).apply(sample)
        return sample.names
