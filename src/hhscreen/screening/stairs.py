"""GPR-NN, bounded for every candidate of a host by one table lookup a direction.

Its curves wave too much for a plane to bound them. But the folds and temperatures share their directions,
so their curves add into one for each direction, and a fine staircase above that is never far off.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from hhscreen.chemistry.features import FEATURES, Columns, Floats
from hhscreen.forms.curves import Curves
from hhscreen.screening.filters import REMOVED
from hhscreen.screening.painting import ONE
from hhscreen.screening.terms import Term, by_state

STEPS = 512
FINE_BITS = 5  # inputs are whole numbers, 32 to a step
ROUNDING = 3  # of the sum of four such inputs, at most
PARALLEL = 1e-12  # directions that differ by less are one

Curve = tuple[Floats, Floats]  # knots along a direction, and the values there


class Footing(NamedTuple):
    """What each state of a site, or each electron count, adds to the directions' inputs and to the sum."""

    inputs: np.ndarray
    own: Floats  # from the curves that read nothing else


class Stairs:
    def __init__(self, terms: Sequence[Term], names: list[str], electrons: Columns) -> None:
        self.names, self.offset = names, sum(gain * form.offset for gain, form in terms)
        self.alone: list[tuple[Floats, list[Curve]]] = []
        coupled: list[tuple[Floats, list[Curve]]] = []
        for direction, curves in _by_direction(terms):
            sources = {FEATURES[name].source for name, weight in zip(names, direction, strict=True) if weight}
            if not sources:
                self.offset += float(_total(curves, np.zeros(1))[0])
            else:
                (coupled if len(sources) > 1 else self.alone).append((direction, curves))
        starts, widths, heights = (np.zeros(len(coupled)), np.ones(len(coupled)), np.zeros((len(coupled), STEPS)))
        for n, (_, curves) in enumerate(coupled):
            starts[n], widths[n], heights[n] = _staircase(curves)
        self.unit = max(np.abs(heights).max(initial=0), 1e-9) / 32_000
        self.heights = np.ceil(heights / self.unit).astype(np.int16).ravel()
        scale = 2**FINE_BITS / widths
        self.weights = np.reshape([direction for direction, _ in coupled], (-1, len(names))).T * scale
        self.electrons = self.prepare(electrons, -starts * scale)

    def prepare(self, columns: Columns, shift: Floats | float = 0.0) -> Footing:
        features, given = by_state(self.names, columns), [name in columns for name in self.names]
        own = [
            _total(curves, features @ direction[given]) for direction, curves in self.alone if direction[given].any()
        ]
        inputs = np.rint(features @ self.weights[given] + shift).astype(np.int32)
        return Footing(inputs, sum(own, np.zeros(len(features))))

    def fill(
        self, sites: Sequence[Footing], electrons: Sequence[np.ndarray], levels: np.ndarray, totals: np.ndarray
    ) -> None:
        """Fill `totals` with the bound, in fixed point, of every candidate that `levels` keeps."""
        _climb(*sites, self.electrons, *electrons, self.heights, self.unit, self.offset, levels, totals)


def _by_direction(terms: Sequence[Term]) -> list[tuple[Floats, list[Curve]]]:
    directions, members = np.empty((0, len(terms[0].form.weights))), list[list[Curve]]()
    for gain, form in terms:
        assert isinstance(form, Curves)
        for table, weights, bias in zip(form.tables, form.weights.T, form.biases, strict=True):
            length = np.linalg.norm(weights) or 1.0
            same = np.flatnonzero(np.abs(directions - weights / length).max(axis=1) < PARALLEL)
            if not len(same):
                directions, members = np.vstack([directions, weights / length]), [*members, []]
            members[same[0] if len(same) else -1].append(
                ((np.arange(len(table)) - bias) / length, gain * table.astype(float))
            )
    return list(zip(directions, members, strict=True))


def _total(curves: list[Curve], points: Floats) -> Floats:
    return sum((np.interp(points, *curve) for curve in curves), np.zeros(len(points)))


def _staircase(curves: list[Curve]) -> tuple[float, float, Floats]:
    """Its start, the width of a step, and on each step the curves' highest sum, with room for rounding."""
    knots = np.concatenate([at for at, _ in curves])
    edges, width = np.linspace(knots.min(), knots.max(), STEPS + 1, retstep=True)
    room = width * ROUNDING / 2**FINE_BITS
    heights = np.maximum(_total(curves, edges[:-1] - room), _total(curves, edges[1:] + room))
    at_knots = _total(curves, knots)  # a broken line peaks at a knot or at an end
    for shift in (-room, room):
        np.maximum.at(heights, np.clip((knots + shift - edges[0]) // width, 0, STEPS - 1).astype(int), at_knots)
    return edges[0], float(width), heights


@njit(cache=True)
def _climb(
    a: Footing,
    b: Footing,
    c: Footing,
    e: Footing,
    a_electrons: np.ndarray,
    b_electrons: np.ndarray,
    c_electrons: np.ndarray,
    heights: np.ndarray,
    unit: float,
    offset: float,
    levels: np.ndarray,
    totals: np.ndarray,
) -> None:
    count = a.inputs.shape[1]
    first, of_c, of_e = (np.arange(count) * STEPS).astype(np.int32), c.inputs, e.inputs
    pair, places, kept = (
        np.empty(count, np.int32),
        np.empty((len(c.own), count), np.uint32),
        np.empty(len(c.own), np.uint64),
    )
    for i, j in np.ndindex(levels.shape[:2]):
        found = 0
        for k in range(len(kept)):
            kept[found] = k
            found += levels[i, j, k] != REMOVED
        for n in range(count if found else 0):
            pair[n] = a.inputs[i, n] + b.inputs[j, n]
        electrons = a_electrons[i] + b_electrons[j]
        for m in range(found):
            k, at = kept[m], np.uint64(electrons + c_electrons[kept[m]])
            for n in range(count):
                step = np.int32(np.int32(pair[n] + of_c[k, n] + of_e[at, n]) >> np.int32(FINE_BITS))
                places[m, n] = first[n] + min(max(step, np.int32(0)), np.int32(STEPS - 1))
        for m in range(found):
            k, at, height = kept[m], np.uint64(electrons + c_electrons[kept[m]]), 0
            for n in range(count):
                height += heights[places[m, n]]
            totals[i, j, k] = (offset + a.own[i] + b.own[j] + c.own[k] + e.own[at] + unit * height) * ONE + 2
