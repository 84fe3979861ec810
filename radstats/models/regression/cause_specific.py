"""A Cox model for the event and one for what competes with it, joined into an absolute risk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd

from radstats.data.outcome import Survival
from radstats.data.sample import Sample
from radstats.errors import OptionError
from radstats.models.pooled import pooled_regression
from radstats.models.regression.baseline_hazard import Baseline
from radstats.models.regression.coefficient_table import ratio_rows
from radstats.models.regression.cox_fit import CoxFinal, CoxFit, follow_up_of
from radstats.models.regression.fit import coefficient_rows
from radstats.models.regression.missing_information import without_profiles
from radstats.models.training_data.concerns import few_events_concerns
from radstats.notes import LABELLED, Note, Sentence
from radstats.outcomes.kind import Line
from radstats.result import tidy_frame
from radstats.stats.round_off import latest_tie
from radstats.stats.survival.absolute_risk import absolute_risk
from radstats.tables.table import Table

_COMPETING = Sentence("cause_specific_competing", "Hazard of the competing events")()
_RATIOS = Sentence(
    "cause_specific_ratios",
    "Hazard ratios are cause-specific: among {#rows} still free of any event. The risk also "
    "depends on the hazard of the competing events.",
)
_SCORE = Sentence(
    "cause_specific_score", "The score orders {#rows} by their cumulative incidence at {time:time}."
)
_STRATA = Sentence(
    "cause_specific_strata",
    "Each stratum has its own baseline hazards. Risks and the AUC allow for them; the score, and "
    "so the C index and cutoffs, do not.",
)
_NO_PREDICTORS = Sentence(
    "cause_specific_no_predictors",
    "the competing events could not be modelled, so their hazard is the same for all {#rows}",
)
_SIZE = Sentence("cause_specific_size", "{n} coefficients for the competing events")


def competing_as_event(sample: Sample) -> Sample:
    outcome = follow_up_of(sample)
    return replace(sample, known_outcome=Survival(outcome.competing, outcome.time))


@dataclass(frozen=True, eq=False, kw_only=True)
class CauseSpecificFinal(CoxFinal):
    """The event's own Cox model, with that of the ``competing`` events.

    The score is log(−log(1 − risk)) at ``score_time``, less its training mean, the ``centre``.
    Were nothing to compete, that would be the linear predictor.
    """

    competing: CoxFinal
    score_time: float
    centre: float = 0.0
    unmodelled: bool = False

    @classmethod
    def of(
        cls, own: CoxFinal, competing: CoxFinal, sample: Sample, time: float | None, **more: Any
    ) -> "CauseSpecificFinal":
        """Without a ``time``, the score is for the median time of the events."""
        outcome = follow_up_of(sample)
        seen = outcome.time[outcome.events == 1]
        time = float(np.median(seen) if time is None else max(time, seen.min()))
        return cls(**vars(own), competing=competing, score_time=time, **more)._centred_on(sample)

    @property
    def competing_part(self) -> CoxFinal:
        return self.competing

    @property
    def selected(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.features, *self.competing.features]))

    @property
    def is_empty(self) -> bool:
        return super().is_empty and self.competing.is_empty

    def needs(self) -> frozenset[str]:
        return super().needs() | self.competing.needs()

    def score(self, sample: Sample) -> np.ndarray:
        if self.is_empty:
            return np.zeros(len(sample))
        curves = self.baselines.curves[0], self.competing.baselines.curves[0]
        risk = _incidence(curves, self._linear_predictors(sample), (self.score_time,))[:, 0]
        return np.log(-np.log1p(-risk.clip(1e-300, 1 - 1e-15))) - self.centre

    def risk(self, sample: Sample, times: tuple[float, ...]) -> np.ndarray:
        linear, risk = self._linear_predictors(sample), np.empty((len(sample), len(times)))
        pairs = zip(self.baselines.by_rows(sample), self.competing.baselines.curves, strict=True)
        for (own, rows), competing in pairs:
            risk[rows] = _incidence((own, competing), linear[rows], times)
        return self.baselines.within_follow_up(risk, times)

    def rescaled(self, line: Line, sample: Sample) -> Self:
        """The line acts on the event's own hazard."""
        return super().rescaled(line, sample)._centred_on(sample)

    def incidents(self) -> tuple[str, ...]:
        found = (*super().incidents(), *self.competing.incidents())
        return tuple(dict.fromkeys((*found, _NO_PREDICTORS()) if self.unmodelled else found))

    def notes(self) -> tuple[str, ...]:
        shared = self.competing.strata_notes()
        theirs = [note for note in self.competing.notes() if note not in shared]
        if self.unmodelled:
            theirs.append(_NO_PREDICTORS())
        labelled = (LABELLED(label=_COMPETING, text=note) for note in theirs)
        return (
            _RATIOS(),
            _SCORE(time=float(f"{self.score_time:.4g}")),
            *super().notes(),
            *labelled,
        )

    def strata_notes(self) -> list[Note]:
        return [_STRATA()] if self.design.terms.strata else []

    def _centred_on(self, sample: Sample) -> Self:
        return replace(self, centre=self.centre + float(self.score(sample).mean()))

    def _linear_predictors(self, sample: Sample) -> np.ndarray:
        return np.column_stack([part.linear_predictor(sample) for part in (self, self.competing)])


def _incidence(
    curves: tuple[Baseline, Baseline], linear: np.ndarray, times: tuple[float, ...]
) -> np.ndarray:
    own, competing = curves
    steps = np.searchsorted(own.times, latest_tie(np.array(times)), side="right")
    at = own.times[: steps.max()]
    before, after = (
        np.column_stack([curve.log_hazard_at(at, side) for curve in (own, competing)])
        for side in ("left", "right")
    )
    return absolute_risk(before, after, linear, steps)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CauseSpecificFit(CoxFit):
    """Its coefficients and tests are the event's. Those of the competing events have a table."""

    _competing_coefficients: pd.DataFrame
    _competing_events: int

    @classmethod
    def of(cls, fit: CoxFit) -> Self:
        """Add the competing events' coefficients to a fit that has those of the event."""
        assert isinstance(fit._final, CauseSpecificFinal)
        training = fit._chain.transformed_training(fit._require_training("Inference").sample)
        final = fit._final.competing
        rows = pd.DataFrame(final.by_term().items(), columns=["term", "estimate"])
        if final.has_inference and rows["estimate"].notna().any():
            clusters = training.clusters if fit._robust else None
            regression = pooled_regression(final, training, clusters, competing_as_event)
            rows = regression.rows(fit._level).assign(estimate=rows["estimate"])
        own = fit._extended(
            cls,
            _competing_coefficients=coefficient_rows(rows),
            _competing_events=int(follow_up_of(training).competing.sum()),
            notes=without_profiles(fit.notes, final) if fit._predictor.drawn() else fit.notes,
        )
        if rows.empty:
            return own
        shown = own._of_competing()._shown(naive=False)
        theirs = [
            shown.assign(statistic="competing_coefficient"),
            ratio_rows(shown).assign(statistic="competing_hazard_ratio"),
        ]
        parts = [part for part in (own.estimates, *theirs) if len(part)]
        return replace(own, estimates=tidy_frame(pd.concat(parts)))

    def nomogram(self, *, times: float | Sequence[float] | None = None) -> NoReturn:
        """Refused, since the risk is no function of one total of points. See ``FineGray``."""
        raise OptionError(
            "Cox with competing= has no nomogram: its risk rests on two linear predictors and on "
            "both baseline hazards at every earlier time. Use equation(), or rs.FineGray."
        )

    def concerns(self) -> list[str]:
        count = len(self._competing_coefficients)
        size, events = _SIZE(n=count), self._competing_events
        return [*super().concerns(), *few_events_concerns(self.description, size, count, events)]

    def _of_competing(self) -> Self:
        return replace(self, _coefficients=self._competing_coefficients, title=_COMPETING)

    def _tables(self) -> dict[str, Table]:
        tables = super()._tables()
        if self._competing_coefficients.empty:
            return tables
        return {"model": tables["model"], "competing": self._of_competing()._main_table()} | tables

    def __repr__(self) -> str:
        if self._competing_coefficients.empty:
            return super().__repr__()
        return f"{super().__repr__()}\n\n{self._of_competing()._main_table()!r}"
