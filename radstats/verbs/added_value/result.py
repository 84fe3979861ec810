"""The result of ``added_value``."""

from dataclasses import dataclass, replace

import pandas as pd

from radstats.inference.binary.results import with_interval
from radstats.notes import ROWS_HEADING, ModelMethods, Note, Sentence, names
from radstats.outcomes.findings import Findings
from radstats.result import Plot, Result
from radstats.tables.cells import Cell, Count, Text
from radstats.tables.table import Row, Table
from radstats.verbs.added_value.block_test import ADDED_VALUE
from radstats.verbs.performance.rows import by_key, cell_of, label_of

WITH, WITHOUT = "With features", "Without features"

_ADD_TO = Sentence("added_value_add_to", "The features add nothing to {terms}")
_UNRELATED = Sentence("added_value_unrelated", "No feature is related to the outcome")()
SIGN_FLIPS = Sentence(
    "added_value_sign_flips",
    "A sign-flipping score test of all the features at once. It shows whether they hold "
    "information, and not that a model gains from it.",
)()
_LOWER_BRIER = Sentence("added_value_lower_brier", "A lower Brier score is better.")()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AddedValue(Result):
    """The global test, and cross-validated statistics with and without the features."""

    model: ModelMethods
    named: tuple[str, ...]
    plan: str
    level: float
    rows_used: pd.Series
    findings: Findings

    def concerns(self) -> list[str]:
        return list(self.findings.concerns)

    def _tables(self) -> dict[str, Table]:
        test = self[ADDED_VALUE]
        sizes = [Count(int(n)) for n in (test.n, test.events, test.n_features)]
        table = Table(
            "Added value of the features",
            ["Null hypothesis", ROWS_HEADING, "Events", "Features", "p"],
            [Row([null_hypothesis(self.named), *sizes, test.p_cell()])],
            notes=[SIGN_FLIPS],
        )
        return {ADDED_VALUE: table, "gains": self._gains_table()}

    def _gains_table(self) -> Table:
        measured = self.estimates[self.estimates["statistic"] != ADDED_VALUE]
        lines = []
        for key, rows in by_key(measured).items():
            cells: dict[str, Cell] = {row.model: cell_of(row) for row in rows}
            own = [cells.pop(WITHOUT, None), cells.pop(WITH, None)]
            lines.append(Row([label_of(key), *own, next(iter(cells.values()), None)]))
        caption = Text(with_interval("Gain from the features, by {}", self.level), self.plan)
        notes = [_LOWER_BRIER] if (measured["statistic"] == "brier").any() else []
        return Table(caption, ["Measure", WITHOUT, WITH, "Difference"], lines, notes=notes)

    def _plots(self) -> dict[str, Plot]:
        return {name: replace(plot, in_report=False) for name, plot in self.findings.plots.items()}

    def _models(self) -> list[ModelMethods]:
        return [self.model]

    def _methods(self) -> tuple[str, ...]:
        return self.findings.methods


def null_hypothesis(named: tuple[str, ...]) -> Note:
    return _ADD_TO(terms=names(named, quoted=False)) if named else _UNRELATED
