"""Labelled curves with bands, told apart by colour and by dashes."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from radstats.figures.labels import wrapped
from radstats.figures.style import DOUBLE_COLUMN, Painter, looks, new_figure

# The lower and the upper limits along a curve: a pair of arrays, or an array with two rows.
Band: TypeAlias = tuple[np.ndarray, np.ndarray] | np.ndarray

# A wider legend would cover the curves, so it goes below them.
_LONGEST_INSIDE = 32
# More bands than this hide each other, so each gets a panel of its own.
_MOST_BANDS = 2
_PANELS_ACROSS = 3


def draw_curves(
    axes: Axes,
    curves: Mapping[str, tuple[np.ndarray, np.ndarray]],
    bands: Mapping[str, Band] | None = None,
) -> list[Line2D]:
    """Draw each label's (x, y), shading the labels that have a band."""
    lines = []
    for (label, (x, y)), (colour, dashes) in zip(curves.items(), looks(curves), strict=True):
        marker = "o" if len(x) == 1 else ""
        lines += axes.plot(x, y, color=colour, linestyle=dashes, marker=marker, label=label)
        if bands and label in bands:
            lower, upper = bands[label]
            axes.fill_between(x, lower, upper, color=colour, alpha=0.15, linewidth=0)
    return lines


def are_crowded(bands: Mapping[str, Band] | None) -> bool:
    return len(bands or ()) > _MOST_BANDS


def band_by_band(
    paint: Painter, curves: Mapping[str, tuple[np.ndarray, np.ndarray]], bands: Mapping[str, Band]
) -> Figure:
    """A panel for each band, which shows all the curves."""
    depth = -(-len(bands) // _PANELS_ACROSS)
    figure = new_figure(DOUBLE_COLUMN, 0.4 + 2.3 * depth)
    figure.painter = paint
    colours = {label: colour for label, (colour, _) in zip(curves, looks(curves), strict=True)}
    for place, (label, (lower, upper)) in enumerate(bands.items(), 1):
        axes = figure.add_subplot(depth, _PANELS_ACROSS, place)
        lines = paint(axes, with_bands=False)
        axes.fill_between(curves[label][0], lower, upper, color=colours[label], alpha=0.15, lw=0)
        axes.set_title(wrapped(str(label), 30), loc="left", fontsize=8)
    legend_below(figure, lines, [str(line.get_label()) for line in lines])
    return figure


def legend_below(figure: Figure, lines: Sequence[Line2D], labels: Sequence[str]) -> None:
    """One legend for all the panels of a figure that is two columns wide."""
    shown = [wrapped(label, 45) for label in labels]
    across = max(1, 105 // (7 + max(len(line) for label in shown for line in label.split("\n"))))
    if sum(7 + len(label) for label in shown) <= 115:
        across = len(shown)
    figure.legend(lines, shown, loc="outside lower center", ncols=min(across, len(shown)))


def add_legend(axes: Axes, lines: list[Line2D], place: Any) -> None:
    """Name the lines. Labels are passed on, since matplotlib hides one that starts with "_"."""
    labels = [wrapped(str(line.get_label()), 50) for line in lines]
    if max(map(len, labels), default=0) <= _LONGEST_INSIDE:
        axes.legend(lines, labels, loc=place)
        return
    figure = cast(Figure, axes.figure)
    figure.legend(lines, labels, loc="outside lower left")
    depth = sum(label.count("\n") + 1 for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.15 * depth)
