import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from radstats.data.feature_names import is_radiomic_feature
from radstats.errors import DataError, OptionError, RadstatsWarning
from radstats.imaging.extraction import extract
from tests.imaging.phantoms import QUICK, ball, pair, reason, run, scan, sitk, values, write

YAML = """\
setting: {binWidth: 10, resampledPixelSpacing: [1, 1, 1], resegmentRange: [-250, 100]}
imageType:
  Original: {}
  LoG: {sigma: [1.0]}
"""


@pytest.fixture
def measured(monkeypatch):
    """The cases that reach pyradiomics. A fourth interrupts the run."""
    from radstats.imaging import case

    calls, measure = [], case.measure

    def counting(*arguments):
        if len(calls) == 3:
            raise KeyboardInterrupt
        calls.append(arguments)
        return measure(*arguments)

    monkeypatch.setattr(case, "measure", counting)
    return calls


@pytest.mark.checks("extract", "Three features of four voxels", "By hand")
def test_a_case_worked_by_hand(tmp_path):
    image, mask = scan(), np.zeros_like(ball())
    image[5, 3:5, 3:5], mask[5, 3:5, 3:5] = [[0, 30], [30, 60]], 1
    # Levels 1, 2 / 2, 3: squared differences average 1 across, 1 down, and 4 and 0 diagonally.
    assert_allclose(values(run(pair(tmp_path, image, mask))), [[30, 450, 1.5]], rtol=1e-12)


@pytest.mark.checks("extract", "Features of a parameter file", "live: pyradiomics-bhklab")
def test_a_parameter_file_gives_what_pyradiomics_gives(tmp_path):
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    file = tmp_path / "params.yaml"
    file.write_text(YAML)
    row = pair(tmp_path, scan().astype(np.float32))
    direct = RadiomicsFeatureExtractor(str(file)).execute(str(row["image"]), str(row["mask"]))
    expected = {k: float(v) for k, v in direct.items() if not k.startswith("diagnostics")}
    table = run(row, settings=file)
    assert list(filter(is_radiomic_feature, table)) == list(expected)
    assert_allclose(values(table)[0], list(expected.values()), rtol=1e-12)
    assert table["diagnostics_warnings"].isna().all()


def test_every_added_column_is_a_float_feature_or_a_diagnostic(tmp_path):
    added = run(pair(tmp_path), settings="lung_ct").iloc[:, 3:]
    features = [name for name in added if not name.startswith("diagnostics_")]
    assert list(filter(is_radiomic_feature, added)) == features
    assert (len(features), sum("_surface_" in name for name in features)) == (133, 26)
    assert set(added[features].dtypes) == {np.dtype(float)}


def test_the_largest_slice_is_axial_however_the_file_is_stored(tmp_path):
    def at_one_mm(voxels, orientation="LPS"):
        return sitk.DICOMOrient(sitk.GetImageFromArray(voxels), orientation)

    mask = np.zeros_like(ball())
    mask[1:11, 5:9, 5:9] = mask[3, 4:10, 4:11] = 1
    rows = [pair(tmp_path, at_one_mm(scan(), o), at_one_mm(mask), name=o) for o in ("LPS", "PIR")]
    rows.append(pair(tmp_path, at_one_mm(scan())[:, :, 3], at_one_mm(mask)[:, :, 3]))
    table = run(*rows, settings="largest_slice")
    assert_allclose(table["original_shape2D_PixelSurface"], 42, rtol=1e-12)
    assert_allclose(table["original_firstorder_Mean"], scan()[3, 4:10, 4:11].mean(), rtol=1e-12)
    assert table["wavelet-HH_glcm_Contrast"].notna().all()


def test_a_filter_that_leaves_one_grey_level_has_no_textures(tmp_path):
    settings = {**QUICK, "imageType": {"Original": {}, "Gradient": {"binWidth": 5000}}}
    row = run(pair(tmp_path), settings=settings).iloc[0]
    assert np.isnan(row["gradient_glcm_Contrast"])
    assert row["gradient_firstorder_Mean"] > 0
    assert "gradient has one grey level" in row["diagnostics_warnings"]


def test_a_filter_that_pyradiomics_skips_is_named(tmp_path):
    settings = {**QUICK, "imageType": {"Original": {}, "LoG": {"sigma": [40.0]}}}
    assert "sigma(40)" in run(pair(tmp_path), settings=settings)["diagnostics_warnings"].item()


def test_bad_cases_keep_their_rows_and_cost_no_other(tmp_path):
    good = pair(tmp_path)
    for name in ("broken.nii.gz", "broken.dcm"):
        (tmp_path / name).write_text("not an image")
    rows = [
        {**good, "image": tmp_path / "absent.nrrd"},
        {**good, "image": tmp_path / "broken.nii.gz"},
        good,
        {**good, "mask": None},
        {**good, "mask": tmp_path / "broken.dcm"},
        {**good, "image": tmp_path},
    ]
    manifest = pd.DataFrame(rows, index=[7, 7, 3, 2, 1, 0])
    with pytest.warns(RadstatsWarning, match="5 of 6 cases failed"):
        table = extract(manifest, settings=QUICK, n_jobs=1)
    pd.testing.assert_frame_equal(table[list(manifest)], manifest)
    assert_array_equal(values(table)[2], values(run(good))[0])
    assert np.isnan(np.delete(values(table), 2, axis=0)).all()
    expected = ["does not exist", "Could not read", "no image or no mask", "RTSTRUCT", "0 DICOM"]
    for words, message in zip(expected, table["diagnostics_error"].dropna(), strict=True):
        assert words in message


def test_a_run_resumes_and_notices_changes(tmp_path, measured):
    rows = [pair(tmp_path, scan(i), name=f"p{i}", suffix=".mhd") for i in range(5)]
    cache = tmp_path / "cache"

    def computed(**options):
        measured.clear()
        return run(*rows[: options.pop("n", 5)], cache=cache, **options), len(measured)

    with pytest.raises(KeyboardInterrupt):
        computed()
    first, count = computed()
    assert count == 2
    again, count = computed()
    assert count == 0
    pd.testing.assert_frame_equal(first, again, check_exact=True)

    # The header is untouched, and its data file keeps its size.
    (tmp_path / "p1.raw").write_bytes(scan(9).tobytes())
    write(rows[2]["mask"], ball(4))
    changed, count = computed()
    assert count == 2
    assert (values(changed) != values(first)).any(axis=1).tolist() == [0, 1, 1, 0, 0]
    assert computed(n=2, settings={**QUICK, "setting": {"binWidth": 5}})[1] == 2
    assert computed(n=2, noise=5)[1] == 2

    for file in cache.glob("*.json"):
        file.write_text('{"cut')
    assert computed(n=2)[1] == 2


def test_neither_workers_nor_row_order_change_a_number(tmp_path):
    rows = [pair(tmp_path, scan(i), name=f"p{i}") for i in range(3)]
    options = {"noise": 20, "jitter": 1}
    serial = values(run(*rows, **options))
    assert_array_equal(values(run(*rows[::-1], n_jobs=2, **options))[::-1], serial)
    assert (values(run(*rows, seed=2, **options)) != serial).all()


def test_noise_adds_its_variance_and_leaves_the_shape(tmp_path):
    row = pair(tmp_path, scan(sd=10), ball(8))
    settings = {"featureClass": {"firstorder": ["Variance"], "shape": ["VoxelVolume"]}}
    gain = values(run(row, noise=50, settings=settings)) - values(run(row, settings=settings))
    # 10% is three standard errors of a variance from 1,900 voxels.
    assert_allclose(gain, [[0, 2500]], rtol=0.1)


def test_more_jitter_means_less_overlap(tmp_path):
    rows = [pair(tmp_path, scan(i), name=f"p{i}") for i in range(6)]
    slight, strong = (run(*rows, jitter=mm)["diagnostics_dice"].mean() for mm in (0.5, 1.5))
    assert 0.6 < strong < slight - 0.05 < 0.95
    assert "every feature would look reliable" in reason(rows[0], jitter=0.01)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"settings": "lungct"}, "Did you mean 'lung_ct'"),
        ({"settings": {"setting": {"binwidth": 5}}}, "binwidth"),
        ({"settings": {"featureClass": {"glcm": ["Contrst"]}}}, "Contrst"),
        ({"noise": -1}, "noise=-1"),
        ({"jitter": np.nan}, "jitter=nan"),
    ],
)
def test_bad_options_are_refused_before_any_case(tmp_path, options, words):
    with pytest.raises(OptionError, match=words):
        run(pair(tmp_path), **options)


def test_bad_manifests_and_caches_are_refused(tmp_path):
    row = pair(tmp_path)
    with pytest.raises(DataError, match="one column named 'mask'"):
        run({"image": row["image"]})
    with pytest.raises(DataError, match="already holds extracted columns"):
        extract(run(row))
    with pytest.raises(DataError, match="Could not write"):
        run(row, cache=row["image"])


def test_without_the_extra_the_call_says_what_to_install():
    script = (
        "import sys\n"
        "sys.modules.update(dict.fromkeys(['radiomics', 'SimpleITK', 'pydicom', 'highdicom']))\n"
        "import radstats.imaging.summary, radstats.imaging.extraction as e\n"
        "e.extract('manifest.csv')"
    )
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "MissingExtraError" in error
    assert 'pip install ".[imaging]"' in error
