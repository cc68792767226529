"""The measured compositions nearest to a candidate."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hhscreen.chemistry.composition import Composition, parse_all
from hhscreen.chemistry.sites import VALENCE

NEAREST = 3
ELECTRON_WEIGHT = 3  # a hundredth of an electron counts as three hundredths of an atom replaced
CHUNK = 4096

_COLUMN = {element: index for index, element in enumerate(VALENCE)}


class Neighbours:
    """Distance is the atoms per formula unit that differ, plus a term for the electron count."""

    def __init__(self, measurements: pd.DataFrame) -> None:
        self.rows = measurements.reindex(columns=["formula", "temperature_K", "zT", "doi", "sample"]).fillna("")
        self.curves = self.rows.groupby("formula").indices
        self.formulas = list(self.curves)
        self.vectors = _vectors(parse_all(self.formulas))

    def nearest(self, compositions: Sequence[Composition]) -> list[list[str]]:
        from scipy.spatial.distance import cdist

        found = []
        for start in range(0, len(compositions), CHUNK):
            distances = cdist(_vectors(compositions[start : start + CHUNK]), self.vectors, "cityblock")
            found += np.argsort(distances.round(9), kind="stable")[:, :NEAREST].tolist()
        return [[self.formulas[index] for index in row] for row in found]

    def curve(self, formula: str) -> pd.DataFrame:
        return self.rows.iloc[self.curves[formula]]

    def columns(self, compositions: Sequence[Composition], kelvin: np.ndarray) -> dict[str, list]:
        """`measured`, and the `nearest` with their zT and source. There are none without measurements."""
        if not self.formulas:
            return {}
        distinct, temperatures = list(set(compositions)), self.rows["temperature_K"].to_numpy()
        nearest = dict(zip(distinct, self.nearest(distinct), strict=True))
        cited = [
            f"{formula} zT {zT:.2f} at {t:g} K ({(doi or sample).split('; ')[0]})"
            for formula, t, zT, doi, sample in self.rows.itertuples(index=False)
        ]
        known: dict[tuple[str, float], str] = {}

        def cite(formula: str, t: float) -> str:
            if (formula, t) not in known:
                rows = self.curves[formula]
                known[formula, t] = cited[rows[np.abs(temperatures[rows] - t).argmin()]]
            return known[formula, t]

        return {
            "measured": [c.formula in self.curves for c in compositions],
            "nearest": [
                "; ".join(cite(f, t) for f in nearest[c]) for c, t in zip(compositions, kelvin.tolist(), strict=True)
            ],
        }


def _vectors(compositions: Sequence[Composition]) -> np.ndarray:
    vectors = np.zeros((len(compositions), len(_COLUMN) + 1))
    for vector, composition in zip(vectors, compositions, strict=True):
        for element, amount in composition.amounts.items():
            vector[_COLUMN[element]] = amount / 2
        vector[-1] = ELECTRON_WEIGHT * composition.band_electrons
    return vectors
