"""GPR-NN as a member of the ensemble."""

from hhscreen.chemistry.features import FEATURES
from hhscreen.forms.curves import Curves
from hhscreen.selection.fitting import Hyperparameters, Problem, Technique
from hhscreen.techniques.gprnn import GPRNNRegressor


def fit(problem: Problem, hyperparameters: Hyperparameters, seed: int) -> Curves:
    """`emphasis` weights temperature and the electron count in the coupling neurons."""
    options = dict(hyperparameters)
    emphasis = options.pop("emphasis", 1)
    weights = [
        emphasis if FEATURES[name].source in ("temperature", "electrons") else 1 for name in problem.names
    ]
    model = GPRNNRegressor(feature_weights=weights, random_state=seed, **options)
    return model.fit(problem.X, problem.y, problem.groups, 1 / problem.weights).tabulate()


TECHNIQUE = Technique(seconds_per_fit=0.06, fit=fit)
