"""How the risk groups of a frozen fit fare on new patients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from radstats.clinical.schedule import groups_of, score_ranges
from radstats.data.columns import as_frame
from radstats.data.outcome import Survival
from radstats.data.patients import ClusterChoice
from radstats.errors import OptionError, check_fraction
from radstats.inference import group_tests
from radstats.inference.survival.wording import wording_of
from radstats.models.cutoffs import crossing_notes, group_names
from radstats.models.fit import Fit
from radstats.notes import Sentence
from radstats.outcomes.kinds import follow_up_kind
from radstats.outcomes.survival.kind import SurvivalKind
from radstats.result import Plot, Source, tidy_frame
from radstats.stats.clusters import has_repeats
from radstats.stats.survival.accuracy import observed_risk
from radstats.stats.survival.uncertainty import Uncertain
from radstats.tables.cells import Cell, Count, Interval, PValue
from radstats.tables.styles import Written
from radstats.tables.table import Row, Span, Table
from radstats.verbs.new_patients.cohort import Admission, layout_for, predictions_of
from radstats.verbs.performance.apparent import APPARENT, MaybeApparent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NOT_ON_TRAINING_ROWS = (
    "Groups always separate among the patients who chose the features and cutoffs. Leave them out, "
    "or pass apparent=True for curves that are labelled as apparent and have no p-value."
)

_NO_TEST = Sentence(
    "risk_groups_no_test", "There is no {test}: it needs events, and patients in two groups."
)
_P_VALUE = Sentence("risk_groups_p_value", "{test} {p}-value: {value}.")
_DIVIDED = Sentence(
    "risk_groups_divided", "The model's frozen cutoffs divided {n} rows into risk groups."
)
_RISKS = Sentence(
    "risk_groups_risks",
    "Each group's risk was estimated after {authors}, with score intervals ({@Wilson 1927}) at "
    "the effective sample size.",
)
_UNTESTED = Sentence(
    "risk_groups_untested",
    "The groups were not tested, as the model may have learnt from these patients.",
)()
_TESTED = Sentence("risk_groups_tested", "The groups were compared by {test}.")
_TESTED_BY_PATIENT = Sentence(
    "risk_groups_tested_by_patient",
    "The groups were compared by {test}, allowing for each patient's rows ({@Rao and Scott 1984}).",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RiskGroups(MaybeApparent):
    """``codes`` are each row's place in ``groups``; ``repeated`` if a patient has several rows."""

    fit: Fit
    kind: SurvivalKind
    groups: tuple[str, ...]
    outcome: Survival
    codes: np.ndarray
    scores: np.ndarray
    times: tuple[float, ...]
    rows_used: pd.Series
    repeated: bool
    level: float

    def _tables(self) -> dict[str, Table]:
        rows = []
        for group, scores in zip(self.groups, score_ranges(self.fit), strict=True):
            counts = [Count(int(self.get(s, group=group).estimate)) for s in ("rows", "events")]
            risks = [self._risk_cell(group, time) for time in self.times]
            rows.append(Row([group.capitalize(), scores, *counts, *risks]))
        columns = ["Risk group", "Score", "Rows", "Events", *(f"Time {t:g}" for t in self.times)]
        curve = wording_of(self.kind.arrays).curve
        heading = f"{curve} risk of the event ({100 * self.level:g}% CI)"
        spans = [Span(heading, 4, len(columns) - 1)] if self.times else []
        notes = [] if self.apparent else [self._test_note()]
        return {"groups": Table(self._labelled("Risk groups"), columns, rows, spans, notes)}

    def _risk_cell(self, group: str, time: float) -> Cell:
        risk = self.get("observed_risk", group=group, time=time)
        return Interval(risk.estimate, risk.lower, risk.upper, 1, percent=True)

    def _test_note(self) -> Cell:
        test = self.kind.group_test
        p_value = self[test.statistic].p_value
        if np.isnan(p_value):
            return _NO_TEST(test=test.name)
        return _P_VALUE(test=test.label, value=Written.of(PValue(p_value)))

    def _plots(self) -> dict[str, Plot]:
        bands = f", with {100 * self.level:g}% confidence limits" if not self.repeated else ""
        lines = "cutoffs (dashed)" + (" and horizons (dotted)" if self.times else "")
        curve = wording_of(self.kind.arrays).curve
        curves = Plot(f"{curve} curves by risk group{bands}", self._draw_curves)
        points = Plot(f"Time to the event by score, with the {lines}", self._draw_points)
        return self._marked({self.kind.curves: curves, "time_to_diagnosis": points})

    def _draw_curves(self) -> "Figure":
        from radstats.figures.kaplan_meier import kaplan_meier_plot

        parts = (self.outcome.take(self.codes == code) for code in range(len(self.groups)))
        groups = {
            name: (part.time, part.events, part.competing)
            for name, part in zip(self._names(), parts, strict=True)
        }
        level, label = None if self.repeated else self.level, str(self.fit._layout.response.time)
        return kaplan_meier_plot(groups, cumulative=True, level=level, time_label=label)

    def _draw_points(self) -> "Figure":
        from radstats.figures.time_to_diagnosis import time_to_diagnosis_plot

        cutoffs = sorted(cutoff.value for cutoff in self.fit.cutoffs)
        rows = self.outcome.time, self.outcome.events, self.scores
        label = str(self.fit._layout.response.time)
        return time_to_diagnosis_plot(
            *rows,
            cutoffs,
            self._names(),
            horizons=self.times,
            time_label=label,
            non_event=self.kind.non_event,
        )

    def _names(self) -> list[str]:
        return [f"{group.capitalize()} risk" for group in self.groups]

    def _methods(self) -> list[str]:
        tested = _TESTED_BY_PATIENT if self.repeated else _TESTED
        return [
            _DIVIDED(n=len(self.codes)),
            _RISKS(authors=wording_of(self.kind.arrays).authors),
            _UNTESTED if self.apparent else tested(test=self.kind.group_test.cited),
        ]


def risk_groups(
    fit: Fit,
    data: pd.DataFrame,
    *,
    times: float | Sequence[float] | None = None,
    cluster: ClusterChoice = None,
    apparent: bool = False,
    ids_reused: bool = False,
    level: float = 0.95,
) -> RiskGroups:
    """Estimate each risk group's Kaplan–Meier curve, and compare the groups by log-rank.

    If the model has ``competing=``, the curves are Aalen–Johansen's cumulative incidences, and the
    test is Gray's, under the name ``gray``.

    The fit needs a ``Surv()`` outcome and one or two cutoffs. Patients that it has learnt from
    are refused, since among them even noise gives groups that differ.

    Parameters
    ----------
    times
        Horizons at which to tabulate ``observed_risk``; by default those of the fit's cutoffs.
    apparent
        Allow the training patients. There is then no p-value, and everything says "apparent".
    cluster, ids_reused
        As in ``evaluate``.

    Returns
    -------
    RiskGroups
        Each group's rows, events and observed risks, and the log-rank test.

    See Also
    --------
    evaluate : Discrimination and calibration on the same patients.
    benchmark : The follow-up actions that the groups would get.

    References
    ----------
    Kaplan and Meier (1958); Mantel (1966); Aalen and Johansen (1978); Gray (1988);
    Rao and Scott (1984).

    Examples
    --------
    >>> import radstats as rs
    >>> people = rs.datasets.simulate_screening(600).baseline
    >>> model = rs.Cox("Surv(months, diagnosed) ~ diameter", cutoffs=rs.Specificity(0.8, time=12))
    >>> risk_groups(model.fit(people[:300]), people[300:])["log_rank"].p_value < 0.05
    True
    """
    data = as_frame(data)
    check_fraction("level", level)
    if not (isinstance(fit, Fit) and fit.cutoffs):
        raise OptionError("risk_groups takes a fit first, with one cutoff or two or more.")
    names = group_names(len(fit.cutoffs))
    layout = layout_for([fit], data, cluster)
    prepared = layout.prepare(data)
    sample, rows = prepared.sample, data[prepared.used]
    outcome = sample.outcome
    kind = follow_up_kind("risk_groups", outcome, "Use rs.evaluate.")
    outcome = cast(Survival, outcome)
    admission = Admission(_NOT_ON_TRAINING_ROWS, ids_reused)
    seen = [APPARENT] if apparent else admission.notes("The fit", fit, data, prepared.used, layout)
    horizons = kind.horizons(outcome, times, fit.cutoffs)
    codes = groups_of(fit, rows).cat.codes.to_numpy()
    estimates = [
        row | {"group": name}
        for code, name in enumerate(names)
        for row in _group_rows(
            outcome.take(codes == code), sample.clusters[codes == code], horizons, level
        )
    ]
    if not apparent:
        p_value = _p_value(kind, outcome, codes, sample.clusters)
        estimates.append({"statistic": kind.group_test.statistic, "p_value": p_value})
    frame = tidy_frame(estimates)
    counts = layout.counted(sample)
    return RiskGroups(
        estimates=frame.assign(performance="apparent") if apparent else frame,
        notes=(
            counts.sentence(),
            *prepared.notes,
            *fit._input_notes(rows),
            *seen,
            *crossing_notes(fit.cutoffs),
        ),
        source=Source.of(data).resting_on(fit.source),
        fit=fit,
        kind=kind,
        groups=names,
        outcome=outcome,
        codes=codes,
        scores=predictions_of(fit, rows, ()).score,
        times=horizons,
        rows_used=pd.Series(prepared.used, index=data.index),
        repeated=has_repeats(sample.clusters),
        apparent=apparent,
        level=level,
    )


def _group_rows(
    outcome: Survival, clusters: np.ndarray, times: Sequence[float], level: float
) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = [
        {"statistic": "rows", "estimate": len(clusters)},
        {"statistic": "events", "estimate": outcome.events.sum()},
    ]
    patients = len(np.unique(clusters))
    for time in times:
        rows.append({"statistic": "observed_risk", "time": time})
        if patients:
            at = outcome.at(time)
            risk = Uncertain.of(observed_risk(at), clusters, (patients, patients))
            rows[-1] |= risk.share(level, clusters[at.weights > 0])
    return rows


def _p_value(
    kind: SurvivalKind, outcome: Survival, codes: np.ndarray, clusters: np.ndarray
) -> float:
    if not (np.ptp(codes) and outcome.events.any()):
        return np.nan
    p_value, scores = kind.compare_groups(outcome, codes)
    return float(group_tests.allow_for_clusters(p_value, scores, clusters))
