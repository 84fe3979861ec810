"""Whole processes, on machines that are set up unlike a developer's."""

import contextlib
import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import radstats as rs

PRINTING = """
import warnings
import radstats as rs
print("≥ −1 × 10⁻³ λ χ² é 肺")
warnings.warn("≤ −2")
fit = rs.Logistic("malignant ~ diameter", cutoffs=rs.Youden()).fit(rs.datasets.lidc())
print(fit, fit.methods(), fit.table(), rs.Report(fit), sep="\\n")
"""

COMPILING = """
import os
import radstats as rs
assert rs.__file__.startswith(os.getcwd())
import pandas as pd
data = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 1, 0, 1, 1]})
print(rs.Logistic("y ~ x").fit(data).get("coefficient", term="x").estimate)
print(os.environ["NUMBA_CACHE_DIR"])
"""


def python(script, folder=None, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("cp1252", r">= -1 × 10^-³ lambda chi² é \u80ba"),
        ("ascii", r">= -1 x 10^-3 lambda chi2 \xe9 \u80ba"),
        ("utf-8", "≥ −1 × 10⁻³ λ χ² é 肺"),
    ],
)
def test_results_print_in_any_encoding(encoding, expected):
    done = python(PRINTING, PYTHONIOENCODING=encoding)
    first, *rest = done.stdout.decode(encoding).splitlines()
    assert first == expected
    assert "Odds ratio" in "".join(rest)
    assert "\\u" not in "".join(rest) + done.stderr.decode(encoding)


def test_a_table_prints_to_a_stream_that_was_redirected_later():
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252")) as stream:
        print(rs.Table("Cohorts", ["Site"], [["≥ 8 mm"]]), flush=True)
    assert b">= 8 mm" in stream.buffer.getvalue()


@pytest.mark.skipif(os.name != "posix", reason="Windows does not find its cache from HOME")
def test_a_read_only_install_with_no_home_fits(tmp_path):
    package = tmp_path / "radstats"
    shutil.copytree(Path(rs.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop root, but a file in a folder's place does.
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    done = python(COMPILING, tmp_path, HOME=os.devnull, XDG_CACHE_HOME=os.devnull)
    slope, cache = done.stdout.decode().splitlines()
    assert float(slope) == pytest.approx(1.214, abs=5e-4)
    assert not Path(cache).exists()
