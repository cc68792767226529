"""90 % intervals from the residuals of held-out groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from hhscreen.chemistry.features import Floats
from hhscreen.validation.support import SUPPORT_LEVELS

COVERAGE = 0.9


def error_scale(predicted: Floats) -> Floats:
    """Errors grow with the prediction, but more slowly, and do not vanish at zero."""
    return (np.maximum(predicted, 0) + 0.05) ** 0.6


@dataclass(frozen=True)
class Calibration:
    """For each support level, the percentiles 0 to 100 of (measured − predicted) / `error_scale`."""

    percentiles: dict[str, list[float]]

    @classmethod
    def fit(cls, held_out: Mapping[str, tuple[Floats, Floats]]) -> Self:
        """From each level's (measured, predicted). Less support never gets a narrower distribution."""
        percentiles, narrowest = {}, 0.0
        for level in SUPPORT_LEVELS:
            measured, predicted = held_out[level]
            points = np.percentile((measured - predicted) / error_scale(predicted), range(101))
            low, high = _central(points)
            stretch = max(1.0, narrowest / (high - low)) if high > low else 1.0
            narrowest = stretch * (high - low)
            percentiles[level] = (stretch * points).tolist()
        return cls(percentiles)

    def interval(self, predicted: Floats, support: Sequence[str], coverage: float = COVERAGE) -> tuple[Floats, Floats]:
        """The central interval around each prediction, which it always contains. It stops at zero."""
        ends = {level: _central(np.array(points), coverage) for level, points in self.percentiles.items()}
        low, high = np.reshape([ends[level] for level in support], (-1, 2)).T * error_scale(predicted)
        return np.maximum(predicted + np.minimum(low, 0), 0), predicted + np.maximum(high, 0)

    def chances_above(self, threshold: float, predicted: Floats, support: Sequence[str]) -> Floats:
        """The share of held-out errors that would carry each prediction past `threshold`."""
        pairs = zip((threshold - predicted) / error_scale(predicted), support, strict=True)
        return np.array([np.interp(needed, self.percentiles[level], np.linspace(1, 0, 101)) for needed, level in pairs])


def _central(percentiles: Floats, coverage: float = COVERAGE) -> Floats:
    return np.interp([50 - 50 * coverage, 50 + 50 * coverage], range(101), percentiles)
