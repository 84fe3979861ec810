import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import radstats as rs
from radstats.stats.splits import bootstrap_split, child_seed
from tests.batched import scanners
from tests.simulated import near_copies, study


def singles(p, **options):
    return {f"x{j}": rs.Logistic(f"y ~ x{j}", **options) for j in range(p)}


@pytest.mark.checks("evaluate_candidates", "Corrected accuracy; each AUC", "A plain loop")
def test_each_candidate_is_as_if_fitted_alone_and_the_correction_follows_the_paper():
    train, new, models = study(150, 4, signal=0.5), study(90, 4, signal=0.5, seed=1), singles(4)
    new.loc[3, "x3"] = np.nan
    fit = rs.BestOf(models).fit(train)
    result = rs.evaluate_candidates(fit, new, n_resamples=100, seed=2)
    rows = new.dropna()
    assert result.rows_used.sum() == len(rows) == 89
    y, risks = rows.y.to_numpy(), np.array([m.fit(train).predict(rows) for m in models.values()])
    for name, risk in zip(models, risks, strict=True):
        assert result.get("auc", model=name).estimate == pytest.approx(roc_auc_score(y, risk))
        assert result.get("accuracy", model=name).estimate == pytest.approx(
            np.mean((risk >= 0.5) == y)
        )

    out_of_bag = []
    for k in range(100):
        rng = np.random.default_rng(child_seed(2, "candidates", k))
        split, right = bootstrap_split(np.arange(89), rng), (risks >= 0.5) == y
        out_of_bag.append(right[right[:, split.train].sum(axis=1).argmax(), split.test].mean())
    assert result["accuracy"].estimate == pytest.approx(np.mean(out_of_bag), abs=1e-10)
    assert result["accuracy"].mc_error == pytest.approx(stats.sem(out_of_bag))
    assert "Monte Carlo error" in str(result.table())
    assert result.chosen == fit.winner
    assert "Tsamardinos I" in repr(rs.Report(result))
    assert result.plot().axes


def test_on_noise_the_best_is_lucky_and_the_corrected_value_is_not():
    fit = rs.BestOf(singles(12)).fit(study(80, 12))
    lucky, corrected, covered = [], [], 0
    for seed in range(1, 13):
        result = rs.evaluate_candidates(fit, study(100, 12, seed=seed), n_resamples=100)
        rows = result.tidy().query("statistic == 'auc' and model.notna()")
        lucky.append(rows.estimate.max())
        corrected.append(result["auc"].estimate)
        covered += bool(((rows.lower < 0.5) & (rows.upper > 0.5)).all())
    assert np.mean(lucky) > 0.57
    # One cohort's corrected value has an SD of about 0.05.
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.035)
    assert covered >= 10


def test_intervals_allow_for_all_candidates_and_for_patients():
    fit = rs.BestOf(singles(8, cluster="patient")).fit(near_copies(60, 8))
    new = near_copies(120, 8, copies=4, seed=1).assign(patient=lambda d: d.patient + 100)
    row = rs.evaluate_candidates(fit, new, n_resamples=400).get("auc", model=fit.winner)
    alone = rs.evaluate(fit, new)["auc"]
    # With 400 resamples, a bootstrap SE is good to about 4%.
    assert row.se == pytest.approx(alone.se, rel=0.12)
    sidak = stats.norm.ppf((1 + 0.95 ** (1 / 8)) / 2)
    assert (row.upper - row.lower) / 2 == pytest.approx(sidak * row.se, rel=0.08)


def test_training_patients_and_other_fits_are_refused(tmp_path):
    data = near_copies(40, 3)
    fit = rs.BestOf(singles(3, cluster="patient")).fit(data)
    with pytest.raises(rs.DataError, match="has learnt from patients"):
        rs.evaluate_candidates(fit, data.assign(patient=data.patient + 100))
    renumbered = near_copies(40, 3, seed=1)
    with pytest.raises(rs.DataError, match="ids_reused"):
        rs.evaluate_candidates(fit, renumbered)
    with pytest.raises(rs.FitError, match="more of each"):
        rs.evaluate_candidates(fit, renumbered.assign(y=0), ids_reused=True, n_resamples=100)
    with pytest.raises(rs.OptionError, match="BestOf"):
        rs.evaluate_candidates(rs.Logistic("y ~ x0").fit(data), renumbered)
    fit.save(tmp_path / "fit.json")
    with pytest.raises(rs.OptionError, match="saved fit"):
        rs.evaluate_candidates(rs.load(tmp_path / "fit.json"), renumbered)


def test_survival_candidates_have_harrell_s_c():
    data = study(300, 2)
    data["time"] = np.random.default_rng(1).exponential(np.exp(-data.x0))
    models = {name: rs.Cox(f"Surv(time, y) ~ {name}") for name in ("x1", "x0")}
    new = data[150:]
    result = rs.evaluate_candidates(rs.BestOf(models).fit(data[:150]), new, n_resamples=100)
    expected = rs.concordance(new.time, new.y, new.x0)["c_index"].estimate
    assert result.best == {"c_index": "x0"}
    assert result.get("c_index", model="x0").estimate == pytest.approx(expected)
    assert result["c_index"].lower < expected < result["c_index"].upper


def test_a_new_scanner_is_adapted_and_a_failed_or_empty_candidate_is_shown():
    data = scanners((25, 25, 80), p=60, signal=2)
    steps = [rs.ComBat("scanner"), rs.KeepPredictive(top=2)]
    models = {
        "Harmonised": rs.Logistic("y ~ cols('x*')", steps=steps),
        "Too wide": rs.Logistic("y ~ cols('x*')"),
        "Empty": rs.Logistic("y ~ 1"),
    }
    known, new = data[data.scanner != "C"], data[data.scanner == "C"]
    result = rs.evaluate_candidates(rs.BestOf(models).fit(known), new, n_resamples=100)
    risk = models["Harmonised"].fit(known).adapt(new).predict(new)
    assert result.get("auc", model="Harmonised").estimate == pytest.approx(
        roc_auc_score(new.y, risk)
    )
    empty = result.get("auc", model="Empty")
    assert empty.lower < empty.estimate == 0.5 < empty.upper
    assert np.isnan(result.get("auc", model="Too wide").estimate)
    assert "Too wide could not be fitted" in repr(result)
    assert "without their outcomes" in result.methods()
