"""A signature's score by outcome, and its coefficients."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from radstats.figures.labels import shortened, wrapped
from radstats.figures.style import COLOURS, DOUBLE_COLUMN, GREY, SINGLE_COLUMN, new_figure, styled
from radstats.notes import ROWS_HEADING, in_figure


@styled
def score_plot(score: np.ndarray, groups: np.ndarray, labels: Sequence[str], name: str) -> Figure:
    """A waterfall of the rows, and a box for each group. ``groups`` are positions in ``labels``."""
    figure = new_figure(DOUBLE_COLUMN, 2.8)
    waterfall, boxes = figure.subplots(1, 2, sharey=True, width_ratios=[3, 1])
    order, jitter = np.argsort(score, kind="stable"), np.random.default_rng(0)
    edges = np.arange(len(score) + 1) + 0.5
    colours = [COLOURS[k % len(COLOURS)] for k in range(len(labels))]
    for k, colour in enumerate(colours):
        heights = np.where(groups[order] == k, score[order], 0)
        waterfall.stairs(heights, edges, baseline=0, fill=True, color=colour, lw=0)
        values = score[groups == k]
        places = k + jitter.uniform(-0.25, 0.25, len(values))
        boxes.scatter(places, values, s=4, color=colour, alpha=0.5, lw=0, rasterized=True)
        boxes.boxplot(
            values, positions=[k], widths=0.7, showfliers=False, medianprops={"color": "black"}
        )
    waterfall.axhline(0, color=GREY, linewidth=0.6)
    waterfall.set(xlabel=f"{in_figure(ROWS_HEADING)}, in order of score", xlim=edges[[0, -1]])
    waterfall.set_ylabel(shortened(name))
    waterfall.legend([Patch(color=c) for c in colours], labels, loc="upper left")
    boxes.set_xticks(range(len(labels)), [wrapped(label, 11) for label in labels])
    return figure


@styled
def coefficients_plot(coefficients: Mapping[str, float]) -> Figure:
    """One bar per feature, from the top down."""
    labels, values = [shortened(name) for name in coefficients], list(coefficients.values())
    width = DOUBLE_COLUMN if max(map(len, labels)) > 22 else SINGLE_COLUMN
    figure = new_figure(width, 1.1 + 0.16 * len(labels))
    axes = figure.subplots()
    axes.barh(range(len(labels)), values, color=[COLOURS[int(value > 0)] for value in values])
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.set_yticks(range(len(labels)), labels, fontsize=7)
    axes.tick_params(axis="y", length=0)
    axes.set(ylim=(len(labels) - 0.4, -0.6), xlabel="SDs of the score per SD")
    return figure
