"""What a fit checks in the rows that it scores: columns, gaps, strata and far values."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radstats.data.arrays import missing_counts
from radstats.data.columns import require_columns
from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import DataError, RadstatsWarning, listed
from radstats.models.procedure import Predictor
from radstats.models.training_data.case_mix import Moments
from radstats.models.training_data.extrapolation import Extrapolation
from radstats.models.training_data.spans import Span
from radstats.notes import Note, Sentence
from radstats.result import Result
from radstats.steps.base import ADAPTED

_FILLED = Sentence(
    "fit_filled",
    "Missing values were filled in for {filled} of {n} {#rows}, from the training data ({counts}).",
    detail=True,
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowChecks(Result):
    """The part of a ``Fit`` that holds new rows against what it knows of its training rows."""

    _layout: Layout
    _predictor: Predictor
    _case_mix: tuple[Moments, ...] = ()
    _spans: tuple[Span, ...] = ()

    @property
    def needed(self) -> Layout:
        """The columns that new data must have: a feature that was dropped is not among them."""
        return self._layout.narrowed(self._predictor.needs())

    def _complete_rows(self, data: pd.DataFrame) -> tuple[Sample, np.ndarray]:
        """The rows that can be scored, and where they are. The others are warned of."""
        layout = self.needed
        require_columns(data, layout.predictors)
        gaps = data[list(layout.complete_predictors)].isna()
        complete = ~gaps.to_numpy(dtype=bool).any(axis=1)
        if not complete.all():
            warnings.warn(
                f"Rows {listed(data.index[~complete])} have no prediction, because they lack "
                f"{listed(gaps.columns[gaps.any()])}.",
                RadstatsWarning,
                stacklevel=3,
            )
        return layout.read_predictors(data[complete]), complete

    def _check_strata(self, sample: Sample, rows: pd.DataFrame) -> None:
        """Refuse to give a risk in a stratum whose baseline hazard is unknown."""
        columns, unseen = self._predictor.unseen_strata(sample)
        if unseen.any():
            first = ", ".join(f"{name} = {rows[name].to_numpy()[unseen][0]}" for name in columns)
            raise DataError(
                f"Rows {listed(rows.index[unseen])} are in a stratum ({first}) that had no patient "
                "when the baseline hazards were estimated, so their risk is unknown. Leave them "
                "out, or fit the model with fewer strata."
            )

    def _extrapolation(self, rows: pd.DataFrame) -> Extrapolation:
        """What lies far outside the training range, among rows that can be scored."""
        harmonised = self._layout.block if happened(self._predictor.incidents(), ADAPTED) else ()
        sample = self.needed.read_predictors(rows)
        clipped = self._predictor.needs() - self._predictor.unclipped()
        return Extrapolation.of(sample, self._spans, self._case_mix, harmonised, clipped)

    def _input_notes(self, rows: pd.DataFrame) -> tuple[str, ...]:
        """State what scoring fills in or extrapolates, among rows that can be scored."""
        return (*self._fills_note(rows), *self._extrapolation(rows).notes(rows.index))

    def _fills_note(self, rows: pd.DataFrame) -> tuple[str, ...]:
        gaps = rows[[*self.needed.named, *self.needed.block]].isna()
        if not (filled := int(gaps.any(axis=1).sum())):
            return ()
        return (_FILLED(filled=filled, n=len(rows), counts=missing_counts(gaps.sum().to_dict())),)

    def _warn_of_inputs(self, rows: pd.DataFrame) -> None:
        for note in self._input_notes(rows):
            warnings.warn(note, RadstatsWarning, stacklevel=3)


def happened(incidents: Iterable[str], incident: Note) -> bool:
    """Whether it happened to the model, or to any part of it."""
    return bool(incident.sentence.within(incidents))
