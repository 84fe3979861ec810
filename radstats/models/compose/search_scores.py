"""How the candidates of a search did in its inner folds, and the trained winner."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from radstats.data.sample import Sample
from radstats.models.procedure import Predictor
from radstats.notes import Sentence
from radstats.outcomes.kind import Line
from radstats.result import Plot
from radstats.tables.cells import Cell, Count, Number, Percent, Text
from radstats.tables.labels import in_mid_sentence
from radstats.tables.statistics import label_for
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FACTORS = ("features", "selector", "learner")

_AUC = Sentence("search_auc", "AUC")
_ACCURACY = Sentence("search_accuracy", "accuracy")
_C_INDEX = Sentence("search_c_index", "C index")
_OPTIMISTIC = Sentence(
    "search_optimistic",
    "Means over {n} inner folds. They chose the winner, so its value is optimistic, and is no "
    "estimate of performance on new patients.",
)
_SPREAD = Sentence(
    "search_spread",
    "The pooled standard deviation among candidates that differ in this choice alone. It includes "
    "the chance variation of the folds.",
)
_PASSED_OVER = Sentence(
    "search_passed_over", "a candidate could not be fitted, and was passed over"
)
CROSSED = Sentence("candidate_crossed", "{levels:* / }")
_WITH = Sentence("candidate_with", "{learner} with {selector}")
_ON = Sentence("candidate_on", "{model}, on the feature set {features}")
_LOWER = Sentence("candidate_lower", "{name:lower}")
_WINNER = Sentence("search_winner", "Winner")
_CHOICE_OF = Sentence("search_choice_of", "{choice} of {name}")


@dataclass(frozen=True)
class Candidate:
    """A candidate's name, and its level of each of the ``FACTORS``."""

    name: str
    features: str
    selector: str
    learner: str

    def in_prose(self) -> str:
        """Such as "linear SVM with mRMR", where a table has "mRMR / Linear SVM"."""
        varied = [each for own in CROSSED.among([self.name]) for each in own.values["levels"]]
        if not varied:
            return self.name
        phrase = in_sentence(self.learner)
        if self.selector in varied:
            phrase = _WITH(learner=phrase, selector=in_sentence(self.selector))
        return _ON(model=phrase, features=self.features) if self.features in varied else phrase


def in_sentence(name: str) -> str:
    """A selector or a learner, with a capital only if it is a name or an abbreviation."""
    return name if in_mid_sentence(name) == name else _LOWER(name=name)


def spreads(candidates: Sequence[Candidate], values: Sequence[float]) -> dict[str, float]:
    """The pooled SD of candidates that differ in one factor alone, for each factor that has any."""
    frame = pd.DataFrame(map(vars, candidates)).assign(value=values).dropna()
    cells = frame.groupby(list(FACTORS))["value"].mean()
    found = {}
    for factor in FACTORS:
        alike = cells.groupby([other for other in FACTORS if other != factor])
        if freedom := (alike.size() - 1).sum():
            found[factor] = float(np.sqrt(((cells - alike.transform("mean")) ** 2).sum() / freedom))
    return found


def value_cell(statistic: str, value: float) -> Cell:
    if np.isnan(value):
        return None
    return Percent(value) if statistic == "accuracy" else Number(value, 3)


def in_words(statistic: str) -> str:
    wording = {"auc": _AUC, "accuracy": _ACCURACY, "c_index": _C_INDEX}
    return wording[statistic]() if statistic in wording else label_for(statistic)


@dataclass(frozen=True)
class InnerScores:
    """Each candidate's mean ``statistic`` over the inner folds; missing if it failed in any."""

    statistic: str
    candidates: tuple[Candidate, ...]
    values: tuple[float, ...]
    n_folds: int
    failures: tuple[str, ...]

    @property
    def chosen(self) -> int:
        return int(np.nanargmax(self.values))

    @property
    def winner(self) -> str:
        return self.candidates[self.chosen].name

    @property
    def winner_in_prose(self) -> str:
        return self.candidates[self.chosen].in_prose()

    def estimates(self) -> list[dict[str, Any]]:
        rows = [
            {"statistic": f"inner_{self.statistic}", "model": each.name, "estimate": value}
            | {factor: getattr(each, factor) for factor in FACTORS}
            for each, value in zip(self.candidates, self.values, strict=True)
        ]
        return rows + [
            {"statistic": "spread", "term": factor, "estimate": spread}
            for factor, spread in spreads(self.candidates, self.values).items()
        ]

    def tables(self) -> dict[str, Table]:
        remarks = {self.chosen: "Chosen; optimistic"}
        rows = [
            Row(
                [
                    self.candidates[j].name,
                    value_cell(self.statistic, self.values[j]),
                    "Failed" if np.isnan(self.values[j]) else remarks.get(j),
                ]
            )
            for j in np.argsort(np.negative(self.values), kind="stable").tolist()
        ]
        caveat = _OPTIMISTIC(n=self.n_folds)
        columns = ["Candidate", f"Inner {in_words(self.statistic)}", "Result"]
        table = Table("Candidates of the search", columns, rows, notes=[caveat], text_columns=[2])
        spread = self._spread_table()
        return {"candidates": table} | ({"spread": spread} if spread.rows else {})

    def plot(self) -> Plot:
        def draw() -> "Figure":
            from radstats.figures.candidates import candidates_plot

            varied = [f for f in FACTORS[:2] if self._n_levels(f) > 1]
            lines = [" / ".join(getattr(each, f) for f in varied) for each in self.candidates]
            learners = [each.learner for each in self.candidates]
            if len(set(zip(lines, learners, strict=True))) < len(lines) or not varied:
                lines = [each.name for each in self.candidates]
            label = f"{label_for(self.statistic)} in the inner folds"
            return candidates_plot(lines, learners, self.values, self.chosen, label=label)

        return Plot("Candidates of the search; the ringed winner's value is optimistic", draw)

    def _n_levels(self, factor: str) -> int:
        return len({getattr(each, factor) for each in self.candidates})

    def _spread_table(self) -> Table:
        rows = [
            Row([name.capitalize(), Count(self._n_levels(name)), value_cell(self.statistic, sd)])
            for name, sd in spreads(self.candidates, self.values).items()
        ]
        note = _SPREAD()
        columns = ["Choice", "Options", f"SD of inner {in_words(self.statistic)}"]
        return Table("Spread due to each choice", columns, rows, notes=[note])


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedSearch(Predictor):
    """The winner, trained on all the rows. The other candidates are not kept."""

    inner_scores: InnerScores
    winner: Predictor

    @property
    def selected(self) -> tuple[str, ...]:
        return self.winner.selected

    @property
    def is_empty(self) -> bool:
        return self.winner.is_empty

    def needs(self) -> frozenset[str]:
        return self.winner.needs()

    def unclipped(self) -> frozenset[str]:
        return self.winner.unclipped()

    def sole(self) -> Predictor:
        return self.winner.sole()

    def score(self, sample: Sample) -> np.ndarray:
        return self.winner.score(sample)

    def risk(self, sample: Sample, times: tuple[float, ...]) -> np.ndarray:
        return self.winner.risk(sample, times)

    def strata(self, sample: Sample) -> dict[str, np.ndarray]:
        return self.winner.strata(sample)

    def unseen_strata(self, sample: Sample) -> tuple[tuple[str, ...], np.ndarray]:
        return self.winner.unseen_strata(sample)

    def stratum_codes(self, sample: Sample) -> np.ndarray:
        return self.winner.stratum_codes(sample)

    def linear_predictor(self, sample: Sample) -> np.ndarray | None:
        return self.winner.linear_predictor(sample)

    def rescaled(self, line: Line, sample: Sample) -> Self | None:
        winner = self.winner.rescaled(line, sample)
        return None if winner is None else replace(self, winner=winner)

    def adapt(self, sample: Sample) -> Self:
        adapted = self.winner.adapt(sample)
        return self if adapted is self.winner else replace(self, winner=adapted)

    def incidents(self) -> tuple[str, ...]:
        incidents = self.winner.incidents()
        return (*incidents, _PASSED_OVER()) if self.inner_scores.failures else incidents

    def choices(self) -> dict[str, str]:
        within = self.winner.choices().items()
        name = self.inner_scores.winner
        return {
            _WINNER(): name,
            **{_CHOICE_OF(choice=choice, name=name): answer for choice, answer in within},
        }

    def estimates(self) -> list[dict[str, Any]]:
        return [*self.inner_scores.estimates(), *self.winner.estimates()]

    def notes(self) -> tuple[str, ...]:
        return (*self.inner_scores.failures, *self.winner.notes())

    def tables(self) -> dict[str, Table]:
        own = self.inner_scores.tables()
        return own | {
            f"winner_{name}" if name in own else name: table.with_caption(
                Text("{} (winner of the search)", table.caption)
            )
            for name, table in self.winner.tables_as_part().items()
        }

    def plots(self) -> dict[str, Plot]:
        own = {"candidates": self.inner_scores.plot()}
        return own | {
            f"winner_{name}" if name in own else name: plot
            for name, plot in self.winner.plots().items()
        }
