import math

import pytest

from radstats import OptionError
from radstats.inference.survival.power import auc_power, auc_sample_size


@pytest.mark.checks(
    "auc_power auc_sample_size", "Power; sizes, exactly", "time_to_event.json: pROC"
)
def test_matches_proc(reference):
    r = reference("time_to_event")
    for cases, controls, power in zip(*r["powers"].values(), strict=True):
        ours = auc_power(0.7, cases=cases, controls=controls)["power"].estimate
        assert ours == pytest.approx(power, abs=1e-10)
    for auc, ratio, cases in zip(*r["plans"].values(), strict=True):
        plan = auc_sample_size(auc, ratio=ratio)
        assert plan["cases"].estimate == math.ceil(cases)
        assert plan["controls"].estimate == math.ceil(cases * ratio)
        assert plan["power"].estimate >= 0.9


def test_states_the_plan():
    plan = auc_power(0.7, cases=51, controls=41)
    assert "93.3%" in str(plan)
    assert "51 cases and 41 controls" in plan.methods()


@pytest.mark.parametrize("options", [{"auc": 0.5}, {"ratio": 0}, {"power": 90}])
def test_impossible_plans_are_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        auc_sample_size(**{"auc": 0.7} | options)
