"""Where the groups of ``risk_groups`` come from: a column, frozen cutoffs, or cross-validation."""

from collections.abc import Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from radstats.clinical.schedule import groups_of
from radstats.data.formula.expressions import parse_expression
from radstats.data.formula.parse import ordered_levels, resolve_formula
from radstats.data.formula.terms import level_codes
from radstats.data.layout import Layout, Prepared
from radstats.data.patients import ClusterChoice
from radstats.errors import DataError, FormulaError, OptionError
from radstats.models.cutoffs import MOST_GROUPS, crossing_notes, group_names
from radstats.models.fit import Fit
from radstats.models.model import Model
from radstats.models.procedure import Procedure
from radstats.models.training_data.leak import leaked, refuse_leaks
from radstats.outcomes.kinds import follow_up_kind, response_of
from radstats.resampling.replay import FOLDS, Replay, inner_splits
from radstats.result import Source
from radstats.runner.checkpoint import Folder
from radstats.stats.splits import child_seed
from radstats.verbs.follow_up.forward_test import forward_p_value
from radstats.verbs.new_patients.cohort import Admission, layout_for, predictions_of

_N_FOLDS = 10
# The alphabet would put "high" first, as the reference and in the colour of safety.
_GRADES = ("low", "intermediate", "medium", "middle", "moderate", "high")
_NOT_ON_TRAINING_ROWS = (
    "Groups always separate among the patients who chose the features and cutoffs. Leave them out; "
    "or pass the model in place of its fit, for cross-validated groups; or pass apparent=True for "
    "curves that are labelled as apparent and have no p-value."
)


@dataclass(frozen=True, eq=False)
class Grouping:
    """``codes`` are the place in ``names`` of each prepared row.

    Cross-validated groups have ``n_folds``, and a ``p_value`` of their own.
    """

    layout: Layout
    prepared: Prepared
    names: tuple[str, ...]
    codes: np.ndarray
    notes: tuple[str, ...] = ()
    fit: Fit | None = None
    column: str | None = None
    scores: np.ndarray | None = None
    n_folds: int = 0
    p_value: float = np.nan


def by_column(
    formula: str,
    data: pd.DataFrame,
    *,
    event: object,
    competing: object,
    cluster: ClusterChoice,
    apparent: bool,
) -> Grouping:
    """The levels of the one column on the right of the formula; one group for ``~ 1``."""
    resolved = resolve_formula(formula, data, cluster=cluster)
    response = response_of(resolved, data, event, competing)
    follow_up_kind("risk_groups", response, 'Write the formula as "Surv(time, status) ~ stage".')
    factors = [factor for term in resolved.terms.products for factor in term]
    columns = [*resolved.block, *(parse_expression(factor).column for factor in factors)]
    if len(columns) > 1 or None in columns or resolved.terms.strata:
        raise FormulaError(
            'The groups are the levels of one column, as in "Surv(time, status) ~ stage". Make a '
            "column that holds them; or for the risk groups of a model, pass rs.Cox(formula, "
            "cutoffs=rs.Median())."
        )
    layout = Layout.of(resolved, response)
    prepared = layout.prepare(data)
    if not columns:
        return Grouping(layout, prepared, ("All",), np.zeros(len(prepared.sample), dtype=int))
    column = str(columns[0])
    levels = ordered_levels(data.loc[prepared.used, column])
    if data[column].dtype != "category" and all(str(each).lower() in _GRADES for each in levels):
        levels = tuple(sorted(levels, key=lambda each: _GRADES.index(each.lower())))
    if len(levels) > MOST_GROUPS:
        raise DataError(
            f"The column {column!r} has {len(levels)} values, and at most {MOST_GROUPS} groups can "
            "be drawn. Make a column of groups first, as pd.cut or pd.qcut does for numbers."
        )
    if not apparent and leaked([column], data):
        raise DataError(
            f"The column {column!r} follows a fit's scores of its own training rows, among which "
            "even noise gives groups that differ. Pass that fit in place of the formula, for "
            "cross-validated groups; or pass apparent=True for curves with no p-value."
        )
    as_category = Layout(response, None, (), (column,), {column: levels})
    values = as_category.read_predictors(data[prepared.used]).named[column]
    codes = (values[:, None] == level_codes(levels)).argmax(axis=1)
    if pd.api.types.infer_dtype(data[column]) == "boolean":
        levels = tuple(map(bool, levels))
    return Grouping(layout, prepared, tuple(map(str, levels)), codes, column=column)


def by_model(
    given: Fit | Model[Any],
    data: pd.DataFrame,
    *,
    cluster: ClusterChoice,
    apparent: bool,
    ids_reused: bool,
    seed: int,
    n_jobs: int | None,
    checkpoint: Folder | None,
) -> Grouping:
    """Frozen groups of new patients, and cross-validated groups of the model's own."""
    model: Any = given
    if isinstance(given, Fit):
        _check(given._layout, given.cutoffs)
        if apparent or not _is_training_cohort(given, data):
            return _by_cutoffs(given, data, cluster, apparent=apparent, ids_reused=ids_reused)
        model = given.model
    if cluster is not None:
        model = replace(model, cluster=cluster)
    procedure, prepared = model._prepare(data)
    _check(procedure.layout, procedure.cutoffs)
    fit = given if isinstance(given, Fit) else model.fit(data, seed=seed, n_jobs=n_jobs)
    if apparent:
        return _by_cutoffs(fit, data, cluster, apparent=True, ids_reused=ids_reused)
    refuse_leaks(procedure.layout.predictors, data)
    seed = child_seed(seed, "risk_groups")
    return _cross_validated(fit, procedure, prepared, seed, n_jobs, checkpoint)


def _by_cutoffs(
    fit: Fit, data: pd.DataFrame, cluster: ClusterChoice, *, apparent: bool, ids_reused: bool
) -> Grouping:
    """The groups that a frozen fit makes of patients who are new to it, unless ``apparent``."""
    layout = layout_for([fit], data, cluster)
    prepared = layout.prepare(data)
    rows, admission = data[prepared.used], Admission(_NOT_ON_TRAINING_ROWS, ids_reused)
    seen = [] if apparent else admission.notes("The fit", fit, data, prepared.used, layout)
    return Grouping(
        layout,
        prepared,
        group_names(len(fit.cutoffs)),
        groups_of(fit, rows).cat.codes.to_numpy(),
        (*fit._input_notes(rows), *seen, *crossing_notes(fit.cutoffs)),
        fit=fit,
        scores=predictions_of(fit, rows, ()).score,
    )


def _cross_validated(
    fit: Fit,
    procedure: Procedure,
    prepared: Prepared,
    seed: int,
    n_jobs: int | None,
    checkpoint: Folder | None,
) -> Grouping:
    """Each patient's group under a model and cutoffs that were learnt from the other folds."""
    sample = prepared.sample
    replay, splits = Replay(procedure, sample, seed), inner_splits(sample, seed, _N_FOLDS)
    refits = replay.over(splits, n_jobs=n_jobs, checkpoint=checkpoint)
    codes = np.full(len(sample), -1)
    for refit in refits.done:
        codes[refit.split.test] = refit.prediction.positive.sum(axis=1)
    # The rows of a fold whose fit failed have no group, which the notes say.
    grouped, used = codes >= 0, prepared.used.copy()
    used[used] = grouped
    return Grouping(
        procedure.layout,
        Prepared(sample.take(grouped), used, prepared.notes),
        group_names(len(fit.cutoffs)),
        codes[grouped],
        tuple(refits.notes(FOLDS)),
        fit=fit,
        n_folds=len(splits),
        p_value=forward_p_value(
            replay, [split.test for split in splits], n_jobs=n_jobs, checkpoint=checkpoint
        ),
    )


def _is_training_cohort(fit: Fit, data: pd.DataFrame) -> bool:
    """Whether these are all the rows that the fit learnt from and no others, in any order."""
    if fit._recalibration_sources:
        return False
    if fit._training is None:
        with suppress(OptionError):  # A file may lack the declared model.
            return Source.of(data).fingerprint == fit.source.fingerprint and bool(fit.model)
        return False
    layout, known = fit._layout, fit._training.data
    if not set(known.columns) <= set(data.columns):
        return False
    essential = [name for name in layout.columns if name not in layout.may_be_missing]
    rows = data[list(known.columns)].dropna(subset=essential)
    new, old = (np.sort(pd.util.hash_pandas_object(each, index=False)) for each in (rows, known))
    return np.array_equal(new, old)


def _check(layout: Layout, cutoffs: Sized) -> None:
    follow_up_kind("risk_groups", layout.response, "Use rs.evaluate.")
    if not len(cutoffs):
        raise OptionError(
            "risk_groups needs a model with one cutoff or two, or more. Declare them in the model, "
            "as in cutoffs=rs.Median() or cutoffs=rs.Quantiles(3)."
        )
