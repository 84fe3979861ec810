"""What is particular to a censored time."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from radstats.data.competing import status_coding
from radstats.data.formula.parse import ResolvedFormula
from radstats.data.layout import Response
from radstats.data.outcome import EventCoding, Survival
from radstats.errors import FitError
from radstats.inference import group_tests
from radstats.inference.survival.horizons import cases_and_controls, checked_horizons
from radstats.inference.survival.wording import wording_of
from radstats.notes import Note, Sentence
from radstats.outcomes.kind import Line, OutcomeKind, RankTests, Times
from radstats.outcomes.metric import Target
from radstats.outcomes.prediction import FrozenCutoff, Prediction
from radstats.outcomes.survival.intervals import INTERVALS
from radstats.outcomes.survival.metrics import C_INDEX
from radstats.stats.calibration_curve import CAPPED_RISKS
from radstats.stats.lasso.problem import Problem
from radstats.stats.regression.coefficients import Regression
from radstats.stats.regression.cox import RiskSets, fit_cox
from radstats.stats.regression.cox_tests import CoxRegression
from radstats.stats.round_off import latest_tie
from radstats.stats.splits import EVENTS_PER_FOLD
from radstats.stats.survival.censoring import Horizon
from radstats.stats.survival.discrimination import (
    RocPoints,
    auc_matrix,
    auc_matrix_with_errors,
    c_index,
)
from radstats.stats.survival.uncertainty import concordance_columns

# A thin horizon must not shrink every training set, so it takes the folds no lower than this.
_FEWEST_FOLDS_FOR_A_HORIZON = 5
# A log cumulative hazard at which the risk has rounded to 1.
_CERTAIN = 5.0

_AUC = Sentence(
    "survival_auc", "time-dependent AUC, weighted for censoring ({@Blanche et al. 2013}),"
)
_RANK_TEST = Sentence("survival_rank_test", "log-rank test for trend in ranks")
_HARRELL = Sentence(
    "survival_harrell", "Discrimination was measured by Harrell's C index ({@Harrell et al. 1982})."
)
_CASES = Sentence(
    "survival_cases",
    "At each horizon, cases had had the event by then and controls were followed beyond it. They "
    "had inverse probability of censoring weights in the time-dependent AUC ({@Uno et al. 2007}), "
    "the Brier score ({@Graf et al. 1999}) and calibration.",
)
_OF_HAZARD = Sentence(
    "added_value_of_hazard",
    "The global test's scores were those of a Cox regression, with any competing event censored.",
    detail=True,
)
_FOLDS_TOO_FEW_EVENTS = Sentence(
    "folds_too_few_events", "Cross-validation needs at least two patients with the event."
)


class GroupTest(NamedTuple):
    """What the test of ``compare_groups`` is called, in ``tidy()`` and in sentences.

    ``label`` stands before "p-value", and ``for_trend`` is the name of ``rank_tests``.
    """

    statistic: str
    name: Note
    cited: Note
    label: Note
    for_trend: Note


class SurvivalKind(OutcomeKind[Survival]):
    """The score is ranked and the risk is calibrated. Weights come from the rows that are given."""

    name = "survival"
    described = "a Surv(time, status) outcome"
    model = "rs.Cox"
    non_event = "Censored"
    arrays = Survival
    primary = C_INDEX
    ratio = "hazard_ratio"
    has_horizons = True
    intervals = INTERVALS
    group_test: ClassVar[GroupTest] = GroupTest(
        "log_rank",
        Sentence("survival_group_test", "log-rank test")(),
        Sentence("survival_group_test_cited", "the log-rank test ({@Mantel 1966})")(),
        Sentence("survival_group_test_label", "Log-rank")(),
        Sentence("survival_trend_test", "log-rank test for trend")(),
    )

    def owns(self, response: Response) -> bool:
        is_plain = type(response) is Response and type(response.coding) is EventCoding
        return is_plain and response.time is not None

    def claims(self, formula: ResolvedFormula, data: pd.DataFrame) -> bool:
        return formula.time is not None

    def response(self, formula: ResolvedFormula, data: pd.DataFrame, event: object) -> Response:
        assert formula.outcome is not None
        return Response(status_coding(data[formula.outcome], event, None), formula.time)

    def status(self, outcome: Survival, target: Target) -> tuple[np.ndarray, np.ndarray]:
        if target.time is None:
            return outcome.events, 1 - outcome.events
        at = outcome.at(target.time)
        return at.cases, at.controls

    def weigh(self, outcome: Survival, target: Target) -> Horizon:
        return super().weigh(outcome, target) if target.time is None else outcome.at(target.time)

    def horizons(
        self, outcome: Survival, times: Times, cutoffs: Sequence[FrozenCutoff] = ()
    ) -> tuple[float, ...]:
        if times is not None:
            return checked_horizons(outcome, times)
        return tuple(dict.fromkeys(cutoff.time for cutoff in cutoffs if cutoff.time is not None))

    def risk_times(self, outcome: Survival, horizons: tuple[float, ...]) -> tuple[float, ...]:
        if horizons or not outcome.events.any():
            return horizons
        return (float(np.median(outcome.time[outcome.events == 1])),)

    def event_time_quantiles(self, outcome: Survival, shares: np.ndarray) -> tuple[float, ...]:
        return tuple(np.quantile(outcome.time[outcome.events == 1], shares).tolist())

    def targets(self, outcome: Survival, horizons: tuple[float, ...]) -> tuple[Target, ...]:
        return tuple(Target(time, column=j) for j, time in enumerate(horizons))

    def predicted(self, prediction: Prediction, target: Target) -> tuple[np.ndarray, np.ndarray]:
        if target.column is None or not prediction.risk.shape[1]:
            return prediction.score, np.full(len(prediction.score), np.nan)
        risk = prediction.risk[:, target.column]
        # The score of a model with strata leaves out their baseline hazards.
        by_risk = prediction.strata.any() and not np.isnan(risk).any()
        return risk if by_risk else prediction.score, risk

    def operating_points(
        self, outcome: Survival, score: np.ndarray, time: float | None
    ) -> RocPoints:
        assert time is not None
        checked_horizons(outcome, time)
        return super().operating_points(outcome, score, time)

    def risk_link(self, risk: np.ndarray) -> np.ndarray:
        return np.log(np.logaddexp(0, super().risk_link(risk)))

    def risk_from_link(self, linked: np.ndarray) -> np.ndarray:
        return -np.expm1(-np.exp(np.minimum(linked, _CERTAIN)))

    def regression_methods(self) -> list[str]:
        return [_OF_HAZARD()]

    def limiting(self, events: int, others: int) -> int:
        # Censored rows are not a class: a cohort in which all have the event lacks nothing.
        return events

    def counts(self, outcome: Survival, target: Target) -> dict[str, int]:
        if target.time is None:
            return {}
        cases, controls = cases_and_controls(outcome, target.time)
        return {"cases": int(cases.sum()), "controls": int(controls.sum())}

    def fold_strata(
        self,
        outcome: Survival,
        clusters: np.ndarray,
        wanted: int,
        times: Sequence[float] = (),
        per_fold: int = EVENTS_PER_FOLD,
    ) -> tuple[np.ndarray, int]:
        n_events = self.limiting_count(outcome, clusters)
        if n_events < 2:
            raise FitError(_FOLDS_TOO_FEW_EVENTS())
        n_folds = min(wanted, n_events // per_fold)
        for rows in (rows for time in times for rows in cases_and_controls(outcome, time)):
            n_folds = min(n_folds, max(len(np.unique(clusters[rows])), _FEWEST_FOLDS_FOR_A_HORIZON))
        # Early events to late, then late censoring to early: so the cases of any horizon are dealt
        # out in one unbroken run, and so are its controls.
        band = np.searchsorted(latest_tie(np.sort(times)), outcome.time)
        return np.where(outcome.events == 1, band, 2 * len(times) + 1 - band), max(2, n_folds)

    def univariate_aucs(
        self, outcome: Survival, columns: np.ndarray, times: Sequence[float] = ()
    ) -> np.ndarray:
        return auc_matrix(outcome.time, outcome.events, columns, times, outcome.competing)

    def discrimination(self, outcome: Survival, columns: np.ndarray) -> np.ndarray:
        time, events, competing = outcome.time, outcome.events, outcome.competing
        return np.array([c_index(time, events, score, competing) for score in columns.T])

    def regress(
        self,
        outcome: Survival,
        x: np.ndarray,
        terms: tuple[str, ...],
        strata: np.ndarray,
        clusters: np.ndarray | None,
    ) -> Regression:
        fit = fit_cox(x, RiskSets(outcome.time, outcome.events, strata))
        return CoxRegression(terms, clusters, fit)

    def lasso_problem(self, outcome: Survival, x: np.ndarray, **options: Any) -> Problem:
        return Problem(x, outcome.events, time=outcome.time, **options)

    def calibration_in_the_large(self, outcome: Survival, linear_predictor: np.ndarray) -> Line:
        return Line(None)

    def rank_tests(self, outcome: Survival, columns: np.ndarray, ranks: np.ndarray) -> RankTests:
        scores = group_tests.log_rank_scores(outcome, ranks)
        return RankTests(group_tests.log_rank_p_values(outcome, ranks, scores), scores)

    def compare_groups(self, outcome: Survival, codes: np.ndarray) -> tuple[float, np.ndarray]:
        """The p-value for groups having one curve of risk, and each row's part in the test."""
        design = group_tests.indicators(codes)
        scores = group_tests.log_rank_scores(outcome, design)
        return group_tests.log_rank_test(outcome, design), scores

    def auc_columns(
        self,
        outcome: Survival,
        columns: np.ndarray,
        clusters: np.ndarray | None,
        horizons: tuple[float, ...],
        level: float,
    ) -> list[dict[str, Any]]:
        time, ended = outcome.time, outcome.events + outcome.competing
        patients = np.arange(len(time)) if clusters is None else clusters
        ats = [outcome.at(horizon) for horizon in horizons]
        aucs, errors = auc_matrix_with_errors(time, ended, columns, ats, patients)
        found = []
        for horizon, at, values, se in zip(horizons, ats, aucs.T, errors.T, strict=True):
            cases, controls = (len(np.unique(patients[w > 0])) for w in (at.cases, at.controls))
            fields = concordance_columns(values, se, (cases, controls), level)
            found.append({**fields, "time": horizon})
        return found

    def screening_phrases(self, *, clustered: bool) -> tuple[Note, Note]:
        return _AUC(), _RANK_TEST()

    def resampling_methods(self, horizons: tuple[float, ...]) -> list[str]:
        wording = wording_of(self.arrays)
        at_horizons = [*wording.controls, self.horizon_methods(), CAPPED_RISKS] if horizons else []
        return [_HARRELL(), *wording.pairs, *at_horizons]

    def horizon_methods(self) -> Note:
        return _CASES()


SURVIVAL = SurvivalKind()
