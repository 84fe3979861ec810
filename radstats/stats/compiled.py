"""How kernels are compiled. Import one inside the function that needs it, as numba loads slowly.

numba's cache notices edits to a kernel's own file only, so a kernel calls nothing from another.
"""

import multiprocessing
from contextlib import ExitStack
from typing import Any

from numba import njit
from numba.core import event

from radstats.runner.progress import progress_bar

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def decorators(*, allocates: bool, reorders: bool) -> tuple[Any, Any]:
    """One for the functions that Python calls, and one for those that only they call.

    Parameters
    ----------
    allocates
        Whether they make arrays. Counting references slows both the loops and their compiling.
    reorders
        Whether sums may be taken in any order, which lets them be vectorised.
    """
    fastmath = {"reassoc", "contract", "nsz"} if reorders else False
    options: Any = _OPTIONS | {"_nrt": allocates, "fastmath": fastmath}
    return njit(cache=True, **options), njit(**options | {"no_cpython_wrapper": True})


class _Compiling(event.Listener):
    """Shows that a kernel is being compiled. numba compiles one at a time, with those it calls."""

    def __init__(self) -> None:
        self._bar, self._depth = ExitStack(), 0

    def on_start(self, event: Any) -> None:
        self._depth += 1
        is_ours = str(event.data["dispatcher"].py_func.__module__).startswith("radstats.")
        # A worker shares the terminal of the process that shows the progress.
        if is_ours and self._depth == 1 and multiprocessing.parent_process() is None:
            self._bar.enter_context(progress_bar("Compiling, on first use only", None, 0))

    def on_end(self, event: Any) -> None:
        self._depth -= 1
        if not self._depth:
            self._bar.close()


event.register("numba:compile", _Compiling())
