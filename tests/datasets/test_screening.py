import numpy as np
import pandas as pd
import pytest
from scipy.stats import kruskal
from sklearn.metrics import roc_auc_score

from radstats.data.feature_names import is_radiomic_feature
from radstats.datasets import simulate_screening
from radstats.errors import OptionError
from radstats.result import is_simulated


@pytest.fixture(scope="module")
def cohort():
    return simulate_screening(10_000, seed=1)


def test_the_seed_decides_every_table():
    first, again, other = (simulate_screening(30, seed=seed) for seed in (4, 4, 5))
    for name, table in vars(first).items():
        pd.testing.assert_frame_equal(table, getattr(again, name))
    assert not first.baseline.equals(other.baseline)


@pytest.mark.parametrize("n", [1, 50])
def test_every_table_is_complete_and_marked_both_ways(n):
    for table in vars(simulate_screening(n)).values():
        assert table.notna().all().all()
        assert table.simulated.all()
        assert is_simulated(table.iloc[:, 0])


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 2.5}, {"seed": -1}])
def test_bad_options(options):
    with pytest.raises(OptionError):
        simulate_screening(**options)


def test_the_truth_stays_out_of_the_study_tables(cohort):
    for table in (cohort.baseline, cohort.visits, cohort.retest):
        assert set(table) & set(cohort.truth) == {"patient", "simulated"}
        assert list(filter(is_radiomic_feature, table)) == cohort.features.feature.tolist()


def test_the_true_risks_are_calibrated(cohort):
    people, truth = cohort.baseline, cohort.truth
    seen = {"risk": people.cancer}
    for month in (3, 6, 12, 24):
        still_followed = 1 - 0.15 * people.months / 36
        seen[f"risk_{month}"] = people.diagnosed * (people.months <= month) / still_followed
    for name, events in seen.items():
        gaps = (events - truth[name]).groupby(pd.qcut(truth[name], 4), observed=True)
        assert (gaps.mean().abs() < 3.5 * gaps.sem()).all(), name


def test_the_signal_is_realistic_and_beyond_diameter(cohort):
    people = cohort.baseline
    assert 0.81 < roc_auc_score(people.cancer, cohort.truth.risk) < 0.86
    assert 0.66 < roc_auc_score(people.cancer, people.diameter) < 0.72
    assert 0.06 < (people.diagnosed * (people.months <= 3)).mean() < 0.10
    assert 0.18 < (people.diagnosed * (people.months <= 12)).mean() < 0.24


def test_features_are_what_the_feature_table_says(cohort):
    people = cohort.baseline
    for feature in cohort.features.itertuples():
        values = people[feature.feature]
        assert (values.corr(cohort.retest[feature.feature]) > 0.9) == feature.reliable
        if feature.trait == "none":
            # About four standard errors.
            assert roc_auc_score(people.cancer, values) == pytest.approx(0.5, abs=0.025)
        by_scanner = kruskal(*(part for _, part in values.groupby(people.scanner)))
        assert (by_scanner.pvalue < 1e-4) == feature.scanner_effect


def test_visits_start_at_baseline_and_stop_with_follow_up(cohort):
    visits, people = cohort.visits, cohort.baseline
    shared = [name for name in people if name in visits]
    first = visits.loc[visits.visit == "T0", shared].reset_index(drop=True)
    pd.testing.assert_frame_equal(first, people[shared])
    months = visits.patient.map(people.set_index("patient").months)
    assert (visits.days / 365.25 * 12 < months).all()
    assert set(visits.query("visit == 'T2' and cancer == 1").cohort) == {2}
    assert (visits.solid_diameter <= visits.diameter).all()


def test_growth_adds_to_everything_known_at_baseline(cohort):
    sizes = cohort.visits.pivot(index="patient", columns="visit", values="diameter")
    seen = cohort.truth.join(np.log(sizes.T1 / sizes.T0).rename("growth"), on="patient")
    seen = seen.assign(cancer=cohort.baseline.cancer).dropna()
    for _, alike in seen.groupby(pd.qcut(seen.risk, 3), observed=True):
        assert roc_auc_score(alike.cancer, alike.growth) > 0.7
