"""The result of ``validate``, with its tables and figures."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from radstats.data.columns import label
from radstats.inference.survival.cohort import FEW_PATIENTS
from radstats.models.fit import Fit
from radstats.models.signature.learnt import ScoredChain
from radstats.notes import ModelMethods, Note, Sentence, ask
from radstats.outcomes.metric import Key, Target
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.metrics import AUC
from radstats.resampling.methods import cross_validation_methods
from radstats.result import Estimate, Plot, Result
from radstats.tables.cells import Cell, Count, Name, Number, Percent, Text
from radstats.tables.statistics import cell_for
from radstats.tables.styles import Written
from radstats.tables.table import Row, Span, Table
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.held_out_curves import (
    Curve,
    RowPredictions,
    at_target,
    risk_plots,
    roc_questions,
)
from radstats.verbs.performance.rows import by_key, label_of, performance_concerns
from radstats.verbs.validate.stability import Instability

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METHOD_LABELS = {"cv": "Cross-validation", "harrell": "Optimism bootstrap", "632+": ".632+"}
_FURTHER_TABLES = {
    "risk": ("calibration", "Calibration"),
    "cutoff": ("classification", "Classification at the cutoffs"),
    "threshold": ("net_benefit", "Net benefit"),
}
_MOST_FEATURES = 20

_CORRECTED_BY = Sentence(
    "validation_corrected_by", "Performance was corrected for optimism by {ways:*; and by }."
)
_BY_FOLDS = Sentence(
    "validation_by_folds",
    "{plan}, stratified by outcome",
)
_BY_OPTIMISM = Sentence(
    "validation_by_optimism", "the optimism bootstrap with {n} resamples ({@Harrell et al. 1996})"
)
_BY_632 = Sentence(
    "validation_by_632", "the .632+ bootstrap with {n} resamples ({@Efron and Tibshirani 1997})"
)
_REPEATED = Sentence(
    "validation_repeated", "Every resample repeated all steps of model building (seed {seed:d})."
)
_REPEATED_BY_PATIENT = Sentence(
    "validation_repeated_by_patient",
    "Patients were the unit of resampling, and every resample repeated all steps of model "
    "building (seed {seed:d}).",
)
_PERCENTILES = Sentence(
    "validation_percentiles",
    "Bootstrap intervals were out-of-bag percentiles, moved to the estimate.",
)()
_INSTABILITY = Sentence(
    "validation_instability",
    "The instability of predictions was their mean absolute change between the model and its "
    "refits ({@Riley and Collins 2023}).",
    detail=True,
)()
_DROPPED_EACH = Sentence(
    "validation_dropped_each",
    "Each variable's contribution was assessed by dropping it from the final fit of every "
    "resample.",
)()
_THIN = Sentence(
    "validation_thin_horizons", "At {times:time} there are under {least} cases, or controls."
)
_RELIED_ON = Sentence("validation_relied_on", "Can the estimates there be relied on?")()
_BOOTSTRAP_REFITS = Sentence(
    "validation_bootstrap_refits", "{n} bootstrap refits of the whole model"
)
_FOLD_REFITS = Sentence("validation_fold_refits", "the refits of {plan}")
_BOOTSTRAP_SAMPLES = Sentence("validation_bootstrap_samples", "{n} bootstrap samples")
_ALL_STEPS = Sentence("validation_all_steps", "All steps were repeated in {plans:* and }.")
_MOVED = Sentence(
    "validation_risk_moved",
    "A {#row}'s predicted risk{horizon} moved by {points} percentage points on average in "
    "{refits}.",
)
_AT_HORIZON = Sentence(
    "validation_horizon_counts",
    "At {time:time}: {cases} {cases:case|cases} (event by then) and {controls} "
    "{controls:control|controls}.",
)
_GROUP_AT_HORIZON = Sentence(
    "validation_group_counts",
    "{group}, at {time:time}: {cases} {cases:case|cases} and {controls} "
    "{controls:control|controls}.",
)
_MC_ERROR = Sentence(
    "validation_mc_error", "Monte Carlo error of the first estimate: {error:.2g}.", detail=True
)
_TOO_HOPEFUL = Sentence(
    "validation_too_hopeful",
    "The optimism bootstrap stays too hopeful when features are chosen from many.",
)()
_TOO_FLEXIBLE = Sentence(
    "validation_too_flexible",
    "The optimism bootstrap stays too hopeful for a model that can fit its training {#rows} "
    "closely, even on pure noise. Report cross-validation.",
)()
_NO_INTERVAL = Sentence(
    "validation_no_interval", "Calibration errors have no interval: chance alone inflates them."
)()
_TRAINED_TOGETHER = Sentence(
    "validation_trained_together", "The model was trained on all subgroups together."
)()
_DROPPED_LATE = Sentence(
    "validation_dropped_late",
    "In every resample it was dropped after selection, and the rest refitted.",
)()
_CORRECTION = Sentence("validation_correction", "Correction: {method}.")
_SHARE_KEPT = Sentence("validation_share_kept", "The share of {refits} that kept the feature.")
_NOT_SHOWN = Sentence(
    "validation_not_shown", "Not shown: {n} {n:feature|features} kept less often."
)
_SHARE_ERROR = Sentence("validation_share_error", "Monte Carlo error: at most {points} points.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Validation(Result):
    """Apparent and corrected performance. ``fit`` is the apparent model."""

    fit: Fit
    metrics: MetricSet
    method_names: tuple[str, ...]
    fold_plan: Note | None
    n_bootstraps: int
    by: str | None
    level: float
    seed: int
    apparent_predictions: RowPredictions
    held_out_predictions: RowPredictions
    instability: Instability
    breakdown: Breakdown

    @property
    def rows_used(self) -> pd.Series:
        return self.fit.rows_used

    def get(self, statistic: str, **keys: object) -> Estimate:
        """As for any result. Without ``method=``, it is the first method that was asked for."""
        if _rows_of(self, statistic)["method"].notna().any():
            keys = {"method": self.method_names[0], **keys}
        return super().get(statistic, **keys)

    def predictions(self) -> pd.DataFrame:
        """Each row's predictions by the refits that did not see its patient, averaged.

        Returns
        -------
        DataFrame
            On the data's index: the ``risk`` or, for survival, the ``score`` and a column such as
            ``risk_24`` for each horizon; for classes, one for each. A row that was left out, or
            never held out, is missing. A mean is less extreme than one model's risks, so take
            performance from this result and not from these.
        """
        held_out, metrics = self.held_out_predictions, self.metrics
        columns = {"score": held_out.prediction.score} if metrics.kind.has_horizons else {}
        for target in metrics.targets:
            own = target.level if target.time is None else f"{target.time:g}"
            name = "risk" if own is None else f"risk_{own}"
            columns[name] = metrics.kind.predicted(held_out.prediction, target)[1]
        positions = np.flatnonzero(self.rows_used)[held_out.rows]
        means = pd.DataFrame(columns).groupby(positions).mean()
        return means.reindex(range(len(self.rows_used))).set_axis(self.rows_used.index)

    def concerns(self) -> list[str]:
        concerns = [
            *self.breakdown.concerns,
            *performance_concerns(self._questioned(), corrected=True).values(),
        ]
        if thin := [t for t, counts in _horizon_counts(self).items() if min(counts) < FEW_PATIENTS]:
            concerns.append(ask(_THIN(times=thin, least=FEW_PATIENTS), _RELIED_ON))
        return concerns

    def _tables(self) -> dict[str, Table]:
        return _validation_tables(self)

    def _plots(self) -> dict[str, Plot]:
        return _validation_plots(self)

    def _models(self) -> list[ModelMethods]:
        return [self.fit._model_methods]

    def _methods(self) -> list[str]:
        ways = {
            "cv": _BY_FOLDS(plan=self.fold_plan),
            "harrell": _BY_OPTIMISM(n=self.n_bootstraps),
            "632+": _BY_632(n=self.n_bootstraps),
        }
        sentences = [
            _CORRECTED_BY(ways=[ways[name] for name in self.method_names]),
            (_REPEATED_BY_PATIENT if self.fit._layout.cluster else _REPEATED)(seed=self.seed),
            *(cross_validation_methods(self.metrics, self.fold_plan) if self.fold_plan else ()),
            *self.metrics.kind.resampling_methods(self.metrics.times),
            *self.metrics.methods(),
        ]
        if self.n_bootstraps:
            sentences.append(_PERCENTILES)
        sentences.append(_INSTABILITY)
        if _drops_each(self):
            sentences.append(_DROPPED_EACH)
        return [*sentences, *self.breakdown.methods]

    def _questioned(self) -> pd.DataFrame:
        """The first method's primary statistic and calibration, over all rows."""
        statistics = [self.metrics.kind.primary.name]
        statistics += [metric.name for metric in self.metrics.metrics if metric.faults]
        rows = self.estimates[self.estimates["statistic"].isin(statistics)]
        rows = rows[rows["method"] == self.method_names[0]]
        return rows[rows["group"].isna()] if "group" in rows else rows


def _validation_tables(result: Validation) -> dict[str, Table]:
    tables = {"performance": _performance_table(result), **result.breakdown.tables}
    held_out, sample = result.held_out_predictions, result.fit._require_training("validate").sample
    tables |= result.metrics.kind.tables(sample.outcome, {"": (held_out.rows, held_out.prediction)})
    tables |= _further_tables(result)
    if result.by is not None:
        tables["subgroups"] = _subgroup_table(result)
    if _drops_each(result):
        tables["drop_each"] = _drop_each_table(result)
    if _selects(result):
        tables["selection"] = _selection_table(result)
    return tables


def _drops_each(result: Validation) -> bool:
    return not _rows_of(result, f"{result.metrics.kind.primary.name}_without").empty


def _at_risk_time(result: Validation) -> str:
    times = result.metrics.risk_times
    return at_target(Target(times[-1])) if times else ""


def _horizon_counts(result: Validation, **group: Any) -> dict[float, tuple[int, int]]:
    """The cases and controls at each horizon."""
    rows = [result.get(**m.row(), **group) for m in _headlines(result) if m.time is not None]
    return {row.time: (int(row.cases), int(row.controls)) for row in rows}


def _varied(result: Validation) -> str:
    if result.n_bootstraps:
        return _BOOTSTRAP_REFITS(n=result.n_bootstraps)
    return _FOLD_REFITS(plan=result.fold_plan)


def _selects(result: Validation) -> bool:
    frequencies = _rows_of(result, "selection_frequency")["estimate"]
    block = result.fit._layout.block
    return len(frequencies) > 0 and (len(frequencies) < len(block) or frequencies.min() < 1)


def _is_flexible(result: Validation) -> bool:
    """A learner, a signature or a penalty may keep every feature and still overfit."""
    predictor = result.fit._predictor.sole()
    penalised = getattr(result.fit.model, "penalty", None) is not None
    return penalised or predictor.has_random_learner or isinstance(predictor, ScoredChain)


def _rows_of(result: Validation, statistic: str) -> pd.DataFrame:
    return result.estimates[result.estimates["statistic"] == statistic]


def _performance_table(result: Validation) -> Table:
    rows = [Row([label_of(m), *_cells(result, **m.row())]) for m in _headlines(result)]
    caption = Text("{}: internal validation", result.fit.title)
    primary = result.get(**_headlines(result)[0].row())
    plans = [result.fold_plan] if result.fold_plan else []
    if result.n_bootstraps:
        plans.append(_BOOTSTRAP_SAMPLES(n=result.n_bootstraps))
    points = Written.of(Number(100 * result["prediction_instability"].estimate, 1))
    notes: list[Cell] = [
        *result.breakdown.notes,
        _ALL_STEPS(plans=plans),
        _MOVED(horizon=_at_risk_time(result), points=points, refits=_varied(result)),
    ]
    notes += [
        _AT_HORIZON(time=time, cases=cases, controls=controls)
        for time, (cases, controls) in _horizon_counts(result).items()
    ]
    if not np.isnan(primary.mc_error):
        notes.append(_MC_ERROR(error=primary.mc_error))
    if "harrell" in result.method_names and _selects(result):
        notes.append(_TOO_HOPEFUL)
    elif "harrell" in result.method_names and _is_flexible(result):
        notes.append(_TOO_FLEXIBLE)
    return _side_by_side(result, caption, ["Statistic"], rows).with_notes(*notes)


def _further_tables(result: Validation) -> dict[str, Table]:
    """What the main table leaves out, by what it judges."""
    tables, headlines = {}, _headlines(result)
    further = [key for key in _keys(result) if key not in headlines]
    for needs, (name, title) in _FURTHER_TABLES.items():
        keys = [key for key in further if result.metrics[key.statistic].needs == needs]
        if keys:
            rows = [Row([label_of(key), *_cells(result, **key.row())]) for key in keys]
            table = _side_by_side(result, f"{title}: internal validation", ["Statistic"], rows)
            if not all(result.metrics[key.statistic].interval for key in keys):
                table = table.with_notes(_NO_INTERVAL)
            tables[name] = table
    return tables


def _subgroup_table(result: Validation) -> Table:
    rows, notes = [], []
    groups = result.estimates["group"].dropna()
    for group in groups[~groups.isin(result.breakdown.groups)].unique():
        counts = result.get(**_headlines(result)[0].row(), group=group)
        sizes = Count(int(counts.n)), Count(int(counts.events)), "" if counts.events == 1 else "s"
        rows.append(Row([Text("{} (n = {}; {} event{})", label(group), *sizes)], heading=True))
        rows += [
            Row([label_of(key), *_cells(result, **key.row(), group=group)], indent=1)
            for key in _headlines(result)
        ]
        notes += [
            _GROUP_AT_HORIZON(group=label(group), time=time, cases=cases, controls=controls)
            for time, (cases, controls) in _horizon_counts(result, group=group).items()
        ]
    caption = Text("Performance within subgroups of {}", Name(str(result.by)))
    table = _side_by_side(result, caption, ["Statistic"], rows)
    return table.with_notes(_TRAINED_TOGETHER, *notes)


def _drop_each_table(result: Validation) -> Table:
    primary, method = _headlines(result)[0], result.method_names[0]
    whole = result.get(**primary.row())
    dropped = primary._replace(statistic=f"{primary.statistic}_without")

    def row(name: Cell, found: Estimate) -> Row:
        cells = [
            cell_for(primary.statistic, found.apparent),
            cell_for(primary.statistic, found.estimate, found.lower, found.upper),
        ]
        change = cell_for(primary.statistic, found.estimate - whole.estimate)
        return Row([name, *cells, None if found is whole else change])

    rows = [
        row(Name(name), result.get(**dropped._replace(term=name).row()))
        for name in _rows_of(result, dropped.statistic)["term"].unique()
    ]
    return Table(
        Text("{} with each variable left out", label_of(primary)),
        ["Left out", "Apparent", f"Corrected ({100 * result.level:g}% CI)", "Change"],
        [row("None", whole), *rows],
        notes=[_DROPPED_LATE, _CORRECTION(method=_METHOD_LABELS[method].lower())],
    )


def _selection_table(result: Validation) -> Table:
    chosen = set(result.fit.selected)
    frequencies = _rows_of(result, "selection_frequency")
    rows = [
        Row([Name(row.term), Percent(row.estimate), "Yes" if row.term in chosen else "No"])
        for rank, row in enumerate(frequencies.itertuples())
        if rank < _MOST_FEATURES or row.term in chosen
    ]
    notes: list[Cell] = [_SHARE_KEPT(refits=_varied(result))]
    if hidden := len(frequencies) - len(rows):
        notes.append(_NOT_SHOWN(n=hidden))
    if not np.isnan(error := frequencies["mc_error"].max()):
        notes.append(_SHARE_ERROR(points=Written.of(Number(100 * error, 1))))
    columns = ["Feature", "Kept in resamples", "In the model"]
    return Table("Stability of the selected features", columns, rows, notes=notes)


def _side_by_side(result: Validation, caption: Cell, first: list[Cell], rows: list[Row]) -> Table:
    """A table whose last columns are the apparent value and each correction."""
    columns = [*first, "Apparent", *(_METHOD_LABELS[name] for name in result.method_names)]
    span = Span(f"Corrected ({100 * result.level:g}% CI)", len(first) + 1, len(columns) - 1)
    return Table(caption, columns, rows, spans=[span])


def _cells(result: Validation, statistic: str, **keys: Any) -> list[Cell]:
    found = [result.get(statistic, **keys, method=name) for name in result.method_names]
    return [cell_for(statistic, found[0].apparent), *(each.cell() for each in found)]


def _keys(result: Validation) -> list[Key]:
    rows = result.estimates[result.estimates["method"].notna()]
    return list(by_key(rows[~rows["statistic"].str.endswith("_without")]))


def _headlines(result: Validation) -> list[Key]:
    """The keys of the main table, the primary metric first."""
    further = {m.name for m in result.metrics.metrics if not m.headline and m.needs != "score"}
    return [key for key in _keys(result) if key.statistic not in further]


def _validation_plots(result: Validation) -> dict[str, Plot]:
    held_out = "cross-validation folds" if result.fold_plan else "out-of-bag samples"
    horizon, plots = _at_risk_time(result), {}
    if len(result.metrics.times) > 1:
        percent = f"{100 * result.level:g}"
        caption = Text("AUC(t): apparent, and corrected with pointwise {}% CIs", percent)
        plots["auc"] = Plot(caption, partial(_draw_auc, result))
    sample = result.fit._require_training("validate").sample
    for name, metrics in roc_questions(result.metrics).items():
        if roc := result.apparent_predictions.roc(metrics, sample):
            target = at_target(metrics.targets[-1])
            caption = Text(
                "ROC curves{}: apparent, and of the pooled scores from the {}", target, held_out
            )
            plots[name] = Plot(caption, partial(_draw_roc, result, metrics, roc))
    risks = {"Apparent": result.apparent_predictions, "Held out": result.held_out_predictions}
    whose = f": apparent, and of the pooled risks from the {held_out}"
    plots |= risk_plots(result.metrics, sample, risks, whose)
    if _selects(result):
        caption = Text("How often each feature reached the final fit, in {}", _varied(result))
        plots["selection"] = Plot(caption, partial(_draw_selection, result))
    caption = Text("How far each predicted risk{} moved in {}", horizon, _varied(result))
    return {
        **plots,
        **result.breakdown.plots,
        "instability": Plot(caption, partial(_draw_instability, result)),
    }


def _draw_roc(result: Validation, metrics: MetricSet, apparent: Curve) -> "Figure":
    from radstats.figures.roc import roc_plot

    sample = result.fit._require_training("validate").sample
    held_out = result.held_out_predictions.roc(metrics, sample)
    return roc_plot({"Apparent": apparent} | ({"Held out": held_out} if held_out else {}))


def _draw_auc(result: Validation) -> "Figure":
    from radstats.figures.time_auc import AucCurve, time_auc_plot

    times, curves = np.array(result.metrics.times), {}
    for name in result.method_names:
        found = [result.get(AUC.name, time=time, method=name) for time in result.metrics.times]
        parts = np.array([[row.estimate, row.lower, row.upper, row.apparent] for row in found])
        curves[_METHOD_LABELS[name]] = AucCurve(times, *parts.T[:3])
    curves["Apparent"] = AucCurve(times, *[parts[:, 3]] * 3)
    return time_auc_plot(curves, time_label=f"Time ({result.fit._layout.response.time})")


def _draw_selection(result: Validation) -> "Figure":
    from radstats.figures.selection import selection_frequency_plot

    rows = _rows_of(result, "selection_frequency")
    return selection_frequency_plot(list(rows["term"]), rows["estimate"])


def _draw_instability(result: Validation) -> "Figure":
    from radstats.figures.instability import instability_plot

    spread = result.instability
    return instability_plot(spread.apparent, spread.lower, spread.upper)
