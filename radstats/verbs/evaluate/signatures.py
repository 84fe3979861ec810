"""What a frozen signature adds to the named terms, in patients that it has not learnt from."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.inference.binary.results import with_interval
from radstats.models.classes.final import ClassLinearFit
from radstats.models.display.spreads import spreads_from_case_mix
from radstats.models.display.units import Units
from radstats.models.fit import Fit
from radstats.models.regression.coefficient_table import ratio_rows
from radstats.models.signature.by_outcome import score_plots
from radstats.models.signature.learnt import ScoredChain
from radstats.notes import Sentence
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.kinds import kind_of
from radstats.result import Plot
from radstats.stats.clusters import has_repeats
from radstats.stats.regression.term_tests import few_clusters_notes
from radstats.tables.cells import PValue, Text
from radstats.tables.statistics import cell_for, label_for
from radstats.tables.table import Row, Table

_METHODS = Sentence(
    "adjusted_score_methods",
    "To test each frozen score, the model's terms were given new coefficients in the new patients.",
    detail=True,
)
_LEGEND = Sentence(
    "adjusted_score_legend",
    "Each term is adjusted for the others. A score is frozen, and its SD is that of development. "
    "The model's predictions do not use these coefficients.",
)
_ROBUST = Sentence("adjusted_score_robust", "Standard errors are cluster-robust, by patient.")
_FIRTH = Sentence(
    "adjusted_score_firth", "The likelihood had no maximum, so Firth's penalised form was used."
)
_INCOMPLETE = Sentence(
    "adjusted_score_incomplete",
    "{n} {n:#row was|#rows were} left out of this table for lack of a term, as a filled-in value "
    "would let the score take that term's credit.",
)
_UNTESTED = Sentence("adjusted_score_untested", "The score could not be tested. {reason}")
_TOO_FEW = Sentence("adjusted_score_too_few", "There are no more events than terms.")


@dataclass(frozen=True)
class AdjustedRatios:
    """Empty for a model that has no signature."""

    rows: tuple[TidyRow, ...] = ()
    tables: dict[str, Table] = field(default_factory=dict)
    plots: dict[str, Plot] = field(default_factory=dict)
    methods: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, fit: Fit, data: pd.DataFrame, layout: Layout, patients: Sample, level: float
    ) -> "AdjustedRatios":
        """``patients`` holds the outcomes and clusters of the rows of ``data``."""
        chain = fit._predictor.sole()
        if not isinstance(chain, ScoredChain):
            return cls()
        sample = fit.needed.read_predictors(data)
        left = chain.transformed(sample)
        left = replace(left, known_outcome=patients.outcome, clusters=patients.clusters)
        shown = (patients.outcome, left.keep(chain.signatures.names).block)
        caption = "{} by outcome, in the new patients"
        plots = score_plots(
            chain.signatures, layout.response, lambda: shown, caption, in_report=True
        )
        if not plots:
            return cls()
        terms = [*sample.named.values(), *sample.keep(chain.signatures.passed).block.T]
        complete = ~np.isnan(np.sum([np.zeros(len(sample)), *terms], axis=0))
        notes: list[str] = [] if complete.all() else [_INCOMPLETE(n=(~complete).sum())]
        spreads = spreads_from_case_mix(chain, fit._case_mix, fit._spans)
        units = Units.of(chain, spreads, getattr(fit, "_per", None))
        try:
            rows, table = _tested(chain, left.take(complete), units, layout, level, notes)
        except FitError as error:
            return cls(plots=plots, notes=(_UNTESTED(reason=error.args[0]),))
        return cls(tuple(rows), {"signature": table}, plots, (_METHODS(),))


def _tested(
    chain: ScoredChain, left: Sample, units: Units, layout: Layout, level: float, notes: list[str]
) -> tuple[list[TidyRow], Table]:
    kind = kind_of(left.outcome)
    clusters = left.clusters if layout.cluster and has_repeats(left.clusters) else None
    if kind.limiting_count(left.outcome, left.clusters) <= len(chain.final.columns):
        raise FitError(_TOO_FEW())
    regression = chain.final.regress(left, clusters)
    found = regression.rows(level)
    if isinstance(chain.final, ClassLinearFit):
        found["level"] = [level for _, level in chain.final.term_levels()]
    found = found.dropna(subset="se")
    rows: list[TidyRow] = []
    lines = []
    per_unit, as_shown = (ratio_rows(each).itertuples() for each in (found, units.scaled(found)))
    for row, shown in zip(per_unit, as_shown, strict=True):
        ratio = {name: getattr(row, name) for name in ("estimate", "lower", "upper", "p_value")}
        rows.append({"statistic": kind.ratio, "term": row.term} | ratio)
        term = units.cell(row.term)
        if isinstance(chain.final, ClassLinearFit) and pd.notna(row.level):
            rows[-1]["level"] = row.level
            term = Text("{}: {}", chain.final.against(row.level), term)
        cell = cell_for(kind.ratio, shown.estimate, shown.lower, shown.upper)
        lines.append(Row([term, cell, PValue(row.p_value)]))
    if clusters is not None:
        notes = [*notes, _ROBUST(), *few_clusters_notes(clusters)]
    if regression.by_firth:
        notes = [*notes, _FIRTH()]
    columns = ["Term", with_interval(label_for(kind.ratio), level), "p"]
    caption = "The signature and the other terms, in the new patients"
    return rows, Table(caption, columns, lines, notes=[_LEGEND(), *notes])
