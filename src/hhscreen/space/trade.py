"""What a composition's elements cost, and how secure their supply is. Missing data gives NaN."""

from collections.abc import Mapping
from math import isnan, nan

import pandas as pd

from hhscreen.chemistry.composition import Composition


class Trade:
    def __init__(self, elements: pd.DataFrame) -> None:
        self.masses, self.prices, self.risks = (elements[name].to_dict() for name in ("mass", "price", "supply_risk"))

    def mass_shares(self, composition: Composition) -> dict[str, float]:
        masses = {element: amount * self.masses[element] for element, amount in composition.amounts.items()}
        return {element: mass / sum(masses.values()) for element, mass in masses.items()}

    def price(self, composition: Composition) -> float:
        """USD per kg."""
        return sum(share * self.prices[element] for element, share in self.mass_shares(composition).items())

    def supply_risk(self, composition: Composition) -> float:
        """That of its scarcest element, from 1 to 10."""
        risks = [self.risks[element] for site in composition.sites for element in site.elements]
        return nan if any(map(isnan, risks)) else max(risks)

    def overspend(self, amounts: Mapping[str, float], ceiling: float) -> float:
        """Σ amount × mass × (price − ceiling). It adds over sites, and is positive above the ceiling."""
        known = {element: 0 if isnan(self.prices[element]) else self.prices[element] for element in amounts}
        return sum(amount * self.masses[element] * (known[element] - ceiling) for element, amount in amounts.items())
