"""What every step is: it learns on training rows, applies to any rows, and reports."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.notes import Sentence
from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.kinds import require_kind
from radstats.result import Plot
from radstats.tables.table import Table

# The incidents that ``Learnt.adapt`` reports.
ADAPTED = Sentence(
    "step_adapted", "a batch absent from training was harmonised without its outcomes"
)()
NOT_ADAPTED = Sentence(
    "step_not_adapted",
    "a batch absent from training was too small to adapt, and was scored as it stood",
)()
# The incident of any penalised fit.
WEAK_PRIOR = Sentence(
    "step_weak_prior",
    "the prespecified terms separated the outcome, so they were given a weak prior",
)()
OTHER_SELECTORS = (
    "Leave it out, or use rs.KeepPredictive(), rs.Signature() or the model's penalty=."
)
PER_TRANSFORMED_UNIT = Sentence("step_per_transformed_unit", "per transformed unit")()

_STATED = Sentence("step_stated", "{incident:capital}.")


class Reporting:
    """What a step or a model tells of its training. By default, nothing."""

    def incidents(self) -> tuple[str, ...]:
        """Fixed phrases, such as "a rare batch was pooled", to be counted across resamples."""
        return ()

    def estimates(self) -> list[dict[str, Any]]:
        """Rows for the fit's ``tidy()``."""
        return []

    def notes(self) -> tuple[str, ...]:
        """Sentences for the foot of the fit's main table."""
        return ()

    def tables(self) -> dict[str, Table]:
        return {}

    def plots(self) -> dict[str, Plot]:
        return {}


def as_sentences(incidents: Iterable[str]) -> tuple[str, ...]:
    return tuple(_STATED(incident=each) for each in incidents)


@dataclass(frozen=True)
class Learnt(Reporting, ABC):
    """What a step learnt: plain data that JSON can hold, with no patient rows or callables.

    Fields are numbers, text, arrays, tuples, dicts with text keys, or dataclasses of those.

    See Also
    --------
    Step, Selection
    """

    @abstractmethod
    def apply(self, sample: Sample) -> Sample:
        """Transform any rows, each on its own.

        When predicting there is no outcome, and the sample may hold only what ``needs`` asked for.
        """

    def apply_to_training(self, sample: Sample) -> Sample:
        """Transform the rows that were learnt from. Only here may rows be added."""
        return self.apply(sample)

    def needs(self, wanted: frozenset[str]) -> frozenset[str]:
        """The columns (side columns too) that ``apply`` reads to give the ``wanted`` ones."""
        return wanted

    def to_draw(self) -> tuple[str, ...]:
        """The columns whose gaps in training it left to the final fit's multiple imputation."""
        return ()

    def unit(self, before: str | None) -> str | None:
        """What a coefficient of a feature is "per" after this step. None is the data's own unit."""
        return PER_TRANSFORMED_UNIT

    def adapt(self, sample: Sample) -> "Learnt":
        """Extend to a batch never seen, without outcomes. Return self if nothing is new."""
        return self


@dataclass(frozen=True)
class Step(ABC):
    """An unfitted step: a frozen dataclass that checks its options in ``__post_init__``.

    A step of your own gives ``learn`` and ``methods``. Every resample then replays it.

    Attributes
    ----------
    role
        ``"selects"``, ``"transforms"`` or ``"adds rows"``.
    serves
        The kinds of outcome that it can learn from, if not all. It refuses the others by name.
    reads_terms
        False if it learns from the block alone. Models that differ in their named terms then share
        its work, and it is not shown those terms.

    See Also
    --------
    Sample, Selection, Learnt

    Examples
    --------
    >>> import radstats as rs
    >>> class KeepWidest(rs.Step):
    ...     title, uses_outcome = "Spread filter", False
    ...
    ...     def learn(self, sample, *, seed, n_jobs):
    ...         return rs.Selection((sample.names[sample.block.std(axis=0).argmax()],))
    ...
    ...     def methods(self):
    ...         return "The feature with the greatest standard deviation was kept."
    >>> model = rs.Logistic("malignant ~ cols('diameter', 'volume')", steps=[KeepWidest()])
    >>> model.fit(rs.datasets.lidc()).selected
    ['volume']
    """

    role: ClassVar[Literal["selects", "transforms", "adds rows", "scores"]] = "selects"
    # Whether it fills in missing predictors, and whether it may come before a step that does.
    imputes: ClassVar[bool] = False
    tolerates_missing: ClassVar[bool] = False
    reads_terms: ClassVar[bool] = True
    serves: ClassVar[tuple[OutcomeKind[Any], ...]] = ()

    @property
    def title(self) -> str:
        """What a manuscript calls it. Ours are notes, whose codes stand for the steps."""
        return type(self).__name__

    @property
    def uses_outcome(self) -> bool:
        """Whether it reads the outcome, after which ordinary p-values no longer hold."""
        return True

    @property
    def needs_pooling(self) -> bool:
        """Whether the final fit must be repeated in each of several imputations."""
        return False

    @property
    def bounds_errors(self) -> bool:
        """Whether it states an error bound, which an earlier look at the outcome would break."""
        return False

    def side_columns(self) -> tuple[str, ...]:
        """Columns that every row must have, such as a batch."""
        return ()

    def training_columns(self) -> tuple[str, ...]:
        """Side columns that only learning reads, and that may have missing values."""
        return ()

    def check(self, layout: Layout) -> None:
        """Refuse a model that this step cannot serve, before any work starts."""
        if self.serves:
            require_kind(type(self).__name__, self.serves, layout.response, OTHER_SELECTORS)

    def for_study(self, layout: Layout, data: pd.DataFrame) -> "Step":
        """Check the user's own rows, once and never in a resample, and fix how columns are read."""
        return self

    def for_outcome(self, kind: OutcomeKind[Any]) -> "Step":
        """The step whose ``methods`` describe what runs for this kind of outcome."""
        return self

    @abstractmethod
    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Learnt:
        """Learn from training rows. Raise ``FitError`` if these rows will not do.

        A selecting step is never called on an empty block.
        """

    @abstractmethod
    def methods(self) -> str | Sequence[str]:
        """A sentence for a Methods section, in the past tense; or a list of them."""


def sentences_of(step: Step) -> list[str]:
    """A step's Methods, one sentence each."""
    methods = step.methods()
    return [methods] if isinstance(methods, str) else list(methods)


@dataclass(frozen=True)
class Selection(Learnt):
    """The features that a step kept, and the selection frequencies of a step that has them.

    See Also
    --------
    Step, Learnt
    """

    kept: tuple[str, ...]
    frequencies: Mapping[str, float] = field(default_factory=dict, kw_only=True)

    def apply(self, sample: Sample) -> Sample:
        return sample.keep(self.kept)

    def unit(self, before: str | None) -> str | None:
        return before

    def estimates(self) -> list[dict[str, Any]]:
        return [
            {"statistic": "selection_frequency", "term": name, "estimate": frequency}
            for name, frequency in self.frequencies.items()
        ]


@dataclass(frozen=True)
class Ranker(Step):
    """A step that scores features one by one, so that other steps can use it as their score."""

    @abstractmethod
    def scores(self, sample: Sample, *, seed: int) -> np.ndarray:
        """One score per feature; higher is better."""

    @abstractmethod
    def criterion(self) -> str:
        """The score as Methods text names it, such as "univariate AUC"."""


def best(names: tuple[str, ...], scores: np.ndarray, top: int | None) -> tuple[str, ...]:
    """The ``top`` names, best first. A tie goes to the earlier; a missing score is left out."""
    order = np.argsort(-scores, kind="stable")
    return tuple(names[j] for j in order[~np.isnan(scores[order])][:top])
