"""Held-out scores of the training rows, on the scale of the fit to them all."""

import numpy as np

from radstats.data.sample import Sample
from radstats.models.cutoffs import Scored
from radstats.resampling.replay import Replay, Replayable, inner_splits
from radstats.stats.splits import child_seed
from radstats.stats.thresholds import matched_scores


def held_out_scores(
    procedure: Replayable, sample: Sample, own: np.ndarray, *, seed: int, n_jobs: int | None
) -> Scored:
    """Each row's score from a fit that did not see its patient. ``own`` are the final fit's.

    A fold's fit may be shrunk more or less than the final one, or be empty. So a held-out score
    keeps only its rank among that fit's training rows, and takes the final score of that rank.
    """
    scores = own.copy()
    if np.ptp(own):
        rng = np.random.default_rng(child_seed(seed, "ties"))
        replay = Replay(procedure, sample, seed, everywhere=True)
        for refit in replay.over(inner_splits(sample, seed), n_jobs=n_jobs).done:
            score, train, test = refit.prediction.score, refit.split.train, refit.split.test
            scores[test] = matched_scores(score[test], score[train], own[train], rng)
    return Scored(sample.outcome, scores, sample.clusters)
