"""Which columns ``cols()``, ``radiomics()`` and ``.`` stand for."""

import ast
import re
from collections.abc import Collection
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from radstats import notes
from radstats.data.columns import is_categorical
from radstats.data.feature_names import (
    is_export_metadata,
    is_radiomic_feature,
    unrecognised_features,
)
from radstats.data.formula.expressions import parse_expression
from radstats.errors import FormulaError, did_you_mean, listed
from radstats.notes import Note, Sentence
from radstats.result import SIMULATED_COLUMN

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uid|mrn)\d*|id[\W_].*|unnamed.*|index|accession.*"
    r"|(patient|pat|pt|subject|participant|case|nodule|lesion|record|study|sample|row)"
    r"[\W_]?(id|no|nr|num|number|code|name)?)|.*[a-z](ID|Id|UID)"
)

_LEFT_OUT = Sentence(
    "formula_left_out",
    "The radiomic features did not include {n} numeric {n:column|columns}: {columns}.",
    detail=True,
)


def is_block(text: str) -> bool:
    return text == "." or re.match(r"(cols|radiomics)\(", text) is not None


def block_columns(text: str, data: pd.DataFrame, side: Collection[str]) -> list[str]:
    """The columns that one block expression matches, in the order of the data."""
    names = [name for name in data.columns if isinstance(name, str) and name != SIMULATED_COLUMN]
    if means_everything(text):
        if unnamed := [name for name in data.columns if not isinstance(name, str)]:
            raise FormulaError(
                f"The columns {listed(unnamed)} have names that are not text. "
                "Rename them, as with data.rename(columns=str)."
            )
        return [name for name in names if name not in side and not is_export_metadata(name)]
    if text.startswith("radiomics"):
        if parse_expression(text).arguments:
            raise FormulaError("radiomics() takes no arguments. Pick columns with cols('glob').")
        if features := [name for name in names if is_radiomic_feature(name)]:
            return features
        raise FormulaError(
            "radiomics() found no column named as pyradiomics, LIFEx, CaPTk or MIRP name features, "
            "such as 'original_glcm_Contrast'. Name the features with cols('glob') instead."
        )
    matched: set[str] = set()
    for pattern in _patterns(text):
        found = {name for name in names if name == pattern or fnmatchcase(name, pattern)}
        if not found:
            raise FormulaError(
                f"cols({pattern!r}) matches no column.{did_you_mean(pattern.strip('*'), names)}"
            )
        matched |= found
    return [name for name in names if name in matched]


def left_out_note(data: pd.DataFrame, accounted_for: Collection[str | None]) -> tuple[Note, ...]:
    """Name the numeric columns that ``radiomics()`` left out. Part of an export is refused."""
    left_out = [
        name
        for name, dtype in data.dtypes.items()
        if isinstance(name, str)
        and dtype.kind in "iuf"
        and name not in accounted_for
        and name != SIMULATED_COLUMN
        and not is_export_metadata(name)
    ]
    if features := unrecognised_features(left_out):
        raise FormulaError(
            f"radiomics() would take only some of the features: it does not know the names "
            f"{listed(features)}. Choose the features with cols('glob') or '.' instead. In a "
            "formula you can also add or subtract the others: radiomics() + cols('glob')."
        )
    if not left_out:
        return ()
    return (_LEFT_OUT(n=len(left_out), columns=notes.names(left_out, most=20)),)


def means_everything(text: str) -> bool:
    return text == "." or (text.startswith("cols(") and "*" in _patterns(text))


def refuse_ids(data: pd.DataFrame, names: Collection[str]) -> None:
    """Refuse ids as predictors: they often follow the outcome, and never carry over."""
    if ids := id_columns(data, names):
        removals = " ".join(f"- `{name}`" for name in ids[:5])
        raise FormulaError(
            f"'.' would make a predictor of {listed(ids)}, which looks like an id. Give the "
            f"patient id as cluster=, and remove others: y ~ . {removals}. "
            "To use such a column anyway, name it in the formula."
        )


def _patterns(text: str) -> list[str]:
    arguments = parse_expression(text).arguments
    patterns = [
        node.value
        for node in arguments
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    if not patterns or len(patterns) < len(arguments):
        raise FormulaError(f"{text} needs quoted patterns, as in cols('shape_*', 'glcm_*').")
    return patterns


def id_columns(data: pd.DataFrame, names: Collection[str]) -> list[str]:
    """Those of ``names`` that look like ids."""
    # Fractions in the first rows clear thousands of features at once.
    first_rows = data.head(20).select_dtypes("floating")
    values = first_rows.to_numpy(dtype=float, na_value=np.nan)
    measured = set(first_rows.columns[(values > np.floor(values)).any(axis=0)])
    return [name for name in names if name not in measured and looks_like_id(str(name), data[name])]


def looks_like_id(name: str, values: pd.Series) -> bool:
    # pyradiomics has a texture feature called Id.
    if is_radiomic_feature(name):
        return False
    # Other tools' "glcm_Id" is told from an id by its fractions.
    if values.dtype.kind == "f" and (values.dropna() % 1 != 0).any():
        return False
    if _ID_NAME.fullmatch(name):
        return True
    present = values.dropna()
    if len(present) < 20:
        return False
    if is_categorical(values):
        return present.nunique() > len(present) / 2
    if values.dtype.kind not in "iuf" or not present.is_unique:
        return False
    ordered = present.is_monotonic_increasing or present.is_monotonic_decreasing
    return bool(ordered or np.ptp(present.to_numpy(float)) < 1.25 * len(present))
