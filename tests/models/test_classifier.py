import random

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, LogisticRegressionCV
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import radstats as rs
from radstats.models.learners.link import learn_link
from radstats.models.learners.named import LEARNERS
from radstats.models.learners.ripper import Ripper
from radstats.models.learners.tuning import finer_settings
from radstats.report.citations import citations_in
from radstats.report.references import REFERENCES
from radstats.resampling.replay import inner_splits
from radstats.stats.splits import child_seed

FORMULA = "y ~ cols('x*')"


def simulate(n_rows=120, n_features=4, effect=1.5, seed=0):
    rng = np.random.default_rng(seed)
    y = (np.arange(n_rows) % 5 < 2).astype(int)
    x = rng.normal(size=(n_rows, n_features))
    x[:, 0] += effect * y
    return pd.DataFrame(x).add_prefix("x").assign(y=y, site=rng.choice(list("abc"), n_rows))


@pytest.mark.parametrize("name", LEARNERS)
def test_named_learners_find_a_signal_whatever_the_units(name):
    train, new = (
        simulate(n, seed=n).assign(x0=lambda d: d.x0 / 1e3, x1=lambda d: d.x1 * 1e6)
        for n in (150, 1000)
    )
    fit = rs.Classifier("y ~ site + cols('x*')", name).fit(train, n_jobs=1)
    risks = fit.predict(new)
    # The best possible AUC is 0.86.
    assert roc_auc_score(new.y, risks) > 0.7
    assert risks.mean() == pytest.approx(0.4, abs=0.06)
    assert fit.predict(new.iloc[[7], ::-1]).item() == pytest.approx(risks[7], abs=1e-12)
    assert set(citations_in(fit.methods())) <= set(REFERENCES)


@pytest.mark.checks("Classifier", "Tuning AUCs; cutoff; risks", "live: scikit-learn")
def test_tuning_link_and_cutoff_agree_with_scikit_learn_on_the_same_folds():
    data, grid = simulate(), {"svc__C": [0.01, 1, 100], "svc__gamma": [0.01, 1]}
    svm = make_pipeline(StandardScaler(), SVC())
    fit = rs.Classifier(FORMULA, svm, grid=grid, cutoffs=rs.Youden()).fit(data, seed=3)
    folds = [(s.train, s.test) for s in inner_splits(fit._training.sample, child_seed(3, "tuning"))]
    x, y = data.filter(like="x").to_numpy(), data.y.to_numpy()
    search = GridSearchCV(svm, grid, scoring="roc_auc", cv=folds).fit(x, y)
    final = fit._predictor.final
    assert final.search.aucs == pytest.approx(search.cv_results_["mean_test_score"], abs=1e-10)
    assert final.search.chosen == search.best_index_

    def standardised(train):
        scores = clone(search.best_estimator_).fit(x[train], y[train]).decision_function(x)
        return (scores - scores[train].mean()) / scores[train].std()

    held_out = np.empty(120)
    for train, test in folds:
        held_out[test] = standardised(train)[test]
    target = np.where(y, 49 / 50, 1 / 74)
    platt = LogisticRegression(C=1e12, tol=1e-12).fit(
        np.tile(held_out, 2)[:, None], np.repeat([1, 0], 120), np.append(target, 1 - target)
    )
    expected = platt.predict_proba(standardised(np.arange(120))[:, None])[:, 1]
    np.testing.assert_allclose(fit.predict(data), expected, rtol=1e-5, atol=1e-5)
    false, true, cutoffs = roc_curve(y, platt.predict_proba(held_out[:, None])[:, 1])
    cutoff = cutoffs[np.isclose(true - false, max(true - false))].min()
    assert fit.cutoffs[0].value == pytest.approx(cutoff, abs=1e-5)


class Drifting(LogisticRegression):
    """Each fit has a level and a spread of its own, which its rows settle."""

    def decision_function(self, x):
        rng = np.random.default_rng(int(abs(self.coef_[0, 0]) * 1e6))
        return rng.normal(scale=20) + rng.lognormal() * super().decision_function(x)


def test_no_fits_own_level_or_spread_reaches_the_risks_or_the_cutoffs():
    data = simulate()
    steady, drifting = (
        rs.Classifier(FORMULA, learner, cutoffs=rs.Sensitivity(0.9)).fit(data, n_jobs=1)
        for learner in (LogisticRegression(), Drifting())
    )
    np.testing.assert_allclose(drifting.predict(data), steady.predict(data), atol=1e-6)
    assert drifting.cutoffs[0].value == pytest.approx(steady.cutoffs[0].value, abs=1e-6)
    without = [
        fit._training.procedure.refit(fit._predictor, fit._training.sample, seed=0, without="x1")
        for fit in (steady, drifting)
    ]
    np.testing.assert_allclose(
        *(each.score(steady._training.sample) for each in without), atol=1e-6
    )


@pytest.mark.parametrize(
    ("name", "grid"), [("naive_bayes", None), ("rbf_svm", {"C": [0.1], "gamma": [0.001]})]
)
def test_a_cutoff_meets_its_target_in_new_patients(name, grid):
    model = rs.Classifier(FORMULA, name, grid=grid, cutoffs=rs.Sensitivity(0.8))
    cases = simulate(1000, 15, seed=99).query("y == 1")
    fits = [model.fit(simulate(63, 15, seed=seed), n_jobs=1) for seed in range(30)]
    met = np.array([(fit.predict(cases) >= fit.cutoffs[0].value).mean() for fit in fits])
    # A quantile of 26 cases has an SD of 0.08.
    assert met.mean() == pytest.approx(0.8, abs=0.04)
    assert met.std() < 0.13


def test_link_by_hand():
    # Platt's targets are 3/4 for two events and 1/5 for three non-events.
    link = learn_link(np.array([0, 1, 0, 1, 0.0]), np.array([2, 5, 2, 5, 2.0]), 0.4)
    assert link.risk(np.array([5, 2])) == pytest.approx([3 / 4, 1 / 5], abs=1e-6)


def test_the_link_never_flips_a_score():
    score = np.array([4, 3, 2, 1.0])
    link = learn_link(np.array([0, 0, 1, 1.0]), score, 0.5)
    assert link.is_flat
    assert (np.diff(link.risk(score)) < 0).all()
    assert link.risk(score) == pytest.approx(0.5, abs=1e-3)


def test_uncalibrated_risks_are_the_learners_own():
    data = simulate()
    model = rs.Classifier(FORMULA, LogisticRegression(), calibrate=False, cutoffs=rs.Youden())
    x = data.filter(like="x")
    expected = LogisticRegression().fit(x, data.y).predict_proba(x)[:, 1]
    fit = model.fit(data)
    assert np.allclose(fit.predict(data), expected, atol=1e-10)
    assert 0.1 < fit.cutoffs[0].value < 0.8


def test_selection_on_noise_does_not_give_confident_risks():
    new = simulate(300, 1000, effect=0, seed=9)
    replayed, leaked = [], []
    for seed in range(4):
        data = simulate(100, 1000, effect=0, seed=seed)
        fit = rs.Classifier(FORMULA, "linear_svm", steps=[rs.KeepPredictive(top=10)]).fit(data)
        after = rs.Classifier("y ~ " + " + ".join(fit.selected), "linear_svm").fit(data)
        replayed.append(((fit.predict(new) - new.y) ** 2).mean())
        leaked.append(((after.predict(new) - new.y) ** 2).mean())
    # The prevalence alone has a Brier score of 0.24.
    assert np.mean(replayed) < 0.255
    assert np.mean(leaked) > 0.3


def test_inner_folds_keep_patients_whole():
    data = simulate(80, effect=0).assign(patient=range(80)).loc[np.repeat(range(80), 3)]
    options = {"learner": KNeighborsClassifier(), "grid": {"n_neighbors": [1, 15]}}
    grouped = rs.Classifier(FORMULA, cluster="patient", **options).fit(data)
    ungrouped = rs.Classifier(FORMULA, cluster=False, **options).fit(data)
    assert max(grouped._predictor.final.search.aucs) < 0.65
    assert max(ungrouped._predictor.final.search.aucs) > 0.9


@pytest.mark.parametrize(
    "step", [rs.ReliefF(top=5), rs.SymmetricUncertainty(top=5), rs.MRMR(top=5), rs.CFS()], ids=repr
)
def test_a_tuned_svm_after_selection_finds_nothing_in_noise(step):
    model = rs.Classifier(FORMULA, "rbf_svm", steps=[step], grid={"gamma": [0.01, 0.3]})
    studies = [simulate(100, 60, effect=0, seed=seed) for seed in range(4)]
    aucs = [rs.validate(model, d, n_folds=5, n_resamples=5, n_jobs=1)["auc"] for d in studies]
    # One study's AUC has an SD of about 0.08.
    assert np.mean([auc.estimate for auc in aucs]) == pytest.approx(0.5, abs=0.1)


def test_an_empty_selection_gives_the_prevalence():
    data = simulate()
    steps = [rs.KeepPredictive(min_auc=1), rs.SMOTE()]
    fit = rs.Classifier(FORMULA, "rbf_svm", steps=steps, cutoffs=rs.Youden()).fit(data)
    assert fit._predictor.is_empty
    assert (fit.predict(data) == 0.4).all()


def test_categories_can_carry_the_signal():
    data = simulate().assign(y=lambda d: d.site == "b")
    fit = rs.Classifier("y ~ site", "naive_bayes").fit(data)
    assert roc_auc_score(data.y, fit.predict(data)) == 1


def test_the_seed_decides_and_the_number_of_jobs_does_not():
    data, forest = simulate(), RandomForestClassifier(5)
    model = rs.Classifier(FORMULA, forest, grid={"max_samples": [0.3, 0.9]}, refine=True)
    first = model.fit(data, n_jobs=1).predict(data)
    assert first.equals(model.fit(data, n_jobs=2).predict(data))
    assert not first.equals(model.fit(data, seed=2).predict(data))
    assert forest.random_state is None
    assert not hasattr(forest, "estimators_")


def test_dropping_the_signal_loses_it():
    data = simulate(200)
    fit = rs.Classifier(FORMULA, "linear_svm").fit(data)
    procedure, sample = fit._training.procedure, fit._training.sample
    reduced = procedure.refit(fit._predictor, sample, seed=1, without="x0")
    assert reduced.final.estimator.C == fit._predictor.final.estimator.C
    assert roc_auc_score(data.y, reduced.score(sample)) < 0.65


def test_the_finer_grid_lies_between_the_neighbours_of_the_best():
    tried = [{"alpha": alpha, "depth": 2} for alpha in (10.0, 1.0, 0.1, 0.01)]
    finer = finer_settings(tried, 1)
    assert [each["alpha"] for each in finer] == pytest.approx([0.7, 0.4, 4, 7])
    assert {each["depth"] for each in finer} == {2}


def test_an_svms_own_probabilities_are_not_used():
    data = simulate()
    asked = rs.Classifier(FORMULA, SVC(probability=True)).fit(data)
    assert not hasattr(asked._predictor.final.estimator, "predict_proba")
    assert asked.predict(data).equals(rs.Classifier(FORMULA, SVC()).fit(data).predict(data))


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        ("random forest", {}, "Did you mean 'random_forest'"),
        (SVC, {}, "brackets"),
        (LinearRegression(), {}, "not a scikit-learn classifier"),
        (LogisticRegressionCV(), {}, "by row"),
        (make_pipeline(MLPClassifier(early_stopping=True)), {}, "stops early"),
        (GradientBoostingClassifier(n_iter_no_change=3), {}, "stops early"),
        ("neural_network", {"grid": {"early_stopping": [True]}}, "stops early"),
        ("rbf_svm", {"grid": {"gama": [1]}}, "Did you mean 'gamma'"),
        ("rbf_svm", {"grid": {"C": 1}}, "lists of values"),
        ("rbf_svm", {"calibrate": False}, "no probabilities"),
        ("rbf_svm", {"calibrate": False, "grid": {"probability": [True]}}, "no probabilities"),
        ("naive_bayes", {"refine": True}, "needs a grid"),
    ],
)
def test_bad_declarations_are_refused(learner, options, message):
    with pytest.raises(rs.OptionError, match=message):
        rs.Classifier(FORMULA, learner, **options)


def test_a_learners_failure_is_named():
    with pytest.raises(rs.FitError, match="SVC could not be fitted"):
        rs.Classifier(FORMULA, "rbf_svm", grid={"C": [-1]}).fit(simulate())


def test_ripper_recovers_a_rule_and_leaves_global_generators_alone():
    x = np.random.default_rng(0).integers(0, 4, size=(300, 4)) * 1e-7
    y = ((x[:, 0] > 1.5e-7) & (x[:, 2] < 1.5e-7)).astype(int)
    before = random.getstate()
    rules = Ripper(random_state=1).fit(x, y)
    assert random.getstate() == before
    assert rules.lower_.tolist() == [[1e-7, -np.inf, -np.inf, -np.inf]]
    assert rules.upper_.tolist() == [[np.inf, np.inf, 1e-7, np.inf]]
    assert np.array_equal(rules.predict(x), y)


@pytest.mark.parametrize("recipe", [rs.relieff_ann, rs.svm_lasso])
def test_published_pipelines_carry_over_to_other_scanners(recipe):
    nodules = rs.datasets.lidc()
    development, external = nodules[nodules.vendor == "GE"], nodules[nodules.vendor != "GE"]
    model = recipe("malignant ~ cols('shape_*')", cluster="patient", cutoffs=rs.Youden())
    fit = model.fit(development, n_jobs=1)
    assert 0 < len(fit.selected) <= 5
    assert roc_auc_score(external.malignant, fit.predict(external)) > 0.88
    assert set(citations_in(fit.methods())) <= set(REFERENCES)


def test_methods_state_the_settings_that_ran():
    def stated(**options):
        model = rs.Classifier("y ~ x", "random_forest", calibrate=False, **options)
        return " ".join(model.final_methods("It"))

    assert "with 200 trees and log2(p) + 1" in stated()
    replaced = stated(grid={"n_estimators": [7]})
    assert "number of trees: 7" in replaced
    assert "200 trees" not in replaced
