"""Check the list that a user gives as ``steps=``."""

from collections.abc import Sequence
from typing import Any

from radstats.errors import OptionError
from radstats.steps.base import Step


def as_steps(declared: Sequence[Any]) -> tuple[Step, ...]:
    """The steps, in an order that can work."""
    if not isinstance(declared, list | tuple):
        raise OptionError("steps= takes a list, as in steps=[rs.StabilityLasso()].")
    steps = tuple(map(_as_step, declared))
    imputing = [position for position, step in enumerate(steps) if step.imputes]
    for step in steps[: imputing[0]] if imputing else ():
        if not step.tolerates_missing:
            raise OptionError(f"{type(step).__name__} needs complete rows, so put it after Impute.")
    return steps


def _as_step(step: Any) -> Step:
    if isinstance(step, Step):
        return step
    if isinstance(step, type):
        raise OptionError(f"Write the step as {step.__name__}(), with its brackets.")
    raise OptionError(f"{step!r} is not a step.")
