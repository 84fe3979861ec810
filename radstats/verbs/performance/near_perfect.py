"""Name the column behind a result that is too good to be true."""

import numpy as np
import pandas as pd

from radstats.data.layout import Layout
from radstats.data.outcome import Outcome
from radstats.notes import Sentence, ask, names
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.kinds import kind_of
from radstats.stats.ranking import class_counts, column_aucs
from radstats.tables.statistics import label_for
from radstats.verbs.performance.breakdown import Breakdown

_NEAR_PERFECT = 0.97
_TELLING = 0.95
# Among fewer events, or fewer others, an ordinary model is often perfect by luck.
_FEWEST_IN_A_CLASS = 10

_ALONE = Sentence(
    "near_perfect_alone",
    "The {label} is {estimate:.3f}, and {columns} alone {n:gives|give} the outcome away ({label} "
    "up to {best:.3f}).",
)
_TOGETHER = Sentence(
    "near_perfect_together",
    "The {label} of {estimate:.3f} is nearly perfect. The strongest single column is {columns} "
    "({label} {best:.3f}).",
)
_STATUS = Sentence(
    "near_perfect_status",
    "{columns} alone {n:tells|tell} almost perfectly whose follow-up ended in the event.",
)
_LEAKED = Sentence(
    "near_perfect_question",
    "Was that known before the outcome, or has the outcome leaked into it? If so, leave it out.",
)()


def near_perfect(
    needed: Layout, rows: pd.DataFrame, outcome: Outcome, overall: TidyRow
) -> Breakdown:
    """``overall`` is the held-out estimate of the primary statistic, on these ``rows``."""
    kind, estimate = kind_of(outcome), overall["estimate"]
    is_high = estimate >= _NEAR_PERFECT
    counts = class_counts(outcome.events)
    # A copy of the status leaves the C index far below 1, since it cannot order the events.
    may_copy_status = kind.has_horizons and min(counts) >= _FEWEST_IN_A_CLASS
    if not (is_high or may_copy_status) or kind.limiting(*counts) < _FEWEST_IN_A_CLASS:
        return Breakdown()
    columns = _as_scores(needed, rows, outcome)
    if columns.empty:
        return Breakdown()
    if is_high:
        alone = _either_way(kind.discrimination(outcome, columns.to_numpy()), columns)
        telling = alone.index[alone >= _TELLING]
        finding = (_ALONE if len(telling) else _TOGETHER)(
            label=label_for(overall["statistic"]),
            estimate=estimate,
            columns=names(telling if len(telling) else alone.index[:1]),
            n=len(telling),
            best=alone.iloc[0],
        )
    else:
        alone = _either_way(column_aucs(outcome.events, columns.to_numpy()), columns)
        telling = alone.index[alone >= _NEAR_PERFECT]
        if not len(telling):
            return Breakdown()
        finding = _STATUS(columns=names(telling), n=len(telling))
    return Breakdown(notes=(finding,), concerns=(ask(finding, _LEAKED),))


def _as_scores(layout: Layout, rows: pd.DataFrame, outcome: Outcome) -> pd.DataFrame:
    """Each column that the model reads. A category counts by its share of events."""
    sample = layout.read_predictors(rows)
    columns = dict(zip(sample.names, sample.block.T, strict=True)) | dict(sample.named)
    for name in columns.keys() & layout.levels.keys():
        shares = pd.Series(outcome.events).groupby(columns[name], dropna=False).transform("mean")
        columns[name] = shares.to_numpy()
    frame = pd.DataFrame(columns).dropna(axis=1, how="all")
    return frame.fillna(frame.median())


def _either_way(values: np.ndarray, columns: pd.DataFrame) -> pd.Series:
    alone = pd.Series(np.maximum(values, 1 - values), index=columns.columns)
    return alone.sort_values(ascending=False, kind="stable")
