"""A simulated cohort with every kind of column that a portable model has to carry."""

import numpy as np
import pandas as pd
from scipy.special import expit


def cohort(n=200, *, seed=0, shift=0.0, scanners=("A", "B")):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "patient": [f"MRN-{seed}-{number:04}" for number in range(n)],
            "size": rng.lognormal(2, 0.5, n),
            "age": rng.integers(40, 85, n),
            "bmi": rng.normal(26, 4, n),
            "sex": rng.choice(["F", "M"], n),
            "lobe": rng.choice(["lower", "middle", "upper"], n),
            "scanner": rng.choice(scanners, n),
        }
    )
    features = rng.normal(size=(n, 4))
    signal = shift + 1.5 * (np.log(data["size"]) - 2) + features[:, 0] - 0.8 * features[:, 1]
    signal += 0.06 * np.minimum((data["bmi"] - 26) ** 2, 40) - 0.8 + 0.5 * (data["sex"] == "M")
    batch = (data["scanner"] != "A").to_numpy()[:, None]
    data[["f0", "f1", "f2", "f3"]] = np.exp(0.3 * features * (1 + 0.3 * batch) + 0.2 * batch)
    onset, end = rng.exponential(40 * np.exp(-signal)), rng.uniform(20, 60, n)
    return data.assign(
        y=(rng.random(n) < expit(signal)).astype(int),
        months=np.minimum(onset, end),
        status=(onset <= end).astype(int),
        simulated=True,
    )
