"""The result of ``compare``."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from radstats.data.columns import label
from radstats.data.layout import Counts, Response
from radstats.inference.binary.results import adjustment_sentence, pair_cell, with_interval
from radstats.models.fit import Fit
from radstats.notes import LABELLED, QUESTION, ModelMethods, Note, Sentence, ask, the_models
from radstats.outcomes.kinds import chance_level
from radstats.outcomes.metric import METRICS, Key, Metric
from radstats.result import Plot, Result
from radstats.tables.cells import Cell, Count, Name, PValue, Text
from radstats.tables.styles import Written
from radstats.tables.table import Row, Table
from radstats.verbs.compare.reclassification import GAINS, Reclassified, reclassification_table
from radstats.verbs.new_patients.outliers import Outliers
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.rows import by_key, cell_of, label_of

_CAPTIONS = {
    "comparison": "Comparison of {}",
    "classification": "Classification at each model's own cutoff, {}",
    "net_benefit": "Net benefit {}",
    "improvement": "Improvement in predicted risks {}",
}

_REVERSED = Sentence(
    "comparison_reversed",
    "Higher values of {model} go with fewer events, which flatters its rivals.",
)
_NEGATE = Sentence("comparison_negate", "Should it be negated?")()
_WHY_REVERSED = Sentence(
    "comparison_why_reversed", "Are the outcome and the predictors coded alike in all {#rows}?"
)()
TIED = Sentence(
    "comparison_tied",
    "{first} and {second} cannot be told apart by their {label}: the difference is {difference}.",
)
_EITHER_BETTER = Sentence("comparison_either_better", "Is either shown to be better?")()
_RIGHT_ALONE = Sentence(
    "comparison_right_alone",
    "Right alone: {#rows} that only the first, and only the second, classified correctly.",
)()
_NO_INTERACTION = Sentence(
    "comparison_no_interaction",
    "Tests are within each subgroup, are not adjusted for their number, and do not compare them.",
)()
_MC_ERROR = Sentence(
    "comparison_mc_error", "Monte Carlo error of the first difference: {error:.2g}.", detail=True
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """Each ``model``'s statistics, and each pair's differences, first minus second.

    ``rows_used`` marks the one set of rows behind every number. ``inputs`` are the columns that
    each rival may read, ``fits`` the rivals that were frozen, and ``columns`` the bare scores.
    """

    names: tuple[str, ...]
    columns: tuple[str, ...]
    inputs: Mapping[str, tuple[str, ...]]
    fits: tuple[Fit, ...]
    setting: str
    level: float
    rows_used: pd.Series
    models: tuple[ModelMethods, ...]
    sentences: tuple[str, ...]
    caveats: tuple[str, ...]
    figures: Mapping[str, Plot]
    by: str | None
    counts: Counts
    response: Response
    primary: str
    outliers: Mapping[str, Outliers] = field(default_factory=dict)
    reclassified: tuple[Reclassified, ...] = ()
    own_tables: Mapping[str, Table] = field(default_factory=dict)
    scrutiny: Mapping[str, Breakdown] = field(default_factory=dict)

    def _with_scrutiny(self) -> "Comparison":
        """Show what else could explain each rival's discrimination. A study does so itself."""
        parts = self.scrutiny.items()
        rows = [row | {"model": name} for name, own in parts for row in own.rows]
        every = [self.estimates, pd.DataFrame(rows)]
        notes = [
            LABELLED(label=name, text=note)
            for name, own in parts
            for note in own.notes
            if note not in self.notes
        ]
        methods = (each for _, own in parts for each in own.methods)
        asked = [about(name, each) for name, own in parts for each in QUESTION.among(own.concerns)]
        return replace(
            self,
            estimates=pd.concat(every, ignore_index=True) if rows else self.estimates,
            notes=(*self.notes, *notes),
            sentences=tuple(dict.fromkeys([*self.sentences, *methods])),
            caveats=(*self.caveats, *asked),
        )

    def _overall(self) -> pd.DataFrame:
        rows = self.estimates
        return rows[rows["group"].isna()] if "group" in rows else rows

    def concerns(self) -> list[str]:
        concerns = list(self.caveats)
        for name, outliers in self.outliers.items():
            concerns += [about(name, concern) for concern in outliers.concerns()]
        for key, rows in by_key(self._overall()).items():
            if (chance := chance_level(key.statistic)) is None:
                continue
            for row in rows:
                if not _is_difference(row) and row.upper < chance:
                    # Negating a model would fit its sign to the rows that are to test it.
                    question = _NEGATE if row.model in self.columns else _WHY_REVERSED
                    concerns.append(ask(_REVERSED(model=row.model), question))
                elif _is_difference(row) and row.p_adjusted > 1 - self.level:
                    found = TIED(
                        first=row.first,
                        second=row.second,
                        label=label_of(key),
                        difference=Written.of(_with_adjusted_test(row)),
                    )
                    concerns.append(ask(found, _EITHER_BETTER))
        return list(dict.fromkeys(concerns))

    def _subject(self, table: str) -> Cell:
        if table == "comparison":
            return Text("{} {}", the_models(*self.names, columns=self.columns), self.setting)
        return self.setting

    def _tables(self) -> dict[str, Table]:
        sections = _sections(self._overall())
        tables = {
            name: paired_table(
                Text(caption, self._subject(name)), by_label(sections[name]), self.names, self.level
            )
            for name, caption in _CAPTIONS.items()
            if name in sections
        }
        if "calibration" in sections:
            tables["calibration"] = self._calibration_table(sections["calibration"])
        tables |= self.own_tables
        if self.reclassified:
            tables["reclassification"] = reclassification_table(self.reclassified, self.setting)
        if self.by is not None:
            tables["subgroups"] = self._subgroup_table()
        return tables

    def _subgroup_table(self) -> Table:
        parts: dict[Cell, list[Any]] = {}
        for group, rows in self.estimates.groupby("group", sort=False):
            n, events = (Count(int(rows[name].iloc[0])) for name in ("n", "events"))
            for key, own in _sections(rows)["comparison"].items():
                heading = Text(
                    "{} (n = {}; events, {}): {}", label(group), n, events, label_of(key)
                )
                parts[heading] = own
        caption = Text("Comparison within subgroups of {}, {}", Name(str(self.by)), self.setting)
        return paired_table(caption, parts, self.names, self.level).with_notes(_NO_INTERACTION)

    def _calibration_table(self, measures: Mapping[Key, list[Any]]) -> Table:
        cells = {m: {row.model: cell_of(row) for row in rows} for m, rows in measures.items()}
        names = [name for name in self.names if any(name in own for own in cells.values())]
        rows = [Row([label_of(key), *map(own.get, names)]) for key, own in cells.items()]
        caption = Text(with_interval("Calibration {}", self.level), self.setting)
        return Table(caption, ["Measure", *map(Name, names)], rows)

    def _plots(self) -> dict[str, Plot]:
        return dict(self.figures)

    def _models(self) -> tuple[ModelMethods, ...]:
        return self.models

    def _methods(self) -> tuple[str, ...]:
        return self.sentences


def paired_table(
    caption: Cell, measures: Mapping[Cell, list[Any]], names: Sequence[str], level: float
) -> Table:
    """Under each heading, the models in the order of ``names`` and then their differences."""
    places = {name: place for place, name in enumerate(names)}
    pairs = [row for rows in measures.values() for row in rows if _is_difference(row)]
    adjusted = len({row.model for row in pairs}) > 1 or any(
        row.p_adjusted > row.p_value for row in pairs
    )
    discordant = any(pd.notna(getattr(row, "only_first", None)) for row in pairs)
    wanted = {"Right alone": discordant, "p": bool(pairs), "Adjusted p": adjusted}
    headings = [heading for heading, shown in wanted.items() if shown]
    lines = []
    for heading, rows in measures.items():
        lines.append(Row([heading], heading=True))
        for row in sorted(rows, key=lambda row: places.get(row.model, len(places))):
            cells: list[Cell] = [Name(row.model), cell_of(row), *[None] * len(headings)]
            if _is_difference(row):
                counts = [_discordant(row)] if discordant else []
                tests = [PValue(row.p_value)]
                if adjusted:
                    tests.append(PValue(row.p_adjusted))
                cells = [pair_cell(row), cell_of(row), *counts, *tests]
            lines.append(Row(cells, indent=1))
    notes: list[str] = []
    if discordant:
        notes.append(_RIGHT_ALONE)
    if adjusted:
        notes.append(adjustment_sentence("holm"))
    if pairs and pd.notna(error := getattr(pairs[0], "mc_error", None)):
        notes.append(_MC_ERROR(error=error))
    columns = ["Measure", with_interval("Estimate", level), *headings]
    return Table(caption, columns, lines, notes=notes)


def by_label(measures: Mapping[Key, list[Any]]) -> dict[Cell, list[Any]]:
    return {label_of(key): rows for key, rows in measures.items()}


def _sections(estimates: pd.DataFrame) -> dict[str, dict[Key, list[Any]]]:
    """The rows of each measure, by the table that shows it."""
    sections: dict[str, dict[Key, list[Any]]] = defaultdict(dict)
    for key, rows in by_key(estimates).items():
        if key.statistic in GAINS:
            sections["improvement"][key] = rows
        elif (metric := METRICS.get(key.statistic)) is None:
            sections["comparison"][key] = rows
        elif metric.of_model:
            sections[_table_of(metric)][key] = rows
    return sections


def calibration_concerns(result: Comparison) -> Iterator[Note]:
    """Ask of each model's calibration what would be asked of it alone."""
    calibration = [name for name, metric in METRICS.items() if metric.faults]
    rows = result._overall()
    rows = rows[rows["statistic"].isin(calibration)]
    for name, own in rows.groupby("model"):
        outliers = result.outliers.get(str(name), Outliers())
        yield from (about(str(name), concern) for concern in outliers.unexplained(own))


def about(name: str, concern: Note) -> Note:
    """The same question, with its finding after a model's name."""
    return ask(LABELLED(label=name, text=concern.values["finding"]), concern.values["question"])


def _table_of(metric: Metric) -> str:
    if metric.needs == "cutoff":
        return "classification"
    if metric.needs == "threshold":
        return "net_benefit"
    return "comparison" if metric.compared or metric.needs == "score" else "calibration"


def _with_adjusted_test(row: Any) -> Cell:
    """An interval is not adjusted, so alone it could seem to tell the models apart."""
    if row.p_adjusted > row.p_value:
        return Text("{}, adjusted p = {}", cell_of(row), PValue(row.p_adjusted))
    return cell_of(row)


def _is_difference(row: Any) -> bool:
    return row.statistic.endswith("_difference") or row.statistic in GAINS


def _discordant(row: Any) -> Cell:
    if pd.isna(row.only_first):
        return None
    return Text("{} and {}", Count(int(row.only_first)), Count(int(row.only_second)))
