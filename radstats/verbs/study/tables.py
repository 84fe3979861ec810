"""The tables that set a study's models and cohorts side by side."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from radstats.data.classes import ClassCounts
from radstats.inference.binary.results import adjustment_sentence, with_interval
from radstats.models.chain import Chain
from radstats.models.fit import Fit
from radstats.notes import LABELLED, Note, Sentence, the_models
from radstats.outcomes.findings import Findings
from radstats.outcomes.kinds import chance_level
from radstats.outcomes.metric import METRICS, Key
from radstats.tables.cells import Cell, Count, Name, PValue, Text
from radstats.tables.table import Row, Table
from radstats.verbs.added_value.block_test import ADDED_VALUE, named_terms
from radstats.verbs.added_value.result import SIGN_FLIPS, null_hypothesis
from radstats.verbs.compare.reclassification import GAINS
from radstats.verbs.compare.result import Comparison
from radstats.verbs.performance.one_coefficient import fixed_slope_notes
from radstats.verbs.performance.rows import by_key, cell_of, label_of
from radstats.verbs.study.cohort import DEVELOPMENT, Cohort

_HELD_OUT = Sentence(
    "study_held_out",
    "In the development cohort, patients were held out {setting} of every step of modelling.",
)
_OUTCOME = Sentence("study_outcome", "The event is {event}.")
_DEVELOPMENT_HEADING = Sentence("study_development_heading", "{name}, cross-validated: {size}")
_COHORT_HEADING = Sentence("study_cohort_heading", "{name}: {size}")
_PER_ROWS = Sentence("study_events_per_rows", "Events/{#rows}")()
_PERFORMANCE = Sentence("study_performance", "Performance of {models}, by cohort ({percent:g}% CI)")
_FURTHER = Sentence(
    "study_further", "Further measures of the performance of {models} ({percent:g}% CI)"
)
_DIFFERENCES = Sentence("study_differences", "Performance of {models} less that of {reference}")
_ADDED = Sentence(
    "study_added", "Added value of the features in {models}, in the development cohort"
)
_CONSERVATIVE = Sentence(
    "study_conservative",
    "The cross-validated test is conservative: a large {p}-value does not show equality.",
)()


@dataclass(frozen=True, eq=False)
class Summary:
    """A study's tidy rows, and its cohorts."""

    estimates: pd.DataFrame
    cohorts: Mapping[str, Cohort]
    reference: str

    @property
    def _development(self) -> Comparison:
        return self.cohorts[DEVELOPMENT].comparison

    def performance(self, fits: Iterable[Fit]) -> Table:
        """Under each cohort, a row for each model."""
        measures, lines = self._measures(), []
        keys = self._headlines(measures)
        for name, cohort in self.cohorts.items():
            heading = _DEVELOPMENT_HEADING if name == DEVELOPMENT else _COHORT_HEADING
            lines.append(Row([heading(name=name, size=cohort.size())], heading=True))
            lines += [
                Row([Name(model), *(measures[key].get((model, name)) for key in keys)], indent=1)
                for model in self._development.names
            ]
        notes, compared = [self._held_out(), *fixed_slope_notes(fits)], self._development
        if not isinstance(compared.counts, ClassCounts):
            notes.insert(0, _OUTCOME(event=compared.response.coding.phrase()))
        return Table(
            self._caption(_PERFORMANCE), ["Model", *map(label_of, keys)], lines, notes=notes
        )

    def differences(self) -> Table:
        """Against the reference: the main measures, all discrimination, and gains in risks."""
        keys = self._headlines(self._measures())
        rows = self.estimates
        rows = rows[rows["first"].notna()] if "first" in rows else rows[:0]
        lines = []
        for cohort, own in rows.groupby("cohort", sort=False):
            lines.append(Row([str(cohort)], heading=True))
            lines += [
                Row(
                    [label_of(key), Name(row.model), cell_of(row), PValue(row.p_adjusted)], indent=1
                )
                for key, pairs in by_key(own).items()
                if key in keys or key.statistic in GAINS or chance_level(key.statistic)
                for row in pairs
            ]
        difference = with_interval("Difference", self._development.level)
        notes = [_CONSERVATIVE]
        if len(self._development.names) > 2:
            notes.append(adjustment_sentence("holm"))
        others = [name for name in self._development.names if name != self.reference]
        caption = _DIFFERENCES(models=the_models(*others), reference=the_models(self.reference))
        return Table(caption, ["Measure", "Model", difference, "p"], lines, notes=notes)

    def added_value(self, tests: Mapping[str, tuple[Fit, Findings]]) -> Table:
        lines, notes = [], [SIGN_FLIPS]
        for row in self.estimates[self.estimates["statistic"] == ADDED_VALUE].itertuples():
            fit, findings = tests[str(row.model)]
            chain = fit._require_training("study").procedure
            assert isinstance(chain, Chain)
            hypothesis = null_hypothesis(named_terms(chain.terms))
            lines.append(Row([Name(str(row.model)), hypothesis, *_test_cells(row)]))
            notes += [LABELLED(label=row.model, text=note) for note in findings.notes]
        if len(lines) > 1:
            notes.append(adjustment_sentence("holm"))
        columns = ["Model", "Null hypothesis", _PER_ROWS, "Features", "p"]
        return Table(_ADDED(models=the_models(*tests)), columns, lines, notes=notes)

    def measures(self) -> Table:
        """What the main table leaves out, with a column for each model."""
        measures, names = self._measures(), self._development.names
        further = [key for key in measures if key not in self._headlines(measures)]
        lines = []
        for cohort in self.cohorts:
            own = [(key, [measures[key].get((name, cohort)) for name in names]) for key in further]
            rows = [Row([label_of(key), *cells], indent=1) for key, cells in own if any(cells)]
            if rows:
                lines += [Row([cohort], heading=True), *rows]
        caption = self._caption(_FURTHER)
        return Table(caption, ["Measure", *map(Name, names)], lines, notes=[self._held_out()])

    def _caption(self, sentence: Sentence) -> Note:
        development = self._development
        return sentence(models=the_models(*development.names), percent=100 * development.level)

    def _held_out(self) -> str:
        return _HELD_OUT(setting=self._development.setting)

    def _measures(self) -> dict[Key, dict[tuple[str, str], Cell]]:
        """The cells of each measure, by model and cohort."""
        names = [name for name, metric in METRICS.items() if metric.of_model]
        rows = self.estimates[self.estimates["statistic"].isin(names)]
        return {
            key: {(row.model, row.cohort): cell_of(row) for row in own}
            for key, own in by_key(rows).items()
        }

    def _headlines(self, measures: Mapping[Key, object]) -> list[Key]:
        """Discrimination, accuracy and a calibration slope; at the last horizon, if at any."""
        last = {key.statistic: key for key in measures if key.level is None}
        shown = [
            name
            for name in last
            if METRICS[name].headline and METRICS[name].needs != "cutoff" and METRICS[name].compared
        ]
        slopes = [name for name in last if METRICS[name].headline and METRICS[name].ideal == 1]
        return [last[name] for name in (*shown, *slopes[:1])]


def _test_cells(row: Any) -> list[Cell]:
    size = Text("{}/{}", Count(int(row.events)), Count(int(row.n)))
    return [size, Count(int(row.n_features)), PValue(row.p_adjusted)]
