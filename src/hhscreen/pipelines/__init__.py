"""Kedro nodes and pipelines: thin wiring over the library."""

import os

from hhscreen.runtime.files import packaged_conf

# Imported outside a project, Kedro would log to stdout, into the tables that commands print there.
os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(packaged_conf() / "logging.yml"))
