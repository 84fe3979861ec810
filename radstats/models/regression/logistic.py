"""Logistic regression."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit

from radstats.data.sample import Sample
from radstats.errors import OptionError
from radstats.models.fit import Fit
from radstats.models.regression.fit import RegressionFit
from radstats.models.regression.linear import LinearFit
from radstats.models.regression.model import RegressionModel, refuse_too_many_columns
from radstats.notes import Note, Sentence
from radstats.stats.calibration_curve import shift_to_prevalence
from radstats.stats.regression.coefficients import Regression
from radstats.stats.regression.logistic import fit_logistic

_FIRTH = Sentence(
    "logistic_firth",
    "The outcome is separated, so Firth's penalised likelihood was used ({@Firth 1993}), with "
    "profile-likelihood inference ({@Heinze and Schemper 2002}).",
)
_SEPARATED = Sentence("logistic_separated", "the outcome was separated and Firth's fit was used")
_OVERSAMPLED = Sentence(
    "logistic_oversampled",
    "Synthetic observations are not patients, so a fit to them has no standard errors or tests.",
)
_METHODS = Sentence(
    "logistic_methods", "{subject} was a logistic regression, fitted by maximum likelihood."
)
_ROBUST = Sentence(
    "logistic_robust", "Standard errors were cluster-robust, by patient ({@Liang and Zeger 1986})."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class LogisticFinal(LinearFit):
    separated: bool = False
    oversampled: bool = False

    def score(self, sample: Sample) -> np.ndarray:
        return expit(self.linear_predictor(sample))

    @property
    def has_inference(self) -> bool:
        return super().has_inference and not self.oversampled

    def regress(self, sample: Sample, clusters: np.ndarray | None) -> Regression:
        if sample.added.any():
            raise OptionError(f"{_OVERSAMPLED()} Leave out SMOTE.")
        return super().regress(sample, clusters)

    def firth_notes(self) -> list[Note]:
        return [_FIRTH()] if self.separated else []

    def incidents(self) -> tuple[str, ...]:
        return (*super().incidents(), _SEPARATED()) if self.separated else super().incidents()

    def notes(self) -> tuple[str, ...]:
        return (*super().notes(), _OVERSAMPLED()) if self.oversampled else super().notes()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LogisticFit(RegressionFit):
    _ratio: ClassVar[str] = "odds_ratio"


@dataclass(frozen=True)
class Logistic(RegressionModel[LogisticFit]):
    """Logistic regression, after any steps.

    Parameters
    ----------
    formula
        Such as ``"malignant ~ rcs(diameter, 3) + cols('shape_*')"``. Named terms always stay.
    steps
        Steps that act on the feature block, in order. Every resample replays them.
    cluster
        The column of patient ids. Where a patient has several rows, resamples keep them together
        and standard errors are cluster-robust.
    event
        The level of the outcome that is the event, unless it is 1 or True.
    cutoffs
        ``Youden()``, ``Sensitivity(target)``, ``Specificity(target)``, a number, or a list.
    penalty, rule
        ``"lasso"``, ``"ridge"`` or ``"elastic_net"`` (half of each) shrinks the block.
        Cross-validation takes the penalty with the lowest loss or, with ``rule="1se"``, the largest
        within a standard error of it, which shrinks risks too far.

    See Also
    --------
    Cox, Classifier, validate

    Notes
    -----
    Where the outcome is separated, Firth's (1993) fit is used and stated.

    References
    ----------
    Firth D. Bias reduction of maximum likelihood estimates. Biometrika 1993;80:27–38.

    Examples
    --------
    >>> import radstats as rs
    >>> fit = rs.Logistic("malignant ~ diameter", cluster="patient").fit(rs.datasets.lidc())
    >>> fit.get("odds_ratio", term="diameter").lower > 1
    True
    """

    regression: ClassVar[Note] = Sentence("logistic_regression", "logistic regression")()

    def learn_final(self, sample: Sample, *, seed: int, n_jobs: int | None) -> LogisticFinal:
        final = self._fitted(sample, seed, n_jobs)
        if not sample.added.any():
            return final
        real = sample.real()
        shift = shift_to_prevalence(final.linear_predictor(real), real.outcome.events.mean())
        return replace(final, intercept=final.intercept + shift, oversampled=True)

    def _fitted(self, sample: Sample, seed: int, n_jobs: int | None) -> LogisticFinal:
        if self.penalty and sample.names:
            return LogisticFinal(**self.shrunken(sample, seed=seed, n_jobs=n_jobs))
        design, named = sample.terms.learn(sample.named, len(sample))
        x = np.column_stack([named, sample.block])
        refuse_too_many_columns(x, sample)
        solution = fit_logistic(x, sample.outcome.events)
        columns = np.array([*design.columns, *sample.names], dtype=object)
        return LogisticFinal(
            design=design,
            features=sample.names,
            intercept=float(solution.coefficients[0]),
            coefficients=solution.coefficients[1:],
            aliased=tuple(columns[~solution.estimable[1:]]),
            separated=solution.separated,
        )

    def final_methods(self, subject: Note) -> list[Note]:
        return self.fitting_methods(subject) or [_METHODS(subject=subject)]

    def robust_errors(self, *, clustered: bool) -> Note | None:
        return _ROBUST() if clustered else None

    def extend(self, fit: Fit, **fields: Any) -> LogisticFit:
        return fit._extended(LogisticFit, **fields)
