"""Paired comparison of predicted risks, by Brier score and net benefit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from radstats.errors import check_fraction
from radstats.inference.binary.decision_curve import (
    PADDED,
    NetBenefit,
    prevalence_notes,
    threshold_cell,
)
from radstats.inference.binary.results import (
    BinaryResult,
    adjustment_notes,
    adjustment_phrase,
    estimate_cell,
    pair_rows,
)
from radstats.inference.binary.rows import BinaryRows, Predictions, risk_thresholds, rivals
from radstats.notes import Note, Sentence
from radstats.result import tidy_frame
from radstats.stats import wald
from radstats.tables.cells import Cell, Name, Text
from radstats.tables.table import Row, Table

ONE_FAMILY = Sentence(
    "adjust_thresholds_together",
    "The tests of net benefit at all thresholds were adjusted together, by {method}.",
    detail=True,
)

_BRIER_AND_BENEFIT = Sentence(
    "risks_brier_and_benefit",
    "Brier scores ({@Brier 1950}) and net benefit ({@Vickers and Elkin 2006})",
)
_BRIER = Sentence("risks_brier", "Brier scores ({@Brier 1950})")
_COMPARED_CLUSTERED = Sentence(
    "risks_compared_clustered",
    "{measures} were compared by Wald tests of the paired differences, allowing for clustering.",
)
_COMPARED = Sentence(
    "risks_compared", "{measures} were compared by Wald tests of the paired differences."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RiskComparison(BinaryResult):
    """The result of ``compare_risks``."""

    thresholds: tuple[float, ...]
    prevalence: float | None
    adjust: str

    def _tables(self) -> dict[str, Table]:
        rows = self._section(
            "Brier score (lower is better)", self._rows_of("brier", "brier_difference")
        )
        benefits = self._rows_of("net_benefit", "net_benefit_difference")
        for threshold in self.thresholds:
            heading = Text("Net benefit at {}", threshold_cell(threshold))
            rows += self._section(heading, [row for row in benefits if row.threshold == threshold])
        adjusted = self.adjust != "none"
        columns = [
            "Measure",
            self._with_interval("Estimate"),
            "p",
            *(["Adjusted p"] if adjusted else []),
        ]
        notes = adjustment_notes(self.adjust)
        return {"comparison": Table("Comparison of predicted risks", columns, rows, notes=notes)}

    def _section(self, heading: Cell, tidy_rows: list[Any]) -> list[Row]:
        adjusted = self.adjust != "none"
        differences = [row for row in tidy_rows if row.statistic.endswith("_difference")]
        own = [
            Row(
                [Name(row.model), estimate_cell(row), *([None, None] if adjusted else [None])],
                indent=1,
            )
            for row in tidy_rows[: -len(differences)]
        ]
        pairs = pair_rows(differences, adjusted=adjusted, indent=1)
        return [Row([heading], heading=True), *own, *pairs]

    def _methods(self) -> list[Note]:
        measures = _BRIER_AND_BENEFIT if self.thresholds else _BRIER
        compared = _COMPARED_CLUSTERED if self.clustered else _COMPARED
        sentences = [compared(measures=measures())]
        if len(self._rows_of("brier_difference")) > 1:
            sentences += adjustment_notes(self.adjust)
        if self.adjust != "none" and len(self.thresholds) > 1:
            sentences.append(ONE_FAMILY(method=adjustment_phrase(self.adjust)))
        if self.thresholds:
            sentences.append(PADDED)
        return [*sentences, *prevalence_notes(self.prevalence)]


def compare_risks(
    y: ArrayLike,
    a: Predictions,
    b: ArrayLike | None = None,
    *,
    thresholds: float | Sequence[float] = (),
    prevalence: float | None = None,
    cluster: ArrayLike | None = None,
    event: object = None,
    level: float = 0.95,
    adjust: str = "holm",
) -> RiskComparison:
    """Differences in Brier score (Brier 1950) and net benefit (Vickers and Elkin 2006).

    The risks must not have been fitted to these rows.

    Parameters
    ----------
    y
        The outcome.
    a, b
        Predicted probabilities; or, as ``a`` alone, a dict or frame of two or more. Differences
        are first minus second.
    thresholds
        The risk thresholds, chosen beforehand, at which to compare net benefit.
    prevalence
        As in ``decision_curve``. It does not change the Brier score.
    cluster, event, level
        As in ``auc``.
    adjust
        As in ``delong``. The Brier differences are one family, and the net benefit differences
        at all thresholds another.

    Returns
    -------
    RiskComparison
        Each model's estimates, and each pair's differences with their tests.

    See Also
    --------
    delong, decision_curve, compare

    References
    ----------
    Brier GW. Verification of forecasts expressed in terms of probability. Mon Weather Rev
    1950;78:1–3.

    Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models.
    Med Decis Making 2006;26:565–574.

    Examples
    --------
    >>> result = compare_risks([1, 0, 1, 0], [1, 0, 0.5, 0.5], [0.5, 0.5, 0.5, 0.5])
    >>> result["brier_difference"].estimate
    -0.125
    """
    check_fraction("level", level)
    grid = risk_thresholds(thresholds)
    data = BinaryRows.of(y, rivals(a, b), cluster, event)
    benefit = NetBenefit(data, prevalence, level)
    risks = {name: data.risks(name) for name in data.predictions}
    pairs = list(combinations(risks, 2))
    rows = [brier_row(data, risk, level) | {"model": name} for name, risk in risks.items()]
    differences = []
    for first, second in pairs:
        excess = (data.y - risks[first]) ** 2 - (data.y - risks[second]) ** 2
        se = wald.mean_se(excess, data.clusters)
        df = min(benefit.df, len(excess) - 1)
        test = wald.wald_test(excess.mean(), 0 if se < 1e-15 else se, level, df)
        differences.append(wald.pair_keys("brier", first, second) | test)
    rows += wald.with_adjusted(differences, adjust)
    differences = []
    for t in grid:
        treated = {name: risk >= t for name, risk in risks.items()}
        rows += [
            {"statistic": "net_benefit", "model": n} | benefit.of(treated[n], t) for n in risks
        ]
        differences += [
            wald.pair_keys("net_benefit", first, second)
            | benefit.of_difference(treated[first], treated[second], t)
            for first, second in pairs
        ]
    prevalence = prevalence if grid else None
    return RiskComparison(
        estimates=tidy_frame([*rows, *wald.with_adjusted(differences, adjust)]),
        level=level,
        thresholds=tuple(grid),
        prevalence=prevalence,
        adjust=adjust if len(pairs) > 1 or len(grid) > 1 else "none",
        **data.shared_fields(*prevalence_notes(prevalence)),
    )


def brier_row(data: BinaryRows, risk: np.ndarray, level: float) -> dict[str, Any]:
    """The tidy row of a Brier score, with its interval formed on the logit scale."""
    errors = (data.y - risk) ** 2
    score = errors.mean()
    se, df = data.error_of((errors - score) / len(errors))
    row = {"statistic": "brier", "estimate": score, "se": se}
    if not se > 1e-15:
        return row
    ends = wald.limits(special.logit(score), se / (score * (1 - score)), level, df)
    return row | {end: special.expit(ends[end]) for end in ("lower", "upper")}
