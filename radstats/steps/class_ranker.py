"""What the rankers for a binary outcome share."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import check_count
from radstats.notes import Note
from radstats.outcomes.binary.kind import BINARY
from radstats.steps.base import Ranker, Selection, best
from radstats.tables.cells import Name, Number
from radstats.tables.table import Row, Table


@dataclass(frozen=True)
class Ranking(Selection):
    """The features that were kept, in order, with the ``values`` of a ``measure``."""

    measure: str
    values: tuple[float, ...]

    def tables(self) -> dict[str, Table]:
        pairs = zip(self.kept, self.values, strict=True)
        rows = [Row([Name(name), Number(value, 3)]) for name, value in pairs]
        columns = ["Feature", self.measure]
        return {"ranking": Table("Selected features, in order", columns, rows)} if rows else {}


@dataclass(frozen=True, kw_only=True)
class ClassRanker(Ranker):
    """Keeps the ``top`` features that vary and whose score is above ``floor``."""

    serves = (BINARY,)
    reads_terms = False
    measure: ClassVar[Note]
    floor: ClassVar[float] = -np.inf

    top: int = 10

    def __post_init__(self) -> None:
        check_count("top", self.top)

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Ranking:
        scores = self.scores(sample, seed=seed)
        eligible = (np.ptp(sample.block, axis=0) > 0) & (scores > self.floor)
        kept = best(sample.names, np.where(eligible, scores, np.nan), self.top)
        by_name = dict(zip(sample.names, scores.tolist(), strict=True))
        return Ranking(kept, self.measure, tuple(by_name[name] for name in kept))
