"""GPR-NN's fit against summing one kernel matrix a neuron, and its memory against the number of neurons."""

import json
import time
import tracemalloc

import numpy as np
from scipy.linalg import solve
from threadpoolctl import threadpool_limits

from hhscreen import GPRNNRegressor

ROWS, FEATURES = 2000, 20


def plain_kernel_predictions(model, X, y, new):
    """With the model's neurons, one exponential for each neuron and pair of rows."""
    trained = (X @ model.weights_ + model.biases_).T

    def kernel(rows):
        pairs = zip((rows @ model.weights_ + model.biases_).T, trained, strict=True)
        return sum(np.exp(-0.5 * ((a[:, None] - b) / model.length_scale) ** 2) for a, b in pairs) / len(trained)

    return y.mean() + kernel(new) @ solve(kernel(X) + model.noise * np.eye(len(X)), y - y.mean(), assume_a="pos")


def peak_megabytes(neurons, X, y):
    tracemalloc.start()
    GPRNNRegressor(neurons - FEATURES).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return round(peak / 2**20)


if __name__ == "__main__":
    X = np.random.default_rng(0).random((ROWS, FEATURES))
    y = np.sin(X[:, 0] * X[:, 1]) + X[:, 2]
    with threadpool_limits(1):
        start = time.process_time()
        model = GPRNNRegressor(100 - FEATURES).fit(X, y)
        ours = time.process_time() - start
        expected = plain_kernel_predictions(model, X, y, X[:10])
        plain = time.process_time() - start - ours
    np.testing.assert_allclose(model.predict(X[:10]), expected, atol=1e-6)
    memory = {neurons: peak_megabytes(neurons, X, y) for neurons in (50, 100, 1000)}
    print(json.dumps({"cpu_seconds": round(ours, 2), "ratio": round(plain / ours, 1), "peak_memory_mb": memory}))
