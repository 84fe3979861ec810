"""An extraction as a result, rebuilt from the columns of its feature table."""

import json
from dataclasses import dataclass
from typing import Any

import pandas as pd

from radstats.data.columns import as_frame
from radstats.data.feature_names import is_radiomic_feature
from radstats.errors import DataError
from radstats.imaging.manifest import DICE, DIGEST, ERROR, SETTINGS, WARNINGS, case_names, remarks
from radstats.imaging.settings import SURFACE_SMOOTHING_MM, Settings
from radstats.notes import Note, Sentence, levels
from radstats.result import Result, Source, tidy_frame
from radstats.tables.cells import Count, Number
from radstats.tables.table import Row, Table

_LABELS = {
    "n_cases": "Cases",
    "n_extracted": "Extracted",
    "n_failed": "Failed",
    "n_features": "Features",
    "median_dice": "Median Dice overlap, perturbed with drawn mask",
}
_FAMILIES = {"shape2D": "2D shape", "shape": "shape", "firstorder": "first-order"}
_PIECES = {
    "largest": Sentence(
        "extract_largest_piece", "Only the largest connected piece of each region was measured."
    ),
    "each": Sentence(
        "extract_each_piece", "Each connected piece of a region was measured on its own."
    ),
    "all": Sentence("extract_all_pieces", "Separate pieces of a region were measured as one."),
}
# Settings that the prose covers, or that change no value.
_IN_PROSE = {
    "resampledPixelSpacing",
    "interpolator",
    "binWidth",
    "binCount",
    "correctMask",
    "normalize",
    "normalizeScale",
}
_DEFAULTS = {
    "additionalInfo": True,
    "distances": [1],
    "force2D": False,
    "force2Ddimension": 0,
    "minimumROIDimensions": 2,
    "padDistance": 5,
    "preCrop": False,
}

_OTHER_CASES = Sentence("extract_other_cases", "In other cases: {sentences:* }")
_FAILED = Sentence("extract_failed", "Extraction failed for {n} of {total} cases.")
_MIXED = Sentence(
    "extract_mixed", "Cases were extracted with different settings or software versions."
)
_NO_FEATURES = Sentence("extract_no_features", "No features were extracted for {cases}.")
_REPEATED = Sentence("extract_repeated", "The same image and region occur more than once: {cases}.")
_FROM_SLICE = Sentence(
    "extract_from_slice",
    "Features were extracted from the axial slice with the largest area of each region with "
    "pyradiomics {version} ({@van Griethuysen et al. 2017}).",
)
_METHODS = Sentence(
    "extract_methods",
    "Features were extracted with pyradiomics {version} ({@van Griethuysen et al. 2017}).",
)
_FAMILIES_USED = Sentence("extract_families", "Feature families: {families:*, }.")
_IMAGE_TYPES = Sentence("extract_image_types", "Image types: {images:*, }.")
_OTHER_SETTINGS = Sentence(
    "extract_other_settings", "Other settings were the defaults of pyradiomics, except {settings}."
)
_RING = Sentence(
    "extract_ring",
    "All but the shape features were also extracted from a ring of {width:g} mm around each "
    "region.",
)
_SURFACE = Sentence(
    "extract_surface",
    "Each region's enclosing brick was measured, as were the mean and Gaussian curvature "
    "({@Goldman 2005}), shape index and curvedness ({@Koenderink and van Doorn 1992}) and "
    "Willmore energy of its surface after volume-preserving Gaussian smoothing (SD {sd:g} mm).",
)
_MASKS_RESAMPLED = Sentence(
    "extract_masks_resampled",
    "Masks on another grid were resampled to the image's (nearest neighbour).",
)
_SUV = Sentence("extract_suv", "PET values were standardised uptake values (SUV) by body weight.")
_NOISE = Sentence(
    "extract_noise",
    "For a retest table, Gaussian noise (SD {sd:g}, seed {seed:d}) was added to each image.",
)
_JITTER = Sentence(
    "extract_jitter",
    "For a retest table, each mask was warped by a smooth random displacement (SD {sd:g} mm per "
    "axis, seed {seed:d}).",
)
_NORMALISED = Sentence(
    "extract_normalised", "Each whole image was normalised to a mean of 0 and an SD of {sd:g}."
)
_NATIVE = Sentence("extract_native", "native")
_RESAMPLED = Sentence("extract_resampled", "resampled to {sizes:* × } mm (interpolator: {method})")
_NOT_RESAMPLED = Sentence("extract_not_resampled", "not resampled")
_BIN_COUNT = Sentence("extract_bin_count", "{n:g} bins")
_BIN_WIDTH = Sentence("extract_bin_width", "a fixed bin width of {width:g}")
_DISCRETISED = Sentence(
    "extract_discretised", "Images were {grid}, and intensities were discretised with {bins}."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Extraction(Result):
    """What was extracted, with which settings, and which cases failed or drew a warning."""

    settings: tuple[Settings, ...]
    failed: list[tuple[str, str]]
    warned: list[tuple[str, str]]
    repeated: list[str]

    def _tables(self) -> dict[str, Table]:
        counts = [
            Row([_LABELS[name], Count(int(value)) if name.startswith("n_") else Number(value, 2)])
            for name, value in zip(self.estimates.statistic, self.estimates.estimate, strict=True)
        ]
        tables = {"cases": Table("Feature extraction", ["", "Value"], counts)}
        for name, caption, heading, cases in (
            ("failed", "Cases without features", "Reason", self.failed),
            ("warned", "Cases with a warning", "Warning", self.warned),
        ):
            if cases:
                tables[name] = Table(caption, ["Case", heading], list(map(Row, cases)))
        return tables

    def _methods(self) -> list[Note]:
        first, *others = dict.fromkeys(map(_describe, self.settings))
        sentences = [*first, *(_OTHER_CASES(sentences=other) for other in others)]
        if self.failed:
            sentences.append(_FAILED(n=len(self.failed), total=int(self["n_cases"].estimate)))
        return sentences

    def concerns(self) -> list[str]:
        found: list[str] = []
        if len(set(map(_describe, self.settings))) > 1:
            found.append(_MIXED())
        if self.failed:
            found.append(_NO_FEATURES(cases=levels(dict(self.failed))))
        if self.repeated:
            found.append(_REPEATED(cases=levels(self.repeated)))
        return found


def extraction_summary(table: pd.DataFrame) -> Extraction:
    """Describe the extraction behind a feature table, for a report and its Methods text.

    The table may have been saved, read again, filtered or joined: only the rows given count.

    Returns
    -------
    Result
        The counts of cases and features, with tables of the cases that failed or drew a warning.

    See Also
    --------
    extract : Makes the table.

    Examples
    --------
    >>> features = rs.read("features.csv")  # doctest: +SKIP
    >>> rs.extraction_summary(features).methods()  # doctest: +SKIP
    """
    table = as_frame(table)
    if not {SETTINGS, ERROR, WARNINGS, DIGEST} <= set(table) or table[SETTINGS].isna().all():
        raise DataError(
            "This table holds no record of an extraction. Pass one that rs.extract made, with "
            "its diagnostics_ columns."
        )
    cases = table[table[SETTINGS].notna()]
    try:
        settings = tuple(Settings(**json.loads(text)) for text in cases[SETTINGS].unique())
    except (ValueError, TypeError) as error:
        raise DataError(f"The column {SETTINGS!r} was altered. Extract the table again.") from error
    failed = remarks(cases, ERROR)
    values: dict[str, float] = {
        "n_cases": len(cases),
        "n_extracted": len(cases) - len(failed),
        "n_failed": len(failed),
        "n_features": sum(is_radiomic_feature(str(name)) for name in cases),
    }
    if DICE in cases and cases[DICE].notna().any():
        values["median_dice"] = cases[DICE].median()
    repeated = cases[DIGEST].duplicated(keep=False) & cases[DIGEST].notna()
    return Extraction(
        estimates=tidy_frame({"statistic": name, "estimate": v} for name, v in values.items()),
        source=Source.of(table),
        settings=settings,
        failed=failed,
        warned=remarks(cases, WARNINGS),
        repeated=[name for name, again in zip(case_names(cases), repeated, strict=True) if again],
    )


def _describe(settings: Settings) -> tuple[Note, ...]:
    parameters, setting = settings.parameters, settings.parameters["setting"]
    families = [
        _FAMILIES.get(name, name.upper()) + (f" ({', '.join(chosen)})" if chosen else "")
        for name, chosen in parameters["featureClass"].items()
    ]
    images = [
        name + (f" ({_pairs(own)})" if own else "") for name, own in parameters["imageType"].items()
    ]
    extracted = _FROM_SLICE if settings.preset == "largest_slice" else _METHODS
    sentences = [
        extracted(version=settings.versions["pyradiomics"]),
        _FAMILIES_USED(families=families),
        _IMAGE_TYPES(images=images),
        *_preparation(settings),
    ]
    if others := {k: v for k, v in setting.items() if k not in _IN_PROSE and v != _DEFAULTS.get(k)}:
        sentences.append(_OTHER_SETTINGS(settings=_pairs(others)))
    if settings.ring:
        sentences.append(_RING(width=settings.ring))
    if settings.surface:
        sentences.append(_SURFACE(sd=SURFACE_SMOOTHING_MM))
    return tuple(sentences)


def _preparation(settings: Settings) -> list[Note]:
    setting = settings.parameters["setting"]
    sentences = []
    if settings.resample_mask:
        sentences.append(_MASKS_RESAMPLED())
    if settings.pieces:
        sentences.append(_PIECES[settings.pieces]())
    if settings.suv:
        sentences.append(_SUV())
    if settings.noise:
        sentences.append(_NOISE(sd=settings.noise, seed=settings.seed))
    if settings.jitter:
        sentences.append(_JITTER(sd=settings.jitter, seed=settings.seed))
    if setting.get("normalize"):
        sentences.append(_NORMALISED(sd=setting.get("normalizeScale", 1)))
    if spacing := setting.get("resampledPixelSpacing"):
        sizes = [float(step) if step else _NATIVE() for step in spacing]
        method = str(setting.get("interpolator")).removeprefix("sitk")
        grid = _RESAMPLED(sizes=sizes, method=method.replace("BSpline", "B-spline"))
    else:
        grid = _NOT_RESAMPLED()
    count = setting.get("binCount")
    bins = _BIN_COUNT(n=count) if count else _BIN_WIDTH(width=setting.get("binWidth", 25))
    return [*sentences, _DISCRETISED(grid=grid, bins=bins)]


def _pairs(setting: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in setting.items())
