"""The scikit-learn estimator."""

import logging
from collections.abc import Mapping, Sequence
from math import comb
from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from hhscreen.chemistry.features import Floats
from hhscreen.forms.expression import Expression
from hhscreen.forms.operators import NAMES
from hhscreen.runtime.errors import InputError, did_you_mean
from hhscreen.techniques.sisso._l0 import best_tuples
from hhscreen.techniques.sisso._screening import QUIET_BELOW, Screening
from hhscreen.techniques.sisso._space import INPUT, Space

MAX_WORK = 2e13  # features × rows
MAX_TUPLES = 2e11
MAX_HELD_VALUES = 5e8  # selected features × rows
REFITTED = 20  # tuples beyond those kept, in case rounding misranked them

logger = logging.getLogger(__name__)


class SISSORegressor(RegressorMixin, BaseEstimator):
    """y = intercept + Σ coefficient × descriptor, with descriptors chosen from every formula of the columns.

    The method of Ouyang et al. Each dimension adds the `sis_size` features
    that correlate best with the residual, and then every tuple of the features so far is tried.

    Parameters
    ----------
    operators : any of + - |-| * / exp exp- log scd sqrt cbrt ^-1 ^2 ^3. All by default.
    units : a name for the unit of each column that has one. Only equal units are added or subtracted.
        The columns of an array are x0, x1, …
    complexity : the most operators in a descriptor, 1 to 7.
    sis_size : features kept for each dimension.
    dimension : descriptors in the model, 1 to 3.
    n_models : how many of the best models to keep.
    domain : (low, high) for each column. A descriptor with a pole in that box, or whose range there is over
        five times its range on the training rows, is rejected.

    Attributes
    ----------
    model_ : the best `Expression`. It prints as text, and has `latex()` and `sympy()`.
    models_ : the best `n_models`, best first.
    n_candidates_ : the size of the space, before domains and copies thin its last rung.
    selected_scores_ : the |r| of every feature that screening kept, one dimension after another.
    """

    _parameter_constraints: ClassVar[dict[str, list]] = {
        "operators": ["array-like", None],
        "units": [Mapping, None],
        "complexity": [Interval(Integral, 1, 7, closed="both")],
        "sis_size": [Interval(Integral, 1, None, closed="left")],
        "dimension": [Interval(Integral, 1, 3, closed="both")],
        "n_models": [Interval(Integral, 1, 10_000, closed="both")],
        "domain": [Mapping, None],
    }

    def __init__(
        self,
        operators: Sequence[str] | None = None,
        *,
        units: Mapping[str, str | None] | None = None,
        complexity: int = 3,
        sis_size: int = 100,
        dimension: int = 2,
        n_models: int = 10,
        domain: Mapping[str, Sequence[float]] | None = None,
    ) -> None:
        self.operators = operators
        self.units = units
        self.complexity = complexity
        self.sis_size = sis_size
        self.dimension = dimension
        self.n_models = n_models
        self.domain = domain

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._validate_params()
        rows, target = validate_data(
            self, X, y, y_numeric=True, dtype=float, ensure_all_finite=False, ensure_min_samples=2
        )
        names = [str(name) for name in getattr(self, "feature_names_in_", [f"x{i}" for i in range(rows.shape[1])])]
        weights = _check_sample_weight(sample_weight, rows, ensure_non_negative=True)
        rows, target, weights = rows[weights > 0], target[weights > 0], weights[weights > 0] / weights.sum()
        _check_columns(rows, names)
        space = Space(rows, self._unit_vectors(names), self._box(names, rows), self._codes(), int(self.complexity))
        self.n_candidates_ = space.count()
        self._announce(len(rows))
        screening = Screening(space, weights, self.sis_size, self.n_candidates_ * len(rows))
        residual, features = target, np.empty((0, len(rows)))
        for dimension in range(1, self.dimension + 1):
            screening.extend(_standardised(residual, weights), f"SISSO, dimension {dimension}")
            recipes = screening.selected["recipe"]
            added = (_standardised(space.evaluate(block), weights) for block in space.blocks(recipes[len(features) :]))
            features = np.vstack([features, *(block * np.sqrt(weights) for block in added)])
            # Near twins with huge opposite coefficients would blow up off the training rows.
            independence = 1e-10 if self.domain is None else 1e-2
            goal = _standardised(target, weights) * np.sqrt(weights)
            tuples = best_tuples(features, goal, dimension, self.n_models + REFITTED, independence)
            if not len(tuples):
                raise InputError(
                    f"SISSO found no {dimension} independent descriptor(s) with magnitudes from 0.001 to "
                    "100,000. Rescale the columns, add operators, or lower the dimension."
                )
            models = [_fitted(space, names, recipes[chosen], target, weights) for chosen in tuples]
            models.sort(key=lambda model: (float(f"{model.rmse + 1e-12 * target.std():.9g}"), len(model.steps)))
            residual = target - models[0].predict(rows)
        self.models_, self.model_ = models[: self.n_models], models[0]
        self.selected_scores_ = screening.selected["score"]
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The formula's value. It is NaN for a row on which a descriptor is undefined."""
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, reset=False, dtype=float))

    def _codes(self) -> set[int]:
        for name in self.operators if self.operators is not None else ():
            if name not in NAMES:
                raise InputError(f"Unknown operator {name!r}. Choose from: {' '.join(NAMES)}")
        return {NAMES.index(name) for name in (NAMES if self.operators is None else self.operators)}

    def _unit_vectors(self, names: list[str]) -> np.ndarray:
        units = self.units or {}
        _check_names("units", units, names)
        if odd := [unit for unit in units.values() if not isinstance(unit, str | None)]:
            raise InputError(f"A unit is a name, such as 'energy', or None; got {odd[0]!r}.")
        kinds = sorted(filter(None, set(units.values()))) or [""]
        return np.array([[bool(kind) and units.get(name) == kind for kind in kinds] for name in names], int)

    def _box(self, names: list[str], rows: Floats) -> Floats | None:
        """The domain, widened to hold the training rows."""
        if self.domain is None:
            return None
        _check_names("domain", self.domain, names)
        ends = [[*self.domain.get(name, ()), *column] for name, column in zip(names, rows.T, strict=True)]
        return np.array([(min(values), max(values)) for values in ends], float)

    def _announce(self, rows: int) -> None:
        selected = min(self.sis_size * self.dimension, self.n_candidates_)
        tuples = comb(selected, self.dimension)
        size = f"{self.n_candidates_:,} features on {rows:,} rows, then {tuples:,} models"
        if self.n_candidates_ * rows > MAX_WORK or tuples > MAX_TUPLES or selected * rows > MAX_HELD_VALUES:
            raise InputError(
                f"SISSO would search {size}. The limits are {MAX_WORK:g} features × rows, {MAX_TUPLES:g} models "
                f"and {MAX_HELD_VALUES:g} selected features × rows. Lower the complexity or sis_size."
            )
        logger.log(logging.INFO if self.n_candidates_ * rows > QUIET_BELOW else logging.DEBUG, "SISSO: %s", size)


def _check_columns(rows: Floats, names: list[str]) -> None:
    for name, column in zip(names, rows.T, strict=True):
        if not np.isfinite(column).all():
            raise InputError(f"Column {name!r} has missing values (NaN) or inf. Fill them, or drop their rows.")
        if np.ptp(column) == 0:
            raise InputError(f"Column {name!r} is constant, so it can explain nothing. Drop it.")


def _check_names(parameter: str, given: Mapping[str, object], names: list[str]) -> None:
    for name in given:
        if name not in names:
            raise InputError(f"`{parameter}` names {name!r}, which is no column. {did_you_mean(str(name), names)}")


def _standardised(values: Floats, weights: Floats) -> Floats:
    """Mean 0 and variance 1 along the last axis. A constant stays 0."""
    centred = values - (values @ weights)[..., None]
    return centred / np.maximum(np.sqrt(centred**2 @ weights), 1e-300)[..., None]


def _fitted(space: Space, names: list[str], recipes: np.ndarray, target: Floats, weights: Floats) -> Expression:
    """Least squares in double precision, with the recipes written out as steps."""
    steps: list[tuple[int, int, int]] = []

    def slot(op: int, left: int, right: int) -> int:
        if op == INPUT:
            return left if left < len(names) else slot(*space.recipes[left])
        step = (op, slot(INPUT, left, left), slot(INPUT, right, right))
        if step not in steps:
            steps.append(step)
        return len(names) + steps.index(step)

    terms, values = [slot(*recipe) for recipe in recipes], space.evaluate(recipes)
    means, spans, root = values @ weights, np.ptp(values, axis=1), np.sqrt(weights)
    design = (values.T - means) / spans * root[:, None]
    coefficients = np.linalg.lstsq(design, (target - target @ weights) * root)[0] / spans
    intercept = float(target @ weights - means @ coefficients)
    rmse = float(np.sqrt((target - intercept - coefficients @ values) ** 2 @ weights))
    everywhere = np.array([[-np.inf, np.inf]])
    domain = everywhere.repeat(len(names), 0) if space.reach is None else space.reach[: len(names)]
    table, limits = np.array(steps, int).reshape(-1, 3), everywhere.repeat(len(terms), 0)
    return Expression(names, table, np.array(terms), coefficients, intercept, limits, domain, rmse)
