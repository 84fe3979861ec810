"""Time and peak memory at the usual size, at ten times the rows and at ten times the features."""

import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import pandas as pd

import radstats as rs
from benchmarks.speed import studies
from benchmarks.speed.lasso import stability_model
from benchmarks.speed.statistics import HORIZONS
from benchmarks.speed.timing import Growth, once

_BINARY, _SURVIVAL = "y ~ cols('x*')", "Surv(time, status) ~ cols('x*')"
_ROWS, _FEATURES = 300, 400


@dataclass(frozen=True)
class _Work:
    name: str
    simulate: Callable[[int, int], pd.DataFrame]
    run: Callable[[pd.DataFrame], object]


def _fit(model: rs.Logistic | rs.Cox | rs.SurvivalForest) -> Callable[[pd.DataFrame], object]:
    return partial(model.fit, n_jobs=1)


def _validate(model: rs.Logistic | rs.Cox, **options: object) -> Callable[[pd.DataFrame], object]:
    return partial(rs.validate, model, n_jobs=1, **options)


def _works() -> list[_Work]:
    top = [rs.KeepPredictive(top=8)]
    ranked = rs.Logistic(_BINARY, steps=top)
    return [
        _Work("`StabilityLasso`", studies.binary, _fit(stability_model())),
        _Work(
            "`validate`, 10 folds, best 8 + logistic",
            studies.binary,
            _validate(ranked, n_resamples=10),
        ),
        _Work(
            "`validate`, 20 bootstraps, best 8 + Cox",
            studies.survival,
            _validate(rs.Cox(_SURVIVAL, steps=top), method="harrell", n_resamples=20, times=12),
        ),
        _Work(
            "`DropCorrelated` + best 8",
            studies.binary,
            _fit(rs.Logistic(_BINARY, steps=[rs.DropCorrelated(0.8), *top])),
        ),
        _Work(
            "`SurvivalForest`, 10 trees",
            studies.survival,
            _fit(rs.SurvivalForest(_SURVIVAL, n_trees=10)),
        ),
        _Work("`screen`, binary", studies.binary, partial(rs.screen, _BINARY)),
        _Work(
            "`screen`, 12 horizons", studies.survival, partial(rs.screen, _SURVIVAL, times=HORIZONS)
        ),
        _Work("`icc`", studies.ratings, partial(rs.icc, subject="subject", rater="rater")),
        _Work("`combat`", studies.batches, lambda s: rs.combat(studies.features(s), s["batch"])),
    ]


def scale() -> Iterator[Growth]:
    shapes = [(_ROWS, _FEATURES), (10 * _ROWS, _FEATURES), (_ROWS, 10 * _FEATURES)]
    for work in _works():
        seconds, peaks = [], []
        work.run(work.simulate(_ROWS, 10))
        for shape in shapes:
            run = partial(work.run, work.simulate(*shape))
            seconds.append(once(run))
            peaks.append(_peak_bytes(run))
        yield Growth(f"{work.name}, {_ROWS} × {_FEATURES}", seconds, peaks)


def _peak_bytes(run: Callable[[], object]) -> int:
    """The most that Python, NumPy and numba held at once, beyond the data. Tracing is slow."""
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
