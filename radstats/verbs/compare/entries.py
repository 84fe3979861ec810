"""What is compared, on new patients or on shared folds."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pandas as pd

from radstats.data.columns import label
from radstats.data.layout import Layout, Prepared
from radstats.data.patients import ClusterChoice
from radstats.data.sample import Sample
from radstats.errors import FitError, OptionError, check_choice
from radstats.inference.binary.results import adjustment_sentence
from radstats.models.fit import Fit
from radstats.models.model import Model
from radstats.models.training_data.leak import given_methods, refuse_leaks
from radstats.notes import LABELLED, ModelMethods, Sentence, the_models
from radstats.outcomes.findings import Findings, TidyRow
from radstats.outcomes.kind import Times
from radstats.outcomes.kinds import chance_level, kind_of
from radstats.outcomes.metric import Key
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.validation_set import ModelOutput, ValidationSet
from radstats.result import Source, tidy_frame
from radstats.runner.parallel import one_blas_thread
from radstats.stats.wald import with_adjusted
from radstats.verbs.compare.reclassification import reclassification
from radstats.verbs.compare.result import Comparison
from radstats.verbs.new_patients.cohort import (
    Admission,
    column_scores,
    input_notes,
    layout_for,
    predictions_of,
    requiring,
)
from radstats.verbs.new_patients.outliers import Outliers
from radstats.verbs.new_patients.random_split import RANDOM_SPLIT
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.centres import Centres
from radstats.verbs.performance.rows import without_empty_columns
from radstats.verbs.performance.scrutiny import Trained, scrutinise
from radstats.verbs.performance.shared_folds import Folding, SharedFolds, unchosen_cutoffs
from radstats.verbs.performance.subgroups import group_keys, subgroups

_NOT_ON_TRAINING_ROWS = (
    "No test of predictions is valid there. Use new patients; or fit.anova() for the terms that "
    "a nested model lacks; or give rs.compare the unfitted models, which it cross-validates."
)

_BY_FOLDS = Sentence("comparison_by_folds", "by {plan}")
_ON_NEW_PATIENTS = Sentence("comparison_on_new_patients", "on new patients")()
FROZEN = Sentence(
    "comparison_frozen", "The frozen models were compared on the same new patients."
)()
_SAME_ROWS = Sentence("comparison_same_rows", "All were scored on the same {counts}")
_COLUMN = Sentence(
    "comparison_column",
    "{name} is the variable {column:term}, with higher values taken to predict {#event}.",
)
_LEFT_OUT = Sentence(
    "comparison_left_out",
    "{#rows:capital} that lacked a value which any one model needed were left out for all.",
)()
_REFERENCE = Sentence("comparison_reference", "Every comparison was with {name}.")
_WITHIN_GROUPS = Sentence(
    "comparison_within_groups", "The models were also compared within each {column:term}."
)
_UNFITTED = Sentence("comparison_unfitted", "{name} was the model {model:formula}.")


@dataclass(frozen=True, eq=False)
class Entries:
    """What is compared, on which data, and the options that both settings share."""

    by_name: Mapping[str, Fit | Model | str]
    data: pd.DataFrame
    times: Times
    thresholds: float | Sequence[float]
    level: float
    reference: str | None = None
    by: str | None = None

    def __post_init__(self) -> None:
        if self.reference is not None:
            check_choice("reference", self.reference, list(self.by_name))

    @property
    def order(self) -> list[str]:
        """The reference comes last, so that it is the second of each of its pairs."""
        return sorted(self.by_name, key=lambda name: name == self.reference)

    @property
    def columns(self) -> dict[str, str]:
        return {name: entry for name, entry in self.by_name.items() if isinstance(entry, str)}

    def prepare(self, layout: Layout) -> tuple[Layout, Prepared]:
        for column in set(self.columns.values()) & {*layout.response.columns, layout.cluster}:
            raise OptionError(f"{column!r} is the outcome or the id, so it is no comparator.")
        if self.columns and not (kind := kind_of(layout.response)).is_ranked:
            raise OptionError(
                f"The column {next(iter(self.columns.values()))!r} gives no risk of each class. "
                f"Compare a model that has it as its one term, with {kind.model}."
            )
        layout = requiring(layout, self.columns.values())
        refuse_leaks(layout.predictors, self.data)
        return layout, layout.prepare(self.data)

    def inputs(self, entry: Fit | Model | str) -> tuple[str, ...]:
        if isinstance(entry, str):
            return (entry,)
        layout = entry._layout if isinstance(entry, Fit) else entry.resolve(self.data).layout
        return (*layout.named, *layout.block)

    def column_scores(self, used: np.ndarray) -> dict[str, np.ndarray]:
        return {name: column_scores(self.data.loc[used, c]) for name, c in self.columns.items()}

    def on_shared_folds(
        self, folding: Folding, fits: Mapping[str, Fit] | None = None
    ) -> Comparison:
        """``fits`` are of the same models to the same rows, where the caller has them."""
        procedures = {
            name: entry.resolve(self.data)
            for name, entry in self.by_name.items()
            if isinstance(entry, Model)
        }
        layout, prepared = self.prepare(Layout.union([p.layout for p in procedures.values()]))
        cutoffs = [cutoff for each in procedures.values() for cutoff in unchosen_cutoffs(each)]
        metrics = MetricSet.of(prepared.sample.outcome, self.times, cutoffs, self.thresholds)
        groups, notes = subgroups(self.data, self.by, prepared.used)
        trained = {name: fit._predictor for name, fit in (fits or {}).items()}
        folds = SharedFolds(prepared.sample, metrics, self.level, folding, trained)
        scored = procedures | self.column_scores(prepared.used)
        rows = self.data[prepared.used]
        centres = self._centres(rows, prepared.sample)
        masks = centres.masks if centres else []
        findings = folds.compare({name: scored[name] for name in self.order}, groups, masks)
        by_centre = [[r for r in findings.rows if r.get("centre") == k] for k in range(len(masks))]
        findings = replace(findings, rows=tuple(r for r in findings.rows if "centre" not in r))
        models = {
            name: Trained(procedures[name].layout.narrowed(own.needs()), own, own.notes())
            for name, own in folds.trained.items()
        }
        scrutiny = self._scrutiny(models, rows, prepared.sample, findings.rows, centres, by_centre)
        notes += tuple(
            LABELLED(label=name, text=note) for name, p in procedures.items() for note in p.notes
        )
        findings = Findings.joined([Findings(notes=notes), findings])
        result = self.result(layout, prepared, findings, _BY_FOLDS(plan=folds.plan.phrase()))
        return replace(result, scrutiny=scrutiny)

    def on_new_patients(
        self, prevalence: float | None, cluster: ClusterChoice, ids_reused: bool
    ) -> Comparison:
        fits = {name: entry for name, entry in self.by_name.items() if isinstance(entry, Fit)}
        layout, prepared = self.prepare(layout_for(list(fits.values()), self.data, cluster))
        admission, sample = Admission(_NOT_ON_TRAINING_ROWS, ids_reused), prepared.sample
        notes = [
            note
            for name, fit in fits.items()
            for note in admission.notes(repr(name), fit, self.data, prepared.used, layout)
        ]
        clusters = sample.clusters if layout.cluster else None
        cutoffs = (cutoff for fit in fits.values() for cutoff in fit.cutoffs)
        metrics = MetricSet.of(sample.outcome, self.times, cutoffs, self.thresholds, prevalence)
        cohort = ValidationSet(metrics, sample.outcome, clusters, self.level)
        groups, group_notes = subgroups(self.data, self.by, prepared.used)
        rows = self.data[prepared.used]
        notes += [*input_notes(fits, rows), *group_notes]
        with one_blas_thread():
            outputs = {
                name: ModelOutput(predictions_of(fit, rows, metrics.risk_times), fit.cutoffs)
                for name in self.order
                if (fit := fits.get(name))
            }
            scored = self.column_scores(prepared.used) | outputs
            findings = cohort.performance({name: scored[name] for name in self.order})
            gains, reclassified = reclassification(cohort, outputs, self.reference)
            within = [self._within(cohort, scored, *group) for group in groups.items()]
            outliers = {
                name: Outliers.of(fit._extrapolation(rows), rows.index, cohort, outputs[name])
                for name, fit in fits.items()
            }
            centres = self._centres(rows, sample)
            primary = replace(cohort, metrics=metrics.only([metrics.kind.primary]))
            masks = centres.masks if centres else []
            by_centre = [self._within(primary, scored, k, m).rows for k, m in enumerate(masks)]
        models = {name: Trained.of(fit) for name, fit in fits.items()}
        scrutiny = self._scrutiny(models, rows, sample, findings.rows, centres, by_centre)
        for name, own in outliers.items():
            notes += [LABELLED(label=name, text=note) for note in own.notes()]
        if not any(chance_level(row["statistic"]) for row in findings.rows):
            raise FitError(
                "A comparison needs rows with the event and rows without, and these data have "
                f"{layout.counted(sample).sentence()}"
            )
        opening = Findings(methods=(FROZEN, *RANDOM_SPLIT.among(notes)), notes=tuple(notes))
        findings = Findings.joined([opening, findings, gains, *within])
        result = self.result(layout, prepared, findings, _ON_NEW_PATIENTS)
        return replace(
            result, outliers=outliers, reclassified=tuple(reclassified), scrutiny=scrutiny
        )

    def _centres(self, rows: pd.DataFrame, sample: Sample) -> Centres | None:
        models = [_described(n, e) for n, e in self.by_name.items() if not isinstance(e, str)]
        return Centres.of([step for model in models for step in model.steps], rows, sample)

    def _scrutiny(
        self,
        models: Mapping[str, Trained],
        rows: pd.DataFrame,
        sample: Sample,
        overall: Sequence[TidyRow],
        centres: Centres | None,
        by_centre: Sequence[Sequence[TidyRow]],
    ) -> dict[str, Breakdown]:
        """What else could explain each entry's discrimination."""
        found = {}
        for name in self.by_name:
            own, *each = (
                [row for row in part if row.get("model") == name] for part in (overall, *by_centre)
            )
            found[name] = scrutinise(
                models.get(name), rows, sample.outcome, own, centres, each, self.level
            )
        return found

    def _within(
        self,
        cohort: ValidationSet,
        scored: Mapping[str, ModelOutput | np.ndarray],
        group: object,
        mask: np.ndarray,
    ) -> Findings:
        own = {
            name: each[mask] if isinstance(each := scored[name], np.ndarray) else each.take(mask)
            for name in self.order
        }
        keys = group_keys(group, cohort.outcome, mask)
        found = cohort.within(mask).performance(own)
        notes = tuple(LABELLED(label=label(group), text=note) for note in found.notes)
        return Findings(tuple(row | keys for row in found.rows), notes=notes)

    def _against_reference(self, rows: Sequence[TidyRow]) -> list[TidyRow]:
        """Without the other pairs, whose tests then cost the rest nothing."""
        if self.reference is None:
            return list(rows)
        kept: list[TidyRow] = []
        families = defaultdict(list)
        for row in rows:
            if pd.isna(row.get("second")):
                kept.append(row)
            elif row["second"] == self.reference:
                key = Key.of(SimpleNamespace(**row))._replace(threshold=None)
                families[key, row.get("group")].append({"p_value": np.nan} | row)
        return kept + [row for each in families.values() for row in with_adjusted(each, "holm")]

    def result(
        self,
        layout: Layout,
        prepared: Prepared,
        findings: Findings,
        setting: str,
    ) -> Comparison:
        counts = _SAME_ROWS(counts=layout.counted(prepared.sample).sentence())
        columns = [_COLUMN(name=name, column=column) for name, column in self.columns.items()]
        models = [
            _described(n, each) for n, each in self.by_name.items() if not isinstance(each, str)
        ]
        fits = tuple(entry for entry in self.by_name.values() if isinstance(entry, Fit))
        methods = list(findings.methods)
        unfitted = [entry for entry in self.by_name.values() if not isinstance(entry, Fit)]
        methods += given_methods(dict.fromkeys(n for each in unfitted for n in self.inputs(each)))
        if not prepared.used.all():
            methods.append(_LEFT_OUT)
        if self.reference is not None and len(self.by_name) > 2:
            methods.append(_REFERENCE(name=the_models(self.reference)))
        if self.by is not None:
            methods.append(_WITHIN_GROUPS(column=self.by))
        if len(self.by_name) > 2:
            methods.append(adjustment_sentence("holm"))
        return Comparison(
            estimates=without_empty_columns(tidy_frame(self._against_reference(findings.rows))),
            notes=(counts, *prepared.notes, *columns, *findings.notes),
            source=Source.of(self.data).resting_on(*(fit.source for fit in fits)),
            names=tuple(self.by_name),
            columns=tuple(self.columns),
            inputs={name: self.inputs(entry) for name, entry in self.by_name.items()},
            fits=fits,
            setting=setting,
            level=self.level,
            by=self.by,
            counts=layout.counted(prepared.sample),
            response=layout.response,
            primary=kind_of(layout.response).primary.name,
            rows_used=pd.Series(prepared.used, index=self.data.index),
            models=tuple(models),
            sentences=tuple(dict.fromkeys(methods)),
            caveats=findings.concerns,
            figures=findings.plots,
            own_tables=findings.tables,
        )


def _described(name: str, entry: Fit | Model) -> ModelMethods:
    if isinstance(entry, Fit):
        return replace(entry._model_methods, name=name)
    opening = _UNFITTED(name=name, model=entry.describe())
    return ModelMethods(opening, tuple(entry.sentences()), name, is_fitted=False)
