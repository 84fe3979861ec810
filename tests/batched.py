"""A simulated study from several scanners, for the tests of harmonisation."""

import numpy as np

from tests.simulated import study

FEATURES = "cols('x*')"


def scanners(sizes=(50, 40, 30), p=6, *, effect=1.0, signal=1.0, seed=0):
    """``study``, with each of the scanners A, B, ... shifting and stretching every feature."""
    data = study(sum(sizes), p, signal=signal, seed=seed)
    rng = np.random.default_rng([seed, 1])
    codes = rng.permutation(np.repeat(range(len(sizes)), sizes))
    shift, stretch = effect * rng.normal(size=(2, len(sizes), p))
    data.iloc[:, :p] = data.iloc[:, :p] * np.exp(0.3 * stretch[codes]) + shift[codes]
    return data.assign(scanner=np.array(list("ABCDEF"))[codes], age=rng.normal(60, 8, len(data)))
