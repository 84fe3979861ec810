"""Labelled curves with bands, told apart by colour and by dashes."""

from collections.abc import Mapping
from typing import Any, TypeAlias, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from radstats.figures.labels import wrapped
from radstats.figures.style import COLOURS, LINES

# The lower and the upper limits along a curve: a pair of arrays, or an array with two rows.
Band: TypeAlias = tuple[np.ndarray, np.ndarray] | np.ndarray

# A wider legend would cover the curves, so it goes below them.
_LONGEST_INSIDE = 32


def draw_curves(
    axes: Axes,
    curves: Mapping[str, tuple[np.ndarray, np.ndarray]],
    bands: Mapping[str, Band] | None = None,
) -> list[Line2D]:
    """Draw each label's (x, y), shading the labels that have a band."""
    lines = []
    for i, (label, (x, y)) in enumerate(curves.items()):
        colour, dashes = COLOURS[i % len(COLOURS)], LINES[i % len(LINES)]
        marker = "o" if len(x) == 1 else ""
        lines += axes.plot(x, y, color=colour, linestyle=dashes, marker=marker, label=label)
        if bands and label in bands:
            lower, upper = bands[label]
            axes.fill_between(x, lower, upper, color=colour, alpha=0.15, linewidth=0)
    return lines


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
