"""The area under the ROC curve of one score."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from radstats.errors import OptionError, check_choice, check_fraction
from radstats.inference.binary.results import BinaryResult, estimate_cell
from radstats.inference.binary.rows import BinaryRows, name_of
from radstats.notes import Note, Sentence
from radstats.result import Plot, tidy_frame
from radstats.stats import ranking, wald
from radstats.stats.partial_auc import partial_auc_rows
from radstats.stats.survival.discrimination import roc_points
from radstats.tables.cells import Cell, Name, Number, Range, Text
from radstats.tables.styles import plain
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Curve = tuple[np.ndarray, np.ndarray]

_CUTOFF_OPTIMISTIC = Sentence(
    "auc_cutoff_optimistic",
    "Positive means score ≥ cutoff. The cutoff was chosen on these {#rows}, so its sensitivity "
    "and specificity are optimistic and have no interval.",
)
_METHODS = Sentence(
    "auc_methods", "The area under the ROC curve (AUC) was estimated with {variance}."
)
_YOUDEN = Sentence(
    "auc_youden",
    "Apparent sensitivity and specificity are given at the cutoff that maximised their sum in the "
    "same data ({@Youden 1950}).",
)
_PARTIAL = Sentence(
    "auc_partial",
    "The partial AUC covered {focus} from {low:g} to {high:g}, and was also standardised "
    "({@McClish 1989}).",
)
_BACKWARDS = Sentence(
    "auc_backwards",
    "Higher values of {score:term} go with fewer events. If that is expected, negate it; "
    "otherwise check which level is the event.",
)
_NO_INTERVAL = Sentence(
    "auc_no_interval", "There is no interval, since a class has fewer than two patients."
)
_WIDENED = Sentence(
    "auc_widened",
    "Where an AUC had no standard error, or lay within its margin of error of 0 or 1, its "
    "interval was widened to hold the score interval ({@Newcombe 2006}).",
    detail=True,
)
_CLUSTERED_VARIANCE = Sentence(
    "auc_clustered_variance",
    "a nonparametric variance that allows for clustering ({@Obuchowski 1997}; by a rule of ours, "
    "with t on the effective number of patients)",
)
_VARIANCE = Sentence("auc_variance", "a nonparametric variance ({@DeLong et al. 1988})")
ON_LOGITS = Sentence("auc_on_logits", "{variance}, and a logit-scale interval for each AUC")
_SYMMETRIC = Sentence("auc_symmetric", "{variance} and a symmetric Wald interval")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AUC(BinaryResult):
    """The result of ``auc``. ``curve`` holds the false positive rates and the sensitivities."""

    name: str
    curve: Curve
    n_independent: float
    effective_counts: tuple[float, float]
    partial: tuple[float, float] | None
    focus: str
    method: str

    def _tables(self) -> dict[str, Table]:
        rows = [Row(["AUC", estimate_cell(self["auc"])])]
        if self.partial is not None:
            span = Range(*self.partial, digits=0, percent=True)
            standardised = estimate_cell(self["partial_auc_standardised"], "auc")
            label: Cell = Text("Partial AUC, {} {}", self.focus, span)
            rows += [
                Row([label, estimate_cell(self["partial_auc"], "auc")]),
                Row(["Standardised", standardised], indent=1),
            ]
        rows += [
            Row(["Youden cutoff", Number(self["cutoff"].estimate)]),
            Row(["Sensitivity, apparent", estimate_cell(self["sensitivity"])], indent=1),
            Row(["Specificity, apparent", estimate_cell(self["specificity"])], indent=1),
        ]
        note = _CUTOFF_OPTIMISTIC()
        caption = Text("Discrimination of {}", Name(self.name))
        columns = ["Measure", self._with_interval("Estimate")]
        return {"auc": Table(caption, columns, rows, notes=[note])}

    def _methods(self) -> list[Note]:
        sentences = [_METHODS(variance=variance_phrase(self.clustered, self.method)), _YOUDEN()]
        if self.partial is not None:
            low, high = self.partial
            sentences.append(_PARTIAL(focus=self.focus, low=low, high=high))
        return sentences

    def _plots(self) -> dict[str, Plot]:
        point = 1 - self["specificity"].estimate, self["sensitivity"].estimate
        curves, aucs = {self.name: self.curve}, {self.name: self["auc"].estimate}
        return {"roc": roc_figure(curves, aucs, {"Youden cutoff (apparent)": point})}

    def concerns(self) -> list[str]:
        concerns = super().concerns()
        if self["auc"].upper < 0.5:
            concerns.append(_BACKWARDS(score=self.name))
        return concerns


def auc(
    y: ArrayLike,
    score: ArrayLike,
    *,
    cluster: ArrayLike | None = None,
    event: object = None,
    level: float = 0.95,
    method: str = "logit",
    partial: tuple[float, float] | None = None,
    focus: str = "specificity",
) -> AUC:
    """The probability that an event scores higher than a non-event, with ties counting half.

    The variance is that of DeLong et al. (1988), or of Obuchowski (1997) with clusters. The
    direction is never flipped.

    Parameters
    ----------
    y, score
        The outcome, and a score that is higher for the event. Ordered categories count as 1, 2,
        and so on.
    cluster
        The patient of each row.
    event
        The level of ``y`` that is the event, unless that is 1 or True.
    level
        The confidence level.
    method
        The interval: ``"logit"``, formed on that scale, or ``"wald"`` for pROC's AUC ± z × SE,
        which lies too high with few events or a high AUC.
    partial, focus
        Also estimate the area over a range of ``"specificity"`` or ``"sensitivity"``, such as
        ``(0.9, 1)``.

    Returns
    -------
    AUC
        The AUC with its interval, and the Youden cutoff with its apparent rates.

    See Also
    --------
    delong, time_auc, evaluate

    References
    ----------
    DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated
    receiver operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845.

    Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics 1997;53:567–578.

    Examples
    --------
    >>> auc([0, 0, 1, 0, 1, 1], [1, 2, 2, 3, 4, 5])["auc"].estimate
    0.8333333333333334
    """
    check_fraction("level", level)
    check_choice("method", method, ("logit", "wald"))
    check_choice("focus", focus, ("specificity", "sensitivity"))
    if partial is not None and not _is_span(partial):
        raise OptionError(f"partial={partial!r} must be two rising fractions, such as (0.9, 1).")
    name = name_of(score, "score")
    data = BinaryRows.of(y, {name: score}, cluster, event)
    data.require_both_classes("An AUC")
    values = data.ranking(name)
    (area,), (variance,) = ranking.auc_variances(data.y, values[:, None], data.clusters)
    clustered = data.clusters is not None
    counts = ranking.effective_counts(data.y, data.clusters)
    rows = [auc_row(area, np.sqrt(variance), counts, level, clustered=clustered)]
    notes = interval_notes(rows)
    if method == "wald" and variance > 0:
        symmetric = wald.limits(area, rows[0]["se"], level)
        rows[0] |= {end: np.clip(symmetric[end], 0, 1) for end in ("lower", "upper")}
        notes = []
    if partial is not None:
        rows += partial_auc_rows(data.y, values, data.clusters, partial, focus=focus, level=level)
    cutoff = roc_points(data.y, 1 - data.y, values).youden_cutoff()
    apparent = {
        "cutoff": cutoff,
        "sensitivity": np.mean(values[data.y == 1] >= cutoff),
        "specificity": np.mean(values[data.y == 0] < cutoff),
    }
    rows += [{"statistic": s, "method": "apparent", "estimate": v} for s, v in apparent.items()]
    return AUC(
        estimates=tidy_frame(rows),
        level=level,
        name=name,
        curve=ranking.roc_points(data.y, values),
        n_independent=len(values)
        if data.clusters is None
        else ranking.effective_patients(data.clusters),
        effective_counts=counts,
        partial=partial,
        focus=focus,
        method=method,
        **data.shared_fields(*notes),
    )


def auc_row(
    area: float, se: float, counts: tuple[float, float], level: float, *, clustered: bool = False
) -> dict[str, Any]:
    """The tidy row of an AUC."""
    lower, upper = ranking.auc_interval(area, se, *counts, level=level, clustered=clustered)
    return {"statistic": "auc", "estimate": area, "se": se, "lower": lower, "upper": upper}


def interval_notes(rows: list[dict[str, Any]]) -> list[Note]:
    """Say where the interval of an AUC is absent, or is not the usual one."""
    if any(np.isnan(row["se"]) for row in rows):
        return [_NO_INTERVAL()]
    return [] if all(map(_is_centred_on_logits, rows)) else [_WIDENED()]


def _is_centred_on_logits(row: dict[str, Any]) -> bool:
    if row["se"] < 1e-12:
        return False
    lower, estimate, upper = special.logit([row["lower"], row["estimate"], row["upper"]])
    return bool(np.isclose(estimate - lower, upper - estimate))


def variance_phrase(clustered: bool, method: str = "logit") -> Note:
    variance = _CLUSTERED_VARIANCE() if clustered else _VARIANCE()
    return ON_LOGITS(variance=variance) if method == "logit" else _SYMMETRIC(variance=variance)


def roc_figure(
    curves: Mapping[str, Curve],
    aucs: Mapping[str, float],
    points: Mapping[str, tuple[float, float]] | None = None,
) -> Plot:
    """ROC curves by name, labelled with their AUCs."""

    def draw() -> "Figure":
        from radstats.figures.roc import roc_plot

        labelled = {
            f"{name} (AUC {plain(Number(aucs[name], 3))})": curve for name, curve in curves.items()
        }
        return roc_plot(labelled, points=points)

    return Plot("ROC curves" if len(curves) > 1 else "ROC curve", draw)


def _is_span(span: Any) -> bool:
    ends = np.asarray(span)
    return ends.shape == (2,) and ends.dtype.kind in "if" and bool(0 <= ends[0] < ends[1] <= 1)
