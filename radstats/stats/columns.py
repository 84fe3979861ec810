"""Ranks and summaries of many columns at once, where a call for each would outlast most fits.

``columns`` are columns × rows.
"""

from collections.abc import Sequence

import numpy as np


def midranks(columns: np.ndarray) -> np.ndarray:
    """Ranks from 1 within each column, which has no gaps. Tied values share their mean rank."""
    columns = np.ascontiguousarray(columns)
    n = columns.shape[1]
    # Positions in the columns laid end to end.
    order = (columns.argsort(axis=1) + n * np.arange(len(columns))[:, None]).ravel()
    ordered, opens_run = columns.take(order), np.ones(columns.size, dtype=bool)
    opens_run[1:] = ordered[1:] != ordered[:-1]
    opens_run[::n] = True
    starts = np.flatnonzero(opens_run)
    sizes, ranks = np.diff(starts, append=columns.size), np.empty(columns.size)
    ranks[order] = (starts % n + (sizes + 1) / 2).repeat(sizes)
    return ranks.reshape(columns.shape)


def quantiles(columns: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Columns × ``shares``: R's default quantiles of the values that are not missing."""
    # Missing values sort last.
    ordered = np.sort(columns, axis=1)
    positions = np.outer(np.maximum(n_present(columns) - 1, 0), shares)
    below, above = (
        np.take_along_axis(ordered, rounded(positions).astype(int), axis=1)
        for rounded in (np.floor, np.ceil)
    )
    return below + positions % 1 * (above - below)


def means_and_sds(columns: np.ndarray) -> np.ndarray:
    """2 × columns, of the values that are not missing. Both are missing with fewer than two."""
    found, enough = np.full((2, len(columns)), np.nan), n_present(columns) > 1
    kept = np.ascontiguousarray(columns[enough])
    found[:, enough] = np.nanmean(kept, axis=1), np.nanstd(kept, axis=1, ddof=1)
    return found


def n_present(columns: np.ndarray) -> np.ndarray:
    return (~np.isnan(columns)).sum(axis=1)
