"""McNemar's test of two classifiers on the same rows."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

from numpy.typing import ArrayLike

from radstats.errors import check_choice, check_fraction
from radstats.inference.binary.confusion import EFFECTIVE_SIZES
from radstats.inference.binary.results import (
    BinaryResult,
    adjustment_notes,
    estimate_cell,
    pair_cell,
)
from radstats.inference.binary.rows import BinaryRows, Predictions, rivals
from radstats.notes import Note, Sentence, paragraph
from radstats.result import tidy_frame
from radstats.stats import wald
from radstats.stats.paired_proportions import paired_difference
from radstats.stats.proportions import proportion
from radstats.tables.cells import Cell, Count, Name, PValue
from radstats.tables.statistics import label_for
from radstats.tables.table import Row, Span, Table

MEASURES = ("accuracy", "sensitivity", "specificity")

_EXACT = Sentence(
    "mcnemar_exact",
    "the exact McNemar test ({@McNemar 1947}), with the intervals that invert it ({@Fay and "
    "Lumbard 2021})",
)
_ASYMPTOTIC = Sentence(
    "mcnemar_asymptotic",
    "McNemar's test without continuity correction ({@McNemar 1947}), with the score intervals "
    "that invert it ({@Tango 1998})",
)
_METHODS = Sentence(
    "mcnemar_methods", "Accuracy, sensitivity and specificity were compared by {test}."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class McNemar(BinaryResult):
    """The result of ``mcnemar``. A difference counts ``only_first`` and ``only_second`` right."""

    method: str
    adjust: str

    def _tables(self) -> dict[str, Table]:
        adjusted = self.adjust != "none"
        blanks = [None] * (4 if adjusted else 3)
        rows = []
        for measure in MEASURES:
            rows.append(Row([label_for(measure)], heading=True))
            rows += [
                Row([Name(row.model), estimate_cell(row), *blanks], indent=1)
                for row in self._rows_of(measure)
            ]
            for row in self._rows_of(f"{measure}_difference"):
                counts = Count(int(row.only_first)), Count(int(row.only_second))
                tests = PValue(row.p_value), *([PValue(row.p_adjusted)] if adjusted else [])
                rows.append(Row([pair_cell(row), estimate_cell(row), *counts, *tests], indent=1))
        columns: list[Cell] = ["Measure", self._with_interval("Estimate"), "First", "Second", "p"]
        if adjusted:
            columns.append("Adjusted p")
        spans = [Span("Right alone", 2, 3)]
        notes = [paragraph(self._methods())]
        return {"comparison": Table("Comparison of classifications", columns, rows, spans, notes)}

    def _methods(self) -> list[Note]:
        sentences = [_METHODS(test=_EXACT() if self.method == "exact" else _ASYMPTOTIC())]
        if self.clustered:
            sentences.append(EFFECTIVE_SIZES())
        return [*sentences, *adjustment_notes(self.adjust)]


def mcnemar(
    y: ArrayLike,
    a: Predictions,
    b: ArrayLike | None = None,
    *,
    cluster: ArrayLike | None = None,
    event: object = None,
    level: float = 0.95,
    method: str = "exact",
    adjust: str = "holm",
) -> McNemar:
    """Compare the accuracy, sensitivity and specificity of classifiers (McNemar 1947).

    The interval of a difference inverts the test, so the two always agree.

    Parameters
    ----------
    y
        The outcome.
    a, b
        Predicted classes, coded as ``y`` is or as True for the event; or, as ``a`` alone, a dict
        or frame of two or more. Differences are first minus second.
    cluster, event, level
        As in ``auc``.
    method
        "exact", with the interval of Fay and Lumbard (2021); or "asymptotic" for the chi-squared
        test without continuity correction, with that of Tango (1998). Where a patient has several
        rows there is no exact interval, and the second is used at the effective sample size.
    adjust
        As in ``delong``, within each measure.

    Returns
    -------
    McNemar
        Each classifier's rates, and each pair's differences with their tests.

    See Also
    --------
    confusion, delong

    References
    ----------
    McNemar Q. Note on the sampling error of the difference between correlated proportions or
    percentages. Psychometrika 1947;12:153–157.

    Fay MP, Lumbard K. Confidence intervals for difference in proportions for matched pairs
    compatible with exact McNemar's or sign tests. Stat Med 2021;40:1147–1159.

    Tango T. Equivalence test and confidence interval for the difference in proportions for the
    paired-sample design. Stat Med 1998;17:891–908.

    Examples
    --------
    >>> result = mcnemar([1, 1, 1, 0, 0], [1, 1, 1, 0, 0], [0, 0, 1, 1, 0])
    >>> round(result["accuracy_difference"].p_value, 3)
    0.25
    """
    check_fraction("level", level)
    check_choice("method", method, ("exact", "asymptotic"))
    data = BinaryRows.of(y, rivals(a, b), cluster, event)
    if data.clusters is not None:
        method = "asymptotic"
    right = {name: (data.calls(name) == data.y).astype(float) for name in data.predictions}
    rows: list[dict[str, Any]] = []
    for measure, kept in zip(MEASURES, (data.y >= 0, data.y == 1, data.y == 0), strict=True):
        clusters = None if data.clusters is None else data.clusters[kept]
        for name, hits in right.items():
            share = proportion(hits[kept], clusters, level=level)
            rows.append({"statistic": measure, "model": name, **share._asdict()})
        differences = [
            wald.pair_keys(measure, first, second)
            | paired_difference((right[first] - right[second])[kept], clusters, method, level)
            for first, second in combinations(right, 2)
        ]
        rows += wald.with_adjusted(differences, adjust)
    return McNemar(
        estimates=tidy_frame(rows),
        level=level,
        method=method,
        adjust=adjust if len(right) > 2 else "none",
        **data.shared_fields(),
    )
