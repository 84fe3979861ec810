"""What a regression that was pooled over imputations shows beyond any other."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from radstats.models.regression.linear import LinearFit, term_cell
from radstats.notes import Note, Sentence
from radstats.tables.cells import Cell, Number
from radstats.tables.table import Row, Table

FRACTION = "missing_information"
POOLED_COLUMNS = ("df", FRACTION)
POOLED_INFERENCE = Sentence(
    "pooled_inference",
    "Pooled intervals and {p}-values used t distributions with small-sample degrees of freedom "
    "({@Barnard and Rubin 1999}).",
    detail=True,
)()

_BOOTSTRAP = Sentence(
    "pooled_bootstrap",
    "Each imputation weighted the patients by a Bayesian bootstrap, which carried the uncertainty "
    "of the imputation models.",
    detail=True,
)
_WITHIN_PATIENTS = Sentence(
    "pooled_within_patients",
    "By a procedure of ours for patients with several {#rows}, a variable that never differed "
    "within a patient was imputed once for the patient, or copied from a {#row} that had it. The "
    "imputation model of any other variable also held the patient's means of the outcome and the "
    "other terms; its gaps were drawn in turn, each moved towards the patient's values so far by "
    "the correlation of the residuals within patients, and a number then took the nearest observed "
    "value. Where too few patients had two values to tell how alike they were, each {#row} was "
    "drawn on its own.",
    detail=True,
)
_FIRTH = Sentence(
    "pooled_firth",
    "Where an imputation's likelihood had no maximum, Firth's penalised likelihood was used "
    "({@Firth 1993}).",
)
_MEANING = Sentence(
    "pooled_fraction",
    "FMI is the share of the information on a coefficient that the missing values cost.",
)


def drawing_methods(*, clustered: bool) -> list[Note]:
    """How the gaps were drawn, beyond what the step says before it has seen the rows."""
    return [_BOOTSTRAP(), _WITHIN_PATIENTS()] if clustered else [_BOOTSTRAP()]


def without_profiles(notes: Sequence[str], final: LinearFit) -> tuple[str, ...]:
    """The notes, less the promise of profile-likelihood inference, which cannot be pooled."""
    firth = [note.sentence for note in final.firth_notes()]
    own = (_FIRTH() if any(each.within([note]) for each in firth) else note for note in notes)
    return tuple(dict.fromkeys(own))


def missing_information_table(rows: pd.DataFrame) -> Table:
    """``rows`` are pooled coefficients."""
    lines: list[list[Cell]] = [
        [term_cell(term, {}), Number(fraction, 2), Number(df, 0) if np.isfinite(df) else None]
        for term, df, fraction in rows[["term", *POOLED_COLUMNS]].dropna().itertuples(index=False)
    ]
    return Table(
        "Information lost to missing values",
        ["Term", "FMI", "df"],
        [Row(line) for line in lines],
        notes=[_MEANING()],
        abbreviations={"FMI": "fraction of missing information"},
    )
