"""Stand-ins for ``assert_allclose`` and ``approx`` that judge alike, and note what they saw."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pytest

_ASSERT_ALLCLOSE, _APPROX = np.testing.assert_allclose, pytest.approx
# An absolute tolerance this small only serves expected values of zero.
_FLOOR = 1e-12


class Tolerance(NamedTuple):
    relative: float
    absolute: float

    @property
    def is_relative(self):
        return self.relative > 0 and self.absolute <= _FLOOR


class Recorder:
    """``seen`` holds the largest difference under each tolerance, on that tolerance's scale."""

    def __init__(self):
        self.seen = {}

    def assert_allclose(self, actual, desired, rtol=1e-7, atol=0, **options):
        _ASSERT_ALLCLOSE(actual, desired, rtol, atol, **options)
        self.note(actual, desired, Tolerance(rtol, atol))

    def approx(self, expected, rel=None, abs=None, nan_ok=False):
        relative = rel if rel is not None else 1e-6 * (abs is None)
        tolerance = Tolerance(relative, _FLOOR if abs is None else abs)
        return _Approx(self, expected, _APPROX(expected, rel, abs, nan_ok), tolerance)

    def note(self, actual, expected, tolerance):
        if isinstance(expected, Mapping):
            actual, expected = [actual[key] for key in expected], list(expected.values())
        actual, expected = np.broadcast_arrays(np.array(actual, float), np.array(expected, float))
        finite = np.isfinite(expected)
        gaps, sizes = abs(actual[finite] - expected[finite]), abs(expected[finite])
        if tolerance.is_relative:
            sizes = sizes.clip(min=tolerance.absolute / tolerance.relative)
            gaps = gaps[gaps > 0] / sizes[gaps > 0]
            tolerance = tolerance._replace(absolute=0)
        self.seen[tolerance] = float(gaps.max(initial=self.seen.get(tolerance, 0.0)))


class _Approx:
    # Makes arrays leave the comparison to this class, as they do to pytest's own.
    __array_ufunc__ = None

    def __init__(self, recorder, expected, judge, tolerance):
        self.recorder, self.expected = recorder, expected
        self.judge, self.tolerance = judge, tolerance

    def __eq__(self, actual):
        if agree := self.judge == actual:
            self.recorder.note(actual, self.expected, self.tolerance)
        return agree

    def __repr__(self):
        return repr(self.judge)
