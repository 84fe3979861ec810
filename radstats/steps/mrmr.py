"""Select features that say much of the outcome and little of each other."""

from dataclasses import dataclass

import numpy as np

from radstats.data.sample import Sample
from radstats.errors import check_count
from radstats.notes import Note, Sentence
from radstats.outcomes.binary.kind import BINARY
from radstats.steps.base import Step
from radstats.steps.class_ranker import Ranking
from radstats.steps.information import Bins, patient_weights

_MEASURE = Sentence("mrmr_measure", "Relevance less redundancy (bits)")
_METHODS = Sentence(
    "mrmr_methods",
    "Features were cut into three levels at their mean ± 1 SD, and {top} were selected by minimum "
    "redundancy and maximum relevance ({@Peng et al. 2005}).",
)


@dataclass(frozen=True, kw_only=True)
class MRMR(Step):
    """Minimum-redundancy maximum-relevance selection (Peng et al. 2005).

    Each feature in turn is the one with the highest mutual information with the outcome, less its
    mean mutual information with those already chosen. Features are cut into three bins at their
    mean ± 1 SD; one with up to three values keeps them. Each patient counts once.

    Parameters
    ----------
    top
        Keep so many.

    See Also
    --------
    CFS, SymmetricUncertainty

    References
    ----------
    Peng H, Long F, Ding C. Feature selection based on mutual information: criteria of max-
    dependency, max-relevance, and min-redundancy. IEEE Trans Pattern Anal Mach Intell
    2005;27:1226–1238.

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ cols('shape_*')", steps=[rs.MRMR(top=3)])
    >>> len(model.fit(rs.datasets.lidc()).selected)
    3
    """

    serves = (BINARY,)
    title = Sentence("step_mrmr", "mRMR")()
    reads_terms = False
    top: int = 10

    def __post_init__(self) -> None:
        check_count("top", self.top)

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Ranking:
        bins = _three_bins(sample)
        relevance = bins.information(sample.outcome.events)
        redundancy, open_ = np.zeros(len(relevance)), np.ptp(bins.codes, axis=0) > 0
        chosen: dict[str, float] = {}
        while open_.any() and len(chosen) < self.top:
            scores = np.where(open_, relevance - redundancy / max(len(chosen), 1), -np.inf)
            j = int(np.argmax(scores))
            chosen[sample.names[j]], open_[j] = float(scores[j]), False
            redundancy += bins.information(bins.codes[:, j])
        return Ranking(tuple(chosen), _MEASURE(), tuple(chosen.values()))

    def methods(self) -> Note:
        return _METHODS(top=self.top)


def _three_bins(sample: Sample) -> Bins:
    x, weights = sample.block, patient_weights(sample)
    centred = x - np.average(x, axis=0, weights=weights)
    spread = np.sqrt(np.average(centred**2, axis=0, weights=weights))
    codes = 1 + (centred > spread).astype(int) - (centred < -spread)
    n_values = 1 + np.count_nonzero(np.diff(np.sort(x, axis=0), axis=0), axis=0)
    own = (x > x.min(axis=0)).astype(int) + (x == x.max(axis=0))
    return Bins(np.where(n_values <= 3, own, codes), weights)
