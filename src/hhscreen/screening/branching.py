"""Each material's best candidate under each ranking, by branch and bound.

A candidate's bound is its entry in the host's `totals`, for trees and GPR-NN, plus a plane above the rest.
Candidates whose bound cannot reach a list are dropped; the rest are halved and bounded again, until few
enough are left to score.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Floats
from hhscreen.screening.cells import (
    BOUND,
    BOUND_UNIT,
    DIGITS,
    LEVEL,
    PLACE,
    TIE,
    TOTAL,
    enclose,
    fit_window,
    halve,
    kept_bound,
    thin,
)
from hhscreen.screening.filters import Candidates
from hhscreen.screening.painting import ONE
from hhscreen.screening.programs import Program, program_bound, program_value
from hhscreen.screening.ridges import Ridges, network_plane, ridge_value

FEW = 12  # candidates that are cheaper to score than to bound again
LEVELS = 3


class Models(NamedTuple):
    ridges: Ridges
    program: Program
    weights: Floats  # (ranking, technique)
    tensor_of: np.ndarray  # each ranking's row of `totals`, or −1; a technique's index is its ranking's
    excess: Floats  # the electron feature at each index of the lattice


class HostTables(NamedTuple):
    facts: tuple  # SiteFacts, by site
    ridge_inputs: tuple  # SiteInputs, by site
    program_inputs: tuple  # by site, then the lattice
    candidates: Candidates
    totals: np.ndarray  # (row, candidate), in fixed point
    maxima: np.ndarray  # of each row, by material
    counts: np.ndarray  # of the candidates, by material
    hidden: np.ndarray  # materials that count as parents, but are not listed


class Scratch(NamedTuple):
    planes: Floats  # (whole material or part, technique, axis, index)
    constants: Floats  # (whole material or part, technique); NaN until computed
    plane: Floats
    wide: Floats
    narrow: np.ndarray
    box: np.ndarray  # (axis, first or end), for A, B, C and the lattice
    cells: np.ndarray  # the candidates still in question
    waiting: np.ndarray  # stretches of `cells`


def scratch_for(models: Models, concentrations: int) -> Scratch:
    techniques, longest = models.weights.shape[1], max(len(models.excess), concentrations) + 1
    slots = max(len(models.ridges.gains), models.program.first_slots[-1] + len(models.program.steps))
    cells = max(concentrations, 1) ** 3
    return Scratch(
        np.zeros((2, techniques, 4, longest)),
        np.zeros((2, techniques)),
        np.zeros((4, longest)),
        np.zeros((3, slots)),
        np.zeros((3, slots), np.float32),
        np.zeros((4, 2), np.int64),
        np.zeros((cells, BOUND + 1), np.int64),
        np.zeros((cells + 1, 2), np.int64),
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
            if (a > 0) + (b > 0) + (c > 0) != dopants or not host.counts[a, b, c]:
                continue
            for axis, group in enumerate((a, b, c)):
                box[axis, 0], box[axis, 1] = (host.facts[axis].starts[group], host.facts[axis].starts[group + 1])
            fit_window(host.facts, len(models.excess), box)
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
                total = host.maxima[models.tensor_of[r], a, b, c] / ONE if models.tensor_of[r] >= 0 else 0.0
                best[:] = -1
                _search_material(models, host, scratch, r, box, total, need, best)
                for level in range(LEVELS):
                    if best[level, 0] >= 0:
                        as_parent[r, a, b, c] = max(as_parent[r, a, b, c], need[level])
                        if need[level] >= earned and not host.hidden[a, b, c]:
                            listed[r, level, a, b, c], states[r, level, a, b, c] = need[level], best[level]
                            of_host[r, level] = max(of_host[r, level], need[level])
    return listed, states


@njit(cache=True, _nrt=False)
def _search_material(
    models: Models,
    host: HostTables,
    scratch: Scratch,
    ranking: int,
    whole: np.ndarray,
    total: float,
    need: Floats,
    best: np.ndarray,
) -> None:
    """Raise each level's `need` to its best score, and note that candidate in `best`, if any reaches it."""
    cells, waiting, plane, box = scratch.cells, scratch.waiting, scratch.plane, scratch.box
    constant = _upper_plane(models, host, scratch, ranking, whole, np.int64(0))
    highest, is_tight = constant + total, True
    for axis in range(4):
        top = -np.inf
        for index in range(whole[axis, 1] - whole[axis, 0]):
            top = max(top, plane[axis, index])
        highest += top
    if highest < min(need[0], need[1], need[2]) - TIE:
        return
    for t, weight in enumerate(models.weights[ranking]):
        is_tight &= weight == 0 or models.tensor_of[t] >= 0
    start = depth = 0
    end = _list_cells(host, scratch, models.tensor_of[ranking], whole, constant, need)
    while True:
        if end - start > FEW:
            likeliest = start
            for n in range(start, end):
                likeliest = n if cells[n, BOUND] > cells[likeliest, BOUND] else likeliest
            _offer(models, host, scratch, ranking, cells[likeliest], need, best)
            end = thin(cells, start, end, need)
        if end - start > FEW and not is_tight:
            middle = halve(cells, start, end, plane, models.excess, box)
            waiting[depth, 0], waiting[depth, 1], end, depth = middle, end, middle, depth + 1
        else:
            for n in range(start, end):
                if cells[n, BOUND] * BOUND_UNIT >= need[cells[n, LEVEL]] - TIE:
                    _offer(models, host, scratch, ranking, cells[n], need, best)
            if not depth:
                return
            depth -= 1
            start, end = waiting[depth, 0], thin(cells, waiting[depth, 0], waiting[depth, 1], need)
        if end - start > FEW:
            enclose(cells, start, end, box)
            constant = _upper_plane(models, host, scratch, ranking, box, np.int64(1))
            for n in range(start, end):
                bound = constant + cells[n, TOTAL] / ONE
                for axis in range(4):
                    bound += plane[axis, cells[n, axis] - box[axis, 0]]
                cells[n, BOUND] = min(cells[n, BOUND], kept_bound(bound))
            end = thin(cells, start, end, need)


@njit(cache=True, _nrt=False)
def _upper_plane(models: Models, host: HostTables, scratch: Scratch, ranking: int, box: np.ndarray, part: int) -> float:
    """Fill `scratch.plane` and return its constant. Rankings share each technique's plane of a whole material."""
    constant, plane, constants = 0.0, scratch.plane, scratch.constants
    for axis in range(4):
        for index in range(box[axis, 1] - box[axis, 0]):
            plane[axis, index] = 0
        plane[axis, -1] = 0
    for t in range(models.weights.shape[1]):
        weight, own = models.weights[ranking, t], scratch.planes[part, t]
        if weight == 0 or models.tensor_of[t] >= 0:
            continue
        if part or np.isnan(constants[0, t]):
            if _is_program(models, t):
                constants[part, t] = program_bound(
                    models.program, t, host.program_inputs, box, scratch.wide[0], scratch.wide[1]
                )
            else:
                constants[part, t] = network_plane(
                    models.ridges, t, host.ridge_inputs, box, own, scratch.wide, scratch.narrow
                )
        constant += weight * constants[part, t]
        for axis in range(4):
            for index in range(box[axis, 1] - box[axis, 0]):
                plane[axis, index] += weight * own[axis, index]
            plane[axis, -1] += weight * own[axis, -1]
    return constant


@njit(cache=True, _nrt=False)
def _list_cells(host: HostTables, scratch: Scratch, tensor: int, box: np.ndarray, constant: float, need: Floats) -> int:
    """List the candidates of a material's box whose bound reaches their level's need, and count them."""
    plane, cells, totals, (starts, states, lattice, levels) = scratch.plane, scratch.cells, host.totals, host.candidates
    group = count = 0
    while host.facts[2].starts[group + 1] <= box[2, 0]:
        group += 1
    for i in range(box[0, 0], box[0, 1]):
        for j in range(box[1, 0], box[1, 1]):
            height = constant + plane[0, i - box[0, 0]] + plane[1, j - box[1, 0]]
            for n in range(starts[i, j, group], starts[i, j, group + 1]):
                k, electrons, total = states[n], lattice[n], totals[tensor, n] if tensor >= 0 else 0
                bound = height + plane[2, k - box[2, 0]] + plane[3, electrons - box[3, 0]] + total / ONE
                if bound >= need[levels[n]] - TIE:
                    cell = cells[count]
                    cell[0], cell[1], cell[2], cell[3], cell[LEVEL], cell[PLACE] = i, j, k, electrons, levels[n], n
                    cell[TOTAL], cell[BOUND] = total, kept_bound(bound)
                    count += 1
    return count


@njit(cache=True, _nrt=False)
def _offer(
    models: Models, host: HostTables, scratch: Scratch, ranking: int, cell: np.ndarray, need: Floats, best: np.ndarray
) -> None:
    """Score one candidate. A tie goes to less dopant in all, then on A, then on B."""
    i, j, k, level = cell[0], cell[1], cell[2], cell[LEVEL]
    smooth = _score(models, host, scratch, ranking, cell, np.bool_(False))
    if smooth + cell[TOTAL] / ONE < need[level] - TIE:
        return
    score = round(smooth + _score(models, host, scratch, ranking, cell, np.bool_(True)), DIGITS)
    a, b, c = host.facts[0].parts, host.facts[1].parts, host.facts[2].parts
    x, y, z = best[level, 0], best[level, 1], best[level, 2]
    wins_tie = x < 0 or (a[i] + b[j] + c[k], a[i], b[j]) < (a[x] + b[y] + c[z], a[x], b[y])
    if score > need[level] or (score == need[level] and wins_tie):
        need[level], best[level, 0], best[level, 1], best[level, 2] = score, i, j, k


@njit(cache=True, _nrt=False)
def _score(
    models: Models, host: HostTables, scratch: Scratch, ranking: int, cell: np.ndarray, in_totals: bool
) -> float:
    """The exact sum over the techniques that `totals` holds, or over the others."""
    score, row, inputs = 0.0, scratch.wide[0], host.ridge_inputs
    for t, weight in enumerate(models.weights[ranking]):
        if weight == 0 or (models.tensor_of[t] >= 0) != in_totals:
            continue
        if _is_program(models, t):
            score += weight * program_value(models.program, t, host.program_inputs, cell, row)
        elif in_totals and models.ridges.spans[t, 0] == models.ridges.spans[t, 1]:
            score += weight * host.totals[models.tensor_of[t], cell[PLACE]] / ONE
        else:
            a, b, c = inputs[0].exact[cell[0]], inputs[1].exact[cell[1]], inputs[2].exact[cell[2]]
            score += weight * ridge_value(models.ridges, t, a, b, c, cell[3], row)
    return score


@njit(cache=True, inline="always")
def _is_program(models: Models, technique: int) -> bool:
    return models.program.spans[technique, 3] > models.program.spans[technique, 2]
