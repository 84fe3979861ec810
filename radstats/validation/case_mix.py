"""How a new cohort differs from the one that a model was developed on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from radstats.data.layout import Counts
from radstats.errors import listed
from radstats.models.case_mix import Moments, case_mix
from radstats.models.fit import Fit
from radstats.tables.cells import Cell, Count, Name, Number, Percent, Text
from radstats.tables.table import Row, Table
from radstats.validation.assessor import TidyRow

_MOST_ROWS = 20
_FAR = 0.5


@dataclass(frozen=True)
class Shift:
    """One variable in both cohorts."""

    before: Moments
    after: Moments

    @property
    def smd(self) -> float:
        """The difference of the means, new minus development, over the cohorts' typical SD."""
        gap = np.float64(self.after.mean - self.before.mean)
        with np.errstate(divide="ignore"):
            return float(gap and gap / np.sqrt((self.before.sd**2 + self.after.sd**2) / 2))

    @property
    def term(self) -> str:
        name, level = self.before.name, self.before.level
        return name if level is None else f"{name}[{level}]"

    def row(self) -> Row:
        name, level = Name(self.before.name), self.before.level
        label: Cell = name if level is None else Text("{}: {}", name, level)
        cells: list[Cell] = [
            Text("{} ({})", Number(each.mean), Number(each.sd))
            if level is None
            else Percent(each.mean)
            for each in (self.before, self.after)
        ]
        return Row([label, *cells, Number(self.smd, 2)])


@dataclass(frozen=True)
class CaseMix:
    """The share of events, then each predictor that the fit reads."""

    sizes: tuple[int, int]
    shifts: tuple[Shift, ...]

    @classmethod
    def of(cls, fit: Fit, rows: pd.DataFrame, counts: Counts) -> "CaseMix":
        new = case_mix(fit.needed, fit.needed.read_predictors(rows))
        by_key = {(each.name, each.level): each for each in new}
        events = Shift(_events(fit, fit.counts), _events(fit, counts))
        shifts = (Shift(old, by_key[old.name, old.level]) for old in fit.case_mix)
        return cls((fit.counts.rows, counts.rows), (events, *shifts))

    def rows(self) -> list[TidyRow]:
        return [
            {"statistic": "smd", "term": shift.term, "estimate": shift.smd}
            | {"mean_development": shift.before.mean, "mean_new": shift.after.mean}
            for shift in self.shifts
        ]

    def table(self) -> Table:
        events, *predictors = self.shifts
        notes = [
            "Mean (SD) or share, as measured before any step. SMD is the new cohort's mean minus "
            "that of development, in standard deviations."
        ]
        if len(predictors) > _MOST_ROWS:
            notes.append(f"The {_MOST_ROWS} largest of {len(predictors)} differences are shown.")
            predictors.sort(key=lambda shift: -np.nan_to_num(abs(shift.smd)))
        rows = [
            Row(["Rows", *map(Count, self.sizes), None]),
            *(shift.row() for shift in [events, *predictors[:_MOST_ROWS]]),
        ]
        columns = ["Variable", "Development", "These data", "SMD"]
        return Table("Case mix against development", columns, rows, notes=notes)

    def concerns(self) -> list[str]:
        far = [shift.term for shift in self.shifts if abs(shift.smd) > _FAR]
        return [
            f"These patients differ from those of development by over {_FAR} SD in {listed(far)}. "
            "Is that the population, the scanner or the units?"
        ] * bool(far)


def _events(fit: Fit, counts: Counts) -> Moments:
    coding, share = fit.layout.response.coding, counts.events / counts.rows
    return Moments(coding.column, str(coding.event), counts.rows, share, (share - share**2) ** 0.5)
