import subprocess
import sys

REFIT = """
import sys
import radstats as rs
from tests.simulated import study

model = rs.Logistic("y ~ cols('x*')", steps=[rs.DropCorrelated(), rs.Signature()])
data = study(p=4, signal=1)
procedure = model.resolve(data)
procedure.train(procedure.layout.prepare(data).sample, seed=1)
print(*sys.modules)
"""


def test_a_refit_loads_no_library_that_would_slow_a_workers_start(pytestconfig):
    command = [sys.executable, "-c", REFIT]
    loaded = subprocess.check_output(command, text=True, cwd=pytestconfig.rootpath).split()
    assert "numba" in loaded
    assert not {"scipy.stats", "sklearn", "matplotlib", "statsmodels"} & set(loaded)
