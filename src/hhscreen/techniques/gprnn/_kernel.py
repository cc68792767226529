"""The one-dimensional RBF kernel on [0, 1], in a short basis that is exact to rounding.

k(a, b) is so smooth in b that interpolating it through a few Chebyshev nodes loses nothing:
k(a, b) = Σₘ k(a, nodeₘ) Lₘ(b). A sum of kernels over training rows thus becomes a sum over nodes,
and a kernel matrix becomes a product of two thin ones, with no exponential per pair of rows.
"""

import numpy as np
from numpy.polynomial import chebyshev

from hhscreen.chemistry.features import Floats


class UnitKernel:
    def __init__(self, length_scale: float) -> None:
        self.length_scale = length_scale
        self.degree = 12 + int(np.ceil(4.5 / length_scale))
        self.nodes = (chebyshev.chebpts1(self.degree + 1) + 1) / 2
        self._to_lagrange = np.linalg.inv(chebyshev.chebvander(2 * self.nodes - 1, self.degree))
        variances, directions = np.linalg.eigh(self.at_nodes(self.nodes))
        kept = variances > 1e-16 * variances.max()
        self._to_factor = self._to_lagrange @ (directions[:, kept] * np.sqrt(variances[kept]))

    def at_nodes(self, points: Floats) -> Floats:
        """k(point, node) along a new last axis. Points may lie anywhere."""
        return np.exp(-0.5 * ((points[..., None] - self.nodes) / self.length_scale) ** 2)

    def lagrange(self, points: Floats) -> Floats:
        """Lₘ(point) along a new last axis, for points in [0, 1]."""
        return self._chebyshev(points) @ self._to_lagrange

    def factor(self, points: Floats) -> Floats:
        """F with F @ F.T the sum of the kernel matrices of the columns of `points`, which lie in [0, 1]."""
        return (self._chebyshev(points.ravel()) @ self._to_factor).reshape(len(points), -1)

    def _chebyshev(self, points: Floats) -> Floats:
        return np.asarray(chebyshev.chebvander(2 * points - 1, self.degree), float)
