import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import radstats as rs
from radstats.stats.splits import child_seed, fold_splits
from radstats.verbs.infer.run import aggregate_p_values
from radstats.verbs.infer.split_tests import Splitting, select_and_test
from tests.models.censored import censored_study
from tests.simulated import near_copies, study

pytestmark = pytest.mark.usefixtures("one_core")
BEST_THREE = [rs.KeepPredictive(top=3)]


@pytest.mark.checks("infer", "P over splits", "By hand")
def test_aggregation_by_hand():
    price = 1 + np.log(20)
    # Of 40 splits the smallest alone cannot count; the second gives 0.004 × 40/2, the tenth less.
    assert aggregate_p_values([1] * 38 + [0.004, 1e-9]) == pytest.approx(0.08 * price)
    assert aggregate_p_values([0.004] * 10 + [1] * 30) == pytest.approx(0.016 * price)
    assert aggregate_p_values([1e-9] + [1] * 39) == 1


@pytest.mark.parametrize("survival", [False, True])
@pytest.mark.checks("infer", "One split's estimates, SEs, p", "live: statsmodels")
def test_a_split_selects_on_one_half_and_agrees_with_statsmodels_on_the_other(survival):
    data = (censored_study if survival else study)(160, 8, signal=0.7)
    kind, outcome = (rs.Cox, "Surv(time, status)") if survival else (rs.Logistic, "y")
    model = kind(f"{outcome} ~ x7 + cols('x[0-6]')", steps=BEST_THREE)
    chain = model.resolve(data)
    sample = chain.layout.prepare(data).sample
    found = select_and_test(Splitting(chain, sample, 1), 0)
    rng = np.random.default_rng(child_seed(1, "split", 0))
    half = data.iloc[fold_splits(sample.clusters, sample.outcome.events, 2, rng)[0].test]
    x = half[["x7", *found.selected]]
    if survival:
        expected = sm.PHReg(half.time, x, half.status, ties="efron").fit()
    else:
        expected = sm.Logit(half.y, x.assign(one=1)).fit(disp=0)
    assert found.selected
    for term, estimate, se in zip(x, expected.params, expected.bse, strict=False):
        p_value = 2 * stats.t.sf(abs(estimate) / se, found.df)
        assert found.tests[term] == pytest.approx((p_value, estimate, se), rel=1e-4)


def test_the_testing_half_keeps_the_strata():
    data = censored_study(160, 4, signal=0.7).assign(centre=["a", "b"] * 80)
    data["time"] *= data.centre.map({"a": 1, "b": 20})
    chain = rs.Cox("Surv(time, status) ~ strata(centre) + cols('x*')", steps=BEST_THREE).resolve(
        data
    )
    sample = chain.layout.prepare(data).sample
    found = select_and_test(Splitting(chain, sample, 1), 0)
    rng = np.random.default_rng(child_seed(1, "split", 0))
    half = data.iloc[fold_splits(sample.clusters, sample.outcome.events, 2, rng)[0].test]
    x = half[list(found.selected)]
    expected = sm.PHReg(half.time, x, half.status, strata=half.centre, ties="efron").fit()
    assert [found.tests[term].estimate for term in x] == pytest.approx(expected.params, rel=1e-4)


def test_it_finds_signal_and_its_intervals_match_its_tests():
    data = study(500, 30, signal=1).assign(kind=["a", "b"] * 250)
    model = rs.Logistic("y ~ kind + rcs(x0, 3) + .", steps=BEST_THREE)
    result = rs.infer(model, data)
    assert result.significant == ["rcs(x0, 3)", "x1"]
    signal = result.get("coefficient", term="x1")
    assert 0 < signal.lower < 1 < signal.upper
    assert result.get("odds_ratio", term="x1").lower == pytest.approx(np.exp(signal.lower))
    assert result.get("selection_frequency", term="x1").estimate == 1
    assert result.get("odds_ratio", term="kind[b]").lower < 1
    assert "x1" in repr(rs.Report(result))

    weak = rs.Logistic("y ~ .", steps=BEST_THREE), study(400, 5, signal=0.8)
    p_value = rs.infer(*weak).get("coefficient", term="x0").p_value
    on_the_edge = rs.infer(*weak, level=1 - p_value).get("coefficient", term="x0")
    assert on_the_edge.lower == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("cluster", [None, "patient"])
def test_family_wise_error_on_noise(cluster):
    model = rs.Logistic("y ~ cols('x*')", steps=BEST_THREE, cluster=cluster)
    errors = naive_errors = 0
    for seed in range(15):
        data = near_copies(80, 60, seed=seed) if cluster else study(80, 60, seed=seed)
        result = rs.infer(model, data, n_resamples=20)
        errors += bool(result.significant or result.clusters)
        naive_errors += model.fit(data)._coefficients.p_value[1:].min() < 0.05
    # At a true 5%, more than 2 of 15 has a chance of 4%.
    assert errors <= 2
    assert naive_errors >= 12


def test_synthetic_rows_never_reach_a_test():
    data = study(300, 6, signal=1)
    data = data[(data.y == 0) | (np.arange(300) % 2 == 0)]
    plain, oversampled = (
        rs.infer(rs.Logistic("y ~ .", steps=[*BEST_THREE, *more]), data, n_resamples=20, n_jobs=1)
        for more in ([], [rs.SMOTE()])
    )
    assert oversampled.tidy().equals(plain.tidy())
    assert "without synthetic observations" in oversampled.methods()


def test_cox():
    model = rs.Cox("Surv(time, status) ~ .", steps=BEST_THREE)
    result = rs.infer(model, censored_study(300, 10, signal=0.8), n_resamples=20)
    assert result.significant == ["x0", "x1"]
    found = result.get("hazard_ratio", term="x0")
    assert found.lower < np.exp(0.8) < found.upper


def test_near_copies_hide_each_other_as_terms_but_are_found_as_a_cluster():
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(150, 6))
    data = pd.DataFrame(factors.repeat(5, axis=1) + rng.normal(0, 0.1, (150, 30))).add_prefix("x")
    # The first five features only repeat age, which is a named term.
    data["age"] = np.exp(factors[:, 0])
    data["y"] = rng.logistic(size=150) < 1.5 * factors[:, 0] + 1.2 * factors[:, 1]
    declared = rs.Logistic("y ~ log(age) + cols('x*')", steps=[rs.KeepPredictive(top=8)])
    result = rs.infer(declared, data, n_resamples=20)
    assert set(result.significant) <= {"log(age)"}
    assert [sorted(each) for each in result.clusters.values()] == [[f"x{j}" for j in range(5, 10)]]
    assert result.get("marginal_association", term="x5").z > 3
    assert result.get("marginal_association", group="Cluster 1").n_features == 5
    assert result["marginal_association"].p_value == (
        rs.added_value(declared, data, n_resamples=2)["added_value"].p_value
    )
    assert result.concerns() == []
    assert "related to the outcome, given log(age), without adjustment" in result.methods()
    assert "Cluster 1" in repr(rs.Report(result))


def test_an_empty_model_is_a_result():
    result = rs.infer(rs.Logistic("y ~ .", steps=[rs.KeepPredictive(min_auc=0.99)]), study())
    assert result.tidy().query("statistic == 'coefficient'").p_value.eq(1).all()
    assert result.clusters == {}
    assert "No term is significant" in repr(rs.Report(result))


def test_bad_calls_are_refused():
    model = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=12)])
    with pytest.raises(rs.FitError, match="Keep fewer features"):
        rs.infer(model, study(40, 20))
    with pytest.raises(rs.OptionError, match="selects nothing"):
        rs.infer(rs.Logistic("y ~ x0"), study())
    with pytest.raises(rs.OptionError, match="unfitted"):
        rs.infer(model.fit(study()), study())


def test_neither_of_two_copies_adds_anything_to_the_other():
    frame = study(200, 4, signal=2).assign(x2=lambda d: d["x0"])
    result = rs.infer(rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=3)]), frame, n_resamples=20)
    assert list(result.significant) == ["x1"]
