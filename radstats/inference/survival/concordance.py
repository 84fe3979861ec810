"""Harrell's and Uno's C index."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from radstats.errors import FitError, OptionError, check_choice, check_fraction
from radstats.inference.binary.results import estimate_cell, with_interval
from radstats.inference.binary.rows import Predictions, named
from radstats.inference.survival.cohort import FEW_PATIENTS, Cohort
from radstats.inference.survival.results import SurvivalResult, marker_cell
from radstats.notes import Note, Sentence
from radstats.result import tidy_frame
from radstats.stats.round_off import latest_tie
from radstats.stats.survival.discrimination import linearised_c_index
from radstats.stats.survival.uncertainty import Uncertain, difference_rows
from radstats.tables.table import Row, Table

_INDICES = {
    "harrell": Sentence("concordance_harrell", "Harrell's C index"),
    "uno": Sentence("concordance_uno", "Uno's C index"),
}

_UNTIL = Sentence("concordance_until", "{index} for events up to {time:time}")
_TESTS_PAIRS = Sentence(
    "concordance_tests_pairs", "{p} tests a C index of {0.5}, or a difference of 0."
)
_TESTS = Sentence("concordance_tests", "{p} tests a C index of {0.5}.")
_BY_UNO = Sentence(
    "concordance_by_uno",
    "Discrimination was measured by {index}, weighted for censoring ({@Uno et al. 2011}).",
)
_BY_HARRELL = Sentence(
    "concordance_by_harrell", "Discrimination was measured by {index} ({@Harrell et al. 1982})."
)
_FEW_EVENTS = Sentence(
    "concordance_few_events", "Fewer than {few} patients had the event, so the interval is rough."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Concordance(SurvivalResult):
    """The ``c_index`` of each marker and each pair's ``c_index_difference``."""

    method: str
    until: float | None

    @property
    def _index(self) -> Note:
        index = _INDICES[self.method]()
        return index if self.until is None else _UNTIL(index=index, time=self.until)

    def _tables(self) -> dict[str, Table]:
        paired = len(self.markers) > 1
        rows = [
            Row([marker_cell(row), estimate_cell(row), self._p_cell(row)])
            for row in self.estimates.itertuples()
        ]
        tested = _TESTS_PAIRS if paired else _TESTS
        columns = ["Marker", with_interval("C", self.level), "p"]
        note = self._footnote(*self.wording.pairs, tested())
        return {"c_index": Table(self._index, columns, rows, notes=[note])}

    def _methods(self) -> list[Note]:
        weighted = self.method == "uno"
        measured = _BY_UNO if weighted else _BY_HARRELL
        return [
            measured(index=self._index),
            *self.wording.pairs,
            self._influence_sentence(weighted=weighted),
            *self._pairs_sentences(),
        ]


def concordance(
    time: ArrayLike,
    status: ArrayLike,
    score: Predictions,
    *,
    method: str = "harrell",
    until: float | None = None,
    cluster: ArrayLike | None = None,
    event: object = None,
    competing: object = None,
    level: float = 0.95,
) -> Concordance:
    """Estimate the chance that, of two rows, the one with the earlier event scores higher.

    Tied scores count half. A row with a ``competing`` event counts as never having the event
    (Wolbers et al. 2009). Other arguments are as for ``time_auc``.

    Parameters
    ----------
    method
        ``"harrell"`` counts the pairs whose order is known (Harrell et al. 1982). ``"uno"``
        weighs them so that the index does not depend on the censoring (Uno et al. 2011).
    until
        Use only the events up to this time. Uno's weights grow large where few are still
        followed, so give it a time that a fair share of the cohort reached.

    Returns
    -------
    Concordance
        Each score's C index and, given several, each pair's difference.

    See Also
    --------
    time_auc, auc

    References
    ----------
    Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. Evaluating the yield of medical tests. JAMA
    1982;247:2543–2546.

    Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ. On the C-statistics for evaluating overall
    adequacy of risk prediction procedures with censored survival data. Stat Med 2011;30:1105–1117.

    Examples
    --------
    >>> concordance([1, 2, 3, 4], [1, 1, 0, 1], [4, 2, 3, 1])["c_index"].estimate
    0.8
    """
    check_choice("method", method, _INDICES)
    check_fraction("level", level)
    if until is not None and not (isinstance(until, Real) and float(until) >= 0):
        raise OptionError(f"until={until!r} must be a time, in the units of the time column.")
    cohort = Cohort.of(time, status, named(score, "score"), cluster, event, competing)
    return estimated_concordance(cohort, {}, level, method, until)


def estimated_concordance(
    cohort: Cohort,
    strata: Mapping[str, np.ndarray],
    level: float,
    method: str = "harrell",
    until: float | None = None,
) -> Concordance:
    """``concordance``, of checked inputs. A marker that has ``strata`` is ranked within them."""
    last = np.inf if until is None else until
    counted = (cohort.events == 1) & (cohort.time <= latest_tie(last))
    outliving = (cohort.time > cohort.time.min()) | ~counted
    counts = cohort.patients(counted), cohort.patients(outliving)
    indices = {
        name: Uncertain.of(
            linearised_c_index(
                cohort.time,
                cohort.events,
                marker,
                method=method,
                until=last,
                competing=cohort.outcome.competing,
                strata=strata.get(name),
            ),
            cohort.clusters,
            counts,
        )
        for name, marker in cohort.markers.items()
    }
    if any(np.isnan(index.value) for index in indices.values()):
        raise FitError(
            "No row outlived a row with the event, so no pair can be ordered. "
            "Check the time and status, and that until= is not before the first event."
        )
    rows: list[dict[str, Any]] = [
        {"statistic": "c_index", "model": name, **index.concordance(level)}
        for name, index in indices.items()
    ]
    rows += difference_rows("c_index", indices, level)
    few = _FEW_EVENTS(few=FEW_PATIENTS)
    return Concordance(
        estimates=tidy_frame(rows).assign(events=int(counted.sum())),
        level=level,
        method=method,
        until=until,
        **cohort.shared_fields(*([few] if counts[0] < FEW_PATIENTS else [])),
    )
