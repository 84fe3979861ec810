"""The statistics of scores that were not fitted to the rows: coverage, level and power."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment, Tested
from benchmarks.evidence.populations import HORIZON, Population
from radstats.result import Estimate

Sizes = Callable[[int, np.random.Generator], np.ndarray]


def one_each(n: int, rng: np.random.Generator) -> np.ndarray:
    return np.ones(n, dtype=int)


def unequal(n: int, rng: np.random.Generator) -> np.ndarray:
    return rng.geometric(1 / 3, n)


def lopsided(n: int, rng: np.random.Generator) -> np.ndarray:
    """One patient in eight has 8 to 24 lesions, and the others one or two."""
    return np.where(rng.random(n) < 1 / 8, rng.integers(8, 25, n), rng.integers(1, 3, n))


@dataclass(frozen=True)
class Scores:
    """Normal scores with known AUCs. A patient's lesions share 60% of all their noise."""

    n_patients: int
    prevalence: float
    auc: float
    sizes: Sizes = one_each

    def draw(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The outcome; two equally good scores and one 0.1 lower in AUC; and the patients."""
        patient = np.arange(self.n_patients).repeat(self.sizes(self.n_patients, rng))
        noise = np.sqrt(0.6) * rng.normal(size=(5, self.n_patients))[:, patient]
        noise += np.sqrt(0.4) * rng.normal(size=noise.shape)
        y = ndtr(noise[0]) < self.prevalence
        # Centred between the classes, and correlated 0.5 within them.
        shifts = np.sqrt(2) * ndtri([self.auc, self.auc, self.auc - 0.1])
        return y, np.outer(shifts, y - 0.5) + (noise[1] + noise[2:]) / np.sqrt(2), patient

    def share_right(self, loss: float = 0.0) -> float:
        """Sensitivity, specificity and accuracy at 0, for the score with that ``loss`` of AUC."""
        return float(ndtr(ndtri(self.auc - loss) / np.sqrt(2)))


def _estimated(statistic: str, truth: float, row: Estimate) -> Estimated:
    return Estimated(statistic, truth, row.estimate, row.lower, row.upper, 0.02)


def _auc(scores: Scores, rng: np.random.Generator) -> Iterator[Estimated]:
    y, (a, _, _), patient = scores.draw(rng)
    yield _estimated("AUC", scores.auc, rs.auc(y, a, cluster=patient)["auc"])


def _confusion(scores: Scores, rng: np.random.Generator) -> Iterator[Estimated]:
    y, (a, _, _), patient = scores.draw(rng)
    found, right = rs.confusion(y, a > 0, cluster=patient), scores.share_right()
    odds, ratio = scores.prevalence / (1 - scores.prevalence), right / (1 - right)
    truths = {
        "Sensitivity": right,
        "Specificity": right,
        "PPV": ratio * odds / (1 + ratio * odds),
        "NPV": ratio / (odds + ratio),
    }
    for name, truth in truths.items():
        # A ratio of two small counts has a bias of its own, which no interval can mend.
        yield _estimated(name, truth, found[name.lower()])._replace(tolerance=np.nan)


def _pairs(
    result: rs.Result, statistic: str, name: str, gap: float
) -> Iterator[Estimated | Tested]:
    equal, unlike = (result.get(statistic, model=pair) for pair in ("a − b", "a − c"))
    yield Tested(name, True, equal.p_value < 0.05)
    yield Tested(name, False, unlike.p_value < 0.05)
    yield _estimated(name, gap, unlike)


def _delong(scores: Scores, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
    y, three, patient = scores.draw(rng)
    found = rs.delong(y, dict(zip("abc", three, strict=True)), cluster=patient)
    yield from _pairs(found, "auc_difference", "Difference in AUC", 0.1)


def _mcnemar(scores: Scores, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
    y, three, patient = scores.draw(rng)
    found = rs.mcnemar(y, dict(zip("abc", three > 0, strict=True)), cluster=patient)
    gap = scores.share_right() - scores.share_right(0.1)
    for measure in ("accuracy", "sensitivity"):
        yield from _pairs(found, f"{measure}_difference", f"Difference in {measure}", gap)


def _time_auc(n: int, population: Population, rng: np.random.Generator) -> Iterator[Tested]:
    """x0 and x1 predict equally well, and x2 not at all."""
    data = population.draw(n, rng)
    markers = data[["x0", "x1", "x2"]]
    found = rs.time_auc(data.time, data.status, markers, times=HORIZON, cluster=data.patient)
    for null, marker, pair in ((True, "x2", "x0 − x1"), (False, "x0", "x0 − x2")):
        yield Tested("AUC(t) against 0.5", null, found.get("auc", model=marker).p_value < 0.05)
        difference = found.get("auc_difference", model=pair)
        yield Tested("Difference in AUC(t)", null, difference.p_value < 0.05)


_SCORES = {
    "n 100, 20% events, AUC 0.90": Scores(100, 0.2, 0.9),
    "n 40, 30% events, AUC 0.75": Scores(40, 0.3, 0.75),
    "n 250, 20% events, AUC 0.97": Scores(250, 0.2, 0.97),
    "n 20, 3 lesions on average, AUC 0.80": Scores(20, 0.4, 0.8, unequal),
    "n 80, 3 lesions on average, AUC 0.90": Scores(80, 0.3, 0.9, unequal),
    "n 40, a few with most lesions, AUC 0.80": Scores(40, 0.4, 0.8, lopsided),
}
_CENSORED = {
    "n 150, censored": (150, Population(3, 2, 0.5, survival=True)),
    "n 40, 3 lesions on average, censored": (
        40,
        Population(3, 2, 0.5, survival=True, lesions=3, unequal=True),
    ),
}
_VERBS = {"auc": _auc, "confusion": _confusion, "delong": _delong, "mcnemar": _mcnemar}
EXPERIMENTS = [
    *(
        Experiment(verb, name, 400, partial(study, scores))
        for verb, study in _VERBS.items()
        for name, scores in _SCORES.items()
    ),
    *(
        Experiment("time_auc", name, 400, partial(_time_auc, *setting))
        for name, setting in _CENSORED.items()
    ),
]
