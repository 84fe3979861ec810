"""Find the peers, and run those that are in R."""

import os
import shutil
import subprocess
import tempfile
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.speed.timing import AbsentError, Timed

_SCRIPT = Path(__file__).with_name("peers.R")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def python_peer(distribution: str) -> str:
    """Its name and version."""
    try:
        return f"{distribution} {metadata.version(distribution)}"
    except metadata.PackageNotFoundError:
        raise AbsentError(f"{distribution} is not installed") from None


def in_r(package: str, work: str, *, threads: int = 1, **inputs: ArrayLike) -> Timed:
    """Run a function of peers.R on these matrices. R times the work alone, and returns arrays."""
    rscript, version = _r_with(package)
    with tempfile.TemporaryDirectory() as folder:
        for name, values in (inputs | {"threads": threads}).items():
            matrix = np.asarray(values, dtype=float)
            matrix = matrix if matrix.ndim == 2 else matrix.reshape(-1, 1)
            np.append(matrix.shape, matrix.T).tofile(Path(folder, f"{name}.in"))
        limits = ONE_THREAD | {"OMP_NUM_THREADS": str(threads)}
        command = [rscript, str(_SCRIPT), package, work, folder]
        subprocess.run(command, check=True, env=os.environ | limits, stdout=subprocess.DEVNULL)
        answer = {file.stem: np.fromfile(file) for file in Path(folder).glob("*.out")}
    cpu, wall = answer.pop("seconds")
    return Timed(cpu, wall, answer, f"R {package} {version}")


@cache
def _r_with(package: str) -> tuple[str, str]:
    """The first of $RSCRIPT and the Rscript on the path that has the package, and its version."""
    for name in filter(None, [os.environ.get("RSCRIPT"), "Rscript"]):
        if rscript := shutil.which(name):
            command = [rscript, "-e", f"cat(format(packageVersion('{package}')))"]
            asked = subprocess.run(command, capture_output=True, text=True)
            if asked.returncode == 0:
                return rscript, asked.stdout.strip()
    raise AbsentError(f"no R with {package} was found")
