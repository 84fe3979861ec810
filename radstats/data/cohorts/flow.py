"""An account of every patient and row between the source table and the analysis."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from radstats.data.columns import as_frame, require_columns
from radstats.data.patients import ClusterChoice, find_patients
from radstats.errors import DataError, OptionError, listed
from radstats.notes import ROWS_HEADING, Note, Sentence, in_figure
from radstats.result import Plot, Result, Source, tidy_frame
from radstats.tables.cells import Cell, Count
from radstats.tables.labels import in_mid_sentence
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EXCLUDED = Sentence(
    "flow_excluded", "A patient counts as excluded once none of their observations is left."
)
_BEGAN = Sentence("flow_began", "The study began with {size}.")
_COHORT_HAD = Sentence("flow_cohort_had", "The {cohort} cohort had {size}.")
_IN_COHORT = Sentence("flow_in_cohort", "the {cohort} cohort's {size}")
_LOSS = Sentence("flow_loss", "{size} ({reason})")
_LEFT = Sentence("flow_left", "Of {first}, we excluded {losses:and}, which left {final}.")
_PATIENTS_AND_ROWS = Sentence(
    "flow_patients_and_rows", "{patients} {patients:patient|patients}, {rows} {rows:#row|#rows}"
)
_WITH_ROWS = Sentence(
    "flow_patients_with_rows",
    "{patients} {patients:patient|patients} with {rows} {rows:#row|#rows}",
)
_WITH_RECORDS = Sentence(
    "flow_patients_and_records", "{patients} {patients:patient|patients} with {rows} {unit}"
)
_ROWS = Sentence("flow_rows", "{n} {n:#row|#rows}")
_RECORDS = Sentence("flow_records", "{n} {unit}")
_INCLUDING = Sentence("flow_including", "{rows}, including all those of {patients}")
_PATIENTS = Sentence("flow_patients", "{n} {n:patient|patients}")


@dataclass(frozen=True, eq=False)
class _Stage:
    """The rows per patient after a step. With no ``reason``, the step excluded nothing.

    Rows that were later reshaped are not what the report calls a row, so they have a ``unit``.
    """

    label: str
    rows: pd.Series
    reason: str | None = None
    unit: str | None = None


class Flow(Result):
    """Count the patients and rows that each step of an analysis loses, and why.

    Give the flow to ``join``, ``delta`` and ``split`` as ``flow=``, and make exclusions through
    it. Each step must start from the rows that the last one left, so the numbers add up.

    Parameters
    ----------
    data
        The table that the study starts from.
    cluster
        The column that identifies the patient, or False if each row is a patient. By default,
        one that is named as a patient id and repeats.
    label
        The text of the first box.

    See Also
    --------
    join, split, Report

    Examples
    --------
    >>> import pandas as pd
    >>> data = pd.DataFrame({"patient": ["a", "a", "b", "c"], "diameter": [12, 2, 3, 20]})
    >>> flow = Flow(data, cluster="patient")
    >>> data = flow.exclude(data, data.diameter < 5, "Nodule under 5 mm")
    >>> flow["patients_remaining"].estimate, flow["rows_remaining"].estimate
    (2.0, 2.0)
    """

    def __init__(
        self, data: pd.DataFrame, *, cluster: ClusterChoice = None, label: str = "Assessed"
    ) -> None:
        data = as_frame(data)
        patients = find_patients(data, cluster)
        self.cluster = patients.column
        # The chain under None is the trunk; a split adds one chain per part.
        self._chains: dict[str | None, list[_Stage]] = {None: [_Stage(label, self._count(data))]}
        super().__init__(estimates=self._tidy(), notes=patients.notes, source=Source.of(data))

    def exclude(self, data: pd.DataFrame, where: pd.Series, reason: str) -> pd.DataFrame:
        """Return the rows of ``data`` where the condition is false, and record the others."""
        data = as_frame(data)
        kept = data[~_row_flags(data, where)].copy()
        self.record(data, kept, reason)
        return kept

    def record(self, before: pd.DataFrame, after: pd.DataFrame, reason: str) -> None:
        """Record that the rows of ``before`` which ``after`` lacks were lost for ``reason``."""
        chain = self._chain_of(before)
        rows = self._count(after)
        gained = rows.index[rows > chain[-1].rows.reindex(rows.index, fill_value=0)]
        if len(gained):
            raise DataError(
                f"The step {reason!r} should only remove rows, but adds some ({listed(gained)}). "
                "Record a change in what a row stands for with flow.reshape()."
            )
        self._add(chain, _Stage("Remaining", rows, reason))

    def reshape(
        self, before: pd.DataFrame, after: pd.DataFrame, label: str, *, were: str = "records"
    ) -> None:
        """Record that the same patients now have other rows, as when visits become columns.

        ``were`` is what the rows were until then, such as "scans".
        """
        chain = self._chain_of(before)
        rows = self._count(after)
        changed = rows.index.symmetric_difference(chain[-1].rows.index, sort=False)
        if len(changed):
            raise DataError(
                f"The step {label!r} loses or adds patients ({listed(changed)}). Exclude them "
                "with flow.exclude() first. If a patient has several rows, give the flow cluster=."
            )
        for earlier in (self._chains[None], chain):
            earlier[:] = [replace(stage, unit=stage.unit or were) for stage in earlier]
        self._add(chain, _Stage(label, rows))

    def analysed(self, data: pd.DataFrame, result: Any, reason: str = "Missing values") -> None:
        """Record the rows of ``data`` that a fit or a validation left out."""
        data = as_frame(data)
        if not isinstance(getattr(result, "rows_used", None), pd.Series):
            raise OptionError(
                f"A {type(result).__name__} does not say which rows it used. "
                "Give a fit or a validation, as in flow.analysed(data, model.fit(data))."
            )
        used = data[_row_flags(data, result.rows_used)]
        self._add(self._chain_of(data), _Stage("Analysed", self._count(used), reason))

    def branch(self, data: pd.DataFrame, parts: Mapping[str, pd.DataFrame]) -> None:
        """Record that the patients were divided, such as into development and test cohorts."""
        data = as_frame(data)
        if len(self._chains) > 1:
            raise OptionError("This flow is already divided. Start another for a further split.")
        whole = self._chain_of(data)[-1].rows
        counts = {name: self._count(part) for name, part in parts.items()}
        together = pd.concat(counts.values())
        if self.cluster is None:
            together = together.groupby(level=0).sum()
        if not _same_rows(together, whole):
            raise DataError(
                f"The parts {listed(parts)} must hold every row once, and no patient may be in "
                "two of them. Divide the data by patient, as rs.split() does."
            )
        for name, rows in counts.items():
            self._add(self._chains.setdefault(name, []), _Stage(name, rows))

    def note(self, text: str) -> None:
        """Add a footnote to the table."""
        object.__setattr__(self, "notes", (*self.notes, text))

    def lost(self) -> pd.DataFrame:
        """Each patient who lost rows: the reason, the rows lost and the rows left."""
        if self.cluster is None:
            raise OptionError("To list the patients, name their column: rs.Flow(data, cluster=).")
        losses = [
            (patient, stage.reason, rows - stage.rows.get(patient, 0), stage.rows.get(patient, 0))
            for _, last, stage in self._steps()
            if last is not None and stage.reason is not None
            for patient, rows in last.rows.items()
            if rows > stage.rows.get(patient, 0)
        ]
        return pd.DataFrame(losses, columns=[self.cluster, "reason", "rows_lost", "rows_left"])

    def _count(self, data: pd.DataFrame) -> pd.Series:
        data = as_frame(data)
        if self.cluster is None:
            return pd.Series({"rows": len(data)})
        require_columns(data, [self.cluster])
        ids = data[self.cluster]
        if ids.isna().any():
            raise DataError(
                f"The id {self.cluster!r} is missing in rows {listed(data.index[ids.isna()])}, so "
                "patients cannot be counted. Fill in those ids, or drop the rows first."
            )
        return ids.astype(object).value_counts(sort=False)

    def _open_chains(self) -> list[list[_Stage]]:
        """The trunk or, after a split, its parts."""
        trunk, *parts = self._chains.values()
        return parts or [trunk]

    def _chain_of(self, data: pd.DataFrame) -> list[_Stage]:
        """The chain that ends in these rows."""
        rows = self._count(data)
        matching = [chain for chain in self._open_chains() if _same_rows(rows, chain[-1].rows)]
        if len(matching) > 1:
            raise DataError("Parts of equal size cannot be told apart. Give the flow cluster=.")
        if not matching:
            expected = " or ".join(self._size(chain[-1].rows) for chain in self._open_chains())
            raise DataError(
                f"These data ({self._size(rows)}) are not the rows that the flow's last step left "
                f"({expected}). Pass on what that step returned, or record what happened since "
                "with flow.record(before, after, reason)."
            )
        return matching[0]

    def _add(self, chain: list[_Stage], stage: _Stage) -> None:
        chain.append(stage)
        object.__setattr__(self, "estimates", self._tidy())

    def _steps(self) -> Iterator[tuple[str | None, _Stage | None, _Stage]]:
        """Every stage, with its part and the stage before it."""
        for part, chain in self._chains.items():
            for last, stage in zip([None, *chain], chain, strict=False):
                yield part, last, stage

    def _totals(self, rows: pd.Series) -> np.ndarray:
        """Patients and rows."""
        return np.array([rows.sum() if self.cluster is None else len(rows), rows.sum()])

    def _size(self, rows: pd.Series) -> str:
        return _counted(self._totals(rows), with_rows=True)

    def _tidy(self) -> pd.DataFrame:
        found: list[tuple[str, str | None, str | None, np.ndarray]] = []
        for part, last, stage in self._steps():
            totals = self._totals(stage.rows)
            if last is not None and stage.reason is not None:
                found.append(("excluded", stage.reason, part, self._totals(last.rows) - totals))
            found.append(("remaining", stage.reason or stage.label, part, totals))
        final = np.sum([self._totals(chain[-1].rows) for chain in self._open_chains()], axis=0)
        found.append(("remaining", None, None, final))
        return tidy_frame(
            {"statistic": f"{unit}_{kind}", "term": term, "group": part, "estimate": count}
            for kind, term, part, totals in found
            for unit, count in zip(("patients", "rows"), totals, strict=True)
        )

    def _with_rows(self) -> bool:
        return any(np.ptp(self._totals(stage.rows)) for _, _, stage in self._steps())

    def _counted_at(self, stage: _Stage, totals: np.ndarray) -> Note:
        """Rows are counted where they are not just the patients."""
        peers = (each for _, _, each in self._steps() if each.unit == stage.unit)
        with_rows = any(np.ptp(self._totals(each.rows)) for each in peers)
        if with_rows and stage.unit:
            return _WITH_RECORDS(patients=totals[0], rows=totals[1], unit=stage.unit)
        return _counted(totals, with_rows=with_rows)

    def _lost_at(self, last: _Stage, stage: _Stage) -> Note:
        """Where patients who stay lose rows too, those are not put down to the excluded."""
        patients, n = lost = self._totals(last.rows) - self._totals(stage.rows)
        if self.cluster is None or n == last.rows.drop(stage.rows.index).sum():
            return self._in_prose(stage, lost)
        rows = _RECORDS(n=n, unit=stage.unit) if stage.unit else _ROWS(n=n)
        return _INCLUDING(rows=rows, patients=_PATIENTS(n=patients)) if patients else rows

    def _tables(self) -> dict[str, Table]:
        is_reshaped = any(stage.unit for _, _, stage in self._steps())
        units: list[Cell] = ["Patients"]
        if self._with_rows():
            units.append("Records" if is_reshaped else ROWS_HEADING)

        def row(label: str, totals: np.ndarray, indent: int) -> Row:
            return Row([label, *(Count(int(n)) for n in totals[: len(units)])], indent=indent)

        rows = []
        for part, last, stage in self._steps():
            totals, depth = self._totals(stage.rows), int(part is not None and last is not None)
            if last is not None and stage.reason is not None:
                lost = self._totals(last.rows) - totals
                rows.append(row(f"Excluded: {stage.reason}", lost, depth + 1))
            rows.append(row(stage.label, totals, depth))
        table = Table("Flow of patients through the study", ["Step", *units], rows)
        if self._with_rows():
            table = table.with_notes(_EXCLUDED())
        return {"flow": table}

    def _plots(self) -> dict[str, Plot]:
        steps = list(self._steps())

        def draw() -> "Figure":
            from radstats.figures.flow import flow_figure

            texts: dict[str | None, tuple[list[str], list[str | None]]] = {}
            for part, last, stage in steps:
                boxes, losses = texts.setdefault(part, ([], []))
                totals = self._totals(stage.rows)
                boxes.append(f"{stage.label}\n{in_figure(self._counted_at(stage, totals))}")
                if last is not None:
                    lost = stage.reason and in_figure(self._lost_at(last, stage))
                    losses.append(lost and f"Excluded: {lost}\n{stage.reason}")
            trunk, *arms = texts.values()
            return flow_figure(*trunk, arms)

        return {"flow": Plot("Flow of patients through the study", draw)}

    def _in_prose(self, stage: _Stage, totals: np.ndarray) -> Note:
        counted = self._counted_at(stage, totals)
        return _WITH_ROWS(**counted.values) if _PATIENTS_AND_ROWS.among([counted]) else counted

    def _methods(self) -> list[Note]:
        sentences = []
        for part, chain in self._chains.items():
            first, final = (self._in_prose(chain[k], self._totals(chain[k].rows)) for k in (0, -1))
            losses = [
                _LOSS(reason=in_mid_sentence(stage.reason), size=self._lost_at(last, stage))
                for last, stage in pairwise(chain)
                if stage.reason is not None
                if last.rows.sum() > stage.rows.sum()
            ]
            if losses:
                whole = first if part is None else _IN_COHORT(cohort=part.lower(), size=first)
                sentences.append(_LEFT(first=whole, losses=losses, final=final))
            elif part is None:
                sentences.append(_BEGAN(size=first))
            else:
                sentences.append(_COHORT_HAD(cohort=part.lower(), size=first))
        return sentences


def _counted(totals: np.ndarray, *, with_rows: bool) -> Note:
    patients, rows = map(int, totals)
    return _PATIENTS_AND_ROWS(patients=patients, rows=rows) if with_rows else _PATIENTS(n=patients)


def _same_rows(first: pd.Series, second: pd.Series) -> bool:
    return len(first) == len(second) and first.to_dict() == second.to_dict()


def _row_flags(data: pd.DataFrame, flags: pd.Series) -> np.ndarray:
    """One boolean per row of ``data``; a Series is paired by its labels."""
    if np.shape(flags) != (len(data),):
        raise DataError(
            f"The data have {len(data)} rows, and need one True or False for each, such as "
            "data.age < 18. Take the condition, or the result, from these same data."
        )
    values = flags if isinstance(flags, pd.Series) else pd.Series(flags, index=data.index)
    if not values.index.equals(data.index):
        if values.index.has_duplicates or set(values.index) != set(data.index):
            raise DataError("The condition has other row labels than the data. Take it from them.")
        values = values.reindex(data.index)
    if values.isna().any() or pd.api.types.infer_dtype(values) != "boolean":
        raise DataError(
            "The condition must be True or False in every row, such as data.age < 18. "
            "Exclude rows where it is unknown in a step of their own."
        )
    return values.to_numpy(dtype=bool)
