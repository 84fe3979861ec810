"""Rounds of cross-validation: each gives a value of every metric, and each patient's part in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from radstats.outcomes.jackknife import jackknife_deviations
from radstats.outcomes.metric import Key, Metric, Scored, Values
from radstats.outcomes.metric_set import MetricSet
from radstats.outcomes.prediction import Prediction
from radstats.resampling.estimand import Estimand, by_statistic, known_mean
from radstats.resampling.one_scale import Map, by_moments, by_quantiles, rescaled, rescaled_cutoffs
from radstats.resampling.replay import Refit
from radstats.stats.splits import Split, patient_codes
from radstats.stats.survival.censoring import Horizon

# For a metric that declares no influence, more patients than this are left out in groups.
_JACKKNIFE_GROUPS = 100
_STAND_IN_ROUNDS = 9
# A cell of a table with less than this share of its class is empty but for rounding.
_NONE = 1e-9


@dataclass(frozen=True, eq=False)
class Round:
    """The refits that between them held each patient out once, beside the model itself.

    ``finest`` is the fit that tells the most rows apart, which is the model unless it ties many.
    """

    estimand: Estimand
    clusters: np.ndarray
    splits: list[Split]
    predictions: list[Prediction]
    cutoffs: list[tuple[float, ...]]
    model: Prediction
    model_cutoffs: tuple[float, ...]
    finest: Prediction

    @classmethod
    def every(
        cls,
        estimand: Estimand,
        clusters: np.ndarray,
        refits: Sequence[Refit],
        n_folds: int,
        apparent: Refit,
    ) -> list["Round"]:
        model, by_round = estimand.prediction(apparent), defaultdict(list)
        if not model.informative.any():
            # An empty model has nothing to be hopeful about, whatever its refits found.
            refits = [replace(apparent, index=each.index, split=each.split) for each in refits]
        for refit in refits:
            by_round[refit.index // n_folds].append(refit)
        fits = [model, *map(estimand.prediction, refits)]
        finest = max(fits, key=lambda fit: len(np.unique(fit.score)))
        return [
            cls(
                replace(estimand, without=None),
                clusters,
                [refit.split for refit in folds],
                [estimand.prediction(refit) for refit in folds],
                [refit.cutoffs for refit in folds],
                model,
                apparent.cutoffs,
                finest,
            )
            for folds in by_round.values()
        ]

    @cached_property
    def rows(self) -> np.ndarray:
        """All rows, unless a refit failed."""
        return np.sort(np.concatenate([split.test for split in self.splits]))

    @cached_property
    def held_out(self) -> Prediction:
        return self._pooled(self.predictions)

    @cached_property
    def calibrated(self) -> Prediction:
        """The held-out risks, spread as the model spreads its own."""
        pooled = self._pooled(self._rescaled(self.model, by_moments))
        return replace(pooled, informative=pooled.informative & self.model.informative)

    @cached_property
    def ranked(self) -> Prediction:
        """The held-out scores in one order, with the model's own cutoffs."""
        kind, everyone = self.estimand.metrics.kind, np.arange(len(self.clusters))
        model = rescaled(kind, self.model, self.finest, everyone, by_quantiles)
        pooled = self._pooled(self._in_one_order)
        cutoffs = rescaled_cutoffs(self.model.score, model.score, self.model_cutoffs)
        return replace(pooled, positive=pooled.score[:, None] >= cutoffs)

    def values(self, stand_in: Prediction | None) -> Values:
        """``stand_in`` is a score like the held-out ones that owes nothing to these folds."""
        ranking, calibration, _, others = _families(self.estimand.metrics)
        return (
            self._within_folds(ranking, stand_in)
            | self.estimand.values(self.calibrated, self.rows, calibration)
            | self.estimand.values(self.held_out, self.rows, others)
        )

    def calls(self) -> list[tuple[Metric, Scored]]:
        """Each refit's own calls, corrected for where the model's cutoffs lie (Burman 1989).

        So a row may count as a fraction of a positive one, or even as less than none.
        """
        metrics, rows = _families(self.estimand.metrics)[2], self.estimand.rows(self.rows)
        if not (metrics.metrics and metrics.cutoffs and len(rows)):
            return []
        usual = np.mean(
            [
                self.ranked.score[:, None] >= rescaled_cutoffs(own.score, moved.score, cutoffs)
                for own, moved, cutoffs in zip(
                    self.predictions, self._in_one_order, self.cutoffs, strict=True
                )
            ],
            axis=0,
        )
        called = replace(
            self.held_out, positive=self.held_out.positive - usual + self.ranked.positive
        )
        return list(metrics.each(self.estimand.outcome.take(rows), called.take(rows)))

    def deviations(self, *, jackknife: bool) -> dict[Key, np.ndarray]:
        """Each patient's part in the error of each value: the variance is their sum of squares."""
        found: dict[Key, np.ndarray] = {}
        pooled = self.ranked, self.calibrated, self.ranked, self.held_out
        is_whole = len(self.estimand.ranked_together()) == 1
        for metrics, prediction in zip(_families(self.estimand.metrics), pooled, strict=True):
            wanted = metrics.with_intervals().metrics
            linear = [metric for metric in wanted if metric.linearised and is_whole]
            found |= self._influences(metrics.only(linear), prediction)
            if jackknife and len(linear) < len(wanted):
                rest = metrics.only(metric for metric in wanted if metric not in linear)
                found |= self._jackknife(rest, prediction)
        return found

    def _within_folds(self, metrics: MetricSet, stand_in: Prediction | None) -> Values:
        """Only the scores of one fit are ranked against each other.

        The pairs within folds are no fair sample of all pairs: those of one patient are too many,
        and those of one stratum too few. A fixed score measures that error, which is taken off.
        """
        tests = [split.test for split in self.splits]

        def mean(scores: Prediction) -> Values:
            each = by_statistic(self.estimand.values(scores, rows, metrics) for rows in tests)
            return {key: known_mean(values) for key, values in each.items()}

        found = mean(self.held_out)
        if stand_in is None:
            return found
        within, whole = mean(stand_in), self.estimand.values(stand_in, self.rows, metrics)
        return {key: found[key] + np.nan_to_num(whole[key] - within[key]) for key in found}

    def _influences(self, metrics: MetricSet, prediction: Prediction) -> dict[Key, np.ndarray]:
        rows = self.estimand.rows(self.rows)
        if not (metrics.metrics and len(rows)):
            return {}
        patients, n = self._patients
        found = metrics.influences(self.estimand.outcome.take(rows), prediction.take(rows))
        # As in a jackknife: a patient with many rows draws the estimate to itself, and so hides.
        others = 1 - np.bincount(patients[rows], minlength=n) / len(rows)
        factor = np.sqrt(1 - 1 / n) / np.where(others > 0, others, np.nan)
        return {key: factor * np.bincount(patients[rows], each, n) for key, each in found.items()}

    def _jackknife(self, metrics: MetricSet, prediction: Prediction) -> dict[Key, np.ndarray]:
        patients, n = self._patients
        groups, n = patients[self.rows] % _JACKKNIFE_GROUPS, min(n, _JACKKNIFE_GROUPS)
        left_out = by_statistic(
            self.estimand.values(prediction, self.rows[groups != k], metrics) for k in range(n)
        )
        return {key: jackknife_deviations(values) for key, values in left_out.items()}

    @cached_property
    def _patients(self) -> tuple[np.ndarray, int]:
        """The patients of the included rows, numbered from 0, and how many they are."""
        codes = np.zeros(len(self.clusters), dtype=int)
        codes[self.estimand.included], n = patient_codes(self.clusters[self.estimand.included])
        return codes, n

    @cached_property
    def _in_one_order(self) -> list[Prediction]:
        return self._rescaled(self.finest, by_quantiles)

    def _rescaled(self, model: Prediction, how: Map) -> list[Prediction]:
        return [
            rescaled(self.estimand.metrics.kind, own, model, split.train, how)
            for own, split in zip(self.predictions, self.splits, strict=True)
        ]

    def _pooled(self, predictions: Sequence[Prediction]) -> Prediction:
        """Each row's prediction by the refit that held it out; outside ``rows``, a placeholder."""
        tests = [split.test for split in self.splits]
        position = np.zeros(len(self.clusters), dtype=int)
        position[np.concatenate(tests)] = np.arange(len(self.rows))
        parts = [each.take(rows) for each, rows in zip(predictions, tests, strict=True)]
        return Prediction.joined(parts).take(position)


def at_cutoffs(rounds: Sequence[Round]) -> dict[Key, np.ndarray]:
    """Each round's values, centred on those of one table of all rounds, so that the rates agree."""
    found = {}
    for each_round in zip(*filter(None, (each.calls() for each in rounds)), strict=True):
        metric, first = each_round[0]
        tables = np.array(
            [
                [[side @ at.positive, side @ (1 - at.positive)] for side in (at.cases, at.controls)]
                for _, at in each_round
            ]
        )
        whole, *values = (metric.value(_as_two_rows(first, t)) for t in (tables.mean(0), *tables))
        spread = np.nan_to_num(np.array(values) - known_mean(np.array(values)))
        found[first.key(metric.name)] = whole + spread
    return found


def _as_two_rows(at: Scored, table: np.ndarray) -> Scored:
    """From cases and controls by positive and negative: one row of each call, and its weights."""
    totals = table.sum(axis=1, keepdims=True)
    cases, controls = np.where(table < _NONE * totals, 0, np.minimum(table, totals))
    return replace(at, weighed=Horizon(cases, controls), positive=np.array([True, False]))


def stand_ins(rounds: Sequence[Round]) -> list[Prediction | None]:
    """For each round, every row's median held-out score in some of the others."""
    found: list[Prediction | None] = []
    for k in range(len(rounds)):
        others = [each.ranked for each in (*rounds[k + 1 :], *rounds[:k])[:_STAND_IN_ROUNDS]]
        if not others:
            return [None]
        score = np.median([each.score for each in others], axis=0)
        risk = np.median([each.risk for each in others], axis=0)
        found.append(replace(others[0], score=score, risk=risk))
    return found


def _families(metrics: MetricSet) -> list[MetricSet]:
    """The metrics that rank, that judge calibration, that are at cutoffs, and the others."""
    families: list[list[Metric]] = [[], [], [], []]
    for metric in metrics.metrics:
        if metric.per_fold:
            families[0].append(metric)
        elif metric.needs == "cutoff":
            families[2].append(metric)
        elif metric.of_calibration:
            families[1].append(metric)
        else:
            families[3].append(metric)
    return [metrics.only(family) for family in families]
