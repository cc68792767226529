"""The feature space below its last rung. The last rung is only ever scored, never built.

A feature is a recipe: (operator, left operand, right operand). Only operands' values are stored.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Floats
from hhscreen.forms.operators import CBRT, DIV, INVERSE, LOG, MUL, POWERS, SQRT, SUB, SUMS, UNARY, apply, bound_all
from hhscreen.runtime.errors import InputError

INPUT = -1  # the operator of a recipe that is a column of the table
BLOCK_VALUES = 2**17  # computed at a time, so that they stay in cache
CONSTANT = 1e-9  # a spread below this share of the largest value is rounding
MAX_BUILT = 3_000_000
UNIT = 216  # exponents count in these parts, so that three square or cube roots stay whole


@dataclass(frozen=True)
class Pairs:
    """Every pair of one feature from `left` and one from `right`; each pair once if they are `same`."""

    left: np.ndarray
    right: np.ndarray
    same: bool

    def __len__(self) -> int:
        return len(self.left) * (len(self.left) - 1) // 2 if self.same else len(self.left) * len(self.right)

    def listed(self) -> tuple[np.ndarray, np.ndarray]:
        i, j = np.triu_indices(len(self.left), 1) if self.same else np.indices((len(self.left), len(self.right)))
        return self.left[i.ravel()], self.right[j.ravel()]


class Space:
    """Per feature: `recipes`, `complexity`, `units`, `extent` on the rows, `reach` on the domain, `prints`.

    A print is a projection on fixed random directions: copies have equal prints.
    """

    def __init__(self, X: Floats, units: np.ndarray, domain: Floats | None, operators: set[int], limit: int):
        self.operators, self.limit, self.rows = operators, limit, len(X)
        self.directions = np.random.default_rng(0).normal(size=(2, self.rows))
        self.recipes = np.column_stack([np.full(X.shape[1], INPUT), *[np.arange(X.shape[1])] * 2])
        self.complexity, self.units, self.reach = np.zeros(X.shape[1], int), units * UNIT, domain
        self.operands = np.ascontiguousarray(X.T)
        self.extent, self.prints = np.column_stack([X.min(axis=0), X.max(axis=0)]), X.T @ self.directions.T
        self.newest = np.arange(X.shape[1])
        for _ in range(limit.bit_length() - 1):
            self.operands = self.values(np.arange(len(self)))
            self._add_rung()

    def __len__(self) -> int:
        return len(self.recipes)

    def values(self, features: np.ndarray) -> Floats:
        """As (feature, row)."""
        return _build(features, self.recipes, self.operands)

    def evaluate(self, recipes: np.ndarray) -> Floats:
        ops, left, right = recipes.T.copy()
        return combine(ops, self.values(left), self.values(right))

    def blocks(self, items: np.ndarray, values: int = BLOCK_VALUES) -> Iterator[np.ndarray]:
        size = max(1, values // self.rows)
        return (items[start : start + size] for start in range(0, len(items), size))

    def complexity_of(self, recipes: np.ndarray) -> np.ndarray:
        ops, left, right = recipes.T
        return self.complexity[left] + (ops != INPUT) + np.where((ops >= 0) & (ops <= DIV), self.complexity[right], 0)

    def reach_of(self, recipes: np.ndarray) -> Floats:
        assert self.reach is not None
        ops, left, right = recipes.T
        return np.where((ops == INPUT)[:, None], self.reach[left], bound_all(ops, self.reach[left], self.reach[right]))

    def accepts(self, op: int, features: np.ndarray) -> np.ndarray:
        """Whether each feature lies in the domain of a unary operator, or may be a divisor."""
        low, high = self.extent[features].T
        if op in (DIV, INVERSE):
            return (low > 0) | (high < 0)
        return low > 0 if op in (LOG, SQRT) else low >= 0 if op == CBRT else np.ones(len(features), bool)

    def unary_operands(self) -> np.ndarray:
        return self.newest[self.complexity[self.newest] < self.limit]

    def pairs(self, features: np.ndarray, complexity: np.ndarray | None = None) -> Iterator[Pairs]:
        """The pairs of `features` that one more operator keeps within the complexity limit."""
        complexity = self.complexity[features] if complexity is None else complexity
        for high in np.unique(complexity):
            for low in range(min(high + 1, self.limit - high)):
                if pairs := Pairs(features[complexity == high], features[complexity == low], high == low):
                    yield pairs

    def like_pairs(self) -> Iterator[Pairs]:
        """The pairs that may be added or subtracted."""
        if self.operators & SUMS:
            order = np.lexsort(self.units.T)
            starts = np.flatnonzero(np.diff(self.units[order], axis=0).any(axis=1)) + 1
            for group in np.split(order, starts):
                if len(group) > 1:
                    yield from self.pairs(np.sort(group))

    def count(self) -> int:
        """The features so far and in one more rung, before domains and copies thin that."""
        products = sum(map(len, self.pairs(np.arange(len(self)))))
        sums = sum(map(len, self.like_pairs()))
        each = {op: len(self.unary_operands()) for op in UNARY} | dict.fromkeys(SUMS, sums)
        return len(self) + sum((each | {MUL: products, DIV: 2 * products})[op] for op in self.operators)

    def _add_rung(self) -> None:
        if (count := self.count()) > MAX_BUILT:
            raise InputError(
                f"SISSO would build {count:,} features below its last rung, and the limit is {MAX_BUILT:,}. "
                "Lower the complexity, or use fewer columns or operators."
            )
        recipes = self._next_recipes()
        recipes = recipes[np.argsort(self.complexity_of(recipes), kind="stable")]
        if self.reach is not None:
            recipes = recipes[np.isfinite(self.reach_of(recipes)).all(axis=1)]
        parts = [_summarise(self.evaluate(block), self.directions) for block in self.blocks(recipes)]
        extent, prints = np.hsplit(np.concatenate([np.empty((0, 4)), *parts]), 2)
        with np.errstate(invalid="ignore", over="ignore"):
            usable = np.isfinite(prints).all(axis=1) & (np.ptp(extent, axis=1) > CONSTANT * np.abs(extent).max(axis=1))
        recipes, extent, prints = recipes[usable], extent[usable], prints[usable]
        units = self._units_of(recipes)
        keys = np.hstack([np.vstack([self.units, units]), rounded(np.vstack([self.prints, prints]))])
        first = np.sort(first_of_each(keys))
        new = first[first >= len(self)] - len(self)
        self.newest = len(self) + np.arange(len(new))
        if self.reach is not None:
            self.reach = np.vstack([self.reach, self.reach_of(recipes[new])])
        self.complexity = np.concatenate([self.complexity, self.complexity_of(recipes[new])])
        self.units, self.extent = np.vstack([self.units, units[new]]), np.vstack([self.extent, extent[new]])
        self.recipes, self.prints = (np.vstack([self.recipes, recipes[new]]), np.vstack([self.prints, prints[new]]))

    def _next_recipes(self) -> np.ndarray:
        recipes, operands = [np.empty((0, 3), int)], self.unary_operands()
        for op in sorted(self.operators):
            if op in UNARY:
                recipes.append(recipes_of(op, *[operands[self.accepts(op, operands)]] * 2))
                continue
            for pairs in self.like_pairs() if op in SUMS else self.pairs(np.arange(len(self))):
                a, b = pairs.listed()
                for left, right in [(a, b), (b, a)] if op in (SUB, DIV) else [(a, b)]:
                    recipes.append(recipes_of(op, left, right)[self.accepts(op, right)])
        return np.concatenate(recipes)

    def _units_of(self, recipes: np.ndarray) -> np.ndarray:
        ops, left, right = recipes.T
        of_left = np.array([POWERS.get(op, op <= DIV) for op in range(max(UNARY) + 1)])[ops]
        of_right = (ops == MUL).astype(int) - (ops == DIV)
        return np.rint(of_left[:, None] * self.units[left] + of_right[:, None] * self.units[right]).astype(int)


def recipes_of(op: int | np.ndarray, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    recipes = np.empty((len(left), 3), int)
    recipes[:, 0], recipes[:, 1], recipes[:, 2] = op, left, right
    return recipes


def combine(ops: np.ndarray, a: Floats, b: Floats) -> Floats:
    """Row i is `ops[i]` of a[i] and b[i]. It overwrites `a`."""
    with np.errstate(all="ignore"):
        if len(ops) and ops.min() == ops.max() != INPUT:
            return apply(int(ops[0]), a, b)
        for op in np.unique(ops[ops != INPUT]).tolist():
            rows = ops == op
            a[rows] = apply(op, a[rows], b[rows])
    return a


@njit(cache=True, error_model="numpy")
def _build(features: np.ndarray, recipes: np.ndarray, operands: Floats) -> Floats:
    values = np.empty((len(features), operands.shape[1]))
    for n, feature in enumerate(features):
        op, left, right = recipes[feature]
        if feature < len(operands):
            op, left, right = INPUT, feature, feature
        a, b, target = operands[left], operands[right], values[n]
        # Most features are products and quotients, so those get loops of their own, which vectorise.
        if op == MUL:
            for row in range(len(target)):
                target[row] = a[row] * b[row]
        elif op == DIV:
            for row in range(len(target)):
                target[row] = a[row] / b[row]
        else:
            for row in range(len(target)):
                target[row] = a[row] if op == INPUT else apply(op, a[row], b[row])
    return values


def rounded(prints: Floats) -> np.ndarray:
    """Whole numbers that agree where the prints agree to ten digits."""
    return (np.ascontiguousarray(prints).view(np.int64) + 2**17) >> 18


def first_of_each(keys: np.ndarray) -> np.ndarray:
    """The index of the first of each distinct row."""
    order = np.lexsort(keys.T)
    return order[np.concatenate([[True], np.diff(keys[order], axis=0).any(axis=1)])[: len(order)]]


def _summarise(values: Floats, directions: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.column_stack([values.min(axis=1), values.max(axis=1), values @ directions.T])
