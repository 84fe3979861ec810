"""The intervals and tests of ``risk_groups`` and ``benchmark``."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import radstats as rs
from benchmarks.evidence.cutoffs import BLOCK, HORIZON, LONGEST, THREE, TIMED, Cohorts
from benchmarks.evidence.experiment import Estimated, Experiment, Tested

_NAMES = {
    "observed_risk": "Risk in a group",
    "median_survival": "Log median survival",
    "median_follow_up": "Log median follow-up",
    "hazard_ratio": "Log hazard ratio",
    "subdistribution_hazard_ratio": "Log hazard ratio",
    "delayed_diagnosis": "Delayed diagnosis",
    "needless_work_up": "Needless work-up or recall",
    "needless_recall": "Needless work-up or recall",
}
_KEYS = ["statistic", "group", "model", "time"]


def _population(cohorts: Cohorts, n: int = 20_000) -> pd.DataFrame:
    return replace(cohorts, n=n // cohorts.lesions).draw(np.random.default_rng(1))


def _against(result: Any, truths: pd.DataFrame) -> Iterator[Estimated]:
    """Each printed interval, beside the same statistic of a population."""
    found = result.tidy().merge(
        truths, on=[key for key in _KEYS if key in truths], suffixes=("", "_true")
    )
    for row in found.dropna(subset="estimate_true").itertuples():
        name = _NAMES.get(row.statistic.removesuffix("_difference"))
        values = np.array([row.estimate_true, row.estimate, row.lower, row.upper])
        if name is None or np.isnan(row.lower):
            continue
        if row.statistic.endswith("_difference"):
            name = "Difference between protocols"
        if "median" in name:
            # What is not reached counts as the end of follow-up.
            values = np.nan_to_num(values, nan=LONGEST)
        if name.startswith("Log"):
            values = np.log(values)
        yield Estimated(name, *values, by_median="median" in name)


def _coding(cohorts: Cohorts) -> dict[str, Any]:
    return {"event": 1, "competing": 2} if cohorts.competing else {}


@dataclass(frozen=True)
class ByColumn:
    """Three groups, of a half, a third and a sixth of the rows."""

    cohorts: Cohorts

    def run(self, data: pd.DataFrame) -> Any:
        data = data.assign(grade=np.digitize(data.f0, [0, 1]))
        return rs.risk_groups(f"{TIMED} ~ grade", data, times=HORIZON, **_coding(self.cohorts))

    def __call__(self, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
        result = self.run(self.cohorts.draw(rng))
        yield from _against(result, _truths(self))
        p_value = result[result.kind.group_test.statistic].p_value
        yield Tested("Test of the groups", not self.cohorts.effect, p_value < 0.05)


@dataclass(frozen=True)
class Protocols:
    """Two protocols that read ``f0`` and ``f5``, which are equally good."""

    cohorts: Cohorts

    def run(self, data: pd.DataFrame) -> Any:
        actions = np.array(["annual", "6 months", "work-up"])
        advice = {name: actions[np.digitize(data[name], [-0.5, 1])] for name in ("f0", "f5")}
        options = {"unit": "months", "outcome": TIMED, "times": [3, 12], "until": HORIZON}
        protocols = {name: name for name in advice}
        return rs.benchmark(protocols, data.assign(**advice), **options, **_coding(self.cohorts))

    def __call__(self, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
        result = self.run(self.cohorts.draw(rng))
        yield from _against(result, _truths(self))
        for p_value in result.tidy()["p_value"].dropna():
            yield Tested("Test between protocols", True, p_value < 0.05)


@cache
def _truths(study: ByColumn | Protocols) -> pd.DataFrame:
    return study.run(_population(study.cohorts, 60_000)).tidy()


@dataclass(frozen=True)
class OneCohort:
    """Cross-validated groups. The truth is what the fit to all rows does with new patients."""

    model: Any
    cohorts: Cohorts

    def __call__(self, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
        model = replace(self.model, cutoffs=rs.Median())
        result = rs.risk_groups(model, self.cohorts.draw(rng), times=HORIZON, n_jobs=1)
        new, fit = _new_patients(self.cohorts), result.fit
        high = fit._predictor.predict(fit.needed.read_predictors(new)).positive[:, 0]
        grouped = new[["months", "status"]].assign(risk=np.where(high, "high", "low"))
        truths = rs.risk_groups(f"{TIMED} ~ risk", grouped, times=HORIZON, cluster=False).tidy()
        for found in _against(result, truths):
            yield found._replace(statistic=f"{found.statistic}, cross-validated")
        null = not self.cohorts.effect
        yield Tested("Test of cross-validated groups", null, result["log_rank"].p_value < 0.05)


@cache
def _new_patients(cohorts: Cohorts) -> pd.DataFrame:
    return _population(cohorts, 4000)


_LESIONS = Cohorts(40, lesions=8)
_PLAIN = rs.Cox(f"{TIMED} ~ {THREE}")
_SELECTING = rs.Cox(f"{TIMED} ~ {BLOCK}", steps=[rs.KeepPredictive(top=2, times=HORIZON)])
_GROUPS = {
    "n 60, no effect": (400, ByColumn(Cohorts(60, effect=0))),
    "n 60": (300, ByColumn(Cohorts(60))),
    "40 patients of 1–8 lesions, no effect": (300, ByColumn(replace(_LESIONS, effect=0))),
    "40 patients of 1–8 lesions": (200, ByColumn(_LESIONS)),
    "Competing risks, n 80, no effect": (300, ByColumn(Cohorts(80, effect=0, competing=0.01))),
    "One cohort, 3 predictors, n 100, noise": (100, OneCohort(_PLAIN, Cohorts(100, effect=0))),
    "One cohort, 3 predictors, n 100": (60, OneCohort(_PLAIN, Cohorts(100, effect=0.4))),
    "One cohort, best 2 of 100, n 100, noise": (150, OneCohort(_SELECTING, Cohorts(100, 100, 0))),
    "One cohort, best 2 of 100, n 100": (60, OneCohort(_SELECTING, Cohorts(100, 100))),
}
_PROTOCOLS = {
    "n 100": (150, Protocols(Cohorts(100))),
    "40 patients of 1–8 lesions": (150, Protocols(_LESIONS)),
    "Competing risks, n 100": (100, Protocols(Cohorts(100, competing=0.01))),
}
EXPERIMENTS = [
    *(Experiment("risk_groups", setting, *study) for setting, study in _GROUPS.items()),
    *(Experiment("benchmark", setting, *study) for setting, study in _PROTOCOLS.items()),
]
