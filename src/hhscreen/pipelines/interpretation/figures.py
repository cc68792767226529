"""Every figure, as a dataset under `figures`."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from kedro.pipeline import Pipeline
from sklearn.manifold import TSNE

from hhscreen.chemistry.features import ELEMENTAL
from hhscreen.pipelines.ensembling import of_each_technique
from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.wiring import in_namespace, step
from hhscreen.reporting.figures import folds as of_folds
from hhscreen.reporting.figures import models, selection
from hhscreen.reporting.figures.style import labelled
from hhscreen.validation.splitters import PCAGroupKFold


def draw_folds(features: pd.DataFrame, folds: pd.DataFrame, parameters: Parameters) -> list[go.Figure]:
    splitter = PCAGroupKFold(parameters.splitting.outer_folds)
    X, labels = features[ELEMENTAL[parameters.feature_set]], features[parameters.splitting.group]
    (components, shares), groups = splitter.project(X, labels), splitter.rank(X, labels)
    embedding = TSNE(perplexity=min(30, (len(groups) - 1) / 3), init="random", random_state=parameters.seed)
    figures = [
        of_folds.pca_variance(shares, components.shape[1]),
        of_folds.distance_ranking(groups),
        of_folds.fold_balance(groups, features[["zT"]].join(folds["fold"])),
        of_folds.fold_map(groups, pd.DataFrame(embedding.fit_transform(components.to_numpy()), components.index)),
    ]
    return [labelled(figure, parameters.synthetic) for figure in figures]


def draw_selection(
    feature_ranking: pd.DataFrame,
    site_correlations: pd.DataFrame,
    feature_ablation: pd.DataFrame,
    elements: pd.DataFrame,
    parameters: Parameters,
    **made: pd.DataFrame,
) -> list[go.Figure]:
    trials = {name: made[f"{name}.trials"] for name in parameters.enabled if name != "sisso"}
    kept = {
        fold: {
            level / 10: len(names)
            for level, names in parameters.selection.filtered(rows.set_index("feature")["r"], elements).items()
        }
        for fold, rows in feature_ranking.groupby("fold")
    }
    figures = [
        selection.pearson_ranking(feature_ranking),
        selection.site_correlations(site_correlations),
        selection.features_kept(pd.DataFrame(kept)),
        selection.search_traces(trials),
        selection.rmse_against_k(trials),
        selection.k_best_against_all(feature_ablation),
        selection.sisso_convergence(made["sisso.trials"]),
    ]
    return [labelled(figure, parameters.synthetic) for figure in figures]


def draw_models(
    ensemble_predictions: pd.DataFrame,
    shap_values: pd.DataFrame,
    component_functions: pd.DataFrame,
    parameters: Parameters,
    **made: pd.DataFrame,
) -> list[go.Figure]:
    predictions = {name: made[f"{name}.predictions"] for name in parameters.enabled} | {
        "ensemble": ensemble_predictions
    }
    figures = [
        models.parity(predictions),
        models.partial_mape(predictions),
        models.shap_beeswarms(shap_values),
        models.interval_calibration(ensemble_predictions),
        models.component_functions(component_functions),
    ]
    return [labelled(figure, parameters.synthetic) for figure in figures]


def figure_nodes() -> Pipeline:
    drawn: list[tuple[Callable, str, dict[str, Any]]] = [
        (draw_folds, "pca_variance distance_ranking fold_balance fold_map", {}),
        (
            draw_selection,
            "pearson_ranking correlation_matrices features_kept search_traces "
            "rmse_against_k k_best_against_all sisso_convergence",
            of_each_technique("trials"),
        ),
        (
            draw_models,
            "parity partial_mape shap interval_calibration gprnn_components",
            of_each_technique("predictions"),
        ),
    ]
    return in_namespace([step(draw, names.split(), **inputs) for draw, names, inputs in drawn], "figures")
