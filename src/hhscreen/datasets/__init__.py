"""Kedro datasets. Every save is atomic."""
