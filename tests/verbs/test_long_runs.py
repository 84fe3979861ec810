"""Checkpoints and Monte Carlo errors, through the verbs."""

import subprocess
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import FunctionTransformer

import radstats as rs
from radstats.runner import parallel
from radstats.verbs.infer.run import aggregate_p_values, monte_carlo_errors
from radstats.verbs.infer.split_tests import SplitTests, TermTest
from tests.models.censored import censored_study
from tests.simulated import study

DATA = study(signal=1, p=4)
BEST = rs.Logistic("y ~ cols('x*')", steps=[rs.KeepPredictive(top=2)])
CENTRES = DATA.assign(centre=np.arange(len(DATA)) % 3)
COX = rs.Cox("Surv(time, status) ~ x0 + x1", cutoffs=rs.Sensitivity(0.8, time=1))

VERBS = {
    "cv": lambda **options: rs.validate(BEST, DATA, drop_each=True, **options),
    "bootstrap": lambda **options: rs.validate(BEST, DATA, method=["harrell", "632+"], **options),
    "survival": lambda **options: rs.validate(COX, censored_study(), **options),
    "compare": lambda **options: rs.compare({"Best": BEST, "One": "x0"}, DATA, **options),
    "infer": lambda **options: rs.infer(BEST, DATA, **options),
}

SCRIPT = """
import sys
import radstats as rs
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from tests.simulated import study

class Mine(GaussianNB):
    def fit(self, x, y):
        return super().fit(x, y)

def squash(x):
    return x / (1 + abs(x)) if "b" in {"a", "b", "c"} else x

data = study(p=3, signal=1).assign(site=["a", "b"] * 60)
learner = make_pipeline(FunctionTransformer(squash), Mine())
steps = [rs.Impute(), rs.ComBat("site")]
model = rs.Classifier("y ~ cols('x*')", learner, steps=steps, calibrate=False)
rs.validate(model, data, n_resamples=2, n_jobs=1, checkpoint=sys.argv[1])
"""


@pytest.fixture
def computed(monkeypatch):
    """How many tasks each run found left to do."""
    counts, finished = [], parallel._finished

    def counting(job, tasks, *rest):
        counts.append(len(tasks))
        return finished(job, tasks, *rest)

    monkeypatch.setattr(parallel, "_finished", counting)
    return counts


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.tidy(), second.tidy(), check_exact=True)
    assert str(first) == str(second)


@pytest.mark.parametrize("verb", VERBS.values(), ids=VERBS)
def test_a_run_extends_to_the_result_of_an_unbroken_one(verb, tmp_path, computed):
    verb(n_resamples=20, n_jobs=1, checkpoint=tmp_path)
    extended = verb(n_resamples=30, n_jobs=1, checkpoint=tmp_path)
    assert computed[-1] == 10
    assert_same(extended, verb(n_resamples=30, n_jobs=1))


def candidates(**options):
    search = rs.BestOf(rs.cross_models(["y ~ x0", "y ~ x1"])).fit(DATA[:60], n_jobs=1)
    return rs.evaluate_candidates(search, DATA[60:], n_resamples=100, **options)


def heagerty(**options):
    data = censored_study()
    return rs.time_auc(
        data["time"], data["status"], data["x0"], times=1, method="km", n_resamples=100, **options
    )


OTHER_LOOPS = {
    "evaluate_candidates": candidates,
    "time_auc": heagerty,
    "risk_groups": lambda **options: rs.risk_groups(COX, censored_study(), **options),
    "batch_effects": lambda **options: rs.batch_effects(
        "site ~ cols('x*')", DATA.assign(site=["a", "b"] * 60), n_resamples=2, **options
    ),
}


@pytest.mark.parametrize("verb", OTHER_LOOPS.values(), ids=OTHER_LOOPS)
def test_a_finished_loop_has_nothing_left_to_do(verb, tmp_path, computed):
    first = verb(n_jobs=1, checkpoint=tmp_path)
    assert computed[-1] > 0
    assert_same(first, verb(n_jobs=1, checkpoint=tmp_path))
    assert computed[-1] == 0


def test_leaving_out_resumes(tmp_path, computed):
    first, again = (
        rs.validate(BEST, CENTRES, leave_out="centre", n_jobs=1, checkpoint=tmp_path)
        for _ in range(2)
    )
    assert computed == [3, 2, 0]
    assert_same(first, again)


def test_another_study_is_never_reused(tmp_path, computed):
    def validate(*, data=DATA, top=2, power=1, smoothing=1e-9, **options):
        steps = [FunctionTransformer(lambda x: x**power), rs.KeepPredictive(top=top)]
        learner = GaussianNB(var_smoothing=smoothing)
        model = rs.Classifier("y ~ .", learner, steps=steps, calibrate=False)
        rs.validate(model, data, n_resamples=2, n_jobs=1, checkpoint=tmp_path, **options)
        return computed[-1]

    nudged = DATA.copy()
    nudged.loc[5, "x3"] = np.nextafter(nudged.loc[5, "x3"], 9)
    changes = [
        {},
        {"data": nudged},
        {"data": DATA.assign(y=1 - DATA.y)},
        {"top": 3},
        {"power": 3},
        {"smoothing": 0.1},
        {"seed": 2},
        {"method": "harrell"},
    ]
    assert [validate(**change) for change in changes] == [2] * len(changes)
    assert [validate(**change) for change in changes] == [0] * len(changes)


def test_a_new_process_reuses_a_checkpoint_of_the_users_own_code(tmp_path, computed, monkeypatch):
    subprocess.run(
        [sys.executable, "-c", SCRIPT, tmp_path], cwd=Path(__file__).parents[2], check=True
    )
    monkeypatch.setattr(sys, "argv", ["", tmp_path])
    exec(SCRIPT, {"__name__": "__main__"})
    assert computed == [2, 0]


@pytest.mark.parametrize("verb", ["validate", "leave_out", "compare", "infer"])
def test_a_function_that_reads_a_changed_file_is_never_stale(verb, tmp_path):
    weights = tmp_path / "weights.txt"
    step = rs.DropCorrelated(0.001, score=lambda x, y: np.loadtxt(weights))
    model = rs.Logistic("y ~ cols('x*')", steps=[step])
    analyse = {
        "validate": partial(rs.validate, model, DATA, n_resamples=5),
        "leave_out": partial(rs.validate, model, CENTRES, leave_out="centre"),
        "compare": partial(rs.compare, {"Model": model, "One": "x0"}, DATA, n_resamples=5),
        "infer": partial(rs.infer, model, DATA, n_resamples=20),
    }[verb]
    np.savetxt(weights, [4, 3, 2, 1])
    first = analyse(n_jobs=1, checkpoint=tmp_path)
    np.savetxt(weights, [1, 2, 3, 4])
    with pytest.warns(rs.RadstatsWarning, match="other results when repeated"):
        second = analyse(n_jobs=1, checkpoint=tmp_path)
    assert not second.tidy().equals(first.tidy())
    assert_same(second, analyse(n_jobs=1))


def test_fits_have_no_resamples_to_keep(tmp_path):
    with pytest.raises(rs.OptionError, match="checkpoint="):
        rs.compare({"Fit": BEST.fit(DATA), "One": "x0"}, study(seed=1), checkpoint=tmp_path)


@pytest.mark.parametrize("verb", ["cv", "bootstrap", "compare", "infer"])
def test_results_state_their_monte_carlo_error(verb):
    result = VERBS[verb](n_resamples=20, n_jobs=1)
    assert "Monte Carlo error" in str(result)
    assert result.tidy()["mc_error"].max() > 0


def test_a_finding_within_monte_carlo_error_of_the_threshold_is_a_concern():
    result = VERBS["infer"](n_resamples=20, n_jobs=1)
    concerns = [
        replace(result, estimates=result.estimates.assign(p_value=0.04, p_mc_error=e)).concerns()
        for e in (0.001, 0.01)
    ]
    assert concerns[0] == []
    assert "larger n_resamples" in concerns[1][0]


def test_the_monte_carlo_errors_of_infer_match_the_spread_between_runs():
    stated, found = [], []
    for z in np.random.default_rng(0).normal(2, 0.5, (60, 50)):
        p_values = 2 * stats.norm.sf(z)
        splits = [
            SplitTests(tests={"x": TermTest(*pair, 1)}) for pair in zip(p_values, z, strict=True)
        ]
        errors = monte_carlo_errors("x", splits, 1)
        stated.append([errors["mc_error"], errors["p_mc_error"]])
        found.append([np.median(z), aggregate_p_values(p_values)])
    # Sixty runs give their own spread only to within about a tenth.
    np.testing.assert_allclose(np.mean(stated, axis=0), np.std(found, axis=0), rtol=0.3)
