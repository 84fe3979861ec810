"""Shapley values of a regression's linear predictor, which need no sampling."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from math import comb

import numpy as np

from radstats.data.formula.terms import term_label, variables_of
from radstats.data.sample import Sample
from radstats.models.regression.linear import LinearFit
from radstats.models.signature.learnt import Score, ScoredChain
from radstats.verbs.explain.inputs import Inputs, as_measured

# The work doubles with each variable of a term.
_MOST_IN_A_TERM = 4


def is_exact(inputs: Inputs) -> bool:
    final = inputs.predictor
    return isinstance(final, LinearFit) and all(
        len({*variables_of(term)}) <= _MOST_IN_A_TERM for term in final.design.terms.products
    )


def linear_contributions(inputs: Inputs, x: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Each term less its mean in the ``background``, shared among the variables that it reads."""
    final = inputs.predictor
    assert isinstance(final, LinearFit)
    design, found = final.design, np.zeros(x.shape)
    n_named = len(design.terms.variables)
    # Proportional odds hold their coefficients as one column.
    slopes = final.coefficients.ravel()[len(design.columns) :]
    found[:, n_named:] = (x - background.mean(axis=0))[:, n_named:] * slopes
    for term in design.terms.products:
        read = list(dict.fromkeys(variables_of(term)))
        at = [inputs.names.index(name) for name in read]
        value = partial(_term_value, final, term, read)
        found[:, at] += _shapley(value, x[:, at], background[:, at])
    return found


def score_contributions(
    chain: ScoredChain, score: Score, raw: Sample, is_background: np.ndarray
) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """A linear signature's features, their shares of its term, and their values to show."""
    formula, final = score.formula, chain.final
    assert formula is not None
    assert isinstance(final, LinearFit)
    before = replace(chain, stages=(*chain.stages[:-1], *score.chain.stages), final=formula)
    left = raw.view(raw.names, final.design.terms)
    for stage in chain.stages[:-1]:
        left = stage.learnt.apply(left)
    x = formula.matrix(score.chain.transformed(left))
    clipped = np.clip(x, formula.lower, formula.upper)
    weight = final.coefficients[final.columns.index(score.name)]
    slopes = weight * formula.coefficients / formula.scales / score.scale
    shares = (clipped - clipped[is_background].mean(axis=0)) * slopes
    return formula.features, shares, as_measured(before, formula.features, x, raw)


def _term_value(
    final: LinearFit, term: tuple[str, ...], read: list[str], x: np.ndarray
) -> np.ndarray:
    design = final.design
    # How a category is coded depends on the terms below this one, so those are expanded too.
    below = tuple(other for other in design.terms.products if {*other} <= {*term})
    owners = np.array(design.owners)
    kept = np.isin(owners, list(map(term_label, below)))
    weights = np.where(owners == term_label(term), final.coefficients.ravel()[: len(owners)], 0)[
        kept
    ]
    part = replace(design, terms=replace(design.terms, products=below))
    return part.matrix(dict(zip(read, x.T, strict=True)), len(x)) @ weights


def _shapley(
    value: Callable[[np.ndarray], np.ndarray], x: np.ndarray, background: np.ndarray
) -> np.ndarray:
    """By the definition: over every set of columns that keeps the row's own values."""
    count = x.shape[1]
    worth = {
        own: _mean_given(value, x, background, list(own))
        for size in range(count + 1)
        for own in combinations(range(count), size)
    }
    found = np.zeros(x.shape)
    for own, with_it in worth.items():
        for j in own:
            without = worth[tuple(k for k in own if k != j)]
            found[:, j] += (with_it - without) / (count * comb(count - 1, len(own) - 1))
    return found


def _mean_given(
    value: Callable[[np.ndarray], np.ndarray], x: np.ndarray, background: np.ndarray, own: list[int]
) -> np.ndarray:
    if len(own) == x.shape[1]:
        return value(x)
    if not own:
        return np.full(len(x), value(background).mean())
    distinct, back = np.unique(x[:, own], axis=0, return_inverse=True)
    mixed, means = background.copy(), []
    for values in distinct:
        mixed[:, own] = values
        means.append(value(mixed).mean())
    return np.array(means)[back.ravel()]
