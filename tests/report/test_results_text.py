import re

import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.outcomes.metric import Key
from radstats.report.results_text import statements
from radstats.report.statements import DIFFERENT, differences
from tests.simulated import study

QUICK = {"n_resamples": 4, "n_jobs": 1}


def clauses(result):
    return [each.clause for paragraph in statements(result, "") for each in paragraph]


def test_on_noise_a_difference_is_claimed_only_where_the_interval_shows_one():
    data, claims, leads = study(80, 2, seed=1), 0, 0
    fits = {name: rs.Logistic(f"y ~ {name}").fit(data) for name in ("x0", "x1")}
    for seed in range(100, 120):
        rng = np.random.default_rng(seed)
        noise = pd.DataFrame(rng.normal(size=(60, 2)), columns=list(fits)).assign(y=[0, 1] * 30)
        result = rs.compare(fits, noise)
        gap, claimed = result["auc_difference"], bool(DIFFERENT.among(clauses(result)))
        assert claimed == (gap.lower > 0 or gap.upper < 0)
        assert claimed or not re.search("higher|lower|better|improv", " ".join(clauses(result)))
        claims, leads = claims + claimed, leads + (abs(gap.estimate) > 0.05)
    assert claims <= 3 < 10 <= leads


@pytest.mark.parametrize(
    ("lower", "upper", "adjusted", "words"),
    [
        (0.01, 0.2, 0.04, "was higher for the A model"),
        (-0.2, -0.01, 0.04, "was lower for the A model"),
        (0.01, 0.2, 0.08, "no difference"),
        (-0.01, 0.2, 0.04, "no difference"),
        (np.nan, np.nan, np.nan, "no difference"),
    ],
)
def test_a_claim_needs_both_the_interval_and_the_adjusted_test(lower, upper, adjusted, words):
    row = {"statistic": "auc_difference", "first": "A", "second": "B", "estimate": 0.1}
    row |= {"lower": lower, "upper": upper, "p_value": adjusted / 2, "p_adjusted": adjusted}
    (clause,) = differences(pd.DataFrame([row]), Key("auc"), 0.95)
    assert words in clause


def test_a_real_gain_is_stated_with_the_numbers_of_the_table():
    data, new = (study(200, 2, signal=2, seed=seed) for seed in (0, 1))
    noise = np.random.default_rng(7).normal(size=200)
    models = {"Noise": rs.Logistic("y ~ z"), "Signal": rs.Logistic("y ~ z + cols('x*')")}
    found = rs.study(models, data.assign(z=noise), external=new.assign(z=-noise), **QUICK)
    text = " ".join(clauses(found))
    auc, gap = (found.get(n, model="Signal", cohort="External") for n in ("auc", "auc_difference"))
    assert f"{auc.estimate:.3f} (95% CI {auc.lower:.3f}–{auc.upper:.3f}) for the Signal" in text
    assert (
        f"higher for the Signal model than for the Noise model (difference {gap.estimate:.3f}"
        in text
    )
    assert "held information on the outcome beyond its other terms (p < 0.001)" in text


def test_each_verb_quotes_its_own_estimate_and_says_how_it_was_made():
    data, new = study(120, 2).assign(site=list("abc") * 40), study(120, 2, seed=5)
    model = rs.Logistic("y ~ x0 + cols('x1')")
    results = {
        "On cross-validation": rs.validate(model, data, **QUICK),
        "in new patients": rs.evaluate(model.fit(data), new),
        "apparent, and so optimistic": rs.evaluate(model.fit(data), data, apparent=True),
        "each site left out": rs.validate(model, data, leave_out="site", n_jobs=1),
    }
    for words, result in results.items():
        assert words in clauses(result)[0]
        assert f"the AUC was {result['auc'].estimate:.3f} (95% CI" in clauses(result)[0]
    added = " ".join(clauses(rs.added_value(model, data, **QUICK)))
    assert "A global test" in added
    assert "With features model" not in added


def test_only_the_terms_whose_intervals_exclude_one_are_called_associated():
    data = study(200, 1, signal=2).assign(noise=np.random.default_rng(7).normal(size=200))
    found = rs.associations(rs.Logistic("y ~ x0 + noise"), data)
    signal, noise = (
        found.get("odds_ratio", term=t, model="Multivariable") for t in ("x0", "noise")
    )
    assert noise.lower < 1 < noise.upper
    assert clauses(found) == [
        f"In multivariable analysis, the outcome was associated with x0 (odds ratio "
        f"{signal.estimate:.2f}, 95% CI {signal.lower:.2f}–{signal.upper:.2f})"
    ]
    assert "no association" in clauses(rs.associations(rs.Logistic("y ~ noise"), data))[0]


def test_risk_groups_are_said_to_differ_only_by_a_valid_test():
    rng = np.random.default_rng(3)
    data = pd.DataFrame({"real": [0, 1] * 60, "noise": rng.integers(2, size=120), "died": 1})
    data["months"] = rng.exponential(np.exp(-1.5 * data.real))
    real, noise = (rs.risk_groups(f"Surv(months, died) ~ {x}", data) for x in ("real", "noise"))
    assert "differed between" in clauses(real)[0]
    assert clauses(noise)[0].startswith("No difference")
    assert clauses(rs.risk_groups("Surv(months, died) ~ real", data, apparent=True)) == []


def test_of_all_pairs_only_the_differences_that_are_shown_are_quoted():
    pairs = [("A", "B", -0.1, 0.5), ("A", "C", 0.05, 0.01), ("B", "C", -0.1, 0.5)]
    rows = pd.DataFrame(pairs, columns=["first", "second", "lower", "p_value"])
    rows = rows.assign(statistic="auc_difference", estimate=0.1, upper=0.3, p_adjusted=rows.p_value)
    found, rest = differences(rows, Key("auc"), 0.95)
    assert "higher for the A model than for the C model" in found
    assert rest == "No other difference in AUC was shown"
