"""The fit of a regression model: coefficients, ratios, and p-values only where they hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd

from radstats.data.outcome import Outcome
from radstats.data.sample import Sample
from radstats.errors import OptionError
from radstats.models.chain import TrainedChain
from radstats.models.display.equation import equation_table, equation_tables
from radstats.models.display.nomogram import nomogram_of
from radstats.models.display.spreads import Spread, spreads_from_case_mix
from radstats.models.display.units import Per, Units
from radstats.models.fit import Fit
from radstats.models.pooled import pooled_regression
from radstats.models.regression.anova import POOLED_TEST, TermTests, hypotheses_of
from radstats.models.regression.coefficient_table import CoefficientTable, ratio_rows
from radstats.models.regression.linear import LinearFit
from radstats.models.regression.missing_information import (
    FRACTION,
    POOLED_COLUMNS,
    missing_information_table,
)
from radstats.models.regression.withholding import (
    TEST_THE_SIGNATURE,
    Flaw,
    after,
    caveat,
    flaws_of,
    inference_columns,
    remedy,
    without_inference,
)
from radstats.models.signature.by_outcome import score_plots
from radstats.models.signature.chain import SignatureChain
from radstats.models.signature.learnt import ScoredChain
from radstats.models.training_data.leak import LEAKED, USE_SIGNATURE
from radstats.notes import LABELLED, Note, Sentence, paragraph
from radstats.outcomes.kind import Line
from radstats.result import FIELDS, Plot, marked_simulated, tidy_frame
from radstats.runner.parallel import one_blas_thread
from radstats.stats.regression.coefficients import INTERCEPT
from radstats.stats.regression.rubin import PooledRegression
from radstats.tables.table import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RECALIBRATED = Sentence(
    "coefficients_recalibrated", "A recalibrated coefficient has no interval or {p}-value."
)
_COUNT = Sentence("coefficients_count", "{n} coefficients")
_CUTOFF = Sentence("coefficients_cutoff", "Cutoff ({label}): {value:.4g}")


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
                f"already fits their outcomes. {TEST_THE_SIGNATURE()}"
            )
        return self._chain.transformed_training(self._require_training("Inference").sample)

    def _rescaled(self, line: Line) -> Self:
        rows = self._coefficients.assign(estimate=list(self._final.by_term().values()))
        # The development sample's errors do not describe a coefficient that was changed.
        changed = (rows["term"] == INTERCEPT) | (line.slope != 1)
        rows.loc[changed, inference_columns(rows)] = np.nan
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
        ratios = ratio_rows(rows).assign(statistic=self._ratio)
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
                    f"gave these coefficients. {TEST_THE_SIGNATURE()}"
                )
            return self._annotated(self._main_table(naive=True), main=True)
        return super().table(name)

    def equation(
        self, name: str | None = None, *, times: float | Sequence[float] | None = None
    ) -> Table:
        """The model written out, from the columns of the data to the risk.

        For ``Cox`` it has the baseline survival at ``times``, or else at round times. A signature
        of many features has an equation of its own, by its ``name``. With ``competing=``, the name
        ``"hazards"`` gives both baseline hazards, up to the last of ``times``.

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
                f"Likelihood-ratio tests do not hold after {after(self._flaws())}. "
                f"{self._remedy()} Or use rs.compare on models with and without the terms."
                + (customary if self._final.penalty is None else "")
            )
        hypotheses = hypotheses_of(self._final, variables)
        clusters = sample.clusters if is_clustered(self) else None
        regression = pooled_regression(self._final, sample, clusters)
        statistic = POOLED_TEST if isinstance(regression, PooledRegression) else "likelihood_ratio"
        rows = [
            {"statistic": statistic, "term": label}
            | regression.likelihood_ratio(regression.positions(columns))
            for label, columns in hypotheses.items()
        ]
        return TermTests(
            estimates=tidy_frame(rows),
            notes=(self._counts.sentence(), *caveat(self._flaws(), naive=True)),
            source=self.source,
            clustered=is_clustered(self),
        )

    def concerns(self) -> list[str]:
        count = len(self._final.columns)
        return self._sample_concerns(_COUNT(n=count), count)

    def _flaws(self) -> list[Flaw]:
        return flaws_of(
            selected=self._after_selection, filled=self._after_imputation, pooled=self._is_pooled
        )

    def _remedy(self) -> Note:
        if isinstance(self._chain, ScoredChain):
            return TEST_THE_SIGNATURE()
        if LEAKED.among(self.notes):
            return USE_SIGNATURE
        return remedy(
            selected=self._after_selection, filled=self._after_imputation, pooled=self._is_pooled
        )

    def _shown(self, *, naive: bool) -> pd.DataFrame:
        if self._flaws() and not naive:
            return without_inference(self._coefficients)
        return self._coefficients

    def _tables(self) -> dict[str, Table]:
        return super()._tables() | self._pooling_tables() | self._equation_tables()

    def _equation_tables(self, times: Sequence[float] | None = None) -> dict[str, Table]:
        return equation_tables(self, times)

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

    def _coefficient_table(self, *, naive: bool) -> CoefficientTable:
        has_signature = isinstance(self._chain, ScoredChain)
        rows = self._shown(naive=naive)
        return CoefficientTable(rows, self._ratio, self._units, self.estimates, has_signature)

    def _main_table(self, *, naive: bool = False) -> Table:
        shown = self._coefficient_table(naive=naive)
        table = shown.for_manuscript(self.title, self._level, self._final.design)
        return table.with_notes(*caveat(self._flaws(), naive=shown.is_tested))

    def __repr__(self) -> str:
        cutoffs = [_CUTOFF(label=cutoff.label, value=cutoff.value) for cutoff in self.cutoffs]
        table = self._coefficient_table(naive=False).for_terminal(
            LABELLED(label=self.title, text=self.description),
            self._chain.units(),
            [*self._footer, *cutoffs],
        )
        withheld = [paragraph([why, self._remedy()]) for why in caveat(self._flaws(), naive=False)]
        return repr(self._annotated(table.with_notes(*withheld), main=True))


def is_clustered(fit: Fit) -> bool:
    """Whether some patient has several rows. Otherwise a sandwich would only add noise."""
    return fit._counts.patients not in (None, fit._counts.rows)


def coefficient_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """With every field of an estimate, and those of pooling if it has them."""
    return rows.reindex(columns=["term", *FIELDS, *rows.columns.intersection(POOLED_COLUMNS)])
