from collections import deque
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import radstats as rs
from radstats.models.compose.search_scores import Candidate, spreads
from radstats.resampling.replay import inner_splits
from radstats.stats.splits import child_seed
from radstats.steps.base import Selection, Step
from tests.batched import scanners
from tests.simulated import near_copies, study

FORMULA = "y ~ cols('x*')"
BAYES = partial(rs.Classifier, learner="naive_bayes", calibrate=False)
LDA = partial(rs.Classifier, learner=LinearDiscriminantAnalysis(), calibrate=False)


@dataclass(frozen=True)
class AtRandom(Step):
    """Keeps features by the seed and the rows, so that a wrongly shared result would show."""

    top: int
    calls: deque = field(default_factory=deque, compare=False, repr=False)

    def learn(self, sample, *, seed, n_jobs):
        self.calls.append(seed)
        rng = np.random.default_rng([seed, *sample.rows])
        return Selection(tuple(rng.permutation(sample.names)[: self.top].tolist()))

    def methods(self):
        return "Features were kept at random."


def inner(fit, statistic="auc"):
    rows = fit.tidy().query(f"statistic == 'inner_{statistic}'")
    return dict(zip(rows.model, rows.estimate, strict=True))


@pytest.mark.parametrize("statistic", ["auc", "accuracy"])
@pytest.mark.checks("BestOf", "Inner AUC and accuracy", "live: scikit-learn")
def test_the_winner_has_the_best_mean_over_the_inner_folds(statistic):
    data = study(150, 4, signal=1)
    models = {name: rs.Logistic(f"y ~ {name}") for name in ("x2", "x0 + x1", "x0", "x1 + x0")}
    fit = rs.BestOf(models, statistic=statistic).fit(data, seed=3)
    splits = inner_splits(fit._training.sample, child_seed(3, "search"))
    for name, model in models.items():
        values = []
        for split in splits:
            held_out = data.iloc[split.test]
            risk = model.fit(data.iloc[split.train]).predict(held_out)
            by_auc = statistic == "auc"
            values.append(
                roc_auc_score(held_out.y, risk)
                if by_auc
                else accuracy_score(held_out.y, risk >= 0.5)
            )
        assert inner(fit, statistic)[name] == pytest.approx(np.mean(values), abs=1e-11)
    assert len(splits) == 5
    assert fit.winner == "x0 + x1", "a tie goes to the earlier"
    assert_array_equal(fit.predict(data), models[fit.winner].fit(data).predict(data))
    assert "Chosen; optimistic" in repr(fit.table())
    assert fit.tidy()[["se", "lower", "p_value"]].isna().all(axis=None)
    assert len(fit.table("coefficients").columns) == 2


def test_shared_steps_are_fitted_once_per_fold_and_change_no_number(monkeypatch):
    data, first = study(100, 12, signal=1), AtRandom(8)
    models = rs.cross_models(
        [FORMULA, "y ~ cols('x*') - x3"],
        before=[first],
        selectors=[AtRandom(2), AtRandom(4)],
        learners=["logistic", "naive_bayes"],
        after=[rs.SMOTE()],
    )
    shared = rs.BestOf(models).fit(data, n_jobs=1)
    n_shared = len(first.calls)
    monkeypatch.setattr("radstats.resampling.sharing._key", lambda _: object())
    apart = rs.BestOf(models).fit(data, n_jobs=1)
    assert inner(shared) == inner(apart)
    assert len(set(inner(shared).values())) == 8
    # Naive Bayes has five folds of its own. Per feature set and fold: 1 + 5, not 2 × (1 + 6).
    for_the_winner = 6 if "Bayes" in shared.winner else 1
    assert n_shared == 2 * 5 * 6 + for_the_winner
    assert len(first.calls) - n_shared == 2 * 5 * 14 + for_the_winner


def test_spread_by_hand():
    # Learners differ by 2 and by 6 within selectors: the variances are 2 and 18.
    cells = {("a", "p"): 1, ("b", "q"): 11, ("a", "q"): 3, ("b", "p"): 5, ("c", "p"): np.nan}
    found = spreads([Candidate("", "f", *key) for key in cells], list(cells.values()))
    assert found == pytest.approx({"selector": np.sqrt((8 + 32) / 2), "learner": np.sqrt(10)})


def test_a_search_of_24_candidates_on_noise_validates_near_chance():
    selectors = [rs.KeepPredictive(top=k) for k in (1, 2, 3, 5, 8, 12)]
    selectors += [rs.MRMR(top=k) for k in (2, 4)]
    search = rs.BestOf(
        rs.cross_models(FORMULA, selectors=selectors, learners=["logistic", BAYES, LDA])
    )
    assert len(search.models) == 24
    results = [
        rs.validate(search, study(160, 60, seed=seed), n_resamples=5, n_jobs=1) for seed in range(4)
    ]
    aucs = [result["auc"] for result in results]
    # One study's cross-validated AUC has an SD of about 0.06, so this is two standard errors.
    assert np.mean([auc.estimate for auc in aucs]) == pytest.approx(0.5, abs=0.06)
    assert sum(auc.lower < 0.5 < auc.upper for auc in aucs) >= 3
    assert np.mean([auc.apparent for auc in aucs]) > 0.65
    assert results[0].fold_plan == "5-fold cross-validation"
    wins = results[0].tidy().query("statistic == 'choice_frequency'")
    assert wins.estimate.sum() == pytest.approx(1)
    assert set(wins.model) <= set(inner(results[0].fit))
    assert results[0].fit.winner in repr(results[0].table("choices"))


def test_a_patient_s_rows_never_straddle_an_inner_fold():
    memory = partial(rs.Classifier, learner=KNeighborsClassifier(1), calibrate=False)
    scores = {
        cluster: inner(
            rs.BestOf(rs.cross_models(FORMULA, learners=[memory, BAYES], cluster=cluster)).fit(
                near_copies()
            )
        )["KNeighborsClassifier"]
        for cluster in ("patient", False)
    }
    assert scores["patient"] < 0.65
    assert scores[False] > 0.9


def test_survival_models_compete_by_c_index():
    data = study(200, 3)
    data["time"] = np.random.default_rng(1).exponential(np.exp(-data.x0))
    formulas = [f"Surv(time, y) ~ x{j}" for j in (1, 0, 2)]
    models, cutoff = rs.cross_models(formulas, learners=[rs.Cox]), rs.Youden(time=1)
    search = rs.BestOf(models, cutoffs=cutoff)
    result, alone = rs.validate(search, data, n_resamples=5), rs.Cox(formulas[1], cutoffs=cutoff)
    fit = result.fit
    assert fit.winner == max(inner(fit, "c_index"), key=inner(fit, "c_index").get) == formulas[1]
    assert_array_equal(fit.predict(data, time=1), alone.fit(data).predict(data, time=1))
    assert fit.cutoffs == alone.fit(data).cutoffs
    assert result["c_index"].estimate == rs.validate(alone, data, n_resamples=5)["c_index"].estimate
    with pytest.raises(rs.OptionError, match="c_index"):
        rs.BestOf(models, statistic="accuracy").fit(data)


def test_accuracy_is_at_the_declared_cutoff():
    data = study(100, 2, signal=1)
    models = [rs.Logistic("y ~ x0"), rs.Logistic("y ~ x1")]
    fit = rs.BestOf(models, statistic="accuracy", cutoffs=1e-9).fit(data)
    assert_allclose(list(inner(fit, "accuracy").values()), data.y.mean(), atol=1e-12)
    with pytest.raises(rs.OptionError, match="one cutoff"):
        rs.BestOf(models, statistic="accuracy", cutoffs=[0.2, 0.6]).fit(data)


def test_a_candidate_that_cannot_be_fitted_is_named_and_passed_over():
    data, wide = study(40, 60, signal=2), rs.Logistic(FORMULA)
    fit = rs.BestOf({"Wide": wide, "Narrow": rs.Logistic("y ~ x0")}).fit(data)
    assert fit.winner == "Narrow"
    assert np.isnan(inner(fit)["Wide"])
    assert any(note.startswith("Wide could not be fitted") for note in fit.notes)
    assert fit.plot().axes
    with pytest.raises(rs.FitError, match="No candidate"):
        rs.BestOf([wide, wide]).fit(data)


def test_all_candidates_see_the_same_rows_and_prediction_needs_only_the_winner_s_columns():
    data = study(100, 3, signal=2)
    data.loc[:6, "x2"] = np.nan
    fit = rs.BestOf([rs.Logistic("y ~ x2"), rs.Logistic("y ~ x0")]).fit(data)
    assert (fit.winner, fit._counts.rows) == ("y ~ x0", 93)
    assert fit.predict(data[["x0"]]).notna().all()


def test_searches_and_strata_nest_both_ways(tmp_path):
    data = study(240, 3, signal=1)
    data["x0"] *= np.sign(data.x2)
    plain = [rs.Logistic("y ~ x0"), rs.Logistic("y ~ x2")]
    split = rs.Stratified(rs.BestOf(plain), on="x2", at=0)
    search = rs.BestOf({"Whole": plain[0], "Split": split})
    result = rs.validate(search, data, n_resamples=5, n_jobs=1)
    assert result.fit.winner == "Split"
    assert result["auc_within_strata"].estimate > 0.6
    assert split.fit(data).winners == {"x2 < 0": "y ~ x0", "x2 ≥ 0": "y ~ x0"}
    result.fit.save(tmp_path / "fit.json")
    assert repr(rs.load(tmp_path / "fit.json")) == repr(result.fit)


def test_it_saves_loads_and_adapts(tmp_path):
    data = scanners()
    known, new = data[data.scanner != "C"], data[data.scanner == "C"]
    selectors = [rs.KeepPredictive(top=k) for k in (1, 2)]
    models = rs.cross_models(FORMULA, selectors=selectors, before=[rs.ComBat("scanner")])
    fit = rs.BestOf(models, cutoffs=rs.Youden()).fit(known)
    fit.save(tmp_path / "fit.json")
    loaded = rs.load(tmp_path / "fit.json")
    assert (repr(loaded), loaded.winner, loaded.cutoffs) == (repr(fit), fit.winner, fit.cutoffs)
    alone = models[FORMULA, fit.winner, "Logistic regression"].fit(known).adapt(new)
    assert_array_equal(loaded.adapt(new).predict(new), alone.predict(new))


def test_crossing_orders_the_steps_and_shares_a_reliability_filter():
    cohort = rs.datasets.simulate_screening(120)
    stable = rs.KeepReliable(cohort.retest, on="patient", method="ccc", threshold=0.9)
    formula = "cancer ~ cols('original_glcm_*')"
    models = rs.cross_models(
        {"All": formula, "Stable": [formula, stable]},
        selectors=[rs.MRMR(top=2), None],
        before=[rs.Standardize()],
        after=[rs.SMOTE()],
    )
    steps = models["Stable", "mRMR (top 2)", "Logistic regression"].steps
    assert steps == (rs.Standardize(), stable, rs.MRMR(top=2), rs.SMOTE())
    fit = rs.BestOf(models).fit(cohort.baseline)
    assert list(inner(fit))[:2] == ["All / mRMR (top 2)", "All / No selector"]
    assert set(fit.tidy().query("statistic == 'spread'").term) == {"features", "selector"}


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda a: rs.BestOf([a]), "two or more"),
        (lambda a: rs.BestOf(a), "two or more"),
        (lambda a: rs.BestOf([a, "y ~ x1"]), "takes models"),
        (lambda a: rs.BestOf([a, a.fit(study())]), "unfitted"),
        (lambda a: rs.BestOf([a, a], statistic="brier"), "statistic"),
        (lambda a: rs.BestOf([a, rs.Logistic("y ~ x1", event=0)]).fit(study()), "share their"),
        (lambda a: rs.infer(rs.BestOf([a, a]), study()), "Logistic"),
        (lambda a: rs.cross_models(FORMULA, learners="naive_bayes"), "list"),
        (lambda a: rs.cross_models(FORMULA, learners=["naive_base"]), "Did you mean"),
        (lambda a: rs.cross_models(FORMULA, selectors=[None, None]), "twice"),
        (lambda a: rs.cross_models([["x0"], 3]), "formula"),
    ],
)
def test_bad_declarations_are_refused(declare, message):
    with pytest.raises(rs.OptionError, match=message):
        declare(rs.Logistic("y ~ x0"))
