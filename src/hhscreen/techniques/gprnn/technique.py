"""GPR-NN as a member of the ensemble."""

import numpy as np

from hhscreen.chemistry.features import FEATURES, PHYSICS, SITE_MEANS
from hhscreen.forms.curves import Curves
from hhscreen.selection.fitting import Hyperparameters, Problem, Technique
from hhscreen.techniques.gprnn import GPRNNRegressor

MOST_ROWS = 4000  # a larger study gives each fit a random sample, since its time grows with the cube


def fit(problem: Problem, hyperparameters: Hyperparameters, seed: int) -> Curves:
    """`emphasis` weights quantities, such as `temperature` or `electron_count`, in the coupling neurons.

    Those neurons mix the features on the scale of the screened space, and leave out the site means that
    k-best adds. Every fold thus has the same directions, and the screen can bound their curves as one.
    """
    if len(problem.y) > MOST_ROWS:
        problem = problem.subset(np.random.default_rng(seed).permutation(len(problem.y))[:MOST_ROWS])
    options = dict(hyperparameters)
    emphasis = options.pop("emphasis", {})
    stress = [emphasis.get(FEATURES[name].quantity.replace(" ", "_"), 1) for name in problem.names]
    is_coupled = np.array([name in PHYSICS or name not in SITE_MEANS for name in problem.names])
    shares = np.ptp(problem.X, axis=0) / np.ptp(problem.ranges.to_numpy(), axis=0)
    weights = np.array(stress) * is_coupled * np.maximum(shares, 1e-9)
    model = GPRNNRegressor(feature_weights=weights, random_state=seed, **options)
    return model.fit(problem.X, problem.y, problem.groups, 1 / problem.weights).tabulate()


TECHNIQUE = Technique(seconds_per_fit=0.06, fit=fit, options=("emphasis", *GPRNNRegressor().get_params()))
