import numpy as np
import pandas as pd
import pytest

from radstats.errors import FitError
from radstats.stats.lasso.batch import Batch
from radstats.stats.lasso.problem import Problem
from radstats.stats.lasso.solver import Stretch
from radstats.stats.lasso.tuning import first_tied, fold_mean_and_se, tune_on_folds, tuned_fit


@pytest.mark.parametrize("number", range(4))
@pytest.mark.parametrize("rule", ["1se", "min"])
@pytest.mark.checks("Lasso StabilityLasso", "Penalties; CV loss; its SE", "lasso.json: glmnet")
def test_curve_and_choice_match_cv_glmnet(r, problem_of, number, rule):
    case = r["tuned"][number]
    fit = tune_on_folds(problem_of(case, "untied"), np.array([r["folds"]]) - 1, rule=rule)
    size = min(len(fit.loss), len(case["loss"]))
    np.testing.assert_allclose(fit.penalties[:size], case["penalties"][:size], rtol=1e-5)
    np.testing.assert_allclose(fit.loss[:size], case["loss"][:size], rtol=1e-4)
    np.testing.assert_allclose(fit.loss_se[:size], case["se"][:size], rtol=1e-3)
    assert fit.penalty == pytest.approx(case[rule], rel=1e-5)


def test_repeats_do_not_shrink_the_standard_error():
    losses = np.array([[1.0, 2, 3], [3, 1, 2]])
    assert fold_mean_and_se(losses, np.ones((2, 3))) == pytest.approx((2, 1 / np.sqrt(3)))


def test_losses_that_the_repeats_cannot_tell_apart_are_tied():
    # Over the lowest: 1 ± 0, then 0.5 ± 1.5.
    losses = np.array([[11.0, 13], [12, 11], [10, 12]])
    assert first_tied(losses, best=2) == 1
    assert first_tied(losses[:, :1], best=2) == 2


@pytest.mark.real_data
def test_the_seed_hardly_moves_the_penalty_of_a_flat_curve(real_data):
    nodules = pd.read_csv(real_data / "dong2022" / "Dong2022.csv.gz")
    problem = Problem(
        nodules.drop(columns=["ID", "Target"]).to_numpy(), nodules["Target"].to_numpy()
    )
    penalties = [tuned_fit(problem, np.arange(279), seed=seed).penalty for seed in range(1, 9)]
    assert max(penalties) / min(penalties) < 1.7


def test_the_path_holds_the_chosen_fit_per_sd(r):
    fit = tuned_fit(Problem(r["x"], r["y"]), np.arange(90), seed=1)
    assert fit.coefficients.any()
    assert not fit.path[0].any()
    np.testing.assert_allclose(fit.path[fit.chosen], fit.coefficients * r["x"].std(0), atol=1e-4)


def test_copies_of_a_patient_count_as_a_weight(r):
    counts = np.random.default_rng(0).integers(1, 4, size=90)
    rows = np.repeat(np.arange(90), counts)
    copied = tuned_fit(Problem(r["x"][rows], r["y"][rows]), rows, seed=1)
    weighted = tuned_fit(Problem(r["x"], r["y"], weights=counts), np.arange(90), seed=1)
    np.testing.assert_array_equal(copied.loss, weighted.loss)


def test_similar_rows_of_a_patient_do_not_make_noise_predictive():
    rng = np.random.default_rng(0)
    patients = np.repeat(np.arange(60), 3)
    x = rng.normal(size=(60, 100))[patients] + 0.05 * rng.normal(size=(180, 100))
    problem = Problem(x, (patients % 2).astype(float))
    assert np.count_nonzero(tuned_fit(problem, np.arange(180), seed=1).coefficients) > 30
    assert np.count_nonzero(tuned_fit(problem, patients, seed=1).coefficients) < 5


def test_ridge_is_tuned_with_more_columns_than_rows():
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=60)
    x = hidden[:, None] + 2 * rng.normal(size=(60, 90))
    fit = tuned_fit(Problem(x, (hidden > 0) * 1.0, alpha=0), np.arange(60), n_repeats=1, seed=1)
    assert fit.coefficients.all()
    assert fit.loss[fit.chosen] < 0.6 * fit.loss[0]


def test_a_feature_that_separates_the_outcome_gives_a_finite_fit(r):
    fit = tuned_fit(Problem(r["x"], (r["x"][:, 0] > 3) * 1.0), np.arange(90), rule="min", seed=1)
    assert np.isfinite(fit.coefficients).all()
    assert np.argmax(abs(fit.path[fit.chosen])) == 0


def test_folds_get_fewer_with_few_events_and_one_event_is_refused(r):
    patients = np.arange(90)
    assert tuned_fit(Problem(r["x"], (patients < 16) * 1.0), patients, seed=1).n_folds == 3
    with pytest.raises(FitError, match="at least two patients"):
        tuned_fit(Problem(r["x"], (patients < 1) * 1.0), patients, seed=1)


def test_one_censored_patient_does_not_limit_the_folds(r):
    patients = np.arange(90)
    assert (
        tuned_fit(Problem(r["x"], (patients > 0) * 1.0, r["time"]), patients, seed=1).n_folds == 10
    )


def test_a_failure_ends_the_path_only_past_the_lowest_loss(r, monkeypatch):
    problem, patients, follow = Problem(r["x"], r["y"]), np.arange(90), Batch.follow
    whole = tuned_fit(problem, patients, seed=1)

    def failing_at(position):
        def limited(batch, penalties):
            stretch, reached = follow(batch, penalties), penalties > whole.penalties[position]
            return Stretch(stretch.path[reached], stretch.scores[reached])

        monkeypatch.setattr(Batch, "follow", limited)
        return tuned_fit(problem, patients, seed=1)

    lowest = np.argmin(whole.loss)
    np.testing.assert_allclose(failing_at(lowest + 8).coefficients, whole.coefficients, atol=1e-8)
    with pytest.raises(FitError):
        failing_at(lowest)
