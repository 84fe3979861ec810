"""What variables contribute to predictions: for everyone, along each variable, and for one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.stats import rankdata

from radstats.figures.labels import shortened, wrapped
from radstats.figures.style import COLOURS, DOUBLE_COLUMN, GREY, SINGLE_COLUMN, new_figure, styled
from radstats.figures.ticks import tick_texts

_LOW_TO_HIGH = LinearSegmentedColormap.from_list("low_to_high", [COLOURS[0], "#B9A3C9", COLOURS[1]])
_BINS = 80
_PANELS_ACROSS = 3


@dataclass(frozen=True)
class EffectPanel:
    """``curve`` and ``points`` are each x and y. A category has ``levels``, by their x."""

    name: str
    curve: tuple[np.ndarray, np.ndarray]
    points: tuple[np.ndarray, np.ndarray]
    levels: Mapping[float, str] | None


@styled
def beeswarm_plot(
    names: Sequence[str], contributions: np.ndarray, values: np.ndarray, *, label: str
) -> Figure:
    """A line for each column, coloured by the rank of its ``values``; grey where missing."""
    figure = new_figure(0.8 * DOUBLE_COLUMN, 1.1 + 0.28 * len(names))
    axes = figure.subplots()
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    width = (np.ptp(contributions) or 1.0) / _BINS
    for line, (x, own) in enumerate(zip(contributions.T, values.T, strict=True)):
        known = ~np.isnan(own)
        ranks = (rankdata(own, nan_policy="omit") - 0.5) / max(known.sum(), 1)
        colours = _LOW_TO_HIGH.with_extremes(bad=GREY)(ranks)
        axes.scatter(x, line + _swarm(x, width), 6, colours, linewidths=0, rasterized=True)
    _name_lines(axes, names)
    axes.set_xlabel(label)
    key = figure.colorbar(ScalarMappable(cmap=_LOW_TO_HIGH), ax=axes, aspect=6 + 2 * len(names))
    key.set_ticks([0, 1], labels=["Low", "High"])
    key.set_label("Value", labelpad=-10)
    key.ax.spines[:].set_visible(False)
    return figure


@styled
def effects_plot(panels: Sequence[EffectPanel], *, label: str) -> Figure:
    """The panels share their vertical scale, so that a weak variable looks weak."""
    across = min(len(panels), _PANELS_ACROSS)
    down = -(-len(panels) // across)
    figure = new_figure(SINGLE_COLUMN if across == 1 else DOUBLE_COLUMN, 0.3 + 2.2 * down)
    grid = figure.subplots(down, across, sharey=True, squeeze=False)
    for axes, panel in zip(grid.flat, panels, strict=False):
        axes.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        unit = _draw_levels(axes, panel) if panel.levels else _draw_curve(axes, panel)
        name = wrapped(shortened(panel.name), 30)
        axes.set_xlabel(f"{name}\nin units of {unit}" if unit else name)
    for axes in grid.flat[len(panels) :]:
        axes.remove()
    for axes in grid[:, 0]:
        axes.set_ylabel(wrapped(label, 34))
    return figure


@styled
def waterfall_plot(steps: Mapping[str, float], baseline: float, *, label: str) -> Figure:
    """Each bar starts where the one above it ends, from ``baseline`` to the prediction."""
    sizes = np.array(list(steps.values()))
    ends = baseline + sizes.cumsum()
    figure = new_figure(0.8 * DOUBLE_COLUMN, 1.3 + 0.22 * len(sizes))
    axes = figure.subplots()
    axes.use_sticky_edges = False
    colours = [COLOURS[1] if size > 0 else COLOURS[0] for size in sizes]
    axes.barh(np.arange(len(sizes)), sizes, 0.6, ends - sizes, color=colours)
    for place, name, style in ((baseline, "Average", ":"), (ends[-1], "This patient", "-")):
        text = f"{name}, {place:.3g}".replace("-", "−")
        axes.axvline(place, color="black", linewidth=0.7, linestyle=style, label=text)
    _name_lines(axes, list(steps))
    numbers = axes.secondary_yaxis("right")
    numbers.set_yticks(range(len(sizes)), [f"{size:+.3f}".replace("-", "−") for size in sizes])
    numbers.tick_params(length=0)
    numbers.spines["right"].set_visible(False)
    axes.set_xlabel(label)
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def _name_lines(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(shortened, names)))
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _swarm(x: np.ndarray, width: float) -> np.ndarray:
    """Offsets that pile the points of each bin on alternate sides, within 0.4 of their line."""
    bins = np.round(x / width)
    order = np.argsort(bins, kind="stable")
    place = np.empty(len(x))
    place[order] = np.arange(len(x)) - np.searchsorted(bins[order], bins[order])
    offsets = np.ceil(place / 2) * (-1) ** place
    return offsets * min(0.08, 0.4 / max(np.abs(offsets).max(), 1))


def _draw_curve(axes: Axes, panel: EffectPanel) -> str:
    """Returns any power of ten that is the unit of the ticks."""
    axes.scatter(*panel.points, 5, COLOURS[0], alpha=0.5, linewidths=0, rasterized=True)
    axes.plot(*panel.curve, color="black", linewidth=0.9)
    low, high = axes.get_xlim()
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
    inside = [float(f"{tick:.10g}") for tick in ticks if low <= tick <= high]
    texts, unit = tick_texts(inside)
    axes.set_xticks(inside, texts)
    return unit


def _draw_levels(axes: Axes, panel: EffectPanel) -> str:
    assert panel.levels is not None
    (codes, heights), (x, y) = panel.curve, panel.points
    places, known = np.arange(len(codes)), ~np.isnan(x)
    # A fixed spread, so that the figure is the same on every run.
    jitter = (np.arange(known.sum()) * 0.618 % 1 - 0.5) * 0.4
    at = np.searchsorted(codes, x[known]) + jitter
    axes.scatter(at, y[known], 5, COLOURS[0], alpha=0.5, linewidths=0, rasterized=True)
    axes.hlines(heights, places - 0.3, places + 0.3, "black", linewidth=0.9)
    names = [panel.levels[code] for code in codes]
    axes.set_xticks(places, names)
    if len(names) * max(map(len, names)) > 30:
        axes.set_xticks(places, names, rotation=40, ha="right")
    return ""
