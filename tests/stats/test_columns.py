import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

from radstats.stats.columns import means_and_sds, midranks, quantiles


@pytest.mark.parametrize("n_rows", [1, 2, 50])
def test_midranks_are_those_of_scipy(n_rows):
    columns = np.random.default_rng(0).normal(size=(n_rows, 6)).T
    columns[1], columns[2], columns[3] = columns[1].round(), 7, 7
    np.testing.assert_array_equal(midranks(columns), rankdata(columns, axis=1))


def test_summaries_pass_over_gaps_as_pandas_does():
    columns = np.random.default_rng(0).normal(size=(4, 30))
    columns[1, ::3], columns[2, 1:], columns[3] = np.nan, np.nan, np.nan
    frame, shares = pd.DataFrame(columns.T), [0, 0.25, 0.99, 1]
    np.testing.assert_allclose(quantiles(columns, shares), frame.quantile(shares).T)
    expected = frame.agg(["mean", "std"]).to_numpy(copy=True)
    # The mean of one row would be that patient's value.
    expected[0, 2] = np.nan
    np.testing.assert_allclose(means_and_sds(columns), expected)
