"""What a filter learns: the features that passed, and the figures that they were judged by."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from radstats.steps.base import Selection


@dataclass(frozen=True)
class Filtered(Selection):
    """``measures`` holds, by statistic, one value for each of ``judged``."""

    judged: tuple[str, ...]
    measures: Mapping[str, np.ndarray]
    remarks: tuple[str, ...] = ()
    happened: tuple[str, ...] = ()

    def incidents(self) -> tuple[str, ...]:
        return self.happened

    def notes(self) -> tuple[str, ...]:
        return self.remarks

    def estimates(self) -> list[dict[str, Any]]:
        return [
            {"statistic": statistic, "term": name, "estimate": value}
            for statistic, values in self.measures.items()
            for name, value in zip(self.judged, values.tolist(), strict=True)
        ]


def where(names: tuple[str, ...], mask: np.ndarray) -> tuple[str, ...]:
    return tuple(names[j] for j in np.flatnonzero(mask))
