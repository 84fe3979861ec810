"""Rules that turn held-out scores into a cutoff. Positive means score ≥ cutoff."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import ClassVar, TypeAlias

import numpy as np

from radstats.data.layout import Response
from radstats.data.outcome import Outcome
from radstats.errors import OptionError, check_fraction
from radstats.inference.metrics import FrozenCutoff
from radstats.inference.ranking import sensitivity_cutoff, specificity_cutoff, youden_cutoff


@dataclass(frozen=True)
class Cutoff(ABC):
    is_learnt: ClassVar[bool] = True
    _: KW_ONLY
    time: float | None = None

    @abstractmethod
    def aim(self) -> str:
        """What the cutoff is chosen for, such as "95% sensitivity"."""

    @abstractmethod
    def choose(self, outcome: Outcome, score: np.ndarray) -> float: ...

    @property
    def label(self) -> str:
        return self.aim() if self.time is None else f"{self.aim()} at time {self.time:g}"

    def check(self, response: Response) -> None:
        if self.time is not None and response.time is None:
            raise OptionError(f"{self!r} has a time, but the outcome is binary. Remove time=.")

    def freeze(self, outcome: Outcome, score: np.ndarray) -> FrozenCutoff:
        return FrozenCutoff(self.label, self.choose(outcome, score), self.time)


@dataclass(frozen=True)
class Youden(Cutoff):
    """The cutoff with the greatest sensitivity + specificity (Youden 1950); of ties, the lowest."""

    def aim(self) -> str:
        return "Youden's index"

    def choose(self, outcome: Outcome, score: np.ndarray) -> float:
        return youden_cutoff(outcome.events, score)


@dataclass(frozen=True)
class _Target(Cutoff):
    target: float

    def __post_init__(self) -> None:
        check_fraction("target", self.target, allow_one=True)

    def aim(self) -> str:
        return f"{100 * self.target:g}% {type(self).__name__.lower()}"


@dataclass(frozen=True)
class Sensitivity(_Target):
    """The highest cutoff whose sensitivity is at least ``target``."""

    def choose(self, outcome: Outcome, score: np.ndarray) -> float:
        return sensitivity_cutoff(outcome.events, score, self.target)


@dataclass(frozen=True)
class Specificity(_Target):
    """The lowest cutoff whose specificity is at least ``target``."""

    def choose(self, outcome: Outcome, score: np.ndarray) -> float:
        return specificity_cutoff(outcome.events, score, self.target)


@dataclass(frozen=True)
class _Fixed(Cutoff):
    is_learnt: ClassVar[bool] = False
    value: float

    def aim(self) -> str:
        return f"fixed at {self.value:g}"

    def check(self, response: Response) -> None:
        if response.time is None:
            check_fraction("cutoffs", self.value)

    def choose(self, outcome: Outcome, score: np.ndarray) -> float:
        return self.value


Cutoffs: TypeAlias = Cutoff | float | Sequence[Cutoff | float] | None


def as_cutoffs(declared: Cutoffs) -> tuple[Cutoff, ...]:
    """One cutoff, several or none, with plain numbers as fixed cutoffs."""
    several = declared if isinstance(declared, list | tuple) else [declared]
    cutoffs: list[Cutoff] = []
    for each in [] if declared is None else several:
        if not isinstance(each, Cutoff | Real):
            raise OptionError(
                "cutoffs= takes rs.Youden(), rs.Sensitivity(0.95), rs.Specificity(0.95), a number "
                f"or a list of those, not {each!r}."
            )
        cutoffs.append(each if isinstance(each, Cutoff) else _Fixed(float(each)))
    if len({cutoff.label for cutoff in cutoffs}) < len(cutoffs):
        raise OptionError("cutoffs= lists the same cutoff twice.")
    return tuple(cutoffs)


def cutoffs_methods(cutoffs: tuple[Cutoff, ...]) -> list[str]:
    """Methods sentences on these cutoffs."""
    learnt = " and ".join(cutoff.label for cutoff in cutoffs if cutoff.is_learnt)
    sentences = [f"A cutoff was {cutoff.label}." for cutoff in cutoffs if not cutoff.is_learnt]
    if learnt:
        sentences.append(
            f"Each cutoff was chosen for {learnt} from cross-validated scores of the training "
            "patients, with every step repeated in each fold, and was then frozen."
        )
    return [*sentences, *["A score at or above a cutoff counted as positive."] * bool(cutoffs)]
