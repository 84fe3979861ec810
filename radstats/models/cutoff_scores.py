"""Held-out scores of the training rows, on the scale of the fit to them all."""

from typing import Protocol

import numpy as np

from radstats.data.sample import Sample
from radstats.models.cutoffs import Flexibility, Scored
from radstats.resampling.replay import Replay, Replayable, inner_splits
from radstats.stats.splits import child_seed
from radstats.stats.thresholds import matched_scores


class Flexible(Replayable, Protocol):
    @property
    def flexibility(self) -> Flexibility: ...


def held_out_scores(
    procedure: Flexible, sample: Sample, own: np.ndarray, *, seed: int, n_jobs: int | None
) -> Scored:
    """Each row's score from a fit that did not see its patient. ``own`` are the final fit's.

    A fold's fit may be shrunk more or less than the final one, or be empty. So a held-out score
    keeps only its rank among that fit's scores, and takes the final score of that rank.
    """
    scores = own.copy()
    if np.ptp(own):
        rng = np.random.default_rng(child_seed(seed, "ties"))
        replay = Replay(procedure, sample, seed, everywhere=True)
        for refit in replay.over(inner_splits(sample, seed), n_jobs=n_jobs).done:
            score, train, test = refit.prediction.score, refit.split.train, refit.split.test
            # With many terms, a fit to fewer rows spreads its own rows more than the final fit
            # does. The held-out rows make up for that.
            both = procedure.flexibility == Flexibility.MANY_TERMS
            rows = np.append(train, test) if both else train
            scores[test] = matched_scores(score[test], score[rows], own[rows], rng)
    return Scored(sample.outcome, scores, sample.clusters)
