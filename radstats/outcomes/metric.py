"""What a metric is, and what it is computed from. The metrics themselves are in ``metrics.py``."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from radstats.outcomes.prediction import Prediction
from radstats.stats.calibration_curve import curve_errors, finite_log_odds, horizon_log_odds
from radstats.stats.survival.censoring import Horizon
from radstats.stats.survival.discrimination import Linearised
from radstats.tables.statistics import STATISTICS, Statistic

Needs: TypeAlias = Literal["score", "risk", "threshold", "cutoff"]
Limits: TypeAlias = tuple[float, float]


class Key(NamedTuple):
    """A statistic at its horizon, cutoff (``term``), risk threshold and class (``level``)."""

    statistic: str
    time: float | None = None
    term: str | None = None
    threshold: float | None = None
    level: str | None = None

    @classmethod
    def of(cls, row: Any) -> "Key":
        """From a tidy row. A difference has the key of its statistic."""
        keys = (getattr(row, name, None) for name in cls._fields[1:])
        statistic = row.statistic.removesuffix("_difference")
        return cls(statistic, *(None if pd.isna(key) else key for key in keys))

    def row(self) -> dict[str, Any]:
        """The start of a tidy row, and the arguments of ``Result.get``."""
        return {name: value for name, value in self._asdict().items() if value is not None}


Values: TypeAlias = dict[Key, float]


class Target(NamedTuple):
    """A yes-or-no question about an outcome: the event, the event by a ``time``, or one class.

    ``column`` is where ``Prediction.risk`` holds its answer, and ``rival`` that of the one class
    that it is set against, if not the rest.
    """

    time: float | None = None
    level: str | None = None
    column: int | None = None
    rival: int | None = None


@dataclass(frozen=True, eq=False)
class Scored:
    """One model's predictions, beside what happened to the same rows.

    Attributes
    ----------
    outcome, prediction
        Whole, for a metric that is of no one target, such as the C index.
    weighed
        Each row's weight among the ``cases`` and the ``controls`` of the target: 1 or 0, or a
        weight that allows for censoring. ``weigh`` gives the same for other rows.
    score, risk
        What the model said of the target.
    positive, threshold, term
        The rows at or above a risk ``threshold``, or a cutoff, which ``term`` names among several.
    """

    outcome: Any
    prediction: Prediction
    target: Target
    weigh: Callable[[Any], Horizon]
    weighed: Horizon
    score: np.ndarray
    risk: np.ndarray
    positive: np.ndarray
    threshold: float | None = None
    term: str | None = None

    def key(self, statistic: str) -> Key:
        return Key(statistic, self.target.time, self.term, self.threshold, self.target.level)

    def take(self, rows: np.ndarray) -> "Scored":
        """Some of the rows, with weights of their own."""
        outcome = self.outcome.take(rows)
        return replace(
            self,
            outcome=outcome,
            prediction=self.prediction.take(rows),
            weighed=self.weigh(outcome),
            score=self.score[rows],
            risk=self.risk[rows],
            positive=self.positive[rows],
        )

    @property
    def cases(self) -> np.ndarray:
        return self.weighed.cases

    @property
    def controls(self) -> np.ndarray:
        return self.weighed.controls

    @cached_property
    def weights(self) -> np.ndarray:
        return self.cases + self.controls

    @cached_property
    def total(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def lacks_risks(self) -> bool:
        """A fit whose follow-up ended before a horizon has no risk there."""
        return bool(np.isnan(self.risk).any())

    def calling(
        self, positive: np.ndarray, threshold: float | None = None, term: str | None = None
    ) -> "Scored":
        """With these rows positive. It keeps all that is cached, none of which reads the calls."""
        called = object.__new__(Scored)
        vars(called).update(vars(self), positive=positive, threshold=threshold, term=term)
        return called

    @property
    def prevalence(self) -> float:
        return ratio(self.cases.sum(), self.total)

    @property
    def sizes(self) -> tuple[float, float]:
        """How many equally weighted cases, and controls, would be as informative."""
        return effective_size(self.cases), effective_size(self.controls)

    @cached_property
    def log_odds(self) -> np.ndarray:
        log_odds = finite_log_odds if self.target.time is None else horizon_log_odds
        return log_odds(self.risk)[0]

    @cached_property
    def calibration_errors(self) -> np.ndarray:
        """The rows' distances from the calibration curve, from the least."""
        return np.sort(curve_errors(self.cases, self.controls, self.risk))


@dataclass(frozen=True)
class Metric:
    """A statistic of predictions, for ``validate``, ``evaluate`` and ``compare`` alike.

    Attributes
    ----------
    statistic
        Its name, label, precision and range.
    needs
        What it judges: any ``"score"``, a ``"risk"``, or the rows that are positive at each risk
        ``"threshold"`` or at each of the model's ``"cutoff"``.
    value
        Its value on some rows; NaN if they leave it undefined.
    better, ideal, faults
        Its direction; or its best value, and what the risks are when it lies below and above that.
    null
        Its value against outcomes that are unrelated to the predictions.
    per_fold
        True if it ranks rows against each other, so that the scores of different fits must stay
        apart. Other metrics pool the folds.
    interval
        The scale of its interval, or None to give none. On fixed predictions the interval is a
        jackknife of patients, unless the kind of outcome has a method of its own.
    linearised
        Its value with each row's influence, for a cross-validated interval. Without it, a jackknife
        of patients serves, more slowly.
    narrowest
        The interval that the counts alone imply, where too few rows vary to show the error.
    compared
        Whether the difference between two models is tested. It needs a direction.
    headline, meta_analysed
        Whether it stands in the main table of ``validate``; and whether it is pooled over centres.
    kinds, per_target
        The names of the kinds of outcome that it serves, if not all; and False if it is of the
        whole outcome, and of no one horizon or class.
    targets
        Questions of its own about an outcome, such as each pair of classes.
    of_model
        False for a yardstick that is the same for every model.
    methods
        A sentence for the Methods section.
    """

    statistic: Statistic
    needs: Needs
    value: Callable[[Scored], float]
    better: Literal["higher", "lower"] | None = None
    ideal: float | None = None
    faults: tuple[str, str] | None = None
    null: float | Callable[[Scored], float] | None = None
    per_fold: bool = False
    interval: Literal["plain", "logit", "log"] | None = "plain"
    linearised: Callable[[Scored], Linearised] | None = None
    narrowest: Callable[[Scored, float, float], Limits] | None = None
    compared: bool = False
    headline: bool = False
    meta_analysed: bool = False
    kinds: tuple[str, ...] = ()
    per_target: bool = True
    targets: Callable[[Any], tuple[Target, ...]] | None = None
    of_model: bool = True
    methods: str = ""

    @cached_property
    def name(self) -> str:
        return self.statistic.name

    @property
    def of_calibration(self) -> bool:
        """Whether it judges only how near the risks are to what was observed."""
        return self.needs == "risk" and (self.ideal is not None or self.interval is None)

    @property
    def chance(self) -> float | None:
        """For a measure of discrimination, what a useless score gets."""
        return None if callable(self.null) or not self.per_fold else self.null


METRICS: dict[str, Metric] = {}


def declare(metric: Metric) -> Metric:
    """Have every verb report the metric, after those that were declared before it."""
    METRICS[metric.name], STATISTICS[metric.name] = metric, metric.statistic
    return metric


def among(rows: np.ndarray, found: Linearised) -> Linearised:
    """An estimate from the rows of a mask, on which the others have no influence."""
    influence = np.zeros(len(rows))
    influence[rows] = found.influence
    return Linearised(found.value, influence)


def ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else np.nan


def effective_size(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.any() else 0.0
