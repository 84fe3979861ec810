"""The tables of ``validate``."""

from typing import Any

import numpy as np

from radstats.data.columns import label
from radstats.models.signature.learnt import ScoredChain
from radstats.notes import Sentence
from radstats.result import Estimate
from radstats.tables.cells import Cell, Count, Name, Number, Percent, Text
from radstats.tables.statistics import cell_for
from radstats.tables.styles import Written
from radstats.tables.table import Row, Span, Table
from radstats.verbs.performance.one_coefficient import fixed_slope_notes
from radstats.verbs.performance.rows import label_of
from radstats.verbs.validate.validated import METHOD_LABELS, Validated

_FURTHER_TABLES = {
    "risk": ("calibration", "Calibration"),
    "cutoff": ("classification", "Classification at the cutoffs"),
    "threshold": ("net_benefit", "Net benefit"),
}
_MOST_FEATURES = 20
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


def validation_tables(result: Validated) -> dict[str, Table]:
    tables = {"performance": _performance_table(result), **result.breakdown.tables}
    held_out, sample = result.held_out_predictions, result.fit._require_training("validate").sample
    tables |= result.metrics.kind.tables(sample.outcome, {"": (held_out.rows, held_out.prediction)})
    tables |= _further_tables(result)
    if result.by is not None:
        tables["subgroups"] = _subgroup_table(result)
    if result._drops_each():
        tables["drop_each"] = _drop_each_table(result)
    if result._selects():
        tables["selection"] = _selection_table(result)
    return tables


def _is_flexible(result: Validated) -> bool:
    """A learner, a signature or a penalty may keep every feature and still overfit."""
    predictor = result.fit._predictor.sole()
    penalised = getattr(result.fit.model, "penalty", None) is not None
    return penalised or predictor.has_random_learner or isinstance(predictor, ScoredChain)


def _performance_table(result: Validated) -> Table:
    rows = [Row([label_of(m), *_cells(result, **m.row())]) for m in result._headlines()]
    caption = Text("{}: internal validation", result.fit.title)
    primary = result.get(**result._headlines()[0].row())
    plans = [result.fold_plan] if result.fold_plan else []
    if result.n_bootstraps:
        plans.append(_BOOTSTRAP_SAMPLES(n=result.n_bootstraps))
    points = Written.of(Number(100 * result["prediction_instability"].estimate, 1))
    notes: list[Cell] = [
        *result.breakdown.notes,
        _ALL_STEPS(plans=plans),
        *fixed_slope_notes([result.fit] if result.fold_plan else []),
        _MOVED(horizon=result._at_risk_time(), points=points, refits=result._varied()),
    ]
    notes += [
        _AT_HORIZON(time=time, cases=cases, controls=controls)
        for time, (cases, controls) in result._horizon_counts().items()
    ]
    if not np.isnan(primary.mc_error):
        notes.append(_MC_ERROR(error=primary.mc_error))
    if "harrell" in result.method_names and result._selects():
        notes.append(_TOO_HOPEFUL)
    elif "harrell" in result.method_names and _is_flexible(result):
        notes.append(_TOO_FLEXIBLE)
    return _side_by_side(result, caption, ["Statistic"], rows).with_notes(*notes)


def _further_tables(result: Validated) -> dict[str, Table]:
    """What the main table leaves out, by what it judges."""
    tables, headlines = {}, result._headlines()
    further = [key for key in result._keys() if key not in headlines]
    for needs, (name, title) in _FURTHER_TABLES.items():
        keys = [key for key in further if result.metrics[key.statistic].needs == needs]
        if keys:
            rows = [Row([label_of(key), *_cells(result, **key.row())]) for key in keys]
            table = _side_by_side(result, f"{title}: internal validation", ["Statistic"], rows)
            if not all(result.metrics[key.statistic].interval for key in keys):
                table = table.with_notes(_NO_INTERVAL)
            tables[name] = table
    return tables


def _subgroup_table(result: Validated) -> Table:
    rows, notes = [], []
    groups = result.estimates["group"].dropna()
    for group in groups[~groups.isin(result.breakdown.groups)].unique():
        counts = result.get(**result._headlines()[0].row(), group=group)
        sizes = Count(int(counts.n)), Count(int(counts.events)), "" if counts.events == 1 else "s"
        rows.append(Row([Text("{} (n = {}; {} event{})", label(group), *sizes)], heading=True))
        rows += [
            Row([label_of(key), *_cells(result, **key.row(), group=group)], indent=1)
            for key in result._headlines()
        ]
        notes += [
            _GROUP_AT_HORIZON(group=label(group), time=time, cases=cases, controls=controls)
            for time, (cases, controls) in result._horizon_counts(group=group).items()
        ]
    caption = Text("Performance within subgroups of {}", Name(str(result.by)))
    table = _side_by_side(result, caption, ["Statistic"], rows)
    return table.with_notes(_TRAINED_TOGETHER, *notes)


def _drop_each_table(result: Validated) -> Table:
    primary, method = result._headlines()[0], result.method_names[0]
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
        for name in result._rows_of(dropped.statistic)["term"].unique()
    ]
    return Table(
        Text("{} with each variable left out", label_of(primary)),
        ["Left out", "Apparent", f"Corrected ({100 * result.level:g}% CI)", "Change"],
        [row("None", whole), *rows],
        notes=[_DROPPED_LATE, _CORRECTION(method=METHOD_LABELS[method].lower())],
    )


def _selection_table(result: Validated) -> Table:
    chosen = set(result.fit.selected)
    frequencies = result._rows_of("selection_frequency")
    rows = [
        Row([Name(row.term), Percent(row.estimate), "Yes" if row.term in chosen else "No"])
        for rank, row in enumerate(frequencies.itertuples())
        if rank < _MOST_FEATURES or row.term in chosen
    ]
    notes: list[Cell] = [_SHARE_KEPT(refits=result._varied())]
    if hidden := len(frequencies) - len(rows):
        notes.append(_NOT_SHOWN(n=hidden))
    if not np.isnan(error := frequencies["mc_error"].max()):
        notes.append(_SHARE_ERROR(points=Written.of(Number(100 * error, 1))))
    columns = ["Feature", "Kept in resamples", "In the model"]
    return Table("Stability of the selected features", columns, rows, notes=notes)


def _side_by_side(result: Validated, caption: Cell, first: list[Cell], rows: list[Row]) -> Table:
    """A table whose last columns are the apparent value and each correction."""
    columns = [*first, "Apparent", *(METHOD_LABELS[name] for name in result.method_names)]
    span = Span(f"Corrected ({100 * result.level:g}% CI)", len(first) + 1, len(columns) - 1)
    return Table(caption, columns, rows, spans=[span])


def _cells(result: Validated, statistic: str, **keys: Any) -> list[Cell]:
    found = [result.get(statistic, **keys, method=name) for name in result.method_names]
    return [cell_for(statistic, found[0].apparent), *(each.cell() for each in found)]
