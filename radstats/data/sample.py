"""The one container that every step and model learns from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from radstats.data.formula.terms import Terms
from radstats.data.outcome import Outcome
from radstats.stats.clusters import cluster_sums, has_repeats

ADDED_ROW = -1
# Agreement within patients means something if unrelated rows would show it less often than this.
_BY_CHANCE = 0.001


@dataclass(frozen=True, eq=False)
class Filled:
    """The rows in which each incomplete predictor was filled, for a regression to draw afresh."""

    cells: Mapping[str, np.ndarray]
    n_imputations: int
    seed: int

    def take(self, rows: np.ndarray) -> "Filled":
        return replace(self, cells={name: gaps[rows] for name, gaps in self.cells.items()})


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows of a study, as arrays. ``take`` is the only way to subset them.

    Attributes
    ----------
    block, names
        The features that steps select from, one float column per name.
    named
        The raw columns that the named terms read, as floats. A category is held as its
        ``level_codes``, and is listed in ``terms.levels``.
    side
        Columns that steps asked for, such as a batch or an id, with their values as given.
    rows
        Each row's position among the rows that the study started with, or ``ADDED_ROW``.
    clusters
        Each row's patient. Bootstrap copies of a patient share the code.
    known_outcome
        None when predicting, so that nothing can read it there.
    filled
        After ``Impute(method="multiple")``, where the gaps were. The values in them are expected
        ones, which owe nothing to the outcome.

    See Also
    --------
    Step
    """

    block: np.ndarray
    names: tuple[str, ...]
    rows: np.ndarray
    clusters: np.ndarray
    known_outcome: Outcome | None = None
    named: Mapping[str, np.ndarray] = field(default_factory=dict)
    terms: Terms = field(default_factory=Terms)
    side: Mapping[str, np.ndarray] = field(default_factory=dict)
    filled: Filled | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def outcome(self) -> Outcome:
        assert self.known_outcome is not None, "outcomes are hidden while predicting"
        return self.known_outcome

    @property
    def added(self) -> np.ndarray:
        """Which rows a step made up. They are no patients: never count or score them."""
        return self.rows == ADDED_ROW

    def real(self) -> "Sample":
        """Without the rows that a step added."""
        return self.take(~self.added) if self.added.any() else self

    def without_outcome(self) -> "Sample":
        return replace(self, known_outcome=None)

    def take(self, rows: np.ndarray) -> "Sample":
        """The rows at these positions (which may repeat), or under this mask."""
        return Sample(
            self.block[rows],
            self.names,
            self.rows[rows],
            self.clusters[rows],
            None if self.known_outcome is None else self.known_outcome.take(rows),
            {name: values[rows] for name, values in self.named.items()},
            self.terms,
            {name: values[rows] for name, values in self.side.items()},
            None if self.filled is None else self.filled.take(rows),
        )

    def patient_order(self) -> np.ndarray:
        """Positions by patient, then by value: one order, however the rows were given.

        For libraries whose random draws, or ties, go by position.
        """
        return np.lexsort((self.outcome.events, *self.block.T, *self.named.values(), self.clusters))

    def keep(self, names: Iterable[str]) -> "Sample":
        """Narrow the block to those of ``names`` that it holds, in their order."""
        names = tuple(names)
        if names == self.names:
            return self
        position = {name: j for j, name in enumerate(self.names)}
        kept = tuple(name for name in names if name in position)
        return self.with_block(self.block[:, [position[name] for name in kept]], kept)

    def with_block(self, block: np.ndarray, names: tuple[str, ...] | None = None) -> "Sample":
        return replace(self, block=block, names=self.names if names is None else names)

    def view(self, names: Iterable[str], terms: Terms) -> "Sample":
        """One model's block and terms, out of a sample that holds those of several."""
        wanted = (*terms.variables, *terms.strata)
        named = {name: self.named[name] for name in wanted if name in self.named}
        return replace(self.keep(names), named=named, terms=terms)

    def predictors(self) -> tuple[tuple[str, ...], np.ndarray]:
        """The names of the named columns and then of the block, and a copy of their values."""
        return (*self.named, *self.names), np.column_stack([*self.named.values(), self.block])

    def with_values(self, columns: Mapping[str, np.ndarray]) -> "Sample":
        """With other values in some named columns or features."""
        block = self.block.copy()
        for j, name in enumerate(self.names):
            if name in columns:
                block[:, j] = columns[name]
        named = {name: columns.get(name, values) for name, values in self.named.items()}
        return replace(self, block=block, named=named)

    def filled_predictors(self) -> list[str]:
        """Those that hold a value for multiple imputation to draw."""
        cells = {} if self.filled is None else self.filled.cells
        return [name for name in (*self.named, *self.names) if name in cells and cells[name].any()]

    def is_per_patient(self, columns: np.ndarray) -> np.ndarray:
        """Which columns never differ between the rows of a patient, and have enough to show it.

        One pair is enough if no patient has both a value and a gap, as nothing is then copied.
        """
        rows = self._originals()
        if not has_repeats(self.clusters[rows]):
            return np.ones(columns.shape[1], dtype=bool)
        order = np.argsort(self.clusters, kind="stable")
        starts = np.unique(self.clusters[order], return_index=True)[1]
        lows, highs = (end.reduceat(columns[order], starts) for end in (np.fmin, np.fmax))
        constant = (lows < highs).sum(axis=0) == 0
        gaps = np.isnan(columns[np.ix_(rows, constant)])
        seen, lacking = (cluster_sums(1.0 * each, self.clusters[rows]) for each in (~gaps, gaps))
        all_or_none = (seen > 1).any(axis=0) & ~(seen * lacking).any(axis=0)
        constant[constant] = all_or_none | self.has_enough_pairs(columns[:, constant])
        return constant

    def has_enough_pairs(self, columns: np.ndarray) -> np.ndarray:
        """Which columns have so many patients with two values that chance would not match them all.

        That takes two patients for a measurement, ten for an even flag and more for a rare one.
        """
        rows = self._originals()
        seen = ~np.isnan(columns[rows])
        n_pairs = (cluster_sums(1.0 * seen, self.clusters[rows]) > 1).sum(axis=0)
        enough = n_pairs > 1
        for j in np.flatnonzero(enough):
            counts = np.unique(columns[rows[seen[:, j]], j], return_counts=True)[1]
            enough[j] = ((counts / counts.sum()) ** 2).sum() ** n_pairs[j] < _BY_CHANCE
        return enough

    def unpaired_predictors(self) -> tuple[str, ...]:
        """Those with a gap in a patient of several rows, and too few pairs to relate the rows."""
        (names, x), rows = self.predictors(), self._originals()
        _, patient, sizes = np.unique(self.clusters[rows], return_inverse=True, return_counts=True)
        gappy = np.flatnonzero(np.isnan(x[rows[sizes[patient] > 1]]).any(axis=0))
        related = self.has_enough_pairs(x[:, gappy]) | self.is_per_patient(x[:, gappy])
        return tuple(names[j] for j in gappy[~related])

    def _originals(self) -> np.ndarray:
        """The positions of the rows, without their bootstrap copies."""
        return np.unique(self.rows, return_index=True)[1]

    def stratum_codes(self) -> np.ndarray:
        """One whole number for each combination of the ``strata()`` columns; 0 without any."""
        if not self.terms.strata:
            return np.zeros(len(self), dtype=np.int64)
        values = np.column_stack([self.named[name] for name in self.terms.strata])
        return np.unique(values, axis=0, return_inverse=True)[1].ravel()

    def named_matrix(self) -> np.ndarray:
        """The named terms' columns, with knots learnt from these rows, without an intercept."""
        return self.terms.learn(self.named, len(self))[1]
