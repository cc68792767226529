"""The rule that picks a batch: the likeliest winners, kept apart, with some places for exploring."""

from collections.abc import Sequence

import numpy as np

from hhscreen.chemistry.composition import Composition
from hhscreen.chemistry.features import Floats

# The share of its appeal that a candidate keeps for each chosen one that it resembles.
SAME_HOST, SAME_DOPANT = 0.9, 0.95


def appeal_of(chances: Floats, predicted: Floats) -> Floats:
    """Mostly the prediction. The chance of beating the best known sample alone would favour mere ignorance."""
    return predicted + 0.2 * chances


def choose(
    compositions: Sequence[Composition], appeals: Floats, is_safe: np.ndarray, count: int, exploratory_share: float
) -> list[int]:
    """Indices of `count` different bets, safe ones first. A kind that runs out leaves its places to the other."""
    appeal, free, chosen = np.array(appeals, float), np.ones(len(compositions), bool), list[int]()
    dopants = [{element for _, element, _ in c.dopants()} for c in compositions]
    hosts, families = (np.array([getattr(c, key) for c in compositions]) for key in ("host", "family"))
    safe_places = count - int(count * exploratory_share)
    while len(chosen) < count and free.any():
        wanted = free & (is_safe == (len(chosen) < safe_places))
        best = int(np.argmax(np.where(wanted if wanted.any() else free, appeal, -1)))
        chosen.append(best)
        free &= families != families[best]
        appeal *= SAME_HOST ** (hosts == hosts[best])
        appeal *= SAME_DOPANT ** np.array([len(own & dopants[best]) for own in dopants])
    return chosen
