"""Cox's proportional-hazards regression."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from radstats.data.formula.terms import Terms
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.models.cutoffs import as_cutoffs
from radstats.models.fit import Fit
from radstats.models.follow_up import FollowUpModel
from radstats.models.regression.baseline_hazard import BaselineHazards
from radstats.models.regression.cause_specific import (
    CauseSpecificFinal,
    CauseSpecificFit,
    competing_as_event,
)
from radstats.models.regression.cox_fit import TIES, CoxFinal, CoxFit, risk_sets, unpenalised
from radstats.models.regression.fit import is_clustered
from radstats.models.regression.model import RegressionModel
from radstats.notes import Note, Sentence
from radstats.outcomes.competing.kind import COMPETING
from radstats.outcomes.survival.kind import SURVIVAL
from radstats.stats.splits import child_seed

_METHODS = Sentence(
    "cox_methods", "{subject} was a Cox proportional-hazards regression ({@Cox 1972})."
)
_CAUSE_SPECIFIC = Sentence("cox_cause_specific", "{title}, cause-specific")
_ABSOLUTE_RISK = Sentence(
    "cox_absolute_risk",
    "One such model was fitted to the cause-specific hazard of {#event} and one to that of the "
    "competing events, and the two gave the cumulative incidence ({@Benichou and Gail 1990}).",
)
_UNSCORED = Sentence(
    "cox_competing_unscored", "No signature entered the model of the competing events."
)
_CLUSTER_ROBUST = Sentence(
    "cox_cluster_robust", "Standard errors were cluster-robust, by patient ({@Lin and Wei 1989})."
)
_ROBUST = Sentence("cox_robust", "Standard errors were robust ({@Lin and Wei 1989}).")


@dataclass(frozen=True, kw_only=True)
class Cox(RegressionModel[CoxFit], FollowUpModel[CoxFit]):
    """Cox's (1972) proportional-hazards regression with Efron's (1977) ties, after any steps.

    The score is the log hazard ratio against the average training row.

    Parameters
    ----------
    formula
        Such as ``"Surv(months, diagnosed) ~ age + strata(centre) + radiomics()"``.
    competing
        The level or levels of the status that rule the event out, such as death. A second model is
        then fitted to their hazard, and the risk is the cumulative incidence. The score orders rows
        by it, at the latest time of the ``cutoffs`` or else at the events' median time.
    robust
        Use sandwich standard errors (Lin and Wei 1989). Where a patient has several rows they are
        always used.
    cutoffs
        As for ``Logistic``, but a chosen cutoff needs its ``time=``.
    steps, cluster, event, penalty, rule
        As for ``Logistic``.

    See Also
    --------
    FineGray, Logistic, SurvivalForest, validate

    Notes
    -----
    Where a hazard ratio would be zero or infinite, Firth's penalised likelihood is used and
    stated (Heinze and Schemper 2001).

    References
    ----------
    Cox DR. Regression models and life-tables. J R Stat Soc Series B 1972;34:187–220.

    Efron B. The efficiency of Cox's likelihood function for censored data. J Am Stat Assoc
    1977;72:557–565.

    Examples
    --------
    >>> import radstats as rs
    >>> simulated = rs.datasets.simulate_screening(300).baseline
    >>> fit = rs.Cox("Surv(months, diagnosed) ~ diameter").fit(simulated)
    >>> fit.get("hazard_ratio", term="diameter").lower > 1
    True
    """

    regression: ClassVar[Note] = Sentence("cox_regression", "Cox regression")()
    serves = (SURVIVAL, COMPETING)
    takes_strata = True

    robust: bool = False

    @property
    def title(self) -> str:
        return super().title if self.competing is None else _CAUSE_SPECIFIC(title=super().title)

    def learn_final(self, sample: Sample, *, seed: int, n_jobs: int | None) -> CoxFinal:
        own = self._one_hazard(sample, seed, n_jobs)
        if self.competing is None:
            return own
        theirs = competing_as_event(sample)
        competing = None
        if theirs.outcome.events.any():
            with suppress(FitError):
                competing = self._one_hazard(theirs, child_seed(seed, "competing"), n_jobs)
        times = [each.time for each in as_cutoffs(self.cutoffs) if each.time is not None]
        return CauseSpecificFinal.of(
            own,
            competing or _without_predictors(theirs),
            sample,
            max(times, default=None),
            unmodelled=competing is None,
        )

    def _one_hazard(self, sample: Sample, seed: int, n_jobs: int | None) -> CoxFinal:
        learnt: dict[str, Any]
        if self.penalty and sample.names:
            learnt = self.shrunken(sample, seed=seed, n_jobs=n_jobs)
        else:
            learnt = unpenalised(sample, risk_sets(sample))
        learnt["intercept"] = 0.0
        uncentred = CoxFinal(**learnt, baselines=BaselineHazards())
        score = uncentred.score(sample)
        centre = float(score.mean())
        baselines = BaselineHazards.of(sample, score - centre)
        return replace(uncentred, intercept=-centre, baselines=baselines)

    def final_methods(self, subject: Note) -> list[Note]:
        model = self.fitting_methods(subject) or [_METHODS(subject=subject)]
        if self.competing is None:
            return [*model, TIES()]
        unscored = [_UNSCORED()] if self.signatures else []
        return [*self.by_cause_methods(), *model, _ABSOLUTE_RISK(), *unscored, TIES()]

    def elaborate(self, fit: Fit, level: float) -> CoxFit:
        own = super().elaborate(fit, level)
        return own if self.competing is None else CauseSpecificFit.of(own)

    def robust_errors(self, *, clustered: bool) -> Note | None:
        if clustered:
            return _CLUSTER_ROBUST()
        return _ROBUST() if self.robust else None

    def extend(self, fit: Fit, **fields: Any) -> CoxFit:
        return fit._extended(CoxFit, _robust=self.robust or is_clustered(fit), **fields)


def _without_predictors(sample: Sample) -> CoxFinal:
    """A hazard that is the same for every row of a stratum."""
    return CoxFinal(
        design=Terms().learn({}, len(sample))[0],
        features=(),
        intercept=0.0,
        coefficients=np.empty(0),
        baselines=BaselineHazards.of(sample, np.zeros(len(sample))),
    )
