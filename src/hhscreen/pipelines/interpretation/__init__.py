"""SHAP, importances, the paper's claim, and the figures."""

import logging
from functools import partial
from typing import Any

import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.ensemble.model import Ensemble
from hhscreen.interpretation import importance
from hhscreen.interpretation.all_features import predict_with_all
from hhscreen.interpretation.shapley import explain_fold, is_explained
from hhscreen.pipelines.ensembling import of_each_technique
from hhscreen.pipelines.interpretation.figures import figure_nodes
from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.splitting import training_rows
from hhscreen.pipelines.wiring import step
from hhscreen.runtime.fingerprint import rows_fingerprint
from hhscreen.runtime.jobs import run_jobs
from hhscreen.selection.fitting import Choice
from hhscreen.validation.folds import require_same
from hhscreen.validation.metrics import rmse

logger = logging.getLogger(__name__)


def explain_models(
    ensemble: Ensemble, features: pd.DataFrame, folds: pd.DataFrame, parameters: Parameters
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """SHAP values, and GPR-NN's component functions."""
    require_same(ensemble.provenance.data_fingerprint, rows_fingerprint(features), "The ensemble's models")
    jobs = [
        (model, features[folds["fold"] != model.fold], features[folds["fold"] == model.fold])
        for model in filter(is_explained, ensemble.models)
    ]
    values = run_jobs(partial(explain_fold, parameters.seed), jobs, parameters.compute, "SHAP")
    training = training_rows(features, folds, ensemble.elements, parameters)
    none = pd.DataFrame(columns=["technique", "fold", "feature", "value", "shap"])
    return pd.concat(values or [none]), importance.component_functions(ensemble.models, training)


def compare_importances(
    feature_ranking: pd.DataFrame, shap_values: pd.DataFrame, component_functions: pd.DataFrame, ensemble: Ensemble
) -> tuple[pd.DataFrame, dict[str, Any]]:
    table = importance.compare(feature_ranking, shap_values, ensemble.models, component_functions)
    claim, label = importance.judge_claim(table), {"synthetic": ensemble.provenance.synthetic}
    if "drivers" in claim:
        logger.info(claim["verdict"])
    return table.assign(**label), claim | label


def try_all_features(
    features: pd.DataFrame, folds: pd.DataFrame, elements: pd.DataFrame, parameters: Parameters, **made: Any
) -> pd.DataFrame:
    """Each k-best technique's held-out RMSE with its chosen features, and with all of them."""
    names = [name for name in parameters.enabled if name != "sisso"]
    jobs = [
        (name, fold, Choice(**choice), features.drop(fold.rows.index))
        for name in names
        for fold, choice in zip(
            training_rows(features, folds, elements, parameters), made[f"{name}.choices"], strict=True
        )
    ]
    results = run_jobs(partial(predict_with_all, parameters), jobs, parameters.compute, "All features")
    with_all = dict(list(pd.concat(results).groupby("technique"))) if results else {}
    errors = [
        (name, label, rmse(rows["measured"], rows["zT"]), parameters.synthetic)
        for name in names
        for label, rows in (("k-best", made[f"{name}.predictions"]), ("all features", with_all[name]))
    ]
    return pd.DataFrame(errors, columns=["technique", "features", "rmse", "synthetic"])


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(explain_models, ["shap_values", "component_functions"]),
            step(compare_importances, ["importances", "paper_claim"]),
            step(try_all_features, "feature_ablation", **of_each_technique("choices", "predictions")),
            figure_nodes(),
        ]
    )
