"""The subgroups that ``by=`` names."""

import numpy as np
import pandas as pd

from radstats.data.columns import check_levels, is_categorical, require_columns
from radstats.data.outcome import Outcome
from radstats.errors import DataError, OptionError
from radstats.notes import Sentence

_MOST_NUMERIC_GROUPS = 50

_IN_NO_SUBGROUP = Sentence(
    "subgroups_unknown",
    "The overall results include {n} {n:#row|#rows} with no {column:term}, in no subgroup.",
)


def group_keys(group: object, outcome: Outcome, mask: np.ndarray) -> dict[str, object]:
    """What marks the tidy rows of a subgroup."""
    return {"group": group, "n": mask.sum(), "events": outcome.events[mask].sum()}


def check_grouping(data: pd.DataFrame, option: str, column: str, used: np.ndarray) -> None:
    """Refuse an ``option`` that names no column of groups among the ``used`` rows."""
    if not isinstance(column, str):
        raise OptionError(f"{option}= takes the name of one column.")
    require_columns(data, [column])
    values, given = data.loc[used, column], f"{option}={column!r}"
    if values.isna().all():
        raise DataError(f"{given} is missing in every row that was used, so it has no subgroups.")
    check_levels(values)
    if not is_categorical(values) and values.nunique() > _MOST_NUMERIC_GROUPS:
        raise OptionError(
            f"{given} has {values.nunique()} distinct numbers. Cut it into bands, as with pd.cut."
        )


def subgroups(
    data: pd.DataFrame, by: str | None, used: np.ndarray
) -> tuple[dict[object, np.ndarray], tuple[str, ...]]:
    """A mask over the ``used`` rows for each level of ``by``, and a note on rows that have none."""
    if by is None:
        return {}, ()
    check_grouping(data, "by", by, used)
    values = data.loc[used, by]
    codes, levels = pd.factorize(values, sort=True)
    labels = [level if isinstance(level, int | float) else str(level) for level in levels.tolist()]
    unknown = int((codes < 0).sum())
    note = _IN_NO_SUBGROUP(n=unknown, column=by)
    return {label: codes == code for code, label in enumerate(labels)}, ((note,) if unknown else ())
