from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import radstats as rs
from radstats.report.size import Size
from radstats.tables.document import Bullets

TRACKS, NO_GAIN = "Is the model measuring more than size?", "What do the features add to size?"
NOT_COMPARED, NOT_EXTERNAL = "No model is compared with size", "No model is tested on an external"
FEW, COLLINEAR = "Is the sample large enough?", "Some terms are collinear"


def lesions(n=300, seed=0):
    """Simulated. Risk follows diameter and f_signal; f_bulk is the diameter in disguise."""
    rng = np.random.default_rng(seed)
    size, signal, noise = rng.normal(size=(3, n))
    return pd.DataFrame(
        {
            "y": rng.random(n) < 1 / (1 + np.exp(-size - 2.5 * signal)),
            "diameter": 10 * np.exp(size / 3),
            "f_bulk": -size + rng.normal(0, 0.1, n),
            "f_signal": signal,
            "f_twin": signal + rng.normal(0, 0.1, n),
            "f_noise": noise,
            "centre": rng.choice(list("ABC"), n),
        }
    )


DEV, NEW = lesions(), lesions(seed=1)


def model(*names):
    return rs.Logistic(f"y ~ cols({', '.join(map(repr, names))})")


def asked(*results, **options):
    report = rs.Report(**options).add(*results, only=[])
    lines = []
    for heading, block in pairwise(report._document("notes").blocks):
        if isinstance(block, Bullets) and heading.level == 3:
            lines.append(" ".join([*block.items, heading.text]))
    return "\n".join(lines)


def test_a_feature_that_tracks_size_is_named_with_the_size_column():
    text = asked(model("f_bulk", "f_signal").fit(DEV))
    assert "'f_bulk' tracks size" in text
    assert "with 'diameter'" in text
    assert "f_signal" not in text
    assert TRACKS not in asked(model("f_signal", "f_noise", "diameter").fit(DEV))


def test_features_of_several_fits_that_track_size_are_listed_with_their_models():
    data = DEV.assign(f_mass=DEV.diameter**3)
    text = asked(model("f_bulk").fit(data), model("f_bulk", "f_mass").fit(data))
    assert "Model 1: 'f_bulk' tracks size" in text
    assert "Model 2: 'f_bulk', 'f_mass' track size" in text
    assert text.count(TRACKS) == 1


def test_size_under_another_name_needs_the_option():
    fit = model("f_bulk").fit(DEV.rename(columns={"diameter": "extent"}))
    assert "size" not in asked(fit)
    assert "with 'extent'" in asked(fit, size="extent")
    with pytest.raises(rs.OptionError, match="Did you mean 'extent'"):
        asked(fit, size="extnet")


def test_which_names_are_size():
    sizes = ["diameter", "Volume", "tumour_size", "nodule_diameter_mm", "Diameter (mm)"]
    sizes += ["original_shape_MeshVolume", "CT_original_shape_Maximum3DDiameter"]
    others = ["original_shape_SurfaceVolumeRatio", "original_glszm_SizeZoneNonUniformity"]
    others += ["lung_volume", "voxel_size", "shape_surface_to_volume", "volume_rel"]
    others += ["original_shape_MeshVolume_rel", "diagnostics_Mask-original_VolumeNum"]
    assert [name for name in sizes + others if Size().is_size(name)] == sizes


@pytest.mark.parametrize("size_first", [True, False])
@pytest.mark.parametrize("frozen", [True, False])
def test_gain_over_size(size_first, frozen):
    def compared(*names):
        rivals = {"Model": model(*names), "Baseline": rs.Logistic("y ~ log(diameter)")}
        rivals = dict(sorted(rivals.items(), reverse=not size_first))
        if frozen:
            return rs.compare({name: each.fit(DEV) for name, each in rivals.items()}, NEW)
        return rs.compare(rivals, DEV, n_resamples=10, n_jobs=1)

    text = asked(compared("f_bulk", "f_noise"))
    assert "No gain over size alone ('diameter') is shown for Model" in text
    assert "cannot be told apart" not in text
    text = asked(compared("f_bulk", "f_signal"))
    assert NO_GAIN not in text
    assert NOT_COMPARED not in text
    assert (NOT_EXTERNAL in text) is not frozen


def test_a_missing_comparison_with_size():
    fit = model("f_signal").fit(DEV)
    assert f"{NOT_COMPARED} alone ('diameter')" in asked(fit)
    assert NOT_COMPARED in asked(rs.compare({"Model": fit, "Other": "f_noise"}, NEW))
    assert NOT_COMPARED not in asked(fit, rs.compare({"Model": fit, "Size": "diameter"}, NEW))
    assert NOT_COMPARED not in asked(fit, rs.delong(NEW.y, fit.predict(NEW), NEW.diameter))
    assert NOT_COMPARED not in asked(rs.Logistic("y ~ centre").fit(DEV))


def test_poor_calibration_within_a_comparison():
    rivals = {"Model": model("f_bulk", "f_signal").fit(DEV), "Size": "diameter"}
    assert "Model: Calibration" not in asked(rs.compare(rivals, NEW))
    shifted = NEW.assign(f_signal=NEW.f_signal + 1)
    assert "Model: Calibration intercept" in asked(rs.compare(rivals, shifted))


def test_an_external_cohort():
    fit = model("f_signal").fit(DEV)
    assert NOT_EXTERNAL in asked(fit, rs.screen("y ~ cols('f_*')", DEV))
    assert NOT_EXTERNAL in asked(rs.evaluate(fit, DEV, apparent=True))
    assert NOT_EXTERNAL not in asked(fit, rs.evaluate(fit, NEW))
    assert "patients were not checked" in asked(fit, rs.auc(DEV.y, fit.predict(DEV)))
    assert "not checked" not in asked(fit)
    assert NOT_EXTERNAL not in asked(fit, rs.validate(model("f_signal"), DEV, leave_out="centre"))
    assert asked(rs.table_one("y ~ diameter", DEV)) == ""


@pytest.mark.parametrize("validated", [True, False])
@pytest.mark.parametrize("learner", [None, "naive_bayes"])
def test_few_events_and_collinear_terms(learner, validated):
    def questions(formula, data):
        each = rs.Classifier(formula, learner) if learner else rs.Logistic(formula)
        if validated:
            return asked(rs.validate(each, data, n_resamples=2, n_jobs=1))
        return asked(each.fit(data, n_jobs=1))

    text = questions("y ~ cols('f_*')", DEV.head(70))
    assert text.count(FEW) == 1
    assert "variance inflation above 10: 'f_signal', 'f_twin')" in text
    text = questions("y ~ cols('f_signal', 'f_noise')", DEV)
    assert FEW not in text
    assert COLLINEAR not in text


def test_a_question_raised_many_times_is_asked_once():
    fits = [model("f_signal", "f_noise").fit(DEV.head(n)) for n in (24, 30, 36)]
    text = asked(*fits)
    assert text.count(FEW) == 1
    assert all(f"Model {k}: The model" in text for k in (1, 2, 3))


def test_a_saved_fit_keeps_its_labels_and_raises_what_it_can(tmp_path):
    data = DEV.head(30).copy()
    data.attrs["labels"] = {"f_bulk": ("Bulk", "mL")}
    model("f_bulk", "f_signal").fit(data).save(tmp_path / "fit.json")
    loaded = rs.load(tmp_path / "fit.json")
    assert "Bulk (mL)" in repr(rs.Report(loaded))
    assert FEW in asked(loaded, size="diameter")


def test_a_fit_shown_beside_the_evaluation_of_another_is_asked_about():
    declared = model("f_signal", "f_noise")
    whole, half = declared.fit(DEV), declared.fit(DEV[:150])
    held = rs.evaluate(half, NEW)
    text = asked(whole, held)
    assert "Which model does the study put forward?" in text
    assert "shown (2 predictors, fitted to 300 patients)" in text
    assert "fitted to 150 patients" in text
    for clear in [(declared.fit(DEV[:150]), held), (whole, half, held), (held,)]:
        assert "two different fits" not in asked(*clear)


def test_calibration_in_the_training_rows_is_asked_about():
    fit = model("f_signal").fit(DEV)
    apparent = rs.calibration(DEV.y, fit.predict(DEV))
    assert any("rs.validate" in note for note in apparent.notes)
    assert "these very rows" in asked(apparent)
    recalibrated = fit.recalibrate(NEW)
    for other in (fit, recalibrated):
        assert "these very rows" not in asked(rs.calibration(NEW.y, other.predict(NEW)))
