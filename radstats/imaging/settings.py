"""The settings of an extraction: presets, users' parameter files, and the record kept of them."""

import copy
import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from radstats.errors import OptionError, check_choice, did_you_mean, import_extra, listed
from radstats.runtime.version import version

TEXTURE_FAMILIES = ("glcm", "glrlm", "glszm", "gldm", "ngtdm")
SURFACE_SMOOTHING_MM = 2.0

# The shift keeps Hounsfield units positive where Energy and RootMeanSquared square them.
_CT = {"binWidth": 25, "interpolator": "sitkBSpline", "voxelArrayShift": 1000}
_IN_3D = {
    "imageType": {"Original": {}},
    "featureClass": dict.fromkeys(("shape", "firstorder", *TEXTURE_FAMILIES)),
}
_COARSER = {"interpolator": "sitkBSpline", "resampledPixelSpacing": [2, 2, 2]}
_NORMALISED = {"normalize": True, "normalizeScale": 100, "voxelArrayShift": 300}
PRESETS: dict[str, dict[str, Any]] = {
    "lung_ct": {"setting": {**_CT, "resampledPixelSpacing": [1, 1, 1]}, **_IN_3D},
    "largest_slice": {
        "setting": {**_CT, "resampledPixelSpacing": [1, 1]},
        "imageType": {"Original": {}, "Wavelet": {}},
        "featureClass": dict.fromkeys(("shape2D", "firstorder", *TEXTURE_FAMILIES)),
    },
    "mr": {"setting": {"binWidth": 5, **_COARSER, **_NORMALISED}, **_IN_3D},
    "pet": {"setting": {"binWidth": 0.25, **_COARSER}, **_IN_3D},
}
# As DICOM spells them.
MODALITIES = {"lung_ct": "CT", "largest_slice": "CT", "mr": "MR", "pet": "PT"}
PIECES = ("largest", "each", "all")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Everything besides the voxels that decides a feature's value.

    ``parameters`` has the layout of a pyradiomics parameter file. ``noise`` is in the image's
    units and ``jitter`` and ``ring`` in mm. ``suv`` says that PET was converted to SUV.
    """

    preset: str | None
    parameters: dict[str, Any]
    versions: dict[str, str]
    roi: str | None
    surface: bool
    resample_mask: bool
    noise: float
    jitter: float
    seed: int
    pieces: str | None = None
    ring: float = 0
    suv: bool = False

    def __post_init__(self) -> None:
        if self.pieces is not None:
            check_choice("pieces", self.pieces, PIECES)
        if not 0 <= self.ring < math.inf:
            raise OptionError(f"ring={self.ring} must be a width in mm, 0 or more.")
        for option in ("noise", "jitter"):
            if not 0 <= getattr(self, option) < math.inf:
                raise OptionError(
                    f"{option}={getattr(self, option)} must be a standard deviation, 0 or more."
                )

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def installed_versions() -> dict[str, str]:
    """The versions of the libraries that compute features. Refuses if the extra is absent."""
    for module in ("highdicom", "nibabel", "skimage", "ruamel.yaml"):
        import_extra(module, "imaging")
    return {
        "pyradiomics": import_extra("radiomics", "imaging").__version__.removeprefix("v"),
        "SimpleITK": import_extra("SimpleITK", "imaging").__version__,
        "radstats": version(),
    }


def load_parameters(
    source: str | PathLike[str] | Mapping[str, Any],
) -> tuple[str | None, dict[str, Any]]:
    """The preset, if any, and validated pyradiomics parameters with its defaults written out."""
    from radiomics.featureextractor import RadiomicsFeatureExtractor
    from ruamel.yaml import YAML

    if isinstance(source, str) and source in PRESETS:
        source = {"preset": source}
    if not isinstance(source, Mapping) and not Path(source).expanduser().is_file():
        raise OptionError(
            f"settings={str(source)!r} is neither a file nor a preset ({listed(PRESETS)})."
            f"{did_you_mean(source, PRESETS)}"
        )
    try:
        if isinstance(source, Mapping):
            given = copy.deepcopy(dict(source))
        else:
            given = dict(YAML(typ="safe").load(Path(source).expanduser()))
        if (preset := given.pop("preset", None)) is not None:
            check_choice("preset", preset, PRESETS)
            start = copy.deepcopy(PRESETS[preset])
            given = start | given | {"setting": start["setting"] | given.get("setting", {})}
        extractor = RadiomicsFeatureExtractor(given)
    except Exception as error:  # The YAML reader and the schema checker share no error class.
        reason = getattr(error, "msg", error)
        raise OptionError(f"These are not valid pyradiomics settings: {reason}") from error
    if not given.get("featureClass") and not extractor.settings["force2D"]:
        # "Every family" includes one that pyradiomics then skips.
        del extractor.enabledFeatures["shape2D"]
    # pyradiomics' default label is left out: a mask with several regions needs a stated choice.
    setting = {**extractor.settings, "label": given.get("setting", {}).get("label")}
    return preset, {
        "setting": {key: value for key, value in setting.items() if value is not None},
        "imageType": extractor.enabledImagetypes,
        "featureClass": extractor.enabledFeatures,
    }
