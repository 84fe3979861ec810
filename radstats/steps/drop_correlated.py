"""Keep one feature of each cluster of correlated ones."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd

from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import OptionError, check_choice, check_fraction
from radstats.notes import Note, Sentence
from radstats.outcomes.kind import OutcomeKind
from radstats.outcomes.kinds import kind_of
from radstats.stats.correlation import LINKAGES, Spearman
from radstats.steps.base import Ranker, Selection, Step
from radstats.steps.keep_predictive import KeepPredictive

_HIGHEST = Sentence("correlated_highest", "with the highest {criterion}")
_CUSTOM = Sentence("correlated_custom", "with the highest value of a custom score")
_CENTRAL = Sentence("correlated_central", "most correlated with the others")
_METHODS = Sentence(
    "correlated_methods",
    "Features were clustered by absolute Spearman correlation ({linkage} linkage, cut at "
    "{threshold:g}), and the member of each cluster {kept} was kept.",
)


@dataclass(frozen=True)
class DropCorrelated(Step):
    """Cluster features by absolute Spearman correlation, and keep one of each cluster.

    Constant features are dropped too.

    Parameters
    ----------
    threshold
        The correlation at which the tree is cut.
    score
        How the representative is chosen. ``"central"`` takes the feature most correlated with the
        rest of its cluster, and never reads the outcome. ``"auc"``, a ranking step such as
        ``ReliefF()``, or a function of the feature matrix and the events, takes the highest score.
    linkage
        ``"average"``, ``"complete"`` (every pair in a cluster reaches the threshold) or
        ``"single"`` (no pair of kept features does).

    See Also
    --------
    DropCollinear, MRMR

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ diameter + cols('shape_*')", steps=[rs.DropCorrelated()])
    >>> len(model.fit(rs.datasets.lidc()).selected) < 20
    True
    """

    title = Sentence("step_drop_correlated", "Correlation filter")()
    reads_terms = False
    threshold: float = 0.9
    _: KW_ONLY
    score: str | Ranker | Callable[[np.ndarray, np.ndarray], np.ndarray] = "central"
    linkage: str = "average"

    def __post_init__(self) -> None:
        check_fraction("threshold", self.threshold, allow_one=True)
        check_choice("linkage", self.linkage, list(LINKAGES))
        if not (isinstance(self.score, Ranker) or callable(self.score)):
            check_choice("score", self.score, ["central", "auc"])
        if self.score == "auc":
            object.__setattr__(self, "score", KeepPredictive(top=1))

    @property
    def uses_outcome(self) -> bool:
        return self.score != "central"

    def for_study(self, layout: Layout, data: pd.DataFrame) -> "DropCorrelated":
        if callable(self.score) and not (kind := kind_of(layout.response)).is_ranked:
            raise OptionError(
                f"A function in DropCorrelated(score=) reads events, and this is {kind.described}. "
                "Use score='auc'."
            )
        if not isinstance(self.score, Ranker):
            return self
        self.score.check(layout)
        return replace(self, score=cast(Ranker, self.score.for_study(layout, data)))

    def for_outcome(self, kind: OutcomeKind[Any]) -> "DropCorrelated":
        if not isinstance(self.score, Ranker):
            return self
        return replace(self, score=cast(Ranker, self.score.for_outcome(kind)))

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Selection:
        varies = np.ptp(sample.block, axis=0) > 0
        sample = sample.keep(np.array(sample.names, dtype=object)[varies])
        if not sample.names:
            return Selection(())
        correlations = Spearman(sample.block)
        labels = correlations.clusters(self.threshold, self.linkage)
        if self.uses_outcome:
            scores = self._scores(sample, seed)
        else:
            # Rounded, so that the two members of a pair tie and the first is kept.
            scores = correlations.centrality(labels).round(10)
        order = np.argsort(-scores, kind="stable")
        winners = order[np.unique(labels[order], return_index=True)[1]]
        return Selection(tuple(sample.names[j] for j in np.sort(winners)))

    def methods(self) -> Note:
        if isinstance(self.score, Ranker):
            kept = _HIGHEST(criterion=self.score.criterion())
        elif callable(self.score):
            kept = _CUSTOM()
        else:
            kept = _CENTRAL()
        return _METHODS(linkage=self.linkage, threshold=self.threshold, kept=kept)

    def _scores(self, sample: Sample, seed: int) -> np.ndarray:
        if isinstance(self.score, Ranker):
            return self.score.scores(sample, seed=seed)
        assert callable(self.score)
        scores = np.asarray(self.score(sample.block, sample.outcome.events), dtype=float)
        if scores.shape != (len(sample.names),):
            raise OptionError(
                f"score= must return one number for each of the {len(sample.names)} features, "
                f"and returned the shape {scores.shape}."
            )
        return scores
