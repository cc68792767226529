"""The exhaustive l0 search, from the Gram matrix.

For centred features of unit length, with c their correlations with the target and g their correlation with
each other, a pair explains cᵢ² + (cⱼ − g·cᵢ)² / (1 − g²) of the variance. A triple is one feature and the
best pair of what is left when that feature is projected out.
"""

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Floats

BLOCK = 512


def best_tuples(features: Floats, target: Floats, dimension: int, count: int, independence: float) -> np.ndarray:
    """The `count` tuples of rows of `features` that explain most of `target`, best first.

    A feature must keep the share `independence` of its variance once the others are projected out.
    """
    correlations = features @ target
    if dimension == 1:
        return np.argsort(-(correlations**2).round(12), kind="stable")[:count, None]
    explained, tuples = np.full(count, -1.0), np.zeros((count, 3), np.int64)
    if dimension == 2:
        ones = np.ones(len(features))
        for start in range(0, len(features), BLOCK):
            gram = features[start : start + BLOCK] @ features[start:].T
            _offer_pairs(gram, correlations[start:], ones, 0.0, -1, start, independence, explained, tuples)
    else:
        _offer_triples(features @ features.T, correlations, independence, explained, tuples)
    return tuples[explained >= 0, 3 - dimension :]


@njit(cache=True, error_model="numpy")
def _offer_pairs(
    gram: Floats,
    c: Floats,
    norms: Floats,
    base: float,
    first: int,
    start: int,
    independence: float,
    explained: Floats,
    tuples: np.ndarray,
) -> None:
    """Enter the pairs of a block, which begins at feature `start`, into the ranking `explained`, `tuples`."""
    for i in range(len(gram)):
        if norms[i] < independence:
            continue
        g, later, later_norms, share = gram[i, i + 1 :], c[i + 1 :], norms[i + 1 :], 1 / norms[i]
        alone, slope = base + c[i] ** 2 * share, c[i] * share
        needed, better = explained[-1] - alone, 0
        for j in range(len(g)):  # counting vectorises, and clears nearly every row
            left = later_norms[j] - g[j] * g[j] * share
            better += (left >= independence) & ((later[j] - g[j] * slope) ** 2 > needed * left)
        for j in range(len(g) if better else 0):
            left = later_norms[j] - g[j] * g[j] * share
            total = alone + (later[j] - g[j] * slope) ** 2 / left
            if left >= independence and total > explained[-1]:
                place = np.searchsorted(-explained, -total, side="right")
                explained[place + 1 :], tuples[place + 1 :] = (explained[place:-1].copy(), tuples[place:-1].copy())
                explained[place], tuples[place] = total, (first, start + i, start + i + 1 + j)


@njit(cache=True)
def _offer_triples(gram: Floats, c: Floats, independence: float, explained: Floats, tuples: np.ndarray) -> None:
    row = np.empty((1, len(c)))
    for first in range(len(c) - 2):
        along = gram[first]
        rest, norms = c - along * c[first], 1 - along**2
        for second in range(first + 1, len(c) - 1):
            projected, source, shared = row[0, : len(c) - second], gram[second, second:], along[second:]
            for j in range(len(projected)):
                projected[j] = source[j] - shared[0] * shared[j]
            block = projected.reshape(1, -1)
            _offer_pairs(
                block, rest[second:], norms[second:], c[first] ** 2, first, second, independence, explained, tuples
            )
