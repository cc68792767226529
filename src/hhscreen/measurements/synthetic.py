"""A small made-up data set for the demo environment and the tests. It describes no real sample."""

import numpy as np
import pandas as pd

from hhscreen.chemistry.composition import Composition, Site

HOSTS = ["TiNiSn", "ZrNiSn", "HfNiSn", "TiCoSb", "ZrCoSb", "HfCoSb", "NbFeSb", "TaFeSb", "NbCoSn"]
DOPANTS = [("Sc", "Ti", "Zr", "Hf", "Nb", "Ta"), ("Fe", "Co", "Ni", "Pt"), ("Sn", "Sb", "Bi")]


def synthetic_points(materials_per_host: int = 5, seed: int = 0) -> pd.DataFrame:
    """zT rises with temperature and A-site alloying, and peaks at a little doping of either sign."""
    random = np.random.default_rng(seed)
    kelvin = np.arange(300.0, 901, 150)
    compositions = {Composition.parse(host) for host in HOSTS}
    for host in np.repeat(HOSTS, materials_per_host):
        sites = list(Composition.parse(str(host)).sites)
        index = random.integers(3)
        element = sites[index].host
        dopant = str(random.choice([e for e in DOPANTS[index] if e != element]))
        for x in random.choice([0.02, 0.05, 0.1, 0.2, 0.3], 2, replace=False):
            sites[index] = Site.doped(element, dopant, float(x))
            compositions.add(Composition(tuple(sites)))
    curves = []
    for number, composition in enumerate(sorted(compositions, key=str)):
        doping = abs(composition.electrons - 18) / 0.12
        quality = (0.25 + 0.75 * doping * np.exp(1 - doping)) * (2 - composition.sites[0].amounts[0])
        zT = quality * (kelvin / 1000) ** 1.5 * random.lognormal(0, 0.08)
        names = {"label": composition.formula, "sample": f"synthetic {number}", "source": "synthetic"}
        curves.append(pd.DataFrame(names | {"temperature_K": kelvin, "zT": zT, "year": 2001.0 + number % 20}))
    return pd.concat(curves, ignore_index=True).assign(doi="", digitised=False)
