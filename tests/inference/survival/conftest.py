import numpy as np
import pandas as pd
import pytest


@pytest.fixture(params=["distinct", "tied"])
def r(request, reference):
    """R's results at times 3, 12 and 20, for a cohort with distinct times and one with ties."""
    results = reference("time_to_event")[request.param]
    return results | {"data": pd.DataFrame(results["data"])}


@pytest.fixture(scope="session")
def simulate():
    """Draw a cohort with two equally good markers. A patient's rows share their outcome."""

    def draw(rng, patients, rows=1, end=36):
        patient = np.repeat(np.arange(patients), rows)
        frailty = rng.normal(size=patients)
        onset = rng.exponential(1 / (0.06 * np.exp(frailty)))
        censoring = rng.uniform(0, end, patients)
        a, b = (frailty + 0.6 * rng.normal(size=(2, patients)))[:, patient] + 0.3 * rng.normal(
            size=(2, len(patient))
        )
        events = 1.0 * (onset <= censoring)
        return np.minimum(onset, censoring)[patient], events[patient], a, b, patient

    return draw
