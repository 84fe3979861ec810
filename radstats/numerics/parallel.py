"""The one runner for repeated work. The number of jobs never changes a number."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from radstats.errors import OptionError, check_count
from radstats.numerics.checkpoint import Checkpoint
from radstats.numerics.pace import Pace
from radstats.numerics.pools import Pool, Processes, Threads, dask_client, local_workers
from radstats.numerics.progress import progress_bar
from radstats.numerics.tasks import Job, WarningTally, inside_task, one_blas_thread

__all__ = ["one_blas_thread", "run", "run_in_place"]

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Output = TypeVar("Output")

# Long enough to hide a round trip to a worker, and short enough for a smooth progress bar.
_CHUNK_SECONDS = 0.3
_POLL_SECONDS = 0.1


def run(
    work: Callable[[Shared, Task], Output],
    shared: Shared,
    tasks: Sequence[Task],
    *,
    n_jobs: int | None,
    progress: str | None = None,
    threads: bool = False,
    checkpoint: Checkpoint | None = None,
) -> list[Output]:
    """Call ``work(shared, task)`` for each task, and return the outputs in order.

    Under joblib's Dask backend the cluster does the work, so ``work`` must return all that it
    makes. A call from inside a task runs serially. Warnings are raised at the end, each once.

    Parameters
    ----------
    n_jobs
        Workers to use. -1 means all cores, and so does None unless the work proves quick.
    progress
        The label of a progress bar, shown on a terminal or in a notebook.
    threads
        On this machine use threads, for work that releases the GIL.
    checkpoint
        Where to keep outputs, and to find those of an earlier run of the same work.
    """
    if n_jobs not in (None, -1):
        check_count("n_jobs", n_jobs)
    if inside_task.get() and checkpoint is None:
        return [work(shared, task) for task in tasks]
    with ExitStack() as stack:
        tally = stack.enter_context(WarningTally().raised_at_end())
        stack.enter_context(one_blas_thread())
        journal = checkpoint and stack.enter_context(checkpoint.open((work, shared), tasks))
        outputs = journal.saved() if journal else {}
        advance = stack.enter_context(progress_bar(progress, len(tasks), len(outputs)))
        left = [(index, task) for index, task in enumerate(tasks) if index not in outputs]
        finished = _finished(Job(work, shared), left, n_jobs, threads, tally)
        for new in stack.enter_context(closing(finished)):
            outputs |= new
            advance(len(new))
            if journal:
                journal.add(new)
    return [outputs[index] for index in range(len(tasks))]


def run_in_place(
    work: Callable[[Task], None], tasks: Sequence[Task], *, n_jobs: int | None
) -> None:
    """Share out work that writes into the caller's arrays, and so cannot leave this process."""
    with ThreadPoolExecutor(local_workers(n_jobs)) as threads:
        list(threads.map(work, tasks))


def _finished(
    job: Job, tasks: list[tuple[int, Any]], n_jobs: int | None, threads: bool, tally: WarningTally
) -> Generator[dict[int, Any], None, None]:
    """Yield outputs by their positions, as they come."""
    pool = _pool(job, n_jobs, threads) if len(tasks) > 1 else None
    if pool is None:
        for index, task in tasks:
            yield {index: job.here([task])[0]}
        return
    dispatch = _Dispatch(job, tasks, pool, tally)
    yield from dispatch.finished(try_here=n_jobs is None and isinstance(pool, Processes))


def _pool(job: Job, n_jobs: int | None, threads: bool) -> Pool | None:
    if n_jobs != 1 and (client := dask_client()):
        from radstats.numerics.cluster import Cluster

        return Cluster(job, client, n_jobs)
    size = local_workers(n_jobs)
    if size == 1:
        return None
    try:
        return Threads(job, size) if threads else Processes(job, size)
    except OptionError:
        # No workers were asked for, so a job that cannot travel just stays here.
        if n_jobs is None:
            return None
        raise


class _Dispatch:
    """Tasks in one queue, from which a thread for each worker takes the next chunk."""

    def __init__(
        self, job: Job, tasks: list[tuple[int, Any]], pool: Pool, tally: WarningTally
    ) -> None:
        self._job, self._pool, self._tally = job, pool, tally
        self._waiting = deque(tasks)
        self._arrived: SimpleQueue[dict[int, Any] | BaseException] = SimpleQueue()
        self._feeders: list[threading.Thread] = []
        self._worker_ready, self._over = threading.Event(), threading.Event()
        self._lock = threading.Lock()

    def finished(self, *, try_here: bool) -> Iterator[dict[int, Any]]:
        """With ``try_here``, the caller works until a worker is ready, if one is ever needed."""
        left = len(self._waiting)
        pace = Pace(Job.here) if try_here else None
        try:
            self._start(self._supervise, pace)
            while left:
                here = pace and not self._worker_ready.is_set() and self._arrived.empty()
                if pace and here and (chunk := self._take(1)):
                    new = {chunk[0][0]: self._job.here([chunk[0][1]])[0]}
                    pace.task_done()
                else:
                    new = self._next_arrival()
                left -= len(new)
                yield new
        finally:
            with self._lock:
                self._over.set()
            self._pool.close(abandon=left > 0)

    def _next_arrival(self) -> dict[int, Any]:
        # An endless wait would be deaf to Ctrl-C on Windows.
        try:
            arrival = self._arrived.get(timeout=_POLL_SECONDS)
        except Empty:
            return {}
        if isinstance(arrival, BaseException):
            raise arrival
        return arrival

    def _start(self, target: Callable[..., None], *arguments: object) -> threading.Thread:
        def guarded() -> None:
            try:
                target(*arguments)
            except BaseException as error:
                self._waiting.clear()
                self._arrived.put(error)

        thread = threading.Thread(target=guarded, name="radstats-dispatch", daemon=True)
        thread.start()
        return thread

    def _supervise(self, pace: Pace | None) -> None:
        while pace and not pace.needs_workers(len(self._waiting)):
            if self._over.wait(_POLL_SECONDS):
                return
        # A cluster can grow while it works.
        while self._waiting and not self._over.is_set():
            wanted = min(self._pool.size() - len(self._feeders), len(self._waiting))
            self._feeders += [self._start(self._feed) for _ in range(wanted)]
            self._over.wait(1)

    def _feed(self) -> None:
        with self._lock:
            if self._over.is_set():
                return
            worker = self._pool.worker()
        # An empty chunk starts the worker, so that no task waits on one that is still starting.
        worker([])
        self._worker_ready.set()
        size = 1
        while chunk := self._take(size):
            started = time.perf_counter()
            outputs, raised = worker([task for _, task in chunk])
            self._tally.merge(raised)
            self._arrived.put({i: output for (i, _), output in zip(chunk, outputs, strict=True)})
            in_time = len(chunk) * _CHUNK_SECONDS / (time.perf_counter() - started + 1e-6)
            fair_share = len(self._waiting) / (2 * len(self._feeders) + 1)
            size = max(1, int(min(4 * size, in_time, fair_share)))

    def _take(self, most: int) -> list[tuple[int, Any]]:
        chunk: list[tuple[int, Any]] = []
        with suppress(IndexError):
            while len(chunk) < most and not self._over.is_set():
                chunk.append(self._waiting.popleft())
        return chunk
