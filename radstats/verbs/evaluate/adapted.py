"""Say what ``adapt`` removed, where the outcomes show that a new batch had other patients."""

import numpy as np
import pandas as pd

from radstats.data.harmonisation.batches import labels
from radstats.data.sample import Sample
from radstats.models.fit import Fit
from radstats.models.training_data.case_mix import ObservedRisk
from radstats.notes import Sentence, ask, paragraph
from radstats.stats.wald import p_value
from radstats.steps.combat import adapted_batches
from radstats.tables.cells import Percent
from radstats.tables.styles import Written
from radstats.verbs.performance.breakdown import Breakdown

_LEVEL = 0.05

_REMOVED = Sentence(
    "adapted_removed",
    "The risk{by_time} was {after} in the adapted batch {batch!r} of {column:term}, and {before} "
    "in development. Along with the scanner's effect, adapting removed the part of each feature "
    "that reflects this, so predicted risks are too {fault} there.",
)
_BY_TIME = Sentence("adapted_by_time", " by {time:time}")
_REMEDY = Sentence(
    "adapted_remedy",
    "To keep that part, adapt on other patients of the batch, chosen to have the development "
    "cohort's risk. To mend the risks alone, recalibrate the fit.",
)()


def removed_by_adapting(
    fit: Fit, rows: pd.DataFrame, sample: Sample, time: float | None
) -> Breakdown:
    """``time`` is where the risks of a censored outcome are compared."""
    batches = adapted_batches(fit._model_methods.steps)
    findings = []
    for column, batch in batches:
        mask = labels(rows[column].to_numpy()) == batch if column in rows else np.zeros(0, bool)
        if not mask.any():
            continue
        (before, after), variance = _risks(fit, sample.take(mask), time)
        if variance > 0 and p_value((after - before) / np.sqrt(variance)) < _LEVEL / len(batches):
            findings.append(
                _REMOVED(
                    by_time="" if time is None else _BY_TIME(time=time),
                    before=Written.of(Percent(before, 0)),
                    after=Written.of(Percent(after, 0)),
                    batch=batch,
                    column=column,
                    fault="low" if after > before else "high",
                )
            )
    return Breakdown(
        notes=(paragraph([*findings, _REMEDY]),) if findings else (),
        concerns=tuple(ask(finding, _REMEDY) for finding in findings),
    )


def _risks(fit: Fit, batch: Sample, time: float | None) -> tuple[np.ndarray, float]:
    """In development and in the batch, and the variance of their difference, by patient."""
    counts = fit._counts
    sizes = np.array([counts.rows, len(batch)])
    patients = np.array([counts.patients or counts.rows, len(np.unique(batch.clusters))])
    if time is None:
        risks = np.array([counts.events / counts.rows, batch.outcome.events.mean()])
        common = np.average(risks, weights=sizes)
        return risks, float((common * (1 - common) / patients).sum())
    curves = fit._observed_risk, ObservedRisk.of(batch.outcome)
    risks, variances = np.array([each.at(time) if each else (np.nan,) * 2 for each in curves]).T
    return risks, float(variances @ (sizes / patients))
