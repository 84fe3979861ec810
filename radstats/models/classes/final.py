"""The last stage of a model of classes."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np

from radstats.data.classes import Classes
from radstats.data.sample import Sample
from radstats.models.chain import FinalFit
from radstats.models.regression.linear import LinearFit
from radstats.notes import Note, Sentence
from radstats.outcomes.prediction import Prediction
from radstats.stats.classes.families import BaselineLogits, CumulativeLogits, Family
from radstats.stats.classes.regression import ClassRegression
from radstats.stats.regression.coefficients import INTERCEPT
from radstats.tables.cells import Text

_FIRTH = Sentence(
    "classes_firth",
    "The classes are separated, so Firth's penalised likelihood was used ({@Firth 1993}), with "
    "profile-likelihood inference ({@Heinze and Schemper 2002}).",
)
_SEPARATED = Sentence("classes_separated", "the classes were separated and Firth's fit was used")


def classes_of(sample: Sample) -> Classes:
    assert isinstance(sample.outcome, Classes)
    return sample.outcome


def family_of(n_classes: int, reference: int | None) -> Family:
    """Proportional odds have no reference class."""
    return (
        CumulativeLogits(n_classes) if reference is None else BaselineLogits(n_classes, reference)
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassFinal(FinalFit):
    @abstractmethod
    def risks(self, sample: Sample) -> np.ndarray:
        """Rows × classes; each row adds up to 1."""

    def score(self, sample: Sample) -> np.ndarray:
        """The expected position among the classes, from 0 to 1. No metric reads it."""
        return _position(self.risks(sample))

    def predict(self, sample: Sample, times: tuple[float, ...] = ()) -> Prediction:
        risks = self.risks(sample.without_outcome())
        informative = np.full(len(sample), not self.is_empty)
        return replace(Prediction.of_score(_position(risks)), risk=risks, informative=informative)


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassLinearFit(ClassFinal, LinearFit):
    """``coefficients`` has a row for each column, and a column for each of the family's directions.

    ``reference`` is a position in ``labels``, or None for proportional odds.
    """

    labels: tuple[str, ...]
    reference: int | None
    intercepts: np.ndarray
    separated: bool = False
    intercept: float = 0.0

    @property
    def family(self) -> Family:
        return family_of(len(self.labels), self.reference)

    @property
    def contrasts(self) -> list[str]:
        """The class of each log odds: against the reference, or with those above it."""
        return [label for k, label in enumerate(self.labels) if k != (self.reference or 0)]

    def against(self, label: str) -> Text:
        """What a multinomial log odds compares."""
        return Text("{} against {}", label, self.labels[self.reference or 0])

    def term_levels(self) -> list[tuple[str, str | None]]:
        """The term and the class of each coefficient, in the order of its regression."""
        levels = [None] if self.reference is None else self.contrasts
        slopes = [(column, level) for column in self.columns for level in levels]
        return [*((INTERCEPT, level) for level in self.contrasts), *slopes]

    def by_term(self) -> dict[str, float]:
        slopes = np.where(np.isin(self.columns, self.aliased)[:, None], np.nan, self.coefficients)
        names = [
            term if level is None else f"{term} ({level})" for term, level in self.term_levels()
        ]
        return dict(zip(names, np.append(self.intercepts, slopes).tolist(), strict=True))

    def sums(self, sample: Sample) -> np.ndarray:
        """Rows × directions, without the intercepts."""
        # A matrix product would round a row differently according to the rows around it.
        products = self.matrix(sample)[:, None, :] * self.coefficients.T
        return np.ascontiguousarray(products).sum(axis=2)

    def risks(self, sample: Sample) -> np.ndarray:
        return np.exp(self.family.log_risks(self.intercepts + self.sums(sample)))

    def linear_predictor(self, sample: Sample) -> np.ndarray:
        """Without an intercept. Of a multinomial model's several, it is the last."""
        return self.sums(sample)[:, -1]

    def regress(self, sample: Sample, clusters: np.ndarray | None) -> ClassRegression:
        codes, x = classes_of(sample).codes, self.matrix(sample)
        return ClassRegression.of(self.family, codes, x, self.columns, clusters)

    def firth_notes(self) -> list[Note]:
        return [_FIRTH()] if self.separated else []

    def incidents(self) -> tuple[str, ...]:
        return (*super().incidents(), _SEPARATED()) if self.separated else super().incidents()


def _position(risks: np.ndarray) -> np.ndarray:
    return (risks * np.linspace(0, 1, risks.shape[1])).sum(axis=1)
