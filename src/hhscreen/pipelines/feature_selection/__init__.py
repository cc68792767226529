"""The Pearson ranking, the redundancy filter, and one k-best search for each technique."""

from dataclasses import asdict

import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.splitting import training_rows
from hhscreen.pipelines.wiring import in_namespace, step
from hhscreen.selection.ranking import pearson_ranking, site_correlations
from hhscreen.techniques import REGISTRY


def rank_features(
    features: pd.DataFrame, folds: pd.DataFrame, elements: pd.DataFrame, parameters: Parameters
) -> pd.DataFrame:
    rankings = {fold.number: pearson_ranking(fold) for fold in training_rows(features, folds, elements, parameters)}
    return pd.concat(rankings, names=["fold", "feature"]).reset_index(name="r")


def correlate_properties(elements: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(site_correlations(elements), names=["site", "property"]).reset_index()


def select_features(
    features: pd.DataFrame, folds: pd.DataFrame, elements: pd.DataFrame, parameters: Parameters, name: str
) -> tuple[list[dict], pd.DataFrame]:
    """Each fold's choice, and every trial. A disabled technique has none."""
    if name not in parameters.enabled:
        return [], pd.DataFrame()
    choices, trials = parameters.select(name, training_rows(features, folds, elements, parameters))
    return [asdict(choice) for choice in choices], trials


def selection_of(name: str) -> Pipeline:
    return in_namespace([step(select_features, ["choices", "trials"], name=name)], name)


def create_pipeline() -> Pipeline:
    shared = [step(rank_features, "feature_ranking"), step(correlate_properties, "site_correlations")]
    return Pipeline([*shared, *(selection_of(name) for name in REGISTRY if name != "sisso")])
