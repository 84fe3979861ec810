"""Performance within each of several groups, tested for differences, and pooled over centres."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from radstats.data.columns import label
from radstats.data.layout import Counts
from radstats.errors import FitError
from radstats.inference.binary.results import with_interval
from radstats.inference.pooling import Pooled, pool
from radstats.notes import LABELLED, ROWS_HEADING, Sentence, first_of
from radstats.outcomes.findings import Findings, TidyRow
from radstats.outcomes.kinds import chance_level
from radstats.outcomes.metric import METRICS, Key
from radstats.result import FIELDS, Plot, tidy_frame
from radstats.tables.cells import Cell, Count, Name, Percent, Text
from radstats.tables.styles import plain
from radstats.tables.table import Row, Table
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.rows import by_key, cell_of, label_of
from radstats.verbs.performance.subgroup_tests import is_compared_between_groups, subgroup_tests

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEGEND = Sentence(
    "groups_legend",
    "Pooled by random effects, over the groups that have an interval; two are needed, and three "
    "for the prediction interval of a new group.",
)()
_SCALES = Sentence(
    "groups_pooling_scales",
    "Discrimination, sensitivity and specificity were pooled on the logit scale, the ratio of "
    "observed to expected events on the log scale, and the rest as they were,",
)()


@dataclass(frozen=True, eq=False)
class ByGroup:
    """``rows`` are tidy, with a ``group`` or else the ``method`` "pooled" or "prediction".

    Only centres are pooled: they stand for others like them, as the two sexes do not.
    """

    column: str
    level: float
    counts: Mapping[object, Counts]
    rows: tuple[TidyRow, ...]
    pooled: Mapping[Key, Pooled]
    notes: tuple[str, ...]
    tests: Breakdown
    are_centres: bool

    @classmethod
    def of(
        cls,
        column: str,
        findings: Mapping[object, Findings],
        counts: Mapping[object, Counts],
        level: float,
        *,
        are_centres: bool = True,
    ) -> "ByGroup":
        """Every group gets a row for every measure, missing where it has none."""
        found = {
            group: {Key.of(pd.Series(row)): row for row in own.rows}
            for group, own in findings.items()
        }
        notes = _owned_notes(findings)
        rows, pooled = [], {}
        for key in dict.fromkeys(key for own in found.values() for key in own):
            own_rows = [
                found[group].get(key, key.row())
                | {"model": None, "group": group, "n": n.rows, "events": n.events}
                for group, n in counts.items()
            ]
            rows += own_rows
            if not (are_centres and is_compared_between_groups(key)):
                continue
            result = _pool(key, tidy_frame(own_rows), level)
            rows += _pooled_rows(key, result)
            if result is not None:
                pooled[key] = result
                notes += [LABELLED(label=label_of(key), text=note) for note in result.notes]
        tests = subgroup_tests(column, [row for row in rows if "group" in row], level)
        return cls(column, level, counts, tuple(rows), pooled, tuple(notes), tests, are_centres)

    def table(self, caption: Cell) -> Table:
        """A block per measure: the groups, their mean, and the range for a new group."""
        lines = []
        for key, rows in by_key(tidy_frame(self.rows)).items():
            if is_compared_between_groups(key):
                lines.append(Row([label_of(key)], heading=True))
                lines += filter(None, (self._line(key, row) for row in rows))
        columns = ["Measure", ROWS_HEADING, "Events", with_interval("Estimate", self.level), "I²"]
        if self.are_centres:
            return Table(caption, columns, lines, notes=[_LEGEND, *self.notes])
        lines = [line if line.heading else replace(line, cells=line.cells[:-1]) for line in lines]
        return Table(caption, columns[:-1], lines, notes=list(self.notes))

    def plots(self) -> dict[str, Plot]:
        """A forest plot per measure. Those of discrimination come first, and go into reports."""
        plots: dict[str, Plot] = {}
        for key, rows in by_key(tidy_frame(self.rows)).items():
            caption = Text("{} by {}", label_of(key), Name(self.column))
            if key in self.pooled:
                forest = self.pooled[key].plots()["forest"]
                plot = replace(forest, caption=Text("{}, and pooled", caption))
            elif is_compared_between_groups(key) and not self.are_centres:
                plot = Plot(caption, partial(_forest, key, rows, self.level))
            else:
                continue
            name = "_".join(map(label, ["forest", *(key.row().values() if plots else [])]))
            plots[name] = replace(plot, in_report=chance_level(key.statistic) is not None)
        return plots

    def methods(self) -> list[str]:
        if not self.pooled:
            return list(self.tests.methods)
        result = max(self.pooled.values(), key=lambda each: len(each.estimates))
        return [*self.tests.methods, result.methods_after(_SCALES)]

    def concerns(self) -> list[str]:
        ranking = (each for key, each in self.pooled.items() if chance_level(key.statistic))
        few_groups = (concern for each in ranking for concern in each.concerns())
        return list(dict.fromkeys([*few_groups, *self.tests.concerns]))

    def _line(self, key: Key, row: Any) -> Row | None:
        cells: list[Cell]
        if pd.notna(row.group):
            cells = [label(row.group), Count(int(row.n)), Count(int(row.events))]
            return Row([*cells, cell_of(row), None], indent=1)
        if np.isnan(row.lower):
            return None
        if row.method == "prediction":
            return Row(["Predicted in a new group", None, None, cell_of(row), None], indent=1)
        return Row(["Pooled", None, None, cell_of(row), Percent(row.i_squared, 0)], indent=1)


def _forest(key: Key, rows: Sequence[Any], level: float) -> "Figure":
    from radstats.figures.forest import ForestRow, forest_plot

    lines = [
        ForestRow(label(row.group), row.estimate, row.lower, row.upper, plain(cell_of(row)))
        for row in rows
    ]
    metric = METRICS[key.statistic]
    reference = metric.ideal if metric.chance is None else metric.chance
    return forest_plot(lines, label=with_interval(label_of(key), level), reference=reference)


def _owned_notes(findings: Mapping[object, Findings]) -> list[str]:
    """Each note once, after the groups that it is about unless that is all of them."""
    owners = defaultdict(list)
    for group, own in findings.items():
        for note in own.notes:
            owners[note].append(label(group))
    return [
        note
        if len(groups) == len(findings)
        else LABELLED(label=first_of(groups, most=len(groups)), text=note)
        for note, groups in owners.items()
    ]


def _pool(key: Key, rows: pd.DataFrame, level: float) -> Pooled | None:
    rows = rows[np.isfinite(rows[list(FIELDS[:4])]).all(axis=1) & (rows["lower"] < rows["upper"])]
    if len(rows) < 2:
        return None
    try:
        return pool(
            rows["estimate"],
            # The limits of a calibration line allow for more than its regression's own error.
            None if METRICS[key.statistic].faults else rows["se"],
            lower=rows["lower"],
            upper=rows["upper"],
            group=rows["group"].map(label),
            statistic=key.statistic,
            level=level,
        )
    except FitError:
        return None


def _pooled_rows(key: Key, result: Pooled | None) -> list[TidyRow]:
    rows = [key.row() | {"method": method} for method in ("pooled", "prediction")]
    if result is not None:
        for row, name in zip(rows, (key.statistic, "prediction"), strict=True):
            row |= {field: getattr(result[name], field) for field in FIELDS}
        rows[0] |= {name: result[name].estimate for name in ("tau_squared", "i_squared")}
    return rows
