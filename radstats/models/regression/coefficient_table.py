"""A regression's coefficients, as a manuscript's table and as a terminal's summary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radstats.data.formula.terms import Design
from radstats.models.display.units import Units
from radstats.models.regression.linear import term_cell
from radstats.models.regression.missing_information import FRACTION
from radstats.notes import Note, Sentence
from radstats.result import FIELDS
from radstats.stats.regression.coefficients import INTERCEPT
from radstats.tables.cells import Cell, Number, Percent, PValue, Text
from radstats.tables.statistics import cell_for, label_for
from radstats.tables.table import Row, Table

_WITH_COPIES = Sentence(
    "coefficients_with_copies",
    "In brackets: how often the feature, or one of its near-copies, was selected.",
)
_PER_STATED_UNIT = Sentence(
    "coefficients_per_stated_unit",
    "Coefficients and ratios are per the amount stated after the term, or else per unit or against "
    "the reference level.",
)
_PER_UNIT = Sentence(
    "coefficients_per_unit", "{ratio}s are per unit, or against the reference level."
)
_LEVEL = Sentence("coefficients_reference_level", "{level} for {column:term}")
_REFERENCES = Sentence(
    "coefficients_references", "The reference {n:level is|levels are} {levels:and}."
)


def caption_of(title: str, ratio: str) -> Cell:
    return Text("{}: coefficients and {}s", title, label_for(ratio).lower())


def reference_levels(design: Design) -> list[Note]:
    """Of the categories that are terms of their own. That of True needs no telling."""
    levels = [
        _LEVEL(level=str(level), column=name)
        for name, own in design.terms.levels.items()
        for level in own
        if any(f"{name}[{each}]" in design.columns for each in own)
        if f"{name}[{level}]" not in design.columns and level is not False
    ]
    return [_REFERENCES(n=len(levels), levels=levels)] if levels else []


def ratio_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """The odds or hazard ratios of these coefficients."""
    # One column of a spline cannot change alone, so it has no ratio.
    rows = rows[(rows["term"] != INTERCEPT) & ~rows["term"].str.contains("rcs(", regex=False)]
    with np.errstate(over="ignore"):
        limits = {name: np.exp(rows[name]) for name in ("estimate", "lower", "upper")}
    return rows.assign(se=np.nan, **limits)


@dataclass(frozen=True, eq=False)
class CoefficientTable:
    """``rows`` are per unit. ``estimates`` are the fit's, and may hold selection frequencies."""

    rows: pd.DataFrame
    ratio: str
    units: Units
    estimates: pd.DataFrame
    has_signature: bool

    @property
    def is_tested(self) -> bool:
        return bool(self.rows["p_value"].notna().any())

    def for_manuscript(self, title: str, level: float, design: Design) -> Table:
        units, shown = self.units, self.units.scaled(self.rows)
        ratios = ratio_rows(shown).set_index("term")[list(FIELDS)].reindex(shown["term"])
        label = label_for(self.ratio)
        heading = f"{label} ({100 * level:g}% CI)" if self.is_tested else label
        columns: dict[str, list[Cell]] = {
            "Term": [units.cell(term) for term in shown["term"]],
            "Coefficient": [Number(value) for value in shown["estimate"]],
            heading: [
                None if np.isnan(r.estimate) else cell_for(self.ratio, r.estimate, r.lower, r.upper)
                for r in ratios.itertuples()
            ],
        }
        if self.is_tested:
            columns["p"] = [PValue(p) for p in shown["p_value"]]
        is_stated = any(units[term].words for term in shown["term"])
        note = _PER_STATED_UNIT() if is_stated else _PER_UNIT(ratio=label)
        notes = [note, *reference_levels(design)]
        return self._table(caption_of(title, self.ratio), columns, "Selection frequency", notes)

    def for_terminal(
        self, title: str, step_units: Mapping[str, str], notes: Sequence[str]
    ) -> Table:
        """``step_units`` are those that the steps gave to terms."""
        units, shown = self.units, self.rows
        ratios = ratio_rows(units.scaled(shown)).set_index("term")["estimate"]
        columns: dict[str, list[Cell]] = {
            "": [term_cell(term, step_units) for term in shown["term"]],
            "Estimate": [Number(value) for value in shown["estimate"]],
        }
        if self.is_tested:
            columns["Std. error"] = [Number(se) for se in shown["se"]]
            wald = [Number(z, 2) for z in shown["estimate"] / shown["se"]]
            columns["t" if FRACTION in shown else "z"] = list(wald)
            columns["p"] = [PValue(p) for p in shown["p_value"]]
            if FRACTION in shown:
                columns["FMI"] = [Number(fraction, 2) for fraction in shown[FRACTION]]
        columns[label_for(self.ratio)] = [
            cell_for(self.ratio, ratios[term]) if term in ratios else None for term in shown["term"]
        ]
        if any(units[term].size != 1 for term in shown["term"]):
            columns["Ratio per"] = [units[term].words for term in shown["term"]]
        return self._table(title, columns, "Selected", notes)

    def _table(
        self, title: Cell, columns: dict[str, list[Cell]], selected: str, notes: Sequence[str]
    ) -> Table:
        """With a last column of selection frequencies, headed ``selected``, if a step has them."""
        own = self._percents("selection_frequency")
        shared, terms = self._percents("group_selection_frequency"), self.rows["term"]
        if own and not (self.has_signature and own.keys().isdisjoint(terms)):
            columns[selected] = [
                Text("{} ({})", own[term], shared[term]) if term in shared else own.get(term)
                for term in terms
            ]
            if shared.keys() & set(terms):
                notes = [*notes, _WITH_COPIES()]
        rows = [Row(cells) for cells in zip(*columns.values(), strict=True)]
        return Table(title, list(columns), rows, notes=notes)

    def _percents(self, statistic: str) -> dict[str, Percent]:
        rows = self.estimates[self.estimates["statistic"] == statistic]
        return {row.term: Percent(row.estimate) for row in rows.itertuples()}
