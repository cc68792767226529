"""Outer and inner folds."""

import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.wiring import step
from hhscreen.validation.folds import Fold, assign_folds, training_folds


def split_rows(features: pd.DataFrame, parameters: Parameters) -> pd.DataFrame:
    return assign_folds(features, parameters.feature_set, parameters.splitting)


def training_rows(
    features: pd.DataFrame, folds: pd.DataFrame, elements: pd.DataFrame, parameters: Parameters
) -> list[Fold]:
    """For the nodes of later pipelines."""
    return training_folds(features, folds, elements, parameters.feature_set)


def create_pipeline() -> Pipeline:
    return Pipeline([step(split_rows, "folds")])
