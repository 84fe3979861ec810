"""Observed against predicted risk."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from radstats.figures.curves import Band, add_legend, are_crowded, band_by_band, draw_curves
from radstats.figures.style import GREY, new_figure, styled


@styled
def calibration_plot(
    curves: Mapping[str, tuple[np.ndarray, np.ndarray]],
    *,
    bands: Mapping[str, Band] | None = None,
    risks: Mapping[str, np.ndarray] | None = None,
) -> Figure:
    """Draw each label's (predicted, observed) risk, over a histogram of its predicted ``risks``."""
    # Low risks, as in screening, would otherwise huddle in a corner.
    highest = np.nanmax(np.concatenate([[0.01], *(np.ravel(curve) for curve in curves.values())]))
    top = 1.0 if highest > 0.6 else 1.15 * highest

    def paint(axes: Axes, *, with_bands: bool = True) -> list[Line2D]:
        ideal = axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6, label="Ideal")
        lines = draw_curves(axes, curves, bands if with_bands else None)
        axes.set(xlabel="Predicted risk", ylabel="Observed risk", xlim=(0, top), ylim=(0, top))
        return [*lines, *ideal]

    if bands and are_crowded(bands):
        return band_by_band(paint, curves, bands)
    figure = new_figure(height=3.9 if risks else 3.4)
    figure.painter = paint
    panels = figure.subplots(2, sharex=True, height_ratios=[6, 1]) if risks else [figure.subplots()]
    lines = paint(panels[0])
    add_legend(panels[0], lines, "best")
    panels[0].set_xlabel("")
    for label, line in zip(curves, lines, strict=False):
        if risks and label in risks:
            counts, edges = np.histogram(risks[label], 40, (0, top))
            panels[1].stairs(counts, edges, color=line.get_color(), fill=True, alpha=0.5)
            panels[1].set_ylabel("Count")
    panels[-1].set_xlabel("Predicted risk")
    figure.align_ylabels()
    return figure
