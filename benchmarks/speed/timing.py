"""Time a piece of work, and set its time and answer beside a peer's."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import psutil
from threadpoolctl import threadpool_limits

# Quick work is repeated, and its best time kept. peers.R does the same.
REPEAT_SECONDS = 2.0
MOST_REPEATS = 5


class AbsentError(Exception):
    """A peer or a data set that this machine lacks."""


@dataclass(frozen=True)
class Timed:
    """CPU seconds on one core, wall seconds on all, and the answer.

    ``scaled`` says how a time was extrapolated, if it was.
    """

    cpu: float
    wall: float
    answer: Any
    name: str = "radstats"
    scaled: str = ""

    def times(self, factor: float, how: str) -> "Timed":
        return replace(self, cpu=self.cpu * factor, wall=self.wall * factor, scaled=how)


@dataclass(frozen=True)
class Gap:
    """How far apart two answers are, and how far they may be."""

    what: str
    size: float
    limit: float

    @property
    def agrees(self) -> bool:
        return bool(self.size <= self.limit)


@dataclass(frozen=True)
class Race:
    """One row of the table. ``target`` is the CPU ratio aimed at."""

    work: str
    ours: Timed
    peer: Timed | AbsentError
    gaps: tuple[Gap, ...]
    target: float | None


@dataclass(frozen=True)
class Limit:
    """A measurement with no peer, and any bound that it should keep."""

    what: str
    value: float
    unit: str
    under: float | None = None
    at_least: float = 0.0


@dataclass(frozen=True)
class Growth:
    """At the usual size, ten times the rows and ten times the features."""

    work: str
    seconds: list[float]
    peak_bytes: list[int]


def race(
    work: str,
    ours: Timed,
    peer: Callable[[], Timed],
    gaps: Callable[[Any], list[Gap]],
    target: float | None = None,
) -> Race:
    """Run ``peer``, and check its answer with ``gaps``."""
    try:
        theirs = peer()
    except AbsentError as absent:
        return Race(work, ours, absent, (), target)
    return Race(work, ours, theirs, tuple(gaps(theirs.answer)), target)


def best_of(work: Callable[[], Any]) -> Timed:
    cpu, wall = [], []
    while not cpu or (sum(cpu) < REPEAT_SECONDS and len(cpu) < MOST_REPEATS):
        started = time.process_time(), time.perf_counter()
        answer = work()
        cpu.append(time.process_time() - started[0])
        wall.append(time.perf_counter() - started[1])
    return Timed(min(cpu), min(wall), answer)


def once(work: Callable[[], Any]) -> float:
    """The CPU seconds of a single run on one core."""
    with threadpool_limits(1):
        started = time.process_time()
        work()
        return time.process_time() - started


def on_one_core(work: Callable[[], Any], name: str = "radstats") -> Timed:
    """For work with no threads of its own, whose one run gives both times."""
    with threadpool_limits(1):
        return replace(best_of(work), name=name)


def on_one_and_all(work: Callable[[int | None], Any], name: str = "radstats") -> Timed:
    """``work`` takes ``n_jobs``: 1, and then the default."""
    alone = on_one_core(lambda: work(1), name)
    return replace(alone, wall=best_of(lambda: work(None)).wall)


@contextmanager
def largest_process() -> Iterator[list[int]]:
    """The resident bytes of this process and of each worker, 20 times a second."""
    sizes, over, this = [], threading.Event(), psutil.Process()

    def watch() -> None:
        while not over.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                sizes.extend(each.memory_info().rss for each in [this, *this.children()])

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield sizes
    finally:
        over.set()
