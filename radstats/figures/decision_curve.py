"""Net benefit against the risk threshold."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from radstats.figures.curves import Band, add_legend, are_crowded, band_by_band, draw_curves
from radstats.figures.style import GREY, new_figure, styled


@styled
def decision_curve_plot(
    thresholds: np.ndarray,
    curves: Mapping[str, np.ndarray],
    treat_all: np.ndarray,
    *,
    bands: Mapping[str, Band] | None = None,
) -> Figure:
    """Draw each label's net benefit beside those of treating everyone and no one."""
    along = {label: (thresholds, y) for label, y in curves.items()}
    # Net benefit falls without bound at high thresholds; only its positive part matters.
    top = np.nanmax(np.concatenate([[0.001], treat_all, *curves.values()]))

    def paint(axes: Axes, *, with_bands: bool = True) -> list[Line2D]:
        lines = draw_curves(axes, along, bands if with_bands else None)
        lines += axes.plot(thresholds, treat_all, color=GREY, dashes=(1, 1), label="Treat all")
        lines.append(axes.axhline(0, color="black", lw=0.6, dashes=(10, 4), label="Treat none"))
        axes.set(xlabel="Risk threshold", ylabel="Net benefit", ylim=(-0.2 * top, 1.25 * top))
        axes.margins(x=0)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        return lines

    if bands and are_crowded(bands):
        return band_by_band(paint, along, bands)
    figure = new_figure()
    figure.painter, axes = paint, figure.subplots()
    add_legend(axes, paint(axes), "best")
    return figure
