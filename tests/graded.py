"""Simulated patients with a grade that follows proportional odds."""

import numpy as np
import pandas as pd

GRADES = ["G1", "G2", "G3"]


def graded(n, seed=0, signal=1.0, n_features=5):
    """f0, f1 and age carry the ``signal``."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.normal(size=(n, n_features))).add_prefix("f")
    data = data.assign(age=rng.normal(60, 10, n), sex=rng.choice(["F", "M"], n))
    latent = signal * (1.5 * data.f0 - data.f1 + (data.age - 60) / 20) + rng.logistic(size=n)
    return data.assign(grade=np.array(GRADES)[np.digitize(latent, [-1, 1])])
