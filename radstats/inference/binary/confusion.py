"""The measures of a confusion matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from radstats.errors import OptionError, check_count, check_fraction
from radstats.inference.binary.results import BinaryResult, estimate_cell
from radstats.inference.binary.rows import BinaryRows, check_prevalence, name_of
from radstats.notes import Note, Sentence
from radstats.result import tidy_frame
from radstats.stats.clusters import cluster_sums
from radstats.stats.proportions import Proportion, proportion
from radstats.tables.cells import Cell, Count, Percent, Text
from radstats.tables.statistics import label_for
from radstats.tables.table import Row, Table

EFFECTIVE_SIZES = Sentence(
    "proportions_effective_sizes",
    "To allow for clustering in proportions, counts were divided by a design effect "
    "({@Rao and Scott 1992}) and referred to t on the number of patients less one; by a rule of "
    "ours, the design effect was the larger of those from the patients' totals and from the "
    "intraclass correlation.",
    detail=True,
)
_INTERVALS = Sentence(
    "confusion_intervals",
    "Proportions had score intervals ({@Wilson 1927}), from which those of any likelihood ratios "
    "were recovered ({@Donner and Zou 2012}).",
)
_AT_PREVALENCE = Sentence(
    "confusion_at_prevalence",
    "Predictive values were derived from the likelihood ratios at a prevalence of {percent:g}%.",
)
_POSITIVE = Sentence("confusion_positive", "Positive means {score:term} ≥ {cutoff:g}.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Confusion(BinaryResult):
    """The result of ``confusion``, with the four counts."""

    tp: int
    fn: int
    fp: int
    tn: int
    prevalence: float | None

    def _tables(self) -> dict[str, Table]:
        rows = []
        for row in self.estimates.itertuples():
            label: Cell = label_for(row.statistic)
            if self.prevalence is not None and row.statistic in ("ppv", "npv"):
                label = Text("{} at prevalence {}", label, Percent(self.prevalence))
            counted = None
            if not np.isnan(row.denominator):
                counted = Text("{}/{}", Count(int(row.numerator)), Count(int(row.denominator)))
            rows.append(Row([label, counted, estimate_cell(row)]))
        columns = ["Measure", "n/N", self._with_interval("Estimate")]
        cells = [
            Row(["Event", Count(self.tp), Count(self.fn)]),
            Row(["Non-event", Count(self.fp), Count(self.tn)]),
        ]
        return {
            "measures": Table("Classification performance", columns, rows),
            "matrix": Table("Confusion matrix", ["Outcome", "Positive", "Negative"], cells),
        }

    def _methods(self) -> list[Note]:
        sentences = [_INTERVALS()]
        if self.clustered:
            sentences.append(EFFECTIVE_SIZES())
        if self.prevalence is not None:
            sentences.append(_AT_PREVALENCE(percent=self.prevalence * 100))
        return sentences


def confusion(
    y: ArrayLike,
    predicted: ArrayLike,
    *,
    cutoff: float | None = None,
    prevalence: float | None = None,
    cluster: ArrayLike | None = None,
    event: object = None,
    level: float = 0.95,
) -> Confusion:
    """Sensitivity, specificity, predictive values, accuracy and likelihood ratios.

    Proportions have the interval of Wilson (1927), and ratios that of Donner and Zou (2012).

    Parameters
    ----------
    y
        The outcome.
    predicted
        Predicted classes, coded as ``y`` is or as True for the event; or, with ``cutoff``, scores.
    cutoff
        Positive means score ≥ cutoff. The intervals assume that it was not chosen on these rows.
    prevalence
        Give the predictive values at this prevalence, in place of the sample's.
    cluster, event, level
        As in ``auc``.

    Returns
    -------
    Confusion
        The measures with their intervals, and the confusion matrix.

    See Also
    --------
    confusion_from_counts, mcnemar

    References
    ----------
    Wilson EB. Probable inference, the law of succession, and statistical inference. J Am Stat Assoc
    1927;22:209–212.

    Donner A, Zou GY. Closed-form confidence intervals for functions of the normal mean and standard
    deviation. Stat Methods Med Res 2012;21:347–359.

    Examples
    --------
    >>> confusion([1, 1, 0, 0], [0.9, 0.4, 0.5, 0.1], cutoff=0.4)["specificity"].estimate
    0.5
    """
    name = name_of(predicted, "predicted")
    data = BinaryRows.of(y, {name: predicted}, cluster, event)
    calls = data.calls(name, cutoff)
    notes = [] if cutoff is None else [_POSITIVE(score=name, cutoff=cutoff)]
    fields = data.shared_fields(*notes)
    return _measures(data.y == 1, calls, data.clusters, prevalence, level, fields)


def confusion_from_counts(
    *, tp: int, fn: int, fp: int, tn: int, prevalence: float | None = None, level: float = 0.95
) -> Confusion:
    """The measures of ``confusion`` from a published matrix of independent patients.

    Parameters
    ----------
    tp, fn, fp, tn
        True positives, false negatives, false positives and true negatives.
    prevalence, level
        As in ``confusion``.

    Returns
    -------
    Confusion
        The measures with their intervals, and the confusion matrix.

    See Also
    --------
    confusion

    References
    ----------
    Wilson EB. Probable inference, the law of succession, and statistical inference. J Am Stat Assoc
    1927;22:209–212.

    Donner A, Zou GY. Closed-form confidence intervals for functions of the normal mean and standard
    deviation. Stat Methods Med Res 2012;21:347–359.

    Examples
    --------
    >>> confusion_from_counts(tp=8, fn=2, fp=3, tn=7)["accuracy"].estimate
    0.75
    """
    cells = {"tp": tp, "fn": fn, "fp": fp, "tn": tn}
    for option, count in cells.items():
        check_count(option, count, least=0)
    if not any(cells.values()):
        raise OptionError("All four counts are 0. Give the cells of the confusion matrix.")
    is_event, calls = np.repeat(np.array([[1, 1, 0, 0], [1, 0, 1, 0]], bool), [tp, fn, fp, tn], 1)
    return _measures(is_event, calls, None, prevalence, level, {"counts": (tp + fn, fp + tn)})


def _measures(
    is_event: np.ndarray,
    calls: np.ndarray,
    clusters: np.ndarray | None,
    prevalence: float | None,
    level: float,
    fields: dict[str, Any],
) -> Confusion:
    check_fraction("level", level)
    check_prevalence(prevalence)

    def share(hits: np.ndarray, among: np.ndarray) -> Proportion:
        return proportion(hits[among], None if clusters is None else clusters[among], level=level)

    right = calls == is_event
    groups = {"sensitivity": is_event, "specificity": ~is_event, "ppv": calls, "npv": ~calls}
    groups["accuracy"] = np.ones_like(right)
    rows = {name: share(right, among)._asdict() for name, among in groups.items()}
    correlation = _class_correlation(is_event, calls, clusters)
    for name, hits in (("positive", calls), ("negative", ~calls)):
        ratio = _ratio(share(hits, is_event), share(hits, ~is_event), correlation)
        rows[f"{name}_likelihood_ratio"] = ratio
    if prevalence is not None:
        odds = prevalence / (1 - prevalence)
        positive, negative = rows["positive_likelihood_ratio"], rows["negative_likelihood_ratio"]
        rows["ppv"] = {end: 1 - 1 / (1 + odds * ratio) for end, ratio in positive.items()}
        falling = {"estimate": "estimate", "lower": "upper", "upper": "lower"}
        rows["npv"] = {falling[end]: 1 / (1 + odds * ratio) for end, ratio in negative.items()}
    tn, fp, fn, tp = np.bincount(2 * is_event + calls, minlength=4).tolist()
    return Confusion(
        estimates=tidy_frame({"statistic": name, **row} for name, row in rows.items()),
        level=level,
        tp=tp,
        fn=fn,
        fp=fp,
        tn=tn,
        prevalence=prevalence,
        **fields,
    )


def _class_correlation(
    is_event: np.ndarray, calls: np.ndarray, clusters: np.ndarray | None
) -> float:
    """How the true and false positive rates covary, through patients with both kinds of row."""
    if clusters is None or is_event.all() or not is_event.any():
        return 0.0
    true, false = (
        cluster_sums(rows * (calls - calls[rows].mean()), clusters)
        for rows in (is_event, ~is_event)
    )
    scale = np.linalg.norm(true) * np.linalg.norm(false)
    return float(true @ false / scale) if scale > 1e-9 else 0.0


def _ratio(top: Proportion, bottom: Proportion, correlation: float) -> dict[str, float]:
    """A ratio of proportions, with limits from theirs that hold with an empty cell too."""

    def lower_limit(over: Proportion, under: Proportion) -> np.float64:
        if over.estimate == 0 and under.denominator:
            return np.float64(0)
        fall, rise = over.estimate - over.lower, under.upper - under.estimate
        half_slope = over.estimate * under.estimate - correlation * fall * rise
        constant, curvature = over.estimate**2 - fall**2, under.estimate**2 - rise**2
        return constant / (half_slope + np.sqrt(max(half_slope**2 - curvature * constant, 0)))

    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "estimate": np.divide(top.estimate, bottom.estimate),
            "lower": lower_limit(top, bottom),
            "upper": 1 / lower_limit(bottom, top),
        }
