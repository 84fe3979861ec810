"""Whether a model performs differently in the subgroups of ``by=``."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from radstats.notes import Sentence, ask
from radstats.outcomes.findings import TidyRow
from radstats.outcomes.kinds import metric_named
from radstats.outcomes.metric import Key
from radstats.result import tidy_frame
from radstats.stats import wald
from radstats.tables.cells import Count, Name, Number, PValue, Text
from radstats.tables.styles import Written
from radstats.tables.table import Row, Table
from radstats.verbs.performance.breakdown import Breakdown
from radstats.verbs.performance.rows import by_key, label_of

_METHODS = Sentence(
    "group_tests_methods",
    "Differences in performance between the groups of {column:term} were tested by Cochran's Q "
    "({@Cochran 1954}), with {p}-values adjusted over the measures ({@Holm 1979}). By a rule of "
    "ours, each group's variance was recovered from its confidence limit on the side of the "
    "common value.",
    detail=True,
)
_LEGEND = Sentence(
    "group_tests_legend",
    "Each test takes the groups that have an interval, as independent. A large {p}-value does not "
    "show that the groups are alike.",
)()
_DIFFERS = Sentence(
    "group_tests_differ", "{label} differs between the groups of {column:term} ({test})."
)
_ONE_FIGURE = Sentence("groups_one_figure", "Does one figure hold for all of them?")()


def is_compared_between_groups(key: Key) -> bool:
    metric = metric_named(key.statistic)
    return metric is not None and metric.meta_analysed


def subgroup_tests(column: str, rows: Sequence[TidyRow], level: float) -> Breakdown:
    """From the groups' tidy rows, one for each group and key."""
    tests = {}
    for key, own in by_key(tidy_frame(rows)).items():
        usable = [row for row in own if np.isfinite([row.lower, row.estimate, row.upper]).all()]
        usable = [row for row in usable if row.lower < row.upper]
        if is_compared_between_groups(key) and len(usable) > 1:
            named = key._replace(statistic=f"{key.statistic}_between_groups")
            tests[key] = named.row() | _q_test(usable, level)
    if not tests:
        return Breakdown()
    tests = dict(zip(tests, wald.with_adjusted(list(tests.values()), "holm"), strict=True))
    lines = [
        Row(
            [
                label_of(key),
                Number(test["estimate"], 2),
                Count(test["df"]),
                PValue(test["p_value"]),
                PValue(test["p_adjusted"]),
            ]
        )
        for key, test in tests.items()
    ]
    caption = Text("Tests of a difference between the groups of {}", Name(column))
    table = Table(caption, ["Measure", "Q", "df", "p", "Adjusted p"], lines, notes=[_LEGEND])
    return Breakdown(
        rows=tuple(tests.values()),
        methods=(_METHODS(column=column),),
        concerns=tuple(
            ask(_DIFFERS(label=label_of(key), column=column, test=_quoted(test)), _ONE_FIGURE)
            for key, test in tests.items()
            if test["p_adjusted"] < 1 - level
        ),
        tables={"subgroup_tests": table},
    )


def _quoted(test: TidyRow) -> Written:
    return Written.of(Text("adjusted p = {}", PValue(test["p_adjusted"])))


def _q_test(rows: Sequence[Any], level: float) -> TidyRow:
    """Limits know of skew, few events and a share of 100%, where a standard error does not."""
    estimates, lower, upper = np.array([[row.estimate, row.lower, row.upper] for row in rows]).T
    # No common value lies beyond an estimate at the end of its range, so any variance will do.
    below, above = (
        np.where(reach > 0, reach, upper - lower) / wald.quantile(level)
        for reach in (estimates - lower, upper - estimates)
    )

    def around(common: float) -> float:
        errors = np.where(common < estimates, below, above)
        return float((((estimates - common) / errors) ** 2).sum())

    # Between two neighbouring estimates the weights are fixed, and the best value is their mean.
    weights = (np.where(estimates > edge, below, above) ** -2.0 for edge in estimates)
    q = min(around(float(np.average(estimates, weights=each))) for each in weights)
    return {"estimate": q, "df": len(rows) - 1, "p_value": special.chdtrc(len(rows) - 1, q)}
