import io

import numpy as np
import pandas as pd
import pytest

import radstats as rs
from tests.simulated import study


def cohort(seed, first_id=0, n=80):
    return study(n, 4, signal=1, seed=seed).assign(patient=np.arange(n) + first_id)


def through_csv(data, **options):
    return pd.read_csv(io.StringIO(data.to_csv(index=False, **options)))


def is_refused(fit, data, **options):
    try:
        rs.evaluate(fit, data, **options)
    except rs.DataError as error:
        return "has learnt from" in str(error)
    return False


@pytest.mark.parametrize("spell", [int, float, str, "{:04d}".format])
def test_one_shared_id_is_refused_however_it_is_spelt(spell):
    fit = rs.Logistic("y ~ .", cluster="patient").fit(cohort(0))
    new = cohort(1, first_id=79)
    new["patient"] = new.patient.map(spell)
    with pytest.raises(rs.DataError, match=r"79.*ids_reused=True"):
        rs.evaluate(fit, new)
    assert is_refused(fit, new, cluster=False)
    assert not is_refused(fit, new[1:])
    assert "declared to be other patients" in " ".join(rs.evaluate(fit, new, ids_reused=True).notes)


@pytest.mark.parametrize(
    ("formula", "digits"),
    [("y ~ x0", "%.15g"), ("y ~ x0 + x1", "%.7g"), ("y ~ cols('x*')", "%.6g")],
)
@pytest.mark.parametrize("cluster", [None, "patient"])
def test_one_training_row_under_a_new_id_is_refused(formula, digits, cluster):
    old, new = cohort(0), cohort(1, first_id=100)
    fit = rs.Logistic(formula, cluster=cluster).fit(old)
    mixed = pd.concat([new[:5], old[[i == 17 for i in old.index]].assign(patient=999), new[5:]])
    with pytest.raises(rs.DataError, match="rows 5 repeat"):
        rs.evaluate(fit, through_csv(mixed, float_format=digits), ids_reused=True)
    assert not is_refused(fit, through_csv(new, float_format=digits))


@pytest.mark.parametrize("decimals", [0, 1, 2, 3])
@pytest.mark.parametrize("formula", ["y ~ x0", "y ~ x0 + x1", "y ~ cols('x*')"])
def test_coarse_values_are_not_mistaken_for_patients(formula, decimals):
    old = cohort(0, n=200).round(decimals)
    fit = rs.Logistic(formula).fit(old)
    new = cohort(1, n=600).round(decimals)
    assert not is_refused(fit, new)
    assert not is_refused(fit, new[new.x0.abs() < 0.4])
    assert is_refused(fit, old[old.x3 > 0])
    assert is_refused(fit, old.set_axis(old.index + 1000))


def test_coarse_rows_are_recognised_in_bulk_and_the_limit_is_stated():
    old = cohort(0, n=200).round(1)
    fit = rs.Logistic("y ~ x0 + x1 + x2").fit(old)
    assert is_refused(fit, old.sample(100, random_state=0).reset_index(drop=True))
    assert "only in bulk" in " ".join(rs.evaluate(fit, cohort(1).round(1)).notes)


def test_columns_outside_the_model_show_one_row_that_coarse_predictors_hide():
    old, second, new = (cohort(seed).round({"x0": 0}) for seed in range(3))
    fit = rs.Logistic("y ~ x0").fit(old).recalibrate(second)
    for seen in (old, second):
        mixed = through_csv(pd.concat([new[:5], seen[17:18], new[5:]]), float_format="%.6g")
        with pytest.raises(rs.DataError, match="rows 5 repeat"):
            rs.evaluate(fit, mixed)
    assert "in bulk" not in " ".join(rs.evaluate(fit, new).notes)


def test_numbers_that_any_two_cohorts_share_are_no_evidence():
    def numbered(seed):
        rng, rows = np.random.default_rng(seed), cohort(seed, n=200)[["y", "x0"]].round()
        return rows.assign(
            line=np.arange(200) / 7, no=rng.permutation(200), mm=rng.choice([0.703125, 0.625], 200)
        )

    assert not is_refused(rs.Logistic("y ~ x0").fit(numbered(0)), numbered(1))


@pytest.mark.parametrize("filler", [np.nan, 0.0, 1.0])
def test_gaps_and_caps_in_a_fine_column_are_no_evidence(filler):
    old, new = (cohort(seed, n=200)[["y", "x0", "x1"]].round({"x0": 1}) for seed in range(2))
    old.loc[::8, "x1"] = new.loc[::8, "x1"] = filler
    assert not is_refused(rs.Logistic("y ~ x0").fit(old), new)


def test_ids_are_checked_even_if_only_the_evaluation_names_them():
    fit = rs.Logistic("y ~ x0").fit(cohort(0))
    assert is_refused(fit, cohort(1, first_id=79), cluster="patient")
    assert not is_refused(fit, cohort(1, first_id=80), cluster="patient")


def test_categories_and_gaps_do_not_hide_the_training_rows():
    old = cohort(0).assign(kind=["a", "b"] * 40)
    old.loc[::3, "x1"] = np.nan
    fit = rs.Logistic("y ~ kind + cols('x*')", steps=[rs.Impute()]).fit(old)
    assert is_refused(fit, through_csv(old[::-3].assign(x1=old.x1)))
    assert is_refused(fit, through_csv(old[::3]))


def test_recalibration_patients_are_refused():
    fit = rs.Logistic("y ~ .", cluster="patient").fit(cohort(0))
    second = cohort(1, first_id=100)
    recalibrated = fit.recalibrate(second)
    assert is_refused(recalibrated, cohort(2, first_id=179))
    assert is_refused(recalibrated, second.assign(patient=second.patient + 500))
    assert is_refused(recalibrated, cohort(0))
    assert not is_refused(recalibrated, cohort(2, first_id=200))


def test_a_loaded_fit_says_how_far_it_could_check(tmp_path):
    fit = rs.Logistic("y ~ .", cluster="patient").fit(cohort(0))
    fit.save(tmp_path / "fit.json")
    loaded, new = rs.load(tmp_path / "fit.json"), cohort(1, first_id=100)
    result = rs.evaluate(loaded, new)
    assert "checked in bulk only" in " ".join(result.notes)
    pd.testing.assert_frame_equal(result.tidy(), rs.evaluate(fit, new).tidy())
    assert is_refused(loaded, cohort(0))


def test_a_tie_in_the_one_predictor_is_no_shared_patient_if_all_else_differs():
    old, new = study(80, 5), study(60, 5, seed=1)
    fit = rs.Logistic("y ~ x0").fit(old)
    new.loc[7, "x0"] = old.loc[3, "x0"]
    assert rs.evaluate(fit, new, thresholds=()).rows_used.all()
    new.loc[7, "x2"] = old.loc[3, "x2"]
    with pytest.raises(rs.DataError, match="rows 7 repeat"):
        rs.evaluate(fit, new)
