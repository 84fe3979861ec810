"""Survival by a model's risk groups, or by the levels of a column."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd

from radstats.data.columns import as_frame
from radstats.data.outcome import Survival
from radstats.data.patients import ClusterChoice
from radstats.errors import OptionError, check_count, check_fraction
from radstats.models.fit import Fit
from radstats.models.model import Model
from radstats.outcomes.kinds import follow_up_kind
from radstats.result import Source, tidy_frame
from radstats.runner.checkpoint import Folder
from radstats.runner.progress import working
from radstats.stats.clusters import has_repeats
from radstats.stats.splits import DEFAULT_SEED
from radstats.verbs.follow_up import grouping
from radstats.verbs.follow_up.group_estimates import (
    CONTRAST_INFLATION,
    GROUP_INFLATION,
    FollowUp,
    widened,
)
from radstats.verbs.follow_up.group_words import GroupWords
from radstats.verbs.follow_up.risk_groups_result import RiskGroups
from radstats.verbs.performance.apparent import APPARENT


@working("Forming risk groups")
def risk_groups(
    fit: Fit | Model[Any] | str,
    data: pd.DataFrame,
    *,
    times: float | Sequence[float] | None = None,
    words: Mapping[str, str] | None = None,
    event: object = None,
    competing: object = None,
    cluster: ClusterChoice = None,
    apparent: bool = False,
    ids_reused: bool = False,
    level: float = 0.95,
    seed: int = DEFAULT_SEED,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
) -> RiskGroups:
    """Kaplan–Meier curves by group, with median survival, hazard ratios and a log-rank test.

    Where events compete, the curves are Aalen–Johansen's cumulative incidences, the ratios are
    Fine and Gray's, and the test is Gray's, under the name ``gray``.

    Parameters
    ----------
    fit
        A fit with cutoffs, whose groups are applied to new patients. Or a formula such as
        ``"Surv(months, died) ~ stage"``, for the levels of a column; ``~ 1`` gives one curve.
        A model, or a fit with its own training rows, gives cross-validated groups, with a test and
        intervals that allow for their being learnt from these patients.
    times
        Horizons at which to tabulate ``observed_risk``; by default those of the fit's cutoffs.
    words
        The word for the event and the unit of time, as in ``{"event": "death", "time": "months"}``.
    event, competing
        With a formula, the levels of the status, as in ``Cox``.
    apparent
        Group the training patients by the fit itself. There is then no p-value or hazard ratio,
        and everything says "apparent".
    cluster, ids_reused
        As in ``evaluate``.
    checkpoint
        As in ``validate``.

    Returns
    -------
    RiskGroups
        By ``group``: ``rows``, ``events``, ``median_survival``, ``observed_risk``, ``survival``,
        and the ``hazard_ratio`` against the first. For all: ``log_rank`` and ``median_follow_up``.
        A median or a limit that is not reached is missing.

    See Also
    --------
    Median, Quantiles : Cutoffs for groups of equal size.
    evaluate : Discrimination and calibration on the same patients.
    benchmark : The follow-up actions that the groups would get.

    References
    ----------
    Kaplan and Meier (1958); Mantel (1966); Aalen and Johansen (1978); Brookmeyer and Crowley
    (1982); Rao and Scott (1984); Gray (1988); Schemper and Smith (1996); Simon et al. (2011).

    Examples
    --------
    >>> import radstats as rs
    >>> people = rs.datasets.simulate_screening(600).baseline
    >>> model = rs.Cox("Surv(months, diagnosed) ~ diameter", cutoffs=rs.Specificity(0.8, time=12))
    >>> risk_groups(model.fit(people[:300]), people[300:])["log_rank"].p_value < 0.05
    True
    >>> risk_groups("Surv(months, diagnosed) ~ nodule_type", people).groups
    ('non-solid', 'part-solid', 'solid')
    """
    data = as_frame(data)
    check_fraction("level", level)
    check_count("seed", seed, least=0)
    if isinstance(fit, str):
        groups = grouping.by_column(
            fit, data, event=event, competing=competing, cluster=cluster, apparent=apparent
        )
    elif not isinstance(fit, Fit | Model):
        raise OptionError(
            'risk_groups takes a fit, a model or a formula first, as "Surv(months, died) ~ stage".'
        )
    elif event is not None or competing is not None:
        raise OptionError("event= and competing= go with a formula. A model has its own.")
    else:
        groups = grouping.by_model(
            fit,
            data,
            cluster=cluster,
            apparent=apparent,
            ids_reused=ids_reused,
            seed=seed,
            n_jobs=n_jobs,
            checkpoint=checkpoint,
        )
    layout, prepared, codes = groups.layout, groups.prepared, groups.codes
    sample, source = prepared.sample, Source.of(data)
    kind, outcome = follow_up_kind("risk_groups", sample.outcome), cast(Survival, sample.outcome)
    horizons = kind.horizons(outcome, times, groups.fit.cutoffs if groups.fit else ())
    own_level = ratio_level = level
    if groups.n_folds:
        own_level, ratio_level = widened(level, GROUP_INFLATION), widened(level, CONTRAST_INFLATION)

    everyone = FollowUp(outcome, sample.clusters)
    estimates = [
        row | {"group": name}
        for code, name in enumerate(groups.names)
        for row in everyone.take(codes == code).summary(horizons, own_level)
    ]
    estimates.append(everyone.median_follow_up(level))
    regression, proportionality = None, np.nan
    if not apparent and len(groups.names) > 1:
        p_value = groups.p_value if groups.n_folds else everyone.test(kind, codes)
        estimates.append({"statistic": kind.group_test.statistic, "p_value": p_value})
        regression = everyone.regression(codes, groups.names)
    if regression is not None:
        estimates += everyone.ratios(regression, ratio_level)
        proportionality = everyone.proportionality(regression)
    frame = tidy_frame(estimates)
    notes = (layout.counted(sample).sentence(), *prepared.notes, *groups.notes)
    if apparent:
        notes += (APPARENT,)
    return RiskGroups(
        estimates=frame.assign(performance="apparent") if apparent else frame,
        notes=notes,
        source=source.resting_on(groups.fit.source) if groups.fit else source,
        fit=groups.fit,
        column=groups.column,
        response=layout.response,
        words=GroupWords.of(words, str(layout.response.time)),
        kind=kind,
        groups=groups.names,
        outcome=outcome,
        codes=codes,
        scores=groups.scores,
        times=horizons,
        rows_used=pd.Series(prepared.used, index=data.index),
        repeated=has_repeats(sample.clusters),
        n_folds=groups.n_folds,
        by_firth=regression is not None and regression.by_firth,
        proportionality=proportionality,
        apparent=apparent,
        level=level,
    )
