"""The conditions under which a task runs, which are the same in the caller and in any worker."""

import pickle
import sys
import threading
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import cloudpickle
import joblib
from threadpoolctl import ThreadpoolController

from radstats.errors import OptionError

inside_task = ContextVar("inside_task", default=False)
_limiting: ContextVar[ThreadpoolController | None] = ContextVar("limiting", default=None)

_MOST_WARNINGS_PER_LINE = 5


class Raised(NamedTuple):
    """A warning, as plain values."""

    category: type[Warning]
    filename: str
    lineno: int
    text: str


class Done(NamedTuple):
    """What a worker sends back for a chunk of tasks."""

    outputs: list[Any]
    raised: Counter[Raised]


@dataclass(frozen=True, eq=False)
class Job:
    """What all tasks have in common. A worker receives it once."""

    work: Callable[[Any, Any], Any]
    shared: Any

    def here(self, tasks: Sequence[Any]) -> list[Any]:
        """Run tasks on one core, whatever ``n_jobs`` a learner was given."""
        token = inside_task.set(True)
        try:
            with one_blas_thread(), joblib.parallel_config(backend="sequential"):
                return [self.work(self.shared, task) for task in tasks]
        finally:
            inside_task.reset(token)

    def in_worker(self, tasks: Sequence[Any]) -> Done:
        """Also bring back the warnings, which nobody would see in a worker."""
        with WarningTally().collecting() as tally:
            return Done(self.here(tasks), tally.counts)

    def packed(self) -> bytes:
        try:
            return cloudpickle.dumps(self)
        except (TypeError, pickle.PicklingError) as error:
            raise OptionError(
                f"The model cannot be sent to workers ({error}). Take that object out of your "
                "learner or function, or pass n_jobs=1."
            ) from error


class WarningTally:
    """Counts warnings, so that one raised in every resample is shown once."""

    def __init__(self) -> None:
        self.counts: Counter[Raised] = Counter()
        self._lock = threading.Lock()

    def merge(self, counts: Counter[Raised]) -> None:
        with self._lock:
            self.counts.update(counts)

    @contextmanager
    def collecting(self) -> Iterator["WarningTally"]:
        def count(message: object, category: Any, filename: str, lineno: int, *_: object) -> None:
            self.merge(Counter([Raised(category, filename, lineno, str(message))]))

        with warnings.catch_warnings(action="always"):
            warnings.showwarning = count  # type: ignore[assignment]
            yield self

    @contextmanager
    def raised_at_end(self) -> Iterator["WarningTally"]:
        """The caller's filters apply then. A failed run's warnings may explain its failure."""
        try:
            with self.collecting():
                yield self
        finally:
            if self.counts:
                self._raise()

    def _raise(self) -> None:
        by_line = defaultdict(list)
        with self._lock:
            for raised, count in self.counts.most_common():
                by_line[raised[:3]].append((raised.text, count))
        # Filters match on the module, which a caught warning does not keep.
        modules = {
            getattr(module, "__dict__", {}).get("__file__"): name
            for name, module in list(sys.modules.items())
        }
        for (category, filename, lineno), counted in by_line.items():
            texts = [text + f" [{n} times]" * (n > 1) for text, n in counted]
            if others := sum(n for _, n in counted[_MOST_WARNINGS_PER_LINE:]):
                texts[_MOST_WARNINGS_PER_LINE - 1] += f" [and {others} more from the same line]"
            for text in texts[:_MOST_WARNINGS_PER_LINE]:
                # Some categories take arguments of their own, which are gone by now.
                message = category.__new__(category, text)
                module = modules.get(filename, "__main__")
                warnings.warn_explicit(message, category, filename, lineno, module)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A context with one BLAS or OpenMP thread, whose sums would otherwise depend on the cores."""
    # SciPy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401

    controller = _controller(len(sys.modules))
    # Setting the limit again would take as long as a small refit.
    if _limiting.get() is controller:
        yield
        return
    token = _limiting.set(controller)
    try:
        with controller.limit(limits=1):
            yield
    finally:
        _limiting.reset(token)


@lru_cache(maxsize=1)
def _controller(n_modules: int) -> ThreadpoolController:
    """A controller sees the libraries loaded so far, so any import calls for a new one."""
    return ThreadpoolController()
