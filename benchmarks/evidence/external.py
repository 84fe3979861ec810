"""Fixed predictions on new patients: the statistics of ``evaluate``, and of ``compare`` of fits.

The verbs' own engine scores them, without the figures. Two models read features that are
exchangeable, so every difference between them is truly 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.evidence.experiment import Estimated, Experiment, Tested
from benchmarks.evidence.populations import HORIZON, Population
from radstats.data.competing import Competing
from radstats.data.outcome import Binary, Outcome, Survival
from radstats.outcomes.metric import METRICS, Key, Values
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.prediction import FrozenCutoff, Prediction
from radstats.outcomes.validation_set import ModelOutput, ValidationSet
from radstats.result import tidy_frame
from radstats.tables.statistics import label_for
from radstats.verbs.performance.rows import by_key, performance_concerns

_TRUTH_ROWS = 200_000
_THRESHOLDS = (0.1, 0.5)
_TOLERANCES = {"auc": 0.01, "c_index": 0.01, "calibration_slope": 0.1, "cox_slope": 0.1}


@dataclass(frozen=True)
class Setting:
    """A model's linear predictor is the true one's, with its effects ``stretch`` times as large.

    With ``noise``, each of two models adds so much of a feature of its own that is unrelated to
    the outcome. With neither, and one row a patient, the one model is the truth.
    """

    population: Population
    n_patients: int
    stretch: float = 1.0
    noise: float = 0.0
    times: tuple[float, ...] = (HORIZON,)

    @property
    def is_calibrated(self) -> bool:
        own = self.population
        return self.stretch == 1 and not (self.noise or own.real) and own.lesions == 1

    def outcome(self, data: pd.DataFrame) -> Outcome:
        if not self.population.survival:
            return Binary(data["y"].to_numpy(float))
        time, status = data["time"].to_numpy(), data["status"].to_numpy()
        if self.population.competing:
            return Competing(1.0 * (status == 1), time, 1.0 * (status == 2))
        return Survival(1.0 * (status == 1), time)

    def metrics(self, outcome: Outcome) -> MetricSet:
        times = self.times if self.population.survival else None
        return MetricSet.of(outcome, times, self.cutoffs, _THRESHOLDS)

    @property
    def cutoffs(self) -> tuple[FrozenCutoff, ...]:
        return (
            FrozenCutoff("fixed", np.nan, self.times[-1] if self.population.survival else None),
        )

    def prediction(self, data: pd.DataFrame, model: int) -> Prediction:
        own = self.population
        effects = own.effect * data.iloc[:, : own.n_true].to_numpy().sum(axis=1)
        effects = self.stretch * (effects + self.noise * data[f"x{own.n_true + model}"].to_numpy())
        linear, positive = own.intercept + effects, effects[:, None] >= 0.5
        everyone = np.ones(len(data), dtype=bool)
        if not own.survival:
            return Prediction(expit(linear), np.empty((len(data), 0)), positive, everyone)
        hazard = np.exp(linear)[:, None]
        either = hazard + own.competing
        risk = -np.expm1(-either * self.times) * hazard / either
        return Prediction(linear, risk, positive, everyone)

    def study(self, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
        data = self.population.draw(self.n_patients, rng)
        outcome = self.outcome(data)
        clusters = data["patient"].to_numpy() if self.population.lesions > 1 else None
        cohort = ValidationSet(self.metrics(outcome), outcome, clusters, 0.95, curves=False)
        models = range(2 if self.noise else 1)
        outputs = {str(k): ModelOutput(self.prediction(data, k), self.cutoffs) for k in models}
        found = tidy_frame(cohort.performance(outputs).rows)
        first = found[found["model"].fillna("0") == "0"]
        for key, (row,) in by_key(first).items():
            if key.time in (None, self.times[-1]):
                yield _estimated(key, _truths(self, 0)[key], row)
        for row in found[found["statistic"].str.endswith("_difference")].itertuples():
            key = Key.of(row)
            truth = _truths(self, 0)[key] - _truths(self, 1)[key] if self.population.real else 0.0
            name = f"Difference in {_named(key)}"
            yield Estimated(name, truth, row.estimate, row.lower, row.upper)
            if not self.population.real:
                yield Tested(name, True, row.p_value < 0.05)
        asked = {METRICS[key.statistic].chance is None for key in performance_concerns(first)}
        if self.is_calibrated or self.stretch > 1:
            yield Tested("Question: is it miscalibrated?", self.is_calibrated, True in asked)
        # With a small cohort the doubt is in order, and how often it is spared is the power.
        yield Tested("Signal goes unquestioned", not self.population.effect, False not in asked)


def _named(key: Key) -> str:
    name = label_for(key.statistic) + ("(t)" if key.statistic == "auc" and key.time else "")
    return name if key.threshold is None else f"{name} at {key.threshold:.0%}"


def _estimated(key: Key, truth: float, row: pd.Series) -> Estimated:
    tolerance = _TOLERANCES.get(key.statistic, np.nan)
    by_median = key.statistic.endswith(("slope", "ratio"))
    return Estimated(_named(key), truth, row.estimate, row.lower, row.upper, tolerance, by_median)


@cache
def _truths(setting: Setting, model: int) -> Values:
    """With few events an error of 1% in the truth would show, so the rows are many."""
    own = setting.population
    data = own.draw(_TRUTH_ROWS // own.lesions, np.random.default_rng(0))
    outcome = setting.outcome(data)
    return setting.metrics(outcome).values(outcome, setting.prediction(data, model))


_BINARY = Population(4, n_true=2, effect=0.8, intercept=-0.8)
_SURVIVAL = Population(4, n_true=2, effect=0.6, intercept=-0.2, survival=True)
_COMPETING = replace(_SURVIVAL, competing=0.8)
_LESIONS = {"lesions": 4, "unequal": True}
_HORIZONS = (0.15, 0.3, HORIZON)

SETTINGS = {
    "Binary, n 60, a true model": Setting(_BINARY, 60),
    "Binary, n 300, a true model": Setting(_BINARY, 300),
    "Binary, n 150, about 13 events": Setting(replace(_BINARY, intercept=-2.9), 150, noise=0.5),
    "Binary, n 100, an overfitted model": Setting(_BINARY, 100, stretch=2.5, noise=0.8),
    "Binary, 50 patients with unequal lesions": Setting(
        replace(_BINARY, **_LESIONS), 50, noise=0.5
    ),
    "Binary, n 100, real features": Setting(replace(_BINARY, real=True), 100, stretch=1.5),
    "Binary, n 100, no signal": Setting(replace(_BINARY, effect=0.0), 100, noise=0.5),
    "Survival, n 60, a true model": Setting(_SURVIVAL, 60),
    "Survival, n 250, a true model, three horizons": Setting(_SURVIVAL, 250, times=_HORIZONS),
    "Survival, n 150, about 13 cases": Setting(replace(_SURVIVAL, intercept=-1.9), 150),
    "Survival, n 100, an overfitted model": Setting(_SURVIVAL, 100, stretch=2.5, noise=0.6),
    "Survival, 50 patients with unequal lesions": Setting(
        replace(_SURVIVAL, **_LESIONS), 50, noise=0.5
    ),
    "Survival, n 100, real features": Setting(replace(_SURVIVAL, real=True), 100, stretch=1.5),
    "Competing risks, n 80, a true model": Setting(_COMPETING, 80),
    "Competing risks, 60 patients with unequal lesions": Setting(
        replace(_COMPETING, **_LESIONS), 60, noise=0.5
    ),
}

EXPERIMENTS = [Experiment("evaluate", name, 250, each.study) for name, each in SETTINGS.items()]
