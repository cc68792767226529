"""Kedro's project settings."""

from hhscreen.pipelines.hooks import CheckParameters

HOOKS = (CheckParameters(),)
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry",)
CONFIG_LOADER_ARGS = {
    "base_env": "base",
    "default_run_env": "local",
    "merge_strategy": {"parameters": "soft", "globals": "soft"},
}
