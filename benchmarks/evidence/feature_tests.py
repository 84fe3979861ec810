"""Level and power of the tests of a feature block: ``infer`` and ``added_value``."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import radstats as rs
from benchmarks.evidence.experiment import Experiment, Tested
from benchmarks.evidence.feature_groups import FeatureGroups
from benchmarks.evidence.populations import Population
from radstats.stats.signature.null_model import NullModel
from radstats.stats.signature.sign_flip import sign_flip_test
from radstats.verbs.added_value.block_test import block_test

_UNRELATED = 50


def infer_study(n: int, population: Population, rng: np.random.Generator) -> Iterator[Tested]:
    """Beside a signal stand features u0, u1, ... that were drawn apart from it."""
    data = population.draw(n, rng)
    if population.n_true:
        apart = Population(_UNRELATED, neighbours=0.9, real=population.real)
        own, shared = (apart.draw(size, rng).filter(like="x") for size in (len(data), n))
        data = data.join((own + shared.to_numpy()[data["patient"]]).add_prefix("u"))
    kind, outcome = (rs.Cox, "Surv(time, status)") if population.survival else (rs.Logistic, "y")
    steps = [rs.KeepPredictive(top=3)]
    model = kind(f"{outcome} ~ cols('*x[0-9]*')", steps=steps, cluster="patient")
    found = rs.infer(model, data, n_resamples=20, n_jobs=1)
    whole = found["marginal_association"].p_value < 0.05
    true = {f"x{j}" for j in range(population.n_true)}
    yield Tested("The whole block", not true, whole)
    yield Tested("Any term, given the others", True, bool(set(found.significant) - true))
    if true:
        yield Tested("Any term, given the others", False, bool(set(found.significant) & true))
        rows = found.tidy().query("statistic == 'marginal_association' and p_value < 0.05")
        sets = [*found.clusters.values(), *([term] for term in rows["term"].dropna())]
        yield Tested("Any cluster", False, any(true.intersection(each) for each in sets))
        wrong = any(all(name.startswith("u") for name in each) for each in sets)
        yield Tested("Any cluster", True, wrong)


def whole_block_study(n: int, population: Population, rng: np.random.Generator) -> Iterator[Tested]:
    """That test alone, with few flips, so that enough studies can be run to know its level."""
    data = population.draw(n, rng)
    null = NullModel(
        events=data["status" if population.survival else "y"].to_numpy(float),
        named=np.empty((len(data), 0)),
        clusters=data["patient"].to_numpy(),
        time=data["time"].to_numpy() if population.survival else None,
    )
    features = data.filter(like="x").to_numpy()
    found = sign_flip_test(features, null, n_flips=399, seed=int(rng.integers(2**31)))
    yield Tested("The whole block, in many studies", True, found.p_value <= 0.05)


def added_value_study(
    groups: FeatureGroups, missing: float, rng: np.random.Generator
) -> Iterator[Tested]:
    """The verb's test alone: its cross-validated gains would take far longer."""
    data = groups.draw(150, rng)
    data.loc[(rng.random(150) < missing)[data["patient"]], "clinical"] = np.nan
    chain = groups.model("clinical + cols('x*')", rs.Impute()).resolve(data)
    (row,) = block_test(chain, chain.layout.prepare(data).sample, 0.95, rng.integers(2**31)).rows
    yield Tested("The features add", not groups.effect, row["p_value"] < 0.05)


_REAL = partial(Population, 200, real=True)
_INFER = {
    "n 150, 200 real features": (150, _REAL()),
    "n 150, 200 real features, three true": (150, _REAL(3, 0.8)),
    "n 150, 200 real features, three true, censored": (150, _REAL(3, 0.5, survival=True)),
    "n 60, 3 lesions on average, 200 real features": (60, _REAL(lesions=3, unequal=True)),
    "n 100, 3 lesions on average, 200 real features, three true": (
        100,
        _REAL(3, 0.8, lesions=3, unequal=True),
    ),
}
_NOISE = {
    "n 120, 200 real features": (120, _REAL()),
    "n 50, 3 lesions on average, 200 real features": (50, _REAL(lesions=3, unequal=True)),
    "n 120, 200 real features, censored": (120, _REAL(survival=True)),
}
_ADDED = {
    "binary, no gain": (FeatureGroups(), 0),
    "binary, 1–4 lesions, 30% of the clinical term missing, no gain": (
        FeatureGroups(most_lesions=4),
        0.3,
    ),
    "censored, 1–4 lesions, no gain": (FeatureGroups(survival=True, most_lesions=4), 0),
    "binary, a small gain": (FeatureGroups(effect=0.5), 0),
    "censored, a large gain": (FeatureGroups(survival=True, effect=1), 0),
}
EXPERIMENTS = [
    *(Experiment("infer", name, 80, partial(infer_study, *each)) for name, each in _INFER.items()),
    *(
        Experiment("infer", name, 1000, partial(whole_block_study, *each))
        for name, each in _NOISE.items()
    ),
    *(
        Experiment(
            "added_value", f"n 150, 200 features, {name}", 150, partial(added_value_study, *each)
        )
        for name, each in _ADDED.items()
    ),
]
