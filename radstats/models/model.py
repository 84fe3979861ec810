"""What users declare: an immutable, unfitted model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar, cast

import pandas as pd

from radstats.data.columns import as_frame
from radstats.data.formula.parse import ResolvedFormula, resolve_formula
from radstats.data.layout import Layout, Prepared, Response
from radstats.data.patients import ClusterChoice, check_cluster
from radstats.data.sample import Sample
from radstats.data.sparse_features import without_sparse_features
from radstats.errors import FormulaError, OptionError, check_count, check_fraction
from radstats.models.chain import Chain, FinalFit, TrainedChain
from radstats.models.cutoffs import (
    Cutoffs,
    Flexibility,
    as_cutoffs,
    crossing_notes,
    cutoff_rows,
    cutoffs_methods,
)
from radstats.models.fit import Fit, Training
from radstats.models.pooled import pooled_final
from radstats.models.procedure import Predictor, Procedure
from radstats.models.training_data.case_mix import ObservedRisk, case_mix
from radstats.models.training_data.concerns import collinear_predictors
from radstats.models.training_data.leak import given_methods, leak_notes, remember
from radstats.models.training_data.spans import spans_of
from radstats.notes import ModelMethods, Note, Sentence, names
from radstats.outcomes.binary.kind import BINARY
from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.kinds import kind_of, require_kind, response_of
from radstats.result import Source, tidy_frame
from radstats.runner.parallel import one_blas_thread
from radstats.runner.progress import working
from radstats.stats.splits import DEFAULT_SEED
from radstats.steps.base import Step, sentences_of
from radstats.steps.declared import as_steps

Fitted = TypeVar("Fitted", bound=Fit)

FINAL_MODEL = Sentence("model_final", "The final model")()

_NO_PREDICTOR = Sentence(
    "model_no_predictor", "No predictor was kept, so every {#row} gets the same prediction."
)
_DEVELOPED = Sentence("model_developed", "The model {model} was developed on {counts}.")
_DEVELOPED_FROM = Sentence(
    "model_developed_from",
    "The model {model} was developed on {counts} and {n} candidate {n:feature|features}.",
)
DROPPED = Sentence("model_dropped", "{#rows:capital} with missing values were left out.")
UNFILLED = Sentence(
    "model_dropped_unfilled",
    "{#rows:capital} lacking the outcome, or another value that is never imputed, were left out.",
)
_FORMULA = Sentence("model_formula", "{formula:formula}")
_CATEGORIES = Sentence(
    "model_categories", "Categorical columns ({columns}) always stay in the model."
)


@dataclass(frozen=True)
class Model(ABC, Generic[Fitted]):
    """A whole analysis, from raw columns to a score, that any resample can replay."""

    @property
    @abstractmethod
    def title(self) -> str:
        """The kind of model, such as "Logistic regression"."""

    @abstractmethod
    def describe(self) -> str:
        """The model in one line, such as its formula."""

    @abstractmethod
    def resolve(self, data: pd.DataFrame) -> Procedure:
        """Match names to columns and check the roles. Nothing is learnt here."""

    @abstractmethod
    def sentences(self) -> list[str]:
        """Sentences for a Methods section, in the past tense: a ``Note`` for each."""

    def methods(self) -> str:
        """How the model is built, as text for a Methods section."""
        return " ".join(self.sentences())

    @working("Fitting")
    def fit(
        self,
        data: pd.DataFrame,
        *,
        seed: int = DEFAULT_SEED,
        n_jobs: int | None = None,
        level: float = 0.95,
    ) -> Fitted:
        """Learn the steps, the final fit and any cutoffs from ``data``.

        Returns
        -------
        Fit

        See Also
        --------
        validate, evaluate
        """
        data = as_frame(data)
        check_count("seed", seed, least=0)
        check_fraction("level", level)
        procedure, prepared = self._prepare(data)
        with one_blas_thread():
            predictor = procedure.train(prepared.sample, seed=seed, n_jobs=n_jobs)
            training = Training(
                self,
                procedure,
                prepared.sample,
                data.loc[prepared.used, list(procedure.layout.columns)],
                pd.Series(prepared.used, index=data.index),
                (*prepared.notes, *procedure.notes, *leak_notes(procedure.layout.predictors, data)),
                seed,
                data.loc[prepared.used].drop(columns=list(procedure.layout.columns)),
            )
            blind = isinstance(procedure, Chain) and not any(
                step.uses_outcome for step in procedure.steps
            )
            remember(predictor, procedure.layout, data, prepared.used, blind)
            return self.elaborate(self._summarised(training, predictor, Source.of(data)), level)

    def elaborate(self, fit: Fit, level: float) -> Fitted:
        """Add what this kind of model shows beyond any other."""
        return cast(Fitted, fit)

    def _summarised(self, training: Training, predictor: Predictor, source: Source) -> Fit:
        """The fit as every kind of model has it."""
        layout = training.procedure.layout
        counts, needed = layout.counted(training.sample), layout.narrowed(predictor.needs())
        notes = [counts.sentence(), *training.notes, *predictor.notes()]
        if predictor.is_empty:
            notes.append(_NO_PREDICTOR())
        opening = _DEVELOPED(model=self.describe(), counts=counts.phrase())
        if layout.block:
            opening = _DEVELOPED_FROM(**opening.values, n=len(layout.block))
        is_filled = layout.complete_predictors != layout.predictors
        dropped = [] if training.rows_used.all() else [UNFILLED() if is_filled else DROPPED()]
        given = given_methods(layout.predictors)
        # Only a single final fit reads all of its predictors together.
        together = (
            [*needed.named, *predictor.selected] if isinstance(predictor, TrainedChain) else []
        )
        return Fit(
            estimates=tidy_frame([*predictor.estimates(), *cutoff_rows(predictor.cutoffs)]),
            notes=(*notes, *crossing_notes(predictor.cutoffs)),
            source=source,
            title=self.title,
            description=self.describe(),
            _model_methods=ModelMethods(opening, (*dropped, *given, *self.sentences())),
            _layout=layout,
            _counts=counts,
            _predictor=predictor,
            _case_mix=case_mix(needed, training.sample),
            _observed_risk=ObservedRisk.of(training.sample.outcome),
            _spans=spans_of(needed, training.sample),
            _collinear=tuple(collinear_predictors(training.data, together)),
            _training=training,
            _seed=training.seed,
        )

    def _prepare(self, data: pd.DataFrame) -> tuple[Procedure, Prepared]:
        procedure = self.resolve(data)
        prepared = procedure.layout.prepare(data)
        kept = data[prepared.used]
        levels = procedure.layout.levels
        if all(kept[name].nunique() == len(levels[name]) for name in levels):
            return procedure, prepared
        # A level of dropped rows alone must be neither the reference nor known at prediction.
        procedure = self.resolve(kept)
        again, used = procedure.layout.prepare(kept), prepared.used.copy()
        used[used] = again.used
        return procedure, Prepared(
            again.sample, used, tuple(dict.fromkeys(prepared.notes + again.notes))
        )


@dataclass(frozen=True)
class FormulaModel(Model[Fitted]):
    """A formula, steps that act on its feature block, and one final fit.

    It ``serves`` some kinds of outcome, and refuses the others by name.
    """

    serves: ClassVar[tuple[OutcomeKind[Any], ...]] = (BINARY,)
    takes_strata: ClassVar[bool] = False
    takes_signatures: ClassVar[bool] = False
    # Whether the mean of several final fits' numbers is itself a fit, as with coefficients.
    can_be_pooled: ClassVar[bool] = False

    formula: str
    _: KW_ONLY
    steps: Sequence[Any] = ()
    cluster: ClusterChoice = None
    event: object = None
    cutoffs: Cutoffs = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", as_steps(self.steps))
        object.__setattr__(self, "cutoffs", as_cutoffs(self.cutoffs))
        check_cluster(self.cluster)
        if not self.takes_signatures and any(step.role == "scores" for step in self.steps):
            raise OptionError(
                f"{type(self).__name__} would trust a Signature's scores of its own training rows. "
                "Put the Signature in rs.Logistic or rs.Cox; for a score made by a classifier, use "
                "rs.Signature(learner=...)."
            )
        if self.is_pooled and not self.can_be_pooled:
            raise OptionError(
                f"{type(self).__name__} has no coefficients to pool, so it cannot take "
                "Impute(method='multiple'). Use rs.Impute(), or a regression such as rs.Logistic "
                "or rs.Cox."
            )
        if self.is_pooled and any(step.role == "adds rows" for step in self.steps):
            raise OptionError(
                "SMOTE's rows are no patients, so they cannot be imputed by "
                "Impute(method='multiple'). Leave out SMOTE, or use rs.Impute()."
            )

    @property
    def is_pooled(self) -> bool:
        """Whether its final fit is pooled over imputations."""
        return any(step.needs_pooling for step in self.steps)

    @abstractmethod
    def learn_final(self, sample: Sample, *, seed: int, n_jobs: int | None) -> FinalFit:
        """Fit the last stage to what the steps leave, which may be no predictor at all."""

    @abstractmethod
    def final_methods(self, subject: Note) -> list[Note]:
        """Methods sentences on the last stage, of which the first opens with ``subject``."""

    @property
    def kind(self) -> OutcomeKind[Any]:
        """The kind of outcome that its options declare, as Methods need it before any data."""
        return self.serves[0]

    @property
    def flexibility(self) -> Flexibility:
        return Flexibility.LEARNER

    @property
    def ratio(self) -> str:
        """The name of an exponentiated coefficient of its final fit's ``regress``."""
        return self.kind.ratio

    def response(self, formula: ResolvedFormula, data: pd.DataFrame) -> Response:
        """The outcome's columns and coding. An option that bears on those is read here."""
        return response_of(formula, data, self.event)

    def describe(self) -> str:
        return _FORMULA(formula=self.formula)

    def steps_methods(self) -> list[tuple[str, ...]]:
        """The sentences of each step."""
        return [tuple(sentences_of(step.for_outcome(self.kind))) for step in self.steps]

    def sentences(self) -> list[str]:
        return [
            *(sentence for step in self.steps_methods() for sentence in step),
            *self.final_methods(FINAL_MODEL),
            *cutoffs_methods(as_cutoffs(self.cutoffs), self.flexibility),
        ]

    def resolve(self, data: pd.DataFrame) -> Chain:
        steps: tuple[Step, ...] = tuple(self.steps)
        required = [name for step in steps for name in step.side_columns()]
        side = tuple(dict.fromkeys(required + [n for s in steps for n in s.training_columns()]))
        formula = resolve_formula(self.formula, data, cluster=self.cluster, side=side)
        response = self.response(formula, data)
        remedy = f"For this, use {kind_of(response).model}."
        require_kind(type(self).__name__, self.serves, response, remedy, FormulaError)
        layout = Layout.of(formula, response)
        self.check(formula)
        imputes = any(step.imputes for step in steps)
        notes: tuple[str, ...] = ()
        if not imputes:
            essential = [*layout.columns, *required]
            formula, notes = without_sparse_features(formula, data, essential)
            layout = Layout.of(formula, response)
        if steps:
            notes += _categories_note(formula)

        predictors = {*layout.named, *layout.block}
        complete = {*required, *formula.terms.strata}
        if not imputes:
            complete |= predictors
        layout = replace(layout, side=side)
        optional = tuple(name for name in layout.predictors if name not in complete)
        layout = replace(layout, may_be_missing=optional)
        cutoffs = as_cutoffs(self.cutoffs)
        for step in steps:
            step.check(layout)
        for cutoff in cutoffs:
            cutoff.check(layout.response)
        return Chain(
            layout=layout,
            cutoffs=cutoffs,
            flexibility=self.flexibility,
            notes=(*formula.notes, *notes),
            terms=formula.terms,
            steps=tuple(step.for_study(layout, data) for step in steps),
            learn_final=(
                partial(pooled_final, self.learn_final) if self.is_pooled else self.learn_final
            ),
        )

    def check(self, formula: ResolvedFormula) -> None:
        """Refuse a formula that this model cannot fit."""
        name = type(self).__name__
        if formula.terms.strata and not self.takes_strata:
            raise FormulaError(f"{name} has no strata(). Add the column as a term instead.")
        selecting = [type(step).__name__ for step in self.steps if step.role == "selects"]
        if selecting and not formula.block:
            raise FormulaError(
                f"{selecting[0]} selects from the feature block, and this formula has none: named "
                "terms always stay. List the candidates with cols('a', 'b*'), radiomics() or '.'."
            )


def _categories_note(formula: ResolvedFormula) -> tuple[str, ...]:
    if not formula.categories:
        return ()
    return (_CATEGORIES(columns=names(formula.categories)),)
