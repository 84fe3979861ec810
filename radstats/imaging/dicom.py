"""DICOM series, RTSTRUCT contours and SEG objects."""

from pathlib import Path

import numpy as np
import pydicom
import SimpleITK as sitk
from skimage.draw import polygon

from radstats.errors import DataError, listed
from radstats.imaging.geometry import (
    describe_grid,
    lies_outside,
    on_grid_of,
    place_mask,
    to_indices,
)
from radstats.imaging.regions import choose_region

_FRAME_OF_REFERENCE = "0020|0052"
_NOT_SCANS = ("SEG", "RTSTRUCT", "RTDOSE")
# In slices. Planning systems round positions to as little as 0.1 mm.
_SLICE_TOLERANCE = 0.2


def is_dicom(path: Path) -> bool:
    return path.suffix.lower() == ".dcm" or pydicom.misc.is_dicom(path)


def read_series(folder: Path) -> sitk.Image:
    """The one series of images in a folder, with its rescaling applied."""
    reader = sitk.ImageSeriesReader()
    every = [
        reader.GetGDCMSeriesFileNames(str(folder), uid)
        for uid in reader.GetGDCMSeriesIDs(str(folder))
    ]
    scans = [files for files in every if _header(files[0]).get("Modality") not in _NOT_SCANS]
    if len(scans) != 1:
        raise DataError(
            f"The folder {str(folder)!r} holds {len(scans)} DICOM image series. Name a folder "
            "that holds the slices of exactly one."
        )
    headers = [_header(file) for file in scans[0]]
    reader.SetFileNames(scans[0])
    reader.SetOutputPixelType(sitk.sitkFloat32)
    image = reader.Execute() if len(headers) > 1 else sitk.ReadImage(scans[0][0])
    if len(headers) > 1:
        _check_even_stack(image, headers)
    image.SetMetaData(_FRAME_OF_REFERENCE, headers[0].get("FrameOfReferenceUID", ""))
    return image


def read_dicom_mask(
    path: Path, image: sitk.Image, roi: str | None, *, resample: bool
) -> sitk.Image:
    """One structure of an RTSTRUCT, or one segment of a SEG, on the image's grid."""
    dataset = pydicom.dcmread(path, force=True)
    modality = dataset.get("Modality")
    if modality == "RTSTRUCT":
        return _structure(dataset, image, roi)
    if modality == "SEG":
        return place_mask(_segment(dataset, image, roi), image, resample=resample, partial=True)
    raise DataError(f"A DICOM mask must be an RTSTRUCT or a SEG, but its modality is {modality}.")


def copy_frame_of_reference(source: sitk.Image, target: sitk.Image) -> None:
    """Keep the one tag that masks are checked against; ITK's filters drop them all."""
    if source.HasMetaDataKey(_FRAME_OF_REFERENCE):
        target.SetMetaData(_FRAME_OF_REFERENCE, source.GetMetaData(_FRAME_OF_REFERENCE))


def _header(file: str) -> pydicom.Dataset:
    return pydicom.dcmread(file, stop_before_pixels=True, force=True)


def _check_even_stack(image: sitk.Image, headers: list[pydicom.Dataset]) -> None:
    # ITK spreads whatever slices it finds evenly, and only warns.
    positions = np.array([header.ImagePositionPatient for header in headers], dtype=float)
    expected = np.outer(np.arange(len(headers)), [0, 0, 1])
    if np.abs(to_indices(image, positions) - expected).max() > _SLICE_TOLERANCE:
        gaps = np.unique(np.linalg.norm(np.diff(positions, axis=0), axis=1).round(2))
        raise DataError(
            f"The slices are not an even, upright stack (gaps of {listed(gaps)} mm). Look for "
            "missing or repeated slices, or correct a gantry tilt by converting to NIfTI."
        )


def _check_frame_of_reference(image: sitk.Image, frame: str | None) -> None:
    if not (frame and image.HasMetaDataKey(_FRAME_OF_REFERENCE)):
        return
    own = image.GetMetaData(_FRAME_OF_REFERENCE).strip(" \0")
    if own and own != frame:
        raise DataError(
            f"The mask was drawn on another scan: its frame of reference is {frame}, the "
            f"image's is {own}. Check the pairing."
        )


def _structure(dataset: pydicom.Dataset, image: sitk.Image, roi: str | None) -> sitk.Image:
    """The voxels whose centres lie inside an odd number of contours, so that holes stay holes."""
    structures = {int(item.ROINumber): item for item in dataset.StructureSetROISequence}
    number = choose_region({n: str(item.ROIName) for n, item in structures.items()}, roi)
    _check_frame_of_reference(image, structures[number].get("ReferencedFrameOfReferenceUID"))
    outlines = [
        to_indices(image, np.array(contour.ContourData, dtype=float).reshape(-1, 3))
        for item in dataset.ROIContourSequence
        if int(item.ReferencedROINumber) == number
        for contour in item.get("ContourSequence", [])
        if contour.ContourGeometricType.startswith("CLOSED")
    ]
    slices = [round(outline[0, 2]) for outline in outlines]
    steps = np.diff(np.unique(slices))
    skips_slices = len(steps) > 0 and steps.min() > 1
    if skips_slices or not all(map(_lies_on_slice, [image] * len(slices), outlines, slices)):
        raise DataError(
            f"The contours do not lie on successive slices of the image ({describe_grid(image)}). "
            "Use the series on which they were drawn."
        )
    region = np.zeros(image.GetSize()[::-1], dtype=bool)
    for outline, z in zip(outlines, slices, strict=True):
        region[z][polygon(outline[:, 1], outline[:, 0], region.shape[1:])] ^= True
    return on_grid_of(image, region)


def _lies_on_slice(image: sitk.Image, outline: np.ndarray, z: int) -> bool:
    flat = np.abs(outline[:, 2] - z).max() <= _SLICE_TOLERANCE
    return bool(flat) and not lies_outside(image, outline, slack=_SLICE_TOLERANCE)


def _segment(dataset: pydicom.Dataset, image: sitk.Image, roi: str | None) -> sitk.Image:
    import highdicom

    _check_frame_of_reference(image, dataset.get("FrameOfReferenceUID"))
    segmentation = highdicom.seg.Segmentation.from_dataset(dataset, copy=False)
    names = {
        number: str(segmentation.get_segment_description(number).segment_label)
        for number in segmentation.segment_numbers
    }
    volume = segmentation.get_volume(segment_numbers=[choose_region(names, roi)]).squeeze_channel()
    if not np.isin(volume.array, (0, 1)).all():
        raise DataError("The segment holds fractions. Threshold it into a binary mask first.")
    return volume.astype(np.uint8).to_simpleitk()
