"""The one look that every figure shares."""

import io
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, ParamSpec, Protocol

import matplotlib
from cycler import cycler
from matplotlib import font_manager, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from radstats.errors import OptionError
from radstats.figures.labels import height_needed, in_two_lines, rewritten_ticks, width_needed
from radstats.runtime.files import replacing

# Okabe and Ito's colours, which stay apart under every common kind of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
# Dots carry the least ink, so they go with black.
LINES = ("-", "--", "-.", ":", "-", "--", "-.")
MARKERS = "osD^vPX<>"
GREY = "#767676"

# Journal column widths, in inches.
SINGLE_COLUMN = 3.5
DOUBLE_COLUMN = 7.0
DPI = 300
# A figure with a line for each of more things than this could be neither read nor printed.
MOST_LINES = 100

_SETTINGS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 9,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "lines.linewidth": 1.3,
    # Users' labels may hold dollar signs.
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    # Journals ask for embedded TrueType fonts.
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.hashsalt": "radstats",
}
# matplotlib's own font has no Chinese, Japanese or Korean; any of these that is installed does.
_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "Microsoft YaHei",
    "Malgun Gothic",
    "Hiragino Sans GB",
    "Arial Unicode MS",
)

Arguments = ParamSpec("Arguments")

# matplotlib has one set of settings for all threads.
_drawing = threading.RLock()
_models: ContextVar[tuple[str, ...]] = ContextVar("models", default=())


class Painter(Protocol):
    """Draws a figure's curves on any axes, and gives the lines for a legend."""

    def __call__(self, axes: Axes, *, with_bands: bool = True) -> list[Line2D]: ...


class _PlainLogFormatter(ticker.LogFormatter):
    """matplotlib labels a log axis in TeX, which the house style would print as it stands."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.fix_minus(f"{x:g}") if super().__call__(x, pos) else ""


class JournalFigure(Figure):
    """A matplotlib figure that keeps the house style when it is edited, saved or shown.

    Long names would squeeze the plot. So at its ``planned_width``, it is saved wide enough to
    keep ``plot_width`` inches beside them, and those longer than ``longest_name`` take two lines.
    It is saved tall enough to keep ``plot_height`` inches above the names along its foot.
    One with a ``painter`` can also be a panel of a larger figure.
    """

    planned_width = 0.0
    plot_width = 0.0
    plot_height = 0.0
    longest_name: int | None = None
    painter: Painter | None = None

    def draw(self, renderer: Any) -> None:
        self._plain_log_ticks()
        # Ticks are made while drawing, from the settings of that moment.
        with _house_style():
            super().draw(renderer)

    def _plain_log_ticks(self) -> None:
        for axis in (axis for axes in self.axes for axis in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
                axis.set_major_formatter(_PlainLogFormatter())
            if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
                axis.set_minor_formatter(_PlainLogFormatter())

    def savefig(self, fname: Any, **options: Any) -> None:
        """Save as matplotlib does, at 300 dpi unless told otherwise, and compress a TIFF.

        A failure leaves any earlier file of that name whole.
        """
        if not isinstance(fname, str | os.PathLike):
            self._write(fname, options)
            return
        if not options.get("format"):
            options["format"] = Path(fname).suffix[1:]
        if not options["format"]:
            options["format"] = self.canvas.get_default_filetype()
            fname = f"{os.fspath(fname).rstrip('.')}.{options['format']}"
        with replacing(fname) as draft:
            self._write(draft, options)
            # PGF keeps its images in files of their own.
            for image in {*draft.parent.iterdir()} - {draft}:
                image.replace(draft.parent.with_name(image.name))

    def _write(self, target: Any, options: dict[str, Any]) -> None:
        if (options.get("format") or "").lower() in ("tif", "tiff"):
            options.setdefault("pil_kwargs", {"compression": "tiff_lzw"})
        options.setdefault("dpi", DPI)
        with _house_style(), self._room_for_names():
            super().savefig(target, **options)

    def show(self, warn: bool = True) -> None:
        """pyplot does not hold this figure, so say how to see it."""
        if self.canvas.manager is None:
            raise OptionError(
                "This figure has no window. In a notebook, call display(figure), which also works "
                'in a loop. In a script, call figure.savefig("figure.png").'
            )
        super().show(warn)

    @contextmanager
    def _room_for_names(self) -> Iterator[None]:
        self._plain_log_ticks()
        with ExitStack() as undo:
            if self.longest_name is not None:
                rewrite = partial(in_two_lines, width=self.longest_name)
                for axes in self.axes:
                    undo.enter_context(rewritten_ticks(axes.yaxis, rewrite))
            if self.get_figwidth() == self.planned_width:
                needed = width_needed(self, self.plot_width)
                if needed > self.planned_width:
                    undo.callback(self.set_figwidth, self.planned_width)
                    self.set_figwidth(max(needed, DOUBLE_COLUMN))
                if self.plot_height:
                    height = self.get_figheight()
                    undo.callback(self.set_figheight, height)
                    self.set_figheight(max(height, height_needed(self, self.plot_height)))
            yield

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=150)
        return image.getvalue()


def new_figure(width: float = SINGLE_COLUMN, height: float = 3.2) -> JournalFigure:
    """An empty figure. Call it inside a function marked ``@styled``."""
    figure = JournalFigure(figsize=(width, height), dpi=DPI, layout="constrained")
    figure.planned_width, figure.plot_width = width, min(width, DOUBLE_COLUMN) / 2
    return figure


@contextmanager
def model_colours(names: Iterable[str]) -> Iterator[None]:
    """Give each model one colour and dash in every figure drawn here. An outer call comes first."""
    token = _models.set(tuple(dict.fromkeys([*_models.get(), *names])))
    try:
        yield
    finally:
        _models.reset(token)


def model_of(label: str) -> str | None:
    """The model whose curve has this label, such as "Size (AUC 0.7)"."""
    matching = [n for n in _models.get() if label == n or label.startswith((f"{n} (", f"{n}, "))]
    return max(matching, key=len, default=None)


def in_model_order(labels: Iterable[str]) -> list[str]:
    """The labels of models first, as these were declared."""
    places = {name: place for place, name in enumerate(_models.get())}
    return sorted(labels, key=lambda label: places.get(model_of(label) or "", len(places)))


def looks(labels: Iterable[str]) -> list[tuple[str, str]]:
    """The colour and dashes of each curve."""
    models, owners = _models.get(), [model_of(str(label)) for label in labels]
    places = [models.index(name) % len(COLOURS) for name in owners if name is not None]
    # Within one figure, curves must differ before all else.
    if len(set(places)) < len(owners):
        places = [place % len(COLOURS) for place in range(len(owners))]
    return [(COLOURS[place], LINES[place]) for place in places]


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Draw in the house style, leaving the user's matplotlib settings as they were."""

    @wraps(draw)
    def draw_in_style(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with _house_style():
            return draw(*args, **kwargs)

    return draw_in_style


@contextmanager
def _house_style() -> Iterator[None]:
    with _drawing, matplotlib.rc_context(_settings()):
        yield


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    fallbacks = [name for name in _CJK_FONTS if name in installed]
    return {**_SETTINGS, "font.family": ["DejaVu Sans", *fallbacks]}
