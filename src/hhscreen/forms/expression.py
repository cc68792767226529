"""A linear combination of symbolic descriptors: a SISSO model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hhscreen.chemistry.features import Floats
from hhscreen.forms.operators import NAMES, apply

_TEXT = (
    *("({} + {})", "({} - {})", "|{} - {}|", "({} * {})", "({} / {})", "exp({})", "exp(-{})", "log({})"),
    *("scd({})", "sqrt({})", "cbrt({})", "({})^-1", "({})^2", "({})^3"),
)


@dataclass(frozen=True, eq=False)
class Expression:
    """`intercept` + Σ coefficient × descriptor.

    Slots hold the inputs, then one result for each of `steps`: (operator, left slot, right slot).
    `terms` are the descriptors' slots. Each descriptor is held within its `limits`, and takes their
    middle where it is undefined. `domain` is the range of each input over which none has a pole.
    """

    names: list[str]
    steps: NDArray[np.int64]
    terms: NDArray[np.int64]
    coefficients: Floats
    intercept: float
    limits: Floats  # (term, low or high)
    domain: Floats  # (input, low or high)
    rmse: float  # on the training rows

    def __post_init__(self) -> None:
        slots = len(self.names) + np.arange(len(self.steps) + 1)
        highest = np.column_stack([np.full(len(self.steps), len(NAMES)), slots[:-1], slots[:-1]])
        if np.any((self.steps < 0) | (self.steps >= highest)) or np.any((self.terms < 0) | (self.terms >= slots[-1])):
            raise ValueError("the steps do not describe an expression")

    def predict(self, X: Floats) -> Floats:
        return self.intercept + self.descriptors(X) @ self.coefficients

    def descriptors(self, X: Floats) -> Floats:
        """The value of each, as (row, term)."""
        slots = list(X.T)
        with np.errstate(all="ignore"):
            for op, left, right in self.steps.tolist():
                slots.append(apply(op, slots[left], slots[right]))
            values = np.column_stack([slots[term] for term in self.terms])
            return np.where(np.isnan(values), self.limits.mean(axis=1), np.clip(values, *self.limits.T))

    def outside_domain(self, X: Floats) -> NDArray[np.bool_]:
        used = [self.names.index(name) for name in self.variables]
        low, high = self.domain[used].T
        return np.any((X[:, used] < low) | (X[:, used] > high), axis=1)

    @property
    def variables(self) -> list[str]:
        """The inputs that the descriptors read."""
        read = {*self.steps[:, 1:].ravel(), *self.terms}
        return [name for slot, name in enumerate(self.names) if slot in read]

    @property
    def descriptor_texts(self) -> list[str]:
        slots = list(self.names)
        for op, left, right in self.steps:
            slots.append(_TEXT[op].format(slots[left], slots[right]))
        return [slots[term] for term in self.terms]

    def __str__(self) -> str:
        terms = zip(self.coefficients, self.descriptor_texts, strict=True)
        return f"{self.intercept:.6g}" + "".join(f" {'-+'[int(c >= 0)]} {abs(c):.6g} * {d}" for c, d in terms)

    def sympy(self) -> Any:
        import sympy as sp

        rules = (
            *(lambda a, b: a + b, lambda a, b: a - b, lambda a, b: sp.Abs(a - b)),
            *(lambda a, b: a * b, lambda a, b: a / b, lambda a, _: sp.exp(a), lambda a, _: sp.exp(-a)),
            *(lambda a, _: sp.log(a), lambda a, _: 1 / sp.pi / (1 + a**2), lambda a, _: sp.sqrt(a)),
            *(lambda a, _: sp.cbrt(a), lambda a, _: 1 / a, lambda a, _: a**2, lambda a, _: a**3),
        )
        slots = [sp.Symbol(name) for name in self.names]
        for op, left, right in self.steps:
            slots.append(rules[op](slots[left], slots[right]))
        return self.intercept + sum(float(c) * slots[t] for c, t in zip(self.coefficients, self.terms, strict=True))

    def latex(self) -> str:
        import sympy as sp

        return sp.latex(self.sympy().xreplace({n: sp.Float(n, 4) for n in self.sympy().atoms(sp.Float)}))
