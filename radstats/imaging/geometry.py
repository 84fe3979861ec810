"""Where voxels lie in the patient, and putting a mask on its image's grid."""

import itertools

import numpy as np
import SimpleITK as sitk

from radstats.errors import DataError

# In voxels: above the rounding of file headers, far below a shift that would move a voxel.
_TOLERANCE = 0.05


def voxel_steps(image: sitk.Image) -> np.ndarray:
    """The step in mm along each of the image's axes, as columns."""
    return np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()


def to_indices(image: sitk.Image, points: np.ndarray) -> np.ndarray:
    """Fractional (x, y, z) indices of points given in mm, one per row."""
    return np.linalg.solve(voxel_steps(image), (points - image.GetOrigin()).T).T


def on_grid_of(image: sitk.Image, voxels: np.ndarray) -> sitk.Image:
    """A (z, y, x) array as an image in the place of another."""
    made = sitk.GetImageFromArray(voxels.astype(np.uint8) if voxels.dtype == bool else voxels)
    made.CopyInformation(image)
    return made


def lies_outside(image: sitk.Image, indices: np.ndarray, *, slack: float = 0.0) -> bool:
    """Whether any index is more than ``slack`` voxels beyond the image's faces."""
    reach = 0.5 + slack
    return bool((indices < -reach).any() or (indices > np.array(image.GetSize()) - 1 + reach).any())


def describe_grid(image: sitk.Image) -> str:
    def written(values: tuple[float, ...], between: str) -> str:
        return between.join(f"{round(value, 4) + 0:g}" for value in values)

    return (
        f"{written(image.GetSize(), ' × ')} voxels of {written(image.GetSpacing(), ' × ')} mm, "
        f"origin ({written(image.GetOrigin(), ', ')}), "
        f"direction ({written(image.GetDirection(), ', ')})"
    )


def place_mask(
    mask: sitk.Image, image: sitk.Image, *, resample: bool, partial: bool = False
) -> sitk.Image:
    """The mask on the image's grid. Unless ``resample``, the two must share their voxels.

    Axes stored in another order are no mismatch. A ``partial`` mask may cover only some of the
    image's voxels, as a DICOM SEG does by design.
    """
    orientation = sitk.DICOMOrientImageFilter.GetOrientationFromDirectionCosines
    mask = sitk.DICOMOrient(mask, orientation(image.GetDirection()))
    corners = np.array(list(itertools.product(*((0, size - 1) for size in mask.GetSize()))))
    shifts = _indices_in(image, mask, corners) - corners
    if partial:
        shared = np.abs(shifts - shifts[0].round()).max() < _TOLERANCE
    else:
        shared = mask.GetSize() == image.GetSize() and np.abs(shifts).max() < _TOLERANCE
    grids = f"Image: {describe_grid(image)}. Mask: {describe_grid(mask)}."
    if not (shared or resample):
        raise DataError(
            f"The mask is not on the image's grid. {grids} Check that they belong together. If "
            "they do, resample_mask=True (--resample-mask) resamples the mask by its position."
        )
    filled = np.argwhere(sitk.GetArrayViewFromImage(mask))[:, ::-1]
    if lies_outside(image, _indices_in(image, mask, filled)):
        raise DataError(f"The region reaches outside the image. {grids} Check the pairing.")
    return sitk.Resample(mask, image, interpolator=sitk.sitkNearestNeighbor)


def bounding_slices(region: np.ndarray, margins: np.ndarray) -> tuple[slice, ...]:
    """The region's bounding box, widened by a number of voxels per axis."""
    return tuple(
        slice(max(int(filled.min() - margin), 0), int(filled.max() + margin) + 1)
        for filled, margin in zip(np.nonzero(region), margins, strict=True)
    )


def _indices_in(image: sitk.Image, mask: sitk.Image, indices: np.ndarray) -> np.ndarray:
    return to_indices(image, indices @ voxel_steps(mask).T + mask.GetOrigin())
