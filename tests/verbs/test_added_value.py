from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, ndtri

import radstats as rs
from benchmarks.evidence.feature_groups import FeatureGroups
from benchmarks.evidence.feature_tests import added_value_study
from radstats.errors import OptionError
from radstats.stats.signature.null_model import NullModel
from radstats.stats.signature.sign_flip import combined_p_values, sign_flip_test
from radstats.verbs.added_value.block_test import block_test
from tests.simulated import study

QUICK = {"n_resamples": 4, "n_jobs": 1}
BEST = [rs.KeepPredictive(top=2)]


def p_value(model, data):
    chain, prepared = model._prepare(data)
    return block_test(chain, prepared.sample, 0.95, 1).rows[0]["p_value"]


def echoes(seed, n=300):
    """Features that only echo the clinical term."""
    rng, data = np.random.default_rng(seed + 50), study(n, 8, seed=seed)
    age = rng.normal(size=n)
    data.iloc[:, :8] += age[:, None]
    return data.assign(age=age, y=rng.random(n) < expit(1.5 * age))


def test_gains_are_those_of_compare():
    data = study(120, 12, signal=1.5).assign(age=np.arange(120) % 7)
    model = rs.Logistic("y ~ age + cols('x*')", steps=BEST)
    result = rs.added_value(model, data, **QUICK)
    compared = rs.compare({"A": model, "B": rs.Logistic("y ~ age")}, data, **QUICK)
    assert result["added_value"].p_value < 0.002
    for name, keys in [("auc", {}), ("brier", {}), ("net_benefit", {"threshold": 0.5})]:
        ours, theirs = (each.get(f"{name}_difference", **keys) for each in (result, compared))
        assert (ours.estimate, ours.lower) == pytest.approx((theirs.estimate, theirs.lower))
    assert result.tidy()["p_value"].count() == 1
    assert result.concerns() == []


@pytest.mark.checks("added_value", "One feature's p-value (Rao's test)", "live: statsmodels")
def test_one_feature_has_the_p_value_of_the_score_test():
    model = rs.Logistic("y ~ age + cols('x0')")
    for seed in range(3):
        data = echoes(seed, n=1000)
        null = sm.GLM(data.y, sm.add_constant(data.age), family=sm.families.Binomial()).fit()
        quantiles = ndtri((data[["x0"]].rank().to_numpy() - 0.5) / len(data))
        expected = null.score_test(exog_extra=quantiles)[1].item()
        assert p_value(model, data) == pytest.approx(expected, abs=0.04)


def test_a_censored_time_with_no_named_terms():
    data = study(120, 12)
    data["t"] = np.random.default_rng(1).exponential(np.exp(-data.x0))
    result = rs.added_value(rs.Cox("Surv(t, y) ~ cols('x*')", steps=BEST), data, times=1, **QUICK)
    assert result["added_value"].p_value < 0.002
    assert result.get("c_index", model="Without features").estimate == 0.5
    assert result["brier_difference"].estimate < 0 < result["c_index_difference"].estimate
    assert "Whether any feature was related" in result.methods()


def test_features_that_echo_a_term_add_nothing_to_it():
    assert p_value(rs.Logistic("y ~ cols('x*')"), echoes(0)) < 0.001
    result = rs.added_value(rs.Logistic("y ~ age + cols('x*')"), echoes(0), **QUICK)
    assert result["added_value"].p_value > 0.05
    assert "Do the features add anything?" in result.concerns()[0]


def test_steps_that_read_the_outcome_play_no_part():
    data, formula = study(100, 200), "y ~ cols('x*')"
    selecting = rs.Logistic(formula, steps=[*BEST, rs.DropCollinear()])
    assert p_value(selecting, data) == p_value(rs.Logistic(formula, penalty="ridge"), data) > 0.05


def test_a_filled_in_term_gives_the_features_no_credit():
    model = rs.Logistic("y ~ age + cols('x*')", steps=[rs.Impute()])
    honest, filled = [], []
    for seed in range(10):
        data = echoes(seed)
        data.loc[::2, "age"] = np.nan
        honest.append(p_value(model, data))
        filled.append(p_value(model, data.fillna(data.age.median())))
    assert max(filled) < 0.05 < np.sort(honest)[2]
    assert "left out 150 rows with gaps in age" in rs.added_value(model, data, **QUICK).methods()


def test_the_block_is_harmonised_first():
    data = study(200, 8)
    site = np.where(np.random.default_rng(5).random(200) < 0.2 + 0.6 * data.y, "A", "B")
    data.iloc[:, :8] += 3.0 * (site == "A")[:, None]
    data["site"] = site
    assert p_value(rs.Logistic("y ~ cols('x*')"), data) < 0.001
    assert p_value(rs.Logistic("y ~ cols('x*')", steps=[rs.ComBat("site")]), data) > 0.05
    inside = rs.Signature(steps=[rs.ComBat("site")])
    assert p_value(rs.Logistic("y ~ cols('x*')", steps=[inside]), data) > 0.05


def test_refusals():
    data, model = study(), rs.Logistic("y ~ x0")
    with pytest.raises(OptionError, match="this formula has none"):
        rs.added_value(model, data)
    with pytest.raises(OptionError, match="not its fit"):
        rs.added_value(model.fit(data), data)


@pytest.mark.parametrize("censored", [False, True])
def test_level_and_power_with_several_lesions_a_patient(censored):
    """The evidence study, in small. A test of level 5% fails this once in 300 times."""
    rng = np.random.default_rng(0)

    def rejections(groups, n_studies):
        return sum(next(added_value_study(groups, 0, rng)).rejected for _ in range(n_studies))

    null = FeatureGroups(survival=censored, most_lesions=4, n_features=60)
    assert rejections(null, 30) <= 5
    assert rejections(replace(null, effect=1.2), 10) >= 7


def test_evidence_in_normal_features_is_that_of_flipping_plain_scores():
    rng, p_values = np.random.default_rng(0), []
    for seed in range(60):
        data = FeatureGroups(effect=0.6).draw(150, rng)
        x, y = data.filter(like="x").to_numpy(), data.y.to_numpy(float)
        null = NullModel(events=y, named=data[["clinical"]].to_numpy(), clusters=np.arange(150))
        flips = np.vstack([np.ones(150), rng.choice([-1.0, 1.0], (499, 150))])
        squares = (flips @ null.effective_scores(x / x.std(axis=0))) ** 2
        plain = combined_p_values(np.array([squares.sum(axis=1), squares.max(axis=1)]))[0]
        p_values.append([sign_flip_test(x, null, n_flips=499, seed=seed).p_value, plain])
    ours, plain = np.log(p_values).mean(axis=0)
    assert ours == pytest.approx(plain, rel=0.1)
    assert ours < -2  # noise gives -1


def test_the_null_hypothesis_names_terms():
    data = study(p=5).assign(volume=np.arange(1.0, 121))
    model = rs.Logistic("y ~ log(volume) + rcs(x0, 3) + cols('x[1-4]')")
    printed = " ".join(str(rs.added_value(model, data, n_resamples=2, n_jobs=1)).split())
    assert "add nothing to log(volume), rcs(x0, 3)" in printed
