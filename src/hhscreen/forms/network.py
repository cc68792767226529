"""A dense network with one hidden layer of ReLU units."""

from dataclasses import dataclass

import numpy as np

from hhscreen.chemistry.features import Floats


@dataclass(frozen=True, eq=False)
class Network:
    """`offset` + relu(X @ weights + biases) @ output. Input and target scaling are folded in."""

    weights: Floats
    biases: Floats
    output: Floats
    offset: float

    def predict(self, X: Floats) -> Floats:
        return self.offset + np.maximum(X @ self.weights + self.biases, 0) @ self.output
