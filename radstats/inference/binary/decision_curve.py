"""Net benefit over a range of risk thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from radstats.errors import OptionError, check_fraction
from radstats.inference.binary.results import BinaryResult, estimate_cell
from radstats.inference.binary.rows import (
    BinaryRows,
    Predictions,
    check_prevalence,
    named,
    risk_thresholds,
)
from radstats.notes import Note, Sentence
from radstats.result import Plot, tidy_frame
from radstats.stats import wald
from radstats.tables.cells import Cell, Name, Number, Percent
from radstats.tables.table import Row, Span, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DEFAULT_THRESHOLDS = tuple(percent / 100 for percent in range(1, 81))
TABLE_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
MOST_TABLE_ROWS = 12

_OF_NO_ONE = Sentence(
    "benefit_of_no_one", "Treating no one has a net benefit of 0. Intervals are pointwise."
)
_METHODS_CLUSTERED = Sentence(
    "benefit_methods_clustered",
    "Net benefit was estimated across risk thresholds by decision curve analysis ({@Vickers and "
    "Elkin 2006}), with pointwise Wald intervals that allow for clustering.",
)
_METHODS = Sentence(
    "benefit_methods",
    "Net benefit was estimated across risk thresholds by decision curve analysis ({@Vickers and "
    "Elkin 2006}), with pointwise Wald intervals.",
)
PADDED = Sentence(
    "benefit_padded",
    "By a rule of ours, the variance of a net benefit, or of a difference in it, allowed for two "
    "more patients of each class than were seen.",
    detail=True,
)()
_CAPTION = Sentence(
    "benefit_caption", "Decision curve, with pointwise {percent:g}% confidence bands"
)
_WEIGHTED = Sentence(
    "benefit_weighted", "Net benefit was weighted to a prevalence of {percent:g}%."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DecisionCurve(BinaryResult):
    """``net_benefit`` by ``model`` and ``threshold``; ``net_benefit_all`` is treating everyone."""

    prevalence: float | None

    def _tables(self) -> dict[str, Table]:
        everyone = {row.threshold: row.estimate for row in self._rows_of("net_benefit_all")}
        shown = list(everyone)
        if len(shown) > MOST_TABLE_ROWS:
            usual = all(threshold in everyone for threshold in TABLE_THRESHOLDS)
            shown = list(TABLE_THRESHOLDS) if usual else shown[:: len(shown) // 6]
        own = self._rows_of("net_benefit")
        rows = [
            Row(
                [
                    threshold_cell(threshold),
                    *(estimate_cell(row) for row in own if row.threshold == threshold),
                    Number(everyone[threshold], 3),
                ]
            )
            for threshold in shown
        ]
        models = list(dict.fromkeys(row.model for row in own))
        columns: list[Cell] = ["Threshold", *map(Name, models), "Treat all"]
        spans = [Span(self._with_interval("Net benefit"), 1, len(models) + 1)]
        notes = [_OF_NO_ONE()]
        return {"net_benefit": Table("Net benefit", columns, rows, spans, notes)}

    def _methods(self) -> list[Note]:
        estimated = _METHODS_CLUSTERED if self.clustered else _METHODS
        return [estimated(), PADDED, *prevalence_notes(self.prevalence)]

    def _plots(self) -> dict[str, Plot]:
        def draw() -> "Figure":
            from radstats.figures.decision_curve import decision_curve_plot

            own = self.estimates[self.estimates["statistic"] == "net_benefit"]
            everyone = self.estimates[self.estimates["statistic"] == "net_benefit_all"]
            by_model = dict(list(own.groupby("model", sort=False)))
            return decision_curve_plot(
                everyone["threshold"].to_numpy(),
                {name: rows["estimate"].to_numpy() for name, rows in by_model.items()},
                everyone["estimate"].to_numpy(),
                bands={
                    name: rows[["lower", "upper"]].to_numpy().T for name, rows in by_model.items()
                },
            )

        caption = _CAPTION(percent=self.level * 100)
        return {"decision_curve": Plot(caption, draw)}


def decision_curve(
    y: ArrayLike,
    risk: Predictions,
    *,
    thresholds: float | Sequence[float] = DEFAULT_THRESHOLDS,
    prevalence: float | None = None,
    cluster: ArrayLike | None = None,
    event: object = None,
    level: float = 0.95,
) -> DecisionCurve:
    """The net benefit of treating rows whose risk reaches a threshold (Vickers and Elkin 2006).

    At threshold t it is (true positives − false positives × t / (1 − t)) / n.

    Parameters
    ----------
    y
        The outcome.
    risk
        Predicted probabilities, or a dict or frame of them for several models.
    thresholds
        1% to 80% by default.
    prevalence
        For a case-control sample, the prevalence in the population. The classes are weighted to
        it, and the risks are used as they are.
    cluster, event, level
        As in ``auc``.

    Returns
    -------
    DecisionCurve
        The net benefit of each model, and of treating all, at each threshold.

    See Also
    --------
    time_decision_curve, compare_risks

    References
    ----------
    Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models.
    Med Decis Making 2006;26:565–574.

    Examples
    --------
    >>> decision_curve([1, 1, 0, 0], [0.9, 0.5, 0.4, 0.1], thresholds=0.5)["net_benefit"].estimate
    0.5
    """
    check_fraction("level", level)
    grid = risk_thresholds(thresholds)
    if not grid:
        raise OptionError("thresholds is empty. Give at least one, such as 0.1.")
    data = BinaryRows.of(y, named(risk, "risk"), cluster, event)
    benefit = NetBenefit(data, prevalence, level)
    rows = []
    for name in data.predictions:
        risks = data.risks(name)
        keys = {"statistic": "net_benefit", "model": name}
        rows += [keys | benefit.of(risks >= t, t) for t in grid]
    rows += [{"statistic": "net_benefit_all"} | benefit.of(data.y >= 0, t) for t in grid]
    return DecisionCurve(
        estimates=tidy_frame(rows),
        level=level,
        prevalence=prevalence,
        **data.shared_fields(*prevalence_notes(prevalence)),
    )


class NetBenefit:
    """The net benefit of decisions on one set of rows, or of the difference between decisions."""

    def __init__(self, data: BinaryRows, prevalence: float | None, level: float) -> None:
        check_prevalence(prevalence)
        data.require_both_classes("Net benefit")
        self.level, self.clusters = level, data.clusters
        self.is_event = data.y == 1
        self.df = wald.degrees_of_freedom(data.clusters)
        self.fixed_prevalence = prevalence is not None
        share = data.y.mean() if prevalence is None else prevalence
        self.weights = np.array([share / data.y.sum(), (1 - share) / (1 - data.y).sum()])
        self.rows_per_cluster = np.array([data.y.sum(), (1 - data.y).sum()]) / data.counts

    def of(self, treated: np.ndarray, threshold: float) -> dict[str, Any]:
        """Tidy fields for treating the rows that are true."""
        estimate, se, padded = self._estimate(treated, threshold)
        return wald.limits(estimate, padded, self.level, self.df) | {
            "se": se,
            "threshold": threshold,
        }

    def of_difference(self, first: np.ndarray, second: np.ndarray, threshold: float) -> dict:
        """Tidy fields for the first decisions' net benefit minus the second's."""
        estimate, se, padded = self._estimate(first.astype(float) - second, threshold)
        test = wald.wald_test(estimate, padded, self.level, self.df)
        return test | {"se": se, "threshold": threshold}

    def _estimate(self, treated: np.ndarray, threshold: float) -> tuple[float, float, float]:
        worth = self.weights * [1, -threshold / (1 - threshold)]
        gains = treated * np.where(self.is_event, *worth)
        expected = gains.mean()
        if self.fixed_prevalence:
            by_class = gains[self.is_event].mean(), gains[~self.is_event].mean()
            expected = np.where(self.is_event, *by_class)
        se = float(wald.influence_se(gains - expected, self.clusters))
        # At a low threshold one missed event outweighs many false positives. A sample that
        # happens to hold none would look precise, so the interval allows for two more patients
        # of each class, as the adjusted Wald interval for a proportion does.
        unseen = 2 * ((worth * self.rows_per_cluster) ** 2).sum()
        return float(gains.sum()), se, float(np.sqrt(se**2 + unseen))


def threshold_cell(threshold: float) -> Cell:
    """A threshold as a percentage, with no more decimals than it needs."""
    return Percent(threshold, len(f"{threshold * 100:.3f}".rstrip("0").partition(".")[2]))


def prevalence_notes(prevalence: float | None) -> list[Note]:
    if prevalence is None:
        return []
    return [_WEIGHTED(percent=prevalence * 100)]
