"""The most likely value of a missing predictor, from the row's other predictors alone."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from radstats.data.sample import Sample
from radstats.stats.clusters import cluster_sums
from radstats.stats.imputation.factor_model import FactorModel

# A summary of fewer patients would tell of each.
_FEWEST_PATIENTS = 5


@dataclass(frozen=True, eq=False)
class ExpectedValues:
    """A normal model of the predictors. Each array has an entry for each of its columns.

    A category has a column for each common level, whose code is in ``levels``; a number has one,
    with no level, that is clipped to ``lows`` and ``highs`` and perhaps ``logged``. Those that are
    ``per_patient`` are filled from one another alone, so a patient's lesions get the same fill.
    """

    names: tuple[str, ...]
    levels: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    logged: np.ndarray
    per_patient: np.ndarray
    centres: np.ndarray
    scales: np.ndarray
    model: FactorModel

    @classmethod
    def of(cls, sample: Sample, categories: Collection[str]) -> "ExpectedValues":
        """Variables with too few patients, or too little variation, are left out."""
        variables, x = sample.predictors()
        is_category = np.array([name in categories for name in variables], dtype=bool)
        lows, highs = _tail_means(x, sample.clusters)
        columns = [(j, np.nan) for j in np.flatnonzero(~is_category & (lows < highs))]
        for j in np.flatnonzero(is_category):
            columns += [(j, level) for level in _common_levels(x[:, j], sample.clusters)]
        of = np.array([j for j, _ in columns], dtype=int)
        zeros, no = np.zeros(len(of)), np.zeros(len(of), dtype=bool)
        plain = cls(
            tuple(variables[j] for j in of),
            np.array([level for _, level in columns], dtype=float),
            np.where(is_category[of], 0, lows[of]),
            np.where(is_category[of], 1, highs[of]),
            no,
            sample.is_per_patient(x[:, of]),
            zeros,
            zeros + 1,
            FactorModel(zeros, np.empty((len(of), 0)), zeros + 1),
        )
        values = plain._encoded(x[:, of], np.arange(len(of)))
        logs = np.log(np.where(plain.lows > 0, values, 1))
        logged = (plain.lows > 0) & (_skewness(logs) < _skewness(values) - 1e-6)
        values = np.where(logged, logs, values)
        centres, scales = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        in_block, n_patients = of >= len(sample.named), len(np.unique(sample.clusters))
        model = FactorModel.of((values - centres) / scales, in_block, n_patients)
        return replace(plain, logged=logged, centres=centres, scales=scales, model=model)

    def filled(self, variables: tuple[str, ...], x: np.ndarray) -> np.ndarray:
        """``x`` with the gaps of the modelled variables filled, from these ``variables`` alone."""
        position = {name: j for j, name in enumerate(variables)}
        held = np.flatnonzero([name in position for name in self.names])
        of = np.array([position[self.names[column]] for column in held], dtype=int)
        rows = np.flatnonzero(np.isnan(x[:, of]).any(axis=1))
        z = self._encoded(x[np.ix_(rows, of)], held)
        expected, shared = self.model.take(held).expected(z), self.per_patient[held]
        if shared.any() and not shared.all():
            expected[:, shared] = self.model.take(held[shared]).expected(z[:, shared])
        expected = self.centres[held] + self.scales[held] * expected
        np.exp(expected, out=expected, where=self.logged[held])
        guesses = np.full((len(rows), x.shape[1]), np.nan)
        guesses[:, of] = expected.clip(self.lows[held], self.highs[held])
        levels = self.levels[held]
        for j in np.unique(of[~np.isnan(levels)]):
            guesses[:, j] = levels[of == j][expected[:, of == j].round(9).argmax(axis=1)]
        x = x.copy()
        x[rows] = np.where(np.isnan(x[rows]), guesses, x[rows])
        return x

    def _encoded(self, x: np.ndarray, held: np.ndarray) -> np.ndarray:
        """``x`` has the variable of each of the ``held`` columns. A rare level is as a gap."""
        levels, names = self.levels[held], np.array(self.names, dtype=object)[held]
        values = x.clip(self.lows[held], self.highs[held])
        np.log(values, out=values, where=self.logged[held])
        for name in dict.fromkeys(names[~np.isnan(levels)]):
            own = names == name
            is_level = x[:, own] == levels[own]
            values[:, own] = np.where(is_level.any(axis=1, keepdims=True), is_level, np.nan)
        return (values - self.centres[held]) / self.scales[held]


def _tail_means(x: np.ndarray, patients: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the lowest few patients, and of the highest: limits that are no one's value.

    They are missing unless that many patients differ from the middle one.
    """
    seen = cluster_sums(1.0 * ~np.isnan(x), patients)
    means = cluster_sums(np.nan_to_num(x), patients) / np.where(seen > 0, seen, np.nan)
    ordered, n = np.sort(means, axis=0), (seen > 0).sum(axis=0)
    size, rank = np.maximum(n // 40, _FEWEST_PATIENTS), np.arange(len(ordered))[:, None]
    middle = ordered[n // 2, np.arange(len(n))]
    differing = (~np.isclose(ordered, middle, rtol=1e-12, atol=0) & (rank < n)).sum(axis=0)
    size = np.where((differing >= _FEWEST_PATIENTS) & (n >= 2 * size), size, np.nan)
    lows = ordered.sum(axis=0, where=rank < size) / size
    return lows, ordered.sum(axis=0, where=(rank >= n - size) & (rank < n)) / size


def _common_levels(codes: np.ndarray, patients: np.ndarray) -> list[float]:
    levels = np.unique(codes[~np.isnan(codes)]).tolist()
    common = [v for v in levels if len(np.unique(patients[codes == v])) >= _FEWEST_PATIENTS]
    return common if len(common) > 1 else []


def _skewness(x: np.ndarray) -> np.ndarray:
    """Its size, whatever its sign."""
    centred = x - np.nanmean(x, axis=0)
    squares = centred * centred
    cubed_sd = np.nanmean(squares, axis=0) ** 1.5
    return np.abs(np.nanmean(squares * centred, axis=0)) / np.where(cubed_sd > 0, cubed_sd, 1)
