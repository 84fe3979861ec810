import re

import numpy as np
import pytest

from tests.checked_against.page import PAGE, Check, markers, public_layers, reference_text, row
from tests.checked_against.recorder import Recorder, Tolerance

# Public names that estimate nothing of their own.
NO_STATISTIC = {
    *("read", "join", "unmatched", "split", "check_data", "extraction_summary", "Flow", "load"),
    "variables",
    "build_manifest",
    *("Action", "Guideline", "Schedule", "cross_models", "relieff_ann", "svm_lasso"),
    *("Fit", "Result", "Plot", "Table", "Report", "tabulate"),
    *("Step", "Learnt", "Selection", "Sample"),
}
STATISTICS = {name for name, layer in public_layers().items() if layer != "errors"} - NO_STATISTIC


def test_every_public_statistic_has_a_marked_reference_test():
    marked = {name for file in markers().values() for names in file for name in names.split()}
    assert marked == STATISTICS


def test_the_page_lists_every_public_statistic():
    first_cells = re.findall(r"^\| (`.*?) \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    listed = set(re.findall(r"\w+", " ".join(first_cells)))
    assert STATISTICS - listed == set(), "run pytest --checked-against"


def test_the_largest_difference_is_kept_for_each_tolerance():
    recorder = Recorder()
    recorder.assert_allclose([1.25, np.nan], [1, np.nan], rtol=0, atol=0.5)
    assert recorder.approx({"a": 0, "b": 2}, abs=0.5) == {"b": 2.125, "a": 0}
    assert np.array([0, 9]) == recorder.approx([0, 8], rel=0.2)
    assert recorder.seen == {Tolerance(0, 0.5): 0.25, Tolerance(0.2, 0): 0.125}
    assert row(Check("auc", "AUC", "By hand"), recorder.seen) == (
        "| `auc` | AUC | By hand | 0.2 rel.<br>0.5 | 0.12 rel.<br>0.25 |"
    )


def test_recording_passes_nothing_that_would_fail():
    recorder = Recorder()
    assert recorder.approx(1) != 1.00001
    with pytest.raises(AssertionError):
        recorder.assert_allclose(1.000001, 1)
    with pytest.raises(ValueError, match="compared nothing"):
        row(Check("auc", "AUC", "By hand"), recorder.seen)


def test_versions_are_those_that_r_recorded(reference):
    recorded = reference("cox")["versions"]["survival"]
    assert reference_text("cox.json: survival") == f"R: survival {recorded}"
