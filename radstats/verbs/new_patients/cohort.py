"""The one set of rows on which fits, models and plain columns are judged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from radstats.data.columns import as_numbers
from radstats.data.layout import Layout
from radstats.data.patients import ClusterChoice, Patients, find_patients
from radstats.errors import DataError, OptionError, spelled
from radstats.models.fit import Fit
from radstats.models.training_data.leak import refuse_leaks
from radstats.notes import LABELLED, Note, Sentence
from radstats.outcomes.prediction import Prediction
from radstats.result import Source
from radstats.verbs.new_patients.overlap import find_overlap
from radstats.verbs.new_patients.random_split import random_split_notes

_IDS_REUSED = Sentence(
    "overlap_ids_reused",
    "Ids shared with the development cohort were declared to be other patients.",
)()


@dataclass(frozen=True)
class Admission:
    """Which fits may be scored on which patients. ``remedy`` ends a refusal."""

    remedy: str
    ids_reused: bool = False

    def notes(
        self, name: str, fit: Fit, data: pd.DataFrame, used: np.ndarray, layout: Layout
    ) -> list[str]:
        """Refuse patients that the fit has learnt from, and say how new the others are."""
        # Declaring the rows independent does not hide the fit's own ids.
        ids = layout.cluster or (fit._layout.cluster if fit._layout.cluster in data else None)
        found = find_overlap(fit, data, used, ids, Source.of(data))
        if found.by_rows or (found.by_id and not self.ids_reused):
            evidence = ", and ".join(filter(None, [found.by_id, found.by_rows]))
            remedy = self.remedy
            if not found.by_rows:
                remedy += " If the cohorts merely reuse id numbers, pass ids_reused=True."
            raise DataError(f"{name} has learnt from patients in these data: {evidence}. {remedy}")
        refuse_leaks(fit.needed.predictors, data)
        notes: list[str] = [_IDS_REUSED] if found.by_id else []
        notes += random_split_notes(fit, data[used])
        return [*notes, found.unchecked] if found.unchecked else notes


def layout_for(fits: Sequence[Fit], data: pd.DataFrame, cluster: ClusterChoice) -> Layout:
    """The outcome, the ids, and as side columns whatever a row needs for every fit to score it."""
    response = fits[0]._layout.response
    for other in (fit._layout.response for fit in fits):
        if (other.columns, other.coding.meaning) != (response.columns, response.coding.meaning):
            raise OptionError(
                f"The fits must share their outcome and event, but one has {response.coding} "
                f"(from {', '.join(response.columns)}) and another {other.coding} "
                f"(from {', '.join(other.columns)})."
            )
    ids, origin = _patients(fits, data, cluster)
    layout = Layout(response, ids, (), (), {}, cluster_origin=origin)
    return requiring(layout, (name for fit in fits for name in fit.needed.complete_predictors))


def requiring(layout: Layout, columns: Iterable[str]) -> Layout:
    """The layout, dropping also the rows that lack one of ``columns``."""
    names = tuple(columns)
    return replace(
        layout,
        side=tuple(dict.fromkeys([*layout.side, *names])),
        may_be_missing=tuple(name for name in layout.may_be_missing if name not in names),
    )


def predictions_of(fit: Fit, rows: pd.DataFrame, times: tuple[float, ...]) -> Prediction:
    """What a fit says of rows that are known to be complete."""
    sample = fit._complete_rows(rows)[0]
    if times:
        fit._check_strata(sample, rows)
    return fit._predictor.predict(sample, times)


def input_notes(fits: Mapping[str, Fit], rows: pd.DataFrame) -> list[Note]:
    """What each of several fits fills in or extrapolates, after its name."""
    return [
        LABELLED(label=name, text=note)
        for name, fit in fits.items()
        for note in fit._input_notes(rows)
    ]


def column_scores(values: pd.Series) -> np.ndarray:
    """A plain column as a score. Ordered categories rank in their order."""
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        return values.cat.codes.to_numpy(dtype=float)
    if pd.to_numeric(values.astype(object), errors="coerce").isna().all():
        raise DataError(
            f"The column {str(values.name)!r} holds words, which have no order to rank by. Give "
            "numbers, or a pd.Categorical(..., ordered=True) from the lowest risk to the highest."
        )
    return as_numbers(values)


def _patients(fits: Sequence[Fit], data: pd.DataFrame, cluster: ClusterChoice) -> Patients:
    if cluster is not None:
        return find_patients(data, cluster)
    declared = list(dict.fromkeys(fit._layout.cluster for fit in fits if fit._layout.cluster))
    if len(declared) > 1:
        raise OptionError(
            f"The fits know patients by {declared[0]!r} and by {declared[1]!r}. Name the column "
            f"that holds their ids in these data, with {spelled('cluster')}."
        )
    if declared and declared[0] not in data:
        raise DataError(
            f"The model knows patients by {declared[0]!r}, and the data have no such column. "
            "Intervals would be too narrow if a patient's rows counted as independent. Name the "
            f"column of ids with {spelled('cluster')}, or pass {spelled('cluster', False)} if "
            "every row is a different patient."
        )
    declined = all(fit._layout.cluster_origin == "declined" for fit in fits)
    if declared or declined:
        return find_patients(data, declared[0] if declared else False)
    return find_patients(data, None)
