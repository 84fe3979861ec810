"""How long a new process takes to start, and whether it compiles anything."""

import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.timing import Limit, best_of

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
        "radstats --help": [str(Path(sysconfig.get_path("scripts"), "radstats")), "--help"],
    }
    for name, command in commands.items():
        wall = best_of(lambda command=command: subprocess.check_output(command)).wall
        yield Limit(f"`{name}`, in a new process", wall, " s", under=1)
    _, second = (
        int(subprocess.check_output([sys.executable, "-c", _COUNT_COMPILATIONS])) for _ in range(2)
    )
    yield Limit("Functions that a second run compiles", second, "", under=1)
