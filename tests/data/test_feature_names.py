import pytest

from radstats.data.feature_names import is_export_metadata, is_radiomic_feature

FEATURES = [
    "original_glcm_Id",
    "wavelet-LLH_firstorder_10Percentile",
    "log-sigma-3-0-mm-3D_glszm_ZoneEntropy_rel",
    "original_shape2D_Perimeter",
    "GLCM_Contrast(IBSI:ACUI)",
    "INTENSITY-BASED_MeanIntensity(IBSI:Q4LE)[HU]",
    "MORPHOLOGICAL_MaxIntensityCoor-RoiCentroidCoor-Dist(IBSI:No)[cm]",
    "CONVENTIONAL_SUVmax",
]
METADATA = [
    "diagnostics_Mask-original_VoxelNum",
    "CT_diagnostics_Image-original_Mean",
    "general_info_VoxelNum",
    "INFO_PatientID",
    "PARAMS_BinSize",
    "CHECK_Cluster(s)ToSmall",
    "MORPHOLOGICAL_Centroid(IBSI:No)[vx]",
    "INTENSITY-BASED-RIM_RIM-IntensityMin(IBSI:No)[Intensity]",
]
OTHERS = ["age", "info_source", "original_diagnosis", "body_surface_area", "tumour_shape_score"]


@pytest.mark.parametrize("name", [*FEATURES, *METADATA, *OTHERS, "HISTO_TYPE", "SHAPE_score"])
def test_names(name):
    assert is_radiomic_feature(name) == (name in FEATURES)
    assert is_export_metadata(name) == (name in METADATA)
