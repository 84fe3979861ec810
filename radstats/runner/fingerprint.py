"""A digest of everything that a computation depends on, which is the same in any process.

A pickle would not do: it names a function without its code, and varies with caches and the
order of sets. Installed code is known by its name and version, and the user's by what it says.

A checkpoint's spot checks cannot replace this. An edit that changes which features a few resamples
select leaves the other resamples, and often the fit to all rows, exactly as they were.
"""

import copyreg
import dis
import hashlib
import importlib
import re
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from types import (
    CellType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np
import pandas as pd

from radstats.errors import OptionError
from radstats.runtime.version import DISTRIBUTION

_PACKAGE = Path(__file__).resolve().parents[1]
_PLAIN = (type(None), bool, int, float, complex, str, bytes, type(...))


def fingerprint(value: object) -> str:
    """Equal for two values only if they hold the same data, options and code."""
    return _Walk().digest(value).hex()[:32]


@cache
def software() -> tuple[object, ...]:
    """Python, the source of radstats, and the versions of what it depends on."""
    versions = {}
    for requirement in (DISTRIBUTION, *(metadata.requires(DISTRIBUTION) or ())):
        name = re.split(r"[^\w.-]", requirement)[0]
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return sys.version_info[:3], own_source(), versions


@cache
def own_source() -> str:
    """The code of radstats, which changes between its version numbers too."""
    return fingerprint(sorted(file.read_text("utf-8") for file in _PACKAGE.rglob("*.py")))


class _Walk:
    def __init__(self) -> None:
        # Each value is kept beside its digest, or another could take over its id.
        self._seen: dict[int, tuple[object, bytes]] = {}
        self._depth = 0

    def digest(self, value: Any) -> bytes:
        kind = type(value)
        if kind in _PLAIN:
            text = value if kind is bytes else ascii(value).encode()
            return hashlib.sha256(kind.__name__.encode() + b":" + text).digest()
        if id(value) not in self._seen:
            # This stands for the value wherever it refers back to itself.
            self._seen[id(value)] = value, self.digest(f"cycle {self._depth}")
            self._depth += 1
            parts = map(self.digest, self._parts(value))
            ordered = sorted(parts) if kind in (set, frozenset) else parts
            whole = hashlib.sha256(kind.__name__.encode() + b"/" + b"".join(ordered))
            self._seen[id(value)] = value, whole.digest()
            self._depth -= 1
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Any:
        if type(value) in (tuple, list, set, frozenset):
            return value
        if type(value) in (dict, MappingProxyType):
            return value.items()
        if type(value) is np.ndarray:
            is_plain = value.dtype.kind in "biufcSUMm"
            return str(value.dtype), value.shape, value.tobytes() if is_plain else value.tolist()
        match value:
            case pd.DataFrame():
                return value.index, list(value.items())
            case pd.Series() | pd.Index():
                labels = value.index if isinstance(value, pd.Series) else None
                return value.name, labels, value.dtype, value.to_numpy()
        return _code_parts(value) or _object_parts(value)


def _code_parts(value: Any) -> tuple[Any, ...] | None:
    match value:
        case ModuleType():
            return _installed(value.__name__) or (value.__name__, _members(value))
        case type():
            own = _installed(value.__module__) or (value.__bases__, _members(value))
            return value.__qualname__, own
        case FunctionType():
            code, module = value.__code__, value.__globals__.get("__name__")
            own = _installed(module) or (code, list(_names_used(code, value)), vars(value))
            bound = value.__defaults__, value.__kwdefaults__, value.__closure__
            # Only its line tells one lambda of a module from the next.
            return code.co_qualname, _installed(module) and code.co_firstlineno, own, bound
        case CodeType():
            signature = value.co_argcount, value.co_kwonlyargcount, value.co_flags
            names = value.co_names, value.co_varnames, value.co_freevars
            return value.co_code, value.co_exceptiontable, value.co_consts, names, signature
        case CellType():
            with suppress(ValueError):
                return (value.cell_contents,)
            return ("empty", "cell")
        case MethodType():
            return value.__func__, value.__self__
        case property():
            return value.fget, value.fset
        case cached_property():
            return (value.func,)
        case staticmethod() | classmethod():
            return (value.__func__,)
    # A cached or compiled function is the function that it wraps, whatever it has done so far.
    if "__wrapped__" in getattr(value, "__dict__", ()) and _installed(type(value).__module__):
        return type(value), value.__wrapped__, vars(value).get("targetoptions")
    return None


def _object_parts(value: Any) -> tuple[Any, ...]:
    """What pickle would keep, less anything that was merely cached."""
    kind = type(value)
    try:
        reduced = copyreg.dispatch_table.get(kind, lambda each: each.__reduce_ex__(4))(value)
    except TypeError as error:
        raise OptionError(
            f"checkpoint= cannot tell whether this model has changed, because it uses a "
            f"{kind.__name__}. Take that out of your learner or function, or run without "
            "a checkpoint."
        ) from error
    if isinstance(reduced, str):
        return kind, reduced, _installed(getattr(value, "__module__", None))
    make, arguments, state, items, pairs = (*reduced, None, None, None)[:5]
    if type(state) is dict:
        state = {
            name: part
            for name, part in state.items()
            if not isinstance(getattr(kind, str(name), None), cached_property)
        } or None
    return kind, make, arguments, state, [*(items or ())], [*(pairs or ())]


def _members(owner: type | ModuleType) -> dict[str, Any]:
    """What a class or module defines, without Python's own bookkeeping."""
    return {
        name: member
        for name, member in sorted(vars(owner).items())
        if name != "_abc_impl"
        and not isinstance(member, MemberDescriptorType)
        and (not name.startswith("__") or isinstance(member, FunctionType))
    }


def _names_used(code: CodeType, function: FunctionType) -> Iterator[object]:
    """The globals that a function reads, and the modules that it imports."""
    scope = function.__globals__
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for position, step in enumerate(steps):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in scope:
            yield scope[step.argval]
        elif step.opname == "IMPORT_NAME":
            level, names = (before.argval for before in steps[position - 2 : position])
            with suppress(ImportError):
                yield importlib.__import__(step.argval, scope, None, names or (), level)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_used(constant, function)


def _installed(name: str | None) -> tuple[object, ...] | None:
    """What identifies a module of Python, radstats or an installed library. None for the user's."""
    top = (name or "__main__").partition(".")[0]
    file = getattr(sys.modules.get(name or ""), "__file__", None)
    if top == "__main__":
        return None
    if file is None:
        # Compiled code can name a module that has no file.
        is_known = top in sys.stdlib_module_names or (top != name and _installed(top))
        return (name,) if is_known else None
    return _release(name, top, file)


@cache
def _release(name: str, top: str, file: str) -> tuple[object, ...] | None:
    libraries = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    path = Path(file).resolve()
    if path.is_relative_to(_PACKAGE):
        return (name,)
    if not any(path.is_relative_to(Path(folder).resolve()) for folder in libraries):
        return None
    # A library of one's own is often reinstalled with no new version number.
    source = fingerprint(path.read_bytes()) if path.suffix == ".py" else None
    return name, str(getattr(sys.modules.get(top), "__version__", "")), source
