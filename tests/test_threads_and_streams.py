"""Analyses that share a process with others, or print to a narrow encoding."""

import io
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB

import radstats as rs
from radstats.cli import main
from radstats.models.learners.ripper import Ripper
from radstats.steps.estimators import fitted_copy
from tests.simulated import study

DATA = study(p=4, signal=1)
X, Y = DATA.filter(regex="^x").to_numpy(), DATA["y"].to_numpy()


def test_a_fit_does_not_take_another_threads_warning_for_its_own():
    class Interrupted(GaussianNB):
        def fit(self, x, y):
            with ThreadPoolExecutor(1) as thread:
                thread.submit(warnings.warn, "not this fit's", ConvergenceWarning).result()
            return super().fit(x, y)

    with pytest.warns(ConvergenceWarning, match="not this fit's"):
        _, converged = fitted_copy(Interrupted(), X, Y, seed=0, settings={})
    assert converged


def test_ripper_finds_the_same_rules_in_threads():
    def rules(seed):
        return Ripper(random_state=seed).fit(X, Y).lower_

    with ThreadPoolExecutor(4) as threads:
        np.testing.assert_equal(list(threads.map(rules, range(4))), list(map(rules, range(4))))


def test_printed_predictions_keep_ids_that_the_encoding_lacks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rs.Logistic("y ~ x0").fit(DATA).save("model.json")
    DATA[["x0"]].assign(name="李 ≥").to_parquet("new.parquet")
    monkeypatch.setattr(sys, "argv", ["radstats", "predict", "model.json", "new.parquet"])
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    with pytest.raises(SystemExit):
        main()
    assert ",李 ≥\n" in sys.stdout.buffer.getvalue().decode()
