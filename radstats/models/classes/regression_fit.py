"""The fit of a multinomial or an ordinal model."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

import numpy as np
import pandas as pd

from radstats.data.columns import as_frame
from radstats.errors import OptionError
from radstats.models.classes.final import ClassLinearFit
from radstats.models.classes.fit import ClassFit
from radstats.models.classes.odds_check import STATISTIC, OddsCheck
from radstats.models.fit import Fit
from radstats.models.regression.coefficient_table import caption_of, ratio_rows, reference_levels
from radstats.models.regression.fit import RegressionFit, is_clustered
from radstats.models.regression.withholding import caveat
from radstats.models.signature.learnt import ScoredChain
from radstats.notes import LABELLED, Note, Sentence
from radstats.result import tidy_frame
from radstats.stats.regression.coefficients import INTERCEPT
from radstats.tables.cells import Cell, Name, Number, PValue, Text
from radstats.tables.statistics import cell_for
from radstats.tables.table import Row, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AGAINST = Sentence(
    "classes_ratios_against",
    "Odds ratios are of each class against {reference}. They and the coefficients are per the "
    "amount stated after the term, or else per unit or against its reference level.",
)
_HIGHER = Sentence(
    "classes_ratios_higher",
    "Odds ratios are of a higher class, at any cut. They and the coefficients are per the amount "
    "stated after the term, or else per unit or against its reference level.",
)
_TEST_THE_BLOCK = Sentence("classes_test_the_block", "rs.added_value tests what the features add.")
_OWN_SCORES = Sentence(
    "classes_own_scores", "Each class has a score of its own, learnt against the rest."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ClassRegressionFit(ClassFit, RegressionFit):
    """A coefficient's ``level`` is its class. Proportional odds have one only for intercepts."""

    _ratio: ClassVar[str] = "odds_ratio"

    @property
    def _final(self) -> ClassLinearFit:
        assert isinstance(self._chain.final, ClassLinearFit)
        return self._chain.final

    @property
    def _score_names(self) -> tuple[str, ...]:
        return self._chain.signatures.names if isinstance(self._chain, ScoredChain) else ()

    def _with_estimates(self) -> Self:
        terms, levels = zip(*self._final.term_levels(), strict=True)
        rows = self._coefficients.assign(term=terms, level=levels)
        # A class's score has no part in the odds of two other classes.
        absent = rows["term"].isin(self._score_names) & (rows["estimate"] == 0)
        rows = rows[~absent | rows["level"].isna()].reset_index(drop=True)
        return RegressionFit._with_estimates(replace(self, _coefficients=rows))

    def scores(self, data: pd.DataFrame) -> pd.DataFrame:
        """Each signature's score and the linear predictor, on the data's index.

        A multinomial model has both for each class: its log odds against the reference.

        Returns
        -------
        pandas.DataFrame

        See Also
        --------
        Signature, predict
        """
        data, final = as_frame(data), self._final
        scores = super().scores(data)
        if final.reference is None:
            return scores
        known = scores.pop("linear_predictor").notna().to_numpy()
        sample = self._chain.transformed(self.needed.read_predictors(data[known]))
        odds = np.full((len(data), len(final.contrasts)), np.nan)
        odds[known] = final.intercepts + final.sums(sample)
        scores[[f"linear_predictor[{label}]" for label in final.contrasts]] = odds
        return scores

    def nomogram(self, *args: Any, **options: Any) -> NoReturn:
        """Refused: a nomogram reads off one risk."""
        raise OptionError(
            "A model of three or more classes has no nomogram, which reads off one risk. Use "
            "equation(), or set one class against the rest in rs.Logistic."
        )

    def plot(self, name: str | None = None, *, times: Any = None) -> "Figure":
        """Draw a figure by name."""
        if name is None and times is None:
            return Fit.plot(self)
        return super().plot(name, times=times)

    def _remedy(self) -> Note:
        # rs.infer, which the others point to, takes no classes.
        return (
            _TEST_THE_BLOCK()
            if self._after_selection and self._layout.block and not self._score_names
            else super()._remedy()
        )

    def _pooling_tables(self) -> dict[str, Table]:
        rows = self._coefficients
        by_class = (rows["term"] + " (" + rows["level"].astype(object) + ")").fillna(rows["term"])
        return RegressionFit._pooling_tables(
            replace(self, _coefficients=rows.assign(term=by_class))
        )

    def _sections(self, rows: pd.DataFrame) -> Iterator[tuple[Cell, pd.DataFrame]]:
        final = self._final
        if final.reference is None:
            yield None, rows
            return
        for label in final.contrasts:
            yield final.against(label), rows[rows["level"] == label]

    def _main_table(self, *, naive: bool = False) -> Table:
        final, units = self._final, self._units
        shown = units.scaled(self._shown(naive=naive))
        tested = bool(shown["p_value"].notna().any())
        ratios, lines = ratio_rows(shown), []
        for heading, rows in self._sections(shown):
            if heading is not None:
                lines.append(Row([heading], heading=True))
            for row in rows.itertuples():
                term = units.cell(row.term)
                if row.term == INTERCEPT and heading is None:
                    term = Text("{}, {} or higher", Name(INTERCEPT), row.level)
                cells: list[Cell] = [term, Number(row.estimate), None]
                if row.Index in ratios.index and not np.isnan(row.estimate):
                    cells[2] = cell_for(
                        self._ratio, *ratios.loc[row.Index, ["estimate", "lower", "upper"]]
                    )
                if tested:
                    cells.append(PValue(row.p_value))
                lines.append(Row(cells, indent=int(heading is not None)))
        columns = ["Term", "Coefficient", "Odds ratio"]
        if tested:
            columns[2:] = [f"Odds ratio ({100 * self._level:g}% CI)", "p"]
        notes: list[str] = [_HIGHER()]
        if final.reference is not None:
            notes = [_AGAINST(reference=final.labels[final.reference])]
            if self._score_names:
                notes.append(_OWN_SCORES())
        notes += [*reference_levels(final.design), *caveat(self._flaws(), naive=tested)]
        return Table(caption_of(self.title, self._ratio), columns, lines, notes=notes)

    def _printed_notes(self) -> list[str]:
        return [*self._footer, *(self._remedy() for _ in caveat(self._flaws(), naive=False))]

    def __repr__(self) -> str:
        table = self._main_table().with_caption(LABELLED(label=self.title, text=self.description))
        return repr(self._annotated(table.with_notes(*self._printed_notes()), main=True))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OrdinalFit(ClassRegressionFit):
    def proportional_odds(self) -> OddsCheck:
        """Test whether each term's odds ratio is the same at every cut between classes.

        The tests are those of ``nominal_test`` in R's ordinal package. Features under a penalty,
        and each signature, are tested as one score.

        Returns
        -------
        OddsCheck

        See Also
        --------
        anova, Multinomial
        """
        rows = self.estimates[self.estimates["statistic"] == STATISTIC]
        if rows.empty:
            raise OptionError("The model has no terms to test.")
        return OddsCheck(
            estimates=tidy_frame(rows.dropna(axis=1, how="all")),
            notes=(self._counts.sentence(),),
            source=self.source,
            clustered=is_clustered(self),
        )

    def _checks(self) -> list[OddsCheck]:
        is_checked = (self.estimates["statistic"] == STATISTIC).any()
        return [self.proportional_odds()] if is_checked else []

    def concerns(self) -> list[str]:
        return [*super().concerns(), *(each for own in self._checks() for each in own.concerns())]

    def _tables(self) -> dict[str, Table]:
        tables = super()._tables()
        for check in self._checks():
            tables[STATISTIC] = check._tables()["tests"]
        return tables

    def __repr__(self) -> str:
        return "\n\n".join(
            [super().__repr__(), *(repr(c._tables()["tests"]) for c in self._checks())]
        )
