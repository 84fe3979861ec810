"""Maximise the likelihood of a family of classes, or Firth's penalised form of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from radstats.stats.classes.families import Family
from radstats.stats.clusters import cluster_sums, has_repeats
from radstats.stats.regression.term_tests import jackknife_steps
from radstats.stats.wald import deviations

_MOST_STEPS = 200
_MOST_HALVINGS = 40
# Of orthonormal columns. Less information than this is all that separated rows leave.
_FLAT = 1e-13
_NUDGE = 1e-5


def design_of(x: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """Rows × log odds × coefficients: each column has a coefficient for each of ``directions``."""
    moves = x[:, None, :, None] * directions.T[None, :, None, :]
    return moves.reshape(*moves.shape[:2], x.shape[1] * len(directions))


@dataclass(frozen=True, eq=False)
class Maximum:
    """Without ``is_finite`` the classes are separated, and ``value`` is the likelihood's limit."""

    coefficients: np.ndarray
    value: float
    is_finite: bool


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The log odds are intercepts + ``design`` @ slopes + ``offset``; intercepts come first.

    The design has no aliased column. ``firth`` adds half the log determinant of the expected
    information, which keeps every estimate finite. The last slopes may have ``priors``: each w
    then adds a (log w − w), and so stays positive.
    """

    family: Family
    codes: np.ndarray
    design: np.ndarray
    offset: np.ndarray | float = 0.0
    weights: np.ndarray | float = 1.0
    firth: bool = False
    priors: np.ndarray = field(default_factory=lambda: np.empty(0))

    @cached_property
    def _observed(self) -> np.ndarray:
        return np.eye(self.family.n_classes)[self.codes]

    @cached_property
    def _weights(self) -> np.ndarray:
        return np.broadcast_to(self.weights, len(self.codes))

    @cached_property
    def _basis(self) -> tuple[np.ndarray, np.ndarray]:
        """Q and R of the whole design. Steps are taken on Q, where columns have no units."""
        ones = design_of(np.ones((len(self.codes), 1)), np.eye(self.family.n_classes - 1))
        whole = np.concatenate([ones, self.design], axis=2)
        # A slope with a prior is determined even if its column is aliased.
        stacked = np.vstack(
            [whole.reshape(-1, whole.shape[2]), np.eye(whole.shape[2])[self._with_priors]]
        )
        q, r = np.linalg.qr(stacked)
        return q[: len(q) - len(self.priors)].reshape(whole.shape), r

    @property
    def _with_priors(self) -> slice:
        return slice(self.family.n_classes - 1 + self.design.shape[2] - len(self.priors), None)

    @cached_property
    def _to_priors(self) -> np.ndarray:
        """From a point on Q to the slopes that have priors."""
        return np.linalg.inv(self._basis[1])[self._with_priors]

    def start(self) -> np.ndarray:
        """The fit of the intercepts alone."""
        shares = self._weights @ self._observed / self._weights.sum()
        return np.append(self.family.odds_of(shares), np.zeros(self.design.shape[2]))

    def value(self, coefficients: np.ndarray) -> float:
        return self._value(self._basis[1] @ coefficients)

    def maximum(self, start: np.ndarray | None = None, fixed: Sequence[int] = ()) -> Maximum:
        """By Newton's steps. The coefficients at ``fixed`` stay as they are in ``start``."""
        r = self._basis[1]
        free = np.linalg.qr(np.delete(r, fixed, axis=1))[0]
        point = r @ (self.start() if start is None else start)
        value, is_finite = self._value(point), self.firth
        for _ in range(_MOST_STEPS if np.isfinite(value) else 0):
            slope, information = self._derivatives(point)
            sizes, axes = np.linalg.eigh(free.T @ information @ free)
            if sizes[0] < _FLAT:
                break
            step = free @ axes @ (slope @ free @ axes / sizes)
            # Of a profile only the height matters, which settles long before the point does.
            if np.abs(step).max() < 1e-6 or (len(fixed) and slope @ step < 1e-9):
                point, is_finite = point + step, True
                break
            for _ in range(_MOST_HALVINGS):
                if (trial := self._value(point + step)) >= value + slope @ step / 4 - 1e-11:
                    break
                step /= 2
            else:
                break
            point, value = point + step, trial
        return Maximum(np.linalg.solve(r, point), value, is_finite)

    def covariance(
        self, coefficients: np.ndarray, clusters: np.ndarray | None = None
    ) -> np.ndarray:
        """The inverse of the observed information, or the robust covariance over ``clusters``.

        That is the sandwich or, with several rows a patient, the one-step jackknife.
        """
        q, r = self._basis
        odds = self._odds(r @ coefficients)
        curvature = self.family.curvature(odds, self._observed)
        information = self._information(curvature)
        inner = np.linalg.pinv(information, hermitian=True)
        if clusters is not None:
            scores = np.einsum("im,imq->iq", self.family.scores(odds, self._observed), q)
            scores -= scores.mean(axis=0)
            patients = np.unique(clusters, return_inverse=True)[1]
            totals = cluster_sums(scores, patients)

            def leave_out(patient: int) -> tuple[np.ndarray, np.ndarray]:
                own = patients == patient
                lost = (q[own].swapaxes(1, 2) @ curvature[own] @ q[own]).sum(axis=0)
                return totals[patient], information - lost

            if has_repeats(clusters):
                steps = jackknife_steps(totals, information, leave_out)
                inner = steps.T @ steps
            else:
                influence = deviations(scores @ inner, None)
                inner = influence.T @ influence
        return np.linalg.solve(r, np.linalg.solve(r, inner).T)

    def _odds(self, point: np.ndarray) -> np.ndarray:
        return self._basis[0] @ point + self.offset

    def _information(self, curvature: np.ndarray) -> np.ndarray:
        q = self._basis[0]
        weighted = (curvature * self._weights[:, None, None]) @ q
        return q.reshape(-1, q.shape[2]).T @ weighted.reshape(-1, q.shape[2])

    def _value(self, point: np.ndarray) -> float:
        odds = self._odds(point)
        value = float(self._weights @ self.family.log_likelihoods(odds, self._observed))
        if len(self.priors):
            w = self._to_priors @ point
            value += float(self.priors @ (np.log(w) - w)) if w.min() > 0 else -np.inf
        if self.firth and np.isfinite(value):
            sign, size = np.linalg.slogdet(self._information(self.family.expected_curvature(odds)))
            return value + size / 2 if sign > 0 else -np.inf
        return value

    def _derivatives(self, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        q, odds, family = self._basis[0], self._odds(point), self.family
        scores = family.scores(odds, self._observed)
        if self.firth:
            information = self._information(family.expected_curvature(odds))
            leverages = q @ np.linalg.pinv(information, hermitian=True) @ q.swapaxes(1, 2)
            for j, nudge in enumerate(_NUDGE * np.eye(odds.shape[1])):
                up, down = (family.expected_curvature(odds + way * nudge) for way in (1, -1))
                scores[:, j] += (leverages * (up - down)).sum(axis=(1, 2)) / (4 * _NUDGE)
        else:
            information = self._information(family.curvature(odds, self._observed))
        slope = np.einsum("im,imq->q", scores * self._weights[:, None], q)
        if len(self.priors):
            w = self._to_priors @ point
            slope += self.priors * (1 / w - 1) @ self._to_priors
            information += self._to_priors.T * (self.priors / w**2) @ self._to_priors
        return slope, information
