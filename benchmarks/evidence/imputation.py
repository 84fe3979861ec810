"""Multiple imputation: pooled intervals and tests, and the validation of a model that imputes."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment, Tested
from benchmarks.evidence.populations import Population

Findings = Iterator[Estimated | Tested]

_VERB = "Multiple imputation"
_COEFFICIENT = "Coefficient of an incomplete variable"
_USELESS = "Test of a useless variable beside it"
_STEPS = [rs.Impute(method="multiple")]
# Fewer imputations keep the slower settings affordable, and are the harder case.
_FEW = [rs.Impute(method="multiple", n_imputations=5)]


def _hidden(values: pd.Series, chance: float | np.ndarray, rng: np.random.Generator) -> pd.Series:
    return values.mask(rng.random(len(values)) < chance)


def _coefficient(fit: rs.Fit, term: str, truth: float, label: str = _COEFFICIENT) -> Estimated:
    found = fit.get("coefficient", term=term)
    return Estimated(label, truth, found.estimate, found.lower, found.upper)


def _useless(fit: rs.Fit, term: str) -> Tested:
    return Tested(_USELESS, True, fit.get("coefficient", term=term).p_value < 0.05)


def _with_proxy(population: Population, n: int, rng: np.random.Generator) -> pd.DataFrame:
    """x0 matters and is 40% missing. x2 is useless, and correlated 0.7 with it."""
    data = population.draw(n, rng).drop(columns="patient")
    return data.assign(x2=0.7 * data.x0 + 0.51**0.5 * data.x2, x0=_hidden(data.x0, 0.4, rng))


def _proxy(rng: np.random.Generator) -> Findings:
    data = _with_proxy(Population(3, 2, 1.5), 300, rng)
    fit = rs.Logistic("y ~ x0 + x1 + x2", steps=_STEPS).fit(data)
    yield _coefficient(fit, "x0", 1.5)
    yield _useless(fit, "x2")


def _competing(rng: np.random.Generator) -> Findings:
    data = _with_proxy(Population(3, 2, 0.5, survival=True, competing=0.5), 200, rng)
    fit = rs.Cox("Surv(time, status) ~ x0 + x1 + x2", competing=2, steps=_FEW).fit(data)
    yield _coefficient(fit, "x0", 0.5)
    yield _useless(fit, "x2")


def _clinical(rng: np.random.Generator, n: int = 200) -> Findings:
    """Size is more often missing in the old and in cases, which biases the complete rows."""
    age = rng.normal(size=n)
    log_size, smoker = 0.5 * age + rng.normal(size=n), 1.0 * (rng.random(n) < expit(age))
    y = rng.random(n) < expit(0.8 * log_size + 0.8 * smoker - 0.5)
    lobe = np.array(["a", "b", "c"])[np.digitize(log_size + rng.logistic(size=n), [-1, 1])]
    data = pd.DataFrame({"y": y, "age": age, "size": np.exp(log_size), "smoker": smoker})
    data["size"] = _hidden(data["size"], expit(age + y - 1.5), rng)
    data["smoker"], data["lobe"] = (_hidden(pd.Series(x), 0.25, rng) for x in (smoker, lobe))
    fit = rs.Logistic("y ~ age + log(size) + smoker + lobe", steps=_FEW).fit(data)
    yield _coefficient(fit, "log(size)", 0.8)
    yield _coefficient(fit, "smoker", 0.8, "Coefficient of an incomplete category")
    yield _useless(fit, "age")
    test = fit.anova("lobe")["pooled_wald"]
    yield Tested("Joint test of a useless category", True, test.p_value < 0.05)


def _lesions(rng: np.random.Generator, n: int = 100) -> Findings:
    """Age is the patient's. Size differs by lesion, but whole patients lack it."""
    patient = np.repeat(np.arange(n), 3)

    def shared() -> np.ndarray:
        return (rng.normal(size=n)[patient] + rng.normal(size=len(patient))) / 2**0.5

    age, size = rng.normal(size=n)[patient], shared()
    data = pd.DataFrame(
        {
            "patient": patient,
            "y": logit(ndtr(shared())) < 0.7 * (age + size),
            "age": np.where(rng.random(n)[patient] < 0.3, np.nan, age),
            "size": np.where(rng.random(n)[patient] < 0.3, np.nan, size),
            "proxy": 0.5 * (age + size) + 0.7 * shared(),
        }
    )
    fit = rs.Logistic("y ~ age + size + proxy", steps=_FEW, cluster="patient").fit(data)
    yield _coefficient(fit, "size", 0.7)
    yield _coefficient(fit, "age", 0.7, "Coefficient of a patient's incomplete variable")
    yield _useless(fit, "proxy")


def _alike(rng: np.random.Generator, n: int = 100) -> Findings:
    """Density is correlated 0.95 within patients. Some patients lack it, and some lesions."""
    patient = np.repeat(np.arange(n), 3)

    def shared(correlation: float) -> np.ndarray:
        own = rng.normal(size=len(patient))
        return correlation**0.5 * rng.normal(size=n)[patient] + (1 - correlation) ** 0.5 * own

    density = shared(0.95)
    lacking = (rng.random(n)[patient] < 0.3) | (rng.random(len(patient)) < 0.2)
    data = pd.DataFrame(
        {
            "patient": patient,
            "y": logit(ndtr(shared(0.7))) < 0.8 * density,
            "density": np.where(lacking, np.nan, density),
            "proxy": 0.6 * density + 0.8 * shared(0.5),
        }
    )
    fit = rs.Logistic("y ~ density + proxy", steps=_FEW, cluster="patient").fit(data)
    yield _coefficient(fit, "density", 0.8)
    yield _useless(fit, "proxy")


def _validated(population: Population, rng: np.random.Generator) -> Findings:
    """The truth is the fit's discrimination in new patients who have gaps of their own."""
    data, new = (_with_proxy(population, n, rng) for n in (150, 3000))
    kind, outcome = (rs.Cox, "Surv(time, status)") if population.survival else (rs.Logistic, "y")
    model = kind(f"{outcome} ~ x0 + x1 + x2", steps=_FEW)
    validation = rs.validate(model, data, n_resamples=10, n_jobs=1)
    scores = validation.fit.predict(new)
    if population.survival:
        name, label, truth = "c_index", "C index", rs.concordance(new.time, new.status, scores)
    else:
        name, label, truth = "auc", "AUC", rs.auc(new.y, scores)
    found = validation[name]
    yield Estimated(label, truth[name].estimate, found.estimate, found.lower, found.upper, 0.02)


EXPERIMENTS = [
    Experiment(_VERB, "300 patients, 40% of the true predictor missing", 800, _proxy),
    Experiment(_VERB, "200 patients, competing risks, 40% missing", 120, _competing),
    Experiment(_VERB, "200 patients, gaps in a log, a flag and a category", 100, _clinical),
    Experiment(_VERB, "100 patients with 3 lesions, gaps by patient", 100, _lesions),
    Experiment(_VERB, "100 patients with 3 very similar lesions, 44% missing", 200, _alike),
    *(
        Experiment(_VERB, f"150 patients with gaps, {setting}", 30, partial(_validated, population))
        for setting, population in {
            "validated on noise": Population(3),
            "validated": Population(3, 2, 1.0),
            "survival, validated": Population(3, 2, 0.7, survival=True),
        }.items()
    ),
]
