"""The METRICS appendix. Its numbers and weights are the published ones; the words are ours."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from radstats.errors import OptionError, check_choice, listed
from radstats.notes import Note, Sentence
from radstats.tables.cells import Number
from radstats.tables.table import Row, Table

_YES, _NO, _NOT_APPLICABLE = "yes", "no", "n/a"
_SHOWN = {_YES: "Yes", _NO: "No", _NOT_APPLICABLE: "Not applicable", None: "Author"}
_MAY_NOT_APPLY = (8, 9, 10, 12, 14, 15, 16, 17)

_PARAPHRASED = Sentence(
    "metrics_paraphrased",
    "Items are numbered and weighted as in METRICS ({@Kocak et al. 2024}) and are paraphrased: "
    "check each against the tool.",
)()
_SCORE = Sentence(
    "metrics_score",
    "The METRICS score is {percent:.1f}%: the weight met over the weight that applies.",
)
_UNSCORED = Sentence(
    "metrics_unscored",
    "There is no score until the {n:item|items} marked Author {n:is|are} answered.",
)


class _Item(NamedTuple):
    """A result with the topic ``met_by`` meets it. One with ``see`` only bears on it."""

    subject: str
    weight: float
    met_by: str = ""
    see: str = ""


_ITEMS = dict(
    enumerate(
        [
            _Item("A checklist for radiomics or machine learning was followed", 0.0368),
            _Item("Eligible patients represent those of the clinic", 0.0735),
            _Item("A sound reference standard, clearly defined", 0.0919),
            _Item("Images from several centres", 0.0438, see="external"),
            _Item("Images of a kind that is used in practice", 0.0292),
            _Item("Acquisition protocol stated", 0.0438),
            _Item("Time from imaging to the reference standard", 0.0292),
            _Item("Segmentation described", 0.0337),
            _Item("Any automatic segmentation was evaluated", 0.0225),
            _Item("Test outlines made by one reader or by a program", 0.0112),
            _Item("Images suitably preprocessed", 0.0622, see="extraction"),
            _Item("Standardised software computed the features", 0.0311, see="extraction"),
            _Item("Extraction settings stated", 0.0415, met_by="extraction"),
            _Item("Features that were not robust were removed", 0.0200, met_by="robust features"),
            _Item("Redundant features were removed", 0.0200, "redundancy", "selection"),
            _Item("Number of features suits the sample", 0.0300, see="counts"),
            _Item("Robustness of any end-to-end deep learning", 0.0200),
            _Item("Data divided with no leak", 0.0599, met_by="partitioning"),
            _Item("Confounding dealt with", 0.0300, see="confounding"),
            _Item("Suitable measures of performance", 0.0352, met_by="held-out performance"),
            _Item("Uncertainty shown", 0.0234, met_by="held-out performance"),
            _Item("Calibration assessed", 0.0176, met_by="calibration"),
            _Item("One imaging sequence, or proof that more are better", 0.0117),
            _Item("Compared with an approach without radiomics", 0.0293, met_by="comparator"),
            _Item("Compared with a simple or classical model", 0.0176, met_by="comparator"),
            _Item("Tested internally", 0.0375, met_by="internal"),
            _Item("Tested in another institution", 0.0749, see="external"),
            _Item("Data shared", 0.0075),
            _Item("Code shared", 0.0075),
            _Item("Model shared", 0.0075, met_by="equation"),
        ],
        1,
    )
)


@dataclass(frozen=True)
class MetricsScore:
    """The author's ``answers``, by item. They come before what the report can tell."""

    answers: Mapping[int, str] = field(default_factory=dict)
    name: str = "METRICS"

    def answered(self, answers: Mapping[int, str]) -> "MetricsScore":
        if not isinstance(answers, Mapping):
            raise OptionError("answer() takes a dict by item, such as {1: 'yes', 17: 'n/a'}.")
        for number, answer in answers.items():
            if number not in _ITEMS:
                raise OptionError(f"METRICS has the items 1 to {len(_ITEMS)}, and no {number!r}.")
            check_choice(f"The answer to item {number}", answer, (_YES, _NO, _NOT_APPLICABLE))
            if answer == _NOT_APPLICABLE and number not in _MAY_NOT_APPLY:
                raise OptionError(
                    f"Item {number} of METRICS always applies, so answer 'yes' or 'no'. Only the "
                    f"items {listed(_MAY_NOT_APPLY, most=len(_MAY_NOT_APPLY))} may be 'n/a'."
                )
        return MetricsScore({**self.answers, **answers})

    def table(self, locations: Mapping[str, str]) -> Table:
        known = {number: _YES for number, item in _ITEMS.items() if item.met_by in locations}
        answers = {**known, **self.answers}
        rows = [
            Row(
                [
                    str(number),
                    item.subject,
                    Number(item.weight, 4),
                    _SHOWN[answers.get(number)],
                    locations.get(item.met_by) or locations.get(item.see),
                ]
            )
            for number, item in _ITEMS.items()
        ]
        columns = ["Item", "Subject", "Weight", "Met", "Where"]
        notes = [_verdict(answers), _PARAPHRASED]
        return Table("Methodological quality by METRICS", columns, rows, notes=notes)


def _verdict(answers: Mapping[int, str]) -> Note:
    if unanswered := len(_ITEMS) - len(answers):
        return _UNSCORED(n=unanswered)
    met, unmet = (
        sum(_ITEMS[number].weight for number in answers if answers[number] == each)
        for each in (_YES, _NO)
    )
    return _SCORE(percent=100 * met / (met + unmet))
