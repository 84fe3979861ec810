"""What the results for a time to an event share."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from radstats.inference.binary.results import adjustment_sentence, pair_cell
from radstats.inference.survival.wording import Wording
from radstats.notes import Note, Sentence, paragraph
from radstats.result import Result
from radstats.tables.cells import Cell, Name, PValue

_PAIRED = Sentence("markers_paired", "Comparisons used paired tests on the same {#rows}.")
_PLAIN = Sentence(
    "influence_plain",
    "Standard errors of Harrell's C index came from influence functions.",
    detail=True,
)
_CLUSTERED = Sentence(
    "influence_clustered",
    "Standard errors of Harrell's C index came from influence functions, summed within patients.",
    detail=True,
)
_CENSORED = Sentence(
    "influence_censored",
    "Standard errors of estimates that were weighted for censoring came from influence functions, "
    "including the estimation of censoring ({@Blanche et al. 2013}).",
    detail=True,
)
_CENSORED_CLUSTERED = Sentence(
    "influence_censored_clustered",
    "Standard errors of estimates that were weighted for censoring came from influence functions, "
    "including the estimation of censoring ({@Blanche et al. 2013}), summed within patients.",
    detail=True,
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SurvivalResult(Result):
    """A result for one marker (``model``), or for several on the same rows."""

    markers: tuple[str, ...]
    level: float
    clustered: bool
    caveats: tuple[str, ...]
    wording: Wording

    def concerns(self) -> list[str]:
        return list(self.caveats)

    def _rows(self, *statistics: str) -> pd.DataFrame:
        return self.estimates[self.estimates["statistic"].isin(statistics)]

    def _p_cell(self, row: Any) -> Cell:
        return PValue(row.p_adjusted if _is_difference(row) else row.p_value)

    def _footnote(self, *sentences: Note) -> Note:
        """These sentences, and how the p-values of pairs were adjusted."""
        return paragraph([*sentences, *self._adjustment()])

    def _adjustment(self) -> list[Note]:
        return [adjustment_sentence("holm")] if len(self.markers) > 2 else []

    def _pairs_sentences(self) -> list[Note]:
        return [_PAIRED(), *self._adjustment()] if len(self.markers) > 1 else []

    def _influence_sentence(self, *, weighted: bool = True) -> Note:
        return {
            (False, False): _PLAIN,
            (False, True): _CLUSTERED,
            (True, False): _CENSORED,
            (True, True): _CENSORED_CLUSTERED,
        }[weighted, self.clustered]()


def marker_cell(row: Any) -> Cell:
    """The marker of a tidy row, or the pair of a difference."""
    return pair_cell(row) if _is_difference(row) else Name(row.model)


def _is_difference(row: Any) -> bool:
    return row.statistic.endswith("_difference")
