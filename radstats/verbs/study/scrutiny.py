"""What else could explain each model's cross-validated discrimination in a study."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from radstats.data.sample import Sample
from radstats.models.fit import Fit
from radstats.steps.combat import REMOVES_SIGNAL
from radstats.verbs.compare.entries import Entries
from radstats.verbs.evaluate.result import Evaluation
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.centres import Centres
from radstats.verbs.performance.scrutiny import scrutinise
from radstats.verbs.performance.shared_folds import Folding
from radstats.verbs.study.cohort import Cohort


def development(
    entries: Entries, fits: Mapping[str, Fit], folding: Folding, rows: pd.DataFrame, sample: Sample
) -> Cohort:
    """The models on shared folds of ``rows``, with each fit's discrimination within centres."""
    centres = Centres.of(fits.values(), rows, sample)
    masks = centres.masks if centres else []
    comparison = entries.on_shared_folds(folding, masks, fits)
    every = comparison.estimates.reindex(columns=comparison.estimates.columns.union(["centre"]))
    found: dict[str, Breakdown] = {}
    for name, fit in fits.items():
        own: list = every[every["model"] == name].to_dict("records")
        by_centre = ([row for row in own if row["centre"] == k] for k in range(len(masks)))
        overall = (row for row in own if pd.isna(row["centre"]))
        found[name] = scrutinise(
            fit, rows, sample.outcome, overall, centres, by_centre, entries.level
        )
    estimates = comparison.estimates[every["centre"].isna()].drop(columns="centre", errors="ignore")
    return Cohort(replace(comparison, estimates=estimates), {}, scrutiny=found)


def beyond_development(evaluation: Evaluation) -> Breakdown:
    """What was found in a further cohort, without what development has said of the model."""
    found = evaluation.scrutiny
    notes, concerns = (
        tuple(text for text in texts if not REMOVES_SIGNAL.within([text]))
        for texts in (found.notes, found.concerns)
    )
    return replace(found, notes=notes, concerns=concerns)
