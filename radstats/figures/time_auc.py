"""The AUC against the horizon."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure

from radstats.figures.labels import wrapped
from radstats.figures.style import GREY, looks, new_figure, styled
from radstats.notes import TIME_HEADING, in_figure


@dataclass(frozen=True, eq=False)
class AucCurve:
    """AUCs at some times, with pointwise limits and, optionally, a simultaneous band."""

    times: np.ndarray
    auc: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    band_lower: np.ndarray | None = None
    band_upper: np.ndarray | None = None


@styled
def time_auc_plot(curves: Mapping[str, AucCurve], *, time_label: str = "") -> Figure:
    """Draw each label's curve, with bars for its limits and shading for its band."""
    figure = new_figure()
    axes = figure.subplots()
    axes.axhline(0.5, color=GREY, linewidth=0.6)
    lines, styles = [], looks(curves)
    for i, curve in enumerate(curves.values()):
        (colour, style), order = styles[i], np.argsort(curve.times)
        times = curve.times[order]
        if curve.band_lower is not None and curve.band_upper is not None:
            band = curve.band_lower[order], curve.band_upper[order]
            axes.fill_between(times, *band, color=colour, alpha=0.13, linewidth=0)
        # Side by side, so that one marker's bars do not hide another's.
        times = times + (i - (len(curves) - 1) / 2) * 0.012 * np.ptp(times)
        axes.vlines(times, curve.lower[order], curve.upper[order], color=colour, linewidth=0.7)
        lines += axes.plot(times, curve.auc[order], color=colour, ls=style, marker="o", ms=3)
    labels = [wrapped(str(label), 50) for label in curves]
    figure.legend(lines, labels, loc="outside lower left")
    bottom, top = axes.get_ylim()
    time_label = time_label or in_figure(TIME_HEADING)
    axes.set(xlabel=time_label, ylabel="AUC(t)", ylim=(min(bottom, 0.4), max(top, 1)))
    return figure
