"""Validation: of a plain model against rms, of stability selection, and of a whole study."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from sklearn.metrics import roc_auc_score

import radstats as rs
from benchmarks.speed import studies
from benchmarks.speed.lasso import resamples, stability_model
from benchmarks.speed.peers import in_r
from benchmarks.speed.timing import (
    Gap,
    Limit,
    Race,
    Timed,
    best_of,
    largest_process,
    on_one_and_all,
    on_one_core,
    race,
)
from radstats.resampling.plans import bootstrap_plan
from radstats.stats.splits import DEFAULT_SEED, child_seed

_REPLICATES = 200
_REPLICATES_IN_R = 2


def harrell() -> Iterator[Race]:
    study = studies.binary(726, 8)
    x = studies.features(study)
    model = rs.Logistic("y ~ " + " + ".join(x))
    ours = on_one_and_all(
        lambda n_jobs: rs.validate(model, study, method="harrell", n_resamples=1000, n_jobs=n_jobs)
    )

    def gaps(theirs: dict[str, np.ndarray]) -> list[Gap]:
        auc, slope = ours.answer["auc"], ours.answer["calibration_slope"]
        # rms draws its own bootstraps, so these limits are four Monte Carlo SEs of a difference.
        errors = 4 * np.sqrt(2)
        return [
            Gap("apparent AUC", abs(auc.apparent - theirs["auc"][0]), 1e-6),
            Gap("corrected AUC", abs(auc.estimate - theirs["auc"][1]), errors * auc.mc_error),
            Gap("slope", abs(slope.estimate - theirs["slope"][0]), errors * slope.mc_error),
        ]

    def rms() -> Timed:
        return in_r("rms", "harrell", x=x, y=study["y"], n_resamples=1000)

    yield race("Harrell `validate`, 726 × 8, 1,000 resamples", ours, rms, gaps, 25)


def optimism() -> Iterator[Race | Limit]:
    study, model = studies.dong2022(), stability_model()

    def validate(n_resamples: int, n_jobs: int | None) -> float:
        result = rs.validate(model, study, method="harrell", n_resamples=n_resamples, n_jobs=n_jobs)
        return result["auc"].optimism

    first_replicates = validate(_REPLICATES_IN_R, 1)
    alone = on_one_core(lambda: validate(_REPLICATES, 1))
    with largest_process() as resident:
        ours = replace(alone, wall=best_of(lambda: validate(_REPLICATES, None)).wall)

    def glmnet() -> Timed:
        sample, y = model.resolve(study).layout.prepare(study).sample, study["y"].to_numpy()
        fits, gaps = [], []
        for index, split in enumerate(bootstrap_plan(sample, _REPLICATES_IN_R, DEFAULT_SEED)):
            seed = child_seed(child_seed(DEFAULT_SEED, "bootstrap"), "refit", index)
            counts = np.bincount(split.train, minlength=len(y))
            fits.append(in_r("glmnet", "replicate_fit", **resamples(study, counts, seed)))
            score = fits[-1].answer["score"]
            gaps.append(roc_auc_score(y, score, sample_weight=counts) - roc_auc_score(y, score))
        cpu, wall = np.mean([(fit.cpu, fit.wall) for fit in fits], axis=0)
        one = Timed(cpu, wall, np.mean(gaps), fits[0].name)
        # The fit to all rows is one more.
        return one.times(_REPLICATES + 1, f"from {_REPLICATES_IN_R} replicates")

    work = "Optimism bootstrap of `StabilityLasso`, 200 × 1,000, dong2022"
    yield race(work, ours, glmnet, lambda r: [Gap("optimism", abs(r - first_replicates), 0.005)])
    yield Limit("That optimism bootstrap: wall time on all cores", ours.wall, " s", under=90)
    yield Limit("Its largest process", max(resident) / 1e6, " MB", under=1000)
    yield Limit("Its gain from all cores", alone.wall / ours.wall, "×", at_least=1.7)


def cutoff() -> Iterator[Limit]:
    study, steps = studies.dong2022(), [rs.DropCorrelated(), rs.StabilityLasso()]
    model = rs.Logistic("y ~ cols('x*')", steps=steps, cutoffs=rs.Youden())
    model.fit(study, n_jobs=1)
    wall = best_of(lambda: rs.validate(model, study)).wall
    work = "Default `validate` of `DropCorrelated` + `StabilityLasso` + `Youden`, dong2022"
    yield Limit(f"{work}: wall time on all cores", wall, " s", under=20)


def shared_steps() -> Iterator[Limit]:
    fitted = []

    class Counted(rs.DropCorrelated):
        def learn(self, sample, *, seed, n_jobs):
            fitted.append(sample.rows.tobytes())
            return super().learn(sample, seed=seed, n_jobs=n_jobs)

    formula, shared = "y ~ cols('x*')", Counted()
    models = {
        "Best 8": rs.Logistic(formula, steps=[shared, rs.KeepPredictive(top=8)]),
        "LASSO": rs.Logistic(formula, steps=[shared], penalty="lasso"),
        "Signature": rs.Logistic(formula, steps=[shared, rs.Signature()]),
    }
    rs.study(models, studies.binary(200, 40), n_resamples=10, n_jobs=1)
    what = "`study` of three models: repeated fits of a step that they share, to the same rows"
    yield Limit(what, len(fitted) - len(set(fitted)), "", under=1)
