"""Which columns of a pyradiomics or LIFEx export are features, by their names alone."""

import re

# The image type may be anything (original, wavelet-LLH, log-sigma-3-0-mm-3D, CT_original), and
# anything may follow the feature's name, such as the _rel of a delta feature.
_PYRADIOMICS_FEATURE = re.compile(
    r".+_(?:firstorder|glcm|glrlm|glszm|gldm|ngtdm)_[A-Za-z0-9]"
    # Clinical names such as body_surface_area and tumour_shape_score must not match.
    r"|(?:.+_)?original_(?:shape|shape2D|surface)_[A-Za-z]"
    r"|.+_shape(?:2D)?_[A-Z][a-z]"
)
_LIFEX_FEATURE = re.compile(
    r"(?:^|_)(?:MORPHOLOGICAL|(?:LOCAL_)?INTENSITY[-_](?:BASED|HISTOGRAM)|GLCM|GLRLM|GLSZM|NGTDM"
    # The families of LIFEx before version 7.
    r"|CONVENTIONAL|DISCRETIZED|NGLDM|GLZLM)_[A-Za-z0-9]"
    r"|(?:^|_)(?:HISTO_(?:Skew|Kurt|Excess|Entropy|Energy)|SHAPE_(?:Volume|Spher|Surface|Compac))"
)
# LIFEx writes positions ("z61 y24 x15") and one value per rim ("-849|-841|") as text.
_LIFEX_TEXT = re.compile(
    r"MORPHOLOGICAL_(?:\w+Coor|Centroid|WeightedCenterOfMass)(?![-A-Za-z])|-RIM_|_RIM[-_]"
)
_METADATA = re.compile(
    r"(?:^|_)(?:diagnostics|general_info)_"
    r"|^(?:INFO|PARAMS|CHECK)_"
    r"|^(?:INFORMATIONS|FEATURE RESULTS|TimePosition|zLocation.*|Location\[2D.*)$"
)


def is_radiomic_feature(name: str) -> bool:
    """Whether pyradiomics or LIFEx would give this name to a numeric feature."""
    named = _PYRADIOMICS_FEATURE.match(name) or _LIFEX_FEATURE.search(name)
    return bool(named) and not is_export_metadata(name)


def is_export_metadata(name: str) -> bool:
    """Whether the name is that of a setting, a check or a position that an export also holds."""
    return bool(_METADATA.search(name) or _LIFEX_TEXT.search(name))
