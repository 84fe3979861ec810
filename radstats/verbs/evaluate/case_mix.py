"""How a new cohort differs from the one that a model was developed on."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radstats.data.layout import Counts
from radstats.data.outcome import Outcome, Survival
from radstats.inference.survival.wording import wording_of
from radstats.models.fit import Fit
from radstats.models.training_data.case_mix import Moments, ObservedRisk, case_mix
from radstats.notes import ROWS_HEADING, Sentence, ask, names
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.metric_set import MetricSet
from radstats.stats.wald import quantile
from radstats.tables.cells import Cell, Count, Name, Number, Percent, Text
from radstats.tables.table import Row, Table

_MOST_ROWS = 20
_FAR = 0.5
_LEVEL = 0.05

_REST_COMPLETE = Sentence(
    "case_mix_rest_complete", "Predictors that are not listed were complete in these data."
)()
_EMPTIEST = Sentence(
    "case_mix_emptiest", "The {shown} emptiest of {n} incomplete predictors are shown."
)
_LEGEND = Sentence(
    "case_mix_legend",
    "Mean (SD) or share, as measured before any step. SMD is the new cohort's mean minus that of "
    "development, in standard deviations.",
)()
_LARGEST = Sentence("case_mix_largest", "The {shown} largest of {n} differences are shown.")
_MOSTLY_FILLED = Sentence(
    "case_mix_mostly_filled",
    "Most of these patients lack {columns}, so they were scored on filled-in values.",
)
_AS_USED = Sentence("case_mix_as_used", "Is this a test of the model as it will be used?")()
_DIFFERENT = Sentence(
    "case_mix_different",
    "These patients differ from those of development by over {limit} SD in {columns}.",
)
_WHY_DIFFERENT = Sentence(
    "case_mix_why_different", "Is that the population, the scanner or the units?"
)()
_METHODS = Sentence(
    "evaluation_case_mix", "Case mix was compared by standardised mean differences.", detail=True
)()
_FOLLOW_UP_METHODS = Sentence(
    "case_mix_follow_up",
    "Each cohort's risk was its {curve} estimate, and its median follow-up that of the reverse "
    "Kaplan–Meier curve.",
    detail=True,
)
_RISK_BY = Sentence("case_mix_risk_by", "risk by {time:time}")
_NOT_KNOWN = Sentence(
    "case_mix_not_known",
    "A risk beyond a cohort's follow-up is blank, as is a median that was not reached, and "
    "whatever the saved fit does not hold.",
)()


@dataclass(frozen=True)
class Shift:
    """One variable in both cohorts; or the outcome, with the ``time`` by which it is counted."""

    before: Moments
    after: Moments
    time: float | None = None

    @property
    def smd(self) -> float:
        """The difference of the means, new minus development, over the cohorts' typical SD."""
        gap = np.float64(self.after.mean - self.before.mean)
        with np.errstate(divide="ignore"):
            return float(gap and gap / np.sqrt((self.before.sd**2 + self.after.sd**2) / 2))

    @property
    def term(self) -> str:
        name, level = self.before.name, self.before.level
        return name if level is None else f"{name}[{level}]"

    def row(self) -> Row:
        name, level = Name(self.before.name), self.before.level
        label: Cell = name if level is None else Text("{}: {}", name, level)
        if self.time is not None:
            label = Text("{}, {}", label, _RISK_BY(time=self.time))
        cells: list[Cell] = [
            Text("{} ({})", Number(each.mean), Number(each.sd))
            if level is None
            else Percent(each.mean)
            for each in (self.before, self.after)
        ]
        known = ~np.isnan([self.before.mean, self.after.mean, self.smd])
        cells.append(Number(self.smd, 2))
        return Row([label, *(cell if ok else None for cell, ok in zip(cells, known, strict=True))])


@dataclass(frozen=True)
class CaseMix:
    """The outcome, and each predictor that the fit reads. Pairs are development and new."""

    counts: tuple[Counts, Counts]
    outcomes: tuple[Shift, ...]
    shifts: tuple[Shift, ...]
    follow_up: tuple[float, float] | None = None
    curve: str = ""

    @classmethod
    def of(
        cls, fit: Fit, rows: pd.DataFrame, counts: Counts, outcome: Outcome, metrics: MetricSet
    ) -> "CaseMix":
        """A share of events says little where follow-up differs, so risks at a time stand in."""
        new = case_mix(fit.needed, fit.needed.read_predictors(rows))
        by_key = {(each.name, each.level): each for each in new}
        shifts = tuple(Shift(old, by_key[old.name, old.level]) for old in fit._case_mix)
        both, coding = (fit._counts, counts), fit._layout.response.coding

        def outcome_shift(risks: Iterable[float], time: float | None = None) -> Shift:
            before, after = (
                Moments(coding.column, str(coding.event), n.rows, risk, abs(risk - risk**2) ** 0.5)
                for n, risk in zip(both, risks, strict=True)
            )
            return Shift(before, after, time)

        before, after = fit._observed_risk, ObservedRisk.of(outcome)
        if after is None:
            return cls(both, (outcome_shift(n.events / n.rows for n in both),), shifts)
        assert isinstance(outcome, Survival)
        last = before.last if before else np.inf
        outcomes = tuple(
            outcome_shift([before.at(time)[0] if before else np.nan, after.at(time)[0]], time)
            for time in metrics.times or [min(time, last) for time in metrics.risk_times]
        )
        follow_up = before.median_follow_up if before else np.nan, after.median_follow_up
        return cls(both, outcomes, shifts, follow_up, wording_of(type(outcome)).curve)

    @property
    def sizes(self) -> tuple[int, int]:
        return self.counts[0].rows, self.counts[1].rows

    @property
    def time(self) -> float | None:
        """The last at which the outcomes are compared."""
        return self.outcomes[-1].time if self.outcomes else None

    def methods(self) -> list[str]:
        return [_METHODS, _FOLLOW_UP_METHODS(curve=self.curve)] if self.follow_up else [_METHODS]

    def rows(self) -> list[TidyRow]:
        rows: list[TidyRow] = [
            {"statistic": "smd", "term": shift.term, "time": shift.time, "estimate": shift.smd}
            | {"mean_development": shift.before.mean, "mean_new": shift.after.mean}
            for shift in (*self.outcomes, *self.shifts)
        ]
        if self.follow_up:
            before, after = self.follow_up
            rows.append({"statistic": "median_follow_up", "estimate": after, "development": before})
        return rows + [
            {"statistic": "missing_share", "term": name, "estimate": new / self.sizes[1]}
            for name, (_, new) in self._gaps().items()
        ]

    def tables(self) -> dict[str, Table]:
        missing = {"missing": self._missing_table()} if self._gaps() else {}
        return {"case_mix": self._shifts_table(), **missing}

    def _gaps(self) -> dict[str, tuple[int, int]]:
        """Each cohort's gaps in the predictors that the new one lacks, the emptiest first."""
        return {
            shift.after.name: (self.sizes[0] - shift.before.n, self.sizes[1] - shift.after.n)
            for shift in sorted(self.shifts, key=lambda shift: shift.after.n)
            if shift.after.n < self.sizes[1]
        }

    def _missing_table(self) -> Table:
        def share(count: int, size: int) -> Cell:
            return Text("{} ({})", Count(count), Percent(count / size))

        rows = [
            Row([Name(name), *map(share, gaps, self.sizes)]) for name, gaps in self._gaps().items()
        ]
        note = _REST_COMPLETE
        if len(rows) > _MOST_ROWS:
            note = _EMPTIEST(shown=_MOST_ROWS, n=len(rows))
        columns = ["Variable", "Development", "These data"]
        caption = "Missing predictors that were filled in"
        return Table(caption, columns, rows[:_MOST_ROWS], notes=[note])

    def _shifts_table(self) -> Table:
        predictors = list(self.shifts)
        notes = [_LEGEND]
        if len(predictors) > _MOST_ROWS:
            notes.append(_LARGEST(shown=_MOST_ROWS, n=len(predictors)))
            predictors.sort(key=lambda shift: -np.nan_to_num(abs(shift.smd)))
        rows = [Row([ROWS_HEADING, *map(Count, self.sizes), None])]
        if self.follow_up:
            rows.append(Row(["Events", *(Count(each.events) for each in self.counts), None]))
            medians = (None if np.isnan(each) else Number(each) for each in self.follow_up)
            rows.append(Row(["Median follow-up", *medians, None]))
            if np.isnan([*self.follow_up, *(each.smd for each in self.outcomes)]).any():
                notes.append(_NOT_KNOWN)
        rows += [shift.row() for shift in [*self.outcomes, *predictors[:_MOST_ROWS]]]
        columns = ["Variable", "Development", "These data", "SMD"]
        return Table("Case mix against development", columns, rows, notes=notes)

    def concerns(self) -> list[str]:
        every = (*self.outcomes, *self.shifts)
        # In a small cohort, one of many predictors lies that far off by chance.
        beyond_chance = quantile(1 - _LEVEL / max(len(every), 1))
        rows_each = max(each.rows / (each.patients or each.rows) for each in self.counts)
        far = dict.fromkeys(
            shift.term
            for shift in every
            if abs(shift.smd) > _FAR
            and shift.before.errors_from(shift.after, rows_each) > beyond_chance
        )
        empty = [name for name, (_, new) in self._gaps().items() if new > self.sizes[1] / 2]
        concerns: list[str] = []
        if empty:
            concerns.append(ask(_MOSTLY_FILLED(columns=names(empty)), _AS_USED))
        if far:
            concerns.append(ask(_DIFFERENT(limit=_FAR, columns=names(far)), _WHY_DIFFERENT))
        return concerns
