"""Reading an image and its mask, and refusing pairs that cannot be right."""

import zlib
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from radstats.errors import DataError
from radstats.imaging import dicom
from radstats.imaging.geometry import on_grid_of, place_mask
from radstats.imaging.regions import choose_region
from radstats.imaging.settings import Settings

_WRONG_IMAGE = "Was a mask passed as the image?"


def load_pair(
    image_path: Path, mask_path: Path, roi: str | None, settings: Settings
) -> tuple[sitk.Image, sitk.Image]:
    """The image, and a mask of zeros and ones on the same grid."""
    for role, path in (("image", image_path), ("mask", mask_path)):
        if not path.exists():
            raise DataError(f"The {role} {str(path)!r} does not exist. Correct the manifest.")
    image = _read_image(image_path)
    mask = _read_mask(mask_path, image, roi, settings)
    inside = sitk.GetArrayViewFromImage(image)[sitk.GetArrayViewFromImage(mask) > 0]
    if inside.size < 2:
        raise DataError(f"The region covers {inside.size} of the image's voxels. Check the mask.")
    if np.ptp(inside) == 0:
        raise DataError(f"The image is {inside[0]:g} throughout the region. {_WRONG_IMAGE}")
    if settings.preset is None:
        # A parameter file's own settings, such as force2Ddimension, refer to the stored axes.
        return image, mask
    # pyradiomics anchors its new grid at the first voxel, so storage order would change features.
    return sitk.DICOMOrient(image, "LPS"), sitk.DICOMOrient(mask, "LPS")


def _read_image(path: Path) -> sitk.Image:
    image = _as_volume(dicom.read_series(path) if path.is_dir() else _read_file(path), "image")
    voxels = sitk.GetArrayViewFromImage(image)
    if ((voxels == voxels.min()) | (voxels == voxels.max())).all():
        raise DataError(f"The image holds no more than two values. {_WRONG_IMAGE}")
    # Interpolation keeps the stored type, so integer files would be truncated and others not.
    floats = sitk.Cast(image, sitk.sitkFloat32)
    dicom.copy_frame_of_reference(image, floats)
    return floats


def _read_mask(path: Path, image: sitk.Image, roi: str | None, settings: Settings) -> sitk.Image:
    if path.is_dir():
        raise DataError(f"The mask {str(path)!r} is a folder. Name the mask's own file.")
    if dicom.is_dicom(path):
        return dicom.read_dicom_mask(path, image, roi, resample=settings.resample_mask)
    stored = _read_file(path)
    layer = settings.parameters["setting"].get("label_channel")
    if layer is not None and stored.GetNumberOfComponentsPerPixel() > 1:
        stored = sitk.VectorIndexSelectionCast(stored, layer)
    stored = _as_volume(stored, "mask")
    labels = sitk.GetArrayViewFromImage(stored)
    values = np.unique(labels[labels != 0])
    if not (np.isfinite(values) & (values == values.round())).all():
        raise DataError("The mask holds fractions or missing values. Threshold it into labels.")
    chosen = choose_region({int(value): str(int(value)) for value in values}, roi)
    return place_mask(on_grid_of(stored, labels == chosen), image, resample=settings.resample_mask)


def _read_file(path: Path) -> sitk.Image:
    try:
        image = sitk.ReadImage(str(path))
        if path.name.lower().endswith((".nii", ".nii.gz", ".hdr", ".img")):
            image = _with_stored_gaps(path, image)
    except (RuntimeError, EOFError, OSError, zlib.error) as error:
        raise DataError(
            f"Could not read {str(path)!r} as NIfTI, NRRD, MHA or DICOM. It may be damaged or cut "
            "short. Copy or export it again."
        ) from error
    return image


def _with_stored_gaps(path: Path, image: sitk.Image) -> sitk.Image:
    """ITK reads NaN, and the lost end of a NIfTI file, as 0. nibabel does neither."""
    import nibabel

    stored = np.asarray(nibabel.load(path).dataobj).T  # type: ignore[attr-defined]
    if stored.dtype.kind != "f" or not _is_single(image) or np.isfinite(stored).all():
        return image
    return on_grid_of(image, stored.astype(np.float32).reshape(image.GetSize()[::-1]))


def _is_single(image: sitk.Image) -> bool:
    return image.GetDimension() <= 3 and image.GetNumberOfComponentsPerPixel() == 1


def _as_volume(image: sitk.Image, role: str) -> sitk.Image:
    if not _is_single(image):
        raise DataError(
            f"The {role} holds several channels or time points. Save the one you want on its own."
        )
    return sitk.JoinSeries(image) if image.GetDimension() == 2 else image
