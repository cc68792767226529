"""One modular pipeline, used under each technique's namespace."""

import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.ensemble.model import FoldModel
from hhscreen.ensemble.training import out_of_fold
from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.splitting import training_rows
from hhscreen.pipelines.wiring import in_namespace, step
from hhscreen.selection.fitting import Choice
from hhscreen.techniques import REGISTRY
from hhscreen.validation.metrics import score_folds


def train_models(
    choices: list[dict],
    features: pd.DataFrame,
    folds: pd.DataFrame,
    elements: pd.DataFrame,
    parameters: Parameters,
    name: str,
) -> tuple[list[FoldModel], pd.DataFrame]:
    if name not in parameters.enabled:
        return [], pd.DataFrame()
    return parameters.train(name, training_rows(features, folds, elements, parameters), [Choice(**c) for c in choices])


def predict_test_rows(
    models: list[FoldModel], features: pd.DataFrame, folds: pd.DataFrame, parameters: Parameters
) -> pd.DataFrame:
    return out_of_fold(models, features, folds, parameters.target_temperature) if models else pd.DataFrame()


def score_predictions(predictions: pd.DataFrame, parameters: Parameters) -> pd.DataFrame:
    if predictions.empty:
        return predictions
    return score_folds(predictions, parameters.target_temperature).assign(synthetic=parameters.synthetic)


def modelling_of(name: str) -> Pipeline:
    nodes = [
        step(train_models, ["models", "held_out"], name=name),
        step(predict_test_rows, "predictions"),
        step(score_predictions, "metrics"),
    ]
    return in_namespace(nodes, name, own=("choices",))


def create_pipeline() -> Pipeline:
    return Pipeline([modelling_of(name) for name in REGISTRY if name != "sisso"])
