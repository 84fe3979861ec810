"""The result of ``associations``."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from radstats.inference.binary.results import with_interval
from radstats.models.classes.final import ClassLinearFit
from radstats.models.regression.anova import POOLED_METHODS, POOLED_TEST
from radstats.models.regression.fit import RegressionFit, is_clustered
from radstats.models.signature.learnt import ScoredChain
from radstats.notes import ModelMethods, Sentence
from radstats.result import Plot, Result
from radstats.stats.regression.term_tests import few_clusters_notes
from radstats.tables.cells import Cell, Count, PValue
from radstats.tables.statistics import cell_for, label_for
from radstats.tables.styles import plain
from radstats.tables.table import Row, Span, Table
from radstats.verbs.associations.analyses import (
    COMPLETE_CASES,
    MULTIVARIABLE,
    UNIVARIABLE,
    WITHOUT_FEATURES,
    WITHOUT_SMOTE,
    Analysis,
    reduction_of,
)
from radstats.verbs.associations.lines import MOST_FEATURES, Line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_REFERENCE = "Reference"
_OVERALL_TESTS = ("likelihood_ratio", POOLED_TEST)
_SHORT = {"odds_ratio": "OR", "hazard_ratio": "HR", "subdistribution_hazard_ratio": "SHR"}

_CAPTION = Sentence(
    "associations_caption", "Univariable and multivariable {regression} of {outcome:event}"
)
_UNIVARIABLE_ONLY = Sentence(
    "associations_univariable_only", "Univariable {regression} of {outcome:event}"
)
_FINAL_ONLY = Sentence("associations_final_only", "{title} of {outcome:event}")
_FOREST = Sentence(
    "associations_forest",
    "{caption}. Squares are {ratio}s, per unit unless stated, and lines are {percent:g}% "
    "confidence intervals",
)
_PER_UNIT = Sentence("associations_per_unit", "Ratios are per unit, unless another is stated.")
_OVERALL = Sentence(
    "associations_overall",
    "The {p}-value beside a variable with several coefficients tests them all at once.",
)
_INTERACTIONS = Sentence(
    "associations_interactions",
    "A variable that interacts has its multivariable ratio where the other is 0 or at its "
    "reference, and its overall test includes the interaction.",
)
_CAUSE_SPECIFIC = Sentence("associations_cause_specific", "Hazard ratios are cause-specific.")
_HIGHER = Sentence("associations_higher", "Odds ratios are of a higher class, at any cut.")
_CHOSEN = Sentence(
    "associations_chosen",
    "The outcome shaped the final model's features, so ordinary intervals and {p}-values do not "
    "hold for it, nor do univariable ratios of those features.",
)
_WEIGHED = Sentence(
    "associations_weighed", "A signature's ratio comes from the scores of held-out patients."
)
_FILLED = Sentence(
    "associations_filled",
    "The final model has no intervals or {p}-values, because its missing values were filled in "
    "once. The other ratios use measured values only.",
)
_OVERSAMPLED = Sentence(
    "associations_oversampled",
    "The final model has no intervals or {p}-values, because it learnt from synthetic "
    "observations.",
)
_WITHHELD = {WITHOUT_FEATURES: _CHOSEN, WITHOUT_SMOTE: _OVERSAMPLED, COMPLETE_CASES: _FILLED}
_POOLED = Sentence(
    "associations_pooled",
    "Ratios are pooled over multiple imputations of all {#rows}; n and events count measured "
    "values.",
)
_SHARED = Sentence(
    "associations_shared",
    "Univariable ratios were pooled by Rubin's rules over the multivariable model's imputations.",
)
_COMPLETE = Sentence("associations_complete", "{heading}: {counts}.")
_LEADING = Sentence(
    "associations_leading", "The {shown} of {n} features with the largest coefficients are shown."
)
_ALONE = Sentence(
    "associations_alone", "Univariable {ratio}s came from a {regression} on each variable alone."
)
_ALSO_WITHOUT = Sentence(
    "associations_also_without",
    "For intervals and tests, the prespecified variables were also fitted together without the "
    "features.",
)
_ALSO_REAL = Sentence(
    "associations_also_real",
    "For intervals and tests, the multivariable model was also fitted without oversampling.",
)
_ALSO_COMPLETE = Sentence(
    "associations_also_complete",
    "For intervals and tests, the multivariable model was also fitted to the complete cases.",
)
_TESTS = Sentence(
    "associations_tests",
    "Variables with several coefficients were tested as a whole by likelihood-ratio tests.",
)
_CLUSTERED_TESTS = Sentence(
    "associations_clustered_tests",
    "Variables with several coefficients were tested as a whole by likelihood-ratio tests, "
    "corrected with the robust variance ({@Rao and Scott 1984}).",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Associations(Result):
    """Ratios by ``term`` and ``model``, with the ``n`` and ``events`` of the fit behind each.

    ``fit`` is the multivariable one. Where its own table follows, that has its ratios.
    """

    fit: RegressionFit
    analyses: tuple[Analysis, ...]
    lines: tuple[Line, ...]
    _is_model_apart: bool = False

    def concerns(self) -> list[str]:
        return self.fit.concerns()

    @cached_property
    def _rows(self) -> dict[tuple[str, str, str, str | None], Any]:
        rows = self.estimates
        classes = rows["level"].fillna("") if "level" in rows else [""] * len(rows)
        pairs = zip(rows.itertuples(), classes, strict=True)
        return {(row.statistic, row.model, row.term, own or None): row for row, own in pairs}

    def _ratio(self, analysis: Analysis, line: Line) -> Any:
        key = (f"scaled_{self.fit._ratio}", analysis.name, line.term, line.contrast)
        return None if line.is_heading else self._rows.get(key)

    def _ratio_cell(self, analysis: Analysis, line: Line) -> Cell:
        row = self._ratio(analysis, line)
        if row is None:
            return _REFERENCE if _is_reference(analysis, line) else None
        if np.isnan(row.estimate):
            return "Not estimable"
        return cell_for(self.fit._ratio, row.estimate, row.lower, row.upper)

    def _p_cell(self, analysis: Analysis, line: Line) -> Cell:
        row = self._ratio(analysis, line)
        if line.is_heading:
            keys = [(test, analysis.name, line.term, None) for test in _OVERALL_TESTS]
            row = self._rows.get(keys[0], self._rows.get(keys[1]))
        return None if row is None or np.isnan(row.p_value) else PValue(row.p_value)

    def _is_tested(self, analysis: Analysis) -> bool:
        return any(self._p_cell(analysis, line) for line in self.lines)

    def _heading(self, analysis: Analysis) -> str:
        if analysis.name == MULTIVARIABLE and self.fit._flaws():
            return "Final model"
        if analysis.name in _WITHHELD:
            return f"{MULTIVARIABLE}, {analysis.name.lower()}"
        return analysis.name

    def _ratio_heading(self, analysis: Analysis) -> str:
        label = _SHORT[self.fit._ratio]
        return with_interval(label, self.fit._level) if self._is_tested(analysis) else label

    def _caption(self, n_shown: int) -> str:
        outcome = self.fit._layout.response.coding.column
        if len(self.analyses) == 1:
            return _FINAL_ONLY(title=self.fit.title, outcome=outcome)
        caption = _UNIVARIABLE_ONLY if n_shown == 1 else _CAPTION
        return caption(regression=self.fit.model.regression, outcome=outcome)

    def _tables(self) -> dict[str, Table]:
        analyses, lines = self.analyses, list(self.lines)
        if self._is_model_apart:
            analyses = analyses[:-1]
            own = {*self.fit._final.features} - {
                line.term for line in lines if any(self._ratio(each, line) for each in analyses)
            }
            lines = [line for line in lines if line.term not in own]
        columns: list[tuple[Cell, list[Cell]]] = [
            ("Variable", [line.label for line in lines]),
            ("n", [Count(line.n) for line in lines]),
        ]
        if "events" in self.estimates:
            columns.append(("Events", [Count(line.events) for line in lines]))
        spans = []
        for analysis in analyses:
            first, heading = len(columns), self._ratio_heading(analysis)
            columns.append((heading, [self._ratio_cell(analysis, line) for line in lines]))
            if self._is_tested(analysis):
                columns.append(("p", [self._p_cell(analysis, line) for line in lines]))
            spans.append(Span(self._heading(analysis), first, len(columns) - 1))
        rows = [
            Row([cells[j] for _, cells in columns], indent=1 if line.parent else 0)
            for j, line in enumerate(lines)
        ]
        headings = [heading for heading, _ in columns]
        short = {_SHORT[self.fit._ratio]: label_for(self.fit._ratio).lower()}
        table = Table(self._caption(len(analyses)), headings, rows, spans, self._legend(), short)
        return {"associations": table}

    def _legend(self) -> list[str]:
        fit, notes = self.fit, list[str]([_PER_UNIT()])
        if self._has_overall_tests():
            notes.append(_OVERALL())
        if any(len(term) > 1 for term in fit._final.design.terms.products):
            notes.append(_INTERACTIONS())
        if isinstance(fit._final, ClassLinearFit) and fit._final.reference is None:
            notes.append(_HIGHER())
        if hasattr(fit._final, "competing"):
            notes.append(_CAUSE_SPECIFIC())
        if self.analyses[0].shared:
            notes.append(_POOLED())
        if not self._is_model_apart:
            notes += self._final_notes()
        for analysis in self.analyses:
            fewer = [own._counts for own in analysis.fits if own._counts.rows < fit._counts.rows]
            if fewer and analysis.name != UNIVARIABLE:
                notes.append(_COMPLETE(heading=self._heading(analysis), counts=fewer[0].phrase()))
            notes += analysis.notes()
        return [*notes, *self._errors()[:1]]

    def _final_notes(self) -> Iterator[str]:
        if reduction := reduction_of(self.fit):
            yield _WITHHELD[reduction]()
        if isinstance(self.fit._chain, ScoredChain):
            yield _WEIGHED()
        if (n := len(self.fit._final.features)) > MOST_FEATURES:
            yield _LEADING(shown=MOST_FEATURES, n=n)

    def _errors(self) -> list[str]:
        """The sentences on robust errors, if the table has any."""
        clustered = any(is_clustered(fit) for each in self.analyses for fit in each.fits)
        robust = self.fit.model.robust_errors(clustered=clustered)
        if robust is None or not any(map(self._is_tested, self.analyses)):
            return []
        clusters = self.fit._require_training("associations").sample.clusters
        return [robust, *few_clusters_notes(clusters)]

    def _has_overall_tests(self) -> bool:
        return bool(self.estimates["statistic"].isin(_OVERALL_TESTS).any())

    def _plots(self) -> dict[str, Plot]:
        if not any(self._ratio(self.analyses[-1], line) for line in self.lines):
            return {}
        ratio, percent = label_for(self.fit._ratio).lower(), 100 * self.fit._level
        caption = _FOREST(caption=self._caption(len(self.analyses)), ratio=ratio, percent=percent)
        return {"forest": Plot(caption, self._draw_forest)}

    def _draw_forest(self) -> "Figure":
        from radstats.figures.forest import ForestRow, forest_panels

        def row(analysis: Analysis, line: Line) -> ForestRow:
            label, ratio = plain(line.label), self._ratio(analysis, line)
            if line.context:
                label = f"{plain(line.context)}{label}"
            text = plain(self._ratio_cell(analysis, line))
            if ratio is None:
                return ForestRow(label, text=text)
            return ForestRow(label, ratio.estimate, ratio.lower, ratio.upper, text)

        lines = [line for line in self.lines if not line.is_heading]
        panels = {self._heading(a): [row(a, line) for line in lines] for a in self.analyses}
        return forest_panels(panels, label=label_for(self.fit._ratio))

    def _models(self) -> list[ModelMethods]:
        return self.fit._models()

    def _methods(self) -> list[str]:
        ratio, regression = label_for(self.fit._ratio).lower(), self.fit.model.regression
        sentences = {
            UNIVARIABLE: _ALONE(ratio=ratio, regression=regression),
            WITHOUT_FEATURES: _ALSO_WITHOUT(),
            WITHOUT_SMOTE: _ALSO_REAL(),
            COMPLETE_CASES: _ALSO_COMPLETE(),
        }
        methods: list[str] = [sentences[analysis.name] for analysis in self.analyses[:-1]]
        statistics = set(self.estimates["statistic"])
        if "likelihood_ratio" in statistics:
            methods.append(_CLUSTERED_TESTS() if self._errors() else _TESTS())
        if POOLED_TEST in statistics:
            methods.append(POOLED_METHODS())
        if self.analyses[0].shared:
            methods.append(_SHARED())
        firth = (n for a in self.analyses for fit in a.fits for n in fit._final.firth_notes())
        told = self.fit._model_methods.steps
        return [*methods, *dict.fromkeys(n for n in (*firth, *self._errors()) if n not in told)]


def _is_reference(analysis: Analysis, line: Line) -> bool:
    """Whether a fit has rows of this level, and no coefficient for it."""
    for design in (fit._final.design for fit in analysis.fits):
        if line.parent in design.owners:
            levels = design.terms.levels.get(str(line.parent), ())
            return line.term in [f"{line.parent}[{level}]" for level in levels]
    return False
