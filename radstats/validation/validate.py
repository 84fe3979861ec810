"""Internal validation: replay the whole model on resamples of its patients."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from radstats.errors import OptionError, check_choice
from radstats.inference.metrics import Key
from radstats.inference.outcome_kinds import metrics_for, risk_times
from radstats.models.fit import Fit
from radstats.models.held_out import Refit, Refits, Replay
from radstats.models.model import Model
from radstats.numerics.checkpoint import Checkpoint, Folder
from radstats.numerics.parallel import one_blas_thread
from radstats.numerics.resampling import DEFAULT_SEED, Split, child_seed
from radstats.result import tidy_frame
from radstats.validation import corrections
from radstats.validation.assessor import TidyRow
from radstats.validation.corrections import Corrected, Scoring
from radstats.validation.leave_out import LeaveOut, leave_each_out
from radstats.validation.plans import DEFAULT_FOLDS, FoldPlan, bootstrap_plan, fold_plan
from radstats.validation.stability import Instability, held_out_roc, selection_rows
from radstats.validation.subgroups import subgroups
from radstats.validation.supplement import Strata, Supplement, strata_supplement, with_within
from radstats.validation.validation import Validation
from radstats.validation.within_strata import WithinScoring

METHODS = ("cv", "harrell", "632+")


def validate(
    model: Model,
    data: pd.DataFrame,
    *,
    method: str | Sequence[str] = "cv",
    n_resamples: int | None = None,
    n_folds: int = DEFAULT_FOLDS,
    times: float | Sequence[float] | None = None,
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
        Folds per repeat. There are fewer only if there are fewer events.
    times
        Horizons for AUC(t), the Brier score and calibration, with a ``Surv()`` outcome; by
        default those of the model's cutoffs. The C index needs none.
    by
        A column; also report within each of its levels, for the model trained on all.
    drop_each
        Also report with each variable of the model dropped from every resample's final fit.
    leave_out
        A column, such as the centre. In place of resampling, hold out each of its levels in turn,
        and pool the results by random effects.
    checkpoint
        A folder that keeps each finished refit, with its prediction for every row. The same call
        resumes from it, and a larger ``n_resamples`` extends it.

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ diameter", cluster="patient")
    >>> round(rs.validate(model, rs.datasets.lidc())["auc"].estimate, 1)
    0.9
    """
    check_unfitted(model, "validate")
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
            level=level,
            seed=seed,
            n_jobs=n_jobs,
            checkpoint=checkpoint,
        )
    methods = list(dict.fromkeys([method] if isinstance(method, str) else method))
    for each in methods or [""]:
        check_choice("method", each, METHODS)
    Checkpoint.at(checkpoint)  # Refuse a bad folder before the first fit, which can be long.
    fit = model.fit(data, seed=seed, n_jobs=n_jobs, level=level)
    training = fit.require_training("validate")
    sample, procedure = training.sample, training.procedure
    metrics = metrics_for(sample.outcome, times, fit.cutoffs)
    groups, group_notes = subgroups(data, by, training.rows_used.to_numpy())
    dropped = procedure.variables(fit.predictor) if drop_each else ()

    horizons = risk_times(sample.outcome, metrics)
    replay = Replay(procedure, sample, seed, horizons, everywhere=True, drop=dropped)
    runs = _Runs(_apparent(fit, replay), level)
    if "cv" in methods:
        plan = fold_plan(sample, n_folds, n_resamples, seed, metrics.times)
        folds = replay.over(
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

    overall = Scoring(metrics, sample.outcome, np.ones(len(sample), dtype=bool))
    strata, supplement = fit.predictor.strata(sample), Supplement()
    with one_blas_thread():
        rows = runs.with_strata(overall, methods, strata)
        if strata:
            own = {s: runs.among(overall, mask, methods, {}) for s, mask in strata.items()}
            supplement = strata_supplement(rows, own, level).beside(groups)
        for name, mask in groups.items():
            rows += [row | {"group": name} for row in runs.among(overall, mask, methods, strata)]
        for variable in dropped:
            rows += runs.rows(replace(overall, without=variable), methods)

    # Bootstraps differ from each other as much as new studies would; folds share most rows.
    varied = runs.bootstraps or runs.folds
    held_out = runs.folds or runs.bootstraps
    assert varied is not None
    assert held_out is not None
    supplement = supplement.with_choices(held_out.done, fit.predictor.choices())
    instability = Instability.of(varied.done, runs.apparent)
    empty = np.mean([not refit.prediction.informative.any() for refit in varied.done])
    rows += [
        {"statistic": "prediction_instability", "estimate": instability.distance.mean()},
        {"statistic": "empty_share", "estimate": empty},
        *selection_rows(varied.done, runs.apparent),
        *supplement.rows,
    ]
    curves = {
        "Apparent": metrics.roc(sample.outcome, runs.apparent.prediction.score),
        "Held out": held_out_roc(metrics, sample.outcome, held_out.done),
    }
    return Validation(
        estimates=tidy_frame(rows),
        notes=(fit.counts.sentence(), *training.notes, *group_notes, *runs.notes()),
        source=fit.source,
        fit=fit,
        metrics=metrics,
        method_names=tuple(methods),
        fold_plan=str(runs.plan) if runs.plan else None,
        n_bootstraps=len(runs.bootstraps.done) if runs.bootstraps else 0,
        by=by,
        level=level,
        seed=seed,
        curves={name: curve for name, curve in curves.items() if curve is not None},
        instability=instability,
        supplement=supplement,
        risk_time=horizons[-1] if horizons else None,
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


@dataclass(frozen=True, eq=False)
class _Runs:
    """Every fit that was made, and the estimates that follow from them."""

    apparent: Refit
    level: float
    plan: FoldPlan | None = None
    folds: Refits | None = None
    bootstraps: Refits | None = None

    def notes(self) -> list[str]:
        return [
            *(self.folds.notes("folds") if self.folds else []),
            *(self.bootstraps.notes("bootstrap samples") if self.bootstraps else []),
        ]

    def rows(self, scoring: Scoring, methods: Sequence[str]) -> Iterator[dict[str, Any]]:
        apparent = scoring.measure(self.apparent)
        outcome = scoring.outcome.take(scoring.rows())
        for method in methods:
            corrected = self._corrected(scoring, method)
            for key, value in apparent.items():
                found = corrected.get(key, Corrected())
                row = key.row() | corrections.bounded(scoring, key, found, self.level)
                row |= {"method": method, "apparent": value, "optimism": value - row["estimate"]}
                row |= scoring.metrics.counts(key, outcome)
                if scoring.without is not None:
                    row |= {"statistic": f"{key.statistic}_without", "term": scoring.without}
                yield row

    def with_strata(
        self, scoring: Scoring, methods: Sequence[str], strata: Strata
    ) -> list[TidyRow]:
        """The rows, with the AUC within strata if the model has any."""
        within = self.rows(WithinScoring.of(scoring, [*strata.values()]), methods) if strata else ()
        return with_within(list(self.rows(scoring, methods)), list(within))

    def among(
        self, scoring: Scoring, mask: np.ndarray, methods: Sequence[str], strata: Strata
    ) -> list[TidyRow]:
        """The rows of a subgroup, with its size."""
        counts = {"n": mask.sum(), "events": scoring.outcome.events[mask].sum()}
        rows = self.with_strata(replace(scoring, included=mask), methods, strata)
        return [row | counts for row in rows]

    def _corrected(self, scoring: Scoring, method: str) -> dict[Key, Corrected]:
        if method == "cv":
            assert self.folds is not None
            assert self.plan is not None
            repeats = corrections.fold_values(scoring, self.folds.done, self.plan.n_folds)
            unstable = corrections.instability(scoring, self.folds.done, self.plan.n_folds)
            return {
                key: corrections.across_folds(key, each, unstable, self.level)
                for key, each in repeats.items()
            }
        assert self.bootstraps is not None
        correct = corrections.harrell if method == "harrell" else corrections.plus_632
        return correct(scoring, self.bootstraps.done, self.apparent, self.level)


def _apparent(fit: Fit, replay: Replay) -> Refit:
    sample, times, seed = replay.sample, replay.times, replay.seed
    without = {
        name: replay.procedure.without(name, fit.predictor, sample, seed=seed).predict(
            sample, times
        )
        for name in replay.drop
    }
    split = Split(np.arange(len(sample)), np.arange(0))
    return Refit(
        0, split, fit.predictor.predict(sample, times), fit.predictor.selected, (), without
    )
