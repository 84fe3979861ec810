"""Models that are trained side by side learn once what they have in common."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import is_dataclass
from typing import Any, TypeVar

import numpy as np

Found = TypeVar("Found")

_memory: ContextVar[list[tuple[object, Any]] | None] = ContextVar("memory", default=None)


@contextmanager
def sharing() -> Iterator[None]:
    """Remember what ``once`` learns, until the end of the block."""
    token = _memory.set([])
    try:
        yield
    finally:
        _memory.reset(token)


def once(given: tuple[object, ...], learn: Callable[[], Found]) -> Found:
    """``given`` is all that ``learn`` depends on, its seed and rows too, so no answer changes."""
    memory = _memory.get()
    if memory is None:
        return learn()
    for earlier, found in memory:
        if _same(earlier, given):
            return found
    memory.append((given, learn()))
    return memory[-1][1]


def _same(first: Any, second: Any) -> bool:
    """Equal in every part. What cannot be told, such as a user's learner, must be one object."""
    if first is second or type(first) is not type(second):
        return first is second
    match first:
        case np.ndarray():
            return np.array_equal(first, second, equal_nan=first.dtype.kind == "f")
        case tuple() | list():
            return len(first) == len(second) and all(map(_same, first, second))
        case Mapping():
            return _same([*first.items()], [*second.items()])
        case str() | int() | float() | frozenset():
            return first == second
    return is_dataclass(first) and _same(vars(first), vars(second))
