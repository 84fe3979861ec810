"""The result of ``batch_effects``."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special, stats

from radstats.data.harmonisation.batches import Batched
from radstats.data.harmonisation.harmoniser import ComBatOptions
from radstats.inference.binary.results import adjustment_phrase, estimate_cell, with_interval
from radstats.notes import Note, Sentence, ask, paragraph
from radstats.notes import names as named
from radstats.result import Plot, Result
from radstats.tables.cells import Cell, Count, Name, Number, Percent, PValue, Text
from radstats.tables.table import Row, Span, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STAGES = ("before", "after")
_MOST_ROWS = 30
_EFFECT = Sentence(
    "batch_effect_key",
    "A batch effect adds the shares of variance between batches in a feature's ranks (location) "
    "and in their ranked distances from the middle (spread). A large shift shows in both, so "
    "the sum can pass 100%.",
)()

_REMOVES_CASE_MIX = Sentence(
    "batch_removes_case_mix",
    "ComBat also removes real differences between the patients of each {column:term}.",
)
_ASK_CASE_MIX = Sentence(
    "batch_ask_case_mix",
    "Is their case mix alike, and was any model validated with ComBat as one of its steps?",
)
_HARMED = Sentence("batch_harmed", "ComBat harmed {n} of {total} features ({features}).")
_ASK_TRANSFORM = Sentence("batch_ask_transform", "Should they be transformed or left out?")
_STILL_SHOWS = Sentence(
    "batch_still_shows", "After ComBat, the features still give away {column:term}."
)
_ASK_SHORTCUT = Sentence(
    "batch_ask_shortcut", "Could a model be learning that in place of the outcome?"
)
_TESTS_CLUSTERED = Sentence(
    "batch_tests_clustered",
    "Kruskal–Wallis tests of location and of spread, corrected for clustering by patient ({@Rao "
    "and Scott 1984})",
)
_TESTS = Sentence("batch_tests", "Kruskal–Wallis tests of location and of spread")
_TESTS_ADJUSTED = Sentence("batch_tests_adjusted", "{tests}, adjusted by {method}")
_SIZE = Sentence("batch_size", "{batch} {n}")
_PATIENTS = Sentence("batch_patients", "Patients per batch: {sizes:*, }.")
_ROWS = Sentence("batch_rows", "{#rows:capital} per batch: {sizes:*, }.")
_DIFFERS = Sentence(
    "batch_differs",
    "A feature differs at a {p}-value below {alpha:.3g} in {tests}. ComBat was fitted to the "
    "{#rows} tested, so few differences after it do not prove that it worked.",
)
_AUC_KEY = Sentence(
    "batch_auc_key", "An AUC of {0.5} means that a forest could not tell the batches apart."
)
_MONTE_CARLO = Sentence(
    "batch_monte_carlo", "Monte Carlo error of the overall AUCs: at most {error:.2g}."
)
_COVARIATES_REMAIN = Sentence(
    "batch_covariates_remain",
    "Differences that the preserved covariates explain remain, and count here.",
)
_LOWER_P = Sentence("batch_lower_p", "The {p}-value is the lower from {tests}.")
_LARGEST_SHOWN = Sentence("batch_largest_shown", "The {n} largest of {total} are shown.")
_SKEW = Sentence(
    "batch_skew",
    "ComBat matches means and SDs, which a few extreme values decide in a skewed feature.",
)
_TRY_TRANSFORM = Sentence("batch_try_transform", "Try transform='log' or transform='yeo-johnson'.")
_HARMED_SHOWN = Sentence("batch_harmed_shown", "{n} of {total} are shown; .harmed lists all.")
_ALL_ROWS = Sentence(
    "batch_all_rows",
    "This harmonisation used all {n} {#rows} together, outside any model or resampling, and also "
    "removes real differences in case mix between batches.",
)
_COMPARED = Sentence(
    "batch_compared",
    "Before and after it, each of {n} features was compared across batches by {tests}.",
)
_GROUPED_FOLDS = Sentence("batch_grouped_folds", "{n} × 2-fold cross-validation grouped by patient")
_FOLDS = Sentence("batch_folds", "{n} × 2-fold cross-validation")
_PREDICTED = Sentence(
    "batch_predicted",
    "The batch was predicted by extremely randomised trees ({@Geurts et al. 2006}) in {folds}, as "
    "the mean AUC of each batch against the rest; after ComBat, the higher was taken of that "
    "with the halves harmonised apart and together.",
)


def overall_effects(tests: pd.DataFrame) -> pd.DataFrame:
    """Each feature's two tests at one stage: the sum of their shares, and the lower P."""
    features = tests.groupby("term", sort=False)
    return pd.DataFrame(
        {"share": features["estimate"].sum(min_count=1), "p_adjusted": features["p_adjusted"].min()}
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BatchEffects(Result):
    """Each feature's ``skewness``, and rows for ``method="before"`` and ``method="after"``.

    Those are ``auc``, ``features_differing``, ``location_effect`` and ``spread_effect``.

    Attributes
    ----------
    negative
        Features that had no negative value until ComBat gave them one.
    worsened
        Features that differ by batch after ComBat, and by more than they did before.
    """

    column: str
    options: ComBatOptions
    before: Batched
    after: Batched
    negative: list[str]
    worsened: list[str]
    clustered: bool
    adjust: str
    n_repeats: int
    level: float

    @property
    def harmed(self) -> list[str]:
        """The features that are ``worsened`` or ``negative``."""
        return list(dict.fromkeys([*self.worsened, *self.negative]))

    def concerns(self) -> list[str]:
        concerns: list[str] = [ask(_REMOVES_CASE_MIX(column=self.column), _ASK_CASE_MIX())]
        if self.harmed:
            harmed = _HARMED(
                n=len(self.harmed), total=len(self.before.names), features=named(self.harmed)
            )
            concerns.append(ask(harmed, _ASK_TRANSFORM()))
        if len(self._rows("auc", "after")) and self.get("auc", method="after").lower > 0.5:
            concerns.append(ask(_STILL_SHOWS(column=self.column), _ASK_SHORTCUT()))
        return concerns

    def _rows(self, statistic: str, stage: str) -> pd.DataFrame:
        rows = self.estimates
        return rows[(rows["statistic"] == statistic) & (rows["method"] == stage)]

    @property
    def _test(self) -> Note:
        tests = (_TESTS_CLUSTERED if self.clustered else _TESTS)()
        if self.adjust == "none":
            return tests
        return _TESTS_ADJUSTED(tests=tests, method=adjustment_phrase(self.adjust))

    def _tables(self) -> dict[str, Table]:
        tables = {"summary": self._summary(), "features": self._largest()}
        return tables | ({"harmed": self._harmed()} if self.harmed else {})

    def _summary(self) -> Table:
        differing = [Count(int(self.get("features_differing", method=s).estimate)) for s in _STAGES]
        medians = [Percent(each["share"].median()) for each in self._effects()]
        rows = [
            Row([Text("Features that differ, of {}", Count(len(self.before.names))), *differing]),
            Row(["Median batch effect", *medians]),
        ]
        sizes = [_SIZE(batch=batch, n=size) for batch, size in self.before.sizes().items()]
        notes = [
            (_PATIENTS if self.clustered else _ROWS)(sizes=sizes),
            _DIFFERS(alpha=1 - self.level, tests=self._test),
            _EFFECT,
        ]
        aucs = [self._rows("auc", stage) for stage in _STAGES]
        if len(aucs[0]):
            cells = [map(estimate_cell, each.itertuples()) for each in aucs]
            overall, *pairs = zip(*cells, strict=True)
            rows.append(Row([with_interval("AUC for predicting the batch", self.level), *overall]))
            if len(pairs) > 2:
                batches = zip(aucs[0]["group"].iloc[1:], pairs, strict=True)
                rows += [Row([batch, *pair], indent=1) for batch, pair in batches]
            notes.append(_AUC_KEY())
            errors = pd.concat(aucs)["mc_error"].dropna()
            if len(errors):
                notes.append(_MONTE_CARLO(error=errors.max()))
        if self.options.covariates:
            notes.append(_COVARIATES_REMAIN())
        caption = Text("Differences by {}, before and after ComBat", Name(self.column))
        return Table(caption, ["Measure", "Before", "After"], rows, notes=notes)

    def _effects(self) -> list[pd.DataFrame]:
        tests = self.estimates[self.estimates["statistic"].str.endswith("_effect")]
        return [overall_effects(tests[tests["method"] == stage]) for stage in _STAGES]

    def _largest(self) -> Table:
        effects = self._effects()
        names = effects[0]["share"].sort_values(ascending=False, kind="stable").index
        rows = []
        for name in names[:_MOST_ROWS]:
            cells: list[Cell] = [Name(name)]
            for each in effects:
                cells += [Percent(each.at[name, "share"]), PValue(each.at[name, "p_adjusted"])]
            rows.append(Row(cells))
        notes = [_EFFECT, _LOWER_P(tests=self._test)]
        if len(names) > _MOST_ROWS:
            notes.append(_LARGEST_SHOWN(n=_MOST_ROWS, total=len(names)))
        spans = [Span("Before", 1, 2), Span("After", 3, 4)]
        columns = ["Feature", "Effect", "p", "Effect", "p"]
        return Table("Batch effect of each feature", columns, rows, spans, notes)

    def _harmed(self) -> Table:
        rows = []
        for name in self.harmed[:_MOST_ROWS]:
            below = float(np.mean(self.after.block[:, self.after.names.index(name)] < 0))
            cells = [
                Number(self.get("skewness", term=name).estimate, 1),
                Percent(below) if name in self.negative else None,
                "Yes" if name in self.worsened else "No",
            ]
            rows.append(Row([Name(name), *cells]))
        notes = [_SKEW()]
        if self.options.transform is None:
            notes = [paragraph([*notes, _TRY_TRANSFORM()])]
        if len(self.harmed) > _MOST_ROWS:
            notes.append(_HARMED_SHOWN(n=_MOST_ROWS, total=len(self.harmed)))
        columns = ["Feature", "Skewness", "Values made negative", "Batches further apart"]
        return Table("Features that ComBat harmed", columns, rows, notes=notes)

    def _plots(self) -> dict[str, Plot]:
        caption = (
            "The first two principal components of the features' normal scores before and after "
            "ComBat, and each feature's batch effect. Above the line, ComBat enlarged it."
        )
        return {"batches": Plot(caption, self._draw)}

    def _draw(self) -> "Figure":
        from radstats.figures.batches import batches_plot

        before, after = (each["share"].to_numpy() for each in self._effects())
        return batches_plot(
            [_components(rows.block) for rows in (self.before, self.after)],
            self.before.batches,
            self.column,
            (before, after),
            np.isin(self.before.names, self.harmed),
        )

    def _methods(self) -> list[Note]:
        sentences = [
            *self.options.sentences(self.column),
            _ALL_ROWS(n=len(self.before.block)),
            _COMPARED(n=len(self.before.names), tests=self._test),
        ]
        if len(self._rows("auc", "before")):
            folds = _GROUPED_FOLDS if self.clustered else _FOLDS
            sentences.append(_PREDICTED(folds=folds(n=self.n_repeats)))
        return sentences


def _components(block: np.ndarray) -> np.ndarray:
    """Normal scores keep the outliers of skewed features from taking both components."""
    ranks = stats.rankdata(block, axis=0, nan_policy="omit")
    scores = np.nan_to_num(special.ndtri(ranks / (np.isfinite(ranks).sum(axis=0) + 1)))
    left, values, right = np.linalg.svd(scores - scores.mean(axis=0), full_matrices=False)
    # A fixed sign lets the two panels be compared.
    components = (left * values * np.where(right.sum(axis=1) < 0, -1, 1))[:, :2]
    return np.pad(components, [(0, 0), (0, 2 - components.shape[1])])
