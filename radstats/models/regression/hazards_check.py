"""The result of a Cox fit's ``proportional_hazards()``."""

from dataclasses import dataclass

from radstats.models.regression.anova import pooled_checks_methods, tests_table
from radstats.notes import Note, Sentence, ask, names
from radstats.result import Result
from radstats.tables.cells import Name
from radstats.tables.table import Table

GLOBAL = "All terms"
_SIGNIFICANT = 0.05

_TERMS_DRIFT = Sentence(
    "hazards_terms_drift",
    "Hazards do not look proportional ({terms}), so a hazard ratio is an average over time.",
)
_DRIFT = Sentence(
    "hazards_drift", "Hazards do not look proportional, so a hazard ratio is an average over time."
)
_QUESTION = Sentence("hazards_question", "Would strata() or a survival forest fit better?")
_SMALL_P = Sentence(
    "hazards_small_p", "A small {p}-value suggests that the hazard ratio changes over time."
)
_ROBUST = Sentence("hazards_robust", "The {p}-values use the robust variance.")
_TESTS = Sentence(
    "hazards_tests",
    "score tests for a trend in each coefficient on the Kaplan–Meier time scale ({@Grambsch and "
    "Therneau 1994})",
)
_ROBUST_METHODS = Sentence(
    "hazards_robust_methods",
    "Proportional hazards were checked by {tests}, corrected with the robust variance ({@Rao and "
    "Scott 1984}).",
)
_METHODS = Sentence("hazards_methods", "Proportional hazards were checked by {tests}.")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HazardsCheck(Result):
    """Score tests that hazard ratios are constant over time: by term, then of all together."""

    robust: bool

    def concerns(self) -> list[str]:
        drifting = self.estimates[self.estimates["p_value"] < _SIGNIFICANT]["term"].tolist()
        if GLOBAL not in drifting:
            return []
        finding = _TERMS_DRIFT(terms=names(drifting[:-1])) if len(drifting) > 1 else _DRIFT()
        return [ask(finding, _QUESTION())]

    def _tables(self) -> dict[str, Table]:
        terms = [term if term == GLOBAL else Name(term) for term in self.estimates["term"]]
        notes = [_SMALL_P()]
        if self.robust:
            notes.append(_ROBUST())
        return {"tests": tests_table("Tests of proportional hazards", terms, self.estimates, notes)}

    def _methods(self) -> list[Note]:
        tests = _TESTS()
        checked = _ROBUST_METHODS if self.robust else _METHODS
        return [checked(tests=tests), *pooled_checks_methods(self.estimates)]
