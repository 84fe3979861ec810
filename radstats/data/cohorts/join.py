"""Joins that account for every row."""

import re
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from radstats.data.cohorts.flow import Flow
from radstats.data.columns import as_frame, label, require_columns
from radstats.data.reading.numbers import is_id_name
from radstats.errors import DataError, OptionError, RadstatsWarning, check_choice, count_of, listed
from radstats.notes import Sentence

On: TypeAlias = str | Sequence[str] | Mapping[str, str]

# Between the parts of an id that spans several columns.
_BETWEEN = " | "

_UNMATCHED = Sentence(
    "join_unmatched", "Records of a joined table that matched nobody, and are not counted: {n}."
)


def join(
    left: pd.DataFrame,
    right: pd.DataFrame,
    *,
    on: On,
    expect: str = "one-to-one",
    how: str = "inner",
    suffix: str | None = None,
    flow: Flow | None = None,
    reason: str = "No match in the joined table",
) -> pd.DataFrame:
    """Add the columns of ``right`` to the rows of ``left`` that have the same id.

    Ids are compared as written, so 7 matches "7" but not "007". Ids without a match are named
    in a warning, or counted in ``flow``. Near matches are suggested and never applied.

    Parameters
    ----------
    on
        The id column, a list of them, or ``{name in left: name in right}``.
    expect
        "one-to-one", "many-to-one" (ids may repeat in ``left``) or "one-to-many".
    how
        "inner" keeps the rows with a match. "left" keeps every row of ``left``.
    suffix
        A column in both tables is kept once if they agree, and refused if they do not.
        With a suffix both are kept, and the one from ``right`` gets it.
    flow, reason
        Where to record the rows of ``left`` that are lost, and why.

    Returns
    -------
    pandas.DataFrame
        The rows of ``left``, in their order, with the columns of both tables.

    See Also
    --------
    unmatched : The ids that only one table has.
    Flow : Counts who is lost at each step.

    Examples
    --------
    >>> import pandas as pd
    >>> features = pd.DataFrame({"patient": ["a", "b"], "volume": [1.5, 8.0]})
    >>> clinical = pd.DataFrame({"ID": ["b", "a"], "age": [71, 58]})
    >>> join(features, clinical, on={"patient": "ID"})
      patient  volume  age
    0       a     1.5   58
    1       b     8.0   71
    """
    left, right = as_frame(left), as_frame(right)
    check_choice("expect", expect, ["one-to-one", "many-to-one", "one-to-many"])
    check_choice("how", how, ["inner", "left"])
    pairs, left_ids, right_ids = _paired_ids(left, right, on)
    _check_cardinality(left_ids, right_ids, expect)
    strays = _unmatched(left_ids, right_ids)
    matched = left_ids.isin(right_ids.dropna()).to_numpy()
    if not matched.any():
        raise DataError(
            f"No id is in both tables: the left has {listed(left_ids.unique(), most=3)} and the "
            f"right {listed(right_ids.unique(), most=3)}. Check on=.{near_match_note(strays)}"
        )
    rows = pd.merge(
        left_ids.rename("id").rename_axis("left").reset_index(),
        right_ids.dropna().rename("id").rename_axis("right").reset_index(),
        how="left",
    )
    if how == "inner":
        rows = rows.dropna()
    added = _rows_or_gaps(right.drop(columns=list(pairs.values())), rows["right"])
    joined = _side_by_side(left.iloc[rows["left"]], added, rows["id"], suffix)
    if expect == "one-to-many":
        joined = joined.reset_index(drop=True)
    labels = right.attrs.get("labels", {}) | left.attrs.get("labels", {})
    joined.attrs = right.attrs | left.attrs | ({"labels": labels} if labels else {})
    if flow is not None:
        _record(flow, left, left[matched] if how == "inner" else left, joined, reason)
        if spare := int((~right_ids.isin(left_ids.dropna())).sum()):
            flow.note(_UNMATCHED(n=spare))
    if len(strays) and (flow is None or how == "left" or near_match_note(strays)):
        warnings.warn(_account(strays, how), RadstatsWarning, stacklevel=2)
    return joined


def unmatched(left: pd.DataFrame, right: pd.DataFrame, *, on: On) -> pd.DataFrame:
    """List the ids that only one table has: its ``table``, ``id``, ``rows`` and ``near_match``.

    A near match differs in case, punctuation, leading zeros, or letters at one end.
    An id with other digits is another patient, and is never suggested.

    Returns
    -------
    pandas.DataFrame
        One row for each such id.

    See Also
    --------
    join : Joins the tables.

    Examples
    --------
    >>> import pandas as pd
    >>> unmatched(pd.DataFrame({"id": ["P1", "P2"]}), pd.DataFrame({"id": ["P1", "p02"]}), on="id")
       table   id  rows near_match
    0   left   P2     1        p02
    1  right  p02     1         P2
    """
    left, right = as_frame(left), as_frame(right)
    return _unmatched(*_paired_ids(left, right, on)[1:])


def _paired_ids(
    left: pd.DataFrame, right: pd.DataFrame, on: On
) -> tuple[dict[str, str], pd.Series, pd.Series]:
    names = [on] if isinstance(on, str) else on
    pairs = dict(names) if isinstance(names, Mapping) else {name: name for name in names}
    if not pairs:
        raise OptionError("on= must name the id column.")
    return pairs, row_ids(left, list(pairs)), row_ids(right, list(pairs.values()))


def row_ids(data: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    """Each row's id as text, by position. It is missing if any part is."""
    require_columns(data, names)
    parts = zip(*(map(label, data[name].tolist()) for name in names), strict=True)
    ids = pd.Series([_BETWEEN.join(part) for part in parts], dtype=object)
    return ids.mask(data[list(names)].isna().any(axis=1).to_numpy() | ids.eq(""))


def _check_cardinality(left_ids: pd.Series, right_ids: pd.Series, expect: str) -> None:
    sides = [("left", left_ids, "many-to-one"), ("right", right_ids, "one-to-many")]
    for side, ids, allowing in sides:
        repeated = ids[ids.duplicated()].dropna().unique()
        if len(repeated) and expect != allowing:
            raise DataError(
                f"The {side} table has several rows for the ids {listed(repeated)}. Remove the "
                "extra rows, or add the column that tells them apart to on=. If only this table "
                f"has several rows per id, such as one per lesion, pass expect={allowing!r}."
            )


def _unmatched(left_ids: pd.Series, right_ids: pd.Series) -> pd.DataFrame:
    only_left = left_ids[~left_ids.isin(right_ids.dropna())]
    only_right = right_ids[~right_ids.isin(left_ids.dropna())]
    near = _near_matches(only_left.dropna().unique(), only_right.dropna().unique())
    sides = [("left", only_left, near), ("right", only_right, {b: a for a, b in near.items()})]
    return pd.DataFrame(
        [
            (side, name, rows, suggested.get(name))
            for side, ids, suggested in sides
            for name, rows in ids.value_counts(sort=False, dropna=False).items()
        ],
        columns=["table", "id", "rows", "near_match"],
    )


def _near_matches(left: Sequence[str], right: Sequence[str]) -> dict[str, str]:
    """Pairs with the same numbers, whose letters differ at most by an addition at one end."""
    by_numbers = defaultdict(list)
    for name in right:
        numbers, letters = _pieces(name)
        by_numbers[numbers or letters].append((name, letters))
    near = {}
    for name in left:
        numbers, letters = _pieces(name)
        candidates = [
            other
            for other, theirs in by_numbers[numbers or letters]
            if letters.startswith(theirs)
            or letters.endswith(theirs)
            or theirs.startswith(letters)
            or theirs.endswith(letters)
        ]
        if len(candidates) == 1:
            near[name] = candidates[0]
    return near


def _pieces(name: str) -> tuple[tuple[int, ...], str]:
    return tuple(map(int, re.findall(r"\d+", name))), re.sub(r"[\W\d_]", "", name.casefold())


def near_match_note(strays: pd.DataFrame) -> str:
    """Sentences, with a leading space, on the near matches that ``unmatched`` found."""
    near = strays[strays["table"] == "left"].dropna()
    if near.empty:
        return ""
    examples = ", ".join(f"{a!r} and {b!r}" for a, b in near[["id", "near_match"]].to_numpy()[:3])
    return (
        f" Near matches, not applied: {len(near)}, such as {examples}. "
        "If they are the same patients, correct the ids and join again."
    )


def _account(strays: pd.DataFrame, how: str) -> str:
    fates = {"left": "dropped" if how == "inner" else "kept with empty cells", "right": "not used"}
    sentences = [
        f"Rows of the {side} table without a match, {fates[side]}: "
        f"{found['rows'].sum()} ({listed(found['id'].fillna('no id'))})."
        for side, found in strays.groupby("table")
    ]
    return f"{' '.join(sentences)}{near_match_note(strays)} rs.unmatched() lists them all."


def _rows_or_gaps(data: pd.DataFrame, positions: pd.Series) -> pd.DataFrame:
    if positions.isna().any():
        ids = [name for name in data.select_dtypes("int64") if is_id_name(str(name))]
        data = data.astype(dict.fromkeys(ids, "Int64"))  # Gaps would turn them into floats.
    return data.reset_index(drop=True).reindex(positions)


def _side_by_side(
    left: pd.DataFrame, right: pd.DataFrame, ids: pd.Series, suffix: str | None
) -> pd.DataFrame:
    index = left.index
    left, right = left.reset_index(drop=True), right.reset_index(drop=True)
    shared = [name for name in right if name in left]
    if suffix is not None:
        right = right.rename(columns={name: f"{name}{suffix}" for name in shared})
    else:
        _refuse_conflicts(left[shared], right[shared], ids)
        for name in shared:
            if (gaps := left[name].isna() & right[name].notna()).any():
                left[name] = left[name].astype(object).mask(gaps, right[name]).infer_objects()
        right = right.drop(columns=shared)
    joined = pd.concat([left, right], axis=1).set_axis(index)
    return as_frame(joined)


def _refuse_conflicts(left: pd.DataFrame, right: pd.DataFrame, ids: pd.Series) -> None:
    conflicts = []
    for name in left:
        both = left[name].notna() & right[name].notna()
        ours, theirs = left[name][both], right[name][both]
        if ours.dtype.kind == theirs.dtype.kind == "f":
            # Spreadsheets keep 15 digits.
            differs = ~np.isclose(ours, theirs, rtol=1e-13, atol=0)
        else:
            differs = ours.astype(object).ne(theirs.astype(object)).to_numpy()
        if differs.any():
            row = ours.index[differs][0]
            conflicts.append(
                f"{name!r} in {differs.sum()} of {both.sum()} rows "
                f"(id {ids.iloc[row]!r}: {ours[row]} and {theirs[row]})"
            )
    if conflicts:
        more = ""
        if len(conflicts) > 5:
            more = f", and in {count_of(len(conflicts) - 5, 'more column')}"
        raise DataError(
            f"The two tables disagree on {'; '.join(conflicts[:5])}{more}. Drop the version that "
            "is wrong, or keep both with suffix='_right'."
        )


def _record(
    flow: Flow, left: pd.DataFrame, kept: pd.DataFrame, joined: pd.DataFrame, reason: str
) -> None:
    if len(kept) < len(left):
        flow.record(left, kept, reason)
    if len(joined) > len(kept):
        flow.reshape(kept, joined, "After the join")
