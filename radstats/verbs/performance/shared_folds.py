"""Unfitted models compared on the same cross-validation folds."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import check_count
from radstats.inference.binary.auc import roc_figure
from radstats.inference.binary.results import adjustment_phrase
from radstats.inference.binary.risk_comparison import ONE_FAMILY
from radstats.models.procedure import Predictor, Procedure
from radstats.notes import LABELLED, Note, Sentence
from radstats.outcomes.findings import Findings, TidyRow
from radstats.outcomes.metric import Key
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.metrics import AUC
from radstats.outcomes.prediction import FrozenCutoff, Prediction
from radstats.resampling.cross_validation import Repeated, cross_validated, estimates
from radstats.resampling.estimand import Estimand
from radstats.resampling.methods import cross_validation_methods
from radstats.resampling.plans import FoldPlan, fold_plan
from radstats.resampling.replay import FOLDS, Refit, Refits, Replay, side_by_side
from radstats.resampling.sharing import sharing
from radstats.result import Plot
from radstats.runner.checkpoint import Folder
from radstats.runner.parallel import one_blas_thread
from radstats.stats import wald
from radstats.tables.cells import Text
from radstats.verbs.performance.held_out_curves import (
    RowPredictions,
    at_target,
    risk_plots,
    roc_questions,
)
from radstats.verbs.performance.subgroups import group_keys

_SAME_FOLDS = Sentence(
    "folds_shared",
    "The models were compared on the same folds of {plan}, stratified by outcome and grouped by "
    "patient, with every step repeated in each (seed {seed:d}).",
)
_PAIRED_TEST = Sentence(
    "folds_paired_test",
    "Differences between models had intervals of the same kind, paired by patient, and the "
    "corresponding t tests.",
)()
_SOME_FOLDS = Sentence(
    "folds_without_failure", "Only the {n} folds where no model failed were used."
)


@dataclass(frozen=True)
class Folding:
    """A caller's options for cross-validation."""

    n_folds: int
    n_resamples: int | None
    seed: int
    n_jobs: int | None
    checkpoint: Folder | None

    def __post_init__(self) -> None:
        check_count("seed", self.seed, least=0)


@dataclass(frozen=True, eq=False)
class SharedFolds:
    """One sample and one plan, on which every model is replayed.

    ``trained`` holds, by name, those that the caller has already fitted to all of the sample.
    ``compare`` adds the others.
    """

    sample: Sample
    metrics: MetricSet
    level: float
    folding: Folding
    trained: dict[str, Predictor] = field(default_factory=dict)

    @cached_property
    def plan(self) -> FoldPlan:
        own = self.folding
        return fold_plan(self.sample, own.n_folds, own.n_resamples, own.seed, self.metrics.times)

    def compare(
        self,
        entries: Mapping[str, Procedure | np.ndarray],
        groups: Mapping[object, np.ndarray],
        centres: Sequence[np.ndarray] = (),
    ) -> Findings:
        """Over all rows, within each of the ``groups``, and the primary metric in each centre."""
        refits, notes = self._refits(entries)
        with sharing():
            fits = {name: self._apparent(name, entries[name], refits[name]) for name in entries}
        rows = self._rows(entries, fits, refits, np.ones(len(self.sample), dtype=bool))
        methods: tuple[str, ...] = (
            _SAME_FOLDS(plan=self.plan.phrase(), seed=self.folding.seed),
            *cross_validation_methods(self.metrics, self.plan.phrase()),
            _PAIRED_TEST,
            *self.metrics.kind.resampling_methods(self.metrics.times),
            *self.metrics.methods(),
        )
        models = {name: refits[name] for name in entries if isinstance(entries[name], Procedure)}
        if len(models) > 1 and len(self.metrics.thresholds) > 1 and self.metrics.targets:
            methods += (ONE_FAMILY(method=adjustment_phrase("holm")),)
        held_out = {
            name: RowPredictions.held_out(fits[name], each.done) for name, each in refits.items()
        }
        plots: dict[str, Plot] = {}
        for figure, metrics in roc_questions(self.metrics).items():
            plots |= replace(self, metrics=metrics)._roc(figure, held_out, rows)
        whose = " of the pooled risks from the cross-validation folds"
        plots |= risk_plots(self.metrics, self.sample, {n: held_out[n] for n in models}, whose)
        for group, mask in groups.items():
            keys = group_keys(group, self.sample.outcome, mask)
            rows += [row | keys for row in self._rows(entries, fits, refits, mask)]
        primary = replace(self, metrics=self.metrics.only([self.metrics.kind.primary]))
        for k, mask in enumerate(centres):
            rows += [row | {"centre": k} for row in primary._rows(entries, fits, refits, mask)]
        pairs = {name: (held_out[name].rows, held_out[name].prediction) for name in models}
        tables = self.metrics.kind.tables(self.sample.outcome, pairs)
        return Findings(tuple(rows), methods, tuple(notes), plots=plots, tables=tables)

    def _rows(
        self,
        entries: Mapping[str, Procedure | np.ndarray],
        fits: Mapping[str, Refit],
        refits: Mapping[str, Refits],
        included: np.ndarray,
    ) -> list[TidyRow]:
        estimands = {name: self._scoring(entry, included) for name, entry in entries.items()}
        with one_blas_thread():
            found = {
                name: cross_validated(
                    estimands[name], self.sample.clusters, refits[name], self.plan.n_folds, fit
                )
                for name, fit in fits.items()
            }
        rows, yardsticks = [], {}
        for name in entries:
            own = estimates(found[name], self.level)
            bounded = estimands[name].bounded(own, refits[name].done, self.level)
            for key, value in bounded.items():
                if self.metrics[key.statistic].of_model:
                    rows.append(key.row() | {"model": name} | value._asdict())
                else:
                    yardsticks[key] = key.row() | value._asdict()
        rows += yardsticks.values()
        rows += self._differences(found)
        return rows

    def _apparent(self, name: str, entry: Procedure | np.ndarray, refits: Refits) -> Refit:
        if isinstance(entry, np.ndarray):
            return refits.done[0]
        own = self.folding
        if name not in self.trained:
            self.trained[name] = entry.train(self.sample, seed=own.seed, n_jobs=own.n_jobs)
        replay = Replay(entry, self.sample, own.seed, self.metrics.risk_times)
        return replay.apparent(self.trained[name])

    def _scoring(self, entry: Procedure | np.ndarray, included: np.ndarray) -> Estimand:
        estimand = Estimand(self.metrics, self.sample.outcome, included)
        if isinstance(entry, np.ndarray):
            return replace(estimand, metrics=self.metrics.per_fold())
        return replace(estimand, metrics=replace(self.metrics, cutoffs=unchosen_cutoffs(entry)))

    def _refits(
        self, entries: Mapping[str, Procedure | np.ndarray]
    ) -> tuple[dict[str, Refits], list[Note]]:
        """Each entry's predictions, in the folds where no model failed."""
        own, times, n_folds = self.folding, self.metrics.risk_times, self.plan.n_folds
        replays = {
            name: Replay(entry, self.sample, own.seed, times, everywhere=True, n_reseeded=n_folds)
            for name, entry in entries.items()
            if isinstance(entry, Procedure)
        }
        replayed = side_by_side(
            replays,
            self.plan.splits,
            n_jobs=own.n_jobs,
            progress="Comparing",
            checkpoint=own.checkpoint,
        )
        notes = [
            LABELLED(label=name, text=note)
            for name, each in replayed.items()
            for note in each.notes(FOLDS)
        ]
        refits = {
            name: self._unchanging(entry) if isinstance(entry, np.ndarray) else replayed[name]
            for name, entry in entries.items()
        }
        shared = set.intersection(*({r.index for r in each.done} for each in refits.values()))
        if len(shared) < len(self.plan.splits):
            notes.append(_SOME_FOLDS(n=len(shared)))
        return {
            name: replace(each, done=[r for r in each.done if r.index in shared])
            for name, each in refits.items()
        }, notes

    def _unchanging(self, score: np.ndarray) -> Refits:
        prediction, splits = Prediction.of_score(score), enumerate(self.plan.splits)
        return Refits([Refit(k, split, prediction, (), ()) for k, split in splits], Counter())

    def _differences(self, values: Mapping[str, Mapping[Key, Repeated]]) -> Iterator[TidyRow]:
        """One family of tests for each statistic, over all pairs and all thresholds."""
        families: dict[Key, list[TidyRow]] = defaultdict(list)
        for key in dict.fromkeys(key for own in values.values() for key in own):
            if self.metrics[key.statistic].compared:
                having = {name: own[key] for name, own in values.items() if key in own}
                families[key._replace(threshold=None)] += [
                    key.row()
                    | wald.pair_keys(key.statistic, first, second)
                    | (having[first] - having[second]).test(self.level)
                    for first, second in combinations(having, 2)
                ]
        for rows in families.values():
            yield from wald.with_adjusted(rows, "holm")

    def _roc(
        self, figure: str, held_out: Mapping[str, RowPredictions], rows: list[TidyRow]
    ) -> dict[str, Plot]:
        curves = {
            name: curve
            for name, each in held_out.items()
            if (curve := each.roc(self.metrics, self.sample))
        }
        if not curves:
            return {}
        # The curves belong to the last horizon, as does each model's last row.
        own = (row for row in rows if row.get("level") == self.metrics.targets[-1].level)
        aucs = {row["model"]: row["estimate"] for row in own if row["statistic"] == AUC.name}
        horizon = at_target(self.metrics.targets[-1])
        caption = Text("ROC curves{} of the pooled scores from the cross-validation folds", horizon)
        return {figure: replace(roc_figure(curves, aucs), caption=caption)}


def unchosen_cutoffs(procedure: Procedure) -> tuple[FrozenCutoff, ...]:
    """The labels and times of a procedure's cutoffs, whose values differ from fold to fold."""
    return tuple(FrozenCutoff(each.label, np.nan, each.time) for each in procedure.cutoffs)
