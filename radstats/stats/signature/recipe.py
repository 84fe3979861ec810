"""The default signature: clip, standardise, and average a ridge and a LASSO."""

from dataclasses import dataclass

import numpy as np

from radstats.errors import check_choice
from radstats.runtime.process_state import one_blas_thread
from radstats.stats.lasso.tuning import TunedFit, tuned_fit
from radstats.stats.signature.null_model import NullModel
from radstats.stats.signature.ridge import Evidence, fit_ridge

PENALTIES = ("blend", "lasso", "ridge", "elastic_net")
CLIP_PERCENTILE = 5
N_FOLDS = 5
ELASTIC_NET_ALPHA = 0.5


@dataclass(frozen=True, eq=False, kw_only=True)
class LinearScore:
    """Σ coefficient × (feature, clipped to its limits, − centre) / scale. One entry per feature.

    The score is in log odds or log hazards, and averages 0 in the training rows. A feature that is
    constant once clipped has a scale of 1 and a coefficient of 0.
    """

    lower: np.ndarray
    upper: np.ndarray
    centres: np.ndarray
    scales: np.ndarray
    coefficients: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        clipped = np.clip(features, self.lower, self.upper)
        return (clipped - self.centres) / self.scales @ self.coefficients


@dataclass(frozen=True, eq=False, kw_only=True)
class SignatureFit:
    """A score, and how it was tuned.

    Attributes
    ----------
    varying
        Per feature, whether it varies once clipped. Only those were fitted.
    lasso
        The LASSO's or elastic net's path and curve, over the named terms and then those features.
    prior_variance
        The mean prior variance of the ridge's coefficients.
    """

    score: LinearScore
    varying: np.ndarray
    lasso: TunedFit | None
    prior_variance: float | None


def clip_limits(features: np.ndarray) -> np.ndarray:
    """Each column's two percentiles, always between two rows, so that none is a patient's value."""
    last = max(len(features) - 1, 1)
    position = last * CLIP_PERCENTILE / 100
    if position.is_integer():
        position -= 0.5
    # One sort takes a fraction of the time of np.quantile's partitions.
    ordered, below = np.sort(np.asfortranarray(features), axis=0), int(position)
    outer, inner = (
        ordered[[below, -1 - below]],
        ordered[np.clip([below + 1, last - 1 - below], 0, len(features) - 1)],
    )
    return outer + (position - below) * (inner - outer)


def fit_signature(
    features: np.ndarray,
    null: NullModel,
    *,
    penalty: str = "blend",
    n_repeats: int = 3,
    seed: int,
) -> SignatureFit:
    """Learn a score of ``features`` beside the named terms, which are no part of it.

    Parameters
    ----------
    penalty
        ``"blend"`` averages the coefficients of ``"ridge"`` and ``"lasso"``.
    n_repeats
        Rounds of the LASSO's cross-validation, which is by patient and takes the lowest loss.
    """
    check_choice("penalty", penalty, PENALTIES)
    null.check_rows("features", features)
    # Each feature's values lie together from here on, as the solver takes them.
    z = np.array(features, dtype=float, order="F")
    lower, upper = clip_limits(z)
    centres = np.clip(z, lower, upper, out=z).mean(axis=0)
    varying = upper - lower > 1e-12 * np.abs(centres)
    z -= centres
    scales = np.where(varying, np.sqrt(np.einsum("ij,ij->j", z, z) / len(z)), 1)
    z *= 1 / scales
    if not varying.all():
        z = z.T[varying].T

    parts, lasso, prior_variance = [], None, None
    with one_blas_thread():
        if varying.any():
            alpha = ELASTIC_NET_ALPHA if penalty == "elastic_net" else 1
            problem = null.problem(z, np.ones(z.shape[1]), alpha)
        if varying.any() and penalty in ("blend", "ridge"):
            evidence = Evidence(z, null)
            prior_variance, shares = evidence.prior_variance(), evidence.shares()
            # Their memory serves the fits, which is quicker than taking more.
            del evidence, z
            parts.append(fit_ridge(problem, null, prior_variance * shares)[1])
        if varying.any() and penalty != "ridge":
            lasso = tuned_fit(
                problem, null.clusters, rule="min", n_folds=N_FOLDS, n_repeats=n_repeats, seed=seed
            )
            parts.append(lasso.coefficients)
    coefficients = np.zeros(len(varying))
    if parts:
        coefficients[varying] = np.mean(parts, axis=0)[null.named.shape[1] :]
    score = LinearScore(
        lower=lower, upper=upper, centres=centres, scales=scales, coefficients=coefficients
    )
    return SignatureFit(score=score, varying=varying, lasso=lasso, prior_variance=prior_variance)
