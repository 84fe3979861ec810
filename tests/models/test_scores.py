import pandas as pd
import pytest

import radstats as rs
from tests.portable import cohort


@pytest.mark.parametrize(
    "model",
    [
        rs.Classifier("y ~ age + size", "naive_bayes"),
        rs.Stratified(rs.Logistic("y ~ size"), on="age", at=60),
    ],
)
def test_a_model_that_is_not_one_regression_scores_by_its_predictions(model):
    data = cohort(100)
    fit = model.fit(data, n_jobs=1)
    pd.testing.assert_frame_equal(fit.scores(data), fit.predict(data).to_frame("risk"))
