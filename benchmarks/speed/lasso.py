"""Stability selection against glmnet, which is given the very folds and bootstraps of radstats."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import radstats as rs
from benchmarks.speed import studies
from benchmarks.speed.peers import in_r, python_peer
from benchmarks.speed.timing import Gap, Race, Timed, on_one_and_all, on_one_core, race
from radstats.stats.lasso.problem import Problem
from radstats.stats.lasso.stability import BATCH_SIZE, Runs
from radstats.stats.lasso.tuning import tune_on_folds, tuning_folds
from radstats.stats.splits import DEFAULT_SEED, child_seed

_BOOTSTRAPS = 1000
_TUNED_RUNS = 100
_TUNED_RUNS_IN_R = 5
_CHECKED_BOOTSTRAPS = 100
# glmnet stops at a looser tolerance, so a feature on the edge of a model can go either way.
_SELECTIONS_DIFFERING = 0.05


def stability_model(**options: object) -> rs.Logistic:
    return rs.Logistic("y ~ cols('x*')", steps=[rs.StabilityLasso(**options)])


def resamples(study: pd.DataFrame, counts: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """The data, folds and bootstraps of a default fit to rows drawn ``counts`` times each."""
    x, y, rows = studies.features(study).to_numpy(), study["y"].to_numpy(), np.flatnonzero(counts)
    problem, seed = Problem(x[rows], y[rows]), child_seed(seed, 0)
    runs = Runs(problem, rows, _BOOTSTRAPS, child_seed(seed, "runs"), 1)
    folds, bootstraps = np.zeros((len(y), 5)), np.zeros((len(y), _BOOTSTRAPS), dtype=int)
    folds[rows] = tuning_folds(problem, rows, 10, 5, seed).T
    batches = [runs.bootstraps(first, BATCH_SIZE) for first in range(0, _BOOTSTRAPS, BATCH_SIZE)]
    bootstraps[rows] = (np.vstack(batches) * counts[rows]).T
    return {"x": x, "y": y, "counts": counts, "folds": folds, "bootstraps": bootstraps}


def stability_wide() -> Iterator[Race]:
    study = studies.dong2022()
    in_glmnet = _stability("dong2022 (279 × 851)", study, target=50)
    yield in_glmnet
    yield _against_glmstar(study, in_glmnet)


def stability_tall() -> Iterator[Race]:
    yield _stability("726 × 57", studies.binary(726, 57), target=30)


def each_wide() -> Iterator[Race]:
    return _each("dong2022", studies.dong2022())


def each_tall() -> Iterator[Race]:
    return _each("726 × 57", studies.binary(726, 57))


def _stability(shape: str, study: pd.DataFrame, target: float) -> Race:
    ours = on_one_and_all(lambda n_jobs: stability_model().fit(study, n_jobs=n_jobs))
    inputs = resamples(study, np.ones(len(study), dtype=int), DEFAULT_SEED)

    def glmnet() -> Timed:
        first = {"bootstraps": inputs["bootstraps"][:, :_CHECKED_BOOTSTRAPS]}
        converged = in_r("glmnet", "converged_stability", **inputs | first)
        return replace(in_r("glmnet", "stability", **inputs), answer=converged.answer)

    first_runs = stability_model(n_resamples=_CHECKED_BOOTSTRAPS).fit(study)
    return race(f"`StabilityLasso`, {shape}", ours, glmnet, partial(_gaps, first_runs), target)


def _gaps(fit: rs.Fit, theirs: dict[str, np.ndarray]) -> list[Gap]:
    penalty = fit._predictor.stages[0].learnt.tuning.penalty
    return [
        Gap("penalty", abs(theirs["penalty"][0] / penalty - 1), 1e-6),
        _selections(fit, theirs["frequency"]),
    ]


def _against_glmstar(study: pd.DataFrame, measured: Race) -> Race:
    inputs = resamples(study, np.ones(len(study), dtype=int), DEFAULT_SEED)
    x, y, repeats = inputs["x"], inputs["y"], inputs["folds"].T.astype(int)
    first_runs = stability_model(n_resamples=_CHECKED_BOOTSTRAPS).fit(study)
    penalty = np.array([first_runs._predictor.stages[0].learnt.tuning.penalty])

    def glmstar() -> Timed:
        name = python_peer("glmstar")
        from glmnet import LogNet

        @np.errstate(over="ignore")
        def tune() -> float:
            folds = repeats[0]
            splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(10)]
            scores = path.cross_validation_path(x, y, cv=splits)[1].scores
            return scores["Binomial Deviance"].min()

        def select() -> np.ndarray:
            selected = []
            for counts in inputs["bootstraps"].T[:_CHECKED_BOOTSTRAPS]:
                rows = np.repeat(np.arange(len(y)), counts)
                selected.append(LogNet(lambda_values=penalty).fit(x[rows], y[rows]).coefs_[0] != 0)
            return np.mean(selected, axis=0)

        path, how = LogNet().fit(x, y), f"from one repeat and {_CHECKED_BOOTSTRAPS} bootstraps"
        tuned = on_one_core(tune).times(len(repeats), how)
        runs = on_one_core(select).times(_BOOTSTRAPS / _CHECKED_BOOTSTRAPS, how)
        answer = {"lowest": tuned.answer, "frequency": runs.answer}
        return Timed(tuned.cpu + runs.cpu, tuned.wall + runs.wall, answer, name, how)

    def gaps(theirs: dict[str, np.ndarray]) -> list[Gap]:
        lowest = tune_on_folds(Problem(x, y), repeats[:1], rule="min").loss.min()
        return [
            Gap("lowest deviance", abs(theirs["lowest"] / lowest - 1), 0.005),
            _selections(first_runs, theirs["frequency"]),
        ]

    return race(measured.work, measured.ours, glmstar, gaps)


def _each(shape: str, study: pd.DataFrame) -> Iterator[Race]:
    model = stability_model(tune="each", n_resamples=_TUNED_RUNS)
    ours = on_one_and_all(lambda n_jobs: model.fit(study, n_jobs=n_jobs))
    first_runs = stability_model(tune="each", n_resamples=_TUNED_RUNS_IN_R).fit(study)

    x, y = studies.features(study).to_numpy(), study["y"].to_numpy()
    seed = child_seed(child_seed(DEFAULT_SEED, 0), "runs")
    runs = Runs(Problem(x, y), np.arange(len(y)), _TUNED_RUNS_IN_R, seed, 1)
    bootstraps = np.column_stack([runs.bootstraps(run, 1)[0] for run in range(runs.n_runs)])
    folds = np.zeros_like(bootstraps)
    for run, counts in enumerate(bootstraps.T):
        rows, fold_seed = np.flatnonzero(counts), child_seed(seed, "folds", run)
        folds[rows, run] = tuning_folds(Problem(x[rows], y[rows]), rows, 10, 1, fold_seed)[0]

    def glmnet() -> Timed:
        timed = in_r("glmnet", "tune_each", x=x, y=y, bootstraps=bootstraps, folds=folds)
        return timed.times(_TUNED_RUNS / _TUNED_RUNS_IN_R, f"from {_TUNED_RUNS_IN_R} runs")

    def gaps(tuned: dict[str, np.ndarray]) -> list[Gap]:
        converged = in_r("glmnet", "converged_selections", x=x, y=y, bootstraps=bootstraps, **tuned)
        return [_selections(first_runs, converged.answer["frequency"], limit=0)]

    yield race(f'`tune="each"`, {_TUNED_RUNS} runs, {shape}', ours, glmnet, gaps, 15)


def _selections(fit: rs.Fit, theirs: np.ndarray, limit: float = _SELECTIONS_DIFFERING) -> Gap:
    """Of all the selections that either made, the share by which their counts differ."""
    ours = np.array(list(fit._predictor.stages[0].learnt.frequencies.values()))
    share = np.abs(ours - theirs).round(9).sum() / np.maximum(ours, theirs).sum()
    return Gap("selections", share, limit)
