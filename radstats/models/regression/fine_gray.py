"""Fine and Gray's regression of the cumulative incidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, NoReturn

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import OptionError
from radstats.models.fit import Fit
from radstats.models.follow_up import FollowUpModel
from radstats.models.regression.anova import TermTests, is_pooled
from radstats.models.regression.baseline_hazard import Baseline, BaselineHazards
from radstats.models.regression.cox_fit import TIES, CoxFinal, follow_up_of, unpenalised
from radstats.models.regression.fit import RegressionFit
from radstats.models.regression.model import RegressionModel
from radstats.notes import Note, Sentence
from radstats.outcomes.competing.kind import COMPETING, NO_RECALIBRATION
from radstats.outcomes.kind import Line
from radstats.stats.clusters import has_repeats
from radstats.stats.regression.coefficients import Regression
from radstats.stats.regression.cox import fit_cox
from radstats.stats.regression.fine_gray import FineGrayRegression, SubdistributionSets
from radstats.tables.table import Table

_RATIO = "subdistribution_hazard_ratio"

_METHODS = Sentence(
    "fine_gray_methods",
    "{subject} was a proportional subdistribution hazards regression of the cumulative incidence "
    "({@Fine and Gray 1999}), with censoring weights from the Kaplan–Meier curve of all {#rows}.",
)
_ROBUST = Sentence(
    "fine_gray_robust",
    "Standard errors were robust, and included the estimation of censoring; by a rule of ours, "
    "none was taken below the model's own.",
)
_CLUSTER_ROBUST = Sentence(
    "fine_gray_cluster_robust",
    "Standard errors were cluster-robust, by patient, and included the estimation of censoring.",
)
_SURVIVAL = Sentence(
    "fine_gray_survival",
    "Survival is here 1 minus the cumulative incidence: it includes the {#rows} with a competing "
    "event.",
)
_TESTS = Sentence(
    "fine_gray_tests",
    "This is a pseudo-likelihood, so the {p}-values are corrected with the robust variance.",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class FineGrayFinal(CoxFinal):
    """Its hazard is that of the subdistribution, so its risk is the cumulative incidence."""

    def regress(self, sample: Sample, clusters: np.ndarray | None) -> Regression:
        fit = fit_cox(self.matrix(sample), _risk_sets(sample))
        patients = np.arange(len(sample)) if clusters is None else clusters
        # Lesions have a jackknife. The plain sandwich rejects up to twice too often.
        return FineGrayRegression(
            self.columns, patients, fit, only_widens=not has_repeats(patients)
        )

    def rescaled(self, line: Line, sample: Sample) -> NoReturn:
        """The inherited method would estimate a baseline of the cause-specific hazard."""
        raise OptionError(NO_RECALIBRATION)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FineGrayFit(RegressionFit):
    _ratio: ClassVar[str] = _RATIO

    def equation(
        self, name: str | None = None, *, times: float | Sequence[float] | None = None
    ) -> Table:
        """The model written out, from the columns of the data to the cumulative incidence."""
        return super().equation(name, times=times).with_notes(_SURVIVAL())

    def anova(self, *variables: str, naive: bool = False) -> TermTests:
        """Tests of terms as for ``Cox``, always corrected with the robust variance."""
        tests = super().anova(*variables, naive=naive)
        if is_pooled(tests.estimates):
            return tests
        return replace(tests, notes=(*tests.notes, _TESTS()))

    def _equation_tables(self, times: Sequence[float] | None = None) -> dict[str, Table]:
        tables = super()._equation_tables(times)
        return tables | {"equation": tables["equation"].with_notes(_SURVIVAL())}


@dataclass(frozen=True, kw_only=True)
class FineGray(RegressionModel[FineGrayFit], FollowUpModel[FineGrayFit]):
    """Fine and Gray's (1999) regression of an event's cumulative incidence, after any steps.

    A ``subdistribution_hazard_ratio`` above 1 means a higher risk at every time. The score is its
    log, against the average training row. Errors are always robust. With one row a patient they are
    never below the model's own: the larger of ``var`` and ``invinf`` in R's ``crr``.

    Parameters
    ----------
    formula
        Such as ``"Surv(months, status) ~ age + radiomics()"``, without ``strata()``.
    competing
        The level or levels of the status that rule the event out. It must be given.
    steps, cluster, event, cutoffs
        As for ``Cox``. A LASSO among the steps selects on the event's cause-specific hazard.
    penalty, rule
        A penalty is refused, as is a ``Signature``: use a selecting step,
        or ``Cox`` with ``competing``.

    See Also
    --------
    Cox, risk_groups, validate

    References
    ----------
    Fine JP, Gray RJ. A proportional hazards model for the subdistribution of a competing risk. J Am
    Stat Assoc 1999;94:496–509.

    Examples
    --------
    >>> import pandas as pd
    >>> import radstats as rs
    >>> rows = pd.DataFrame({"t": range(1, 9), "status": [1, 2, 1, 0, 1, 2, 1, 0]})
    >>> fit = rs.FineGray("Surv(t, status) ~ 1", competing=2).fit(rows)
    >>> round(float(fit.predict(rows, time=3).iloc[0]), 2)
    0.23
    """

    regression: ClassVar[Note] = Sentence("fine_gray_regression", "Fine–Gray regression")()
    serves = (COMPETING,)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.competing is None:
            raise OptionError(
                "FineGray needs competing=, the level of the status that rules the event out. "
                "If there is none, use rs.Cox."
            )
        if self.signatures:
            raise OptionError(
                "FineGray takes no Signature, whose score and weight are those of a cause-specific "
                f"hazard. Put it in rs.Cox(competing={self.competing!r}), which also predicts the "
                "cumulative incidence."
            )
        if self.penalty:
            raise OptionError(
                "FineGray has no penalty=. Select with steps=[rs.Lasso()], or use "
                f"rs.Cox(penalty={self.penalty!r}, competing={self.competing!r})."
            )

    @property
    def ratio(self) -> str:
        return _RATIO

    def learn_final(self, sample: Sample, *, seed: int, n_jobs: int | None) -> FineGrayFinal:
        sets = _risk_sets(sample)
        final = FineGrayFinal(
            **unpenalised(sample, sets), intercept=0.0, baselines=BaselineHazards()
        )
        score = final.score(sample)
        centre = float(score.mean())
        curve = Baseline.of((), sets, score - centre)
        baselines = BaselineHazards((curve,), float(sets.time.max()))
        return replace(final, intercept=-centre, baselines=baselines)

    def final_methods(self, subject: Note) -> list[Note]:
        return [*self.by_cause_methods(), _METHODS(subject=subject), TIES()]

    def robust_errors(self, *, clustered: bool) -> Note:
        return _CLUSTER_ROBUST() if clustered else _ROBUST()

    def extend(self, fit: Fit, **fields: Any) -> FineGrayFit:
        return fit._extended(FineGrayFit, **fields)


def _risk_sets(sample: Sample) -> SubdistributionSets:
    outcome = follow_up_of(sample)
    return SubdistributionSets(outcome.time, outcome.events, outcome.competing)
