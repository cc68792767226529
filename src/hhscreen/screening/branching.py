"""Each material's best candidate under each ranking, by branch and bound.

A candidate's bound is its exact tree sum plus a plane above the other models. Candidates whose bound
cannot reach a list are dropped; the box around the rest is split until few enough are left to score.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Floats
from hhscreen.screening.filters import LOWEST, REMOVED
from hhscreen.screening.painting import ONE
from hhscreen.screening.programs import Program, program_bound, program_value
from hhscreen.screening.ridges import Ridges, ridge_plane, ridge_value

DIGITS = 9  # scores that agree to this many decimals tie
TIE = 2 * 10.0**-DIGITS
FEW = 12  # candidates that are cheaper to score than to bound again
LEVELS = 3


class Models(NamedTuple):
    ridges: Ridges
    program: Program
    weights: Floats  # (ranking, technique); zero for trees, which `totals` holds
    tensor_of: np.ndarray  # each ranking's row of `totals`, or −1 if it has no trees
    lattice: int  # its size


class HostTables(NamedTuple):
    facts: tuple  # SiteFacts, by site
    ridge_inputs: tuple  # SiteInputs, by site
    program_inputs: tuple  # by site, then the lattice
    levels: np.ndarray
    totals: np.ndarray
    maxima: np.ndarray  # of each row of `totals` by material; the last row is of `levels`
    hidden: np.ndarray  # materials that count as parents, but are not listed


class Scratch(NamedTuple):
    planes: Floats  # (whole material or part, technique, axis, index)
    constants: Floats  # (whole material or part, technique); NaN until computed
    plane: Floats
    wide: Floats
    narrow: np.ndarray
    boxes: np.ndarray
    cells: np.ndarray
    bounds: Floats


def scratch_for(models: Models, concentrations: int) -> Scratch:
    techniques, longest = models.weights.shape[1], max(models.lattice, concentrations, 1)
    slots = max(len(models.ridges.gains), models.program.first_slots[-1] + len(models.program.steps))
    cells = max(concentrations, 1) ** 3
    return Scratch(
        np.zeros((2, techniques, 4, longest)),
        np.zeros((2, techniques)),
        np.zeros((4, longest)),
        np.zeros((3, slots)),
        np.zeros((3, slots), np.float32),
        np.zeros((64, 4, 2), np.int64),
        np.zeros((cells, 3), np.int64),
        np.zeros(cells),
    )


@njit(cache=True)
def search_host(
    models: Models, host: HostTables, scratch: Scratch, least: Floats, margin: float, most_dopants: int
) -> tuple[Floats, np.ndarray]:
    """By ranking, level and the three groups: the score and states of each material that may enter a list.

    `least[view, ranking, level]` is the last score of the list by material (view 0) and by host (view 1).
    A material is listed only if it beats each parent by `margin`; a negative margin waives that.
    """
    shape, rankings = host.hidden.shape, len(models.weights)
    listed = np.full((rankings, LEVELS, *shape), -np.inf)
    states = np.zeros((rankings, LEVELS, *shape, 3), np.int64)
    as_parent, of_host = np.full((rankings, *shape), -np.inf), least[1].copy()
    box, need, best = np.zeros((4, 2), np.int64), np.zeros(LEVELS), np.zeros((LEVELS, 3), np.int64)
    for dopants in range(most_dopants + 1):
        for a, b, c in np.ndindex(shape):
            if (a > 0) + (b > 0) + (c > 0) != dopants or host.maxima[-1, a, b, c] == LOWEST:
                continue
            for axis, group in enumerate((a, b, c)):
                box[axis, 0], box[axis, 1] = (
                    host.facts[axis].starts[group],
                    host.facts[axis].starts[group + 1],
                )
            _fit_window(host.facts, models.lattice, box)
            scratch.constants[0] = np.nan
            for r in range(rankings):
                earned = -np.inf
                if margin >= 0:
                    parents = max(as_parent[r, 0, b, c], as_parent[r, a, 0, c], as_parent[r, a, b, 0])
                    earned = round(parents + margin, DIGITS) if parents > -np.inf else parents
                for level in range(LEVELS):
                    need[level] = max(earned, min(least[0, r, level], of_host[r, level]))
                if margin >= 0 and dopants < most_dopants:  # a parent matters from a margin below the lists
                    need[:] = np.minimum(least[0, r], of_host[r]).min() - margin
                trees = host.maxima[models.tensor_of[r], a, b, c] / ONE if models.tensor_of[r] >= 0 else 0.0
                best[:] = -1
                _search_material(models, host, scratch, r, box, trees, need, best)
                for level in range(LEVELS):
                    if best[level, 0] >= 0:
                        as_parent[r, a, b, c] = max(as_parent[r, a, b, c], need[level])
                        if need[level] >= earned and not host.hidden[a, b, c]:
                            listed[r, level, a, b, c], states[r, level, a, b, c] = need[level], best[level]
                            of_host[r, level] = max(of_host[r, level], need[level])
    return listed, states


@njit(cache=True)
def _search_material(
    models: Models,
    host: HostTables,
    scratch: Scratch,
    ranking: int,
    whole: np.ndarray,
    trees: float,
    need: Floats,
    best: np.ndarray,
) -> None:
    """Raise each level's `need` to its best score, and note that candidate in `best`, if any reaches it."""
    boxes, cells, bounds, plane = scratch.boxes, scratch.cells, scratch.bounds, scratch.plane
    is_exact, waiting, part = not models.weights[ranking].any(), 1, 0
    _copy(whole, boxes[0])
    while waiting:
        waiting -= 1
        box = boxes[waiting]
        constant, part = _upper_plane(models, host, scratch, ranking, box, part), 1
        highest = constant + trees
        for axis in range(4):
            highest += plane[axis, : box[axis, 1] - box[axis, 0]].max()
        if highest < need.min() - TIE:
            continue
        count = _survivors(host, scratch, models.tensor_of[ranking], box, constant, need)
        if count > FEW:
            top = np.argmax(bounds[:count])
            _offer(models, host, scratch, ranking, cells[top], need, best)
            count = _thin(host.levels, cells, bounds, count, need)
        if count <= FEW or is_exact:
            for n in range(count):
                if bounds[n] >= need[host.levels[cells[n, 0], cells[n, 1], cells[n, 2]]] - TIE:
                    _offer(models, host, scratch, ranking, cells[n], need, best)
        else:
            waiting = _split(host.facts, models.lattice, cells[:count], boxes, waiting)


@njit(cache=True)
def _upper_plane(
    models: Models, host: HostTables, scratch: Scratch, ranking: int, box: np.ndarray, part: int
) -> float:
    """Fill `scratch.plane` and return its constant. Rankings share each technique's plane of a whole material."""
    constant, plane, constants = 0.0, scratch.plane, scratch.constants
    for axis in range(4):
        plane[axis, : box[axis, 1] - box[axis, 0]] = 0
    for t in range(models.weights.shape[1]):
        weight, own = models.weights[ranking, t], scratch.planes[part, t]
        if weight == 0:
            continue
        if part or np.isnan(constants[0, t]):
            if models.program.spans[t, 3] > models.program.spans[t, 2]:
                constants[part, t] = program_bound(
                    models.program, t, host.program_inputs, box, scratch.wide[0], scratch.wide[1]
                )
            else:
                constants[part, t] = ridge_plane(
                    models.ridges, t, host.ridge_inputs, box, own, scratch.wide, scratch.narrow
                )
        constant += weight * constants[part, t]
        for axis in range(4):
            for index in range(box[axis, 1] - box[axis, 0]):
                plane[axis, index] += weight * own[axis, index]
    return constant


@njit(cache=True)
def _survivors(
    host: HostTables, scratch: Scratch, tensor: int, box: np.ndarray, constant: float, need: Floats
) -> int:
    """List in `scratch` the candidates of the box whose bound reaches their level's need."""
    plane, cells, bounds, levels, totals = (
        scratch.plane,
        scratch.cells,
        scratch.bounds,
        host.levels,
        host.totals[tensor],
    )
    a, b, c = host.facts[0].electrons, host.facts[1].electrons, host.facts[2].electrons
    count = np.int64(0)
    for i in range(box[0, 0], box[0, 1]):
        for j in range(box[1, 0], box[1, 1]):
            height = constant + plane[0, i - box[0, 0]] + plane[1, j - box[1, 0]]
            electrons = a[i] + b[j] - box[3, 0]
            for k in range(box[2, 0], box[2, 1]):
                at = np.uint64(i), np.uint64(j), np.uint64(k)
                level = levels[at]
                if level != REMOVED:
                    bound = (
                        height
                        + plane[2, np.uint64(k - box[2, 0])]
                        + plane[3, np.uint64(electrons + c[np.uint64(k)])]
                    )
                    bound += totals[at] / ONE if tensor >= 0 else 0.0
                    if bound >= need[level] - TIE:
                        cells[count, 0], cells[count, 1], cells[count, 2], bounds[count] = i, j, k, bound
                        count += 1
    return count


@njit(cache=True)
def _thin(levels: np.ndarray, cells: np.ndarray, bounds: Floats, count: int, need: Floats) -> int:
    kept = 0
    for n in range(count):
        i, j, k = cells[n, 0], cells[n, 1], cells[n, 2]
        if bounds[n] >= need[levels[i, j, k]] - TIE:
            cells[kept, 0], cells[kept, 1], cells[kept, 2], bounds[kept] = i, j, k, bounds[n]
            kept += 1
    return kept


@njit(cache=True)
def _offer(
    models: Models,
    host: HostTables,
    scratch: Scratch,
    ranking: int,
    cell: np.ndarray,
    need: Floats,
    best: np.ndarray,
) -> None:
    """Score one candidate exactly. A tie goes to less dopant in all, then on A, then on B."""
    (i, j, k), (a, b, c), rows = cell, host.facts, host.ridge_inputs
    tensor, level, electrons = (
        models.tensor_of[ranking],
        host.levels[i, j, k],
        a.electrons[i] + b.electrons[j] + c.electrons[k],
    )
    score = host.totals[tensor, i, j, k] / ONE if tensor >= 0 else 0.0
    for t, weight in enumerate(models.weights[ranking]):
        if weight and models.program.spans[t, 3] > models.program.spans[t, 2]:
            score += weight * program_value(
                models.program, t, host.program_inputs, (i, j, k, electrons), scratch.wide[0]
            )
        elif weight:
            score += weight * ridge_value(
                models.ridges,
                t,
                rows[0].exact[i],
                rows[1].exact[j],
                rows[2].exact[k],
                electrons,
                scratch.wide[0],
            )
    score, (x, y, z) = round(score, DIGITS), best[level]
    amounts = a.parts[i] + b.parts[j] + c.parts[k], a.parts[i], b.parts[j]
    wins_tie = x < 0 or amounts < (a.parts[x] + b.parts[y] + c.parts[z], a.parts[x], b.parts[y])
    if score > need[level] or (score == need[level] and wins_tie):
        need[level], best[level, 0], best[level, 1], best[level, 2] = score, i, j, k


@njit(cache=True)
def _split(facts: tuple, lattice: int, cells: np.ndarray, boxes: np.ndarray, waiting: int) -> int:
    """Halve the cells along their widest site, and push the box around each half."""
    widest, middle, width = 0, 0, -1
    for axis in range(3):
        low, high = cells[:, axis].min(), cells[:, axis].max()
        if high - low > width:
            widest, middle, width = axis, (low + high) // 2, high - low
    halves = boxes[waiting : waiting + 2]
    halves[:, :, 0], halves[:, :, 1] = np.iinfo(np.int64).max, 0
    for n in range(len(cells)):
        half = int(cells[n, widest] > middle)
        for axis in range(3):
            index = cells[n, axis]
            halves[half, axis, 0], halves[half, axis, 1] = (
                min(halves[half, axis, 0], index),
                max(halves[half, axis, 1], index + 1),
            )
    for half in range(2):
        _fit_window(facts, lattice, halves[half])
    return waiting + 2


@njit(cache=True)
def _fit_window(facts: tuple, lattice: int, box: np.ndarray) -> None:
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
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for axis in range(4):
        target[axis, 0], target[axis, 1] = source[axis, 0], source[axis, 1]
