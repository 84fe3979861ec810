import numpy as np
import pandas as pd
import pytest

import radstats.datasets
from scripts.build_lidc import group_outlines, nodule_table
from scripts.lidc_geometry import Contour, area, axes, measure, section_features

ANGLES = np.linspace(0, 2 * np.pi, 360, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
RECTANGLE = np.array([[0.0, 0], [4, 0], [4, 3], [0, 3]])


def assert_features(found, expected, rel):
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=rel)


@pytest.mark.parametrize("corners", [RECTANGLE, RECTANGLE[::-1] + 300])
def test_a_box_is_exact_in_either_winding_and_any_position(corners):
    found = measure([Contour(corners, z) for z in (-94, -100, -96, -98, -92, -90)], 2.0)
    expected = {
        "volume": 4 * 3 * 12,
        "diameter": (5 + 4.8) / 2,
        "shape_surface_area": 2 * (12 + 48 + 36),
        "shape_max_diameter": 13,
        "shape_height": 12,
        "shape_major_axis": 4 * 12 / 12**0.5,
        "shape_elongation": 4 / 12,
        "shape_flatness": 3 / 12,
        "shape_solidity": 1,
        "shape_extent": 1,
        "shape_axial_perimeter": 14,
        "shape_axial_eccentricity": 7**0.5 / 4,
    }
    assert_features(found, expected, rel=1e-8)


def test_a_finely_sliced_sphere():
    heights = np.arange(-9.9, 10, 0.2)
    found = measure([Contour(CIRCLE[::4] * (100 - z**2) ** 0.5, z) for z in heights], 0.2)
    expected = {
        "volume": 4000 * np.pi / 3,
        "diameter": 20,
        "shape_surface_area": 400 * np.pi,
        "shape_sphericity": 1,
        "shape_flatness": 1,
        "shape_extent": np.pi / 6,
        "shape_axial_circularity": 1,
        "shape_axial_radial_ratio": 1,
    }
    assert_features(found, expected, rel=0.005)


def test_a_hole_is_taken_from_the_volume_of_a_single_slice():
    contours = [Contour(RECTANGLE, 7), Contour(RECTANGLE / 2 + 1, 7, hole=True)]
    assert measure(contours, 2.5)["volume"] == pytest.approx((12 - 3) * 2.5, rel=1e-12)


def test_a_tilted_ellipse_has_its_own_axes():
    tilted = CIRCLE * [5, 3] @ [[0.8, 0.6], [-0.6, 0.8]]
    assert axes(tilted) == pytest.approx((10, 6), rel=1e-9)


def test_a_concave_polygon():
    ell = np.array([[2.0, 1], [1, 1], [1, 2], [0, 2], [0, 0], [2, 0]])
    expected = {"area": 3, "solidity": 3 / 3.5, "convexity": (6 + 2**0.5) / 8}
    assert_features(section_features(ell), expected, rel=1e-12)
    assert area(ell[:2]) == 0


@pytest.mark.parametrize(("waves", "feature"), [(4, "lobes"), (12, "roughness")])
def test_ripples_of_known_height(waves, feature):
    found = section_features(CIRCLE * (1 + 0.02 * np.cos(waves * ANGLES))[:, None])
    assert_features(found, {feature: 0.02, "radial_cv": 0.02 / 2**0.5}, rel=0.02)


def test_outlines_group_by_overlap_and_never_exceed_four_readers():
    centres = np.outer([0, 50, 0.1, 0.2, 0.3, 2, 52], [1, 0, 0])
    assert group_outlines(centres, np.full(7, 3.0)).tolist() == [0, 1, 0, 0, 0, 2, 1]


def test_the_packaged_nodule_table_follows_from_the_packaged_outlines():
    rebuilt = nodule_table(radstats.datasets.lidc_readers())
    # Both files keep five significant figures.
    pd.testing.assert_frame_equal(rebuilt, radstats.datasets.lidc(), rtol=2e-4, check_dtype=False)
