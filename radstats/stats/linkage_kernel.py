"""Hierarchical clustering by chains of nearest neighbours, compiled.

SciPy's ``linkage`` copies the distances, which take 400 MB for 10,000 features. This overwrites
them, and settles ties in the same way.
"""

import numpy as np

from radstats.stats.compiled import decorators

_entry, _inner = decorators(allocates=False, reorders=False)


@_inner
def _cell(a: int, b: int, n: int) -> int:
    low, high = min(a, b), max(a, b)
    return low * (2 * n - low - 3) // 2 + high - 1


@_entry
def join_within(
    distances: np.ndarray, linkage: int, cut: float, sizes: np.ndarray, out: np.ndarray
) -> None:
    """Point each cluster at a later one that it joins at no more than ``cut``, in ``out[0]``.

    ``distances`` is the upper triangle, row by row. ``linkage`` is −1 for single, 0 for average and
    1 for complete. ``sizes`` start at 1, and ``out[1]`` is room for the chain.
    """
    n, length, first = len(sizes), 0, 0
    joins, chain = out[0], out[1]
    for _ in range(n - 1):
        while not sizes[first]:
            first += 1
        if not length:
            chain[0], length = first, 1
        # Extend the chain until its last two are each other's nearest.
        while True:
            tip = chain[length - 1]
            before = nearest = chain[length - 2] if length > 1 else -1
            least = distances[_cell(tip, before, n)] if length > 1 else np.inf
            for other in range(first, n):
                if sizes[other] and other != tip and distances[_cell(tip, other, n)] < least:
                    nearest, least = other, distances[_cell(tip, other, n)]
            if nearest == before:
                break
            chain[length], length = nearest, length + 1
        length -= 2
        gone, kept = min(tip, nearest), max(tip, nearest)
        if least <= cut:
            joins[gone] = kept
        n_gone, n_kept = sizes[gone], sizes[kept]
        sizes[gone], sizes[kept] = 0, n_gone + n_kept
        for other in range(first, n):
            if sizes[other] and other != kept:
                cell = _cell(kept, other, n)
                a, b = distances[_cell(gone, other, n)], distances[cell]
                if linkage:
                    distances[cell] = max(a, b) if linkage > 0 else min(a, b)
                else:
                    distances[cell] = (n_gone * a + n_kept * b) / (n_gone + n_kept)
