"""How often each test rejects a null hypothesis that is true."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import radstats as rs
from benchmarks.evidence.populations import HORIZON, Population

# x0 to x3 predict equally well, and the other features not at all.
_SINGLE = Population(6, 4, 0.6)
_CLUSTERED = Population(6, 4, 0.6, lesions=3)
_RARE = Population(6, 4, 0.6, -2.2)
_CENSORED = Population(6, 4, 0.4, survival=True)


def _delong(data: pd.DataFrame) -> float:
    result = rs.delong(data["y"], data["x0"], data["x1"], cluster=_patients(data))
    return result["auc_difference"].p_value


def _mcnemar(data: pd.DataFrame) -> float:
    result = rs.mcnemar(data["y"], data["x0"] > 0, data["x1"] > 0, cluster=_patients(data))
    return result["accuracy_difference"].p_value


def _time_auc(statistic: str, markers: str | list[str], data: pd.DataFrame) -> float:
    return rs.time_auc(data["time"], data["status"], data[markers], times=HORIZON)[
        statistic
    ].p_value


def _compare(data: pd.DataFrame) -> float:
    formulas = {"A": "y ~ x0 + x1 + x4", "B": "y ~ x2 + x3 + x5"}
    models = {name: rs.Logistic(formula, cluster="patient") for name, formula in formulas.items()}
    return rs.compare(models, data, n_jobs=1)["auc_difference"].p_value


def _infer(data: pd.DataFrame) -> float:
    model = rs.Logistic("y ~ cols('x*')", steps=[rs.KeepPredictive(top=5)])
    return rs.infer(model, data, n_jobs=1).tidy()["p_value"].min()


def _patients(data: pd.DataFrame) -> pd.Series | None:
    return None if data["patient"].is_unique else data["patient"]


NULLS: dict[str, tuple[int, Population, Callable[[pd.DataFrame], float]]] = {
    "DeLong; n 100": (100, _SINGLE, _delong),
    "DeLong; n 100, 3 lesions each": (100, _CLUSTERED, _delong),
    "McNemar; n 100": (100, _SINGLE, _mcnemar),
    "McNemar; n 100, 3 lesions each": (100, _CLUSTERED, _mcnemar),
    "AUC(t) against 0.5; n 150": (150, _CENSORED, partial(_time_auc, "auc", "x4")),
    "AUC(t), paired; n 150": (150, _CENSORED, partial(_time_auc, "auc_difference", ["x0", "x1"])),
    "compare, resampled; n 100, 3 lesions each": (100, _CLUSTERED, _compare),
    "compare, resampled; n 100, 15% events": (100, _RARE, _compare),
    "infer, any of 500 noise features; n 120": (120, Population(500), _infer),
}


def study(name: str, rng: np.random.Generator) -> dict[str, float]:
    n_patients, population, test = NULLS[name]
    return {"p_value": test(population.draw(n_patients, rng))}


def n_studies(name: str, wanted: int) -> int:
    """The tests on arrays are cheap, so they get ten times the studies."""
    return wanted if NULLS[name][2] in (_compare, _infer) else 10 * wanted
