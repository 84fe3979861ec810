"""Options that BestOf and Stratified hand to their parts."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import radstats as rs
from tests.simulated import near_copies, study

FORMULA = "y ~ cols('x*')"
WHOLES = {
    "BestOf": rs.BestOf,
    "Stratified": lambda parts, **options: rs.Stratified(parts, on="x0", at=0, **options),
    "nested": lambda parts, **options: rs.Stratified(rs.BestOf(parts), on="x0", at=0, **options),
}


def parts(*first, **roles):
    return [rs.Logistic(FORMULA, steps=[*first, rs.MRMR(top=k)], **roles) for k in (1, 2)]


@pytest.mark.parametrize("whole", WHOLES.values(), ids=WHOLES)
@pytest.mark.filterwarnings("ignore:Missing values were filled in")
def test_options_on_the_whole_act_as_on_every_part(whole):
    data = near_copies(60, 5, copies=2).assign(y=lambda d: d.y.map({0: "well", 1: "ill"}))
    data.loc[3, "x2"] = None
    roles = {"cluster": "patient", "event": "ill"}
    outer = whole(parts(), steps=[rs.Impute()], **roles).fit(data, n_jobs=1)
    inner = whole(parts(rs.Impute(), **roles)).fit(data, n_jobs=1)
    assert_array_equal(outer.predict(data), inner.predict(data))
    assert_array_equal(outer.tidy().estimate, inner.tidy().estimate)
    assert "60 patients" in outer.methods()
    assert "filled in" in outer.methods()


@pytest.mark.parametrize("whole", WHOLES.values(), ids=WHOLES)
@pytest.mark.parametrize("conflict", [{"cluster": "site"}, {"event": 1}, {"steps": [rs.Impute()]}])
def test_a_conflict_with_a_part_is_refused(whole, conflict):
    own = parts(rs.Impute(), cluster="patient", event=0)
    whole(own, cluster="patient", event=0)
    with pytest.raises(rs.OptionError, match="Declare it once"):
        whole(own, **conflict)


def test_a_search_by_accuracy_reads_the_cutoff_of_its_stratified_model():
    def inner_scores(outer, inner):
        search = rs.BestOf(parts(), statistic="accuracy", cutoffs=inner)
        fit = rs.Stratified(search, on="x0", at=0, cutoffs=outer).fit(study(), n_jobs=1)
        return fit.tidy().query("statistic != 'cutoff'").estimate.dropna().tolist()

    assert inner_scores(0.2, None) == inner_scores(None, 0.2) != inner_scores(0.5, None)


def test_steps_are_named_in_words():
    selectors = [rs.MRMR(top=np.int64(3)), rs.CFS(), rs.KeepFrequent([rs.ReliefF(top=2)])]
    assert [key[1] for key in rs.cross_models(FORMULA, selectors=selectors)] == [
        "mRMR (top 3)",
        "Correlation-based selection",
        "Selection frequency filter (steps ReliefF (top 2))",
    ]


def test_the_methods_of_a_search_in_strata_are_prose():
    search = rs.BestOf(parts(), cutoffs=0.5)
    text = rs.Stratified(search, on="x0", at=0, cutoffs=0.5).fit(study(), n_jobs=1).methods()
    assert text.startswith("The model chosen from 2 candidates (by stratum of x0) was developed")
    assert "The search chose logistic regression with mRMR (top" in text
    assert text.count("A cutoff was fixed") == 1
