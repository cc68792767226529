"""The main job: the exact shortlist of the whole space."""

import time
from typing import Any

import pandas as pd
from kedro.pipeline import Pipeline

from hhscreen.chemistry.hull import by_host
from hhscreen.ensemble.currency import require_current
from hhscreen.ensemble.model import Ensemble
from hhscreen.measurements.lab import LabData
from hhscreen.measurements.neighbours import Neighbours
from hhscreen.pipelines.parameters import Parameters
from hhscreen.pipelines.wiring import step
from hhscreen.reporting.page import render
from hhscreen.reporting.terminal import print_screen
from hhscreen.runtime.fingerprint import fingerprint
from hhscreen.screening.search import screen
from hhscreen.screening.settings import Screening
from hhscreen.screening.shortlist import tabulate
from hhscreen.space.candidates import Space


def build_space(ensemble: Ensemble, hull_distances: pd.DataFrame, lab_files: LabData, parameters: Parameters) -> Space:
    status = dict(zip(lab_files.status["label"], lab_files.status["status"], strict=True))
    measured = sorted(ensemble.evidence.hosts)
    hull = by_host(hull_distances, lab_files.hull, measured)
    return Space(parameters.space, parameters.constraints, hull, ensemble.elements, measured, status)


def screen_key(ensemble: Ensemble, space: Space, settings: Screening) -> str:
    """Equal for screens that give the same shortlist."""
    parts = [s.model_dump_json() for s in (settings, space.settings, space.constraints)]
    return fingerprint(f"{ensemble.identity} {ensemble.weights} {parts} {sorted(space.status)} {space.hull.to_csv()}")


def screen_space(
    ensemble: Ensemble,
    hull_distances: pd.DataFrame,
    measurements: pd.DataFrame,
    lab_files: LabData,
    parameters: Parameters,
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, Any]]:
    """The shortlists by material and by host, and the summary."""
    require_current(ensemble, measurements, lab_files.points)
    start, settings = time.perf_counter(), parameters.screening
    space = build_space(ensemble, hull_distances, lab_files, parameters)
    result = screen(ensemble, space, settings, parameters.compute)
    by_material, by_hosts = (
        tabulate(lists, result.rankings, ensemble, space, settings, Neighbours(measurements))
        for lists in (result.lists.by_material, result.lists.by_host)
    )
    summary = {
        "candidates": result.candidates,
        "seconds": round(time.perf_counter() - start, 1),
        "hosts": result.hosts,
        "before_filters": result.candidates + sum(result.removed.values()),
        "removed": result.removed,
        "hull_cutoffs": space.cutoffs.dropna().to_dict(),
        "objective": settings.describe(ensemble.provenance.target_temperature),
        "kelvin": float(settings.objective(ensemble.provenance.target_temperature)[0].mean()),
        "ensemble": ensemble.origin,
        "key": screen_key(ensemble, space, settings),
        "synthetic": ensemble.provenance.synthetic,
        "settings": parameters.model_dump(mode="json", include={"screening", "space", "constraints"}),
    }
    print_screen(by_material, summary, settings.by_support)
    return by_material, by_hosts, summary


def write_report(
    shortlist: pd.DataFrame,
    host_shortlist: pd.DataFrame,
    screening_summary: dict[str, Any],
    ensemble: Ensemble,
    measurements: pd.DataFrame,
) -> tuple[str, dict[str, pd.DataFrame]]:
    """The HTML report, and the shortlists as a workbook."""
    sheets = {"by material": shortlist, "by host": host_shortlist}
    return render(shortlist, screening_summary, ensemble, measurements), sheets


def create_pipeline() -> Pipeline:
    return Pipeline(
        [
            step(screen_space, ["shortlist", "host_shortlist", "screening_summary"]),
            step(write_report, ["report", "shortlist_workbook"]),
        ]
    )
