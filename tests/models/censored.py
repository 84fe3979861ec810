"""A simulated study with censored times."""

import numpy as np
import pandas as pd

FORMULA = "Surv(time, status) ~ cols('x*')"


def censored_study(n=150, p=4, *, signal=1.0, censoring=0.4, seed=0):
    """Only x0 and x1 carry ``signal``. Events come at about rate 1, censoring at ``censoring``."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p))
    event = rng.exponential(np.exp(-signal * x[:, :2].sum(axis=1)))
    lost = rng.exponential(1 / censoring, n) if censoring else np.inf
    data = pd.DataFrame(x).add_prefix("x")
    return data.assign(time=np.minimum(event, lost), status=(event <= lost).astype(int))
