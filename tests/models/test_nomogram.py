import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.decomposition import PCA

import radstats as rs
from radstats.models.display.nomogram import nomogram_of
from radstats.models.training_data.spans import roundest
from tests.portable import cohort

DEV = cohort(300)


def patients_on_marks(nomogram, n=40):
    """Random patients whose values are all marked, and the total of their points."""
    rng, rows, totals = np.random.default_rng(0), [], []
    for _ in range(n):
        row = {name: rng.choice(DEV[name].unique()) for name in ("sex", "lobe", "scanner")}
        scales = [s for s in nomogram.predictors if s.given.items() <= row.items()]
        total = 0.0
        for name in dict.fromkeys(scale.name for scale in scales):
            own = (scale for scale in scales if scale.name == name)
            marks = {v: p for s in own for v, p in zip(s.values, s.points, strict=True)}
            total += marks[row.setdefault(name, list(marks)[rng.integers(len(marks))])]
        rows.append(row)
        totals.append(total)
    return pd.DataFrame(rows), np.array(totals)


def read_off(scale, totals, link):
    """The marks of a risk scale must lie on one line in the link; the totals are read from it."""
    line = np.polyfit(scale.points, link(np.array(scale.values)), 1)
    np.testing.assert_allclose(
        np.polyval(line, scale.points), link(np.array(scale.values)), atol=1e-9
    )
    return np.polyval(line, totals)


@pytest.mark.parametrize(
    ("formula", "steps"),
    [
        ("y ~ log(size) + rcs(bmi, 4) + age + lobe", []),
        ("y ~ size * sex + rcs(bmi, 3) * sex + age + I(age^2) + lobe * scanner", []),
        ("y ~ size * sex + age * lobe + sex:lobe", []),
        ("y ~ sex + cols('f*')", [rs.Impute(), rs.ComBat("scanner"), rs.Standardize()]),
        ("y ~ cols('f0', 'f1')", [rs.ComBat("scanner", covariates="sex", transform="yeo-johnson")]),
        ("y ~ sex", []),
    ],
)
def test_points_reproduce_predict(formula, steps):
    original = rs.Logistic(formula, steps=steps).fit(DEV)
    for fit in (original, original.recalibrate(cohort(seed=1, shift=1))):
        nomogram = nomogram_of(fit, None)
        patients, totals = patients_on_marks(nomogram)
        risks = expit(read_off(nomogram.risks[0], totals, logit))
        np.testing.assert_allclose(risks, fit.predict(patients), atol=1e-9)
        points = np.concatenate([scale.points for scale in nomogram.predictors])
        np.testing.assert_allclose([points.min(), points.max()], [0, 100], atol=0.01)


def test_cox_points_reproduce_the_risk_at_each_time_in_each_stratum():
    fit = rs.Cox("Surv(months, status) ~ rcs(bmi, 3) + f0 + lobe + strata(sex)").fit(DEV)
    nomogram = nomogram_of(fit, [24, 12])
    patients, totals = patients_on_marks(nomogram)
    assert [scale.name for scale in nomogram.risks] == [f"Risk by {t} months" for t in [24, 12] * 2]
    for scale, time in zip(nomogram.risks, [24, 12] * 2, strict=True):
        log_hazard = read_off(scale, totals, lambda risk: np.log(-np.log1p(-risk)))
        expected = fit.predict(patients.assign(**scale.given), time=time)
        np.testing.assert_allclose(-np.expm1(-np.exp(log_hazard)), expected, atol=1e-9)
    assert nomogram_of(fit, 0).risks[0].values == ("below 0.001",)


def test_an_effect_that_turns_gets_a_scale_for_each_side():
    falling, rising = nomogram_of(rs.Logistic("y ~ rcs(bmi, 3)").fit(DEV), None).predictors
    assert (np.diff(falling.points) < 0).all()
    assert (np.diff(rising.points) > 0).all()
    assert falling.values[-1] == rising.values[0] == pytest.approx(26, abs=2)


def test_a_whole_number_is_marked_at_whole_numbers():
    fit = rs.Logistic("y ~ big").fit(DEV.assign(big=(DEV["size"] > 8).astype(int)))
    assert nomogram_of(fit, None).predictors[0].values == (0, 1)


def test_reading_the_drawn_figure_with_a_ruler_gives_the_risk(tmp_path):
    rs.Logistic("y ~ log(size) + f0").fit(DEV).save(tmp_path / "model.json")
    fit = rs.load(tmp_path / "model.json")
    axes = fit.plot("nomogram").axes[0]
    lines = {label.get_text(): {} for label in axes.get_yticklabels()}
    for text in axes.texts:
        x, y = text.get_position()
        list(lines.values())[np.abs(axes.get_yticks() - y).argmin()][float(text.get_text())] = x

    def place(name, values):
        return np.interp(values, *zip(*sorted(lines[name].items()), strict=True))

    inside = [DEV[name].between(min(lines[name]), max(lines[name])) for name in ("size", "f0")]
    patients = DEV[inside[0] & inside[1]]
    assert len(patients) >= 0.96 * len(DEV)
    assert all(points == x for points, x in lines["Points"].items())
    total = place("Total points", place("size", patients["size"]) + place("f0", patients.f0))
    risks, places = zip(*sorted(lines["Risk"].items()), strict=True)
    # Between marks, a reader goes by eye along a straight line.
    np.testing.assert_allclose(np.interp(total, places, risks), fit.predict(patients), atol=0.03)


@pytest.mark.parametrize(
    ("term", "values", "label", "texts"),
    [
        ("x", np.arange(43, 82), "x", "40 45 50 55 60 65 70 75 80 85"),
        ("x", np.linspace(1.2e11, 8.7e11), "x\nin units of 10¹¹", "1 2 3 4 5 6 7 8 9"),
        ("x", np.linspace(-3e-12, 3e-12), "x\nin units of 10⁻¹²", "−3 −2 −1 0 1 2 3"),
        ("log(x)", np.geomspace(2.3, 170), "x", "2 3 5 10 20 30 50 100 200"),
        ("log(x)", np.geomspace(1e3, 1e12), "x", "10³ 10⁴ 10⁵ 10⁶ 10⁷ 10⁸ 10⁹ 10¹⁰ 10¹¹ 10¹²"),
        ("log(x - 42.5)", np.arange(43, 82), "x", "43 45 50 55 60 65 70 75 81"),
    ],
)
def test_marks_are_round_and_even(term, values, label, texts):
    data = pd.DataFrame({"x": values, "y": np.arange(len(values)) % 3 == 0})
    data.loc[len(values) // 2 :, "y"] = ~data.y
    (scale,) = nomogram_of(rs.Logistic(f"y ~ {term}").fit(data), None).predictors
    written, marks = scale.written()
    assert written == label
    assert [mark for mark in marks if mark and ".5" not in mark] == texts.split()


def test_crowded_labels_do_not_overlap():
    data = DEV.assign(ward=[f"ward number {n % 7}" for n in range(len(DEV))])
    figure = rs.Logistic("y ~ log(size) + f0 + ward").fit(data).plot("nomogram")
    figure.set_dpi(100)
    figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-0.5) for text in figure.axes[0].texts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (rs.Logistic("y ~ size * age"), "'size', 'age' act together"),
        (rs.Logistic("y ~ I(size / age)"), "act together"),
        (rs.Logistic("y ~ cols('f*')", steps=[PCA(2)]), "act together"),
        (rs.Logistic("y ~ cols('f*')", steps=[rs.ComBat("scanner", covariates="age")]), "together"),
        (rs.Logistic("y ~ I(size > 8)"), "jumps"),
        (rs.Logistic("y ~ size * sex * lobe * scanner + f0:lobe:sex:scanner"), "unreadable"),
        (rs.Logistic("y ~ 1"), "no predictors"),
        (rs.Cox("Surv(months, status) ~ size"), r"times=\[12, 24\]"),
    ],
)
def test_what_a_nomogram_cannot_show_is_refused(model, reason):
    with pytest.raises(rs.OptionError, match=reason):
        model.fit(DEV).plot("nomogram")


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (-3, 0.1, 0),
        (-0.78, -0.62, -0.7),
        (1001.2, 1003.7, 1002),
        (2e-9, 7e-9, 5e-9),
        (4.25, 4.25, 4.25),
    ],
)
def test_the_roundest_number(low, high, expected):
    assert roundest(low, high, near=low) == expected
