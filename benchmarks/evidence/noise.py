"""What noise does: how many of its features are kept, and what its signature costs a model."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment, Tested
from benchmarks.evidence.feature_groups import FeatureGroups
from benchmarks.evidence.populations import Population

SETTINGS = {
    "Binary": FeatureGroups(),
    "Binary, 1–4 lesions": FeatureGroups(most_lesions=4),
    "Survival": FeatureGroups(survival=True),
    "Survival, 1–4 lesions": FeatureGroups(survival=True, most_lesions=4),
    "Binary, with signal": FeatureGroups(effect=1),
    "Survival, with signal": FeatureGroups(survival=True, effect=1),
}
_SELECTORS = {"StabilityLasso": rs.StabilityLasso(), "Lasso": rs.Lasso()}


def gain_and_test(groups: FeatureGroups, rng: np.random.Generator) -> tuple[float, bool]:
    """Develop on 150 patients. The gain in AUC is that in 1,500 new ones; the test is in 150."""
    development, new = groups.draw(150, rng), groups.draw(1500, rng)
    clinical = groups.model("clinical").fit(development, n_jobs=1)
    combined = groups.model("clinical + cols('x*')", rs.Signature()).fit(development, n_jobs=1)
    alone, both = (roc_auc_score(new["y"], fit.predict(new)) for fit in (clinical, combined))
    external = rs.evaluate(combined, new[new["patient"] < 150], ids_reused=True)
    ratio = external.get("hazard_ratio" if groups.survival else "odds_ratio", term="radscore")
    return both - alone, ratio.p_value < 0.05


def _signature(groups: FeatureGroups, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
    gain, rejected = gain_and_test(groups, rng)
    yield Tested("Its test in new patients", not groups.effect, rejected)
    if not groups.effect:
        yield Estimated("Change in true AUC, on noise", 0, gain, tolerance=0.01)


def _kept(step: rs.Step, rng: np.random.Generator) -> Iterator[Estimated]:
    data = Population(500, neighbours=0.9).draw(120, rng)
    fit = rs.Logistic("y ~ cols('x*')", steps=[step], cluster="patient").fit(data, n_jobs=1)
    yield Estimated("Noise features kept", 0, len(fit.selected))


EXPERIMENTS = [
    *(
        Experiment(
            "Signature",
            f"{name}; n 150, 200 features",
            10 if groups.effect else 200,
            partial(_signature, groups),
        )
        for name, groups in SETTINGS.items()
    ),
    *(
        Experiment(name, "n 120, 500 correlated noise features", 40, partial(_kept, step))
        for name, step in _SELECTORS.items()
    ),
]
