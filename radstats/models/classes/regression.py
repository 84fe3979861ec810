"""What the multinomial and the ordinal model share."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from radstats.data.classes import Classes, as_order
from radstats.data.formula.parse import ResolvedFormula
from radstats.data.layout import Response
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.models.chain import Chain
from radstats.models.classes.final import ClassLinearFit, classes_of, family_of
from radstats.models.classes.regression_fit import ClassRegressionFit
from radstats.models.classes.response import class_response, filter_methods, refuse_binary_options
from radstats.models.classes.signature import ClassSignatureChain
from radstats.models.regression.model import MIXING, RegressionModel
from radstats.models.signature.chain import SignatureChain
from radstats.notes import Note, Sentence
from radstats.outcomes.kinds import kind_of
from radstats.stats.classes.penalised import tuned_fit
from radstats.stats.classes.regression import ClassRegression
from radstats.stats.splits import assign_folds
from radstats.steps.standardize import centres_and_scales

Fitted = TypeVar("Fitted", bound=ClassRegressionFit)

_TUNING_FOLDS = 10

_METHODS = Sentence(
    "classes_methods", "{subject} was a {regression}, fitted by maximum likelihood."
)
_ROBUST = Sentence(
    "classes_robust", "Standard errors were cluster-robust, by patient ({@Liang and Zeger 1986})."
)
_TOO_WIDE = Sentence(
    "classes_too_wide",
    "There are as many coefficients as rows, or more. Combine the features with "
    "steps=[rs.Signature()], or use penalty='lasso' or 'ridge'.",
)


@dataclass(frozen=True, kw_only=True)
class ClassRegressionModel(RegressionModel[Fitted]):
    """``signature_methods`` says how a binary signature serves its classes."""

    signature_methods: ClassVar[Note]
    repeats_tuning = False

    order: Sequence[Any] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "order", as_order(self.order))
        refuse_binary_options(self)

    @abstractmethod
    def reference_of(self, outcome: Classes) -> int | None:
        """The position of the reference class; None for proportional odds."""

    def response(self, formula: ResolvedFormula, data: pd.DataFrame) -> Response:
        return class_response(formula, data, as_order(self.order))

    def resolve(self, data: pd.DataFrame) -> Chain:
        chain = super().resolve(data)
        return ClassSignatureChain(**vars(chain)) if isinstance(chain, SignatureChain) else chain

    def learn_final(self, sample: Sample, *, seed: int, n_jobs: int | None) -> ClassLinearFit:
        if not (self.penalty and sample.names):
            return self._unpenalised(sample)
        named = self._unpenalised(sample.keep(()))
        kept = ~np.isin(named.columns, named.aliased)
        x = np.column_stack([named.matrix(sample)[:, kept], sample.block])
        centres, scales = centres_and_scales(x)
        z, outcome, family = (x - centres) / scales, classes_of(sample), named.family
        strata, n_folds = kind_of(outcome).fold_strata(outcome, sample.clusters, _TUNING_FOLDS)
        tuned = tuned_fit(
            family,
            outcome.codes,
            z[:, : kept.sum()],
            z[:, kept.sum() :],
            assign_folds(sample.clusters, strata, n_folds, np.random.default_rng(seed)),
            alpha=MIXING[self.penalty],
            rule=self.rule,
            weak_prior=named.separated,
        )
        slopes = tuned.slopes / scales[:, None]
        of_named = np.zeros(named.coefficients.shape)
        of_named[kept], of_block = np.vsplit(slopes[:, : len(family.directions)], [kept.sum()])
        selected = of_block.any(axis=1) & (np.ptp(sample.block, axis=0) > 0)
        return replace(
            named,
            features=tuple(np.array(sample.names, dtype=object)[selected]),
            intercepts=tuned.intercepts - centres @ slopes,
            coefficients=np.vstack([of_named, of_block[selected]]),
            penalty=tuned.penalty,
            weak_prior=named.separated,
            separated=False,
        )

    def _unpenalised(self, sample: Sample) -> ClassLinearFit:
        outcome = classes_of(sample)
        design, named = sample.terms.learn(sample.named, len(sample))
        x, columns = np.column_stack([named, sample.block]), (*design.columns, *sample.names)
        reference = self.reference_of(outcome)
        family = family_of(len(outcome.labels), reference)
        if len(columns) * len(family.directions) >= len(np.unique(sample.rows)):
            raise FitError(_TOO_WIDE())
        fit = ClassRegression.of(family, outcome.codes, x, columns)
        intercepts, slopes = np.split(fit.estimates, [family.n_classes - 1])
        return ClassLinearFit(
            design=design,
            features=sample.names,
            labels=outcome.labels,
            reference=reference,
            intercepts=intercepts,
            coefficients=slopes.reshape(len(columns), len(family.directions)),
            aliased=tuple(np.array(columns, dtype=object)[~fit.kept]),
            separated=fit.by_firth,
        )

    def final_methods(self, subject: Note) -> list[Note]:
        own = self.fitting_methods(subject) or [
            _METHODS(subject=subject, regression=self.regression)
        ]
        if self.signatures:
            own.insert(0, self.signature_methods)
        return [*filter_methods(self), *own]

    def robust_errors(self, *, clustered: bool) -> Note | None:
        return _ROBUST() if clustered else None
