"""Three or more classes: odds ratios, the check of proportional odds, and performance."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, softmax

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment, Tested
from radstats.models.signature.linear_score import flip_test
from radstats.stats.classes.accuracy import confusion_counts, hand_till, kappa

ORDER = [0, 1, 2]
_NEW_PATIENTS = 5_000


@dataclass(frozen=True)
class Graded:
    """Three classes that follow x0 and, a half as much, x1. The other features are noise.

    They follow proportional odds if ``ordered``; otherwise x0 marks class 1 and x1 class 2. A
    patient's ``lesions`` share half the variance of every feature, and of the draw of the class.
    """

    ordered: bool
    effect: float = 1.0
    n_features: int = 3
    lesions: int = 1

    def draw(self, n_patients: int, rng: np.random.Generator) -> pd.DataFrame:
        patient = np.arange(n_patients).repeat(self.lesions)
        z = rng.normal(size=(len(patient), self.n_features + 1))
        if self.lesions > 1:
            z = (z + rng.normal(size=(n_patients, z.shape[1]))[patient]) / np.sqrt(2)
        x, chance = z[:, 1:], ndtr(z[:, :1])
        first, second = self.effect * x[:, 0], self.effect * x[:, 1] / 2
        if self.ordered:
            below = expit(np.array([-0.8, 1.2]) - (first + second)[:, None])
        else:
            odds = np.column_stack([np.zeros(len(x)), first, second - 0.4])
            below = softmax(odds, axis=1).cumsum(axis=1)[:, :2]
        return (
            pd.DataFrame(x).add_prefix("x").assign(y=(chance > below).sum(axis=1), patient=patient)
        )

    def model(self, terms: str, **options: object) -> rs.Ordinal | rs.Multinomial:
        options |= {"cluster": "patient" if self.lesions > 1 else False}
        if self.ordered:
            return rs.Ordinal(f"y ~ {terms}", order=ORDER, **options)
        return rs.Multinomial(f"y ~ {terms}", **options)


def _check(fit: rs.Fit, *, null: bool) -> Tested:
    p_value = fit.get("proportional_odds", term="(All)").p_value
    return Tested("Check of proportional odds", null, p_value < 0.05)


def _coefficients(who: Graded, n: int, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
    fit = who.model("x0 + x1 + x2").fit(who.draw(n, rng), n_jobs=1)
    found = fit.get("coefficient", term="x0", **({} if who.ordered else {"level": "1"}))
    yield Estimated("Log odds ratio", who.effect, found.estimate, found.lower, found.upper, 0.1)
    yield Tested("Likelihood-ratio test", True, fit.anova("x2")["likelihood_ratio"].p_value < 0.05)
    if who.ordered:
        yield _check(fit, null=True)


def _unequal_odds(n: int, rng: np.random.Generator) -> Iterator[Tested]:
    data = Graded(ordered=False).draw(n, rng)
    yield _check(Graded(ordered=True).model("x0 + x1 + x2").fit(data, n_jobs=1), null=False)


def _check_of_a_score(n: int, rng: np.random.Generator) -> Iterator[Tested]:
    who = Graded(ordered=True, n_features=30)
    model = who.model("cols('x*')", steps=[rs.Signature(penalty="ridge")])
    yield _check(model.fit(who.draw(n, rng), n_jobs=1), null=True)


def _measures(fit: rs.Fit, result: rs.Result, new: pd.DataFrame) -> Iterator[Estimated]:
    codes, risks = new["y"].to_numpy(), fit.predict(new).to_numpy()
    ordered = isinstance(fit.model, rs.Ordinal)
    brier = ((risks - np.eye(3)[codes]) ** 2).sum(axis=1).mean()
    agreement = kappa(confusion_counts(codes, risks), weighted=ordered)
    for label, name, truth, tolerance in (
        ("Multiclass AUC", "multiclass_auc", hand_till(codes, risks), 0.02),
        ("Multiclass Brier score", "multiclass_brier", brier, 0.02),
        ("Kappa", "weighted_kappa" if ordered else "kappa", agreement, 0.03),
    ):
        found = result[name]
        yield Estimated(label, truth, found.estimate, found.lower, found.upper, tolerance)


def _validated(who: Graded, n: int, rng: np.random.Generator) -> Iterator[Estimated]:
    steps = [rs.KeepPredictive(top=3)] if who.n_features > 3 else []
    model, data = who.model("cols('x*')", steps=steps), who.draw(n, rng)
    result = rs.validate(model, data, thresholds=(), n_resamples=20, n_jobs=1)
    yield from _measures(result.fit, result, who.draw(_NEW_PATIENTS, rng))


def _evaluated(who: Graded, n: int, rng: np.random.Generator) -> Iterator[Estimated]:
    fit = who.model("x0 + x1 + x2").fit(who.draw(n, rng), n_jobs=1)
    result = rs.evaluate(fit, who.draw(n, rng), thresholds=(), ids_reused=True)
    yield from _measures(fit, result, who.draw(_NEW_PATIENTS, rng))


def _added_value(who: Graded, n: int, null: bool, rng: np.random.Generator) -> Iterator[Tested]:
    """The test alone, since the cross-validated gain costs a hundred times as much."""
    data = who.draw(n, rng)
    features = [f"x{j}" for j in range(2 if null else 1, who.n_features)]
    data[features] += data[["x0"]].to_numpy()
    model = who.model(f"x0 {'+ x1' if null else ''} + cols({', '.join(map(repr, features))})")
    chain = model.resolve(data)
    sample = chain.layout.prepare(data).sample.view(chain.layout.block, chain.terms)
    found = flip_test(sample, seed=1)
    yield Tested("Added value", null, found.p_value < 0.05)


ORDINAL, NOMINAL = Graded(ordered=True), Graded(ordered=False)
LESIONS = Graded(ordered=True, lesions=3)
WIDE = {"ordinal": Graded(True, n_features=20), "multinomial": Graded(False, n_features=20)}

EXPERIMENTS = [
    Experiment("fit", "Ordinal, 150 patients", 300, partial(_coefficients, ORDINAL, 150)),
    Experiment("fit", "Ordinal, 60 patients × 3 lesions", 150, partial(_coefficients, LESIONS, 60)),
    Experiment("fit", "Multinomial, 200 patients", 200, partial(_coefficients, NOMINAL, 200)),
    Experiment(
        "fit", "Ordinal, odds not proportional, 150 patients", 30, partial(_unequal_odds, 150)
    ),
    Experiment(
        "fit",
        "Ordinal, signature of 30 features, 150 patients",
        100,
        partial(_check_of_a_score, 150),
    ),
    Experiment("validate", "Ordinal, 150 patients", 50, partial(_validated, ORDINAL, 150)),
    Experiment(
        "validate",
        "Multinomial, best 3 of 20 noise features, 120 patients",
        50,
        partial(_validated, Graded(False, 0.0, 20), 120),
    ),
    Experiment(
        "evaluate", "Ordinal, 60 patients × 3 lesions", 40, partial(_evaluated, LESIONS, 60)
    ),
    *(
        Experiment(
            "added_value",
            f"Three classes, {name}, 120 patients, features add {what}",
            n_studies,
            partial(_added_value, who, 120, what == "nothing"),
        )
        for name, who in WIDE.items()
        for what, n_studies in (("nothing", 300), ("a little", 50))
    ),
]
