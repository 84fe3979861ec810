"""The result of ``infer``."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from radstats.inference.binary.results import with_interval
from radstats.models.display.units import Units
from radstats.models.regression.missing_information import drawing_methods
from radstats.models.regression.model import RegressionModel
from radstats.notes import Sentence, ask, names
from radstats.result import Plot, Result
from radstats.tables.cells import Cell, Percent, PValue, Text
from radstats.tables.statistics import cell_for, label_for
from radstats.tables.styles import plain
from radstats.tables.table import Row, Table
from radstats.verbs.infer.clusters import ASSOCIATION, FeatureClusters

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_FEATURES = 15

_UNSETTLED = Sentence(
    "infer_unsettled", "The significance of {terms} is within Monte Carlo error of the threshold."
)
_MORE_SPLITS = Sentence("infer_more_splits", "Does it hold with a larger n_resamples?")()
_NONE_SIGNIFICANT = Sentence(
    "infer_none_significant",
    "No term is significant once selection is allowed for, nor are the features as a whole.",
)()
_ANY_MATTER = Sentence("infer_any_matter", "Is any feature shown to matter?")()
_FROM_SPLITS = Sentence(
    "infer_from_splits",
    "From {n} splits of the patients into a selecting and a testing half. Each {p}-value tests "
    "that the term adds nothing to the other prespecified terms and selected features. The "
    "{p}-values and intervals allow for the selection and for all terms at once.",
)
_RATIOS = Sentence(
    "infer_ratios",
    "A ratio is the median over the testing halves, per unit unless another is stated. A rarely "
    "selected feature has no limits, and a spline only its joint test.",
)()
_MC_ERROR = Sentence(
    "infer_mc_error", "Monte Carlo error of the {p}-value of {term:term}: {error:.2g}."
)
_NOT_SHOWN = Sentence(
    "infer_not_shown", "Not shown, and not significant: {n} other {n:feature|features}."
)
_TESTED = Sentence(
    "infer_tested",
    "The terms of the model {model:formula} were tested, each given the others, by repeated "
    "sample splitting ({@Meinshausen et al. 2009}).",
)
_SPLITTING = Sentence(
    "infer_splitting",
    "In each of {n} random splits of the patients (seed {seed:d}), one half selected the features "
    "and the other tested them, with the prespecified terms{rows}, in an unpenalised "
    "regression{errors}. The {p}-values were multiplied by the number of terms and combined over "
    "the splits by their quantiles from 5% upward, which controls the family-wise error; "
    "intervals inverted that test ({@Dezeure et al. 2015}).",
)
_REAL_ROWS = Sentence("infer_real_rows", " and without synthetic observations")()
_ROBUST = Sentence("infer_robust", ", with errors no smaller than the cluster-robust ones")()

# With an event or two to spare, the limits lie so many times apart that they say nothing.
_WIDEST = 1e12


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Inference(Result):
    """Clusters of features, and single terms, with p-values that allow for all of their kind."""

    model: RegressionModel
    by_cluster: FeatureClusters
    ratio: str
    clustered: bool
    units: Units
    n_resamples: int
    level: float
    seed: int
    rows_used: pd.Series

    @property
    def significant(self) -> list[str]:
        """The terms that matter given the others, with a p-value below 1 − ``level``."""
        terms = self._terms()
        return terms.loc[terms["p_value"] < 1 - self.level, "term"].tolist()

    @property
    def clusters(self) -> dict[str, list[str]]:
        """The features of each cluster that is related to the outcome, the strongest first."""
        return self.by_cluster.members()

    def concerns(self) -> list[str]:
        terms = self._terms()
        margin = 1 - self.level - terms["p_value"]
        unsettled = terms.loc[(margin > 0) & (margin < 2 * terms["p_mc_error"]), "term"].tolist()
        if unsettled:
            return [ask(_UNSETTLED(terms=names(unsettled)), _MORE_SPLITS)]
        if self.significant or self[ASSOCIATION].p_value < 1 - self.level:
            return []
        return [ask(_NONE_SIGNIFICANT, _ANY_MATTER)]

    def _terms(self) -> pd.DataFrame:
        """The ratios in the table's units, with each feature's ``share`` of the splits."""
        rows, statistic = self.estimates, self.estimates["statistic"]
        shares = rows[statistic == "selection_frequency"].set_index("term")["estimate"]
        ratios = self.units.scaled(rows[statistic == "coefficient"])
        with np.errstate(over="ignore"):
            ratios = ratios.assign(**np.exp(ratios[["estimate", "lower", "upper"]]))
        return ratios.assign(share=ratios["term"].map(shares))

    def _shown(self) -> list[Any]:
        """The named terms, then the features with the most evidence."""
        terms = self._terms()
        features = terms[terms["share"] > 0].sort_values(
            ["p_value", "share"], ascending=[True, False]
        )
        count = max(_MOST_FEATURES, int((features["p_value"] < 1 - self.level).sum()))
        return [*terms[terms["share"].isna()].itertuples(), *features[:count].itertuples()]

    def _cell(self, row: Any) -> Cell:
        if np.isnan(row.estimate):
            return None
        if row.upper < _WIDEST * row.lower:
            return cell_for(self.ratio, row.estimate, row.lower, row.upper)
        return Text("{} (no limits)", cell_for(self.ratio, row.estimate))

    def _tables(self) -> dict[str, Table]:
        shown = self._shown()
        rows = [
            Row(
                [
                    self.units.cell(row.term),
                    "Always" if np.isnan(row.share) else Percent(row.share, 0),
                    self._cell(row),
                    PValue(row.p_value),
                ]
            )
            for row in shown
        ]
        notes: list[Cell] = [_FROM_SPLITS(n=self.n_resamples), _RATIOS]
        if tested := [row for row in shown if row.p_value < 1]:
            nearest = min(tested, key=lambda row: abs(row.p_value - (1 - self.level)))
            notes.append(_MC_ERROR(term=nearest.term, error=nearest.p_mc_error))
        if hidden := len(self._terms()) - len(shown):
            notes.append(_NOT_SHOWN(n=hidden))
        columns = ["Term", "Selected", with_interval(label_for(self.ratio), self.level), "p"]
        caption = Text("{}: inference after selection", self.model.title)
        table = Table(caption, columns, rows or [Row(["None", None, None, None])], notes=notes)
        return {"terms": table, "clusters": self.by_cluster.table(self.level)}

    def _plots(self) -> dict[str, Plot]:
        bounded = [row for row in self._shown() if np.isfinite(row.upper)]

        def draw() -> "Figure":
            from radstats.figures.forest import ForestRow, forest_plot

            labels = [plain(self.units.cell(row.term)) for row in bounded]
            rows = [
                ForestRow(name, row.estimate, row.lower, row.upper, plain(self._cell(row)))
                for name, row in zip(labels, bounded, strict=True)
            ]
            label = with_interval(label_for(self.ratio), self.level)
            return forest_plot(rows, label=label, reference=1, log=True)

        caption = f"{label_for(self.ratio)}s, with intervals that allow for the selection"
        return {"forest": Plot(caption, draw)} if bounded else {}

    def _methods(self) -> list[str]:
        adds_rows = any(step.role == "adds rows" for step in self.model.steps)
        return [
            _TESTED(model=self.model.describe()),
            *self.model.sentences(),
            *(drawing_methods(clustered=self.clustered) if self.model.is_pooled else ()),
            _SPLITTING(
                n=self.n_resamples,
                seed=self.seed,
                rows=_REAL_ROWS if adds_rows else "",
                errors=_ROBUST if self.clustered else "",
            ),
            *self.by_cluster.methods,
        ]
