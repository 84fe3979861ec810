"""Fit, or test, each imputed data set and pool the results. Complete rows are fitted once."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

import numpy as np

from radstats.data.outcome import Survival
from radstats.data.sample import Sample
from radstats.errors import FitError
from radstats.models.chain import FinalFit
from radstats.models.completions import completions
from radstats.notes import Sentence
from radstats.stats.regression.coefficients import Regression
from radstats.stats.regression.rubin import PooledRegression

Learnt = TypeVar("Learnt")

_UNLIKE = Sentence(
    "pooled_unlike",
    "The imputed data sets gave models of different forms, which cannot be pooled. Use fewer "
    "terms, or leave out the emptiest.",
)


def pooled_fit(
    learn: Callable[[Sample], Learnt],
    sample: Sample,
    features: Collection[str] | None = None,
    scores: np.ndarray | None = None,
) -> Learnt:
    """The mean of what ``learn`` makes of the ``completions``. Its numbers must be linear ones."""
    return _mean([learn(each) for each in completions(sample, features, scores)])


def pooled_final(
    learn_final: Callable[..., FinalFit], sample: Sample, *, seed: int, n_jobs: int | None
) -> FinalFit:
    return pooled_fit(lambda rows: learn_final(rows, seed=seed, n_jobs=n_jobs), sample)


def pooled_regression(
    final: FinalFit,
    sample: Sample,
    clusters: np.ndarray | None,
    recoded: Callable[[Sample], Sample] = lambda rows: rows,
) -> Regression:
    """``final.regress``, by Rubin's rules if it must be. The outcome is ``recoded`` last."""
    completed = [recoded(each) for each in completions(sample)]
    fits = tuple(final.regress(each, clusters) for each in completed)
    if len(fits) == 1:
        return fits[0]
    outcome, terms = completed[0].outcome, fits[0].terms
    informative = sample.clusters
    if isinstance(outcome, Survival):
        informative = informative[outcome.events == 1]
    df = max(len(np.unique(informative)) - len(terms), 1)
    return PooledRegression(terms, fits[0].clusters, fits, df)


def _mean(parts: Sequence[Any]) -> Any:
    """Coefficients and log hazards are averaged. What happened to one fit happened to the pool."""
    first = parts[0]
    if all(part is first for part in parts):
        return first
    if is_dataclass(first) and not isinstance(first, type):
        names = [each.name for each in fields(first) if each.init]
        return replace(first, **{n: _mean([getattr(p, n) for p in parts]) for n in names})
    if isinstance(first, bool | np.bool_):
        return any(parts)
    if isinstance(first, float | np.ndarray):
        if len({np.shape(part) for part in parts}) > 1:
            raise FitError(_UNLIKE())
        if all(np.array_equal(part, first) for part in parts):
            return first
        mean = np.mean(parts, axis=0)
        return float(mean) if isinstance(first, float) else mean
    if isinstance(first, tuple):
        if all(isinstance(item, str) for part in parts for item in part):
            # A column that some imputation could estimate is not left out.
            return tuple(name for name in first if all(name in part for part in parts))
        if len(set(map(len, parts))) > 1:
            raise FitError(_UNLIKE())
        return tuple(_mean(each) for each in zip(*parts, strict=True))
    return first
