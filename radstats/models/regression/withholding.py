"""When a regression's intervals and p-values do not hold, and what is said in their place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from radstats.models.regression.missing_information import POOLED_COLUMNS
from radstats.notes import Note, Sentence
from radstats.result import FIELDS

_AFTER_SELECTION = Sentence(
    "coefficients_after_selection", "selection or shrinkage on the same outcome"
)
_CHOSEN = Sentence("coefficients_chosen", "the features were chosen on these outcomes")
_AFTER_IMPUTATION = Sentence("coefficients_after_imputation", "single imputation")
_FILLED = Sentence("coefficients_filled", "missing predictors were filled in")
_AFTER = Sentence("coefficients_after", "{flaws:*, or after }")
_NAIVE = Sentence(
    "coefficients_naive",
    "Naive intervals and {p}-values: they ignore that {ignored:* and that }, and overstate the "
    "evidence.",
)
_WITHHELD = Sentence(
    "coefficients_withheld",
    "No intervals or {p}-values are given, because ordinary ones do not hold after {flaws}.",
)
TEST_THE_SIGNATURE = Sentence(
    "coefficients_test_the_signature",
    "rs.added_value tests what the features add, and rs.evaluate tests each term in new patients.",
)
_SEE_INFER = Sentence("coefficients_see_infer", "See rs.infer.")
_INFER_ON_COMPLETE = Sentence(
    "coefficients_infer_on_complete",
    "To test terms, use rs.infer on the complete rows, or with Impute(method='multiple') if only "
    "named terms have gaps.",
)
_FIT_COMPLETE = Sentence(
    "coefficients_fit_complete",
    "To test terms, use Impute(method='multiple'), or fit the complete rows.",
)
_KEEP_NAMES = Sentence(
    "coefficients_keep_names",
    "Features that a step made of incomplete ones cannot be imputed again. To test terms, leave "
    "out that step, or fit the complete rows.",
)


class Flaw(NamedTuple):
    """Why ordinary inference fails: what it comes after, and what it ignores."""

    after: str
    ignored: str


_SELECTION = Flaw(_AFTER_SELECTION(), _CHOSEN())
_IMPUTATION = Flaw(_AFTER_IMPUTATION(), _FILLED())


def flaws_of(*, selected: bool, filled: bool, pooled: bool) -> list[Flaw]:
    """Of a fit whose features were ``selected`` on its outcomes, or its gaps ``filled`` once."""
    # Multiple imputation fills a signature's features once, which adds no second reason.
    flaws = {_SELECTION: selected, _IMPUTATION: filled and not (selected and pooled)}
    return [flaw for flaw, holds in flaws.items() if holds]


def after(flaws: Sequence[Flaw]) -> Note:
    return _AFTER(flaws=[flaw.after for flaw in flaws])


def caveat(flaws: Sequence[Flaw], *, naive: bool) -> list[str]:
    """Why inference is withheld, or is naive; nothing where it holds."""
    if not flaws:
        return []
    if naive:
        return [_NAIVE(ignored=[flaw.ignored for flaw in flaws])]
    return [_WITHHELD(flaws=after(flaws))]


def remedy(*, selected: bool, filled: bool, pooled: bool) -> Note:
    """How to get tests that hold."""
    if not filled:
        return _SEE_INFER()
    if pooled:
        return _KEEP_NAMES()
    return _INFER_ON_COMPLETE() if selected else _FIT_COMPLETE()


def inference_columns(rows: pd.DataFrame) -> list[str]:
    return [name for name in (*FIELDS[1:], *POOLED_COLUMNS) if name in rows]


def without_inference(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.drop(columns=list(POOLED_COLUMNS), errors="ignore")
    return rows.assign(**dict.fromkeys(inference_columns(rows), np.nan))
