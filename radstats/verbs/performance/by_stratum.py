"""A stratified model's performance in each stratum, pooled, and within strata."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from radstats.inference.binary.results import with_interval
from radstats.notes import ROWS_HEADING, Sentence, ask
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.metric import Key
from radstats.outcomes.metrics import ACCURACY, AUC
from radstats.outcomes.validation_set import ModelOutput, ValidationSet
from radstats.result import Plot, tidy_frame
from radstats.tables.cells import Cell, Count, Name, Text
from radstats.tables.styles import Written, plain
from radstats.tables.table import Row, Table
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.rows import by_key, cell_of, label_of
from radstats.verbs.performance.within_strata import WITHIN, Strata, with_within, within_auc

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN = (AUC.name, ACCURACY.name, "sensitivity", "specificity")
_AUC = Key(AUC.name)
_LARGE_GAP = 0.05

_WITHIN_NOTE = Sentence(
    "strata_within_legend",
    "The AUC within strata compares only pairs of {#rows} from the same stratum. The pooled AUC "
    "also gets credit for the strata's different risks.",
)()
_BLANK = Sentence("strata_blank", "A blank estimate lacks events or non-events.")()
_IN_EACH = Sentence("strata_each_estimated", "Performance was also estimated in each stratum.")()
_WITHIN_METHODS = Sentence(
    "strata_within_methods",
    "The AUC within strata was the share of rightly ordered pairs among those whose two {#rows} "
    "lay in the same stratum.",
)()
_NEEDS_CUTOFF = Sentence(
    "strata_needs_cutoff", "Confusion matrices need a cutoff in the model, such as cutoffs=0.5."
)()
_NEAR_CHANCE = Sentence(
    "strata_near_chance", "The AUC within strata, {within}, is compatible with chance."
)
_KNOWS_MORE = Sentence(
    "strata_knows_more", "Does the model know more than each {#row}'s stratum?"
)()
_GAP = Sentence("strata_gap", "The pooled AUC is {pooled:.3f}, but within strata it is {within}.")
_HOW_MUCH = Sentence(
    "strata_how_much", "How much of the claim rests on the stratifying column alone?"
)()


def strata_breakdown(
    overall: Sequence[TidyRow], by_stratum: Mapping[str, Sequence[TidyRow]], level: float
) -> Breakdown:
    """From tidy rows; those of a stratum have its ``n`` and ``events``. The first method shows."""
    rows = tuple(row | {"group": label} for label, own in by_stratum.items() for row in own)
    frame = tidy_frame([*rows, *overall])
    if "method" in frame and frame["method"].notna().any():
        frame = frame[frame["method"] == frame["method"].iloc[0]]
    measures = by_key(frame)
    (within,), aucs = measures[Key(WITHIN)], measures.get(_AUC, [])
    lines = []
    for key in (each for name in _SHOWN for each in measures if each.statistic == name):
        lines.append(Row([label_of(key)], heading=True))
        shown = [*measures[key], within] if key == _AUC else measures[key]
        lines += [Row([Name(_label(row)), *_sizes(row), cell_of(row)], indent=1) for row in shown]
    notes = [_WITHIN_NOTE]
    if any(not line.heading and line.cells[-1] is None for line in lines):
        notes.append(_BLANK)
    columns = ["Measure", ROWS_HEADING, "Events", with_interval("Estimate", level)]
    table = Table("Performance in each stratum", columns, lines, notes=notes)
    plot = Plot(
        "The AUC in each stratum, pooled, and within strata", lambda: _forest([*aucs, within])
    )
    return Breakdown(
        rows=rows,
        groups=tuple(by_stratum),
        notes=(_WITHIN_NOTE,),
        methods=(_IN_EACH, _WITHIN_METHODS),
        concerns=_concerns(within, [row for row in aucs if pd.isna(row.group)]),
        tables={"strata": table},
        plots={"strata": plot} if np.isfinite(within.estimate) else {},
    )


def on_new_patients(
    strata: Strata, cohort: ValidationSet, scored: ModelOutput, overall: Sequence[TidyRow]
) -> tuple[Sequence[TidyRow], Breakdown]:
    """A frozen fit's overall rows, with its AUC within strata; and each stratum's results."""
    if not strata:
        return overall, Breakdown()
    y, prediction = cohort.outcome.events, scored.prediction
    within = within_auc(y, prediction.score, [*strata.values()], cohort.clusters, cohort.level)
    overall = with_within(overall, [within])
    by_stratum = {}
    for label, mask in strata.items():
        found = (
            cohort.within(mask).performance({label: scored.take(mask)}).rows if mask.any() else ()
        )
        if not any(row["statistic"] == AUC.name for row in found):
            found = (_AUC.row(), *found)
        by_stratum[label] = [row | {"n": mask.sum(), "events": y[mask].sum()} for row in found]
    breakdown = strata_breakdown(overall, by_stratum, cohort.level)
    if scored.cutoffs:
        confusion = _confusion_table({**strata, "Pooled": np.ones(len(y), bool)}, y, scored)
        return overall, replace(breakdown, tables={**breakdown.tables, "confusion": confusion})
    return overall, replace(
        breakdown, tables={"strata": breakdown.tables["strata"].with_notes(_NEEDS_CUTOFF)}
    )


def _confusion_table(strata: Strata, y: np.ndarray, scored: ModelOutput) -> Table:
    lines = []
    for cutoff, positive in zip(scored.cutoffs, scored.prediction.positive.T, strict=True):
        lines.append(Row([Text("Cutoff: {}", cutoff.label)], heading=True))
        for label, rows in strata.items():
            cells = np.bincount((2 * (y == 1) + positive)[rows], minlength=4)[::-1].tolist()
            lines.append(Row([Name(label), *map(Count, cells)], indent=1))
    columns = ["Stratum", "True positive", "False negative", "False positive", "True negative"]
    return Table("Confusion matrix of each stratum", columns, lines)


def _label(row: Any) -> str:
    if row.statistic == WITHIN:
        return "Within strata"
    return "Pooled" if pd.isna(row.group) else row.group


def _sizes(row: Any) -> list[Cell]:
    return [None, None] if pd.isna(row.group) else [Count(int(row.n)), Count(int(row.events))]


def _concerns(within: Any, pooled: Sequence[Any]) -> tuple[str, ...]:
    shown = Written.of(cell_of(within))
    if within.lower <= AUC.chance:
        return (ask(_NEAR_CHANCE(within=shown), _KNOWS_MORE),)
    return tuple(
        ask(_GAP(pooled=row.estimate, within=shown), _HOW_MUCH)
        for row in pooled
        if row.estimate - within.estimate > _LARGE_GAP
    )


def _forest(rows: Sequence[Any]) -> "Figure":
    from radstats.figures.forest import ForestRow, forest_plot

    lines = []
    for row in rows:
        text, kind = plain(cell_of(row)), "pooled" if pd.isna(row.group) else "estimate"
        lines.append(ForestRow(_label(row), row.estimate, row.lower, row.upper, text, kind))
    return forest_plot(lines, label=AUC.statistic.label, reference=AUC.chance)
