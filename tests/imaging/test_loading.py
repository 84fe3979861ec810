import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.imaging.phantoms import (
    ORIGIN,
    QUICK,
    ball,
    pair,
    reason,
    run,
    scan,
    sitk,
    values,
    volume,
)


def test_formats_pixel_types_and_storage_orders_give_the_same_features(tmp_path):
    rows = [
        pair(tmp_path),
        pair(tmp_path, name="b", suffix=".mha"),
        pair(tmp_path, scan().astype(float), ball().astype(np.float32), name="c"),
        pair(tmp_path, mask=sitk.DICOMOrient(volume(ball()), "SAR"), name="d"),
        pair(tmp_path, sitk.DICOMOrient(volume(scan()), "RAS"), name="e"),
        pair(tmp_path, name="f", suffix=".nii.gz"),
    ]
    found = values(run(*rows, settings="lung_ct"))
    # NIfTI headers hold the spacing in single precision.
    assert_allclose(found, found[[0] * len(rows)], rtol=1e-4, equal_nan=False)


@pytest.mark.parametrize("settings", [QUICK, "lung_ct"])
def test_a_mask_moved_20_mm_is_refused_with_both_geometries(tmp_path, settings):
    moved = volume(ball(), origin=(10.0, *ORIGIN[1:]))
    message = reason(pair(tmp_path, mask=moved), settings=settings)
    assert "origin (-10, 5, 30)" in message
    assert "origin (10, 5, 30)" in message
    assert "resample_mask=True" in message


def test_resampling_a_mask_is_explicit_and_goes_by_position(tmp_path):
    row = pair(tmp_path, mask=volume(ball())[3:, 2:, 1:])
    assert "not on the image's grid" in reason(row)
    for options in ({"resample_mask": True}, {"settings": {"setting": {"correctMask": True}}}):
        mean = run(row, **options)["original_firstorder_Mean"].item()
        assert mean == pytest.approx(scan()[ball() == 1].mean(), rel=1e-12)


def test_resampling_never_clips_the_region(tmp_path):
    row = pair(tmp_path, mask=volume(ball(), origin=(-2.0, *ORIGIN[1:])))
    assert "outside the image" in reason(row, resample_mask=True)


def test_a_mask_valued_255_works(tmp_path):
    found = values(run(pair(tmp_path), pair(tmp_path, mask=ball() * 255, name="b")))
    assert_array_equal(found[0], found[1])


def test_two_labels_need_a_choice(tmp_path):
    labels = ball() + ball(3)
    row = pair(tmp_path, mask=labels)
    assert "several regions: 1, 2" in reason(row)
    assert "several regions" in reason(row, settings="lung_ct")
    assert "several regions" in reason({**row, "label": 1})  # That column is often the outcome.
    assert "No regions of the mask match '3'" in reason(row, roi=3)
    means = [scan()[labels == label].mean() for label in (1, 2)]
    table = run({**row, "roi": 1}, row, roi=2)
    assert_allclose(table["original_firstorder_Mean"], means, rtol=1e-12)
    table = run(row, settings={**QUICK, "setting": {"label": 2}})
    assert_allclose(table["original_firstorder_Mean"], means[1], rtol=1e-12)


def test_a_layer_of_a_layered_mask_needs_a_choice(tmp_path):
    row = pair(tmp_path, mask=sitk.Compose(volume(ball()), volume(ball(3))))
    assert "several channels" in reason(row)
    table = run(row, settings={**QUICK, "setting": {"label_channel": 1}})
    assert_allclose(table["original_firstorder_Mean"], scan()[ball(3) == 1].mean(), rtol=1e-12)


@pytest.mark.parametrize("settings", [QUICK, "lung_ct", "largest_slice"])
@pytest.mark.parametrize("levels", [(0.1, 0.4, 0.9), (-0.4, 0.1, 0.9)])
def test_a_region_narrower_than_a_bin_is_refused(tmp_path, settings, levels):
    image = np.where(ball(), np.random.default_rng(0).choice(levels, ball().shape), -1000)
    assert "one grey level leaves no texture" in reason(pair(tmp_path, image), settings=settings)


@pytest.mark.parametrize("setting", [{"binWidth": 0.1}, {"binCount": 8}, {"normalize": True}])
def test_narrow_values_work_with_suitable_bins(tmp_path, setting):
    settings = {**QUICK, "setting": {"normalizeScale": 100, **setting}}
    table = run(pair(tmp_path, scan() / 500), settings=settings)
    assert table["original_glcm_Contrast"].item() > 1


@pytest.mark.parametrize(
    ("image", "mask", "roi"),
    [(ball(), ball(), None), (ball() * 255, scan(), None), (ball() + ball(3),) * 2 + (2,)],
    ids=["same", "swapped", "labels"],
)
def test_a_mask_passed_as_the_image_is_refused(tmp_path, image, mask, roi):
    assert "mask passed as the image" in reason(pair(tmp_path, image, mask), roi=roi)


@pytest.mark.parametrize(
    ("mask", "words"),
    [(ball() * 0, "is empty"), (ball() * 0.7, "fractions"), (ball(0.7), "covers 1 of")],
)
def test_unusable_masks_are_refused(tmp_path, mask, words):
    assert words in reason(pair(tmp_path, mask=mask))


@pytest.mark.parametrize("suffix", [".nrrd", ".nii.gz"])
def test_missing_voxels_are_refused_where_they_reach_the_region(tmp_path, suffix):
    image = scan().astype(float)
    image[0, 0, 0] = np.nan
    row = pair(tmp_path, image, suffix=suffix)
    assert_allclose(run(row)["original_firstorder_Mean"], image[ball() == 1].mean(), rtol=1e-12)
    assert "missing or infinite" in reason(row, settings="lung_ct")
    image[6, 9, 11] = np.nan
    assert "missing or infinite" in reason(pair(tmp_path, image, suffix=suffix))


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".nrrd", ".mha"])
def test_a_file_cut_short_is_refused(tmp_path, suffix):
    row = pair(tmp_path, suffix=suffix)
    whole = {**row, "image": shutil.copy(row["image"], tmp_path / f"whole{suffix}")}
    row["image"].write_bytes(row["image"].read_bytes()[:-20])
    with pytest.warns(UserWarning, match="1 of 2 cases failed"):
        assert "cut short" in run(row, whole)["diagnostics_error"][0]
