"""Keep finished tasks on disk, so that a run can be resumed or extended.

Each job has a subfolder, named by the fingerprint of its code, data, seed and software. Files
are gzipped JSON, keyed by each task's own fingerprint. They are added, and never changed.
"""

import base64
import gzip
import json
import os
import tempfile
import time
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np

from radstats.errors import OptionError, RadstatsWarning
from radstats.numerics.fingerprint import fingerprint, software

Folder = str | os.PathLike[str]

_SAVE_SECONDS = 2.0
_SUFFIX = ".json.gz"
_DAMAGED = (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, AttributeError)


@dataclass(frozen=True)
class Checkpoint:
    """A folder, and the only dataclasses and named tuples that loading may build."""

    folder: Path
    classes: tuple[type, ...] = ()

    @classmethod
    def at(cls, folder: Folder | None, *classes: type) -> "Checkpoint | None":
        """Find out before any work is done whether it could be kept here."""
        if folder is None:
            return None
        if not isinstance(folder, str | os.PathLike) or folder == "":
            raise OptionError(f"checkpoint={folder!r} must be the path of a folder.")
        path = Path(folder).expanduser().absolute()
        try:
            path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=path).close()
        except OSError as error:
            raise OptionError(
                f"checkpoint={str(folder)!r} is not a folder that can be written to "
                f"({error.strerror}). Choose another."
            ) from error
        return cls(path, classes)

    @contextmanager
    def open(self, job: object, tasks: Sequence[object]) -> Iterator["Journal"]:
        """The record of one job. It is brought up to date however the run ends."""
        folder = self.folder / fingerprint((software(), job))
        journal = Journal(folder, [fingerprint(task) for task in tasks], self.classes)
        try:
            yield journal
        finally:
            journal.save()


class Journal:
    """The outputs of one job's tasks, by their positions."""

    def __init__(self, folder: Path, keys: list[str], classes: tuple[type, ...]) -> None:
        self._folder, self._keys = folder, keys
        self._classes = {kind.__name__: kind for kind in classes}
        self._unsaved: dict[str, Any] = {}
        self._saved_at = -_SAVE_SECONDS

    def saved(self) -> dict[int, Any]:
        """What earlier runs finished. The tasks of a damaged file are simply run again."""
        found: dict[str, Any] = {}
        for file in self._folder.glob(f"*{_SUFFIX}"):
            with suppress(*_DAMAGED):
                entries = json.loads(gzip.decompress(file.read_bytes()))
                found |= {key: self._decode(entry) for key, entry in entries.items()}
        return {index: found[key] for index, key in enumerate(self._keys) if key in found}

    def add(self, outputs: Mapping[int, Any]) -> None:
        self._unsaved |= {self._keys[index]: output for index, output in outputs.items()}
        if self._unsaved and time.monotonic() - self._saved_at >= _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        """A full disk must not end a long run, so that is a warning, and is tried again."""
        if not self._unsaved:
            return
        text = json.dumps({key: self._encode(output) for key, output in self._unsaved.items()})
        partial = self._folder / f"{uuid4().hex}.partial"
        try:
            # Predictions for each row are patient data.
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            partial.write_bytes(gzip.compress(text.encode(), compresslevel=1))
            partial.rename(partial.with_suffix(_SUFFIX))
            self._unsaved = {}
        except OSError as error:
            with suppress(OSError):
                partial.unlink()
            message = f"The checkpoint in {self._folder.parent} could not be written"
            warnings.warn(f"{message}: {error.strerror}.", RadstatsWarning, stacklevel=1)
        self._saved_at = time.monotonic()

    def _encode(self, value: Any) -> Any:
        """A value that JSON lacks becomes a list, led by the name of its kind."""
        if type(value) in self._classes.values():
            parts = (
                [getattr(value, f.name) for f in fields(value)] if is_dataclass(value) else value
            )
            return [type(value).__name__, *map(self._encode, parts)]
        match value:
            case np.generic():
                return value.item()
            case None | bool() | int() | float() | str():
                return value
            case np.ndarray() if value.dtype.kind in "biuf":
                order: Any = "F" if value.flags.fnc else "C"
                packed = base64.b64encode(value.tobytes(order)).decode()
                return ["array", value.dtype.str, value.shape, order, packed]
            case dict():
                return ["dict", *map(self._encode, value.items())]
            case list() | tuple() if type(value) in (list, tuple):
                return [type(value).__name__, *map(self._encode, value)]
        raise TypeError(f"A checkpoint cannot hold a {type(value).__name__}.")

    def _decode(self, entry: Any) -> Any:
        match entry:
            case ["array", dtype, shape, order, packed]:
                flat = np.frombuffer(bytearray(base64.b64decode(packed)), dtype)
                return flat.reshape(shape, order=order)
            case ["dict" | "list" | "tuple" as kind, *items]:
                return {"dict": dict, "list": list, "tuple": tuple}[kind](map(self._decode, items))
            case [kind, *parts]:
                return self._classes[kind](*map(self._decode, parts))
        return entry
