"""Splitters, metrics, support and calibration."""
