"""What a verb shows, unasked, of a model's strata, its choices, or the centres of its data."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from radstats.notes import Sentence
from radstats.outcomes.findings import TidyRow
from radstats.resampling.replay import Refit
from radstats.result import Plot
from radstats.tables.cells import Count, Percent, Text
from radstats.tables.table import Row, Table

_MOST_ANSWERS = 8

_RARER = Sentence("choices_not_shown", "Rarer choices that are not shown: {n}.")


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Further tidy rows, and what shows them. ``groups`` are the strata among those rows."""

    rows: tuple[TidyRow, ...] = ()
    groups: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    concerns: tuple[str, ...] = ()
    tables: Mapping[str, Table] = field(default_factory=dict)
    plots: Mapping[str, Plot] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Sequence["Breakdown"]) -> "Breakdown":
        lists = ("rows", "groups", "notes", "methods", "concerns")
        every: dict[str, Any] = {
            name: tuple(item for part in parts for item in getattr(part, name)) for name in lists
        }
        for name in ("tables", "plots"):
            every[name] = {k: v for part in parts for k, v in getattr(part, name).items()}
        return cls(**every)

    def beside(self, groups: Mapping[object, np.ndarray]) -> "Breakdown":
        """Without the rows that ``by=`` already has, where its column holds the strata."""
        return replace(
            self,
            rows=tuple(row for row in self.rows if row.get("group") not in groups),
            groups=tuple(label for label in self.groups if label not in groups),
        )

    def with_choices(self, refits: Sequence[Refit], chosen: Mapping[str, str]) -> "Breakdown":
        """Count what the refits decided. ``chosen`` is what the model itself did."""
        tallies: dict[str, Counter[str]] = defaultdict(Counter)
        for question, answer in chosen.items():
            tallies[question][answer] = 0
        for question, answer in (item for refit in refits for item in refit.choices.items()):
            tallies[question][answer] += 1
        rows, lines = [], []
        for question, tally in tallies.items():
            lines.append(Row([question], heading=True))
            for rank, (answer, n) in enumerate(tally.most_common()):
                keys = {"statistic": "choice_frequency", "term": question, "model": answer}
                rows.append(keys | {"estimate": n / len(refits)})
                is_chosen = chosen.get(question) == answer
                if rank < _MOST_ANSWERS or is_chosen:
                    share = Text("{} ({})", Count(n), Percent(n / len(refits), 0))
                    lines.append(Row([answer, share, "Yes" if is_chosen else "No"], indent=1))
        if not rows:
            return self
        hidden = len(rows) + len(tallies) - len(lines)
        table = Table(
            Text("What {} refits of the whole model chose", Count(len(refits))),
            ["Choice", "Refits", "In the model"],
            lines,
            notes=[_RARER(n=hidden)] if hidden else [],
        )
        return replace(self, rows=(*self.rows, *rows), tables={**self.tables, "choices": table})
