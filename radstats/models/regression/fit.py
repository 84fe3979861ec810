"""The fit of a regression model: coefficients, ratios, and p-values only where they hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from radstats.data.formula.terms import term_label, variables_of
from radstats.data.outcome import Outcome
from radstats.data.sample import Sample
from radstats.errors import OptionError, check_choice
from radstats.models.chain import TrainedChain
from radstats.models.display.equation import equation_table, equation_tables
from radstats.models.display.nomogram import nomogram_of
from radstats.models.display.spreads import Spread, spreads_from_case_mix
from radstats.models.display.units import Per, Units
from radstats.models.fit import Fit
from radstats.models.pooled import pooled_regression
from radstats.models.regression.anova import POOLED_TEST, TermTests
from radstats.models.regression.linear import LinearFit, term_cell
from radstats.models.regression.missing_information import (
    FRACTION,
    POOLED_COLUMNS,
    missing_information_table,
)
from radstats.models.signature.by_outcome import score_plots
from radstats.models.signature.chain import SignatureChain
from radstats.models.signature.learnt import ScoredChain
from radstats.models.training_data.concerns import collinear_predictors
from radstats.models.training_data.leak import LEAKED, USE_SIGNATURE
from radstats.notes import LABELLED, Note, Sentence, paragraph
from radstats.outcomes.kind import Line
from radstats.result import FIELDS, Plot, marked_simulated, tidy_frame
from radstats.runner.parallel import one_blas_thread
from radstats.stats.regression.coefficients import INTERCEPT
from radstats.stats.regression.rubin import PooledRegression
from radstats.tables.cells import Cell, Number, Percent, PValue, Text
from radstats.tables.statistics import cell_for, label_for
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AFTER_SELECTION = Sentence(
    "coefficients_after_selection", "selection or shrinkage on the same outcome"
)
_CHOSEN = Sentence("coefficients_chosen", "the features were chosen on these outcomes")
_AFTER_IMPUTATION = Sentence("coefficients_after_imputation", "single imputation")
_FILLED = Sentence("coefficients_filled", "missing predictors were filled in")
_RECALIBRATED = Sentence(
    "coefficients_recalibrated", "A recalibrated coefficient has no interval or {p}-value."
)
_COUNT = Sentence("coefficients_count", "{n} coefficients")
_AFTER = Sentence("coefficients_after", "{flaws:*, or after }")
_NAIVE = Sentence(
    "coefficients_naive",
    "Naive intervals and {p}-values: they ignore that {ignored:* and that }, and overstate the "
    "evidence.",
)
_WITHHELD = Sentence(
    "coefficients_withheld",
    "No intervals or {p}-values are given, because ordinary ones do not hold after {flaws}.",
)
_TEST_THE_SIGNATURE = Sentence(
    "coefficients_test_the_signature",
    "rs.added_value tests what the features add, and rs.evaluate tests each term in new patients.",
)
_SEE_INFER = Sentence("coefficients_see_infer", "See rs.infer.")
_INFER_ON_COMPLETE = Sentence(
    "coefficients_infer_on_complete",
    "To test terms, use rs.infer on the complete rows, or with Impute(method='multiple') if only "
    "named terms have gaps.",
)
_FIT_COMPLETE = Sentence(
    "coefficients_fit_complete",
    "To test terms, use Impute(method='multiple'), or fit the complete rows.",
)
_KEEP_NAMES = Sentence(
    "coefficients_keep_names",
    "Features that a step made of incomplete ones cannot be imputed again. To test terms, leave "
    "out that step, or fit the complete rows.",
)
_WITH_COPIES = Sentence(
    "coefficients_with_copies",
    "In brackets: how often the feature, or one of its near-copies, was selected.",
)
_PER_STATED_UNIT = Sentence(
    "coefficients_per_stated_unit",
    "Coefficients and ratios are per the amount stated after the term, or else per unit or against "
    "the reference level.",
)
_PER_UNIT = Sentence(
    "coefficients_per_unit", "{ratio}s are per unit, or against the reference level."
)
_CUTOFF = Sentence("coefficients_cutoff", "Cutoff ({label}): {value:.4g}")


class _Flaw(NamedTuple):
    """Why ordinary inference fails: what it comes after, and what it ignores."""

    after: str
    ignored: str


_SELECTION = _Flaw(_AFTER_SELECTION(), _CHOSEN())
_IMPUTATION = _Flaw(_AFTER_IMPUTATION(), _FILLED())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RegressionFit(Fit):
    """``coefficients`` holds the customary inference, which is shown only where it holds."""

    _ratio: ClassVar[str]

    _coefficients: pd.DataFrame
    _after_selection: bool
    _level: float
    _footer: tuple[str, ...] = ()
    _spreads: tuple[Spread, ...] = ()
    _per: Per = field(default=None, metadata={"saved": False})

    @property
    def _chain(self) -> TrainedChain:
        assert isinstance(self._predictor, TrainedChain)
        return self._predictor

    @property
    def _final(self) -> LinearFit:
        assert isinstance(self._chain.final, LinearFit)
        return self._chain.final

    @property
    def _units(self) -> Units:
        spreads = self._spreads or spreads_from_case_mix(self._chain, self._case_mix, self._spans)
        return Units.of(self._chain, spreads, self._per)

    @property
    def _is_pooled(self) -> bool:
        return any(stage.learnt.to_draw() for stage in self._chain.stages)

    def _training_rows(self) -> Sample:
        """The rows as the final fit learnt from them."""
        if isinstance(self._chain, ScoredChain):
            raise OptionError(
                "No ordinary test holds in the rows that a Signature learnt from, since its score "
                f"already fits their outcomes. {_TEST_THE_SIGNATURE()}"
            )
        return self._chain.transformed_training(self._require_training("Inference").sample)

    def _rescaled(self, line: Line) -> Self:
        rows = self._coefficients.assign(estimate=list(self._final.by_term().values()))
        # The development sample's errors do not describe a coefficient that was changed.
        changed = (rows["term"] == INTERCEPT) | (line.slope != 1)
        rows.loc[changed, _inference(rows)] = np.nan
        notes = self.notes
        if changed.any():
            notes = tuple(dict.fromkeys([*notes, _RECALIBRATED()]))
        kept = self.estimates[~self.estimates["statistic"].isin(["coefficient", self._ratio])]
        return replace(
            self, _coefficients=rows, estimates=kept, _footer=(), notes=notes
        )._with_estimates()

    def _with_estimates(self) -> Self:
        """Put the coefficients and their ratios at the head of ``tidy()``."""
        rows = self._shown(naive=False).assign(statistic="coefficient")
        ratios = self._ratios(rows).assign(statistic=self._ratio)
        parts = [part for part in (rows, ratios, self.estimates) if len(part)]
        return replace(self, estimates=tidy_frame(pd.concat(parts))) if parts else self

    def table(self, name: str | None = None, *, per: Per = None, naive: bool = False) -> Table:
        """A table of the fit.

        Parameters
        ----------
        per
            What ratios are per: ``"sd"``, ``"iqr"`` or a step, for every numeric term or by name,
            as in ``{"age": 10, "volume": "iqr"}``. Otherwise features and signatures are per SD,
            and named terms per unit or a readable power of ten. ``tidy()`` is always per unit.
        naive
            Show the intervals that are withheld, labelled.

        Returns
        -------
        Table

        See Also
        --------
        associations
        """
        if per is not None:
            return replace(self, _per=per).table(name, naive=naive)
        if naive and name in (None, "model"):
            if isinstance(self._chain, ScoredChain):
                raise OptionError(
                    "Beside a Signature there are no naive intervals, since no ordinary regression "
                    f"gave these coefficients. {_TEST_THE_SIGNATURE()}"
                )
            return self._annotated(self._main_table(naive=True), main=True)
        return super().table(name)

    def equation(
        self, name: str | None = None, *, times: float | Sequence[float] | None = None
    ) -> Table:
        """The model written out, from the columns of the data to the risk.

        For ``Cox`` it has the baseline survival at ``times``, or else at round times. A signature
        of many features has an equation of its own, by its ``name``.

        Returns
        -------
        Table

        See Also
        --------
        nomogram
        """
        return self._annotated(equation_table(self, name, times), main=False)

    def plot(
        self, name: str | None = None, *, times: float | Sequence[float] | None = None
    ) -> "Figure":
        """Draw a figure by name. The ``"nomogram"`` of a Cox model needs ``times``."""
        if name == "nomogram" or (name is None and (times is not None or not self.plots())):
            return self.nomogram(times=times).draw()
        if times is not None:
            raise OptionError("Only the nomogram takes times=.")
        return super().plot(name)

    def nomogram(self, *, times: float | Sequence[float] | None = None) -> Plot:
        """The nomogram with its caption, to put in a report.

        Returns
        -------
        Plot

        See Also
        --------
        equation
        """
        caption = (
            "Nomogram. Read each variable's points from the top scale, add them, and read the "
            "risk below the total"
        )
        plot = Plot(caption, lambda: nomogram_of(self, times).plot(), in_report=False)
        return marked_simulated(plot) if self.source.simulated else plot

    def anova(self, *variables: str, naive: bool = False) -> TermTests:
        """Likelihood-ratio tests: of each term with its interactions, or of ``variables`` jointly.

        After multiple imputation they are pooled Wald tests (D1). After selection or single
        imputation they do not hold, and need ``naive=True``.

        Returns
        -------
        TermTests

        See Also
        --------
        infer, compare
        """
        self._require_training("anova()")
        sample = self._training_rows()
        if self._final.penalty is not None or (self._flaws() and not naive):
            customary = " anova(naive=True) gives the customary tests."
            raise OptionError(
                f"Likelihood-ratio tests do not hold after {self._after()}. {self._remedy()} Or "
                "use rs.compare on models with and without the terms."
                + (customary if self._final.penalty is None else "")
            )
        hypotheses = self._hypotheses(variables)
        clusters = sample.clusters if self._layout.cluster else None
        regression = pooled_regression(self._final, sample, clusters)
        statistic = POOLED_TEST if isinstance(regression, PooledRegression) else "likelihood_ratio"
        rows = [
            {"statistic": statistic, "term": label}
            | regression.likelihood_ratio(regression.positions(columns))
            for label, columns in hypotheses.items()
        ]
        return TermTests(
            estimates=tidy_frame(rows),
            notes=(self._counts.sentence(), *self._caveat(naive=True)),
            source=self.source,
            clustered=self._layout.cluster is not None,
        )

    def concerns(self) -> list[str]:
        count = len(self._final.columns)
        return self._sample_concerns(_COUNT(n=count), count)

    def _flaws(self) -> list[_Flaw]:
        # Multiple imputation fills a signature's features once, which adds no second reason.
        filled = self._after_imputation and not (self._after_selection and self._is_pooled)
        flaws = {_SELECTION: self._after_selection, _IMPUTATION: filled}
        return [flaw for flaw, holds in flaws.items() if holds]

    def _after(self) -> str:
        return _AFTER(flaws=[flaw.after for flaw in self._flaws()])

    def _caveat(self, *, naive: bool) -> list[str]:
        """Why inference is withheld, or is naive; nothing where it holds."""
        if not self._flaws():
            return []
        if naive:
            return [_NAIVE(ignored=[flaw.ignored for flaw in self._flaws()])]
        return [_WITHHELD(flaws=self._after())]

    def _remedy(self) -> Note:
        if isinstance(self._chain, ScoredChain):
            return _TEST_THE_SIGNATURE()
        if LEAKED.among(self.notes):
            return USE_SIGNATURE
        if not self._after_imputation:
            return _SEE_INFER()
        if self._is_pooled:
            return _KEEP_NAMES()
        return _INFER_ON_COMPLETE() if self._after_selection else _FIT_COMPLETE()

    def _tables(self) -> dict[str, Table]:
        return super()._tables() | self._pooling_tables() | equation_tables(self)

    def _pooling_tables(self) -> dict[str, Table]:
        shown = self._shown(naive=False)
        if FRACTION not in shown or shown[FRACTION].isna().all():
            return {}
        return {FRACTION: missing_information_table(shown)}

    def _plots(self) -> dict[str, Plot]:
        if not isinstance(self._chain, ScoredChain):
            return super()._plots()
        by_outcome = score_plots(
            self._chain.signatures,
            self._layout.response,
            lambda: self._held_out_scores,
            "{} by outcome. Each score is from a signature learnt without that patient",
            in_report=self._training is not None,
        )
        return by_outcome | super()._plots()

    @cached_property
    def _held_out_scores(self) -> tuple[Outcome, np.ndarray]:
        """The outcomes, and the scores that set the weights. A fit keeps none, so redo them."""
        training = self._require_training("The figure of scores by outcome")
        assert isinstance(training.procedure, SignatureChain)
        assert isinstance(self._chain, ScoredChain)
        with one_blas_thread():
            held_out = training.procedure.held_out(training.sample, seed=training.seed, n_jobs=1)
        scales = [score.scale for score in self._chain.signatures.scores]
        return training.sample.outcome, held_out.centred() / scales

    def _hypotheses(self, variables: tuple[str, ...]) -> dict[str, list[int]]:
        design, features = self._final.design, self._final.features
        terms = {term_label(term): term for term in design.terms.products}
        owners = [*(terms[owner] for owner in design.owners), *((f"`{n}`",) for n in features)]
        if not owners:
            raise OptionError("The model has no terms to test.")
        for variable in variables:
            check_choice("variable", variable, [*design.terms.variables, *features])
        if variables:
            reading = [j for j, term in enumerate(owners) if {*variables} & {*variables_of(term)}]
            return {" + ".join(variables): reading}
        hypotheses = {}
        for term in dict.fromkeys(owners):
            columns = [j for j, other in enumerate(owners) if set(term) <= set(other)]
            hypotheses[term_label(term)] = columns
            if len(term) == 1 and term[0].startswith("rcs("):
                bends = [j for j in columns if "'" in self._final.columns[j]]
                hypotheses[f"{term_label(term)}, nonlinear part"] = bends
        return hypotheses

    def _shown(self, *, naive: bool) -> pd.DataFrame:
        if self._flaws() and not naive:
            rows = self._coefficients.drop(columns=list(POOLED_COLUMNS), errors="ignore")
            return rows.assign(**dict.fromkeys(_inference(rows), np.nan))
        return self._coefficients

    def _ratios(self, rows: pd.DataFrame) -> pd.DataFrame:
        # One column of a spline cannot change alone, so it has no ratio.
        rows = rows[(rows["term"] != INTERCEPT) & ~rows["term"].str.contains("rcs(", regex=False)]
        with np.errstate(over="ignore"):
            limits = {name: np.exp(rows[name]) for name in ("estimate", "lower", "upper")}
        return rows.assign(se=np.nan, **limits)

    def _frequencies(self, heading: str) -> tuple[dict[str, list[Cell]], list[str]]:
        """The column of selection frequencies, if a step has them, and a note on it."""

        def by_term(statistic: str) -> dict[str, Percent]:
            rows = self.estimates[self.estimates["statistic"] == statistic]
            return {row.term: Percent(row.estimate) for row in rows.itertuples()}

        own, shared = by_term("selection_frequency"), by_term("group_selection_frequency")
        terms = self._coefficients["term"]
        if isinstance(self._chain, ScoredChain) and own.keys().isdisjoint(terms):
            return {}, []
        cells: list[Cell] = [
            Text("{} ({})", own[term], shared[term]) if term in shared else own.get(term)
            for term in terms
        ]
        copies: list[str] = [_WITH_COPIES()] if shared.keys() & set(terms) else []
        return {heading: cells} if own else {}, copies

    def _main_table(self, *, naive: bool = False) -> Table:
        units = self._units
        shown = units.scaled(self._shown(naive=naive))
        ratios = self._ratios(shown).set_index("term")[list(FIELDS)].reindex(shown["term"])
        tested = bool(shown["p_value"].notna().any())
        label = label_for(self._ratio)
        heading = f"{label} ({100 * self._level:g}% CI)" if tested else label
        columns: dict[str, list[Cell]] = {
            "Term": [units.cell(term) for term in shown["term"]],
            "Coefficient": [Number(value) for value in shown["estimate"]],
            heading: [
                None
                if np.isnan(r.estimate)
                else cell_for(self._ratio, r.estimate, r.lower, r.upper)
                for r in ratios.itertuples()
            ],
        }
        if tested:
            columns["p"] = [PValue(p) for p in shown["p_value"]]
        frequencies, copies = self._frequencies("Selection frequency")
        columns |= frequencies
        rows = [Row(cells) for cells in zip(*columns.values(), strict=True)]
        is_stated = any(units[term].words for term in shown["term"])
        notes = [_PER_STATED_UNIT() if is_stated else _PER_UNIT(ratio=label), *copies]
        notes += self._caveat(naive=tested)
        return Table(self.title, list(columns), rows, notes=notes)

    def __repr__(self) -> str:
        shown = self._shown(naive=False)
        units = self._units
        ratios = self._ratios(units.scaled(shown)).set_index("term")["estimate"]
        columns: dict[str, list[Cell]] = {
            "": [term_cell(term, self._chain.units()) for term in shown["term"]],
            "Estimate": [Number(value) for value in shown["estimate"]],
        }
        if shown["p_value"].notna().any():
            columns["Std. error"] = [Number(se) for se in shown["se"]]
            wald = [Number(z, 2) for z in shown["estimate"] / shown["se"]]
            columns["t" if FRACTION in shown else "z"] = list(wald)
            columns["p"] = [PValue(p) for p in shown["p_value"]]
            if FRACTION in shown:
                columns["FMI"] = [Number(fraction, 2) for fraction in shown[FRACTION]]
        columns[label_for(self._ratio)] = [
            cell_for(self._ratio, ratios[term]) if term in ratios else None
            for term in shown["term"]
        ]
        if any(units[term].size != 1 for term in shown["term"]):
            columns["Ratio per"] = [units[term].words for term in shown["term"]]
        frequencies, copies = self._frequencies("Selected")
        columns |= frequencies
        cutoffs = [_CUTOFF(label=cutoff.label, value=cutoff.value) for cutoff in self.cutoffs]
        withheld = [paragraph([caveat, self._remedy()]) for caveat in self._caveat(naive=False)]
        table = Table(
            LABELLED(label=self.title, text=self.description),
            list(columns),
            [Row(cells) for cells in zip(*columns.values(), strict=True)],
            notes=[*self._footer, *cutoffs, *copies, *withheld],
        )
        return repr(self._annotated(table, main=True))


def coefficient_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """With every field of an estimate, and those of pooling if it has them."""
    return rows.reindex(columns=["term", *FIELDS, *rows.columns.intersection(POOLED_COLUMNS)])


def _inference(rows: pd.DataFrame) -> list[str]:
    return [name for name in (*FIELDS[1:], *POOLED_COLUMNS) if name in rows]


def collinear_columns(x: np.ndarray, final: LinearFit) -> tuple[str, ...]:
    """Columns of numeric variables whose variance the other terms inflate more than tenfold."""
    owners = [*final.design.owners, *final.features]
    # The columns of a spline, a category or an interaction are collinear by construction.
    compared = [
        j
        for j, name in enumerate(final.columns)
        if name == owners[j] and ":" not in name and name not in final.aliased
    ]
    if final.penalty is not None:
        return ()
    names = [final.columns[j] for j in compared]
    return tuple(collinear_predictors(pd.DataFrame(x[:, compared], columns=names), names))
