"""Drawing a figure for a report, under the report's labels."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import Formatter
from PIL import Image

from radstats.figures.style import DOUBLE_COLUMN, DPI, JournalFigure
from radstats.tables.document import Picture
from radstats.tables.styles import plain
from radstats.tables.wording import Wording


def picture_of(figure: Figure, caption: str, wording: Wording, number: int) -> Picture:
    """The figure as a PNG that is the same on every run. The figure is left as it was."""
    png = io.BytesIO()
    with _relabelled(figure, wording):
        figure.savefig(png, format="png", dpi=DPI, metadata={"Software": None})
        titles = [figure.get_suptitle(), *(axes.get_title() for axes in figure.axes)]
        caption = caption or plain(next(filter(None, titles), ""))
        description = _description(figure, caption)
    with Image.open(png) as image:
        width, height = image.size
    return Picture(png.getvalue(), width / DPI, height / DPI, caption, description, number)


def _description(figure: Figure, caption: str) -> str:
    """Alternative text: the caption, and what is plotted against what."""
    axis_labels = ((axes.get_ylabel(), axes.get_xlabel()) for axes in figure.axes)
    plotted = dict.fromkeys(f"{y} against {x}" for y, x in axis_labels if x and y)
    sentences = [text.rstrip(".") for text in (caption, *plotted) if text]
    return plain(". ".join(sentences or ["Figure"]) + ".")


class _LabelledTicks(Formatter):
    """Tick labels are written anew at each drawing, so their formatter is what must change."""

    def __init__(self, formatter: Formatter, wording: Wording) -> None:
        self._formatter, self._wording = formatter, wording

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self._labelled(self._formatter(x, pos))

    def format_ticks(self, values: Any) -> list[str]:
        return [self._labelled(text) for text in self._formatter.format_ticks(values)]

    def _labelled(self, tick: object) -> str:
        return self._wording.in_figure(str(tick))


@contextmanager
def _relabelled(figure: Figure, wording: Wording) -> Iterator[None]:
    with ExitStack() as undo:
        for text in figure.findobj(Text):
            undo.callback(text.set_text, text.get_text())
            text.set_text(wording.in_figure(text.get_text()))
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            formatter = axis.get_major_formatter()
            ticks = map(str, formatter.format_ticks(list(axis.get_majorticklocs())))
            # Axes that share their ticks share a formatter too.
            is_done = isinstance(formatter, _LabelledTicks)
            if not is_done and any(wording.in_figure(tick) != tick for tick in ticks):
                undo.callback(axis.set_major_formatter, formatter)
                axis.set_major_formatter(_LabelledTicks(formatter, wording))
        if _is_crowded(figure):
            undo.callback(figure.set_figwidth, figure.get_figwidth())
            figure.set_figwidth(DOUBLE_COLUMN)
        yield


def _is_crowded(figure: Figure) -> bool:
    """Whether the names down the side of a narrow figure leave it too little room to plot in."""
    if not isinstance(figure, JournalFigure) or figure.get_figwidth() >= DOUBLE_COLUMN:
        return False
    names = (name for axes in figure.axes for name in axes.get_yticklabels())
    return any(name.get_window_extent().width > figure.bbox.width / 2 for name in names)
