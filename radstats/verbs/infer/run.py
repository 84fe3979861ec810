"""P-values that stay valid after selection: of clusters, and of terms by sample splitting."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from radstats.data.columns import as_frame
from radstats.errors import FitError, OptionError, check_count, check_fraction, listed
from radstats.models.display.units import Per
from radstats.models.model import Model
from radstats.models.regression.model import RegressionModel
from radstats.models.training_data.leak import refuse_leaks
from radstats.notes import Sentence
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.kinds import kind_of
from radstats.result import Source, tidy_frame
from radstats.runner.checkpoint import Checkpoint, Folder
from radstats.runner.parallel import run
from radstats.runner.progress import working
from radstats.stats.splits import DEFAULT_SEED, child_seed
from radstats.verbs.infer.clusters import FeatureClusters
from radstats.verbs.infer.result import Inference
from radstats.verbs.infer.split_tests import SplitTests, Splitting, TermTest, select_and_test
from radstats.verbs.infer.units import candidate_units

# The least share of splits on which a finding may rest, and the price of not fixing that share.
_LEAST_SHARE = 0.05
_PRICE = 1 - math.log(_LEAST_SHARE)
_REDRAWS = 200

_UNTESTED = Sentence(
    "infer_untested", "{n} of {total} splits could not be tested, and count as p = 1: {reason}"
)


@working("Testing terms")
def infer(
    model: Model,
    data: pd.DataFrame,
    *,
    per: Per = None,
    n_resamples: int = 50,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> Inference:
    """Test which features matter to a model that selects them, as two families of hypotheses.

    Clusters of correlated features are tested on all the patients, from the whole block down
    (Meinshausen 2008). Their null hypothesis is marginal: no feature of the cluster is related to
    the outcome, given the named terms but not the other features.

    Terms are tested given the other selected features (Meinshausen et al. 2009). Each split runs
    every step on half of the patients, then fits the named terms and the selected features,
    unpenalised, to the other half. That assumes that selection keeps the features that truly
    matter. The intervals are the values that this test does not reject (Dezeure et al. 2015).

    The p-values of each family control its family-wise error.

    Parameters
    ----------
    model
        An unfitted ``Logistic``, ``Cox`` or ``FineGray`` with a selecting step or a penalty.
    per
        What the table's ratios are per, as in ``fit.table``. ``tidy()`` is per unit.
    n_resamples
        The number of splits. In ``tidy()``, ``mc_error`` and ``p_mc_error`` are the Monte Carlo
        errors that it leaves in each estimate and p-value.
    checkpoint
        As in ``validate``.

    Returns
    -------
    Inference
        ``clusters`` and the rows of ``"marginal_association"``; then ``significant``, each term's
        coefficient, ratio and p-value, and how often each feature was selected.

    See Also
    --------
    validate : How well the model predicts.
    added_value : How much the whole block adds.
    screen : One feature at a time.

    References
    ----------
    Meinshausen N. Hierarchical testing of variable importance. Biometrika 2008;95:265–278.

    Meinshausen et al. (2009); Dezeure et al. (2015); Hemerik et al. (2020); Westfall and Young
    (1993).

    Examples
    --------
    >>> import radstats as rs
    >>> steps = [rs.KeepPredictive(top=1)]
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=steps, cluster="patient")
    >>> len(infer(model, rs.datasets.lidc()).significant) > 0
    True
    """
    data = as_frame(data)
    check_count("n_resamples", n_resamples, least=20)
    check_count("seed", seed, least=0)
    check_fraction("level", level)
    if isinstance(model, Model):
        refuse_leaks(model.resolve(data).layout.predictors, data)
    model = _checked(model)
    chain = model.resolve(data)
    if not (kind := kind_of(chain.layout.response)).is_ranked:
        raise OptionError(
            f"infer cannot test single features for {kind.described}. Use rs.screen for each "
            "feature alone, or rs.added_value for all together."
        )
    prepared = chain.layout.prepare(data)
    sample = prepared.sample
    # Multiple imputation serves the named terms, which no selection can lose.
    undrawn = () if model.is_pooled else chain.layout.named
    _refuse_fills(data.loc[prepared.used, [*undrawn, *chain.layout.block]])
    chain.require_both_outcomes(sample)
    units = candidate_units(chain, sample, per, seed)
    splitting = Splitting(chain, sample, seed)
    splits = run(
        select_and_test,
        splitting,
        range(n_resamples),
        n_jobs=n_jobs,
        progress="Splitting",
        checkpoint=Checkpoint.at(checkpoint, SplitTests, TermTest),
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
    ratio = model.ratio
    rows = []
    for term in (*named, *sample.names):
        row = {"statistic": "coefficient", "term": term} | _aggregated(term, splits, level)
        row |= monte_carlo_errors(term, splits, seed)
        with np.errstate(over="ignore", invalid="ignore"):
            ends = {end: np.exp(row[end]) for end in ("estimate", "lower", "upper")}
            ends["mc_error"] = ends["estimate"] * row["mc_error"]
        rows += [row, row | ends | {"statistic": ratio}]
        if term not in named:
            share = shares[term] / n_resamples
            frequency = {
                "estimate": share,
                "mc_error": math.sqrt(share * (1 - share) / n_resamples),
            }
            rows.append({"statistic": "selection_frequency", "term": term} | frequency)
    failed = [_UNTESTED(n=n, total=n_resamples, reason=why) for why, n in failures.items()]
    by_cluster = FeatureClusters.of(chain, sample, level, seed)
    return Inference(
        estimates=tidy_frame([*rows, *by_cluster.rows]),
        by_cluster=by_cluster,
        notes=(chain.layout.counted(sample).sentence(), *prepared.notes, *chain.notes, *failed),
        source=Source.of(data),
        model=model,
        ratio=ratio,
        clustered=splitting.clustered,
        units=units,
        n_resamples=n_resamples,
        level=level,
        seed=seed,
        rows_used=pd.Series(prepared.used, index=data.index),
    )


def aggregate_p_values(p_values: Sequence[float] | np.ndarray) -> float:
    """One p-value from those of all splits, each already adjusted for its number of terms."""
    ranks = _ranks(len(p_values))
    quantiles = np.sort(p_values)[ranks - 1] * len(p_values) / ranks
    return min(1.0, _PRICE * float(quantiles.min()))


def monte_carlo_errors(term: str, splits: Sequence[SplitTests], seed: int) -> TidyRow:
    """How much a term's estimate and p-value vary when the splits themselves are redrawn."""
    p_values, estimates = np.ones(len(splits)), []
    for position, split in enumerate(splits):
        if split.tests and (test := split.tests.get(term)):
            p_values[position] = test.p_value * len(split.tests)
            if np.isfinite(test.se):
                estimates.append(test.estimate)
    errors = {"mc_error": np.nan, "p_mc_error": 0.0}
    rng = np.random.default_rng(child_seed(seed, "monte carlo"))
    if p_values.min() < 1:
        redrawn = rng.choice(p_values, (_REDRAWS, len(splits)))
        errors["p_mc_error"] = float(np.std([aggregate_p_values(p) for p in redrawn], ddof=1))
    if len(estimates) > 1:
        medians = np.median(rng.choice(estimates, (_REDRAWS, len(estimates))), axis=1)
        errors["mc_error"] = float(medians.std(ddof=1))
    return errors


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


def _refuse_fills(predictors: pd.DataFrame) -> None:
    # Testing on complete rows would not do: fills also weaken a feature in the selecting half,
    # where a correlated one then replaces it.
    if incomplete := predictors.columns[predictors.isna().any()].tolist():
        raise OptionError(
            f"infer does not hold once missing values of {listed(incomplete)} are filled in: a "
            "correlated term takes the credit. Make those columns named terms, under "
            "Impute(method='multiple'); or leave out the imputing step to use the complete rows."
        )


def _checked(model: Model) -> RegressionModel:
    if not isinstance(model, RegressionModel):
        raise OptionError(
            "infer takes an unfitted rs.Logistic or rs.Cox first, then the data: it repeats the "
            "selection, and tests regression coefficients."
        )
    if model.signatures:
        raise OptionError(
            "A Signature is another score in every split, so infer has no one coefficient to test. "
            "rs.added_value tests what its features add, and rs.evaluate tests it in new patients."
        )
    if not (model.penalty or any(step.uses_outcome for step in model.steps)):
        raise OptionError(
            "This model selects nothing by the outcome, so the p-values of model.fit(data) are "
            "valid, and more powerful than those of infer."
            + (
                " With gaps, that needs Impute(method='multiple')."
                if any(step.imputes for step in model.steps) and not model.is_pooled
                else ""
            )
        )
    return replace(model, cutoffs=None)
