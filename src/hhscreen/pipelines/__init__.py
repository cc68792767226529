"""Kedro nodes and pipelines: thin wiring over the library."""
