"""What k-best selection gains over giving a technique every feature."""

from dataclasses import replace

import pandas as pd

from hhscreen.chemistry.features import ALWAYS_IN, ELEMENTAL
from hhscreen.ensemble.study import Method
from hhscreen.ensemble.training import fit_models
from hhscreen.selection.fitting import Choice
from hhscreen.techniques import technique
from hhscreen.validation.folds import Fold


def predict_with_all(method: Method, job: tuple[str, Fold, Choice, pd.DataFrame]) -> pd.DataFrame:
    """A fold's test rows by a model with the chosen hyperparameters and every feature."""
    name, fold, choice, test = job
    features = technique(name).columns(ALWAYS_IN[fold.feature_set] + ELEMENTAL[fold.feature_set])
    [model] = fit_models(name, method.techniques[name], fold, replace(choice, features=features), method.seed)
    return pd.DataFrame({"technique": name, "measured": test["zT"], "zT": model.predict(test, test["temperature_K"])})
