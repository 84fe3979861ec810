"""Receiver operating characteristic curves."""

import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from radstats.figures.style import COLOURS, GREY, LINES, new_figure, styled


@styled
def roc_plot(
    curves: Mapping[str, tuple[np.ndarray, np.ndarray]],
    *,
    points: Mapping[str, tuple[float, float]] | None = None,
) -> Figure:
    """Draw each label's (false positive rate, sensitivity), and mark labelled operating points."""
    figure = new_figure(height=3.5)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    lines = []
    for i, curve in enumerate(curves.values()):
        lines += axes.plot(*curve, color=COLOURS[i % len(COLOURS)], ls=LINES[i % len(LINES)])
    for i, point in enumerate((points or {}).values()):
        lines += axes.plot(*point, "osD^v"[i % 5], color="black", markersize=4)
    labels = [textwrap.fill(str(label), 40) for label in (*curves, *(points or {}))]
    axes.legend(lines, labels, loc="lower right")
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", aspect="equal")
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return figure
