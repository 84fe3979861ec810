"""Statistics of many features or many rows, against the libraries that compute them one by one."""

from collections.abc import Callable, Iterator

import numpy as np

import radstats as rs
from benchmarks.speed import studies
from benchmarks.speed.peers import in_r, python_peer
from benchmarks.speed.timing import Gap, Race, Timed, on_one_core, race

HORIZONS = list(range(3, 37, 3))
# A peer that loops over the features is timed on the first of them.
_FEATURES, _PEER_FEATURES = 1000, 200


def time_auc() -> Iterator[Race]:
    # No times tie: where an event and a censoring do, scikit-survival weighs the case otherwise.
    study = studies.survival(500, _FEATURES, per_month=10**9)
    x = studies.features(study).iloc[:, :_PEER_FEATURES]
    rs.screen("Surv(time, status) ~ x0", study, times=HORIZONS)
    ours = on_one_core(lambda: rs.screen("Surv(time, status) ~ cols('x*')", study, times=HORIZONS))
    rows = ours.answer.tidy().query("statistic == 'auc'")
    aucs = rows.pivot(index="term", columns="time", values="estimate").loc[x.columns].to_numpy()

    def loop() -> Timed:
        name = python_peer("scikit-survival")
        from sksurv.metrics import cumulative_dynamic_auc
        from sksurv.util import Surv

        y = Surv.from_dataframe("status", "time", study)
        return _for_every_feature(
            lambda: [cumulative_dynamic_auc(y, y, x[j], HORIZONS)[0] for j in x], name
        )

    work = "AUC(t) `screen`, 500 × 1,000, 12 horizons"
    yield race(work, ours, loop, lambda theirs: [_largest("AUC(t)", aucs, theirs, 1e-10)], 30)


def icc() -> Iterator[Race]:
    study = studies.ratings(100, _FEATURES)
    names = list(studies.features(study))[:_PEER_FEATURES]
    ours = on_one_core(lambda: rs.icc(study, subject="subject", rater="rater"))
    iccs = ours.answer.tidy().query("statistic == 'icc'").set_index("term").loc[names, "estimate"]

    def loop() -> Timed:
        name = python_peer("pingouin")
        from pingouin import intraclass_corr

        def agreement(feature: str) -> float:
            table = study[["subject", "rater", feature]]
            return intraclass_corr(table, "subject", "rater", feature)["ICC"].iloc[1]

        return _for_every_feature(lambda: list(map(agreement, names)), name)

    work = "`icc`, 100 subjects × 2 raters × 1,000 features"
    yield race(work, ours, loop, lambda theirs: [_largest("ICC", iccs, theirs, 1e-10)], 300)


def delong() -> Iterator[Race]:
    study = studies.binary(1_000_000, 2)
    y, a, b = (study[name].to_numpy() for name in ("y", "x0", "x1"))
    ours = on_one_core(lambda: rs.delong(y, a, b))
    difference = ours.answer["auc_difference"]
    yield race(
        "Paired `delong`, n 1,000,000",
        ours,
        lambda: in_r("pROC", "delong", y=y, a=a, b=b),
        lambda theirs: [_largest("z", difference.estimate / difference.se, theirs["z"], 1e-8)],
        target=1,
    )


def combat() -> Iterator[Race]:
    study = studies.batches(1000, 2000)
    x, batch = studies.features(study), study["batch"]
    ours = on_one_core(lambda: rs.combat(x, batch))
    harmonised = ours.answer.to_numpy().ravel()
    yield race(
        "`combat`, 1,000 × 2,000, four batches",
        ours,
        lambda: in_r("sva", "combat", features_by_rows=x.T, batch=batch),
        # sva stops iterating at a relative change of 1e-4.
        lambda theirs: [_largest("values", harmonised, theirs["harmonised"], 1e-4)],
        target=1,
    )


def _for_every_feature(loop: Callable[[], object], name: str) -> Timed:
    how = f"from {_PEER_FEATURES} features"
    return on_one_core(loop, name).times(_FEATURES / _PEER_FEATURES, how)


def _largest(what: str, ours: object, theirs: object, limit: float) -> Gap:
    return Gap(what, np.abs(np.asarray(ours) - np.asarray(theirs)).max(), limit)
