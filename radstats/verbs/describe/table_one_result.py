"""The result of ``table_one``."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from radstats.notes import Note, Sentence, paragraph
from radstats.result import Plot, Result
from radstats.tables.cells import Cell, Count, Name, Number, Percent, PValue, Range, Text
from radstats.tables.labels import LabelMap, Labels, in_mid_sentence
from radstats.tables.styles import Written
from radstats.tables.table import Row, Span, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OVERALL = "Overall"
_SUMMARIES = {
    "count": Sentence("table_one_count", "n (%)"),
    "mean": Sentence("table_one_mean", "mean (SD)"),
    "median": Sentence("table_one_median", "median [IQR]"),
}
_MARKS = "*†‡§¶‖#"
_MOST_PANELS = 12

_DISTRIBUTIONS = Sentence(
    "table_one_distributions",
    "Distribution of {which} by {group:prose}. Boxes mark the median and the quartiles, and each "
    "point is a {#row}",
)
_EACH = Sentence("table_one_each_number", "each variable")()
_FIRST = Sentence("table_one_first_numbers", "the first {n} variables")
_MISSING = Sentence("table_one_missing", "Missing values are left out of percentages and tests.")
NO_OR_YES = Sentence("table_one_no_or_yes", "{by} ({levels:or})")
_MARKED = Sentence("table_one_marked_test", "{mark} {test}.")
_ROWS = Sentence(
    "table_one_rows",
    "n counts {#rows}. A patient who is in several groups counts in each; {p}-values allow for "
    "clustering by patient.",
)
_LARGEST = Sentence("table_one_largest", "SMD is the largest between any two groups.")
_METHODS = Sentence("table_one_methods", "Characteristics were summarised as {summaries:* or }.")
_COMPARED = Sentence(
    "table_one_compared",
    "Groups were compared by {tests:or}, and by standardised differences.",
)
_THE_TEST = Sentence("table_one_the_test", "the {test}")
_CORRECTED = Sentence(
    "table_one_corrected",
    "Each test was corrected, on the χ² scale, by the design effect of clustering by patient "
    "({@Rao and Scott 1984}).",
)
_APPROXIMATE = Sentence(
    "table_one_approximate",
    "The correction of the groups' tests for clustering is approximate, and never lowered a "
    "{p}-value.",
    detail=True,
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Characteristics(Result):
    """Rows of ``n``, ``patients``, ``count``, ``mean``, ``median`` and ``missing`` by ``group``.

    Each ``term`` also has a ``test`` and a ``standardised_difference``.
    """

    grouping: str | None
    groups: tuple[str, ...]
    per_patient: tuple[str, ...]
    clustered: bool
    labels: LabelMap
    _samples: Mapping[str, Sequence[np.ndarray]]

    @property
    def _tests(self) -> dict[str, str]:
        """The footnote mark of each test that was used."""
        tested = self.estimates.dropna(subset="p_value")
        used = tested["test"].unique() if len(tested) else []
        return dict(zip(used, _MARKS, strict=False))

    def _tables(self) -> dict[str, Table]:
        compared = len(self.groups) > 1
        sizes = self.estimates[self.estimates["statistic"] == "n"]["estimate"]
        headings = [
            Text("{} (n = {})", name, Count(int(n)))
            for name, n in zip((OVERALL, *self.groups), sizes, strict=True)
        ]
        columns: list[Cell] = ["Characteristic", *headings]
        if compared:
            columns += ["p", "SMD"]
        rows = []
        if self.clustered:
            patients = self.estimates[self.estimates["statistic"] == "patients"]
            rows.append(Row(["Patients", *map(_count, patients["estimate"])]))
        for name, part in self.estimates.groupby("term", sort=False):
            rows += self._variable_rows(str(name), part)
        padded = [
            Row([*row.cells, *[None] * (len(columns) - len(row.cells))], row.indent) for row in rows
        ]
        spans = [Span(self._name(self.grouping), 2, len(self.groups) + 1)] if self.grouping else []
        notes = self._footnotes() if compared else []
        if (self.estimates.loc[self.estimates["statistic"] == "missing", "estimate"] > 0).any():
            notes.append(_MISSING())
        caption: Cell = "Characteristics of the study population"
        if self.grouping:
            name = self._name(self.grouping)
            if isinstance(name, str):
                name = in_mid_sentence(name)
            by: Cell = Text("by {}", name)
            if _is_no_or_yes(self.groups):
                levels = map(str.lower, self.groups)
                by = NO_OR_YES(by=Written.of(by), levels=levels, column=self.grouping)
            caption = Text("{}, {}", caption, by)
        return {"characteristics": Table(caption, columns, padded, spans, notes)}

    def _plots(self) -> dict[str, Plot]:
        shown = list(self._samples)[:_MOST_PANELS]
        if not shown:
            return {}

        def draw() -> "Figure":
            from radstats.figures.distributions import distributions_plot

            known = {name: [own[~np.isnan(own)] for own in self._samples[name]] for name in shown}
            return distributions_plot(known, self.groups)

        which = _EACH if len(shown) == len(self._samples) else _FIRST(n=len(shown))
        caption = _DISTRIBUTIONS(which=which, group=self.grouping)
        return {"distributions": Plot(caption, draw, in_report=False)}

    def _name(self, name: str) -> Cell:
        if name in self.labels:
            return Labels(self.labels).term(name)
        from_file = self.source.labels
        return Name(name, Labels(from_file).term(name)) if name in from_file else Name(name)

    def _variable_rows(self, name: str, part: pd.DataFrame) -> list[Row]:
        kind = part["statistic"].iloc[0]
        summaries = part[part["statistic"] == kind]
        unit = ", per patient" if name in self.per_patient else ""
        label = Text("{}, {}{}", self._name(name), _SUMMARIES[kind](), unit)
        comparison: list[Cell] = []
        for row in part[part["statistic"] == "test"].itertuples():
            difference = part.loc[part["statistic"] == "standardised_difference", "estimate"]
            p_value = Text("{}{}", PValue(row.p_value), self._tests.get(row.test))
            comparison = [None if np.isnan(row.p_value) else p_value, Number(difference.iloc[0], 2)]
        levels = list(summaries["level"].unique()) if kind == "count" else []
        if _is_no_or_yes(levels):
            if levels[1] == "1":
                label = Text("{} = 1, {}{}", self._name(name), _SUMMARIES[kind](), unit)
            present = summaries[summaries["level"] == levels[1]]
            rows = [Row([label, *map(_share, present.itertuples()), *comparison])]
        elif kind == "count":
            rows = [Row([label, *[None] * (len(self.groups) + 1), *comparison])]
            rows += [
                Row([str(level), *map(_share, cells.itertuples())], indent=1)
                for level, cells in summaries.groupby("level", sort=False)
            ]
        else:
            rows = [Row([label, *_summaries(summaries, kind), *comparison])]
        missing = part.loc[part["statistic"] == "missing", "estimate"]
        if missing.any():
            rows.append(Row(["Missing", *map(_count, missing)], indent=1))
        return rows

    def _footnotes(self) -> list[Cell]:
        notes: list[Cell] = []
        if self._tests:
            notes.append(
                paragraph(
                    _MARKED(mark=mark, test=name[0].upper() + name[1:])
                    for name, mark in self._tests.items()
                )
            )
        if self.clustered:
            notes.append(_ROWS())
        if len(self.groups) > 2:
            notes.append(_LARGEST())
        return notes

    def _methods(self) -> list[Note]:
        return methods_of_tables([self])


def methods_of_tables(tables: Sequence[Characteristics]) -> list[Note]:
    """One account for all of them."""
    present = {kind for table in tables for kind in table.estimates["statistic"]}
    shown = [summary() for kind, summary in _SUMMARIES.items() if kind in present]
    sentences = [_METHODS(summaries=shown)]
    if tests := dict.fromkeys(test for table in tables for test in table._tests):
        named = [test if "'s " in test else _THE_TEST(test=test) for test in tests]
        sentences.append(_COMPARED(tests=named))
    if any(table._tests and table.clustered for table in tables):
        sentences += [_CORRECTED(), _APPROXIMATE()]
    return sentences


def _is_no_or_yes(levels: Sequence[str]) -> bool:
    return [level.lower() for level in levels] in (["no", "yes"], ["0", "1"])


def _count(value: float) -> Cell:
    return Count(int(value))


def _share(row: Any) -> Cell:
    return Text("{} ({})", _count(row.estimate), Percent(row.share))


def _summaries(rows: pd.DataFrame, kind: str) -> list[Cell]:
    """A numeric variable in each group. A group in which it is never known has no cell."""
    if kind == "mean":
        cells = [Text("{} ({})", Number(row.estimate), Number(row.sd)) for row in rows.itertuples()]
    else:
        digits = _exact_digits(rows[["estimate", "q1", "q3"]].dropna().to_numpy())
        cells = [
            Text("{} [{}]", Number(row.estimate, digits), Range(row.q1, row.q3, digits))
            for row in rows.itertuples()
        ]
    return [
        cell if known else None for cell, known in zip(cells, rows["estimate"].notna(), strict=True)
    ]


def _exact_digits(values: np.ndarray) -> int | None:
    """The few decimals that write all these exactly, as for ratings or ages; or None."""
    most = 2 if (np.abs(values) < 10).all() else 1
    exact = (d for d in range(most + 1) if np.allclose(values.round(d), values, rtol=1e-12, atol=0))
    return next(exact, None)
