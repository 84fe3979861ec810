"""Every feature against the outcome, one at a time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from radstats.data.columns import as_frame
from radstats.data.layout import Layout
from radstats.data.patients import ClusterChoice
from radstats.data.sample import Sample
from radstats.errors import DataError, FormulaError, OptionError, check_fraction, listed
from radstats.inference import group_tests
from radstats.models.classes.response import response_or_classes
from radstats.models.training_data.leak import refuse_leaks
from radstats.notes import Sentence, names
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.metric import Key
from radstats.result import Source, tidy_frame
from radstats.runner.progress import working
from radstats.stats import multiplicity
from radstats.stats.columns import midranks
from radstats.verbs.describe.screen_result import Screening
from radstats.verbs.describe.variables import resolve_columns

_CATEGORIES = Sentence("screen_categories", "Categorical variables are not screened: {columns}.")


@working("Screening")
def screen(
    formula: str,
    data: pd.DataFrame,
    *,
    cluster: ClusterChoice = None,
    event: object = None,
    competing: object = None,
    times: float | Sequence[float] | None = None,
    adjust: str = "holm",
    level: float = 0.95,
) -> Screening:
    """Each feature's group means, AUC with its interval, direction and adjusted p-value.

    The AUC is never flipped: below 0.5, the feature is lower with the event. Each feature uses the
    rows where it is known. The test is Wilcoxon's; for ``Surv()`` it is the log-rank test for a
    trend in the feature's ranks, beside AUC(t) at ``times``. Of three or more classes, each has an
    AUC against the rest; the test is Kruskal–Wallis, or for an ordered category that of Spearman.

    Choosing features here and then validating only their model is optimistic. Put
    ``KeepPredictive`` in the model instead, so that every resample chooses again.

    Parameters
    ----------
    competing
        As for ``time_auc``. The test is then the score test of Fine and Gray's model, on the ranks.
    adjust
        ``"holm"``, ``"bonferroni"``, ``"fdr"`` or ``"none"``, across the features.

    Returns
    -------
    Screening
        One row per feature or, for a censored outcome, per feature and horizon.

    See Also
    --------
    table_one, KeepPredictive

    References
    ----------
    DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated
    receiver operating characteristic curves: a nonparametric approach. Biometrics 1988;44:837–845.

    Examples
    --------
    >>> import radstats as rs
    >>> result = rs.screen("malignant ~ diameter + volume", rs.datasets.lidc(), cluster="patient")
    >>> result.get("auc", term="diameter").direction
    'higher'
    """
    data = as_frame(data)
    multiplicity.check_adjustment(adjust)
    check_fraction("level", level)
    resolved = resolve_columns("screen", formula, data, cluster)
    numeric = tuple(name for name in resolved.variables if name not in resolved.terms.levels)
    categories = list(resolved.terms.levels)
    if not numeric:
        raise FormulaError(f"screen needs numbers. For {listed(categories)}, use rs.table_one.")
    layout = Layout.of(resolved, response_or_classes(resolved, data, event, competing))
    layout = replace(layout, block=numeric, named=(), may_be_missing=numeric)
    refuse_leaks(numeric, data)
    prepared = layout.prepare(data)
    sample = prepared.sample
    kind = kind_of(sample.outcome)
    horizons = kind.horizons(sample.outcome, times)
    if kind.has_horizons and not horizons:
        raise OptionError("A Surv() outcome needs horizons, as in times=[12, 24].")
    if not horizons and not kind.limiting_count(sample.outcome):
        raise DataError(f"Every row has the same value of {layout.response.coding.column!r}.")

    parts = []
    known = ~np.isnan(sample.block)
    pattern_of = pd.factorize(pd.Series([column.tobytes() for column in known.T]))[0]
    for k, first in enumerate(np.unique(pattern_of, return_index=True)[1]):
        part = sample.keep(np.array(numeric, dtype=object)[pattern_of == k]).take(known[:, first])
        parts += _rows(part, horizons, level, clustered=layout.cluster is not None)
    frame = pd.concat(parts).sort_values("term", key=pd.Index(numeric).get_indexer, kind="stable")
    tests = frame.drop_duplicates("term").set_index("term")["p_value"]
    frame["p_adjusted"] = frame["term"].map(
        dict(zip(tests.index, multiplicity.adjust(tests, adjust), strict=True))
    )
    frame["direction"] = np.sign(frame["estimate"] - 0.5).map({1: "higher", -1: "lower", 0: "none"})

    notes = [layout.counted(sample).sentence(), *prepared.notes, *resolved.notes]
    if categories:
        notes.append(_CATEGORIES(columns=names(categories)))
    return Screening(
        estimates=tidy_frame(frame.assign(statistic="auc")),
        notes=tuple(notes),
        source=Source.of(data),
        layout=layout,
        sample=sample,
        adjust=adjust,
        level=level,
    )


def _rows(
    sample: Sample, horizons: tuple[float, ...], level: float, *, clustered: bool
) -> list[pd.DataFrame]:
    """The rows of features that are all known in ``sample``: one frame, or one per horizon."""
    outcome, block, kind = sample.outcome, sample.block, kind_of(sample.outcome)
    common = {"term": pd.Series(sample.names), "n": len(sample), "p_value": np.nan}
    if not kind.limiting_count(outcome):
        undefined = pd.DataFrame(common).assign(estimate=np.nan)
        keys = [Key("auc", each.time, level=each.level) for each in kind.targets(outcome, horizons)]
        return [undefined.assign(**key.row()) for key in keys]
    ranks = midranks(block.T).T - (len(sample) + 1) / 2
    p_values, scores = kind.rank_tests(outcome, block, ranks)
    common["p_value"] = p_values
    if clustered:
        common["p_value"] = [
            group_tests.allow_for_clusters(p_value, own.reshape(len(own), -1), sample.clusters)
            for p_value, own in zip(p_values, scores.swapaxes(0, 1), strict=True)
        ]
    aucs = kind.auc_columns(outcome, block, sample.clusters if clustered else None, horizons, level)
    return [pd.DataFrame(common | each) for each in aucs]
