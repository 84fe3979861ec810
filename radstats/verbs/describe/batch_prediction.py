"""How well a forest tells batches apart, before and after ComBat.

ComBat pulls the batches' means together in the rows that it learns from. Split afterwards, what
one part has too much of the other has too little; learnt on one part, it subtracts that part's
noise from the other. Either way a classifier does worse than chance, which hides what is left.
Halves that are harmonised apart are at chance on noise, but miss the mark that one outlier leaves
on its whole batch, since it is in one half only. That shows in the table harmonised together. Each
of the two can hide a difference, so the higher AUC is reported.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from radstats.data.harmonisation.batches import Batched
from radstats.data.harmonisation.harmoniser import ComBatOptions, Harmoniser
from radstats.runner.checkpoint import Checkpoint
from radstats.runner.parallel import run
from radstats.stats.combat import Moments
from radstats.stats.ranking import auc_interval, auc_variances, class_counts
from radstats.stats.splits import assign_folds, child_seed

LEAST_TO_PREDICT = 10
_TREES = 50


@dataclass(frozen=True, eq=False)
class BatchPrediction:
    rows: Batched
    harmonised: Batched
    column: str
    options: ComBatOptions
    seed: int

    @property
    def batches(self) -> list[str]:
        """The batches that are large enough to take part."""
        return [batch for batch, size in self.rows.sizes().items() if size >= LEAST_TO_PREDICT]

    def estimates(
        self, n_repeats: int, level: float, n_jobs: int | None, kept: Checkpoint | None
    ) -> list[dict[str, Any]]:
        """Each batch's AUC against the rest, and their mean, at each stage."""
        if len(self.batches) < 2:
            return []
        repeats = run(
            _repeat,
            self,
            range(n_repeats),
            n_jobs=n_jobs,
            progress="Predicting batch",
            checkpoint=kept,
        )
        halves = pd.DataFrame(
            [row | {"repeat": k} for k, rows in enumerate(repeats) for row in rows]
        )
        after = halves[halves["method"] != "before"].groupby("method")["estimate"].mean().idxmax()
        halves = halves[halves["method"].isin(["before", after])].replace(
            {"method": {after: "after"}}
        )
        # The halves reuse the same patients, so the error stays that of one half.
        means = halves.groupby(["method", "group"], sort=False).mean().reset_index()
        means = means.drop(columns="repeat")
        overall = means.drop(columns="group").groupby("method", sort=False).mean().reset_index()
        by_repeat = halves.groupby(["method", "repeat"])["estimate"].mean()
        overall["mc_error"] = overall["method"].map(by_repeat.groupby("method").sem())
        rows = [*overall.to_dict("records"), *means.to_dict("records")]
        for row in rows:
            counts = round(row.pop("own")), round(row.pop("others"))
            row["lower"], row["upper"] = auc_interval(
                row["estimate"], row["se"], *counts, level=level
            )
        return [{"statistic": "auc", **row} for row in rows]


def _repeat(task: BatchPrediction, repeat: int) -> list[dict[str, Any]]:
    rows, seed = task.rows, child_seed(task.seed, "batch", repeat)
    codes = np.unique(rows.batches, return_inverse=True)[1]
    half = assign_folds(rows.patients, codes, 2, np.random.default_rng(seed))
    raw = [rows.take(half == k) for k in (0, 1)]
    together = [task.harmonised.take(half == k) for k in (0, 1)]
    apart = [
        part.with_block(Harmoniser.learn(part, task.column, task.options).apply(part))
        for part in raw
    ]
    found = []
    for stage, parts in (("before", raw), ("apart", apart), ("together", together)):
        first, second = (part.take(np.isin(part.batches, task.batches)) for part in parts)
        for training, test in ((first, second), (second, first)):
            found += [{"method": stage, **row} for row in _aucs(training, test, seed)]
    return found


def _aucs(training: Batched, test: Batched, seed: int) -> list[dict[str, Any]]:
    from sklearn.ensemble import ExtraTreesClassifier

    # Which of two equally good splits wins would otherwise depend on the order of the rows.
    training = training.take(np.lexsort((*training.block.T, training.patients)))
    # The trees work in single precision, and take a range under 1e-7 for none.
    moments = Moments.of(training.block)
    sd = np.sqrt(np.where(moments.squares > 0, moments.variance, 1))
    x, new = (np.nan_to_num((part.block - moments.mean) / sd) for part in (training, test))
    forest = ExtraTreesClassifier(_TREES, class_weight="balanced", random_state=seed)
    batches, codes = np.unique(training.batches, return_inverse=True)
    votes = forest.fit(x, codes).predict_proba(new)
    rows = []
    for k, batch in enumerate(batches):
        y = (test.batches == batch).astype(float)
        (auc,), (variance,) = auc_variances(y, votes[:, [k]], test.patients)
        own, others = class_counts(y, test.patients)
        counts = {"own": own, "others": others}
        rows.append({"group": str(batch), "estimate": auc, "se": np.sqrt(variance), **counts})
    return rows
