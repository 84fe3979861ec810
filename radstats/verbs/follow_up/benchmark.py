"""Set follow-up schedules and guidelines against the times at which cancers were diagnosed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from radstats.clinical.actions import Action
from radstats.clinical.guideline import Guideline
from radstats.clinical.published import cited
from radstats.clinical.schedule import Schedule
from radstats.data.arrays import dropped_rows_note
from radstats.data.columns import as_frame, require_columns
from radstats.data.formula.parse import resolve_formula
from radstats.data.layout import Layout
from radstats.data.outcome import Survival
from radstats.data.patients import ClusterChoice
from radstats.errors import DataError, FitError, OptionError, check_choice, check_fraction, listed
from radstats.inference.survival.horizons import cases_and_controls, checked_horizons
from radstats.inference.survival.shares import share_among
from radstats.inference.survival.wording import wording_of
from radstats.models.fit import Fit
from radstats.notes import Sentence, check_time_unit
from radstats.outcomes.kinds import follow_up_kind, response_of
from radstats.result import Source, tidy_frame
from radstats.stats import wald
from radstats.stats.clusters import has_repeats
from radstats.stats.round_off import latest_tie
from radstats.stats.survival.uncertainty import Uncertain
from radstats.verbs.follow_up.benchmark_result import DELAYED, RECALL, WORK_UP, Benchmark
from radstats.verbs.follow_up.share_interval import share_row
from radstats.verbs.new_patients.cohort import Admission, input_notes, layout_for, requiring
from radstats.verbs.performance.apparent import APPARENT

Protocol: TypeAlias = Schedule | Guideline | str

_PER_MONTH = {"days": 365.25 / 12, "weeks": 365.25 / 12 / 7, "months": 1.0, "years": 1 / 12}
_ANNUAL = Action.of("annual").earliest
# So that 3 months is not later than day 90.
_SLACK = 1.02
_NOT_ON_TRAINING_ROWS = (
    "A guideline gets no such help, so the comparison would be unfair. Leave them out, or pass "
    "apparent=True for rates that are labelled as apparent and are not tested."
)

_DIAGNOSED_LATER = Sentence(
    "benchmark_diagnosed_later",
    "{#rows:capital} that count as event-free, with {#event} only later: {n}.",
)
_COMPETED = Sentence(
    "benchmark_competed",
    "{#rows:capital} that count as free of {#event}, having had a competing event: {n}.",
)
_INPUTS_OF = Sentence("benchmark_inputs_of", "inputs of {protocol}")


@dataclass(frozen=True, eq=False)
class _Advice:
    """A protocol's actions, the soonest first, and each row's place among them; −1 if none."""

    actions: list[Action]
    codes: np.ndarray

    def marks(self, statistic: str, months: float) -> np.ndarray:
        """The rows whose action is an error of this kind, should their outcome call for it."""
        earliest, latest = np.array([(a.earliest, a.latest) for a in self.actions])[self.codes].T
        if statistic == DELAYED:
            return (latest > months * _SLACK) | (earliest >= _ANNUAL)
        return latest == 0 if statistic == WORK_UP else earliest < _ANNUAL


def benchmark(
    protocols: Mapping[str, Protocol],
    data: pd.DataFrame,
    *,
    unit: str,
    times: float | Sequence[float] | None = None,
    until: float | None = None,
    outcome: str | None = None,
    event: object = None,
    competing: object = None,
    columns: Mapping[str, str] | None = None,
    cluster: ClusterChoice = None,
    apparent: bool = False,
    ids_reused: bool = False,
    level: float = 0.95,
) -> Benchmark:
    """Count actions by time of diagnosis, and estimate how often each protocol errs.

    ``delayed_diagnosis`` is the share of the cancers diagnosed by a time whose action might fall
    later, or is annual or none. Among rows still undiagnosed at ``until``, ``needless_work_up``
    is the share sent to work-up, and ``needless_recall`` the share seen sooner than annually.
    The rates allow for censoring, and the first protocol is compared with each of the others.

    Parameters
    ----------
    protocols
        By name: a ``Schedule``, a ``Guideline``, or the name of a column of actions.
    unit
        That of the follow-up time: "days", "weeks", "months" or "years".
    times
        Horizons in that unit; by default 3 and 12 months.
    until
        The last horizon. By default it is the last diagnosis beyond which a quarter of the
        undiagnosed rows were still followed, or the last of ``times`` if that is later.
    outcome, event, competing
        Such as ``"Surv(months, diagnosed)"``; by default the outcome of the schedules' fits.
        A row with a competing event counts as undiagnosed at every horizon.
    columns
        Other names for the columns that guidelines read, as in ``Guideline.apply``.
    apparent
        Allow a schedule's training patients. Everything then says "apparent", and has no test.
    cluster, ids_reused
        As in ``evaluate``.

    Returns
    -------
    Benchmark
        Each protocol's rates, their paired differences, and the ``counts`` of actions.

    See Also
    --------
    Schedule : Follow-up actions from a fit's risk groups.
    risk_groups : The survival of those groups.

    References
    ----------
    Kaplan and Meier (1958); Wilson (1927); Holm (1979).

    Examples
    --------
    >>> import radstats as rs
    >>> people = rs.datasets.simulate_screening(300).baseline
    >>> protocols = {"Lung-RADS": rs.lung_rads(), "Fleischner": rs.fleischner()}
    >>> result = benchmark(protocols, people, outcome="Surv(months, diagnosed)", unit="months")
    >>> result.get("needless_work_up", model="Fleischner").estimate
    0.0
    """
    data = as_frame(data)
    check_choice("unit", unit, _PER_MONTH)
    check_fraction("level", level)
    _check_protocols(protocols)
    fits = {name: each.fit for name, each in protocols.items() if isinstance(each, Schedule)}
    layout = _layout(list(fits.values()), data, outcome, event, competing, cluster)
    check_time_unit(unit, str(layout.response.time))
    layout = requiring(layout, [each for each in protocols.values() if isinstance(each, str)])
    prepared = layout.prepare(data)
    advice = {name: _advise(each, data[prepared.used], columns) for name, each in protocols.items()}
    gaps: dict[str, np.ndarray] = {
        _INPUTS_OF(protocol=name): each.codes < 0 for name, each in advice.items()
    }
    unknown = np.any(list(gaps.values()), axis=0)
    unadvised = dropped_rows_note({name: int(gap.sum()) for name, gap in gaps.items()}, unknown)
    advice = {name: replace(each, codes=each.codes[~unknown]) for name, each in advice.items()}
    sample, used = prepared.sample.take(~unknown), prepared.used.copy()
    used[used] = ~unknown
    admission = Admission(_NOT_ON_TRAINING_ROWS, ids_reused)
    seen: list[str] = [APPARENT] if apparent else []
    for name, fit in () if apparent else fits.items():
        seen += admission.notes(f"The fit of {name!r}", fit, data, used, layout)

    followed, per_month = sample.outcome, _PER_MONTH[unit]
    assert isinstance(followed, Survival)
    horizons = _horizons(followed, times, until, per_month)
    asked = (3 * per_month, _ANNUAL * per_month) if times is None else times
    later = int((followed.time[followed.events == 1] > latest_tie(horizons[-1])).sum())
    late = [_DIAGNOSED_LATER(n=later)] if later else []
    if competed := int(followed.competing.sum()):
        late.append(_COMPETED(n=competed))
    rates = _Rates(advice, followed, sample.clusters, per_month, level, compared=not apparent)
    questions = [*((DELAYED, t) for t in horizons), (WORK_UP, horizons[-1]), (RECALL, horizons[-1])]
    frame = tidy_frame(row for question in questions for row in rates.rows(*question))
    return Benchmark(
        estimates=frame.assign(performance="apparent") if apparent else frame,
        notes=(
            layout.counted(sample).sentence(),
            *prepared.notes,
            *unadvised,
            *input_notes(fits, data[used]),
            *late,
            *seen,
        ),
        source=Source.of(data).resting_on(*(fit.source for fit in fits.values())),
        counts=_counts(advice, followed, horizons),
        guidelines=tuple(cited(each) for each in protocols.values() if isinstance(each, Guideline)),
        times=horizons,
        is_end_found=until is None and not np.isclose(horizons[-1], asked).any(),
        unit=unit,
        wording=wording_of(type(followed)),
        rows_used=pd.Series(used, index=data.index),
        repeated=has_repeats(sample.clusters),
        apparent=apparent,
        level=level,
    )


@dataclass(frozen=True, eq=False)
class _Rates:
    advice: Mapping[str, _Advice]
    outcome: Survival
    clusters: np.ndarray
    per_month: float
    level: float
    compared: bool

    def rows(self, statistic: str, time: float) -> list[dict[str, Any]]:
        """Each protocol's rate, and the first's paired difference from each other one."""
        among = cases_and_controls(self.outcome, time)[statistic != DELAYED]
        patients = len(np.unique(self.clusters[among]))
        counts = max(patients, 2), max(patients, 2)
        rows, rates = [], {}
        for name, advice in self.advice.items():
            marked = advice.marks(statistic, time / self.per_month)
            share = share_among(self.outcome, marked, time, cases=statistic == DELAYED)
            rates[name] = Uncertain.of(share.estimate, self.clusters, counts)
            rows.append(
                {"statistic": statistic, "model": name, "pooled_censoring": share.pooled}
                | share_row(share.estimate, self.clusters, among, self.level)
                | {"numerator": int((marked & among).sum()), "denominator": int(among.sum())}
            )
        first, *others = rates
        # One more discordant patient each way keeps a handful of them from looking certain.
        differences = [
            wald.pair_keys(statistic, first, other)
            | (rates[first] - rates[other]).difference(self.level, unseen=2 / patients**2)
            for other in others
            if self.compared
        ]
        for row in differences:
            row["lower"], row["upper"] = np.clip([row["lower"], row["upper"]], -1, 1)
        return [row | {"time": time} for row in (*rows, *wald.with_adjusted(differences, "holm"))]


def _check_protocols(protocols: Mapping[str, Protocol]) -> None:
    if not (isinstance(protocols, Mapping) and protocols):
        raise OptionError(
            'benchmark takes protocols by name, as in {"Radiomic": schedule, "Lung-RADS": '
            "rs.lung_rads()}."
        )
    for name, each in protocols.items():
        if not (isinstance(name, str) and isinstance(each, Schedule | Guideline | str)):
            raise OptionError(
                f"The protocol {name!r} must have text for a name, and be an rs.Guideline, the "
                "name of a column of actions, or rs.Schedule(fit, low=, middle=, high=)."
            )


def _layout(
    fits: Sequence[Fit],
    data: pd.DataFrame,
    outcome: str | None,
    event: object,
    competing: object,
    cluster: ClusterChoice,
) -> Layout:
    layout = layout_for(fits, data, cluster) if fits else None
    if outcome is not None:
        formula = resolve_formula(
            f"{outcome} ~ 1", data, cluster=layout.cluster or False if layout else cluster
        )
        given = Layout.of(formula, response_of(formula, data, event, competing))
        layout = given if layout is None else replace(layout, response=given.response)
    elif event is not None or competing is not None:
        option = "competing" if event is None else "event"
        raise OptionError(
            f"{option}= goes with outcome=. A fit's own outcome has its event already."
        )
    remedy = 'Name the time to diagnosis, as in outcome="Surv(months, diagnosed)".'
    if layout is None:
        raise OptionError(remedy)
    follow_up_kind("benchmark", layout.response, remedy)
    require_columns(data, [name for fit in fits for name in fit._layout.response.columns])
    return layout


def _advise(protocol: Protocol, data: pd.DataFrame, columns: Mapping[str, str] | None) -> _Advice:
    if isinstance(protocol, str):
        codes, written = pd.factorize(data[protocol])
        try:
            read = [Action.of(text) for text in written]
        except OptionError as error:
            raise DataError(f"The column {protocol!r} must hold actions. {error}") from None
        actions = sorted(set(read))
        return _Advice(actions, np.array([actions.index(action) for action in read])[codes])
    if isinstance(protocol, Guideline):
        advice = protocol.apply(data, columns=columns)
    else:
        advice = protocol.apply(data)
    return _Advice(protocol.actions, advice["action"].cat.codes.to_numpy())


def _horizons(
    outcome: Survival, times: float | Sequence[float] | None, until: float | None, per_month: float
) -> tuple[float, ...]:
    """The rising horizons; the last is the one at which rows count as undiagnosed."""
    diagnoses, censored = (outcome.time[outcome.status == status] for status in (1, 0))
    if not len(diagnoses):
        raise FitError("No row had the event. Check the outcome and event=.")
    reach = np.quantile(censored, 0.75, method="higher") if len(censored) else diagnoses.max()
    ends = diagnoses[diagnoses < reach] if until is None else checked_horizons(outcome, [until])
    end = float(max(ends, default=-np.inf))
    if times is None:
        limit = reach if until is None else end
        chosen = [
            t
            for t in (3 * per_month, _ANNUAL * per_month)
            if diagnoses.min() <= latest_tie(t) < limit
        ]
    else:
        chosen = sorted(checked_horizons(outcome, times))
    if until is not None and end < max(chosen, default=end):
        raise OptionError(f"until={until:g} must not come before any of times.")
    if end > max(chosen, default=-np.inf):
        chosen.append(end)
    if not chosen:
        raise FitError(
            f"Most follow-up ended before the events, at {listed(np.sort(diagnoses))}. "
            "Choose horizons with times=."
        )
    return tuple(chosen)


def _counts(
    advice: Mapping[str, _Advice], outcome: Survival, horizons: Sequence[float]
) -> pd.DataFrame:
    """Rows by protocol and action; columns by interval of diagnosis, then free, then censored."""
    interval = np.searchsorted(latest_tie(np.array(horizons)), outcome.time)
    lost = (outcome.status == 0) & (interval < len(horizons))
    interval[outcome.competing == 1] = len(horizons)
    interval[lost] = len(horizons) + 1
    rows = {
        (name, action.name): np.bincount(interval[each.codes == code], minlength=len(horizons) + 2)
        for name, each in advice.items()
        for code, action in enumerate(each.actions)
    }
    index = pd.MultiIndex.from_tuples(list(rows), names=["model", "action"])
    columns = [*(f"diagnosed_by_{time:g}" for time in horizons), "undiagnosed", "censored"]
    return pd.DataFrame(list(rows.values()), index=index, columns=columns)
