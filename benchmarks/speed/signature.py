"""The default signature and the tuned ridge, against the same fits by ``cv.glmnet``."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

import radstats as rs
from benchmarks.speed import studies
from benchmarks.speed.peers import in_r
from benchmarks.speed.timing import Gap, Limit, Race, Timed, on_one_and_all, race
from radstats.resampling.plans import DEFAULT_FOLD_REFITS, DEFAULT_FOLDS
from radstats.resampling.replay import INNER_FOLDS
from radstats.stats.lasso.problem import Problem
from radstats.stats.lasso.tuning import tune_on_folds, tuning_folds
from radstats.stats.signature.null_model import NullModel
from radstats.stats.signature.recipe import N_FOLDS, SignatureFit, fit_signature
from radstats.stats.signature.ridge import Evidence
from radstats.stats.splits import DEFAULT_SEED, child_seed


def logistic() -> Iterator[Race | Limit]:
    model = rs.Logistic("y ~ named + cols('x*')", steps=[rs.Signature()])
    found = _validation("dong2022", model, studies.dong2022())
    yield found
    yield Limit("That `validate` on dong2022: wall time on all cores", found.ours.wall, " s", 20)


def cox() -> Iterator[Race]:
    model = rs.Cox("Surv(time, y) ~ named + cols('x*')", steps=[rs.Signature()])
    # No times tie: where they do, glmnet's deviance differs though its fit does not.
    study = studies.survival(300, 850, per_month=10**9).rename(columns={"status": "y"})
    yield _validation("Cox, 300 × 850", model, study, times=12)


def _validation(shape: str, model: rs.Logistic | rs.Cox, study: pd.DataFrame, **at: int) -> Race:
    study = study.rename(columns={"x0": "named"})
    is_held_out = np.arange(len(study)) % DEFAULT_FOLDS == 0
    training, held_out = study[~is_held_out], study[is_held_out]
    model.fit(training, n_jobs=1)
    ours = on_one_and_all(lambda n_jobs: rs.validate(model, study, n_jobs=n_jobs, **at))
    inputs, fit = _signature_inputs(training, held_out)

    def glmnet() -> Timed:
        inner = training[np.arange(len(training)) % INNER_FOLDS > 0]
        part = in_r("glmnet", "signature", **_signature_inputs(inner, held_out)[0])
        whole = in_r("glmnet", "signature", **inputs)
        # A fold's own signature repeats its tuning twice more.
        own = 1 + 2 * whole.answer["tuning_share"][0]
        refit = replace(
            whole,
            cpu=own * whole.cpu + INNER_FOLDS * part.cpu,
            wall=own * whole.wall + INNER_FOLDS * part.wall,
        )
        # The fit to all rows is one more.
        return refit.times(
            DEFAULT_FOLD_REFITS + 1, "from one tuning in a fold and one in an inner fold"
        )

    def gaps(theirs: dict[str, np.ndarray]) -> list[Gap]:
        lowest, scores = fit.lasso.loss.min(), fit.score(studies.features(held_out).to_numpy())
        # glmnet stops at a looser tolerance, and interpolates between the penalties of its folds.
        return [
            Gap("lowest deviance", abs(theirs["lowest"][0] / lowest - 1), 0.005),
            Gap("1 − r of held-out scores", 1 - np.corrcoef(scores, theirs["score"])[0, 1], 0.005),
        ]

    return race(f"Default `validate` of a term + `Signature()`, {shape}", ours, glmnet, gaps, 30)


def _signature_inputs(
    training: pd.DataFrame, held_out: pd.DataFrame
) -> tuple[dict[str, np.ndarray], SignatureFit]:
    """The data, folds and ridge penalties of a fit with one repeat of its tuning; and that fit."""
    x, rows = studies.features(training).to_numpy(), np.arange(len(training))
    y, named = training["y"].to_numpy(dtype=float), training[["named"]].to_numpy()
    time = training["time"].to_numpy() if "time" in training else None
    null = NullModel(events=y, named=named, clusters=rows, time=time)
    fit = fit_signature(x, null, n_repeats=1, seed=DEFAULT_SEED)
    z = (np.clip(x, fit.score.lower, fit.score.upper) - fit.score.centres) / fit.score.scales
    inputs = {
        "x": x[:, fit.varying],
        "new": studies.features(held_out).to_numpy()[:, fit.varying],
        "named": named,
        "y": y if time is None else np.column_stack([time, y]),
        "folds": tuning_folds(Problem(x, y, time), rows, N_FOLDS, 1, DEFAULT_SEED).T,
        "precisions": 1 / (fit.prior_variance * Evidence(z[:, fit.varying], null).shares()),
    }
    return inputs, fit


def ridge() -> Iterator[Race]:
    study, model = studies.binary(250, 1000), rs.Logistic("y ~ cols('x*')", penalty="ridge")
    ours = on_one_and_all(lambda n_jobs: model.fit(study, n_jobs=n_jobs))
    x, y = studies.features(study).to_numpy(), study["y"].to_numpy(dtype=float)
    problem = Problem(x, y, alpha=0)
    folds = tuning_folds(problem, np.arange(len(y)), 10, 5, child_seed(DEFAULT_SEED, "final"))
    tuned = tune_on_folds(problem, folds, rule="min")

    def gaps(_: object) -> list[Gap]:
        # glmnet is slow to converge here, so it checks one repeat, down to the chosen penalty.
        penalties = tuned.penalties[: tuned.chosen + 1]
        loss = tune_on_folds(problem, folds[:1], rule="min").loss[: len(penalties)]
        inputs = {"x": x, "y": y, "folds": folds[0], "penalties": penalties}
        theirs = in_r("glmnet", "converged_ridge", **inputs).answer
        return [
            Gap("deviance curve", np.abs(theirs["loss"] / loss - 1).max(), 1e-3),
            Gap("risks", np.abs(theirs["risk"] - np.ravel(ours.answer.predict(study))).max(), 1e-4),
        ]

    work = "Tuned ridge fit (five repeats of 10 folds), 250 × 1,000"
    once = race(work, ours, partial(in_r, "glmnet", "ridge", x=x, y=y, folds=folds[0]), gaps, 10)
    if not isinstance(once.peer, Timed):
        yield once
        return
    yield replace(once, peer=replace(once.peer, name=f"{once.peer.name}, one `cv.glmnet`"))
    yield replace(once, peer=once.peer.times(len(folds), "from one repeat"), target=None)
