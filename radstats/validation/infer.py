"""P-values and intervals that stay valid after selection, by repeated sample splitting."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from radstats.errors import FitError, OptionError, check_count, check_fraction
from radstats.models.linear import RegressionModel
from radstats.models.model import Model
from radstats.numerics.parallel import run
from radstats.numerics.resampling import DEFAULT_SEED
from radstats.result import Source, tidy_frame
from radstats.validation.assessor import TidyRow
from radstats.validation.inference import Inference
from radstats.validation.split_tests import SplitTests, Splitting, select_and_test

# The least share of splits on which a finding may rest, and the price of not fixing that share.
_LEAST_SHARE = 0.05
_PRICE = 1 - math.log(_LEAST_SHARE)


def infer(
    model: Model,
    data: pd.DataFrame,
    *,
    n_resamples: int = 50,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
) -> Inference:
    """Test the terms of a model that selects features (Meinshausen et al. 2009).

    Each split runs every step on half of the patients, then fits the named terms and the selected
    features, unpenalised, to the other half. The p-values control the family-wise error over all
    terms and candidate features, provided that selection keeps those that truly matter. The
    intervals are the values that the same test does not reject (Dezeure et al. 2015).

    Parameters
    ----------
    model
        An unfitted ``Logistic`` or ``Cox`` with a selecting step or a penalty.
    n_resamples
        The number of splits.

    Examples
    --------
    >>> import radstats as rs
    >>> steps = [rs.KeepPredictive(top=1)]
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=steps, cluster="patient")
    >>> len(infer(model, rs.datasets.lidc()).significant) > 0
    True
    """
    check_count("n_resamples", n_resamples, least=20)
    check_count("seed", seed, least=0)
    check_fraction("level", level)
    model = _checked(model)
    chain = model.resolve(data)
    prepared = chain.layout.prepare(data)
    sample = prepared.sample
    chain.require_both_outcomes(sample)
    splitting = Splitting(chain, sample, seed)
    splits = run(
        select_and_test, splitting, range(n_resamples), n_jobs=n_jobs, progress="Splitting"
    )
    failures = Counter(split.failure for split in splits if split.tests is None)
    if failures.total() > n_resamples / 2:
        raise FitError(
            f"{failures.total()} of {n_resamples} splits could not be tested. "
            f"{failures.most_common(1)[0][0]} Keep fewer features, or use more patients."
        )
    tested = dict.fromkeys(term for split in splits for term in split.tests or {})
    named = [term for term in tested if term not in sample.names]
    shares = Counter(name for split in splits for name in split.selected)
    ratio = "hazard_ratio" if model.takes_survival else "odds_ratio"
    rows = []
    for term in (*named, *sample.names):
        row = {"statistic": "coefficient", "term": term} | _aggregated(term, splits, level)
        with np.errstate(over="ignore"):
            ends = {end: np.exp(row[end]) for end in ("estimate", "lower", "upper")}
        rows += [row, row | ends | {"statistic": ratio}]
        if term not in named:
            share = shares[term] / n_resamples
            rows.append({"statistic": "selection_frequency", "term": term, "estimate": share})
    failed = [
        f"{n} of {n_resamples} splits could not be tested, and count as p = 1: {why}"
        for why, n in failures.items()
    ]
    return Inference(
        estimates=tidy_frame(rows),
        notes=(chain.layout.counted(sample).sentence(), *prepared.notes, *chain.notes, *failed),
        source=Source.of(data),
        model=model,
        ratio=ratio,
        n_resamples=n_resamples,
        level=level,
        seed=seed,
        rows_used=pd.Series(prepared.used, index=data.index),
    )


def aggregate_p_values(p_values: Sequence[float]) -> float:
    """One p-value from those of all splits, each already adjusted for its number of terms."""
    ranks = _ranks(len(p_values))
    quantiles = np.sort(p_values)[ranks - 1] * len(p_values) / ranks
    return min(1.0, _PRICE * float(quantiles.min()))


def _ranks(n_splits: int) -> np.ndarray:
    return np.arange(math.ceil(_LEAST_SHARE * n_splits - 1e-9), n_splits + 1)


def _aggregated(term: str, splits: Sequence[SplitTests], level: float) -> TidyRow:
    found = [(s.tests[term], len(s.tests), s.df) for s in splits if s.tests and term in s.tests]
    p_values = [test.p_value * n_terms for test, n_terms, _ in found]
    p_value = aggregate_p_values([*p_values, *[1.0] * (len(splits) - len(found))])
    row = {"estimate": np.nan, "lower": np.nan, "upper": np.nan, "p_value": p_value}
    usable = [(t.estimate, t.se, n_terms, df) for t, n_terms, df in found if np.isfinite(t.se)]
    if not usable:
        return row
    estimates, errors, n_terms, df = np.array(usable).T
    # A value is rejected if, for some k, it lies beyond k of the intervals at the k-th level.
    lower, upper = -np.inf, np.inf
    for k in _ranks(len(splits))[_ranks(len(splits)) <= len(usable)]:
        alpha = (1 - level) * k / len(splits) / _PRICE / n_terms
        reach = stats.t.isf(alpha / 2, df) * errors
        lower = max(lower, np.sort(estimates - reach)[-k])
        upper = min(upper, np.sort(estimates + reach)[k - 1])
    row["estimate"] = np.median(estimates)
    # Limits cross if the coefficient depends on which other features were selected.
    return row | {"lower": lower, "upper": upper} if lower <= upper else row


def _checked(model: Model) -> RegressionModel:
    if not isinstance(model, RegressionModel):
        raise OptionError(
            "infer takes an unfitted rs.Logistic or rs.Cox first, then the data: it repeats the "
            "selection, and tests regression coefficients."
        )
    if not (model.penalty or any(step.uses_outcome for step in model.steps)):
        raise OptionError(
            "This model selects nothing by the outcome, so the p-values of model.fit(data) are "
            "valid, and more powerful than those of infer."
        )
    return replace(model, cutoffs=None)
