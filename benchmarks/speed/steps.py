"""The steps whose work grows with the square of the rows or of the features."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import radstats as rs
from benchmarks.speed import studies
from benchmarks.speed.peers import python_peer
from benchmarks.speed.timing import Gap, Limit, Race, Timed, largest_process, on_one_core, race


def _learnt(study: pd.DataFrame, *steps: rs.Step) -> Timed:
    """A fit with these steps, timed, whose answer is what the first of them learnt."""
    model = rs.Logistic("y ~ cols('x*')", steps=list(steps))
    model.fit(study.iloc[:100, -9:])
    return on_one_core(lambda: model.fit(study, n_jobs=1)._predictor.stages[0].learnt)


def relieff() -> Iterator[Race | Limit]:
    study = studies.binary(1000, 100)
    x, ours = studies.features(study), _learnt(study, rs.ReliefF())

    def skrebate() -> Timed:
        name = python_peer("skrebate")
        from skrebate import ReliefF

        peer = ReliefF(n_neighbors=10)
        return on_one_core(lambda: peer.fit(x.values, study["y"].values).feature_importances_, name)

    def gaps(theirs: np.ndarray) -> list[Gap]:
        kept = theirs[x.columns.get_indexer(ours.answer.kept)]
        return [Gap("weights", np.abs(kept - ours.answer.values).max(), 1e-10)]

    yield race("`ReliefF`, 1,000 × 100", ours, skrebate, gaps)
    third, whole = (_learnt(studies.binary(n, 100), rs.ReliefF()).cpu for n in (10_000, 30_000))
    yield Limit("`ReliefF`, 30,000 × 100: CPU time", whole, " s")
    yield Limit("That over 10,000 rows, which have a ninth of the pairs", whole / third, "×", 10)


def drop_correlated() -> Iterator[Race | Limit]:
    study, threshold = studies.binary(300, 10_000), 0.8
    x = studies.features(study)
    with largest_process() as resident:
        ours = _learnt(study, rs.DropCorrelated(threshold), rs.KeepPredictive(top=8))

    def central() -> np.ndarray:
        strengths = np.abs(np.corrcoef(stats.rankdata(x, axis=0), rowvar=False))
        tree = hierarchy.linkage(1 - squareform(strengths, checks=False), "average")
        labels = hierarchy.fcluster(tree, 1 - threshold, "distance")
        sums = strengths.sum(axis=1, where=labels[:, None] == labels).round(10)
        return x.columns[pd.Series(sums).groupby(labels).idxmax()]

    yield race(
        "`DropCorrelated`, 300 × 10,000",
        ours,
        lambda: on_one_core(central, python_peer("scipy")),
        lambda theirs: [Gap("features kept", len(set(theirs) ^ set(ours.answer.kept)), 0)],
    )
    yield Limit("That `DropCorrelated`: memory of its process", max(resident) / 1e6, " MB", 1000)
