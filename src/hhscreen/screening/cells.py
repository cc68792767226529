"""Lists of candidates that are still in question, one a row, and the boxes around them."""

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Floats

DIGITS = 9  # scores that agree to this many decimals tie
TIE = 2 * 10.0**-DIGITS
LEVEL, PLACE, TOTAL, BOUND = 4, 5, 6, 7  # a candidate's columns, after its three states and its lattice index
BOUND_UNIT = 2.0**-40  # bounds are kept as whole numbers, beside the rest


@njit(cache=True, _nrt=False)
def thin(cells: np.ndarray, start: int, end: int, need: Floats) -> int:
    """Drop the candidates whose bound has fallen behind, and return the new end."""
    kept = start
    for n in range(start, end):
        for column in range(BOUND + 1):
            cells[kept, column] = cells[n, column]
        kept += cells[n, BOUND] * BOUND_UNIT >= need[cells[n, LEVEL]] - TIE
    return kept


@njit(cache=True, _nrt=False)
def enclose(cells: np.ndarray, start: int, end: int, box: np.ndarray) -> None:
    for axis in range(4):
        low = high = cells[start, axis]
        for n in range(start, end):
            low, high = min(low, cells[n, axis]), max(high, cells[n, axis])
        box[axis, 0], box[axis, 1] = low, high + 1


@njit(cache=True, _nrt=False)
def halve(cells: np.ndarray, start: int, end: int, plane: Floats, excess: Floats, box: np.ndarray) -> int:
    """Partition the candidates along the axis that moves the models most, and return where the halves meet."""
    enclose(cells, start, end, box)
    axis, most = 0, 0.0
    for other in range(4):
        width = box[other, 1] - box[other, 0] - 1
        spread = plane[other, -1] + 1e-9 * width
        if width and spread > most:
            axis, most = other, spread
    last = (box[axis, 0] + box[axis, 1] - 1) // 2
    if axis == 3:
        last, middle = box[3, 0], (excess[box[3, 0]] + excess[box[3, 1] - 1]) / 2
        while excess[last + 1] < middle:
            last += 1
    meet = start
    for n in range(start, end):
        if cells[n, axis] <= last:
            for column in range(BOUND + 1):
                cells[meet, column], cells[n, column] = cells[n, column], cells[meet, column]
            meet += 1
    return meet


@njit(cache=True, _nrt=False)
def fit_window(facts: tuple, lattice: int, box: np.ndarray) -> None:
    """Trim the states that cannot reach the electron window, and set the box's range of the lattice."""
    for axis in (0, 1, 2, 3):
        low = high = 0
        for other in range(3):
            if other != axis:
                ends = facts[other].electrons[box[other, 0]], facts[other].electrons[box[other, 1] - 1]
                low, high = low + min(ends), high + max(ends)
        if axis == 3:
            box[3, 0], box[3, 1] = max(low, 0), min(high + 1, lattice)
            return
        electrons = facts[axis].electrons
        while not -high <= electrons[box[axis, 0]] < lattice - low:
            box[axis, 0] += 1
        while not -high <= electrons[box[axis, 1] - 1] < lattice - low:
            box[axis, 1] -= 1


@njit(cache=True, inline="always")
def kept_bound(bound: float) -> int:
    return int(min(max(bound, -1e6), 1e6) / BOUND_UNIT) + 1
