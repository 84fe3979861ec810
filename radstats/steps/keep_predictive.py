"""Keep the features that predict best on their own."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import FitError, OptionError, check_count
from radstats.notes import Note, Sentence
from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.kinds import kind_of
from radstats.steps.base import Ranker, Selection, as_sentences, best
from radstats.steps.filtered import Filtered

_QUANTILES = np.linspace(0.1, 0.9, 12)

_AUC = Sentence("predictive_auc", "univariate AUC")
_MEAN_AUC = Sentence("predictive_mean_auc", "mean univariate AUC(t) over {horizons}")
_THIN_HORIZON = Sentence(
    "predictive_thin_horizon",
    "the univariable filter skipped a horizon that had no case or no control",
)
_REACHING = Sentence(
    "predictive_reaching",
    "Features with a univariate AUC of at least {auc:g}, in either direction, were kept.",
)
_TOP = Sentence(
    "predictive_top",
    "The {top} features with the highest univariate AUC, in either direction, were kept.",
)
_TOP_REACHING = Sentence(
    "predictive_top_reaching",
    "The {top} features with the highest univariate AUC of at least {auc:g}, in either direction, "
    "were kept.",
)
_AT_QUANTILES = Sentence(
    "predictive_at_quantiles",
    "12 horizons, the 10% to 90% quantiles of the event times in the training {#rows}",
)
_EVENLY = Sentence("predictive_evenly", "{n} evenly spaced horizons from {first:g} to {last:g}")
_AT_TIMES = Sentence("predictive_at_times", "{times:time}")
_SOMEWHERE = Sentence("predictive_somewhere", "{auc:g} at one horizon or more")
_THROUGHOUT = Sentence("predictive_throughout", "{auc:g} at every horizon")
_REACHED = Sentence("predictive_reached", "Features that reached {bars:* and } were kept.")
_TOP_MEAN_AMONG = Sentence(
    "predictive_top_mean_among",
    "The {top} features with the highest mean AUC(t), among those that reached {bars:* and }, "
    "were kept.",
)
_TOP_MEAN = Sentence(
    "predictive_top_mean", "The {top} features with the highest mean AUC(t) were kept."
)
_ESTIMATED = Sentence(
    "predictive_estimated",
    "Each feature's cumulative/dynamic AUC(t), weighted for censoring ({@Uno et al. 2007}), was "
    "estimated at {horizons}, in the one direction that gave the higher mean.",
)
_PREDICTIVE_NO_HORIZON = Sentence(
    "predictive_no_horizon", "No horizon of KeepPredictive has both a case and a control."
)


@dataclass(frozen=True, kw_only=True)
class KeepPredictive(Ranker):
    """Rank features by their univariate AUC, in whichever direction is higher.

    With a censored outcome, features are ranked by their mean AUC(t) over ``times``. That mean
    sets one direction for all horizons, so a feature whose effect reverses does not pass.

    Parameters
    ----------
    top
        Keep the best so many.
    min_auc
        Keep those that reach this AUC, or this AUC(t) at one horizon at least. With neither
        option it is 0.7; with both, both apply.
    throughout
        The AUC(t) to reach at every horizon. By default it is 0.1 below ``min_auc``.
    times
        The horizons. By default they are 12 quantiles of the training rows' event times, evenly
        spaced from 10% to 90%.

    See Also
    --------
    screen, SymmetricUncertainty

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=[rs.KeepPredictive(top=3)])
    >>> len(model.fit(rs.datasets.lidc()).selected)
    3
    """

    title = Sentence("step_keep_predictive", "Univariable filter")()
    reads_terms = False
    top: int | None = None
    min_auc: float | None = None
    throughout: float | None = None
    times: float | Sequence[float] | None = None
    _at_horizons: bool = field(default=False, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.top is not None:
            check_count("top", self.top)
        elif self.min_auc is None:
            object.__setattr__(self, "min_auc", 0.7)
        for option, value in (("min_auc", self.min_auc), ("throughout", self.throughout)):
            if value is not None and not (isinstance(value, Real) and 0.5 <= value <= 1):
                raise OptionError(f"{option}={value!r} must be between 0.5 and 1.")
        if self.times is not None:
            times = np.atleast_1d(self.times)
            if times.dtype.kind not in "iuf" or times.ndim != 1 or not len(times):
                raise OptionError(f"times={self.times!r} must be numbers, as in range(1, 13).")
            object.__setattr__(self, "times", tuple(np.unique(times).astype(float).tolist()))

    def check(self, layout: Layout) -> None:
        kind = kind_of(layout.response)
        if not kind.has_horizons and (self.times, self.throughout) != (None, None):
            raise OptionError(
                "times= and throughout= need a Surv(time, status) outcome, and this one is "
                f"{kind.name}."
            )

    def for_study(self, layout: Layout, data: pd.DataFrame) -> "KeepPredictive":
        if self.times is not None:
            outcome = layout.response.read(data[list(layout.response.columns)].dropna())
            kind_of(outcome).horizons(outcome, self.times)
        return self

    def for_outcome(self, kind: OutcomeKind[Any]) -> "KeepPredictive":
        step = copy.copy(self)
        object.__setattr__(step, "_at_horizons", kind.has_horizons)
        return step

    def scores(self, sample: Sample, *, seed: int) -> np.ndarray:
        return np.nanmean(self._aucs(sample), axis=1)

    def criterion(self) -> Note:
        if not self._at_horizons:
            return _AUC()
        return _MEAN_AUC(horizons=self._horizons())

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Selection:
        aucs = self._aucs(sample)
        highest, lowest = np.nanmax(aucs, axis=1), np.nanmin(aucs, axis=1)
        eligible = (np.ptp(sample.block, axis=0) > 0) & (highest >= (self.min_auc or 0))
        eligible &= lowest >= (self._floor or 0)
        kept = best(sample.names, np.where(eligible, np.nanmean(aucs, axis=1), np.nan), self.top)
        if not kind_of(sample.outcome).has_horizons:
            return Selection(kept)
        measures = {"highest_univariate_auc": highest, "lowest_univariate_auc": lowest}
        happened = (_THIN_HORIZON(),) if np.isnan(aucs).any() else ()
        return Filtered(kept, sample.names, measures, as_sentences(happened), happened)

    def methods(self) -> Note | list[Note]:
        if self._at_horizons:
            return self._methods_at_horizons()
        if self.top is None:
            return _REACHING(auc=self.min_auc)
        if self.min_auc is None:
            return _TOP(top=self.top)
        return _TOP_REACHING(top=self.top, auc=self.min_auc)

    @property
    def _floor(self) -> float | None:
        if self.throughout is not None or self.min_auc is None:
            return self.throughout
        return round(self.min_auc - 0.1, 12)

    def _aucs(self, sample: Sample) -> np.ndarray:
        """Features × horizons, each feature in its better direction."""
        outcome, kind = sample.outcome, kind_of(sample.outcome)
        times = np.atleast_1d(self.times or kind.event_time_quantiles(outcome, _QUANTILES)).tolist()
        aucs = kind.univariate_aucs(outcome, sample.block, times)
        if times and np.isnan(aucs).all():
            raise FitError(_PREDICTIVE_NO_HORIZON())
        # Rounded, so that an AUC of 0.3 reaches 0.7.
        return np.where(np.nanmean(aucs, axis=1, keepdims=True) < 0.5, 1 - aucs, aucs).round(12)

    def _horizons(self) -> Note:
        if self.times is None:
            return _AT_QUANTILES()
        times = np.atleast_1d(self.times)
        if len(times) > 3 and np.allclose(np.diff(times, 2), 0):
            return _EVENLY(n=len(times), first=times[0], last=times[-1])
        return _AT_TIMES(times=times)

    def _methods_at_horizons(self) -> list[Note]:
        bars = [(self.min_auc, _SOMEWHERE), (self._floor, _THROUGHOUT)]
        reached = [bar(auc=auc) for auc, bar in bars if auc]
        if self.top is None:
            kept = _REACHED(bars=reached)
        elif reached:
            kept = _TOP_MEAN_AMONG(top=self.top, bars=reached)
        else:
            kept = _TOP_MEAN(top=self.top)
        return [_ESTIMATED(horizons=self._horizons()), kept]
