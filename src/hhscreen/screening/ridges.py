"""Networks and GPR-NN: sums of piecewise-linear curves, each of a sum of per-site terms.

Over a box of candidates each ReLU unit's input stays in an interval, where the unit lies below a line.
The sum of those lines is a plane above the network.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Columns, Floats
from hhscreen.forms.curves import Curves
from hhscreen.forms.network import Network
from hhscreen.screening.terms import Term, by_state

WIDENING = 1e-4  # of each interval, for the rounding of single-precision inputs
SLACK = 1e-4  # added to each plane, for the rounding of its single-precision sums


class Ridges(NamedTuple):
    """Neuron n reads row `first[n]` + floor(input), held within −1 and `last[n]`, of `pieces`.

    A piece is its line's intercept and slope.
    """

    spans: np.ndarray  # (technique, first or end) of its neurons
    offsets: Floats  # by technique
    gains: Floats
    biases: Floats
    outputs: Floats  # gain times the slope beyond the last knot: a ReLU unit's output weight
    first: np.ndarray
    last: np.ndarray
    pieces: Floats
    electron_weights: Floats  # (feature, neuron)
    electron_features: Floats  # (lattice index, feature)


class SiteInputs(NamedTuple):
    """What each state adds to each neuron's input."""

    exact: Floats
    change: np.ndarray  # from the undoped state, in single precision


def compile_ridges(techniques: Sequence[Sequence[Term]], names: list[str], electrons: Columns) -> tuple[Ridges, Floats]:
    """With the weights as (feature of `names`, neuron)."""
    tables: dict[int, tuple[int, Floats]] = {}  # a model's temperatures share its pieces
    neurons, ends, rows = [np.empty((5 + len(names), 0))], [], 0
    for terms in techniques:
        for gain, form in terms:
            key = id(form.output if isinstance(form, Network) else form.tables)
            if key not in tables:
                tables[key] = rows, _pieces(form)
                rows += tables[key][1][..., 0].size
            start, table = tables[key]
            count, size = table.shape[:2]
            outputs = gain * table[:, -1, 1]
            layout = [
                np.full(count, gain),
                form.biases,
                outputs,
                start + 1 + size * np.arange(count),
                np.full(count, size - 2),
            ]
            neurons.append(np.vstack([*layout, form.weights]))
        ends.append(sum(block.shape[1] for block in neurons))
    stacked = np.ascontiguousarray(np.hstack(neurons))
    (gains, biases, outputs, first, last), weights = stacked[:5], stacked[5:]
    used = [name for name in electrons if name in names and weights[names.index(name)].any()]
    ridges = Ridges(
        np.column_stack([[0, *ends[:-1]], ends]),
        np.array([sum((gain * form.offset for gain, form in terms), 0.0) for terms in techniques]),
        gains,
        biases,
        outputs,
        first.astype(int),
        last.astype(int),
        np.concatenate([np.empty((0, 2)), *(table.reshape(-1, 2) for _, table in tables.values())]),
        weights[[names.index(name) for name in used]],
        by_state(used, electrons),
    )
    return ridges, weights


def site_inputs(ridges: Ridges, weights: Floats, names: list[str], site: Columns) -> SiteInputs:
    # Summed term by term, so that equal states get equal inputs to the last bit.
    exact = np.einsum("sf,fn->sn", by_state(names, site), weights[[name in site for name in names]], order="C")
    units = exact[:, : np.flatnonzero(ridges.last == 0).max(initial=0) + 1]  # only ReLU units get planes
    return SiteInputs(exact, np.ascontiguousarray(units - units[0], np.float32))


def _pieces(form: Network | Curves) -> Floats:
    """As (neuron, piece, column). The first piece is the flat stretch below zero."""
    if isinstance(form, Network):
        values, final_slope = np.zeros((len(form.output), 1)), form.output
    else:
        values, final_slope = form.tables.astype(float), np.zeros(len(form.tables))
    kinks = np.arange(values.shape[1])
    slopes = np.column_stack([np.zeros(len(values)), np.diff(values), final_slope])
    intercepts = np.column_stack([values[:, 0], values - slopes[:, 1:] * kinks])
    return np.stack([intercepts, slopes], axis=-1)


@njit(cache=True, inline="always")
def _row(first: int, last: int, position: float) -> int:
    return np.uint64(first - 1 + int(min(max(position + 1, 0.0), last + 1.0)))  # type: ignore[return-value]


@njit(cache=True, _nrt=False)
def ridge_value(
    ridges: Ridges, technique: int, a: Floats, b: Floats, c: Floats, electrons: int, inputs: Floats
) -> float:
    """The exact sum for one candidate, given its rows of `SiteInputs.exact`."""
    start, end = np.uint64(ridges.spans[technique, 0]), np.uint64(ridges.spans[technique, 1])
    biases, weights, pieces, total = (ridges.biases, ridges.electron_weights, ridges.pieces, ridges.offsets[technique])
    for n in range(start, end):
        inputs[n] = biases[n] + a[n] + b[n] + c[n]
    for feature in range(len(weights)):
        value = ridges.electron_features[electrons, feature]
        for n in range(start, end):
            inputs[n] += value * weights[feature, n]
    for n in range(start, end):
        row = _row(ridges.first[n], ridges.last[n], inputs[n])
        total += ridges.gains[n] * (pieces[row, 0] + pieces[row, 1] * inputs[n])
    return total


@njit(cache=True, fastmath=True, error_model="numpy", _nrt=False)
def network_plane(
    ridges: Ridges, technique: int, sites: tuple, box: np.ndarray, planes: Floats, wide: Floats, narrow: np.ndarray
) -> float:
    """Fill `planes[axis, index − box[axis, 0]]` for A, B, C and the lattice, and return the plane's constant.

    The last column of `planes` gets how far each axis moves the neurons, which tells where to split.
    `wide` and `narrow` are scratch rows in double and single precision.
    """
    start, end = np.uint64(ridges.spans[technique, 0]), np.uint64(ridges.spans[technique, 1])
    base, low, high, least, most, slopes = wide[0], wide[1], wide[2], narrow[0], narrow[1], narrow[2]
    weights, features = ridges.electron_weights, ridges.electron_features
    a, b, c = sites[0].exact[0], sites[1].exact[0], sites[2].exact[0]
    for n in range(start, end):
        base[n] = ridges.biases[n] + a[n] + b[n] + c[n]
        low[n], high[n] = base[n] - WIDENING, base[n] + WIDENING
    for axis in range(3):
        change = sites[axis].change
        for n in range(start, end):
            least[n] = most[n] = change[box[axis, 0], n]
        for state in range(box[axis, 0] + 1, box[axis, 1]):
            for n in range(start, end):
                least[n], most[n] = min(least[n], change[state, n]), max(most[n], change[state, n])
        spread = 0.0
        for n in range(start, end):
            low[n] += least[n]
            high[n] += most[n]
            spread += abs(ridges.outputs[n]) * (most[n] - least[n])
        planes[axis, -1] = spread
    spread = 0.0
    for feature in range(len(weights)):
        smallest = largest = features[box[3, 0], feature]
        for index in range(box[3, 0], box[3, 1]):
            smallest, largest = (min(smallest, features[index, feature]), max(largest, features[index, feature]))
        for n in range(start, end):
            low[n] += min(smallest * weights[feature, n], largest * weights[feature, n])
            high[n] += max(smallest * weights[feature, n], largest * weights[feature, n])
            spread += abs(ridges.outputs[n]) * abs(weights[feature, n]) * (largest - smallest)
    planes[3, -1] = spread

    constant, outputs = ridges.offsets[technique] + SLACK, ridges.outputs
    for n in range(start, end):
        lo, hi = low[n], high[n]
        # A unit that adds lies below its chord. One that subtracts lies below either of its two lines.
        share = (max(hi, 0.0) - max(lo, 0.0)) / (hi - lo) if outputs[n] > 0 else np.float64(lo + hi > 0)
        intercept = max(lo, 0.0) - share * lo if outputs[n] > 0 else 0.0
        constant += outputs[n] * (intercept + share * base[n])
        slopes[n] = outputs[n] * share

    for axis in range(3):
        change = sites[axis].change
        for state in range(box[axis, 0], box[axis, 1]):
            height = np.float32(0)
            for n in range(start, end):
                height += slopes[n] * change[state, n]
            planes[axis, state - box[axis, 0]] = height
    for index in range(box[3, 1] - box[3, 0]):
        planes[3, index] = 0
    for feature in range(len(weights)):
        gradient = 0.0
        for n in range(start, end):
            gradient += slopes[n] * weights[feature, n]
        for index in range(box[3, 0], box[3, 1]):
            planes[3, index - box[3, 0]] += gradient * features[index, feature]
    return constant
