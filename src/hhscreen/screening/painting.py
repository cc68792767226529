"""Trees, summed exactly over every candidate of a host.

A leaf holds a set of states on each site. Along a site's list of states that set is a few runs, so the leaf
is a few boxes. Add its value, with alternating sign, at the boxes' corners, and running sums along the
three sites give every candidate's total. The steps of the electron count ride along as vector lanes.
Sums are in fixed point, so candidates on one plateau tie exactly.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Columns, Floats, temperature_features
from hhscreen.ensemble.model import FoldModel
from hhscreen.forms.trees import LEAF, Trees
from hhscreen.screening.filters import Candidates
from hhscreen.screening.lanes import LANES, add, aligned, load, negate, store

ONE = 2**26  # a zT of 1 in fixed point


class Edges(NamedTuple):
    """For leaf n, `states[starts[n]:starts[n + 1]]` are where it begins, ends, begins again…"""

    starts: np.ndarray
    states: np.ndarray
    size: int  # of the site, in states


class Forest:
    """All the leaves of one technique, at the objective's temperatures."""

    def __init__(self, models: Sequence[FoldModel], kelvin: Floats, shares: Floats, electrons: Columns) -> None:
        self.models = [(model.features, _trees(model)) for model in models]
        gains = [model.weight * shares * model.scale(kelvin) for model in models]
        values = np.concatenate(
            [
                _inside(names, trees, temperature_features(kelvin)) @ gain * trees.value[trees.feature == LEAF]
                for (names, trees), gain in zip(self.models, gains, strict=True)
            ]
        )
        self.offset = round(
            ONE * sum(trees.offset * gain.sum() for (_, trees), gain in zip(self.models, gains, strict=True))
        )
        # Electron counts that no threshold separates share a lane.
        sides = [np.searchsorted(self._thresholds(name), column) for name, column in electrons.items()]
        _, examples, self.lane_of = np.unique(sides, axis=1, return_index=True, return_inverse=True)
        inside = self._inside({name: column[examples] for name, column in electrons.items()})
        fixed = np.rint(values * ONE).astype(np.int32)[:, None] * inside
        self.live = fixed.any(axis=1)
        padded = np.pad(fixed[self.live], ((0, 0), (0, -len(examples) % LANES)))
        self.blocks = [np.ascontiguousarray(block) for block in np.hsplit(padded, padded.shape[1] // LANES)]

    def prepare(self, site: Columns) -> Edges:
        changes = np.diff(self._inside(site)[self.live], axis=1, prepend=False)
        starts = np.concatenate([[0], changes.sum(axis=1).cumsum()])
        return Edges(
            starts.astype(np.int32), (np.flatnonzero(changes) % changes.shape[1]).astype(np.int16), changes.shape[1]
        )

    def fill(self, edges: Sequence[Edges], candidates: Candidates, totals: np.ndarray, looseness: float) -> None:
        """Write each candidate's sum to `totals`. It is exact, whatever `looseness` allows."""
        a, b, c = edges
        for number, block in enumerate(self.blocks):
            _paint(block, a, b, c, candidates, self.lane_of - number * LANES, self.offset, totals)

    def _inside(self, columns: Columns) -> np.ndarray:
        return np.concatenate([_inside(names, trees, columns) for names, trees in self.models])

    def _thresholds(self, name: str) -> np.ndarray:
        used = [trees.value[trees.feature == names.index(name)] for names, trees in self.models if name in names]
        return np.unique(np.concatenate([[], *used]))


def _trees(model: FoldModel) -> Trees:
    assert isinstance(model.form, Trees)
    return model.form


def _inside(names: list[str], trees: Trees, columns: Columns) -> np.ndarray:
    """As (leaf, state), whether the state passes the splits on `columns` along the leaf's path."""
    unknown = np.zeros(len(next(iter(columns.values()))))
    values = np.array([columns.get(name, unknown) for name in names], np.float32)
    given = np.array([name in columns for name in names])
    return trees.reached(values, given)[trees.feature == LEAF]


@njit(cache=True)
def _by_state(a: Edges, b: Edges, c: Edges) -> tuple[np.ndarray, np.ndarray]:
    """The leaves of this host that begin or end at each state of A, as 2 × leaf, plus 1 for an end."""
    present = np.flatnonzero((np.diff(b.starts) > 0) & (np.diff(c.starts) > 0))
    starts = np.zeros(a.size + 1, np.int64)
    for leaf in present:
        for edge in range(a.starts[leaf], a.starts[leaf + 1]):
            starts[a.states[edge] + 1] += 1
    starts = starts.cumsum()
    events, filled = np.empty(starts[-1], np.int32), starts.copy()
    for leaf in present:
        for edge in range(a.starts[leaf], a.starts[leaf + 1]):
            events[filled[a.states[edge]]] = 2 * leaf + (edge - a.starts[leaf]) % 2
            filled[a.states[edge]] += 1
    return starts, events


@njit(cache=True)
def _paint(
    values: np.ndarray,
    a: Edges,
    b: Edges,
    c: Edges,
    candidates: Candidates,
    lane_of: np.ndarray,
    offset: int,
    totals: np.ndarray,
) -> None:
    """Sweep along A. `corners` holds the (B, C) corners of the leaves that contain the current state."""
    spans, states, electrons = candidates.starts, candidates.k, candidates.electrons
    height, width = b.size, c.size
    starts, events = _by_state(a, b, c)
    corners, column, row = aligned(height * width), aligned(width), aligned(width + 1)
    for i in range(a.size):
        for event in events[starts[i] : starts[i + 1]]:
            leaf = event >> 1
            value = negate(load(values, leaf)) if event & 1 else load(values, leaf)
            for b_edge in range(b.starts[leaf], b.starts[leaf + 1]):
                signed, line = value, width * b.states[np.uint32(b_edge)]
                for c_edge in range(c.starts[leaf], c.starts[leaf + 1]):
                    corner = line + c.states[np.uint32(c_edge)]
                    store(corners, corner, add(load(corners, corner), signed))
                    signed = negate(signed)
                value = negate(value)
        column[:] = 0
        for j in range(height):
            first, end = np.uint64(spans[i, j, 0]), np.uint64(spans[i, j, -1])
            if first == spans[i, -1, -1]:  # no candidate is left on this state of A
                break
            if first == end:
                for k in range(width):
                    store(column, k, add(load(column, k), load(corners, j * width + k)))
                continue
            running = load(row, width)  # stays zero
            for k in range(width):
                summed = add(load(column, k), load(corners, j * width + k))
                store(column, k, summed)
                running = add(running, summed)
                store(row, k, running)
            for n in range(first, end):
                lane = np.uint64(lane_of[electrons[n]])
                if lane < LANES:
                    totals[n] = offset + row[states[n], lane]
