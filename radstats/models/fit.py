"""A fitted model: it predicts, and it is a result."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

import numpy as np
import pandas as pd

from radstats.data.arrays import cluster_codes
from radstats.data.columns import as_frame
from radstats.data.layout import Counts
from radstats.data.sample import Sample
from radstats.errors import DataError, OptionError, RadstatsWarning
from radstats.models.cutoffs import check_time, group_names
from radstats.models.procedure import Procedure
from radstats.models.recalibration import recalibrate
from radstats.models.row_checks import RowChecks, happened
from radstats.models.signature.learnt import ScoredChain
from radstats.models.training_data.case_mix import ObservedRisk
from radstats.models.training_data.concerns import (
    collinearity_concerns,
    few_events_concerns,
)
from radstats.models.training_data.leak import remember, remember_risks
from radstats.models.training_data.row_filter import RowFilter
from radstats.notes import ModelMethods, Note, Sentence, paragraph
from radstats.outcomes.kind import Line
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.prediction import FrozenCutoff
from radstats.result import Plot, Source, tidy_frame
from radstats.saving.spec import declared_model
from radstats.saving.write import write
from radstats.steps.base import NOT_ADAPTED
from radstats.steps.combat import TOO_SMALL_TO_ADAPT
from radstats.tables.cells import Name, Number, Text
from radstats.tables.table import Row, Table

Elaborated = TypeVar("Elaborated", bound="Fit")

_NAMES_FROM_ELSEWHERE = ("summary", "coef", "coef_", "params")

_ADAPTED = Sentence(
    "fit_adapted", "Adapting used the new patients' features but not their outcomes."
)
_CASE_MIX_REMOVED = Sentence(
    "fit_case_mix_removed",
    "It also removes real differences in case mix between those patients and the training {#rows}.",
)
_RECALIBRATED = Sentence("fit_recalibrated", "{title}, recalibrated")
_PREDICTORS = Sentence("fit_predictors", "{n} predictors")
_POSITIVE = Sentence("fit_positive", "A score at or above the cutoff is positive.")


class Declared(Protocol):
    """A ``Model``, which itself makes fits and so cannot be named here."""

    def resolve(self, data: pd.DataFrame) -> Procedure: ...


@dataclass(frozen=True, eq=False)
class Training:
    """What a fit was made from. It holds patients, so it stays in memory and is never saved."""

    model: Declared
    procedure: Procedure
    sample: Sample
    data: pd.DataFrame
    rows_used: pd.Series
    notes: tuple[str, ...]
    seed: int
    # The other columns of those rows, among which a report looks for lesion size.
    unused: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(RowChecks):
    """A fitted model. It makes no claim of performance.

    See Also
    --------
    validate, evaluate, load
    """

    title: str
    description: str
    _model_methods: ModelMethods
    _counts: Counts
    _observed_risk: ObservedRisk | None = None
    _collinear: tuple[str, ...] = ()
    _recalibration_sources: tuple[Source, ...] = ()
    _row_filters: tuple[RowFilter, ...] = ()
    _recalibration_rows: tuple[pd.DataFrame, ...] = field(default=(), metadata={"saved": False})
    _training: Training | None = field(default=None, metadata={"saved": False})
    _seed: int | None = None
    # The declared model of a loaded fit, as its file holds it.
    _spec: dict[str, Any] | None = None

    @property
    def model(self) -> Any:
        """The declared model, which can be fitted again or validated, also after loading.

        It knows nothing of a later ``adapt`` or ``recalibrate``.
        """
        return declared_model(self._spec) if self._training is None else self._training.model

    @property
    def selected(self) -> list[str]:
        """The features of the block that the model kept."""
        return list(self._predictor.selected)

    @property
    def cutoffs(self) -> tuple[FrozenCutoff, ...]:
        return self._predictor.cutoffs

    @property
    def _after_imputation(self) -> bool:
        """Whether a predictor that the fit reads was filled in just once for some training row."""
        incomplete = {each.name for each in self._case_mix if each.n < self._counts.rows}
        return bool(incomplete - self._predictor.drawn())

    @property
    def rows_used(self) -> pd.Series:
        """Which rows of the data the model was fitted to."""
        return self._require_training("rows_used").rows_used

    def predict(self, data: pd.DataFrame, *, time: float | None = None) -> pd.Series:
        """One prediction per row, on the data's index; columns are found by name.

        It is the risk of a binary outcome. For survival it is the score, or with ``time`` the risk
        by then. A row that lacks a needed value gets a missing prediction, or with ``Impute``
        the training rows' fill; either comes with a warning, as do values far outside training.

        Returns
        -------
        pandas.Series

        See Also
        --------
        classify
        """
        data = as_frame(data)
        sample, complete = self._complete_rows(data)
        self._warn_of_inputs(data[complete])
        self._remember_own_rows(data, complete)
        values = np.full(len(data), np.nan)
        if complete.any():
            values[complete] = self._predictor.score(sample)
        if complete.any() and time is not None:
            check_time(time)
            scores = values.copy()
            self._check_strata(sample, data[complete])
            values[complete] = self._predictor.risk(sample, (time,))[:, 0]
            if np.isnan(values[complete]).any():
                raise OptionError(
                    f"time={time:g} is beyond the follow-up of the training patients, so the risk "
                    f"is unknown. Give an earlier time, in units of {self._layout.response.time!r}."
                )
            remember_risks(values, scores)
        is_score = kind_of(self._layout.response).has_horizons and time is None
        predictions = pd.Series(values, index=data.index, name="score" if is_score else "risk")
        predictions.attrs = dict(data.attrs)
        return predictions

    def scores(self, data: pd.DataFrame) -> pd.DataFrame:
        """Each signature's score and the linear predictor, on the data's index.

        A score has mean 0 and SD 1 in the training rows. Incomplete rows are as in ``predict``.
        A model that is not one regression has neither, and gives the columns of ``predict``.

        Returns
        -------
        pandas.DataFrame

        See Also
        --------
        Signature, predict
        """
        data = as_frame(data)
        sample, complete = self._complete_rows(data)
        chain, linear = self._predictor.sole(), self._predictor.linear_predictor(sample)
        if linear is None:
            return pd.DataFrame(self.predict(data))
        self._warn_of_inputs(data[complete])
        self._remember_own_rows(data, complete)
        names, columns = tuple[str, ...](), np.empty((len(sample), 0))
        if isinstance(chain, ScoredChain):
            names = chain.signatures.names
            columns = chain.transformed(sample).keep(names).block
        values = np.full((len(data), len(names) + 1), np.nan)
        values[complete] = np.column_stack([columns, linear])
        scores = pd.DataFrame(values, index=data.index, columns=[*names, "linear_predictor"])
        scores.attrs = dict(data.attrs)
        return scores

    def adapt(self, data: pd.DataFrame) -> Self:
        """A new fit that maps the unseen batches of ``data`` onto the training scale.

        The model needs a ``ComBat`` step. Outcomes are not read, and predictions for known batches
        stay as they were. A batch's real differences in case mix are removed with its scanner's,
        which the notes and the Methods text say.

        Returns
        -------
        Fit

        See Also
        --------
        ComBat, recalibrate
        """
        data = as_frame(data)
        sample, complete = self._complete_rows(data)
        if self._layout.cluster in data.columns:
            sample = replace(sample, clusters=cluster_codes(data[self._layout.cluster][complete]))
        predictor = self._predictor.adapt(sample)
        if predictor is self._predictor:
            warnings.warn(
                "Nothing was adapted: the data hold no new batch for a ComBat step of this model.",
                RadstatsWarning,
                stacklevel=2,
            )
            return self
        added = [note for note in predictor.notes() if note not in self._predictor.notes()]
        if happened(predictor.incidents(), NOT_ADAPTED):
            raise DataError(
                " ".join(note for note in added if TOO_SMALL_TO_ADAPT.within([note]))
                + " Merge it with a similar batch, known or new, or leave its rows out."
            )
        added.append(_ADAPTED())
        added.append(_CASE_MIX_REMOVED())
        return replace(
            self,
            _predictor=predictor,
            notes=tuple(dict.fromkeys([*self.notes, *added[:-2], paragraph(added[-2:])])),
            _model_methods=self._methods_with(added),
        )

    def classify(self, data: pd.DataFrame) -> pd.Series:
        """Apply the model's cutoffs. A row that has no prediction has no class.

        One cutoff gives True where the score reaches it. Two give the ordered groups ``low``
        (below both), ``middle`` and ``high`` (at or above both); more give ``middle 1`` and so on.

        Returns
        -------
        pandas.Series

        See Also
        --------
        predict
        """
        data = as_frame(data)
        if not self.cutoffs:
            raise OptionError("classify needs a cutoff. Declare one in the model, with cutoffs=.")
        sample, complete = self._complete_rows(data)
        self._warn_of_inputs(data[complete])
        reached = np.full(len(data), -1)
        if complete.any():
            reached[complete] = self._predictor.predict(sample).positive.sum(axis=1)
        if len(self.cutoffs) == 1:
            flags = pd.arrays.BooleanArray(reached > 0, ~complete)
            classes = pd.Series(flags, index=data.index, name="positive")
        else:
            names = pd.Index(group_names(len(self.cutoffs)))
            groups = pd.Categorical.from_codes(reached, names, ordered=True)
            classes = pd.Series(groups, index=data.index, name="risk_group")
        classes.attrs = dict(data.attrs)
        return classes

    def recalibrate(self, data: pd.DataFrame, *, method: str = "intercept") -> Self:
        """A new fit whose risks suit the patients in ``data``.

        ``"intercept"`` shifts the log odds, or for ``Cox`` estimates the baseline hazard afresh.
        ``"slope"`` also rescales the linear predictor. The order of the scores stays, and so do
        the patients that each cutoff calls positive.

        Returns
        -------
        Fit

        See Also
        --------
        adapt, evaluate

        Examples
        --------
        >>> import radstats as rs
        >>> nodules = rs.datasets.lidc()
        >>> dev, new = nodules[nodules.vendor == "GE"], nodules[nodules.vendor != "GE"]
        >>> fit = rs.Logistic("malignant ~ diameter").fit(dev).recalibrate(new)
        >>> bool(abs(fit.predict(new).mean() - new.malignant.mean()) < 1e-9)
        True
        """
        data = as_frame(data)
        update = recalibrate(self._predictor, self.needed, data, method)
        self._warn_of_inputs(data.dropna(subset=list(self.needed.complete_predictors)))
        source, fresh = Source.of(data), update.estimates()
        stale = {row["statistic"] for row in fresh}
        kept = self.estimates[~self.estimates["statistic"].isin(stale)]
        return replace(
            self,
            _predictor=update.predictor,
            estimates=tidy_frame([*kept.to_dict("records"), *fresh]),
            title=self.title if self._recalibration_sources else _RECALIBRATED(title=self.title),
            notes=(*self.notes, paragraph(update.disclosure), *update.remarks),
            _model_methods=self._methods_with([*update.disclosure, *update.remarks]),
            source=self.source.resting_on(source),
            _recalibration_rows=(*self._recalibration_rows, data.loc[update.used]),
            _recalibration_sources=(*self._recalibration_sources, source),
        )._rescaled(update.line)

    def _rescaled(self, line: Line) -> Self:
        """Bring what this kind of fit shows into step with its recalibrated predictor."""
        return self

    def save(self, path: str | os.PathLike[str], *, patient_values: bool = False) -> None:
        """Write a .json file for ``rs.load``, with the declared model and all that it learnt.

        The training rows are left out. Some learners cannot predict without values of single
        patients, as nearest neighbours and trees cannot: those need ``patient_values=True``.

        See Also
        --------
        load
        """
        cohorts = list(self._recalibration_rows)
        if self._training is not None:
            cohorts.append(pd.concat([self._training.data, self._training.unused], axis=1))
        # The outcome is left out, since recoding it makes no new patients.
        cohorts = [rows.drop(columns=list(self._layout.response.columns)) for rows in cohorts]
        needed = self.needed.predictors
        filters = (*self._row_filters, *filter(None, (RowFilter.of(c, needed) for c in cohorts)))
        write(replace(self, _row_filters=filters), path, patient_values=patient_values)

    def _remember_own_rows(self, data: pd.DataFrame, complete: np.ndarray) -> None:
        """A loaded fit may be given its training rows, whose scores would leak."""
        if self._training is None and Source.of(data).fingerprint == self.source.fingerprint:
            remember(self._predictor, self._layout, data, complete)

    def _require_training(self, what: str) -> Training:
        if self._training is None:
            raise OptionError(
                f"{what} needs the training rows, which a saved fit does not hold. "
                "Fit the model again."
            )
        return self._training

    def _extended(self, kind: type[Elaborated], **more: Any) -> Elaborated:
        """This fit as a subclass, with that class's own fields."""
        return kind(**{part.name: getattr(self, part.name) for part in fields(self)} | more)

    def _methods_with(self, sentences: Iterable[str]) -> ModelMethods:
        return replace(self._model_methods, steps=(*self._model_methods.steps, *sentences))

    def concerns(self) -> list[str]:
        count = len(self.needed.named) + len(self.selected)
        return self._sample_concerns(_PREDICTORS(n=count), count)

    def _sample_concerns(self, size: Note, count: int) -> list[str]:
        events, rows = self._counts.events, self._counts.rows
        rarer = kind_of(self._layout.response).limiting(events, rows - events)
        return [
            *few_events_concerns(self.description, size, count, rarer),
            *collinearity_concerns(self._collinear),
        ]

    def _main_table(self) -> Table:
        names = [*self.needed.named, *self.selected]
        rows = [Row([Name(name)]) for name in names] or [Row(["None"])]
        return Table(Text("{}: variables in the model", self.title), ["Variable"], rows)

    def _tables(self) -> dict[str, Table]:
        tables = {"model": self._main_table(), **self._predictor.tables()}
        if self.cutoffs:
            tables["cutoffs"] = Table(
                "Cutoffs of the model",
                ["Chosen for", "Cutoff"],
                [Row([cutoff.label, Number(cutoff.value)]) for cutoff in self.cutoffs],
                notes=[_POSITIVE()],
            )
        return tables

    def _plots(self) -> dict[str, Plot]:
        return self._predictor.plots()

    def _models(self) -> list[ModelMethods]:
        return [self._model_methods]

    def _methods(self) -> list[str]:
        return []

    def __repr__(self) -> str:
        return f"{self.title}: {self.description}\n\n{super().__repr__()}"

    # Hidden from type checkers, which would otherwise accept any attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in _NAMES_FROM_ELSEWHERE:
                raise AttributeError(
                    f"A fit has no {name!r}. print(fit) gives the summary, and fit.tidy() the "
                    "numbers, with any coefficients."
                )
            return object.__getattribute__(self, name)
