"""What the results for a yes-or-no outcome share: their small-sample concern and table layout."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from radstats.notes import Note, Sentence
from radstats.result import Result
from radstats.tables.cells import Cell, Name, PValue, Text
from radstats.tables.statistics import cell_for
from radstats.tables.table import Row

FEW_IN_A_CLASS = 20

_FEW_CLUSTERS = Sentence(
    "binary_few_clusters",
    "Only {n} clusters are in the smaller class, so large-sample intervals and {p}-values are "
    "approximate.",
)
_FEW_ROWS = Sentence(
    "binary_few_rows",
    "Only {n} {#rows} are in the smaller class, so large-sample intervals and {p}-values are "
    "approximate.",
)
_BONFERRONI = Sentence("adjust_bonferroni", "Bonferroni's method")
_HOLM = Sentence("adjust_holm", "Holm's method ({@Holm 1979})")
_FDR = Sentence("adjust_fdr", "the false discovery rate ({@Benjamini and Hochberg 1995})")
_NO_METHOD = Sentence("adjust_none", "no method")
PAIRS_ADJUSTED = Sentence(
    "adjust_pairwise", "Pairwise {p}-values were adjusted by {method}; intervals were not."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BinaryResult(Result):
    """``counts`` are the rows, or clusters, with an event and with a non-event."""

    level: float
    counts: tuple[int, int]
    clustered: bool = False

    def concerns(self) -> list[str]:
        if min(self.counts) >= FEW_IN_A_CLASS:
            return []
        few = _FEW_CLUSTERS if self.clustered else _FEW_ROWS
        return [few(n=min(self.counts))]

    def _with_interval(self, label: str) -> str:
        return with_interval(label, self.level)

    def _rows_of(self, *statistics: str) -> list[Any]:
        return list(self.estimates[self.estimates["statistic"].isin(statistics)].itertuples())


def with_interval(label: str, level: float) -> str:
    """A column heading, such as ``AUC (95% CI)``."""
    return f"{label} ({level * 100:g}% CI)"


def estimate_cell(row: Any, like: str | None = None) -> Cell:
    """A tidy row's estimate and limits, at its own precision or that of the statistic ``like``."""
    return cell_for(like or row.statistic, row.estimate, row.lower, row.upper)


def pair_rows(differences: Iterable[Any], *, adjusted: bool, indent: int = 0) -> list[Row]:
    """Table rows for differences: the pair, the estimate, p and perhaps the adjusted p."""
    return [
        Row(
            [
                pair_cell(row),
                estimate_cell(row),
                PValue(row.p_value),
                *([PValue(row.p_adjusted)] if adjusted else []),
            ],
            indent=indent,
        )
        for row in differences
    ]


def pair_cell(row: Any) -> Cell:
    return Text("{} − {}", Name(row.first), Name(row.second))


def adjustment_phrase(method: str) -> Note:
    """The name of an adjustment for multiple tests, with its citation."""
    phrases = {
        "bonferroni": _BONFERRONI,
        "holm": _HOLM,
        "fdr": _FDR,
        "none": _NO_METHOD,
    }
    return phrases[method]()


def adjustment_sentence(method: str) -> Note:
    """How pairwise p-values were adjusted."""
    return PAIRS_ADJUSTED(method=adjustment_phrase(method))


def adjustment_notes(method: str) -> list[Note]:
    """That sentence, or nothing if they were not adjusted."""
    return [] if method == "none" else [adjustment_sentence(method)]
