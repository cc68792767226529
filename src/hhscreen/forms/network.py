"""A dense network with ReLU hidden layers and one linear output."""

from dataclasses import dataclass

import numpy as np

from hhscreen.chemistry.features import Floats


@dataclass(frozen=True, eq=False)
class Network:
    """Layer i maps h to h @ weights[i] + biases[i]. Input and target scaling are folded in."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def predict(self, X: Floats) -> Floats:
        hidden = X
        for weight, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            hidden = np.maximum(hidden @ weight + bias, 0)
        return (hidden @ self.weights[-1] + self.biases[-1])[:, 0]
