"""Checks before any node runs, and plain news of the run."""

import logging
import os

from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Node

from hhscreen.datasets.atomic import path_of

FOR_PEOPLE = ("shortlist", "host_shortlist", "shortlist_workbook", "report", "batch", "weighing_sheet")

logger = logging.getLogger(__name__)


class CheckParameters:
    """Refuse a wrong or misspelt parameter. Kedro alone accepts unknown top-level names."""

    @hook_impl
    def after_context_created(self, context: KedroContext) -> None:
        from hhscreen.pipelines.parameters import validated

        validated(context.config_loader["parameters"])


class ReportProgress:
    """Name each node as it starts, and at the end say where the files for people are."""

    @hook_impl
    def before_pipeline_run(self) -> None:
        self._saved: set[str] = set()

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        logger.info("Running %s", node.name)

    @hook_impl
    def after_dataset_saved(self, dataset_name: str) -> None:
        self._saved.add(dataset_name)

    @hook_impl
    def after_pipeline_run(self, catalog: DataCatalog) -> None:
        for name in filter(self._saved.__contains__, FOR_PEOPLE):
            print(f"{name}: {os.path.relpath(path_of(catalog[name]))}")
