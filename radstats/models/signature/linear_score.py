"""The last stage of a linear signature: a weighted sum of clipped, standardised features."""

from dataclasses import dataclass, fields, replace

import numpy as np

from radstats.data.classes import Classes, OrderedClasses
from radstats.data.formula.terms import Design, Terms
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.models.chain import FinalFit
from radstats.notes import Sentence
from radstats.outcomes.kinds import kind_of
from radstats.result import Plot
from radstats.stats.classes.dichotomies import class_flip_test, stacked_cuts
from radstats.stats.signature.null_model import NullModel
from radstats.stats.signature.recipe import LinearScore, clip_limits, fit_signature
from radstats.stats.signature.sign_flip import SignFlipTest, sign_flip_test
from radstats.steps.lasso import LassoSelection
from radstats.steps.standardize import centres_and_scales

NO_TERMS = Design(Terms(), {}, (), ())

_TOO_WIDE = Sentence(
    "signature_too_wide",
    "A Signature with penalty=None has as many features as rows, or more. Give it a selecting "
    "step, such as steps=[rs.StabilityLasso()], or a penalty.",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearScoreFit(FinalFit):
    """The arrays of a ``LinearScore``, for the ``features`` that it kept."""

    lower: np.ndarray
    upper: np.ndarray
    centres: np.ndarray
    scales: np.ndarray
    coefficients: np.ndarray
    lasso: LassoSelection | None = None

    @property
    def is_empty(self) -> bool:
        return not self.coefficients.any()

    @property
    def clips(self) -> bool:
        return bool(np.isfinite(self.lower).all())

    def score(self, sample: Sample) -> np.ndarray:
        z = (np.clip(self.matrix(sample), self.lower, self.upper) - self.centres) / self.scales
        # A matrix product would round a row differently according to the rows around it.
        return np.ascontiguousarray(z * self.coefficients).sum(axis=1)

    def plots(self) -> dict[str, Plot]:
        return self.lasso.plots() if self.lasso else {}


def null_model(sample: Sample, columns: np.ndarray) -> NullModel:
    """The regression of these rows on ``columns``, in the family that their kind penalises."""
    outcome = sample.outcome
    strata = sample.stratum_codes() if sample.terms.strata else None
    family = kind_of(outcome).lasso_problem(outcome, np.zeros((len(sample), 1)), strata=strata)
    return NullModel(
        events=family.events,
        named=columns,
        clusters=sample.clusters,
        time=family.time,
        strata=family.strata,
    )


def flip_test(sample: Sample, *, seed: int) -> SignFlipTest:
    """Test that the block adds nothing to the named terms."""
    outcome, named = sample.outcome, sample.named_matrix()
    if not isinstance(outcome, Classes):
        return sign_flip_test(sample.block, null_model(sample, named), seed=seed)
    ordered = isinstance(outcome, OrderedClasses)
    return class_flip_test(
        outcome.codes, sample.block, named, sample.clusters, ordered=ordered, seed=seed
    )


def fit_linear_score(
    sample: Sample, *, penalty: str | None, n_repeats: int, seed: int, n_jobs: int | None
) -> LinearScoreFit:
    """Learn the block's coefficients beside the sample's named terms."""
    score, lasso = None, None
    if penalty and sample.names:
        outcome, named = sample.outcome, sample.named_matrix()
        if isinstance(outcome, OrderedClasses):
            features, null = stacked_cuts(outcome.codes, sample.block, named, sample.clusters)
        else:
            features, null = sample.block, null_model(sample, named)
        fit = fit_signature(features, null, penalty=penalty, n_repeats=n_repeats, seed=seed)
        score = fit.score if features is sample.block else _reclipped(fit.score, sample.block)
        if fit.lasso is not None:
            varying = tuple(np.array(sample.names, dtype=object)[fit.varying])
            lasso = LassoSelection.of(fit.lasso, varying, first=null.named.shape[1])
    score = score or _unpenalised(sample)
    kept = score.coefficients != 0
    if penalty in ("blend", "ridge") and kept.any():
        # A ridge selects nothing, though a feature that is constant once clipped counts for 0.
        kept[:] = True
    return LinearScoreFit(
        design=NO_TERMS,
        features=tuple(np.array(sample.names, dtype=object)[kept]),
        lasso=lasso,
        **{each.name: getattr(score, each.name)[kept] for each in fields(score)},
    )


def _reclipped(score: LinearScore, features: np.ndarray) -> LinearScore:
    """A percentile of stacked rows may lie between two copies, and so be a patient's value."""
    lower, upper = clip_limits(features)
    return replace(
        score, lower=lower, upper=upper, centres=features.clip(lower, upper).mean(axis=0)
    )


def _unpenalised(sample: Sample) -> LinearScore:
    """The refit of the stability paper, which clips nothing."""
    centres, scales = centres_and_scales(sample.block)
    coefficients = np.zeros(len(sample.names))
    if sample.names:
        design, named = sample.terms.learn(sample.named, len(sample))
        x, outcome = np.column_stack([named, (sample.block - centres) / scales]), sample.outcome
        if x.shape[1] >= len(np.unique(sample.rows)):
            raise FitError(_TOO_WIDE())
        terms = (*design.columns, *sample.names)
        regression = kind_of(outcome).regress(outcome, x, terms, sample.stratum_codes(), None)
        coefficients = regression.estimates[-len(sample.names) :]
    limit = np.full(len(sample.names), np.inf)
    return LinearScore(
        lower=-limit, upper=limit, centres=centres, scales=scales, coefficients=coefficients
    )
