"""Upper bounds on the correlation of every last-rung feature, from sums in single precision.

A feature's correlation needs three weighted sums: of its values, their squares, and their products with
the residual. For products and quotients those are matrix products of the operands. Each bound allows for
rounding, so a feature that could enter the list is never missed; the few that might are then scored exactly.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Floats
from hhscreen.forms.operators import ADD, DISTANCE, DIV, MUL, PRODUCTS, SUB, UNARY, apply, bound_all
from hhscreen.techniques.sisso._space import Pairs, Space, first_of_each, recipes_of, rounded

SUM_ERROR = 2e-5  # of a sum, relative to its terms' size
VALUE_ERROR = 2e-6  # of a value, relative to the largest that went into it
NEGLIGIBLE = 1e-9  # scaled values below this are dropped: their products would be slow denormals
LEFT_VALUES, RIGHT_VALUES, RIGHT_FEATURES = 2**20, 2**23, 4096
KEPT_PAIRS = 50_000_000  # whose means and squares serve the next dimension too, at 8 bytes each

Found = tuple[np.ndarray, Floats]  # recipes and their bounds
Task = Callable[[float], Found]  # what may reach a correlation


class LastRung:
    def __init__(self, space: Space, weights: Floats, selectable: tuple[float, float]) -> None:
        self.space, self.weights, self.selectable = space, weights.astype(np.float32), selectable
        self.size = np.abs(space.extent).max(axis=1)
        self._right: tuple[int, tuple[np.ndarray, ...]] = (0, ())
        self._moments: dict[tuple[int, int], tuple[np.ndarray, np.ndarray]] = {}
        self._room = KEPT_PAIRS
        self._list_factors()

    def tasks(self, residual: Floats) -> list[Task]:
        """Blocks of work against a residual that has mean 0 and variance 1 under the weights."""
        space = self.space
        self.pull, self._right = (self.weights * residual).astype(np.float32), (0, ())
        products = space.pairs(np.arange(len(self.factors)), space.complexity[self.factors])
        tasks: list[Task] = []
        if space.operators & UNARY:
            tasks += [partial(self._unary, block) for block in space.blocks(space.unary_operands(), LEFT_VALUES)]
        tasks += [partial(self._sums, *tile) for pairs in space.like_pairs() for tile in self._tiles(pairs)]
        if space.operators & PRODUCTS:
            tasks += [partial(self._products, *tile) for pairs in products for tile in self._tiles(pairs)]
        return tasks

    def _tiles(self, pairs: Pairs) -> Iterator[tuple[np.ndarray, np.ndarray, bool]]:
        for right in self.space.blocks(pairs.right, min(RIGHT_VALUES, RIGHT_FEATURES * self.space.rows)):
            later = pairs.left[pairs.left >= right[0]] if pairs.same else pairs.left
            for left in self.space.blocks(later, min(LEFT_VALUES, 1024 * self.space.rows)):
                yield left, right, pairs.same

    def _list_factors(self) -> None:
        """The features and their reciprocals, less the reciprocals and negatives that are features already."""
        space, everything = self.space, np.arange(len(self.space))
        divisors = everything[space.accepts(DIV, everything) & (DIV in space.operators)]
        factors, inverted = (
            np.concatenate([everything, divisors]),
            np.arange(len(space) + len(divisors)) >= len(space),
        )
        kept, twinned = np.arange(len(factors)), np.zeros(len(factors), bool)
        if space.operators >= PRODUCTS and space.reach is None:
            with np.errstate(all="ignore"):
                inverses = [(1 / space.values(block)) @ space.directions.T for block in space.blocks(divisors)]
            prints = rounded(np.abs(np.vstack([space.prints, *inverses])))
            keys = np.column_stack([prints, space.complexity[factors]])
            kept = np.sort(first_of_each(keys))
            twinned = ~np.isin(np.arange(len(keys)), len(keys) - 1 - first_of_each(keys[::-1]))
        self.factors, self.inverted = factors[kept], inverted[kept]
        self.twinned = twinned[kept]  # it stands for a copy too, so it may pair with itself

    def _factor_values(self, chosen: np.ndarray) -> np.ndarray:
        scaled = np.empty((len(chosen), self.space.rows), np.float32)
        for block in self.space.blocks(np.arange(len(chosen))):
            features, inverted = self.factors[chosen[block]], self.inverted[chosen[block]]
            _scale(self.space.values(features), self.space.extent[features], inverted, scaled[block[0] :])
        return scaled

    def _products(self, left: np.ndarray, right: np.ndarray, same: bool, least: float) -> Found:
        if self._right[0] != id(right):  # neighbouring tasks share their right-hand tile
            b = self._factor_values(right)
            self._right = id(right), (np.vstack([b * self.weights, b * self.pull]), b * b * self.weights)
        linear, squared = self._right[1]
        # Two reciprocals never pair, and reciprocals come last.
        width = int(np.sum(~self.inverted[right])) if self.inverted[left[0]] else len(right)
        width = min(width, int(np.sum(right <= left[-1]))) if same else width
        a = self._factor_values(left)
        pulls, tile = a @ linear[len(right) :][:width].T, (left[0], right[0])
        moments = self._moments.get(tile) or (a @ linear[:width].T, np.square(a, out=a) @ squared[:width].T)
        if tile not in self._moments and self._room > 0:  # they do not depend on the residual
            self._moments[tile], self._room = moments, self._room - pulls.size
        i, j, bounds = _reaching(*moments, pulls, least)
        i, j = left[i], right[j]
        flips = self.inverted[i].astype(int) + self.inverted[j]
        top, bottom = self.factors[np.where(self.inverted[i], [j, i], [i, j])]
        legal = (
            (flips < 2)
            & ((top != bottom) | ((i == j) & self.twinned[i]))
            & ((i >= j) | (not same))
            & ((flips > 0) | (MUL in self.space.operators))
        )
        return recipes_of(np.where(flips, DIV, MUL), top, bottom)[legal], bounds[legal]

    def _sums(self, left: np.ndarray, right: np.ndarray, same: bool, least: float) -> Found:
        with np.errstate(over="ignore"):
            a, b = (self.space.values(side).astype(np.float32) for side in (left, right))
        bounds = _sum_bounds(a, b, self.size[left], self.size[right], self.weights, self.pull)
        kind, i, j = np.nonzero(bounds >= least)
        ops = np.array([ADD, SUB, DISTANCE])[kind]
        legal = np.isin(ops, list(self.space.operators)) & ((left[i] > right[j]) | (not same))
        return recipes_of(ops, left[i], right[j])[legal], bounds[kind, i, j][legal]

    def _unary(self, features: np.ndarray, least: float) -> Found:
        space, found = self.space, [(np.empty((0, 3), int), np.empty(0))]
        with np.errstate(all="ignore"):
            values = np.empty((len(features), space.rows), np.float32)
            for block in space.blocks(np.arange(len(features))):
                values[block[0] : block[-1] + 1] = space.values(features[block])
            for op in sorted(space.operators & UNARY):
                extent = space.extent[features]
                ends = np.abs(apply(op, extent, extent)).max(axis=1)
                size = np.abs(bound_all(np.full(len(features), op), extent, extent)).max(axis=1)
                fit = space.accepts(op, features) & (ends <= self.selectable[1]) & (size >= self.selectable[0])
                bounds, size = np.full(len(features), -1.0), np.maximum(size, 1)
                for block in space.blocks(np.flatnonzero(fit)):
                    is_run = block[-1] - block[0] == len(block) - 1  # a slice saves a copy
                    operands = values[block[0] : block[-1] + 1] if is_run else values[block]
                    bounds[block] = _unary_bounds(apply(op, operands, operands), size[block], self.weights, self.pull)
                bounds[fit & (self.size[features] > 1e30)] = np.inf  # single precision cannot hold it
                found.append((recipes_of(op, *[features[bounds >= least]] * 2), bounds[bounds >= least]))
        return np.concatenate([part[0] for part in found]), np.concatenate([part[1] for part in found])


@njit(cache=True, inline="always", error_model="numpy")
def _highest_correlation(mean: float, square: float, pull: float, noise: float) -> float:
    """The most that |r| can be, if the sums are rounded and each value may be off by `noise`."""
    spread = np.sqrt(square * (1 - SUM_ERROR) - mean * mean) - noise
    return (abs(pull) + SUM_ERROR * np.sqrt(square) + noise) / spread if spread > 0 and square < 1e30 else np.inf


@njit(cache=True, error_model="numpy")
def _reaching(means: np.ndarray, squares: np.ndarray, pulls: np.ndarray, least: float) -> tuple:
    """The cells whose bound reaches `least`. A test without roots, which vectorises, clears most rows."""
    found, share, margin = [], np.float32(1 - 100 * SUM_ERROR), np.float32(0.99 * least**2)
    for i in range(len(means)):
        mean, square, pull = means[i], squares[i], pulls[i]
        near = np.empty(len(mean), np.bool_)
        for j in range(len(mean)):
            spread = square[j] * share - mean[j] * mean[j] - np.float32(1e-12)
            near[j] = not pull[j] * pull[j] < margin * spread
        for k in np.flatnonzero(near):
            highest = _highest_correlation(np.float64(mean[k]), np.float64(square[k]), np.float64(pull[k]), NEGLIGIBLE)
            if highest >= least:
                found.append((i, k, highest))
    return (
        np.array([f[0] for f in found], np.int64),
        np.array([f[1] for f in found], np.int64),
        np.array([f[2] for f in found]),
    )


@njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _moments(values: np.ndarray, weights: np.ndarray, pull: np.ndarray) -> tuple[float, float, float]:
    mean = square = along = np.float32(0)
    for row in range(len(values)):
        mean += weights[row] * values[row]
        square += weights[row] * values[row] * values[row]
        along += pull[row] * values[row]
    return np.float64(mean), np.float64(square), np.float64(along)


@njit(cache=True)
def _unary_bounds(values: np.ndarray, sizes: Floats, weights: np.ndarray, pull: np.ndarray) -> Floats:
    bounds = np.empty(len(values))
    for i in range(len(values)):
        mean, square, along = _moments(values[i], weights, pull)
        bounds[i] = _highest_correlation(mean, square, along, VALUE_ERROR * min(sizes[i], 1 + np.sqrt(square)))
    return bounds


@njit(cache=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _sum_bounds(
    a: np.ndarray, b: np.ndarray, a_sizes: Floats, b_sizes: Floats, weights: np.ndarray, pull: np.ndarray
) -> Floats:
    """For a + b, a − b and |a − b|. One pass over |a − b| gives all three, since (a + b)² = 2a² + 2b² − (a − b)²."""
    bounds = np.empty((3, len(a), len(b)))
    of_b = [_moments(values, weights, pull) for values in b]
    for i in range(len(a)):
        first = a[i]
        a_mean, a_square, a_pull = _moments(first, weights, pull)
        for j in range(len(b)):
            second, (b_mean, b_square, b_pull) = b[j], of_b[j]
            mean = square = along = np.float32(0)
            for row in range(len(first)):
                gap = abs(first[row] - second[row])
                mean += weights[row] * gap
                square += weights[row] * gap * gap
                along += pull[row] * gap
            noise, both = VALUE_ERROR * (a_sizes[i] + b_sizes[j]), a_square + b_square
            # The first two take differences of rounded sums, so their error follows the operands' size.
            slack = 2 * SUM_ERROR * both
            for kind, sign, squared in ((0, 1.0, 2 * both - square), (1, -1.0, np.float64(square))):
                centre = np.sqrt((a_mean + sign * b_mean) ** 2 + slack)
                bounds[kind, i, j] = _highest_correlation(
                    centre, squared, abs(a_pull + sign * b_pull) + SUM_ERROR * np.sqrt(both), noise
                )
            bounds[2, i, j] = _highest_correlation(np.float64(mean), np.float64(square), np.float64(along), noise)
    return bounds


@njit(cache=True, error_model="numpy")
def _scale(values: Floats, extents: Floats, inverted: np.ndarray, scaled: np.ndarray) -> None:
    """Each row, or its reciprocal, over its largest magnitude, in single precision."""
    for i in range(len(values)):
        source, target = values[i], scaled[i]
        smallest, share = min(abs(extents[i, 0]), abs(extents[i, 1])), 1 / max(-extents[i, 0], extents[i, 1])
        if inverted[i]:
            for row in range(len(source)):
                target[row] = smallest / source[row]
        else:
            for row in range(len(source)):
                target[row] = source[row] * share
        for row in range(len(source)):
            target[row] = target[row] if abs(target[row]) > NEGLIGIBLE else 0
