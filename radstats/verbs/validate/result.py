"""The result of ``validate``: its predictions, its questions and its Methods."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from radstats.inference.survival.cohort import FEW_PATIENTS
from radstats.notes import ModelMethods, Sentence, ask
from radstats.resampling.methods import cross_validation_methods
from radstats.result import Plot
from radstats.tables.table import Table
from radstats.verbs.performance.rows import performance_concerns
from radstats.verbs.validate.figures import validation_plots
from radstats.verbs.validate.tables import validation_tables
from radstats.verbs.validate.validated import Validated

_CORRECTED_BY = Sentence(
    "validation_corrected_by", "Performance was corrected for optimism by {ways:*; and by }."
)
_BY_FOLDS = Sentence(
    "validation_by_folds",
    "{plan}, stratified by outcome",
)
_BY_OPTIMISM = Sentence(
    "validation_by_optimism", "the optimism bootstrap with {n} resamples ({@Harrell et al. 1996})"
)
_BY_632 = Sentence(
    "validation_by_632", "the .632+ bootstrap with {n} resamples ({@Efron and Tibshirani 1997})"
)
_REPEATED = Sentence(
    "validation_repeated", "Every resample repeated all steps of model building (seed {seed:d})."
)
_REPEATED_BY_PATIENT = Sentence(
    "validation_repeated_by_patient",
    "Patients were the unit of resampling, and every resample repeated all steps of model "
    "building (seed {seed:d}).",
)
_PERCENTILES = Sentence(
    "validation_percentiles",
    "Bootstrap intervals were out-of-bag percentiles, moved to the estimate.",
)()
_INSTABILITY = Sentence(
    "validation_instability",
    "The instability of predictions was their mean absolute change between the model and its "
    "refits ({@Riley and Collins 2023}).",
    detail=True,
)()
_DROPPED_EACH = Sentence(
    "validation_dropped_each",
    "Each variable's contribution was assessed by dropping it from the final fit of every "
    "resample.",
    detail=True,
)()
_THIN = Sentence(
    "validation_thin_horizons", "At {times:time} there are under {least} cases, or controls."
)
_RELIED_ON = Sentence("validation_relied_on", "Can the estimates there be relied on?")()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Validation(Validated):
    """Apparent and corrected performance. ``fit`` is the apparent model."""

    def predictions(self) -> pd.DataFrame:
        """Each row's predictions by the refits that did not see its patient, averaged.

        Returns
        -------
        DataFrame
            On the data's index: the ``risk`` or, for survival, the ``score`` and a column such as
            ``risk_24`` for each horizon; for classes, one for each. A row that was left out, or
            never held out, is missing. A mean is less extreme than one model's risks, so take
            performance from this result and not from these.
        """
        held_out, metrics = self.held_out_predictions, self.metrics
        columns = {"score": held_out.prediction.score} if metrics.kind.has_horizons else {}
        for target in metrics.targets:
            own = target.level if target.time is None else f"{target.time:g}"
            name = "risk" if own is None else f"risk_{own}"
            columns[name] = metrics.kind.predicted(held_out.prediction, target)[1]
        positions = np.flatnonzero(self.rows_used)[held_out.rows]
        means = pd.DataFrame(columns).groupby(positions).mean()
        return means.reindex(range(len(self.rows_used))).set_axis(self.rows_used.index)

    def concerns(self) -> list[str]:
        concerns = [
            *self.breakdown.concerns,
            *performance_concerns(self._questioned(), corrected=True).values(),
        ]
        if thin := [
            t for t, counts in self._horizon_counts().items() if min(counts) < FEW_PATIENTS
        ]:
            concerns.append(ask(_THIN(times=thin, least=FEW_PATIENTS), _RELIED_ON))
        return concerns

    def _tables(self) -> dict[str, Table]:
        return validation_tables(self)

    def _plots(self) -> dict[str, Plot]:
        return validation_plots(self)

    def _models(self) -> list[ModelMethods]:
        return [self.fit._model_methods]

    def _methods(self) -> list[str]:
        ways = {
            "cv": _BY_FOLDS(plan=self.fold_plan),
            "harrell": _BY_OPTIMISM(n=self.n_bootstraps),
            "632+": _BY_632(n=self.n_bootstraps),
        }
        sentences = [
            _CORRECTED_BY(ways=[ways[name] for name in self.method_names]),
            (_REPEATED_BY_PATIENT if self.fit._layout.cluster else _REPEATED)(seed=self.seed),
            *(cross_validation_methods(self.metrics, self.fold_plan) if self.fold_plan else ()),
            *self.metrics.kind.resampling_methods(self.metrics.times),
            *self.metrics.methods(),
        ]
        if self.n_bootstraps:
            sentences.append(_PERCENTILES)
        sentences.append(_INSTABILITY)
        if self._drops_each():
            sentences.append(_DROPPED_EACH)
        return [*sentences, *self.breakdown.methods]

    def _questioned(self) -> pd.DataFrame:
        """The first method's primary statistic and calibration, over all rows."""
        statistics = [self.metrics.kind.primary.name]
        statistics += [metric.name for metric in self.metrics.metrics if metric.faults]
        rows = self.estimates[self.estimates["statistic"].isin(statistics)]
        rows = rows[rows["method"] == self.method_names[0]]
        return rows[rows["group"].isna()] if "group" in rows else rows
