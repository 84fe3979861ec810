"""A search among models of pure noise, whose true AUC is 0.5 whichever wins."""

from collections.abc import Iterator

import numpy as np

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment
from benchmarks.evidence.populations import Population

_NOISE = Population(12)
_SEARCH = rs.BestOf({f"x{j}": rs.Logistic(f"y ~ x{j}") for j in range(12)})


def _nested(rng: np.random.Generator) -> Iterator[Estimated]:
    result = rs.validate(_SEARCH, _NOISE.draw(120, rng), n_folds=5, n_resamples=10, n_jobs=1)
    auc = result["auc"]
    yield Estimated(
        "AUC of the search, by nested folds", 0.5, auc.estimate, auc.lower, auc.upper, 0.02
    )


def _on_new_patients(rng: np.random.Generator) -> Iterator[Estimated]:
    fit = _SEARCH.fit(_NOISE.draw(80, rng), n_jobs=1)
    result = rs.evaluate_candidates(fit, _NOISE.draw(150, rng), n_resamples=200)
    auc, each = result["auc"], result.tidy().query("statistic == 'auc' and model.notna()")
    yield Estimated("Best of the candidates, uncorrected", 0.5, each["estimate"].max())
    yield Estimated("AUC of that best, corrected", 0.5, auc.estimate, auc.lower, auc.upper, 0.02)


EXPERIMENTS = [
    Experiment("BestOf", "12 models of noise; n 120, 2 × 5 folds", 40, _nested),
    Experiment("BestOf", "12 models of noise; 150 new patients", 80, _on_new_patients),
]
