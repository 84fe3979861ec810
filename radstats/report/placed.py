"""Where in a report each result is shown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from radstats.models.fit import Fit
from radstats.notes import QUESTION
from radstats.result import Result
from radstats.tables.document import Numbered
from radstats.verbs.compare.result import Comparison
from radstats.verbs.study.result import Study

# By their codes, the findings that quote no estimate and are not about the main table.
_SHOWN_IN = {
    "case_mix_different": "case_mix",
    "case_mix_mostly_filled": "missing",
    "benchmark_thin": "rates",
}


@dataclass(eq=False)
class Placed:
    """A result, and the numbers that its tables and figures have in the report, by their names.

    ``stand_ins`` are the tables that summarise it in place of its own.
    """

    result: Result
    tables: dict[str, Numbered] = field(default_factory=dict)
    figures: dict[str, Numbered] = field(default_factory=dict)
    stand_ins: list[Numbered] = field(default_factory=list)

    def record(self, name: str | None, kind: str, number: Numbered) -> None:
        """Note a "Table" or a "Figure". One with no ``name`` is not the result's own."""
        shown = self.tables if kind == "Table" else self.figures
        shown[name or f"{kind} {number}"] = number
        if name is None and kind == "Table":
            self.stand_ins.append(number)

    def cited(self, names: Iterable[str]) -> str:
        """Such as ``Table 2; Figure 1``, or nothing if none of them is shown."""
        return cited(*self.numbers(names))

    def numbers(self, names: Iterable[str]) -> tuple[set[Numbered], set[Numbered]]:
        """Of the tables and the figures with these names. A study's end in whose they are."""
        wanted = set(names)
        tables, figures = (
            {number for name, number in shown.items() if {name, name.partition(":")[0]} & wanted}
            for shown in (self.tables, self.figures)
        )
        return tables, figures

    @property
    def main_table(self) -> list[Numbered]:
        if isinstance(self.result, Study) and "performance" in self.tables:
            return [self.tables["performance"]]
        return self.stand_ins[:1] or list(self.tables.values())[:1]

    def concerns(self) -> dict[str, list[Numbered]]:
        """The result's own, each with the tables that show it."""
        if not isinstance(self.result, Study):
            return {each: self._tables_of(each) for each in self.result.concerns()}
        return {
            concern: sorted(self.numbers([name])[0]) or self.main_table
            for concern, name in self.result._tables_of_concerns().items()
        }

    def _tables_of(self, concern: str) -> list[Numbered]:
        for asked in QUESTION.among([concern]):
            if name := _SHOWN_IN.get(getattr(asked.values["finding"], "code", "")):
                return sorted(self.numbers([name])[0])
        return self.main_table

    def table_of(self, fit: Fit) -> list[Numbered]:
        if isinstance(self.result, Study):
            names = [f"model: {name}" for name, own in self.result.fits.items() if own is fit]
            return sorted(self.numbers(names)[0]) or self.main_table
        return self.main_table

    @property
    def fits(self) -> list[Fit]:
        """The fitted models that the result is, or is about."""
        result = self.result
        if isinstance(result, Comparison):
            return list(result.fits)
        if isinstance(result, Study):
            return list(result.fits.values())
        return [fit for fit in (result, getattr(result, "fit", None)) if isinstance(fit, Fit)]


def fits_in(placed: Sequence[Placed]) -> dict[Fit, list[Numbered]]:
    """Each fit once, with the first table about it."""
    fits: dict[Fit, list[Numbered]] = {}
    for entry in placed:
        for fit in entry.fits:
            fits[fit] = fits.get(fit) or entry.table_of(fit)
    return fits


def numbered(numbers: Iterable[Numbered], kind: str = "Table") -> str:
    """Name tables or figures as ``Table 1`` or ``Tables 1–3, S2``."""
    ordered = sorted(set(numbers))
    runs: list[list[Numbered]] = []
    for number in ordered:
        if runs and runs[-1][-1] == (number.series, number.position - 1):
            runs[-1].append(number)
        else:
            runs.append([number])
    spans = (f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"{kind}{'s' if len(ordered) > 1 else ''} {', '.join(spans)}" if ordered else ""


def cited(tables: Iterable[Numbered], figures: Iterable[Numbered]) -> str:
    return "; ".join(filter(None, [numbered(tables), numbered(figures, "Figure")]))
