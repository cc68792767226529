"""A study's parameters and datasets, for code that runs outside a pipeline."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from kedro.config import OmegaConfigLoader
from kedro.io import DataCatalog

from hhscreen.datasets.atomic import path_of
from hhscreen.ensemble.model import Ensemble
from hhscreen.pipelines.parameters import Parameters, validated
from hhscreen.pipelines.screening import build_space, screen_key
from hhscreen.runtime.errors import InputError, did_you_mean
from hhscreen.runtime.files import packaged_conf, study_folder
from hhscreen.settings import CONFIG_LOADER_ARGS
from hhscreen.space.candidates import Space


def load_parameters(env: str | None = None, **overrides: Any) -> Parameters:
    """This study's, or outside a study the package's."""
    return validated(_config(env, overrides)["parameters"])


@contextmanager
def study_catalog(env: str | None = None) -> Iterator[DataCatalog]:
    """Its paths are relative, so the block runs in the study's folder."""
    with chdir(study_folder()):
        yield DataCatalog.from_config(_config(env, {})["catalog"])


def current_screen(
    catalog: DataCatalog, env: str | None, ensemble: Ensemble, **overrides: Any
) -> tuple[Parameters, Space, pd.DataFrame | None]:
    """The parameters and space of the last screen, with its shortlist unless something has changed since.

    What that screen was given after --params carries over, until conf/ itself changes.
    """
    parameters, summary = load_parameters(env, **overrides), {}
    if catalog.exists("screening_summary"):
        summary = catalog.load("screening_summary")
        saved = path_of(catalog["screening_summary"]).stat().st_mtime
        if all(path.stat().st_mtime < saved for path in Path("conf").rglob("parameters*")):
            parameters = validated(parameters.model_dump() | summary["settings"])
    space = build_space(ensemble, catalog.load("hull_distances"), catalog.load("lab_files"), parameters)
    is_current = summary.get("key") == screen_key(ensemble, space, parameters.screening)
    return parameters, space, catalog.load("shortlist") if is_current else None


def _config(env: str | None, overrides: dict[str, Any]) -> OmegaConfigLoader:
    own: Path = study_folder() / "conf"
    conf = own if (own / "base").is_dir() else packaged_conf()
    if env in (None, "default"):
        env = "local" if (conf / "local").is_dir() else "base"
    if not (conf / str(env)).is_dir():
        raise InputError(
            f"There is no environment {env!r}. {did_you_mean(str(env), (p.name for p in conf.glob('*/')))}"
        )
    return OmegaConfigLoader(str(conf), env, overrides, **CONFIG_LOADER_ARGS)  # type: ignore[arg-type]
