"""Risk groups, schedules and their benchmark."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import radstats as rs
from radstats.data.outcome import Survival
from radstats.inference.survival.shares import share_among
from radstats.outcomes.survival.kind import SURVIVAL
from radstats.tables.styles import plain
from radstats.verbs.follow_up.group_estimates import FollowUp

OUTCOME = "Surv(time, status)"
ACTIONS = {"low": "annual", "middle": "3 months", "high": "work-up"}
# J Transl Med 2021;19:191, Table 2: cancer within 3 months, at 3-12, later, and cancer-free.
PUBLISHED = {
    "Radiomic": {"work-up": [19, 6, 1, 0], "3 months": [11, 14, 9, 8], "annual": [1, 0, 0, 23]},
    "Lung-RADS": {
        "work-up": [16, 7, 1, 18],
        "3 months": [0, 3, 2, 9],
        "6 months": [7, 5, 4, 2],
        "annual": [8, 5, 3, 2],
    },
    "AATS": {
        "work-up": [3, 0, 1, 9],
        "3 months": [0, 0, 0, 2],
        "3-6 months": [21, 15, 4, 12],
        "6 months": [7, 5, 5, 8],
    },
}


def cohort(n, seed, effect=1.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 3))
    due, end = rng.exponential(15 * np.exp(-effect * x[:, 0])), rng.uniform(2, 50, n)
    data = pd.DataFrame(x, columns=["x1", "x2", "x3"]).assign(id=np.arange(n) + 10_000 * seed)
    return data.assign(time=np.minimum(due, end), status=(due <= end).astype(int))


@pytest.fixture(scope="module")
def r(reference):
    found = reference("follow_up")
    return found | {"data": pd.DataFrame(found["data"])}


@pytest.fixture(scope="module")
def fit():
    """Its cutoffs lie just below x1 = −0.5 and 0.5."""
    train = cohort(150, 1)
    plain = rs.Cox(f"{OUTCOME} ~ x1").fit(train)
    cutoffs = plain.predict(pd.DataFrame({"x1": [-0.501, 0.499]})).tolist()
    return rs.Cox(f"{OUTCOME} ~ x1", cutoffs=cutoffs, cluster="id").fit(train)


@pytest.fixture(scope="module")
def paper():
    data = pd.DataFrame({"time": np.repeat([2, 8, 20, 30], [31, 20, 10, 31])})
    for name, table in PUBLISHED.items():
        by_interval = np.transpose(list(table.values()))
        data[name] = np.concatenate([np.repeat(list(table), counts) for counts in by_interval])
    return data.assign(status=data["time"] < 30).sample(frac=1, random_state=0)


def benchmark_of(data, names=tuple(PUBLISHED), **options):
    options = {"unit": "months", "outcome": OUTCOME} | options
    return rs.benchmark({name: name for name in names}, data, **options)


class TestRiskGroups:
    @pytest.mark.checks("risk_groups", "Risks; log-rank p", "follow_up.json: survival")
    def test_against_survival(self, fit, r):
        result = rs.risk_groups(fit, r["data"], times=[3, 8], cluster=False)
        assert result["log_rank"].p_value == pytest.approx(r["log_rank"], rel=1e-9)
        risks = result.tidy().query("statistic == 'observed_risk'")["estimate"]
        assert risks.tolist() == pytest.approx(r["risk"], abs=1e-12)

    def test_by_hand_with_an_empty_group(self, fit):
        data = pd.DataFrame(
            {"x1": [2, -2, 2, 2, -2, np.nan], "time": [2, 5, 1, 2, 3, 1], "status": 1}
        ).assign(status=[0, 0, 1, 1, 1, 1])
        result = rs.risk_groups(fit, data, times=[1.5, 4], cluster=False)
        assert result.get("observed_risk", group="high", time=1.5).estimate == pytest.approx(1 / 3)
        assert result.get("observed_risk", group="low", time=4).estimate == pytest.approx(1 / 2)
        assert np.isnan(result.get("observed_risk", group="high", time=4).estimate)
        assert result.get("rows", group="middle").estimate == 0
        # The high group has 2 events for 3/5 + 2/4 expected, with variance 6/25 + 1/4.
        assert result["log_rank"].p_value == pytest.approx(stats.chi2.sf(0.9**2 / 0.49, 1))
        assert "1 of 6 rows was dropped" in repr(result)
        at_risk = result.plot("kaplan_meier").axes[1].texts
        assert [text.get_text() for text in at_risk if text.get_position()[0] == 0] == list("203")
        events, censored = result.plot("time_to_diagnosis").axes[0].collections
        assert sorted(events.get_offsets()[:, 0]) == [1, 2, 3]
        assert sorted(censored.get_offsets()[:, 0]) == [2, 5]

    def test_one_group_has_no_test(self, fit):
        assert "no log-rank test" in repr(rs.risk_groups(fit, cohort(30, 2).assign(x1=3.0)))

    def test_training_patients_are_refused_or_labelled(self, fit):
        mixed = pd.concat([cohort(150, 1)[:3], cohort(50, 2)], ignore_index=True)
        with pytest.raises(rs.DataError, match="has learnt from patients"):
            rs.risk_groups(fit, mixed)
        result = rs.risk_groups(fit, mixed, apparent=True, times=6)
        assert result.tidy()["p_value"].isna().all()
        captions = [result.table().caption, *(plot.caption for plot in result.plots().values())]
        assert all("apparent" in plain(caption) for caption in captions)

    def test_noise_is_rejected_at_the_nominal_rate(self):
        lone, tripled = [], []
        for seed in range(1, 101):
            new = cohort(60, seed, effect=0)
            outcome = Survival(new.status.to_numpy(float), new.time.to_numpy())
            rows, codes = FollowUp(outcome, np.arange(60)), new.x1.gt(0.25).to_numpy(int)
            copies = np.arange(60).repeat(3)
            lone.append(rows.test(SURVIVAL, codes))
            tripled.append(rows.take(copies).test(SURVIVAL, codes[copies]))
        # Over 11 of 100 has a chance of 0.4%; ignoring the copies would reject about 26.
        assert np.sum(np.array(lone) < 0.05) <= 11
        assert np.sum(np.array(tripled) < 0.05) <= 11
        assert np.nanmean(lone) == pytest.approx(0.5, abs=0.1)

    def test_it_needs_cutoffs_and_times(self):
        with pytest.raises(rs.OptionError, match="one cutoff or two"):
            rs.risk_groups(rs.Cox(f"{OUTCOME} ~ x1").fit(cohort(50, 1)), cohort(50, 2))
        binary = rs.Logistic("status ~ x1", cutoffs=0.5).fit(cohort(50, 1))
        with pytest.raises(rs.OptionError, match="Surv"):
            rs.risk_groups(binary, cohort(50, 2))


class TestSchedule:
    def test_each_row_gets_its_group_s_action(self, fit):
        data = pd.DataFrame({"x1": [1, np.nan, -1, 0]}, index=[7, 7, 3, 1])
        with pytest.warns(rs.RadstatsWarning, match="no prediction"):
            advice = rs.Schedule(fit, **ACTIONS).apply(data)
        assert advice.index.equals(data.index)
        assert advice["action"].dropna().tolist() == ["work-up", "annual", "3 months"]
        assert advice["risk_group"].dropna().tolist() == ["high", "low", "middle"]

    @pytest.mark.parametrize(
        ("change", "message"),
        [({"middle": None}, "middle="), ({"high": "none"}, "later"), ({"low": "soon"}, "timing")],
    )
    def test_refusals(self, fit, change, message):
        with pytest.raises(rs.OptionError, match=message):
            rs.Schedule(fit, **ACTIONS | change)


class TestBenchmark:
    @pytest.mark.parametrize(
        ("statistic", "model", "time", "fraction"),
        [
            ("delayed_diagnosis", "Radiomic", 20, (1, 61)),
            ("delayed_diagnosis", "Lung-RADS", 12, (13, 51)),
            ("delayed_diagnosis", "AATS", 3, (28, 31)),
            ("needless_work_up", "Lung-RADS", 20, (18, 31)),
            ("needless_work_up", "Radiomic", 20, (0, 31)),
            ("needless_recall", "Radiomic", 20, (8, 31)),
        ],
    )
    def test_published_fractions(self, paper, statistic, model, time, fraction):
        rate = benchmark_of(paper).get(statistic, model=model, time=time)
        assert (rate.numerator, rate.denominator) == fraction
        assert rate.estimate == pytest.approx(fraction[0] / fraction[1], abs=1e-12)
        # The variance carries n/(n − 1), so the limits are Wilson's to within 0.002.
        wilson = stats.binomtest(*fraction).proportion_ci(method="wilson")
        assert (rate.lower, rate.upper) == pytest.approx(wilson, abs=0.002)

    def test_published_table(self, paper):
        result = benchmark_of(paper)
        for name, table in PUBLISHED.items():
            assert result.counts.loc[name].iloc[:, :4].T.to_dict("list") == table
        difference = result.get("needless_work_up_difference", model="Radiomic − Lung-RADS")
        assert difference.estimate == pytest.approx(-18 / 31)
        assert difference.upper < 0
        assert "28/31" in repr(result)

    def test_early_horizons_do_not_make_later_cancers_needless(self, paper):
        rate = benchmark_of(paper, times=[3, 12]).get("needless_work_up", model="Lung-RADS")
        assert (rate.numerator, rate.denominator) == (18, 31)
        assert "only later: 10." in repr(benchmark_of(paper, until=12))
        with pytest.raises(rs.OptionError, match="until=10"):
            benchmark_of(paper, times=12, until=10)

    def test_days_give_the_same_rates(self, paper):
        months = benchmark_of(paper).tidy()["estimate"].tolist()
        for times in (None, [365, 90, 700]):
            days = benchmark_of(paper.assign(time=paper["time"] * 30), unit="days", times=times)
            assert days.tidy()["estimate"].tolist() == pytest.approx(months)

    @pytest.mark.checks("benchmark", "Rates under censoring", "By hand")
    def test_censoring_by_hand(self):
        # By time 5, Kaplan–Meier gives 5/8 of 4 annual rows and 1/2 of 2 work-up rows: 2.5 and 1.
        data = pd.DataFrame(
            {
                "time": [4, 1, 9, 1, 2, 9, 3],
                "status": [1, 1, 0, 0, 1, 0, 1],
                "plan": ["annual", "12 months", "annual", "Annual", "work-up", "work-up", None],
            }
        )
        result = benchmark_of(data, ["plan"], times=5)
        assert result["delayed_diagnosis"].estimate == pytest.approx(2.5 / 3.5)
        assert result["needless_work_up"].estimate == pytest.approx(1 / 2.5)
        assert result.counts.to_numpy().tolist() == [[1, 1, 0], [2, 1, 1]]
        assert "1 of 7 rows was dropped" in repr(result)
        short = benchmark_of(data.assign(time=[4, 1, 9, 1, 2, 3, 3]), ["plan"], times=5)
        assert short["needless_work_up"].estimate == 0
        assert "same for all actions" in repr(short.table("rates"))

    @pytest.mark.checks("benchmark", "Delays and recalls", "follow_up.json: survival")
    def test_against_survival(self, fit, r):
        protocols = {"Model": rs.Schedule(fit, **ACTIONS)}
        result = rs.benchmark(
            protocols, r["data"], unit="months", times=12, until=12, cluster=False
        )
        assert result["delayed_diagnosis"].estimate == pytest.approx(r["low_among_cases"], 1e-10)
        recall = result["needless_recall"].estimate
        assert 1 - recall == pytest.approx(r["low_among_controls"], 1e-10)

    def test_no_bias_when_the_action_shortens_follow_up(self):
        marked_free, other_free = 0.4 * np.exp(-12 / 10), 0.6 * np.exp(-12 / 40)
        truth, rng = marked_free / (marked_free + other_free), np.random.default_rng(0)
        estimates, errors = [], []
        for _ in range(300):
            marked = rng.random(500) < 0.4
            due = rng.exponential(np.where(marked, 10, 40))
            end = rng.exponential(np.where(marked, 12, 100))
            outcome = Survival((due <= end) * 1.0, np.minimum(due, end))
            share = share_among(outcome, marked, 12, cases=False).estimate
            estimates.append(share.value)
            errors.append(np.linalg.norm(share.influence))
        # The counts alone would give about 0.10, for a true 0.21.
        assert np.mean(estimates) == pytest.approx(truth, abs=0.006)
        assert np.mean(errors) == pytest.approx(np.std(estimates), rel=0.1)

    def test_copies_of_a_patient_add_nothing(self, paper):
        data = paper.assign(id=range(92))
        once = benchmark_of(data).tidy()
        thrice = benchmark_of(pd.concat([data] * 3), cluster="id").tidy()
        columns = ["estimate", "lower", "upper", "p_value"]
        pd.testing.assert_frame_equal(thrice[columns], once[columns])

    def test_guidelines_share_their_rows(self, fit):
        data = cohort(60, 2).assign(nodule_type="solid", mm=[np.nan, *range(2, 61)])
        protocols = {"Model": rs.Schedule(fit, **ACTIONS), "Lung-RADS": rs.lung_rads()}
        with pytest.warns(rs.RadstatsWarning, match="1 of 60 rows"):
            result = rs.benchmark(protocols, data, unit="months", columns={"diameter": "mm"})
        totals = result.counts.sum(axis=1)
        assert totals["Lung-RADS"].tolist() == [46, 7, 2, 4]
        assert totals["Model"].sum() == result.rows_used.sum() == 59
        assert "inputs of Lung-RADS: 1" in repr(result)

    def test_training_patients_are_refused_or_labelled(self, fit):
        protocols = {"Model": rs.Schedule(fit, **ACTIONS), "Yearly": "plan"}
        train = cohort(150, 1).assign(plan="annual")
        with pytest.raises(rs.DataError, match="'Model' has learnt from patients"):
            rs.benchmark(protocols, train, unit="months")
        result = rs.benchmark(protocols, train, unit="months", apparent=True)
        assert result.tidy()["p_value"].isna().all()
        assert all("apparent" in plain(table.caption) for table in result.tables().values())

    def test_refusals(self, paper, fit):
        with pytest.raises(rs.OptionError, match="Name the time to diagnosis"):
            benchmark_of(paper, outcome=None)
        with pytest.raises(rs.DataError, match=r"'AATS' must hold actions.*'soon'"):
            benchmark_of(paper.assign(AATS="soon"))
        with pytest.raises(rs.OptionError, match=r"rs\.Schedule\(fit"):
            rs.benchmark({"Model": fit}, paper, unit="months")
        with pytest.raises(rs.RadstatsError, match="no controls beyond time 36"):
            benchmark_of(paper, times=[3, 36])


def test_the_text_names_only_the_differences_that_are_shown(paper):
    result = benchmark_of(paper.assign(Copy=paper["Radiomic"]), ["Radiomic", "Lung-RADS", "Copy"])
    *_, against, copy = result._findings()
    # Work-up for 0 and for 18 of the 31 who were free of cancer.
    assert "less needless work-up (difference −58.1%" in against
    assert " more " not in against
    assert copy.startswith("No rate was shown to differ")


def test_a_published_guideline_is_cited():
    people = rs.datasets.simulate_screening(100).baseline
    protocols = {"ACR": rs.lung_rads(), "Society": rs.fleischner()}
    result = rs.benchmark(protocols, people, outcome="Surv(months, diagnosed)", unit="months")
    assert "v2022 (Christensen et al. 2024)" in result.methods()
    assert "low risk (MacMahon et al. 2017)" in result.methods()


def test_a_last_horizon_that_nobody_asked_for_is_explained(paper):
    assert "the last event beyond which" in benchmark_of(paper).methods()
    assert "the last event" not in benchmark_of(paper, until=25).methods()
    assert "the last event" not in benchmark_of(paper, times=[3, 25]).methods()
