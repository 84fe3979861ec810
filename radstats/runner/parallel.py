"""The one runner for repeated work. The number of jobs never changes a number."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from itertools import repeat
from typing import Any, TypeVar

import joblib

from radstats.errors import OptionError, check_count
from radstats.runner.checkpoint import Checkpoint
from radstats.runner.pace import Pace
from radstats.runner.pools import Pool, Processes, Threads, dask_client, local_workers
from radstats.runner.progress import late_bar, progress_bar
from radstats.runner.tasks import Done, Job, inside_task, warn_once_each
from radstats.runtime.process_state import one_blas_thread

__all__ = ["one_blas_thread", "run", "run_in_place"]

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Output = TypeVar("Output")
Finished = Generator[dict[int, Done], None, None]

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
        The label of a progress bar, shown on a terminal or in a notebook. Without one, a bar shows
        only if the work proves slow.
    threads
        On this machine use threads, for work that releases the GIL.
    checkpoint
        Where to keep outputs, and to find those of an earlier run of the same work.
    """
    if n_jobs not in (None, -1):
        check_count("n_jobs", n_jobs)
    if inside_task.get() and checkpoint is None:
        return [work(shared, task) for task in tasks]
    job, done = Job(work, shared), dict[int, Done]()
    with ExitStack() as stack:
        # A failed run's warnings may explain its failure.
        stack.callback(lambda: warn_once_each(done[index] for index in sorted(done)))
        stack.enter_context(one_blas_thread())
        journal = checkpoint and stack.enter_context(checkpoint.open((work, shared), tasks))

        def compute(positions: list[int], label: str | None, n_before: int) -> Finished:
            chosen = {index: tasks[index] for index in positions}
            bar = progress_bar if label else late_bar
            with (
                bar(label or "Resampling", n_before + len(chosen), n_before) as advance,
                closing(_finished(job, chosen, n_jobs, threads)) as finished,
            ):
                for new in finished:
                    done.update(new)
                    advance(len(new))
                    yield new

        if journal and (checks := journal.to_check()):
            list(compute(checks, progress and "Checking the checkpoint", 0))
            done.update(journal.confirmed_by(done))
        left = [index for index in range(len(tasks)) if index not in done]
        for new in stack.enter_context(closing(compute(left, progress, len(done)))):
            if journal:
                journal.add(new)
    return [done[index].output for index in range(len(tasks))]


def run_in_place(
    work: Callable[[Task], None], tasks: Sequence[Task], *, n_jobs: int | None
) -> None:
    """Share out work that writes into the caller's arrays, and so cannot leave this process."""
    with ThreadPoolExecutor(local_workers(n_jobs)) as threads:
        list(threads.map(work, tasks))


def _finished(job: Job, tasks: dict[int, Any], n_jobs: int | None, threads: bool) -> Finished:
    """Yield finished tasks by their positions, as they come."""
    pool = _pool(job, n_jobs, threads) if len(tasks) > 1 else None
    if pool is None:
        for index, task in tasks.items():
            yield {index: job.here([task])[0]}
        return
    try_here = n_jobs is None and isinstance(pool, Processes)
    yield from _Dispatch(job, tasks, pool, try_here=try_here).finished()


def _pool(job: Job, n_jobs: int | None, threads: bool) -> Pool | None:
    if n_jobs != 1 and (client := dask_client()):
        from radstats.runner.dask_workers import Cluster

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
    """Feeds joblib's loop with chunks of tasks. Each of its threads waits on one worker.

    With ``try_here``, the caller takes the place of one worker, which then need not start. The
    others start if the work proves slow.
    """

    def __init__(self, job: Job, tasks: dict[int, Any], pool: Pool, *, try_here: bool) -> None:
        self._job, self._pool, self._waiting = job, pool, deque(tasks.items())
        self._n_working, self._chunk_size = min(pool.size, len(tasks)), 1
        self._n_workers = self._n_working - 1 if try_here else self._n_working
        self._pace = Pace() if try_here else None
        self._arrived, self._over = threading.Semaphore(0), threading.Event()

    def finished(self) -> Finished:
        left = len(self._waiting)
        loop = joblib.Parallel(
            self._n_working,
            backend="threading",
            return_as="generator_unordered",
            pre_dispatch=self._n_workers,
            verbose=0,
        )
        arrivals = loop(self._calls())
        try:
            while left:
                is_free = not self._arrived.acquire(blocking=False)
                if is_free and self._pace and (chunk := self._take(1)):
                    new = dict(zip(chunk, self._job.here([*chunk.values()]), strict=True))
                    self._pace.task_done()
                else:
                    new = next(arrivals)
                left -= len(new)
                yield new
        finally:
            self._over.set()
            # Closing it would make joblib warn of unused results.
            with suppress(_Over):
                arrivals.throw(_Over)
            self._pool.close(abandon=left > 0)

    def _calls(self) -> Iterator[Any]:
        yield from repeat(joblib.delayed(self._announced)(self._start_worker), self._n_workers)
        while self._waiting:
            yield joblib.delayed(self._announced)(self._run_chunk)

    def _announced(self, call: Callable[[], dict[int, Done]]) -> dict[int, Done]:
        """Tell the caller that there is something to collect, be it outputs or an error."""
        try:
            return call()
        finally:
            self._arrived.release()

    def _start_worker(self) -> dict[int, Done]:
        """No task waits on a worker that is still starting."""
        while self._pace and not self._pace.needs_workers(len(self._waiting)):
            if self._over.wait(_POLL_SECONDS):
                return {}
        self._pool.run([])
        return {}

    def _run_chunk(self) -> dict[int, Done]:
        fair_share = len(self._waiting) // (2 * self._n_working + 1)
        if not (chunk := self._take(max(1, min(self._chunk_size, fair_share)))):
            return {}
        done = self._pool.run([*chunk.values()])
        in_time = len(chunk) * _CHUNK_SECONDS / (sum(each.seconds for each in done) + 1e-6)
        self._chunk_size = int(min(4 * len(chunk), in_time))
        return dict(zip(chunk, done, strict=True))

    def _take(self, most: int) -> dict[int, Any]:
        chunk: list[tuple[int, Any]] = []
        with suppress(IndexError):
            while len(chunk) < most:
                chunk.append(self._waiting.popleft())
        return dict(chunk)


class _Over(Exception):
    """Ends joblib's loop."""
