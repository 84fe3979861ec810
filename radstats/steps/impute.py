"""Fill in missing predictors with values learnt from training rows."""

from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from radstats.data.formula.terms import level_codes
from radstats.data.layout import Layout
from radstats.data.sample import Filled, Sample
from radstats.errors import DataError, OptionError, check_choice, check_count, listed
from radstats.notes import Note, Sentence, names
from radstats.outcomes.kind import OutcomeKind
from radstats.stats.imputation.chained_equations import N_DONORS, N_ROUNDS
from radstats.steps.base import Learnt, Step
from radstats.steps.expected_values import ExpectedValues
from radstats.tables.cells import Cell, Count, Name, Number, Percent
from radstats.tables.table import Row, Table

_MOST_ROWS = 60
_N_IMPUTATIONS = 20
_MOST_IMPUTATIONS = 1000

_LOST = Sentence("impute_lost", "a predictor had no observed value and was left out")
_NONE_MISSING = Sentence("impute_none_missing", "No predictor was missing in the training {#rows}.")
_FILLED = Sentence(
    "impute_filled",
    "Missing predictors were filled in for {n} of {total} {#rows}. Coefficients treat the fills "
    "as observed: they describe this prediction model, and a term correlated with an incomplete "
    "variable can take the credit for it.",
)
_UNOBSERVED = Sentence("impute_unobserved", "Never observed, so left out: {columns}.")
_OTHERS_COMPLETE = Sentence(
    "impute_others_complete", "Predictors that are not listed were complete."
)
_EMPTIEST = Sentence(
    "impute_emptiest", "The {n} emptiest of {total} incomplete predictors are shown."
)
_CAPTION = Sentence("impute_caption", "Missing predictors in the {n} training {#rows}")
_CENTRES = {"median": Sentence("impute_median", "median"), "mean": Sentence("impute_mean", "mean")}
_METHODS = Sentence(
    "impute_methods",
    "Any missing predictors were filled in once with their {method} in the training {#rows}, or "
    "the commonest value of a binary or categorical variable; the outcome was neither used nor "
    "imputed.",
)
_DRAWN = Sentence(
    "impute_drawn",
    "Predictors were missing in {n} of {total} {#rows}, and were taken to be missing at random.",
)
_UNPAIRED = Sentence(
    "impute_unpaired",
    "Drawn row by row, as too few patients have two values to show how alike a patient's rows are: "
    "{columns}. If a value belongs to the patient, put it in all the patient's rows.",
)
_CHAINED = Sentence(
    "impute_chained",
    "Missing values of the regression's terms were taken to be missing at random, and were imputed "
    "{n} times by {rounds} rounds of chained equations ({@van Buuren and Groothuis-Oudshoorn "
    "2011}): numbers by predictive mean matching with {donors} donors, and categories by logistic "
    "or multinomial regression.",
)
_EQUATIONS = Sentence(
    "impute_equations",
    "The imputation models included the regression's terms and {outcome}, and estimates were "
    "pooled by Rubin's rules ({@Rubin 1987}).",
)
_OUTCOMES = {
    "survival": Sentence(
        "impute_event_and_hazard",
        "the event indicator and the Nelson–Aalen cumulative hazard ({@White and Royston 2009})",
    ),
    "competing": Sentence(
        "impute_each_cause",
        "the indicator and Nelson–Aalen cumulative hazard of {#event} and of the competing events "
        "({@White and Royston 2009})",
    ),
}
_OUTCOME = Sentence("impute_outcome", "the outcome")
_EXPECTED = Sentence(
    "impute_expected",
    "A missing value in a held-out or new patient, or in any other step, was replaced by its "
    "expected value or likeliest level given the {#row}'s other predictors, without the outcome.",
    detail=True,
)


@dataclass(frozen=True)
class Imputation(Learnt):
    """A fill for every predictor, since new rows may lack what training rows had.

    ``labels`` names the fills that are levels, ``missing`` counts the training gaps of the columns
    that had any, and ``unobserved`` columns had nothing else.
    """

    _stated: ClassVar[Sentence] = _FILLED
    _heading: ClassVar[str] = "Filled with"

    fills: dict[str, float]
    labels: dict[str, str]
    missing: dict[str, int]
    unobserved: tuple[str, ...]
    n_rows: int
    n_incomplete: int

    def apply(self, sample: Sample) -> Sample:
        sample = self._observed(sample)
        fills = np.array([self.fills[name] for name in sample.names])
        named = {
            name: np.where(np.isnan(values), self.fills[name], values)
            for name, values in sample.named.items()
        }
        block = np.where(np.isnan(sample.block), fills, sample.block)
        return replace(sample, block=block, named=named)

    def unit(self, before: str | None) -> str | None:
        return before

    def incidents(self) -> tuple[str, ...]:
        return (_LOST(),) if self.unobserved else ()

    def estimates(self) -> list[dict[str, Any]]:
        return [
            {"statistic": "missing_share", "term": name, "estimate": count / self.n_rows}
            for name, count in self.missing.items()
        ]

    def notes(self) -> tuple[str, ...]:
        if not self.missing:
            return (_NONE_MISSING(),)
        notes = [self._stated(n=self.n_incomplete, total=self.n_rows)]
        if self.unobserved:
            notes.append(_UNOBSERVED(columns=names(self.unobserved)))
        return tuple(notes)

    def tables(self) -> dict[str, Table]:
        if not self.missing:
            return {}
        worst = sorted(self.missing.items(), key=lambda item: -item[1])
        rows = [
            Row([Name(name), Count(count), Percent(count / self.n_rows), self._shown(name)])
            for name, count in worst[:_MOST_ROWS]
        ]
        note = _OTHERS_COMPLETE()
        if len(worst) > _MOST_ROWS:
            note = _EMPTIEST(n=_MOST_ROWS, total=len(worst))
        caption = _CAPTION(n=self.n_rows)
        columns = ["Variable", "Missing", "Share", self._heading]
        return {"missing": Table(caption, columns, rows, notes=[note])}

    def _observed(self, sample: Sample) -> Sample:
        terms = sample.terms
        for name in self.unobserved:
            terms = terms.without(name)
        return sample.view((name for name in sample.names if name in self.fills), terms)

    def _shown(self, name: str) -> Cell:
        if name in self.unobserved:
            return None
        return self.labels[name] if name in self.labels else Number(self.fills[name])


@dataclass(frozen=True)
class MultipleImputation(Imputation):
    """It gives any row expected values, and marks them for the final regression to draw afresh.

    ``fills`` are for the variables that have too few patients to be ``expected``. The draws of
    ``unpaired`` ones cannot use a patient's other values.
    """

    _stated: ClassVar[Sentence] = _DRAWN
    _heading: ClassVar[str] = "Imputed as"

    expected: ExpectedValues
    n_imputations: int
    seed: int
    unpaired: tuple[str, ...]

    def apply(self, sample: Sample) -> Sample:
        sample = self._observed(sample)
        variables, x = sample.predictors()
        gaps = np.isnan(x)
        if not gaps.any():
            return sample
        gappy, x = np.flatnonzero(gaps.any(axis=0)), self.expected.filled(variables, x)
        sample = super().apply(sample.with_values({variables[j]: x[:, j] for j in gappy}))
        cells = {variables[j]: gaps[:, j] for j in gappy}
        return replace(sample, filled=Filled(cells, self.n_imputations, self.seed))

    def notes(self) -> tuple[str, ...]:
        if not self.unpaired:
            return super().notes()
        return (*super().notes(), _UNPAIRED(columns=names(self.unpaired)))

    def to_draw(self) -> tuple[str, ...]:
        return tuple(self.missing)

    def _shown(self, name: str) -> Cell:
        if name in self.unobserved:
            return None
        return "A category" if name in self.labels else "A number"


@dataclass(frozen=True, kw_only=True)
class Impute(Step):
    """Fill gaps in the feature block and in the columns that named terms read.

    The outcome is never imputed, and never bears on the values of a held-out or new patient.

    Parameters
    ----------
    method
        With ``"median"`` or ``"mean"``, a number gets that of the training rows. A category, or a
        number with only two values, gets the commonest; a tie goes to the first. A regression then
        gives no intervals or p-values.

        With ``"multiple"``, a regression's terms are drawn by chained equations that hold the
        outcome, and its coefficients and tests are pooled by Rubin's rules. Other steps, and new
        patients, get each gap's expected value given the row's other predictors.
    n_imputations
        For ``"multiple"``. Take at least the percentage of rows that are incomplete.

    See Also
    --------
    check_data

    References
    ----------
    Rubin (1987); Barnard and Rubin (1999); White and Royston (2009); van Buuren and
    Groothuis-Oudshoorn (2011).

    Examples
    --------
    >>> import radstats as rs
    >>> nodules = rs.datasets.lidc()
    >>> nodules.loc[:9, "diameter"] = None
    >>> fit = rs.Logistic("malignant ~ diameter", steps=[rs.Impute()]).fit(nodules)
    >>> bool(fit.rows_used.all())
    True
    >>> model = rs.Logistic("malignant ~ diameter", steps=[rs.Impute(method="multiple")])
    >>> model.fit(nodules).get("odds_ratio", term="diameter").lower > 1
    True
    """

    title = Sentence("step_impute", "Imputation")()
    role = "transforms"
    imputes = True
    tolerates_missing = True

    method: str = "median"
    n_imputations: int = _N_IMPUTATIONS
    # The name of the kind of outcome that Methods describe.
    _kind: str = field(default="", init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        check_choice("method", self.method, [*_CENTRES, "multiple"])
        check_count("n_imputations", self.n_imputations, least=2)
        if self.n_imputations > _MOST_IMPUTATIONS:
            raise OptionError(f"n_imputations can be {_MOST_IMPUTATIONS:,} at most.")
        if self.n_imputations != _N_IMPUTATIONS and not self.needs_pooling:
            raise OptionError(
                f"The {self.method} fills each gap once. For n_imputations, add method='multiple'."
            )

    @property
    def uses_outcome(self) -> bool:
        # The draws that read it belong to the final regression, whose pooled tests allow for them.
        return False

    @property
    def needs_pooling(self) -> bool:
        return self.method == "multiple"

    def for_outcome(self, kind: OutcomeKind[Any]) -> "Impute":
        described = replace(self)
        object.__setattr__(described, "_kind", kind.name)
        return described

    def for_study(self, layout: Layout, data: pd.DataFrame) -> "Impute":
        empty = data[[*layout.named, *layout.block]].isna().all()
        if empty.any():
            raise DataError(
                f"There is no value at all in {listed(empty.index[empty])}, so nothing to impute "
                "from. Check the join that brought it in, or take it out of the formula."
            )
        return self

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Imputation:
        variables, x = sample.predictors()
        names, gaps = np.array(variables, dtype=object), np.isnan(x)
        counts = gaps.sum(axis=0)
        observed = counts < len(x)
        ordered, n = np.sort(x[:, observed], axis=0), len(x) - counts[observed]
        columns = np.arange(len(n))
        centres = (ordered[(n - 1) // 2, columns] + ordered[n // 2, columns]) / 2
        if self.method != "median":
            centres = np.nanmean(ordered, axis=0)
        fills = dict(zip(names[observed], centres.tolist(), strict=True))

        labels = {}
        two_valued = (np.diff(ordered, axis=0) > 0).sum(axis=0) < 2
        for j, name in enumerate(names[observed]):
            levels = sample.terms.levels.get(name)
            if levels is not None or two_valued[j]:
                values, frequencies = np.unique(ordered[: n[j], j], return_counts=True)
                fills[name] = float(values[frequencies.argmax()])
                labels[name] = f"{fills[name]:g}"
            if levels is not None:
                labels[name] = str(levels[level_codes(levels).tolist().index(fills[name])])
        missing = {name: int(count) for name, count in zip(names, counts, strict=True) if count}
        n_incomplete = int(gaps.any(axis=1).sum())
        once = Imputation(fills, labels, missing, tuple(names[~observed]), len(x), n_incomplete)
        if not self.needs_pooling:
            return once
        return MultipleImputation(
            **vars(once),
            expected=ExpectedValues.of(sample, labels),
            n_imputations=self.n_imputations,
            seed=seed,
            unpaired=sample.unpaired_predictors(),
        )

    def methods(self) -> Note | list[Note]:
        if not self.needs_pooling:
            return _METHODS(method=_CENTRES[self.method]())
        return [
            _CHAINED(n=self.n_imputations, rounds=N_ROUNDS, donors=N_DONORS),
            _EQUATIONS(outcome=_OUTCOMES.get(self._kind, _OUTCOME)()),
            _EXPECTED(),
        ]
