"""Kaplan–Meier or Aalen–Johansen curves by group, above the numbers at risk."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from radstats.figures.labels import wrapped
from radstats.figures.style import SINGLE_COLUMN, new_figure, styled
from radstats.stats.round_off import latest_tie
from radstats.stats.survival.aalen_johansen import Incidence

# From cool to warm, each with its turn to be used. None is green, which would read as safe.
_COLOURS = {
    "#0072B2": 1,
    "#56B4E9": 4,
    "#332288": 7,
    "#999999": 8,
    "#000000": 6,
    "#CC79A7": 5,
    "#E69F00": 3,
    "#8C510A": 9,
    "#D55E00": 10,
    "#B2182B": 2,
}
_DASHES = ("-", "--", "-.", ":")
# More bands than this hide each other.
MOST_BANDS = 3


def group_colours(n_groups: int) -> list[str]:
    """The first group is blue and the last red."""
    colours = [colour for colour, turn in _COLOURS.items() if turn <= n_groups]
    return [colours[k % len(colours)] for k in range(n_groups)]


@styled
def kaplan_meier_plot(
    groups: Mapping[str, tuple[np.ndarray, ...]],
    *,
    cumulative: bool = False,
    reach: float | None = None,
    time_label: str = "Time",
    share_label: str = "",
    title: str | None = None,
    remarks: Sequence[str] = (),
) -> Figure:
    """Draw each label's (time, events), with a tick at each censoring. A group may be empty.

    A third array marks the rows with a competing event.

    Parameters
    ----------
    cumulative
        Draw the share with the event, rising from 0.
    reach
        In standard errors, of shaded log-log limits. They assume one row per patient.
    title, remarks
        What heads the legend; and lines such as a hazard ratio, which stand above the curves.
    """
    table_height = 0.1 + 0.17 * len(groups)
    figure = new_figure(SINGLE_COLUMN + 1, 3.1 + table_height + 0.13 * len(remarks))
    axes, table = figure.subplots(2, sharex=True, height_ratios=[2.4, table_height])
    end = max((time.max() for time, *_ in groups.values() if len(time)), default=0) or 1
    ticks = np.array(MaxNLocator(7, steps=[1, 2, 3, 5, 6, 10]).tick_values(0, end))
    if "month" in time_label.lower() and end >= 36:
        ticks = np.arange(0, end + 1, 12 * np.ceil(end / 96))
    ticks = ticks[(ticks >= 0) & (ticks <= end)]
    colours = group_colours(len(groups))
    for i, (time, *status) in enumerate(groups.values()):
        if len(time):
            look = colours[i], _DASHES[i % len(_DASHES)]
            _draw_curve(axes, Incidence.of(time, *status), look, cumulative, reach)
        for tick in ticks:
            table.text(tick, i, str((latest_tie(time) >= tick).sum()), ha="center", va="center")
    # Rare events would otherwise lie along the axis.
    top = min(1, max(1.3 * axes.dataLim.y1, 0.05)) if cumulative else 1
    axes.set(xlabel=time_label, ylabel=wrapped(share_label, 40), xticks=ticks)
    axes.set(xlim=(-0.06 * end, 1.04 * end), ylim=(-0.02 * top, 1.02 * top))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.tick_params(labelbottom=True)
    axes.set_title("\n".join(remarks), loc="right", fontsize=7)
    labels = [wrapped(str(label), 24) for label in groups]
    drawn = [label for label, (time, *_) in zip(labels, groups.values(), strict=True) if len(time)]
    if len(groups) > 1:
        curves = [line for line in axes.lines if line.get_marker() == "None"]
        axes.legend(curves, drawn, loc="best", title=title, title_fontsize=7, alignment="left")
    table.set_yticks(range(len(groups)), labels, fontsize=7)
    for label, colour in zip(table.get_yticklabels(), colours, strict=True):
        label.set_color(colour)
    table.set_ylim(len(groups) - 0.5, -0.5)
    table.set_title("Number at risk", loc="left", fontsize=8, pad=2)
    table.tick_params(length=0, labelbottom=False)
    table.spines[:].set_visible(False)
    return figure


def _draw_curve(
    axes: Axes, curve: Incidence, look: tuple[str, str], cumulative: bool, reach: float | None
) -> None:
    (colour, dashes), counts = look, curve.table
    survival = curve.survival(reach or 0)
    share, one, other = 1 - survival if cumulative else survival
    start, censored = 0 if cumulative else 1, counts.censored > 0
    axes.step(np.r_[0, counts.times], np.r_[start, share], where="post", color=colour, ls=dashes)
    axes.plot(counts.times[censored], share[censored], "|", color=colour, ms=4, mew=0.6)
    if reach is not None:
        axes.fill_between(counts.times, one, other, step="post", color=colour, alpha=0.12, lw=0)
