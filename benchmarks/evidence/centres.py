"""Centres and subgroups: discrimination within centres, ComBat's remedies, and their questions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.special import ndtr
from sklearn.metrics import roc_auc_score

import radstats as rs
from benchmarks.evidence.experiment import Estimated, Experiment, Tested
from benchmarks.evidence.populations import HORIZON, Population
from radstats.models.fit import Fit
from radstats.notes import QUESTION
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.survival.metrics import C_INDEX
from radstats.result import Result
from radstats.stats.survival.discrimination import c_index

_FEATURES = ["x0", "x1", "x2"]
_BINARY = "y ~ cols('x*')"
_TRUTH_ROWS = 50_000


@dataclass(frozen=True)
class Centres:
    """Centres of equal size whose risks are evenly spread, with a scanner's shift that follows.

    Each feature is ``signal`` SDs higher with the event, and ``shift`` SDs higher in the last
    centre than in the first. With ``survival``, the event triples the hazard.
    """

    n_centres: int = 2
    signal: float = 0.0
    shift: float = 0.0
    risks: tuple[float, float] = (0.15, 0.55)
    survival: bool = False

    def draw(self, n: int, rng: np.random.Generator) -> pd.DataFrame:
        site = rng.integers(self.n_centres, size=n)
        place = site / max(self.n_centres - 1, 1)
        y = rng.random(n) < np.interp(place, [0, 1], self.risks)
        x = rng.normal(size=(n, 3)) + (self.signal * y + self.shift * place)[:, None]
        onset, loss = rng.exponential(np.where(y, 1 / 3, 1)), rng.exponential(2, n)
        outcome = {"y": y, "time": np.minimum(onset, loss), "status": onset <= loss}
        return pd.DataFrame(x, columns=_FEATURES).assign(site=site, **outcome)

    def model(self) -> rs.Logistic | rs.Cox:
        return rs.Cox("Surv(time, status) ~ cols('x*')") if self.survival else rs.Logistic(_BINARY)

    def within(self, fit: Fit) -> float:
        """The truth. Binormal scores have the same AUC in every centre."""
        if not self.survival:
            weights = np.array([fit.get("coefficient", term=name).estimate for name in _FEATURES])
            return float(ndtr(self.signal * weights.sum() / np.linalg.norm(weights) / 2**0.5))
        return _c_within(self, fit)


@cache
def _c_within(centres: Centres, fit: Fit) -> float:
    data = centres.draw(_TRUTH_ROWS, np.random.default_rng(0))
    data = data.assign(score=fit.predict(data), status=1.0 * data["status"])
    sites = [rows[["time", "status", "score"]].to_numpy().T for _, rows in data.groupby("site")]
    return np.average([c_index(*own) for own in sites], weights=[own[1].sum() for own in sites])


@dataclass(frozen=True)
class Subtypes(Centres):
    """The event is one of three classes. In the others, the first feature tells a part of it."""

    def draw(self, n: int, rng: np.random.Generator) -> pd.DataFrame:
        data, is_second = super().draw(n, rng), rng.random(n) < 0.5
        data["x0"] -= self.signal * (is_second & ~data["y"])
        return data.assign(y=np.select([data["y"], is_second], ["a", "b"], "c"))

    def model(self) -> rs.Multinomial:
        return rs.Multinomial(_BINARY)

    def within(self, fit: Fit) -> float:
        return _multiclass_within(self, fit)


@cache
def _multiclass_within(centres: Subtypes, fit: Fit) -> float:
    """Centres weigh by the class that was rarest in development."""
    data = centres.draw(_TRUTH_ROWS, np.random.default_rng(0))
    sites = [rows for _, rows in data.groupby("site")]
    areas = [roc_auc_score(own["y"], fit.predict(own), multi_class="ovo") for own in sites]
    rarest = fit._layout.response.coding.event
    return np.average(areas, weights=[(own["y"] == rarest).sum() for own in sites])


@cache
def _frozen(centres: Centres) -> Fit:
    return centres.model().fit(centres.draw(500, np.random.default_rng(1)))


def _asks(result: Result, code: str) -> bool:
    return any(each.values["question"].code == code for each in QUESTION.among(result.concerns()))


def _within(centres: Centres, fit: Fit, result: Result) -> Iterator[Estimated | Tested]:
    primary = kind_of(fit._layout.response).primary
    name, label = primary.name, primary.statistic.label
    if f"{name}_within_centres" in result.estimates["statistic"].to_numpy():
        row = result[f"{name}_within_centres"]
        truth = centres.within(fit)
        yield Estimated(f"{label} within centres", truth, row.estimate, row.lower, row.upper, 0.02)
    asked = _asks(result, "centres_question")
    # Without a shift the features know the centre only through its patients' outcomes.
    yield Tested("Question: is it the centre?", not centres.shift, asked)


def validated(centres: Centres, n: int, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
    result = rs.validate(centres.model(), centres.draw(n, rng), n_resamples=30, n_jobs=1)
    return _within(centres, result.fit, result)


def evaluated(centres: Centres, n: int, rng: np.random.Generator) -> Iterator[Estimated | Tested]:
    fit = _frozen(centres)
    return _within(centres, fit, rs.evaluate(fit, centres.draw(n, rng), thresholds=()))


def _model(population: Population) -> rs.Logistic | rs.Cox:
    if population.survival:
        return rs.Cox("Surv(time, status) ~ x0 + x1", cluster="patient")
    return rs.Logistic("y ~ x0 + x1", cluster="patient", cutoffs=0.4)


@cache
def _frozen_on(population: Population) -> Fit:
    data = population.draw(2000, np.random.default_rng(1))
    return _model(population).fit(data.assign(patient=-1 - data["patient"]))


def subgroups(
    verb: str, population: Population, n: int, alike: bool, rng: np.random.Generator
) -> Iterator[Tested]:
    """Three groups of unequal size. Unless ``alike``, the features of the first are noise."""
    data = population.draw(n, rng)
    data["group"] = rng.choice(3, n, p=[0.45, 0.35, 0.2])[data["patient"]]
    if not alike:
        first = data["group"] == 0
        data.loc[first, ["x0", "x1"]] = rng.normal(size=(first.sum(), 2))
    times = HORIZON if population.survival else None
    result: Result
    if verb == "validate":
        model = _model(population)
        result = rs.validate(
            model, data, by="group", times=times, thresholds=(), n_resamples=30, n_jobs=1
        )
    else:
        result = rs.evaluate(_frozen_on(population), data, by="group", times=times, thresholds=())
    name = f"{C_INDEX.name if population.survival else 'auc'}_between_groups"
    yield Tested("Discrimination differs between subgroups", alike, result[name].p_value < 0.05)
    yield Tested("Question: do subgroups differ?", alike, _asks(result, "groups_one_figure"))
    if alike and verb == "evaluate":
        yield Tested("Question: do outliers drive it?", True, _asks(result, "outliers_question"))
        shifted = _asks(result, "case_mix_why_different")
        yield Tested("Question: is the case mix different?", True, shifted)


def combat(rng: np.random.Generator) -> Iterator[Estimated | Tested]:
    """No scanner effect. Each truth is what the model reaches without ComBat or ``adapt``."""
    centres = Centres(signal=1.0, risks=(0.1, 0.7))
    data, new = centres.draw(300, rng), centres.draw(2000, rng)

    def area(fit: Fit) -> float:
        return rs.auc(new["y"], fit.predict(new))["auc"].estimate

    def harmonised(formula: str, rows: pd.DataFrame) -> Fit:
        return rs.Logistic(formula, steps=[rs.ComBat("site")], cutoffs=0.5).fit(rows)

    plain, fit = area(rs.Logistic(_BINARY).fit(data)), harmonised(_BINARY, data)
    yield Estimated("AUC after ComBat, against none", plain, area(fit))
    remedied = area(harmonised(_BINARY + " + site", data))
    yield Estimated("AUC after ComBat and a term for the batch, against none", plain, remedied)
    yield Tested("Note: ComBat removes signal", False, "add 'site'" in " ".join(fit.notes))

    def at_new_site(risk: float, n: int) -> pd.DataFrame:
        return replace(centres, n_centres=1, risks=(risk, risk)).draw(n, rng)

    fit, sicker = harmonised(_BINARY, at_new_site(0.25, 300)), at_new_site(0.6, 300)
    cases = sicker[sicker["y"]]
    found = fit.classify(cases).mean()
    for name, rows in {"": sicker, " on a matched sample": at_new_site(0.25, 300)}.items():
        adapted = fit.adapt(rows.assign(site=1)).classify(cases.assign(site=1)).mean()
        yield Estimated(f"Sensitivity after adapt{name}, against none", found, adapted)


_NOISE, _SIGNAL = Centres(shift=1.5), Centres(n_centres=3, signal=0.6)
_MANY = Centres(n_centres=12, signal=0.6, shift=1.5, risks=(0.1, 0.7))
_PLAIN = Population(2, n_true=2, effect=0.9, intercept=-0.5)
_CENSORED = Population(2, n_true=2, effect=0.6, survival=True)
_LESIONS = replace(_PLAIN, lesions=3, unequal=True)

EXPERIMENTS = [
    *(
        Experiment(verb, name, n_studies, partial(study, centres, 200))
        for verb, study, n_studies in (("validate", validated, 100), ("evaluate", evaluated, 150))
        for name, centres in {
            "Noise and a scanner shift, two centres, n 200": _NOISE,
            "Signal and no shift, three centres, n 200": _SIGNAL,
            "Signal and a shift, twelve centres, n 200": _MANY,
            "Three classes, noise and a scanner shift, two centres, n 200": Subtypes(shift=1.5),
            "Three classes, signal and no shift, three centres, n 200": Subtypes(3, signal=0.6),
        }.items()
    ),
    Experiment(
        "evaluate",
        "Survival, signal and a shift, four centres, n 300",
        150,
        partial(evaluated, replace(_MANY, n_centres=4, survival=True), 300),
    ),
    *(
        Experiment(verb, name, n_studies, partial(subgroups, verb, population, n, alike))
        for verb, name, n_studies, population, n, alike in (
            ("validate", "Three like subgroups, n 200", 80, _PLAIN, 200, True),
            ("validate", "One subgroup with no signal, n 200", 40, _PLAIN, 200, False),
            ("evaluate", "Three like subgroups, n 150", 150, _PLAIN, 150, True),
            ("evaluate", "Three like subgroups, 90 patients with lesions", 100, _LESIONS, 90, True),
            ("evaluate", "Three like subgroups, survival, n 200", 100, _CENSORED, 200, True),
            ("evaluate", "One subgroup with no signal, n 200", 50, _PLAIN, 200, False),
        )
    ),
    Experiment("ComBat", "The outcome differs by batch, and the scanners do not", 40, combat),
]
