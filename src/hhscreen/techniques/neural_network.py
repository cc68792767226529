"""A Keras network with one hidden layer. All the folds of a trial train as one JAX computation."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from hhscreen.forms.network import Network
from hhscreen.selection.fitting import Hyperparameters, Problem, Technique

os.environ["KERAS_BACKEND"] = "jax"
import jax
import keras

BATCH_ROWS = 64
# JAX compiles once for each shape, so pad the table to multiples of these.
ROW_PADDING, COLUMN_PADDING = 4096, 32
REPLICAS = 5
SMALLEST_SPAN = 0.1  # a feature that barely varies is not magnified past this


def build(features: int, units: int) -> keras.Model:
    layers = [keras.Input((features,)), keras.layers.Dense(units, "relu"), keras.layers.Dense(1)]
    return keras.Sequential(layers)


def fit_subsets(
    problem: Problem, masks: Sequence[np.ndarray], hyperparameters: Hyperparameters, seed: int
) -> list[Network]:
    """One network for each mask. Batches are drawn by weight, from that mask's rows alone."""
    units, steps = hyperparameters["units"], hyperparameters["steps"]
    centre, span = problem.X.mean(axis=0), np.maximum(np.ptp(problem.X, axis=0), SMALLEST_SPAN) / 4
    rows, features = problem.X.shape
    X = np.pad((problem.X - centre) / span, ((0, -rows % ROW_PADDING), (0, -features % COLUMN_PADDING)))
    y = np.pad(problem.y, (0, len(X) - rows))
    train = _trainer(X.shape[1], units)
    rates = hyperparameters["learning_rate"] * np.cos(np.linspace(0, np.pi / 2, steps)) ** 2

    def start(mask: np.ndarray) -> list[Any]:
        random, shares = np.random.default_rng(seed), problem.weights * mask / problem.weights[mask].sum()
        pool = np.searchsorted(shares.cumsum(), (np.arange(8 * rows) + 0.5) / (8 * rows))
        hidden = random.normal(0, 0.5 / np.sqrt(features), (X.shape[1], units))
        hidden[features:] = 0
        output = random.normal(0, 0.3 / np.sqrt(units), (units, 1))
        weights: list[Any] = [hidden, random.normal(0, 0.3, units), output, np.array([shares @ problem.y])]
        return [random.choice(pool, (steps, BATCH_ROWS)), *weights]

    networks = []
    for first in range(0, len(masks), REPLICAS):
        starts = [start(mask) for mask in masks[first : first + REPLICAS]]
        batches, *weights = map(np.stack, zip(*(starts * REPLICAS)[:REPLICAS], strict=True))
        trained = train(weights, batches, X, y, rates, hyperparameters["penalty"])
        replicas = zip(*(np.asarray(array, float)[: len(starts)] for array in trained), strict=True)
        networks += [export(replica, centre, span) for replica in replicas]
    return networks


def export(weights: Sequence[np.ndarray], centre: np.ndarray, span: np.ndarray) -> Network:
    """From Keras's list of weights for scaled inputs. Units that the penalty emptied are dropped."""
    hidden, biases, output, offset = weights
    alive = np.abs(output[:, 0]) * (np.abs(hidden).sum(axis=0) + np.abs(biases)) > 1e-9
    hidden = hidden[: len(span), alive] / span[:, None]
    return Network(hidden, biases[alive] - centre @ hidden, output[alive, 0], float(offset[0]))


@cache
def _trainer(features: int, units: int) -> Callable[..., list[jax.Array]]:
    """Adam on the squared error plus an L2 penalty, through Keras's stateless API, over replicas."""
    model, optimizer = build(features, units), keras.optimizers.Adam(1.0)
    optimizer.build(model.trainable_variables)
    rate_index = next(i for i, v in enumerate(optimizer.variables) if v.name == "learning_rate")

    def loss(weights: list, X: Any, y: Any, penalty: Any) -> Any:
        predicted, _ = model.stateless_call(weights, [], X)
        return ((predicted[:, 0] - y) ** 2).mean() + penalty * sum((kernel**2).sum() for kernel in weights[::2])

    def train(weights: list, batches: Any, X: Any, y: Any, rates: Any, penalty: Any) -> list:
        def step(state: tuple[list, list], inputs: tuple[Any, Any]) -> tuple[tuple[list, list], None]:
            (weights, moments), (batch, rate) = state, inputs
            moments[rate_index] = rate
            gradients = jax.grad(loss)(weights, X[batch], y[batch], penalty)
            return optimizer.stateless_apply(moments, gradients, weights), None

        moments = [variable.value for variable in optimizer.variables]
        return jax.lax.scan(step, (weights, moments), (batches, rates))[0][0]

    return jax.jit(jax.vmap(train, (0, 0, None, None, None, None)))


TECHNIQUE = Technique(
    seconds_per_fit=0.04, fit_subsets=fit_subsets, options=("units", "steps", "learning_rate", "penalty")
)
