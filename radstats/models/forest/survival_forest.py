"""A random survival forest, bagged by patient."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from radstats.data.outcome import Survival
from radstats.data.sample import Sample
from radstats.errors import OptionError, check_count
from radstats.models.chain import FinalFit, TrainedChain
from radstats.models.cutoffs import check_time
from radstats.models.fit import Fit
from radstats.models.follow_up import FollowUpModel
from radstats.models.forest.out_of_bag import Importance, OutOfBag
from radstats.models.forest.trees import GRID_TIMES, MOST_BINS, Trees, grow
from radstats.notes import Note, Sentence, paragraph
from radstats.outcomes.survival.kind import SURVIVAL
from radstats.result import SIMULATED_COLUMN, tidy_frame
from radstats.stats.round_off import latest_tie
from radstats.tables.cells import Text
from radstats.tables.statistics import cell_for
from radstats.tables.table import Table

_HOPEFUL = Sentence(
    "forest_hopeful",
    "Out-of-bag scores are too hopeful after steps that saw every patient's outcome.",
)()

_SCORE = Sentence(
    "forest_score",
    "{n} trees. The score is the mean predicted risk over {times} event times, from {first:g} to "
    "{last:g}.",
)
_STUMPS = Sentence(
    "forest_stumps", "No tree could split: the {#rows} are too few for two leaves, or all alike."
)
_RANKING = Sentence("forest_ranking", "Read these values as a ranking, not as evidence.")
_NO_C_INDEX = Sentence("forest_no_c_index", "No out-of-bag C index is given.")
_TITLE = Sentence("forest_title", "Random survival forest")
_SQUARE_ROOT = Sentence("forest_square_root", "the square root of the number of")
_METHODS = Sentence(
    "forest_methods",
    "{subject} was a random survival forest ({@Ishwaran et al. 2008}) of {n} log-rank trees, each "
    "grown on a bootstrap of patients, with at least {leaf} {#rows} per leaf and {tried} "
    "predictors tried at each split, each in up to {bins} bins.",
)
_GRID = Sentence(
    "forest_grid", "Its score was the mean predicted risk over a grid of up to {n} event times."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class ForestFinal(FinalFit):
    """``seed`` gives the bags again, and ``follow_up`` is the last time seen in training."""

    # A leaf's curve steps at the event times of the few patients in it.
    holds_patient_values: ClassVar[bool] = True

    trees: Trees
    seed: int
    follow_up: float

    @property
    def has_random_learner(self) -> bool:
        return not self.is_empty

    @property
    def is_empty(self) -> bool:
        return len(self.trees.column) == len(self.trees.roots)

    def score(self, sample: Sample) -> np.ndarray:
        return self.trees.average(self.matrix(sample), [self.trees.scores()])[:, 0]

    def risk(self, sample: Sample, times: tuple[float, ...]) -> np.ndarray:
        return self.trees.average(self.matrix(sample), [self.by_node(time) for time in times])

    def by_node(self, time: float) -> np.ndarray:
        return self.trees.risks(time) + (np.nan if time > latest_tie(self.follow_up) else 0)

    def notes(self) -> tuple[str, ...]:
        grid = self.trees.grid
        score = _SCORE(n=len(self.trees.roots), times=len(grid), first=grid[0], last=grid[-1])
        return (score, _STUMPS()) if self.is_empty and self.columns else (score,)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ForestFit(Fit):
    """``after_selection`` is true if a step used the outcome, which spoils out-of-bag scores."""

    _after_selection: bool

    def out_of_bag(self, *, time: float | None = None, naive: bool = False) -> pd.Series:
        """Each training row's score, or risk by ``time``, from trees that never saw its patient.

        Rows that were left out of the fit, or are in every bag, are missing. After a step that
        uses the outcome, these scores are too hopeful and need ``naive=True``.

        Returns
        -------
        pandas.Series

        See Also
        --------
        validate
        """
        if self._after_selection and not naive:
            raise OptionError(f"{_HOPEFUL} Use rs.validate, or pass naive=True.")
        final, bags = _bags(self, "out_of_bag()")
        if time is not None:
            check_time(time, follow_up=final.follow_up)
        used = self.rows_used
        values = np.full(len(used), np.nan)
        values[used] = bags.mean(final.trees.scores() if time is None else final.by_node(time))
        unseen = pd.Series(values, index=used.index, name="score" if time is None else "risk")
        if self.source.simulated:
            unseen.attrs[SIMULATED_COLUMN] = True
        return unseen

    def importance(self, *, n_jobs: int | None = None) -> Importance:
        """How far the out-of-bag C index falls when each term is shuffled (Breiman 2001).

        Returns
        -------
        Importance

        See Also
        --------
        out_of_bag
        """
        final, bags = _bags(self, "importance()")
        if final.is_empty:
            raise OptionError("The forest has no splits, so no term has an importance.")
        falls = bags.importance([*final.design.owners, *final.features], n_jobs=n_jobs)
        rows = [
            {"statistic": "importance", "term": term, "estimate": fall}
            for term, fall in sorted(falls.items(), key=lambda pair: -pair[1])
        ]
        notes: tuple[str, ...] = (self._counts.sentence(),)
        if self._after_selection:
            notes += (paragraph([_HOPEFUL, _RANKING()]),)
        return Importance(estimates=tidy_frame(rows), notes=notes, source=self.source)

    def _main_table(self) -> Table:
        table = super()._main_table()
        if self._after_selection:
            return table.with_notes(paragraph([_HOPEFUL, _NO_C_INDEX()]))
        if self._predictor.is_empty:
            return table
        c_index = cell_for("c_index", self["c_index"].estimate)
        return table.with_notes(Text("Out-of-bag C index: {}.", c_index))


@dataclass(frozen=True, kw_only=True)
class SurvivalForest(FollowUpModel[ForestFit]):
    """A random survival forest (Ishwaran et al. 2008) of log-rank trees, after any steps.

    Each tree grows on a bootstrap of patients. The risk is the mean of the leaves' Kaplan–Meier
    curves, on a grid of up to 150 event times, and the score is its mean over that grid.
    Fitting needs the ``survival`` extra; predicting does not.

    Parameters
    ----------
    n_trees
        Trees to grow.
    min_leaf
        The fewest rows in a leaf, not counting the bag's repeats.
    max_features
        Columns tried at each split; by default the square root of their number, rounded up.
    formula, steps, cluster, event, cutoffs
        As for ``Cox``, without ``strata()`` or competing events.

    See Also
    --------
    Cox, validate

    References
    ----------
    Ishwaran H, Kogalur UB, Blackstone EH, Lauer MS. Random survival forests. Ann Appl Stat
    2008;2:841–860.

    Examples
    --------
    >>> import radstats as rs
    >>> simulated = rs.datasets.simulate_screening(300).baseline
    >>> model = rs.SurvivalForest("Surv(months, diagnosed) ~ radiomics()", n_trees=50)
    >>> model.fit(simulated)["c_index"].estimate > 0.6
    True
    """

    serves = (SURVIVAL,)

    n_trees: int = 500
    min_leaf: int = 5
    max_features: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_trees", self.n_trees)
        check_count("min_leaf", self.min_leaf)
        if self.max_features is not None:
            check_count("max_features", self.max_features)

    @property
    def title(self) -> str:
        return _TITLE()

    def learn_final(self, sample: Sample, *, seed: int, n_jobs: int | None) -> ForestFinal:
        design, named = sample.terms.learn(sample.named, len(sample))
        x, outcome = np.column_stack([named, sample.block]), sample.outcome
        assert isinstance(outcome, Survival)
        tried = self.max_features or int(np.ceil(np.sqrt(x.shape[1])))
        trees = grow(
            x,
            outcome,
            sample.clusters,
            n_trees=self.n_trees,
            seed=seed,
            n_jobs=n_jobs,
            min_samples_split=2,
            min_samples_leaf=self.min_leaf,
            max_features=max(min(tried, x.shape[1]), 1),
        )
        follow_up = float(outcome.time.max())
        return ForestFinal(
            design=design, features=sample.names, trees=trees, seed=seed, follow_up=follow_up
        )

    def final_methods(self, subject: Note) -> list[Note]:
        tried = self.max_features or _SQUARE_ROOT()
        return [
            _METHODS(
                subject=subject, n=self.n_trees, leaf=self.min_leaf, tried=tried, bins=MOST_BINS
            ),
            _GRID(n=GRID_TIMES),
        ]

    def elaborate(self, fit: Fit, level: float) -> ForestFit:
        after_selection = any(step.uses_outcome for step in self.steps)
        rows = fit.estimates.to_dict("records")
        if not (after_selection or fit._predictor.is_empty):
            c_index = _bags(fit, "The out-of-bag C index")[1].c_index()
            rows.insert(0, {"statistic": "c_index", "method": "out_of_bag", "estimate": c_index})
        return fit._extended(
            ForestFit, _after_selection=after_selection, estimates=tidy_frame(rows)
        )


def _bags(fit: Fit, what: str) -> tuple[ForestFinal, OutOfBag]:
    chain = fit._predictor
    assert isinstance(chain, TrainedChain)
    assert isinstance(chain.final, ForestFinal)
    sample = chain.transformed_training(fit._require_training(what).sample)
    final = chain.final
    return final, OutOfBag(final.trees, final.matrix(sample), sample, final.seed)
