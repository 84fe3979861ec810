"""The table of each row's class against the class that a model finds most probable."""

from collections.abc import Mapping

import numpy as np

from radstats.data.classes import Classes
from radstats.notes import Sentence
from radstats.outcomes.prediction import Prediction
from radstats.stats.classes.accuracy import confusion_counts
from radstats.tables.cells import Cell, Count, Number, Percent, Text
from radstats.tables.table import Row, Span, Table

_SHARES = Sentence("confusion_shares", "{#rows:capital}, and their share of the observed class.")()
_AVERAGED = Sentence(
    "confusion_averaged", "{#rows:capital} are held out, and counts are means over the resamples."
)()


def confusion_table(outcome: Classes, models: Mapping[str, tuple[np.ndarray, Prediction]]) -> Table:
    """Each model has positions in ``outcome``, which resamples repeat, and their predictions."""
    lines, is_averaged = [], False
    for name, (rows, prediction) in models.items():
        counts = confusion_counts(outcome.codes[rows], prediction.risk)
        repeats = len(np.unique(rows)) < len(rows)
        is_averaged |= repeats
        if len(models) > 1:
            lines.append(Row([name], heading=True))
        for label, own, size in zip(outcome.labels, counts, outcome.sizes, strict=True):
            cells: list[Cell] = [None] * len(own)
            for k, share in enumerate(own / own.sum() if own.any() else ()):
                n = Number(share * size, 1) if repeats else Count(int(own[k]))
                cells[k] = Text("{} ({})", n, Percent(share))
            lines.append(Row([label, *cells], indent=int(len(models) > 1)))
    return Table(
        "Confusion matrix",
        ["Observed class", *outcome.labels],
        lines,
        spans=[Span("Most probable class", 1, len(outcome.labels))],
        notes=[_SHARES, _AVERAGED] if is_averaged else [_SHARES],
    )
