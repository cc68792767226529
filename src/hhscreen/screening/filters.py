"""Each candidate of a host: whether the filters pass it, and which list its support puts it in."""

from typing import NamedTuple

import numpy as np
from numba import njit

REMOVED = -1
LOWEST, HIGHEST = np.int32(-(2**31)), np.int32(2**31 - 1)


class SiteFacts(NamedTuple):
    """By state. The three sites' `electrons` add to an index of the lattice."""

    starts: np.ndarray  # of the groups
    parts: np.ndarray
    partner: np.ndarray
    electrons: np.ndarray
    is_new: np.ndarray  # its dopant was never measured at this amount
    overspend: np.ndarray


class Limits(NamedTuple):
    """Ranges of lattice indices are (first, end)."""

    dopants: int
    window: tuple[int, int]
    carrier: tuple[int, int]
    usual: tuple[int, int]


@njit(cache=True)
def mark_levels(
    sites: tuple, stable: np.ndarray, limits: Limits, known_level: int, new_level: int, levels: np.ndarray
) -> np.ndarray:
    """Fill `levels`, and count the candidates left after the dopant, window, carrier and price filters."""
    a, b, c = sites
    counts, electrons, is_new, overspend = np.zeros(4, np.int64), c.electrons, c.is_new, c.overspend
    rows = np.ascontiguousarray(stable[:, :, c.partner])
    (first, end), (low, high), (usual, unusual) = limits.window, limits.carrier, limits.usual
    for i in range(len(a.parts)):
        for j in range(len(b.parts)):
            room = limits.dopants - (i > 0) - (j > 0)
            passes, line, base = (rows[a.partner[i], b.partner[j]], levels[i, j], a.electrons[i] + b.electrons[j])
            budget, any_new = -a.overspend[i] - b.overspend[j], a.is_new[i] | b.is_new[j]
            few = windowed = typed = cheap = 0
            for k in range(len(line)):
                count = base + electrons[k]
                kept = passes[k] & (room >= (k > 0))
                few += kept
                kept &= (count >= first) & (count < end)
                windowed += kept
                kept &= (count >= low) & (count < high)
                typed += kept
                kept &= overspend[k] <= budget
                cheap += kept
                novel = any_new | is_new[k] | (count < usual) | (count >= unusual)
                line[k] = (new_level if novel else known_level) if kept else REMOVED
            counts[0], counts[1], counts[2], counts[3] = (
                counts[0] + few,
                counts[1] + windowed,
                counts[2] + typed,
                counts[3] + cheap,
            )
    return counts


@njit(cache=True)
def material_maxima(sites: tuple, levels: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """By the three sites' groups, the largest of each of `totals` over the candidates.

    A last row is LOWEST for a material that has none.
    """
    a, b, c = sites[0].starts, sites[1].starts, sites[2].starts
    maxima = np.empty((len(totals) + 1, len(a) - 1, len(b) - 1, len(c) - 1), np.int32)
    best, ceiling = np.empty((len(maxima), c[-1]), np.int32), np.empty(c[-1], np.int32)
    for group_a, group_b in np.ndindex(maxima.shape[1:3]):
        best[:] = LOWEST
        for i in range(a[group_a], a[group_a + 1]):
            for j in range(b[group_b], b[group_b + 1]):
                for k in range(len(ceiling)):
                    ceiling[k] = LOWEST if levels[i, j, k] == REMOVED else HIGHEST
                    best[-1, k] = max(best[-1, k], ceiling[k])
                for row in range(len(totals)):
                    for k in range(len(ceiling)):
                        best[row, k] = max(best[row, k], min(totals[row, i, j, k], ceiling[k]))
        for row, group_c in np.ndindex(len(maxima), len(c) - 1):
            maxima[row, group_a, group_b, group_c] = best[row, c[group_c] : c[group_c + 1]].max()
    return maxima


@njit(cache=True)
def mix(totals: np.ndarray, weights: np.ndarray) -> None:
    """Make the last row of `totals` the weighted sum of the others, rounded up."""
    block = np.empty(2048)
    for start in range(0, totals.shape[1], len(block)):
        mixed = totals[-1, start : start + len(block)]
        block[:] = 2
        for row, weight in enumerate(weights):
            values = totals[row, start : start + len(block)]
            for n in range(len(mixed)):
                block[n] += weight * values[n]
        for n in range(len(mixed)):
            mixed[n] = np.int32(block[n])
