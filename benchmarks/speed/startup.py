"""How long a new process takes to start, and what compiling costs it."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.timing import Limit, best_of

_COMMAND = str(Path(sysconfig.get_path("scripts"), "radstats"))
# Between them, these fits call the logistic, LASSO and survival kernels.
_COUNT_COMPILATIONS = """
from numba.core import event
import radstats as rs

with event.install_recorder("numba:compile") as compilations:
    study = rs.datasets.simulate_screening(300).baseline
    steps = [rs.StabilityLasso(n_resamples=10)]
    rs.Logistic("diagnosed ~ radiomics()", steps=steps).fit(study)
    model = rs.Cox("Surv(months, diagnosed) ~ radiomics()", steps=steps)
    rs.validate(model, study, n_resamples=2, times=12)
    rs.screen("Surv(months, diagnosed) ~ radiomics()", study, times=12)
print(sum(each.is_start for _, each in compilations.buffer))
"""


def startup() -> Iterator[Limit]:
    commands = {
        "import radstats": [sys.executable, "-c", "import radstats"],
        "radstats --help": [_COMMAND, "--help"],
    }
    for name, command in commands.items():
        wall = best_of(lambda command=command: subprocess.check_output(command)).wall
        yield Limit(f"`{name}`, in a new process", wall, " s", under=1)
    _, second = (
        int(subprocess.check_output([sys.executable, "-c", _COUNT_COMPILATIONS])) for _ in range(2)
    )
    yield Limit("Functions that a second run compiles", second, "", under=1)


def demo() -> Iterator[Limit]:
    with tempfile.TemporaryDirectory() as folder:
        command = [_COMMAND, "demo", "--out", folder]
        # With an empty cache, everything is compiled as after a fresh install.
        started = time.perf_counter()
        subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": folder})
        wall = time.perf_counter() - started
    yield Limit("`radstats demo`, compiling included", wall, " s", under=45)
