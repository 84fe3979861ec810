"""Shape features of a nodule outlined as polygons on parallel slices. Lengths are in mm."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

BOUNDARY_SAMPLES = 128


@dataclass(frozen=True)
class Contour:
    """A closed polygon at height ``z``. A ``hole`` is cut out of the polygon around it."""

    points: np.ndarray
    z: float
    hole: bool = False


def area_moments(points: np.ndarray) -> np.ndarray:
    """The integrals of u·uᵀ over a polygon for u = (1, x, y), by a fan of triangles."""
    here = np.column_stack([np.ones(len(points)), points])
    after = np.roll(here, -1, axis=0)
    apex = np.broadcast_to(here[0], here.shape)
    areas = np.linalg.det(np.stack([apex, here, after], axis=1)) / 2
    terms = np.stack([apex, here, after, apex + here + after])
    moments = np.einsum("t,kti,ktj->ij", areas, terms, terms) / 12
    return moments * np.sign(moments[0, 0])


def area(points: np.ndarray) -> float:
    return float(area_moments(points)[0, 0])


def edge_lengths(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=1)


def axes(points: np.ndarray) -> tuple[float, float]:
    """The longest chord, and the width at right angles to it."""
    chords = (points[:, None] - points[None]).reshape(-1, 2)
    lengths = np.linalg.norm(chords, axis=1)
    across = chords[lengths.argmax()][::-1] * [1, -1] / lengths.max()
    return float(lengths.max()), float(np.ptp(points @ across))


def section_features(points: np.ndarray) -> dict[str, float]:
    """Features of one polygon."""
    moments = area_moments(points)
    size, centre = moments[0, 0], moments[0, 1:] / moments[0, 0]
    narrow, wide = np.linalg.eigvalsh(moments[1:, 1:] / size - np.outer(centre, centre))
    walked = np.r_[0, edge_lengths(points).cumsum()]
    stops = np.linspace(0, walked[-1], BOUNDARY_SAMPLES, endpoint=False)
    boundary = np.column_stack([np.interp(stops, walked, np.r_[v, v[0]]) for v in points.T])
    radii = np.linalg.norm(boundary - centre, axis=1)
    harmonics = np.abs(np.fft.rfft(radii / radii.mean())) * 2 / BOUNDARY_SAMPLES
    hull = ConvexHull(points)  # In the plane, its volume is an area and its area a length.
    long_axis, short_axis = axes(points)
    return {
        "area": size,
        "perimeter": walked[-1],
        "long_axis": long_axis,
        "short_axis": short_axis,
        "circularity": 4 * np.pi * size / walked[-1] ** 2,
        "eccentricity": np.sqrt(1 - narrow / wide),
        "solidity": size / hull.volume,
        "convexity": hull.area / walked[-1],
        "radial_cv": radii.std() / radii.mean(),
        "radial_ratio": radii.min() / radii.max(),
        "lobes": np.linalg.norm(harmonics[3:7]),
        "roughness": np.linalg.norm(harmonics[7:]),
    }


def solid_moments(contours: list[Contour], spacing: float) -> np.ndarray:
    """The integrals of u·uᵀ for u = (1, x, y, z), each polygon being a slab ``spacing`` thick."""
    total = np.zeros((4, 4))
    for contour in contours:
        lift = np.vstack([np.eye(3), [contour.z, 0, 0]])
        slab = lift @ area_moments(contour.points) @ lift.T * spacing
        slab[3, 3] += slab[0, 0] * spacing**2 / 12
        total += -slab if contour.hole else slab
    return total


def surface_area(outer: list[Contour], spacing: float) -> float:
    """The outer surface: a frustum between neighbouring slices, and a flat cap at each end."""
    heights, level = np.unique([contour.z for contour in outer], return_inverse=True)
    areas = np.bincount(level, [area(contour.points) for contour in outer])
    lengths = np.bincount(level, [edge_lengths(contour.points).sum() for contour in outer])
    girths = (lengths[1:] + lengths[:-1]) / 2
    sides = np.hypot(girths * np.diff(heights), np.diff(areas)).sum()
    return float(sides + areas[[0, -1]].sum() + lengths[[0, -1]].sum() * spacing / 2)


def centre_of(contours: list[Contour], spacing: float) -> np.ndarray:
    moments = solid_moments(contours, spacing)
    return moments[0, 1:] / moments[0, 0]


def measure(contours: list[Contour], spacing: float) -> dict[str, float]:
    """``diameter``, ``volume`` and the ``shape_*`` features of one outlined nodule."""
    outer = [contour for contour in contours if not contour.hole]
    moments = solid_moments(contours, spacing)
    volume, centre = moments[0, 0], centre_of(contours, spacing)
    spread = np.linalg.eigvalsh(moments[1:, 1:] / volume - np.outer(centre, centre))
    least, minor, major = 4 * np.sqrt(spread)
    corners = np.vstack(
        [
            np.column_stack([contour.points, np.full(len(contour.points), contour.z + shift)])
            for contour in outer
            for shift in (-spacing / 2, spacing / 2)
        ]
    )
    hull = ConvexHull(corners)
    surface = surface_area(outer, spacing)
    largest = section_features(max((contour.points for contour in outer), key=area))
    shape = {
        "surface_area": surface,
        "surface_to_volume": surface / volume,
        "sphericity": (36 * np.pi * volume**2) ** (1 / 3) / surface,
        "max_diameter": pdist(corners[hull.vertices]).max(),
        "height": np.ptp(corners[:, 2]),
        "major_axis": major,
        "minor_axis": minor,
        "least_axis": least,
        "elongation": minor / major,
        "flatness": least / major,
        "solidity": volume / hull.volume,
        "extent": volume / np.ptp(corners, axis=0).prod(),
        **{f"axial_{name}": value for name, value in largest.items()},
    }
    return {
        "diameter": (largest["long_axis"] + largest["short_axis"]) / 2,
        "volume": volume,
        **{f"shape_{name}": float(value) for name, value in shape.items()},
    }
