"""Put every feature on one scale."""

from dataclasses import dataclass

import numpy as np

from radstats.data.sample import Sample
from radstats.notes import Note, Sentence
from radstats.steps.base import Learnt, Step

_PER_SD = Sentence("standardize_per_sd", "per SD")
_PER_TRANSFORMED_SD = Sentence("standardize_per_transformed_sd", "per SD after the earlier steps")
_METHODS = Sentence(
    "standardize_methods",
    "Features were standardised with their means and standard deviations in the training {#rows}.",
)


def centres_and_scales(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation; 1 stands for that of a constant column."""
    return x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0, ddof=1), 1.0)


@dataclass(frozen=True)
class Scaling(Learnt):
    names: tuple[str, ...]
    centres: np.ndarray
    scales: np.ndarray

    def apply(self, sample: Sample) -> Sample:
        position = {name: j for j, name in enumerate(self.names)}
        held = [position[name] for name in sample.names]
        return sample.with_block((sample.block - self.centres[held]) / self.scales[held])

    def unit(self, before: str | None) -> str | None:
        return _PER_SD() if before is None else _PER_TRANSFORMED_SD()


@dataclass(frozen=True)
class Standardize(Step):
    """Give each feature of the block mean 0 and standard deviation 1 in the training rows.

    The standard deviation divides by n − 1, as R's ``scale`` does. A regression's ratios are then
    per standard deviation. Named terms are left as they are.

    See Also
    --------
    ComBat

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ cols('diameter')", steps=[rs.Standardize()])
    >>> model.fit(rs.datasets.lidc()).selected
    ['diameter']
    """

    title = Sentence("step_standardize", "Standardisation")()
    reads_terms = False
    role = "transforms"

    @property
    def uses_outcome(self) -> bool:
        return False

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Scaling:
        return Scaling(sample.names, *centres_and_scales(sample.block))

    def methods(self) -> Note:
        return _METHODS()
