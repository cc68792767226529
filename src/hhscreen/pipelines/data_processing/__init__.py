"""From the public sources and the lab's files to measurements, features and hull distances."""

import logging
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from kedro.pipeline import Node, Pipeline

from hhscreen.chemistry.elements import build_element_table
from hhscreen.chemistry.hull import OTHER_STRUCTURE, join_structures
from hhscreen.measurements import curation, public
from hhscreen.measurements.lab import LabData, describe
from hhscreen.measurements.synthetic import synthetic_points
from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.wiring import step
from hhscreen.runtime.errors import InputError
from hhscreen.validation.folds import study_table

Tables = tuple[pd.DataFrame, ...]
SHOWN_REJECTIONS = 10

logger = logging.getLogger(__name__)


def read_sources(public_sources: Callable[[], dict[str, Path]], parameters: Parameters) -> Tables:
    """Every zT point, and the known structures."""
    structures = pd.DataFrame(columns=["host", "oqmd", "structure"])
    if not parameters.data.use_public:
        return synthetic_points().head(0), structures
    if parameters.synthetic:
        return synthetic_points(), structures
    paths = public_sources()
    return public.read_points(paths), public.read_structures(paths["structures"])


def curate_points(
    source_points: pd.DataFrame, lab_files: LabData, known_structures: pd.DataFrame, parameters: Parameters
) -> Tables:
    """Each paper's curves, every dropped row with its reason, and the lab's rows as they were read."""
    tables = [table for table in (source_points, lab_files.points) if len(table)]
    if not tables:
        raise InputError(
            "There are no measurements. Put a file in the raw data folder, or set data.use_public to true."
        )
    foreign = known_structures["host"][known_structures["structure"] == OTHER_STRUCTURE]
    points = pd.concat(tables, ignore_index=True)
    accepted, rejected = curation.curate(points, foreign, paper_form=parameters.feature_set == "paper")
    rejected = pd.concat([rejected, lab_files.rejected.drop(columns="is_error")], ignore_index=True)
    own = rejected[rejected["line"].notna()]
    for row in own.head(SHOWN_REJECTIONS).to_dict("records"):
        logger.warning("Not used: %s", describe(row))
    logger.info(
        "%d points are used. rejected_measurements lists %d, %d of them yours", len(accepted), len(rejected), len(own)
    )
    return curation.merge_by_paper(accepted), rejected.astype({"line": "Int64"}), lab_files.points


def build_features(measurements: pd.DataFrame, elements: pd.DataFrame, parameters: Parameters) -> pd.DataFrame:
    return study_table(measurements, elements, parameters.feature_set)


def hull_step() -> Node:
    return step(join_structures, "hull_distances", snapshot="@hull_snapshot", known="@known_structures")


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(build_element_table, "elements"),
            step(read_sources, ["source_points", "known_structures"]),
            step(curate_points, ["replicates", "rejected_measurements", "lab_measurements"]),
            step(curation.merge_papers, "measurements"),
            step(build_features, "features"),
            hull_step(),
        ]
    )
