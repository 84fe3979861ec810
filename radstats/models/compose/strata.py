"""Bands of one column, and the trained model of each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, pairwise, zip_longest
from typing import Any, Self

import numpy as np

from radstats.data.layout import Counts
from radstats.data.sample import Sample
from radstats.models.compose.search_scores import TrainedSearch
from radstats.models.procedure import EMPTY, Predictor
from radstats.notes import ROWS_HEADING, Sentence, names
from radstats.result import Plot
from radstats.tables.cells import Cell, Count, Name, Text
from radstats.tables.table import Row, Table

_MOST_FEATURES = 20

_INCIDENT = Sentence("stratum_incident", "{incident} (stratum {number})")
_PAIR = Sentence("stratum_pair", "{a} and {b}")
_CUT_POINTS = Sentence("stratum_cut_points", "Cut points")
_CHOICE = Sentence("stratum_choice", "{choice} in stratum {number}")
_NO_PREDICTOR = Sentence(
    "stratum_no_predictor", "No predictor was kept, so all its {#rows} get the same risk."
)
_NOTE = Sentence("stratum_note", "In the stratum {label:name}: {note}")
_FIRST_SHOWN = Sentence("stratum_first_shown", "The first {n} are shown.")
_OVERLAP = Sentence(
    "stratum_overlap",
    "Two random parts of one cohort also select different features, so a small overlap does not "
    "show that the strata differ.",
)


@dataclass(frozen=True)
class Bands:
    """Rising cut points of ``column``. A value on one belongs to the band above."""

    column: str
    cuts: tuple[float, ...]

    @property
    def written(self) -> tuple[str, ...]:
        return tuple(f"{cut:.15g}" for cut in self.cuts)

    @property
    def labels(self) -> tuple[str, ...]:
        cuts = self.written
        between = (f"{low} ≤ {self.column} < {high}" for low, high in pairwise(cuts))
        return (f"{self.column} < {cuts[0]}", *between, f"{self.column} ≥ {cuts[-1]}")

    def codes(self, values: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.cuts, values, side="right")

    def masks(self, sample: Sample) -> dict[str, np.ndarray]:
        codes = self.codes(sample.named[self.column])
        return {label: codes == code for code, label in enumerate(self.labels)}


@dataclass(frozen=True, eq=False)
class Stratum:
    """One band's model, in a line and as trained, and the size of its training sample."""

    description: str
    predictor: Predictor
    counts: Counts


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedStrata(Predictor):
    bands: Bands
    parts: tuple[Stratum, ...]
    learnt_cuts: bool

    @property
    def selected(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for p in self.parts for name in p.predictor.selected))

    @property
    def is_empty(self) -> bool:
        # Even with no predictor left, each stratum has its own prevalence.
        return False

    def needs(self) -> frozenset[str]:
        return frozenset([self.bands.column]).union(*(p.predictor.needs() for p in self.parts))

    def unclipped(self) -> frozenset[str]:
        return frozenset([self.bands.column]).union(*(p.predictor.unclipped() for p in self.parts))

    def strata(self, sample: Sample) -> dict[str, np.ndarray]:
        return self.bands.masks(sample)

    def score(self, sample: Sample) -> np.ndarray:
        risks = np.empty(len(sample))
        for part, rows in zip(self.parts, self.strata(sample).values(), strict=True):
            if rows.any():
                risks[rows] = part.predictor.score(sample.take(rows))
        return risks

    def adapt(self, sample: Sample) -> Self:
        parts = tuple(
            replace(part, predictor=part.predictor.adapt(sample.take(rows))) if rows.any() else part
            for part, rows in zip(self.parts, self.strata(sample).values(), strict=True)
        )
        same = all(a.predictor is b.predictor for a, b in zip(parts, self.parts, strict=True))
        return self if same else replace(self, parts=parts)

    def incidents(self) -> tuple[str, ...]:
        # By position, since learnt cut points give each resample labels of its own.
        return tuple(
            _INCIDENT(incident=phrase, number=number)
            for number, _, part in self._numbered()
            for phrase in ((*part.incidents(), EMPTY) if part.is_empty else part.incidents())
        )

    def choices(self) -> dict[str, str]:
        cuts: dict[str, str] = (
            {_CUT_POINTS(): ", ".join(self.bands.written)} if self.learnt_cuts else {}
        )
        return cuts | {
            _CHOICE(choice=question, number=number): answer
            for number, _, part in self._numbered()
            for question, answer in part.choices().items()
        }

    def estimates(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [
            {"statistic": "cut_point", "term": f"t{number}", "estimate": cut}
            for number, cut in enumerate(self.bands.cuts, 1)
        ]
        rows += [
            {"statistic": "shared_features", "group": _PAIR(a=a, b=b), "estimate": len(x & y)}
            for (a, x), (b, y) in combinations(self._kept().items(), 2)
        ]
        return rows + [
            row | {"group": label} for _, label, p in self._numbered() for row in p.estimates()
        ]

    def notes(self) -> tuple[str, ...]:
        empty = _NO_PREDICTOR()
        return tuple(
            _NOTE(label=label, note=note)
            for _, label, part in self._numbered()
            for note in ((*part.notes(), empty) if part.is_empty else part.notes())
        )

    def tables(self) -> dict[str, Table]:
        tables = {"strata": self._strata_table()}
        if self.selected or any(isinstance(part.predictor, TrainedSearch) for part in self.parts):
            tables |= {"features": self._features_table(), "overlap": self._overlap_table()}
        own = {
            (name, number, label): table
            for number, label, part in self._numbered()
            for name, table in part.tables_as_part().items()
        }
        spreads = {key: table for key, table in own.items() if key[0] == "spread"}
        # Searches by different statistics have different columns.
        if len({tuple(table.columns) for table in spreads.values()}) == 1:
            by_label: dict[str, Table] = {names([k[2]], quoted=False): own[k] for k in spreads}
            tables["spread"] = Table.stack(
                by_label, caption="Spread due to each choice, by stratum"
            )
        return tables | {
            f"{name}_{number}": table.with_caption(Text("{}, where {}", table.caption, Name(label)))
            for (name, number, label), table in own.items()
        }

    def plots(self) -> dict[str, Plot]:
        return {
            f"{name}_{number}": replace(plot, caption=Text("{} ({})", plot.caption, Name(label)))
            for number, label, part in self._numbered()
            for name, plot in part.plots().items()
        }

    def _numbered(self) -> Iterator[tuple[int, str, Predictor]]:
        for number, (label, part) in enumerate(zip(self.bands.labels, self.parts, strict=True), 1):
            yield number, label, part.predictor

    def _kept(self) -> dict[str, set[str]]:
        return {label: set(part.selected) for _, label, part in self._numbered()}

    def _strata_table(self) -> Table:
        rows = []
        for label, part in zip(self.bands.labels, self.parts, strict=True):
            counts, chosen = part.counts, part.predictor.choices().values()
            sizes = map(Count, (counts.events, counts.rows - counts.events, counts.rows))
            rows.append(Row([Name(label), *sizes, "; ".join(chosen) or part.description]))
        columns = ["Stratum", "Events", "Non-events", ROWS_HEADING, "Model"]
        return Table("Training sample and model of each stratum", columns, rows, text_columns=[4])

    def _features_table(self) -> Table:
        kept = [part.predictor.selected for part in self.parts]
        lines = list(zip_longest(*kept))
        rows = [
            Row([str(rank), *(name and Name(name) for name in names)])
            for rank, names in enumerate(lines[:_MOST_FEATURES], 1)
        ]
        return Table(
            "Features kept in each stratum",
            ["No.", *map(Name, self.bands.labels)],
            rows,
            notes=[_FIRST_SHOWN(n=_MOST_FEATURES)] if len(lines) > _MOST_FEATURES else [],
            text_columns=range(1, len(kept) + 1),
        )

    def _overlap_table(self) -> Table:
        kept = self._kept()
        rows = [
            Row([Name(a), *(Count(len(x & y)) for y in kept.values())]) for a, x in kept.items()
        ]
        note = _OVERLAP()
        columns: list[Cell] = ["Stratum", *map(Name, kept)]
        return Table("Features that two strata share", columns, rows, notes=[note])
