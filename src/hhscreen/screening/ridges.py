"""Networks and GPR-NN: sums of piecewise-linear curves, each of a sum of per-site terms.

Over a box of candidates each neuron's input stays in an interval, where its curve lies below its chord
raised by the curve's downward kinks. The sum of those lines is a plane above the model.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from hhscreen.chemistry.features import Columns, Floats, temperature_features
from hhscreen.ensemble.model import FoldModel
from hhscreen.forms.curves import Curves
from hhscreen.forms.network import Network

WIDENING = 1e-3  # of each interval, for the rounding of single-precision inputs
SLACK = 1e-4  # added to each plane, for the rounding of its single-precision sums


class Ridges(NamedTuple):
    """Neuron n reads row `first[n]` + floor(input), held within −1 and `last[n]`, of `pieces`.

    A piece is its line's intercept and slope, then running sums of d, d·p and d·p² over the kinks p up to
    it, at which the slope drops by d.
    """

    spans: np.ndarray  # (technique, first or end) of its neurons
    offsets: Floats  # by technique
    gains: Floats
    biases: Floats
    first: np.ndarray
    last: np.ndarray
    pieces: Floats
    electron_weights: Floats  # (feature, neuron)
    electron_features: Floats  # (lattice index, feature)


class SiteInputs(NamedTuple):
    """What each state adds to each neuron's input."""

    exact: Floats
    change: np.ndarray  # from the undoped state, in single precision


def compile_ridges(
    techniques: Sequence[Sequence[FoldModel]],
    names: list[str],
    kelvin: Floats,
    shares: Floats,
    electrons: Columns,
) -> tuple[Ridges, Floats]:
    """With the weights as (feature of `names`, neuron). Each temperature has its own copy of a neuron."""
    offsets, ends, rows = np.zeros(len(techniques)), np.zeros(len(techniques), int), 0
    pieces, neurons = [np.empty((0, 5))], [np.empty((4 + len(names), 0))]
    for index, models in enumerate(techniques):
        for model in models:
            if not isinstance(form := model.form, Network | Curves):
                continue
            table = _pieces(form)
            count, size = table.shape[:2]
            weights = np.zeros((len(names), count))
            weights[[names.index(name) for name in model.features]] = form.weights
            gains = model.weight * shares * model.scale(kelvin)
            for gain, t in zip(gains, temperature_features(kelvin)["T"], strict=True):
                biases = form.biases + (t * weights[names.index("T")] if "T" in names else 0)
                layout = [
                    np.full(count, gain),
                    biases,
                    rows + 1 + size * np.arange(count),
                    np.full(count, size - 2),
                ]
                neurons.append(np.vstack([*layout, weights]))
            pieces.append(table.reshape(-1, 5))
            offsets[index], rows = offsets[index] + gains.sum() * form.offset, rows + count * size
        ends[index] = sum(block.shape[1] for block in neurons)
    stacked = np.hstack(neurons)
    (gains, biases, first, last), weights = stacked[:4], stacked[4:]
    used = [name for name in electrons if name in names and weights[names.index(name)].any()]
    features = np.array([electrons[name] for name in used]).reshape(
        len(used), len(electrons["electron_excess"])
    )
    spans, of_electrons = (
        np.column_stack([[0, *ends[:-1]], ends]),
        weights[[names.index(name) for name in used]],
    )
    layout = [first.astype(int), last.astype(int), np.concatenate(pieces)]
    return Ridges(spans, offsets, gains, biases, *layout, of_electrons, features.T.copy()), weights


def site_inputs(weights: Floats, names: list[str], site: Columns) -> SiteInputs:
    given = [name for name in names if name in site]
    features = np.array([site[name] for name in given]).reshape(len(given), len(next(iter(site.values()))))
    # Summed term by term, so that equal states get equal inputs to the last bit.
    exact = np.einsum("fs,fn->sn", features, weights[[names.index(name) for name in given]], order="C")
    return SiteInputs(exact, (exact - exact[0]).astype(np.float32))


def _pieces(form: Network | Curves) -> Floats:
    """As (neuron, piece, column). The first piece is the flat stretch below zero."""
    if isinstance(form, Network):
        values, final_slope = np.zeros((len(form.output), 1)), form.output
    else:
        values, final_slope = form.tables.astype(float), np.zeros(len(form.tables))
    kinks = np.arange(values.shape[1])
    slopes = np.column_stack([np.zeros(len(values)), np.diff(values), final_slope])
    intercepts = np.column_stack([values[:, 0], values - slopes[:, 1:] * kinks])
    drops = np.maximum(-np.diff(slopes), 0)
    sums = [np.pad((drops * kinks**power).cumsum(axis=1), ((0, 0), (1, 0))) for power in range(3)]
    return np.stack([intercepts, slopes, *sums], axis=-1)


@njit(cache=True, inline="always")
def _row(first: int, last: int, position: float) -> int:
    return np.uint64(first - 1 + int(min(max(position + 1, 0.0), last + 1.0)))  # type: ignore[return-value]


@njit(cache=True)
def ridge_value(
    ridges: Ridges, technique: int, a: Floats, b: Floats, c: Floats, electrons: int, inputs: Floats
) -> float:
    """The exact sum for one candidate, given its rows of `SiteInputs.exact`."""
    start, end = np.uint64(ridges.spans[technique, 0]), np.uint64(ridges.spans[technique, 1])
    biases, weights, pieces, total = (
        ridges.biases,
        ridges.electron_weights,
        ridges.pieces,
        ridges.offsets[technique],
    )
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


@njit(cache=True, fastmath=True)
def ridge_plane(
    ridges: Ridges,
    technique: int,
    sites: tuple,
    box: np.ndarray,
    planes: Floats,
    wide: Floats,
    narrow: np.ndarray,
) -> float:
    """Fill `planes[axis, index − box[axis, 0]]` for A, B, C and the lattice, and return the plane's constant.

    `wide` and `narrow` are scratch rows in double and single precision.
    """
    start, end = np.uint64(ridges.spans[technique, 0]), np.uint64(ridges.spans[technique, 1])
    base, low, high, least, most, slopes = wide[0], wide[1], wide[2], narrow[0], narrow[1], narrow[2]
    weights, features, pieces = ridges.electron_weights, ridges.electron_features, ridges.pieces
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
        for n in range(start, end):
            low[n] += least[n]
            high[n] += most[n]
    for feature in range(len(weights)):
        values = features[box[3, 0] : box[3, 1], feature]
        smallest, largest = values.min(), values.max()
        for n in range(start, end):
            low[n] += min(smallest * weights[feature, n], largest * weights[feature, n])
            high[n] += max(smallest * weights[feature, n], largest * weights[feature, n])

    constant = ridges.offsets[technique] + SLACK
    for n in range(start, end):
        lo, hi = low[n], high[n]
        left, right = _row(ridges.first[n], ridges.last[n], lo), _row(ridges.first[n], ridges.last[n], hi)
        at_low, share = pieces[left, 0] + pieces[left, 1] * lo, 1 / (hi - lo)
        slope = (pieces[right, 0] + pieces[right, 1] * hi - at_low) * share
        # A kink at p lifts the curve above the chord by d·(p − lo)(hi − p) / (hi − lo) at most.
        lift = (lo + hi) * (pieces[right, 3] - pieces[left, 3]) - (pieces[right, 4] - pieces[left, 4])
        lift -= lo * hi * (pieces[right, 2] - pieces[left, 2])
        constant += ridges.gains[n] * (at_low + slope * (base[n] - lo) + lift * share)
        slopes[n] = ridges.gains[n] * slope

    for axis in range(3):
        change = sites[axis].change
        for state in range(box[axis, 0], box[axis, 1]):
            height = np.float32(0)
            for n in range(start, end):
                height += slopes[n] * change[state, n]
            planes[axis, state - box[axis, 0]] = height
    planes[3, : box[3, 1] - box[3, 0]] = 0
    for feature in range(len(weights)):
        gradient = 0.0
        for n in range(start, end):
            gradient += slopes[n] * weights[feature, n]
        for index in range(box[3, 0], box[3, 1]):
            planes[3, index - box[3, 0]] += gradient * features[index, feature]
    return constant
