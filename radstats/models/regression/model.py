"""What logistic and Cox models share: a penalty on the block, and inference on coefficients."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
import pandas as pd

from radstats.data.formula.parse import ResolvedFormula
from radstats.data.sample import Sample
from radstats.errors import FitError, FormulaError, OptionError, check_choice, listed
from radstats.models.chain import Chain
from radstats.models.cutoffs import Flexibility
from radstats.models.display.spreads import spreads_of
from radstats.models.fit import Fit
from radstats.models.model import FormulaModel
from radstats.models.pooled import pooled_regression
from radstats.models.regression.fit import RegressionFit, coefficient_rows, is_clustered
from radstats.models.regression.linear import LinearFit
from radstats.models.regression.missing_information import (
    FRACTION,
    POOLED_INFERENCE,
    drawing_methods,
    without_profiles,
)
from radstats.models.signature.chain import SignatureChain, weight_methods
from radstats.models.signature.step import Signature
from radstats.models.training_data.concerns import collinear_predictors
from radstats.models.training_data.leak import LEAKED
from radstats.notes import Note, Sentence
from radstats.stats.clusters import has_repeats
from radstats.stats.regression.term_tests import few_clusters_notes
from radstats.stats.signature.recipe import ELASTIC_NET_ALPHA
from radstats.steps.drop_collinear import independent_columns

if TYPE_CHECKING:
    from radstats.stats.lasso.tuning import TunedFit

Fitted = TypeVar("Fitted", bound=RegressionFit)

MIXING = {"lasso": 1.0, "ridge": 0.0, "elastic_net": ELASTIC_NET_ALPHA}

_TITLE = Sentence("regression_title", "{regression:capital}")
_LASSO_TITLE = Sentence("regression_lasso_title", "LASSO {regression}")
_RIDGE_TITLE = Sentence("regression_ridge_title", "Ridge {regression}")
_ELASTIC_NET_TITLE = Sentence("regression_elastic_net_title", "Elastic-net {regression}")
_UNREACHED = Sentence(
    "regression_unreached",
    "A missing confidence limit lies too far out to compute: the events are too few.",
)
_LASSO = Sentence("regression_lasso", "LASSO ({@Tibshirani 1996})")
_RIDGE = Sentence("regression_ridge", "ridge")
_ELASTIC_NET = Sentence(
    "regression_elastic_net", "half-LASSO, half-ridge elastic-net ({@Zou and Hastie 2005})"
)
_PENALISED = Sentence(
    "regression_penalised",
    "{subject} was a {penalty} {regression}, with prespecified terms unpenalised and the penalty "
    "chosen by {tuning}.",
)
_REGRESSION_TOO_WIDE = Sentence(
    "regression_too_wide",
    "There are as many predictors as rows, or more. Combine them with "
    "steps=[rs.Signature()], select with steps=[rs.StabilityLasso()], or use penalty='lasso'.",
)


@dataclass(frozen=True, kw_only=True)
class RegressionModel(FormulaModel[Fitted]):
    """A regression that may shrink its feature block."""

    regression: ClassVar[Note]
    repeats_tuning: ClassVar[bool] = True
    takes_signatures = True
    can_be_pooled = True

    penalty: str | None = None
    rule: str = "min"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("penalty", self.penalty, [None, *MIXING])
        check_choice("rule", self.rule, ["1se", "min"])
        names = [signature.name for signature in self.signatures]
        if names and self.penalty:
            raise OptionError(
                "A Signature has a penalty of its own. Move penalty= there, as in "
                f"rs.Signature(penalty={self.penalty!r})."
            )
        if self.penalty and self.is_pooled:
            raise OptionError(
                "penalty= cannot be pooled over Impute(method='multiple'), as each imputation "
                "would tune it on its own outcomes. Shrink the block with "
                f"rs.Signature(penalty={self.penalty!r}) among the steps, or use rs.Impute()."
            )
        if twice := [name for name in dict.fromkeys(names) if names.count(name) > 1]:
            raise OptionError(
                f"Two signatures are called {listed(twice)}. Name each, as in "
                "rs.Signature('ct_score', features=\"cols('ct_*')\")."
            )

    @property
    def signatures(self) -> list[Signature]:
        return [step for step in self.steps if isinstance(step, Signature)]

    @property
    def flexibility(self) -> Flexibility:
        if any(signature.learner is not None for signature in self.signatures):
            return Flexibility.LEARNER
        if self.penalty or self.signatures:
            return Flexibility.MANY_TERMS
        return Flexibility.PLAIN_REGRESSION

    def resolve(self, data: pd.DataFrame) -> Chain:
        return SignatureChain.of(super().resolve(data), data)

    @property
    def title(self) -> str:
        titles = {"lasso": _LASSO_TITLE, "ridge": _RIDGE_TITLE, "elastic_net": _ELASTIC_NET_TITLE}
        return titles.get(str(self.penalty), _TITLE)(regression=self.regression)

    @abstractmethod
    def robust_errors(self, *, clustered: bool) -> Note | None:
        """The sentence on its sandwich errors, or None if they are the model's own."""

    @abstractmethod
    def extend(self, fit: Fit, **fields: Any) -> Fitted:
        """The fit as this model's own class."""

    def elaborate(self, fit: Fit, level: float) -> Fitted:
        after_selection = bool(self.penalty) or any(step.uses_outcome for step in self.steps)
        after_selection |= bool(LEAKED.among(fit.notes))
        own = self.extend(
            fit, _coefficients=pd.DataFrame(), _after_selection=after_selection, _level=level
        )
        final = own._final
        training = own._require_training("Inference").sample
        sample = own._chain.transformed_training(training)
        robust = self.robust_errors(clustered=is_clustered(fit))
        clusters = sample.clusters if robust else None
        rows = pd.DataFrame(final.by_term().items(), columns=["term", "estimate"])
        footer, inference, unreached = [], [], []
        if final.has_inference and not self.signatures and rows["estimate"].notna().any():
            regression = pooled_regression(final, sample, clusters)
            found = regression.rows(level).assign(estimate=rows["estimate"])
            rows, footer = found, [regression.goodness_of_fit()]
            if found.dropna(subset="se")[["lower", "upper"]].isna().to_numpy().any():
                unreached = [_UNREACHED()]
        if not (after_selection or fit._after_imputation):
            inference = [robust, *few_clusters_notes(clusters)] if robust else []
            if FRACTION in rows:
                inference.append(POOLED_INFERENCE)
        notes, firth = fit.notes, tuple[str, ...](final.firth_notes())
        drawing = []
        if fit._predictor.drawn():
            drawing = drawing_methods(clustered=has_repeats(sample.clusters))
            notes, firth = without_profiles(notes, final), without_profiles(firth, final)
        return replace(
            own,
            _coefficients=coefficient_rows(rows),
            _collinear=_collinear_columns(final.matrix(sample), final),
            _footer=tuple(footer),
            _spreads=spreads_of(own._chain, training),
            notes=(*notes, *inference, *unreached),
            _model_methods=fit._methods_with([*drawing, *firth, *inference]),
        )._with_estimates()

    def check(self, formula: ResolvedFormula) -> None:
        super().check(formula)
        if self.penalty and not formula.block:
            raise FormulaError(
                "penalty= shrinks the feature block, and this formula has none: named terms are "
                "never penalised. List the terms to shrink with cols('a', 'b*') or '.'."
            )

    def fitting_methods(self, subject: Note) -> list[Note]:
        """How a penalty or a signature was fitted; nothing for a plain regression."""
        if self.signatures:
            return weight_methods(subject, self.regression)
        return [self._penalty_methods(subject)] if self.penalty else []

    def _penalty_methods(self, subject: Note) -> Note:
        from radstats.steps.lasso import tuning_phrase

        penalty = {"lasso": _LASSO, "ridge": _RIDGE, "elastic_net": _ELASTIC_NET}[str(self.penalty)]
        return _PENALISED(
            subject=subject,
            penalty=penalty(),
            regression=self.regression,
            tuning=tuning_phrase(self.rule, repeated=self.repeats_tuning),
        )

    def shrunken(self, sample: Sample, *, seed: int, n_jobs: int | None) -> dict[str, Any]:
        """The fields of a ``LinearFit`` with a tuned penalty on the block."""
        from radstats.steps.lasso import LassoSelection

        design, named = sample.terms.learn(sample.named, len(sample))
        kept = _estimable(named, sample.stratum_codes())
        tuned = _tuned(sample, named[:, kept], MIXING[str(self.penalty)], self.rule, seed, n_jobs)
        of_named = np.zeros(len(design.columns))
        of_block, of_named[kept] = np.split(tuned.coefficients, [len(sample.names)])
        return {
            "design": design,
            "features": tuple(np.array(sample.names, dtype=object)[of_block != 0]),
            "intercept": tuned.intercept,
            "coefficients": np.append(of_named, of_block[of_block != 0]),
            "aliased": tuple(name for j, name in enumerate(design.columns) if j not in kept),
            "penalty": tuned.penalty,
            "weak_prior": tuned.separated,
            "lasso": LassoSelection.of(tuned, sample.names) if self.penalty != "ridge" else None,
        }


def refuse_too_many_columns(x: np.ndarray, sample: Sample) -> None:
    n_rows = np.count_nonzero(np.bincount(sample.real().rows))
    if x.shape[1] >= n_rows:
        raise FitError(_REGRESSION_TOO_WIDE())


def _collinear_columns(x: np.ndarray, final: LinearFit) -> tuple[str, ...]:
    """Columns of numeric variables whose variance the other terms inflate more than tenfold."""
    owners = [*final.design.owners, *final.features]
    # The columns of a spline, a category or an interaction are collinear by construction.
    compared = [
        j
        for j, name in enumerate(final.columns)
        if name == owners[j] and ":" not in name and name not in final.aliased
    ]
    if final.penalty is not None:
        return ()
    names = [final.columns[j] for j in compared]
    return tuple(collinear_predictors(pd.DataFrame(x[:, compared], columns=names), names))


def _estimable(named: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """The positions of the columns that vary within strata, beyond what earlier ones explain."""
    within = named.copy()
    for code in np.unique(strata):
        within[strata == code] -= named[strata == code].mean(axis=0)
    lengths = np.linalg.norm(named - named.mean(axis=0), axis=0)
    return independent_columns(within / np.where(np.ptp(named, axis=0) > 0, lengths, np.inf))


def _tuned(
    sample: Sample, named: np.ndarray, alpha: float, rule: str, seed: int, n_jobs: int | None
) -> "TunedFit":
    from radstats.stats.lasso.batch import TIGHT, Batch
    from radstats.stats.lasso.tuning import tuned_fit
    from radstats.steps.lasso import lasso_problem

    problem = lasso_problem(sample, named, alpha)
    if not sample.added.any():
        return tuned_fit(problem, sample.clusters, rule=rule, seed=seed, n_jobs=n_jobs)
    # An added row mixes two patients and would leak across folds, so real rows choose the penalty.
    tuned = _tuned(sample.real(), named[~sample.added], alpha, rule, seed, n_jobs)
    if tuned.chosen == 0:
        return tuned
    batch = Batch(problem, np.ones((1, len(sample))))
    batch.start_from(tuned.path[tuned.chosen])
    batch.solve(tuned.penalty, TIGHT)
    intercept, coefficients = batch.raw_coefficients(0)
    return replace(tuned, intercept=intercept, coefficients=coefficients)
