"""The result of ``evaluate``."""

from dataclasses import dataclass, replace

import pandas as pd

from radstats.inference.binary.decision_curve import threshold_cell
from radstats.inference.binary.results import with_interval
from radstats.models.fit import Fit
from radstats.notes import ModelMethods, Sentence
from radstats.outcomes.findings import Findings
from radstats.outcomes.kinds import metric_named
from radstats.outcomes.metric import Key
from radstats.outcomes.metrics import NET_BENEFIT, NET_BENEFIT_ALL
from radstats.result import Plot
from radstats.tables.cells import Cell, Count, Name, Number, Percent, Text
from radstats.tables.styles import Written
from radstats.tables.table import Row, Table
from radstats.verbs.evaluate.case_mix import CaseMix
from radstats.verbs.evaluate.signatures import AdjustedRatios
from radstats.verbs.new_patients.outliers import Outliers
from radstats.verbs.new_patients.random_split import is_internal
from radstats.verbs.performance.apparent import MaybeApparent
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.by_group import ByGroup
from radstats.verbs.performance.rows import by_key, cell_of, label_of

_TREAT_NONE = Sentence("evaluation_treat_none", "Treating no one has a net benefit of 0.")()
_BY_TIME = Sentence("evaluation_by_time", "by {time:time}")
_POSITIVE = Sentence("evaluation_positive", "Positive means score ≥ {cutoff} ({chosen}).")
_WITHIN_GROUPS = Sentence(
    "evaluation_within_groups", "Performance was also estimated within each {column:term}."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(MaybeApparent):
    """A frozen fit's performance on the rows that ``rows_used`` marks.

    With ``by=``, ``get`` takes ``group=``, and ``"auc_between_groups"`` is the test of a
    difference. For centres it also takes ``method="pooled"`` or ``"prediction"``.
    """

    fit: Fit
    rows_used: pd.Series
    level: float
    prevalence: float | None
    overall: Findings
    groups: ByGroup | None
    case_mix: CaseMix
    breakdown: Breakdown
    scrutiny: Breakdown
    outliers: Outliers
    ratios: AdjustedRatios

    def concerns(self) -> list[str]:
        return [
            *super().concerns(),
            *self.scrutiny.concerns,
            *self.outliers.concerns(),
            *self.outliers.unexplained(self._overall_rows()),
            *self.overall.concerns,
            *self.breakdown.concerns,
            *(self.groups.concerns() if self.groups else []),
            *self.case_mix.concerns(),
        ]

    def _overall_rows(self) -> pd.DataFrame:
        return self.estimates.iloc[: len(self.overall.rows)]

    def _tables(self) -> dict[str, Table]:
        kind = "Apparent performance" if self.apparent else "Performance on new patients"
        if is_internal(self.notes):
            kind = "Performance on a random split"
        main = self._main_table(Text("{}: {}", kind, self.fit.title))
        main = main.with_notes(*self.breakdown.notes, *self.scrutiny.notes)
        others = {
            **self.scrutiny.tables,
            **self.breakdown.tables,
            **self.overall.tables,
            **self.ratios.tables,
            "classification": self._classification_table(),
            "net_benefit": self._net_benefit_table(),
        }
        if self.groups is not None:
            caption = Text("Performance by {}", Name(self.groups.column))
            others["subgroups"] = self.groups.table(caption)
            others |= self.groups.tests.tables
        labelled = {
            name: table.with_caption(self._labelled(table.caption))
            for name, table in others.items()
            if table.rows
        }
        return {"performance": main, **labelled, **self.case_mix.tables()}

    def _main_table(self, caption: Cell) -> Table:
        rows = [
            Row([label_of(key), cell_of(row)])
            for key, (row,) in by_key(self._overall_rows()).items()
            if not _at_cutoff(key) and key.statistic not in (NET_BENEFIT.name, NET_BENEFIT_ALL.name)
        ]
        return Table(caption, ["Measure", with_interval("Estimate", self.level)], rows)

    def _net_benefit_table(self) -> Table:
        cells = {m: cell_of(row) for m, (row,) in by_key(self._overall_rows()).items()}
        rows = []
        for key, cell in cells.items():
            if key.statistic == NET_BENEFIT.name:
                label = threshold_cell(key.threshold or 0)
                if key.time is not None:
                    label = Text("{} {}", label, _BY_TIME(time=key.time))
                if key.level is not None:
                    label = Text("{} for {}", label, Name(key.level))
                rows.append(Row([label, cell, cells[key._replace(statistic=NET_BENEFIT_ALL.name)]]))
        columns = [with_interval(name, self.level) for name in ("Model", "Treat all")]
        return Table("Net benefit", ["Risk threshold", *columns], rows, notes=[_TREAT_NONE])

    def _classification_table(self) -> Table:
        rows, term = [], None
        for key, (row,) in by_key(self._overall_rows()).items():
            if not _at_cutoff(key):
                continue
            if key.term != term:
                term = key.term
                rows.append(Row([Text("Cutoff: {}", term)], heading=True))
            label: Cell = label_of(key._replace(term=None))
            if self.prevalence is not None and key.statistic in ("ppv", "npv"):
                label = Text("{} at prevalence {}", label, Percent(self.prevalence))
            counted = None
            if pd.notna(getattr(row, "denominator", None)):
                counted = Text("{}/{}", Count(int(row.numerator)), Count(int(row.denominator)))
            rows.append(Row([label, counted, cell_of(row)], indent=int(term is not None)))
        notes = [
            _POSITIVE(cutoff=Written.of(Number(cutoff.value)), chosen=cutoff.label)
            for cutoff in self.fit.cutoffs
        ]
        columns = ["Measure", "n/N", with_interval("Estimate", self.level)]
        if all(row.heading or row.cells[1] is None for row in rows):
            # Rates that are weighted for censoring are no plain fractions.
            columns, rows = columns[::2], [replace(row, cells=row.cells[::2]) for row in rows]
        return Table("Classification at the frozen cutoffs", columns, rows, notes=notes)

    def _plots(self) -> dict[str, Plot]:
        by_group = self.groups.plots() if self.groups else {}
        others = {**self.breakdown.plots, **by_group, **self.ratios.plots}
        return self._marked({**self.overall.plots, **others})

    def _models(self) -> list[ModelMethods]:
        return [self.fit._model_methods]

    def _methods(self) -> list[str]:
        sentences = [*self.overall.methods, *self.breakdown.methods, *self.scrutiny.methods]
        if self.groups is not None:
            sentences += [_WITHIN_GROUPS(column=self.groups.column), *self.groups.methods()]
        return [*dict.fromkeys(sentences), *self.ratios.methods, *self.case_mix.methods()]


def _at_cutoff(key: Key) -> bool:
    metric = metric_named(key.statistic)
    return metric is not None and metric.needs == "cutoff"
