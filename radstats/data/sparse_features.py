"""Leave out the candidate features whose gaps would cost many patients."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from radstats.data.arrays import GAPS_IN_COLUMN, missing_counts
from radstats.data.formula.parse import ResolvedFormula
from radstats.errors import DataError
from radstats.notes import Note, Sentence, first_of

# The shares of the rows that one feature may cost, and that all may cost together.
_MOST_FOR_ONE = 0.1
_MOST_FOR_ALL = 1 / 3
_ALWAYS_AFFORDABLE = 2
# A row that lacks this share of the candidates was not measured, so it is the row that goes.
_UNMEASURED = 0.9
_MOST_NAMED = 20

SPARSE_LEFT_OUT = Sentence(
    "missing_features_left_out",
    "Left out, to keep the {#rows} in which they are missing: {n} candidate {n:feature|features} "
    "({where}).",
)


def without_sparse_features(
    formula: ResolvedFormula, data: pd.DataFrame, essential: Iterable[str]
) -> tuple[ResolvedFormula, tuple[Note, ...]]:
    """The formula with fewer candidates, and a note that names the others.

    Only gaps are read, never values. Rows that lack an ``essential`` column go anyway.
    """
    candidates = [*formula.block, *formula.categories]
    gaps = data[candidates].isna()
    if not gaps.to_numpy(dtype=bool).any():
        return formula, ()
    optional = set(candidates)
    required = [name for name in essential if name not in optional]
    usable = data[required].notna().all(axis=1).to_numpy()
    gaps = gaps[usable & (gaps.mean(axis=1) < _UNMEASURED).to_numpy()]
    counts = gaps.sum()
    limit = max(_MOST_FOR_ONE * len(gaps), _ALWAYS_AFFORDABLE)
    budget = max(_MOST_FOR_ALL * len(gaps), _ALWAYS_AFFORDABLE)
    while gaps.loc[:, counts <= limit].any(axis=1).sum() > budget:
        limit = counts[counts <= limit].max() - 1
    sparse = counts[counts > limit]
    if sparse.empty:
        return formula, ()
    where = missing_counts(sparse.to_dict())
    if len(sparse) == len(candidates) or len(sparse) > max(len(candidates) / 2, 2):
        raise DataError(
            f"Gaps would cost {np.sum(gaps.any(axis=1)):,} of {len(gaps):,} rows, or else "
            f"{len(sparse):,} of {len(candidates):,} candidate features ({where}). Give the model "
            "an rs.Impute() step, or leave out those rows or those features yourself."
        )
    terms = formula.terms
    for name in set(formula.categories) & set(sparse.index):
        levels = {other: own for other, own in terms.levels.items() if other != name}
        terms = replace(terms.without(name), levels=levels)

    def kept(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name not in sparse.index)

    narrowed = replace(
        formula,
        terms=terms,
        block=kept(formula.block),
        categories=kept(formula.categories),
        variables=kept(formula.variables),
    )
    if len(sparse) <= _MOST_NAMED:
        each = [GAPS_IN_COLUMN(column=name, n=count) for name, count in sparse.items()]
        where = first_of(each, most=_MOST_NAMED)
    return narrowed, (SPARSE_LEFT_OUT(n=len(sparse), where=where),)
