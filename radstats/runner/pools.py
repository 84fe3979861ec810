"""Workers on this machine, and how many of them joblib's settings allow.

joblib's own process backend will not do. All its callers share one executor, so a failure in one
thread kills another's workers, and a forked child hangs on its parent's. It also sends the data
again with every chunk.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import suppress
from functools import cache
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from uuid import uuid4

import joblib
from joblib.externals.loky import ProcessPoolExecutor
from joblib.parallel import get_active_backend

from radstats.errors import RadstatsError
from radstats.runner.tasks import Done, Job, inside_task

_IDLE_SECONDS = 300
_ONE_THREAD = dict.fromkeys(
    [f"{library}_NUM_THREADS" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")]
    + ["VECLIB_MAXIMUM_THREADS"],
    "1",
)

# In the caller: how each module was last found. Reloading a module finds it anew.
_imported: dict[str, object] = {}
# In a worker: the job that it was sent.
_held: dict[str, Job] = {}


class Pool(Protocol):
    """The workers of one run."""

    # How many chunks may be out at once.
    size: int

    def run(self, tasks: Sequence[Any]) -> list[Done]:
        """Wait for a worker to run a chunk. An empty one just starts a worker."""

    def close(self, *, abandon: bool) -> None:
        """Release the job. With ``abandon``, also stop what is still running."""


def local_workers(n_jobs: int | None) -> int:
    """One inside any worker, be it ours or one that the user started."""
    if n_jobs == 1 or _is_nested():
        return 1
    backend, configured = get_active_backend()
    # A cluster's size says nothing about this machine.
    counter = joblib.parallel.LokyBackend(nesting_level=0) if dask_client() else backend
    return counter.effective_n_jobs(n_jobs or configured or -1)


def dask_client() -> Any:
    """The client of joblib's Dask backend, if that is active."""
    backend = get_active_backend()[0]
    is_dask = type(backend).__name__ == "DaskDistributedBackend"
    return backend.client if is_dask and not _is_nested() else None


def _is_nested() -> bool:
    if inside_task.get() or get_active_backend()[0].nesting_level:
        return True
    # Only a thread that is running a Dask task has this attribute.
    state = getattr(sys.modules.get("distributed.utils"), "thread_state", None)
    return hasattr(state, "execution_state")


class Threads:
    """The threads of joblib's loop do the work themselves."""

    def __init__(self, job: Job, size: int) -> None:
        self._job, self.size = job, size

    def run(self, tasks: Sequence[Any]) -> list[Done]:
        return self._job.here(tasks)

    def close(self, *, abandon: bool) -> None:
        """A thread cannot be stopped. It ends with its chunk."""


class _Surroundings(NamedTuple):
    """What the caller may have changed since a worker started."""

    folder: Path
    environment: dict[str, str]
    import_path: list[str]


class Processes:
    """Each process has an executor to itself, so that it can be sent the job exactly once."""

    def __init__(self, job: Job, size: int) -> None:
        self._packed, self.size, self._name = job.packed(), size, uuid4().hex
        self._surroundings = _Surroundings(Path.cwd(), {**os.environ, **_ONE_THREAD}, sys.path[:])
        self._executors: list[ProcessPoolExecutor] = []
        self._free: deque[ProcessPoolExecutor] = deque()
        self._idle = _idle_executors(os.getpid())
        self._lock, self._closed = threading.Lock(), False

    def run(self, tasks: Sequence[Any]) -> list[Done]:
        executor = self._free.popleft() if tasks else self._another()
        try:
            # The job can go missing midway too, since loky replaces a process that has grown.
            if tasks and (done := executor.submit(_run_held, self._name, tasks).result()):
                return done
            delivery = self._name, self._packed, self._surroundings
            return executor.submit(_receive, *delivery, tasks).result()
        except BrokenExecutor as error:
            raise RadstatsError(
                "A worker process died, most often for lack of memory. Try a lower n_jobs=; with "
                "checkpoint=, the finished resamples are kept."
            ) from error
        finally:
            self._free.append(executor)

    def close(self, *, abandon: bool) -> None:
        with self._lock:
            self._closed = True
        if abandon:
            while self._executors:
                self._executors.pop().shutdown(kill_workers=True)
            _stop(self._idle)
        for executor in self._executors:
            with suppress(BrokenExecutor):
                executor.submit(_forget)
                self._idle.append(executor)

    def _another(self) -> ProcessPoolExecutor:
        with self._lock:
            if self._closed:
                raise CancelledError
            if not self._executors and _was_a_module_reloaded():
                _stop(self._idle)
            try:
                executor = self._idle.pop()
                # This fails if the process died while it was idle.
                executor.submit(_forget)
            except (IndexError, BrokenExecutor):
                executor = ProcessPoolExecutor(
                    1,
                    timeout=_IDLE_SECONDS,
                    initializer=_follow,
                    initargs=(os.getpid(),),
                    env=_ONE_THREAD,
                )
            self._executors.append(executor)
            return executor


def _was_a_module_reloaded() -> bool:
    """Since workers were last needed. If so, they still hold its earlier code."""
    now = {
        name: getattr(module, "__dict__", {}).get("__spec__")
        for name, module in list(sys.modules.items())
    }
    reloaded = any(_imported.get(name, spec) is not spec for name, spec in now.items())
    _imported.update(now)
    return reloaded


@cache
def _idle_executors(owner: int) -> list[ProcessPoolExecutor]:
    """The workers that earlier runs left to a process. A forked child cannot use its parent's."""
    idle: list[ProcessPoolExecutor] = []
    # A child of multiprocessing would wait for them at its exit. Their queues close at priority 10.
    Finalize(None, _stop, (idle,), exitpriority=20)
    return idle


def _stop(idle: list[ProcessPoolExecutor]) -> None:
    with suppress(IndexError):
        while True:
            idle.pop().shutdown()


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the caller, and end when the caller does, even if it was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Windows neither gives an orphan a new parent nor always starts a process directly.
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def _receive(name: str, packed: bytes, around: _Surroundings, tasks: Sequence[Any]) -> list[Done]:
    os.chdir(around.folder)
    os.environ.clear()
    os.environ.update(around.environment)
    sys.path[:] = around.import_path
    _held.clear()
    # A new worker imports its libraries here, and searching those for garbage would slow it.
    gc.disable()
    try:
        _held[name] = pickle.loads(packed)
    finally:
        gc.enable()
    return _held[name].here(tasks)


def _run_held(name: str, tasks: Sequence[Any]) -> list[Done] | None:
    return _held[name].here(tasks) if name in _held else None


def _forget() -> None:
    _held.clear()
