"""The hypotheses and the result of ``fit.anova()``."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from radstats.data.formula.terms import term_label, variables_of
from radstats.errors import OptionError, check_choice
from radstats.models.regression.linear import LinearFit
from radstats.notes import Note, Sentence
from radstats.result import Result
from radstats.tables.cells import Cell, Count, Name, Number, PValue
from radstats.tables.table import Row, Table

POOLED_TEST = "pooled_wald"
_CORRECTED = "Corrected χ²"

_GIVEN_OTHERS = Sentence(
    "anova_given_others", "Each term is tested with its interactions, given the other terms."
)
_CLUSTERED = Sentence("anova_clustered", "The {p}-values allow for clustering by patient.")
_SAME_P = Sentence(
    "anova_same_p",
    "The corrected χ² allows for the robust variance: on the same df, it gives the {p}-value.",
)
_CLUSTERED_METHODS = Sentence(
    "anova_clustered_methods",
    "Terms were assessed by likelihood-ratio tests, corrected for clustering by patient ({@Rao "
    "and Scott 1984}).",
)
_METHODS = Sentence("anova_methods", "Terms were assessed by likelihood-ratio tests.")
_POOLED_CHECKS = Sentence(
    "anova_pooled_checks", "Those tests were pooled over the imputations (D2; {@Li et al. 1991b})."
)
POOLED_METHODS = Sentence(
    "anova_pooled_methods",
    "Terms were assessed by Wald tests pooled over the imputations (D1; {@Li et al. 1991a}), with "
    "small-sample degrees of freedom ({@Barnard and Rubin 1999}).",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TermTests(Result):
    """Tests of terms, each given the rest of the model: by likelihood ratio, or pooled."""

    clustered: bool

    def _tables(self) -> dict[str, Table]:
        notes = [_GIVEN_OTHERS()]
        if self.clustered:
            notes.append(_CLUSTERED())
        caption = "Pooled Wald tests" if is_pooled(self.estimates) else "Likelihood-ratio tests"
        terms = [Name(term) for term in self.estimates["term"]]
        return {"tests": tests_table(caption, terms, self.estimates, notes)}

    def _methods(self) -> list[Note]:
        if is_pooled(self.estimates):
            return [POOLED_METHODS()]
        return [_CLUSTERED_METHODS() if self.clustered else _METHODS()]


def hypotheses_of(final: LinearFit, variables: tuple[str, ...]) -> dict[str, list[int]]:
    """The columns to test: those of each term, or all that read any of ``variables``."""
    design, features = final.design, final.features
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
            bends = [j for j in columns if "'" in final.columns[j]]
            hypotheses[f"{term_label(term)}, nonlinear part"] = bends
    return hypotheses


def is_pooled(tests: pd.DataFrame) -> bool:
    return "denominator_df" in tests and bool(tests["denominator_df"].notna().any())


def pooled_checks_methods(tests: pd.DataFrame) -> list[Note]:
    return [_POOLED_CHECKS()] if is_pooled(tests) else []


def _plain_p(tests: pd.DataFrame) -> np.ndarray:
    return special.chdtrc(tests["df"], tests["estimate"])


def tests_table(
    caption: str, terms: Sequence[Cell], tests: pd.DataFrame, notes: Sequence[Note]
) -> Table:
    """Chi-squared tests, or the F tests that pooling gives."""
    columns: dict[str, Sequence[Cell]] = {
        "Term": terms,
        "F" if is_pooled(tests) else "χ²": [Number(value, 2) for value in tests["estimate"]],
        "df": [Count(df) for df in tests["df"]],
    }
    if is_pooled(tests):
        columns["Denominator df"] = [Number(df, 0) for df in tests["denominator_df"]]
    elif not np.allclose(_plain_p(tests), tests["p_value"], rtol=1e-6, atol=0, equal_nan=True):
        corrected = special.chdtri(tests["df"], tests["p_value"])
        columns[_CORRECTED] = [Number(x, 2) if np.isfinite(x) else None for x in corrected]
        notes = [*notes, _SAME_P()]
    columns["p"] = [PValue(p) for p in tests["p_value"]]
    rows = [Row(cells) for cells in zip(*columns.values(), strict=True)]
    return Table(caption, list(columns), rows, notes=notes)
