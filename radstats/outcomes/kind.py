"""The contract of a kind of outcome. Code elsewhere asks a kind to do a thing, never what it is."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from scipy.special import expit

from radstats.data.formula.parse import ResolvedFormula
from radstats.data.layout import Response
from radstats.data.outcome import EventCoding
from radstats.errors import FitError, OptionError, spelled
from radstats.notes import Note, Sentence
from radstats.outcomes.findings import IntervalMethod
from radstats.outcomes.metric import METRICS, Metric, Target
from radstats.outcomes.metrics import AUC
from radstats.outcomes.prediction import FrozenCutoff, Prediction
from radstats.stats.calibration_curve import finite_log_odds
from radstats.stats.lasso.problem import Problem
from radstats.stats.ranking import class_counts
from radstats.stats.regression.coefficients import Regression
from radstats.stats.splits import EVENTS_PER_FOLD, fold_count
from radstats.stats.survival.censoring import Horizon
from radstats.stats.survival.discrimination import RocPoints, roc_points, weighted_auc
from radstats.tables.table import Table

Arrays = TypeVar("Arrays", bound=Any)
Times: TypeAlias = float | Sequence[float] | None
_ROC_ONE_OUTCOME = Sentence(
    "roc_one_outcome", "An ROC curve needs both events and non-events, and these rows have one."
)


class Line(NamedTuple):
    """New linear predictor = intercept + slope × old. A baseline hazard leaves no intercept."""

    intercept: float | None
    slope: float = 1.0
    by_firth: bool = False


class RankTests(NamedTuple):
    """The p-value of each column, and each row's part in its statistic, as rows × columns."""

    p_values: np.ndarray
    scores: np.ndarray


class OutcomeKind(ABC, Generic[Arrays]):
    """All that differs between kinds of outcome. The defaults suit an outcome with no time.

    Attributes
    ----------
    name, described
        As in "binary"; and what a message calls such an outcome, as in "a binary outcome".
    model, non_event
        The model that a message suggests for it; and the heading for rows without the event.
    arrays
        The class that holds the outcomes of some rows. It has ``events`` and ``take(rows)``.
    primary
        The measure of discrimination by which models are tuned and picked.
    ratio
        The name of an exponentiated coefficient of ``regress``.
    has_horizons
        Whether risks, cases and cutoffs belong to a time. If not, the score is itself the risk.
    takes_prevalence
        Whether the intervals can be weighted to ``prevalence=``.
    is_ranked
        Whether one score can rank the rows, as a plain column does.
    intervals
        For fixed predictions: each method, in the order of the results, and the metrics that it is
        for. Any other metric gets a jackknife of patients.
    """

    name: ClassVar[str]
    described: ClassVar[str]
    model: ClassVar[str] = "a model that serves it"
    non_event: ClassVar[str] = "No event"
    arrays: ClassVar[type]
    primary: ClassVar[Metric] = AUC
    ratio: ClassVar[str] = "odds_ratio"
    has_horizons: ClassVar[bool] = False
    takes_prevalence: ClassVar[bool] = False
    is_ranked: ClassVar[bool] = True
    intervals: ClassVar[Mapping[IntervalMethod, tuple[str, ...]]] = {}

    # Reading

    @abstractmethod
    def owns(self, response: Response) -> bool:
        """Whether these columns are read as this kind. Test the exact type, not a subclass."""

    def claims(self, formula: ResolvedFormula, data: pd.DataFrame) -> bool:
        """Whether this formula's outcome is of this kind. If never, a model must ask for it."""
        return False

    def response(self, formula: ResolvedFormula, data: pd.DataFrame, event: object) -> Response:
        """The outcome's columns and coding, whose ``read`` gives ``arrays``."""
        assert formula.outcome is not None
        return Response(EventCoding.of(data[formula.outcome], event), formula.time)

    # Cases and controls

    @abstractmethod
    def status(self, outcome: Arrays, target: Target) -> tuple[np.ndarray, np.ndarray]:
        """Each row's weight as a case, and as a control."""

    def weigh(self, outcome: Arrays, target: Target) -> Horizon:
        """The ``status``, with the error that estimating its weights adds to a statistic."""
        return Horizon(*self.status(outcome, target))

    def horizons(
        self, outcome: Arrays, times: Times, cutoffs: Sequence[FrozenCutoff] = ()
    ) -> tuple[float, ...]:
        """The caller's ``times``, checked, or else those of a model's cutoffs."""
        if times is not None:
            raise OptionError(
                f"{spelled('times')} needs a Surv(time, status) outcome, and this one is "
                f"{self.name}."
            )
        return ()

    def risk_times(self, outcome: Arrays, horizons: tuple[float, ...]) -> tuple[float, ...]:
        """The times to ask a model about, so that it gives some risk even with no horizon."""
        return horizons

    def event_time_quantiles(self, outcome: Arrays, shares: np.ndarray) -> tuple[float, ...]:
        """Horizons that span the events, for where the user gives none."""
        return ()

    def targets(self, outcome: Arrays, horizons: tuple[float, ...]) -> tuple[Target, ...]:
        """The yes-or-no questions on which predictions are scored."""
        return (Target(),)

    def predicted(self, prediction: Prediction, target: Target) -> tuple[np.ndarray, np.ndarray]:
        """The score and the risk of a target."""
        if target.column is None or not prediction.risk.shape[1]:
            return prediction.score, prediction.score
        return prediction.risk[:, target.column], prediction.risk[:, target.column]

    def groups(self, outcome: Arrays) -> tuple[np.ndarray, tuple[str, ...]]:
        """Each row's group, as a position among the labels that follow."""
        return outcome.events.astype(int), (self.non_event, "Event")

    def operating_points(self, outcome: Arrays, score: np.ndarray, time: float | None) -> RocPoints:
        """The sensitivity and specificity of every cutoff."""
        cases, controls = self.status(outcome, Target(time))
        if not (cases.any() and controls.any()):
            raise FitError(_ROC_ONE_OUTCOME())
        return roc_points(cases, controls, score)

    # Counts and folds

    def limiting(self, events: int, others: int) -> int:
        """Of these counts, the one that limits what can be learnt: that of the rarer outcome."""
        return min(events, others)

    def limiting_count(self, outcome: Arrays, clusters: np.ndarray | None = None) -> int:
        """The ``limiting`` number of rows, or of patients."""
        return self.limiting(*class_counts(outcome.events, clusters))

    def lacking(self, outcome: Arrays) -> Note | None:
        """Why the ``limiting_count`` is 0, if not because every row has the same outcome."""
        return None

    def counts(self, outcome: Arrays, target: Target) -> dict[str, int]:
        """Further tidy columns of a resampled estimate, such as the cases behind it."""
        return {}

    def fold_strata(
        self,
        outcome: Arrays,
        clusters: np.ndarray,
        wanted: int,
        times: Sequence[float] = (),
        per_fold: int = EVENTS_PER_FOLD,
    ) -> tuple[np.ndarray, int]:
        """The strata that folds should balance, and how many folds, up to ``wanted``, fit."""
        return outcome.events, fold_count(clusters, outcome.events, wanted, per_fold)

    # Scores and regressions

    def univariate_aucs(
        self, outcome: Arrays, columns: np.ndarray, times: Sequence[float] = ()
    ) -> np.ndarray:
        """The AUC of each column as it stands, as columns × targets."""
        sides = [self.status(outcome, target) for target in self.targets(outcome, tuple(times))]
        return np.array([[weighted_auc(*side, column) for side in sides] for column in columns.T])

    def discrimination(self, outcome: Arrays, columns: np.ndarray) -> np.ndarray:
        """The ``primary`` metric of each column."""
        return self.univariate_aucs(outcome, columns).mean(axis=1)

    def regress(
        self,
        outcome: Arrays,
        x: np.ndarray,
        terms: tuple[str, ...],
        strata: np.ndarray,
        clusters: np.ndarray | None,
    ) -> Regression:
        """Fit this kind's family of regression to the columns ``x``, which ``terms`` name."""
        raise OptionError(f"There is no regression to test the terms of {self.described}.")

    def lasso_problem(self, outcome: Arrays, x: np.ndarray, **options: Any) -> Problem:
        """The same family, to be penalised. ``options`` are those of ``Problem``."""
        raise OptionError(f"The LASSO cannot be fitted to {self.described}.")

    def calibration_in_the_large(self, outcome: Arrays, linear_predictor: np.ndarray) -> Line:
        """The line of slope 1 under which the mean risk is right."""
        raise OptionError(f"A model of {self.described} cannot be recalibrated.")

    def to_linear(self, score: Any) -> Any:
        """A score on the scale of a linear predictor. Unless a kind says otherwise, it is one."""
        return score

    def from_linear(self, linear_predictor: Any) -> Any:
        return linear_predictor

    def score_link(self, score: np.ndarray) -> np.ndarray:
        """As ``to_linear``, with certain predictions kept near the others."""
        return self.to_linear(score)

    def risk_link(self, risk: np.ndarray) -> np.ndarray:
        """Risks on the scale on which this kind's regression is linear."""
        return finite_log_odds(risk)[0]

    def risk_from_link(self, linked: np.ndarray) -> np.ndarray:
        return expit(linked)

    def regression_methods(self) -> list[str]:
        """Methods sentences for a test that rests on ``regress``, where its family needs saying."""
        return []

    def rank_tests(self, outcome: Arrays, columns: np.ndarray, ranks: np.ndarray) -> RankTests:
        """Test each column's association with the outcome. ``ranks`` are theirs, centred."""
        raise OptionError(f"screen has no test for {self.described}.")

    def auc_columns(
        self,
        outcome: Arrays,
        columns: np.ndarray,
        clusters: np.ndarray | None,
        horizons: tuple[float, ...],
        level: float,
    ) -> list[dict[str, Any]]:
        """For each target, the tidy fields of every column's AUC, with its interval."""
        raise OptionError(f"screen has no AUC for {self.described}.")

    def screening_phrases(self, *, clustered: bool) -> tuple[Note, Note]:
        """What Methods call the ``auc_columns``, and the ``rank_tests``."""
        raise OptionError(f"screen has no test for {self.described}.")

    # Metrics

    def metrics(self) -> tuple[Metric, ...]:
        """The primary metric first, then the others as they were declared."""
        served = [each for each in METRICS.values() if not each.kinds or self.name in each.kinds]
        return tuple(sorted(served, key=lambda metric: metric is not self.primary))

    def tables(
        self, outcome: Arrays, models: Mapping[str, tuple[np.ndarray, Prediction]]
    ) -> dict[str, Table]:
        """Tables of its own, from each model's predictions for some positions in ``outcome``."""
        return {}

    def search_statistics(self) -> tuple[str, ...]:
        """What a search among models may be decided by; the first by default."""
        return (self.primary.name,)

    def resampling_methods(self, horizons: tuple[float, ...]) -> list[str]:
        """Methods sentences on how the predictions of resamples were scored."""
        return []
