"""Features' distributions by group."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from radstats.figures.style import COLOURS, DOUBLE_COLUMN, new_figure, styled

_PANELS_ACROSS = 2


@styled
def distributions_plot(
    features: Mapping[str, Sequence[np.ndarray]], groups: Sequence[str]
) -> Figure:
    """One panel per feature, with a box over the points of each group's values."""
    n_rows = math.ceil(len(features) / _PANELS_ACROSS)
    figure = new_figure(DOUBLE_COLUMN, n_rows * (0.6 + 0.35 * len(groups)))
    jitter = np.random.default_rng(0)
    for panel, (name, samples) in enumerate(features.items(), 1):
        axes = figure.add_subplot(n_rows, _PANELS_ACROSS, panel)
        for k, values in enumerate(samples):
            heights = k + jitter.uniform(-0.3, 0.3, len(values))
            colour = COLOURS[k % len(COLOURS)]
            axes.scatter(values, heights, s=3, color=colour, alpha=0.4, lw=0, rasterized=True)
            quartiles = np.quantile(values, [0.25, 0.5, 0.75]) if len(values) else [np.nan] * 3
            axes.barh(k, quartiles[2] - quartiles[0], 0.7, quartiles[0], fill=False, lw=0.8)
            axes.vlines(quartiles[1], k - 0.35, k + 0.35, color="black", lw=1.3)
        axes.use_sticky_edges = False
        axes.set_yticks(range(len(groups)), groups)
        axes.set_xlabel(name, fontsize=7)
        axes.invert_yaxis()
    return figure
