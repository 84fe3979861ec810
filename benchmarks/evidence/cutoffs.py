"""Does a cutoff meet its target in new patients, on average over studies?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment

HORIZON, LONGEST = 24, 90
N_NEW = 2000
# The mean may miss the target by this much.
TOLERANCE = 0.02


@dataclass(frozen=True)
class Cohorts:
    """Features in correlated groups of five, of which ``f0``, ``f5`` and ``f10`` have ``effect``.

    Patients have up to ``lesions`` rows, which share most of their features and of their luck.
    """

    n: int
    p: int = 15
    effect: float = 0.6
    lesions: int = 1
    competing: float = 0.0

    def draw(self, rng: np.random.Generator, *, censored: bool = True) -> pd.DataFrame:
        patient = np.arange(self.n).repeat(rng.integers(1, self.lesions + 1, self.n))

        def normal(columns: int) -> np.ndarray:
            shared = rng.normal(size=(self.n, columns))[patient]
            return 0.8 * shared + 0.6 * rng.normal(size=shared.shape)

        x = 0.6 * normal(self.p // 5).repeat(5, axis=1) + 0.8 * normal(self.p)
        score, luck = self.effect * x[:, [0, 5, 10]].sum(axis=1), special.ndtr(normal(1)[:, 0])
        never = np.full(self.n, np.inf)
        lost = rng.uniform(10, LONGEST, self.n) if censored else never
        other = rng.exponential(1 / self.competing, self.n) if self.competing else never
        times = np.array([lost[patient], -70 * np.log1p(-luck) / np.exp(score), other[patient]])
        return (
            pd.DataFrame(x)
            .add_prefix("f")
            .assign(patient=patient, months=times.min(axis=0), status=times.argmin(axis=0))
            .assign(y=1 * (luck < special.expit(score - 1.1)))
        )


@dataclass(frozen=True)
class Targets:
    """``model`` with a sensitivity and a specificity cutoff, each judged on its own."""

    model: Any
    cohorts: Cohorts
    target: float = 0.9

    def __call__(self, rng: np.random.Generator) -> Iterator[Estimated]:
        time = HORIZON if self.model.kind.has_horizons else None
        cutoffs = [rs.Sensitivity(self.target, time=time), rs.Specificity(self.target, time=time)]
        model = replace(self.model, cutoffs=cutoffs, cluster="patient")
        fit = model.fit(self.cohorts.draw(rng), n_jobs=1)
        new = replace(self.cohorts, n=N_NEW).draw(rng, censored=False)
        score = fit._predictor.score(fit.needed.read_predictors(new))
        if not np.ptp(score):
            return  # An empty model calls everyone, or no one, positive.
        cases = new.y == 1 if time is None else (new.months <= time) & (new.status == 1)
        low, high = fit.cutoffs
        achieved = {
            "Sensitivity": (score[cases] >= (low.lowered_from or low.value)).mean(),
            "Specificity": (score[~cases] < high.value).mean(),
        }
        for name, value in achieved.items():
            yield Estimated(f"{name} against its target", self.target, value, tolerance=TOLERANCE)


THREE, BLOCK, TIMED = "f0 + f5 + f10", "cols('f*')", "Surv(months, status)"
_PLAIN = rs.Logistic(f"y ~ {THREE}")
_SETTINGS = {
    "3 predictors, n 40, 95%": (300, Targets(_PLAIN, Cohorts(40), 0.95)),
    "3 predictors, n 150": (200, Targets(_PLAIN, Cohorts(150))),
    "3 predictors, 40 patients of 1–8 lesions": (300, Targets(_PLAIN, Cohorts(40, lesions=8))),
    "LASSO, 50 features, n 120": (
        150,
        Targets(rs.Logistic(f"y ~ {BLOCK}", penalty="lasso"), Cohorts(120, 50)),
    ),
    "Signature, 150 features, n 100": (
        60,
        Targets(rs.Logistic(f"y ~ {BLOCK}", steps=[rs.Signature()]), Cohorts(100, 150)),
    ),
    "Naive Bayes, n 60": (
        100,
        Targets(rs.Classifier(f"y ~ {BLOCK}", "naive_bayes"), Cohorts(60)),
    ),
    "Linear SVM, n 80": (100, Targets(rs.Classifier(f"y ~ {BLOCK}", "linear_svm"), Cohorts(80))),
    "RBF SVM, n 80": (100, Targets(rs.Classifier(f"y ~ {BLOCK}", "rbf_svm"), Cohorts(80))),
    "Cox, 3 predictors, n 60": (200, Targets(rs.Cox(f"{TIMED} ~ {THREE}"), Cohorts(60))),
    "LASSO-Cox, one-SE rule, 30 features, n 200": (
        60,
        Targets(rs.Cox(f"{TIMED} ~ {BLOCK}", penalty="lasso", rule="1se"), Cohorts(200, 30, 0.4)),
    ),
    "Competing risks, n 100": (
        150,
        Targets(rs.Cox(f"{TIMED} ~ {THREE}", event=1, competing=2), Cohorts(100, competing=0.01)),
    ),
    "Survival forest, n 100": (
        40,
        Targets(rs.SurvivalForest(f"{TIMED} ~ {BLOCK}", n_trees=30), Cohorts(100)),
    ),
}
EXPERIMENTS = [Experiment("fit", setting, *study) for setting, study in _SETTINGS.items()]
