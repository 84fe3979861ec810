"""A global test that a block of features adds to the named terms, by flipping patients' scores.

References
----------
Hemerik, Goeman and Finos (2020). Robust testing in generalized linear models by sign flipping
score contributions. Journal of the Royal Statistical Society B 82, 841–864.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from radstats.errors import FitError, check_count
from radstats.runtime.process_state import one_blas_thread
from radstats.stats.clusters import cluster_sums
from radstats.stats.columns import midranks
from radstats.stats.signature.null_model import NullModel
from radstats.stats.splits import patient_codes

_FLIPS_AT_ONCE = 250
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True, kw_only=True)
class SignFlipTest:
    """``p_value`` is the test. The other two are its parts, and choosing between them is no test.

    Attributes
    ----------
    p_sum_of_squares, p_maximum
        The first finds many weak features, the second one strong feature.
    n_features
        Those that vary beyond what the named terms explain. With none, every p-value is 1.
    """

    p_value: float
    p_sum_of_squares: float
    p_maximum: float
    n_features: int
    n_patients: int
    n_flips: int


def sign_flip_test(
    features: np.ndarray, null: NullModel, *, n_flips: int = 4999, seed: int
) -> SignFlipTest:
    """Test that no feature is related to the outcome, given the named terms."""
    check_count("n_flips", n_flips)
    null.check_rows("features", features)
    if null.n_patients < 2:
        raise FitError("The sign-flip test needs at least two patients.")
    flips = np.random.default_rng(seed).choice([-1.0, 1.0], (n_flips + 1, null.n_patients))
    flips[0] = 1
    with one_blas_thread():
        scores = FlippedScores(normal_scores(features, null), null)
        statistics = []
        for first in range(0, len(flips), _FLIPS_AT_ONCE):
            squares = scores.standardised(flips[first : first + _FLIPS_AT_ONCE]) ** 2
            statistics.append([squares.sum(axis=1), squares.max(axis=1, initial=0)])
    p_value, p_sum_of_squares, p_maximum = combined_p_values(np.hstack(statistics))
    return SignFlipTest(
        p_value=p_value,
        p_sum_of_squares=p_sum_of_squares,
        p_maximum=p_maximum,
        n_features=scores.n_features,
        n_patients=null.n_patients,
        n_flips=n_flips,
    )


def combined_p_values(statistics: np.ndarray) -> list[float]:
    """The joint p-value, then each row's own. Columns are flips, the first being the data."""
    parts = np.array([_share_as_large(values) for values in statistics])
    # The smallest p-value is itself referred to the flips, which pays for having looked at several.
    smallest = parts.min(axis=0)
    return [float(np.mean(smallest <= smallest[0])), *parts[:, 0].tolist()]


class FlippedScores:
    """The features' effective scores under flips of patients, each over that flip's own SD.

    Fitting the named terms takes variance from every flipped score but none from the observed
    one, so a test of unstandardised scores rejects too often.
    """

    def __init__(self, x: np.ndarray, null: NullModel) -> None:
        weights = null.weights * null.variances
        self._basis, self._leverage = np.hstack(null.basis(weights)), null.baseline_leverage
        self._patients = patient_codes(null.clusters)[0]
        left = null.unexplained(x, weights)
        varies = left.any(axis=0)
        # The model's SD: the scores' own is smallest just where few events fall alike by chance.
        sds = np.linalg.norm(left[:, varies], axis=0)
        self.n_features = len(sds)
        left = left[:, varies] / sds
        # A fit absorbs only what differs between patients, yet it costs the whole of their scores.
        totals = np.maximum(cluster_sums(weights, null.clusters), _NEGLIGIBLE)[:, None]
        sums = cluster_sums(np.sqrt(weights)[:, None] * left, null.clusters)
        by_chance = null.weights @ null.weights / null.n_patients
        self._left = left / np.sqrt(np.maximum((sums**2 / totals).sum(axis=0), by_chance))
        self._scores = cluster_sums(null.effective_scores(x[:, varies]) / sds, null.clusters)

    def standardised(self, flips: np.ndarray) -> np.ndarray:
        """Flips by features, from signs that are flips by patients in the order of their codes."""
        by_row = flips[:, self._patients]
        variances = np.ones((len(flips), self.n_features))
        variances -= self._leverage * (1 - flips.mean(axis=1, keepdims=True) ** 2)
        for column in self._basis.T:
            rows = np.flatnonzero(column)
            variances -= (by_row[:, rows] * column[rows] @ self._left[rows]) ** 2
        return flips @ self._scores / np.sqrt(np.maximum(variances, _NEGLIGIBLE))


def normal_scores(features: np.ndarray, null: NullModel) -> np.ndarray:
    """Normal scores, since flips imitate only scores that are nearly symmetric.

    Plain ranks would do that too, but waste about 5% of the information in a normal feature.
    """
    # A feature that repeats a named term adds nothing, though its ranks would add a curve.
    ranks = midranks(features.T[null.unexplained(features, null.weights).any(axis=0)]).T
    return ndtri((ranks - 0.5) / len(ranks))


def _share_as_large(values: np.ndarray) -> np.ndarray:
    """For each value, the share that reach it, or miss it only by rounding."""
    return 1 - np.searchsorted(np.sort(values), values * (1 - 1e-9)) / len(values)
