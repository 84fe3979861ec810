"""The last stage of a ``Classifier``: a fitted learner, and what held-out patients said of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy.special import logit

from radstats.data.classes import Classes
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.models.chain import FinalFit
from radstats.models.classes.final import ClassFinal
from radstats.models.learners.classes import ClassLink, class_scores
from radstats.models.learners.link import Link, Scale
from radstats.models.learners.named import Learner, own_risk, raw_score
from radstats.notes import Sentence
from radstats.outcomes.kinds import kind_of
from radstats.steps.base import as_sentences
from radstats.steps.estimators import fitted_copy
from radstats.steps.standardize import centres_and_scales
from radstats.tables.cells import Number
from radstats.tables.table import Row, Table

Settings = Mapping[str, Any]

_OPTIMISTIC = Sentence(
    "classifier_optimistic",
    "These AUCs chose the settings, so the highest overstates the model's performance.",
)
_FLAT = Sentence(
    "classifier_flat", "held-out scores showed no signal, so every risk is close to the prevalence"
)
_UNCONVERGED = Sentence("classifier_unconverged", "the learner stopped before it converged")
_EQUALS = Sentence("classifier_setting_equals", "{name} = {value}")
_SETTINGS = Sentence("classifier_settings", "{settings:*, }")
_CHOSE = Sentence("classifier_chose", "Tuning chose {settings}.")
_CLASSIFIER_ONE_OUTCOME = Sentence(
    "classifier_one_outcome", "Every row has the same outcome, so there is nothing to fit."
)


def settings_label(settings: Settings, words: Mapping[str, str]) -> str:
    return _SETTINGS(
        settings=[
            _EQUALS(name=words.get(name, name), value=f"{v:g}" if isinstance(v, Real) else str(v))
            for name, v in settings.items()
        ]
    )


@dataclass(frozen=True)
class GridSearch:
    """The settings that were tried, as text, with the mean AUC of each over the inner folds."""

    labels: tuple[str, ...]
    aucs: tuple[float, ...]
    chosen: int

    def table(self) -> Table:
        rows = [
            Row([label, Number(auc, 3), "Yes" if position == self.chosen else None])
            for position, (label, auc) in enumerate(zip(self.labels, self.aucs, strict=True))
        ]
        caveat = _OPTIMISTIC()
        columns = ["Settings", "AUC in inner folds", "Chosen"]
        return Table("Tuning of the learner", columns, rows, notes=[caveat])


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassifierFinal(FinalFit):
    """``estimator`` reads the columns less ``centres``, over ``scales``; None if none varies.

    Without a ``link``, risks are its own probabilities, with ``shift`` added to their log odds.
    """

    estimator: Any
    centres: np.ndarray
    scales: np.ndarray
    prevalence: float
    shift: float = 0.0
    converged: bool = True
    link: Link | ClassLink | None = None
    search: GridSearch | None = None

    @property
    def has_random_learner(self) -> bool:
        return not self.is_empty

    @property
    def is_empty(self) -> bool:
        return self.estimator is None

    def inputs(self, sample: Sample) -> np.ndarray:
        return (self.matrix(sample) - self.centres) / self.scales

    def raw(self, x: np.ndarray) -> np.ndarray:
        """The learner's scores of some ``inputs``, before any link."""
        return raw_score(self.estimator, x)

    def risks(self, sample: Sample) -> np.ndarray:
        if self.is_empty or not len(sample):
            return np.full(len(sample), self.prevalence)
        if self.link is None:
            return own_risk(self.estimator, self.inputs(sample), self.shift)
        return self.link.risk(self.raw(self.inputs(sample)))

    def score(self, sample: Sample) -> np.ndarray:
        return self.risks(sample)

    def incidents(self) -> tuple[str, ...]:
        flat = self.link is not None and self.link.is_flat and not self.is_empty
        happened = {_FLAT(): flat, _UNCONVERGED(): not self.converged}
        return tuple(incident for incident, did in happened.items() if did)

    def notes(self) -> tuple[str, ...]:
        notes = list(as_sentences(self.incidents()))
        if self.search and not self.is_empty:
            notes.append(_CHOSE(settings=self.search.labels[self.search.chosen]))
        return tuple(notes)

    def tables(self) -> dict[str, Table]:
        return {"tuning": self.search.table()} if self.search and not self.is_empty else {}


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassLearnerFinal(ClassFinal, ClassifierFinal):
    """Of three or more classes, which have these ``shares`` of the training rows.

    Scores are less their ``mean_scores`` in those rows, since one link must suit fits that differ
    in level by more than their rows do.
    """

    shares: np.ndarray
    mean_scores: np.ndarray

    def raw(self, x: np.ndarray) -> np.ndarray:
        return class_scores(self.estimator, x) - self.mean_scores

    def risks(self, sample: Sample) -> np.ndarray:
        if self.is_empty or not len(sample):
            return np.tile(self.shares, (len(sample), 1))
        if self.link is None:
            return self.estimator.predict_proba(self.inputs(sample))
        return self.link.risk(self.raw(self.inputs(sample)))


def score_scale(learner: Learner, final: FinalFit, training: Sample) -> Scale:
    """What standardises a binary fit's raw scores. One of classes has its ``mean_scores``."""
    assert isinstance(final, ClassifierFinal)
    if learner.gives_shares or final.is_empty or isinstance(final, ClassLearnerFinal):
        return Scale()
    real = training.real()
    return Scale.of(final.raw(final.inputs(real.take(real.patient_order()))))


def fit_learner(
    learner: Learner, sample: Sample, settings: Settings, *, seed: int
) -> ClassifierFinal:
    """Fit the learner once, to the rows and columns that the steps left."""
    sample = sample.take(sample.patient_order())
    design, named = sample.terms.learn(sample.named, len(sample))
    x, outcome = np.column_stack([named, sample.block]), sample.outcome
    events, kind = outcome.events, kind_of(outcome)
    if not kind.limiting_count(outcome):
        raise FitError(_CLASSIFIER_ONE_OUTCOME())
    centres, scales = np.zeros(x.shape[1]), np.ones(x.shape[1])
    if learner.standardises:
        centres, scales = centres_and_scales(x)
    estimator, converged = None, True
    if np.ptp(x, axis=0).any():
        estimator, converged = fitted_copy(
            learner.make(x.shape[1]),
            (x - centres) / scales,
            kind.groups(outcome)[0],
            seed=seed,
            settings=settings,
        )
    prevalence = float(events[~sample.added].mean())
    final = ClassifierFinal(
        design=design,
        features=sample.names,
        estimator=estimator,
        centres=centres,
        scales=scales,
        prevalence=prevalence,
        shift=float(logit(prevalence) - logit(events.mean())),
        converged=converged,
    )
    if not isinstance(outcome, Classes):
        return final
    shares = outcome.sizes / len(sample)
    means = np.zeros(len(shares))
    if estimator is not None and not learner.gives_shares:
        means = class_scores(estimator, (x - centres) / scales).mean(axis=0)
    return ClassLearnerFinal(**vars(final), shares=shares, mean_scores=means)
