import json
import os
from pathlib import Path

import hypothesis
import pytest

from radstats.errors import MissingExtraError
from tests.checked_against.page import PageWriter

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--checked-against", action="store_true", help="write docs/checked-against.md")
    parser.addoption("--update-snapshots", action="store_true", help="rewrite tests/snapshots")


def pytest_configure(config):
    config.addinivalue_line("markers", "checks(names, what, against): a row of checked-against.md")
    if config.getoption("--checked-against"):
        config.pluginmanager.register(PageWriter(config))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Where the tests already use every core, workers that no test asked for only cost time."""
    with pytest.MonkeyPatch.context() as patch:
        if "PYTEST_XDIST_WORKER" in os.environ and item.path.parent.name != "runner":
            patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """With the core dependencies alone, a test that turns out to need an extra is skipped."""
    try:
        return (yield)
    except MissingExtraError as error:
        if not isinstance(error.__cause__, ModuleNotFoundError) or os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that are not part of this repository."""
    folder = os.environ.get("RADSTATS_TEST_DATA")
    if not folder:
        pytest.skip("RADSTATS_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def reference():
    """Load what tests/reference/NAME.R wrote to NAME.json."""
    folder = Path(__file__).parent / "reference"
    return lambda name: json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
