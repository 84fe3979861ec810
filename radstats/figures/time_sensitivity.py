"""Relative change against the time since baseline."""

import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, PercentFormatter

from radstats.figures.style import COLOURS, GREY, LINES, new_figure, styled


@styled
def time_sensitivity_plot(
    days: np.ndarray, changes: Mapping[str, np.ndarray], lines: np.ndarray
) -> Figure:
    """Draw each feature's changes; ``lines`` holds its intercept and its slope on log10 days."""
    figure = new_figure(height=3.0 + 0.17 * len(changes))
    axes = figure.subplots()
    axes.axhline(0, color=GREY, linewidth=0.5)
    ends = np.array([days.min(), days.max()])
    drawn = []
    for values, (start, slope), colour, style in zip(
        changes.values(), lines, COLOURS, LINES, strict=False
    ):
        axes.scatter(days, values, s=6, color=colour, alpha=0.35, lw=0)
        drawn += axes.plot(ends, start + slope * np.log10(ends), color=colour, ls=style, zorder=3)
    axes.set(xscale="log", xlabel="Days since baseline", ylabel="Relative change")
    # The default labels of a log axis are mathematical text, which the house style turns off.
    axes.xaxis.set_major_formatter(LogFormatter())
    axes.xaxis.set_minor_formatter(LogFormatter(minor_thresholds=(1.5, 0.5)))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(drawn, [textwrap.fill(name, 50) for name in changes], loc="outside lower left")
    return figure
