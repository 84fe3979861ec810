"""Keep the features that predict best on their own."""

from dataclasses import dataclass

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import OptionError, check_count
from radstats.inference.ranking import column_aucs
from radstats.steps.base import Ranker, Selection, best


@dataclass(frozen=True, kw_only=True)
class KeepPredictive(Ranker):
    """Rank features by their univariate AUC, in whichever direction is higher.

    Parameters
    ----------
    top
        Keep the best so many.
    min_auc
        Keep those that reach this AUC. With neither option it is 0.7; with both, both apply.

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=[rs.KeepPredictive(top=3)])
    >>> len(model.fit(rs.datasets.lidc()).selected)
    3
    """

    top: int | None = None
    min_auc: float | None = None

    def __post_init__(self) -> None:
        if self.top is not None:
            check_count("top", self.top)
        elif self.min_auc is None:
            object.__setattr__(self, "min_auc", 0.7)
        if self.min_auc is not None and not 0.5 <= self.min_auc <= 1:
            raise OptionError(f"min_auc={self.min_auc!r} must be between 0.5 and 1.")

    def scores(self, sample: Sample, *, seed: int) -> np.ndarray:
        aucs = column_aucs(sample.outcome.events, sample.block)
        # Rounded, so that an AUC of 0.3 reaches 0.7.
        return np.maximum(aucs, 1 - aucs).round(12)

    def criterion(self) -> str:
        return "univariate AUC"

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Selection:
        scores = self.scores(sample, seed=seed)
        eligible = (np.ptp(sample.block, axis=0) > 0) & (scores >= (self.min_auc or 0))
        return Selection(best(sample.names, np.where(eligible, scores, np.nan), self.top))

    def methods(self) -> str:
        reaching = f" of at least {self.min_auc:g}" if self.min_auc else ""
        if self.top is None:
            return f"Features with a univariate AUC{reaching}, in either direction, were kept."
        return (
            f"The {self.top} features with the highest univariate AUC{reaching}, "
            "in either direction, were kept."
        )
