"""Put every feature on one scale."""

from dataclasses import dataclass

import numpy as np

from radstats.data.sample import Sample
from radstats.steps.base import Learnt, Step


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


@dataclass(frozen=True)
class Standardize(Step):
    """Give each feature of the block mean 0 and standard deviation 1 in the training rows.

    The standard deviation divides by n − 1, as R's ``scale`` does. A regression's ratios are then
    per standard deviation. Named terms are left as they are.

    Examples
    --------
    >>> import radstats as rs
    >>> model = rs.Logistic("malignant ~ cols('diameter')", steps=[rs.Standardize()])
    >>> model.fit(rs.datasets.lidc()).selected
    ['diameter']
    """

    role = "transforms"

    @property
    def uses_outcome(self) -> bool:
        return False

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Scaling:
        return Scaling(sample.names, *centres_and_scales(sample.block))

    def methods(self) -> str:
        return "Features were standardised with the training rows' means and standard deviations."
