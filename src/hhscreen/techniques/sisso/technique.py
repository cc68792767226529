"""SISSO as a member of the ensemble."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hhscreen.chemistry.elements import PROPERTIES
from hhscreen.chemistry.features import FEATURES
from hhscreen.forms.expression import Expression
from hhscreen.selection.fitting import Hyperparameters, Problem, Technique
from hhscreen.techniques.sisso import SISSORegressor

MARGIN = 0.25
_UNIT_GROUPS = {symbol: p.unit_group for symbol, p in PROPERTIES.items()} | {
    "temperature": "temperature",
    "mass_disorder": "mass",
    "size_disorder": "length",
}


def unit_of(feature: str) -> str | None:
    return _UNIT_GROUPS.get(FEATURES[feature].quantity)


def fit(problem: Problem, hyperparameters: Hyperparameters, seed: int) -> Expression:
    """With `bounded`, descriptors are proved finite over the screened space.

    Either way each is held within its training range, widened by a quarter on each side: a formula that was
    chosen for its fit says nothing about values far from those it was fitted on.
    """
    options = dict(hyperparameters)
    table = pd.DataFrame(problem.X, columns=problem.names).loc[:, np.ptp(problem.X, axis=0) > 0]
    domain = problem.ranges[table.columns].to_dict("list") if options.pop("bounded", False) else None
    units = {name: unit_of(name) for name in table}
    regressor = SISSORegressor(units=units, domain=domain, n_models=1, **options)
    model = regressor.fit(table, problem.y, problem.weights).model_
    values = model.descriptors(table.to_numpy())
    margin = np.ptp(values, axis=0) * MARGIN
    limits = np.column_stack([values.min(axis=0) - margin, values.max(axis=0) + margin])
    return _over_columns(replace(model, limits=limits), problem.names)


def _over_columns(model: Expression, names: list[str]) -> Expression:
    """The same model, reading a table that also has the constant columns."""
    inputs = [names.index(name) for name in model.names]
    slots = np.array([*inputs, *(len(names) + np.arange(len(model.steps)))], int)
    steps = np.column_stack([model.steps[:, 0], slots[model.steps[:, 1:]]])
    domain = np.tile([-np.inf, np.inf], (len(names), 1))
    domain[inputs] = model.domain
    return replace(model, names=names, steps=steps, terms=slots[model.terms], domain=domain)


TECHNIQUE = Technique(seconds_per_fit=0.2, fit=fit, options=("bounded", "operators"))
