from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

import radstats as rs
from benchmarks.evidence.held_out import truth
from benchmarks.evidence.validation import SETTINGS
from radstats.outcomes.metric import Key
from radstats.outcomes.metric_set import MetricSet
from radstats.resampling.cross_validation import Repeated, estimates
from radstats.resampling.plans import fold_plan
from radstats.resampling.replay import Replay
from radstats.stats.ranking import hanley_mcneil_se
from radstats.stats.splits import assign_folds
from tests.models.censored import censored_study
from tests.simulated import study


@pytest.mark.checks("validate", "CV AUC and Brier score, with errors", "live: scikit-learn")
def test_cross_validation_matches_a_plain_scikit_learn_loop():
    frame = study(200, 3, signal=0.7)
    result = rs.validate(rs.Logistic("y ~ ."), frame, n_resamples=20)
    x, y = frame.iloc[:, :3].to_numpy(), frame["y"].to_numpy()

    def log_odds(rows):
        return LogisticRegression(C=1e12, tol=1e-10).fit(x[rows], y[rows]).decision_function(x)

    final, (held_out, ranked) = log_odds(slice(None)), np.empty((2, 2, 200))
    splits = fold_plan(result.fit._training.sample, 10, 20, seed=1).splits
    for k, split in enumerate(splits):
        own, knots = log_odds(split.train), np.sort(log_odds(split.train)[split.train])
        beyond = own - own.clip(knots[0], knots[-1])
        mapped = np.interp(own, knots, np.sort(final[split.train])) + beyond
        held_out[k // 10, split.test], ranked[k // 10, split.test] = (
            own[split.test],
            mapped[split.test],
        )
    aucs = [
        roc_auc_score(y[split.test], held_out[k // 10, split.test])
        - roc_auc_score(y[split.test], ranked[1 - k // 10, split.test])
        + roc_auc_score(y, ranked[1 - k // 10])
        for k, split in enumerate(splits)
    ]
    assert result["auc"].estimate == pytest.approx(np.mean(aucs), abs=1e-9)

    errors = (expit(held_out) - y) ** 2
    variance, between = errors.var(axis=1, ddof=1).mean(), np.var(errors[0] - errors[1], ddof=1) / 2
    assert 0 < 9 * between / variance < 1
    assert result["brier"].estimate == pytest.approx(errors.mean(), abs=1e-6)
    assert result["brier"].se == pytest.approx(np.sqrt((variance + 9 * between) / 200), rel=1e-4)


@pytest.mark.checks("validate", "CV degrees of freedom, and Nadeau and Bengio's limit", "By hand")
def test_the_error_by_hand():
    steady = np.tile([0.1, -0.1], (2, 20))
    moving = steady * [[1.1], [0.9]]

    def error(deviations, **options):
        options = {"by_seed": np.zeros(40), "n_folds": 10, "chose": False, "reach": 9} | options
        return Repeated(np.zeros(len(deviations)), deviations, **options).error()

    assert error(steady) == error(steady, chose=True) == pytest.approx((np.sqrt(0.4), 39))
    # The variance of a round is 0.404, and that between rounds 0.008.
    assert error(moving).se ** 2 == pytest.approx(0.404 + 9 * 0.008)
    assert error(moving, chose=True).se ** 2 == pytest.approx(0.404 + 18 * 0.008)
    assert error(moving, reach=3).se ** 2 == pytest.approx(0.404 + 3 * 0.008)
    assert error(moving, by_seed=moving[0] - moving[1]).se ** 2 == pytest.approx(0.4)
    limit = np.sqrt(0.4 * 10 * (1 / 10 + 1 / 9))
    assert error(steady[:1]) == pytest.approx((limit, 39))
    assert error(steady * [[1], [-1]], chose=True) == pytest.approx((limit, 9))
    # Four patients hold all of the variance: 2 × 4² / (4 − 4² / 40).
    assert error(steady * (np.arange(40) < 4)).df == pytest.approx(32 / 3.6)


@pytest.mark.parametrize("survival", [False, True])
def test_every_influence_is_the_derivative_of_its_value(survival):
    frame = (censored_study if survival else study)(400, 2, signal=0.8)
    model = rs.Cox("Surv(time, status) ~ .") if survival else rs.Logistic("y ~ .")
    fit = replace(model, cutoffs=0.45).fit(frame)
    sample = fit._training.sample
    metrics = MetricSet.of(sample.outcome, 0.5 if survival else None, fit.cutoffs, 0.3)
    metrics, prediction = (
        metrics.with_intervals(),
        fit._predictor.predict(sample, metrics.risk_times),
    )

    def values(rows):
        return metrics.values(sample.outcome.take(rows), prediction.take(rows))

    influences, everyone = metrics.influences(sample.outcome, prediction), np.arange(400)
    assert influences.keys() == values(everyone).keys()
    for row in range(12):
        more, fewer = values(np.append(everyone, row)), values(np.delete(everyone, row))
        for key, influence in influences.items():
            change = (more[key] - fewer[key]) / 2
            assert influence[row] == pytest.approx(change, abs=0.05 * influence.std()), key


def test_one_marker_keeps_its_apparent_discrimination_and_a_slope_of_one():
    binary = rs.validate(rs.Logistic("y ~ x0"), study(100, signal=0.7).round(), n_resamples=20)
    cox = rs.Cox("Surv(time, status) ~ x0")
    timed = rs.validate(cox, censored_study(60, signal=1), times=0.5, n_resamples=20)
    for found in (binary["auc"], binary["calibration_slope"], timed["c_index"], timed["auc"]):
        assert found.estimate == pytest.approx(found.apparent, abs=1e-9)
    assert binary["calibration_slope"].estimate == pytest.approx(1)
    assert timed["cox_slope"].estimate == pytest.approx(1)
    assert not binary.concerns()


def test_a_useless_category_scores_a_half_though_its_rows_tie():
    aucs = []
    for seed in range(30):
        frame = study(120, 1, seed=seed).assign(stage=np.tile(list("abc"), 40))
        aucs.append(rs.validate(rs.Logistic("y ~ stage"), frame, n_resamples=20)["auc"].estimate)
    assert abs(np.mean(aucs) - 0.5) < 2.5 * stats.sem(aucs)


def test_patients_of_unequal_size_meet_other_patients_in_each_repeat():
    patients = np.repeat(np.arange(50), np.arange(5, 55))
    events = np.random.default_rng(0).integers(2, size=len(patients))
    first = np.unique(patients, return_index=True)[1]
    one, two = (assign_folds(patients, events, 10, np.random.default_rng(k))[first] for k in (1, 2))
    together = np.triu(one[:, None] == one, 1)
    assert (two[:, None] == two)[together].mean() < 0.2


def test_the_worst_case_of_the_evidence_study_in_small():
    _, n_patients, population, model = SETTINGS["5 lesions on average, Youden's cutoff; n 80"]
    covered = defaultdict(list)
    for seed in range(25):
        data = population.draw(n_patients, np.random.default_rng(seed))
        result = rs.validate(model, data, n_resamples=20, n_jobs=1)
        for key, true in truth(result.fit, population).items():
            found = result.get(**key.row())
            covered[key].append(found.lower <= true <= found.upper)
    assert np.mean([*covered.values()]) > 0.91
    # At a true 95%, fewer than 20 of 25 has a chance of one in 800.
    assert min(map(sum, covered.values())) >= 20


def test_a_learner_that_memorises_its_rows_gets_its_true_rates():
    learner = KNeighborsClassifier(15, weights="distance")
    model = rs.Classifier("y ~ .", learner, cutoffs=0.5, calibrate=False)
    result = rs.validate(model, study(200, 3, signal=1.5), n_resamples=10, n_jobs=1)
    new = study(3000, 3, signal=1.5, seed=1)
    called = result.fit.predict(new) >= 0.5
    for name, true in (("sensitivity", called[new.y == 1]), ("specificity", ~called[new.y == 0])):
        assert result[name].apparent == 1
        assert result[name].lower < true.mean() < result[name].upper


def test_an_empty_model_is_scored_as_it_stands():
    frame = study(100, 10, seed=2)
    best = max(abs(roc_auc_score(frame["y"], frame[f"x{j}"]) - 0.5) for j in range(10))
    steps = [rs.KeepPredictive(min_auc=0.501 + best)]
    result = rs.validate(rs.Logistic("y ~ .", steps=steps, cutoffs=0.01), frame, n_resamples=20)
    assert 0 < result["empty_share"].estimate < 1
    found = [result[name].estimate for name in ("auc", "sensitivity", "specificity", "npv")]
    np.testing.assert_array_equal(found, [0.5, 1, 0, np.nan])


def test_a_clear_signal_in_few_events_is_not_questioned():
    frame = pd.DataFrame({"x": np.arange(60.0)})
    frame["y"] = frame["x"].isin([46, 56, 57, 58, 59])
    result = rs.validate(rs.Logistic("y ~ x"), frame, n_resamples=20)
    assert result["auc"].lower > 0.6


def test_a_refit_whose_follow_up_is_too_short_is_counted_and_costs_no_slope():
    frame, model = censored_study(100, signal=1), rs.Cox("Surv(time, status) ~ x0 + x1")
    late = rs.validate(model, frame, times=frame["time"].nlargest(2).mean(), n_resamples=10)
    assert any("2 of 10 folds, follow-up ended" in note for note in late.notes)
    assert 0.8 < late["cox_slope"].estimate < 1.05


def test_held_out_predictions_stand_on_the_datas_index():
    frame = study(80, 2, signal=1).set_axis(np.repeat(np.arange(40)[::-1], 2))
    frame.iloc[3, 0] = np.nan
    result = rs.validate(rs.Logistic("y ~ ."), frame, n_resamples=10)
    found, used = result.predictions(), frame.dropna()
    assert list(found) == ["risk"]
    assert found.index.equals(frame.index)
    assert np.flatnonzero(found["risk"].isna()).tolist() == [3]
    split = fold_plan(result.fit._training.sample, 10, 10, seed=1).splits[0]
    expected = rs.Logistic("y ~ .").fit(used.iloc[split.train]).predict(used.iloc[split.test])
    np.testing.assert_allclose(found["risk"].dropna().iloc[split.test], expected)
    cox = rs.validate(
        rs.Cox("Surv(time, status) ~ x0"), censored_study(60), times=0.5, n_resamples=5
    )
    assert list(cox.predictions()) == ["score", "risk_0.5"]


def test_a_stable_choice_beats_chance_only_by_the_published_interval():
    def interval(estimate, chose):
        steady = Repeated(
            np.full(2, estimate), np.tile([0.005, -0.005], (2, 50)), np.zeros(100), 10, chose, 9
        )
        return estimates({Key("auc"): steady}, 0.95)[Key("auc")]

    assert interval(0.63, chose=True).lower < 0.5 < interval(0.63, chose=False).lower
    assert interval(0.63, chose=True).se == pytest.approx(0.05 * np.sqrt(1 + 10 / 9))
    assert interval(0.75, chose=True) == interval(0.75, chose=False)


def test_the_luckiest_noise_feature_is_seldom_a_finding():
    def luck(frame):
        return frame.corr()["y"].drop("y").abs().max()

    # One study in ten holds a feature this lucky, and it then wins in nearly every fold.
    frames = sorted((study(150, 20, seed=seed) for seed in range(200)), key=luck)[-20:]
    model = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=1)])
    aucs = [rs.validate(model, frame, n_resamples=30, n_jobs=1)["auc"] for frame in frames]
    naive = hanley_mcneil_se(0.5, 75, 75)
    assert sum(auc.estimate - 1.96 * naive > 0.5 for auc in aucs) > 0.025 * 200
    assert sum(auc.lower > 0.5 for auc in aucs) <= 0.025 * 200


def test_a_forests_own_randomness_does_not_widen_its_interval():
    model = rs.Classifier("y ~ .", RandomForestClassifier(3), calibrate=False)
    auc = rs.validate(model, study(300, 10, signal=1), n_resamples=30, n_jobs=1)["auc"]
    assert auc.se < 1.25 * hanley_mcneil_se(auc.estimate, 150, 150)


@pytest.mark.parametrize(
    ("model", "moves"),
    [
        (rs.Classifier("y ~ .", RandomForestClassifier(3)), True),
        (rs.Classifier("y ~ .", KNeighborsClassifier()), False),
    ],
)
def test_only_the_learners_seed_differs_in_a_second_fit(model, moves):
    training = model.fit(study(80, 3, signal=1))._training
    splits = fold_plan(training.sample, 2, 2, seed=1).splits
    first, second = Replay(training.procedure, training.sample, 1, n_reseeded=1).over(splits).done
    assert (first.reseeded.score != first.prediction.score).any() == moves
    assert second.reseeded is None
