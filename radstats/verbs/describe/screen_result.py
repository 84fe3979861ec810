"""The result of ``screen``."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.inference.binary.results import adjustment_phrase, estimate_cell, with_interval
from radstats.notes import Note, Sentence
from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.kinds import kind_of
from radstats.result import Plot, Result
from radstats.stats.correlation import correlation_tree, spearman_matrix
from radstats.tables.cells import Cell, Count, Name, Number, PValue, Text
from radstats.tables.table import Row, Span, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 60
_MOST_PANELS = 6
# Beyond this the heat map shows the leading features, since its cost grows with their square.
_MOST_CORRELATED = 200

_AT_TIME = Sentence("screen_at_time", "At {time:time}")
_CLUSTERED = Sentence("screen_clustered", "{test}, corrected for clustering by patient")
_TESTED = Sentence("screen_tested", "The {p}-values are from the {test}.")
_TESTED_AND_ADJUSTED = Sentence("screen_tested_and_adjusted", "{tested} Adjusted by {method}.")
_DIRECTION = Sentence(
    "screen_direction", "An AUC below {0.5} means that the feature is lower with the event."
)
_BY_CLASS = Sentence(
    "screen_by_class",
    "Each class is set against the rest. An AUC below {0.5} means that the feature is lower in it.",
)
_BEST_SHOWN = Sentence(
    "screen_best_shown",
    "The {shown} of {n} features with the lowest {p}-values are shown. Being the best of many, "
    "their AUCs overstate what new patients will show.",
)
_BEST_CORRELATED = Sentence(
    "screen_best_correlated",
    "Spearman correlation between the {shown} of {n} features with the lowest {p}-values, ordered "
    "by hierarchical clustering",
)
_RAO_SCOTT = Sentence("screen_rao_scott", "{test} ({@Rao and Scott 1984})")
_METHODS = Sentence(
    "screen_methods", "Each of {n} features was assessed by its {auc} and the {test}."
)
_ADJUSTED = Sentence("screen_adjusted", "The {p}-values were adjusted by {method}.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Screening(Result):
    """One ``auc`` row per feature (and horizon), with ``direction`` and ``p_adjusted``."""

    layout: Layout
    sample: Sample
    adjust: str
    level: float

    @property
    def _kind(self) -> OutcomeKind[Any]:
        return kind_of(self.layout.response)

    @property
    def _test(self) -> Note:
        test = self._kind.screening_phrases(clustered=bool(self.layout.cluster))[1]
        return _CLUSTERED(test=test) if self.layout.cluster else test

    def _strongest(self) -> list[str]:
        return list(self.estimates.sort_values("p_value", kind="stable")["term"].unique())

    def _tables(self) -> dict[str, Table]:
        names = list(self.sample.names)
        tested = _TESTED(test=self._test)
        if self.adjust != "none":
            tested = _TESTED_AND_ADJUSTED(tested=tested, method=adjustment_phrase(self.adjust))
        notes: list[Cell] = [_DIRECTION(), tested]
        if len(names) > _MOST_ROWS:
            notes.append(_BEST_SHOWN(shown=_MOST_ROWS, n=len(names)))
            names = self._strongest()[:_MOST_ROWS]
        rows = self.estimates.set_index("term").loc[names]
        first = rows[~rows.index.duplicated()]
        columns: list[tuple[Cell, list[Cell]]] = [("Feature", [Name(name) for name in names])]
        if (first["n"] < len(self.sample)).any():
            columns.append(("n", [Count(n) for n in first["n"]]))
        start = len(columns)
        auc = with_interval("AUC", self.level)
        if self._kind.has_horizons:
            horizons = rows.groupby("time", sort=False)
            columns += [(_AT_TIME(time=time), _aucs(part)) for time, part in horizons]
            span = Span(auc, start, len(columns) - 1)
        elif "level" in rows:
            columns += [
                (str(label), _aucs(part)) for label, part in rows.groupby("level", sort=False)
            ]
            span, notes[0] = Span(auc, start, len(columns) - 1), _BY_CLASS()
        else:
            columns += [(label, _means(first, group)) for group, label in self._groups().items()]
            span = Span("Mean (SD)", start, start + 1)
            columns.append((auc, _aucs(first)))
        directions = rows.groupby(level=0, sort=False)["direction"].unique()
        if "level" not in rows:
            columns.append(("With event", [_direction(each) for each in directions]))
        columns.append(("p", [PValue(p) for p in first["p_value"]]))
        if self.adjust != "none":
            columns.append(("Adjusted p", [PValue(p) for p in first["p_adjusted"]]))
        body = [Row(cells) for cells in zip(*(cells for _, cells in columns), strict=True)]
        headings = [heading for heading, _ in columns]
        return {"features": Table("Each feature on its own", headings, body, [span], notes)}

    def _groups(self) -> dict[str, str]:
        coding = self.layout.response.coding
        if isinstance(coding.event, str):
            return {"other": str(coding.other), "event": coding.event}
        return {"other": self._kind.non_event, "event": "Event"}

    def _plots(self) -> dict[str, Plot]:
        n_features = len(self.sample.names)
        caption: str = "Spearman correlation between features, ordered by hierarchical clustering."
        if n_features > _MOST_CORRELATED:
            caption = _BEST_CORRELATED(shown=_MOST_ROWS, n=n_features)
        plots = {"correlation": Plot(caption, self._draw_correlations)}
        caption = "The most significant features, by outcome. Boxes mark the quartiles."
        distributions = {"distributions": Plot(caption, self._draw_distributions, in_report=False)}
        return plots | distributions if len(self.sample.names) > 1 else distributions

    def _methods(self) -> list[Note]:
        clustered = self.layout.cluster is not None
        auc = self._kind.screening_phrases(clustered=clustered)[0]
        test = _RAO_SCOTT(test=self._test) if clustered else self._test
        sentences = [_METHODS(n=len(self.sample.names), auc=auc, test=test)]
        if self.adjust != "none":
            sentences.append(_ADJUSTED(method=adjustment_phrase(self.adjust)))
        return sentences

    def _draw_correlations(self) -> "Figure":
        from radstats.figures.heat_map import correlation_heat_map

        shown = self.sample
        if len(shown.names) > _MOST_CORRELATED:
            shown = shown.keep(self._strongest()[:_MOST_ROWS])
        block = shown.block
        if np.isnan(block).any():
            correlations = pd.DataFrame(block).corr("spearman").fillna(0).to_numpy()
        else:
            correlations = spearman_matrix(block)
        order = hierarchy.leaves_list(correlation_tree(correlations, "average"))
        names = [shown.names[j] for j in order]
        return correlation_heat_map(correlations[np.ix_(order, order)], names)

    def _draw_distributions(self) -> "Figure":
        from radstats.figures.distributions import distributions_plot

        shown = self.sample.keep(self._strongest()[:_MOST_PANELS])
        groups, labels = self._kind.groups(self.sample.outcome)
        if len(labels) == 2:
            labels = tuple(self._groups().values())
        features = {
            name: [values[(groups == k) & ~np.isnan(values)] for k in range(len(labels))]
            for name, values in zip(shown.names, shown.block.T, strict=True)
        }
        return distributions_plot(features, list(labels))


def _aucs(rows: pd.DataFrame) -> list[Cell]:
    return [estimate_cell(row) for row in rows.itertuples()]


def _means(rows: pd.DataFrame, group: str) -> list[Cell]:
    moments = rows.reindex(columns=[f"mean_{group}", f"sd_{group}"]).to_numpy()
    return [Text("{} ({})", Number(mean), Number(sd)) for mean, sd in moments]


def _direction(at_horizons: np.ndarray) -> str | None:
    ways = {way for way in at_horizons if way in ("higher", "lower")}
    return "Varies" if len(ways) > 1 else next((way.capitalize() for way in ways), None)
