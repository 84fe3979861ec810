"""Which features the LASSO selects in each of many resamples, as runs-by-features arrays."""

from dataclasses import dataclass

import numpy as np

from radstats.errors import FitError
from radstats.notes import Sentence
from radstats.runner.parallel import run
from radstats.stats.lasso.batch import LOOSE, Batch
from radstats.stats.lasso.problem import Problem
from radstats.stats.lasso.tuning import TunedFit, tuned_fit
from radstats.stats.splits import assign_folds, child_seed, patient_codes

# Fixed, so that the matrix products, and so the results, are the same for any number of jobs.
BATCH_SIZE = 100
_PAIRS_TOO_FEW = Sentence("pairs_too_few", "Complementary pairs need at least four patients.")


@dataclass(frozen=True)
class Runs:
    """Resamples of the patients of a problem. Each method gives runs by penalised features."""

    problem: Problem
    clusters: np.ndarray
    n_runs: int
    seed: int
    n_jobs: int | None

    def at_penalty(self, tuned: TunedFit) -> np.ndarray:
        """Bootstraps, all at the penalty of ``tuned`` and starting from its solution."""

        def select(_: None, first: int) -> np.ndarray:
            size = min(BATCH_SIZE, self.n_runs - first)
            batch = Batch(self.problem, self.bootstraps(first, size))
            batch.start_from(tuned.path[tuned.chosen])
            batch.solve(tuned.penalty, LOOSE)
            return batch.selected()

        firsts = range(0, self.n_runs, BATCH_SIZE)
        return np.vstack(run(select, None, firsts, n_jobs=self.n_jobs, threads=True))

    def each_tuned(self, rule: str) -> tuple[np.ndarray, int]:
        """Bootstraps that each tune their own penalty, and how many could not be tuned.

        Those select nothing.
        """
        penalised = self.problem.factors[1:] > 0

        def select(_: None, number: int) -> np.ndarray | None:
            counts = self.bootstraps(number, 1)[0]
            rows = np.flatnonzero(counts)
            seed = child_seed(self.seed, "folds", number)
            try:
                drawn = self.problem.take(rows, (counts * self.problem.case_weights)[rows])
                tuned = tuned_fit(drawn, self.clusters[rows], rule=rule, n_repeats=1, seed=seed)
            except FitError:
                return None
            return tuned.coefficients[penalised] != 0

        runs = run(
            select,
            None,
            range(self.n_runs),
            n_jobs=self.n_jobs,
            progress="Tuning in bootstraps",
            threads=True,
        )
        nothing = np.zeros(penalised.sum(), dtype=bool)
        selected = np.array([nothing if each is None else each for each in runs])
        return selected, sum(each is None for each in runs)

    def in_pairs(self, groups: np.ndarray, most: int) -> np.ndarray:
        """Complementary halves, balanced by outcome, that each select up to ``most`` groups."""

        def select(_: None, first: int) -> np.ndarray:
            rng = np.random.default_rng(child_seed(self.seed, first))
            n_pairs = min(BATCH_SIZE, self.n_runs - first) // 2
            sides = [
                assign_folds(self.clusters, self.problem.events, 2, rng) for _ in range(n_pairs)
            ]
            halves = np.array([side == half for side in sides for half in (0, 1)])
            return first_to_enter(self.problem, halves, groups, most)

        if patient_codes(self.clusters)[1] < 4:
            raise FitError(_PAIRS_TOO_FEW())
        firsts = range(0, self.n_runs, BATCH_SIZE)
        return np.vstack(run(select, None, firsts, n_jobs=self.n_jobs, threads=True))

    def bootstraps(self, first: int, size: int) -> np.ndarray:
        """Runs by rows: how often each row is drawn, in the batch that starts at run ``first``."""
        rng = np.random.default_rng(child_seed(self.seed, first))
        # The draws of ``bootstrap_counts``, all at once.
        codes, n = patient_codes(self.clusters)
        drawn = rng.integers(n, size=(size, n)) + n * np.arange(size)[:, None]
        return np.bincount(drawn.ravel(), minlength=size * n).reshape(size, n).take(codes, axis=1)


def first_to_enter(
    problem: Problem, counts: np.ndarray, groups: np.ndarray, most: int
) -> np.ndarray:
    """Per fit, the last model on its path before one holds features of over ``most`` groups."""
    batch = Batch(problem, counts)
    largest = batch.largest_penalties()
    selected, fits = batch.selected(), np.arange(len(counts))
    for ratio in problem.penalty_ratios()[1:]:
        batch.solve(largest * ratio, LOOSE, fits)
        current = batch.selected()
        fits = fits[any_in_group(current[fits], groups).sum(axis=1) <= most]
        if not len(fits):
            break
        selected[fits] = current[fits]
    return selected


def any_in_group(selected: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Runs by group labels (which are below the number of features): whether any was selected."""
    runs, features = np.nonzero(selected)
    hits = np.zeros(selected.shape, dtype=bool)
    hits[runs, groups[features]] = True
    return hits


def near_copy_groups(x: np.ndarray, order: np.ndarray, correlation: float) -> np.ndarray:
    """Label each column with its leader: the first in ``order`` that it is a near-copy of.

    Near-copies have a Pearson correlation of at least ``correlation``, of either sign. A leader
    is a near-copy of no earlier leader, so groups do not chain. Other columns stay alone.
    """
    centred = np.ascontiguousarray((x[:, order] - x[:, order].mean(axis=0)).T)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    unit = centred / np.where(lengths > 0, lengths, np.inf)
    groups, free = np.arange(x.shape[1]), np.ones(len(order), dtype=bool)
    # In blocks, so that no features-by-features array is made.
    for first in range(0, len(order), 128):
        leaders = first + np.flatnonzero(free[first : first + 128])
        for leader, is_near in zip(
            leaders, np.abs(unit[leaders] @ unit.T) >= correlation, strict=True
        ):
            if free[leader]:
                groups[order[is_near & free]] = order[leader]
                free &= ~is_near
                free[leader] = False
    return groups
