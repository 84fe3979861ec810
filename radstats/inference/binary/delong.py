"""Differences between AUCs: on the same rows, between cohorts, and from published numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from radstats.errors import DataError, OptionError, check_count, check_fraction
from radstats.inference.binary.auc import (
    AUC,
    ON_LOGITS,
    Curve,
    auc_row,
    interval_notes,
    roc_figure,
    variance_phrase,
)
from radstats.inference.binary.results import (
    BinaryResult,
    adjustment_notes,
    estimate_cell,
    pair_rows,
)
from radstats.inference.binary.rows import BinaryRows, Predictions, rivals
from radstats.notes import LABELLED, Note, Sentence
from radstats.result import Plot, Source, tidy_frame
from radstats.stats import ranking, wald
from radstats.tables.cells import Name
from radstats.tables.table import Row, Table

_METHODS = Sentence("delong_methods", "AUCs were compared {design}.")
NO_VARIANCE = Sentence(
    "delong_no_variance",
    "Where two scores rank the {#rows} alike, DeLong's variance of their difference is zero. That "
    "interval combines the two AUCs' own as if they were independent, and so is conservative.",
)
_PAIRED = Sentence("delong_paired", "on the same {#rows}, with {variance}")
_UNPAIRED = Sentence("delong_unpaired", "between independent cohorts, with {variance}")
_FROM_COUNTS = Sentence(
    "hanley_from_counts",
    "with standard errors from the reported counts ({@Hanley and McNeil 1982})",
)
_CORRELATED = Sentence(
    "hanley_correlated", "{design} and a correlation of {r:g} ({@Hanley and McNeil 1983})"
)
_COMPARED = Sentence("hanley_compared", "Compared {design}.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AUCComparison(BinaryResult):
    """AUCs and their pairwise differences, keyed by ``model`` or, between cohorts, ``group``."""

    key: str
    adjust: str
    design: Note
    curves: Mapping[str, Curve]

    def _tables(self) -> dict[str, Table]:
        adjusted = self.adjust != "none"
        blanks = [None, None] if adjusted else [None]
        rows = [
            Row([Name(getattr(row, self.key)), estimate_cell(row), *blanks])
            for row in self._rows_of("auc")
        ]
        rows.append(Row(["Difference"], heading=True))
        rows += pair_rows(self._rows_of("auc_difference"), adjusted=adjusted, indent=1)
        columns = [
            self.key.title(),
            self._with_interval("AUC"),
            "p",
            *(["Adjusted p"] if adjusted else []),
        ]
        notes = adjustment_notes(self.adjust)
        return {"comparison": Table("Comparison of AUCs", columns, rows, notes=notes)}

    def _methods(self) -> list[Note]:
        return [_METHODS(design=self.design), *adjustment_notes(self.adjust)]

    def _plots(self) -> dict[str, Plot]:
        aucs = {getattr(row, self.key): row.estimate for row in self._rows_of("auc")}
        return {"roc": roc_figure(self.curves, aucs)} if self.curves else {}


def delong(
    y: ArrayLike,
    a: Predictions,
    b: ArrayLike | None = None,
    *,
    cluster: ArrayLike | None = None,
    event: object = None,
    level: float = 0.95,
    adjust: str = "holm",
) -> AUCComparison:
    """Compare AUCs on the same rows (DeLong et al. 1988; with clusters, Obuchowski 1997).

    The scores must not have been fitted to these rows. Nested logistic fits that were are
    recognised and refused.

    Parameters
    ----------
    y
        The outcome.
    a, b
        Two scores; or, as ``a`` alone, a dict or frame of two or more. Differences are first
        minus second, on the rows that every score has.
    cluster, event, level
        As in ``auc``.
    adjust
        How ``p_adjusted`` allows for several pairs: "holm", "bonferroni", "fdr" or "none".

    Returns
    -------
    AUCComparison
        Each score's AUC, and each pair's difference with its test.

    See Also
    --------
    auc, delong_unpaired, compare

    References
    ----------
    DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated
    receiver operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845.

    Obuchowski NA. Nonparametric analysis of clustered ROC curve data. Biometrics 1997;53:567–578.

    Examples
    --------
    >>> result = delong([0, 0, 0, 1, 1, 1], [2, 3, 6, 4, 5, 7], [5, 3, 2, 4, 6, 2.5])
    >>> round(result["auc_difference"].estimate, 3)
    0.111
    """
    check_fraction("level", level)
    data = BinaryRows.of(y, rivals(a, b), cluster, event)
    data.require_both_classes("A comparison of AUCs")
    scores = {name: data.ranking(name) for name in data.predictions}
    names, counts = list(scores), ranking.effective_counts(data.y, data.clusters)
    df = np.inf if data.clusters is None else ranking.effective_patients(data.clusters) - 1
    matrix, clustered = np.array(list(scores.values())).T, data.clusters is not None
    areas, root = ranking.auc_covariance_root(data.y, matrix, data.clusters)
    aucs = {
        name: auc_row(area, se, counts, level, clustered=clustered) | {"model": name}
        for name, area, se in zip(names, areas, np.linalg.norm(root, axis=0), strict=True)
    }
    errors = {
        (names[i], names[j]): float(np.linalg.norm(root[:, i] - root[:, j]))
        for i, j in combinations(range(len(names)), 2)
    }
    for pair, se in errors.items():
        if se > 1e-12:
            _refuse_nested_fits(data.y, {name: scores[name] for name in pair})
    differences = [_difference(aucs, pair, "model", se, level, df) for pair, se in errors.items()]
    notes = [NO_VARIANCE()] if min(errors.values()) < 1e-12 else []
    return _comparison(
        aucs,
        differences,
        adjust,
        key="model",
        level=level,
        design=_PAIRED(variance=variance_phrase(clustered)),
        curves={name: ranking.roc_points(data.y, score) for name, score in scores.items()},
        **data.shared_fields(*notes),
    )


def delong_unpaired(
    cohorts: Mapping[str, AUC], *, level: float = 0.95, adjust: str = "holm"
) -> AUCComparison:
    """Compare the AUCs of cohorts that share no patient, by Welch's test on DeLong's variances.

    Parameters
    ----------
    cohorts
        Results of ``auc`` by name. Each brings its own ``cluster`` and ``event``.
    level, adjust
        As in ``delong``.

    Returns
    -------
    AUCComparison
        Each cohort's AUC, and each pair's difference with its test.

    See Also
    --------
    delong, hanley_mcneil, pool

    References
    ----------
    DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated
    receiver operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845.

    Examples
    --------
    >>> from radstats.inference.binary.auc import auc
    >>> here, there = auc([0, 0, 1, 1], [1, 3, 2, 4]), auc([0, 1, 0, 1], [1, 2, 4, 3])
    >>> delong_unpaired({"here": here, "there": there})["auc_difference"].estimate
    0.25
    """
    check_fraction("level", level)
    results = list(cohorts.values()) if isinstance(cohorts, Mapping) else []
    if len(results) < 2 or not all(isinstance(result, AUC) for result in results):
        raise OptionError(
            "Give two or more results of rs.auc by name, as in "
            "{'Internal': rs.auc(y1, score1), 'External': rs.auc(y2, score2)}."
        )
    by_name = {str(name): result for name, result in cohorts.items()}
    aucs: dict[str, dict[str, Any]] = {}
    for name, result in by_name.items():
        own = result["auc"]
        row = auc_row(
            own.estimate, own.se, result.effective_counts, level, clustered=result.clustered
        )
        aucs[name] = row | {"group": name}
    differences = []
    for pair in combinations(by_name, 2):
        variances = np.array([aucs[name]["se"] ** 2 for name in pair])
        own_df = np.array([by_name[name].n_independent - 1 for name in pair])
        total = variances.sum()
        df = total**2 / (variances**2 / own_df).sum() if total > 0 else np.inf
        differences.append(_difference(aucs, pair, "group", np.sqrt(total), level, df))
    clustered = any(result.clustered for result in results)
    return _comparison(
        aucs,
        differences,
        adjust,
        key="group",
        level=level,
        design=_UNPAIRED(variance=variance_phrase(clustered)),
        curves={name: result.curve for name, result in by_name.items()},
        counts=min((result.counts for result in results), key=min),
        clustered=clustered,
        notes=tuple(
            LABELLED(label=name, text=note) for name, r in by_name.items() for note in r.notes
        ),
        source=Source.joined(result.source for result in results),
    )


def hanley_mcneil(
    aucs: Sequence[float],
    *,
    cases: int | Sequence[int],
    controls: int | Sequence[int],
    correlation: float = 0.0,
    level: float = 0.95,
) -> AUCComparison:
    """Compare two published AUCs from their counts alone (Hanley and McNeil 1982, 1983).

    Parameters
    ----------
    aucs
        The two AUCs.
    cases, controls
        Independent patients in each class: two numbers, or one that holds for both AUCs.
    correlation
        The correlation between the two estimates; 0 for separate cohorts.
    level
        The confidence level.

    Returns
    -------
    AUCComparison
        The two AUCs, and their difference with its test.

    See Also
    --------
    delong, delong_unpaired

    References
    ----------
    Hanley JA, McNeil BJ. The meaning and use of the area under a receiver operating characteristic
    (ROC) curve. Radiology 1982;143:29–36.

    Hanley JA, McNeil BJ. A method of comparing the areas under receiver operating characteristic
    curves derived from the same cases. Radiology 1983;148:839–843.

    Examples
    --------
    >>> result = hanley_mcneil([0.85, 0.75], cases=[50, 60], controls=[100, 90])
    >>> round(result["auc_difference"].p_value, 2)
    0.07
    """
    check_fraction("level", level)
    if np.shape(aucs) != (2,) or {np.shape(cases), np.shape(controls)} - {(), (2,)}:
        raise OptionError("Give two AUCs, and one or two numbers of cases and of controls.")
    if correlation != 0:
        check_fraction("correlation", correlation)
    counts = list(zip(*(np.resize(n, 2).tolist() for n in (cases, controls)), strict=True))
    rows: dict[str, dict[str, Any]] = {}
    for name, area, own in zip(("First", "Second"), aucs, counts, strict=True):
        check_fraction("aucs", area, allow_one=True)
        check_count("cases", own[0], least=2)
        check_count("controls", own[1], least=2)
        se = ranking.hanley_mcneil_se(area, *own)
        rows[name] = auc_row(area, se, own, level) | {"model": name}
    first, second = (row["se"] for row in rows.values())
    se = np.sqrt(first**2 + second**2 - 2 * correlation * first * second)
    design = _FROM_COUNTS()
    if correlation:
        design = _CORRELATED(design=design, r=correlation)
    design = ON_LOGITS(variance=design)
    return _comparison(
        rows,
        [_difference(rows, ("First", "Second"), "model", se, level, np.inf)],
        "none",
        key="model",
        level=level,
        design=design,
        curves={},
        counts=min(counts, key=min),
        notes=(_COMPARED(design=design),),
    )


def _difference(
    aucs: Mapping[str, dict[str, Any]],
    pair: tuple[str, str],
    key: str,
    se: float,
    level: float,
    df: float,
) -> dict[str, Any]:
    first, second = (aucs[name] for name in pair)
    if se < 1e-12:
        # No spread in the sample is no proof of none in the population: use each AUC's interval.
        reaches = [
            max(row["estimate"] - row["lower"], row["upper"] - row["estimate"])
            for row in (first, second)
        ]
        se = np.hypot(*reaches) / wald.quantile(level, df)
    row = wald.wald_test(first["estimate"] - second["estimate"], se, level, df)
    row |= {end: np.clip(row[end], -1, 1) for end in ("lower", "upper")}
    return wald.pair_keys("auc", *pair, key=key) | row


def _comparison(
    aucs: Mapping[str, dict[str, Any]],
    differences: list[dict[str, Any]],
    adjust: str,
    notes: tuple[str, ...],
    **fields: Any,
) -> AUCComparison:
    rows = list(aucs.values())
    return AUCComparison(
        estimates=tidy_frame([*rows, *wald.with_adjusted(differences, adjust)]),
        adjust=adjust if len(differences) > 1 else "none",
        notes=(*notes, *(note for note in interval_notes(rows) if note not in "".join(notes))),
        **fields,
    )


def _refuse_nested_fits(y: np.ndarray, pair: Mapping[str, np.ndarray]) -> None:
    """A logistic fit's residuals are orthogonal to whatever its terms can express.

    That holds only on the rows that it was fitted to, where the test has no valid null
    distribution (Demler et al. 2012).
    """
    log_odds = {
        name: special.logit(score.clip(1e-300, 1 - 1e-16))
        if score.min() >= 0 and score.max() <= 1
        else score
        for name, score in pair.items()
    }
    for larger, smaller in permutations(pair):
        residuals = y - special.expit(log_odds[larger])
        spread = np.linalg.norm(residuals)
        if spread < 1e-3 or np.ptp(pair[larger]) == 0:
            continue
        own, *forms = (
            abs(residuals @ column) <= 1e-6 * spread * np.linalg.norm(column)
            for column in (log_odds[larger], log_odds[smaller], pair[smaller])
        )
        if abs(residuals.sum()) <= 1e-6 * spread * np.sqrt(len(y)) and own and any(forms):
            raise DataError(
                f"{larger!r} is a logistic model fitted to these rows, and it contains "
                f"{smaller!r}. DeLong's test is not valid there. Use the likelihood-ratio test of "
                "the added terms, rs.compare on the unfitted models, or new patients."
            )
