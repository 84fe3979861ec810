"""The one runner for repeated work. The number of jobs never changes a number."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import joblib
from threadpoolctl import ThreadpoolController

from radstats.errors import check_count

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Output = TypeVar("Output")

# Starting worker processes costs about this long, so shorter work stays in the caller.
_WORKER_START_SECONDS = 3.0
_CHUNKS_PER_WORKER = 25


def run(
    work: Callable[[Shared, Task], Output],
    shared: Shared,
    tasks: Sequence[Task],
    *,
    n_jobs: int | None,
    progress: str | None = None,
    threads: bool = False,
) -> list[Output]:
    """Call ``work(shared, task)`` for each task, and return the outputs in order.

    Parameters
    ----------
    n_jobs
        Workers to use. None or -1 means all cores.
    progress
        The label of a progress bar, shown on a terminal.
    threads
        Use threads, for work that releases the GIL.
    """
    if n_jobs not in (None, -1):
        check_count("n_jobs", n_jobs)
    outputs: list[Output] = []
    with _progress_bar(progress, len(tasks)) as advance, one_blas_thread():
        for chunk in _output_chunks(work, shared, tasks, n_jobs, threads):
            outputs.extend(chunk)
            advance(len(chunk))
    return outputs


def one_blas_thread() -> Any:
    """A context with single-threaded BLAS, whose sums would otherwise depend on the core count."""
    return _blas_controller().limit(limits=1, user_api="blas")


@cache
def _blas_controller() -> ThreadpoolController:
    # The controller sees loaded libraries only, and SciPy brings a BLAS of its own.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()


def _output_chunks(
    work: Callable[[Shared, Task], Output],
    shared: Shared,
    tasks: Sequence[Task],
    n_jobs: int | None,
    threads: bool,
) -> Iterator[list[Output]]:
    workers = 1 if n_jobs == 1 else joblib.effective_n_jobs(n_jobs or -1)
    done = 0
    # With no number asked for, tasks run here for as long as the rest looks quick.
    started = time.perf_counter()
    while done < len(tasks) and (workers == 1 or (n_jobs is None and not threads)):
        yield [work(shared, tasks[done])]
        done += 1
        seconds_left = (time.perf_counter() - started) / done * (len(tasks) - done)
        if workers > 1 and seconds_left > _WORKER_START_SECONDS:
            break
    if done == len(tasks):
        return
    size = math.ceil((len(tasks) - done) / (workers * _CHUNKS_PER_WORKER))
    parallel = joblib.Parallel(
        workers, return_as="generator", require="sharedmem" if threads else None, max_nbytes=None
    )
    yield from parallel(
        joblib.delayed(_run_chunk)(work, shared, tasks[start : start + size])
        for start in range(done, len(tasks), size)
    )


def _run_chunk(
    work: Callable[[Shared, Task], Output], shared: Shared, tasks: Sequence[Task]
) -> list[Output]:
    with one_blas_thread():
        return [work(shared, task) for task in tasks]


@contextmanager
def _progress_bar(label: str | None, total: int) -> Iterator[Callable[[int], None]]:
    if label is None:
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps: bar.advance(task, steps)
