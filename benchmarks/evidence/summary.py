"""The table and the figure of the manual's page on evidence, and the file of every cell."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchmarks.evidence.cells import KEYS, LEAST_COVERAGE, LEVEL
from radstats.figures.style import COLOURS, DOUBLE_COLUMN, GREY, new_figure, styled

_MEASURES = ["truth", "bias", "coverage", "width", "spare", "level", "power"]
_FIRST = ("validate", "Other", "compare", "study", "evaluate", "benchmark", "risk_groups", "infer")
_HEADER = ["Statistic", "Settings", "Bias", "Coverage, %", "Width", "Spare", "Level, %", "Power, %"]


def publish(cells: pd.DataFrame, page: Path) -> None:
    cells = cells.reindex(columns=cells.columns.union(_MEASURES, sort=False))
    cells = cells.sort_values("verb", kind="stable", key=lambda verbs: verbs.map(_place))
    first = [*KEYS, "drawn", "studies"]
    cells = cells[[*first, *cells.columns.difference([*first, "misses"]), "misses"]]
    cells.to_csv(page.with_suffix(".csv"), index=False, float_format="%.4g")
    text = page.read_text(encoding="utf-8")
    for name, part in {"table": _table(cells), "misses": _misses(cells)}.items():
        before, start, rest = text.partition(f"<!-- {name} -->\n")
        text = f"{before}{start}\n{part}\n{rest[rest.index('<!-- end -->') :]}"
    page.write_text(text.replace("-0.", "−0."), encoding="utf-8")
    _figure(cells).savefig(page.with_suffix(".png"), dpi=150)


def _place(verb: str) -> int:
    """The main verbs first."""
    return next((k for k, start in enumerate(_FIRST) if verb.startswith(start)), len(_FIRST))


def _table(cells: pd.DataFrame) -> str:
    rows = [_HEADER, ["---"] * len(_HEADER)]
    for verb, of_verb in cells.groupby("verb", sort=False):
        rows.append([f"**{verb}**", *[""] * (len(_HEADER) - 1)])
        for statistic, own in of_verb.groupby("statistic", sort=False):
            rows.append(
                [
                    f"{statistic}{' †' if own['misses'].any() else ''}",
                    str(len(own)),
                    _span(own["bias"], "+.3f"),
                    _span(100 * own["coverage"], ".0f"),
                    _span(own["width"], ".2f"),
                    _span(own["spare"].dropna().agg(["median"]), ".2f"),
                    _span(100 * own["level"], ".1f"),
                    _span(100 * own["power"], ".0f"),
                ]
            )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _span(values: pd.Series, spec: str) -> str:
    ends = values.dropna().agg(["min", "max"]).dropna()
    return " to ".join(dict.fromkeys(format(end, spec) for end in ends))


def _misses(cells: pd.DataFrame) -> str:
    lines = [
        f"- {cell.verb}, {cell.statistic}; {cell.setting}: {name} {getattr(cell, name):.3f}.\n"
        for cell in cells.itertuples()
        for name in cell.misses.split()
    ]
    return "".join(lines) or "None.\n"


@styled
def _figure(cells: pd.DataFrame) -> Figure:
    """A dot for each cell, on a line for each verb that has an interval or a test."""
    judged = cells.dropna(subset=["coverage", "level"], how="all")
    cells = cells[cells["verb"].isin(judged["verb"])]
    verbs = list(cells["verb"].unique())
    height = cells["verb"].map(verbs.index) + np.random.default_rng(0).uniform(
        -0.3, 0.3, len(cells)
    )
    ranking = cells["statistic"].str.match(r"AUC|C index")
    panels = {
        "Bias of AUC, C": (cells["bias"].where(ranking), (-0.02, 0.02)),
        "Coverage, %": (100 * cells["coverage"], (100 * LEAST_COVERAGE, 100)),
        "Spare width": (cells["spare"].clip(upper=2), None),
        "Level, %": (100 * cells["level"], (0, 100 * LEVEL)),
        "Power, %": (100 * cells["power"], None),
    }
    figure = new_figure(DOUBLE_COLUMN, 0.9 + 0.26 * len(verbs))
    every = figure.subplots(1, len(panels), sharey=True)
    for axes, (label, (values, target)) in zip(every, panels.items(), strict=True):
        if target:
            axes.axvspan(*target, color=GREY, alpha=0.15, linewidth=0)
        axes.scatter(values, height, s=4, color=COLOURS[0], alpha=0.6, linewidths=0)
        axes.set_xlabel(label)
    every[0].set_yticks(range(len(verbs)), verbs)
    every[0].invert_yaxis()
    return figure
