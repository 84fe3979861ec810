"""Whether work is slow enough to repay starting worker processes."""

import sys
import threading
import time
from collections.abc import Callable
from itertools import takewhile
from traceback import walk_stack
from typing import Any

# Starting worker processes costs about this long, so shorter work stays in the caller.
WORKER_START_SECONDS = 3.0
# The first task fills caches, so it must run for longer than the others before it is believed.
_FIRST_TASK_SECONDS = 1.5
_LATER_TASKS_SECONDS = 0.2
_WARMING_UP = ("importlib.", "numba.core.")


class Pace:
    """Times the tasks that this thread runs through ``entry``, as polled from another thread.

    Polling lets workers start during a long task. Imports and compilation are not counted.
    """

    def __init__(self, entry: Callable[..., Any]) -> None:
        self._entry, self._thread = entry.__code__, threading.get_ident()
        self._done, self._seconds, self._polled = 0, 0.0, time.perf_counter()

    def task_done(self) -> None:
        if not self._done:
            self._seconds, self._polled = 0.0, time.perf_counter()
        self._done += 1

    def needs_workers(self, n_waiting: int) -> bool:
        before, self._polled = self._polled, time.perf_counter()
        if not self._warming_up():
            self._seconds += self._polled - before
        if self._seconds < (_LATER_TASKS_SECONDS if self._done else _FIRST_TASK_SECONDS):
            return False
        # With the first task left out, the one that is running takes its place in the count.
        return self._seconds / max(self._done, 1) * n_waiting > WORKER_START_SECONDS

    def _warming_up(self) -> bool:
        frames = (frame for frame, _ in walk_stack(sys._current_frames().get(self._thread)))
        in_task = takewhile(lambda frame: frame.f_code is not self._entry, frames)
        return any(
            str(frame.f_globals.get("__name__")).startswith(_WARMING_UP) for frame in in_task
        )
