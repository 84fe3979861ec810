"""Net benefit at a horizon, over a range of risk thresholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from radstats.errors import OptionError, check_fraction
from radstats.inference.binary.decision_curve import DEFAULT_THRESHOLDS, DecisionCurve
from radstats.inference.binary.rows import Predictions, named, risk_thresholds
from radstats.inference.survival.cohort import Cohort
from radstats.inference.survival.wording import Wording
from radstats.notes import Note, Sentence
from radstats.result import tidy_frame
from radstats.stats.survival.accuracy import net_benefit
from radstats.stats.survival.uncertainty import Uncertain, difference_rows
from radstats.stats.wald import with_adjusted
from radstats.tables.table import Table

_CAPTION = Sentence("benefit_at_time", "Net benefit at {time:time}")
_CENSORED = Sentence(
    "benefit_censored",
    "Net benefit was that for {#event} by {time:time}, with inverse probability of censoring "
    "weights, whose estimation the intervals include.",
    detail=True,
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TimeDecisionCurve(DecisionCurve):
    """A decision curve for the event by ``horizon``, with each pair's differences in ``tidy``."""

    horizon: float
    wording: Wording

    def _tables(self) -> dict[str, Table]:
        caption = _CAPTION(time=self.horizon)
        return {name: replace(table, caption=caption) for name, table in super()._tables().items()}

    def _methods(self) -> list[Note]:
        return [*super()._methods(), _CENSORED(time=self.horizon), *self.wording.controls]


def time_decision_curve(
    time: ArrayLike,
    status: ArrayLike,
    risk: Predictions,
    *,
    times: float,
    thresholds: float | Sequence[float] = DEFAULT_THRESHOLDS,
    cluster: ArrayLike | None = None,
    event: object = None,
    competing: object = None,
    level: float = 0.95,
) -> TimeDecisionCurve:
    """Estimate the net benefit (Vickers and Elkin 2006) of acting on the risk at a horizon.

    Rows are weighted for censoring. The arguments are as for ``time_calibration``, and
    ``thresholds`` run from 1% to 80% by default.

    Returns
    -------
    TimeDecisionCurve
        The net benefit of each model, and of treating all, at each threshold.

    See Also
    --------
    decision_curve, time_calibration

    References
    ----------
    Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models.
    Med Decis Making 2006;26:565–574.

    Examples
    --------
    >>> risk = [0.8, 0.5, 0.4, 0.2]
    >>> curve = time_decision_curve([1, 2, 3, 4], [1, 0, 1, 0], risk, times=2.5, thresholds=0.5)
    >>> curve["net_benefit"].estimate
    0.25
    """
    check_fraction("level", level)
    grid = risk_thresholds(thresholds)
    if not grid:
        raise OptionError("thresholds is empty. Give at least one, such as 0.1.")
    cohort = Cohort.of(time, status, named(risk, "risk"), cluster, event, competing)
    horizon = cohort.risk_horizon(times)
    at, counts = cohort.outcome.at(horizon), cohort.patient_counts(horizon)
    per_patient = np.array([at.cases.sum(), at.controls.sum()]) / counts / len(cohort.time)
    rows, differences = list[dict[str, Any]](), list[dict[str, Any]]()
    for threshold in grid:
        benefits = {
            name: Uncertain.of(
                net_benefit(at, risks >= threshold, threshold), cohort.clusters, counts
            )
            for name, risks in cohort.markers.items()
        }
        treat_all = net_benefit(at, np.ones(len(cohort.time), dtype=bool), threshold)
        # A sample with no missed case would look precise, so, as for a binary outcome, the
        # interval allows for two more patients of each class.
        unseen = float(2 * ((per_patient * [1, threshold / (1 - threshold)]) ** 2).sum())
        found = [
            *(
                {"statistic": "net_benefit", "model": m} | b.plain(level, unseen)
                for m, b in benefits.items()
            ),
            {"statistic": "net_benefit_all"}
            | Uncertain.of(treat_all, cohort.clusters, counts).plain(level, unseen),
        ]
        keys = cohort.keys(horizon) | {"threshold": threshold}
        rows += [row | keys for row in found]
        differences += [
            row | keys for row in difference_rows("net_benefit", benefits, level, unseen)
        ]
    # As for a binary outcome, all pairs at all thresholds are one family.
    rows += with_adjusted(differences, "holm")
    shared = cohort.shared_fields(*cohort.thin_notes([horizon]))
    return TimeDecisionCurve(
        estimates=tidy_frame(rows),
        level=level,
        counts=counts,
        prevalence=None,
        horizon=horizon,
        **{name: shared[name] for name in ("notes", "source", "clustered", "wording")},
    )
