"""The compiled search for each row's nearest neighbours, by Manhattan distance."""

import numpy as np

from radstats.stats.compiled import decorators

# Each distance is summed feature by feature, so that ties are the same on every processor.
_entry, _ = decorators(allocates=False, reorders=False)


@_entry
def find_nearest(
    x: np.ndarray, patients: np.ndarray, tiles: np.ndarray, owners: np.ndarray, out: tuple
) -> None:
    """Keep, for each row of ``x``, the nearest of other patients in order. Earlier ones win ties.

    ``tiles`` is the pool as tiles by features by rows, and its features come in fours. ``out``
    holds the positions, the distances, which start infinite, and room for two rows of a tile.
    """
    nearest, distances, sums = out
    last, width = nearest.shape[1] - 1, tiles.shape[2]
    for t in range(len(tiles)):
        tile = tiles[t]
        # Two rows at a time, as reading the tile takes longer than the arithmetic.
        for one in range(0, len(x), 2):
            two = min(one + 1, len(x) - 1)
            for i in range(width):
                sums[0, i] = sums[1, i] = 0.0
            for j in range(0, x.shape[1], 4):
                a, b, c, d = x[one, j], x[one, j + 1], x[one, j + 2], x[one, j + 3]
                e, f, g, h = x[two, j], x[two, j + 1], x[two, j + 2], x[two, j + 3]
                for i in range(width):
                    p, q, r, s = tile[j, i], tile[j + 1, i], tile[j + 2, i], tile[j + 3, i]
                    sums[0, i] = sums[0, i] + abs(a - p) + abs(b - q) + abs(c - r) + abs(d - s)
                    sums[1, i] = sums[1, i] + abs(e - p) + abs(f - q) + abs(g - r) + abs(h - s)
            for row in range(one, two + 1):
                for i in range(min(width, len(owners) - t * width)):
                    distance = sums[row - one, i]
                    if distance < distances[row, last] and owners[t * width + i] != patients[row]:
                        rank = last
                        while rank and distance < distances[row, rank - 1]:
                            distances[row, rank] = distances[row, rank - 1]
                            nearest[row, rank] = nearest[row, rank - 1]
                            rank -= 1
                        distances[row, rank], nearest[row, rank] = distance, t * width + i
