"""What is particular to a yes-or-no outcome."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from radstats.data.formula.parse import ResolvedFormula
from radstats.data.layout import Response
from radstats.data.outcome import Binary
from radstats.inference import group_tests
from radstats.notes import Note, Sentence
from radstats.outcomes.binary.intervals import INTERVALS
from radstats.outcomes.kind import Line, OutcomeKind, RankTests
from radstats.outcomes.metric import Target
from radstats.stats.calibration_curve import shift_to_prevalence
from radstats.stats.clusters import has_repeats
from radstats.stats.lasso.problem import Problem
from radstats.stats.ranking import auc_interval, auc_variances, column_aucs, effective_counts
from radstats.stats.regression.coefficients import INTERCEPT, Regression
from radstats.stats.regression.logistic import fit_logistic
from radstats.stats.regression.logistic_tests import LogisticRegression

_CLUSTERED_AUC = Sentence("binary_clustered_auc", "AUC ({@Obuchowski 1997})")
_AUC = Sentence("binary_auc", "AUC ({@DeLong et al. 1988})")
_RANK_TEST = Sentence("binary_rank_test", "Wilcoxon rank-sum test")


class BinaryKind(OutcomeKind[Binary]):
    name = "binary"
    described = "a binary outcome"
    model = "rs.Logistic"
    arrays = Binary
    takes_prevalence = True
    intervals = INTERVALS

    def owns(self, response: Response) -> bool:
        return type(response) is Response and response.time is None

    def claims(self, formula: ResolvedFormula, data: pd.DataFrame) -> bool:
        return formula.time is None

    def to_linear(self, score: Any) -> Any:
        # A risk of exactly 0 or 1 counts as the nearest that has log odds.
        nearest = np.finfo(float).eps
        return logit(np.clip(score, nearest, 1 - nearest))

    def score_link(self, score: np.ndarray) -> np.ndarray:
        return self.risk_link(score)

    def from_linear(self, linear_predictor: Any) -> Any:
        return expit(linear_predictor)

    def search_statistics(self) -> tuple[str, ...]:
        return (self.primary.name, "accuracy")

    def status(self, outcome: Binary, target: Target) -> tuple[np.ndarray, np.ndarray]:
        return outcome.events, 1 - outcome.events

    def univariate_aucs(
        self, outcome: Binary, columns: np.ndarray, times: Sequence[float] = ()
    ) -> np.ndarray:
        return column_aucs(outcome.events, columns)[:, None]

    def regress(
        self,
        outcome: Binary,
        x: np.ndarray,
        terms: tuple[str, ...],
        strata: np.ndarray,
        clusters: np.ndarray | None,
    ) -> Regression:
        y = outcome.events
        return LogisticRegression((INTERCEPT, *terms), clusters, x, y, fit_logistic(x, y))

    def lasso_problem(self, outcome: Binary, x: np.ndarray, **options: Any) -> Problem:
        return Problem(x, outcome.events, **options)

    def calibration_in_the_large(self, outcome: Binary, linear_predictor: np.ndarray) -> Line:
        return Line(shift_to_prevalence(linear_predictor, float(outcome.events.mean())))

    def rank_tests(self, outcome: Binary, columns: np.ndarray, ranks: np.ndarray) -> RankTests:
        return RankTests(
            group_tests.wilcoxon_p_values(outcome.events, columns),
            group_tests.association_scores(outcome.events[:, None], ranks),
        )

    def auc_columns(
        self,
        outcome: Binary,
        columns: np.ndarray,
        clusters: np.ndarray | None,
        horizons: tuple[float, ...],
        level: float,
    ) -> list[dict[str, Any]]:
        y = outcome.events
        aucs, variances = auc_variances(y, columns, clusters)
        se, counts = np.sqrt(variances), effective_counts(y, clusters)
        lower, upper = auc_interval(aucs, se, *counts, level=level, clustered=has_repeats(clusters))
        fields = {"estimate": aucs, "se": se, "lower": lower, "upper": upper}
        for group, values in (("event", columns[y == 1]), ("other", columns[y == 0])):
            fields[f"mean_{group}"] = values.mean(axis=0)
            fields[f"sd_{group}"] = pd.DataFrame(values).std().to_numpy()
        return [fields]

    def screening_phrases(self, *, clustered: bool) -> tuple[Note, Note]:
        return _CLUSTERED_AUC() if clustered else _AUC(), _RANK_TEST()


BINARY = BinaryKind()
