import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer

import radstats as rs
from radstats.models.held_out import Replay
from radstats.numerics.resampling import Split
from tests.batched import scanners
from tests.simulated import study

MODEL = rs.Logistic("y ~ rcs(x0, 3) + cols('x*')", steps=[rs.Impute()])


def with_gaps(data, share=0.2, seed=0):
    features = data.filter(like="x")
    gaps = np.random.default_rng([seed, 3]).random(features.shape) < share
    return data.assign(**features.mask(gaps))


def filled(formula, data, **options):
    step = rs.Impute(**options)
    procedure = rs.Logistic(formula, steps=[step]).resolve(data)
    sample = procedure.layout.prepare(data).sample.view(procedure.layout.block, procedure.terms)
    learnt = step.learn(sample.without_outcome(), seed=1, n_jobs=1)
    return learnt, learnt.apply(sample)


@pytest.mark.parametrize(("method", "size"), [("median", 3), ("mean", 4)])
def test_hand_case(method, size):
    data = pd.DataFrame(
        {
            "y": [0, 1, 0, 1, 1],
            "size": [9, 2, None, 4, 1],
            "smoker": [1, 0, None, 0, 1],
            "sex": [2, 2, None, 1, 2],
            "lobe": ["upper", "lower", None, "upper", "middle"],
            "grade": [30, 10, None, 30, 20],
        }
    )
    formula = "y ~ log(size) + smoker + lobe + C(grade) + cols('sex')"
    learnt, sample = filled(formula, data, method=method)
    gap = {name: values[2] for name, values in sample.named.items()}
    assert gap == {"size": size, "smoker": 0, "lobe": 2, "grade": 30}
    assert sample.block[:, 0].tolist() == [2, 2, 2, 1, 2]
    assert learnt.labels["lobe"] == "upper"


@pytest.mark.parametrize("method", ["median", "mean"])
def test_agrees_with_scikit_learn(method):
    data = with_gaps(study())
    expected = SimpleImputer(strategy=method).fit_transform(data.filter(like="x"))
    assert_allclose(filled("y ~ cols('x*')", data, method=method)[1].block, expected, atol=1e-12)


def test_changing_held_out_rows_changes_no_other_prediction():
    data = with_gaps(study(p=4, signal=1))
    data.loc[0, ["x0", "x1"]] = np.nan
    changed = data.copy()
    changed.iloc[1:40, :4] += 9
    changed.loc[1:39, "y"] = 1 - changed.loc[1:39, "y"]
    procedure, split = MODEL.resolve(data), Split(np.arange(40, 120), np.arange(40))
    first, second = (
        Replay(procedure, procedure.layout.prepare(rows).sample, 1, everywhere=True)
        .over([split])
        .done[0]
        .prediction.score
        for rows in (data, changed)
    )
    assert_array_equal(first[np.r_[0, 40:120]], second[np.r_[0, 40:120]])
    assert (first[1:40] != second[1:40]).any()


def test_values_missing_only_at_prediction_are_filled():
    data = study(p=3, signal=1).assign(lobe=["upper", "upper", "lower"] * 40)
    fit = rs.Logistic("y ~ lobe + x0 + cols('x*')", steps=[rs.Impute()]).fit(data)
    gaps = data[:3].assign(x0=np.nan, x1=None, lobe=None)
    fills = data[:3].assign(x0=data.x0.median(), x1=data.x1.median(), lobe="upper")
    assert_allclose(fit.predict(gaps), fit.predict(fills))


def test_the_outcome_is_never_imputed():
    data = with_gaps(study(p=3))
    data["y"] = data.y.mask(data.index < 5)
    fit = MODEL.fit(data)
    assert fit.rows_used.tolist() == [False] * 5 + [True] * 115
    assert "5 of 120 rows were dropped for missing values (y: 5)." in fit.notes


@pytest.mark.parametrize("term", ["log(rare)", "rare:x0", "cols('rare')"])
def test_column_unobserved_in_a_resample_is_left_out_and_counted(term):
    data = study(p=2, signal=1.5).assign(rare=[3.0, 5.0, *[np.nan] * 118])
    model = rs.Logistic(f"y ~ x0 + x1 + {term}", steps=[rs.Impute()])
    result = rs.validate(model, data, method="632+", n_resamples=25, drop_each=True, n_jobs=1)
    notes = " ".join(result.notes)
    assert "a predictor had no observed value and was left out" in notes
    assert "failed" not in notes


def test_empty_column_is_refused():
    with pytest.raises(rs.DataError, match="no value at all in 'x2'"):
        MODEL.fit(study(p=3).assign(x2=np.nan))


def test_report_shows_how_much_was_missing(tmp_path):
    data = study(p=3)
    data.loc[:29, "x0"] = np.nan
    data.loc[20:31, "x2"] = np.nan
    fit = MODEL.fit(data)
    assert fit.get("missing_share", term="x0").estimate == 0.25
    assert any("multiple imputation" in concern for concern in fit.concerns())
    rs.Report(fit).save(tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    for expected in ("| x0 | 30 | 25.0% |", "| x2 | 12 | 10.0% |", "32 of 120", "as observed"):
        assert expected in text


def test_combat_before_impute_fills_on_the_common_scale():
    data = with_gaps(scanners())
    fit = rs.Logistic("y ~ cols('x*')", steps=[rs.ComBat("scanner"), rs.Impute()]).fit(data)
    outside = rs.combat(data, "scanner", features="cols('x*')")
    expected = rs.Logistic("y ~ cols('x*')", steps=[rs.Impute()]).fit(outside).predict(outside)
    assert_allclose(fit.predict(data), expected)


def test_noise_with_gaps_keeps_its_error_rate():
    model = rs.Logistic("y ~ cols('x*')", steps=[rs.Impute()])
    fits = [model.fit(with_gaps(study(200, 5, seed=s), 0.4, s)).tidy() for s in range(60)]
    p_values = pd.concat(fits).query("statistic == 'odds_ratio'")["p_value"]
    assert 0.02 < (p_values < 0.05).mean() < 0.09
