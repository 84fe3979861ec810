"""Which columns a model reads, and how a frame becomes a ``Sample``."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from radstats.data.arrays import cluster_codes, dropped_rows_note
from radstats.data.columns import as_numbers, number_matrix, require_columns
from radstats.data.formula.parse import ResolvedFormula
from radstats.data.formula.terms import Levels, level_codes
from radstats.data.outcome import Binary, EventCoding, Outcome
from radstats.data.patients import COPIES_FOUND, Origin, Patients, copy_codes
from radstats.data.sample import Sample
from radstats.errors import DataError, OptionError, did_you_mean, listed
from radstats.notes import Note, Sentence
from radstats.stats.round_off import merge_round_off

_COUNTS = Sentence("counts_sentence", "{size}; {events} {events:event|events} ({event}).")
_COUNTS_PHRASE = Sentence("counts_phrase", "{size}, with {events} {events:event|events} ({event})")
_ROWS = Sentence("counts_rows", "{rows} {rows:#row|#rows}")
_ROWS_AND_PATIENTS = Sentence("counts_rows_and_patients", "{rows} {rows:#row|#rows}{patients:from}")


@dataclass(frozen=True)
class Response:
    """The outcome's columns. ``time`` is None for a binary outcome."""

    coding: EventCoding
    time: str | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.coding.column,) if self.time is None else (self.time, self.coding.column)

    def read(self, data: pd.DataFrame) -> Outcome:
        if self.time is None:
            return Binary(self.coding.encode(data[self.coding.column]))
        return self.coding.follow_up(data[self.coding.column], data[self.time])

    def counts(self, outcome: Outcome, patients: int | None) -> "Counts":
        event = self.coding.counted_phrase(outcome)
        return Counts(len(outcome.events), int(outcome.events.sum()), patients, event)


@dataclass(frozen=True)
class Counts:
    """The size of a sample. ``patients`` is None where rows were not clustered."""

    rows: int
    events: int
    patients: int | None
    event: str

    def sentence(self) -> Note:
        return _COUNTS(size=self._size(), events=self.events, event=self.event)

    def phrase(self) -> Note:
        return _COUNTS_PHRASE(size=self._size(), events=self.events, event=self.event)

    def _size(self) -> Note:
        if self.patients is None:
            return _ROWS(rows=self.rows)
        return _ROWS_AND_PATIENTS(rows=self.rows, patients=self.patients)


@dataclass(frozen=True, eq=False)
class Prepared:
    """A sample, which rows of the frame it holds, and a note on the others."""

    sample: Sample
    used: np.ndarray
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    """Columns by role. A row is dropped if it lacks any but those that ``may_be_missing``."""

    response: Response
    cluster: str | None
    block: tuple[str, ...]
    named: tuple[str, ...]
    levels: Levels
    side: tuple[str, ...] = ()
    may_be_missing: tuple[str, ...] = ()
    cluster_origin: Origin = "declared"

    @classmethod
    def of(cls, formula: ResolvedFormula, response: Response) -> "Layout":
        named = tuple(dict.fromkeys([*formula.terms.variables, *formula.terms.strata]))
        cluster, origin = formula.patients
        return cls(
            response, cluster, formula.block, named, formula.terms.levels, cluster_origin=origin
        )

    @classmethod
    def union(cls, layouts: Sequence["Layout"]) -> "Layout":
        """One layout for several models, so that all of them see the same rows."""
        first = layouts[0]
        for other in layouts[1:]:
            if (other.response, other.cluster) != (first.response, first.cluster):
                raise OptionError(
                    "The models must share their outcome, event and cluster, but one has "
                    f"{first.response.coding} with cluster={first.cluster!r} and another "
                    f"{other.response.coding} with cluster={other.cluster!r}."
                )

        def joined(role: str) -> tuple[str, ...]:
            return tuple(dict.fromkeys(name for each in layouts for name in getattr(each, role)))

        complete = {name for each in layouts for name in each.complete_predictors}
        return replace(
            first,
            block=joined("block"),
            named=joined("named"),
            side=joined("side"),
            levels={name: levels for each in layouts for name, levels in each.levels.items()},
            may_be_missing=tuple(name for name in joined("may_be_missing") if name not in complete),
        )

    @property
    def predictors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.named, *self.block, *self.side]))

    @property
    def complete_predictors(self) -> tuple[str, ...]:
        optional = set(self.may_be_missing)
        return tuple(name for name in self.predictors if name not in optional)

    @property
    def columns(self) -> tuple[str, ...]:
        cluster = [self.cluster] if self.cluster else []
        return tuple(dict.fromkeys([*self.response.columns, *cluster, *self.predictors]))

    def narrowed(self, needed: Collection[str]) -> "Layout":
        """Only the predictors in ``needed``."""
        return replace(
            self,
            block=tuple(name for name in self.block if name in needed),
            named=tuple(name for name in self.named if name in needed),
            side=tuple(name for name in self.side if name in needed),
        )

    def counted(self, sample: Sample) -> Counts:
        patients = len(np.unique(sample.clusters)) if self.cluster else None
        return self.response.counts(sample.outcome, patients)

    def prepare(self, data: pd.DataFrame) -> Prepared:
        """The complete rows, with their outcomes and patients."""
        require_columns(data, self.columns)
        essential = [*self.response.columns, *filter(None, [self.cluster])]
        gaps = data[list(dict.fromkeys([*essential, *self.complete_predictors]))].isna()
        incomplete = gaps.any(axis=1).to_numpy()
        notes = dropped_rows_note(gaps.sum().to_dict(), incomplete)
        kept = data.loc[~incomplete, list(self.columns)]
        sample = self.read_predictors(kept)
        named = {
            name: values if name in self.levels else merge_round_off(values)
            for name, values in sample.named.items()
        }
        block, outcome = merge_round_off(sample.block), self.response.read(kept)
        sample = replace(sample, block=block, named=named, known_outcome=outcome)
        if self.cluster is not None:
            sample = replace(sample, clusters=cluster_codes(kept[self.cluster]))
        elif self.cluster_origin != "declined":
            codes = copy_codes(np.column_stack([block, *named.values()]))
            if codes is not None:
                sample = replace(sample, clusters=codes)
                notes = (*notes, COPIES_FOUND(n=len(codes) - len(np.unique(codes))))
        return Prepared(
            sample, ~incomplete, (*Patients(self.cluster, self.cluster_origin).notes, *notes)
        )

    def read_predictors(self, data: pd.DataFrame) -> Sample:
        """Every row, as a patient of its own, with no outcome."""
        named = {
            name: _category_codes(data[name], self.levels[name])
            if name in self.levels
            else as_numbers(data[name])
            for name in self.named
        }
        rows = np.arange(len(data))
        side = {name: data[name].to_numpy() for name in self.side}
        block = number_matrix(data, self.block)
        return Sample(block, self.block, rows, rows, named=named, side=side)


def _category_codes(values: pd.Series, levels: tuple[Any, ...]) -> np.ndarray:
    present = values.notna().to_numpy()
    labels = values[present].astype(object)
    if any(isinstance(level, str) for level in levels):
        labels = labels.map(str)
    # Not map(dict): pandas does not match True with the level 1.
    known = labels.map(dict(zip(levels, level_codes(levels), strict=True)).get)
    unseen = labels[known.isna().to_numpy()]
    if len(unseen):
        raise DataError(
            f"The column {str(values.name)!r} holds {listed(unseen.unique())} in rows "
            f"{listed(unseen.index)}, but the model knows only {listed(levels, most=10)}."
            f"{did_you_mean(unseen.iloc[0], levels)} Recode those rows or leave them out."
        )
    codes = np.full(len(values), np.nan)
    codes[present] = known.to_numpy(dtype=float)
    return codes
