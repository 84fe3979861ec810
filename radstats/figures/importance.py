"""How much each variable matters, as bars."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from radstats.figures.labels import shortened
from radstats.figures.style import COLOURS, DOUBLE_COLUMN, GREY, SINGLE_COLUMN, new_figure, styled


@styled
def importance_plot(
    names: Sequence[str], importance: np.ndarray, *, label: str = "Fall in out-of-bag C index"
) -> Figure:
    """One bar per name, from the top down."""
    labels = [shortened(name) for name in names]
    width = DOUBLE_COLUMN if max(map(len, labels)) > 22 else SINGLE_COLUMN
    figure = new_figure(width, 1.1 + 0.16 * len(labels))
    axes = figure.subplots()
    axes.barh(range(len(labels)), importance, color=COLOURS[0])
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(labels)), labels, fontsize=7)
    axes.tick_params(axis="y", length=0)
    axes.set(ylim=(len(labels) - 0.4, -0.6), xlabel=label)
    return figure
