"""``validate``, ``evaluate`` and ``compare`` offer the same statistics, for both outcomes."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import accuracy_score, precision_score

import radstats as rs
from radstats.outcomes.kinds import kind_of
from radstats.resampling.plans import fold_plan
from radstats.stats.splines import place_knots, spline_basis
from tests.simulated import study

QUICK = {"n_resamples": 10, "n_jobs": 1}


def followed(n=200, p=2, *, signal=0.7, seed=0):
    frame, rng = study(n, p, signal=signal, seed=seed), np.random.default_rng([seed, 1])
    event, lost = rng.exponential(np.exp(-signal * (frame.x0 + frame.x1))), rng.exponential(3, n)
    return frame.assign(time=np.minimum(event, lost), status=(event < lost).astype(int))


def kaplan_meier_weights(frame, horizon):
    """Each row's weight as a case and as a control; the times have no ties."""
    ordered = frame.sort_values("time")
    staying = (1 - (1 - ordered.status) / np.arange(len(frame), 0, -1)).cumprod()
    cases = (frame.time <= horizon) * frame.status / staying.clip(lower=1e-9)[frame.index]
    return cases, (frame.time > horizon) / staying[ordered.time <= horizon].iloc[-1]


@pytest.mark.parametrize(
    ("model", "outcome", "options"),
    [(rs.Logistic, "y", {}), (rs.Cox, "Surv(time, status)", {"times": 0.7})],
)
def test_every_verb_gives_every_metric_and_curve(model, outcome, options):
    old, new = followed(), followed(seed=1)
    models = {x: model(f"{outcome} ~ {x}", cutoffs=0.4) for x in ("x0", "x1")}
    fits = {name: each.fit(old) for name, each in models.items()}
    options = options | {"thresholds": 0.3}
    results = [
        rs.validate(models["x0"], old, **options, **QUICK),
        rs.evaluate(fits["x0"], new, **options),
        rs.compare(fits, new, **options),
        rs.compare(models, old, **options, **QUICK),
    ]
    metrics = kind_of(fits["x0"]._layout.response).metrics()
    for result in results:
        tidy = result.tidy()
        assert set(tidy.dropna(subset="estimate").statistic) >= {each.name for each in metrics}
        assert set(tidy.dropna(subset="lower").statistic) >= {m.name for m in metrics if m.interval}
        assert set(tidy.threshold.dropna()) == {0.3}
        assert set(result.plots()) >= {"roc", "calibration", "decision_curve"}
    for result in results[2:]:
        differences = {name for name in result.tidy().statistic if name.endswith("_difference")}
        assert differences == {f"{each.name}_difference" for each in metrics if each.compared}
    # The resampled verbs take a metric's value, and the others a method with its interval.
    apparent = rs.evaluate(fits["x0"], old, apparent=True, **options)
    for metric in metrics:
        expected = apparent[metric.name].estimate
        assert results[0][metric.name].apparent == pytest.approx(expected, abs=1e-7)


@pytest.mark.checks("validate", "CV predictive values, net benefit", "live: scikit-learn")
def test_cross_validated_rates_match_a_plain_loop():
    frame = study(200, 2, signal=0.7)
    result = rs.validate(rs.Logistic("y ~ x0 + x1", cutoffs=0.4), frame, thresholds=0.4, **QUICK)
    x, y = sm.add_constant(frame[["x0", "x1"]].to_numpy()), frame.y.to_numpy()
    final = x @ sm.Logit(y, x).fit(disp=False).params
    risk, rescaled, ranked, cutoffs = np.zeros(200), np.zeros(200), np.zeros(200), []
    for split in fold_plan(result.fit._training.sample, 10, 10, result.seed).splits:
        train, test = split.train, split.test
        own = x @ sm.Logit(y[train], x[train]).fit(disp=False).params
        risk[test] = expit(own[test])
        scaled = (own[test] - own[train].mean()) / own[train].std()
        rescaled[test] = expit(final[train].mean() + final[train].std() * scaled)
        mapped = np.interp(own, np.sort(own[train]), np.sort(final[train]))
        ranked[test] = mapped[test]
        order = np.argsort(own)
        cutoffs.append(np.interp(0.4, expit(own[order]), expit(mapped[order])))
    called = risk >= 0.4
    share = called - (expit(ranked)[:, None] >= cutoffs).mean(axis=1) + (expit(ranked) >= 0.4)
    twice = np.tile(y, 2), np.repeat([1, 0], 200)
    weights = {"sample_weight": np.append(share, 1 - share)}
    expected = {
        "ppv": precision_score(*twice, **weights),
        "npv": precision_score(*twice, pos_label=0, **weights),
        "accuracy": accuracy_score(*twice, **weights),
        "positive_likelihood_ratio": share[y == 1].mean() / share[y == 0].mean(),
        "negative_likelihood_ratio": (1 - share[y == 1].mean()) / (1 - share[y == 0].mean()),
        "net_benefit": np.mean(called * (y - (1 - y) * 0.4 / 0.6)),
        "observed_expected_ratio": y.sum() / rescaled.sum(),
        "ici": rs.calibration(y, rescaled)["ici"].estimate,
    }
    assert {name: result[name].estimate for name in expected} == pytest.approx(expected, abs=1e-6)
    lines = {line.get_label(): line for line in result.plot("decision_curve").axes[0].lines}
    drawn = {name: np.interp(0.4, *lines[name].get_data()) for name in ("Held out", "Treat all")}
    assert drawn["Held out"] == pytest.approx(expected["net_benefit"])
    assert drawn["Treat all"] == pytest.approx(y.mean() - (1 - y.mean()) * 0.4 / 0.6)


@pytest.mark.checks("evaluate", "Cox slope; ICI and accuracy at a horizon", "live: statsmodels")
def test_survival_statistics_match_statsmodels():
    new = followed(150, seed=1)
    fit = rs.Cox("Surv(time, status) ~ x0 + x1", cutoffs=0.0).fit(followed(60))
    result, score = rs.evaluate(fit, new, times=0.7), fit.predict(new)
    cox = sm.PHReg(new.time, score.to_frame(), new.status, ties="efron").fit()
    for slope in (result["cox_slope"], rs.evaluate(fit, new)["cox_slope"]):
        assert slope.estimate == pytest.approx(cox.params[0], abs=1e-6)

    (cases, controls), risk = kaplan_meier_weights(new, 0.7), fit.predict(new, time=0.7).to_numpy()
    design = sm.add_constant(spline_basis(logit(risk), place_knots(logit(risk), 3)))
    weights = cases + controls
    known = (weights > 0).to_numpy()
    curve = sm.GLM(
        (cases > 0)[known], design[known], sm.families.Binomial(), freq_weights=weights[known]
    ).fit()
    errors, called = np.abs(curve.predict(design) - risk), score >= 0
    expected = {
        "ici": errors.mean(),
        "e90": np.quantile(errors, 0.9),
        "emax": errors.max(),
        "accuracy": accuracy_score(cases > 0, called, sample_weight=weights),
        "positive_likelihood_ratio": np.average(called, weights=cases)
        / np.average(called, weights=controls),
    }
    assert {name: result[name].estimate for name in expected} == pytest.approx(expected, abs=1e-6)


def test_a_survival_likelihood_ratio_has_the_textbook_error_without_censoring():
    new = followed(400, seed=1).assign(status=1)
    fit = rs.Cox("Surv(time, status) ~ x0 + x1", cutoffs=0.0).fit(followed())
    ratio = rs.evaluate(fit, new, times=0.7)["positive_likelihood_ratio"]
    (tn, fp), (fn, tp) = pd.crosstab(new.time <= 0.7, fit.predict(new) >= 0).to_numpy()
    of_the_log = np.sqrt(1 / tp - 1 / (tp + fn) + 1 / fp - 1 / (fp + tn))
    assert ratio.se / ratio.estimate == pytest.approx(of_the_log, rel=0.01)


@pytest.mark.parametrize(
    ("model", "outcome", "cutoff", "options"),
    [(rs.Logistic, "y", 0.5, {}), (rs.Cox, "Surv(time, status)", 0.0, {"times": 0.7})],
)
def test_features_chosen_from_noise_validate_to_chance(model, outcome, cutoff, options):
    chosen = model(f"{outcome} ~ cols('x*')", steps=[rs.KeepPredictive(top=6)], cutoffs=cutoff)
    results = [
        rs.validate(chosen, followed(150, 100, signal=0, seed=seed), **options, **QUICK)
        for seed in range(20)
    ]

    def mean(statistic, part="estimate", **keys):
        return np.mean([getattr(result.get(statistic, **keys), part) for result in results])

    for rate in ("ppv", "npv", "accuracy"):
        assert mean(rate, "apparent") > 0.6
        assert mean(rate) == pytest.approx(0.5, abs=0.05)
    assert mean("positive_likelihood_ratio") == pytest.approx(1, abs=0.2)
    assert mean("net_benefit", "apparent", threshold=0.5) > 0.1
    assert mean("net_benefit", threshold=0.5) == pytest.approx(0, abs=0.05)
    assert mean("ici") > 0.1
    if options:
        assert mean("cox_slope", "apparent") == pytest.approx(1)
        assert mean("cox_slope") == pytest.approx(0, abs=0.2)


def test_the_held_out_survival_curve_of_a_true_model_is_the_diagonal():
    model = rs.Cox("Surv(time, status) ~ x0 + x1")
    figure = rs.validate(model, followed(1500), times=0.7, **QUICK).plot("calibration")
    (curve,) = (line for line in figure.axes[0].lines if line.get_label() == "Held out")
    risks = [0.2, 0.5, 0.8]
    assert np.interp(risks, *curve.get_data()) == pytest.approx(risks, abs=0.05)
