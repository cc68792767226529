"""The candidates of a host that pass the filters, each with the list that its support puts it in."""

from typing import NamedTuple

import numpy as np
from numba import njit

LOWEST = np.int32(-(2**31))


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


class Candidates(NamedTuple):
    """In the order of their states. Those on states i of A and j of B, in group g of C, begin at `starts[i, j, g]`."""

    starts: np.ndarray  # its last column is where (i, j) ends
    k: np.ndarray  # the state of C
    electrons: np.ndarray  # the index of the lattice
    levels: np.ndarray


@njit(cache=True)
def list_candidates(
    sites: tuple, stable: np.ndarray, limits: Limits, known_level: int, new_level: int, room: Candidates
) -> np.ndarray:
    """Fill `room`, and count the candidates left after the dopant, window, carrier and price filters."""
    (a, b, c), (starts, states, lattice, levels) = sites, room
    counts, electrons, is_new, overspend = np.zeros(4, np.int64), c.electrons, c.is_new, c.overspend
    rows, line, groups = np.ascontiguousarray(stable[:, :, c.partner]), np.empty(len(electrons), np.int8), c.starts
    (first, end), (low, high), (usual, unusual) = limits.window, limits.carrier, limits.usual
    for i, j in np.ndindex(starts.shape[:2]):
        spare = limits.dopants - (i > 0) - (j > 0)
        passes, base = rows[a.partner[i], b.partner[j]], a.electrons[i] + b.electrons[j]
        budget, any_new = -a.overspend[i] - b.overspend[j], a.is_new[i] | b.is_new[j]
        few = windowed = typed = cheap = 0
        for k in range(len(line)):
            count = base + electrons[k]
            kept = passes[k] & (spare >= (k > 0))
            few += kept
            kept &= (count >= first) & (count < end)
            windowed += kept
            kept &= (count >= low) & (count < high)
            typed += kept
            kept &= overspend[k] <= budget
            cheap += kept
            novel = any_new | is_new[k] | (count < usual) | (count >= unusual)
            line[k] = (new_level if novel else known_level) if kept else -1
        found = np.uint64(counts[3])
        for group in range(len(groups) - 1):
            starts[i, j, group] = found
            for state in range(np.uint64(groups[group]), np.uint64(groups[group + 1] if cheap else 0)):
                states[found], lattice[found], levels[found] = state, base + electrons[state], line[state]
                found += np.uint64(line[state] >= 0)
        starts[i, j, -1] = found
        for stage, left in enumerate((few, windowed, typed, cheap)):
            counts[stage] += left
    return counts


@njit(cache=True)
def material_maxima(sites: tuple, starts: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """By the three sites' groups: the largest of each row of `totals`, and the number of candidates."""
    a, b = sites[0].starts, sites[1].starts
    counts = np.zeros((len(a) - 1, len(b) - 1, starts.shape[2] - 1), np.int64)
    maxima = np.full((len(totals), *counts.shape), LOWEST, np.int32)
    for x, y in np.ndindex(counts.shape[:2]):
        for i in range(a[x], a[x + 1]):
            for j in range(b[y], b[y + 1]):
                for z in range(counts.shape[2] if starts[i, j, 0] < starts[i, j, -1] else 0):
                    first, end = np.uint64(starts[i, j, z]), np.uint64(starts[i, j, z + 1])
                    counts[x, y, z] += end - first
                    for row in range(len(totals) if end > first else 0):
                        highest = maxima[row, x, y, z]
                        for n in range(first, end):
                            highest = max(highest, totals[row, n])
                        maxima[row, x, y, z] = highest
    return maxima, counts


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
