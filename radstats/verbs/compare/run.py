"""Which model is better: fits on new patients, or unfitted models on shared folds."""

from collections.abc import Mapping, Sequence

import pandas as pd

from radstats.data.columns import as_frame
from radstats.data.patients import ClusterChoice
from radstats.errors import OptionError, check_fraction, listed
from radstats.models.fit import Fit
from radstats.models.model import Model
from radstats.outcomes.metric_set import DEFAULT_THRESHOLDS
from radstats.resampling.plans import DEFAULT_FOLDS
from radstats.runner.checkpoint import Folder
from radstats.runner.progress import working
from radstats.stats.splits import DEFAULT_SEED
from radstats.verbs.compare.entries import Entries
from radstats.verbs.compare.result import Comparison
from radstats.verbs.performance.shared_folds import Folding


@working("Comparing")
def compare(
    models: Mapping[str, Fit | Model | str],
    data: pd.DataFrame,
    *,
    reference: str | None = None,
    by: str | None = None,
    times: float | Sequence[float] | None = None,
    thresholds: float | Sequence[float] = DEFAULT_THRESHOLDS,
    prevalence: float | None = None,
    cluster: ClusterChoice = None,
    ids_reused: bool = False,
    n_resamples: int | None = None,
    n_folds: int | None = None,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> Comparison:
    """Compare models on the rows that all of them can score. Differences are first minus second.

    Fits are compared on new patients, by the tests of DeLong et al. (1988) and McNemar (1947) or
    their counterparts for censored times. Unfitted models are replayed on the same folds and
    compared by t tests on each patient's influence (LeDell et al. 2015). With several pairs,
    ``p_adjusted`` is Holm's.

    Parameters
    ----------
    models
        By name: all fits, or all unfitted models. Among either may be the name of a column, such
        as ``"diameter"``, which is compared by ranking alone; higher must mean the event.
    reference
        The name of the entry that each of the others is compared with. By default, every pair is.
    by
        A column; also compare within each of its levels.
    times
        Horizons, for a ``Surv()`` outcome.
    thresholds
        The risks at which net benefit is tabulated and compared.
    prevalence, cluster, ids_reused
        For fits, as in ``evaluate``.
    n_resamples, n_folds, checkpoint
        For unfitted models, as in ``validate``.

    Returns
    -------
    Comparison
        Each model's statistics, as in ``evaluate``, and each pair's differences. Fits also get
        ``"idi"`` and, if they have cutoffs, ``"nri"`` and the reclassification table.

    See Also
    --------
    validate, evaluate : One model alone.
    study : Both settings in one call.
    added_value : A more powerful test of a block of features.

    References
    ----------
    DeLong et al. (1988); McNemar (1947); LeDell et al. (2015); Pencina et al. (2008).

    Examples
    --------
    >>> import radstats as rs
    >>> nodules = rs.datasets.lidc()
    >>> model = rs.Logistic("malignant ~ shape_sphericity", cluster="patient")
    >>> compare({"Shape": model, "Size": "diameter"}, nodules)["auc_difference"].upper < 0
    True
    """
    data = as_frame(data)
    check_fraction("level", level)
    entries = Entries(_checked(models), data, times, thresholds, level, reference, by)
    if any(isinstance(entry, Fit) for entry in models.values()):
        _refuse_options(
            "unfitted models", n_resamples=n_resamples, n_folds=n_folds, checkpoint=checkpoint
        )
        return entries.on_new_patients(prevalence, cluster, ids_reused)._with_scrutiny()
    _refuse_options("fits", prevalence=prevalence, cluster=cluster, ids_reused=ids_reused or None)
    n_folds = DEFAULT_FOLDS if n_folds is None else n_folds
    folding = Folding(n_folds, n_resamples, seed, n_jobs, checkpoint)
    return entries.on_shared_folds(folding)._with_scrutiny()


def _checked(models: Mapping[str, Fit | Model | str]) -> dict[str, Fit | Model | str]:
    by_name = {str(n): m for n, m in models.items()} if isinstance(models, Mapping) else {}
    if len(by_name) < 2 or not all(isinstance(m, Fit | Model | str) for m in by_name.values()):
        raise OptionError(
            "compare takes a dict of two or more fits, models or column names first, such as "
            "{'Radiomic': fit, 'Size': 'diameter'}, then the data."
        )
    fits, unfitted = ([n for n in by_name if isinstance(by_name[n], k)] for k in (Fit, Model))
    if fits and unfitted:
        raise OptionError(
            f"{listed(fits)} is fitted and {listed(unfitted)} is not, so one would learn from "
            "these data and the other not. Give all as fits, with new patients, or all as "
            "unfitted models. A frozen fit's predictions can join the latter as a column."
        )
    if not (fits or unfitted):
        raise OptionError(
            "Columns alone name no outcome. Add a model, or use rs.delong or rs.time_auc."
        )
    return by_name


def _refuse_options(owner: str, **options: object) -> None:
    for name, value in options.items():
        if value is not None:
            raise OptionError(f"{name}= applies only when comparing {owner}. Leave it out.")
