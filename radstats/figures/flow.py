"""Flow diagrams: what remains after each step, with the losses set to the side."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from radstats.figures.style import DOUBLE_COLUMN, GREY, new_figure, styled

# Lengths are in inches, which are also the units of the axes.
_LINE = 0.15
_PADDING = 0.06
_GAP = 0.14
_CHARACTER = 0.072
_SINGLE_WIDTH = 4.6


@styled
def flow_figure(
    boxes: Sequence[str],
    losses: Sequence[str | None],
    arms: Sequence[tuple[Sequence[str], Sequence[str | None]]] = (),
) -> Figure:
    """A chain of ``boxes``; ``losses[i]``, unless None, leaves between boxes i and i + 1.

    Each of ``arms`` is a further chain, as boxes and losses, that branches from the last box.
    """
    width = DOUBLE_COLUMN if arms else _SINGLE_WIDTH
    figure = new_figure(width)
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    arm_width = width / max(len(arms), 1)
    stems = [k * arm_width + _stem(arm_width) for k in range(len(arms))]
    left = (stems[0] + stems[-1]) / 2 - _stem(_SINGLE_WIDTH) if arms else 0.0
    bottom = _chain(axes, boxes, losses, left, _SINGLE_WIDTH, _GAP)
    if arms:
        fork, trunk = bottom + _GAP, left + _stem(_SINGLE_WIDTH)
        axes.plot([trunk, trunk], [bottom, fork], color="black", linewidth=0.8)
        axes.plot([stems[0], stems[-1]], [fork, fork], color="black", linewidth=0.8)
        for k, (stem, arm) in enumerate(zip(stems, arms, strict=True)):
            _arrow(axes, (stem, fork), (stem, fork + 1.5 * _GAP))
            bottom = max(bottom, _chain(axes, *arm, k * arm_width, arm_width, fork + 1.5 * _GAP))
    axes.set(xlim=(0, width), ylim=(bottom + _GAP, 0))
    figure.set_size_inches(width, bottom + _GAP)
    return figure


def _stem(width: float) -> float:
    """How far from a chain's left edge its arrows run."""
    return 0.3 * width


def _chain(
    axes: Axes,
    boxes: Sequence[str],
    losses: Sequence[str | None],
    left: float,
    width: float,
    top: float,
) -> float:
    """Draw one chain downwards from ``top``, and return where it ends."""
    stem, side = left + _stem(width), left + 0.38 * width
    box_width = 2 * (_stem(width) - _GAP)
    bottom = _box(axes, boxes[0], left + _GAP, box_width, top)
    for box, loss in zip(boxes[1:], losses, strict=True):
        top = bottom + 2 * _GAP
        if loss is not None:
            top = _box(axes, loss, side, left + width - _GAP - side, bottom + _GAP, aside=True)
            top += _GAP
            _arrow(axes, (stem, (bottom + top) / 2), (side, (bottom + top) / 2))
        _arrow(axes, (stem, bottom), (stem, top))
        bottom = _box(axes, box, left + _GAP, box_width, top)
    return bottom


def _box(
    axes: Axes, text: str, left: float, width: float, top: float, *, aside: bool = False
) -> float:
    characters = int((width - 2 * _PADDING) / _CHARACTER)
    lines = [line for part in text.splitlines() for line in textwrap.wrap(part, characters)]
    height = len(lines) * _LINE + 2 * _PADDING
    face, edge = ("#F2F2F2", GREY) if aside else ("white", "black")
    axes.add_patch(Rectangle((left, top), width, height, facecolor=face, edgecolor=edge, lw=0.8))
    axes.text(
        left + (1.5 * _PADDING if aside else width / 2),
        top + height / 2,
        "\n".join(lines),
        ha="left" if aside else "center",
        va="center",
        linespacing=1.3,
    )
    return top + height


def _arrow(axes: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": "black", "lw": 0.8, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", xy=end, xytext=start, arrowprops=style)
