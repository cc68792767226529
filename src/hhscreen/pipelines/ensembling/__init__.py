"""Weights, calibration and the stored ensemble."""

import logging
from typing import Any

import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.ensemble.currency import lab_fingerprint
from hhscreen.ensemble.model import Ensemble
from hhscreen.ensemble.weighting import Members, build_ensemble, score_out_of_fold
from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.splitting import training_rows
from hhscreen.pipelines.wiring import step
from hhscreen.techniques import REGISTRY
from hhscreen.validation.metrics import score_folds

logger = logging.getLogger(__name__)


def of_each_technique(*datasets: str) -> dict[str, str]:
    """Inputs such as `xgboost.models`, for a node that takes them as **keywords."""
    return {f"{name}.{dataset}": f"@{name}.{dataset}" for name in REGISTRY for dataset in datasets}


def combine_models(
    features: pd.DataFrame,
    folds: pd.DataFrame,
    elements: pd.DataFrame,
    lab_measurements: pd.DataFrame,
    parameters: Parameters,
    **made: Any,
) -> tuple[Ensemble, pd.DataFrame]:
    """The ensemble, and its predictions for rows that the predicting models never saw."""
    members = Members(
        [model for name in parameters.enabled for model in made[f"{name}.models"]],
        *(pd.concat(made[f"{name}.{table}"] for name in parameters.enabled) for table in ("held_out", "predictions")),
    )
    provenance = parameters.provenance(features, lab_fingerprint(lab_measurements))
    training = training_rows(features, folds, elements, parameters)
    scored = score_out_of_fold(members, features, training, parameters.ensembling, provenance)
    return build_ensemble(members, scored, features, elements, parameters.ensembling, provenance), scored


def compare_techniques(
    ensemble_predictions: pd.DataFrame, parameters: Parameters, **made: pd.DataFrame
) -> pd.DataFrame:
    """The paper's Table 2, with the ensemble and each fold."""
    tables = {name: made[f"{name}.predictions"] for name in parameters.enabled} | {"ensemble": ensemble_predictions}
    scores = {name: score_folds(table, parameters.target_temperature) for name, table in tables.items()}
    logger.info("Held-out RMSE: %s", ", ".join(f"{name} {table['rmse'][0]:.3f}" for name, table in scores.items()))
    return pd.concat(scores, names=["technique"]).reset_index(level=0).assign(synthetic=parameters.synthetic)


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(
                combine_models,
                ["ensemble", "ensemble_predictions"],
                **of_each_technique("models", "held_out", "predictions"),
            ),
            step(compare_techniques, "metrics", **of_each_technique("predictions")),
        ]
    )
