"""How far each row's predicted risk moves between resamples."""

import numpy as np
from matplotlib.figure import Figure

from radstats.figures.style import COLOURS, GREY, new_figure, styled


@styled
def instability_plot(risk: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> Figure:
    """One vertical line per row, over the central 95% of the risks that refits gave it."""
    figure = new_figure(height=3.5)
    axes = figure.subplots()
    opacity = float(np.clip(150 / len(risk), 0.05, 0.6))
    axes.vlines(risk, lower, upper, color=COLOURS[0], alpha=opacity, linewidth=0.8)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    axes.set(xlabel="Risk from the model", ylabel="Risk from refits (central 95%)", aspect="equal")
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return figure
