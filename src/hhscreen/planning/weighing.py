"""How much of each element to weigh."""

from collections.abc import Iterable

import pandas as pd

from hhscreen.chemistry.composition import parse_all
from hhscreen.planning.settings import Planning
from hhscreen.space.trade import Trade


def weighing_sheet(formulas: Iterable[str], trade: Trade, settings: Planning) -> pd.DataFrame:
    """`weigh_g` = the element's share of the sample's mass × (1 + excess) / purity."""
    rows = [
        (c.formula, element, c.amounts[element], share * settings.mass)
        for c in parse_all(formulas)
        for element, share in trade.mass_shares(c).items()
    ]
    sheet = pd.DataFrame(rows, columns=["formula", "element", "amount", "nominal_g"])
    purity = sheet["element"].map(lambda element: settings.purity.get(element, 1.0))
    excess = sheet["element"].map(lambda element: settings.excess.get(element, 0.0))
    return sheet.assign(purity=purity, excess=excess, weigh_g=sheet["nominal_g"] * (1 + excess) / purity).round(5)
