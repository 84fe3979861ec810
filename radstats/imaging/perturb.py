"""Noised images and perturbed masks, which stand in for a second scan or a second reader."""

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

from radstats.errors import DataError
from radstats.imaging.geometry import bounding_slices, on_grid_of

_SMOOTHNESS_MM = 3.0


def add_noise(image: sitk.Image, sd: float, rng: np.random.Generator) -> sitk.Image:
    """Add independent Gaussian noise to every voxel."""
    voxels = sitk.GetArrayViewFromImage(image)
    return on_grid_of(image, voxels + sd * rng.standard_normal(voxels.shape, dtype=np.float32))


def jitter_mask(mask: sitk.Image, sd_mm: float, rng: np.random.Generator) -> sitk.Image:
    """Warp a mask by a smooth random field whose displacements have this SD along each axis."""
    region = sitk.GetArrayViewFromImage(mask)
    spacing = np.array(mask.GetSpacing()[::-1])
    box = bounding_slices(region, np.ceil(4 * (sd_mm + _SMOOTHNESS_MM) / spacing))
    before = region[box]
    sources = np.indices(before.shape, dtype=float)
    for axis, step in enumerate(spacing):
        white = rng.standard_normal(before.shape)
        field = ndimage.gaussian_filter(white, _SMOOTHNESS_MM / spacing, mode="wrap")
        sources[axis] += field / np.sqrt(np.mean(field**2)) * sd_mm / step
    after = ndimage.map_coordinates(before, sources, order=0, mode="nearest")
    if not after.any():
        raise DataError(f"jitter={sd_mm:g} mm erased the region. Use a smaller value.")
    if np.array_equal(before, after):
        raise DataError(
            f"jitter={sd_mm:g} mm moved no voxel, so every feature would look reliable. "
            "Use a value near the voxel size."
        )
    moved = np.zeros_like(region)
    moved[box] = after
    return on_grid_of(mask, moved)


def dice(first: sitk.Image, second: sitk.Image) -> float:
    """The overlap of two masks: 1 if they are the same, 0 if they do not touch."""
    overlap = sitk.LabelOverlapMeasuresImageFilter()
    overlap.Execute(first, second)
    return overlap.GetDiceCoefficient()
