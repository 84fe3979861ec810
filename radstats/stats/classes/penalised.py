"""The elastic net of a family of classes, with its penalty chosen by cross-validation.

It minimises the mean negative log likelihood plus λ Σ (α‖bⱼ‖ + (1 − α)‖bⱼ‖²/2), where bⱼ are all
the coefficients of standardised feature j. So a feature enters for every class or for none, and
λ is that of glmnet's grouped multinomial model.
"""

from dataclasses import dataclass

import numpy as np

from radstats.errors import FitError
from radstats.stats.classes.families import Family
from radstats.stats.lasso.tuning import fold_mean_and_se

_N_PENALTIES = 40
_PATIENCE = 5
_MOST_STEPS = 20_000
_MOST_ENTERING = 10
LOOSE, TIGHT = 1e-3, 1e-7
# No family's log likelihood curves more than this along a coefficient of unit length.
_STEEPEST = 0.5
# The SD of a named term's coefficient, per SD of the term, where those separate the classes.
_WEAK_PRIOR_SD = 2.5


class Fits:
    """Fits to several subsets of the rows at once, by accelerated proximal gradient steps.

    ``named`` and ``features`` are standardised; ``included`` is fits × rows. ``slopes`` is fits ×
    columns (the named first) × the family's ``penalised_directions``.
    """

    def __init__(
        self,
        family: Family,
        codes: np.ndarray,
        named: np.ndarray,
        features: np.ndarray,
        included: np.ndarray,
        *,
        alpha: float,
        weak_prior: bool = False,
    ) -> None:
        self.family, self.alpha = family, alpha
        self.x, self.observed = np.column_stack([named, features]), np.eye(family.n_classes)[codes]
        self.shares = included / included.sum(axis=1, keepdims=True)
        self.penalised = np.arange(self.x.shape[1]) >= named.shape[1]
        self.prior = ~self.penalised / (len(codes) * _WEAK_PRIOR_SD**2 if weak_prior else np.inf)
        self.directions = family.penalised_directions
        self.intercepts = family.odds_of(self.shares @ self.observed)
        self.slopes = np.zeros((len(included), self.x.shape[1], len(self.directions)))
        # Intercepts are most sharply determined where no column has yet spread the risks.
        self._intercept_steps = np.linalg.inv(2 * family.expected_curvature(self.intercepts))

    def odds(self) -> np.ndarray:
        return self.intercepts[:, None] + self.x @ self.slopes @ self.directions

    def pulls(self) -> np.ndarray:
        """Fits × columns: the length of each column's score."""
        scores = self.family.scores(self.odds(), self.observed) * self.shares[..., None]
        return np.linalg.norm(self.x.T @ (scores @ self.directions.T), axis=2)

    def largest_penalty(self) -> float:
        """Fit the named terms alone. From this penalty up, the LASSO of the first fit is empty."""
        self._descend(~self.penalised, 0.0, TIGHT if len(self.slopes) == 1 else LOOSE / 10)
        return float(self.pulls()[0, self.penalised].max())

    def solve(self, penalty: float, tolerance: float) -> None:
        """On the columns in use, and then on those that would enter, until none would."""
        working, is_solved = (
            ~self.penalised | self.slopes.any(axis=(0, 2)) | (self.alpha == 0),
            False,
        )
        while True:
            excess = np.where(working, 0, self.pulls().max(axis=0) - penalty * self.alpha)
            entering = np.argsort(-excess, kind="stable")[: max(_MOST_ENTERING, working.sum())]
            entering = entering[excess[entering] > 0]
            if is_solved and not len(entering):
                return
            working[entering], is_solved = True, True
            self._descend(working, penalty, tolerance)

    def _descend(self, working: np.ndarray, penalty: float, tolerance: float) -> None:
        x, penalised = self.x[:, working], self.penalised[working]
        spreads = (self.shares @ x**2).max(axis=0) + np.finfo(float).eps
        scaled = x / np.sqrt(spreads) * np.sqrt(self.shares.max())
        overlap = max(np.linalg.norm(scaled, 2) ** 2, 1.0) if working.any() else 1.0
        steps = 1 / (_STEEPEST * overlap * spreads[:, None])
        cut = steps * (penalty * self.alpha * penalised)[:, None]
        damping = (
            1 + steps * (penalty * (1 - self.alpha) * penalised + self.prior[working])[:, None]
        )
        intercepts, slopes = self.intercepts, self.slopes[:, working]
        ahead, run = (intercepts, slopes), 0
        for _ in range(_MOST_STEPS):
            odds = ahead[0][:, None] + x @ ahead[1] @ self.directions
            scores = self.family.scores(odds, self.observed) * self.shares[..., None]
            totals = scores.sum(axis=1)
            new_intercepts = ahead[0] + (self._intercept_steps @ totals[..., None])[..., 0]
            moved = ahead[1] + steps * (x.T @ (scores @ self.directions.T))
            lengths = np.sqrt((moved**2).sum(axis=2, keepdims=True))
            new = moved * np.maximum(1 - cut / np.maximum(lengths, 1e-300), 0) / damping
            pulls, change = (new - ahead[1]) / steps, new - slopes
            # Momentum that has begun to point uphill is dropped.
            turn = (pulls * change).sum() + (totals * (new_intercepts - intercepts)).sum()
            run = run + 1 if turn > 0 else 0
            momentum = run / (run + 3)
            ahead = (
                new_intercepts + momentum * (new_intercepts - intercepts),
                new + momentum * change,
            )
            intercepts, slopes = new_intercepts, new
            if not max(np.abs(totals).max(), np.abs(pulls).max(initial=0)) > tolerance:
                break
        if not (np.isfinite(slopes).all() and np.isfinite(intercepts).all()):
            raise FitError("The penalised fit did not converge. Merge the rarest classes.")
        self.intercepts, self.slopes[:, working] = intercepts, slopes


@dataclass(frozen=True, eq=False)
class PenalisedFit:
    """``slopes`` is columns (the named first) × log odds, per unit of the standardised columns."""

    penalty: float
    intercepts: np.ndarray
    slopes: np.ndarray


def tuned_fit(
    family: Family,
    codes: np.ndarray,
    named: np.ndarray,
    features: np.ndarray,
    folds: np.ndarray,
    *,
    alpha: float,
    rule: str,
    weak_prior: bool = False,
) -> PenalisedFit:
    """Fit at the penalty with the lowest held-out deviance, or the largest within its error."""
    n_named, rotation = named.shape[1], None
    if alpha == 0:
        # A ridge is the same on principal components, which are fewer and uncorrelated.
        left, sizes, rotation = np.linalg.svd(features, full_matrices=False)
        features = left * sizes

    def fits_to(included: np.ndarray) -> Fits:
        return Fits(family, codes, named, features, included, alpha=alpha, weak_prior=weak_prior)

    held_out = folds == np.unique(folds)[:, None]
    whole, parts = fits_to(np.ones((1, len(codes)))), fits_to(~held_out)
    largest = max(whole.largest_penalty(), np.finfo(float).eps) * (1 + 1e-5)
    ratios = np.geomspace(1, 1e-3 if alpha else 1e-6, _N_PENALTIES)
    penalties, sizes = largest / (alpha or 1e-2) * ratios, held_out.sum(axis=1)[None]
    losses: list[tuple[float, float]] = []
    for position, penalty in enumerate(penalties):
        parts.solve(penalty, LOOSE)
        deviances = -2 * np.where(held_out, family.log_likelihoods(parts.odds(), parts.observed), 0)
        mean, se = fold_mean_and_se(deviances.sum(axis=1) / sizes, sizes)
        losses.append((float(mean), float(se)))
        best = int(np.argmin([loss for loss, _ in losses]))
        if position - best >= _PATIENCE and losses[-1][0] > losses[best][0] + losses[best][1] / 10:
            break
    bar = losses[best][0] + (losses[best][1] if rule == "1se" else 0)
    penalty = next(each for each, (loss, _) in zip(penalties, losses, strict=False) if loss <= bar)
    whole.solve(penalty, TIGHT)
    slopes = whole.slopes[0] @ whole.directions
    if rotation is not None:
        slopes = np.vstack([slopes[:n_named], rotation.T @ slopes[n_named:]])
    return PenalisedFit(float(penalty), whole.intercepts[0], slopes)
