"""How a simulated scan turns a nodule's hidden traits into pyradiomics-named features."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

SCANNERS = ("A", "B", "C")


@dataclass(frozen=True)
class _Family:
    """Features that follow one trait, in units of that trait's standard deviation.

    ``own`` is the spread of what is particular to a feature and stays with the nodule; ``error``
    is the spread of what changes from scan to scan. Each member has a typical value and a slope.
    """

    trait: str
    own: float
    error: float
    members: Mapping[str, tuple[float, float]]


def _wavelets(*bands: str) -> dict[str, tuple[float, float]]:
    members = {
        "firstorder_Entropy": (2.0, 0.2),
        "firstorder_Kurtosis": (4.0, 0.25),
        "glcm_Contrast": (6.0, 0.5),
        "glcm_Idm": (0.5, -0.3),
        "glrlm_RunEntropy": (3.0, 0.1),
        "glszm_ZoneEntropy": (4.0, 0.1),
    }
    return {f"wavelet-{band}_{name}": scale for band in bands for name, scale in members.items()}


def _original(**members: tuple[float, float]) -> dict[str, tuple[float, float]]:
    return {f"original_{name}": scale for name, scale in members.items()}


_SIZE = _original(
    shape_MeshVolume=(382, 1.2),
    shape_VoxelVolume=(395, 1.2),
    shape_SurfaceArea=(330, 0.8),
    shape_SurfaceVolumeRatio=(0.86, -0.4),
    shape_Maximum3DDiameter=(11.5, 0.4),
    shape_Maximum2DDiameterSlice=(10.2, 0.4),
    shape_MajorAxisLength=(9.4, 0.4),
    shape_MinorAxisLength=(7.4, 0.4),
    shape_LeastAxisLength=(5.9, 0.4),
)
_SIZE_DEPENDENT = _original(
    firstorder_Energy=(6e7, 1.1),
    glrlm_GrayLevelNonUniformity=(25, 0.9),
    glrlm_RunLengthNonUniformity=(310, 1.0),
    glszm_SizeZoneNonUniformity=(70, 0.8),
    gldm_DependenceNonUniformity=(95, 0.9),
    ngtdm_Coarseness=(0.02, -0.8),
)
_IRREGULARITY = _original(
    shape_Sphericity=(0.76, -0.45),
    shape_Elongation=(0.79, -0.5),
    shape_Flatness=(0.63, -0.45),
    glszm_SmallAreaEmphasis=(0.7, 0.3),
    ngtdm_Busyness=(1.2, 0.5),
    ngtdm_Complexity=(900, 0.5),
)
_HETEROGENEITY = _original(
    firstorder_Entropy=(4.2, 0.1),
    firstorder_Variance=(3.2e4, 0.5),
    firstorder_InterquartileRange=(250, 0.25),
    firstorder_MeanAbsoluteDeviation=(140, 0.25),
    firstorder_Uniformity=(0.06, -0.35),
    firstorder_Kurtosis=(3.0, -0.2),
    glcm_Contrast=(45, 0.5),
    glcm_JointEntropy=(7.5, 0.08),
    glcm_ClusterTendency=(130, 0.5),
    glcm_MaximumProbability=(0.02, -0.5),
    glcm_Idm=(0.22, -0.3),
    glrlm_RunEntropy=(4.6, 0.08),
    glszm_ZoneEntropy=(5.8, 0.08),
    gldm_DependenceEntropy=(6.2, 0.07),
)
_DENSITY = _original(
    firstorder_Mean=(-330, 130),
    firstorder_Median=(-320, 135),
    firstorder_10Percentile=(-620, 75),
    firstorder_90Percentile=(-90, 120),
    firstorder_Skewness=(0, -0.5),
    glcm_Autocorrelation=(420, 0.5),
    glcm_ClusterShade=(0, -600),
    glcm_JointAverage=(20, 0.25),
    glrlm_LongRunHighGrayLevelEmphasis=(620, 0.55),
    glrlm_LowGrayLevelRunEmphasis=(0.015, -0.5),
    gldm_HighGrayLevelEmphasis=(450, 0.5),
)
_FAMILIES = (
    _Family("size", 0.1, 0.04, _SIZE),
    _Family("size", 0.4, 0.1, _SIZE_DEPENDENT),
    _Family("irregularity", 0.5, 0.15, _IRREGULARITY),
    _Family("heterogeneity", 0.4, 0.15, _HETEROGENEITY),
    _Family("density", 0.35, 0.1, _DENSITY),
    _Family("heterogeneity", 0.3, 0.85, _wavelets("LLH", "LHL")),
    _Family("irregularity", 0.3, 0.85, _wavelets("HLL")),
    _Family("none", 1.0, 0.2, _wavelets("LHH", "HLH")),
    _Family("none", 0.5, 0.9, _wavelets("HHH")),
)
_FEATURES = pd.DataFrame(
    [
        (name, family.trait, family.own, family.error, *scale)
        for family in _FAMILIES
        for name, scale in family.members.items()
    ],
    columns=["feature", "trait", "own", "error", "typical", "slope"],
)
_ON_SHAPE = _FEATURES["feature"].str.contains("_shape_").to_numpy()


def feature_truth() -> pd.DataFrame:
    """Each feature's trait, whether a retest reproduces it, and whether scanners move it."""
    return _FEATURES[["feature", "trait"]].assign(
        reliable=_FEATURES["error"] < 0.5, scanner_effect=~_ON_SHAPE
    )


def lasting_parts(n: int, rng: np.random.Generator) -> np.ndarray:
    """What is particular to each nodule and feature, and is the same on every scan."""
    return rng.normal(size=(n, len(_FEATURES))) * _FEATURES["own"].to_numpy()


def measure(
    traits: pd.DataFrame, lasting: np.ndarray, scanner: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """The features of one scan per nodule. ``scanner`` holds positions in ``SCANNERS``."""
    scores = traits.assign(none=0.0)[_FEATURES["trait"]].to_numpy() + lasting
    scores += rng.normal(size=scores.shape) * _FEATURES["error"].to_numpy()
    # The scanners do not depend on the seed, so that every cohort is from one population.
    scanners, shape = np.random.default_rng(0), (len(SCANNERS), len(_FEATURES))
    shift = scanners.uniform(0.4, 1.8, shape) * [[0.0], [0.4], [-0.3]] * ~_ON_SHAPE
    stretch = scanners.lognormal(0, 0.1, shape) ** ~_ON_SHAPE
    changes = (scores * stretch[scanner] + shift[scanner]) * _FEATURES["slope"].to_numpy()
    described = zip(_FEATURES["feature"], _FEATURES["typical"], changes.T, strict=True)
    return pd.DataFrame({name: _in_units(name, typical, by) for name, typical, by in described})


def _in_units(name: str, typical: float, change: np.ndarray) -> np.ndarray:
    """Keep signed features additive, fractions below 1 and all others positive and skewed."""
    if typical <= 0:
        return typical + change
    if typical < 1 and not name.endswith("Ratio"):
        return expit(logit(typical) + change)
    return typical * np.exp(change)
