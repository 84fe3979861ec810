"""A test of risk groups within the cohort that they were learnt from.

Cross-validated groups are no fit subject for a log-rank test: each fold helps to group the others,
so one chance pattern is counted twice (Simon et al. 2011). Here a fold is grouped by a model of the
folds before it alone. Under the null its part in the statistic then has mean 0 whatever came
before, so the parts add up as in an ordinary test, for any model, and no permutation is needed.
"""

from collections.abc import Sequence

import numpy as np

from radstats.errors import FitError
from radstats.inference.group_tests import allow_for_clusters
from radstats.outcomes.kinds import kind_of
from radstats.resampling.replay import Replay
from radstats.runner.checkpoint import Checkpoint, Folder
from radstats.runner.parallel import run
from radstats.stats.splits import Split

# A model of fewer patients would add more noise than signal.
_ONLY_LEARNT_FROM = 0.3


def forward_p_value(
    replay: Replay,
    folds: Sequence[np.ndarray],
    *,
    n_jobs: int | None,
    checkpoint: Folder | None = None,
) -> float:
    """One-sided, for a risk that rises from group to group. It is 1 if no fold is divided."""
    first = max(1, round(_ONLY_LEARNT_FROM * len(folds)))
    splits = [Split(np.sort(np.concatenate(folds[:k])), folds[k]) for k in range(first, len(folds))]
    groups = run(
        _centred_groups, replay, splits, n_jobs=n_jobs, checkpoint=Checkpoint.at(checkpoint)
    )
    codes = np.concatenate(groups)[:, None]
    if not codes.any():
        return 1.0
    tested = replay.sample.take(np.concatenate(folds[first:]))
    p_values, scores = kind_of(tested.outcome).rank_tests(tested.outcome, codes, codes)
    p_value = float(allow_for_clusters(p_values[0], scores, tested.clusters))
    return p_value / 2 if scores.sum() > 0 else 1 - p_value / 2


def _centred_groups(replay: Replay, split: Split) -> np.ndarray:
    """A fold that cannot be grouped says nothing. Earlier folds decide that, so it is fair."""
    try:
        [refit] = replay.over([split]).done
    except FitError:
        return np.zeros(len(split.test))
    codes = refit.prediction.positive.sum(axis=1)
    return codes - codes.mean()
