"""GPR-NN, bounded for every candidate of a host by one polynomial a direction.

Its curves wave too much for a plane to bound them. But the folds and temperatures share their directions,
so their curves add into one for each direction. Over the inputs that one host can give, a polynomial raised
by its largest shortfall lies just above that curve, and sixteen directions are evaluated at once.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.polynomial import chebyshev

from hhscreen.chemistry.features import FEATURES, Columns, Floats
from hhscreen.forms.curves import Curves
from hhscreen.screening.filters import Candidates
from hhscreen.screening.lanes import LANES, add, aligned, load, multiply_add, total
from hhscreen.screening.painting import ONE
from hhscreen.screening.terms import Term, by_state

TABLE_SIZE = 512
HIGHEST_DEGREE = 15
ROUNDING = 4e-6  # of a polynomial in single precision, relative to the sum of its coefficients
PARALLEL = 1e-12  # directions that differ by less are one

Curve = tuple[Floats, Floats]  # knots along a direction, and the values there


class Footing(NamedTuple):
    """What each state of a site, or each electron count, adds to the directions' inputs and to the sum."""

    inputs: Floats  # in entries of the tables
    own: Floats  # from the curves that read nothing else


class Polynomials:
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
        count = max(1, -(-len(coupled) // LANES)) * LANES
        self.tables, self.weights, starts = (
            np.zeros((count, TABLE_SIZE)),
            np.zeros((len(names), count)),
            np.zeros(count),
        )
        for n, (direction, curves) in enumerate(coupled):
            knots = np.concatenate([at for at, _ in curves])
            grid, step = np.linspace(knots.min(), knots.max(), TABLE_SIZE, retstep=True)
            self.tables[n], self.weights[:, n], starts[n] = _total(curves, grid), direction / step, grid[0] / step
            # Two broken lines are farthest apart at a knot.
            self.offset += (_total(curves, knots) - np.interp(knots, grid, self.tables[n])).max()
        self.electrons = self.prepare(electrons, -starts)

    def prepare(self, columns: Columns, shift: Floats | float = 0.0) -> Footing:
        features, given = by_state(self.names, columns), [name in columns for name in self.names]
        own = [_total(curves, features @ along[given]) for along, curves in self.alone if along[given].any()]
        return Footing(features @ self.weights[given] + shift, sum(own, np.zeros(len(features))))

    def fill(self, sites: Sequence[Footing], candidates: Candidates, totals: np.ndarray, looseness: float) -> None:
        """Write each candidate's bound to `totals`, in fixed point, with about `looseness` to spare."""
        parts = [*sites, self.electrons]
        low = np.floor(sum(part.inputs.min(axis=0) for part in parts))
        half = (np.ceil(sum(part.inputs.max(axis=0) for part in parts)) + 1 - low) / 2
        coefficients, shortfall = _above(self.tables, low, half, looseness)
        middles = [part.inputs.mean(axis=0) for part in sites]
        middles.append(low + half - sum(middles))
        inputs = tuple(_in_lanes((part.inputs - middle) / half) for part, middle in zip(parts, middles, strict=True))
        highest_first = _in_lanes(coefficients[:, ::-1].reshape(-1, LANES, coefficients.shape[1]).swapaxes(1, 2))
        own = tuple(part.own for part in parts)
        _evaluate(inputs, own, highest_first, self.offset + shortfall, candidates, totals)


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


@cache
def _chebyshev() -> tuple[np.ndarray, ...]:
    """Nodes; the map from values there to a series; and that from a series to powers."""
    nodes, size = chebyshev.chebpts1(3 * HIGHEST_DEGREE), HIGHEST_DEGREE + 1
    powers = [np.pad(chebyshev.cheb2poly(unit[: k + 1]), (0, size - k - 1)) for k, unit in enumerate(np.eye(size))]
    return np.asarray(nodes), np.linalg.pinv(chebyshev.chebvander(nodes, HIGHEST_DEGREE)).T, np.array(powers)


def _above(tables: Floats, low: Floats, half: Floats, looseness: float) -> tuple[Floats, float]:
    """Each table as a polynomial on [−1, 1], lowest power first, and the most that their sum can fall short."""

    def read(entries: Floats) -> Floats:
        return np.take_along_axis(tables, entries.clip(0, TABLE_SIZE - 1).astype(int), axis=1)

    nodes, to_series, to_powers = _chebyshev()
    below, share = np.divmod(low[:, None] + half[:, None] * (nodes + 1), 1)
    series = (read(below) * (1 - share) + read(below + 1) * share) @ to_series
    size = max(2, int(np.count_nonzero(np.abs(series).sum(axis=0)[::-1].cumsum() > looseness)))
    coefficients = series[:, :size] @ to_powers[:size, :size]
    entries = np.minimum(np.arange(2 * half.max() + 1), 2 * half[:, None])
    fitted = np.polynomial.polynomial.polyval(entries / half[:, None] - 1, coefficients.T[:, :, None], tensor=False)
    # Between two entries a polynomial sags by h²/8 times its second derivative, which Markov's inequality bounds.
    sag = np.abs(series[:, :size]) @ np.arange(size) ** 4.0 / 3 / (8 * half**2)
    shortfall = (read(low[:, None] + entries) - fitted).max(axis=1) + sag + ROUNDING * np.abs(coefficients).sum(axis=1)
    return coefficients, float(shortfall.sum())


def _in_lanes(values: Floats) -> np.ndarray:
    lanes = aligned(values.size // LANES).view(np.float32)
    lanes[:] = values.reshape(-1, LANES)
    return lanes


@njit(cache=True)
def _evaluate(
    inputs: tuple, own: tuple, coefficients: np.ndarray, offset: float, candidates: Candidates, totals: np.ndarray
) -> None:
    """Horner's rule, on four candidates at a time so that its chains overlap."""
    (a, b, c, e), (a_own, b_own, c_own, e_own), (starts, states, electrons, _) = inputs, own, candidates
    blocks = len(a) // len(a_own)
    size, zero = len(coefficients) // blocks, np.zeros((1, LANES), np.float32)
    for i, j in np.ndindex(starts.shape[:2]):
        shared, last = offset + a_own[i] + b_own[j], starts[i, j, -1] - 1
        for m in range(starts[i, j, 0], last + 1, 4):
            m0, m1, m2, m3 = (
                np.uint64(m),
                np.uint64(min(m + 1, last)),
                np.uint64(min(m + 2, last)),
                np.uint64(min(m + 3, last)),
            )
            s0 = s1 = s2 = s3 = load(zero, 0)
            for n in range(blocks):
                pair = add(load(a, i * blocks + n), load(b, j * blocks + n))
                z0 = add(pair, add(load(c, states[m0] * blocks + n), load(e, electrons[m0] * blocks + n)))
                z1 = add(pair, add(load(c, states[m1] * blocks + n), load(e, electrons[m1] * blocks + n)))
                z2 = add(pair, add(load(c, states[m2] * blocks + n), load(e, electrons[m2] * blocks + n)))
                z3 = add(pair, add(load(c, states[m3] * blocks + n), load(e, electrons[m3] * blocks + n)))
                v0 = v1 = v2 = v3 = load(coefficients, n * size)
                for power in range(n * size + 1, (n + 1) * size):
                    term = load(coefficients, power)
                    v0, v1 = multiply_add(v0, z0, term), multiply_add(v1, z1, term)
                    v2, v3 = multiply_add(v2, z2, term), multiply_add(v3, z3, term)
                s0, s1, s2, s3 = add(s0, v0), add(s1, v1), add(s2, v2), add(s3, v3)
            for at, summed in ((m0, total(s0)), (m1, total(s1)), (m2, total(s2)), (m3, total(s3))):
                totals[at] = (shared + c_own[states[at]] + e_own[electrons[at]] + summed) * ONE + 2
