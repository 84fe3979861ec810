"""Recognise new patients who were split at random from the development cohort's own table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy import special

from radstats.data.centres import centre_columns
from radstats.data.cohorts.split import PARTS
from radstats.data.patients import id_candidates
from radstats.models.fit import Fit
from radstats.models.training_data.case_mix import case_mix
from radstats.notes import Note, Sentence

# Cohorts cut out by position, or by centre, leave a few long runs of labels.
_FEWEST_RUNS = 10
# The numbers of one table fill their range, where those of two hospitals' records do not.
_LEAST_DENSITY = 0.5
_UNLIKE = 1e-3
# A column with fewer rows to a value may be an id, which any two cohorts keep apart.
_FEWEST_ROWS_EACH = 20

RANDOM_SPLIT = Sentence(
    "random_split",
    "These patients {how} split at random from the same table as the development cohort, so this "
    "is an internal test, and no external validation.",
)
_WERE = Sentence("random_split_known", "were")()
_SEEM = Sentence("random_split_likely", "appear, from their numbering, to have been")()


def is_internal(notes: Iterable[object]) -> bool:
    """Whether a result with these notes is that of a random split."""
    return bool(RANDOM_SPLIT.within(notes))


def random_split_notes(fit: Fit, new: pd.DataFrame) -> list[Note]:
    """``rs.split`` marks its parts. Other splits leave one numbering dealt out to both cohorts."""
    parts = new.attrs.get(PARTS, ())
    if fit._training is None:
        return [RANDOM_SPLIT(how=_WERE)] if str(fit.source.fingerprint) in parts else []
    known = pd.concat([fit._training.data, fit._training.unused], axis=1)
    is_marked = parts and parts == fit._training.data.attrs.get(PARTS)
    if is_marked:
        # Later scans of a random test set differ in their visit and date, and are no less internal.
        centres = known[list(centre_columns(known))]
        return [] if _are_parted_by_a_column(centres, new) else [RANDOM_SPLIT(how=_WERE)]
    if not _share_a_numbering(known, new) or _are_parted_by_a_column(known, new):
        return []
    return [RANDOM_SPLIT(how=_SEEM)] if _are_alike(fit, new) else []


def _share_a_numbering(known: pd.DataFrame, new: pd.DataFrame) -> bool:
    own, cases, _ = id_candidates(known)
    numberings = [(known.index.to_series(), new.index.to_series())]
    numberings += [(ids, new[ids.name]) for ids in (*own, *cases) if ids.name in new]
    return any(_interleave(*map(_numbers, pair)) for pair in numberings)


def _numbers(labels: pd.Series) -> np.ndarray:
    """The distinct whole numbers that end the labels, as in P007; none unless all have one."""
    text = labels.dropna().drop_duplicates().astype(str)
    digits = text.str.extract(r"^\D*(\d{1,15})(?:\.0)?$", expand=False)
    return np.unique(digits.astype(float)) if digits.notna().all() else np.empty(0)


def _interleave(first: np.ndarray, second: np.ndarray) -> bool:
    both = np.union1d(first, second)
    if len(both) < max(len(first) + len(second), _FEWEST_RUNS):
        return False
    runs = 1 + np.count_nonzero(np.diff(np.isin(both, first)))
    return bool(runs >= _FEWEST_RUNS and len(both) >= _LEAST_DENSITY * (np.ptp(both) + 1))


def _are_parted_by_a_column(known: pd.DataFrame, new: pd.DataFrame) -> bool:
    """Whether the cohorts are of different centres, periods or groups of any other kind."""
    known, new = (rows.loc[:, ~rows.columns.duplicated()] for rows in (known, new))
    shared = known.columns.intersection(new.columns)
    ordered = [
        rows[shared].select_dtypes(["number", "datetime"], "timedelta") for rows in (known, new)
    ]
    if ordered[0].dtypes.equals(ordered[1].dtypes):
        first, second = ordered
        if ((first.max() < second.min()) | (second.max() < first.min())).any():
            return True
    centres = centre_columns(known[shared])
    for name in shared:
        if known[name].dtype.kind == "f" and name not in centres:
            continue
        old, fresh = ({*rows[name].dropna().astype(str)} for rows in (known, new))
        if not (old and fresh and old.isdisjoint(fresh)):
            continue
        are_groups = len(old | fresh) * _FEWEST_ROWS_EACH <= len(known) + len(new)
        if are_groups or name in centres or max(old) < min(fresh) or max(fresh) < min(old):
            return True
    return False


def _are_alike(fit: Fit, new: pd.DataFrame) -> bool:
    """Whether the predictors' means differ no more than a random split would leave them."""
    after = case_mix(fit.needed, fit.needed.read_predictors(new))
    rows_each = fit._counts.rows / (fit._counts.patients or fit._counts.rows)
    errors = [
        old.errors_from(own, rows_each) for old, own in zip(fit._case_mix, after, strict=True)
    ]
    return not any(2 * special.ndtr(-each) * len(errors) < _UNLIKE for each in errors)
