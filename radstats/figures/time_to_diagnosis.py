"""Each patient's score against the time of diagnosis, across the bands of the risk groups."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from radstats.figures.kaplan_meier import group_colours
from radstats.figures.style import GREY, SINGLE_COLUMN, new_figure, styled


@styled
def time_to_diagnosis_plot(
    time: np.ndarray,
    events: np.ndarray,
    score: np.ndarray,
    cutoffs: Sequence[float],
    groups: Sequence[str],
    *,
    horizons: Sequence[float] = (),
    time_label: str = "Time",
    non_event: str = "Censored",
) -> Figure:
    """Events are filled and other rows hollow. Rising ``cutoffs`` lie between the ``groups``."""
    figure = new_figure(SINGLE_COLUMN + 1.2, 3.4)
    axes = figure.subplots()
    codes, seen = np.searchsorted(cutoffs, score, side="right"), events == 1
    palette = group_colours(len(groups))
    colours = np.array(palette)[codes]
    size = float(np.clip(3000 / len(time), 3, 16))
    axes.scatter(time[seen], score[seen], size, color=colours[seen], lw=0)
    axes.scatter(
        time[~seen], score[~seen], size, facecolor="none", edgecolor=colours[~seen], lw=0.5
    )
    for cutoff in cutoffs:
        axes.axhline(cutoff, color="black", lw=0.7, ls="--")
    for horizon in horizons:
        axes.axvline(horizon, color=GREY, lw=0.6, ls=":")
    axes.set(xlabel=time_label, ylabel="Score")
    keys = [
        axes.fill([], [], color=palette[k], label=groups[k])[0]
        for k in reversed(range(len(groups)))
    ]
    marks = [
        axes.plot([], [], "o", color=GREY, mfc=face, ms=4, mew=0.6, label=label)[0]
        for face, label in ((GREY, "Event"), ("none", non_event))
    ]
    figure.legend(handles=[*keys, *marks], loc="outside right center")
    return figure
