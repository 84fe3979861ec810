"""Internal validation: replay the whole model on resamples of its patients."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict, Unpack, overload

import numpy as np
import pandas as pd

from radstats.data.columns import as_frame
from radstats.errors import OptionError, check_choice
from radstats.models.fit import Fit
from radstats.models.model import Model
from radstats.models.training_data.leak import refuse_leaks
from radstats.outcomes.metric_set import DEFAULT_THRESHOLDS, MetricSet
from radstats.resampling.estimand import Estimand
from radstats.resampling.plans import DEFAULT_FOLDS, bootstrap_plan, fold_plan
from radstats.resampling.replay import Replay
from radstats.result import tidy_frame
from radstats.runner.checkpoint import Checkpoint, Folder
from radstats.runner.parallel import one_blas_thread
from radstats.runner.progress import working
from radstats.stats.splits import DEFAULT_SEED, child_seed
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.by_stratum import strata_breakdown
from radstats.verbs.performance.held_out_curves import RowPredictions
from radstats.verbs.performance.scrutiny import scrutinise_resampled
from radstats.verbs.performance.subgroups import subgroups
from radstats.verbs.validate.leave_out import LeaveOut, leave_each_out
from radstats.verbs.validate.refits import Runs
from radstats.verbs.validate.result import Validation
from radstats.verbs.validate.stability import Instability, selection_rows

METHODS = ("cv", "harrell", "632+")


class _Options(TypedDict, total=False):
    times: float | Sequence[float] | None
    thresholds: float | Sequence[float]
    level: float
    seed: int
    n_jobs: int | None
    checkpoint: Folder | None


@overload
def validate(
    model: Model,
    data: pd.DataFrame,
    *,
    method: str | Sequence[str] = ...,
    n_resamples: int | None = ...,
    n_folds: int = ...,
    by: str | None = ...,
    drop_each: bool = ...,
    leave_out: None = ...,
    **options: Unpack[_Options],
) -> Validation: ...


@overload
def validate(
    model: Model, data: pd.DataFrame, *, leave_out: str, **options: Unpack[_Options]
) -> LeaveOut: ...


@working("Validating")
def validate(
    model: Model,
    data: pd.DataFrame,
    *,
    method: str | Sequence[str] = "cv",
    n_resamples: int | None = None,
    n_folds: int = DEFAULT_FOLDS,
    times: float | Sequence[float] | None = None,
    thresholds: float | Sequence[float] = DEFAULT_THRESHOLDS,
    by: str | None = None,
    drop_each: bool = False,
    leave_out: str | None = None,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> Validation | LeaveOut:
    """Estimate how the model will do on new patients like these.

    Every resample repeats every step, the final fit and the choice of cutoffs, and keeps each
    patient's rows together. The apparent model is ``model.fit(data, seed=seed)``.

    Parameters
    ----------
    method
        ``"cv"`` (repeated cross-validation), ``"harrell"`` (the optimism bootstrap of Harrell et
        al. 1996), ``"632+"`` (Efron and Tibshirani 1997), or a list to show side by side. The
        first is the one that ``result["auc"]`` gives.
    n_resamples
        Refits: 100 for cross-validation, rounded up to whole repeats, and 200 for the bootstrap.
    n_folds
        Folds per repeat. There are fewer only if events, or ``n_resamples``, are fewer.
    times
        Horizons for AUC(t), the Brier score, calibration and net benefit, with a ``Surv()``
        outcome; by default those of the model's cutoffs. The C index and the Cox slope need none.
    thresholds
        The risks at which net benefit is tabulated. The figure shows the whole curve.
    by
        A column; also report within each of its levels, for the model trained on all, and test
        whether they differ.
    drop_each
        Also report with each variable of the model dropped from every resample's final fit.
    leave_out
        A column, such as the centre. In place of resampling, hold out each of its levels in turn,
        and pool the results by random effects.
    checkpoint
        A folder that keeps each finished refit, with its prediction for every row. The same call
        resumes from it, and a larger ``n_resamples`` extends it.

    Returns
    -------
    Validation or LeaveOut
        Every statistic that ``evaluate`` gives, apparent and corrected; or, with ``leave_out``,
        in each group and pooled.

    See Also
    --------
    evaluate : A frozen fit on new patients.
    compare : Several models on the same folds.

    References
    ----------
    Harrell et al. (1996); Efron and Tibshirani (1997); Riley and Collins (2023).

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ diameter", cluster="patient")
    >>> round(rs.validate(model, rs.datasets.lidc())["auc"].estimate, 1)
    0.9
    """
    check_unfitted(model, "validate")
    data = as_frame(data)
    refuse_leaks(model.resolve(data).layout.predictors, data)
    if leave_out is not None:
        if method != "cv" or n_folds != DEFAULT_FOLDS or n_resamples or by or drop_each:
            raise OptionError(
                "leave_out= sets the splits and the groups itself, so it takes no method=, "
                "n_resamples=, n_folds=, by= or drop_each=."
            )
        return leave_each_out(
            model,
            data,
            leave_out,
            times=times,
            thresholds=thresholds,
            level=level,
            seed=seed,
            n_jobs=n_jobs,
            checkpoint=checkpoint,
        )
    methods = list(dict.fromkeys(np.atleast_1d(method).tolist()))
    for each in methods or [""]:
        check_choice("method", each, METHODS)
    Checkpoint.at(checkpoint)  # Refuse a bad folder before the first fit, which can be long.
    fit: Fit = model.fit(data, seed=seed, n_jobs=n_jobs, level=level)
    training = fit._require_training("validate")
    sample, procedure = training.sample, training.procedure
    metrics = MetricSet.of(sample.outcome, times, fit.cutoffs, thresholds)
    groups, group_notes = subgroups(data, by, training.rows_used.to_numpy())
    dropped = procedure.variables(fit._predictor) if drop_each else ()

    replay = Replay(procedure, sample, seed, metrics.risk_times, everywhere=True, drop=dropped)
    runs = Runs(replay.apparent(fit._predictor), sample.clusters, level)
    if "cv" in methods:
        plan = fold_plan(sample, n_folds, n_resamples, seed, metrics.times)
        folds = replace(replay, n_reseeded=plan.n_folds).over(
            plan.splits, n_jobs=n_jobs, progress="Cross-validating", checkpoint=checkpoint
        )
        runs = replace(runs, plan=plan, folds=folds)
    if methods != ["cv"]:
        bootstraps = replace(replay, seed=child_seed(seed, "bootstrap")).over(
            bootstrap_plan(sample, n_resamples, seed),
            n_jobs=n_jobs,
            progress="Bootstrapping",
            checkpoint=checkpoint,
        )
        runs = replace(runs, bootstraps=bootstraps)

    overall = Estimand(metrics, sample.outcome, np.ones(len(sample), dtype=bool))
    strata, breakdown = fit._predictor.strata(sample), Breakdown()
    with one_blas_thread():
        rows = runs.with_strata(overall, methods, strata)
        if strata:
            own = {s: runs.among(overall, mask, methods, {}) for s, mask in strata.items()}
            breakdown = strata_breakdown(rows, own, level).beside(groups)
        for name, mask in groups.items():
            rows += [row | {"group": name} for row in runs.among(overall, mask, methods, strata)]
        primary = replace(overall, metrics=metrics.only([metrics.kind.primary]))
        scrutiny = scrutinise_resampled(
            fit, rows, lambda mask: runs.among(primary, mask, methods[:1], {}), by, level
        )
        breakdown = Breakdown.joined([breakdown, scrutiny])
        for variable in dropped:
            rows += runs.rows(
                replace(overall, metrics=metrics.per_fold(), without=variable), methods
            )

    # Bootstraps differ from each other as much as new studies would; folds share most rows.
    varied = runs.bootstraps or runs.folds
    held_out = runs.folds or runs.bootstraps
    assert varied is not None
    assert held_out is not None
    breakdown = breakdown.with_choices(held_out.done, fit._predictor.choices())
    per_round = runs.plan.n_folds if runs.plan and not runs.bootstraps else 1
    instability = Instability.of(varied.done, runs.apparent)
    empty = np.mean([not refit.prediction.informative.any() for refit in varied.done])
    rows += [
        {"statistic": "prediction_instability", "estimate": instability.distance.mean()},
        {"statistic": "empty_share", "estimate": empty},
        *selection_rows(varied.done, runs.apparent, per_round),
        *breakdown.rows,
    ]
    return Validation(
        estimates=tidy_frame(rows),
        notes=(fit._counts.sentence(), *training.notes, *group_notes, *runs.notes()),
        source=fit.source,
        fit=fit,
        metrics=metrics,
        method_names=tuple(methods),
        fold_plan=runs.plan.phrase() if runs.plan else None,
        n_bootstraps=len(runs.bootstraps.done) if runs.bootstraps else 0,
        by=by,
        level=level,
        seed=seed,
        apparent_predictions=RowPredictions(runs.apparent.split.train, runs.apparent.prediction),
        held_out_predictions=RowPredictions.held_out(runs.apparent, held_out.done),
        instability=instability,
        breakdown=breakdown,
    )


def check_unfitted(model: object, verb: str) -> None:
    if isinstance(model, Fit):
        raise OptionError(
            f"{verb} takes the model, not its fit, because it repeats every step. "
            "To score a fit on new patients, use rs.evaluate."
        )
    if not isinstance(model, Model):
        raise OptionError(
            f"{verb} takes a model first, such as rs.Logistic('y ~ x'), then the data."
        )
