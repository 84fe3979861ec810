"""Recognise the patients that a fit has learnt from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special
from scipy.spatial import KDTree

from radstats.data.formula.blocks import looks_like_id
from radstats.errors import listed
from radstats.models.fit import Fit
from radstats.notes import Sentence
from radstats.result import Source

_MOST_COLUMNS = 20
# Rows that hold this many digits between their columns do not agree by chance.
_TELLING_DIGITS = 10
_NOT_BY_CHANCE = 1e-9
# So many rows, or such a share, may tie in one column. It takes so many others to part them.
_FEW_TIES, _FEW_TIED, _ENOUGH_OTHERS = 2, 0.05, 3

_SAVED_IN_BULK = Sentence(
    "overlap_saved_in_bulk",
    "A saved fit holds no ids or {#rows}, so overlap with the development patients was checked in "
    "bulk only; a few shared patients would go unseen.",
)()
_UNCHECKED = Sentence(
    "overlap_unchecked",
    "Overlap with the development patients could not be checked, because a saved fit holds no ids "
    "or {#rows}.",
)()
_TOO_COARSE = Sentence(
    "overlap_too_coarse",
    "Overlap with the development patients could be checked only in bulk: there are no ids to "
    "match, and the columns in common are too coarse to tell one patient from another.",
)()


@dataclass(frozen=True)
class Overlap:
    """What shows that patients are shared, and what could not be checked; each empty if nothing."""

    by_id: str = ""
    by_rows: str = ""
    unchecked: str = ""


def find_overlap(
    fit: Fit, data: pd.DataFrame, used: np.ndarray, cluster: str | None, source: Source
) -> Overlap:
    """Look among the ``used`` rows for the fit's ids, and for its values under any id."""
    found = [_overlap_with(known, fit, data[used], cluster) for known in fit._recalibration_rows]
    if fit._training is None:
        found.append(_overlap_with_saved(fit, data[used], source))
    else:
        known = pd.concat([fit._training.data, fit._training.unused], axis=1)
        found.append(_overlap_with(known, fit, data[used], cluster))
    return Overlap(
        by_id=max((each.by_id for each in found), key=bool),
        by_rows=max((each.by_rows for each in found), key=bool),
        unchecked=max((each.unchecked for each in found), key=bool),
    )


def _overlap_with_saved(fit: Fit, rows: pd.DataFrame, source: Source) -> Overlap:
    if source.fingerprint == fit.source.fingerprint:
        return Overlap(by_rows="this is the very table that it was developed on")
    if source.fingerprint in [each.fingerprint for each in fit._recalibration_sources]:
        return Overlap(by_rows="this is the very table that it was recalibrated on")
    usable = [each for each in fit._row_filters if each.can_check(rows)]
    if any(each.recognises(rows) for each in usable):
        return Overlap(by_rows="far more rows match its record of them than chance allows")
    if len(usable) > len(fit._recalibration_sources) - len(fit._recalibration_rows):
        return Overlap(unchecked=_SAVED_IN_BULK)
    return Overlap(unchecked=_UNCHECKED)


def _overlap_with(known: pd.DataFrame, fit: Fit, new: pd.DataFrame, cluster: str | None) -> Overlap:
    # A fit that declared no ids may still have been given the column that the caller names.
    ids = fit._layout.cluster if fit._layout.cluster in known else cluster
    has_ids = cluster is not None and ids in known
    by_id = _shared_ids(known[ids], new[cluster]) if has_ids else ""
    columns = [n for n in (*fit._layout.named, *fit._layout.block) if n in new and n in known]
    repeated, telling = _repeated_rows(known, new, columns)
    taken = {*columns, *fit._layout.response.columns, ids, cluster}
    if len(columns) == 1 and 0 < repeated.sum() <= max(_FEW_TIES, _FEW_TIED * len(new)):
        others = _measurements(known, new, taken)
        repeated[repeated] = _agree_elsewhere(known, new[repeated], columns[0], others)
    if not repeated.any():
        repeated = _same_under_labels(known, new, [*columns, *fit._layout.response.columns])
    # Other columns come second, since one that was recomputed would hide the rest.
    if not (repeated.any() or telling):
        others = _measurements(known, new, taken)
        if others:
            repeated, telling = _repeated_rows(known, new, [*columns, *others])
    by_rows = ""
    if repeated.any():
        by_rows = f"rows {listed(new.index[repeated])} repeat its training rows"
    return Overlap(by_id, by_rows, "" if has_ids or telling else _TOO_COARSE)


def _agree_elsewhere(
    known: pd.DataFrame, tied: pd.DataFrame, column: str, others: list[str]
) -> np.ndarray:
    """Whether each row shares any other measurement with a known row that it ties with.

    Rescaling gives whole numbers many digits, so two patients' values can agree in all of them.
    """
    others = [name for name in others if known[name].nunique() > len(known) / 2][:_MOST_COLUMNS]
    if len(others) < _ENOUGH_OTHERS:
        return np.ones(len(tied), dtype=bool)
    old, fresh = np.split(_as_matrix(known, tied, [column, *others]), [len(known)])
    matches = (np.isclose(old, row, rtol=1e-5, atol=0) for row in fresh)
    return np.array([same[same[:, 0], 1:].any() for same in matches])


def _measurements(known: pd.DataFrame, new: pd.DataFrame, taken: set[str | None]) -> list[str]:
    """The other numbers that both tables hold, but for counters and ids, which cohorts share."""
    return [
        name
        for name, values in known.items()
        if isinstance(name, str)
        and name in new
        and name not in taken
        and {values.dtype.kind, new[name].dtype.kind} <= set("iuf")
        and not (values.is_monotonic_increasing or looks_like_id(name, values))
    ]


def _shared_ids(known: pd.Series, new: pd.Series) -> str:
    seen = set(map(_plain_id, known.unique()))
    shared = [value for value in new.unique().tolist() if _plain_id(value) in seen]
    if not shared:
        return ""
    return f"the ids {listed(shared)} of {str(new.name)!r} are in its training rows"


def _plain_id(value: object) -> str:
    """One spelling for what a file may return as 7, 7.0 or "007"."""
    return str(value).strip().casefold().removesuffix(".0").lstrip("0")


def _repeated_rows(
    known: pd.DataFrame, new: pd.DataFrame, columns: list[str]
) -> tuple[np.ndarray, bool]:
    """The new rows that equal a known one beyond chance, and whether a single one would show."""
    values = _as_matrix(known, new, columns)
    distinct = np.array([len(np.unique(column)) for column in values[: len(known)].T], dtype=int)
    order = np.argsort(-distinct, kind="stable")[: min(_MOST_COLUMNS, (distinct > 1).sum())]
    none = np.zeros(len(new), dtype=bool)
    if not len(order):
        return none, False
    values, fine = values[:, order], distinct[order] > len(known) / 2
    # A file may keep only six or seven digits. A lone column needs more to tell rows apart.
    share = 1e-5 if fine.sum() > 2 else 1e-6 if fine.sum() == 2 else 1e-12
    steps = share * np.abs(values[: len(known)]).max(axis=0)
    old, fresh = np.split(values / steps, [len(known)])
    digits = sum(map(_digits, values[: len(known), fine].T, steps[fine]))
    if digits >= _TELLING_DIGITS:
        # Where known rows equal each other, as those of one-voxel lesions do, so may a new one.
        common = (_twins(old[:, fine]) > 0) | ~old[:, fine].any(axis=1)
        return _among(fresh, old[~common] if common.mean() < 0.5 else old), True
    matched, twins = _among(fresh, old), _twins(old) > 0
    # How often would a row match by chance? Either cohort shows it within itself.
    among_new = 1 - (1 - _twins(fresh) / max(len(new) - 1, 1)) ** len(known)
    chance = min(max((twins.sum() + 3) / len(known), among_new.mean()), 1)
    surprise = special.bdtrc(matched.sum() - 1, len(new), np.sqrt(chance))
    return (matched if matched.any() and surprise < _NOT_BY_CHANCE else none), False


def _among(points: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which points lie within one step of some other, in every column."""
    return np.isfinite(KDTree(others).query(points, p=np.inf, distance_upper_bound=1)[0])


def _same_under_labels(known: pd.DataFrame, new: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """Coarse rows still give themselves away if all keep their labels, or all their places."""
    old, fresh = np.split(_as_matrix(known, new, columns), [len(known)])
    counts = np.unique(old, axis=0, return_counts=True)[1]
    agreement = ((counts / len(known)) ** 2).sum()
    pairings = [np.arange(len(new))] if len(new) == len(known) else []
    if known.index.is_unique:
        pairings.append(known.index.get_indexer(new.index))
    for partner in pairings:
        paired = partner >= 0
        alike = np.allclose(old[partner[paired]], fresh[paired], rtol=1e-6, atol=0)
        if alike and agreement ** paired.sum() < _NOT_BY_CHANCE:
            return paired
    return np.zeros(len(new), dtype=bool)


def _as_matrix(known: pd.DataFrame, new: pd.DataFrame, columns: list[str]) -> np.ndarray:
    """Both tables as numbers, the known rows first. Text is numbered, and a gap counts as 0."""
    matrix = np.empty((len(known) + len(new), len(columns)))
    for j, name in enumerate(columns):
        both = pd.Series(np.concatenate([known[name].to_numpy(), new[name].to_numpy()]))
        numbers = pd.to_numeric(both, errors="coerce").astype(float)
        if numbers[: len(known)].isna().all():
            numbers = pd.factorize(both.astype(str))[0]
        matrix[:, j] = np.nan_to_num(numbers, posinf=0, neginf=0)
    return matrix


def _twins(points: np.ndarray) -> np.ndarray:
    """How many other rows equal each row."""
    _, which, counts = np.unique(points, axis=0, return_inverse=True, return_counts=True)
    return counts[which.ravel()] - 1


def _digits(values: np.ndarray, step: float) -> float:
    """The digits in which a column varies, down to its rounding or to ``step``."""
    for decimals in range(13):
        if np.allclose(values.round(decimals), values, rtol=1e-14, atol=0):
            step = max(step, 10.0**-decimals)
            break
    return max(float(np.log10(values.std() / step)), 0)
