import builtins
import importlib
import multiprocessing
import operator
import os
import sys
import threading
import time
import types
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import joblib
import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from radstats.errors import OptionError, RadstatsError
from radstats.runner import pace, pools, progress
from radstats.runner.parallel import run, run_in_place
from tests import errands

EVERY_WAY = pytest.mark.parametrize(
    "way", [{"n_jobs": 1}, {"n_jobs": 2}, {"n_jobs": 2, "threads": True}, {"n_jobs": None}], ids=str
)


@pytest.fixture(autouse=True)
def two_cores():
    with joblib.parallel_config(n_jobs=2):
        yield


@pytest.fixture
def started(monkeypatch):
    """Every request for a worker process."""
    requests, send = [], pools.Processes.run
    monkeypatch.setattr(pools.Processes, "run", lambda *call: requests.append(1) or send(*call))
    return requests


@EVERY_WAY
@pytest.mark.parametrize("n_tasks", [0, 1, 500])
def test_outputs_keep_the_order_of_the_tasks(way, n_tasks):
    assert run(operator.add, 5, range(n_tasks), **way) == list(range(5, n_tasks + 5))


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize(
    "start", sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})
)
def test_a_child_process_can_use_workers_and_still_end(start):
    work = partial(run, operator.add, 1, range(4), n_jobs=2)
    assert work() == [1, 2, 3, 4]
    child = multiprocessing.get_context(start).Process(target=work)
    child.start()
    child.join(pools._IDLE_SECONDS / 3)
    exit_code = child.exitcode
    child.kill()
    assert exit_code == 0


def test_each_process_is_sent_the_data_once(tmp_path, monkeypatch):
    sent, submit = [], pools.ProcessPoolExecutor.submit

    def measured(executor, function, *arguments):
        sent.extend(len(each) for each in arguments if isinstance(each, bytes))
        return submit(executor, function, *arguments)

    monkeypatch.setattr(pools.ProcessPoolExecutor, "submit", measured)
    data = errands.Counted(tmp_path)
    assert run(errands.look_up, data, range(300), n_jobs=2) == list(range(300))
    assert errands.noted(tmp_path / "packed") == [os.getpid()]
    assert sorted(errands.noted(tmp_path / "arrived")) == sorted(
        {*errands.noted(tmp_path / "began")}
    )
    assert sum(size > data.values.nbytes for size in sent) == 2


@EVERY_WAY
def test_a_task_has_one_thread_and_starts_no_workers(way):
    with threadpool_limits(2):
        assert run(errands.conditions, None, range(4), **way) == [(1, True)] * 4


def test_no_workers_start_inside_the_users_own():
    call = joblib.delayed(run)(errands.pid, None, range(4), n_jobs=2)
    assert joblib.Parallel(2, backend="threading")([call, call]) == [[os.getpid()] * 4] * 2


@EVERY_WAY
def test_warnings_are_counted_and_raised_once(way):
    with warnings.catch_warnings(record=True, action="always") as caught:
        run(errands.complain, None, range(200), **way)
    texts = {kind: [] for kind in (UserWarning, FutureWarning, RuntimeWarning)}
    for each in caught:
        texts[each.category].append(str(each.message))
    assert texts[UserWarning] == ["always the same [200 times]"]
    assert texts[FutureWarning] == ["only once"]
    assert len(texts[RuntimeWarning]) == 5
    assert texts[RuntimeWarning][-1].endswith("[and 195 more from the same line]")


def test_the_callers_filters_apply_to_warnings_from_workers():
    with warnings.catch_warnings(action="ignore"):
        warnings.filterwarnings("error", "only once", module="tests.errands")
        with pytest.raises(FutureWarning):
            run(errands.complain, None, range(10), n_jobs=2)


def test_quick_work_stays_in_the_caller(started, monkeypatch):
    # By this clock each task takes a millisecond, however busy the machine is.
    done = []
    monkeypatch.setattr(pace, "time", types.SimpleNamespace(perf_counter=lambda: len(done) / 1000))
    pids = run(lambda _, task: done.append(task) or os.getpid(), None, range(2000), n_jobs=None)
    assert set(pids) == {os.getpid()}
    assert not started


def test_importing_does_not_count_as_slow_work(monkeypatch):
    clock = types.SimpleNamespace(perf_counter=lambda: now)
    monkeypatch.setattr(pace, "time", clock)
    now = 0
    timed = pace.Pace()
    now = 10
    monkeypatch.setitem(sys.modules, "just_imported", clock)
    assert not timed.needs_workers(100)
    now = 20
    assert timed.needs_workers(100)


def test_waiting_workers_follow_the_callers_environment_and_modules(tmp_path, monkeypatch):
    run(errands.pid, None, range(4), n_jobs=2)
    monkeypatch.syspath_prepend(tmp_path)
    source = "import os\ndef f(name, task): return os.environ.get(name), {}"
    (tmp_path / "edited.py").write_text(source.format(1))
    edited = importlib.import_module("edited")
    monkeypatch.setenv("RADSTATS_TEST_VALUE", "set")
    assert set(run(edited.f, "RADSTATS_TEST_VALUE", range(9), n_jobs=2)) == {("set", 1)}
    monkeypatch.delenv("RADSTATS_TEST_VALUE")
    assert set(run(edited.f, "RADSTATS_TEST_VALUE", range(9), n_jobs=2)) == {(None, 1)}
    (tmp_path / "edited.py").write_text(source.format(22))
    importlib.reload(edited)
    assert set(run(edited.f, "RADSTATS_TEST_VALUE", range(9), n_jobs=2)) == {(None, 22)}


def test_a_failure_in_one_thread_spares_anothers_workers(tmp_path):
    with ThreadPoolExecutor(1) as thread:
        other = thread.submit(run, errands.stall, tmp_path, range(12), n_jobs=2)
        try:
            errands.wait_until((tmp_path / "began-10").exists)
            with pytest.raises(ZeroDivisionError):
                run(operator.truediv, 1, [1, 0], n_jobs=2)
        finally:
            (tmp_path / "go").touch()
        assert len(other.result()) == 12


def test_a_failed_tasks_warnings_come_with_its_error():
    def work(_, task):
        warnings.warn("the cause", stacklevel=1)
        return 1 / task

    with pytest.raises(ZeroDivisionError, match="Warning: the cause"):
        run(work, None, [0], n_jobs=1)


def test_workers_start_while_a_long_first_task_is_still_running(tmp_path, monkeypatch):
    monkeypatch.setattr(pace, "_FIRST_TASK_SECONDS", 0.2)
    first, second, *rest = run(errands.wait_for_company, tmp_path, range(30), n_jobs=None)
    assert first == os.getpid() != second
    # The caller is one of the two jobs.
    assert set(rest) <= {first, second}


def test_a_workers_error_stops_a_caller_that_is_working_too(tmp_path, monkeypatch):
    monkeypatch.setattr(pace, "_FIRST_TASK_SECONDS", 0.2)

    def work(caller, task):
        if errands.wait_for_company(tmp_path, task) != caller:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        run(work, os.getpid(), range(30), n_jobs=None)


def test_work_that_cannot_be_sent_runs_here_unless_workers_were_asked_for():
    assert run(errands.pid, threading.Lock(), range(3), n_jobs=None) == [os.getpid()] * 3
    with pytest.raises(OptionError, match="n_jobs=1"):
        run(errands.pid, threading.Lock(), range(3), n_jobs=2)


def test_run_in_place_writes_into_the_callers_array():
    values = np.zeros(50)
    run_in_place(lambda i: values.put(i, i), range(50), n_jobs=2)
    assert values.tolist() == list(range(50))


def test_a_terminal_shows_the_count_and_the_time_left(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    run(operator.add, 1, range(7), n_jobs=1, progress="Adding [up]")
    shown = capsys.readouterr().err
    assert all(part in shown for part in ("Adding [up]", "7/7", "0:00:00"))


@pytest.fixture
def opened(monkeypatch):
    """The label of each bar that has been shown."""
    labels, bar = [], progress.progress_bar
    monkeypatch.setattr(
        progress, "progress_bar", lambda *call: labels.append(call[0]) or bar(*call)
    )
    return labels


def test_slow_work_shows_though_it_asked_for_no_bar(opened, monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_SLOW_SECONDS", 0)

    @progress.working("Part of it")
    def slow(_, task):
        errands.wait_until(lambda: len(opened) == 2)

    with progress.working("Fitting"):
        run(slow, None, range(3), n_jobs=1)
    assert sorted(opened) == ["Fitting", "Resampling"]
    assert "3/3" in capsys.readouterr().err


def test_quick_work_shows_nothing_and_leaves_no_thread(opened, monkeypatch):
    monkeypatch.setattr(progress, "_SLOW_SECONDS", 1000)
    with progress.working("Fitting"):
        run(operator.add, 1, range(3), n_jobs=1)
    assert not opened
    assert not any(isinstance(each, threading.Timer) for each in threading.enumerate())


def test_compiling_shows_below_the_bar_that_waits_for_it(capsys, monkeypatch):
    from radstats.stats.compiled import decorators

    def double(value):
        return 2 * value

    double.__module__ = "radstats.stats.compiled"
    inner = decorators(allocates=False, reorders=False)[1](double)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    run(lambda _, task: inner.compile("int64(int64)"), None, [1], n_jobs=1, progress="Refitting")
    frames = capsys.readouterr().err.split("Refitting")
    assert any("\nCompiling" in frame for frame in frames)
    assert "1/1" in frames[-1]
    assert "Compiling" not in frames[-1]


def test_a_notebook_shows_every_step_then_clears_the_bar(monkeypatch):
    shown = []
    handle = types.SimpleNamespace(update=lambda content, raw: shown.append(content))
    display = types.SimpleNamespace(display=lambda content, **_: shown.append(content) or handle)
    shell = type("ZMQInteractiveShell", (), {})
    monkeypatch.setattr(builtins, "get_ipython", shell, raising=False)
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    monkeypatch.setattr(progress, "_NOTEBOOK_SECONDS", 0)
    run(lambda _, task: time.sleep(0.01), None, range(4), n_jobs=1, progress="a < b")
    texts = [content["text/plain"] for content in shown]
    assert [text[7:10] for text in texts] == ["0/4", "1/4", "2/4", "3/4", "4/4", ""]
    assert texts[3].endswith(" left")
    assert "a &lt; b" in shown[0]["text/html"]


@pytest.mark.parametrize("n_jobs", [0, -2, 1.5, "all"])
def test_a_bad_number_of_jobs_is_refused(n_jobs):
    with pytest.raises(OptionError, match="n_jobs"):
        run(operator.add, 1, range(3), n_jobs=n_jobs)


@EVERY_WAY
def test_a_tasks_error_reaches_the_caller(way):
    with pytest.raises(ZeroDivisionError):
        run(operator.truediv, 1, [3, 2, 1, 0, 1], **way)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_dead_worker_is_an_error_with_a_remedy(tmp_path):
    with pytest.raises(RadstatsError, match="lower n_jobs"):
        run(errands.die_once, errands.Counted(tmp_path), range(40), n_jobs=2)
