"""Do the features add to the named terms: a test, and the size of the gain."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from radstats.data.columns import as_frame
from radstats.errors import OptionError, check_fraction
from radstats.models.chain import Chain
from radstats.models.model import Model
from radstats.models.training_data.leak import given_methods, refuse_leaks
from radstats.notes import ModelMethods, Sentence
from radstats.outcomes.findings import Findings
from radstats.outcomes.metric_set import DEFAULT_THRESHOLDS, MetricSet
from radstats.resampling.methods import cross_validation_methods
from radstats.resampling.plans import DEFAULT_FOLDS
from radstats.result import Source, tidy_frame
from radstats.runner.checkpoint import Folder
from radstats.runner.progress import working
from radstats.stats.splits import DEFAULT_SEED
from radstats.verbs.added_value.block_test import block_test, named_terms, without_block
from radstats.verbs.added_value.result import WITH, WITHOUT, AddedValue
from radstats.verbs.performance.rows import without_empty_columns
from radstats.verbs.performance.shared_folds import Folding, SharedFolds
from radstats.verbs.validate.run import check_unfitted

_MODEL = Sentence("added_value_model", "The model was {model}.")
_GAINS = Sentence(
    "added_value_gains",
    "The gain was estimated against the same model without the features, on the same folds of "
    "{plan}, grouped by patient and with every step repeated in each (seed {seed:d}).",
)


@working("Testing the added value")
def added_value(
    model: Model,
    data: pd.DataFrame,
    *,
    times: float | Sequence[float] | None = None,
    thresholds: float | Sequence[float] = DEFAULT_THRESHOLDS,
    n_resamples: int | None = None,
    n_folds: int = DEFAULT_FOLDS,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> AddedValue:
    """Test whether a model's feature block adds to its named terms, and estimate by how much.

    The test flips the signs of patients' score contributions (Hemerik et al. 2020), so it holds
    with more features than patients, several lesions a patient, and censoring. With no named terms
    it tests for any signal. It reads the block after the steps that do not use the outcome, in
    the rows whose named terms are observed. The gain is that of the whole model, cross-validated.

    Parameters
    ----------
    model
        Unfitted, with a feature block such as ``radiomics()``.
    times
        Horizons, which a ``Surv()`` outcome needs for AUC(t), the Brier score and net benefit.
    thresholds, n_resamples, n_folds, checkpoint
        As in ``validate``. They bear on the gain, and not on the test.

    Returns
    -------
    AddedValue
        ``["added_value"].p_value``; and gains such as ``["auc_difference"]``, with intervals.

    See Also
    --------
    study : The same test within a whole study.
    infer : Which clusters and single features matter.

    References
    ----------
    Hemerik J, Goeman JJ, Finos L. Robust testing in generalized linear models by sign flipping
    score contributions. J R Stat Soc B 2020;82:841–864.

    Nadeau C, Bengio Y. Inference for the generalization error. Mach Learn 2003;52:239–281.

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ nodule_type + cols('shape_s*')", cluster="patient")
    >>> added_value(model, rs.datasets.lidc(), n_resamples=5)["added_value"].p_value < 0.001
    True
    """
    check_unfitted(model, "added_value")
    data = as_frame(data)
    check_fraction("level", level)
    folding = Folding(n_folds, n_resamples, seed, n_jobs, checkpoint)
    chain, prepared = model._prepare(data)
    refuse_leaks(chain.layout.predictors, data)
    if not isinstance(chain, Chain):
        raise OptionError(
            "added_value needs a model with one formula. To compare a search or a stratified model "
            "with a simpler one, use rs.compare."
        )
    if not chain.layout.block:
        raise OptionError(
            "added_value tests the feature block, and this formula has none. List the features "
            "with cols('a', 'b*') or radiomics(), or test named terms with fit.anova()."
        )
    sample = prepared.sample
    metrics = MetricSet.of(sample.outcome, times, (), thresholds)
    metrics = metrics.only(metric for metric in metrics.metrics if metric.compared)
    test = block_test(chain, sample, level, seed)
    folds = SharedFolds(sample, metrics, level, folding)
    gains = folds.compare({WITH: replace(chain, cutoffs=()), WITHOUT: without_block(chain)}, {})
    # The question has one test. That of a cross-validated difference has far less power.
    rows = tuple(row | {"p_value": np.nan, "p_adjusted": np.nan} for row in gains.rows)
    methods = (
        _GAINS(plan=folds.plan.phrase(), seed=seed),
        *cross_validation_methods(metrics, folds.plan.phrase()),
        *metrics.methods(),
    )
    findings = Findings.joined([test, replace(gains, rows=rows, methods=methods)])
    steps = (*given_methods(chain.layout.predictors), *model.sentences())
    counts = chain.layout.counted(sample).sentence()
    return AddedValue(
        estimates=without_empty_columns(tidy_frame(findings.rows)),
        notes=(counts, *prepared.notes, *chain.notes, *findings.notes),
        source=Source.of(data),
        model=ModelMethods(_MODEL(model=model.describe()), steps),
        named=named_terms(chain.terms),
        plan=folds.plan.phrase(),
        level=level,
        rows_used=pd.Series(prepared.used, index=data.index),
        findings=findings,
    )
