"""What each correction makes of pure noise: 50 simulated studies of 120 patients × 500 features."""

import numpy as np
import pandas as pd

import radstats as rs

METHODS = ["cv", "harrell", "632+"]
model = rs.Logistic("y ~ .", steps=[rs.KeepPredictive(top=8)])

studies = []
for seed in range(50):
    rng = np.random.default_rng(seed)
    study = pd.DataFrame(rng.normal(size=(120, 500))).add_prefix("x")
    result = rs.validate(model, study.assign(y=rng.random(120) < 0.5), method=METHODS)
    studies.append(result.tidy().query("statistic == 'auc'"))

aucs = pd.concat(studies).assign(holds_half=lambda rows: (rows.lower <= 0.5) & (rows.upper >= 0.5))
summary = {"apparent": "mean", "estimate": ["mean", "sem"], "holds_half": "sum"}
print(aucs.groupby("method", sort=False).agg(summary).round(3))
