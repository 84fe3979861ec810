"""Tidy rows of performance: gathered by key, labelled, and questioned."""

from collections import defaultdict
from typing import Any

import pandas as pd

from radstats.inference.binary.decision_curve import threshold_cell
from radstats.notes import Note, Sentence, ask
from radstats.outcomes.kinds import metric_named
from radstats.outcomes.metric import Key
from radstats.result import FIELDS
from radstats.stats.wald import quantile
from radstats.tables.cells import Cell
from radstats.tables.statistics import cell_for, label_for
from radstats.tables.styles import Written

_FALSE_QUESTIONS = 0.05

_FOR_CLASS = Sentence("key_class", "{label} for {level}")
_AT_THRESHOLD = Sentence("key_threshold", "{label}, threshold {threshold}")
_AT_TIME = Sentence("key_time", "{label} at {time:time}")
_THEN_AT_TIME = Sentence("key_threshold_time", "{label}, at {time:time}")
_AT_CUTOFF = Sentence("key_cutoff", "{label} (cutoff: {cutoff})")
_FOUND = Sentence("performance_found", "{label} is {estimate}")
_FOUND_CORRECTED = Sentence("performance_corrected", "{label} after correction is {estimate}")
_NEAR_CHANCE = Sentence("performance_near_chance", "{found}, which is not clearly above chance.")
_ANY_SIGNAL = Sentence("performance_any_signal", "Is there any signal?")()
_MISCALIBRATED = Sentence("performance_miscalibrated", "{found}: predicted risks are {fault}.")
_RECALIBRATE = Sentence("performance_recalibrate", "Will the model be recalibrated?")()


def by_key(estimates: pd.DataFrame) -> dict[Key, list[Any]]:
    """The rows of each key, in the order in which they first appear."""
    rows = defaultdict(list)
    for row in estimates.itertuples():
        rows[Key.of(row)].append(row)
    return dict(rows)


def label_of(key: Key) -> str:
    label = label_for(key.statistic)
    if key.level is not None:
        label = _FOR_CLASS(label=label, level=key.level)
    if key.threshold is not None:
        label = _AT_THRESHOLD(label=label, threshold=Written.of(threshold_cell(key.threshold)))
    if key.time is not None:
        label = (_AT_TIME if key.threshold is None else _THEN_AT_TIME)(label=label, time=key.time)
    return label if key.term is None else _AT_CUTOFF(label=label, cutoff=key.term)


def cell_of(row: Any) -> Cell:
    """A tidy row's estimate and limits, or nothing if it is undefined."""
    if pd.isna(row.estimate):
        return None
    return cell_for(row.statistic, row.estimate, row.lower, row.upper)


def without_empty_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the keys and extras that no row has. The six columns of every result stay."""
    empty = [name for name in frame if name not in FIELDS and frame[name].isna().all()]
    return frame.drop(columns=empty)


def performance_concerns(estimates: pd.DataFrame, *, corrected: bool = False) -> dict[Key, Note]:
    """Questions about one model's rows: no better than chance, or miscalibrated.

    Only the first measure of discrimination is questioned, and the measures of calibration share
    one chance of a false question between them, by Bonferroni's rule.
    """
    concerns, states = {}, _FOUND_CORRECTED if corrected else _FOUND
    judged = [(k, m, row) for k, (row,) in by_key(estimates).items() if (m := metric_named(k[0]))]
    ranking = [key for key, metric, _ in judged if metric.chance is not None]
    primary = min(ranking, key=lambda key: key.level is not None, default=None)
    n_tests = sum(bool(metric.faults) and row.lower < row.upper for _, metric, row in judged)
    widening = quantile(1 - _FALSE_QUESTIONS / max(n_tests, 1)) / quantile(1 - _FALSE_QUESTIONS)
    for key, metric, row in judged:
        found, ideal = states(label=label_of(key), estimate=Written.of(cell_of(row))), metric.ideal
        if key == primary and row.lower <= metric.chance:
            concerns[key] = ask(_NEAR_CHANCE(found=found), _ANY_SIGNAL)
        elif metric.faults and ideal is not None:
            reach = (row.lower if row.estimate > ideal else row.upper) - row.estimate
            if abs(row.estimate - ideal) > widening * abs(reach):
                fault = metric.faults[int(row.estimate > ideal)]
                concerns[key] = ask(_MISCALIBRATED(found=found, fault=fault), _RECALIBRATE)
    return concerns
