"""The figure of each signature's score by outcome."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from radstats.data.layout import Response
from radstats.data.outcome import Outcome
from radstats.models.signature.learnt import Scores
from radstats.outcomes.kinds import kind_of
from radstats.result import Plot
from radstats.tables.cells import Name, Text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def score_plots(
    signatures: Scores,
    response: Response,
    rows: Callable[[], tuple[Outcome, np.ndarray]],
    caption: str,
    *,
    in_report: bool,
) -> dict[str, Plot]:
    """``rows`` gives the outcomes, and a column for each signature. ``caption`` has a ``{}``."""

    def draw(j: int) -> "Figure":
        from radstats.figures.signature import score_plot

        outcome, scores = rows()
        groups, labels = kind_of(response).groups(outcome)
        return score_plot(scores[:, j], groups, labels, signatures.names[j])

    return signatures.by_name(
        [
            {}
            if score.chain.is_empty
            else {"scores": Plot(Text(caption, Name(score.name)), partial(draw, j), in_report)}
            for j, score in enumerate(signatures.scores)
        ]
    )
