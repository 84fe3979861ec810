"""ROC, calibration and decision curves as one figure, with a row of panels for each cohort."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from string import ascii_uppercase
from typing import TYPE_CHECKING

import pandas as pd

from radstats.notes import Note, Sentence
from radstats.outcomes.metric import Target
from radstats.result import Plot
from radstats.tables.cells import Cell, Text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CURVES = "curves"
_KINDS = {
    "roc": "receiver operating characteristic curves, with the area under each (AUC)",
    "calibration": "observed against predicted risk",
    "decision_curve": "decision curves",
}
# A page holds no more.
_MOST_ROWS = 3

_TITLE = Sentence("curves_title", "Performance of {models} in predicting {what}")
_ANY_EVENT = Sentence("curves_event", "{#event}")()
_EVENT_BY = Sentence("curves_event_by", "{#event} by {time:time}")
_CLASS = Sentence("curves_class", "class {label}")
_PANELS = Sentence("curves_panels", "({letters:*, }) {what:capital}.")
_ROW = Sentence("curves_row", "{first}–{last}: {setting}")
_SETTING = Sentence("curves_setting", "{setting:capital}")
_CAPTION = Sentence("curves_caption", "{title}. {panels:* } {settings:*. }")


@dataclass(frozen=True)
class CurveRow:
    """One cohort's plots. ``setting`` says in a caption where their predictions came from."""

    title: str
    setting: str
    plots: Mapping[str, Plot]


def targets_in(estimates: pd.DataFrame) -> list[Target]:
    """The horizons or classes that have an AUC, or else the event."""
    rows = estimates[estimates["statistic"] == "auc"]
    if "time" in rows and rows["time"].notna().any():
        return [Target(time) for time in sorted(rows["time"].dropna().unique())]
    if "level" in rows and rows["level"].notna().any():
        return [Target(level=level) for level in rows["level"].dropna().unique()]
    return [Target()]


def curves_of(
    plots: Mapping[str, Plot], target: Target, targets: Sequence[Target]
) -> dict[str, str]:
    """The names of a target's plots, by kind. A lone ROC plot is that of the last target."""
    found = {}
    for kind in _KINDS:
        if kind + _suffix(target) in plots:
            found[kind] = kind + _suffix(target)
        elif kind in plots and target == targets[-1]:
            found[kind] = kind
    return found


def compared_curves(
    rows: Sequence[CurveRow], targets: Sequence[Target], models: Note
) -> dict[str, Plot]:
    """A figure for each target, the last one first. Several models' bands could not be read."""
    figures = {}
    for target in [targets[-1], *targets[:-1]]:
        name = CURVES if target == targets[-1] else CURVES + _suffix(target)
        names = [curves_of(row.plots, target, targets) for row in rows]
        having = [(row, own) for row, own in zip(rows, names, strict=True) if own]
        # A column holds one kind of curve.
        kinds = [kind for kind in _KINDS if all(kind in own for _, own in having)]
        having = [(row, {kind: own[kind] for kind in kinds}) for row, own in having if kinds]
        for start in range(0, len(having), _MOST_ROWS):
            page = having[start : start + _MOST_ROWS]
            by_title = {row.title: [row.plots[n] for n in own.values()] for row, own in page}
            caption = _caption(page, _TITLE(models=models, what=_predicted(target)))
            key = f"{name}: from {page[0][0].title}" if start else name
            figures[key] = Plot(caption, partial(_draw, by_title, with_bands=False))
    return figures


def own_curves(plots: Sequence[Plot], title: Cell) -> Plot:
    """One model's plots in a row, each with its bands and its own caption."""
    parts = [
        Text("({}) {}", letter, plot.caption)
        for letter, plot in zip(ascii_uppercase, plots, strict=False)
    ]
    caption = Text(". ".join(["{}"] * (1 + len(parts))), title, *parts)
    return Plot(caption, partial(_draw, {"": plots}, with_bands=True))


def _suffix(target: Target) -> str:
    if target.time is not None:
        return f"_{target.time:g}"
    return "" if target.level is None else f"_{target.level}"


def _predicted(target: Target) -> str:
    if target.time is not None:
        return _EVENT_BY(time=target.time)
    return _ANY_EVENT if target.level is None else _CLASS(label=target.level)


def _caption(page: Sequence[tuple[CurveRow, Mapping[str, str]]], title: Note) -> Note:
    letters, rows = iter(ascii_uppercase), []
    by_kind: dict[str, list[str]] = {kind: [] for kind in _KINDS}
    for row, own in page:
        used = [next(letters) for _ in own]
        for kind, letter in zip(own, used, strict=True):
            by_kind[kind].append(letter)
        if len(page) > 1:
            rows.append(_ROW(first=used[0], last=used[-1], setting=row.setting))
        else:
            rows.append(_SETTING(setting=row.setting))
    kinds = [_PANELS(letters=used, what=_KINDS[kind]) for kind, used in by_kind.items() if used]
    return _CAPTION(title=title, panels=kinds, settings=rows)


def _draw(rows: Mapping[str, Sequence[Plot]], *, with_bands: bool) -> "Figure":
    from radstats.figures.panels import lettered_panels

    drawn = {title: [plot.draw() for plot in plots] for title, plots in rows.items()}
    return lettered_panels(drawn, with_bands=with_bands)
