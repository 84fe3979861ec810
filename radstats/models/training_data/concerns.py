"""What a reviewer will ask of the sample behind a fit."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from radstats.notes import Note, Sentence, ask, names

_EVENTS_PER_COLUMN = 10
_INFLATED_VARIANCE = 10
# Makes an exact dependence inflate the variance hugely, where it has no inverse.
_RIDGE = 1e-8

_FEW_EVENTS = Sentence(
    "sample_few_events",
    "The model {model} has {size} for {rarer} {#rows} of the rarer outcome, under {least} each.",
)
_LARGE_ENOUGH = Sentence("sample_large_enough", "Is the sample large enough?")
_COLLINEAR = Sentence(
    "sample_collinear", "Some terms are collinear (variance inflation above {limit}: {terms})."
)
_TOLD_APART = Sentence("sample_told_apart", "Can their effects be told apart?")


def few_events_concerns(model: str, size: Note, count: int, rarer: int) -> list[Note]:
    """``size`` words the ``count`` of predictors or coefficients."""
    if rarer >= _EVENTS_PER_COLUMN * count:
        return []
    finding = _FEW_EVENTS(model=model, size=size, rarer=rarer, least=_EVENTS_PER_COLUMN)
    return [ask(finding, _LARGE_ENOUGH())]


def collinearity_concerns(collinear: Sequence[str]) -> list[Note]:
    if not collinear:
        return []
    finding = _COLLINEAR(limit=_INFLATED_VARIANCE, terms=names(collinear, most=3))
    return [ask(finding, _TOLD_APART())]


def collinear_predictors(data: pd.DataFrame, columns: Sequence[str]) -> list[str]:
    """The numeric columns whose variance the others inflate more than tenfold."""
    values = data[[name for name in columns if name in data]].select_dtypes("number").dropna()
    values = values.loc[:, values.max() > values.min()].astype(float)
    # With few rows for each column, even independent ones predict each other.
    if not 1 < values.shape[1] <= len(values) / 3:
        return []
    correlation = np.corrcoef(values.to_numpy().T) + _RIDGE * np.eye(values.shape[1])
    return values.columns[np.diag(np.linalg.inv(correlation)) > _INFLATED_VARIANCE].tolist()
