import numpy as np
import pytest
from scipy.special import expit, ndtri

from radstats.errors import OptionError
from radstats.inference.sample_size import development_sample_size, validation_sample_size


@pytest.mark.parametrize("case", range(3))
@pytest.mark.checks(
    "development_sample_size", "From R²", "binary_statistics.json: pmsampsize", within="exact"
)
def test_development_matches_pmsampsize(r, case):
    options = dict(r["sizes"][case])
    expected = options.pop("n")
    sizes = development_sample_size(**options).tidy()["estimate"].tolist()
    assert sizes == [*expected, max(expected)]


@pytest.mark.checks("development_sample_size", "From an AUC", "binary_statistics.json: pmsampsize")
def test_development_from_an_auc_is_near_the_simulation_of_pmsampsize(r):
    size = development_sample_size(parameters=12, prevalence=0.3, auc=0.8)["sample_size"]
    assert size.estimate == pytest.approx(r["size_from_auc"], rel=0.01)


@pytest.mark.checks("validation_sample_size", "Sizes", "pmvalsampsize 0.2.1 for Python, recorded")
def test_validation_matches_pmvalsampsize():
    # From pmvalsampsize 0.2.1 for Python, with lpnormal=(-1.1, 1.3) and oeseincrement=1e-6.
    # It simulates the risks, and takes the normal quantile as 1.96.
    risk = expit(-1.1 + 1.3 * ndtri(np.arange(0.5, 20_000) / 20_000))
    sizes = validation_sample_size(prevalence=0.3, auc=0.8, risk=risk).tidy()["estimate"]
    assert sizes.tolist() == pytest.approx([900, 2299, 360, 2299], rel=0.005)


def test_the_default_risks_are_those_of_a_binormal_score():
    shift = np.sqrt(2) * ndtri(0.8)
    others, events = (ndtri(np.arange(0.5, n) / n) for n in (14_000, 6_000))
    risk = expit(np.log(3 / 7) + shift * (np.append(others, events + shift) - shift / 2))
    default, given = (validation_sample_size(prevalence=0.3, auc=0.8, risk=r) for r in (None, risk))
    assert default["sample_size"].estimate == pytest.approx(given["sample_size"].estimate, abs=1)


@pytest.mark.parametrize(
    "options", [{}, {"auc": 0.5}, {"r_squared": 0.4}, {"auc": 0.8, "r_squared": 0.1}]
)
def test_impossible_performance_is_refused(options):
    with pytest.raises(OptionError):
        development_sample_size(parameters=5, prevalence=0.04, **options)
