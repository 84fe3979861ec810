"""A step, a metric and a kind of outcome, each added in a few lines and run through the verbs."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import f1_score, roc_auc_score

import radstats as rs
from radstats.data.layout import Layout, Response
from radstats.data.outcome import EventCoding
from radstats.models.model import Model
from radstats.models.procedure import Predictor, Procedure
from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.kinds import KINDS, kind_of
from radstats.outcomes.metric import METRICS, Metric, Target, declare, ratio
from radstats.tables.statistics import SHARE, STATISTICS, Statistic
from tests.simulated import study

QUICK = {"n_resamples": 10, "n_jobs": 1}


def test_these_are_the_examples_of_the_guide_for_contributors():
    guide = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text(encoding="utf-8")
    examples = re.findall(r"^```py\n(.*?)^```", guide, re.DOTALL | re.MULTILINE)
    assert [each in Path(__file__).read_text(encoding="utf-8") for each in examples] == [True] * 2


class KeepWidest(rs.Step):
    title = "Spread filter"

    def learn(self, sample, *, seed, n_jobs):
        return rs.Selection((sample.names[sample.block.std(axis=0).argmax()],))

    def methods(self):
        return "The feature with the widest spread was kept."


def test_a_new_step_is_fitted_validated_and_reported(tmp_path):
    data = study(200, 3, signal=1).eval("x0 = 10 * x0")
    model = rs.Logistic("y ~ cols('x*')", steps=[KeepWidest()])
    validated = rs.validate(model, data, **QUICK)
    by_hand = rs.validate(rs.Logistic("y ~ x0"), data, **QUICK)
    assert validated.fit.selected == ["x0"]
    assert validated["auc"].estimate == pytest.approx(by_hand["auc"].estimate)
    rs.Report(validated.fit, validated).save(tmp_path / "report.md")
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert "Spread filter" in report
    assert report.count("The feature with the widest spread was kept.") == 1


def f1(at):
    return ratio(2 * at.cases @ at.positive, at.cases.sum() + at.weights @ at.positive)


F1 = Metric(Statistic("f1", "F1 score", 3, SHARE), "cutoff", f1, better="higher", compared=True)


@pytest.fixture
def with_f1():
    declare(F1)
    yield
    del METRICS["f1"], STATISTICS["f1"]


def test_a_new_metric_reaches_every_verb(with_f1):
    old, new = study(200, 2, signal=1), study(150, 2, signal=1, seed=1)
    models = {name: rs.Logistic(f"y ~ {name}", cutoffs=0.5) for name in ("x0", "x0 + x1")}
    fits = {name: model.fit(old) for name, model in models.items()}
    expected = [f1_score(new.y, fit.predict(new) >= 0.5) for fit in fits.values()]

    evaluated = rs.evaluate(fits["x0"], new)
    found = evaluated["f1"]
    assert found.lower < found.estimate == pytest.approx(expected[0])
    calls = (fits["x0"].predict(new) >= 0.5).to_numpy()
    drawn = np.random.default_rng(0).integers(len(new), size=(300, len(new)))
    bootstrap = np.std([f1_score(new.y.to_numpy()[rows], calls[rows]) for rows in drawn])
    assert found.se == pytest.approx(bootstrap, rel=0.15)

    validated = rs.validate(models["x0"], old, method=["cv", "632+"], **QUICK)
    assert validated["f1"].apparent == pytest.approx(
        f1_score(old.y, fits["x0"].predict(old) >= 0.5)
    )
    assert validated["f1"].lower < found.estimate < validated["f1"].upper

    compared, resampled = rs.compare(fits, new), rs.compare(models, old, **QUICK)
    assert compared["f1_difference"].estimate == pytest.approx(expected[0] - expected[1])
    assert resampled.get("f1", model="x0").estimate == pytest.approx(validated["f1"].estimate)
    assert all("F1 score" in repr(each) for each in (evaluated, validated, compared, resampled))


def test_a_new_metric_serves_survival_too(with_f1):
    old, new = (study(150, 2, seed=seed).assign(y=1) for seed in (0, 1))
    for frame in (old, new):
        frame["time"] = np.exp(frame.x1 - frame.x0)
    fit = rs.Cox("Surv(time, y) ~ x0", cutoffs=0.0).fit(old)
    expected = f1_score(new.time <= 1, fit.predict(new) >= 0)
    assert rs.evaluate(fit, new, times=1)["f1"].estimate == pytest.approx(expected)


@dataclass(frozen=True, eq=False)
class Grades:
    grade: np.ndarray

    @property
    def events(self):
        return 1.0 * (self.grade == 2)

    def take(self, rows):
        return Grades(self.grade[rows])


class GradeColumn(Response):
    def read(self, data):
        return Grades(data[self.coding.column].to_numpy())


class GradedKind(OutcomeKind):
    """Grades 0, 1 and 2, each against the rest."""

    name, described, arrays = "graded", "a graded outcome", Grades

    def owns(self, response):
        return type(response) is GradeColumn

    def claims(self, formula, data):
        return data[formula.outcome].nunique() == 3

    def response(self, formula, data, event):
        return GradeColumn(EventCoding(formula.outcome, 2, None))

    def targets(self, outcome, horizons):
        return tuple(Target(level=f"grade {k}", column=k) for k in range(3))

    def status(self, outcome, target):
        is_case = outcome.events == 1 if target.column is None else outcome.grade == target.column
        return 1.0 * is_case, 1.0 * ~is_case


@dataclass(frozen=True, eq=False, kw_only=True)
class Centroids(Predictor):
    means: np.ndarray
    selected, is_empty = ("x",), False

    def needs(self):
        return frozenset(["x"])

    def score(self, sample):
        return sample.block[:, 0]

    def predict(self, sample, times=()):
        risk = softmax(-((sample.block - self.means) ** 2) / 2, axis=1)
        return replace(super().predict(sample), risk=risk)


class Averaging(Procedure):
    def learn(self, sample, *, seed, n_jobs):
        means = [sample.block[sample.outcome.grade == k].mean() for k in range(3)]
        return Centroids(means=np.array(means))


class NearestCentroid(Model):
    title = "Nearest centroid"

    def describe(self):
        return "grade ~ x"

    def sentences(self):
        return ["Each grade had a mean."]

    def resolve(self, data):
        response = GradeColumn(EventCoding("grade", 2, None))
        return Averaging(layout=Layout(response, None, ("x",), (), {}))


@pytest.fixture
def with_grades():
    KINDS.append(GradedKind())
    yield
    KINDS.pop()


def graded(seed):
    rng = np.random.default_rng(seed)
    grade = rng.integers(3, size=240)
    return pd.DataFrame({"grade": grade, "x": rng.normal(1.5 * grade)})


def test_a_new_outcome_is_validated_and_evaluated(with_grades, tmp_path):
    old, new = graded(0), graded(1)
    validated = rs.validate(NearestCentroid(), old, **QUICK)
    evaluated = rs.evaluate(validated.fit, new)
    means = old.groupby("grade").x.mean().to_numpy()

    def risks(frame):
        return softmax(-((frame[["x"]].to_numpy() - means) ** 2) / 2, axis=1)

    for k, risk in enumerate(risks(new).T):
        auc, brier = (evaluated.get(name, level=f"grade {k}") for name in ("auc", "brier"))
        assert auc.estimate == pytest.approx(roc_auc_score(new.grade == k, risk))
        assert brier.estimate == pytest.approx(np.mean((risk - (new.grade == k)) ** 2))
        held_out = validated.get("auc", level=f"grade {k}")
        assert held_out.apparent == pytest.approx(roc_auc_score(old.grade == k, risks(old)[:, k]))
        assert held_out.estimate == pytest.approx(held_out.apparent, abs=0.02)
    assert validated.plot("calibration_grade 1").axes
    rs.Report(validated, evaluated).save(tmp_path / "report.md")
    assert "AUC for grade 1" in (tmp_path / "report.md").read_text(encoding="utf-8")


def test_a_new_outcome_is_refused_by_name(with_grades):
    fit = NearestCentroid().fit(graded(0))
    with pytest.raises(rs.OptionError, match="needs a binary outcome, and this is a graded"):
        rs.SMOTE().check(fit._layout)
    with pytest.raises(rs.FormulaError, match="Logistic needs a binary outcome, and this is a gr"):
        rs.Logistic("grade ~ x").fit(graded(0))
    with pytest.raises(rs.OptionError, match="screen has no test for a graded outcome"):
        rs.screen("grade ~ x", graded(0))
    with pytest.raises(rs.OptionError, match="a graded outcome cannot be recalibrated"):
        fit.recalibrate(graded(1))
    with pytest.raises(rs.OptionError, match="this one is graded"):
        rs.evaluate(fit, graded(1), times=3)
    with pytest.raises(rs.OptionError, match="this is a graded outcome"):
        rs.evaluate(fit, graded(1), prevalence=0.1)


def test_an_unlisted_outcome_passes_for_no_other():
    for stranger in (Grades(np.arange(3)), GradeColumn(EventCoding("grade", 2, None))):
        with pytest.raises(TypeError, match="no kind of outcome"):
            kind_of(stranger)
