"""A model resolved against its data, and what it becomes once trained."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import OptionError
from radstats.models.cutoff_scores import held_out_scores
from radstats.models.cutoffs import CROSSED, Cutoff, Flexibility, Scored, crossing_notes, freeze_all
from radstats.notes import Sentence
from radstats.outcomes.kind import Line
from radstats.outcomes.prediction import FrozenCutoff, Prediction
from radstats.stats.splits import child_seed
from radstats.steps.base import Reporting
from radstats.tables.table import Table

EMPTY = Sentence("model_empty", "the model was empty")()


@dataclass(frozen=True, eq=False, kw_only=True)
class Predictor(Reporting, ABC):
    """Everything that was learnt from training rows, as plain data."""

    cutoffs: tuple[FrozenCutoff, ...] = ()

    @property
    @abstractmethod
    def selected(self) -> tuple[str, ...]:
        """The block's features that reach the final fit."""

    @property
    @abstractmethod
    def is_empty(self) -> bool:
        """Whether no predictor is left, so that all rows get one score."""

    @property
    def has_random_learner(self) -> bool:
        """Whether the final fit may give other scores with another seed, as a forest does."""
        return False

    @abstractmethod
    def needs(self) -> frozenset[str]:
        """The columns that scoring reads."""

    def unclipped(self) -> frozenset[str]:
        """Those of ``needs`` in which a far value can move a prediction without limit."""
        return self.needs()

    def drawn(self) -> frozenset[str]:
        """The predictors whose gaps in training were multiply imputed."""
        return frozenset()

    def sole(self) -> "Predictor":
        """The model that does its scoring, such as the winner of a search."""
        return self

    @abstractmethod
    def score(self, sample: Sample) -> np.ndarray:
        """The risk of a binary outcome, or a survival score. Higher means the event."""

    def risk(self, sample: Sample, times: tuple[float, ...]) -> np.ndarray:
        """The risk by each of ``times``, one column each; missing beyond training follow-up."""
        raise OptionError("A risk at a time needs a Surv(time, status) outcome.")

    def adapt(self, sample: Sample) -> Self:
        """Extend to batches never seen, without outcomes. Return self if nothing is new."""
        return self

    def all_incidents(self) -> tuple[str, ...]:
        """Those of its parts, and those of the model as a whole."""
        incidents = self.incidents()
        if self.is_empty:
            incidents += (EMPTY,)
        if crossing_notes(self.cutoffs):
            incidents += (CROSSED,)
        return incidents

    def choices(self) -> dict[str, str]:
        """What training decided, such as a search's winner, to be counted across resamples."""
        return {}

    def strata(self, sample: Sample) -> dict[str, np.ndarray]:
        """Labelled masks of the rows that have a model of their own. The verbs report each."""
        return {}

    def unseen_strata(self, sample: Sample) -> tuple[tuple[str, ...], np.ndarray]:
        """The ``strata()`` columns, and the rows whose stratum has no baseline hazard.

        A resample makes do with that of all rows. New patients are refused.
        """
        return (), np.zeros(len(sample), dtype=bool)

    def stratum_codes(self, sample: Sample) -> np.ndarray:
        """Each row's stratum of ``strata()``, from 1 and whatever the other rows; 0 without any."""
        return np.zeros(len(sample), dtype=int)

    def linear_predictor(self, sample: Sample) -> np.ndarray | None:
        """The weighted sum behind the scores, if they come from one regression."""
        return None

    def rescaled(self, line: Line, sample: Sample) -> Self | None:
        """With ``line`` taken into its own coefficients, if it has any, to suit these rows."""
        return None

    def tables_as_part(self) -> dict[str, Table]:
        """Its tables within a model made of several, where it has no fit of its own."""
        return self.tables()

    def predict(self, sample: Sample, times: tuple[float, ...] = ()) -> Prediction:
        blind = sample.without_outcome()
        score = self.score(blind)
        return Prediction(
            score,
            self.risk(blind, times) if times else np.empty((len(sample), 0)),
            score[:, None] >= np.array([cutoff.value for cutoff in self.cutoffs]),
            np.full(len(sample), not self.is_empty),
            self.stratum_codes(blind),
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Procedure(ABC):
    """The whole of a model's learning, ready to be replayed on any rows of a sample.

    The sample may hold more columns than ``layout``. ``notes`` say how names were resolved.
    """

    layout: Layout
    cutoffs: tuple[Cutoff, ...] = ()
    flexibility: Flexibility = Flexibility.LEARNER
    notes: tuple[str, ...] = ()

    @abstractmethod
    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Predictor:
        """Learn everything but the cutoffs. Raise ``FitError`` if these rows will not do."""

    def train(self, sample: Sample, *, seed: int, n_jobs: int | None = 1) -> Predictor:
        """Learn the model, then its cutoffs: from held-out scores, where its own would mislead."""
        predictor = self.learn(sample, seed=seed, n_jobs=n_jobs)
        if not self.cutoffs:
            return predictor
        own = held_out = Scored(sample.outcome, predictor.predict(sample).score, sample.clusters)
        in_sample = [self.flexibility in cutoff.in_sample_for for cutoff in self.cutoffs]
        if not all(in_sample):
            bare, seed = replace(self, cutoffs=()), child_seed(seed, "cutoffs")
            held_out = held_out_scores(bare, sample, own.score, seed=seed, n_jobs=n_jobs)
        rows = [own if will_do else held_out for will_do in in_sample]
        return replace(predictor, cutoffs=freeze_all(self.cutoffs, rows))

    def variables(self, predictor: Predictor) -> tuple[str, ...]:
        """The variables of a trained model that ``refit`` can drop."""
        raise OptionError("drop_each= needs a model with one formula and one final fit.")

    def refit(
        self, trained: Predictor, sample: Sample, *, seed: int, without: str | None = None
    ) -> Predictor:
        """Keep what the steps learnt from ``sample``, and repeat the final fit alone."""
        raise NotImplementedError
