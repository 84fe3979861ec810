"""The table, the curves and the Methods of ``risk_groups``."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from radstats.clinical.schedule import score_ranges
from radstats.data.competing import Competing
from radstats.data.layout import Response
from radstats.data.outcome import Survival
from radstats.inference.survival.wording import wording_of
from radstats.models.fit import Fit
from radstats.notes import ROWS_HEADING, ModelMethods, Note, Sentence
from radstats.outcomes.survival.kind import SurvivalKind
from radstats.result import Estimate, Plot
from radstats.stats import wald
from radstats.tables.cells import Cell, Count, Interval, Name, Number, PValue, Text
from radstats.tables.statistics import cell_for
from radstats.tables.styles import Written, plain
from radstats.tables.table import Row, Span, Table
from radstats.verbs.follow_up.group_estimates import (
    CONTRAST_INFLATION,
    GROUP_INFLATION,
    ratio_name,
)
from radstats.verbs.follow_up.group_words import GroupWords
from radstats.verbs.performance.apparent import MaybeApparent

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NOT_REACHED = "NR"
_MOST_RATIOS_DRAWN = 3

_MEDIAN = Sentence("risk_groups_median", "Median time to {#event}{unit} ({percent:g}% CI)")
_RISK = Sentence("risk_groups_risk", "Risk of {event} ({percent:g}% CI)")
_NR = Sentence("risk_groups_not_reached", "NR, not reached.")()
_FOLLOW_UP = Sentence("risk_groups_follow_up", "Median follow-up{unit} ({percent:g}% CI): {value}.")
_NO_TEST = Sentence(
    "risk_groups_no_test", "There is no {test}: it needs events, and patients in two groups."
)
_P_VALUE = Sentence("risk_groups_p_value", "{test} {p}-value: {value}.")
_FORWARD_P_VALUE = Sentence(
    "risk_groups_forward_p_value",
    "Each patient was grouped by a model of other patients, which the intervals and the one-sided "
    "{test} allow for; {p}-value: {value}.",
)
_FIRTH = Sentence(
    "risk_groups_firth",
    "A ratio would have been zero or infinite, so Firth's penalised likelihood was used "
    "({@Heinze and Schemper 2001}).",
)()
_NOT_PROPORTIONAL = Sentence(
    "risk_groups_not_proportional",
    "The hazards were not proportional ({p}-value: {value}), so a ratio is an average over this "
    "follow-up.",
)
_DIVIDED = Sentence(
    "risk_groups_divided", "The model's frozen cutoffs divided {n} {#rows} into risk groups."
)
_CROSS_VALIDATED = Sentence(
    "risk_groups_cross_validated",
    "Risk groups were formed by {folds}-fold cross-validation, with the model and its cutoffs "
    "learnt afresh in each fold ({@Simon et al. 2011}).",
)
_INFLATED = Sentence(
    "risk_groups_inflated",
    "To allow for the cross-validation of risk groups, by a rule of ours, the variances of each "
    "group's estimates were multiplied by {own:g} and those of ratios by {ratios:g}.",
    detail=True,
)
_CURVES = Sentence("risk_groups_curves", "Curves were estimated by the method of {authors}.")
_RISKS = Sentence(
    "risk_groups_risks",
    "Risks at fixed times had score intervals ({@Wilson 1927}) at the effective sample size.",
    detail=True,
)()
_MEDIANS = Sentence(
    "risk_groups_medians",
    "Median follow-up came from the reverse Kaplan–Meier curve ({@Schemper and Smith 1996}), and "
    "the interval of a median from its curve's log-log limits ({@Brookmeyer and Crowley 1982}).",
    detail=True,
)()
_BY_COX = Sentence("risk_groups_by_cox", "Hazard ratios came from Cox regression ({@Cox 1972}).")()
_BY_FINE_GRAY = Sentence(
    "risk_groups_by_fine_gray",
    "Subdistribution hazard ratios came from the regression of {@Fine and Gray 1999:t}.",
)()
_BY_PATIENT = Sentence(
    "risk_groups_by_patient",
    "Intervals and tests allowed for clustering by patient ({@Rao and Scott 1984}).",
)()
_UNTESTED = Sentence(
    "risk_groups_untested",
    "The groups were not tested, as the model may have learnt from these patients.",
)()
_TESTED = Sentence("risk_groups_tested", "The groups were compared by {test}.")
_TESTED_FORWARD = Sentence(
    "risk_groups_tested_forward",
    "As an ordinary test of such groups rejects too often, they were compared by a one-sided "
    "{test} of our own design, in which each of the later folds was grouped by a model of the "
    "folds before it alone.",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RiskGroups(MaybeApparent):
    """The groups of a ``fit``, cross-validated if they have ``n_folds``, or those of a ``column``.

    ``codes`` are each row's place in ``groups``; ``repeated`` if a patient has several rows.
    """

    fit: Fit | None
    column: str | None
    response: Response
    words: GroupWords
    kind: SurvivalKind
    groups: tuple[str, ...]
    outcome: Survival
    codes: np.ndarray
    scores: np.ndarray | None
    times: tuple[float, ...]
    rows_used: pd.Series
    repeated: bool
    n_folds: int
    by_firth: bool
    proportionality: float
    level: float

    @property
    def _competes(self) -> bool:
        return isinstance(self.outcome, Competing)

    def _by_group(self, statistic: str, **keys: object) -> dict[str, Estimate]:
        found = self.estimates.loc[self.estimates["statistic"] == statistic, "group"]
        return {group: self.get(statistic, group=group, **keys) for group in found.unique()}

    @property
    def _ratios(self) -> dict[str, Cell]:
        """Of each group that has rows, the reference first; nothing if there is no ratio."""
        ratios = self._by_group(ratio_name(self.outcome))
        cells = {
            group: cell_for("hazard_ratio", each.estimate, each.lower, each.upper)
            for group, each in ratios.items()
        }
        return {self.groups[self.codes.min()]: "Reference", **cells} if cells else {}

    @property
    def _p_value(self) -> float | None:
        statistic = self.kind.group_test.statistic
        return self[statistic].p_value if statistic in set(self.estimates["statistic"]) else None

    def _by(self) -> Cell:
        if self.fit is not None:
            return " by cross-validated risk group" if self.n_folds else " by risk group"
        return Text(" by {}", Name(self.column)) if self.column else ""

    def _tables(self) -> dict[str, Table]:
        words, percent = self.words, 100 * self.level
        unit = words.in_unit
        columns: list[tuple[Cell, list[Cell]]] = []

        def add(heading: Cell, cells: dict[str, Cell]) -> None:
            if cells:
                columns.append((heading, [cells.get(group) for group in self.groups]))

        if self.fit is None:
            add(Name(self.column) if self.column else "Group", {g: g for g in self.groups})
        else:
            add("Risk group", {group: group.capitalize() for group in self.groups})
        if self.fit is not None and not self.n_folds:
            add("Score", dict(zip(self.groups, score_ranges(self.fit), strict=True)))
        for heading, statistic in ((ROWS_HEADING, "rows"), ("Events", "events")):
            add(heading, {g: Count(int(n.estimate)) for g, n in self._by_group(statistic).items()})
        filled = [self.groups[code] for code in np.unique(self.codes)]
        medians = {g: m for g, m in self._by_group("median_survival").items() if g in filled}
        add(
            _MEDIAN(unit=unit, percent=percent),
            {group: _median_cell(median) for group, median in medians.items()},
        )
        ratio = "Subdistribution hazard ratio" if self._competes else "Hazard ratio"
        add(f"{ratio} ({percent:g}% CI)", self._ratios)
        first_risk = len(columns)
        for time in self.times:
            by_group = self._by_group("observed_risk", time=time)
            risks = [(group, risk) for group, risk in by_group.items() if group in filled]
            add(
                words.at(time),
                {g: Interval(r.estimate, r.lower, r.upper, 1, percent=True) for g, r in risks},
            )
        risk = _RISK(event=words.event, percent=percent)
        spans = [Span(risk, first_risk, len(columns) - 1)] if self.times else []
        follow_up = self["median_follow_up"]
        notes = [
            _FOLLOW_UP(unit=unit, percent=percent, value=Written.of(_median_cell(follow_up))),
            *self._test_notes(),
        ]
        if any(np.isnan(each.upper) for each in (follow_up, *medians.values())):
            notes.append(_NR)
        caption = self._labelled(Text("{}{}", words.title(cumulative=self._competes), self._by()))
        headings, cells = zip(*columns, strict=True)
        rows = [Row(list(row)) for row in zip(*cells, strict=True)]
        return {"groups": Table(caption, list(headings), rows, spans, notes)}

    def _test_notes(self) -> list[Note]:
        test, p_value = self.kind.group_test, self._p_value
        if p_value is None:
            return []
        if np.isnan(p_value):
            return [_NO_TEST(test=test.name)]
        value = Written.of(PValue(p_value))
        notes = [_P_VALUE(test=test.label, value=value)]
        if self.n_folds:
            notes = [_FORWARD_P_VALUE(test=test.for_trend, value=value)]
        if self.by_firth:
            notes.append(_FIRTH)
        if self.proportionality < 0.05:
            notes.append(_NOT_PROPORTIONAL(value=Written.of(PValue(self.proportionality))))
        return notes

    def _plots(self) -> dict[str, Plot]:
        from radstats.figures.kaplan_meier import MOST_BANDS

        reach, limits = None, ""
        if not self.repeated and len(self.groups) <= MOST_BANDS:
            reach = wald.quantile(self.level) * np.sqrt(GROUP_INFLATION if self.n_folds else 1)
            limits = f", with {100 * self.level:g}% confidence limits"

        def curves(*, cumulative: bool) -> Plot:
            caption = Text(
                "{}{}: {} curves{}. Ticks mark censoring",
                self.words.title(cumulative=cumulative),
                self._by(),
                wording_of(self.kind.arrays).curve,
                limits,
            )
            draw = partial(self._draw_curves, reach, cumulative=cumulative)
            return Plot(caption, draw, in_report=cumulative == self._competes)

        plots = {} if self._competes else {"kaplan_meier": curves(cumulative=False)}
        plots["cumulative_incidence"] = curves(cumulative=True)
        if self.scores is not None:
            lines = "cutoffs (dashed)" + (" and horizons (dotted)" if self.times else "")
            caption = Text("Time to {} by score, with the {}", self.words.event, lines)
            plots["time_to_diagnosis"] = Plot(caption, self._draw_points)
        return self._marked(plots)

    def _draw_curves(self, reach: float | None, *, cumulative: bool) -> "Figure":
        from radstats.figures.kaplan_meier import kaplan_meier_plot

        parts = (self.outcome.take(self.codes == code) for code in range(len(self.groups)))
        groups = {
            name: (part.time, part.events, part.competing)
            for name, part in zip(self._names(), parts, strict=True)
        }
        return kaplan_meier_plot(
            groups,
            cumulative=cumulative,
            reach=reach,
            time_label=self.words.time_axis(),
            share_label=self.words.share_axis(cumulative=cumulative),
            title=self.column,
            remarks=self._remarks(),
        )

    def _remarks(self) -> list[str]:
        """The ratios, if they are few, and the test."""
        names, remarks = dict(zip(self.groups, self._names(), strict=True)), []
        if 1 < len(self._ratios) <= _MOST_RATIOS_DRAWN + 1:
            (reference, _), *others = self._ratios.items()
            ratio = f"{'sHR' if self._competes else 'HR'} ({100 * self.level:g}% CI)"
            remarks = [
                plain(Text("{} vs {}: {} {}", names[group], names[reference], ratio, cell))
                for group, cell in others
            ]
        if self._p_value is not None and not np.isnan(self._p_value):
            test = "Cross-validated trend" if self.n_folds else self.kind.group_test.label
            remarks.append(plain(Text("{} p = {}", test, PValue(self._p_value))))
        return remarks

    def _draw_points(self) -> "Figure":
        from radstats.figures.time_to_diagnosis import time_to_diagnosis_plot

        assert self.fit is not None
        assert self.scores is not None
        return time_to_diagnosis_plot(
            self.outcome.time,
            self.outcome.events,
            self.scores,
            sorted(cutoff.value for cutoff in self.fit.cutoffs),
            self._names(),
            horizons=self.times,
            time_label=self.words.time_axis(),
            non_event=self.kind.non_event,
        )

    def _names(self) -> list[str]:
        if self.fit is None:
            return list(self.groups)
        return [g.capitalize() if " " in g else f"{g.capitalize()} risk" for g in self.groups]

    def _models(self) -> list[ModelMethods]:
        return [self.fit._model_methods] if self.fit is not None and self.n_folds else []

    def _methods(self) -> list[str]:
        sentences, test = [], self.kind.group_test
        if self.n_folds:
            inflations = {"own": GROUP_INFLATION, "ratios": CONTRAST_INFLATION}
            sentences += [_CROSS_VALIDATED(folds=self.n_folds), _INFLATED(**inflations)]
        elif self.fit is not None:
            sentences.append(_DIVIDED(n=len(self.codes)))
        sentences += [_CURVES(authors=wording_of(self.kind.arrays).authors), _MEDIANS]
        if self.times:
            sentences.append(_RISKS)
        if self._ratios:
            sentences.append(_BY_FINE_GRAY if self._competes else _BY_COX)
        if self.apparent:
            sentences.append(_UNTESTED)
        elif self.n_folds:
            sentences.append(_TESTED_FORWARD(test=test.for_trend))
        elif self._p_value is not None:
            sentences.append(_TESTED(test=test.cited))
        if self.repeated:
            sentences.append(_BY_PATIENT)
        return list(sentences)


def _median_cell(median: Estimate) -> Cell:
    values = median.estimate, median.lower, median.upper
    if not np.isnan(values).any():
        return Interval(*values)
    estimate, lower, upper = (_NOT_REACHED if np.isnan(each) else Number(each) for each in values)
    return estimate if np.isnan(median.lower) else Text("{} ({} to {})", estimate, lower, upper)
