"""Tolerances allow for voxels and for smoothing; the expected values are exact geometry."""

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy.spatial.transform import Rotation

pytest.importorskip("radiomics")

from radstats.imaging.surface import surface_features

TURNED = Rotation.from_euler("xyz", [0.4, 0.7, 1.0]).as_matrix()


def measure(inside, reach, spacing=(0.5, 0.5, 0.5), direction=None):
    axes = [np.arange(-reach, reach, step) + 0.23 for step in spacing]
    region = inside(np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1))
    found = surface_features(region, (np.eye(3) if direction is None else direction) * spacing)
    return {name.removeprefix("original_surface_"): value for name, value in found.items()}


def ellipsoid(axes, rotation=None):
    rotation = np.eye(3) if rotation is None else rotation
    return lambda points: ((points @ rotation / axes) ** 2).sum(axis=-1) <= 1


def exact_ellipsoid(a, b, c):
    """Mean and Gaussian curvature, with area weights, on a fine grid of the surface."""
    height, angle = np.meshgrid((np.arange(600) + 0.5) / 300 - 1, np.arange(600) * np.pi / 300)
    ring = np.sqrt(1 - height**2)
    x, y, z = a * ring * np.cos(angle), b * ring * np.sin(angle), c * height
    support = 1 / np.sqrt(x**2 / a**4 + y**2 / b**4 + z**2 / c**4)
    mean = support**3 * (a**2 + b**2 + c**2 - x**2 - y**2 - z**2) / (2 * (a * b * c) ** 2)
    return mean, support**4 / (a * b * c) ** 2, a * b * c / support * 4 * np.pi / height.size


@pytest.mark.parametrize("spacing", [(0.5, 0.5, 0.5), (0.7, 0.7, 1.25)])
@pytest.mark.parametrize("radius", [4, 10, 15])
@pytest.mark.checks("extract", "Curvature and extent of voxel spheres", "Geometry")
def test_spheres(radius, spacing):
    found = measure(ellipsoid([radius] * 3), radius + 1, spacing)
    assert found["AverageMeanCurvature"] == approx(1 / radius, rel=0.02)
    assert found["AveragePositiveMeanCurvature"] == approx(1 / radius, rel=0.02)
    assert found["AverageGaussianCurvature"] == approx(1 / radius**2, rel=0.04)
    assert found["AverageCurvedness"] == approx(1 / radius, rel=0.02)
    assert found["AverageShapeIndex"] == approx(1, abs=0.06)
    assert found["WillmoreEnergy"] == approx(4 * np.pi, rel=0.03)
    for side in ("BrickLength", "BrickWidth", "BrickHeight"):
        assert found[side] == approx(2 * radius, abs=max(spacing))


@pytest.mark.parametrize("rotation", [None, TURNED])
def test_ellipsoids(rotation):
    found = measure(ellipsoid([20, 14, 10], rotation), 21)
    mean, gaussian, area = exact_ellipsoid(20, 14, 10)
    gap = np.sqrt((mean**2 - gaussian).clip(0))
    k1, k2 = mean + gap, mean - gap
    for name, exact in {
        "MeanCurvature": mean,
        "GaussianCurvature": gaussian,
        "Curvedness": np.sqrt((k1**2 + k2**2) / 2),
        "ShapeIndex": 2 / np.pi * np.arctan2(k1 + k2, k1 - k2),
    }.items():
        assert found[f"Average{name}"] == approx(np.average(exact, weights=area), rel=0.03)
    assert found["WillmoreEnergy"] == approx((area * mean**2).sum(), rel=0.03)
    assert found["MaximumMeanCurvature"] == approx(mean.max(), rel=0.1)
    assert found["MinimumMeanCurvature"] == approx(mean.min(), rel=0.2)
    centred = mean - np.average(mean, weights=area)
    skewness = np.average(centred**3, weights=area) / np.average(centred**2, weights=area) ** 1.5
    assert found["SkewnessMeanCurvature"] == approx(skewness, abs=0.15)
    sides = [found[f"Brick{side}"] for side in ("Length", "Width", "Height")]
    assert sides == approx([40, 28, 20], abs=0.75)
    assert found["BrickVolume"] == approx(8 * 20 * 14 * 10, rel=0.04)


def test_extents_follow_the_patient_not_the_array():
    sagittal = np.array([[0, 0, 1], [1, 0, 0], [0, -1, 0]])
    found = measure(ellipsoid([8, 6, 4]), 9, direction=sagittal)
    assert [found[f"Extent{axis}"] for axis in "XYZ"] == approx([8, 16, 12], abs=0.5)


def test_a_dent_is_concave():
    sphere, bite = ellipsoid([14] * 3), ellipsoid([8] * 3)
    found = measure(lambda points: sphere(points) & ~bite(points - [14, 0, 0]), 15)
    # Smoothing that keeps the volume moves a surface out by SD² × (average H − local H).
    hollow = 8 - 2.0**2 * (1 / 14 + 1 / 8)
    assert found["MinimumMeanCurvature"] == approx(-1 / hollow, rel=0.05)
    assert found["MinimumShapeIndex"] == approx(-1, abs=0.05)
    assert found["MinimumGaussianCurvature"] < 0
    assert found["AveragePositiveMeanCurvature"] > found["AverageMeanCurvature"]


@pytest.mark.parametrize("shape", [(2, 2, 1), (2, 2, 2), (9, 9, 1), (30, 1, 1)])
@pytest.mark.parametrize("step", [0.5, 1.0])
def test_tiny_and_flat_regions_survive_smoothing(shape, step):
    found = surface_features(np.ones(shape), np.eye(3) * step)
    assert np.isfinite(list(found.values())).all()
    assert found["original_surface_AverageMeanCurvature"] > 0
