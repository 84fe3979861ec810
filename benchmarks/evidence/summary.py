"""The tables and the figure of the manual's page on evidence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from radstats.figures.style import COLOURS, DOUBLE_COLUMN, GREY, new_figure, styled

ESTIMATES = {
    "default": "Default",
    "632+": ".632+",
    "harrell": "Harrell",
    "customary": "Customary",
    "apparent": "Apparent",
}
Studies = Mapping[str, pd.DataFrame]


def corrections_table(settings: Studies) -> str:
    """Bias, coverage and width, with Monte Carlo errors in brackets."""
    rows = []
    for name, studies in settings.items():
        errors, covered = _errors(studies), studies["true"].between(studies.lower, studies.upper)
        bias = errors["default"]
        met = (
            abs(bias.mean()) - 2 * bias.sem() <= 0.02 and covered.mean() + 2 * covered.sem() >= 0.93
        )
        rows.append(
            [
                name,
                f"{studies['true'].mean():.3f}",
                *(f"{errors[key].mean():+.3f} ({errors[key].sem():.3f})" for key in ESTIMATES),
                _share(covered),
                f"{(studies.upper - studies.lower).mean():.3f}",
                f"{2 * bias.abs().quantile(0.95):.3f}",
                "yes" if met else "**no**",
            ]
        )
    biases = (f"Bias: {label}" for label in ESTIMATES.values())
    return _markdown(["Setting", "True AUC", *biases, "Coverage", "Width", "Ideal", "Met"], rows)


def nulls_table(nulls: Studies) -> str:
    rows = []
    for name, studies in nulls.items():
        rejected = studies["p_value"] < 0.05
        met = rejected.mean() - 2 * rejected.sem() <= 0.05
        rows.append([name, f"{len(studies):,}", _share(rejected), "yes" if met else "**no**"])
    return _markdown(["Test", "Studies", "Rejected at 5%", "Met"], rows)


@styled
def bias_figure(settings: Studies) -> Figure:
    figure = new_figure(DOUBLE_COLUMN, 0.9 + 0.42 * len(settings))
    axes = figure.subplots()
    axes.axvspan(-0.02, 0.02, color=GREY, alpha=0.15, linewidth=0)
    axes.axvline(0, color=GREY, linewidth=0.6)
    errors = [_errors(studies) for studies in settings.values()]
    for k, (key, label) in enumerate(ESTIMATES.items()):
        axes.errorbar(
            [each[key].mean() for each in errors],
            np.arange(len(settings)) + 0.14 * (k - 2),
            xerr=[2 * each[key].sem() for each in errors],
            fmt="osD^v"[k],
            markersize=3.5,
            color=COLOURS[k],
            label=label,
        )
    axes.set_yticks(range(len(settings)), settings)
    axes.set_xlabel("Estimated minus true AUC, ± 2 Monte Carlo errors (simulated data)")
    axes.invert_yaxis()
    axes.legend(loc="center right")
    return figure


def _errors(studies: pd.DataFrame) -> pd.DataFrame:
    return studies[list(ESTIMATES)].sub(studies["true"], axis=0)


def _share(flags: pd.Series) -> str:
    return f"{100 * flags.mean():.1f}% ({100 * flags.sem():.1f})"


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    body = [[cell.replace("-0.", "−0.") for cell in row] for row in rows]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *body])
