"""How much features differ between scanners or sites, before and after ComBat."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from radstats.data.columns import as_frame
from radstats.data.harmonisation.batches import Batched
from radstats.data.harmonisation.combat import read_batched
from radstats.data.harmonisation.harmoniser import (
    ComBatOptions,
    Harmoniser,
    negative_notes,
    turned_negative,
)
from radstats.data.patients import ClusterChoice
from radstats.errors import DataError, FormulaError, check_count, check_fraction
from radstats.inference import group_tests
from radstats.notes import Sentence, levels
from radstats.notes import names as named
from radstats.result import Source, tidy_frame
from radstats.runner.checkpoint import Checkpoint, Folder
from radstats.runner.parallel import one_blas_thread
from radstats.runner.progress import working
from radstats.stats import multiplicity
from radstats.stats.combat import Moments
from radstats.stats.splits import DEFAULT_SEED
from radstats.verbs.describe.batch_effects_result import BatchEffects, overall_effects
from radstats.verbs.describe.batch_prediction import LEAST_TO_PREDICT, BatchPrediction
from radstats.verbs.describe.variables import resolve_columns

_TOO_SMALL = Sentence("batch_too_small", "Under {least} patients, so in no AUC: {batches}.")
_CATEGORIES = Sentence("batch_categories", "Categorical variables are not harmonised: {columns}.")


@working("Measuring batch effects")
def batch_effects(
    formula: str,
    data: pd.DataFrame,
    *,
    cluster: ClusterChoice = None,
    covariates: str | Sequence[str] = (),
    reference: object = None,
    method: str = "parametric",
    mean_only: bool = False,
    transform: str | None = None,
    adjust: str = "holm",
    n_resamples: int = 10,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> BatchEffects:
    """Report what ``combat`` does to these rows, given the same options.

    Each feature gets a Kruskal–Wallis test of location across batches, and one of spread. A forest,
    trained on half of the patients, tries to tell the batches of the other half. After ComBat its
    AUC is the higher of two, with the halves harmonised apart and together, since either can hide a
    difference. Features that ComBat harms are named.

    Spread is measured from the middle of all rows, so a large shift shows in both tests.

    Parameters
    ----------
    formula
        The batch on the left, as in ``"scanner ~ radiomics()"``.
    adjust
        ``"holm"``, ``"bonferroni"``, ``"fdr"`` or ``"none"``, across the features.
    n_resamples
        Forests per stage: two for each split into halves.
    checkpoint
        As in ``validate``.

    Returns
    -------
    BatchEffects
        How much the features differ by batch, before and after ComBat.

    See Also
    --------
    combat, ComBat

    References
    ----------
    Johnson WE, Li C, Rabinovic A. Adjusting batch effects in microarray expression data using
    empirical Bayes methods. Biostatistics 2007;8:118–127.

    Examples
    --------
    >>> import radstats as rs
    >>> result = rs.batch_effects(
    ...     "vendor ~ cols('shape_*')", rs.datasets.lidc(), cluster="patient", n_resamples=2
    ... )
    >>> "shape_surface_area" in result.harmed
    True
    """
    data = as_frame(data)
    options = ComBatOptions(
        covariates=covariates,
        reference=reference,
        method=method,
        mean_only=mean_only,
        transform=transform,
    )
    multiplicity.check_adjustment(adjust)
    check_count("n_resamples", n_resamples, least=2)
    check_count("seed", seed, least=0)
    check_fraction("level", level)
    resolved = resolve_columns("batch_effects", formula, data, cluster)
    column, categories = resolved.outcome, list(resolved.terms.levels)
    names = [name for name in resolved.variables if name not in (*categories, *options.covariates)]
    if column is None or resolved.time is not None or not names:
        raise FormulaError(
            "batch_effects takes the batch on the left and numeric features on the right, "
            "as in \"scanner ~ cols('shape_*')\"."
        )
    before = read_batched(data, data[column], names, options, resolved.patients.column)
    if len(before.sizes()) < 2:
        raise DataError(f"Every row has the same {column!r}, so there are no batches to compare.")

    with one_blas_thread():
        harmoniser = Harmoniser.learn(before, column, options)
        after = before.with_block(harmoniser.apply(before))
        tests = {"before": _tests(before, adjust), "after": _tests(after, adjust)}
    prediction, n_repeats = (
        BatchPrediction(before, after, column, options, seed),
        math.ceil(n_resamples / 2),
    )
    effects = {stage: overall_effects(rows) for stage, rows in tests.items()}
    differing = {stage: rows["p_adjusted"] < 1 - level for stage, rows in effects.items()}
    worse = differing["after"] & (effects["after"]["share"] > effects["before"]["share"])
    summary = [
        *prediction.estimates(n_repeats, level, n_jobs, Checkpoint.at(checkpoint)),
        *(
            {"statistic": "features_differing", "method": stage, "estimate": mask.sum()}
            for stage, mask in differing.items()
        ),
    ]
    per_feature = [rows.assign(method=stage) for stage, rows in tests.items()]
    skewness = pd.DataFrame({"statistic": "skewness", "term": names, "estimate": _skewness(before)})

    notes = [
        *resolved.patients.notes,
        *harmoniser.notes(),
        *negative_notes(before, after.block, transform),
    ]
    if small := [batch for batch in before.sizes() if batch not in prediction.batches]:
        notes.append(_TOO_SMALL(least=LEAST_TO_PREDICT, batches=levels(small)))
    if skipped := [name for name in categories if name not in options.covariates]:
        notes.append(_CATEGORIES(columns=named(skipped)))
    return BatchEffects(
        estimates=tidy_frame(pd.concat([pd.DataFrame(summary), *per_feature, skewness])),
        notes=tuple(notes),
        source=Source.of(data),
        column=column,
        options=options,
        before=before,
        after=after,
        negative=harmoniser.named(turned_negative(before.block, after.block)),
        worsened=harmoniser.named(worse.to_numpy()),
        clustered=cluster is not None,
        adjust=adjust,
        n_repeats=n_repeats,
        level=level,
    )


def _tests(rows: Batched, adjust: str) -> pd.DataFrame:
    """Both tests of each feature, adjusted as one family."""
    ranks = stats.rankdata(rows.block, axis=0, nan_policy="omit")
    distances = np.abs(ranks - (np.isfinite(ranks).sum(axis=0) + 1) / 2)
    folded = stats.rankdata(distances, axis=0, nan_policy="omit")
    location = _kruskal_wallis(ranks, rows).assign(statistic="location_effect")
    tests = pd.concat([location, _kruskal_wallis(folded, rows).assign(statistic="spread_effect")])
    return tests.assign(p_adjusted=multiplicity.adjust(tests["p_value"], adjust))


def _kruskal_wallis(ranks: np.ndarray, rows: Batched) -> pd.DataFrame:
    """Each column's share of rank variance between batches, H / (n − 1), and its test."""
    total = Moments.of(ranks)
    batches, codes = np.unique(rows.batches, return_inverse=True)
    parts = [Moments.of(ranks[codes == code]) for code in range(len(batches))]
    between = np.sum([part.n * (part.mean - total.mean) ** 2 for part in parts], axis=0)
    df = np.sum([part.n > 0 for part in parts], axis=0) - 1
    share = between / np.where((total.squares > 0) & (df > 0), total.squares, np.nan)
    p_values = stats.chi2.sf((total.n - 1) * share, df)
    if len(np.unique(rows.patients)) < len(ranks):
        for j in np.flatnonzero(~np.isnan(p_values)):
            known = ~np.isnan(ranks[:, j])
            scores = group_tests.association_scores(
                group_tests.indicators(codes[known]), ranks[known, j, None]
            )
            p_values[j] = group_tests.allow_for_clusters(p_values[j], scores, rows.patients[known])
    return pd.DataFrame({"term": rows.names, "estimate": share, "p_value": p_values})


def _skewness(rows: Batched) -> np.ndarray:
    """Skewness about each batch's own mean, so that a batch effect is not taken for skew."""
    frame = pd.DataFrame(rows.block)
    centred = frame - frame.groupby(rows.batches).transform("mean")
    return (centred / centred.std()).skew().to_numpy()
