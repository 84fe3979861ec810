"""What a report holds, and in which of its parts each piece stands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from matplotlib.figure import Figure

from radstats.data.cohorts.flow import Flow
from radstats.errors import check_choice
from radstats.models.fit import Fit
from radstats.notes import Sentence, the_models
from radstats.report.tabulate import Tabulation
from radstats.result import Plot, Result, marked_simulated
from radstats.tables.document import Numbered
from radstats.tables.table import Table
from radstats.verbs.associations.result import Associations
from radstats.verbs.compare.result import Comparison
from radstats.verbs.describe.table_one_result import Characteristics
from radstats.verbs.evaluate.result import Evaluation
from radstats.verbs.follow_up.benchmark_result import Benchmark
from radstats.verbs.study.curves import (
    CURVES,
    CurveRow,
    compared_curves,
    curves_of,
    own_curves,
    targets_in,
)
from radstats.verbs.study.flow import flow_of, is_one_box, leads_to
from radstats.verbs.study.result import Study
from radstats.verbs.validate.result import Validation

Piece: TypeAlias = Table | Plot | Figure | str

MAIN, SUPPLEMENT = "main", "supplement"
SERIES = {MAIN: "", SUPPLEMENT: "S"}
_ROWS_OF_A_PAGE = 40
_REPLACED_BY = {"flow": Flow, "associations": Associations, "forest": Associations}

_ASSESSED = Sentence("contents_assessed", "performance was assessed {setting}")


@dataclass(eq=False)
class Shown:
    """A piece and its ``part``, which is None if it is left out. A result's own has a ``name``.

    A place that the user has chosen is never changed.
    """

    piece: Piece
    part: str | None = MAIN
    name: str | None = None
    is_chosen: bool = False

    @property
    def kind(self) -> str:
        """The word before its number. Text has none."""
        if isinstance(self.piece, str):
            return ""
        return "Table" if isinstance(self.piece, Table) else "Figure"

    @property
    def called(self) -> tuple[str, ...]:
        """What finds it: its text, or its name, alone or after its kind."""
        if isinstance(self.piece, str):
            return (self.piece,)
        return (self.name, f"{self.kind} {self.name}") if self.name else ()


@dataclass(frozen=True)
class Entry:
    """What one item shows, and the results behind it. A named exhibit is the first's."""

    results: Sequence[Result]
    shown: Sequence[Shown]

    @classmethod
    def of(cls, item: Result | Piece, only: str | Sequence[str] | None) -> "Entry":
        if not isinstance(item, Result):
            return cls([], [Shown(item)])
        every = _exhibits(item)
        results = [item, *item.results] if isinstance(item, Tabulation) else [item]
        if only is None:
            return cls(results, every)
        names = [only] if isinstance(only, str) else list(dict.fromkeys(only))
        for name in names:
            check_choice("only", name, dict.fromkeys(str(each.name) for each in every))
        chosen = [
            Shown(e.piece, MAIN, name, True) for name in names for e in every if e.name == name
        ]
        rest = [
            Shown(each.piece, None, each.name, True) for each in every if each.name not in names
        ]
        return cls(results, [*chosen, *rest])


def numbers_of(entries: Sequence[Entry]) -> dict[Shown, Numbered]:
    """The tables, and the figures, of each part are numbered in order."""
    counts: Counter[tuple[str, str]] = Counter()
    numbers = {}
    for shown in (shown for entry in entries for shown in entry.shown):
        if shown.kind and shown.part:
            counts[shown.kind, shown.part] += 1
            numbers[shown] = Numbered(SERIES[shown.part], counts[shown.kind, shown.part])
    return numbers


def settle(entries: Sequence[Entry]) -> None:
    """A study's flow diagram and associations give way to those that the user has made."""
    results = [result for entry in entries for result in entry.results]
    figures = {
        entry.results[0]: shown
        for entry in entries
        for shown in entry.shown
        if shown.name == "flow" and shown.kind == "Figure"
    }
    for entry in entries:
        if not isinstance(study := next(iter(entry.results), None), Study):
            continue
        own = figures.get(study)
        leading = [r for r in figures if isinstance(r, Flow) and leads_to(r, study._cohorts)]
        # A flow that ends where the study begins is drawn as the top of the study's diagram.
        if own and len(leading) == 1 and not figures[leading[0]].is_chosen:
            plot = flow_of(study._cohorts, leading[0])
            own.piece = marked_simulated(plot) if study.source.simulated else plot
            own.part, figures[leading[0]].part = own.part or (None if own.is_chosen else MAIN), None
            results = [result for result in results if result is not leading[0]]
        elif own and not own.is_chosen and is_one_box(study._cohorts):
            own.part = None
        replaced = [n for n, k in _REPLACED_BY.items() if any(isinstance(r, k) for r in results)]
        for shown in entry.shown:
            if str(shown.name).partition(":")[0] in replaced and not shown.is_chosen:
                shown.part = None


def _exhibits(result: Result) -> list[Shown]:
    tables = [Shown(table, SUPPLEMENT, name) for name, table in result.tables().items()]
    if any(each.name == "spread" for each in tables):
        # It holds the rows of each stratum's own.
        for each in (each for each in tables if str(each.name).startswith("spread_")):
            each.part = None
    plots = result.plots()
    joined, panels = _joined_curves(result, plots)
    figures = [
        Shown(plot, SUPPLEMENT if plot.in_report and name not in panels else None, name)
        for name, plot in (joined | plots).items()
    ]
    main = _main(result, tables, [each for each in figures if each.part])
    for shown in main:
        shown.part = MAIN
    rest = [each for each in (*tables, *figures) if each not in main]
    if isinstance(result, Study):
        rest.sort(key=lambda each: _place(str(each.name), result))
    return [*main, *rest]


def _place(name: str, study: Study) -> int:
    """What the text cites comes first, in its order. A signature's long equation comes last."""
    own = study._principal.name
    cited = ["groups", "hazards", f"model: {own}", f"equation: {own}", "added_value", "differences"]
    for place, each in enumerate(cited):
        if each in (name, name.partition(":")[0]):
            return place
    return len(cited) + 1 if name.startswith("equation") else len(cited)


def _main(result: Result, tables: list[Shown], figures: list[Shown]) -> list[Shown]:
    if isinstance(result, Study):
        main = [
            s for name in result._main_exhibits() for s in (*tables, *figures) if s.name == name
        ]
    elif isinstance(result, Flow):
        main = figures[:1]
    elif isinstance(result, Fit):
        steps = [each for each in figures if each.name == "steps"]
        # A bare list of variables says less than the figure of how they were selected.
        is_list = len(next(iter(result._tables().values())).columns) == 1
        main = steps if is_list and steps else tables[:1]
        main += [each for each in figures if each.name == "selection"]
    elif isinstance(result, Benchmark):
        main = tables[:2]
    else:
        main = [*tables[:1], *figures[:1]]
    # The user chose the rows of a cohort's table.
    return [each for each in main if isinstance(result, Characteristics) or _fits_a_page(each)]


def _fits_a_page(shown: Shown) -> bool:
    return not isinstance(shown.piece, Table) or len(shown.piece.rows) <= _ROWS_OF_A_PAGE


def _joined_curves(result: Result, plots: dict[str, Plot]) -> tuple[dict[str, Plot], list[str]]:
    """The last target's ROC, calibration and decision curves as one figure; and their names."""
    if not isinstance(result, Validation | Evaluation | Comparison):
        return {}, []
    targets = targets_in(result.estimates)
    names = list(curves_of(plots, targets[-1], targets).values())
    if len(names) < 2:
        return {}, []
    unmarked = result._plots()
    if isinstance(result, Comparison):
        row = CurveRow("", _ASSESSED(setting=result.setting), unmarked)
        plot = compared_curves([row], targets, the_models(*result.names))[CURVES]
    else:
        plot = own_curves(
            [unmarked[name] for name in names], next(iter(result._tables().values())).caption
        )
    return {CURVES: marked_simulated(plot) if result.source.simulated else plot}, names
