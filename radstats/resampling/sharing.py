"""Models that are trained side by side learn once what they have in common."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import is_dataclass
from hashlib import sha256
from typing import Any, TypeVar

import numpy as np

Found = TypeVar("Found")

_memory: ContextVar[dict[Hashable, Any] | None] = ContextVar("memory", default=None)


@contextmanager
def sharing() -> Iterator[None]:
    """Remember what ``once`` learns, until the end of the block."""
    token = _memory.set({})
    try:
        yield
    finally:
        _memory.reset(token)


def once(given: tuple[object, ...], learn: Callable[[], Found]) -> Found:
    """``given`` is all that ``learn`` depends on, its seed and rows too, so no answer changes."""
    memory = _memory.get()
    if memory is None:
        return learn()
    key = _key(given)
    if key not in memory:
        memory[key] = learn()
    return memory[key]


class _Itself:
    """Equal only to another of the very same object, which it keeps alive so that its id lasts."""

    def __init__(self, held: object) -> None:
        self.held = held

    def __hash__(self) -> int:
        return id(self.held)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Itself) and other.held is self.held


def _key(value: Any) -> Hashable:
    """Equal only if every part is. What cannot be told, such as a user's learner, is itself."""
    if value is None or type(value) is str:
        return value
    parts: Hashable
    match value:
        case int() | float() | frozenset():
            parts = value
        case np.ndarray() if value.dtype.hasobject:
            parts = value.shape, *map(_key, value.flat)
        case np.ndarray():
            # A digest, so that no fold's rows stay in memory.
            parts = value.dtype, value.shape, sha256(value.tobytes()).digest()
        case tuple() | list():
            parts = tuple(map(_key, value))
        case Mapping():
            parts = tuple(map(_key, value.items()))
        case _ if is_dataclass(value) and not isinstance(value, type):
            # Unlike vars(), this has the attributes in slots too.
            parts = _key(object.__getstate__(value))
        case _:
            parts = _Itself(value)
    kind: type = type(value)
    return kind, parts
