"""Studies of the method itself, run on request after `kedro run`."""

from typing import Any

import numpy as np
import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.chemistry.composition import parse_all
from hhscreen.chemistry.elements import build_element_table
from hhscreen.chemistry.features import feature_ranges
from hhscreen.evaluation import coupling, ladder, scores
from hhscreen.evaluation.replay import replay
from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.wiring import in_namespace, step
from hhscreen.reporting.figures.studies import coupling_errors
from hhscreen.reporting.figures.style import labelled
from hhscreen.validation.folds import Fold, assign_folds, study_table, training_folds
from hhscreen.validation.metrics import rmse

BASELINES = ["mean", "temperature_alone", "nearest_neighbour", "shuffled_targets"]


def _method(parameters: Parameters, **changes: Any) -> Parameters:
    return parameters.model_copy(update={"budget": parameters.evaluation.budget} | changes)


def _interval(rows: pd.DataFrame, column: str, parameters: Parameters) -> dict[str, Any]:
    interval = scores.rmse_interval(rows, column, parameters.evaluation.resamples, parameters.seed)
    return interval | {"synthetic": parameters.synthetic}


def climb_ladder(
    features: pd.DataFrame, measurements: pd.DataFrame, elements: pd.DataFrame, parameters: Parameters
) -> pd.DataFrame:
    """The whole method, and the baselines, on each split."""
    method, parts = _method(parameters), []
    for split, outer in ladder.outer_folds(features, measurements["year"], method).items():
        assigned = assign_folds(features, method.feature_set, method.splitting, outer)
        folds = training_folds(features, assigned, elements, method.feature_set)
        simple = pd.concat(ladder.baselines(fold, features.drop(fold.rows.index), method) for fold in folds)
        parts.append(method.run(features, elements, outer).join(simple).assign(split=split))
    return pd.concat(parts)


def score_ladder(
    ladder_predictions: pd.DataFrame, replicates: pd.DataFrame, parameters: Parameters
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Errors beside the noise floor, and the quality of the ranking."""
    splits = list(ladder_predictions.groupby("split", sort=False))
    columns = {"ensemble": "zT"} | {name: name for name in [*parameters.enabled, *BASELINES]}
    errors = [
        {"split": split, "model": model} | _interval(rows, column, parameters)
        for split, rows in splits
        for model, column in columns.items()
    ]
    floor = {
        "split": "none",
        "model": "scatter between papers",
        "synthetic": parameters.synthetic,
    } | scores.noise_floor(replicates)
    quality = [{"split": split} | scores.ranking_quality(rows, parameters.target_temperature) for split, rows in splits]
    return pd.DataFrame([*errors, floor]), pd.DataFrame(quality).assign(synthetic=parameters.synthetic)


def ablate(
    ladder_predictions: pd.DataFrame,
    features: pd.DataFrame,
    elements: pd.DataFrame,
    feature_ablation: pd.DataFrame,
    parameters: Parameters,
) -> pd.DataFrame:
    """PCA folds against random ones, the paper's features against ours, and k-best against all features."""
    method, group = _method(parameters), parameters.splitting.group
    runs = {("folds", "PCA"): ladder_predictions[ladder_predictions["split"] == group]}
    for seed in range(parameters.evaluation.random_splits):
        outer = ladder.dealt(features[group], method.splitting.outer_folds, method.seed + seed)
        runs["folds", f"random {seed + 1}"] = method.run(features, elements, outer)
    fits = np.array([composition.fits_paper for composition in parse_all(features["formula"])])
    outer = runs["folds", "PCA"]["fold"].to_numpy()[fits]
    for kind, k in (("physics", (0, 8, 0)), ("paper", (1, 28, 16))):
        span = method.selection.k.model_copy(update=dict(zip(("low", "high", "start"), k, strict=True)))
        variant = _method(parameters, feature_set=kind, selection=method.selection.model_copy(update={"k": span}))
        runs["features", kind] = variant.run(
            study_table(features[fits], elements, variant.feature_set), elements, outer
        )
    rows = [
        {
            "ablation": ablation,
            "variant": variant,
            "fold_spread": np.std([rmse(f["measured"], f["zT"]) for _, f in run.groupby("fold")]),
        }
        | _interval(run, "zT", parameters)
        for (ablation, variant), run in runs.items()
    ]
    selection = feature_ablation.assign(
        ablation="selection", variant=feature_ablation["technique"] + ", " + feature_ablation["features"]
    )
    return pd.concat([pd.DataFrame(rows), selection[["ablation", "variant", "rmse", "synthetic"]]])


def study_coupling(measurements: pd.DataFrame, parameters: Parameters) -> tuple[pd.DataFrame, Any]:
    settings = parameters.evaluation.coupling
    if settings.table:
        table = coupling.of_file(settings.table, settings)
    else:
        rows = measurements.reindex(columns=["formula", "temperature_K", "zT"])
        table = coupling.of_measurements(study_table(rows, build_element_table(), "physics"))
    errors = coupling.study(
        table, settings.terms, settings.repeats[parameters.budget], parameters.seed, parameters.compute
    )
    synthetic = parameters.synthetic and not settings.table
    return errors.assign(synthetic=synthetic), labelled(coupling_errors(errors, settings.target), synthetic)


def replay_campaign(features: pd.DataFrame, elements: pd.DataFrame, parameters: Parameters) -> pd.DataFrame:
    everything = Fold(0, features, elements, feature_ranges(elements), parameters.feature_set)
    found = replay(everything, parameters, parameters.planning, parameters.evaluation.replay_starts)
    return found.assign(synthetic=parameters.synthetic)


def create_pipeline() -> Pipeline:
    nodes = [
        step(climb_ladder, "ladder_predictions"),
        step(score_ladder, ["ladder", "ranking"]),
        step(ablate, "ablations"),
        step(study_coupling, ["coupling", "coupling_figure"]),
        step(replay_campaign, "replay"),
    ]
    return in_namespace(nodes, "evaluation")
