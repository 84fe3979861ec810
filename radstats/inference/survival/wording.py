"""What the statistics of a censored time are called, with and without competing events."""

from typing import NamedTuple

from radstats.data.competing import Competing
from radstats.data.outcome import Survival
from radstats.notes import Note, Sentence


class Wording(NamedTuple):
    """Phrases and sentences on the estimate of risk, and on who is compared with whom.

    Attributes
    ----------
    curve, authors, citation
        The estimate's name; and its paper, as cited within a sentence and in brackets.
    key
        A footnote on the cases and the controls at a horizon.
    controls, pairs
        Sentences on who counts as a control, and on the pairs of a C index, if that needs saying.
    """

    curve: Note
    authors: Note
    citation: Note
    key: Note
    controls: tuple[Note, ...] = ()
    pairs: tuple[Note, ...] = ()


_ONE_EVENT = Wording(
    curve=Sentence("survival_curve", "Kaplan–Meier")(),
    authors=Sentence("survival_curve_authors", "{@Kaplan and Meier 1958:t}")(),
    citation=Sentence("survival_curve_citation", "{@Kaplan and Meier 1958}")(),
    key=Sentence(
        "time_auc_key",
        "Cases had the event by that time, controls were followed beyond it, and the rest were "
        "censored.",
    )(),
)
_COMPETING = Wording(
    curve=Sentence("competing_curve", "Aalen–Johansen")(),
    authors=Sentence("competing_curve_authors", "{@Aalen and Johansen 1978:t}")(),
    citation=Sentence("competing_curve_citation", "{@Aalen and Johansen 1978}")(),
    key=Sentence(
        "competing_key",
        "Cases had the event by that time, controls were followed beyond it or had a competing "
        "event first, and the rest were censored.",
    )(),
    controls=(
        Sentence(
            "competing_controls",
            "At a horizon, cases had had the event of interest, and controls were either free of "
            "any event or had had a competing one ({@Blanche et al. 2013}).",
        )(),
    ),
    pairs=(
        Sentence(
            "competing_pairs",
            "In the C index, a {#row} with a competing event counted as never having the event of "
            "interest ({@Wolbers et al. 2009}).",
            detail=True,
        )(),
    ),
)


def wording_of(arrays: type[Survival]) -> Wording:
    return {Survival: _ONE_EVENT, Competing: _COMPETING}[arrays]
