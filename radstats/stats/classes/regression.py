"""A multinomial or proportional-odds regression, with its intervals and tests."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import brentq

from radstats.errors import FitError
from radstats.notes import Note, Sentence
from radstats.stats.classes.families import Family
from radstats.stats.classes.likelihood import Likelihood, Maximum, design_of
from radstats.stats.regression.coefficients import INTERCEPT, Regression
from radstats.stats.regression.term_tests import UNTESTABLE, chi_squared_row, design_effects

_MOST_DOUBLINGS = 12

_ABSENT = Sentence("classes_absent", "A class has no row here, and a regression needs every class.")
_DEVIANCE = Sentence(
    "classes_deviance",
    "Deviance: null {null:.2f}, residual {residual:.2f} with {n:d} coefficients. AIC: {aic:.2f}.",
)


def estimable_columns(x: np.ndarray) -> np.ndarray:
    """A mask of the columns that an intercept and the earlier ones do not give."""
    from radstats.stats.regression.logistic_kernel import orthogonalise

    return orthogonalise(np.array(x, dtype=float, order="C"))[2][1:].astype(bool)


@dataclass(frozen=True, eq=False)
class ClassRegression(Regression):
    """The K − 1 intercepts, then the coefficients of each column in turn.

    A term recurs for each coefficient that it has. ``kept`` masks the columns of ``x`` in the fit.
    """

    x: np.ndarray
    kept: np.ndarray
    likelihood: Likelihood
    fit: Maximum

    @classmethod
    def of(
        cls,
        family: Family,
        codes: np.ndarray,
        x: np.ndarray,
        columns: tuple[str, ...],
        clusters: np.ndarray | None = None,
        offset: np.ndarray | float = 0.0,
    ) -> "ClassRegression":
        """Where the classes are separated, it is Firth's fit."""
        if len(np.unique(codes)) < family.n_classes:
            raise FitError(_ABSENT())
        kept = estimable_columns(x)
        likelihood = Likelihood(family, codes, design_of(x[:, kept], family.directions), offset)
        if not (fit := likelihood.maximum()).is_finite:
            likelihood = replace(likelihood, firth=True)
            fit = likelihood.maximum()
        slopes = (name for name in columns for _ in family.directions)
        return cls(
            (*[INTERCEPT] * (family.n_classes - 1), *slopes), clusters, x, kept, likelihood, fit
        )

    @property
    def family(self) -> Family:
        return self.likelihood.family

    @property
    def estimable(self) -> np.ndarray:
        intercepts = np.ones(self.family.n_classes - 1, dtype=bool)
        return np.append(intercepts, self.kept.repeat(len(self.family.directions)))

    @property
    def estimates(self) -> np.ndarray:
        estimates = np.zeros(len(self.terms))
        estimates[self.estimable] = self.fit.coefficients
        return estimates

    @property
    def by_firth(self) -> bool:
        return self.likelihood.firth

    def positions(self, columns: list[int]) -> list[int]:
        first, each = self.family.n_classes - 1, len(self.family.directions)
        return [first + j * each + k for j in columns for k in range(each)]

    def covariance(self, clusters: np.ndarray | None) -> np.ndarray:
        covariance = np.full((len(self.terms),) * 2, np.nan)
        own = self.likelihood.covariance(self.fit.coefficients, clusters)
        covariance[np.ix_(self.estimable, self.estimable)] = own
        return covariance

    def likelihood_ratio(self, positions: list[int]) -> dict[str, float]:
        tested = [self._place(j) for j in positions if self.estimable[j]]
        if not tested:
            return UNTESTABLE
        statistic = 2 * (self.fit.value - self._held(tested, 0.0))
        effects = self._effects(self.likelihood, self.fit.coefficients, tested)
        return chi_squared_row(statistic, effects, self.clusters)

    def profile_limits(self, position: int, se: float, critical: float) -> list[float]:
        place = self._place(position)

        @cache
        def excess(value: float) -> float:
            """On the scale of z, where it is nearly straight."""
            return (
                np.sqrt(max(2 * (self.fit.value - self._held([place], value)), 0)) - critical**0.5
            )

        def limit(step: float) -> float:
            near = self.fit.coefficients[place]
            for doubling in range(_MOST_DOUBLINGS):
                far = near + step * 2**doubling
                if not np.isfinite(beyond := excess(far)):
                    break
                if beyond > 0:
                    return float(brentq(excess, near, far, xtol=1e-4 * se))
                near = far
            return np.nan

        return [limit(-2 * se), limit(2 * se)]

    def goodness_of_fit(self) -> Note:
        plain, n = replace(self.likelihood, firth=False), len(self.fit.coefficients)
        null, residual = (-2 * plain.value(at) for at in (plain.start(), self.fit.coefficients))
        return _DEVIANCE(null=null, residual=residual, n=n, aic=residual + 2 * n)

    def same_at_every_cut(self, columns: list[int]) -> dict[str, float]:
        """Of proportional odds: test against a coefficient for each cut, in these ``columns``."""
        plain = replace(self.likelihood, firth=False)
        x = self.x[:, [j for j in columns if self.kept[j]]]
        if not x.shape[1]:
            return UNTESTABLE
        further = design_of(x - x.mean(axis=0), np.eye(self.family.n_classes - 1)[1:])
        wider = replace(plain, design=np.concatenate([plain.design, further], axis=2))
        start = np.append(self.fit.coefficients, np.zeros(further.shape[2]))
        null = plain.maximum() if self.by_firth else self.fit
        # At the null, since the wider model often has no maximum.
        effects = self._effects(wider, start, list(range(len(self.fit.coefficients), len(start))))
        return chi_squared_row(
            2 * (wider.maximum(start).value - null.value), effects, self.clusters
        )

    def _place(self, position: int) -> int:
        """Among the estimable coefficients."""
        return int(self.estimable[:position].sum())

    def _held(self, places: list[int], value: float) -> float:
        """The highest likelihood with these coefficients at ``value``."""
        start, n_odds = self.likelihood.start(), self.family.n_classes - 1
        if places[0] < n_odds:
            # The intercepts move together, and so keep their order.
            start[:n_odds] += value - start[places[0]]
        start[places] = value
        # Far from the estimate, the others must follow from the outset.
        covariance = self.likelihood.covariance(self.fit.coefficients)
        gaps = value - self.fit.coefficients[places]
        followed = self.fit.coefficients + covariance[:, places] @ np.linalg.solve(
            covariance[np.ix_(places, places)], gaps
        )
        start = max(start, followed, key=self.likelihood.value)
        return self.likelihood.maximum(start, places).value

    def _effects(self, likelihood: Likelihood, at: np.ndarray, tested: list[int]) -> np.ndarray:
        if self.clusters is None:
            return np.ones(len(tested))
        block = np.ix_(tested, tested)
        model, robust = (likelihood.covariance(at, each)[block] for each in (None, self.clusters))
        effects = design_effects(model, robust)
        return np.maximum(effects, 1) if self.by_firth else effects
