"""Networks and curves at the objective's temperatures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hhscreen.chemistry.features import Columns, Floats, temperature_features
from hhscreen.ensemble.model import FoldModel
from hhscreen.forms.curves import Curves
from hhscreen.forms.network import Network


class Term(NamedTuple):
    """`gain` times a form that reads all the ensemble's features, with its temperature built in."""

    gain: float
    form: Network | Curves


def by_state(names: Sequence[str], columns: Columns) -> Floats:
    """As (state, feature), those of `names` that `columns` has."""
    given = [columns[name] for name in names if name in columns]
    return np.array(given).reshape(len(given), len(next(iter(columns.values())))).T.copy()


def ridge_terms(models: Sequence[FoldModel], names: list[str], kelvin: Floats, shares: Floats) -> list[Term]:
    terms, is_temperature = [], np.array(names) == "T"
    for model in models:
        if isinstance(form := model.form, Network | Curves):
            weights = np.zeros((len(names), len(form.biases)))
            weights[[names.index(name) for name in model.features]] = form.weights
            of_temperature, weights[is_temperature] = weights[is_temperature].sum(axis=0), 0
            gains = model.weight * shares * model.scale(kelvin)
            for gain, t in zip(gains, temperature_features(kelvin)["T"], strict=True):
                terms.append(Term(gain, replace(form, weights=weights, biases=form.biases + t * of_temperature)))
    return terms
