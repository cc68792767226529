"""The next batch, from the current shortlist, and the fate of earlier ones."""

from typing import Any

import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.ensemble.currency import require_current
from hhscreen.ensemble.model import Ensemble
from hhscreen.measurements.lab import LabData
from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.screening import build_space, screen_key
from hhscreen.pipelines.wiring import step
from hhscreen.planning import history
from hhscreen.planning.batch import plan_batch
from hhscreen.planning.weighing import weighing_sheet
from hhscreen.runtime.errors import InputError


def suggest_batch(
    shortlist: pd.DataFrame,
    screening_summary: dict[str, Any],
    ensemble: Ensemble,
    hull_distances: pd.DataFrame,
    measurements: pd.DataFrame,
    lab_files: LabData,
    suggestion_history: list[history.Suggestion],
    parameters: Parameters,
) -> tuple[Any, ...]:
    """The batch, its weighing sheet and its record; then what became of earlier batches, and what moved."""
    require_current(ensemble, measurements, lab_files.points)
    space, screening = build_space(ensemble, hull_distances, lab_files, parameters), parameters.screening
    if screening_summary["key"] != screen_key(ensemble, space, screening):
        raise InputError("The shortlist was made with other models, constraints or sample status. Screen again first.")
    batch = plan_batch(shortlist, ensemble, space, measurements, screening, parameters.planning)
    return (
        batch,
        weighing_sheet(batch["formula"], space.trade, parameters.planning),
        history.record(batch, shortlist, ensemble, screening),
        history.outcomes(suggestion_history, lab_files, ensemble, screening),
        history.moves(suggestion_history, shortlist, ensemble),
    )


def create_pipeline() -> Pipeline:
    outputs = ["batch", "weighing_sheet", "suggestion", "suggestion_outcomes", "shortlist_moves"]
    return Pipeline([step(suggest_batch, outputs)])
