"""What a filter learns: the features that passed, and the figures that they were judged by."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from radstats.notes import Sentence
from radstats.steps.base import Selection
from radstats.tables.cells import Name, Number
from radstats.tables.table import Row, Table

# Each measure's heading and decimals.
_SHOWN = {
    "highest_univariate_auc": ("Highest AUC(t)", 3),
    "lowest_univariate_auc": ("Lowest AUC(t)", 3),
    "icc": ("ICC", 3),
    "ccc": ("CCC", 3),
    "vif": ("VIF", 2),
}
# A table explains these unasked only beside an interval, since ICC is also a tumour.
_MEANINGS = {
    "ICC": "intraclass correlation coefficient",
    "CCC": "concordance correlation coefficient",
}

_FLATTER = Sentence(
    "filters_flatter",
    "The features were chosen for these values in the training {#rows}, which flatters them.",
)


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


def measures_tables(learnt: Iterable[object], selected: tuple[str, ...]) -> dict[str, Table]:
    """One table of what all the filters measured of the features that reached the model."""
    columns = [
        (*_SHOWN[statistic], dict(zip(part.judged, values.tolist(), strict=True)))
        for part in learnt
        if isinstance(part, Filtered) and set(selected) <= set(part.judged)
        for statistic, values in part.measures.items()
    ]
    if not (columns and selected):
        return {}
    rows = [
        Row([Name(name), *(Number(values[name], digits) for _, digits, values in columns)])
        for name in selected
    ]
    headings = ["Feature", *(heading for heading, _, _ in columns)]
    note = _FLATTER()
    caption = "What the filters measured"
    return {"filters": Table(caption, headings, rows, notes=[note], abbreviations=_MEANINGS)}
