"""Estimates with their intervals, one per line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

from radstats.figures.labels import wrapped
from radstats.figures.style import COLOURS, DOUBLE_COLUMN, GREY, MOST_LINES, new_figure, styled
from radstats.figures.ticks import tick_text

_LABEL_WIDTH = 44
# A ratio's limit beyond this, or its inverse, would squeeze the other intervals.
_WIDEST_RATIO = 50


@dataclass(frozen=True)
class ForestRow:
    """One line, with ``text`` to its right. Without an estimate it shows only its words.

    ``kind`` is "estimate", "pooled" (a diamond) or "prediction" (a bar).
    """

    label: str
    estimate: float = np.nan
    lower: float = np.nan
    upper: float = np.nan
    text: str = ""
    kind: str = "estimate"


@styled
def forest_plot(
    rows: Sequence[ForestRow], *, label: str, reference: float | None = None, log: bool = False
) -> Figure:
    """Draw rows from the top. ``log`` suits odds and hazard ratios, with ``reference=1``.

    A limit that the axis cannot show, such as infinity, ends in an arrow. Estimates past the
    hundredth are counted, not drawn.
    """
    rows = _leading(rows)
    labels = [wrapped(row.label, _LABEL_WIDTH) for row in rows]
    lines = max((text.count("\n") + 1 for text in labels), default=1)
    letters = min(max(map(len, labels), default=0), _LABEL_WIDTH)
    letters += max((len(row.text) for row in rows), default=0)
    figure = new_figure(2.7 + 0.065 * letters, 0.7 + len(rows) * (0.1 + 0.13 * lines))
    axes = figure.subplots()
    _draw_panel(axes, rows, reference, _set_axis(axes, rows, reference, log))
    axes.set_xlabel(label)
    axes.set_yticks(range(len(rows)), labels)
    return figure


@styled
def forest_panels(panels: Mapping[str, Sequence[ForestRow]], *, label: str) -> Figure:
    """Ratios of the same rows from several analyses, side by side on one scale."""
    panels = {title: _leading(rows) for title, rows in panels.items()}
    every = [row for rows in panels.values() for row in rows]
    labels = [wrapped(row.label, _LABEL_WIDTH // 2 + 8) for row in next(iter(panels.values()))]
    lines = max(text.count("\n") + 1 for text in labels)
    figure = new_figure(DOUBLE_COLUMN, 0.9 + len(labels) * (0.08 + 0.13 * lines))
    letters = sum(max(len(row.text) for row in rows) for rows in panels.values())
    figure.plot_width = 1.15 * len(panels) + 0.055 * letters
    grid = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, rows) in zip(grid, panels.items(), strict=True):
        ends = _set_axis(axes, [_within_reach(row) for row in every], 1, log=True, most_ticks=4)
        _draw_panel(axes, rows, 1, ends).tick_params(labelsize=7)
        axes.set_xlabel(label)
        axes.set_title(title.replace(", ", ",\n"), fontsize=8)
    grid[0].set_yticks(range(len(labels)), labels)
    return figure


def _within_reach(row: ForestRow) -> ForestRow:
    low, high = min(1 / _WIDEST_RATIO, row.estimate), max(_WIDEST_RATIO, row.estimate)
    return replace(row, lower=max(row.lower, low), upper=min(row.upper, high))


def _draw_panel(
    axes: Axes, rows: Sequence[ForestRow], reference: float | None, ends: tuple[float, float]
) -> Any:
    """Returns the axis that holds the rows' texts."""
    if reference is not None:
        axes.axvline(reference, color=GREY, linewidth=0.6)
    for position, row in enumerate(rows):
        _draw_row(axes, row, position, ends)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    numbers = axes.secondary_yaxis("right")
    numbers.set_yticks(range(len(rows)), [row.text for row in rows])
    for side, spine in ((axes, "left"), (numbers, "right")):
        side.tick_params(axis="y", length=0)
        side.spines[spine].set_visible(False)
    return numbers


def _leading(rows: Sequence[ForestRow]) -> Sequence[ForestRow]:
    summaries = [row for row in rows[MOST_LINES:] if row.kind != "estimate"]
    n_hidden = len(rows[MOST_LINES:]) - len(summaries)
    if not n_hidden:
        return rows
    return [*rows[:MOST_LINES], ForestRow(f"{n_hidden:,} more, not shown"), *summaries]


def _set_axis(
    axes: Axes, rows: Sequence[ForestRow], reference: float | None, log: bool, most_ticks: int = 6
) -> tuple[float, float]:
    values = np.array(
        [reference, *(end for row in rows for end in (row.estimate, row.lower, row.upper))], float
    )
    values = values[np.isfinite(values) & ((values > 0) | (not log))]
    axes.set_xscale("log" if log else "linear")
    axes.plot(values, np.zeros_like(values), linestyle="none")
    low, high = axes.set_xlim(axes.get_xlim())
    if log:
        axes.xaxis.set_major_locator(FixedLocator(_ratio_ticks(low, high, most_ticks)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: tick_text(value)))
        axes.xaxis.set_minor_locator(NullLocator())
    return low, high


def _ratio_ticks(low: float, high: float, most: int) -> list[float]:
    """The finest round ratios of which at most so many fit."""
    if high / low < 5:
        ticks = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
        return [tick for tick in ticks if low <= tick <= high]
    powers = np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
    choices = [np.outer(10**powers, steps).ravel() for steps in ([1, 2, 5], [1, 3])]
    choices += [10 ** powers[powers % n == 0] for n in range(1, len(powers) + 1)]
    inside = (ticks[(ticks >= low) & (ticks <= high)].tolist() for ticks in choices)
    return next(ticks for ticks in inside if len(ticks) <= most)


def _draw_row(axes: Axes, row: ForestRow, position: int, ends: tuple[float, float]) -> None:
    lower, upper = np.clip([row.lower, row.upper], *ends)
    if row.kind == "pooled":
        heights = position + np.array([0, 0.3, 0, -0.3])
        axes.fill([lower, row.estimate, upper, row.estimate], heights, color="black", linewidth=0)
    elif row.kind == "prediction":
        axes.hlines(position, lower, upper, color=COLOURS[1], linewidth=3)
    else:
        axes.hlines(position, lower, upper, color=COLOURS[0])
        axes.plot(row.estimate, position, "s", color=COLOURS[0], markersize=4)
    for end, beyond, arrow in ((lower, row.lower < lower, "<"), (upper, row.upper > upper, ">")):
        if beyond:
            axes.plot(end, position, arrow, color=COLOURS[0], markersize=4, clip_on=False)
