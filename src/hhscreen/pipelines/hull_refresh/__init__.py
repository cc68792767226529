"""Fresh hull distances from OQMD and the Materials Project. A failed refresh saves nothing."""

import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.measurements.hull_services import refresh
from hhscreen.pipelines.data_processing import hull_step
from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.wiring import step


def query_databases(previous_hull_snapshot: pd.DataFrame, parameters: Parameters) -> pd.DataFrame:
    return refresh(parameters.hull_refresh, previous_hull_snapshot)


def create_pipeline() -> Pipeline:
    return Pipeline([step(query_databases, "hull_snapshot"), hull_step()])
