"""Several figures as the lettered panels of one."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from radstats.figures.curves import legend_below
from radstats.figures.labels import wrapped
from radstats.figures.style import (
    DOUBLE_COLUMN,
    JournalFigure,
    in_model_order,
    model_of,
    new_figure,
    styled,
)

_PANEL_INCHES = 2.45
_WITH_AUC = re.compile(r"(?P<name>.+?)(?: \(|, time .*: )(?P<auc>AUC [\d.]+)\)?")


@styled
def lettered_panels(rows: Mapping[str, Sequence[Figure]], *, with_bands: bool) -> Figure:
    """Draw each title's figures again, in a row, above one legend."""
    across = max(map(len, rows.values()))
    figure = new_figure(min(DOUBLE_COLUMN, 0.1 + 2.4 * across), 0.4 + _PANEL_INCHES * len(rows))
    figure.set_layout_engine("constrained", h_pad=0.07)
    letters = iter(ascii_uppercase)
    shared: dict[str, Line2D] = {}
    for row, (title, parts) in enumerate(rows.items()):
        for column, part in enumerate(parts, 1):
            assert isinstance(part, JournalFigure)
            assert part.painter is not None
            axes = figure.add_subplot(len(rows), across, row * across + column)
            lines = part.painter(axes, with_bands=with_bands)
            axes.set(aspect="auto", box_aspect=1)
            axes.set_title(next(letters), loc="left", weight="bold", size=10, family="DejaVu Sans")
            axes.set_title(wrapped(title, 24), fontsize=8)
            shared |= _named(axes, lines)
    legend_below(figure, list(shared.values()), list(shared))
    return figure


def _named(axes: Axes, lines: Sequence[Line2D]) -> dict[str, Line2D]:
    """The lines by their names. What holds for this panel alone, such as an AUC, stays in it."""
    by_label = {str(line.get_label()): line for line in lines}
    by_name, own = {}, {}
    for label in in_model_order(by_label):
        line, found = by_label[label], _WITH_AUC.fullmatch(label)
        by_name[model_of(label) or (found["name"] if found else label)] = line
        if found:
            own[line] = found["auc"]
    if own:
        axes.legend(list(own), list(own.values()), loc="lower right", borderpad=0)
    return by_name
