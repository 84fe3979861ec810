"""What is particular to an outcome of three or more classes."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from scipy import special

from radstats.data.classes import Classes, ClassResponse, OrderedClasses
from radstats.data.layout import Response
from radstats.data.outcome import Binary
from radstats.errors import FitError, OptionError
from radstats.inference import group_tests
from radstats.notes import Note, Sentence
from radstats.outcomes.binary.kind import BINARY
from radstats.outcomes.classes import intervals
from radstats.outcomes.classes.confusion import confusion_table
from radstats.outcomes.classes.metrics import MULTICLASS_AUC
from radstats.outcomes.kind import OutcomeKind, RankTests
from radstats.outcomes.metric import Target
from radstats.outcomes.prediction import Prediction
from radstats.stats.classes.families import BaselineLogits, CumulativeLogits, Family
from radstats.stats.classes.regression import ClassRegression
from radstats.stats.lasso.problem import Problem
from radstats.stats.ranking import column_aucs
from radstats.stats.splits import EVENTS_PER_FOLD, fold_count
from radstats.tables.table import Table

_TOO_RARE = Sentence(
    "classes_too_rare",
    "Cross-validation needs at least two patients in each class, and {label!r} has fewer among "
    "the rows to be split. Merge it with a similar class, or leave its rows out.",
)
_ABSENT = Sentence(
    "classes_not_in_resample",
    "None of these {#rows} is in the class {label!r}. Merge it with a similar class, or "
    "cross-validate, which shares each class out among the folds.",
)
_AUC = Sentence("classes_auc", "{auc} for each class against the rest")
_RANK_TEST = Sentence("classes_rank_test", "Kruskal–Wallis test")
_TREND_TEST = Sentence("classes_trend_test", "test of its rank correlation with the class")
_BY_PAIRS = Sentence(
    "classes_tested_by_pairs",
    "Each pair of classes was tested in its own {#rows}, and the lowest {p}-value was multiplied "
    "by the number of pairs.",
)
_BY_CUTS = Sentence(
    "classes_tested_by_cuts",
    "A patient's contribution was summed over the logistic models of every cut between classes.",
)


class ClassesKind(OutcomeKind[Classes]):
    """``Prediction.risk`` has a column for each class, and each class is a target."""

    name = "classes"
    described = "an outcome of three or more classes"
    model = "rs.Multinomial, rs.Ordinal or rs.Classifier"
    arrays: ClassVar[type] = Classes
    primary = MULTICLASS_AUC
    intervals = intervals.INTERVALS
    is_ranked = False
    ordered = False

    def owns(self, response: Response) -> bool:
        return type(response) is ClassResponse and response.coding.ordered == self.ordered

    def status(self, outcome: Classes, target: Target) -> tuple[np.ndarray, np.ndarray]:
        return intervals.status(outcome, target)

    def targets(self, outcome: Classes, horizons: tuple[float, ...]) -> tuple[Target, ...]:
        return intervals.each_class(outcome)

    def groups(self, outcome: Classes) -> tuple[np.ndarray, tuple[str, ...]]:
        return outcome.codes, outcome.labels

    def tables(
        self, outcome: Classes, models: Mapping[str, tuple[np.ndarray, Prediction]]
    ) -> dict[str, Table]:
        return {"confusion": confusion_table(outcome, models)}

    def limiting_count(self, outcome: Classes, clusters: np.ndarray | None = None) -> int:
        return int(_patients(outcome, clusters).min())

    def lacking(self, outcome: Classes) -> Note:
        return _ABSENT(label=outcome.labels[outcome.sizes.argmin()])

    def limiting(self, events: int, others: int) -> int:
        return events

    def fold_strata(
        self,
        outcome: Classes,
        clusters: np.ndarray,
        wanted: int,
        times: Sequence[float] = (),
        per_fold: int = EVENTS_PER_FOLD,
    ) -> tuple[np.ndarray, int]:
        if (patients := _patients(outcome, clusters)).min() < 2:
            raise FitError(_TOO_RARE(label=outcome.labels[patients.argmin()]))
        return outcome.codes, fold_count(clusters, outcome.codes, wanted, per_fold)

    def univariate_aucs(
        self, outcome: Classes, columns: np.ndarray, times: Sequence[float] = ()
    ) -> np.ndarray:
        """One for all the classes: the mean over pairs, each in its better direction."""
        aucs = _pair_aucs(outcome, columns)
        return np.maximum(aucs, 1 - aucs).mean(axis=1, keepdims=True)

    def family(self, outcome: Classes) -> Family:
        return BaselineLogits(len(outcome.labels))

    def regress(
        self,
        outcome: Classes,
        x: np.ndarray,
        terms: tuple[str, ...],
        strata: np.ndarray,
        clusters: np.ndarray | None,
    ) -> ClassRegression:
        return ClassRegression.of(self.family(outcome), outcome.codes, x, terms, clusters)

    def lasso_problem(self, outcome: Classes, x: np.ndarray, **options: Any) -> Problem:
        raise OptionError(
            f"Lasso and StabilityLasso cannot select for {self.described}. Give rs.Multinomial or "
            "rs.Ordinal penalty='lasso', or steps=[rs.Signature(penalty='lasso')]."
        )

    def regression_methods(self) -> list[str]:
        return [_BY_CUTS() if self.ordered else _BY_PAIRS()]

    def rank_tests(self, outcome: Classes, columns: np.ndarray, ranks: np.ndarray) -> RankTests:
        """N − 1 times the share of the ranks' variance that the ``_contrasts`` explain."""
        contrasts = self._contrasts(outcome)
        basis = np.linalg.qr(contrasts - contrasts.mean(axis=0))[0]
        squares = (ranks**2).sum(axis=0)
        explained = ((basis.T @ ranks) ** 2).sum(axis=0) / np.where(squares > 0, squares, np.nan)
        p_values = special.chdtrc(basis.shape[1], (len(ranks) - 1) * explained)
        return RankTests(p_values, ranks[:, :, None] * basis[:, None, :])

    def _contrasts(self, outcome: Classes) -> np.ndarray:
        return group_tests.indicators(outcome.codes)

    def auc_columns(
        self,
        outcome: Classes,
        columns: np.ndarray,
        clusters: np.ndarray | None,
        horizons: tuple[float, ...],
        level: float,
    ) -> list[dict[str, Any]]:
        by_class = []
        for target in intervals.each_class(outcome):
            own = Binary(intervals.status(outcome, target)[0])
            (fields,) = BINARY.auc_columns(own, columns, clusters, (), level)
            by_class.append(fields | {"level": target.level})
        return by_class

    def screening_phrases(self, *, clustered: bool) -> tuple[Note, Note]:
        auc = _AUC(auc=BINARY.screening_phrases(clustered=clustered)[0])
        return auc, _TREND_TEST() if self.ordered else _RANK_TEST()


class OrderedClassesKind(ClassesKind):
    name = "ordered classes"
    described = "an outcome of ordered classes"
    arrays = OrderedClasses
    ordered = True

    def univariate_aucs(
        self, outcome: Classes, columns: np.ndarray, times: Sequence[float] = ()
    ) -> np.ndarray:
        """The mean over pairs of classes, of the higher against the lower."""
        return _pair_aucs(outcome, columns).mean(axis=1, keepdims=True)

    def family(self, outcome: Classes) -> Family:
        return CumulativeLogits(len(outcome.labels))

    def _contrasts(self, outcome: Classes) -> np.ndarray:
        """Each row's midrank."""
        return (outcome.sizes.cumsum() - outcome.sizes / 2)[outcome.codes, None]


def _patients(outcome: Classes, clusters: np.ndarray | None) -> np.ndarray:
    """How many have a row in each class."""
    if clusters is None:
        return outcome.sizes
    classes = range(len(outcome.labels))
    return np.array([len(np.unique(clusters[outcome.codes == k])) for k in classes])


def _pair_aucs(outcome: Classes, columns: np.ndarray) -> np.ndarray:
    """Columns × pairs of the classes that are present."""
    aucs = []
    for low, high in combinations(np.unique(outcome.codes), 2):
        rows = (outcome.codes == low) | (outcome.codes == high)
        aucs.append(column_aucs(1.0 * (outcome.codes[rows] == high), columns[rows]))
    return np.column_stack(aucs)


CLASSES = ClassesKind()
ORDERED = OrderedClassesKind()
