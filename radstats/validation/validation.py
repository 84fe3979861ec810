"""The result of ``validate``."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from radstats.inference.metrics import Key, Metrics
from radstats.inference.survival.cohort import FEW_PATIENTS
from radstats.models.fit import Fit
from radstats.result import Estimate, Plot, Result
from radstats.tables.cells import Cell, Count, Name, Number, Percent, Text
from radstats.tables.statistics import cell_for, label_for
from radstats.tables.styles import plain
from radstats.tables.table import Row, Span, Table
from radstats.validation.stability import Instability
from radstats.validation.supplement import Supplement

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METHOD_LABELS = {"cv": "Cross-validation", "harrell": "Optimism bootstrap", "632+": ".632+"}
_MOST_FEATURES = 20
_LEAST_SLOPE = 0.8


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Validation(Result):
    """Apparent and corrected performance. ``fit`` is the apparent model."""

    fit: Fit
    metrics: Metrics
    method_names: tuple[str, ...]
    fold_plan: str | None
    n_bootstraps: int
    by: str | None
    level: float
    seed: int
    curves: Mapping[str, tuple[np.ndarray, np.ndarray]]
    instability: Instability
    supplement: Supplement
    risk_time: float | None = None

    @property
    def rows_used(self) -> pd.Series:
        return self.fit.rows_used

    def get(self, statistic: str, **keys: object) -> Estimate:
        """As for any result. Without ``method=``, it is the first method that was asked for."""
        if self._rows(statistic)["method"].notna().any():
            keys = {"method": self.method_names[0], **keys}
        return super().get(statistic, **keys)

    def concerns(self) -> list[str]:
        key = self.metrics.primary
        primary = self.get(**key.row())
        concerns = list(self.supplement.concerns)
        if primary.lower <= 0.5:
            concerns.append(
                f"The corrected {key_label(key)}, {plain(_interval(primary))}, is compatible with "
                "chance. Is there any signal?"
            )
        for row in self._overall("calibration_slope").itertuples():
            if row.upper < 1 or row.lower > 1 or row.estimate < _LEAST_SLOPE:
                way = "extreme" if row.estimate < 1 else "close together"
                concerns.append(
                    f"The corrected {key_label(key_of(row)).lower()} is {plain(_interval(row))}: "
                    f"predicted risks are too {way}. Will the model be recalibrated?"
                )
        thin = [f"{t:g}" for t, counts in self._horizons().items() if min(counts) < FEW_PATIENTS]
        if thin:
            concerns.append(
                f"At time {', '.join(thin)} there are under {FEW_PATIENTS} cases, or controls. "
                "Can the estimates there be relied on?"
            )
        return concerns

    def _tables(self) -> dict[str, Table]:
        tables = {"performance": self._performance_table(), **self.supplement.tables}
        if self.by is not None:
            tables["subgroups"] = self._subgroup_table()
        if len(self._rows(f"{self.metrics.primary.statistic}_without")):
            tables["drop_each"] = self._drop_each_table()
        if self._selects:
            tables["selection"] = self._selection_table()
        return tables

    def _plots(self) -> dict[str, Plot]:
        held_out = "cross-validation folds" if self.fold_plan else "out-of-bag samples"
        horizon, plots = self._at_risk_time, {}
        if len(self.metrics.times) > 1:
            caption = f"AUC(t): apparent, and corrected with pointwise {100 * self.level:g}% CIs."
            plots["auc"] = Plot(caption, self._draw_auc)
        if self.curves:
            caption = f"ROC curves{horizon}: apparent, and averaged over the {held_out}."
            plots["roc"] = Plot(caption, self._draw_roc)
        if self._selects:
            caption = f"How often each feature reached the final fit, in {self._varied}."
            plots["selection"] = Plot(caption, self._draw_selection)
        caption = f"How far each row's predicted risk{horizon} moved in {self._varied}."
        return {
            **plots,
            **self.supplement.plots,
            "instability": Plot(caption, self._draw_instability),
        }

    def _methods(self) -> str:
        ways = {
            "cv": f"{self.fold_plan}, stratified by outcome, with ranking statistics computed "
            "within folds and intervals widened by how much the model changed between them",
            "harrell": f"the optimism bootstrap with {self.n_bootstraps} resamples "
            "(Harrell et al. 1996)",
            "632+": f"the .632+ bootstrap with {self.n_bootstraps} resamples "
            "(Efron and Tibshirani 1997)",
        }
        together = ", and kept each patient's rows together" * bool(self.fit.layout.cluster)
        sentences = [
            "Performance was corrected for optimism by "
            + "; and by ".join(ways[name] for name in self.method_names)
            + ".",
            f"Every resample repeated all steps of model building{together} (seed {self.seed}).",
        ]
        if self.risk_time is not None:
            sentences.append("Discrimination was measured by Harrell's C (Harrell et al. 1982).")
        if self.metrics.times:
            sentences.append(
                "At each horizon, cases had had the event by then and controls were followed "
                "beyond it, with inverse probability of censoring weights (Uno et al. 2007)."
            )
        if self.n_bootstraps:
            sentences.append(
                "Bootstrap intervals were out-of-bag percentiles, moved to the estimate."
            )
        sentences.append(
            "The instability of predictions was their mean absolute change between the model and "
            "its refits (Riley and Collins 2023)."
        )
        if "drop_each" in self._tables():
            sentences.append(
                "Each variable's contribution was assessed by dropping it from the final fit of "
                "every resample."
            )
        return " ".join([self.fit.methods_text, *sentences, *self.supplement.methods])

    @property
    def _at_risk_time(self) -> str:
        return "" if self.risk_time is None else f" at time {self.risk_time:g}"

    def _horizons(self, **group: Any) -> dict[float, tuple[int, int]]:
        """The cases and controls at each horizon."""
        keys = [key for key in self._performance_keys() if key.time is not None]
        rows = [self.get(**key.row(), **group) for key in keys]
        return {row.time: (int(row.cases), int(row.controls)) for row in rows}

    @property
    def _varied(self) -> str:
        if self.n_bootstraps:
            return f"{self.n_bootstraps} bootstrap refits of the whole model"
        return f"the refits of {self.fold_plan}"

    @property
    def _selects(self) -> bool:
        frequencies = self._rows("selection_frequency")["estimate"]
        block = self.fit.layout.block
        return len(frequencies) > 0 and (len(frequencies) < len(block) or frequencies.min() < 1)

    def _rows(self, statistic: str) -> pd.DataFrame:
        return self.estimates[self.estimates["statistic"] == statistic]

    def _overall(self, statistic: str) -> pd.DataFrame:
        rows = self._rows(statistic)
        rows = rows[rows["method"] == self.method_names[0]]
        return rows[rows["group"].isna()] if "group" in rows else rows

    def _side_by_side(self, caption: Cell, first: list[Cell], rows: list[Row]) -> Table:
        """A table whose last columns are the apparent value and each correction."""
        columns = [*first, "Apparent", *(_METHOD_LABELS[name] for name in self.method_names)]
        span = Span(f"Corrected ({100 * self.level:g}% CI)", len(first) + 1, len(columns) - 1)
        return Table(caption, columns, rows, spans=[span])

    def _cells(self, statistic: str, **keys: Any) -> list[Cell]:
        found = [self.get(statistic, **keys, method=name) for name in self.method_names]
        return [cell_for(statistic, found[0].apparent), *map(_interval, found)]

    def _performance_keys(self) -> list[Key]:
        rows = self.estimates[self.estimates["method"].notna()]
        rows = rows[~rows["statistic"].str.endswith("_without")]
        return list(dict.fromkeys(map(key_of, rows.itertuples())))

    def _performance_table(self) -> Table:
        rows = [Row([key_label(k), *self._cells(**k.row())]) for k in self._performance_keys()]
        caption = f"{self.fit.title}: internal validation"
        primary = self.get(**self.metrics.primary.row())
        plans = [self.fold_plan, self.n_bootstraps and f"{self.n_bootstraps} bootstrap samples"]
        notes: list[Cell] = [
            *self.supplement.notes,
            f"All steps were repeated in {' and '.join(str(plan) for plan in plans if plan)}.",
            Text(
                "A row's predicted risk{} moved by {} percentage points on average in {}.",
                self._at_risk_time,
                Number(100 * self["prediction_instability"].estimate, 1),
                self._varied,
            ),
        ]
        notes += [
            f"At time {time:g}: {cases:,} cases (event by then) and {controls:,} controls."
            for time, (cases, controls) in self._horizons().items()
        ]
        if not np.isnan(primary.mc_error):
            notes.append(f"Monte Carlo error of the first estimate: {primary.mc_error:.2g}.")
        if "harrell" in self.method_names and self._selects:
            notes.append(
                "The optimism bootstrap stays too hopeful when features are chosen from many."
            )
        return self._side_by_side(caption, ["Statistic"], rows).with_notes(*notes)

    def _subgroup_table(self) -> Table:
        rows, notes = [], []
        groups = self.estimates["group"].dropna()
        for group in groups[~groups.isin(self.supplement.groups)].unique():
            counts = self.get(**self.metrics.primary.row(), group=group)
            sizes = Count(int(counts.n)), Count(int(counts.events))
            label = f"{group:g}" if isinstance(group, float) else str(group)
            rows.append(Row([Text("{} (n = {}; {} events)", label, *sizes)], heading=True))
            rows += [
                Row([key_label(key), *self._cells(**key.row(), group=group)], indent=1)
                for key in self._performance_keys()
            ]
            notes += [
                f"{label}, at time {time:g}: {cases:,} cases and {controls:,} controls."
                for time, (cases, controls) in self._horizons(group=group).items()
            ]
        caption = Text("Performance within subgroups of {}", Name(str(self.by)))
        table = self._side_by_side(caption, ["Statistic"], rows)
        return table.with_notes("The model was trained on all subgroups together.", *notes)

    def _drop_each_table(self) -> Table:
        key, method = self.metrics.primary, self.method_names[0]
        whole = self.get(**key.row())
        dropped = key._replace(statistic=f"{key.statistic}_without")

        def row(label: Cell, found: Estimate) -> Row:
            cells = [cell_for(key.statistic, found.apparent), _interval(found, key.statistic)]
            change = cell_for(key.statistic, found.estimate - whole.estimate)
            return Row([label, *cells, None if found is whole else change])

        rows = [
            row(Name(name), self.get(**dropped._replace(term=name).row()))
            for name in self._rows(dropped.statistic)["term"].unique()
        ]
        return Table(
            f"{key_label(key)} with each variable left out",
            ["Left out", "Apparent", f"Corrected ({100 * self.level:g}% CI)", "Change"],
            [row("None", whole), *rows],
            notes=[
                "In every resample it was dropped after selection, and the rest refitted.",
                f"Correction: {_METHOD_LABELS[method].lower()}.",
            ],
        )

    def _selection_table(self) -> Table:
        chosen = set(self.fit.selected)
        frequencies = self._rows("selection_frequency")
        rows = [
            Row([Name(row.term), Percent(row.estimate), "Yes" if row.term in chosen else "No"])
            for rank, row in enumerate(frequencies.itertuples())
            if rank < _MOST_FEATURES or row.term in chosen
        ]
        notes = [f"The share of {self._varied} that kept the feature."]
        if len(rows) < len(frequencies):
            notes.append(f"{len(frequencies) - len(rows)} features kept less often are not shown.")
        columns = ["Feature", "Kept in resamples", "In the model"]
        return Table("Stability of the selected features", columns, rows, notes=notes)

    def _draw_roc(self) -> "Figure":
        from radstats.figures.roc import roc_plot

        return roc_plot(self.curves)

    def _draw_auc(self) -> "Figure":
        from radstats.figures.time_auc import AucCurve, time_auc_plot

        times, curves = np.array(self.metrics.times), {}
        for name in self.method_names:
            found = [self.get("auc", time=time, method=name) for time in self.metrics.times]
            parts = np.array([[row.estimate, row.lower, row.upper, row.apparent] for row in found])
            curves[_METHOD_LABELS[name]] = AucCurve(times, *parts.T[:3])
        curves["Apparent"] = AucCurve(times, *[parts[:, 3]] * 3)
        return time_auc_plot(curves, time_label=f"Time ({self.fit.layout.response.time})")

    def _draw_selection(self) -> "Figure":
        from radstats.figures.selection import selection_frequency_plot

        rows = self._rows("selection_frequency")
        return selection_frequency_plot(list(rows["term"]), rows["estimate"])

    def _draw_instability(self) -> "Figure":
        from radstats.figures.instability import instability_plot

        spread = self.instability
        return instability_plot(spread.apparent, spread.lower, spread.upper)


def key_of(row: Any) -> Key:
    """The key of a tidy row."""
    parts = [getattr(row, name, None) for name in ("time", "term")]
    return Key(row.statistic, *(None if pd.isna(part) else part for part in parts))


def key_label(key: Key) -> str:
    """Such as "AUC at time 12", or "Sensitivity (cutoff: 95% sensitivity)"."""
    horizon = "" if key.time is None else f" at time {key.time:g}"
    return (
        label_for(key.statistic) + horizon + ("" if key.term is None else f" (cutoff: {key.term})")
    )


def _interval(row: Any, statistic: str | None = None) -> Cell:
    return cell_for(statistic or row.statistic, row.estimate, row.lower, row.upper)
