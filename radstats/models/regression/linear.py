"""The last stage of a regression model: a weighted sum of its columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from radstats.data.sample import Sample
from radstats.models.chain import FinalFit
from radstats.models.regression.baseline_hazard import BaselineHazards
from radstats.notes import Note, Sentence, names
from radstats.outcomes.kind import Line
from radstats.result import Plot
from radstats.stats.regression.coefficients import INTERCEPT
from radstats.steps.base import WEAK_PRIOR, as_sentences
from radstats.tables.cells import Cell, Name, Number, Text
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from radstats.steps.lasso import LassoSelection

_PART = Sentence(
    "linear_part",
    "Per unit of each term, after any steps. There are no intervals or {p}-values, because "
    "ordinary ones ignore every choice that was made on the same outcomes.",
)
_REDUNDANT = Sentence("linear_redundant", "a constant or redundant column was left out")
_ALIASED = Sentence("linear_aliased", "Constant, or given by earlier terms, so left out: {terms}.")
_SHRUNKEN = Sentence(
    "linear_shrunken", "The coefficients are shrunken, with penalty λ = {penalty:.3g}."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearFit(FinalFit):
    """One coefficient per column; 0 for those that are ``aliased`` with earlier ones."""

    intercept: float
    coefficients: np.ndarray
    aliased: tuple[str, ...] = ()
    penalty: float | None = None
    weak_prior: bool = False
    lasso: "LassoSelection | None" = None

    @property
    def is_empty(self) -> bool:
        return not self.coefficients.any()

    @property
    def hazards(self) -> BaselineHazards | None:
        """What turns the linear predictor into a risk by some time. Without it, it is log odds."""
        return None

    @property
    def competing_part(self) -> "LinearFit | None":
        """The model of a second hazard, where the risk rests on that too."""
        return None

    @property
    def has_inference(self) -> bool:
        """Whether a regression of the training rows gives these coefficients again."""
        return self.penalty is None

    def firth_notes(self) -> list[Note]:
        """That the likelihood was penalised, if it was."""
        return []

    def by_term(self) -> dict[str, float]:
        """The coefficients that a reader is shown; missing where a column was left out."""
        shown = {INTERCEPT: self.intercept} if self.hazards is None else {}
        values = np.where(np.isin(self.columns, self.aliased), np.nan, self.coefficients)
        return shown | dict(zip(self.columns, values.tolist(), strict=True))

    def rescaled(self, line: Line, sample: Sample) -> Self:
        intercept = (line.intercept or 0.0) + line.slope * self.intercept
        return replace(self, intercept=intercept, coefficients=line.slope * self.coefficients)

    def coefficient_tables(self, units: Mapping[str, str]) -> dict[str, Table]:
        rows = [
            Row([term_cell(term, units), None if np.isnan(value) else Number(value)])
            for term, value in self.by_term().items()
        ]
        note = _PART()
        table = Table("Coefficients", ["Term", "Coefficient"], rows, notes=[note])
        return {"coefficients": table} if rows else {}

    def linear_predictor(self, sample: Sample) -> np.ndarray:
        # A matrix product would round a row differently according to the rows around it.
        products = np.ascontiguousarray(self.matrix(sample) * self.coefficients)
        return self.intercept + products.sum(axis=1)

    def incidents(self) -> tuple[str, ...]:
        happened = {_REDUNDANT(): bool(self.aliased), WEAK_PRIOR: self.weak_prior}
        return tuple(incident for incident, did in happened.items() if did)

    def notes(self) -> tuple[str, ...]:
        notes: list[str] = []
        if self.aliased:
            notes.append(_ALIASED(terms=names(self.aliased)))
        if self.penalty is not None:
            notes.append(_SHRUNKEN(penalty=self.penalty))
        if self.weak_prior:
            notes += as_sentences([WEAK_PRIOR])
        return (*notes, *self.firth_notes())

    def plots(self) -> dict[str, Plot]:
        return self.lasso.plots() if self.lasso else {}


def term_cell(term: str, units: Mapping[str, str]) -> Cell:
    """A term, with its unit where the steps changed that of the data."""
    if term == INTERCEPT:
        return term
    return Text("{}, {}", Name(term), units[term]) if term in units else Name(term)
