"""SISSO: the best few descriptors out of every formula up to a given complexity."""

from hhscreen.techniques.sisso._regressor import SISSORegressor

__all__ = ["SISSORegressor"]
