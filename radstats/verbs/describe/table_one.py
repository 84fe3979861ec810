"""The table of baseline characteristics."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from radstats.data.arrays import cluster_codes, dropped_rows_note
from radstats.data.cohorts.stacked import are_cohorts, stacked
from radstats.data.columns import as_frame, as_numbers
from radstats.data.competing import status_coding
from radstats.data.formula.parse import ordered_levels
from radstats.data.outcome import Survival
from radstats.data.patients import ClusterChoice
from radstats.errors import DataError, OptionError, check_choice, listed
from radstats.inference import group_tests
from radstats.models.training_data.leak import LEAKED, leaked
from radstats.notes import Sentence, names
from radstats.outcomes.kinds import follow_up_kind
from radstats.result import Source, tidy_frame
from radstats.stats.round_off import merge_round_off
from radstats.stats.splits import DEFAULT_SEED
from radstats.tables.labels import LabelMap
from radstats.verbs.describe.table_one_result import OVERALL, Characteristics
from radstats.verbs.describe.variables import resolve_columns

_MOST_GROUPS = 20
_BY_STATUS = ("Censored", "Event", "Competing event")

_EVENT = Sentence("table_one_event", "The event is {event}.")
_UNTESTED = Sentence(
    "table_one_untested_status",
    "{status:prose} is not tested, as its counts depend on the length of follow-up.",
)
_WITHHELD = Sentence(
    "table_one_withheld",
    "{finding} No {p}-value is given for {n:it|them}, since even a score of pure noise would "
    "differ by outcome.",
)


def table_one(
    formula: str,
    data: pd.DataFrame | Mapping[str, pd.DataFrame],
    *,
    cluster: ClusterChoice = None,
    event: object = None,
    competing: object = None,
    mean: bool | Collection[str] = False,
    per_patient: Collection[str] = (),
    labels: LabelMap | None = None,
    seed: int = DEFAULT_SEED,
) -> Characteristics:
    """Describe variables overall and by group, with tests and standardised differences.

    Text, booleans, columns of 0 and 1, pandas categories and ``C(x)`` are counted; every other
    column is a number.
    Missing values are shown, and left out of percentages and tests.

    Parameters
    ----------
    formula
        ``"group ~ age + sex"``, where the group is an outcome or a cohort; ``"~ age + sex"`` for no
        groups; or ``"Surv(time, status) ~ age + sex"``, which groups by status and uses log-rank
        tests.
    data
        A table, or cohorts by name. Cohorts are the groups, and a model's own formula then serves:
        the columns behind its terms are described, and then its outcome.
    cluster
        The column of patient ids. Patients are counted too, and tests allow for their rows.
    event
        For ``Surv()``, the level of the status that is the event, unless that is 1 or True.
    competing
        Its level or levels that rule the event out. They get a column, and the tests are those of
        cumulative incidence: Gray's, and for a number the score test of Fine and Gray's model.
    mean
        True, or the numeric variables, to show as mean (SD) with Welch's test. The others show
        median [IQR] with a rank test.
    per_patient
        Variables, such as age, to count once per patient in each group.
    labels
        A label, or a ``(label, unit)`` pair, by column. Labels read from the file are the default.
    seed
        For Fisher's test of a sparse table larger than 2 × 2, which is simulated.

    Returns
    -------
    Characteristics
        Each variable's summary by group, its test and its standardised difference.

    See Also
    --------
    screen : Rank many numeric features by their AUC.
    check_data : Look for faults in the columns first.

    Examples
    --------
    >>> import radstats as rs
    >>> table = rs.table_one("malignant ~ diameter + vendor", rs.datasets.lidc(), cluster="patient")
    >>> table.get("test", term="diameter").p_value < 0.001
    True
    """
    status = None
    if are_cohorts(data):
        formula, data, cluster, status = stacked(formula, data, cluster)
    data = as_frame(data)
    resolved = resolve_columns("table_one", formula, data, cluster)
    cluster = resolved.patients.column
    variables, group, time = resolved.variables, resolved.outcome, resolved.time
    named_means = [mean] if isinstance(mean, str) else list(() if mean is True else mean or ())
    means = list(variables) if mean is True else named_means
    per_patient = [per_patient] if isinstance(per_patient, str) else list(per_patient)
    for option, chosen in (("mean", means), ("per_patient", per_patient)):
        for name in chosen:
            check_choice(option, name, variables)
    if per_patient and cluster is None:
        raise OptionError("per_patient= needs cluster=, the column of patient ids.")

    gaps = data[list(dict.fromkeys(filter(None, [group, time, cluster])))].isna()
    incomplete = gaps.to_numpy(dtype=bool).any(axis=1)
    dropped = dropped_rows_note(gaps.sum().to_dict(), incomplete)
    notes = (*resolved.patients.notes, *dropped, *resolved.notes)
    kept = data[~incomplete]
    survival = None
    if time is not None:
        coding = status_coding(kept[group], event, competing)
        survival = coding.follow_up(kept[group], kept[time])
        notes = (_EVENT(event=coding.phrase()), *notes)
    elif status and (event is not None or competing is not None):
        coding = status_coding(kept[status].dropna(), event, competing)
        notes = (_EVENT(event=coding.phrase()), *notes)
    elif competing is not None:
        raise OptionError("competing= needs Surv(time, status) on the left of the formula.")
    cohort = _Cohort.of(kept, group, survival, cluster)

    scores = leaked([*variables, group], data, or_outcomes=True) if group else []
    if scores:
        finding = LEAKED(columns=names(scores), n=len(scores))
        notes = (*notes, _WITHHELD(finding=finding, n=len(scores)))

    if status and group:
        notes = (*notes, _UNTESTED(status=status))

    rows, samples = list(cohort.sizes()), {}
    for name in variables:
        is_counted = name in resolved.terms.levels or _is_boolean(kept[name])
        if kept[name].dtype.kind in "iuf" and name in named_means:
            is_counted = False
        elif _is_zero_or_one(kept[name]) and name not in named_means:
            is_counted = True
        variable = _Variable.of(kept[name], is_counted, name in means)
        counted = cohort.patients_once(variable) if name in per_patient else cohort.everyone
        if variable.levels is None and cohort.names:
            samples[name] = [variable.values[counted[each]] for each in cohort.names]
        for row in cohort.describe(variable, counted, seed):
            if row["statistic"] == "test" and (name in (*scores, status) or group in scores):
                row = row | {"p_value": np.nan}
            rows.append(row | {"term": name})
    return Characteristics(
        estimates=tidy_frame(rows),
        notes=notes,
        source=Source.of(data),
        grouping=group,
        groups=cohort.names,
        per_patient=tuple(per_patient),
        clustered=cluster is not None and not kept[cluster].is_unique,
        labels=labels or {},
        _samples=samples,
    )


@dataclass(frozen=True, eq=False)
class _Variable:
    """Floats with NaN where missing; for a category, positions in ``levels``."""

    name: str
    values: np.ndarray
    levels: tuple[str, ...] | None
    by_mean: bool

    @classmethod
    def of(cls, column: pd.Series, is_counted: bool, by_mean: bool) -> "_Variable":
        if not is_counted or column.isna().all():
            return cls(str(column.name), merge_round_off(as_numbers(column)), None, by_mean)
        codes, levels = _coded(column)
        return cls(str(column.name), np.where(codes < 0, np.nan, codes), levels, False)

    def summaries(self, values: np.ndarray) -> Iterator[dict[str, Any]]:
        known = values[~np.isnan(values)]
        if self.levels is not None:
            for code, level in enumerate(self.levels):
                count = (known == code).sum()
                share = count / len(known) if len(known) else np.nan
                yield {"statistic": "count", "level": level, "estimate": count, "share": share}
        elif self.by_mean:
            series = pd.Series(known)
            yield {"statistic": "mean", "estimate": series.mean(), "sd": series.std()}
        else:
            q1, median, q3 = pd.Series(known).quantile([0.25, 0.5, 0.75])
            yield {"statistic": "median", "estimate": median, "q1": q1, "q3": q3}
        yield {"statistic": "missing", "estimate": len(values) - len(known)}


@dataclass(frozen=True, eq=False)
class _Cohort:
    groups: np.ndarray
    names: tuple[str, ...]
    clusters: np.ndarray
    ids: np.ndarray | None
    survival: Survival | None

    @classmethod
    def of(
        cls, data: pd.DataFrame, group: str | None, survival: Survival | None, cluster: str | None
    ) -> "_Cohort":
        groups = np.zeros(len(data), dtype=int)
        names: tuple[str, ...] = ()
        if survival is not None:
            groups = survival.status
            names = _BY_STATUS if survival.competing.any() else _BY_STATUS[:2]
        elif group is not None:
            groups, names = _coded(data[group])
        if len(names) > _MOST_GROUPS or OVERALL in names:
            raise DataError(
                f"{group!r} cannot head the columns: it needs at most {_MOST_GROUPS} levels, none "
                f"called {OVERALL!r}, and has {listed(names)}."
            )
        if cluster is None:
            return cls(groups, names, np.arange(len(data)), None, survival)
        return cls(groups, names, cluster_codes(data[cluster]), data[cluster].to_numpy(), survival)

    @property
    def everyone(self) -> dict[str, np.ndarray]:
        """The rows of each column of the table."""
        by_group = {name: np.flatnonzero(self.groups == k) for k, name in enumerate(self.names)}
        return {OVERALL: np.arange(len(self.groups)), **by_group}

    def patients_once(self, variable: _Variable) -> dict[str, np.ndarray]:
        """One row of each patient in each column; one where the value is known, if there is one."""
        varying = pd.Series(variable.values).groupby(self.ids).nunique().gt(1)
        if varying.any():
            raise DataError(
                f"{variable.name!r} differs between rows of the patients "
                f"{listed(varying.index[varying])}, so it cannot be in per_patient=."
            )
        once = {}
        for name, rows in self.everyone.items():
            rows = rows[np.argsort(np.isnan(variable.values[rows]), kind="stable")]
            once[name] = rows[np.unique(self.clusters[rows], return_index=True)[1]]
        return once

    def sizes(self) -> Iterator[dict[str, Any]]:
        for name, rows in self.everyone.items():
            key = {} if name == OVERALL else {"group": name}
            yield {"statistic": "n", "estimate": len(rows), **key}
            if self.ids is not None:
                patients = len(np.unique(self.clusters[rows]))
                yield {"statistic": "patients", "estimate": patients, **key}

    def describe(
        self, variable: _Variable, counted: dict[str, np.ndarray], seed: int
    ) -> Iterator[dict[str, Any]]:
        for name, rows in counted.items():
            key = {} if name == OVERALL else {"group": name}
            yield from (row | key for row in variable.summaries(variable.values[rows]))
        if len(self.names) < 2:
            return
        rows = np.concatenate([counted[name] for name in self.names])
        rows = rows[~np.isnan(variable.values[rows])]
        groups, values = np.unique(self.groups[rows], return_inverse=True)[1], variable.values[rows]
        uncensored = self.survival is not None and self.survival.events.all()
        if not len(rows) or (groups.max() == 0 and not uncensored) or np.ptp(values) == 0:
            return
        columns = values[:, None] if variable.levels is None else group_tests.indicators(values)
        yield {
            "statistic": "standardised_difference",
            "estimate": _largest_difference(groups, columns, variable),
        }
        if variable.levels is None and not variable.by_mean:
            columns = stats.rankdata(columns, axis=0)
        if self.survival is not None:
            test, p_value, scores = _over_time(self.survival.take(rows), variable, values, columns)
        else:
            if variable.levels is not None:
                test, p_value = group_tests.count_test(groups, values, seed)
            else:
                compare = group_tests.mean_test if variable.by_mean else group_tests.rank_test
                test, p_value = compare(groups, values)
            scores = group_tests.association_scores(group_tests.indicators(groups), columns)
        p_value = group_tests.allow_for_clusters(p_value, scores, self.clusters[rows])
        yield {"statistic": "test", "p_value": p_value, "test": test}


def _over_time(
    outcome: Survival, variable: _Variable, values: np.ndarray, columns: np.ndarray
) -> tuple[str, float, np.ndarray]:
    """The name, p-value and scores of the test that a variable is unrelated to the risk."""
    kind = follow_up_kind("table_one", outcome)
    if variable.levels is not None:
        return str(kind.group_test.name), *kind.compare_groups(outcome, values)
    standard = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    p_values, scores = kind.rank_tests(outcome, columns, standard)
    return str(kind.group_test.for_trend), p_values[0], scores


def _is_boolean(column: pd.Series) -> bool:
    """Also True and False with gaps, which pandas holds as objects."""
    return pd.api.types.infer_dtype(column) == "boolean"


def _is_zero_or_one(column: pd.Series) -> bool:
    return bool(column.dropna().isin([0, 1]).all())


def _coded(column: pd.Series) -> tuple[np.ndarray, tuple[str, ...]]:
    """Each row's position among the levels (−1 if missing), and the levels' names."""
    levels = ordered_levels(column)
    codes = column.astype("category").cat.remove_unused_categories().cat.codes.to_numpy(int)
    if _is_boolean(column.astype(object)):
        return codes, tuple("Yes" if level else "No" for level in levels)
    return codes, tuple(map(str, levels))


def _largest_difference(groups: np.ndarray, columns: np.ndarray, variable: _Variable) -> float:
    """The largest standardised difference of two groups; for a category, Yang and Dalton's."""
    samples = [columns[groups == k] for k in range(groups.max() + 1)]
    ddof = int(variable.levels is None)
    if len(samples) < 2 or min(map(len, samples)) <= ddof:
        return np.nan
    largest = 0.0
    for first, second in combinations(samples, 2):
        gap = first.mean(axis=0) - second.mean(axis=0)
        spread = np.atleast_2d(np.cov(first.T, ddof=ddof) + np.cov(second.T, ddof=ddof)) / 2
        scaled = np.linalg.pinv(spread) @ gap
        # Groups with no level in common are infinitely far apart.
        apart = not np.allclose(spread @ scaled, gap, rtol=1e-6, atol=1e-9 * np.abs(gap).max())
        largest = max(largest, np.inf if apart else float(np.sqrt(gap @ scaled)))
    return largest
