"""What a chemist asks of a composition besides its zT."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hhscreen.chemistry.composition import Composition
from hhscreen.measurements.neighbours import Neighbours
from hhscreen.space.candidates import carrier_type
from hhscreen.space.trade import Trade


def describe(
    compositions: Sequence[Composition],
    elements: pd.DataFrame,
    hull: pd.DataFrame,
    neighbours: Neighbours,
    kelvin: np.ndarray,
) -> pd.DataFrame:
    """`kelvin` holds one temperature for each."""
    trade, hosts = Trade(elements), hull.reindex([c.host for c in compositions])
    table = pd.DataFrame(
        {
            "electrons": [c.electrons for c in compositions],
            "carrier_heuristic": [carrier_type(c.band_electrons) for c in compositions],
            "hull_eV_per_atom": hosts["hull_distance"].to_numpy(),
            "structure": hosts["structure"].fillna("unknown").to_numpy(),
            "price_USD_per_kg": [trade.price(c) for c in compositions],
            "supply_risk": [trade.supply_risk(c) for c in compositions],
        }
    )
    return table.assign(**neighbours.columns(compositions, kelvin))
