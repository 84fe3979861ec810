"""The tables of a benchmark of follow-up protocols."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from radstats.inference.survival.cohort import FEW_PATIENTS
from radstats.inference.survival.wording import Wording
from radstats.notes import Note, Sentence, ask
from radstats.tables.cells import Cell, Count, Interval, Percent, PValue, Range, Text
from radstats.tables.styles import Written
from radstats.tables.table import Row, Span, Table
from radstats.verbs.performance.apparent import APPARENT, MaybeApparent

DELAYED, WORK_UP, RECALL = "delayed_diagnosis", "needless_work_up", "needless_recall"

_THIN = Sentence("benchmark_thin", "A rate rests on only {n} {n:#row|#rows}.")
_NARROW_ENOUGH = Sentence(
    "benchmark_narrow_enough", "Is its interval narrow enough to conclude from?"
)()
_LEGEND = Sentence(
    "benchmark_legend",
    "Delayed: the action might fall after that time, or is annual or none. Recall: any action "
    "sooner than annual. Rates allow for censoring, so may differ from the counts.",
)()
_POOLED_CENSORING = Sentence(
    "benchmark_pooled_censoring",
    "Where the {#rows} with some action were not followed to the horizon, censoring was taken to "
    "be the same for all actions.",
)()
_DIRECTION = Sentence(
    "benchmark_direction",
    "A negative difference favours the first; {p}-values are Holm's, within each rate.",
)()
_WHEN = Sentence("benchmark_when", "{time:.4g} {unit}")
_ACTIONS = Sentence("benchmark_actions", "Recommended action by time to {#event}")()
_TIME_TO = Sentence("benchmark_time_to", "Time to {#event}, {unit}")
_DELAYED_BY = Sentence("benchmark_delayed_by", "Delayed, for {#event} by {when}")
_APPLIED = Sentence(
    "benchmark_applied",
    "The {protocols:and} {protocols:protocol was|protocols were} applied to {n} {#rows}.",
)
_GUIDELINES = Sentence(
    "benchmark_guidelines", "The {names:guideline was|guidelines were} {names:and}."
)
_DELAY = Sentence(
    "benchmark_delay",
    "Where {#event} occurred by a horizon, the recommended action counted as delayed if it might "
    "have fallen after that horizon, or was annual screening or none.",
)()
_NEEDLESS = Sentence(
    "benchmark_needless",
    "Work-up, or any recall sooner than annual, counted as needless if {#event} had not occurred "
    "by {when}.",
)
_END_FOUND = Sentence(
    "benchmark_end_found",
    "That was the time of the last event beyond which a quarter of the event-free {#rows} "
    "were still followed.",
)()
_RATES = Sentence(
    "benchmark_rates",
    "Rates were derived from the curves ({citation}) of the {#rows} with and without "
    "such an action, with score intervals ({@Wilson 1927}) at the effective sample "
    "size{clustering}.",
)
_BY_PATIENT = Sentence("benchmark_by_patient", ", allowing for several {#rows} per patient")()
_COMPARED = Sentence(
    "benchmark_compared",
    "The first protocol was compared with each of the others by adjusted Wald tests of the paired "
    "differences, corrected for their number within each rate ({@Holm 1979}).",
)()
_FOUND_DELAYED = Sentence(
    "benchmark_found_delayed", "Under {protocol}, the share of actions delayed was {rates:and}"
)
_MADE_BY = Sentence("benchmark_made_by", "{rate} for {#event} by {when}")
_FOUND_NEEDLESS = Sentence(
    "benchmark_found_needless", "Of the {#rows} event-free at {when}, it {rates:and}"
)
_NEEDLESS_ACTS = {
    WORK_UP: Sentence("benchmark_sent", "sent {rate} to work-up"),
    RECALL: Sentence("benchmark_recalled", "recalled {rate} early"),
}
_THE_PROTOCOL = Sentence("benchmark_the_protocol", "the {name} protocol")
_ERRORS = {
    DELAYED: Sentence("benchmark_delays", "delay for {#event} by {when}"),
    WORK_UP: Sentence("benchmark_work_up", "needless work-up"),
    RECALL: Sentence("benchmark_recall", "needless recall"),
}
_GAP = Sentence("benchmark_gap", "{direction} {error} ({gap}; {test})")
_AGAINST = Sentence(
    "benchmark_against",
    "Compared with {second}, {first} had {gaps:and}{rest}",
)
_NO_OTHER = Sentence("benchmark_no_other", "; no other difference was shown")()
_NONE_SHOWN = Sentence(
    "benchmark_none_shown", "No rate was shown to differ between {first} and {second}"
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Benchmark(MaybeApparent):
    """``counts`` has a row per protocol and action, and a column per interval between ``times``.

    Its last two columns are the rows event-free at the last time, and those censored by then.
    """

    counts: pd.DataFrame
    guidelines: tuple[str, ...]
    times: tuple[float, ...]
    is_end_found: bool
    unit: str
    wording: Wording
    rows_used: pd.Series
    repeated: bool
    level: float

    def concerns(self) -> list[str]:
        fewest = int(self.estimates["denominator"].min())
        thin = ask(_THIN(n=fewest), _NARROW_ENOUGH)
        return super().concerns() + ([thin] if fewest < FEW_PATIENTS else [])

    def _tables(self) -> dict[str, Table]:
        tables = {"actions": self._actions_table(), "rates": self._rates_table()}
        if "first" in self.estimates:
            tables["differences"] = self._differences_table()
        return tables

    def _actions_table(self) -> Table:
        rows = []
        for name, counts in self.counts.groupby("model", sort=False):
            rows.append(Row([str(name)], heading=True))
            actions = counts.index.get_level_values("action")
            for action, cells in zip(actions, counts.to_numpy().tolist(), strict=True):
                rows.append(Row([_action(action), *map(Count, [sum(cells), *cells])], indent=1))
        totals = counts.sum().tolist()
        last = self._when(self.times[-1])
        headings = [
            "All",
            f"≤{self.times[0]:.4g}",
            *(f">{a:.4g} to {b:.4g}" for a, b in pairwise(self.times)),
            f"Event-free at {last}",
            "Censored earlier",
        ]
        sizes = map(Count, [sum(totals), *totals])
        columns = [Text("{} (n = {})", *pair) for pair in zip(headings, sizes, strict=True)]
        spans = [Span(_TIME_TO(unit=self.unit), 2, 1 + len(self.times))]
        caption = self._labelled(_ACTIONS)
        return Table(caption, ["Protocol and action", *columns], rows, spans)

    def _rates_table(self) -> Table:
        rows = []
        for heading, rates in self._by_question(""):
            rows.append(Row([heading], heading=True))
            for rate in rates:
                seen = Text("{}/{}", Count(int(rate["numerator"])), Count(int(rate["denominator"])))
                rows.append(Row([rate["model"], seen, _percent(rate)], indent=1))
        notes = [_LEGEND]
        if self.estimates["pooled_censoring"].eq(True).any():
            notes.append(_POOLED_CENSORING)
        columns = ["Protocol", "Observed", f"Rate ({100 * self.level:g}% CI)"]
        caption = self._labelled("Delayed action and needless work-up")
        return Table(caption, columns, rows, notes=notes)

    def _differences_table(self) -> Table:
        rows = []
        for heading, differences in self._by_question("_difference"):
            rows.append(Row([heading], heading=True))
            rows += [
                Row([row["model"], _percent(row), PValue(row["p_adjusted"])], indent=1)
                for row in differences
            ]
        columns = ["Protocols", f"Difference ({100 * self.level:g}% CI)", "p"]
        return Table("Paired differences between protocols", columns, rows, notes=[_DIRECTION])

    def _by_question(self, suffix: str) -> list[tuple[str, list[pd.Series]]]:
        last = self.times[-1]
        free = f"if event-free at {self._when(last)}"
        questions = [
            *((_DELAYED_BY(when=self._when(t)), DELAYED, t) for t in self.times),
            (f"Needless work-up, {free}", WORK_UP, last),
            (f"Needless recall, {free}", RECALL, last),
        ]
        groups = self.estimates.groupby(["statistic", "time"])
        return [
            (heading, [row for _, row in groups.get_group((statistic + suffix, time)).iterrows()])
            for heading, statistic, time in questions
        ]

    def _findings(self) -> list[Note]:
        """For a Results section: every rate of the first protocol, and how the others differ."""
        rates = self.estimates[self.estimates["statistic"].isin(list(_ERRORS))]
        by_protocol = list(rates.dropna(subset="estimate").groupby("model", sort=False))
        found = []
        for name, rows in by_protocol[:1] if "first" in self.estimates else by_protocol:
            delays, needless = [], []
            for _, row in rows.iterrows():
                rate = Written.of(self._quoted(row, "{} ({}% CI {})"))
                if row["statistic"] == DELAYED:
                    delays.append(_MADE_BY(rate=rate, when=self._when(row["time"])))
                else:
                    needless.append(_NEEDLESS_ACTS[row["statistic"]](rate=rate))
            if delays:
                found.append(_FOUND_DELAYED(protocol=_THE_PROTOCOL(name=name), rates=delays))
            if delays and needless:
                found.append(_FOUND_NEEDLESS(when=self._when(self.times[-1]), rates=needless))
        return [*found, *self._contrasts()]

    def _quoted(self, row: pd.Series, template: str) -> Text:
        limits = Range(row["lower"], row["upper"], 1, percent=True)
        return Text(template, Percent(row["estimate"]), f"{100 * self.level:g}", limits)

    def _contrasts(self) -> Iterator[Note]:
        """A rate is lower or higher only if both its interval and its adjusted test say so."""
        if "first" not in self.estimates:
            return
        for pair, rows in self.estimates.groupby(["first", "second"], sort=False):
            first, second = (_THE_PROTOCOL(name=name) for name in pair)
            excludes_zero = (rows["lower"] > 0) | (rows["upper"] < 0)
            shown = rows[excludes_zero & (rows["p_adjusted"] < 1 - self.level)]
            gaps = [self._gap(row) for _, row in shown.iterrows()]
            if gaps:
                rest = _NO_OTHER if len(gaps) < len(rows) else ""
                yield _AGAINST(first=first, second=second, gaps=gaps, rest=rest)
            else:
                yield _NONE_SHOWN(first=first, second=second)

    def _gap(self, row: pd.Series) -> Note:
        error = _ERRORS[row["statistic"].removesuffix("_difference")]
        test = "adjusted p = {}" if self.estimates["second"].nunique() > 1 else "p = {}"
        return _GAP(
            direction="more" if row["estimate"] > 0 else "less",
            error=error(when=self._when(row["time"])),
            gap=Written.of(self._quoted(row, "difference {}, {}% CI {}")),
            test=Written.of(Text(test, PValue(row["p_adjusted"]))),
        )

    def _when(self, time: float) -> str:
        return _WHEN(time=time, unit=self.unit.removesuffix("s") if time == 1 else self.unit)

    def _methods(self) -> list[str]:
        sentences: list[str] = [
            _APPLIED(protocols=self.counts.index.unique("model"), n=self.rows_used.sum()),
            *([_GUIDELINES(names=self.guidelines)] if self.guidelines else []),
            _DELAY,
            _NEEDLESS(when=self._when(self.times[-1])),
            *([_END_FOUND] if self.is_end_found else []),
            *self.wording.controls,
            _RATES(citation=self.wording.citation, clustering=_BY_PATIENT if self.repeated else ""),
        ]
        if "first" in self.estimates:
            sentences.append(_COMPARED)
        if self.apparent:
            sentences.append(APPARENT)
        return sentences


def _action(name: str) -> str:
    """A span of months has a dash."""
    return name.replace("-", "–") if name[0].isdigit() else name.capitalize()


def _percent(row: pd.Series) -> Cell:
    return Interval(row["estimate"], row["lower"], row["upper"], 1, percent=True)
