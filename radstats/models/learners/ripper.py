"""wittgenstein's RIPPER as a scikit-learn classifier whose fitted state is plain arrays."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from radstats.runtime.process_state import caught_warnings

# wittgenstein draws from the global generators, which all threads share.
_one_at_a_time = threading.Lock()


class Ripper(ClassifierMixin, BaseEstimator):
    """Rules for the rarer class, each a conjunction of thresholds (Cohen 1995).

    A row's probability is the share of events, with Laplace's correction, among the training rows
    that met the same first rule, or none.

    Parameters
    ----------
    n_bins
        Thresholds are tried at the quantiles that cut each column into so many bins.
    n_optimisations
        Passes that revise the rules.

    Attributes
    ----------
    lower_, upper_
        Rules by columns: a row meets a rule if ``lower < x <= upper`` in every column.
    """

    def __init__(
        self, n_bins: int = 10, n_optimisations: int = 2, random_state: int | None = None
    ) -> None:
        self.n_bins = n_bins
        self.n_optimisations = n_optimisations
        self.random_state = random_state

    @classmethod
    def from_saved(cls, **state: Any) -> Self:
        ripper = cls()
        for name, value in state.items():
            setattr(ripper, name, value)
        return ripper

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        from wittgenstein import RIPPER

        self.classes_, y = np.unique(y, return_inverse=True)
        # A bootstrap copy must not be used to prune a rule that its twin grew.
        distinct = np.sort(np.unique(np.column_stack([x, y]), axis=0, return_index=True)[1])
        # wittgenstein's own bins are rounded and closed on both sides, so it gets thresholds.
        shares = np.arange(1, self.n_bins) / self.n_bins
        cuts = [
            (j, cut)
            for j, column in enumerate(x.T)
            for cut in np.unique([*np.quantile(column, shares, method="lower"), column.min()])
            if cut < column.max()
        ]
        above = pd.DataFrame({str(k): x[distinct, j] > cut for k, (j, cut) in enumerate(cuts)})
        rules = RIPPER(k=self.n_optimisations, random_state=self.random_state)
        # It warns of an empty rule set, which is a result like any other.
        with _one_at_a_time, _global_generators_kept(), caught_warnings():
            rules.fit(above.astype(int), y[distinct], pos_class=int(y.mean() <= 0.5))

        self.lower_ = np.full((len(rules.ruleset_.rules), x.shape[1]), -np.inf)
        self.upper_ = -self.lower_
        for lower, upper, rule in zip(self.lower_, self.upper_, rules.ruleset_.rules, strict=True):
            for condition in rule.conds:
                j, cut = cuts[int(condition.feature)]
                if condition.val:
                    lower[j] = max(lower[j], cut)
                else:
                    upper[j] = min(upper[j], cut)
        first, size = self._first_rule(x), len(self.lower_) + 1
        self.risks_ = (np.bincount(first, y, size) + 1) / (np.bincount(first, None, size) + 2)
        return self

    def predict_proba(self, x: np.ndarray) -> np.ndarray:
        risk = self.risks_[self._first_rule(x)]
        return np.column_stack([1 - risk, risk])

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.classes_[self.predict_proba(x).argmax(axis=1)]

    def _first_rule(self, x: np.ndarray) -> np.ndarray:
        meets = ((x[:, None] > self.lower_) & (x[:, None] <= self.upper_)).all(axis=2)
        return np.column_stack([meets, np.ones(len(x), dtype=bool)]).argmax(axis=1)


@contextmanager
def _global_generators_kept() -> Iterator[None]:
    """wittgenstein seeds the global generators, which the caller's script may be using."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
