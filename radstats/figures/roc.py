"""Receiver operating characteristic curves."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from radstats.figures.curves import add_legend, draw_curves
from radstats.figures.style import GREY, MARKERS, new_figure, styled


@styled
def roc_plot(
    curves: Mapping[str, tuple[np.ndarray, np.ndarray]],
    *,
    points: Mapping[str, tuple[float, float]] | None = None,
) -> Figure:
    """Draw each label's (false positive rate, sensitivity), and mark labelled operating points."""

    def paint(axes: Axes, *, with_bands: bool = True) -> list[Line2D]:
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
        lines = draw_curves(axes, curves)
        for i, (label, point) in enumerate((points or {}).items()):
            marker = MARKERS[i % len(MARKERS)]
            lines += axes.plot(*point, marker, color="black", markersize=4, label=label)
        axes.set(xlabel="1 − specificity", ylabel="Sensitivity", aspect="equal")
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        return lines

    figure = new_figure(height=3.5)
    figure.painter, axes = paint, figure.subplots()
    add_legend(axes, paint(axes), "lower right")
    return figure
