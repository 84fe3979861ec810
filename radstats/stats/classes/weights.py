"""The weight of each signature in a model of classes, from its held-out scores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from radstats.stats.classes.likelihood import Likelihood
from radstats.stats.signature.weight import SHRUNKEN_PRIOR, UNSHRUNKEN_PRIOR


def class_signature_weights(
    named: Likelihood, moves: np.ndarray, clusters: np.ndarray, *, shrunken: Sequence[bool]
) -> np.ndarray:
    """As ``signature_weights``. ``moves`` is rows × log odds × scores, at weights of 1."""
    _, patients, sizes = np.unique(clusters, return_inverse=True, return_counts=True)
    likelihood = replace(
        named,
        design=np.concatenate([named.design, moves], axis=2),
        weights=1 / sizes[patients],
        firth=False,
        priors=np.where(shrunken, SHRUNKEN_PRIOR, UNSHRUNKEN_PRIOR),
    )
    start = likelihood.start()
    start[-len(shrunken) :] = 1
    return likelihood.maximum(start).coefficients[-len(shrunken) :]
