import pandas as pd
import pytest


@pytest.fixture(scope="session")
def r(reference):
    return reference("binary_statistics")


@pytest.fixture
def rows(r):
    """The simulated rows that R saw: y, a, b and patient."""
    return pd.DataFrame(r["data"])
