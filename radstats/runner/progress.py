"""A progress bar with the time left, on a terminal or in a notebook."""

import html
import math
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from datetime import timedelta
from typing import TYPE_CHECKING

from radstats.runner.tasks import inside_task
from radstats.runtime.process_state import SharedContext

if TYPE_CHECKING:
    from rich.progress import Progress, Task

_NOTEBOOK_SECONDS = 0.25
_SLOW_SECONDS = 1.5

Advance = Callable[[int], None]

_is_working = ContextVar("is_working", default=False)


@contextmanager
def _new_display() -> Iterator["Progress"]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn("{task.completed}/{task.total}", style="progress.download"),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        # The usual half minute would hold too few slow refits for a steady estimate.
        speed_estimate_period=math.inf,
    )
    # In a notebook rich would need ipywidgets.
    with bars if console.is_terminal and not console.is_jupyter else nullcontext():
        yield bars


# Bars that are open together stand one below the other.
_display = SharedContext(_new_display)


@contextmanager
def progress_bar(label: str, total: int | None, done: int) -> Iterator[Advance]:
    """Gives the function that advances the bar. What was ``done`` before does not set the pace."""
    with _display as bars:
        number = bars.add_task(label, total=total, completed=done)
        task = next(each for each in bars.tasks if each.id == number)
        notebook = _NotebookBar(task) if bars.console.is_jupyter else None

        def advance(steps: int) -> None:
            if steps:
                bars.advance(number, steps)
                if notebook:
                    notebook.refresh()

        try:
            yield advance
        finally:
            if notebook:
                notebook.clear()
            bars.refresh()
            bars.remove_task(number)


@contextmanager
def late_bar(label: str, total: int | None, done: int) -> Iterator[Advance]:
    """A ``progress_bar`` for work that is usually quick, which shows once it has proved slow."""
    lock, shown = threading.Lock(), list[Advance]()

    def advance(steps: int) -> None:
        nonlocal done
        with lock:
            done += steps
            for each in shown:
                each(steps)

    def show() -> None:
        with lock:
            shown.append(stack.enter_context(progress_bar(label, total, done)))

    timer = threading.Timer(_SLOW_SECONDS, show)
    with ExitStack() as stack:
        # A worker shares the terminal of the process that shows the progress.
        if not inside_task.get() and multiprocessing.parent_process() is None:
            timer.start()
        try:
            yield advance
        finally:
            timer.cancel()
            if timer.is_alive():
                timer.join()


@contextmanager
def working(label: str) -> Iterator[None]:
    """Show that slow work with no count is going on, unless it is part of some that does so."""
    with nullcontext() if _is_working.get() else late_bar(label, None, 0):
        token = _is_working.set(True)
        try:
            yield
        finally:
            _is_working.reset(token)


class _NotebookBar:
    def __init__(self, task: "Task") -> None:
        from IPython.display import display

        self._task, self._shown = task, time.monotonic()
        self._handle = display(self._content(), raw=True, display_id=True)

    def refresh(self) -> None:
        if time.monotonic() - self._shown >= _NOTEBOOK_SECONDS:
            self._handle.update(self._content(), raw=True)
            self._shown = time.monotonic()

    def clear(self) -> None:
        self._handle.update({"text/plain": "", "text/html": ""}, raw=True)

    def _content(self) -> dict[str, str]:
        task, seconds = self._task, self._task.time_remaining
        if task.total is None:
            text = task.description
            return {"text/plain": text, "text/html": f"<progress></progress> {html.escape(text)}"}
        left = "" if seconds is None else f", {timedelta(seconds=round(seconds))} left"
        text = f"{task.description}: {task.completed}/{task.total}{left}"
        bar = f'<progress value="{task.completed}" max="{task.total}"></progress>'
        return {"text/plain": text, "text/html": f"{bar} {html.escape(text)}"}
