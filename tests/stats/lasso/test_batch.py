import numpy as np
import pytest
from scipy.special import expit
from statsmodels.duration.hazard_regression import PHReg

from radstats.errors import DataError, FitError, OptionError
from radstats.stats.lasso import batch as batch_module
from radstats.stats.lasso import ridge
from radstats.stats.lasso.batch import TIGHT, Batch
from radstats.stats.lasso.deviance import cox_deviance
from radstats.stats.lasso.problem import Problem


def solved(problem, penalty):
    batch = Batch(problem, np.ones((1, len(problem.x))))
    batch.solve(penalty, TIGHT)
    return batch.raw_coefficients(0)


def simulated(n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p))
    score = x[:, 0] - x[:, 1]
    time = np.ceil(10 * rng.exponential(np.exp(-score)))
    return x, (rng.random(n) < expit(score)).astype(float), time


def kkt_violation(problem, penalty, intercept, slopes):
    """From the raw data, with statsmodels' score for Cox's model."""
    x, sd = problem.x, problem.x.std(axis=0)
    if problem.time is None:
        score = (x - x.mean(axis=0)).T @ (problem.events - expit(intercept + x @ slopes))
    else:
        score = PHReg(problem.time, x, problem.events, ties="efron").score(slopes)
    limit = penalty * problem.factors[1:]
    score = score / len(x) / np.where(sd > 0, sd, np.inf)
    score -= limit * (1 - problem.alpha) * slopes * sd
    limit = limit * problem.alpha
    return np.where(slopes == 0, abs(score) - limit, abs(score - limit * np.sign(slopes))).max()


@pytest.mark.parametrize("number", range(12))
@pytest.mark.checks("Lasso StabilityLasso", "Logistic; Cox per SD", "lasso.json: glmnet")
def test_coefficients_match_glmnet(r, problem_of, number):
    case = r["fits"][number]
    for penalty, expected in zip(r["penalties"], case["coefficients"], strict=True):
        intercept, slopes = solved(problem_of(case), penalty)
        if case["family"] == "cox":
            # Per SD: glmnet's Cox fits stop short, and the raw scale magnifies that tenfold.
            sd = r["x"].std(axis=0)
            np.testing.assert_allclose(slopes * sd, expected * sd, rtol=0, atol=1e-4)
        else:
            np.testing.assert_allclose([intercept, *slopes], expected, rtol=0, atol=1e-5)
        np.testing.assert_array_equal(slopes != 0, np.array(expected[-len(slopes) :]) != 0)


def test_coefficients_match_live_glmstar():
    from glmnet import LogNet
    from glmnet.paths.fastnet import FastNetControl

    x, y, _ = simulated(60, 100)
    penalties = np.array([0.15, 0.08, 0.03])
    peer = LogNet(lambda_values=penalties, control=FastNetControl(thresh=1e-14)).fit(x, y)
    for penalty, intercept, slopes in zip(penalties, peer.intercepts_, peer.coefs_, strict=True):
        np.testing.assert_allclose(
            np.hstack(solved(Problem(x, y), penalty)), [intercept, *slopes], rtol=0, atol=1e-4
        )


@pytest.mark.parametrize("most_directions", [4, 64])
def test_each_ridge_of_a_batch_solves_its_own_problem(monkeypatch, most_directions):
    monkeypatch.setattr(ridge, "_MOST_DIRECTIONS", most_directions)
    x, y, _ = simulated(60, 100)
    factors, kept = np.append(0, np.linspace(1, 3, 99)), np.arange(60) < np.c_[[60, 40, 15]]
    batch = Batch(Problem(x, y, penalty_factors=factors, alpha=0), kept)
    batch.solve(0.05, TIGHT)
    for fit, rows in enumerate(kept):
        own = Problem(x[rows], y[rows], penalty_factors=factors, alpha=0)
        assert kkt_violation(own, 0.05, *batch.raw_coefficients(fit)) < 1e-9


def test_weighted_stratified_cox_with_ties_matches_coxph(r):
    problem = Problem(r["x"], r["status"], r["time"], r["weights"], strata=r["groups"])
    _, slopes = solved(problem, 1e-12)
    np.testing.assert_allclose(slopes, r["coxph"]["coefficients"], rtol=0, atol=1e-7)
    scores = np.array([0 * r["time"], r["x"] @ slopes])
    null, fitted = cox_deviance(problem, np.array([r["weights"]] * 2))(scores[None])[0]
    assert null - fitted == pytest.approx(2 * np.diff(r["coxph"]["loglik"])[0], abs=1e-7)


def test_logistic_by_hand():
    # Risks are 1/4 and 3/4. x has SD 1/2, so a penalty moves each towards 1/2 by its own size.
    x = np.array([[1.0], [0], [0], [1], [1], [0], [1], [0]])
    problem = Problem(x, np.array([1.0, 0, 1, 1, 0, 0, 1, 0]))
    intercept, slopes = solved(problem, 0.15)
    assert expit([intercept, intercept + slopes[0]]) == pytest.approx([0.4, 0.6], abs=1e-9)
    assert solved(problem, 0.2501)[1] == 0


def test_cox_by_hand():
    # Both rows with x = 1 fail at time 1, before two with x = 0. With u = exp(b), Efron's score
    # is 1/(u + 1) + 2/(u + 2). At u = 2 that is 5/6, which is n × SD × penalty for penalty 5/12.
    x = np.array([[0.0], [1], [0], [1]])
    problem = Problem(x, np.array([0.0, 1, 0, 1]), time=np.array([2.0, 1, 1, 1]))
    assert solved(problem, 5 / 12)[1] == pytest.approx([np.log(2)], abs=1e-8)


@pytest.mark.parametrize("is_cox", [False, True])
@pytest.mark.parametrize("alpha", [1, 0.5, 0])
@pytest.mark.parametrize("penalty", [0.05, 0.002])
def test_awkward_columns_are_solved_from_a_cold_start(is_cox, alpha, penalty):
    x, y, time = simulated(50, 120)
    x[:, 2], x[:, 3], x[:, 4] = 7.0, x[:, 0], -3 * x[:, 0]
    x[:, 5:15] = x[:, [1]] + 1e-6 * x[:, 5:15]
    x[:, 15] = x[:, 16] + x[:, 17]
    x[:, 18] = np.exp(5 * x[:, 18])
    x[:, 20] = 2 * x[:, 19]
    factors = np.where(np.isin(np.arange(120), [2, 19, 20]), 0.0, 1.0)
    problem = Problem(x, y, time if is_cox else None, penalty_factors=factors, alpha=alpha)
    intercept, slopes = solved(problem, penalty)
    assert kkt_violation(problem, penalty, intercept, slopes) < 1e-8
    assert slopes[2] == 0
    assert abs(slopes * x.std(axis=0)).max() < 20


def test_units_and_offsets_change_nothing():
    x, y, _ = simulated(80, 4)
    # The first two are beyond the range of single precision.
    units = np.array([1e-60, 1e60, 1, 1])
    moved = solved(Problem(x * units + [0, 0, 1e6, 0], y), 0.01)[1]
    np.testing.assert_allclose(moved * units, solved(Problem(x, y), 0.01)[1], atol=1e-8)


def test_a_column_that_is_constant_but_for_rounding_is_left_out():
    x, y, _ = simulated(80, 4)
    x[:, 3] = np.where(y, 0.1 + 0.2, 0.3)
    assert solved(Problem(x, y), 0.01)[1][3] == 0


def test_each_resample_equals_a_fit_to_its_repeated_rows():
    x, y, _ = simulated(60, 80)
    x[0, 0] = 1e9
    x[:, 5] = np.arange(60) == 1
    counts = np.random.default_rng(1).multinomial(60, np.full(60, 1 / 60), size=8)
    assert (counts[:, :2] == 0).any(axis=0).all()
    batch = Batch(Problem(x, y), counts)
    batch.solve(0.05, TIGHT)
    for fit, row_counts in enumerate(counts):
        rows = np.repeat(np.arange(60), row_counts)
        repeated = Problem(x[rows], y[rows])
        assert kkt_violation(repeated, 0.05, *batch.raw_coefficients(fit)) < 1e-8


@pytest.mark.parametrize("is_cox", [False, True])
@pytest.mark.parametrize("complete", [False, True])
def test_separating_unpenalised_terms_get_a_prior_only_where_they_separate(is_cox, complete):
    x, y, time = simulated(80, 10)
    time = time + np.linspace(0, 0.5, 80)
    harm = -time if is_cox else y + np.linspace(0, 0.9, 80)
    x[:, 9] = harm if complete else harm >= np.sort(harm)[-5]
    # One row spoils the separation, and the second resample lacks it.
    spoiler = np.argmin(harm) if not is_cox else np.argsort(harm)[10]
    x[spoiler, 9] = x[:, 9].max()
    events = np.ones(80) if is_cox else y
    problem = Problem(x, events, time if is_cox else None, penalty_factors=np.append([1.0] * 9, 0))
    batch = Batch(problem, np.array([np.ones(80), np.arange(80) != spoiler]))
    batch.solve(0.03, TIGHT)
    assert batch.separated.tolist() == [False, True]
    assert 0 < batch.coefficients[1, -1] < 40


@pytest.mark.parametrize("is_cox", [False, True])
def test_a_resample_without_events_selects_nothing(is_cox):
    x, y, time = simulated(40, 6)
    problem = Problem(x, y, time if is_cox else None, penalty_factors=np.append([1.0] * 5, 0))
    batch = Batch(problem, np.array([y == 0]))
    batch.start_from(np.ones(6))
    batch.solve(0.01, TIGHT)
    assert not batch.selected().any()


def test_threads_change_no_number(monkeypatch):
    monkeypatch.setattr(batch_module, "_CELLS_FOR_THREADS", 0)
    x, y, _ = simulated(60, 30)
    counts = np.random.default_rng(1).poisson(size=(10, 60))
    batches = [Batch(Problem(x, y), counts, n_jobs=n_jobs) for n_jobs in (1, 2)]
    for batch in batches:
        batch.solve(0.03, TIGHT)
    assert batches[0].selected().any()
    np.testing.assert_array_equal(batches[0].coefficients, batches[1].coefficients)


def test_a_fit_that_cannot_meet_its_tolerance_is_an_error():
    x, y, _ = simulated(40, 6)
    with pytest.raises(FitError, match="did not converge"):
        Batch(Problem(x, y), np.ones((1, 40))).solve(0.01, 1e-30)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"x": np.array([[0.0], [np.nan], [1]])}, DataError, "Impute"),
        ({"weights": np.array([1.0, -1, 1])}, DataError, "weights"),
        ({"time": np.ones(2)}, DataError, "time must hold 3"),
        ({"alpha": 2}, OptionError, "alpha"),
        ({"penalty_factors": np.zeros(1)}, FitError, "column to penalise"),
        ({"events": np.ones(3)}, FitError, "rows without"),
    ],
)
def test_bad_problems_are_refused(change, error, message):
    with pytest.raises(error, match=message):
        Problem(**{"x": np.array([[0.0], [2], [1]]), "events": np.array([0.0, 1, 1])} | change)


@pytest.mark.parametrize("alpha", [0.02, 0])
def test_models_outgrow_the_first_work_arrays_and_directions(alpha):
    x, y, _ = simulated(120, 300)
    x = x[:, :100] @ (np.geomspace(1, 1e-3, 100)[:, None] * x[:100])
    problem = Problem(x, y, alpha=alpha)
    intercept, slopes = solved(problem, 1e-4)
    assert np.count_nonzero(slopes) > 200
    assert kkt_violation(problem, 1e-4, intercept, slopes) < 1e-9


def test_of_copies_the_first_is_selected():
    x, y, _ = simulated(80, 30)
    x = np.column_stack([x, 3 * x + 1, -x / 7])
    slopes = solved(Problem(x, y), 0.02)[1]
    assert np.count_nonzero(slopes[:30]) > 10
    assert not slopes[30:].any()
