"""The metrics of all the classes together. Those of one against the rest are shared."""

from itertools import combinations

import numpy as np

from radstats.data.classes import Classes
from radstats.notes import Sentence
from radstats.outcomes.metric import METRICS, Limits, Metric, Scored, Target, declare
from radstats.stats.classes.accuracy import (
    confusion_counts,
    hand_till,
    kappa,
    kappa_se,
    pairwise_auc,
)
from radstats.stats.proportions import wilson_interval
from radstats.stats.ranking import expected_auc_interval, hanley_mcneil_se
from radstats.stats.wald import quantile
from radstats.tables.statistics import SHARE, Statistic

_BOTH = ("classes", "ordered classes")

_HAND_TILL = Sentence(
    "classes_hand_till",
    "The AUC of a pair of classes was the mean of the AUCs of their two risks among their own "
    "{#rows}, and the multiclass AUC was the mean over all pairs ({@Hand and Till 2001}). "
    "Measures of one class set it against the rest.",
)
_BRIER = Sentence(
    "classes_brier",
    "The multiclass Brier score was the sum of those of the classes ({@Brier 1950}).",
    detail=True,
)
_KAPPA = Sentence(
    "classes_kappa",
    "Each {#row} was assigned to the most probable class, and agreement beyond chance was "
    "measured by kappa ({@Cohen 1960}).",
)
_WEIGHTED_KAPPA = Sentence(
    "classes_weighted_kappa",
    "Each {#row} was assigned to the most probable class, and agreement beyond chance was "
    "measured by kappa with quadratic weights ({@Cohen 1968}).",
)


def pairs(outcome: Classes) -> tuple[Target, ...]:
    return tuple(
        Target(level=f"{outcome.labels[j]} vs {outcome.labels[k]}", column=j, rival=k)
        for j, k in combinations(range(len(outcome.labels)), 2)
    )


def _pair(at: Scored) -> list[int]:
    assert at.target.column is not None
    assert at.target.rival is not None
    return [at.target.column, at.target.rival]


def _auc_limits(estimate: float, sizes: np.ndarray, level: float) -> Limits:
    """Each class weighs alike, so the rows count as two halves of this many in all."""
    half = len(sizes) ** 2 / (1 / np.maximum(sizes, 1)).sum() / 2
    se = hanley_mcneil_se(estimate, half, half)
    return expected_auc_interval(estimate, se, round(half), round(half), level=level)


MULTICLASS_AUC = declare(
    Metric(
        Statistic("multiclass_auc", "Multiclass AUC", 3, SHARE),
        "score",
        lambda at: hand_till(at.outcome.codes, at.prediction.risk),
        better="higher",
        null=0.5,
        per_fold=True,
        interval="logit",
        narrowest=lambda at, estimate, level: _auc_limits(estimate, at.outcome.sizes, level),
        compared=True,
        headline=True,
        meta_analysed=True,
        kinds=_BOTH,
        per_target=False,
        methods=_HAND_TILL(),
    )
)

declare(
    Metric(
        Statistic("pairwise_auc", "Pairwise AUC", 3, SHARE),
        "score",
        lambda at: pairwise_auc(at.outcome.codes, at.prediction.risk, *_pair(at)),
        better="higher",
        null=0.5,
        per_fold=True,
        interval="logit",
        narrowest=lambda at, value, level: _auc_limits(value, at.outcome.sizes[_pair(at)], level),
        kinds=_BOTH,
        per_target=False,
        targets=pairs,
    )
)


def _shares(at: Scored) -> np.ndarray:
    return at.outcome.sizes / len(at.score)


def _squared_error(at: Scored, observed: np.ndarray) -> float:
    """``observed`` is each row's chance of each class: 1 or 0, unless the outcomes are shuffled."""
    risks = at.prediction.risk
    return float((risks**2 - 2 * risks * observed).sum(axis=1).mean() + 1)


declare(
    Metric(
        Statistic("multiclass_brier", "Multiclass Brier score", 3, (0.0, 2.0)),
        "risk",
        lambda at: _squared_error(at, np.eye(len(at.outcome.labels))[at.outcome.codes]),
        better="lower",
        null=lambda at: _squared_error(at, _shares(at)),
        compared=True,
        headline=True,
        kinds=_BOTH,
        per_target=False,
        methods=_BRIER(),
    )
)


def _counts(at: Scored) -> np.ndarray:
    return confusion_counts(at.outcome.codes, at.prediction.risk)


def _kappa(name: str, label: str, *, weighted: bool) -> Metric:
    def narrowest(at: Scored, estimate: float, level: float) -> Limits:
        """With four rows spread over the cells, as a model that calls one class has no variance."""
        counts = _counts(at)
        reach = quantile(level) * kappa_se(counts + 4 / counts.size, weighted=weighted)
        return estimate - reach, estimate + reach

    return Metric(
        Statistic(name, label, 2, (-1.0, 1.0)),
        "risk",
        lambda at: kappa(_counts(at), weighted=weighted),
        better="higher",
        null=0.0,
        narrowest=narrowest,
        compared=True,
        headline=True,
        kinds=("ordered classes",) if weighted else ("classes",),
        per_target=False,
        methods=_WEIGHTED_KAPPA() if weighted else _KAPPA(),
    )


declare(_kappa("kappa", "Kappa", weighted=False))
declare(_kappa("weighted_kappa", "Weighted kappa", weighted=True))

declare(
    Metric(
        Statistic("multiclass_accuracy", "Correctly classified", 1, SHARE, percent=True),
        "risk",
        lambda at: float(np.trace(_counts(at)) / len(at.score)),
        better="higher",
        null=lambda at: float(_shares(at) @ _counts(at).sum(axis=0) / len(at.score)),
        narrowest=lambda at, estimate, level: wilson_interval(estimate, len(at.score), level=level),
        compared=True,
        headline=True,
        kinds=_BOTH,
        per_target=False,
    )
)

OF_CLASSES = tuple(metric for metric in METRICS.values() if set(metric.kinds) & set(_BOTH))
