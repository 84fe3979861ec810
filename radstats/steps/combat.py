"""Remove the effect of scanner or site, learning it from training rows only."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from radstats.data.columns import check_levels, label
from radstats.data.harmonisation.batches import (
    LEAST_PATIENTS,
    Batched,
    CovariateLevels,
    covariate_levels,
    encode_covariates,
    labels,
)
from radstats.data.harmonisation.harmoniser import (
    HARMONISED,
    LEAST_TO_ADAPT,
    ComBatOptions,
    Harmoniser,
    negative_notes,
)
from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import FormulaError, OptionError, listed
from radstats.notes import Note, Sentence, names, paragraph
from radstats.outcomes.between_groups import evidence_of_difference
from radstats.steps.base import ADAPTED, NOT_ADAPTED, Learnt, Step, as_sentences

_WHY_NOT_THE_OUTCOME = (
    "ComBat would write it into the features, so that noise looked like signal, and new patients "
    "do not have it. Use only what is known before the outcome."
)

TOO_SMALL_TO_ADAPT = Sentence(
    "combat_too_small_to_adapt",
    "The batch {batch!r} of {column:term} is too small to adapt: it needs {least} patients and "
    "has {n}.",
)
_MATCHED_IN_MEAN = Sentence(
    "combat_matched_in_mean",
    "The new batch {batch!r} of {column:term} ({n} patients) was matched to the training scale in "
    "mean, one feature at a time and without empirical Bayes.",
)
_MATCHED = Sentence(
    "combat_matched",
    "The new batch {batch!r} of {column:term} ({n} patients) was matched to the training scale in "
    "mean and SD, one feature at a time and without empirical Bayes.",
)
_LEFT_IN_BATCH = Sentence(
    "combat_left_in_batch", "Constant or seldom known, so left unchanged in {batch!r}: {features}."
)
_LONE_PATIENT = Sentence(
    "combat_lone_patient", "a batch had one training patient, and ComBat left it as it was"
)
_REFERENCE_LOST = Sentence(
    "combat_reference_lost",
    "the reference batch was absent or too rare, so the others set the scale",
)
_CONFOUNDED = Sentence(
    "combat_confounded",
    "a covariate was confounded with the batch, and ComBat could not preserve it",
)
_ONE_BATCH = Sentence(
    "combat_one_batch",
    "With one batch of {column:term}, ComBat changed nothing; that batch is the reference for new "
    "ones.",
)
_CONSTANT_FEATURE = Sentence(
    "combat_constant_feature", "a feature was constant within a batch, and ComBat left it as it was"
)
_PER_HARMONISED_UNIT = Sentence("combat_per_unit", "per harmonised unit")

REMOVES_SIGNAL = Sentence(
    "combat_removes_signal",
    "The training patients' outcome differs by {column:term}, so ComBat removes, along with the "
    "scanner's effect, the part of each feature that reflects this real difference.",
)
ADD_THE_BATCH = Sentence(
    "combat_add_the_batch",
    "To give each batch its own baseline risk, add {column:name} to the formula as a term.",
)
_FROM_TRAINING = Sentence(
    "combat_from_training", "The harmonisation was learnt from training {#rows} only."
)


@dataclass(frozen=True)
class Harmonisation(Learnt):
    """``remarks`` are the notes of a fit, and ``events`` the same in brief, for counting."""

    harmoniser: Harmoniser
    levels: CovariateLevels
    remarks: tuple[str, ...]
    events: tuple[str, ...]

    def apply(self, sample: Sample) -> Sample:
        if not sample.names:
            return sample
        rows = _batched(sample, self.harmoniser.column, self.levels)
        return sample.with_block(self.harmoniser.apply(rows))

    def unit(self, before: str | None) -> str | None:
        if before is not None:
            return super().unit(before)
        return _PER_HARMONISED_UNIT()

    def needs(self, wanted: frozenset[str]) -> frozenset[str]:
        if wanted.isdisjoint(self.harmoniser.names):
            return wanted
        return wanted | {self.harmoniser.column, *self.levels}

    def adapt(self, sample: Sample) -> "Harmonisation":
        if not sample.names:
            return self
        column = self.harmoniser.column
        extended = self.harmoniser.adapt(_batched(sample, column, self.levels))
        if extended is self.harmoniser:
            return self
        remarks, events = list(self.remarks), list(self.events)
        for batch, correction in extended.corrections.items():
            if batch in self.harmoniser.corrections:
                continue
            if correction.patients < LEAST_TO_ADAPT:
                events.append(NOT_ADAPTED)
                remarks.append(
                    TOO_SMALL_TO_ADAPT(
                        batch=batch, column=column, least=LEAST_TO_ADAPT, n=correction.patients
                    )
                )
                continue
            events.append(ADAPTED)
            remarks.append(
                (_MATCHED_IN_MEAN if extended.mean_only else _MATCHED)(
                    batch=batch, column=column, n=correction.patients
                )
            )
            if left := sorted({*sample.names} & {*extended.named(~correction.changed)}):
                remarks.append(_LEFT_IN_BATCH(batch=batch, features=names(left)))
        return replace(self, harmoniser=extended, remarks=tuple(remarks), events=tuple(events))

    def incidents(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.events))

    def notes(self) -> tuple[str, ...]:
        return self.remarks


@dataclass(frozen=True)
class ComBat(ComBatOptions, Step):
    """Harmonise the feature block across the levels of ``batch`` (Johnson et al. 2007).

    The options are those of ``combat``. Named terms are left as they are. New rows need only the
    kept features, the batch and any covariates; a batch never seen needs ``fit.adapt``.
    Where the outcome differs by batch, add the batch to the formula too, since ComBat removes
    real differences between the patients along with the scanner's.

    See Also
    --------
    combat, batch_effects

    References
    ----------
    Johnson WE, Li C, Rabinovic A. Adjusting batch effects in microarray expression data using
    empirical Bayes methods. Biostatistics 2007;8:118–127.

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ cols('diameter', 'volume')", steps=[rs.ComBat("vendor")])
    >>> model.fit(rs.datasets.lidc()).needed.side
    ('vendor',)
    """

    title = Sentence("step_combat", "ComBat harmonisation")()
    reads_terms = False
    role = "transforms"
    tolerates_missing = True

    batch: str
    _levels: CovariateLevels = field(default_factory=dict, init=False, repr=False, compare=False)
    _removes_signal: bool = field(default=False, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.batch, str):
            raise OptionError("ComBat takes the name of the batch column, as in ComBat('scanner').")
        object.__setattr__(self, "_levels", dict.fromkeys(self.covariates, ()))

    @property
    def uses_outcome(self) -> bool:
        return False

    def side_columns(self) -> tuple[str, ...]:
        return (self.batch, *self.covariates)

    def check(self, layout: Layout) -> None:
        if not layout.block:
            raise FormulaError(
                "ComBat harmonises the feature block, and this formula has none: named terms are "
                "left as they are. List the features with cols('a', 'b*'), radiomics() or '.'."
            )
        if outcomes := [name for name in self.side_columns() if name in layout.response.columns]:
            raise OptionError(f"{listed(outcomes)} is the outcome. {_WHY_NOT_THE_OUTCOME}")
        self.check_roles(self.batch, layout.block)

    def for_study(self, layout: Layout, data: pd.DataFrame) -> "ComBat":
        prepared = layout.prepare(data)
        used = data.loc[prepared.used, list(self.side_columns())]
        check_levels(used[self.batch])
        events = prepared.sample.outcome.events
        for name in self.covariates:
            codes = pd.factorize(used[name])[0]
            if codes.max() == 1 and np.array_equal(codes, pd.factorize(events)[0]):
                raise OptionError(f"{name!r} is the outcome, renamed. {_WHY_NOT_THE_OUTCOME}")
        step = copy.copy(self)
        object.__setattr__(step, "_levels", covariate_levels(used, self.covariates))
        _batched(prepared.sample, self.batch, step._levels).check(self.batch, self.reference)
        if self.batch not in layout.named:
            sample, batches = prepared.sample, pd.factorize(used[self.batch])[0]
            evidence = evidence_of_difference(sample.outcome, batches, sample.clusters)
            object.__setattr__(step, "_removes_signal", evidence > 0)
        return step

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Harmonisation:
        rows = _batched(sample, self.batch, self._levels)
        harmoniser = Harmoniser.learn(rows, self.batch, self)
        sizes = rows.sizes()
        lost = self.reference is not None and harmoniser.reference != label(self.reference)
        happened = {
            _LONE_PATIENT(): min(sizes.values()) < LEAST_PATIENTS,
            _REFERENCE_LOST(): lost,
            _CONFOUNDED(): (rows.is_confounded(list(rows.covariates))),
        }
        events = [phrase for phrase, occurred in happened.items() if occurred]
        remarks = list(as_sentences(events))
        if len(sizes) == 1:
            remarks.append(_ONE_BATCH(column=self.batch))
        elif self._removes_signal:
            column = self.batch
            remarks.append(paragraph([REMOVES_SIGNAL(column=column), ADD_THE_BATCH(column=column)]))
        remarks += [
            *harmoniser.notes(),
            *negative_notes(rows, harmoniser.apply(rows), self.transform),
        ]
        if not harmoniser.usable.all():
            events.append(_CONSTANT_FEATURE())
        return Harmonisation(harmoniser, self._levels, tuple(remarks), tuple(events))

    def methods(self) -> list[Note]:
        return [*self.sentences(self.batch), _FROM_TRAINING()]


def batch_columns(methods: Sequence[str]) -> list[str]:
    """The batches of a model's ComBat steps, from its Methods, which a saved fit holds too."""
    return [note.values["column"] for note in HARMONISED.within(methods)]


def adapted_batches(methods: Sequence[str]) -> list[tuple[str, str]]:
    """The column and the label of each batch that ``adapt`` matched to the training scale."""
    notes = [*_MATCHED.within(methods), *_MATCHED_IN_MEAN.within(methods)]
    return list(dict.fromkeys((note.values["column"], note.values["batch"]) for note in notes))


def _batched(sample: Sample, batch: str, levels: CovariateLevels) -> Batched:
    covariates = encode_covariates(sample.side, levels)
    batches = labels(sample.side[batch])
    return Batched(sample.block, sample.names, batches, sample.clusters, covariates)
