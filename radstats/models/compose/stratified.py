"""A separate model for each band of a column, such as nodule size."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import pairwise
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from radstats.data.columns import as_frame, as_numbers, require_columns
from radstats.data.layout import Layout
from radstats.data.patients import ClusterChoice
from radstats.data.sample import Sample
from radstats.errors import FitError, OptionError
from radstats.models.compose.parts import check_models, common_cutoffs, handed_down
from radstats.models.compose.search_scores import TrainedSearch
from radstats.models.compose.strata import Bands, Stratum, TrainedStrata
from radstats.models.cutoffs import Cutoffs, as_cutoffs, cutoffs_methods
from radstats.models.fit import Fit
from radstats.models.model import Model
from radstats.models.procedure import Procedure
from radstats.notes import LABELLED, Note, Sentence, ask, paragraph
from radstats.outcomes.binary.kind import BINARY
from radstats.outcomes.kinds import require_kind
from radstats.stats.ranking import class_counts
from radstats.steps.declared import as_steps
from radstats.tables.table import Table

_RULE = "class_means"
_STRATA_OF_THE_RULE = 3
_FEWEST_PATIENTS = 3
_FEW_ROWS = 10

_THIN = Sentence(
    "stratified_thin", "The stratum {label:name} has under {n} {#rows} of its rarer outcome."
)
_SUPPORT = Sentence("stratified_support", "Can it support a model of its own?")
_TITLE = Sentence("stratified_title", "Stratified model")
_DESCRIPTION = Sentence("stratified_description", "{models:* | } (by stratum of {column:term})")
_BY_RULE = Sentence(
    "stratified_by_rule",
    "one size and at twice that size, the first being the midpoint of the two classes' means in "
    "the training {#rows}, less 1 and rounded down",
)
_METHODS = Sentence(
    "stratified_methods",
    "A separate model was developed in each stratum of {column:name} ({@Cherezov et al. 2016}), "
    "cut at {cuts:* and }; a value on a boundary went to the higher stratum.",
)
_IN_STRATUM = Sentence("stratified_in_stratum", "In stratum {number}: {sentence}")
_ONE_CUTOFF = Sentence(
    "stratified_one_cutoff", "Each cutoff was one risk for all strata.", detail=True
)
_CUTS = Sentence("stratified_cuts", "The cut points were {cuts:* and }.")
_WINNER = Sentence("stratified_winner", "{name} in the stratum {label:name}")
_CHOSE = Sentence("stratified_chose", "The search chose {winners:*; }.", detail=True)
_CUT = Sentence("stratified_cut", "{cut:.15g}")
_TOO_SMALL = Sentence(
    "stratum_too_small",
    "The stratum {label} is too small to fit: it has {events} patients with the event and "
    "{others} without.",
)
_EACH_NEEDS = Sentence(
    "stratum_each_needs", "Each needs {least} of both. Move or drop a cut point in at=."
)
_STRATUM_FAILED = Sentence("stratum_failed", "The stratum {label} could not be fitted. {reason}")
_STRATUM_ONE_OUTCOME = Sentence(
    "stratum_one_outcome", "Cut points are learnt from rows with the event and rows without."
)
_STRATUM_CUT_TOO_LOW = Sentence(
    "stratum_cut_too_low",
    "The rule gives a first cut point of {first} for {column:name}. It is meant for diameters in "
    "mm: give cut points with at=.",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StratifiedFit(Fit):
    """``selected_by_stratum`` lists each stratum's features, and ``selected`` all of them.

    ``winners`` names the chosen candidate of each stratum whose model is a ``BestOf``.
    """

    _bands: Bands
    selected_by_stratum: Mapping[str, list[str]]
    _thin_strata: tuple[str, ...]
    winners: Mapping[str, str] = field(default_factory=dict)

    @property
    def cut_points(self) -> list[float]:
        return list(self._bands.cuts)

    def stratum(self, data: pd.DataFrame) -> pd.Series:
        """Each row's stratum, as ordered categories; missing where the row has no value.

        Returns
        -------
        pandas.Series

        See Also
        --------
        Stratified
        """
        data = as_frame(data)
        require_columns(data, [self._bands.column])
        values = as_numbers(data[self._bands.column])
        codes = np.where(np.isnan(values), -1, self._bands.codes(values))
        labels = pd.Categorical.from_codes(codes, pd.Index(self._bands.labels), ordered=True)
        return pd.Series(labels, index=data.index, name="stratum")

    def concerns(self) -> list[str]:
        return [ask(_THIN(label=label, n=_FEW_ROWS), _SUPPORT()) for label in self._thin_strata]

    def _tables(self) -> dict[str, Table]:
        return {name: table for name, table in super()._tables().items() if name != "model"}


@dataclass(frozen=True)
class Stratified(Model[StratifiedFit]):
    """Fit a separate model in each band of a column (Cherezov et al. 2016).

    Every step is learnt within the stratum. ``validate`` and ``evaluate`` show the AUC within
    strata beside the pooled one, which also gets credit for the column itself.

    Parameters
    ----------
    model
        A model of a binary outcome, or a list with one for each stratum, from the lowest.
    on
        A numeric column.
    at
        Rising cut points; a value on one goes up. ``"class_means"`` learns two from the training
        rows by the paper's rule, which suits diameters in mm: t1 = floor(the mean of the two
        classes' means − 1), and t2 = 2 × t1.
    steps, cluster, event
        Handed to each stratum's model. These steps run before its own, within the stratum.
    cutoffs
        As for ``Logistic``; by default those that the models declare. A risk means the same in
        every stratum, so each cutoff is one number for all, chosen from their pooled risks.

    See Also
    --------
    BestOf, validate

    References
    ----------
    Cherezov D, Hawkins S, Goldgof D, et al. Improving malignancy prediction through feature
    selection informed by nodule size ranges in NLST. Conf Proc IEEE Int Conf Syst Man Cybern
    2016:1939–1944.

    Examples
    --------
    >>> import radstats as rs
    >>> shape = rs.Logistic("malignant ~ shape_sphericity", cluster="patient")
    >>> fit = rs.Stratified(shape, on="diameter", at=[8, 16]).fit(rs.datasets.lidc())
    >>> list(fit.selected_by_stratum)
    ['diameter < 8', '8 ≤ diameter < 16', 'diameter ≥ 16']
    """

    model: Model | Sequence[Model]
    _: KW_ONLY
    on: str
    at: float | Sequence[float] | Literal["class_means"] = "class_means"
    steps: Sequence[Any] = ()
    cluster: ClusterChoice = None
    event: object = None
    cutoffs: Cutoffs = None
    _models: tuple[Model, ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.on, str):
            raise OptionError("on= takes the name of one numeric column, such as 'diameter'.")
        object.__setattr__(self, "at", _cut_points(self.at) or _RULE)
        object.__setattr__(self, "steps", as_steps(self.steps))
        object.__setattr__(self, "cutoffs", as_cutoffs(self.cutoffs))
        if isinstance(self.model, list):
            object.__setattr__(self, "model", tuple(self.model))
        models = self.model if isinstance(self.model, tuple) else (self.model,) * self._n_strata
        check_models("Stratified", models)
        object.__setattr__(self, "_models", tuple(handed_down(self, each) for each in models))
        if len(self._models) != self._n_strata:
            raise OptionError(
                f"at= makes {self._n_strata} strata, and there are {len(self._models)} models. "
                "Give one model for all, or a list with one for each, from the lowest stratum."
            )

    @property
    def title(self) -> str:
        return _TITLE()

    def describe(self) -> str:
        return _DESCRIPTION(
            models=dict.fromkeys(model.describe() for model in self._models), column=self.on
        )

    def sentences(self) -> list[str]:
        cuts = _written(_cut_points(self.at)) or [_BY_RULE()]
        sentences: list[str] = [_METHODS(column=self.on, cuts=cuts)]
        # The cutoffs are those of the whole, wherever they were declared.
        models: list[Any] = [self, *self._models]
        own = [replace(model, cutoffs=None).sentences() for model in models[1:]]
        if all(each == own[0] for each in own):
            sentences += own[0]
        else:
            for number, (first, *others) in enumerate(own, 1):
                sentences += [_IN_STRATUM(number=number, sentence=first), *others]
        cutoffs = [each for model in models for each in cutoffs_methods(as_cutoffs(model.cutoffs))]
        return [*sentences, *(each for each in dict.fromkeys(cutoffs) if each not in sentences)]

    def resolve(self, data: pd.DataFrame) -> Procedure:
        parts = tuple(model.resolve(data) for model in self._models)
        layout = Layout.union([part.layout for part in parts])
        remedy = (
            "Separate survival models give scores that cannot be compared. In rs.Cox, use strata() "
            "on a column of bands."
        )
        require_kind("Stratified", [BINARY], layout.response, remedy)
        require_columns(data, [self.on])
        if self.on in (*layout.response.columns, layout.cluster):
            raise OptionError(f"on={self.on!r} is the outcome or the id. Stratify by a predictor.")
        as_numbers(data[self.on])
        if any(isinstance(level, str) for level in layout.levels.get(self.on, ())):
            raise OptionError(f"on={self.on!r} holds categories. Give a numeric column.")
        layout = replace(
            layout,
            named=tuple(dict.fromkeys([self.on, *layout.named])),
            may_be_missing=tuple(name for name in layout.may_be_missing if name != self.on),
        )
        cutoffs = common_cutoffs(
            "Stratified", [as_cutoffs(self.cutoffs), *(part.cutoffs for part in parts)]
        )
        for cutoff in cutoffs:
            cutoff.check(layout.response)
        if len(cutoffs) == 1:
            # A search by accuracy reads the cutoff, wherever it was declared.
            parts = tuple(replace(part, cutoffs=cutoffs) for part in parts)
        return _ByStratum(
            layout=layout,
            cutoffs=cutoffs,
            notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
            column=self.on,
            cuts=_cut_points(self.at),
            parts=parts,
            descriptions=tuple(
                LABELLED(label=model.title, text=model.describe()) for model in self._models
            ),
        )

    def elaborate(self, fit: Fit, level: float) -> StratifiedFit:
        trained = fit._predictor
        assert isinstance(trained, TrainedStrata)
        parts = dict(zip(trained.bands.labels, trained.parts, strict=True))
        searches = {
            label: part.predictor.inner_scores
            for label, part in parts.items()
            if isinstance(part.predictor, TrainedSearch)
        }
        shared = [_ONE_CUTOFF()] if fit.cutoffs else []
        found = [_CUTS(cuts=_written(trained.bands.cuts))] if trained.learnt_cuts else []
        if searches:
            chosen = (_WINNER(name=s.winner_in_prose, label=label) for label, s in searches.items())
            found.append(_CHOSE(winners=chosen))
        return fit._extended(
            StratifiedFit,
            _bands=trained.bands,
            selected_by_stratum={name: list(p.predictor.selected) for name, p in parts.items()},
            winners={label: search.winner for label, search in searches.items()},
            _thin_strata=tuple(
                label
                for label, part in parts.items()
                if min(part.counts.events, part.counts.rows - part.counts.events) < _FEW_ROWS
            ),
            notes=(*fit.notes, *shared),
            _model_methods=fit._methods_with([*shared, *found]),
        )

    @property
    def _n_strata(self) -> int:
        cuts = _cut_points(self.at)
        return len(cuts) + 1 if cuts else _STRATA_OF_THE_RULE


@dataclass(frozen=True, eq=False, kw_only=True)
class _ByStratum(Procedure):
    """Without ``cuts``, they are learnt."""

    column: str
    cuts: tuple[float, ...]
    parts: tuple[Procedure, ...]
    descriptions: tuple[str, ...]

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> TrainedStrata:
        bands = Bands(self.column, self.cuts or self._by_class_means(sample))
        strata = {label: sample.take(rows) for label, rows in bands.masks(sample).items()}
        _refuse_small(strata)
        trained = []
        for (label, rows), part, text in zip(
            strata.items(), self.parts, self.descriptions, strict=True
        ):
            try:
                predictor = part.learn(rows, seed=seed, n_jobs=n_jobs)
            except FitError as error:
                raise FitError(_STRATUM_FAILED(label=label, reason=error.args[0])) from error
            trained.append(Stratum(text, predictor, self.layout.counted(rows)))
        return TrainedStrata(bands=bands, parts=tuple(trained), learnt_cuts=not self.cuts)

    def _by_class_means(self, sample: Sample) -> tuple[float, float]:
        values, is_event = sample.named[self.column], sample.outcome.events == 1
        if is_event.all() or not is_event.any():
            raise FitError(_STRATUM_ONE_OUTCOME())
        # Rounded first, so that a sum just short of a whole number is not taken down by 1.
        first = math.floor(round((values[is_event].mean() + values[~is_event].mean()) / 2 - 1, 9))
        if first <= 0:
            raise FitError(_STRATUM_CUT_TOO_LOW(first=first, column=self.column))
        return float(first), 2.0 * first


def _written(cuts: Sequence[float]) -> list[Note]:
    return [_CUT(cut=cut) for cut in cuts]


def _refuse_small(strata: Mapping[str, Sample]) -> None:
    counts = {name: class_counts(s.outcome.events, s.clusters) for name, s in strata.items()}
    small = [
        _TOO_SMALL(label=label, events=events, others=others)
        for label, (events, others) in counts.items()
        if min(events, others) < _FEWEST_PATIENTS
    ]
    if small:
        raise FitError(paragraph([*small, _EACH_NEEDS(least=_FEWEST_PATIENTS)]))


def _cut_points(at: Any) -> tuple[float, ...]:
    """The declared cut points, or none under the rule."""
    if isinstance(at, str) and at == _RULE:
        return ()
    several = isinstance(at, list | tuple | np.ndarray | pd.Series)
    cuts = list(at) if several else [at]
    numeric = all(isinstance(cut, Real) and math.isfinite(cut) for cut in cuts)
    if not (cuts and numeric and all(low < high for low, high in pairwise(cuts))):
        raise OptionError(f"at={at!r} must be rising numbers, such as [8, 16], or {_RULE!r}.")
    return tuple(map(float, cuts))
