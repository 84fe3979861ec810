"""The result of an ordinal fit's ``proportional_odds()``."""

from dataclasses import dataclass

from radstats.models.regression.anova import pooled_checks_methods, tests_table
from radstats.notes import Note, Sentence, ask, names
from radstats.result import Result
from radstats.tables.cells import Name
from radstats.tables.table import Table

STATISTIC = "proportional_odds"
# As terms of the saved rows, which hold no prose.
ALL_TERMS, FEATURES = "(All)", "(Features)"
_LABELS = {ALL_TERMS: "All terms", FEATURES: "The features' weighted sum"}
_SIGNIFICANT = 0.05

_DIFFER = Sentence(
    "odds_differ",
    "The odds do not look proportional{terms}, so an odds ratio is an average over the cuts.",
)
_WHICH = Sentence("odds_which", " ({terms})")
_QUESTION = Sentence("odds_question", "Would a multinomial model fit better?")
_SMALL_P = Sentence(
    "odds_small_p", "A small {p}-value suggests that the odds ratio differs from cut to cut."
)
_METHODS = Sentence(
    "odds_methods",
    "Proportional odds were checked by likelihood-ratio tests against a coefficient for each cut "
    "between classes.",
)
_CLUSTERED = Sentence(
    "odds_clustered", "The tests were corrected for clustering by patient ({@Rao and Scott 1984})."
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OddsCheck(Result):
    """Tests that odds ratios are the same at every cut: by term, then of all together."""

    clustered: bool

    def concerns(self) -> list[str]:
        unequal = self.estimates[self.estimates["p_value"] < _SIGNIFICANT]["term"].tolist()
        if ALL_TERMS not in unequal:
            return []
        which = _WHICH(terms=names(unequal[:-1])) if len(unequal) > 1 else ""
        return [ask(_DIFFER(terms=which), _QUESTION())]

    def _tables(self) -> dict[str, Table]:
        terms = [_LABELS.get(own) or Name(own) for own in self.estimates["term"]]
        notes = [_SMALL_P(), _CLUSTERED()] if self.clustered else [_SMALL_P()]
        return {"tests": tests_table("Tests of proportional odds", terms, self.estimates, notes)}

    def _methods(self) -> list[Note]:
        checked = [_METHODS(), _CLUSTERED()] if self.clustered else [_METHODS()]
        return [*checked, *pooled_checks_methods(self.estimates)]
