"""The checked inputs of a time-to-event statistic."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from radstats.data.columns import as_numbers
from radstats.data.competing import status_coding
from radstats.data.outcome import Survival
from radstats.errors import DataError, FitError, OptionError, listed
from radstats.inference.binary.rows import align_predictions, event_note
from radstats.inference.survival.horizons import cases_and_controls, checked_horizons
from radstats.inference.survival.wording import wording_of
from radstats.notes import Note, Sentence
from radstats.result import Source

FEW_PATIENTS = 10

_THIN = Sentence(
    "horizon_thin",
    "At {times:time}, fewer than {few} patients are cases, or controls, so the intervals are "
    "rough. They need at least two of each.",
)


@dataclass(frozen=True, eq=False)
class Cohort:
    """Complete rows, with the markers by name. Lone rows are their own ``clusters``."""

    outcome: Survival
    markers: dict[str, np.ndarray]
    clusters: np.ndarray
    labels: pd.Index
    notes: tuple[str, ...]
    source: Source

    @classmethod
    def of(
        cls,
        time: ArrayLike,
        status: ArrayLike,
        markers: Mapping[str, ArrayLike],
        cluster: ArrayLike | None,
        event: object,
        competing: object,
    ) -> "Cohort":
        """Line up a caller's arguments, and keep the rows that all of them have."""
        rows, columns = align_predictions({"time": time, "status": status}, markers, cluster)
        coding = status_coding(rows.columns["status"], event, competing)
        outcome = coding.follow_up(rows.columns["status"], rows.columns["time"])
        events = outcome.events
        if not events.any():
            raise FitError(f"No row has the event ({coding}). Check the status and event=.")
        clusters = rows.clusters()
        return cls(
            outcome,
            {name: as_numbers(values) for name, values in columns.items()},
            np.arange(len(events)) if clusters is None else clusters,
            rows.columns["time"].index,
            (event_note(coding, events, clusters), *rows.notes),
            rows.source,
        )

    @property
    def time(self) -> np.ndarray:
        return self.outcome.time

    @property
    def events(self) -> np.ndarray:
        return self.outcome.events

    def shared_fields(self, *caveats: str) -> dict[str, Any]:
        """The fields of a ``SurvivalResult`` that come from its rows."""
        return {
            "notes": (*self.notes, *caveats),
            "caveats": caveats,
            "source": self.source,
            "wording": wording_of(type(self.outcome)),
            "markers": tuple(self.markers),
            "clustered": bool(self.clusters.max() + 1 < len(self.clusters)),
        }

    def risk_horizon(self, times: ArrayLike) -> float:
        """The one horizon that the markers are risks for."""
        for name, risk in self.markers.items():
            outside = (risk < 0) | (risk > 1)
            if outside.any():
                raise DataError(
                    f"{name!r} must be the probability of the event by the horizon, but is "
                    f"outside 0 to 1 in rows {listed(self.labels[outside])}. "
                    "For a model, use fit.predict(data, time=...)."
                )
        horizon, *others = checked_horizons(self.outcome, times)
        if others:
            raise OptionError("A risk belongs to one horizon. Make one call for each of times.")
        return horizon

    def patients(self, rows: np.ndarray) -> int:
        return len(np.unique(self.clusters[rows]))

    def patient_counts(self, horizon: float) -> tuple[int, int]:
        """The patients with a case, and those with a control."""
        cases, controls = cases_and_controls(self.outcome, horizon)
        return self.patients(cases), self.patients(controls)

    def keys(self, horizon: float) -> dict[str, float]:
        """The horizon and its counts of rows, as columns of a tidy frame."""
        cases, controls = (int(rows.sum()) for rows in cases_and_controls(self.outcome, horizon))
        censored = len(self.time) - cases - controls
        return {"time": horizon, "cases": cases, "controls": controls, "censored": censored}

    def thin_notes(self, horizons: Sequence[float]) -> tuple[Note, ...]:
        """A caveat on the horizons that rest on a handful of patients."""
        thin = [float(t) for t in horizons if min(self.patient_counts(t)) < FEW_PATIENTS]
        if not thin:
            return ()
        return (_THIN(times=thin, few=FEW_PATIENTS),)
