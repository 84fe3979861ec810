"""Scales that turn predictors into points, and their total into a risk."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from radstats.errors import OptionError
from radstats.figures.style import COLOURS, DOUBLE_COLUMN, GREY, MOST_LINES, new_figure, styled
from radstats.figures.ticks import LETTER_POINTS

_FONT = 7
# Heights, in inches.
_TICK = 0.04
_LINE = 0.115
_GAP = 0.17
# Narrower scales than this would run their marks together.
_SCALE_INCHES = 5.8
_LONGEST_NAME = 20


@dataclass(frozen=True)
class Ruler:
    """A line with ``texts`` marked at ``points``. An empty text is a bare tick."""

    label: str
    points: np.ndarray
    texts: Sequence[str]


@styled
def nomogram_plot(
    predictors: Sequence[Ruler], risks: Sequence[Ruler], *, most_points: float
) -> Figure:
    """Predictors are marked from 0 to 100 points, and risks from 0 to ``most_points``."""
    if len(predictors) > MOST_LINES:
        raise OptionError(
            f"A nomogram needs a scale for every predictor, and {len(predictors):,} are too many "
            f"to draw. Select at most {MOST_LINES}, as with KeepPredictive(top=10), or use "
            "fit.predict(data)."
        )
    totals = np.asarray(MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(0, most_points - 1e-6))
    shrink = 100 / totals[-1]
    figure = new_figure(DOUBLE_COLUMN)
    figure.plot_width, figure.longest_name = _SCALE_INCHES, _LONGEST_NAME
    axes = figure.subplots()
    lines = [
        (_counting("Points", np.arange(0.0, 101, 10)), 1.0, "black"),
        *((ruler, 1.0, COLOURS[0]) for ruler in predictors),
        (_counting("Total points", totals), shrink, "black"),
        *((ruler, shrink, COLOURS[1]) for ruler in risks),
    ]
    heights, bottom = [], 0.0
    for ruler, factor, colour in lines:
        places = ruler.points * factor
        tiers = _tiers(places, ruler.texts)
        heights.append(bottom - _GAP - _LINE * max(tiers))
        _draw(axes, places, ruler.texts, tiers, heights[-1], colour)
        bottom = heights[-1] + _LINE * min(*tiers, -0.5 * ruler.label.count("\n"))
    axes.vlines(np.arange(0, 101, 2), heights[0], heights[0] + _TICK / 2, "black", linewidth=0.4)
    axes.set(xlim=(-4, 104), ylim=(bottom - _GAP, 0), xticks=[])
    axes.set_yticks(heights, [ruler.label for ruler, _, _ in lines], fontsize=_FONT)
    axes.tick_params(axis="y", length=0, pad=8)
    axes.spines[:].set_visible(False)
    figure.set_figheight(0.25 + _GAP - bottom)
    return figure


def _counting(label: str, points: np.ndarray) -> Ruler:
    return Ruler(label, points, [f"{value:g}" for value in points])


def _tiers(places: np.ndarray, texts: Sequence[str]) -> list[int]:
    """For each text, the nearest free line: 1 is just above the ruler, and −1 just below."""
    reached: dict[int, float] = {}
    tiers = [1] * len(texts)
    for j in (j for j in np.argsort(places, kind="stable") if texts[j]):
        half = LETTER_POINTS * (len(texts[j]) + 0.5) / 2
        nearest_first = (side * n for n in range(1, len(texts) + 1) for side in (1, -1))
        tiers[j] = next(t for t in nearest_first if reached.get(t, -np.inf) < places[j] - half)
        reached[tiers[j]] = places[j] + half
    return tiers


def _draw(
    axes: Axes, places: np.ndarray, texts: Sequence[str], tiers: list[int], y: float, colour: str
) -> None:
    axes.hlines(y, places.min(), places.max(), colour, linewidth=1)
    for place, text, tier in zip(places, texts, tiers, strict=True):
        if not text:
            axes.vlines(place, y, y + _TICK / 2, colour, linewidth=0.5)
            continue
        side = np.sign(tier)
        axes.vlines(place, y, y + side * _TICK, colour, linewidth=0.8)
        height = y + tier * _LINE - side * 0.012
        if abs(tier) > 1:
            axes.vlines(place, y + side * _TICK, height, GREY, linewidth=0.4)
        paper = {"facecolor": "white", "linewidth": 0, "pad": 0}
        axes.text(place, height, text, ha="center", va="center", fontsize=_FONT, bbox=paper)
