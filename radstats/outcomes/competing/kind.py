"""What competing events change in a censored time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from radstats.data.competing import Competing, CompetingCoding
from radstats.data.formula.parse import ResolvedFormula
from radstats.data.layout import Response
from radstats.data.outcome import Survival
from radstats.errors import OptionError
from radstats.inference import group_tests
from radstats.notes import Note, Sentence
from radstats.outcomes.competing.intervals import INTERVALS
from radstats.outcomes.kind import Line, RankTests
from radstats.outcomes.metric import Target
from radstats.outcomes.prediction import Prediction
from radstats.outcomes.survival.kind import GroupTest, SurvivalKind
from radstats.stats.regression.fine_gray import SubdistributionSets, null_scores
from radstats.stats.splits import EVENTS_PER_FOLD
from radstats.stats.survival.aalen_johansen import gray_test

NO_RECALIBRATION = (
    "A model with competing= cannot be recalibrated. Fit rs.FineGray to the new patients with "
    "this fit's score as its one term, or fit the model again."
)

_AUC = Sentence(
    "competing_auc",
    "time-dependent AUC, weighted for censoring and with competing events among the controls "
    "({@Blanche et al. 2013}),",
)
_RANK_TEST = Sentence("competing_rank_test", "Fine–Gray score test for trend in ranks")
_WEIGHTED = Sentence(
    "competing_weighted",
    "Cases and controls were ranked by their predicted risk at that horizon, and had inverse "
    "probability of censoring weights in the time-dependent AUC ({@Uno et al. 2007}), the Brier "
    "score ({@Graf et al. 1999}) and calibration.",
)


class CompetingKind(SurvivalKind):
    """Risks are cumulative incidences, and a row with a competing event is a control.

    ``regress`` and ``lasso_problem`` are those of the cause-specific hazard of the event.
    """

    name = "competing"
    described = "an outcome with competing events"
    model = "rs.Cox or rs.FineGray"
    non_event = "Censored or competing"
    arrays = Competing
    intervals = INTERVALS
    group_test = GroupTest(
        "gray",
        Sentence("competing_group_test", "Gray's test")(),
        Sentence("competing_group_test_cited", "Gray's test ({@Gray 1988})")(),
        Sentence("competing_group_test_label", "Gray's")(),
        Sentence("competing_trend_test", "Fine–Gray score test for trend")(),
    )

    def owns(self, response: Response) -> bool:
        return type(response) is Response and type(response.coding) is CompetingCoding

    def claims(self, formula: ResolvedFormula, data: pd.DataFrame) -> bool:
        """Which level competes is never guessed."""
        return False

    def predicted(self, prediction: Prediction, target: Target) -> tuple[np.ndarray, np.ndarray]:
        """Two causes may order the same rows differently at each horizon, so the risk ranks."""
        score, risk = super().predicted(prediction, target)
        return score if np.isnan(risk).any() else risk, risk

    def fold_strata(
        self,
        outcome: Survival,
        clusters: np.ndarray,
        wanted: int,
        times: Sequence[float] = (),
        per_fold: int = EVENTS_PER_FOLD,
    ) -> tuple[np.ndarray, int]:
        strata, n_folds = super().fold_strata(outcome, clusters, wanted, times, per_fold)
        # They are controls at every horizon, so they go between late events and late censoring.
        return np.where(outcome.competing == 1, 2 * len(times) + 1, 2 * strata), n_folds

    def calibration_in_the_large(self, outcome: Survival, linear_predictor: np.ndarray) -> Line:
        raise OptionError(NO_RECALIBRATION)

    def rank_tests(self, outcome: Survival, columns: np.ndarray, ranks: np.ndarray) -> RankTests:
        if not outcome.events.any():
            return RankTests(np.full(ranks.shape[1], np.nan), np.zeros(ranks.shape))
        sets = SubdistributionSets(outcome.time, outcome.events, outcome.competing)
        scores, variances = null_scores(sets, ranks)
        variances[variances < 1e-9] = np.nan
        return RankTests(special.chdtrc(1, scores.sum(axis=0) ** 2 / variances), scores)

    def compare_groups(self, outcome: Survival, codes: np.ndarray) -> tuple[float, np.ndarray]:
        design = group_tests.indicators(codes)
        scores = self.rank_tests(outcome, design, design).scores
        return gray_test(outcome.time, outcome.events, outcome.competing, codes), scores

    def screening_phrases(self, *, clustered: bool) -> tuple[Note, Note]:
        return _AUC(), _RANK_TEST()

    def horizon_methods(self) -> Note:
        return _WEIGHTED()


COMPETING = CompetingKind()
