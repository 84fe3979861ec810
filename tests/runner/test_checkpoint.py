import errno
import gzip
import json
import os
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

from radstats.errors import OptionError, RadstatsWarning
from radstats.runner import checkpoint
from radstats.runner.checkpoint import Checkpoint
from radstats.runner.parallel import run
from radstats.runner.tasks import Job
from radstats.stats.splits import Split
from tests import errands

SCRIPT = """
import signal, sys
from pathlib import Path
from radstats.runner import checkpoint
from radstats.runner import parallel
from tests import errands
signal.signal(signal.SIGINT, signal.default_int_handler)
checkpoint._SAVE_SECONDS, parallel._CHUNK_SECONDS = float(sys.argv[2]), 0
add = checkpoint.Journal.add
def add_and_tell(journal, finished):
    add(journal, finished)
    for _ in finished:
        errands.note(Path(sys.argv[1], "received"))
checkpoint.Journal.add = add_and_tell
kept = checkpoint.Checkpoint.at(sys.argv[1] + "/kept")
parallel.run(errands.stall, sys.argv[1], range(20), n_jobs=2, checkpoint=kept)
"""


@pytest.fixture
def ran(monkeypatch):
    """The tasks that this process ran."""
    tasks, here = [], Job.here
    monkeypatch.setattr(Job, "here", lambda job, chunk: tasks.extend(chunk) or here(job, chunk))
    return tasks


def varied(scale, task):
    arrays = np.arange(6.0).reshape(2, 3).T * scale / 7, np.empty((task, 0), dtype=bool)
    return [Split(*arrays), {("é", 1): float("nan"), 2: -np.inf}, None, ("array", 0.1 + task)]


def resume(folder, tasks, scale=1):
    return run(varied, scale, tasks, n_jobs=1, checkpoint=Checkpoint.at(folder, Split))


def saved_files(folder):
    return sorted(folder.rglob("*.json.gz"))


def test_outputs_come_back_exactly_and_only_spot_checks_and_new_tasks_run(tmp_path, ran):
    first = resume(tmp_path, [0, 1, 2])
    ran.clear()
    again = resume(tmp_path, [0, 1, 9, 2])
    assert ran == [0, 2, 9]
    del again[2]
    assert repr(again) == repr(first)
    assert again[1][0].train.tobytes("A") == first[1][0].train.tobytes("A")


def test_another_job_or_version_neither_reuses_nor_destroys(tmp_path, ran, monkeypatch):
    resume(tmp_path, [0, 1, 2])
    before = {file: file.read_bytes() for file in saved_files(tmp_path)}
    resume(tmp_path, [0, 1, 2], scale=2)
    with monkeypatch.context() as patch:
        patch.setattr(checkpoint, "software", lambda: "a later version")
        resume(tmp_path, [0, 1, 2])
    resume(tmp_path, [0, 1, 2])
    assert ran == [0, 1, 2] * 3 + [0, 2]
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:30] + bytes([content[30] ^ 1]) + content[31:],
        lambda content: gzip.compress(b"[1, 2]"),
        lambda content: gzip.compress(gzip.decompress(content).replace(b"Split", b"Path")),
        lambda content: gzip.compress(gzip.decompress(content).replace(b"<f8", b"|O")),
    ],
    ids=["empty", "cut short", "one bit", "other JSON", "unlisted class", "objects"],
)
def test_the_tasks_of_a_damaged_file_run_again(tmp_path, ran, damage):
    first = resume(tmp_path, [1, 2, 3])
    for file in saved_files(tmp_path):
        assert json.loads(gzip.decompress(file.read_bytes()))
        file.write_bytes(damage(file.read_bytes()))
    assert repr(resume(tmp_path, [1, 2, 3])) == repr(first)
    resume(tmp_path, [1, 2, 3])
    assert ran == [1, 2, 3] * 2 + [1, 3]


def scaled_by_a_file(file, task):
    return varied(float(file.read_text()), task)


def test_a_run_that_cannot_be_repeated_is_set_aside_but_kept(tmp_path, ran):
    def under(scale):
        (tmp_path / "scale").write_text(str(scale))
        ran.clear()
        kept = Checkpoint.at(tmp_path, Split)
        return repr(run(scaled_by_a_file, tmp_path / "scale", range(9), n_jobs=1, checkpoint=kept))

    first = under(1)
    with pytest.warns(RadstatsWarning, match="other results when repeated"):
        second = under(1.000001)
    assert sorted(ran) == list(range(9))
    assert second == repr([varied(1.000001, task) for task in range(9)])
    with warnings.catch_warnings(action="error"):
        assert (under(1), ran) == (first, [0, 4, 8])
        assert (under(1.000001), ran) == (second, [0, 4, 8])
        under(1 + 1e-14)
        assert ran == [0, 4, 8]


def test_the_warnings_of_kept_tasks_are_raised_again(tmp_path, ran):
    def warned():
        with warnings.catch_warnings(record=True, action="always") as caught:
            run(errands.complain, None, range(9), n_jobs=1, checkpoint=Checkpoint.at(tmp_path))
        return [(each.category, str(each.message)) for each in caught]

    first = warned()
    assert (FutureWarning, "only once") in first
    assert warned() == first
    assert ran.count(7) == 1


def test_what_finished_before_an_error_is_kept(tmp_path, ran):
    with pytest.raises(ValueError, match="negative"):
        resume(tmp_path, [0, 1, 2, -1])
    ran.clear()
    resume(tmp_path, [0, 1, 2, 3])
    assert ran == [0, 2, 3]


def test_a_full_disk_does_not_end_the_run(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.warns(RadstatsWarning, match="No space left"):
        assert len(resume(tmp_path, [0, 1, 2])) == 3


@pytest.mark.parametrize("folder", [True, "", __file__, Path(__file__) / "below"])
def test_what_is_no_folder_is_refused(folder):
    with pytest.raises(OptionError, match="checkpoint="):
        Checkpoint.at(folder)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("ending", ["Ctrl-C", "SIGKILL"])
def test_an_ended_run_leaves_no_workers_and_resumes(tmp_path, ran, ending):
    psutil = pytest.importorskip("psutil")
    # After Ctrl-C even what was not yet due to be saved must be there.
    interval = "1000" if ending == "Ctrl-C" else "0"
    child = subprocess.Popen(
        [sys.executable, "-c", SCRIPT, str(tmp_path), interval],
        cwd=Path(__file__).parents[2],
        start_new_session=True,
        stderr=subprocess.DEVNULL,
    )

    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    try:
        errands.wait_until((tmp_path / "began-11").exists)
        family = psutil.Process(child.pid).children(recursive=True)
        assert errands.noted(tmp_path / "began-11")[0] in [each.pid for each in family]
        # A worker may begin its next task while its last output is still on the way.
        errands.wait_until(lambda: len(errands.noted(tmp_path / "received")) == 10)
        if ending == "Ctrl-C":
            assert len(saved_files(tmp_path)) < 10
            os.killpg(child.pid, signal.SIGINT)
        else:
            child.kill()
        assert child.wait(60) in (-signal.SIGINT, -signal.SIGKILL)
        errands.wait_until(lambda: not any(map(is_alive, family)), seconds=30)
    finally:
        (tmp_path / "go").touch()
        child.kill()

    kept = Checkpoint.at(tmp_path / "kept")
    resumed = run(errands.stall, str(tmp_path), range(20), n_jobs=1, checkpoint=kept)
    assert ran == [0, 3, 6, 9, *range(10, 20)]
    np.testing.assert_array_equal(resumed, [errands.stall(tmp_path, task) for task in range(20)])
