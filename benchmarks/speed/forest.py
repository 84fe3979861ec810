"""The survival forest against three others, with the same trees, leaves and columns per split.

Times are whole months. radstats rounds times to a grid of 150, and with finer times that alone
would make it several times faster than scikit-survival, which does not.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import joblib
import numpy as np
from scipy.stats import spearmanr

import radstats as rs
from benchmarks.speed import studies
from benchmarks.speed.peers import in_r, python_peer
from benchmarks.speed.timing import Gap, Race, Timed, on_one_and_all, race

_TREES, _LEAF, _TRIED = 500, 15, 5


def forest() -> Iterator[Race]:
    study = studies.survival(1000, 20, per_month=1)
    x, time, status = studies.features(study).to_numpy(), study["time"], study["status"]
    python_peer("scikit-survival")
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    model = rs.SurvivalForest(
        "Surv(time, status) ~ cols('x*')", n_trees=_TREES, min_leaf=_LEAF, max_features=_TRIED
    )
    replace(model, n_trees=10).fit(study)
    # The fit scores its out-of-bag rows, for the C index.
    ours = on_one_and_all(lambda n_jobs: model.fit(study, n_jobs=n_jobs))

    def plain(n_jobs: int | None) -> dict[str, np.ndarray]:
        peer = RandomSurvivalForest(
            _TREES,
            min_samples_leaf=_LEAF,
            max_features=_TRIED,
            oob_score=True,
            n_jobs=n_jobs or -1,
            random_state=1,
        )
        return {"score": peer.fit(x, Surv.from_arrays(status, time)).oob_prediction_}

    def r_forest(package: str, work: str, trees: int = _TREES) -> Timed:
        inputs = {"x": x, "time": time, "status": status, "leaf": _LEAF, "tried": _TRIED}
        grow = partial(in_r, package, work, trees=trees, **inputs)
        return replace(grow(), wall=grow(threads=joblib.cpu_count()).wall)

    def gaps(theirs: dict[str, np.ndarray]) -> list[Gap]:
        # Each draws its own bags, so the forests are alike but not the same.
        c_index = rs.concordance(time, status, theirs["score"])["c_index"].estimate
        alike = spearmanr(ours.answer.out_of_bag(), theirs["score"]).statistic
        return [
            Gap("out-of-bag C", abs(c_index - ours.answer["c_index"].estimate), 0.01),
            Gap("1 − ρ of scores", 1 - alike, 0.05),
        ]

    work = "`SurvivalForest`, 500 trees, 1,000 × 20, out-of-bag scores"
    yield race(work, ours, lambda: on_one_and_all(plain, python_peer("scikit-survival")), gaps, 2)

    def ranger() -> Timed:
        return r_forest("ranger", "forest_ranger", _TREES // 4).times(
            4, f"from {_TREES // 4} trees"
        )

    yield race(work, ours, ranger, gaps)
    yield race(work, ours, lambda: r_forest("randomForestSRC", "forest_src"), gaps)
