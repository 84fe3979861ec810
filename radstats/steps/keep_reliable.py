"""Keep the features that agree with a second measurement of themselves."""

import copy
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
import pandas as pd

from radstats.data.cohorts.delta import source_feature
from radstats.data.cohorts.join import near_match_note, row_ids, unmatched
from radstats.data.columns import as_frame, number_matrix
from radstats.data.layout import Layout
from radstats.data.sample import Sample
from radstats.errors import (
    DataError,
    FitError,
    OptionError,
    RadstatsWarning,
    check_choice,
    check_fraction,
    count_of,
    did_you_mean,
    listed,
)
from radstats.notes import Note, Sentence, names, paragraph
from radstats.stats.agreement.coefficients import ccc_values, icc_values
from radstats.stats.round_off import merge_round_off
from radstats.steps.base import Step
from radstats.steps.filtered import Filtered, where

_FEWEST_PAIRS = 5
_COEFFICIENTS = {
    "icc": Sentence(
        "reliable_icc",
        "intraclass correlation (two-way, absolute agreement, single measurement; "
        "{@McGraw and Wong 1996})",
    ),
    "consistency": Sentence(
        "reliable_consistency",
        "intraclass correlation (two-way, consistency, single measurement; "
        "{@McGraw and Wong 1996})",
    ),
    "ccc": Sentence("reliable_ccc", "concordance correlation ({@Lin 1989})"),
}

_CHANGES = Sentence(
    "reliable_changes",
    "Changes had no second measurement, so each was judged by its source feature, and shows that "
    "feature's reliability: {features}.",
)
_GAPS = Sentence("reliable_gaps", "Missing values left some features as few as {n} pairs.")
_UNDEFINED = Sentence(
    "reliable_undefined", "Dropped as constant, or with under {least} pairs: {features}."
)
_IDENTICAL = Sentence(
    "reliable_identical", "The two measurements are identical, so they show no reliability."
)
_METHODS = Sentence(
    "reliable_methods",
    "Features were kept if their {coefficient} with a second measurement was at least "
    "{threshold:g} in the training {#rows}.",
)
_METHODS_SEPARATE = Sentence(
    "reliable_methods_separate",
    "Features were kept if their {coefficient} with a second measurement was at least "
    "{threshold:g} in a separate test-retest cohort.",
)
_SEPARATE_WITH_SPARE = Sentence(
    "reliable_separate_with_spare",
    "Reliability was judged on {n} pairs from a separate cohort; {#rows} without a partner: "
    "{spare}.",
)
_SEPARATE = Sentence(
    "reliable_separate", "Reliability was judged on {n} pairs from a separate cohort."
)
_SOME_ROWS = Sentence(
    "reliable_some_rows",
    "Reliability was judged on {n} of the {total} training {#rows}; the others had no second "
    "measurement.",
)
_ALL_ROWS = Sentence(
    "reliable_all_rows", "Reliability was judged on {n} of the {total} training {#rows}."
)
_UNUSED = Sentence(
    "reliable_unused",
    "Second measurements that matched no training {#row}, and were not used: {n}.",
)
_RELIABLE_TOO_FEW = Sentence(
    "reliable_too_few", "Fewer than {least} training rows have a second measurement."
)


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Both measurements of the ids that have both, as ids × 2 × features.

    ``followers`` are the changes that share the column of their source feature.
    """

    row_of: Mapping[str, int]
    column_of: Mapping[str, int]
    values: np.ndarray
    followers: frozenset[str]


@dataclass(frozen=True, eq=False)
class KeepReliable(Step):
    """Keep the features whose ICC or CCC with a second measurement reaches ``threshold``.

    Only the training rows' pairs are read, so each resample judges anew; a bootstrap copy counts
    as one more subject. Features are compared as they were measured, whatever steps come before.
    A change made by ``delta`` is kept or dropped with its source feature, unless both tables hold
    the change itself.

    Parameters
    ----------
    retest
        The same features measured again, one row per id: a repeat scan, a later visit, a second
        reader, or ``extract(..., noise=)``. It may cover only some of the patients.
    on
        The id column of both tables, or several, such as ``["patient", "nodule"]``.
    method
        ``"icc"`` (absolute agreement), ``"ccc"``, or ``"consistency"``, the ICC that forgives a
        shift common to all patients.
    first
        For a separate test-retest cohort: its first measurements, which are paired with ``retest``
        in place of the study's own rows. It must hold none of the study's patients.

    See Also
    --------
    icc, ccc

    References
    ----------
    McGraw KO, Wong SP. Forming inferences about some intraclass correlation coefficients. Psychol
    Methods 1996;1:30–46.

    Lin LI. A concordance correlation coefficient to evaluate reproducibility. Biometrics
    1989;45:255–268.

    Examples
    --------
    >>> import radstats as rs
    >>> cohort = rs.datasets.simulate_screening(200)
    >>> steps = [rs.KeepReliable(cohort.retest, on="patient"), rs.KeepPredictive(top=3)]
    >>> len(rs.Logistic("cancer ~ radiomics()", steps=steps).fit(cohort.baseline).selected)
    3
    """

    title = Sentence("step_keep_reliable", "Reliability filter")()
    reads_terms = False
    tolerates_missing = True
    # Tables have no single truth value to compare by.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    retest: pd.DataFrame = field(repr=False)
    _: KW_ONLY
    on: str | Sequence[str]
    threshold: float = 0.8
    method: str = "icc"
    first: pd.DataFrame | None = field(default=None, repr=False)
    _pairs: _Pairs | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        check_fraction("threshold", self.threshold)
        check_choice("method", self.method, _COEFFICIENTS)
        if not (isinstance(self.on, str | list | tuple) and self.on):
            raise OptionError("on= takes the id column that both tables have, or a list of them.")
        object.__setattr__(self, "on", (self.on,) if isinstance(self.on, str) else tuple(self.on))
        for name in ("retest", "first") if self.first is not None else ("retest",):
            object.__setattr__(self, name, as_frame(getattr(self, name)).copy())

    @property
    def uses_outcome(self) -> bool:
        return False

    def training_columns(self) -> tuple[str, ...]:
        return tuple(self.on) if self.first is None else ()

    def for_study(self, layout: Layout, data: pd.DataFrame) -> "KeepReliable":
        first, label = (data, "the data") if self.first is None else (self.first, "first=")
        judged_by = {
            name: name if name in first and name in self.retest else source_feature(name)
            for name in layout.block
        }
        features = list(dict.fromkeys(judged_by.values()))
        ours = self._positions(first, label, features)
        theirs = self._positions(self.retest, "the retest table", features)
        shared = [name for name in ours if name in theirs]
        near = near_match_note(unmatched(first, self.retest, on=self.on))
        if len(shared) < _FEWEST_PAIRS:
            other_cohort = " For a test-retest cohort of other patients, give first= as well."
            raise DataError(
                f"KeepReliable needs {_FEWEST_PAIRS} ids that are in both tables, and found "
                f"{len(shared)}: {listed(ours, most=3)} in {label}, and {listed(theirs, most=3)} "
                f"in the retest table. Check on=.{near}{other_cohort if self.first is None else ''}"
            )
        if near:
            message = f"KeepReliable paired {len(shared)} of the {len(ours)} ids in {label}.{near}"
            warnings.warn(message, RadstatsWarning, stacklevel=4)
        sides = [
            number_matrix(table.iloc[[positions[name] for name in shared]], features)
            for table, positions in ((first, ours), (self.retest, theirs))
        ]
        if self.first is not None:
            held = [j for j, name in enumerate(features) if name in data]
            study = number_matrix(data, [features[j] for j in held])
            _refuse_own_patients([side[:, held] for side in sides], study)
        rows, places = ({name: i for i, name in enumerate(n)} for n in (shared, features))
        columns = {name: places[source] for name, source in judged_by.items()}
        followers = frozenset(name for name, source in judged_by.items() if name != source)
        step = copy.copy(self)
        object.__setattr__(
            step,
            "_pairs",
            _Pairs(rows, columns, merge_round_off(np.stack(sides, axis=1)), followers),
        )
        return step

    def learn(self, sample: Sample, *, seed: int, n_jobs: int | None) -> Filtered:
        assert self._pairs is not None, "for_study pairs the tables"
        if made := [name for name in sample.names if name not in self._pairs.column_of]:
            raise OptionError(
                f"{listed(made)} were made by an earlier step, so they have no second measurement. "
                "Put KeepReliable before that step."
            )
        rows, account = self._paired_rows(sample, self._pairs)
        columns = [self._pairs.column_of[name] for name in sample.names]
        pairs = self._pairs.values[:, :, columns]
        if self.method == "ccc":
            values = ccc_values(pairs[rows, 0], pairs[rows, 1])
        else:
            values = icc_values(pairs[rows], "agreement" if self.method == "icc" else self.method)
        distinct = pairs[np.unique(rows)]
        complete = (~np.isnan(distinct).any(axis=1)).sum(axis=0)
        values[complete < _FEWEST_PAIRS] = np.nan
        remarks = [account]
        if followers := [name for name in sample.names if name in self._pairs.followers]:
            remarks.append(_CHANGES(features=names(followers, most=3)))
        if (complete < len(distinct)).any():
            remarks.append(_GAPS(n=complete.min()))
        if undefined := where(sample.names, np.isnan(values)):
            remarks.append(_UNDEFINED(least=_FEWEST_PAIRS, features=names(undefined)))
        if np.array_equal(distinct[:, 0], distinct[:, 1], equal_nan=True):
            remarks.append(_IDENTICAL())
        kept = where(sample.names, values.round(12) >= self.threshold)
        statistic = "ccc" if self.method == "ccc" else "icc"
        return Filtered(kept, sample.names, {statistic: values}, tuple(remarks))

    def methods(self) -> Note:
        kept = _METHODS if self.first is None else _METHODS_SEPARATE
        return kept(coefficient=_COEFFICIENTS[self.method](), threshold=self.threshold)

    def _positions(self, table: pd.DataFrame, label: str, block: Sequence[str]) -> dict[str, int]:
        """The row of each id, in a table that has every feature."""
        if absent := [name for name in (*self.on, *block) if name not in table.columns]:
            raise DataError(
                f"KeepReliable found no column {listed(absent)} in {label}."
                f"{did_you_mean(absent[0], table.columns.difference(list(block), sort=False))} "
                "Add it there. A feature with no second measurement can be left out of the "
                "formula, or named as a term of its own, which always stays."
            )
        ids = row_ids(table, self.on).dropna()
        if ids.duplicated().any():
            raise DataError(
                f"KeepReliable found several rows for {listed(ids[ids.duplicated()].unique())} in "
                f"{label}. Keep one visit or reader, or list in on= every column needed to tell "
                "lesions apart."
            )
        return dict(zip(ids, ids.index.tolist(), strict=True))

    def _paired_rows(self, sample: Sample, pairs: _Pairs) -> tuple[np.ndarray, Note]:
        """Which pairs to read, and a sentence that counts what went unused."""
        if self.first is not None:
            n = len(pairs.values)
            spare = len(self.first) + len(self.retest) - 2 * n
            account = _SEPARATE_WITH_SPARE(n=n, spare=spare) if spare > 0 else _SEPARATE(n=n)
            return np.arange(n), account
        ids = row_ids(pd.DataFrame({name: sample.side[name] for name in self.on}), self.on)
        rows = np.array([pairs.row_of[name] for name in ids if name in pairs.row_of], dtype=int)
        if len(np.unique(rows)) < _FEWEST_PAIRS:
            raise FitError(_RELIABLE_TOO_FEW(least=_FEWEST_PAIRS))
        spare = len(self.retest) - len(np.unique(rows))
        judged = _SOME_ROWS if len(rows) < len(sample) else _ALL_ROWS
        account = judged(n=len(rows), total=len(sample))
        if spare > 0:
            account = paragraph([account, _UNUSED(n=spare)])
        return rows, account


def _refuse_own_patients(cohort: Sequence[np.ndarray], study: np.ndarray) -> None:
    """Two cohorts may number their patients alike, so copies are told by their measurements."""
    rows = np.concatenate(cohort)
    # Whole numbers, such as scores, coincide by chance.
    measured = {row.tobytes() for row in rows[(rows > np.floor(rows)).sum(axis=1) > 2]}
    if copies := sum(row.tobytes() in measured for row in study):
        raise DataError(
            f"The test-retest cohort repeats {count_of(copies, 'row')} of the data, so held-out "
            "patients would help to choose features. Leave out first=, and the training rows alone "
            "are paired with the retest table."
        )
