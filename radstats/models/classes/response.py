"""How a model or a verb asks for its outcome as classes."""

from typing import Any

import pandas as pd

from radstats.data.classes import ClassCoding, ClassResponse
from radstats.data.formula.parse import ResolvedFormula
from radstats.data.layout import Response
from radstats.errors import OptionError
from radstats.models.model import FormulaModel
from radstats.notes import Note, Sentence
from radstats.outcomes.binary.kind import BINARY
from radstats.outcomes.kinds import KINDS, response_of
from radstats.steps.keep_predictive import KeepPredictive

_MEAN_OVER_PAIRS = Sentence(
    "classes_univariate_auc", "A feature's univariate AUC was its mean over the pairs of classes."
)


def class_response(
    formula: ResolvedFormula, data: pd.DataFrame, order: tuple[Any, ...] | None
) -> Response:
    """An outcome with a time is read as it is elsewhere, so that the model refuses it by name."""
    if formula.outcome is None or formula.time is not None:
        return response_of(formula, data, None)
    return ClassResponse(ClassCoding.of_classes(data[formula.outcome], order))


def response_or_classes(
    formula: ResolvedFormula, data: pd.DataFrame, event: object, competing: object = None
) -> Response:
    """Classes where there are three levels or more, unless an event is named among them."""
    if formula.outcome is not None and event is None and competing is None:
        is_plain = [kind for kind in KINDS if kind.claims(formula, data)] == [BINARY]
        if is_plain and data[formula.outcome].nunique() > 2:
            return class_response(formula, data, None)
    return response_of(formula, data, event, competing)


def refuse_binary_options(model: FormulaModel[Any]) -> None:
    name = type(model).__name__
    if model.event is not None:
        raise OptionError(
            f"{name} gives a risk of each class, so it takes no event=. To set one class against "
            "the rest, recode the outcome and use rs.Logistic."
        )
    if model.cutoffs:
        raise OptionError(
            f"{name} takes no cutoffs= for three or more classes: fit.classify() gives the most "
            "probable class. For a cutoff, set one class against the rest in rs.Logistic."
        )


def filter_methods(model: FormulaModel[Any]) -> list[Note]:
    """What a filter's AUC is, where there are several."""
    return [_MEAN_OVER_PAIRS()] if any(isinstance(s, KeepPredictive) for s in model.steps) else []
