"""SISSO's expressions as one program over the sites' features, bounded by interval arithmetic."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from hhscreen.chemistry.features import FEATURES, Columns, Floats, temperature_features
from hhscreen.ensemble.model import FoldModel
from hhscreen.forms.expression import Expression
from hhscreen.forms.operators import apply, bound
from hhscreen.screening.terms import by_state

SOURCES = ("A", "B", "C", "electrons")


class Program(NamedTuple):
    """Slots hold the features of A, B, C and the electron count, the temperatures, then each step's result."""

    first_slots: np.ndarray  # of each of those five, and of the steps
    temperatures: Floats
    electron_features: Floats  # (lattice index, feature)
    steps: np.ndarray  # (operator, left slot, right slot)
    slots: np.ndarray  # of each term
    terms: Floats  # (coefficient, low limit, high limit)
    spans: np.ndarray  # (technique, first step, end step, first term, end term)
    offsets: Floats  # by technique


def compile_program(
    techniques: Sequence[Sequence[FoldModel]], kelvin: Floats, shares: Floats, electrons: Columns
) -> tuple[Program, list[str]]:
    """With the features that it reads, in the order of their slots."""
    expressions = [[(m, m.form) for m in models if isinstance(m.form, Expression)] for models in techniques]
    read = sorted({name for pairs in expressions for _, form in pairs for name in form.variables})
    by_source = [[name for name in read if FEATURES[name].source == source] for source in SOURCES]
    names = [name for group in by_source for name in group]
    first_slots = np.cumsum([0, *map(len, by_source), len(kelvin)])
    steps: list[tuple[int, int, int]] = []
    terms: list[tuple[float, ...]] = []
    spans, offsets = [], np.zeros(len(techniques))
    for index, pairs in enumerate(expressions):
        first_step, first_term = len(steps), len(terms)
        for model, form in pairs:
            for t, gain in enumerate(model.weight * shares * model.scale(kelvin)):
                slots = [names.index(name) if name in names else len(names) + t for name in form.names]
                for op, left, right in form.steps:
                    slots.append(first_slots[-1] + len(steps))
                    steps.append((op, slots[left], slots[right]))
                described = zip(form.terms, form.coefficients, form.limits, strict=True)
                terms += [(slots[term], gain * coefficient, *limits) for term, coefficient, limits in described]
                offsets[index] += gain * form.intercept
        spans.append((first_step, len(steps), first_term, len(terms)))
    table, step_table = np.array(terms).reshape(-1, 4), np.array(steps, int).reshape(-1, 3)
    inputs = temperature_features(kelvin)["T"], by_state(names, electrons)
    layout = table[:, 0].astype(int), table[:, 1:].copy(), np.array(spans)
    return Program(first_slots, *inputs, step_table, *layout, offsets), names


@njit(cache=True, error_model="numpy", _nrt=False)
def program_value(program: Program, technique: int, inputs: tuple, cell: np.ndarray, slots: Floats) -> float:
    """The exact sum at `cell`, which indexes the four `inputs`."""
    first, steps, spans = program.first_slots, program.steps, program.spans
    for source in range(4):
        features = inputs[source]
        for feature in range(features.shape[1]):
            slots[first[source] + feature] = features[cell[source], feature]
    for t, temperature in enumerate(program.temperatures):
        slots[first[4] + t] = temperature
    for step in range(spans[technique, 0], spans[technique, 1]):
        slots[first[5] + step] = apply(steps[step, 0], slots[steps[step, 1]], slots[steps[step, 2]])
    total = program.offsets[technique]
    for term in range(spans[technique, 2], spans[technique, 3]):
        value, low, high = slots[program.slots[term]], program.terms[term, 1], program.terms[term, 2]
        total += program.terms[term, 0] * ((low + high) / 2 if np.isnan(value) else min(max(value, low), high))
    return total


@njit(cache=True, error_model="numpy", _nrt=False)
def program_bound(program: Program, technique: int, inputs: tuple, box: np.ndarray, low: Floats, high: Floats) -> float:
    """The most that the sum can be in the box. `low` and `high` are scratch rows."""
    first, steps, spans = program.first_slots, program.steps, program.spans
    for source in range(4):
        features = inputs[source]
        for feature in range(features.shape[1]):
            least, most = np.inf, -np.inf
            for state in range(box[source, 0], box[source, 1]):
                least, most = min(least, features[state, feature]), max(most, features[state, feature])
            low[first[source] + feature], high[first[source] + feature] = least, most
    for t, temperature in enumerate(program.temperatures):
        low[first[4] + t] = high[first[4] + t] = temperature
    for step in range(spans[technique, 0], spans[technique, 1]):
        a, b = steps[step, 1], steps[step, 2]
        low[first[5] + step], high[first[5] + step] = bound(steps[step, 0], low[a], high[a], low[b], high[b])
    total = program.offsets[technique] + 1e-9
    for term in range(spans[technique, 2], spans[technique, 3]):
        coefficient, slot = program.terms[term, 0], program.slots[term]
        end = high[slot] if coefficient > 0 else low[slot]
        total += coefficient * min(max(end, program.terms[term, 1]), program.terms[term, 2])
    return total
