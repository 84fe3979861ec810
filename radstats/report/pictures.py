"""Drawing a figure for a report, under the report's labels."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from radstats.figures.labels import rewritten_ticks, wrapped
from radstats.figures.style import DPI
from radstats.result import SIMULATED_MARK
from radstats.tables.document import Numbered, Picture
from radstats.tables.styles import plain
from radstats.tables.wording import Wording

_LONGEST_LINE = 50


def picture_of(figure: Figure, caption: str, wording: Wording, number: Numbered) -> Picture:
    """The figure as a PNG that is the same on every run. The figure is left as it was."""
    png = io.BytesIO()
    with _relabelled(figure, wording):
        figure.savefig(png, format="png", dpi=DPI, metadata={"Software": None})
        titles = [figure.get_suptitle(), *(axes.get_title() for axes in figure.axes)]
        is_simulated = SIMULATED_MARK in titles
        caption = caption or plain(next((t for t in titles if t not in ("", SIMULATED_MARK)), ""))
        description = _description(figure, caption)
    with Image.open(png) as image:
        width, height = image.size
    legend = f"{caption}." if caption and not caption.endswith((".", "?", "!")) else caption
    size = width / DPI, height / DPI
    return Picture(png.getvalue(), *size, legend, description, number, is_simulated)


def _description(figure: Figure, caption: str) -> str:
    """Alternative text: the caption, and what is plotted against what."""
    axis_labels = ((axes.get_ylabel(), _x_label(axes)) for axes in figure.axes)
    plotted = dict.fromkeys(f"{y} against {x}" for y, x in axis_labels if x and y)
    sentences = [text.rstrip(".") for text in (caption, *plotted) if text]
    return plain(". ".join(sentences or ["Figure"]) + ".")


def _x_label(axes: Axes) -> str:
    """Of panels that share an axis, only the lowest may name it."""
    panels = [axes, *axes.get_shared_x_axes().get_siblings(axes)]
    return next(filter(None, map(Axes.get_xlabel, panels)), "")


@contextmanager
def _relabelled(figure: Figure, wording: Wording) -> Iterator[None]:
    with ExitStack() as undo:
        for text in figure.findobj(Text):
            written, labelled = text.get_text(), wording.in_figure(text.get_text())
            if labelled != written:
                undo.callback(text.set_text, written)
                longest = max(_LONGEST_LINE, *map(len, written.splitlines()))
                text.set_text(wrapped(labelled, longest))
        # Axes that share their ticks share a formatter too.
        axes = {id(axis.major): axis for each in figure.axes for axis in (each.xaxis, each.yaxis)}
        for axis in axes.values():
            undo.enter_context(rewritten_ticks(axis, wording.in_figure))
        yield
