"""What else could explain a model's discrimination: the centre, or a leaked outcome."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from radstats.data.layout import Layout
from radstats.data.outcome import Outcome
from radstats.models.fit import Fit
from radstats.models.procedure import Predictor
from radstats.notes import ask, paragraph
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.survival.intervals import WITHIN_STRATA
from radstats.steps.combat import ADD_THE_BATCH, REMOVES_SIGNAL
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.centres import Centres
from radstats.verbs.performance.near_perfect import near_perfect
from radstats.verbs.performance.subgroup_tests import subgroup_tests


class Trained(NamedTuple):
    """What is scrutinised of a model, which need have no ``Fit``."""

    needed: Layout
    predictor: Predictor
    notes: Sequence[str]

    @classmethod
    def of(cls, fit: Fit) -> "Trained":
        return cls(fit.needed, fit._predictor, fit.notes)


def scrutinise(
    model: Trained | None,
    rows: pd.DataFrame,
    outcome: Outcome,
    overall: Iterable[TidyRow],
    centres: Centres | None,
    by_centre: Iterable[Iterable[TidyRow]],
    level: float,
) -> Breakdown:
    """From held-out estimates on these ``rows``: overall, and in each of the ``centres``.

    A bare column has no ``model``. ``by_centre`` is read only if it is needed.
    """
    name = kind_of(outcome).primary.name

    def primary(found: Iterable[TidyRow]) -> TidyRow:
        return next((row for row in found if row["statistic"] == name), {})

    parts = []
    for note in REMOVES_SIGNAL.within(model.notes if model else ()):
        remedy = ADD_THE_BATCH(column=note.values["column"])
        parts.append(Breakdown(notes=(paragraph([note, remedy]),), concerns=(ask(note, remedy),)))
    strata = np.zeros(len(rows), dtype=int)
    if model:
        strata = model.predictor.stratum_codes(model.needed.read_predictors(rows))
    if strata.any():
        parts.append(Breakdown(notes=(WITHIN_STRATA,), methods=(WITHIN_STRATA,)))
    whole = primary(overall)
    if not np.isnan(whole.get("estimate", np.nan)):
        if centres and not centres.are_kept_apart_by(strata):
            parts.append(centres.breakdown(whole, list(map(primary, by_centre)), level))
        if model:
            parts.append(near_perfect(model.needed, rows, outcome, whole))
    return Breakdown.joined(parts)


def scrutinise_resampled(
    fit: Fit,
    estimates: Sequence[TidyRow],
    among: Callable[[np.ndarray], Iterable[TidyRow]],
    by: str | None,
    level: float,
) -> Breakdown:
    """For ``validate``, by its first method. ``among`` gives the primary statistic of a mask."""
    training = fit._require_training("validate")
    rows = pd.concat([training.data, training.unused], axis=1)
    first = [row for row in estimates if row["method"] == estimates[0]["method"]]
    centres = Centres.of(fit._model_methods.steps, rows, training.sample)
    by_centre = map(among, centres.masks if centres else ())
    model, outcome = Trained.of(fit), training.sample.outcome
    found = scrutinise(model, rows, outcome, first, centres, by_centre, level)
    if by is None:
        return found
    groups = [row for row in first if "group" in row]
    return Breakdown.joined([found, subgroup_tests(by, groups, level)])
