"""How far one frozen model moves new patients from where another puts them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from radstats.notes import Sentence
from radstats.outcomes.findings import Findings, TidyRow
from radstats.outcomes.jackknife import jackknife_rows
from radstats.outcomes.metric import Metric, Scored, ratio
from radstats.outcomes.validation_set import ModelOutput, ValidationSet
from radstats.stats import wald
from radstats.tables.cells import Cell, Count, Name, Number, Text
from radstats.tables.statistics import STATISTICS, Statistic
from radstats.tables.table import Row, Span, Table
from radstats.verbs.performance.held_out_curves import at_target

_IDI = Sentence(
    "reclassification_idi",
    "The integrated discrimination improvement ({@Pencina et al. 2008}) was the gain in the "
    "difference in mean risk between cases and controls, with a jackknife of patients.",
    detail=True,
)()
_NRI = Sentence(
    "reclassification_nri",
    "Net reclassification was counted at the models' declared cutoffs, for cases and for controls.",
    detail=True,
)()
_GROUPS = Sentence(
    "reclassification_groups", "Each model groups the {#rows} at its own frozen cutoffs."
)()
_WEIGHTED = Sentence("reclassification_weighted", "Counts are weighted for censoring.")()


def _case_gain(at: Scored) -> float:
    return ratio(at.cases @ at.score, at.cases.sum())


def _control_gain(at: Scored) -> float:
    return -ratio(at.controls @ at.score, at.controls.sum())


def _gain(name: str, label: str, value: Callable[[Scored], float]) -> Metric:
    """A statistic of each row's move between two models, which stands as its ``score``."""
    STATISTICS[name] = Statistic(name, label, 3)
    return Metric(STATISTICS[name], "score", value)


def _both(at: Scored) -> float:
    return _case_gain(at) + _control_gain(at)


_OF_RISKS = (_gain("idi", "Integrated discrimination improvement", _both),)
_OF_GROUPS = (
    _gain("nri_cases", "Net share of cases moved up", _case_gain),
    _gain("nri_controls", "Net share of controls moved down", _control_gain),
    _gain("nri", "Net reclassification improvement", _both),
)
GAINS = tuple(metric.name for metric in (*_OF_RISKS, *_OF_GROUPS))


@dataclass(frozen=True, eq=False)
class Reclassified:
    """Cases, then controls, counted by the ``second`` model's group and then the ``first``'s."""

    first: str
    second: str
    horizon: str
    counts: np.ndarray

    @property
    def is_weighted(self) -> bool:
        return not np.allclose(self.counts, self.counts.round())


def reclassification(
    cohort: ValidationSet, outputs: Mapping[str, ModelOutput], reference: str | None
) -> tuple[Findings, list[Reclassified]]:
    """The gains of each pair, first over second; and its groups, where both have like cutoffs."""
    families: dict[tuple[object, ...], list[TidyRow]] = defaultdict(list)
    tables = []
    for first, second in combinations(outputs, 2):
        if reference not in (None, second):
            continue
        for metrics, moved, counts in _moves(cohort, outputs[first], outputs[second]):
            if not (moved.cases.any() and moved.controls.any()) or np.isnan(moved.score).any():
                continue
            if counts is not None:
                tables.append(Reclassified(first, second, at_target(moved.target), counts))
            for metric in metrics:
                pair = wald.pair_keys(metric.name, first, second)
                families[moved.key(metric.name)].append(pair | _tested(metric, moved, cohort))
    rows = tuple(row for each in families.values() for row in wald.with_adjusted(each, "holm"))
    methods = [_IDI] if any(row["statistic"] == "idi" for row in rows) else []
    return Findings(rows, (*methods, _NRI) if tables else tuple(methods)), tables


def reclassification_table(parts: Sequence[Reclassified], setting: Cell) -> Table:
    size = max(part.counts.shape[1] for part in parts)
    groups = {2: ["Negative", "Positive"], 3: ["Low", "Middle", "High"]}.get(size)
    groups = groups or [f"Group {k + 1}" for k in range(size)]
    weighted, rows = any(part.is_weighted for part in parts), []
    for part in parts:
        names = Name(part.second), Name(part.first)
        rows.append(
            Row([Text("From {} (down) to {} (across){}", *names, part.horizon)], heading=True)
        )
        missing = size - part.counts.shape[1]
        cases, controls = np.pad(part.counts, [(0, 0), (0, missing), (0, missing)])
        for group, counts in zip(groups, np.hstack([cases, controls]), strict=True):
            cells = [Number(n, 1) if weighted else Count(round(n)) for n in counts]
            rows.append(Row([group, *cells], indent=1))
    return Table(
        Text("Reclassification {}", setting),
        ["Group", *groups, *groups],
        rows,
        spans=[Span("Cases", 1, size), Span("Controls", size + 1, 2 * size)],
        notes=[_GROUPS, _WEIGHTED] if weighted else [_GROUPS],
    )


def _moves(
    cohort: ValidationSet, first: ModelOutput, second: ModelOutput
) -> Iterator[tuple[Sequence[Metric], Scored, np.ndarray | None]]:
    metrics, pair = cohort.metrics, (first, second)
    for target in metrics.targets:
        new, old = (metrics.scored(cohort.outcome, each.prediction, target) for each in pair)
        yield _OF_RISKS, replace(new, score=new.risk - old.risk), None
    times, size = {cutoff.time for each in pair for cutoff in each.cutoffs}, len(first.cutoffs)
    if len(times) != 1 or size != len(second.cutoffs):
        return
    after, before = (each.prediction.positive.sum(axis=1) for each in pair)
    for target in metrics.targets_at(times.pop()):
        at = metrics.scored(cohort.outcome, first.prediction, target)
        counts = np.zeros((2, size + 1, size + 1))
        for own, weights in zip(counts, (at.cases, at.controls), strict=True):
            np.add.at(own, (before, after), weights)
        yield _OF_GROUPS, replace(at, score=np.sign(after - before).astype(float)), counts


def _tested(metric: Metric, moved: Scored, cohort: ValidationSet) -> TidyRow:
    (row,) = jackknife_rows(metric, {"": moved}, cohort.clusters, cohort.level)
    patients = np.arange(len(moved.score)) if cohort.clusters is None else cohort.clusters
    df = wald.degrees_of_freedom(patients)
    test = wald.wald_test(row["estimate"], row.get("se", np.nan), cohort.level, df)
    return moved.key(metric.name).row() | test
