"""Internal-external validation: hold out each centre in turn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radstats.data.columns import label, require_columns
from radstats.data.sample import Sample
from radstats.errors import DataError, FitError, OptionError, check_count
from radstats.models.model import Model
from radstats.notes import Sentence
from radstats.outcomes.findings import Findings
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.validation_set import ModelOutput, ValidationSet
from radstats.resampling.replay import REFITS, Replay
from radstats.result import Estimate, Plot, Result, Source, tidy_frame
from radstats.runner.checkpoint import Folder
from radstats.runner.parallel import one_blas_thread
from radstats.stats.splits import Split
from radstats.tables.cells import Count, Name, Text
from radstats.tables.table import Row, Table
from radstats.verbs.new_patients.cohort import requiring
from radstats.verbs.performance.by_group import ByGroup
from radstats.verbs.performance.rows import performance_concerns, without_empty_columns
from radstats.verbs.performance.shared_folds import unchosen_cutoffs
from radstats.verbs.performance.subgroups import subgroups

_LEFT_OUT = Sentence(
    "leave_out_methods",
    "The model {model:formula} was validated by leaving out each {column:term} in turn ({n} in "
    "all), with every step repeated on the others (seed {seed:d}).",
)
_TRAINING = Sentence("leave_out_training", "Training {#rows}")()
_HELD_OUT = Sentence("leave_out_held_out", "Held-out {#rows}")()
_KEPT_APART = Sentence(
    "leave_out_kept_apart",
    "A patient with any observation in the held-out group was left out of training altogether.",
)()
_SET_ASIDE = Sentence(
    "leave_out_set_aside",
    "Set aside: a patient with any observation in the held-out group was left out of training "
    "altogether.",
)()
_FAILED = Sentence("leave_out_failed", "The refit failed.")()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LeaveOut(Result):
    """Performance in each held-out ``group``, and pooled; ``result["auc"]`` is the pooled one."""

    groups: ByGroup
    refits: Table
    rows_used: pd.Series
    sentences: tuple[str, ...]

    def get(self, statistic: str, **keys: object) -> Estimate:
        """As for any result. ``method="prediction"`` gives the range for a new centre."""
        as_given = "group" in keys or statistic.endswith("_between_groups")
        return super().get(statistic, **(keys if as_given else {"method": "pooled", **keys}))

    def concerns(self) -> list[str]:
        pooled = self.estimates[self.estimates["method"] == "pooled"]
        return [*performance_concerns(pooled).values(), *self.groups.concerns()]

    def _tables(self) -> dict[str, Table]:
        caption = Text("Performance with each {} left out", Name(self.groups.column))
        tests = self.groups.tests.tables
        return {"performance": self.groups.table(caption), **tests, "refits": self.refits}

    def _plots(self) -> dict[str, Plot]:
        return self.groups.plots()

    def _methods(self) -> Sequence[str]:
        return self.sentences


def leave_each_out(
    model: Model,
    data: pd.DataFrame,
    column: str,
    *,
    times: float | Sequence[float] | None,
    thresholds: float | Sequence[float],
    level: float,
    seed: int,
    n_jobs: int | None,
    checkpoint: Folder | None,
) -> LeaveOut:
    """Replay the model without each level of ``column``, and score it on that level."""
    check_count("seed", seed, least=0)
    if not isinstance(column, str):
        raise OptionError("leave_out= takes the name of one column, such as 'centre'.")
    procedure = model.resolve(data)
    require_columns(data, [column])
    if column in (*procedure.layout.named, *procedure.layout.block):
        raise OptionError(
            f"The model uses {column!r}, whose held-out level it could never have learnt. Take it "
            f"out of the formula; after '.', write - {column}."
        )
    # A row of unknown centre might belong to the held-out one, so it trains nothing.
    layout = requiring(procedure.layout, [column])
    prepared = layout.prepare(data)
    sample, masks = prepared.sample, subgroups(data, column, prepared.used)[0]
    splits = _splits(column, masks, sample)
    cutoffs, clusters = unchosen_cutoffs(procedure), sample.clusters if layout.cluster else None
    metrics = MetricSet.of(sample.outcome, times, cutoffs, thresholds)
    cohort = ValidationSet(metrics, sample.outcome, clusters, level)
    replay = Replay(procedure, sample, seed, metrics.risk_times)
    try:
        refits = replay.over(splits, n_jobs=n_jobs, progress="Leaving out", checkpoint=checkpoint)
    except FitError as error:
        raise FitError(f"With one {column} left out at a time, {error}") from error

    findings = {group: Findings(notes=(_FAILED,)) for group in masks}
    names, lines = list(masks), []
    with one_blas_thread():
        for refit in refits.done:
            group, scored = names[refit.index], ModelOutput(refit.prediction, cutoffs)
            findings[group] = cohort.within(refit.split.test).performance({"Model": scored})
            sizes = len(refit.split.train), len(refit.split.test)
            cells = map(Count, (*sizes, len(sample) - sum(sizes), len(refit.selected)))
            lines.append(Row([label(group), *cells]))
    counts = {group: layout.counted(sample.take(mask)) for group, mask in masks.items()}
    groups = ByGroup.of(column, findings, counts, level)
    if not groups.rows:
        raise FitError(f"No {column} has both events and non-events, so nothing can be measured.")
    incidents = refits.notes(REFITS)
    methods = [
        _LEFT_OUT(model=model.describe(), column=column, n=len(masks), seed=seed),
        *([_KEPT_APART] if layout.cluster else []),
        *model.sentences(),
        *incidents,
        *Findings.joined(findings.values()).methods,
        *groups.methods(),
    ]
    headings = ["Left out", _TRAINING, _HELD_OUT, "Set aside", "Features kept"]
    return LeaveOut(
        estimates=without_empty_columns(tidy_frame([*groups.rows, *groups.tests.rows])),
        notes=(layout.counted(sample).sentence(), *prepared.notes, *procedure.notes, *incidents),
        source=Source.of(data),
        groups=groups,
        refits=Table("The refits", headings, lines, notes=[_SET_ASIDE]),
        rows_used=pd.Series(prepared.used, index=data.index),
        sentences=tuple(methods),
    )


def _splits(column: str, masks: dict[object, np.ndarray], sample: Sample) -> list[Split]:
    if len(masks) < 2:
        raise DataError(f"leave_out={column!r} needs at least two groups, and the data have one.")
    splits = []
    for group, mask in masks.items():
        strangers = ~np.isin(sample.clusters, sample.clusters[mask])
        if not strangers.any():
            raise DataError(
                f"Every patient has a row with {column} {group!r}, so leaving it out leaves no one "
                "to train on. If centres reuse id numbers, make ids that are unique across them."
            )
        splits.append(Split(np.flatnonzero(strangers), np.flatnonzero(mask)))
    return splits
