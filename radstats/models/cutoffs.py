"""Rules that turn the training patients' scores into a cutoff. Positive means score ≥ cutoff."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from enum import IntEnum
from numbers import Real
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np

from radstats.data.layout import Response
from radstats.data.outcome import Outcome
from radstats.errors import OptionError, check_count, check_fraction
from radstats.notes import Note, Sentence
from radstats.outcomes.kinds import kind_of
from radstats.outcomes.metric import Target
from radstats.outcomes.prediction import FrozenCutoff
from radstats.stats.round_off import latest_tie
from radstats.stats.survival.discrimination import RocPoints
from radstats.stats.thresholds import dividing_quantile, predictive_quantile

MOST_GROUPS = 10
CROSSED = Sentence("cutoff_crossed", "the cutoffs crossed, which left the middle group empty")()

_AT_TIME = Sentence("cutoff_at_time", "{aim} at {time:time}")
_YOUDEN = Sentence("cutoff_youden", "Youden's index")
_SENSITIVITY = Sentence("cutoff_sensitivity", "{percent:g}% sensitivity")
_SPECIFICITY = Sentence("cutoff_specificity", "{percent:g}% specificity")
_MEDIAN = Sentence("cutoff_median", "median")
_PERCENTILE = Sentence("cutoff_percentile", "{percent:.3g}% quantile")
_FIXED = Sentence("cutoff_fixed", "fixed at {value:g}")
_LOWERED = Sentence(
    "cutoff_lowered",
    "The cutoffs crossed, so the middle group is empty: that for {label} was lowered from "
    "{value:.4g} to the other, and scores between them count as high risk.",
)
_GIVEN = Sentence("cutoff_given", "A cutoff was {label}.")
_CHOSEN = Sentence(
    "cutoff_chosen",
    "Each cutoff was chosen for {labels:* and } from cross-validated scores of the training "
    "patients, with every step repeated in each fold, and was then frozen.",
)
_CHOSEN_IN_SAMPLE = Sentence(
    "cutoff_chosen_in_sample",
    "Each cutoff ({labels:*, }) was taken from the model's scores of the training patients, "
    "and was then frozen.",
)
_CHOSEN_EITHER_WAY = Sentence(
    "cutoff_chosen_either_way",
    "Each cutoff ({labels:*, }) was taken from the chosen model's scores of the training patients, "
    "cross-validated unless it was a simple regression, and was then frozen.",
)
_FOR_NEW_PATIENTS = Sentence(
    "cutoff_for_new_patients",
    "A cutoff for a target sensitivity or specificity was the quantile that new patients meet on "
    "average ({@Hyndman and Fan 1996}, definition 6), at the effective sample size.",
    detail=True,
)
_IF_CROSSED = Sentence(
    "cutoff_if_crossed",
    "If the sensitivity cutoff lay above the specificity cutoff, it was lowered to meet it.",
    detail=True,
)
_POSITIVE = Sentence("cutoff_positive", "A score at or above a cutoff counted as positive.")


class Flexibility(IntEnum):
    """How closely a model's scores of its own rows can follow their outcomes."""

    PLAIN_REGRESSION = 1
    MANY_TERMS = 2
    LEARNER = 3


class Scored(NamedTuple):
    """The rows from which a cutoff is chosen."""

    outcome: Outcome
    score: np.ndarray
    clusters: np.ndarray


@dataclass(frozen=True)
class Cutoff(ABC):
    """For a ``Surv()`` outcome, ``time`` is the horizon that parts cases from controls."""

    is_learnt: ClassVar[bool] = True
    # The models whose scores of their own rows will do for it, which spares five refits.
    in_sample_for: ClassVar[tuple[Flexibility, ...]] = ()
    _: KW_ONLY
    time: float | None = None

    def __post_init__(self) -> None:
        if self.time is not None:
            check_time(self.time)

    @abstractmethod
    def aim(self) -> str:
        """What the cutoff is chosen for, such as "95% sensitivity"."""

    @abstractmethod
    def choose(self, rows: Scored) -> float: ...

    @property
    def label(self) -> str:
        return self.aim() if self.time is None else _AT_TIME(aim=self.aim(), time=self.time)

    def check(self, response: Response) -> None:
        kind = kind_of(response)
        if self.time is not None and not kind.has_horizons:
            raise OptionError(f"{self!r} has a time, but the outcome is {kind.name}. Remove time=.")
        if self.time is None and kind.has_horizons:
            raise OptionError(
                f"The cutoff for {self.aim()} needs time=, the horizon by which an event makes a "
                f"case, in the units of {response.time!r}."
            )

    def _points(self, rows: Scored) -> RocPoints:
        return kind_of(rows.outcome).operating_points(rows.outcome, rows.score, self.time)


@dataclass(frozen=True)
class Youden(Cutoff):
    """The cutoff with the greatest sensitivity + specificity (Youden 1950); of ties, the lowest.

    An unpenalised regression takes it from its scores of the training patients. Any other model
    takes it from cross-validated scores.

    See Also
    --------
    Sensitivity, Specificity

    References
    ----------
    Youden WJ. Index for rating diagnostic tests. Cancer 1950;3:32–35.
    """

    in_sample_for = (Flexibility.PLAIN_REGRESSION,)

    def aim(self) -> str:
        return _YOUDEN()

    def choose(self, rows: Scored) -> float:
        return self._points(rows).youden_cutoff()


@dataclass(frozen=True)
class _Target(Cutoff):
    target: float

    def __post_init__(self) -> None:
        super().__post_init__()
        check_fraction("target", self.target, allow_one=True)

    def _status(self, rows: Scored) -> tuple[np.ndarray, np.ndarray]:
        self._points(rows)  # It refuses rows that lack cases or controls.
        return kind_of(rows.outcome).status(rows.outcome, Target(self.time))


@dataclass(frozen=True)
class Sensitivity(_Target):
    """The cutoff whose sensitivity in new patients is ``target``, on average over studies.

    It is a quantile of the cases' cross-validated scores. If the cases are too few to reach the
    target, as fewer than 19 are for 95%, it lies below them all.

    See Also
    --------
    Specificity, Youden

    References
    ----------
    Hyndman RJ, Fan Y. Sample quantiles in statistical packages. Am Stat 1996;50:361–365.
    """

    def aim(self) -> str:
        return _SENSITIVITY(percent=100 * self.target)

    def choose(self, rows: Scored) -> float:
        cases, _ = self._status(rows)
        return predictive_quantile(rows.score, cases, rows.clusters, 1 - self.target)


@dataclass(frozen=True)
class Specificity(_Target):
    """The cutoff whose specificity in new patients is ``target``, on average over studies.

    If all scores are equal, as those of an empty model are, it is infinite: no row is positive.

    See Also
    --------
    Sensitivity, Youden
    """

    def aim(self) -> str:
        return _SPECIFICITY(percent=100 * self.target)

    def choose(self, rows: Scored) -> float:
        _, controls = self._status(rows)
        if not np.ptp(rows.score):
            return np.inf
        value = predictive_quantile(rows.score, controls, rows.clusters, self.target)
        # Rows that tie with the quantile must be negative.
        return float(np.nextafter(value, np.inf)) if value in rows.score else value


@dataclass(frozen=True)
class _Quantile(Cutoff):
    in_sample_for = (Flexibility.PLAIN_REGRESSION, Flexibility.MANY_TERMS)
    share: float

    def aim(self) -> str:
        return _MEDIAN() if self.share == 0.5 else _PERCENTILE(percent=100 * self.share)

    def check(self, response: Response) -> None:
        """It reads no outcome, so a time is only the horizon at which it is judged."""
        if self.time is not None:
            super().check(response)

    def choose(self, rows: Scored) -> float:
        return dividing_quantile(rows.score, self.share)


@dataclass(frozen=True)
class Quantiles:
    """Cutoffs that divide the training rows into ``n_groups`` of equal size, by their scores.

    The scores are the fit's own. A forest or a classifier may know its rows by heart, so there
    they are cross-validated. Rows with one score stay in one group.

    Parameters
    ----------
    time
        For a ``Surv()`` outcome, a horizon at which the groups are judged by default.

    See Also
    --------
    Median, risk_groups

    Examples
    --------
    >>> import radstats as rs
    >>> people = rs.datasets.simulate_screening(300).baseline
    >>> fit = rs.Cox("Surv(months, diagnosed) ~ diameter", cutoffs=rs.Quantiles(3)).fit(people)
    >>> list(fit.classify(people).cat.categories)
    ['low', 'middle', 'high']
    """

    n_groups: int
    _: KW_ONLY
    time: float | None = None

    def __post_init__(self) -> None:
        check_count("n_groups", self.n_groups, least=2)
        if self.n_groups > MOST_GROUPS:
            raise OptionError(f"Quantiles makes at most {MOST_GROUPS} groups, not {self.n_groups}.")
        if self.time is not None:
            check_time(self.time)

    def cutoffs(self) -> list[Cutoff]:
        return [_Quantile(k / self.n_groups, time=self.time) for k in range(1, self.n_groups)]


class Median(Quantiles):
    """The cutoff that divides the training rows in half by their scores: ``Quantiles(2)``.

    See Also
    --------
    Quantiles, risk_groups
    """

    def __init__(self, *, time: float | None = None) -> None:
        super().__init__(2, time=time)


@dataclass(frozen=True)
class _Fixed(Cutoff):
    is_learnt: ClassVar[bool] = False
    in_sample_for = tuple(Flexibility)
    value: float

    def aim(self) -> str:
        return _FIXED(value=self.value)

    def check(self, response: Response) -> None:
        if not kind_of(response).has_horizons:
            check_fraction("cutoffs", self.value)
        elif not np.isfinite(self.value):
            raise OptionError(f"cutoffs={self.value!r} must be a finite score.")

    def choose(self, rows: Scored) -> float:
        return self.value


Cutoffs: TypeAlias = Cutoff | Quantiles | float | Sequence[Cutoff | Quantiles | float] | None


def as_cutoffs(declared: Cutoffs) -> tuple[Cutoff, ...]:
    """One cutoff, several or none, with plain numbers as fixed cutoffs."""
    several = declared if isinstance(declared, list | tuple) else [declared]
    cutoffs: list[Cutoff] = []
    for each in [] if declared is None else several:
        if isinstance(each, Quantiles):
            cutoffs += each.cutoffs()
        elif isinstance(each, Cutoff):
            cutoffs.append(each)
        elif isinstance(each, Real):
            cutoffs.append(_Fixed(float(each)))
        else:
            raise OptionError(
                "cutoffs= takes rs.Youden(), rs.Sensitivity(0.95), rs.Specificity(0.95), "
                f"rs.Median(), rs.Quantiles(3), a number or a list of those, not {each!r}."
            )
    if len({cutoff.label for cutoff in cutoffs}) < len(cutoffs):
        raise OptionError("cutoffs= lists the same cutoff twice.")
    return tuple(cutoffs)


def check_time(time: object, *, follow_up: float = np.inf) -> None:
    if isinstance(time, bool) or not isinstance(time, Real) or not 0 <= float(time) < np.inf:
        raise OptionError(f"time={time!r} must be one number, in the units of the time column.")
    if float(time) > latest_tie(follow_up):
        raise OptionError(f"time={time!r} is beyond the follow-up, which ends at {follow_up:g}.")


def group_names(n_cutoffs: int) -> tuple[str, ...]:
    """The risk groups that so many cutoffs make, the lowest first."""
    if n_cutoffs > 2:
        return ("low", *(f"middle {k}" for k in range(1, n_cutoffs)), "high")
    return ("low", "middle", "high") if n_cutoffs == 2 else ("low", "high")


def freeze_all(cutoffs: tuple[Cutoff, ...], rows: Sequence[Scored]) -> tuple[FrozenCutoff, ...]:
    """Choose each from its ``rows``. A ``Sensitivity`` above its ``Specificity`` is lowered to it.

    Rows between them would be both low and high risk. Calling them high misses no event, and
    both targets still hold.
    """
    frozen = [
        FrozenCutoff(cutoff.label, cutoff.choose(own), cutoff.time)
        for cutoff, own in zip(cutoffs, rows, strict=True)
    ]
    if _can_cross(cutoffs):
        low, high = (0, 1) if isinstance(cutoffs[0], Sensitivity) else (1, 0)
        chosen, ceiling = frozen[low].value, frozen[high].value
        if chosen > ceiling:
            frozen[low] = replace(frozen[low], value=ceiling, lowered_from=chosen)
    return tuple(frozen)


def cutoff_rows(cutoffs: tuple[FrozenCutoff, ...]) -> list[dict[str, Any]]:
    return [{"statistic": "cutoff", "term": each.label, "estimate": each.value} for each in cutoffs]


def crossing_notes(cutoffs: tuple[FrozenCutoff, ...]) -> list[str]:
    return [
        _LOWERED(label=cutoff.label, value=cutoff.lowered_from)
        for cutoff in cutoffs
        if cutoff.lowered_from is not None
    ]


def _can_cross(cutoffs: tuple[Cutoff, ...]) -> bool:
    return len(cutoffs) == 2 and set(map(type, cutoffs)) == {Sensitivity, Specificity}


def cutoffs_methods(cutoffs: tuple[Cutoff, ...], *flexibility: Flexibility) -> list[Note]:
    """Methods sentences on these cutoffs, for a model or for the candidates of a search."""
    sentences = [_GIVEN(label=cutoff.label) for cutoff in cutoffs if not cutoff.is_learnt]
    sources = {(True,): _CHOSEN_IN_SAMPLE, (False, True): _CHOSEN_EITHER_WAY}
    labels: dict[tuple[bool, ...], list[str]] = {}
    for cutoff in (each for each in cutoffs if each.is_learnt):
        in_sample = tuple(sorted({each in cutoff.in_sample_for for each in flexibility}))
        labels.setdefault(in_sample, []).append(cutoff.label)
    sentences += [sources.get(key, _CHOSEN)(labels=own) for key, own in labels.items()]
    if any(isinstance(cutoff, _Target) for cutoff in cutoffs):
        sentences.append(_FOR_NEW_PATIENTS())
    if _can_cross(cutoffs):
        sentences.append(_IF_CROSSED())
    if cutoffs:
        sentences.append(_POSITIVE())
    return sentences
