"""SISSO's variable selection and fold models, with the paper's Tables 1 and 3."""

import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.ensemble.model import FoldModel
from hhscreen.forms.expression import Expression
from hhscreen.pipelines.feature_selection import selection_of
from hhscreen.pipelines.modelling import modelling_of
from hhscreen.pipelines.wiring import in_namespace, step
from hhscreen.validation.metrics import rmse


def list_descriptors(models: list[FoldModel], predictions: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """One row a descriptor: zT = T ** temperature_power × (intercept + Σ coefficient × descriptor)."""
    rows = []
    for model in models:
        form = model.form
        assert isinstance(form, Expression)
        tested = predictions[predictions["fold"] == model.fold]
        trained = features.drop(tested.index)
        shared = {
            "intercept": form.intercept,
            "temperature_power": model.temperature_power,
            "train_rmse": rmse(trained["zT"], model.predict(trained, trained["temperature_K"])),
            "test_rmse": rmse(tested["measured"], tested["zT"]),
            "latex": form.latex(),
        }
        terms = zip(form.descriptor_texts, form.coefficients, strict=True)
        rows += [{"fold": model.fold, "descriptor": text, "coefficient": c} | shared for text, c in terms]
    return pd.DataFrame(rows)


def count_occurrences(models: list[FoldModel]) -> pd.DataFrame:
    uses = pd.DataFrame([(name, str(m.fold)) for m in models for name in m.used_features], columns=["feature", "fold"])
    counts = uses.groupby("feature", as_index=False).agg(occurrences=("fold", "size"), folds=("fold", " ".join))
    return counts.sort_values("occurrences", ascending=False, kind="stable")


def create_pipeline() -> Pipeline:
    tables = [step(list_descriptors, "descriptors"), step(count_occurrences, "occurrences")]
    return selection_of("sisso") + modelling_of("sisso") + in_namespace(tables, "sisso", own=("models", "predictions"))
