"""The named terms of a formula, and their model matrix."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

import numpy as np

from radstats.data.formula.expressions import Expression, State, parse_expression
from radstats.errors import DataError, count_of, listed
from radstats.stats.round_off import merge_round_off

# The levels of each categorical column, in order.
Levels = Mapping[str, tuple[Any, ...]]


def level_codes(levels: tuple[Any, ...]) -> np.ndarray:
    """The floats that stand for these levels in a sample: numbers as they are, text by position."""
    if any(isinstance(level, str) for level in levels):
        return np.arange(len(levels), dtype=float)
    return np.asarray(levels, dtype=float)


@dataclass(frozen=True)
class Terms:
    """Terms as written, each a product of factors. ``strata`` are the columns in ``strata()``."""

    products: tuple[tuple[str, ...], ...] = ()
    levels: Levels = field(default_factory=dict)
    strata: tuple[str, ...] = ()

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The columns that the terms read."""
        return tuple(dict.fromkeys(name for term in self.products for name in variables_of(term)))

    def without(self, variable: str) -> "Terms":
        """Drop every term that reads ``variable``."""
        kept = tuple(term for term in self.products if variable not in variables_of(term))
        return replace(self, products=kept)

    def only_strata(self) -> "Terms":
        return Terms((), {n: v for n, v in self.levels.items() if n in self.strata}, self.strata)

    def learn(
        self, named: Mapping[str, np.ndarray], n_rows: int, known: State | None = None
    ) -> tuple["Design", np.ndarray]:
        """Learn the knots and centring that are not ``known``; also return the model matrix."""
        state: State = dict(known or {})
        matrix, columns, owners = _expand(self, named, n_rows, state)
        # Arithmetic brings round-off of its own: I(a / b) may be constant but for its last bit.
        if computed := [j for j, column in enumerate(columns) if "(" in column or ":" in column]:
            matrix[:, computed] = merge_round_off(matrix[:, computed])
        return Design(self, state, columns, owners), matrix


@dataclass(frozen=True)
class Design:
    """Terms with their knots and centring frozen. ``owners`` is each column's term."""

    terms: Terms
    state: State
    columns: tuple[str, ...]
    owners: tuple[str, ...]

    def matrix(self, named: Mapping[str, np.ndarray], n_rows: int) -> np.ndarray:
        """The model matrix of any rows, without an intercept."""
        return _expand(self.terms, named, n_rows, self.state)[0]


def variables_of(term: tuple[str, ...]) -> list[str]:
    return [name for factor in term for name in parse_expression(factor).variables()]


def term_label(term: tuple[str, ...]) -> str:
    return ":".join(parse_expression(factor).label for factor in term)


def _expand(
    terms: Terms, named: Mapping[str, np.ndarray], n_rows: int, state: State
) -> tuple[np.ndarray, tuple[str, ...], tuple[str, ...]]:
    values: list[Any] = []
    columns, owners = [], []
    present = {frozenset(term) for term in (*terms.products, ())}
    for term in terms.products:
        plain = parse_expression(term[0]).column
        if len(term) == 1 and plain is not None and plain not in terms.levels:
            values.append(named[plain])
            columns.append(plain)
            owners.append(plain)
            continue
        # As in R, a category drops its reference level only if the term without it is there.
        factors = [
            _factor_columns(
                parse_expression(factor),
                terms.levels,
                named,
                state,
                drop_reference=frozenset(term) - {factor} in present,
            )
            for factor in term
        ]
        for combination in product(*(factor.items() for factor in factors)):
            columns.append(":".join(name for name, _ in combination))
            values.append(prod(column for _, column in combination))
            owners.append(term_label(term))
    matrix = np.column_stack(values) if values else np.empty((n_rows, 0))
    return matrix, tuple(columns), tuple(owners)


def _factor_columns(
    factor: Expression,
    levels: Levels,
    named: Mapping[str, np.ndarray],
    state: State,
    *,
    drop_reference: bool,
) -> dict[str, np.ndarray]:
    column = factor.column
    if column is not None and column not in levels:
        return {column: named[column]}
    if column is not None:
        reference = levels[column][0] if factor.reference() is None else factor.reference()
        return {
            f"{column}[{level}]": (named[column] == code).astype(float)
            for level, code in zip(levels[column], level_codes(levels[column]), strict=True)
            if not (drop_reference and level == reference)
        }
    inputs = {name: _decoded(named[name], levels.get(name)) for name in factor.variables()}
    values = factor.evaluate(inputs, state)
    undefined = ~np.isfinite(values).all(axis=1)
    if undefined.any():
        where = " and ".join(
            f"{name} is {listed(dict.fromkeys(x[undefined].tolist()))}"
            for name, x in inputs.items()
        )
        raise DataError(
            f"The term {factor.text} is infinite or undefined in "
            f"{count_of(undefined.sum(), 'row')}, where {where}. "
            "Correct those values or change the term."
        )
    if factor.is_condition and not drop_reference:
        return {f"{factor.label}[False]": 1 - values[:, 0], f"{factor.label}[True]": values[:, 0]}
    return {factor.label + "'" * k: values[:, k] for k in range(values.shape[1])}


def _decoded(values: np.ndarray, levels: tuple[Any, ...] | None) -> np.ndarray:
    if levels is None or not any(isinstance(level, str) for level in levels):
        return values
    return np.asarray(levels, dtype=object)[values.astype(int)]
