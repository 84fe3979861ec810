"""A scikit-learn transformer or selector as a step."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
from scipy.sparse import issparse

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import DataError, FormulaError, listed
from radstats.notes import Note, Sentence
from radstats.outcomes.binary.kind import BINARY
from radstats.outcomes.kinds import require_kind
from radstats.stats.round_off import merge_round_off
from radstats.steps.base import OTHER_SELECTORS, Learnt, Selection, Step
from radstats.steps.estimators import fitted_copy, one_line, own_copy, parts_of

_SELECTED = Sentence(
    "transformer_selected",
    "Features were selected by {estimator}, fitted to training {#rows} only.",
)
_TRANSFORMED = Sentence(
    "transformer_transformed",
    "Features were transformed by {estimator}, fitted to training {#rows} only.",
)


@dataclass(frozen=True)
class Transformation(Learnt):
    """A fitted transformer, which turns the features ``inputs`` into ``outputs``."""

    estimator: Any
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    def apply(self, sample: Sample) -> Sample:
        name = type(self.estimator).__name__
        if gaps := [column for column, values in sample.named.items() if np.isnan(values).any()]:
            raise DataError(
                f"{name} fills in the feature block only, and the named terms {listed(gaps)} have "
                "missing values. Use rs.Impute()."
            )
        sample = sample.keep(self.inputs)
        if sample.names != self.inputs:
            # No output reached the final fit, so the inputs were not read.
            return sample.keep(())
        block = _transformed(self.estimator, sample.block)
        undefined = np.array(self.outputs)[~np.isfinite(block).all(axis=0)]
        if len(undefined):
            raise DataError(
                f"{name} gave infinite or undefined values of {listed(undefined)}. Correct the "
                "features, or choose a transform that suits their range."
            )
        return sample.with_block(block, self.outputs)

    def apply_to_training(self, sample: Sample) -> Sample:
        sample = self.apply(sample)
        return sample.with_block(merge_round_off(sample.block))

    def needs(self, wanted: frozenset[str]) -> frozenset[str]:
        if wanted.isdisjoint(self.outputs):
            return wanted
        return wanted.difference(self.outputs).union(self.inputs)


@dataclass(frozen=True)
class Transformer(Step):
    """Fits a copy of ``estimator`` to the feature block of the training rows."""

    title = Sentence("step_transformer", "Transformation")()
    role: ClassVar[Literal["selects", "transforms"]] = "transforms"

    estimator: Any

    @property
    def uses_outcome(self) -> bool:
        from sklearn.utils import get_tags

        # Only scikit-learn's own tags can say that the outcome goes unread, and SelectKBest's do
        # so wrongly, since its score_func need not read it.
        return any(
            not type(part).__module__.startswith("sklearn.")
            or get_tags(part).target_tags.required
            or hasattr(part, "score_func")
            for part in parts_of(self.estimator)
        )

    def check(self, layout: Layout) -> None:
        name = type(self.estimator).__name__
        if self.uses_outcome:
            require_kind(name, [BINARY], layout.response, OTHER_SELECTORS)
        if not layout.block:
            remedy = ", or use rs.Impute(), which fills in named terms too" if self.imputes else ""
            raise FormulaError(
                f"{name} acts on the feature block, and this formula has none. List the features "
                f"with cols('a', 'b*'), radiomics() or '.'{remedy}."
            )

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Learnt:
        if not sample.names:
            return Selection(())
        sample = sample.take(sample.patient_order())
        y = sample.outcome.events.astype(int) if self.uses_outcome else None
        fitted, _ = fitted_copy(self.estimator, sample.block.copy(), y, seed=seed, settings={})
        if self.role == "selects":
            return Selection(tuple(sample.names[j] for j in fitted.get_support(indices=True)))
        return Transformation(fitted, sample.names, _output_names(fitted, sample))

    def methods(self) -> Note:
        sentence = _SELECTED if self.role == "selects" else _TRANSFORMED
        return sentence(estimator=one_line(self.estimator))


@dataclass(frozen=True)
class Selector(Transformer):
    title = Sentence("step_selector", "Feature selection")()
    role = "selects"


@dataclass(frozen=True)
class Imputer(Transformer):
    title = Sentence("step_imputer", "Imputation")()
    imputes = True


def as_transformer(estimator: Any) -> Transformer:
    """The step that fits the role of a scikit-learn object."""
    if hasattr(estimator, "get_support"):
        return Selector(own_copy(estimator))
    if any(type(part).__module__.startswith("sklearn.impute.") for part in parts_of(estimator)):
        return Imputer(own_copy(estimator))
    return Transformer(own_copy(estimator))


def _transformed(estimator: Any, block: np.ndarray) -> np.ndarray:
    # A transformer with copy=False would otherwise overwrite rows that other folds share.
    values = estimator.transform(block.copy())
    return np.asarray(values.toarray() if issparse(values) else values, dtype=float)


def _output_names(fitted: Any, sample: Sample) -> tuple[str, ...]:
    if all(
        hasattr(p, "get_feature_names_out") for p in parts_of(fitted) if hasattr(p, "transform")
    ):
        return tuple(map(str, fitted.get_feature_names_out(sample.names)))
    width = _transformed(fitted, sample.block).shape[1]
    if width == len(sample.names):
        return sample.names
    return tuple(f"{type(fitted).__name__.lower()}{j}" for j in range(width))
