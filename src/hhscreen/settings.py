"""Kedro's project settings."""

import warnings

from hhscreen.pipelines.hooks import CheckParameters, ReportProgress

# Kedro calls an OmegaConf function that has been renamed. There is nothing for a user to do about it.
warnings.filterwarnings("ignore", message=r"(?s).*register_new_resolver")
# The dots that Kedro warns of are its own: some nodes read datasets from every technique's namespace.
warnings.filterwarnings("ignore", message="One or more dataset names contain '.'")

HOOKS = (CheckParameters(), ReportProgress())
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    "merge_strategy": {"parameters": "soft", "globals": "soft"},
}
