"""XGBoost's gradient-boosted trees."""

import json

import numpy as np
from xgboost import XGBRegressor

from hhscreen.forms.trees import Nodes, Trees
from hhscreen.selection.fitting import Hyperparameters, Problem, Technique


def fit(problem: Problem, hyperparameters: Hyperparameters, seed: int) -> Trees:
    model = XGBRegressor(random_state=seed, n_jobs=1, **hyperparameters)
    return export(model.fit(problem.X, problem.y, sample_weight=problem.weights))


def export(model: XGBRegressor) -> Trees:
    """XGBoost goes left below a threshold: that is, at most the single-precision number before it."""
    learner = json.loads(model.get_booster().save_raw("json"))["learner"]
    nodes = []
    for tree in learner["gradient_booster"]["model"]["trees"]:
        value = np.array(tree["split_conditions"], np.float32)  # at a leaf, its contribution
        feature, left, right = (
            np.array(tree[k]) for k in ("split_indices", "left_children", "right_children")
        )
        nodes.append(Nodes(feature, np.nextafter(value, np.float32(-np.inf)), value, left, right))
    return Trees.join(nodes, offset=float(model.intercept_[0]))


TECHNIQUE = Technique(seconds_per_fit=0.06, fit=fit, steps_electrons=True)
